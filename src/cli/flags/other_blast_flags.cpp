// The flags of BLAST+ that shardblast knows but does not act on.
#include <algorithm>
#include <array>

#include "cli/flags/search_flags.hpp"

namespace shardblast::cli {
namespace {

enum class Programs { kAll, kProtein, kBlastn };
using enum Programs;

constexpr std::string_view kSwitch;
constexpr std::string_view kWhole = "N";
constexpr std::string_view kBoolean = "true|false";

struct OtherFlag {
  std::string_view name;
  std::string_view value_name;
  Programs programs;
  std::string_view remark;
};

constexpr std::string_view kSeeding = "it tunes BLAST+'s search for seeds";

/// They change how BLAST+ looks, not what it looks for.
constexpr auto kIgnored = std::to_array<OtherFlag>({
    {"use_index", kBoolean, kBlastn, kSeeding},
    {"index_name", "NAME", kBlastn, kSeeding},
    {"mt_mode", kWhole, kAll, "it tunes BLAST+'s threads"},
});

constexpr std::string_view kSubset = "make a database of the sequences you want";
constexpr std::string_view kMaskQueries = "mask the queries in lower case and give -lcase_masking";
constexpr std::string_view kLocal = "searches are local";
constexpr std::string_view kConfig = "-config reads options from a file";
constexpr std::string_view kOrder = "the order is by E-value, which is 0";

/// They would change the result. A switch may still be false, and a whole number 0.
constexpr auto kRefused = std::to_array<OtherFlag>({
    {"sum_stats", kBoolean, kBlastn, "each HSP has its own E-value"},
    {"ipglist", "FILE", kProtein, kSubset},
    {"negative_ipglist", "FILE", kProtein, kSubset},
    {"filtering_db", "NAME", kBlastn, kMaskQueries},
    {"window_masker_db", "FILE", kBlastn, kMaskQueries},
    {"window_masker_taxid", "ID", kBlastn, kMaskQueries},
    {"sorthits", kWhole, kAll, kOrder},
    {"sorthsps", kWhole, kAll, kOrder},
    {"remote", kSwitch, kAll, kLocal},
    {"entrez_query", "TEXT", kAll, kLocal},
    {"import_search_strategy", "FILE", kAll, kConfig},
    {"export_search_strategy", "FILE", kAll, kConfig},
});

/// Also refuses a value of the wrong type.
bool is_off(const OtherFlag& flag, const Value& value) {
  if (flag.value_name == kSwitch || flag.value_name == kBoolean) return !value.boolean();
  if (flag.value_name == kWhole) return value.number(0) == 0;
  return false;
}

bool applies(Programs programs, Program program) {
  switch (programs) {
    case kProtein:
      return program != Program::kBlastn;
    case kBlastn:
      return program == Program::kBlastn;
    case kAll:
      break;
  }
  return true;
}

bool has_flag(const std::vector<FlagGroup>& groups, std::string_view name) {
  return std::ranges::any_of(
      groups, [&](const FlagGroup& group) { return std::ranges::count(group.flags, name, &Flag::name) > 0; });
}

}  // namespace

void add_other_blast_flags(std::vector<FlagGroup>& groups, SearchRequest& request) {
  const auto add = [&](std::string title, std::span<const OtherFlag> table, auto respond) {
    FlagGroup group{.title = std::move(title)};
    for (const OtherFlag& flag : table) {
      if (!applies(flag.programs, request.options.program) || has_flag(groups, flag.name)) continue;
      group.flags.push_back({std::string(flag.name), std::string(flag.value_name), std::string(flag.remark),
                             [&flag, respond](const Value& value) { respond(flag, is_off(flag, value)); }});
    }
    groups.push_back(std::move(group));
  };
  add("Flags of BLAST+ that are accepted and have no effect", kIgnored,
      [&request](const OtherFlag& flag, bool) {
        request.notes.push_back(fmt::format("note: -{} has no effect: {}", flag.name, flag.remark));
      });
  add("Flags of BLAST+ that are not supported", kRefused, [](const OtherFlag& flag, bool off) {
    if (!off) fail(Fault::kInput, "-{} is not supported; {}", flag.name, flag.remark);
  });
}

}  // namespace shardblast::cli
