// The numbers of a search of DNA with DNA, and what its kernels take and give.
#pragma once

#include <cstdint>

#include "kernels/dna/bases.hpp"

namespace shardblast::kernels {

/// Four bases and eleven ambiguity codes, and one to spare.
inline constexpr int kBaseCodes = 16;
/// Words are not sought this near a slab's ends, and no kernel reads further than this beyond a record.
inline constexpr std::uint32_t kHaloBases = 256;
/// As in BLAST+, an extension in a record this long or longer may go only kMostGaps letters further in the
/// subject than the query leaves room for.
inline constexpr std::uint32_t kLongRecord = 90'000;
inline constexpr std::uint32_t kMostGaps = 3000;

struct WordRule {
  std::uint32_t length = 0;  ///< 4 or more; with patterns, 32 at most
  /// Discontiguous words: the sets of bases of which one must match. Unused ones are 0.
  std::uint64_t patterns[2] = {};
  /// If not 0, a word counts only if another, which it does not overlap, starts at most this far before it.
  std::uint32_t two_hit_window = 0;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_contiguous() const { return patterns[0] == 0; }
};

enum class Gaps : std::uint8_t {
  kNone,
  kGreedy,        ///< linear costs, by kernels/greedy
  kAffine,        ///< by kernels/extend
  kGreedyAffine,  ///< by kernels/extend too, but anchored and rescored as greedy extensions are
};

struct DnaRules {
  WordRule word;
  std::int32_t reward = 0;
  std::int32_t penalty = 0;  ///< negative
  std::int16_t scores[kBaseCodes][kBaseCodes] = {};
  Gaps gaps = Gaps::kNone;
  GapCosts gap_costs;
  std::int32_t first_drop = 0;
  std::int32_t final_drop = 0;
  /// A segment contains another only if one of their ends lies on a diagonal nearer than this.
  std::int32_t separation = 0;

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool is_rescored() const { return gaps != Gaps::kAffine; }
};

struct Thresholds {
  std::int32_t gapless_drop = 0;
  std::int32_t trigger = 0;  ///< the least score of a seed
  std::int32_t cutoff = 0;   ///< and of its first extension with gaps
};

/// Strand 2n is query n, and strand 2n + 1 its reverse complement.
struct QueryStrand {
  std::uint32_t begin;  ///< in the packed queries
  std::uint32_t end;
  Thresholds thresholds;
};

/// Where an alignment lies, in its strand and its record, and the pair from which it is to be extended again.
struct Segment {
  std::uint64_t subject = 0;
  std::uint32_t query = 0;
  std::uint32_t subject_length = 0;
  std::uint32_t query_length = 0;
  std::int32_t score = 0;
  std::int32_t query_anchor = 0;  ///< from its start
  std::int32_t subject_anchor = 0;
  std::uint32_t strand = 0;
  std::uint32_t record = 0;  ///< in its slab

  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint32_t query_end() const { return query + query_length; }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::uint64_t subject_end() const { return subject + subject_length; }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::int64_t first_diagonal() const {
    return static_cast<std::int64_t>(subject - query);
  }
  [[nodiscard]] SHARDBLAST_HOST_DEVICE std::int64_t last_diagonal() const {
    return static_cast<std::int64_t>(subject_end() - query_end());
  }

  /// BLAST+'s order: by score, then by subject start, the longer first, then likewise in the query.
  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool precedes(const Segment& other) const {
    if (score != other.score) return score > other.score;
    if (subject != other.subject) return subject < other.subject;
    if (subject_length != other.subject_length) return subject_length > other.subject_length;
    if (query != other.query) return query < other.query;
    if (query_length != other.query_length) return query_length > other.query_length;
    if (strand != other.strand) return strand < other.strand;
    return query_anchor != other.query_anchor ? query_anchor < other.query_anchor
                                              : subject_anchor < other.subject_anchor;
  }

  [[nodiscard]] SHARDBLAST_HOST_DEVICE bool contains(const Segment& inner, std::int32_t separation) const {
    const auto is_near = [&](std::int64_t a, std::int64_t b) { return greater(a - b, b - a) < separation; };
    return strand == inner.strand && score >= inner.score && query <= inner.query &&
           inner.query_end() <= query_end() && subject <= inner.subject &&
           inner.subject_end() <= subject_end() &&
           (is_near(first_diagonal(), inner.first_diagonal()) ||
            is_near(last_diagonal(), inner.last_diagonal()));
  }

  bool operator==(const Segment&) const = default;
};

/// Queries and subjects, in the memory of whoever runs a kernel.
struct DnaSequences {
  Bases queries;
  const QueryStrand* strands = nullptr;
  Bases subjects;
  CodeRuns subject_masks;  ///< no word may overlap one, or cross an empty one
  /// Record r is positions bounds[r] to bounds[r + 1].
  const std::uint32_t* bounds = nullptr;
  const std::uint8_t* is_searched = nullptr;
  std::uint32_t records = 0;
};

}  // namespace shardblast::kernels
