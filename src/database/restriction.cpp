#include "database/restriction.hpp"

#include <algorithm>
#include <numeric>

#include "database/names/lists.hpp"
#include "database/names/seq_id.hpp"
#include "database/names/sorted_keys.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

/// Keeps those of the candidates, or else of all kept records, that have a header that passes.
void keep_passing(const Volume& volume, std::size_t chunk, KeySet::Found candidates, DescriptionParts parts,
                  const std::function<bool(const Header&)>& passes, std::vector<bool>& kept) {
  constexpr std::size_t kAtOnce = 2048;
  std::vector<std::uint64_t> records =
      candidates ? std::move(*candidates) : std::vector<std::uint64_t>(kept.size());
  if (!candidates) std::iota(records.begin(), records.end(), 0);
  std::erase_if(records, [&](std::uint64_t record) { return !kept.at(record); });
  kept.assign(kept.size(), false);
  for (std::size_t done = 0; done < records.size(); done += kAtOnce) {
    const auto some = std::span(records).subspan(done, std::min(kAtOnce, records.size() - done));
    std::vector<Description> descriptions(some.size());
    volume.read_descriptions(chunk, some, parts, descriptions);
    for (std::size_t at = 0; at < some.size(); ++at)
      kept[some[at]] = std::ranges::any_of(split_headers(descriptions[at].title, descriptions[at]), passes);
  }
}

bool has_gi(const KeySet& gis, const Header& header) { return gis.contains(parse_seq_id(header.word).gi); }

bool has_taxon(const std::vector<TaxonId>& taxa, const Header& header) {
  return std::ranges::any_of(all_taxa({&header, 1}),
                             [&](TaxonId taxon) { return std::ranges::binary_search(taxa, taxon); });
}

}  // namespace

void AliasLists::read_ids(const std::filesystem::path& path, IdList& list) {
  read_seq_id_list(path, [&](std::string_view id) { list.text.append(seq_id_key(id)).push_back('\0'); });
  std::vector<std::string_view> keys = SortedKeys::keys_of(list.text);
  std::ranges::sort(keys);
  list.keys.emplace(std::move(keys));
}

AliasLists::AliasLists(const blast::Alias& alias)
    : first_record_(std::max<std::uint64_t>(alias.first_oid.value_or(1), 1) - 1),
      end_record_(alias.last_oid.value_or(UINT64_MAX)) {
  try {
    if (alias.oidlist) records_ = blast::read_oid_list(*alias.oidlist);
    if (alias.gilist) read_ids(*alias.gilist, gis_);
    if (alias.seqidlist) read_ids(*alias.seqidlist, seq_ids_);
    if (alias.taxidlist) std::ranges::sort(taxa_.emplace(read_taxon_list(*alias.taxidlist)));
  } catch (const Error& error) {
    fail(Fault::kDatabase, "a list of {} cannot be used: {}", alias.file.string(), error.what());
  }
}

bool AliasLists::shows(const Header& header) const {
  // As in BLAST+, a record must be on every list, and shows the headers that are on any.
  const bool is_named = (!gis_.keys && !seq_ids_.keys) || (gis_.keys && has_gi(*gis_.keys, header)) ||
                        (seq_ids_.keys && seq_ids_.keys->names(header.word));
  return is_named && (!taxa_ || has_taxon(*taxa_, header));
}

void AliasLists::restrict(const Volume& volume, std::size_t chunk, std::vector<bool>& kept) const {
  using enum DescriptionParts;
  for (std::uint64_t at = 0, record = volume.index().chunks.at(chunk).first_record; at < kept.size();
       ++at, ++record) {
    if (record < first_record_ || record >= end_record_ ||
        (records_ && (record >= records_->size() || !(*records_)[record])))
      kept[at] = false;
  }
  if (const auto& keys = gis_.keys)
    keep_passing(
        volume, chunk, volume.find(chunk, *keys), kTitle,
        [&](const Header& each) { return has_gi(*keys, each); }, kept);
  if (const auto& keys = seq_ids_.keys)
    keep_passing(
        volume, chunk, volume.find(chunk, *keys), kTitle,
        [&](const Header& each) { return keys->names(each.word); }, kept);
  if (const auto& taxa = taxa_)
    keep_passing(
        volume, chunk, std::nullopt, kAnyTaxa, [&](const Header& each) { return has_taxon(*taxa, each); },
        kept);
}

Restriction::Restriction(std::vector<Way> ways) {
  if (std::ranges::none_of(ways, &Way::empty)) ways_ = std::move(ways);
}

std::vector<bool> Restriction::members(const Volume& volume, std::size_t chunk) const {
  std::vector<bool> members(volume.index().chunks.at(chunk).records, keeps_all());
  for (const Way& way : ways_) {
    std::vector<bool> kept(members.size(), true);
    for (const auto& lists : way) lists->restrict(volume, chunk, kept);
    for (std::size_t at = 0; at < kept.size(); ++at) members[at] = members[at] || kept[at];
  }
  return members;
}

void Restriction::drop_hidden(Description& description) const {
  if (keeps_all() || description.title.find('\1') == std::string::npos) return;
  std::vector<Header> headers = split_headers(description.title, description);
  const auto is_hidden = [&](const Header& header) {
    return std::ranges::none_of(ways_, [&](const Way& way) {
      return std::ranges::all_of(way, [&](const auto& lists) { return lists->shows(header); });
    });
  };
  if (std::erase_if(headers, is_hidden) > 0 && !headers.empty()) description = join_headers(headers);
}

}  // namespace shardblast
