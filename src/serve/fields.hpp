// What a client and a server say to each other: a series of fields, each "NAME SIZE\n" and that many bytes.
// JSON cannot carry titles and lists, which need not be UTF-8.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast::serve {

using Fields = std::map<std::string, std::string>;

/// The name has no blanks.
inline std::string field(std::string_view name, std::string_view content) {
  return fmt::format("{} {}\n{}", name, content.size(), content);
}

inline std::string join_fields(const Fields& fields) {
  std::string bytes;
  for (const auto& [name, content] : fields) bytes += field(name, content);
  return bytes;
}

/// Visits the whole fields with which `bytes` start, and returns their size.
inline std::size_t for_each_field(std::string_view bytes,
                                  const std::function<void(std::string_view, std::string_view)>& visit) {
  constexpr std::size_t kLongestHead = 256;
  for (std::string_view rest = bytes;;) {
    const std::string_view head = rest.substr(0, std::min(rest.find('\n'), kLongestHead));
    if (head.size() == rest.size()) return bytes.size() - rest.size();
    const std::vector<std::string_view> words = split(head, " ");
    const auto size = words.size() == 2 ? to_number<std::size_t>(words[1]) : std::nullopt;
    if (!size || rest[head.size()] != '\n') fail(Fault::kInput, "the message is not in shardblast's form");
    if (*size >= rest.size() - head.size()) return bytes.size() - rest.size();
    visit(words[0], rest.substr(head.size() + 1, *size));
    rest.remove_prefix(head.size() + 1 + *size);
  }
}

inline Fields split_fields(std::string_view bytes) {
  constexpr std::size_t kMostFields = 256;
  Fields fields;
  const auto add = [&](std::string_view name, std::string_view content) {
    if (!fields.emplace(name, content).second) fail(Fault::kInput, "the message has '{}' twice", name);
    if (fields.size() > kMostFields) fail(Fault::kInput, "the message has over {} fields", kMostFields);
  };
  if (for_each_field(bytes, add) < bytes.size()) fail(Fault::kInput, "the message ends within a field");
  return fields;
}

inline const std::string& require_field(const Fields& fields, const std::string& name) {
  const auto found = fields.find(name);
  if (found == fields.end()) fail(Fault::kInput, "the message lacks '{}'", name);
  return found->second;
}

}  // namespace shardblast::serve
