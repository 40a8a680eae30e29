// What the writer and the reader of -outfmt 11 share.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace shardblast {

inline constexpr std::string_view kArchiveType = "Blast4-archive";

/// The starts of lines of search-stats. BLAST+ passes over the last two.
inline constexpr std::string_view kSpaceStat = "Effective search space: ";
inline constexpr std::string_view kUsedSpaceStat = "Effective search space used: ";
inline constexpr std::string_view kEdgeStat = "Length adjustment: ";
inline constexpr std::string_view kLettersStat = "Letters searched: ";
inline constexpr std::string_view kFileStat = "Subject file: ";

/// A mask is stated without the last two bases of its last codon, or on the minus strand without that codon.
struct MaskTrim {
  std::uint64_t low;
  std::uint64_t high;

  static MaskTrim of(int frame) { return {frame < 0 ? 3U : 0U, frame > 0 ? 2U : 0U}; }
};

inline std::string frame_word(int frame) {
  return frame == 0 ? "notset" : fmt::format("{}{}", frame < 0 ? "minus" : "plus", std::abs(frame));
}

}  // namespace shardblast
