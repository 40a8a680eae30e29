#include "msa/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "database/names/headers.hpp"
#include "output/titles.hpp"
#include "profile/stack.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// A paired row that is wrong misleads more than one that is missing.
constexpr double kPairingEvalue = 1e-3;

}  // namespace

std::string species_of(std::string_view title, TaxonId taxon) {
  const std::vector<std::string_view> words = split(title);
  for (const std::string_view word : words) {
    for (const std::string_view key : {"OX=", "TaxID="}) {
      if (word.starts_with(key) && to_number<TaxonId>(word.substr(key.size())) > 0U)
        return std::string(word.substr(key.size()));
    }
  }
  if (taxon != 0) return std::to_string(taxon);
  if (!title.starts_with("sp|") && !title.starts_with("tr|")) return "";
  const std::string_view entry = words.front().substr(words.front().rfind('|'));
  const std::size_t mark = entry.rfind('_');
  return mark == std::string_view::npos ? "" : std::string(entry.substr(mark + 1));
}

std::vector<MsaRow> rows_of(std::span<const Candidate> hits, double evalue, const Database& database,
                            bool with_species) {
  std::vector<Hit> included;
  std::vector<std::uint64_t> ordinals;
  for (const Candidate& packed : hits) {
    Hit hit = to_hit(packed);
    std::erase_if(hit.hsps, [&](const Hsp& hsp) { return hsp.evalue > evalue; });
    if (hit.hsps.empty()) continue;
    ordinals.push_back(hit.ordinal);
    included.push_back(std::move(hit));
  }
  std::ranges::sort(ordinals);
  const std::vector<std::string> titles = database.titles(ordinals);
  const std::vector<Description> taxa =
      with_species ? database.descriptions(ordinals, DescriptionParts::kTaxa) : std::vector<Description>();
  std::vector<MsaRow> rows;
  for (Hit& hit : included) {
    const auto place = std::ranges::lower_bound(ordinals, hit.ordinal) - ordinals.begin();
    const std::string& title = titles[place];
    const Header header = split_headers(title).front();
    const std::string species = with_species ? species_of(std::string_view(title).substr(0, title.find('\1')),
                                                          split_headers(title, taxa[place]).front().taxon)
                                             : "";
    for (Hsp& hsp : hit.hsps) {
      std::string name = fmt::format("{}/{}-{}", one_line(header.word), hsp.subject_start, hsp.subject_end);
      rows.push_back({std::move(name), one_line(header.rest), species, std::move(hsp)});
    }
  }
  return rows;
}

std::vector<const MsaRow*> thin(Letters query, std::span<const MsaRow> rows, double max_identity) {
  std::vector<const MsaRow*> kept;
  Stack stack{{.cells = {query.begin(), query.end()}}};
  for (const MsaRow& row : rows) {
    StackRow own = stack_hsps({&row.hsp, 1});
    const auto length = std::ssize(own.cells);
    const auto fewest_same = static_cast<std::int64_t>(max_identity * static_cast<double>(length) / 100) + 1;
    const auto differs = [&](const StackRow& other) {
      const Interval both{std::max(own.begin, other.begin), std::min(own.end(), other.end())};
      return both.end <= both.begin ||
             differ_in_more(own, other, both, static_cast<std::int64_t>(both.end - both.begin) - fewest_same);
    };
    // Its like is mostly among the last.
    if (!std::ranges::all_of(stack | std::views::reverse, differs)) continue;
    stack.push_back(std::move(own));
    kept.push_back(&row);
  }
  return kept;
}

std::vector<PairedRow> pair_chains(std::span<const MsaChain> chains, ChainPairing pairing) {
  struct Species {
    PairedRow rows;
    std::size_t missing;
    std::size_t ranks = 0;
  };
  std::map<std::string_view, Species> by_name;
  for (std::size_t at = 0; at < chains.size(); ++at) {
    for (const MsaRow& row : chains[at].rows) {
      if (row.species.empty() || row.hsp.evalue > kPairingEvalue) continue;
      Species& species =
          by_name.try_emplace(row.species, Species{PairedRow(chains.size()), chains.size()}).first->second;
      if (species.rows[at] != nullptr) continue;
      species.rows[at] = &row;
      --species.missing;
      species.ranks += &row - chains[at].rows.data();
    }
  }
  std::vector<Species> found;
  for (auto& [name, species] : by_name) {
    if (species.missing <= (pairing == ChainPairing::kComplete ? 0 : chains.size() - 2))
      found.push_back(std::move(species));
  }
  std::ranges::stable_sort(found, {},
                           [](const Species& species) { return std::pair(species.missing, species.ranks); });
  std::vector<PairedRow> paired;
  paired.reserve(found.size());
  for (Species& species : found) paired.push_back(std::move(species.rows));
  return paired;
}

}  // namespace shardblast
