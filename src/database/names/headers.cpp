#include "database/names/headers.hpp"

#include <algorithm>

#include "database/database.hpp"
#include "sequence/alphabet.hpp"
#include "support/sort_unique.hpp"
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

Description join_headers(std::span<const Header> headers) {
  Description joined;
  for (const Header& header : headers) {
    if (!joined.taxa.empty()) joined.title += '\1';
    joined.title.append(header.word).append(header.rest.empty() ? "" : " ").append(header.rest);
    for (const LeafTaxon& leaf : header.leaves)
      joined.leaves.push_back({static_cast<std::uint32_t>(joined.taxa.size()), leaf.taxon});
    joined.taxa.push_back(header.taxon);
  }
  return joined;
}

std::vector<TaxonId> all_taxa(std::span<const Header> headers) {
  std::vector<TaxonId> taxa;
  for (const Header& header : headers) {
    taxa.push_back(header.taxon);
    for (const LeafTaxon& leaf : header.leaves) taxa.push_back(leaf.taxon);
  }
  sort_unique(taxa);
  if (taxa.size() > 1) std::erase(taxa, 0);
  return taxa;
}

void for_each_record(const Database& database, std::size_t chunk, std::span<const std::uint64_t> records,
                     DescriptionParts parts, const std::function<void(const RecordHeaders&)>& visit) {
  constexpr std::size_t kRecordsAtOnce = 2048;
  for (std::size_t done = 0; done < records.size(); done += kRecordsAtOnce) {
    const auto some = records.subspan(done, std::min(kRecordsAtOnce, records.size() - done));
    std::vector<std::uint64_t> ordinals(some.begin(), some.end());
    for (std::uint64_t& ordinal : ordinals) ordinal += database.index().chunks.at(chunk).first_record;
    const std::vector<RecordSpan> spans = database.spans_of(ordinals);
    const std::vector<Description> descriptions = database.descriptions(ordinals, parts);
    for (std::size_t at = 0; at < ordinals.size(); ++at) {
      const Description& own = descriptions[at];
      visit(
          {ordinals[at], spans[at].first_letter, spans[at].length, own.title, split_headers(own.title, own)});
    }
  }
}

void for_each_named(const Database& database, std::size_t chunk, const KeySet& keys,
                    const std::function<void(const RecordHeaders&)>& visit) {
  KeySet::Found records = database.find(chunk, keys);
  if (!records) return for_each_record(database, chunk, DescriptionParts::kTitle, visit);
  if (!records->empty() && database.is_restricted())
    std::erase_if(*records,
                  [members = database.members(chunk)](std::uint64_t record) { return !members.at(record); });
  for_each_record(database, chunk, *records, DescriptionParts::kTitle, visit);
}

void for_each_record(const Database& database, std::size_t chunk, DescriptionParts parts,
                     const std::function<void(const RecordHeaders&)>& visit) {
  constexpr std::size_t kRecordsAtOnce = 1 << 14;
  const std::vector<bool> members = database.members(chunk);
  std::vector<std::uint64_t> records;
  for (std::uint64_t record = 0; record < members.size(); records.clear()) {
    for (; record < members.size() && records.size() < kRecordsAtOnce; ++record) {
      if (members[record]) records.push_back(record);
    }
    for_each_record(database, chunk, records, parts, visit);
  }
}

}  // namespace shardblast
