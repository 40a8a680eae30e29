#include "scoring/substitution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "scoring/table.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

constexpr std::string_view kScores =
#include "tables/score-matrices.inc"
    ;
constexpr std::string_view kRatios =
#include "tables/freq-ratios.inc"
    ;
constexpr std::string_view kBackgrounds =
#include "tables/background-freqs.inc"
    ;

std::string_view column_of(int letter) {
  return kProteinSymbols.substr(scored_as(static_cast<Letter>(letter)), 1);
}

ResidueVector load_background(std::string_view name) {
  const Table table(kBackgrounds);
  const Table::Row row = table.rows(name).at(0);
  ResidueVector frequencies{};
  for (int a = 0; a < kStandardResidues; ++a) frequencies[a] = row.number(column_of(a));
  return frequencies;
}

}  // namespace

Substitution load_substitution(std::string_view name) {
  Substitution matrix{.name = std::string(name)};
  std::ranges::transform(matrix.name, matrix.name.begin(), [](unsigned char c) { return std::toupper(c); });
  const Table scores(kScores);
  const Table ratios(kRatios);
  const std::vector<Table::Row> score_rows = scores.rows(matrix.name);
  const std::vector<Table::Row> ratio_rows = ratios.rows(matrix.name);
  if (score_rows.empty()) {
    fail(Fault::kInput, "-matrix {} is not supported; these are: {}", name, fmt::join(scores.keys(), " "));
  }
  for (int a = 0; a < kProteinLetters; ++a) {
    const Letter row = scored_as(static_cast<Letter>(a));  // the tables' rows are in the order of our codes
    for (int b = 0; b < kProteinLetters; ++b) {
      matrix.scores[a][b] = static_cast<std::int16_t>(score_rows.at(row).integer(column_of(b)));
      matrix.log_odds[a][b] = std::log(ratio_rows.at(row).number(column_of(b)));
    }
  }
  matrix.background = load_background(matrix.name);
  matrix.robinson = load_background("Robinson");
  matrix.lambda = kernels::solve_lambda(matrix.scores, matrix.robinson, matrix.robinson, 1).value();
  return matrix;
}

}  // namespace shardblast
