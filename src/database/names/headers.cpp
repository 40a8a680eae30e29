#include "database/names/headers.hpp"

#include <algorithm>

#include "database/database.hpp"
#include "sequence/alphabet.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// An array that holds a list for each record, or nothing.
template <class T>
struct RecordLists {
  std::vector<T> values;
  std::vector<std::uint64_t> bounds;

  void read(const Database& database, std::size_t chunk, ChunkArray array, ChunkArray bounds_array) {
    values = database.read_all<T>(chunk, array);
    bounds = database.read_all<std::uint64_t>(chunk, bounds_array);
  }
  [[nodiscard]] std::span<const T> of(std::size_t record) const {
    if (bounds.empty()) return {};
    return std::span(values).subspan(bounds.at(record), bounds.at(record + 1) - bounds.at(record));
  }
};

}  // namespace

std::vector<Header> split_headers(std::string_view title, std::span<const TaxonId> taxa) {
  std::vector<Header> headers;
  for (std::string_view text : split(title, "\1")) {
    const std::string_view word = identifier(text);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t", word.size())));
    headers.push_back({word, text});
  }
  headers.resize(std::max({headers.size(), taxa.size(), std::size_t{1}}));
  for (std::size_t at = 0; at < taxa.size(); ++at) headers[at].taxon = taxa[at];
  return headers;
}

void for_each_record(const Database& database, std::size_t chunk, HeaderParts parts,
                     const std::function<void(const RecordHeaders&)>& visit) {
  using enum ChunkArray;
  const Chunk& entry = database.index().chunks.at(chunk);
  const auto bounds = database.read_all<std::uint64_t>(chunk, kRecordBounds);
  RecordLists<char> titles;
  RecordLists<TaxonId> taxa;
  if (parts == HeaderParts::kAll) titles.read(database, chunk, kTitles, kTitleBounds);
  if ((entry.features & kHasTaxa) != 0) taxa.read(database, chunk, kTaxa, kTaxonBounds);
  for (std::size_t record = 0; record < entry.records; ++record) {
    const std::span<const char> title = titles.of(record);
    visit({entry.first_record + record, bounds.at(record + 1) - bounds.at(record),
           split_headers({title.data(), title.size()}, taxa.of(record))});
  }
}

}  // namespace shardblast
