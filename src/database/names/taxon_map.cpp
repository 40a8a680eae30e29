#include "database/names/taxon_map.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "database/names/headers.hpp"
#include "database/names/lists.hpp"
#include "database/names/seq_id.hpp"
#include "sequence/alphabet.hpp"
#include "sequence/word_lines.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

std::uint32_t hash_of(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
}

/// "id, 562" leaves a comma on the identifier, so none counts at the end of one.
std::string_view without_separator(std::string_view id) {
  return id.substr(0, id.find_last_not_of(",;") + 1);
}

bool is_blank_cell(std::string_view cell) {
  return cell.empty() || std::ranges::count(split("NA N/A na n/a NaN nan None NULL #N/A - ."), cell) > 0;
}

/// Without headings, the identifier comes first and the taxon second. An identifier may hold a comma or a
/// semicolon, so a line is split by the first separator that gives it a taxon.
class MapTable {
 public:
  using Add = std::function<void(std::string_view id, TaxonId taxon)>;

  bool read(std::string_view line, const Add& add) {
    const bool is_first = !std::exchange(has_started_, true);
    bool lacks_taxon = split(line, " \t,;").size() <= 1;
    for (const char separator : separators_) {
      const std::vector<std::string_view> cells = split_cells(line, separator);
      if (cells.size() <= std::max(id_column_, taxon_column_)) continue;
      // A second number might as well be the taxon.
      if (!has_headings_ && cells.size() > 2 && to_taxon(cells[2])) continue;
      const auto taxon = to_taxon(without_separator(cells[taxon_column_]));
      if (taxon && !cells[id_column_].empty()) {
        add(cells[id_column_], *taxon);
        return true;
      }
      lacks_taxon = lacks_taxon || is_blank_cell(cells[taxon_column_]);
    }
    return (is_first && read_headings(line)) || lacks_taxon;
  }

 private:
  bool read_headings(std::string_view line) {
    for (const char separator : {'\t', ',', ';', ' '}) {
      const std::vector<std::string_view> cells = split_cells(line, separator);
      const auto taxon = std::ranges::find_if(cells, names_taxa);
      if (cells.size() < 2 || taxon == cells.end()) continue;
      // NCBI's accession2taxid files have the accession both ways. A column without a heading numbers the
      // rows.
      auto id = std::ranges::find(cells, "accession.version");
      if (id == cells.end())
        id = std::ranges::find_if(cells,
                                  [](std::string_view cell) { return !cell.empty() && !names_taxa(cell); });
      if (id == cells.end()) continue;
      id_column_ = static_cast<std::size_t>(id - cells.begin());
      taxon_column_ = static_cast<std::size_t>(taxon - cells.begin());
      separators_.assign(1, separator);
      has_headings_ = true;
      return true;
    }
    return false;
  }

  std::string separators_ = "\t ,;";
  std::size_t id_column_ = 0;
  std::size_t taxon_column_ = 1;
  bool has_started_ = false;
  bool has_headings_ = false;
};

}  // namespace

TaxonMap::TaxonMap(const std::optional<std::filesystem::path>& file, TaxonId fallback, std::uint64_t memory)
    : fallback_(fallback) {
  if (!file) return;
  MapTable table;
  const MapTable::Add take = [&](std::string_view id, TaxonId taxon) {
    add(id, taxon);
    if (bytes_ > memory) {
      fail(Fault::kMemory,
           "-taxid_map {} does not fit in memory; raise -host_memory, or keep only the lines of these "
           "sequences",
           file->string());
    }
  };
  for_each_line(*file, "an identifier and a taxon id",
                [&](std::string_view line) { return table.read(line, take); });
  // Lines keep their order within an accession.
  std::ranges::stable_sort(entries_, {}, &Entry::hash);
}

void TaxonMap::add(std::string_view id, TaxonId taxon) {
  constexpr std::size_t kTextBytes = 1 << 16;
  if (id.starts_with('>')) id.remove_prefix(1);
  const SeqId parsed = parse_seq_id(without_separator(identifier(id)));
  const std::size_t size = parsed.versioned.size() + 2;
  if (texts_.empty() || texts_.back().size() + size > texts_.back().capacity())
    texts_.emplace_back().reserve(std::max(kTextBytes, size));
  std::string& text = texts_.back();
  entries_.push_back({text.data() + text.size(), taxon, hash_of(parsed.accession)});
  text.append(parsed.accession)
      .append(1, '\0')
      .append(parsed.versioned, parsed.accession.size())
      .append(1, '\0');
  bytes_ += size + 3 * sizeof(Entry) / 2;  // sorting takes half as much again
}

/// The last line that has this version, or any.
std::optional<TaxonId> TaxonMap::find(std::string_view accession,
                                      std::optional<std::string_view> version) const {
  std::optional<TaxonId> taxon;
  for (const Entry& entry : std::ranges::equal_range(entries_, hash_of(accession), {}, &Entry::hash)) {
    if (entry.accession() == accession && entry.version() == version.value_or(entry.version()))
      taxon = entry.taxon;
  }
  return taxon;
}

std::optional<TaxonId> TaxonMap::taxon_of(std::string_view word) const {
  const SeqId id = parse_seq_id(without_separator(word));
  if (const auto taxon = find(id.accession, std::string_view(id.versioned).substr(id.accession.size())))
    return taxon;
  for (const std::string_view key : id.keys()) {
    if (const auto taxon = find(key, "")) return taxon;
  }
  return find(id.accession, std::nullopt);  // a map is often older than the sequences
}

void TaxonMap::add_taxa(Description& description) {
  if (entries_.empty() && fallback_ == 0) return;
  for (const Header& header : split_headers(description.title)) {
    const std::optional<TaxonId> taxon = entries_.empty() ? std::nullopt : taxon_of(header.word);
    has_matched_ = has_matched_ || taxon;
    description.taxa.push_back(taxon.value_or(fallback_));
  }
}

}  // namespace shardblast
