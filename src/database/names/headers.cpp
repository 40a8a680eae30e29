#include "database/names/headers.hpp"

#include <algorithm>
#include <numeric>

#include "database/database.hpp"
#include "sequence/alphabet.hpp"
#include "support/text.hpp"

namespace shardblast {

std::vector<Header> split_headers(std::string_view title, const Description& taxa) {
  std::vector<Header> headers;
  for (std::string_view text : split(title, "\1")) {
    const std::string_view word = identifier(text);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t", word.size())));
    headers.push_back({word, text});
  }
  headers.resize(std::max({headers.size(), taxa.taxa.size(), std::size_t{1}}));
  for (std::size_t at = 0; at < taxa.taxa.size(); ++at) {
    headers[at].taxon = taxa.taxa[at];
    const auto leaves = std::ranges::equal_range(
        taxa.leaves, at, {}, [](const LeafTaxon& leaf) -> std::size_t { return leaf.header; });
    headers[at].leaves = {leaves.begin(), leaves.end()};
  }
  return headers;
}

std::vector<TaxonId> all_taxa(std::span<const Header> headers) {
  std::vector<TaxonId> taxa;
  for (const Header& header : headers) {
    taxa.push_back(header.taxon);
    for (const LeafTaxon& leaf : header.leaves) taxa.push_back(leaf.taxon);
  }
  std::ranges::sort(taxa);
  taxa.erase(std::ranges::unique(taxa).begin(), taxa.end());
  if (taxa.size() > 1) std::erase(taxa, 0);
  return taxa;
}

void for_each_record(const Database& database, std::size_t chunk, DescriptionParts parts,
                     const std::function<void(const RecordHeaders&)>& visit) {
  constexpr std::uint64_t kRecordsAtOnce = 2048;
  const Chunk& entry = database.index().chunks.at(chunk);
  for (std::uint64_t done = 0; done < entry.records; done += kRecordsAtOnce) {
    std::vector<std::uint64_t> ordinals(std::min(kRecordsAtOnce, entry.records - done));
    std::iota(ordinals.begin(), ordinals.end(), entry.first_record + done);
    const std::vector<std::uint64_t> bounds = database.bounds(chunk, ordinals.front(), ordinals.size());
    const std::vector<Description> descriptions = database.descriptions(ordinals, parts);
    for (std::size_t at = 0; at < ordinals.size(); ++at) {
      const Description& own = descriptions[at];
      visit(
          {ordinals[at], bounds[at], bounds[at + 1] - bounds[at], own.title, split_headers(own.title, own)});
    }
  }
}

}  // namespace shardblast
