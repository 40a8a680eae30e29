#include "scoring/nucleotide_statistics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "scoring/length_adjustment.hpp"
#include "scoring/table.hpp"
#include "scoring/ungapped_scale.hpp"
#include "sequence/alphabet.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr std::string_view kGapped =
#include "tables/blastn-gap-params.inc"
    ;
constexpr std::string_view kUngapped =
#include "tables/blastn-ungapped-params.inc"
    ;

std::vector<Table::Row> rows_for(const Table& table, int reward, int penalty) {
  std::vector<Table::Row> rows = table.rows(std::to_string(reward));
  std::erase_if(rows, [&](const Table::Row& row) { return row.integer("penalty") != penalty; });
  return rows;
}

[[noreturn]] void refuse_scores(const Table& table, int reward, int penalty) {
  std::vector<std::string> pairs;
  for (const std::string_view key : table.keys()) {
    for (const Table::Row& row : table.rows(key))
      pairs.push_back(fmt::format("{}/{}", key, row.text("penalty")));
  }
  fail(Fault::kEngine, "-reward {} -penalty {} is not supported; these and their multiples are: {}", reward,
       penalty, fmt::join(pairs, " "));
}

/// The row for these costs, or none if they are so high that the ungapped constants hold.
const Table::Row* find_costs(const std::vector<Table::Row>& rows, GapCosts gaps, int factor) {
  std::vector<std::string> supported;
  for (const Table::Row& row : rows) {
    const GapCosts costs{factor * row.integer("gap_open"), factor * row.integer("gap_extend")};
    if (costs.open == gaps.open && costs.extend == gaps.extend) return &row;
    supported.push_back(fmt::format("{}/{}", costs.open, costs.extend));
  }
  const GapCosts high{factor * rows.front().integer("ungapped_from_open"),
                      factor * rows.front().integer("ungapped_from_extend")};
  if (gaps.open >= high.open && gaps.extend >= high.extend) return nullptr;
  fail(Fault::kEngine,
       "-gapopen {} -gapextend {} is not supported with this -reward and -penalty; these gap costs are: {}, "
       "and {}/{} or more",
       gaps.open, gaps.extend, fmt::join(supported, " "), high.open, high.extend);
}

}  // namespace

NucleotideStatistics::NucleotideStatistics(int reward, int penalty, std::optional<GapCosts> gaps,
                                           SearchSpace space)
    : reward_(reward), penalty_(penalty), space_(space) {
  const int factor = std::max(1, std::gcd(reward, penalty));
  const Table ungapped_table(kUngapped);
  const auto ungapped = rows_for(ungapped_table, reward / factor, penalty / factor);
  if (ungapped.empty()) refuse_scores(ungapped_table, reward, penalty);
  set_ungapped({ungapped.front().number("lambda") / factor, ungapped.front().number("K"),
                ungapped.front().number("H")});
  if (!gaps) return;

  const Table gapped_table(kGapped);
  const auto rows = rows_for(gapped_table, reward / factor, penalty / factor);
  rounds_to_even_ = rows.at(0).integer("even_score") == 1;
  if (const Table::Row* row = find_costs(rows, *gaps, factor)) {
    gapped_ = {row->number("lambda") / factor, row->number("K"), row->number("H"),
               row->number("alpha") / factor, row->number("beta")};
    has_gapped_constants_ = true;
  }
}

double NucleotideStatistics::cells(std::uint64_t query_length) const {
  return adjust_lengths(gapped_, space_, query_length).cells;
}

void NucleotideStatistics::set_ungapped(const ScoreScale& scale) {
  ungapped_ = scale;
  if (has_gapped_constants_) return;
  gapped_ = scale;
  gapped_.alpha = scale.lambda / scale.entropy;
  gapped_.beta = (reward_ == 1 && penalty_ == -1) || (reward_ == 2 && penalty_ == -3) ? -2 : 0;
}

std::optional<NucleotideStatistics> NucleotideStatistics::for_query(Letters bases) const {
  std::array<double, kBaseSymbols.size()> counts{};
  for (const Letter base : bases) ++counts.at(base);
  counts[kAnyBase] = 0;
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  if (total == 0) return std::nullopt;
  if (std::all_of(counts.begin() + kPlainBases, counts.end(), [](double count) { return count == 0; }))
    return *this;

  std::vector<double> chances(reward_ - penalty_ + 1);
  for (std::size_t code = 0; code < counts.size(); ++code) {
    for (Letter base = 0; base < kPlainBases; ++base)
      chances[base_score(static_cast<Letter>(code), base, reward_, penalty_) - penalty_] +=
          counts[code] / total / kPlainBases;
  }
  const std::optional<ScoreScale> scale = fit_ungapped_scale(penalty_, chances, std::nullopt);
  if (!scale) return std::nullopt;
  NucleotideStatistics own = *this;
  own.set_ungapped(*scale);
  return own;
}

int base_score(Letter a, Letter b, int reward, int penalty) {
  if ((kBasesOfCode.at(a) & kBasesOfCode.at(b)) == 0) return penalty;
  const int vaguer = std::max(std::popcount(kBasesOfCode[a]), std::popcount(kBasesOfCode[b]));
  return static_cast<int>(std::lround(static_cast<double>((vaguer - 1) * penalty + reward) / vaguer));
}

}  // namespace shardblast
