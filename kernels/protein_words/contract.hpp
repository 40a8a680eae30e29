// BLAST's two-hit seeding (Altschul et al., 1997), run on one pair that is already known to score well. It
// finds the pair's further HSPs, and starts each where BLAST+ does, which settles its choice among equal
// paths.
//
// A hit is a word of the masked query without X, against a word of the subject that equals it or scores the
// threshold. Each diagonal takes its hits in order, apart from all others.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "kernels/profile.hpp"

namespace shardblast::kernels {

struct SeedRules {
  std::uint32_t word_size = 3;  ///< 2 or 3
  int threshold = 11;
  int window = 40;  ///< 0 extends every single hit
  int x_drop = 16;
};

/// An alignment without gaps.
struct Gapless {
  std::uint32_t query = 0;
  std::uint32_t subject = 0;
  std::uint32_t length = 0;
  std::int32_t score = 0;
  bool operator==(const Gapless&) const = default;
};

class QueryWords {
 public:
  /// For each word, the positions in the query that it hits.
  struct Table {
    std::vector<std::uint32_t> firsts;
    std::vector<std::uint32_t> positions;
  };

  /// `masked` has X where no word may start a seed, and must outlive this.
  QueryWords(const Profile& masked, const SeedRules& rules) : masked_(masked), rules_(rules) {}

  [[nodiscard]] const Profile& masked() const { return masked_; }
  [[nodiscard]] const SeedRules& rules() const { return rules_; }
  /// Made when a CPU first asks for it. Safe from many threads.
  [[nodiscard]] const Table& table() const;

 private:
  Profile masked_;
  SeedRules rules_;
  mutable std::once_flag once_;
  mutable Table table_;
};

struct Stretch {
  std::uint32_t begin;
  std::uint32_t end;
};

struct SeedJob {
  const QueryWords* words;
  Letters query;  ///< those that extensions score, with the rows of the masked ones
  Letters subject;
  std::int32_t cutoff;
  /// If there are any, words lie within one of these. They ascend.
  std::span<const Stretch> stretches;
};

/// Both give the seeds that reach the cutoff, in no fixed order.
namespace reference {
std::vector<Gapless> find_seeds(const SeedJob& job);
}  // namespace reference

namespace cpu {
std::vector<Gapless> find_seeds(const SeedJob& job);
}  // namespace cpu

}  // namespace shardblast::kernels
