#include "database/blast/alias.hpp"

#include <algorithm>
#include <array>

#include "database/blast/bytes.hpp"
#include "database/blast/index_file.hpp"
#include "database/index.hpp"
#include "database/search_path.hpp"
#include "sequence/word_lines.hpp"
#include "support/held_file.hpp"
#include "support/text.hpp"

namespace shardblast::blast {
namespace {

namespace fs = std::filesystem;

constexpr auto kFiles = std::to_array<std::pair<std::string_view, std::optional<fs::path> Alias::*>>(
    {{"GILIST", &Alias::gilist},
     {"SEQIDLIST", &Alias::seqidlist},
     {"TAXIDLIST", &Alias::taxidlist},
     {"OIDLIST", &Alias::oidlist}});
constexpr auto kNumberKeys =
    std::to_array<std::pair<std::string_view, std::optional<std::uint64_t> Alias::*>>(
        {{"FIRST_OID", &Alias::first_oid},
         {"LAST_OID", &Alias::last_oid},
         {"MEMB_BIT", &Alias::memb_bit},
         {"NSEQ", &Alias::nseq},
         {"LENGTH", &Alias::length},
         {"STATS_NSEQ", &Alias::stats_nseq},
         {"STATS_TOTLEN", &Alias::stats_totlen}});

/// As in BLAST+, a key that means nothing is passed over. These two would restrict the records.
void take(Alias& alias, std::string_view key, std::string_view value) {
  if (key == "TILIST" || (key == "OID_MASK_TYPE" && value != "0"))
    fail(Fault::kDatabase, "{} has the key {}, which is not supported", alias.file.string(), key);
  if (key == "TITLE") alias.title = value;
  if (key == "DBLIST") alias.dblist = split_names(value);
  for (const auto& [name, member] : kFiles) {
    if (key == name && !value.empty()) alias.*member = alias.file.parent_path() / unquoted(value);
  }
  for (const auto& [name, member] : kNumberKeys) {
    if (key != name) continue;
    alias.*member = to_number<std::uint64_t>(value);
    if (!(alias.*member))
      fail_damaged(alias.file.string(), fmt::format("{} is {}, and no number", key, shown(value)));
  }
}

}  // namespace

std::vector<fs::path> Alias::files() const {
  std::vector<fs::path> all{file};
  for (const auto& [name, member] : kFiles) {
    if (const auto& list = this->*member) all.push_back(*list);
  }
  return all;
}

Alias read_alias(const Name& name) {
  constexpr std::uint64_t kLargest = 64 << 20;
  constexpr std::string_view kBlanks = " \t";
  Alias alias{.file = name.file("al")};
  const HeldFile file(alias.file);
  if (file.size() > kLargest) fail_damaged(file.name(), "it is too large for an alias file");
  const std::string text = file.read({0, file.size()});
  for (std::string_view line : split(text, "\r\n")) {
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(kBlanks)));
    line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
    const std::string_view key = line.substr(0, line.find_first_of(kBlanks));
    take(alias, key, line.substr(std::min(line.size(), line.find_first_not_of(kBlanks, key.size()))));
  }
  if (alias.dblist.empty()) fail_damaged(file.name(), "it has no DBLIST");
  return alias;
}

std::string alias_text(const Alias& alias) {
  const auto line = [](std::string_view key, std::string value) {
    std::ranges::replace_if(value, [](unsigned char c) { return c < ' '; }, ' ');
    return fmt::format("{} {}\n", key, value);
  };
  std::string names;
  for (const std::string& name : alias.dblist) {
    if (name.find_first_of("\"\r\n") != std::string::npos)
      fail(Fault::kInput, "an alias file cannot name {}", shown(name));
    names += fmt::format("{0}{1}{0} ", name.find_first_of(" \t") == std::string::npos ? "" : "\"", name);
  }
  std::string text = fmt::format("#\n# Alias file created: {}\n#\n{}{}", blast_date(time_now()),
                                 line("TITLE", alias.title.value_or("")), line("DBLIST", names));
  for (const auto& [name, member] : kFiles) {
    if (const auto& list = alias.*member) text += line(name, list->string());
  }
  for (const auto& [name, member] : kNumberKeys) {
    if (const auto& number = alias.*member) text += line(name, std::to_string(*number));
  }
  return text;
}

std::vector<bool> read_oid_list(const fs::path& path) {
  const HeldFile file(path);
  const std::uint64_t count = big_endian(file.read({0, 4})) + 1;
  const std::string bytes = file.read({4, 4 + (count + 7) / 8});
  std::vector<bool> bits(count);
  for (std::uint64_t at = 0; at < count; ++at)
    bits[at] = (static_cast<unsigned char>(bytes[at / 8]) >> (7 - at % 8) & 1) != 0;
  return bits;
}

}  // namespace shardblast::blast
