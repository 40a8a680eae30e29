// Titles are any bytes; these make them safe to print.
#pragma once

#include <string>
#include <string_view>

namespace shardblast {

/// With blanks for control characters (three for a tab, as in BLAST+), so that it can add no column or line.
std::string one_line(std::string_view text);
/// With U+FFFD for what is not UTF-8.
std::string valid_utf8(const std::string& text);
/// In quotes.
std::string json_string(const std::string& text);

}  // namespace shardblast
