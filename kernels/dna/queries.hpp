// A batch of nucleotide queries, both strands of each, as one packed sequence.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/dna/rules.hpp"

namespace shardblast::kernels {

/// Added to a letter that may be part of no word.
inline constexpr Letter kSoftMasked = 0x40;

struct DnaQuery {
  Letters letters;  ///< the plus strand
  Thresholds thresholds;
  bool has_strand[2] = {true, true};
};

/// Two bits for each of 32 positions in both members.
struct alignas(16) QueryWord {
  std::uint64_t bases;
  std::uint64_t flags;  ///< 0 for a plain base, 1 for an ambiguity code, 2 if masked, 3 outside a query
};

/// Each strand starts a word, and has 96 positions or more outside any query on both sides.
struct PackedQueries {
  explicit PackedQueries(std::span<const DnaQuery> queries);

  /// Those at which a word can be read.
  [[nodiscard]] std::uint32_t positions() const {
    return static_cast<std::uint32_t>(words.size() - 1) * kWordBases;
  }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(strands.size() / 2); }
  [[nodiscard]] Bases view() const {
    return {{bases.data()}, {codes.data(), static_cast<std::uint32_t>(codes.size())}};
  }

  std::vector<QueryWord> words;
  std::vector<std::uint64_t> bases;  ///< those of `words` again, as extensions read them
  std::vector<CodeRun> codes;
  std::vector<std::uint32_t> strand_of_word;
  std::vector<QueryStrand> strands;
  std::uint32_t longest = 0;
};

}  // namespace shardblast::kernels
