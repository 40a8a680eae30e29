// BLAST+'s single-dash flags, on Boost.Program_options.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast::cli {

using Arguments = std::span<const std::string>;

/// A flag as the user gave it.
struct Value {
  std::string flag;
  std::string text;
  bool is_fallback = false;

  template <class T>
  [[nodiscard]] T number(T lowest = std::numeric_limits<T>::lowest(),
                         T highest = std::numeric_limits<T>::max()) const {
    const std::optional<T> value = to_number<T>(text);
    if (value && *value >= lowest && *value <= highest) return *value;
    const std::string_view kind = std::is_integral_v<T> ? "a whole number" : "a number";
    if (lowest == std::numeric_limits<T>::lowest() && highest == std::numeric_limits<T>::max()) reject(kind);
    if (highest == std::numeric_limits<T>::max()) reject(fmt::format("{} of {} or more", kind, lowest));
    reject(fmt::format("{} from {} to {}", kind, lowest, highest));
  }
  [[nodiscard]] bool boolean() const;
  /// Bytes, from such as 256M or 1.5G.
  [[nodiscard]] std::uint64_t size() const;
  [[noreturn]] void reject(std::string_view expected) const;
};

struct Flag {
  std::string name;
  std::string value_name;  ///< empty for a switch
  std::string help;
  std::function<void(const Value&)> take;
  std::optional<std::string> fallback = std::nullopt;
};

using Take = std::function<void(const Value&)>;

Take text_into(auto& target) {
  return [&target](const Value& value) { target = value.text; };
}

Take boolean_into(auto& target) {
  return [&target](const Value& value) { target = value.boolean(); };
}

template <class T>
Take number_into(auto& target, T lowest, T highest = std::numeric_limits<T>::max()) {
  return [&target, lowest, highest](const Value& value) { target = value.number<T>(lowest, highest); };
}

/// For an option whose range resolve() or check() knows.
template <class T>
Take number_into(T& target) {
  return [&target](const Value& value) { target = value.number<T>(); };
}

template <class T>
Take number_into(std::optional<T>& target) {
  return [&target](const Value& value) { target = value.number<T>(); };
}

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

struct ParsedFlags {
  /// The text that -help or -version asks for; the command then does nothing else.
  std::optional<std::string> answer;
  /// Those given, in a -config file or as arguments, and the defaults of the rest.
  std::map<std::string, std::string> values;
  std::map<std::string, std::string> not_default;
  /// The values of the flags that take a FILE.
  std::map<std::string, std::string> files;
  /// Without the defaults.
  std::map<std::string, std::string> given;
};

/// Calls each flag's `take`. Adds -help, -version and -config.
ParsedFlags parse_flags(std::string_view usage, std::vector<FlagGroup> groups, Arguments arguments);

/// The same for values by the names of their flags. Other names are passed over.
ParsedFlags take_flags(const std::vector<FlagGroup>& groups, std::map<std::string, std::string> values);

/// For arguments that have not been parsed. A switch's value means nothing.
std::optional<std::string> find_flag(Arguments arguments, std::string_view name);

std::string version_text();

}  // namespace shardblast::cli
