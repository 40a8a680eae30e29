// A search of DNA with DNA, on one back end. It goes as BLAST+'s does, and every form gives the same seeds
// and extensions:
//
// 1. Seeds (kernels/dna_words): words, extended without gaps.
// 2. A first extension of a seed, with gaps and a small X-drop. It reads the bases that stand in for a
// subject's
//    ambiguity codes, and gives no path.
// 3. A final extension of a first one, with a large X-drop, the real letters and a path.
//
// Which of these to make is for the caller, which has BLAST+'s rules for HSPs. To spare it the pairs of query
// and subject that cannot be among the best, a survey makes the extensions without paths, and so puts a bound
// on each pair's best score. Forms may differ in how tight their bounds are.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "kernels/common/scan_counts.hpp"
#include "kernels/dna/queries.hpp"
#include "kernels/extend/contract.hpp"

namespace shardblast::kernels {

class Slab;

inline constexpr std::int32_t kUnbounded = std::numeric_limits<std::int32_t>::max();

/// What a slab does not say of its subjects. Positions are the slab's.
struct SubjectNotes {
  std::span<const std::uint32_t> bounds;  ///< the slab's own, on the host
  std::vector<std::uint8_t> is_searched;  ///< for each of its bounds but the last
  std::vector<CodeRun> codes;
  std::vector<CodeRun> masks;
};

/// The words to seek. It must hold all or none of each diagonal of a strand and a record.
struct Region {
  std::uint32_t subject_begin = 0;  ///< where they start in the slab
  std::uint32_t subject_end = 0;
  std::uint32_t query_begin = 0;  ///< numbers of queries
  std::uint32_t query_end = 0;
  /// The position in the slab, less that in the strand.
  std::int64_t diagonal_begin = std::numeric_limits<std::int64_t>::min();
  std::int64_t diagonal_end = std::numeric_limits<std::int64_t>::max();
};

/// A query and a record that have seeds.
struct SeededPair {
  std::uint32_t query = 0;
  std::uint32_t record = 0;
  std::uint32_t first_seed = 0;
  std::uint32_t seeds = 0;
  /// No HSP scores more, or reaches beyond this part of the query's plus strand.
  std::int32_t bound = kUnbounded;
  std::uint32_t query_begin = 0;
  std::uint32_t query_end = std::numeric_limits<std::uint32_t>::max();
};

/// Orders seeds by query, and the later record first.
SHARDBLAST_HOST_DEVICE inline std::uint64_t pair_key(const Segment& seed) {
  return std::uint64_t{seed.strand / 2} << 32 | ~seed.record;
}

struct SeededPairs {
  std::vector<SeededPair> pairs;  ///< by query, the higher bound first, and then the later record
  std::vector<Segment> seeds;     ///< in no fixed order within a pair
};

struct Survey {
  ScanCounts counts;
  std::uint64_t seeds = 0;
  std::uint64_t pairs = 0;
};

struct Traced {
  Segment segment;
  std::uint32_t identities = 0;  ///< a greedy extension counts no ambiguity code among them
  Path path;
  bool operator==(const Traced&) const = default;
};

/// Rescoring may lengthen an alignment by this much at each end.
inline constexpr std::uint32_t kRescoringMargin = 32;

/// Gives the bases of the n-th segment's subject, kRescoringMargin more on each side included, with the edge
/// at which the segment starts in them. Safe from many threads.
using SubjectBases = std::function<BaseRay(std::size_t n)>;

class DnaSearch {
 public:
  virtual ~DnaSearch() = default;

  /// `queries` must last until the next call. `subject_bases` is about how many will be surveyed.
  virtual void set_queries(const DnaRules& rules, const PackedQueries& queries,
                           std::uint64_t subject_bases) = 0;
  /// Both must last until the next call.
  virtual void set_subjects(const Slab& slab, const SubjectNotes& notes) = 0;

  /// How many words a survey has room for on the device.
  [[nodiscard]] virtual std::uint64_t most_words() const {
    return std::numeric_limits<std::uint32_t>::max() / 2;
  }
  /// Finds the seeded pairs and keeps them for take(), unless more than `most_words` words are worth
  /// extending. A query gets bounds only if it has more pairs than its `room`, and they are loose below its
  /// `least_bound`.
  virtual std::optional<Survey> survey(const Region& region, std::uint64_t most_words,
                                       std::span<const std::uint32_t> room,
                                       std::span<const std::int32_t> least_bound) = 0;
  /// Of each query's pairs from the `begin`-th to the `end`-th, those that reach its `least_bound`.
  virtual SeededPairs take(std::uint32_t begin, std::uint32_t end,
                           std::span<const std::int32_t> least_bound) = 0;

  virtual std::vector<Segment> extend_first(std::span<const Segment> seeds) = 0;
  virtual std::vector<Traced> extend_final(std::span<const Segment> firsts) = 0;
  /// Valid while the segments last and the subjects stay.
  virtual SubjectBases subject_bases(std::span<const Segment> segments) = 0;
};

}  // namespace shardblast::kernels
