#include "database/names/taxonomy.hpp"

#include <algorithm>
#include <unordered_set>

#include "database/search_path.hpp"
#include "sequence/word_lines.hpp"

namespace shardblast {
namespace {

namespace fs = std::filesystem;

struct Node {
  TaxonId taxon;
  TaxonId parent;
};

std::vector<Node> read_nodes(const fs::path& path) {
  std::vector<Node> nodes;
  const auto add = [&](const auto& fields) {
    const auto taxon = to_number<TaxonId>(fields.front());
    const auto parent = fields.size() > 1 ? to_number<TaxonId>(fields[1]) : std::nullopt;
    if (taxon && parent) nodes.push_back({*taxon, *parent});
    return taxon && parent;
  };
  for_each_word_line(path, "'TAXON | PARENT | ...'", add, " \t|");
  return nodes;
}

}  // namespace

std::optional<fs::path> find_taxonomy_file(std::string_view name, const std::optional<fs::path>& folder,
                                           const Database& database) {
  if (folder) return *folder / name;  // reading it says if it is missing
  std::vector<fs::path> folders;
  for (const fs::path& each : database.names()) folders.push_back(each.parent_path());
  std::ranges::copy(folders_in("BLASTDB"), std::back_inserter(folders));
  for (const fs::path& each : folders) {
    if (std::error_code error; fs::exists(each / name, error)) return each / name;
  }
  return std::nullopt;
}

std::vector<TaxonId> with_descendants(const std::vector<TaxonId>& taxa, const fs::path& nodes) {
  std::vector<Node> tree = read_nodes(nodes);
  std::ranges::sort(tree, {}, &Node::taxon);
  for (const TaxonId taxon : taxa) {
    if (taxon != 0 && !std::ranges::binary_search(tree, taxon, {}, &Node::taxon)) {
      fail(Fault::kInput,
           "cannot find the descendants of taxon {}: it is not in {}; -no_taxid_expansion takes ids as they "
           "are",
           taxon, nodes.string());
    }
  }
  std::ranges::sort(tree, {}, &Node::parent);
  std::unordered_set<TaxonId> seen(taxa.begin(), taxa.end());  // the root is its own parent
  std::vector<TaxonId> found(seen.begin(), seen.end());
  for (std::size_t at = 0; at < found.size(); ++at) {
    for (const Node& child : std::ranges::equal_range(tree, found[at], {}, &Node::parent)) {
      if (seen.insert(child.taxon).second) found.push_back(child.taxon);
    }
  }
  std::ranges::sort(found);
  return found;
}

TaxonNames::TaxonNames(const fs::path& names) {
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
  if (const auto path = find_taxonomy_file("names.dmp", folder, database)) {
    *this = TaxonNames(*path);
  } else {
    notify(
        "warning: the names of taxa need NCBI's names.dmp beside the database, in BLASTDB or in -taxonomy "
        "DIR");
  }
}

std::string_view TaxonNames::of(TaxonId taxon) const {
  const auto found = std::ranges::lower_bound(entries_, taxon, {}, &Entry::taxon);
  if (found == entries_.end() || found->taxon != taxon) return "N/A";
  return std::string_view(text_).substr(found->offset, found->size);
}

std::uint64_t TaxonNames::checksum() const {
  return checksum_of(
      std::vector{checksum_of(entries_), shardblast::checksum(std::as_bytes(std::span(text_)))});
}

}  // namespace shardblast
