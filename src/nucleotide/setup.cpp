#include "nucleotide/setup.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sequence/alphabet.hpp"
#include "support/fail.hpp"

namespace shardblast {
namespace {

using kernels::Gaps;

/// By type, length (16, 18, 21) and weight (11, 12).
constexpr std::string_view kTemplates[2][3][2] = {{{"1101101101101101", "1111101101101101"},
                                                   {"101101100101101101", "101101101101101101"},
                                                   {"100101100101100101101", "100101101101100101101"}},
                                                  {{"1110010110110111", "1110110110110111"},
                                                   {"111010010110010111", "111010110010110111"},
                                                   {"111010010100010010111", "111010010110010010111"}}};

kernels::WordRule make_word(const Settings& settings) {
  // A second word on a nearby diagonal is not looked for: one word then does, which finds no less.
  kernels::WordRule word{.length = settings.word_size,
                         .two_hit_window = settings.off_diagonal_range > 0
                                               ? 0
                                               : std::min(settings.window_size.value(), 1U << 30)};
  if (!settings.word_template) return word;
  const auto [coding, optimal, length] = *settings.word_template;
  word.length = length;
  const int first_type = coding ? 0 : 1;
  for (int type = first_type; type <= (optimal ? 1 : 0); ++type) {
    const std::string_view pattern = kTemplates[type][(length - 16) / 2][settings.word_size - 11];
    for (std::size_t at = 0; at < pattern.size(); ++at)
      word.patterns[type - first_type] |= std::uint64_t{pattern[at] == '1'} << 2 * at;
  }
  return word;
}

GapCosts gap_costs_of(const Settings& settings) {
  return {settings.gapopen.value(), settings.gapextend.value()};
}

Gaps gaps_of(const Settings& settings) {
  if (settings.ungapped) return Gaps::kNone;
  if (gap_costs_of(settings).first() == 0) return Gaps::kGreedy;
  return settings.task == Task::kMegablast && !settings.no_greedy ? Gaps::kGreedyAffine : Gaps::kAffine;
}

NucleotideStatistics make_statistics(const Settings& settings, const Selection& database) {
  SearchSpace space{.letters = static_cast<double>(settings.dbsize.value_or(database.letters())),
                    .sequences = static_cast<double>(database.records())};
  if (settings.searchsp) space.fixed = static_cast<double>(*settings.searchsp);
  return {settings.reward, settings.penalty,
          settings.ungapped ? std::nullopt : std::optional(gap_costs_of(settings)), space};
}

/// Far below what would overflow a kernel's sums.
std::int32_t as_drop(double score) { return static_cast<std::int32_t>(std::min(score, 0x1p26)); }

kernels::DnaRules make_rules(const Settings& settings, const NucleotideStatistics& statistics) {
  const bool is_megablast = settings.task == Task::kMegablast || settings.task == Task::kDcMegablast;
  kernels::DnaRules rules{
      .word = make_word(settings),
      .reward = settings.reward,
      .penalty = settings.penalty,
      .gaps = gaps_of(settings),
      .gap_costs = gap_costs_of(settings),
      .first_drop = as_drop(statistics.gapped().drop(settings.xdrop_gap)),
      .final_drop = as_drop(statistics.gapped().drop(std::max(settings.xdrop_gap, settings.xdrop_gap_final))),
      .separation = is_megablast ? 6 : 50};
  for (std::size_t a = 0; a < kBaseSymbols.size(); ++a) {
    for (std::size_t b = 0; b < kBaseSymbols.size(); ++b)
      rules.scores[a][b] = static_cast<std::int16_t>(
          base_score(static_cast<Letter>(a), static_cast<Letter>(b), rules.reward, rules.penalty));
  }
  return rules;
}

/// The least score that is expected no more than `evalue` times, odd or even.
std::int32_t score_for(const ScoreScale& scale, double evalue, double cells) {
  constexpr double kLeastEvalue = 1e-297;
  return static_cast<std::int32_t>(std::max(
      1.0, std::ceil((std::log(scale.k * cells) - std::log(std::max(evalue, kLeastEvalue))) / scale.lambda)));
}

}  // namespace

double QueryScale::bits(std::int32_t score) const { return ScoreScale{lambda, k}.bits(score); }

double QueryScale::evalue(std::int32_t score) const {
  return cells * ScoreScale{lambda, k}.chance(rounds_to_even ? score & ~1 : score);
}

NucleotideSetup::NucleotideSetup(const Settings& settings, const Selection& database)
    : settings_(settings),
      statistics_(make_statistics(settings, database)),
      rules_(make_rules(settings, statistics_)),
      mean_subject_length_(std::max<std::uint64_t>(
          settings.dbsize.value_or(database.letters()) / std::max<std::uint64_t>(database.records(), 1), 1)) {
}

QueryScale NucleotideSetup::scale(const NucleotideStatistics& statistics, std::uint64_t query_length) const {
  constexpr double kTriggerBits = 27;
  constexpr double kEvalueInOneSubject = 0.05;
  if (const std::uint64_t longest = std::numeric_limits<std::int32_t>::max() / rules_.reward;
      query_length > longest)
    fail(Fault::kInput, "with -reward {}, a query may have {} bases, not {}", rules_.reward, longest,
         query_length);
  const ScoreScale& gapped = statistics.gapped();
  const ScoreScale& ungapped = statistics.ungapped();
  QueryScale scale{.lambda = gapped.lambda,
                   .k = gapped.k,
                   .cells = statistics.cells(query_length),
                   .rounds_to_even = statistics.rounds_to_even()};
  const std::int32_t enough = score_for(gapped, settings_.evalue, scale.cells);
  for (scale.lowest_score = enough; scale.evalue(scale.lowest_score) > settings_.evalue;)
    ++scale.lowest_score;

  kernels::Thresholds& thresholds = scale.thresholds;
  thresholds.cutoff = settings_.min_raw_gapped_score > 0 ? settings_.min_raw_gapped_score : enough;
  const double one_subject = static_cast<double>(std::min(2 * query_length, mean_subject_length_)) *
                             static_cast<double>(mean_subject_length_);
  thresholds.trigger = std::min(thresholds.cutoff,
                                settings_.ungapped ? score_for(ungapped, kEvalueInOneSubject, one_subject)
                                                   : static_cast<std::int32_t>(ungapped.score(kTriggerBits)));
  thresholds.gapless_drop = settings_.xdrop_follows_query
                                ? thresholds.trigger
                                : as_drop(std::ceil(ungapped.drop(settings_.xdrop_ungap)));
  return scale;
}

}  // namespace shardblast
