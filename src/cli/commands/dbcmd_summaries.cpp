// dbcmd -info, -metadata, -tax_info and -list.
#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <set>

#include "cli/commands/commands.hpp"
#include "cli/commands/dbcmd.hpp"
#include "database/blast/metadata.hpp"
#include "output/numbers.hpp"
#include "support/fail.hpp"

namespace shardblast::cli {
namespace {

namespace fs = std::filesystem;

/// Ours count as 5, since callers take any other version for a database that is out of date.
std::uint64_t version_of(const Index& index) { return index.blast_version == 0 ? 5 : index.blast_version; }

std::map<TaxonId, std::uint64_t> count_by_taxon(const Database& database) {
  std::map<TaxonId, std::uint64_t> counts;
  if (!database.index().has(kHasTaxa)) return counts;
  for (std::size_t chunk = 0; chunk < database.index().chunks.size(); ++chunk) {
    for_each_record(database, chunk, DescriptionParts::kAll, [&](const RecordHeaders& record) {
      for (const TaxonId taxon : all_taxa(record.headers)) ++counts[taxon];
    });
  }
  return counts;
}

std::string masks_text(const std::vector<MaskAlgorithm>& algorithms) {
  if (algorithms.empty()) return "";
  constexpr auto kRow = "{:<13}{:<40}{:<40}\n";
  std::string text = "\nAvailable filtering algorithms applied to database sequences:\n\n";
  text += fmt::format(kRow, "Algorithm ID", "Algorithm name", "Algorithm options");
  for (const MaskAlgorithm& each : algorithms)
    text +=
        fmt::format(kRow, each.id, each.name, each.options.empty() ? "default options used" : each.options);
  return text;
}

std::string date_of(const Index& index) {
  std::tm time{};
  if (::strptime(index.created.c_str(), "%FT%TZ", &time) == nullptr) return index.created;
  return fmt::format("{0:%b} {1}, {0:%Y}  {2}:{0:%M %p}", time, time.tm_mday, (time.tm_hour + 11) % 12 + 1);
}

std::string list_field(char letter, const Database& database) {
  const Index& index = database.index();
  switch (letter) {
    case 'f':
      return database.given_names().front().string();
    case 'p':
      return index.molecule == Molecule::kProtein ? "Protein" : "Nucleotide";
    case 't':
      return index.title;
    case 'd':
      return date_of(index);
    case 'l':
      return std::to_string(database.totals().letters);
    case 'n':
      return std::to_string(database.totals().records);
    case 'v':
      return std::to_string(version_of(index));
    case 'U': {
      std::uint64_t bytes = 0;
      for (const fs::path& file : database.files()) bytes += fs::file_size(file);
      return std::to_string(bytes);
    }
    default:
      fail(Fault::kInput, "-list_outfmt has no field %{}; -help lists them", letter);
  }
}

}  // namespace

void expand_fields(std::string_view outfmt, std::string& text, const std::function<void(char)>& field) {
  for (std::size_t at = 0; at < outfmt.size(); ++at) {
    const bool is_escape = outfmt[at] == '%' && at + 1 < outfmt.size();
    if (is_escape) ++at;
    if (!is_escape || outfmt[at] == '%') {
      text += outfmt[at];
    } else {
      field(outfmt[at]);
    }
  }
  text += '\n';
}

std::string info_text(const Database& database) {
  const Index& index = database.index();
  const Totals totals = database.totals();
  std::string text = fmt::format(
      "Database: {0}\n\t{1} sequences; {2} total {3}\n\nDate: {4}\tLongest sequence: {5} {3}\n\n"
      "BLASTDB Version: {6}\n{7}\nVolumes:\n",
      index.title, with_commas(totals.records), with_commas(totals.letters),
      index.molecule == Molecule::kProtein ? "residues" : "bases", date_of(index), with_commas(index.longest),
      version_of(index), masks_text(database.mask_algorithms()));
  for (const fs::path& name : database.names())
    text += fmt::format("\t{}\n", fs::absolute(name).lexically_normal().string());
  return text;
}

std::string metadata_of(const Database& database, const fs::path& prefix) {
  const Index& index = database.index();
  std::vector<blast::NewFiles::Listed> files;
  for (const fs::path& file : database.files())
    files.push_back({prefix / file.filename(), fs::file_size(file)});
  std::ranges::sort(files, {}, &blast::NewFiles::Listed::name);
  return blast::metadata_text({{database.given_names().front(), index.molecule},
                               version_of(index),
                               index.title,
                               database.totals(),
                               index.created,
                               database.names().size(),
                               count_by_taxon(database).size(),
                               files});
}

std::optional<std::string> name_field(char letter, const TaxonNames& names, TaxonId taxon) {
  if (letter == 'S') return names.of(taxon).scientific;
  if (letter == 'L') return names.of(taxon).common;
  if (letter == 'B') return names.of(taxon).blast;
  if (letter == 'K') return names.of(taxon).kingdom;
  return std::nullopt;
}

std::string taxa_text(const Database& database, const TaxonNames& names, std::string_view outfmt) {
  const auto counts = count_by_taxon(database);
  std::string text = fmt::format("# of Tax IDs in Database: {}\n", counts.size());
  for (const auto& count : counts) {
    expand_fields(outfmt, text, [&](char letter) {
      const auto name = name_field(letter, names, count.first);
      if (!name && letter != 'T' && letter != 'n')
        fail(Fault::kInput, "-tax_info has no field %{}; -help lists them", letter);
      text += name ? *name : std::to_string(letter == 'T' ? count.first : count.second);
    });
  }
  return text;
}

std::deque<Database> open_listed(const fs::path& folder, bool recursive, std::optional<Molecule> molecule,
                                 bool only_outermost) {
  std::deque<Database> all;
  std::set<std::pair<fs::path, Molecule>> within;
  for (const auto& [name, kind] : list_databases(folder, recursive)) {
    if (molecule && molecule != kind) continue;
    try {
      for (const fs::path& volume : all.emplace_back(name, kind).names()) {
        if (volume != name) within.emplace(volume.lexically_normal(), kind);
      }
    } catch (const Error& error) {
      tell(fmt::format("warning: {}", error.what()));  // the others are still of use
    }
  }
  std::deque<Database> listed;
  for (Database& each : all) {
    const fs::path name = each.given_names().front().lexically_normal();
    if (!only_outermost || !within.contains({name, each.index().molecule})) listed.push_back(std::move(each));
  }
  return listed;
}

std::string list_text(const std::deque<Database>& databases, std::string_view outfmt) {
  std::string text;
  for (const Database& database : databases)
    expand_fields(outfmt, text, [&](char letter) { text += list_field(letter, database); });
  return text;
}

}  // namespace shardblast::cli
