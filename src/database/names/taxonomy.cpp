#include "database/names/taxonomy.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_set>

#include "database/search_path.hpp"
#include "sequence/word_lines.hpp"
#include "support/checksum.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

std::vector<TaxonLink> read_links(const fs::path& path, std::string_view expected) {
  std::vector<TaxonLink> links;
  const auto add = [&](const auto& fields) {
    const auto taxon = to_number<TaxonId>(fields.front());
    const auto target = fields.size() > 1 ? to_number<TaxonId>(fields[1]) : std::nullopt;
    if (taxon && target) links.push_back({*taxon, *target});
    return taxon && target;
  };
  for_each_word_line(path, expected, add, " \t|");
  std::ranges::sort(links, {}, &TaxonLink::taxon);
  return links;
}

std::vector<TaxonId> descendants_in_dump(const fs::path& nodes, const std::vector<TaxonId>& taxa) {
  std::vector<TaxonLink> tree = read_links(nodes, "'TAXON | PARENT | ...'");
  for (const TaxonId taxon : taxa) {
    if (taxon != 0 && !std::ranges::binary_search(tree, taxon, {}, &TaxonLink::taxon)) {
      fail(Fault::kInput,
           "cannot find the descendants of taxon {}: it is not in {}; -no_taxid_expansion takes ids as they "
           "are",
           taxon, nodes.string());
    }
  }
  std::ranges::sort(tree, {}, &TaxonLink::target);
  std::unordered_set<TaxonId> seen(taxa.begin(), taxa.end());  // the root is its own parent
  std::vector<TaxonId> found(seen.begin(), seen.end());
  for (std::size_t at = 0; at < found.size(); ++at) {
    for (const TaxonLink& child : std::ranges::equal_range(tree, found[at], {}, &TaxonLink::target)) {
      if (seen.insert(child.taxon).second) found.push_back(child.taxon);
    }
  }
  return found;
}

constexpr std::string_view kSqliteTree = "taxonomy4blast.sqlite3";
constexpr std::string_view kTaxdbIndex = "taxdb.bti";

/// The first of these that is there. A folder that is given must have one, and reading the last says so.
std::optional<fs::path> find_either(std::string_view first, std::string_view last,
                                    const std::optional<fs::path>& folder, const Database& database) {
  auto path = find_taxonomy_file(first, folder, database);
  if (std::error_code error; path && fs::exists(*path, error)) return path;
  return find_taxonomy_file(last, folder, database);
}

}  // namespace

std::optional<fs::path> find_taxonomy_file(std::string_view name, const std::optional<fs::path>& folder,
                                           const Database& database) {
  if (folder) return *folder / name;  // reading it says if it is missing
  std::vector<fs::path> folders;
  for (const fs::path& each : database.given_names()) folders.push_back(each.parent_path());
  for (const fs::path& each : database.names()) folders.push_back(each.parent_path());
  folders.emplace_back();
  std::ranges::copy(blastdb_folders(), std::back_inserter(folders));
  for (const fs::path& each : folders) {
    if (std::error_code error; fs::exists(each / name, error)) return each / name;
  }
  return std::nullopt;
}

std::vector<fs::path> files_with_taxonomy(const std::optional<fs::path>& folder, const Database& database) {
  std::vector<fs::path> files = database.files();
  for (const std::string_view name : std::to_array<std::string_view>(
           {"nodes.dmp", "names.dmp", "merged.dmp", kSqliteTree, kTaxdbIndex, "taxdb.btd"})) {
    if (const auto path = find_taxonomy_file(name, folder, database)) files.push_back(*path);
  }
  return files;
}

MergedTaxa::MergedTaxa(const std::optional<fs::path>& folder, const Database& database) {
  const auto path = find_taxonomy_file("merged.dmp", folder, database);
  if (std::error_code error; path && fs::exists(*path, error))
    merges_ = read_links(*path, "'OLD TAXON | NEW TAXON |'");
}

TaxonId MergedTaxa::current(TaxonId taxon) const {
  constexpr int kLongestChain = 16;  // NCBI's own file has none, and a circle must end
  for (int step = 0; step < kLongestChain; ++step) {
    const auto merges = std::ranges::equal_range(merges_, taxon, {}, &TaxonLink::taxon);
    if (merges.empty()) break;
    taxon = merges.front().target;
  }
  return taxon;
}

std::vector<TaxonId> MergedTaxa::with_retired(std::vector<TaxonId> taxa) const {
  const std::size_t given = taxa.size();
  for (const TaxonLink& merge : merges_) {
    if (std::ranges::binary_search(std::span(taxa).first(given), current(merge.taxon)))
      taxa.push_back(merge.taxon);
  }
  std::ranges::sort(taxa);
  return taxa;
}

std::optional<std::vector<TaxonId>> with_descendants(const std::vector<TaxonId>& taxa,
                                                     const std::optional<fs::path>& folder,
                                                     const Database& database) {
  const auto path = find_either(kSqliteTree, "nodes.dmp", folder, database);
  if (!path) return std::nullopt;
  std::vector<TaxonId> found = path->filename() == kSqliteTree ? blast::descendants_in_sqlite(*path, taxa)
                                                               : descendants_in_dump(*path, taxa);
  std::ranges::sort(found);
  return found;
}

void TaxonNames::read(const fs::path& names) {
  // Fields end in a tab and a bar, and the third is often empty.
  const auto add = [&](const auto& fields) {
    const auto taxon = to_number<TaxonId>(fields.front());
    if (!taxon || fields.size() < 6) return false;
    if (fields[fields.size() - 2] != "scientific name") return true;
    entries_.push_back({*taxon, static_cast<std::uint32_t>(fields[2].size()), text_.size()});
    text_ += fields[2];
    return true;
  };
  for_each_word_line(names, "'TAXON | NAME | UNIQUE NAME | CLASS |', with tabs around the bars", add, "\t");
  std::ranges::stable_sort(entries_, {}, &Entry::taxon);
}

TaxonNames::TaxonNames(const std::optional<fs::path>& folder, const Database& database,
                       const Notify& notify) {
  if (!database.index().has(kHasTaxa)) return;
  const auto path = find_either(kTaxdbIndex, "names.dmp", folder, database);
  if (!path) {
    notify(
        "warning: the names of taxa need NCBI's taxdb or names.dmp beside the database, in BLASTDB or in "
        "-taxonomy DIR");
    return;
  }
  merged_ = MergedTaxa(folder, database);
  if (path->filename() == kTaxdbIndex) {
    taxdb_ = std::make_shared<const blast::Taxdb>(*path);
  } else {
    read(*path);
  }
}

TaxonName TaxonNames::of(TaxonId taxon) const {
  if (taxdb_) {
    if (auto name = taxdb_->find(taxon)) return std::move(*name);
    return taxdb_->find(merged_.current(taxon)).value_or(TaxonName());
  }
  taxon = merged_.current(taxon);
  const auto found = std::ranges::lower_bound(entries_, taxon, {}, &Entry::taxon);
  if (found == entries_.end() || found->taxon != taxon) return {};
  return {.scientific = text_.substr(found->offset, found->size)};
}

std::uint64_t TaxonNames::checksum() const {
  if (taxdb_) return taxdb_->checksum();
  return checksum_of(
      std::vector{checksum_of(entries_), shardblast::checksum(std::as_bytes(std::span(text_)))});
}

}  // namespace shardblast
