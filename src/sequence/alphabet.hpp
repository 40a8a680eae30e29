#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/scoring.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// Added to the code of a letter that was typed in lower case, by readers that keep case.
inline constexpr Letter kLowerCase = 0x40;

std::vector<Letter> encode(std::string_view text, std::string_view symbols = kProteinSymbols);
std::string decode(Letters letters, std::string_view symbols = kProteinSymbols);

/// A header's first word. In nr, Ctrl-A joins the headers of identical sequences.
inline std::string_view identifier(std::string_view title) {
  return title.substr(0, title.find_first_of(" \t\1"));
}

}  // namespace shardblast
