#include "settings/settings.hpp"

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "support/choice.hpp"

namespace shardblast {
namespace {

template <class T>
T within(std::string_view flag, T value, std::type_identity_t<T> lowest,
         std::type_identity_t<T> highest = std::numeric_limits<T>::max()) {
  if (value >= lowest && value <= highest) return value;
  const std::string_view kind = std::is_integral_v<T> ? "a whole number" : "a number";
  if (highest == std::numeric_limits<T>::max())
    fail(Fault::kInput, "{} cannot be '{}'; it takes {} of {} or more", flag, value, kind, lowest);
  fail(Fault::kInput, "{} cannot be '{}'; it takes {} from {} to {}", flag, value, kind, lowest, highest);
}

template <class T>
std::optional<T> within(std::string_view flag, std::optional<T> value, std::type_identity_t<T> lowest,
                        std::type_identity_t<T> highest = std::numeric_limits<T>::max()) {
  if (value) within(flag, *value, lowest, highest);
  return value;
}

/// For the flags where BLAST+ takes 0 for "not given".
template <class T>
std::optional<T> unless_zero(std::optional<T> value) {
  return value == T{0} ? std::nullopt : value;
}

Task task_of(const SearchOptions& options) {
  using enum Task;
  if (options.program == Program::kBlastn) {
    return choose<Task>("-task", options.task.value_or("megablast"),
                        {{"megablast", kMegablast},
                         {"dc-megablast", kDcMegablast},
                         {"blastn", kPlain},
                         {"blastn-short", kShort}});
  }
  const std::string plain(traits_of(options.program).name);
  const std::string task = options.task.value_or(plain);
  if (options.program == Program::kTblastx) return choose<Task>("-task", task, {{plain, kPlain}});
  if (options.program != Program::kBlastp)
    return choose<Task>("-task", task, {{plain, kPlain}, {plain + "-fast", kFast}});
  return choose<Task>("-task", task, {{plain, kPlain}, {"blastp-fast", kFast}, {"blastp-short", kShort}});
}

void resolve_reporting(const SearchOptions& options, Settings& settings) {
  const double for_short_queries = options.program == Program::kBlastn ? 1000 : 20'000;
  settings.evalue = options.evalue.value_or(settings.task == Task::kShort ? for_short_queries : 10);
  if (!std::isfinite(settings.evalue) || settings.evalue <= 0)
    fail(Fault::kInput, "-evalue cannot be '{}'; it takes a number above 0", settings.evalue);
  settings.max_target_seqs = within("-max_target_seqs", options.max_target_seqs, 1, kMostTargetSeqs);
  settings.max_hsps = within("-max_hsps", options.max_hsps, 1);
  settings.qcov_hsp_perc = within("-qcov_hsp_perc", options.qcov_hsp_perc, 0, 100);
  settings.perc_identity = within("-perc_identity", options.perc_identity, 0, 100);
  settings.culling_limit = options.culling_limit;
  settings.dbsize = unless_zero(options.dbsize);
  settings.searchsp = unless_zero(options.searchsp);
  settings.aligned_rows = options.aligned_rows;
  settings.query_masks = options.query_masks;
}

void resolve_best_hits(const SearchOptions& options, Settings& settings) {
  if (options.subject_besthit)
    settings.subject_best_hsps = std::exchange(settings.max_hsps, std::nullopt).value_or(UINT32_MAX);
  if (!options.best_hit_overhang && !options.best_hit_score_edge) return;
  if (options.culling_limit > 0)
    fail(Fault::kInput, "-culling_limit cannot go with -best_hit_overhang or -best_hit_score_edge");
  const auto share = [](std::string_view flag, std::optional<double> given) {
    const double value = given.value_or(0.1);
    if (value > 0 && value < 0.5) return value;
    fail(Fault::kInput, "{} cannot be '{}'; it takes a number above 0 and below 0.5", flag, value);
  };
  settings.best_hit = {share("-best_hit_overhang", options.best_hit_overhang),
                       share("-best_hit_score_edge", options.best_hit_score_edge)};
}

void resolve_query(const SearchOptions& options, Settings& settings) {
  if (const auto& range = options.query_loc; range && (range->first == 0 || range->last < range->first)) {
    fail(Fault::kInput, "-query_loc cannot be '{}-{}'; it takes START-STOP, counted from 1", range->first,
         range->last);
  }
  settings.query_loc = options.query_loc;
  settings.strand = options.strand;
  settings.soft_masking = options.soft_masking.value_or(options.program == Program::kBlastn);
  settings.lcase_masking = options.lcase_masking;
}

constexpr double kLargestDrop = 10'000;

void resolve_drops(const SearchOptions& options, Settings& settings, double gapless, double first,
                   double final) {
  const auto drop = [](std::string_view flag, std::optional<double> given, double usual) {
    return within(flag, unless_zero(given).value_or(usual), 1, kLargestDrop);
  };
  settings.xdrop_ungap = drop("-xdrop_ungap", options.xdrop_ungap, gapless);
  settings.xdrop_gap = drop("-xdrop_gap", options.xdrop_gap, first);
  settings.xdrop_gap_final = drop("-xdrop_gap_final", options.xdrop_gap_final, final);
}

std::optional<SegOptions> seg_of(const SearchOptions& options) {
  if (!options.seg)
    return options.program != Program::kBlastp && options.seg_by_default ? SegOptions{} : options.seg;
  return SegOptions{within("-seg's window", options.seg->window, 2, 1000),
                    within("-seg's low", options.seg->low, 0), within("-seg's high", options.seg->high, 0)};
}

void resolve_proteins(const SearchOptions& options, Settings& settings) {
  const bool is_short = settings.task == Task::kShort;
  const bool is_tblastx = options.program == Program::kTblastx;
  settings.seg = seg_of(options);
  settings.word_size = within("-word_size", options.word_size.value_or(is_short ? 2 : 3), 2, 7);
  settings.threshold = within("-threshold", unless_zero(options.threshold), 0);
  settings.window_size = options.window_size;
  settings.gapopen = within("-gapopen", options.gapopen, 0);
  settings.gapextend = within("-gapextend", options.gapextend, 0);
  settings.ungapped = options.ungapped || is_tblastx;
  resolve_drops(options, settings, 7, 15, 25);
  settings.matrix = options.matrix.value_or(is_short ? "PAM30" : "BLOSUM62");
  settings.comp_based_stats =
      options.comp_based_stats.value_or(is_tblastx ? CompositionMode::kOff : CompositionMode::kConditional);
  settings.sensitivity = options.sensitivity;
  settings.use_sw_tback = options.use_sw_tback;
  if (settings.ungapped && settings.comp_based_stats != CompositionMode::kOff)
    fail(Fault::kInput, "composition statistics need gaps; add -comp_based_stats 0 to -ungapped");
}

void resolve_translation(const SearchOptions& options, Settings& settings) {
  settings.query_gencode = options.query_gencode;
  settings.db_gencode = options.db_gencode;
  settings.sum_stats = options.sum_stats;
  settings.max_intron_length = options.max_intron_length;
  if (options.program == Program::kTblastx && options.max_intron_length > 0)
    fail(Fault::kInput, "-max_intron_length is only for blastx and tblastn");
}

std::optional<DustOptions> dust_of(const SearchOptions& options, Task task) {
  if (!options.dust || (options.dust == kTasksDust && task == Task::kShort)) return std::nullopt;
  return DustOptions{within("-dust's level", options.dust->level, 2, 64),
                     within("-dust's window", options.dust->window, 8, 64),
                     within("-dust's linker", options.dust->linker, 1, 32)};
}

std::optional<WordTemplate> template_of(const SearchOptions& options, const Settings& settings) {
  if (settings.task != Task::kDcMegablast && !options.template_type && !options.template_length)
    return std::nullopt;
  choose<int>("-word_size with a template", std::to_string(settings.word_size), {{"11", 11}, {"12", 12}});
  const auto length =
      choose<std::uint32_t>("-template_length", std::to_string(options.template_length.value_or(18)),
                            {{"16", 16}, {"18", 18}, {"21", 21}});
  return choose<WordTemplate>("-template_type", options.template_type.value_or("coding"),
                              {{"coding", {true, false, length}},
                               {"optimal", {false, true, length}},
                               {"coding_and_optimal", {true, true, length}}});
}

void resolve_nucleotides(const SearchOptions& options, Settings& settings) {
  constexpr int kLargestScore = 500;  // keeps the cells of an X-drop band within 16 bits
  constexpr int kLargestGapCost = 32'767;
  const bool is_megablast = settings.task == Task::kMegablast;
  const bool is_short = settings.task == Task::kShort;
  const std::uint32_t usual_word = is_short ? 7 : 11;
  settings.dust = dust_of(options, settings.task);
  settings.word_size = within("-word_size", options.word_size.value_or(is_megablast ? 28 : usual_word), 4);
  settings.word_template = template_of(options, settings);
  settings.window_size = options.window_size.value_or(settings.task == Task::kDcMegablast ? 40 : 0);
  settings.off_diagonal_range = options.off_diagonal_range;
  settings.reward =
      within("-reward", options.reward.value_or(is_megablast || is_short ? 1 : 2), 1, kLargestScore);
  settings.penalty = within("-penalty", options.penalty.value_or(is_megablast ? -2 : -3), -kLargestScore, -1);
  settings.gapopen = within("-gapopen", options.gapopen.value_or(is_megablast ? 0 : 5), 0, kLargestGapCost);
  settings.gapextend =
      within("-gapextend", options.gapextend.value_or(is_megablast ? 0 : 2), 0, kLargestGapCost);
  settings.ungapped = options.ungapped;
  settings.no_greedy = options.no_greedy;
  settings.min_raw_gapped_score = within("-min_raw_gapped_score", options.min_raw_gapped_score, 0);
  settings.xdrop_follows_query = is_megablast && !unless_zero(options.xdrop_ungap);
  resolve_drops(options, settings, 20, is_megablast ? 25 : 30, 100);
}

void resolve_profile(const ProfileOptions& profile, Settings& settings) {
  if (settings.program == Program::kTblastn && profile.queries == QueryKind::kPssm && !profile.msa &&
      profile.num_iterations == 1) {
    settings.comp_based_stats = CompositionMode::kOff;  // as in BLAST+
  } else if (settings.program != Program::kBlastp) {
    fail(Fault::kInput, "profiles are for blastp, and for one round of tblastn from a PSSM");
  }
  if (settings.task == Task::kFast) fail(Fault::kInput, "the fast tasks cannot search with a profile");
  if (settings.ungapped && settings.program == Program::kBlastp)
    fail(Fault::kInput, "-ungapped cannot go with a search in rounds");
  if (profile.queries != QueryKind::kSequences && (settings.query_loc || profile.msa))
    fail(Fault::kInput, "-in_msa and -in_pssm cannot go with {}", profile.msa ? "msa" : "-query_loc");
  within("-inclusion_ethresh", profile.inclusion_ethresh, 0);
  within("-gap_trigger", profile.gap_trigger, 0, kLargestDrop);
  within("-msa_master_idx", profile.msa_master_idx, 1);
  if (profile.msa) {
    if (settings.query_loc) fail(Fault::kInput, "-query_loc cannot go with msa");
    if (profile.msa->out.empty() || profile.msa->out == "-")
      fail(Fault::kInput, "msa needs -out DIR, the folder for its alignments");
    settings.comp_based_stats = CompositionMode::kOff;  // it has a cheaper correction of its own
    within("-msa_evalue", profile.msa->msa_evalue, 0);
    within("-max_identity", profile.msa->max_identity, 0, 100);
  }
  settings.profile = profile;
}

}  // namespace

Settings resolve(const SearchOptions& options) {
  Settings settings{.program = options.program, .task = task_of(options)};
  resolve_reporting(options, settings);
  resolve_best_hits(options, settings);
  resolve_query(options, settings);
  if (options.program == Program::kBlastn) {
    resolve_nucleotides(options, settings);
  } else {
    resolve_proteins(options, settings);
    if (options.program != Program::kBlastp) resolve_translation(options, settings);
  }
  if (options.profile) resolve_profile(*options.profile, settings);
  return settings;
}

void check(const RunOptions& options) {
  within("-num_threads", options.num_threads, 1, 4096);
  within("-batch_letters", options.batch_letters, 1, 100'000'000);
  within("-gpu_memory", options.gpu_memory, 1);
  within("-host_memory", options.host_memory, 1);
  within("-query_groups", options.query_groups, 1);
  for (const int gpu : options.gpu_map) within("-gpu_map", gpu, 0);
  if (!options.notify) fail(Fault::kInput, "RunOptions::notify must be a function");
}

}  // namespace shardblast
