#include "nucleotide/setup.hpp"

#include <algorithm>
#include <cmath>

#include "query/masks.hpp"
#include "support/choice.hpp"

namespace shardblast {
namespace {

struct Task {
  std::uint32_t word_size;
  int reward;
  int penalty;
  GapCosts gaps;
  double xdrop_gap;
  std::int64_t separation;
  bool uses_template;
};

Task task_of(const SearchOptions& options) {
  return choose<Task>("-task", options.task.value_or("megablast"),
                      {{"megablast", {28, 1, -2, {0, 0}, 25, 6, false}},
                       {"dc-megablast", {11, 2, -3, {5, 2}, 30, 6, true}},
                       {"blastn", {11, 2, -3, {5, 2}, 30, 50, false}},
                       {"blastn-short", {7, 1, -3, {5, 2}, 30, 50, false}}});
}

/// Without gaps, megablast's default X-drop is a score that depends on the query, not a number of bits.
bool drop_follows_query(const SearchOptions& options) {
  return options.ungapped && !options.xdrop_ungap && options.task.value_or("megablast") == "megablast";
}

/// By type, length (16, 18, 21) and weight (11, 12).
constexpr std::string_view kTemplates[2][3][2] = {{{"1101101101101101", "1111101101101101"},
                                                   {"101101100101101101", "101101101101101101"},
                                                   {"100101100101100101101", "100101101101100101101"}},
                                                  {{"1110010110110111", "1110110110110111"},
                                                   {"111010010110010111", "111010110010110111"},
                                                   {"111010010100010010111", "111010010110010010111"}}};

std::vector<kernels::WordRule> make_words(const SearchOptions& options) {
  const Task task = task_of(options);
  const std::uint32_t size = options.word_size.value_or(task.word_size);
  if (size < 4) fail(Fault::kInput, "-word_size must be 4 or more");
  if (!task.uses_template && !options.template_type && !options.template_length) {
    const std::uint32_t length = std::min(size, kernels::kWordBases);
    return {{length, kernels::first_bases(length)}};
  }
  const auto weight = choose<int>("-word_size with a template", std::to_string(size), {{"11", 0}, {"12", 1}});
  const auto length = choose<int>("-template_length", std::to_string(options.template_length.value_or(18)),
                                  {{"16", 0}, {"18", 1}, {"21", 2}});
  std::vector<kernels::WordRule> words;
  for (const int type :
       choose<std::vector<int>>("-template_type", options.template_type.value_or("coding"),
                                {{"coding", {0}}, {"optimal", {1}}, {"coding_and_optimal", {0, 1}}})) {
    const std::string_view pattern = kTemplates[type][length][weight];
    kernels::WordRule word{.length = static_cast<std::uint32_t>(pattern.size()),
                           .two_hit_window = task.uses_template ? 40U : 0U};
    for (std::size_t at = 0; at < pattern.size(); ++at)
      word.pattern |= std::uint64_t{pattern[at] == '1'} << 2 * at;
    words.push_back(word);
  }
  return words;
}

NucleotideScoring make_scoring(const SearchOptions& options, const Selection& database,
                               const kernels::WordRule& word) {
  constexpr double kTriggerBits = 27;
  const Task task = task_of(options);
  const int reward = options.reward.value_or(task.reward);
  const int penalty = options.penalty.value_or(task.penalty);
  const GapCosts gaps = nucleotide_gap_costs(options);
  SearchSpace space{.letters = static_cast<double>(options.dbsize.value_or(database.letters())),
                    .sequences = static_cast<double>(database.records())};
  if (options.searchsp) space.fixed = static_cast<double>(*options.searchsp);
  const NucleotideStatistics statistics(reward, penalty,
                                        options.ungapped ? std::nullopt : std::optional(gaps), space);

  // Costs of 0/0 mean that each gapped base costs half the reward less the penalty.
  const bool is_linear = gaps.first() == 0;
  const int scale = is_linear && reward % 2 == 1 ? 2 : 1;
  const auto gapped_drop = [&](double bits) {
    return scale * static_cast<int>(statistics.gapped().drop(bits));
  };
  const int first_drop = gapped_drop(options.xdrop_gap.value_or(task.xdrop_gap));
  const double gapless_bits = options.xdrop_ungap.value_or(drop_follows_query(options) ? 60 : 20);
  return {.statistics = statistics,
          .scale = scale,
          .matrix = make_base_matrix(reward, penalty, scale),
          .gaps = is_linear ? GapCosts{0, scale * reward / 2 - scale * penalty} : gaps,
          .gapped = !options.ungapped,
          .breaks_ties_greedily = is_linear,
          .gapless_drop = scale * static_cast<int>(std::ceil(statistics.ungapped().drop(gapless_bits))),
          .first_drop = first_drop,
          .final_drop = std::max(first_drop, gapped_drop(options.xdrop_gap_final.value_or(100))),
          .trigger = scale * static_cast<int>(statistics.ungapped().score(kTriggerBits)),
          .separation = task.separation,
          .word_length = word.is_plain() ? options.word_size.value_or(task.word_size) : word.length,
          .word_is_exact = word.is_plain(),
          .evalue = options.evalue,
          .aligned_rows = options.aligned_rows};
}

}  // namespace

GapCosts nucleotide_gap_costs(const SearchOptions& options) {
  const GapCosts usual = task_of(options).gaps;
  return {options.gapopen.value_or(usual.open), options.gapextend.value_or(usual.extend)};
}

NucleotideSetup::NucleotideSetup(const SearchOptions& options, const Selection& database)
    : options_(options),
      words_(make_words(options)),
      scoring_(make_scoring(options, database, words_.front())),
      mean_subject_length_(static_cast<double>(options.dbsize.value_or(database.letters())) /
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
  mask(masked, find_masks(query, 0, plus.real, options_), kAnyBase);
  if (!options_.soft_masking.value_or(true)) plus.hard_masked = masked;
  minus = {reverse_complement(plus.real), reverse_complement(plus.hard_masked)};

  const Letters scored = plus.hard_masked.empty() ? plus.real : plus.hard_masked;
  std::vector<Letter> seeded(masked.size());
  for (std::size_t at = 0; at < seeded.size(); ++at) {
    seeded[at] = scored[at] >= kPlainBases
                     ? kernels::kNoBase
                     : (masked[at] == kAnyBase ? scored[at] | kernels::kUnseeded : scored[at]);
  }
  if (options_.strand != Strand::kPlus) {
    prepared.seeded[1].assign(seeded.rbegin(), seeded.rend());
    for (Letter& base : prepared.seeded[1]) base = base == kernels::kNoBase ? base : base ^ 3;
  }
  if (options_.strand != Strand::kMinus) prepared.seeded[0] = std::move(seeded);

  prepared.aligned.cells = scoring_.statistics.cells(query.letters.size());
  prepared.aligned.cutoff =
      scoring_.scale * scoring_.statistics.lowest_score(scoring_.evalue, prepared.aligned.cells);
  prepared.aligned.gapless_drop = scoring_.gapless_drop;
  if (drop_follows_query(options_)) {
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
