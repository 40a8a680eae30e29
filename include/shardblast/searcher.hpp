#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shardblast/control.hpp"
#include "shardblast/options.hpp"
#include "shardblast/results.hpp"
#include "shardblast/run_record.hpp"
#include "shardblast/writer.hpp"

namespace shardblast {

class World;

/// What is searched.
struct Subjects {
  /// As -db: one or more names, here or in BLASTDB.
  std::filesystem::path name;
  /// Needed for a file, and where a name has a database of each kind.
  std::optional<Molecule> molecule;
  /// As -subject: `name` is FASTA or FASTQ.
  bool is_file = false;
  /// No seed lies in that file's lower-case letters.
  bool lcase_masking = false;
  /// The id or name of masks that a BLAST+ database holds. No seed lies in them.
  std::optional<std::string> db_soft_mask;
  /// Likewise, and their letters read as N or X.
  std::optional<std::string> db_hard_mask;
  /// Only this part of each of that file's sequences is searched.
  std::optional<Range> subject_loc;
};

struct Queries {
  /// FASTA or FASTQ; "-" is standard input.
  std::filesystem::path file;
  /// As -query_part: one of `parts` runs of queries with about equal letters, from 1.
  std::uint32_t part = 1;
  std::uint32_t parts = 1;
  /// What such a file would hold. It must outlive the search, and `file` is then only its name.
  std::optional<std::string_view> text;

  static Queries from_text(std::string_view text) { return {.file = "queries", .text = text}; }
};

struct DatabaseFacts {
  Molecule molecule = Molecule::kProtein;
  std::string title;
  std::uint64_t sequences = 0;
  std::uint64_t letters = 0;
  std::uint64_t chunks = 0;
  std::uint64_t checksum = 0;
};

/// Opens a database and a device once, and serves any number of searches, by any program that suits the
/// database. What fits in the device's memory stays there. A search that fails leaves it as good as before.
/// Searches from several threads take turns; several Searchers work at once.
class Searcher {
 public:
  explicit Searcher(const Subjects& subjects, const RunOptions& run = {});
  /// For the shardblast command: on all of a job's ranks, which then make the same calls together. Rank 0
  /// reads the queries and gets the results.
  Searcher(World& world, const Subjects& subjects, const RunOptions& run);
  Searcher(Searcher&& other) noexcept;
  Searcher& operator=(Searcher&& other) noexcept;
  ~Searcher();

  [[nodiscard]] DatabaseFacts database() const;
  /// What `device` and `merge` chose, where that was left to them.
  [[nodiscard]] std::vector<std::string> remarks() const;

  /// `on_result` is called for every query, in order, on this thread.
  RunRecord search(const Queries& queries, const SearchOptions& options,
                   const std::function<void(const QueryResult&)>& on_result, const Control& control = {});
  /// The format sets SearchOptions::aligned_rows and query_masks.
  RunRecord search(const Queries& queries, const SearchOptions& options, const FormatOptions& format,
                   Writer& writer, const Control& control = {});

 private:
  friend struct SharedSearch;
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace shardblast
