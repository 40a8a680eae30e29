#include "output/xml2.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>

#include "output/markup.hpp"

namespace shardblast {
namespace {

using Json = nlohmann::ordered_json;

/// XML names the type of a member's objects, which JSON leaves out.
std::string_view type_of(std::string_view member) {
  constexpr auto kTypes = std::to_array<std::array<std::string_view, 2>>({{"report", "Report"},
                                                                          {"search-target", "Target"},
                                                                          {"params", "Parameters"},
                                                                          {"results", "Results"},
                                                                          {"search", "Search"},
                                                                          {"bl2seq", "Search"},
                                                                          {"iterations", "Iteration"},
                                                                          {"query-masking", "Range"},
                                                                          {"description", "HitDescr"},
                                                                          {"hsps", "Hsp"},
                                                                          {"stat", "Statistics"}});
  const auto* found = std::ranges::find(kTypes, member, [](const auto& pair) { return pair[0]; });
  return found != kTypes.end() ? found->back() : member;
}

std::string text_of(const Json& scalar) {
  if (scalar.is_string()) return xml_escaped(scalar.get_ref<const std::string&>());
  return scalar.is_number_float() ? fmt::format("{:.15g}", scalar.get<double>()) : scalar.dump();
}

// NOLINTNEXTLINE(misc-no-recursion)
void add_element(std::string& text, std::string_view type, const Json& members, std::size_t indent) {
  if (members.is_null()) {
    text += fmt::format("{:{}}{}\n", "", indent, kHole);
    return;
  }
  text += fmt::format("{:{}}<{}>\n", "", indent, type);
  for (const auto& [key, value] : members.items()) {
    std::string name = key;
    std::ranges::replace(name, '_', '-');
    const std::span<const Json> items =
        value.is_array() ? std::span(value.get_ref<const Json::array_t&>()) : std::span(&value, 1);
    if (items.empty()) {
      text += fmt::format("{0:{1}}<{2}></{2}>\n", "", indent + 2, name);
    } else if (items.front().is_object() || items.front().is_null()) {
      text += fmt::format("{:{}}<{}>\n", "", indent + 2, name);
      for (const Json& item : items) add_element(text, type_of(name), item, indent + 4);
      text += fmt::format("{:{}}</{}>\n", "", indent + 2, name);
    } else {
      for (const Json& item : items)
        text += fmt::format("{0:{1}}<{2}>{3}</{2}>\n", "", indent + 2, name, text_of(item));
    }
  }
  text += fmt::format("{:{}}</{}>\n", "", indent, type);
}

}  // namespace

std::string to_xml2(std::string_view type, const Json& members) {
  std::string text;
  add_element(text, type, members, 0);
  return text;
}

}  // namespace shardblast
