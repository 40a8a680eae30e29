// -out_pssm and -out_ascii_pssm. As in BLAST+, a file holds the last profile that was meant for it.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "profile/pssm_file.hpp"

namespace shardblast {

class SavedPssms {
 public:
  /// Fails now for a file that cannot be written. The arguments must outlive it.
  SavedPssms(const ProfileOptions& options, const ProfileScorer& scorer, GapCosts gaps);

  [[nodiscard]] bool are_wanted() const { return options_.out_pssm || options_.out_ascii_pssm; }
  /// Of the hits of a round; round 0 is the input. Safe from many threads.
  void offer(const Pssm& pssm, std::uint64_t ordinal, std::uint32_t round, const ProfileConstants& search);
  /// Writes those that are new. Until `is_final`, only to files, which a later query may replace.
  void write(bool is_final);

 private:
  struct Entry {
    Pssm pssm;
    PssmOrigin origin;
    bool is_new = true;
  };

  const ProfileOptions& options_;
  const ProfileScorer& scorer_;
  GapCosts gaps_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  ///< by the ending of their files' names
};

}  // namespace shardblast
