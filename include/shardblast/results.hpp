#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shardblast/options.hpp"

namespace shardblast {

/// How the score matrix was fitted to the composition of a pair.
enum class Adjustment { kNone, kScaled, kRefitted };

/// One local alignment. Positions count from 1 and include both ends, as in BLAST+'s tables. On a
/// translated side they count bases, and the start is above the end in frames -1 to -3.
struct Hsp {
  std::int64_t score = 0;
  double bit_score = 0;
  double evalue = 0;
  std::uint64_t query_start = 0;
  std::uint64_t query_end = 0;
  std::uint64_t subject_start = 0;
  std::uint64_t subject_end = 0;
  int query_frame = 1;       ///< in blastx and tblastn, the protein has frame 0
  int subject_frame = 1;     ///< -1 for the minus strand, where subject_start is above subject_end
  std::uint64_t length = 0;  ///< columns, gaps included
  std::uint64_t identities = 0;
  std::uint64_t positives = 0;
  std::uint64_t gaps = 0;
  std::uint64_t gap_opens = 0;
  Adjustment adjustment = Adjustment::kNone;
  std::string query_row;  ///< letters and '-'; see SearchOptions::aligned_rows
  std::string subject_row;
  std::uint32_t linked = 1;  ///< the HSPs, this one included, that share its E-value by sum statistics
};

/// A subject and its alignments, best first.
struct Hit {
  std::uint64_t ordinal = 0;  ///< its place in the database, from 0
  std::uint64_t length = 0;
  std::string title;  ///< the header line, without '>'
  std::vector<Hsp> hsps;
};

/// What SEG, DUST and -lcase_masking mask in one frame of a query, softly or not.
struct FrameMasks {
  int frame = 0;  ///< 0 unless the query is translated
  std::vector<Range>
      ranges;  ///< ascending in every frame, and without overlaps; in a translation, whole codons
};

/// A query and its hits, best first.
struct QueryResult {
  std::uint64_t ordinal = 0;  ///< its place in the query file, from 0
  std::uint64_t length = 0;
  std::string title;
  std::vector<Hit> hits;
  std::vector<FrameMasks> masks;  ///< only if it has hits; see SearchOptions::query_masks
  ProfileRound round;             ///< see SearchOptions::profile
};

}  // namespace shardblast
