#include "msa/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <utility>

#include "database/names/headers.hpp"
#include "output/titles.hpp"
#include "profile/stack.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

/// A paired row that is wrong misleads more than one that is missing.
constexpr double kPairingEvalue = 1e-3;

/// Some rows side by side, so that another is compared with all at once.
class RowBlock {
 public:
  explicit RowBlock(std::size_t columns) : cells_((columns + kAtOnce) * kLanes, kAbsent) {}

  [[nodiscard]] bool is_full() const { return rows_ == kLanes; }
  void add(const StackRow& row) {
    for (std::size_t at = 0; at < row.cells.size(); ++at)
      cells_[(row.begin + at) * kLanes + rows_] = row.cells[at];
    ++rows_;
  }

  /// Whether one of them has more than this percentage of the row's cells.
  [[nodiscard]] bool has_like(const StackRow& row, double identity) const {
    const auto length = static_cast<std::int32_t>(row.cells.size());
    const auto most_same = static_cast<std::int32_t>(identity * length / 100);
    std::array<std::int32_t, kLanes> same{};
    std::int32_t highest = 0;
    for (std::int32_t done = 0; highest + std::max(0, length - done) > most_same; done += kAtOnce) {
      if (done >= length) return true;
      const Counts more = count_same(row, done);
      for (std::size_t lane = 0; lane < kLanes; ++lane) highest = std::max(highest, same[lane] += more[lane]);
    }
    return false;
  }

 private:
  static constexpr std::size_t kLanes = 128;
  static constexpr std::size_t kAtOnce = 64;  ///< columns
  using Counts = std::array<std::uint8_t, kLanes>;

  [[nodiscard]] Counts count_same(const StackRow& row, std::size_t first) const {
    constexpr std::size_t kUnrolled = 8;  // then the compiler makes vectors of the lanes
    std::array<Letter, kAtOnce> wanted{};
    wanted.fill(kAbsent + 1);  // which matches nothing
    std::copy_n(&row.cells[first], std::min(kAtOnce, row.cells.size() - first), wanted.begin());
    const Letter* held = &cells_[(row.begin + first) * kLanes];
    Counts counts{};
    for (std::size_t at = 0; at < kAtOnce; at += kUnrolled) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        std::uint8_t count = counts[lane];
        for (std::size_t next = 0; next < kUnrolled; ++next)
          count += static_cast<std::uint8_t>(held[(at + next) * kLanes + lane] == wanted[at + next]);
        counts[lane] = count;
      }
    }
    return counts;
  }

  std::vector<Letter> cells_;  ///< column after column
  std::size_t rows_ = 0;
};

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
  struct Waiting {
    const MsaRow* row;
    StackRow stacked;
  };
  std::deque<Waiting> waiting;
  for (const MsaRow& row : rows) waiting.push_back({&row, stack_hsps({&row.hsp, 1})});
  std::vector<const MsaRow*> kept;
  RowBlock block(query.size());
  block.add({.cells = {query.begin(), query.end()}});
  const auto is_like_one = [&](const Waiting& each) { return block.has_like(each.stacked, max_identity); };
  for (; !waiting.empty(); block = RowBlock(query.size())) {
    for (; !waiting.empty() && !block.is_full(); waiting.pop_front()) {
      if (is_like_one(waiting.front())) continue;
      block.add(waiting.front().stacked);
      kept.push_back(waiting.front().row);
    }
    // All later rows meet the block while it is in the cache.
    std::erase_if(waiting, is_like_one);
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
