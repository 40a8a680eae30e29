// How the reports for people wrap and cut titles.
#pragma once

#include <string>
#include <string_view>

namespace shardblast {

inline constexpr std::size_t kTextWidth = 68;

/// Never inside a word, so that an identifier stays whole.
std::string wrap_query_title(std::string_view title);
/// After the first blank past each multiple of 60.
std::string wrap_subject_title(std::string_view title);
/// Cut or padded. In bytes, as BLAST+ counts, but never through a UTF-8 character.
std::string fit_title(std::string_view whole, std::size_t width = kTextWidth);

}  // namespace shardblast
