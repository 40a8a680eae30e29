#include "scoring/nucleotide_statistics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "scoring/length_adjustment.hpp"
#include "scoring/table.hpp"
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
    : space_(space) {
  const int factor = std::max(1, std::gcd(reward, penalty));
  const Table ungapped_table(kUngapped);
  const auto ungapped = rows_for(ungapped_table, reward / factor, penalty / factor);
  if (ungapped.empty()) refuse_scores(ungapped_table, reward, penalty);
  gapped_ = ungapped_ = {ungapped.front().number("lambda") / factor, ungapped.front().number("K"),
                         ungapped.front().number("H")};
  gapped_.alpha = ungapped_.lambda / ungapped_.entropy;
  gapped_.beta = (reward == 1 && penalty == -1) || (reward == 2 && penalty == -3) ? -2 : 0;
  if (!gaps) return;

  const Table gapped_table(kGapped);
  const auto rows = rows_for(gapped_table, reward / factor, penalty / factor);
  rounds_to_even_ = rows.at(0).integer("even_score") == 1;
  if (const Table::Row* row = find_costs(rows, *gaps, factor)) {
    gapped_ = {row->number("lambda") / factor, row->number("K"), row->number("H"),
               row->number("alpha") / factor, row->number("beta")};
  }
}

double NucleotideStatistics::cells(std::uint64_t query_length) const {
  return adjust_lengths(gapped_, space_, query_length).cells;
}

double NucleotideStatistics::evalue(std::int64_t score, double cells) const {
  return cells * gapped_.chance(static_cast<double>(rounds_to_even_ ? score & ~std::int64_t{1} : score));
}

std::int32_t NucleotideStatistics::lowest_score(double evalue, double cells) const {
  const auto scores = std::views::iota(1, 1 << 24);
  return *std::ranges::partition_point(
      scores, [&](std::int32_t score) { return this->evalue(score, cells) > evalue; });
}

ScoreMatrix make_base_matrix(int reward, int penalty, int scale) {
  ScoreMatrix matrix{};
  for (std::size_t a = 0; a < kBaseSymbols.size(); ++a) {
    for (std::size_t b = 0; b < kBaseSymbols.size(); ++b) {
      const int vaguer = std::max(std::popcount(kBasesOfCode[a]), std::popcount(kBasesOfCode[b]));
      const bool may_match = (kBasesOfCode[a] & kBasesOfCode[b]) != 0;
      const double score =
          may_match ? static_cast<double>((vaguer - 1) * penalty + reward) / vaguer : penalty;
      matrix[a][b] = static_cast<std::int16_t>(scale * std::lround(score));
    }
  }
  return matrix;
}

}  // namespace shardblast
