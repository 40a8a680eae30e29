// Lists and tables in text files. A byte order mark, a no-break space and Ctrl-Z are blanks, and '#' starts a
// comment.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sequence/text_input.hpp"

namespace shardblast {

/// Calls `visit(line)` for each line that holds anything. It returns whether the line is as `expected`
/// describes; if not, the error shows the line.
void for_each_line(const std::filesystem::path& path, std::string_view expected,
                   const std::function<bool(std::string_view)>& visit);

/// Likewise, with the line's words.
void for_each_word_line(const std::filesystem::path& path, std::string_view expected,
                        const std::function<bool(const std::vector<std::string_view>&)>& visit,
                        std::string_view separators = " \t");

/// Calls `visit(word, line's number)`, however long the lines are.
void for_each_word(TextInput& input, const std::function<void(std::string_view, std::uint64_t)>& visit);

/// Without the blanks and the quotes around each. Only a blank as the separator may be repeated.
std::vector<std::string_view> split_cells(std::string_view line, char separator);

/// Without the quotes around it.
std::string_view unquoted(std::string_view word);

/// For a message: in quotes, short, and with bytes that do not print in hex.
std::string shown(std::string_view text);

}  // namespace shardblast
