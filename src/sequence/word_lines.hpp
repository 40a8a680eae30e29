// Lists and tables in text files.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "sequence/text_input.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {

/// Calls `visit(words)` for each line that has any and is no comment. It returns whether the line is as
/// `expected` describes.
template <class Visit>
void for_each_word_line(const std::filesystem::path& path, std::string_view expected, const Visit& visit,
                        std::string_view separators = " \t") {
  constexpr std::size_t kLongestLine = 1 << 20;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  TextInput input(path);
  if (input.ahead(kByteOrderMark.size()).starts_with(kByteOrderMark)) input.skip(kByteOrderMark.size());
  for (std::string line; !input.ahead().empty(); line.clear()) {
    const std::uint64_t number = input.line();
    input.take_line(&line, kLongestLine);
    const std::vector<std::string_view> words = split(line, separators);
    if (words.empty() || words.front().starts_with('#')) continue;
    if (line.find('\0') != std::string::npos || !visit(words))
      input.reject(number, fmt::format("a line must be {}", expected));
  }
}

}  // namespace shardblast
