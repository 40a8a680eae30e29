#include "scoring/protein_statistics.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>

#include "scoring/table.hpp"
#include "support/fail.hpp"
#include "support/lazy.hpp"

namespace shardblast {
namespace {

constexpr std::string_view kConstants =
#include "tables/protein-gap-params.inc"
    ;

GapCosts costs_of(const Table::Row& row) { return {row.integer("gap_open"), row.integer("gap_extend")}; }

ScoreScale scale_of(const Table::Row& row) {
  return {row.number("lambda"), row.number("K"),       row.number("H"),    row.number("alpha"),
          row.number("beta"),   row.number("alpha_v"), row.number("sigma")};
}

const Table::Row& find_costs(std::span<const Table::Row> rows, std::optional<int> open,
                             std::optional<int> extend) {
  const GapCosts usual =
      costs_of(*std::ranges::find(rows, "1", [](const auto& row) { return row.text("is_default"); }));
  const GapCosts wanted{open.value_or(usual.open), extend.value_or(usual.extend)};
  std::vector<std::string> supported;
  for (const Table::Row& row : rows) {
    const GapCosts costs = costs_of(row);
    if (costs.open == wanted.open && costs.extend == wanted.extend) return row;
    supported.push_back(fmt::format("{}/{}", costs.open, costs.extend));
  }
  fail(Fault::kInput, "-gapopen {} -gapextend {} is not supported with {}; these gap costs are: {}",
       wanted.open, wanted.extend, rows.front().text("matrix"), fmt::join(supported, " "));
}

/// In deviations. Beyond this, the formulas round to the same.
constexpr double kCertainFit = 9;

}  // namespace

/// What follows from a score alone.
struct ProteinStatistics::Moments {
  struct Side {
    double fits;  ///< the chance that the alignment fits in the sequence
    double room;  ///< the places where it can be expected to start
  };

  double per_cell = 0;
  double mean = 0;
  double deviation = 0;
  double covariance = 0;
  std::vector<Side> sides;  ///< by length, as far as they are tabulated

  [[nodiscard]] Side side(std::uint64_t length) const {
    if (length < sides.size()) return sides[length];
    const double spare = static_cast<double>(length) - mean;
    if (spare > kCertainFit * deviation) return {1, spare};
    const double z = spare / deviation;
    const double fits = std::erfc(-z / std::numbers::sqrt2) / 2;
    const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return {fits, std::max(0.0, spare * fits + deviation * density)};
  }
};

/// A scan rates millions of pairs with the same few scores and lengths.
struct ProteinStatistics::UsualScores {
  static constexpr int kScores = 320;
  static constexpr double kLengths = 1024;
  std::array<Lazy<Moments>, kScores> moments;
};

ProteinStatistics::ProteinStatistics(std::string_view matrix, std::optional<int> gap_open,
                                     std::optional<int> gap_extend, SearchSpace space)
    : space_(space), usual_(std::make_shared<UsualScores>()) {
  const Table table(kConstants);
  const std::vector<Table::Row> rows = table.rows(matrix);
  const Table::Row& ungapped = rows.at(0);
  const Table::Row& gapped = find_costs(std::span(rows).subspan(1), gap_open, gap_extend);
  gaps_ = costs_of(gapped);
  gapped_ = scale_of(gapped);
  ungapped_ = scale_of(ungapped);
  const auto line = [&](std::string_view column, std::string_view ungapped_column) {
    const double slope = gapped.number(column);
    return Line{slope, 2 * gaps_.first() * (ungapped.number(ungapped_column) - slope)};
  };
  mean_ = line("alpha", "alpha");
  variance_ = line("alpha_v", "alpha_v");
  covariance_ = line("sigma", "alpha_v");
}

ProteinStatistics::Moments ProteinStatistics::moments_of(double score) const {
  const auto floored = [&](const Line& line) {
    return std::max(2 * line.slope / gapped_.lambda, line.slope * score + line.intercept);
  };
  return {.per_cell = gapped_.chance(score),
          .mean = mean_.slope * score + mean_.intercept,
          .deviation = std::sqrt(floored(variance_)),
          .covariance = floored(covariance_)};
}

double ProteinStatistics::evalue(double score, std::uint64_t query_length,
                                 std::uint64_t subject_length) const {
  if (space_.fixed) return gapped_.chance(score) * *space_.fixed;
  const auto evalue_by = [&](const Moments& moments) {
    const Moments::Side query = moments.side(query_length);
    const Moments::Side subject = moments.side(subject_length);
    const double area = query.room * subject.room + moments.covariance * query.fits * subject.fits;
    return area * moments.per_cell * space_.letters / static_cast<double>(subject_length);
  };
  const bool is_usual = score >= 0 && score < UsualScores::kScores && score == static_cast<int>(score);
  if (!is_usual) return evalue_by(moments_of(score));
  return evalue_by(usual_->moments[static_cast<int>(score)].get([&] {
    Moments moments = moments_of(score);
    const double lengths =
        std::clamp(moments.mean + kCertainFit * moments.deviation, 0.0, UsualScores::kLengths);
    moments.sides.reserve(static_cast<std::size_t>(lengths));
    for (std::uint64_t length = 0; length < static_cast<std::size_t>(lengths); ++length)
      moments.sides.push_back(moments.side(length));
    return moments;
  }));
}

std::int32_t ProteinStatistics::lowest_score(double evalue, std::uint64_t query_length) const {
  // E varies slowly with the subject's length; the margin covers what lies between these samples.
  constexpr std::int32_t kMargin = 2;
  constexpr std::int32_t kBeyondAnyCutoff = 1 << 13;
  std::int32_t lowest = kBeyondAnyCutoff;
  for (std::uint64_t length = 4; length <= std::uint64_t{1} << 20; length *= 2) {
    const auto too_low = [&](std::int32_t score) {
      return this->evalue(score, query_length, length) > evalue;
    };
    if (too_low(lowest - 1)) continue;
    const auto scores = std::views::iota(0, lowest);
    lowest = static_cast<std::int32_t>(std::ranges::partition_point(scores, too_low) - scores.begin());
  }
  return std::max(1, lowest - kMargin);
}

}  // namespace shardblast
