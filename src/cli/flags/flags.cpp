#include "cli/flags/flags.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <cctype>
#include <sstream>

#include "cli/flags/help.hpp"
#include "sequence/text_input.hpp"
#include "shardblast/shardblast.hpp"

namespace shardblast::cli {
namespace {

namespace po = boost::program_options;
using Values = std::map<std::string, std::string>;

po::options_description describe(const std::vector<FlagGroup>& groups) {
  po::options_description description;
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      auto* value = po::value<std::string>();
      if (flag.value_name.empty()) value->zero_tokens();
      description.add_options()(flag.name.c_str(), value);
    }
  }
  return description;
}

Values read_arguments(const po::options_description& description, Arguments arguments) {
  namespace style = po::command_line_style;
  Values values;
  try {
    const po::parsed_options parsed = po::command_line_parser(std::vector(arguments.begin(), arguments.end()))
                                          .options(description)
                                          .style(style::allow_long | style::long_allow_next |
                                                 style::long_allow_adjacent | style::allow_long_disguise)
                                          .run();
    for (const po::option& option : parsed.options) {
      const std::string value = option.value.empty() ? "true" : option.value.front();
      if (option.string_key.empty()) {
        fail(Fault::kInput, "{} '{}'; -help lists the options",
             value.starts_with('-') ? "unknown option" : "unexpected argument", value);
      }
      if (value.size() > 1 && value.starts_with('-') &&
          description.find_nothrow(value.substr(1), false) != nullptr) {
        fail(Fault::kInput, "-{} needs a value", option.string_key);
      }
      if (!values.emplace(option.string_key, value).second)
        fail(Fault::kInput, "-{} is given twice", option.string_key);
    }
  } catch (po::error_with_option_name& error) {
    error.set_prefix(style::allow_long_disguise);
    fail(Fault::kInput, "{}; -help lists the options", error.what());
  }
  return values;
}

/// Line by line, so that a message can say which.
Values read_config(const po::options_description& description, const std::string& path) {
  constexpr std::size_t kLongestLine = 1 << 16;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  TextInput input(path);
  if (input.ahead(kByteOrderMark.size()).starts_with(kByteOrderMark)) input.skip(kByteOrderMark.size());
  Values values;
  while (!input.ahead().empty()) {
    const std::uint64_t number = input.line();
    std::string line;
    input.take_line(&line, kLongestLine);
    try {
      std::istringstream stream(line);
      for (const po::option& option : po::parse_config_file(stream, description).options) {
        std::string value = option.value.at(0);
        if (value.size() >= 2 && value.front() == value.back() &&
            (value.front() == '"' || value.front() == '\'')) {
          value = value.substr(1, value.size() - 2);
        }
        if (!values.emplace(option.string_key, value).second)
          input.reject(number, option.string_key + " is given twice");
      }
    } catch (const po::error& error) {
      input.reject(number, fmt::format("{}; lines are 'name = value', for a flag's name without its dash",
                                       error.what()));
    }
  }
  return values;
}

}  // namespace

bool Value::boolean() const {
  std::string word = text;
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  if (std::ranges::count(split("true t yes y 1"), word) > 0) return true;
  if (std::ranges::count(split("false f no n 0"), word) > 0) return false;
  reject("true or false");
}

std::uint64_t Value::size() const {
  constexpr std::string_view kUnits = "KMGT";
  std::string_view digits = text;
  for (const std::string_view ending : {"iB", "B", "b"}) {
    if (digits.ends_with(ending)) digits.remove_suffix(ending.size());
  }
  const std::size_t unit =
      digits.empty() ? std::string_view::npos : kUnits.find(static_cast<char>(std::toupper(digits.back())));
  if (unit != std::string_view::npos) digits.remove_suffix(1);
  const double bytes = std::ldexp(to_number<double>(digits).value_or(0), 10 * static_cast<int>(unit + 1));
  if (bytes < 1 || bytes > 0x1p60) reject("a size such as 256M or 8G");
  return static_cast<std::uint64_t>(bytes);
}

void Value::reject(std::string_view expected) const {
  fail(Fault::kInput, "{} cannot be '{}'; it takes {}", flag, text, expected);
}

std::optional<std::string> find_flag(Arguments arguments, std::string_view name) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    std::string_view word = arguments[at];
    if (!word.starts_with('-')) continue;
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    if (word == name) return at + 1 < arguments.size() ? arguments[at + 1] : "";
    if (word.starts_with(fmt::format("{}=", name))) return std::string(word.substr(name.size() + 1));
  }
  return std::nullopt;
}

std::string version_text() { return fmt::format("shardblast {}\n", version()); }

ParsedFlags parse_flags(std::string_view usage, std::vector<FlagGroup> groups, Arguments arguments) {
  groups.push_back(
      {"General",
       {{"config", "FILE", "read options from lines of 'name = value'; the command line overrides them", {}},
        {"help", "", "print this text", {}},
        {"h", "", "the same, or through a link only the usage", {}},
        {"version", "", "print the version", {}}}});
  const po::options_description description = describe(groups);
  Values values = read_arguments(description, arguments);
  if (values.contains("help") || values.contains("h"))
    return {help_text(usage, groups, !values.contains("help")), {}};
  if (values.contains("version")) return {version_text(), {}};
  if (values.contains("config")) values.merge(read_config(description, values.at("config")));
  return take_flags(groups, std::move(values));
}

ParsedFlags take_flags(const std::vector<FlagGroup>& groups, Values values) {
  const Values given = values;
  Values not_default;
  Values files;
  for (const FlagGroup& group : groups) {
    for (const Flag& flag : group.flags) {
      if (values.contains(flag.name) && values.at(flag.name) != flag.fallback)
        not_default.insert(*values.find(flag.name));
      const bool is_fallback = flag.fallback && values.emplace(flag.name, *flag.fallback).second;
      if (flag.take && values.contains(flag.name))
        flag.take({"-" + flag.name, values.at(flag.name), is_fallback});
      if (flag.value_name == "FILE" && values.contains(flag.name)) files.insert(*values.find(flag.name));
    }
  }
  return {std::nullopt, values, not_default, files, given};
}

}  // namespace shardblast::cli
