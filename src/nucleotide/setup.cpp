#include "nucleotide/setup.hpp"

#include <algorithm>
#include <cmath>

#include "query/masks.hpp"

namespace shardblast {
namespace {

/// By type, length (16, 18, 21) and weight (11, 12).
constexpr std::string_view kTemplates[2][3][2] = {{{"1101101101101101", "1111101101101101"},
                                                   {"101101100101101101", "101101101101101101"},
                                                   {"100101100101100101101", "100101101101100101101"}},
                                                  {{"1110010110110111", "1110110110110111"},
                                                   {"111010010110010111", "111010110010110111"},
                                                   {"111010010100010010111", "111010010110010010111"}}};

std::vector<kernels::WordRule> make_words(const Settings& settings) {
  if (!settings.word_template) {
    const std::uint32_t length = std::min(settings.word_size, kernels::kWordBases);
    return {{length, kernels::first_bases(length)}};
  }
  const auto [coding, optimal, length] = *settings.word_template;
  std::vector<kernels::WordRule> words;
  for (int type = coding ? 0 : 1; type <= (optimal ? 1 : 0); ++type) {
    const std::string_view pattern = kTemplates[type][(length - 16) / 2][settings.word_size - 11];
    kernels::WordRule word{.length = length,
                           .two_hit_window = settings.task == Task::kDcMegablast ? 40U : 0U};
    for (std::size_t at = 0; at < pattern.size(); ++at)
      word.pattern |= std::uint64_t{pattern[at] == '1'} << 2 * at;
    words.push_back(word);
  }
  return words;
}

NucleotideScoring make_scoring(const Settings& settings, const Selection& database,
                               const kernels::WordRule& word) {
  constexpr double kTriggerBits = 27;
  const int reward = settings.reward;
  const int penalty = settings.penalty;
  const GapCosts gaps = nucleotide_gap_costs(settings);
  SearchSpace space{.letters = static_cast<double>(settings.dbsize.value_or(database.letters())),
                    .sequences = static_cast<double>(database.records())};
  if (settings.searchsp) space.fixed = static_cast<double>(*settings.searchsp);
  const NucleotideStatistics statistics(reward, penalty,
                                        settings.ungapped ? std::nullopt : std::optional(gaps), space);

  // Costs of 0/0 mean that each gapped base costs half the reward less the penalty.
  const bool is_linear = gaps.first() == 0;
  const int scale = is_linear && reward % 2 == 1 ? 2 : 1;
  const auto gapped_drop = [&](double bits) {
    return scale * static_cast<int>(statistics.gapped().drop(bits));
  };
  const int first_drop = gapped_drop(settings.xdrop_gap);
  const bool is_megablast = settings.task == Task::kMegablast || settings.task == Task::kDcMegablast;
  return {
      .statistics = statistics,
      .scale = scale,
      .matrix = make_base_matrix(reward, penalty, scale),
      .gaps = is_linear ? GapCosts{0, scale * reward / 2 - scale * penalty} : gaps,
      .gapped = !settings.ungapped,
      .breaks_ties_greedily = is_linear,
      .gapless_drop = scale * static_cast<int>(std::ceil(statistics.ungapped().drop(settings.xdrop_ungap))),
      .first_drop = first_drop,
      .final_drop = std::max(first_drop, gapped_drop(settings.xdrop_gap_final)),
      .trigger = scale * static_cast<int>(statistics.ungapped().score(kTriggerBits)),
      .separation = is_megablast ? 6 : 50,
      .word_length = word.is_plain() ? settings.word_size : word.length,
      .word_is_exact = word.is_plain(),
      .evalue = settings.evalue,
      .aligned_rows = settings.aligned_rows};
}

}  // namespace

GapCosts nucleotide_gap_costs(const Settings& settings) {
  return {settings.gapopen.value(), settings.gapextend.value()};
}

NucleotideSetup::NucleotideSetup(const Settings& settings, const Selection& database)
    : settings_(settings),
      words_(make_words(settings)),
      scoring_(make_scoring(settings, database, words_.front())),
      mean_subject_length_(static_cast<double>(settings.dbsize.value_or(database.letters())) /
                           static_cast<double>(std::max<std::uint64_t>(database.records(), 1))) {}

kernels::SeedScoring NucleotideSetup::seed_scoring() const {
  return {scoring_.matrix[0][0], scoring_.matrix[0][1], scoring_.gaps, scoring_.gapless_drop,
          scoring_.first_drop};
}

PreparedQuery NucleotideSetup::prepare(const Query& query) const {
  PreparedQuery prepared;
  auto& [plus, minus] = prepared.aligned.strands;
  plus.real = without_case(query);
  std::vector<Letter> masked = plus.real;
  mask(masked, find_masks(query, 0, plus.real, settings_), kAnyBase);
  if (!settings_.soft_masking) plus.hard_masked = masked;
  minus = {reverse_complement(plus.real), reverse_complement(plus.hard_masked)};

  const Letters scored = plus.hard_masked.empty() ? plus.real : plus.hard_masked;
  std::vector<Letter> seeded(masked.size());
  for (std::size_t at = 0; at < seeded.size(); ++at) {
    seeded[at] = scored[at] >= kPlainBases
                     ? kernels::kNoBase
                     : (masked[at] == kAnyBase ? scored[at] | kernels::kUnseeded : scored[at]);
  }
  if (settings_.strand != Strand::kPlus) {
    prepared.seeded[1].assign(seeded.rbegin(), seeded.rend());
    for (Letter& base : prepared.seeded[1]) base = base == kernels::kNoBase ? base : base ^ 3;
  }
  if (settings_.strand != Strand::kMinus) prepared.seeded[0] = std::move(seeded);

  prepared.aligned.cells = scoring_.statistics.cells(query.letters.size());
  prepared.aligned.cutoff =
      scoring_.scale * scoring_.statistics.lowest_score(scoring_.evalue, prepared.aligned.cells);
  prepared.aligned.gapless_drop = scoring_.gapless_drop;
  if (settings_.xdrop_follows_query) {
    constexpr double kEvalueInOneSubject = 0.05;
    const double cells =
        std::min(2 * static_cast<double>(query.letters.size()), mean_subject_length_) * mean_subject_length_;
    prepared.aligned.gapless_drop =
        std::min({scoring_.gapless_drop, prepared.aligned.cutoff,
                  scoring_.scale * scoring_.statistics.lowest_score(kEvalueInOneSubject, cells)});
  }
  return prepared;
}

kernels::SeedQuery NucleotideSetup::seed_query(const PreparedQuery& query, std::size_t strand) const {
  // The scan's band and reach see only part of an alignment, so it asks for less than the cutoff. Each bit
  // above the trigger about halves the chance seeds that are left to the host.
  constexpr double kMostBitsAboveTrigger = 10;
  constexpr double kBitsBelowCutoff = 3;
  const std::int32_t cutoff = query.aligned.cutoff;
  if (!scoring_.gapped) return {query.seeded.at(strand), cutoff, 0};
  const auto scaled = [&](double bits) {
    return static_cast<std::int32_t>(scoring_.scale * scoring_.statistics.gapped().drop(bits));
  };
  return {query.seeded.at(strand), std::min(scoring_.trigger, cutoff),
          std::min(scoring_.trigger + scaled(kMostBitsAboveTrigger), cutoff - scaled(kBitsBelowCutoff))};
}

}  // namespace shardblast
