// Options, checked and with their defaults filled in. Nothing past this point reads SearchOptions.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "settings/program.hpp"
#include "shardblast/options.hpp"

namespace shardblast {

/// kPlain is the task that has its program's name; kFast and kShort add "-fast" and "-short" to it.
enum class Task { kPlain, kFast, kShort, kMegablast, kDcMegablast };

/// The discontiguous words of dc-megablast.
struct WordTemplate {
  bool coding = false;
  bool optimal = false;
  std::uint32_t length = 0;  ///< 16, 18 or 21
};

/// -best_hit_overhang and -best_hit_score_edge.
struct BestHitRule {
  double overhang = 0;
  double score_edge = 0;
};

/// Members have the names and meanings of SearchOptions'. One that the program does not take is 0 or unset.
struct Settings {
  Program program = Program::kBlastp;
  Task task = Task::kPlain;

  // What is reported:
  double evalue = 0;
  std::uint32_t max_target_seqs = 0;
  std::optional<std::uint32_t> max_hsps;
  double qcov_hsp_perc = 0;
  double perc_identity = 0;
  std::uint32_t culling_limit = 0;
  std::optional<BestHitRule> best_hit;
  /// Set by -subject_besthit: how many of the HSPs that it leaves are kept. `max_hsps` is then unset.
  std::optional<std::uint32_t> subject_best_hsps;
  std::optional<std::uint64_t> dbsize;
  std::optional<std::uint64_t> searchsp;
  bool aligned_rows = false;
  bool query_masks = false;

  // What is searched:
  std::optional<Range> query_loc;
  Strand strand = Strand::kBoth;
  std::optional<SegOptions> seg;
  std::optional<DustOptions> dust;
  bool soft_masking = false;
  bool lcase_masking = false;
  bool subjects_have_masks = false;  ///< known once the database is

  // Seeds and their extension. For proteins, those left unset follow from the matrix:
  std::uint32_t word_size = 0;
  std::optional<double> threshold;
  std::optional<std::uint32_t> window_size;
  std::optional<int> gapopen;
  std::optional<int> gapextend;
  bool ungapped = false;  ///< also in tblastx
  double xdrop_ungap = 0;
  double xdrop_gap = 0;
  double xdrop_gap_final = 0;

  // For proteins and translations:
  std::string matrix;
  CompositionMode comp_based_stats = CompositionMode::kOff;
  Sensitivity sensitivity = Sensitivity::kDefault;
  bool use_sw_tback = false;
  int query_gencode = 1;
  int db_gencode = 1;
  bool sum_stats = false;
  std::uint32_t max_intron_length = 0;
  std::optional<ProfileOptions> profile;

  // For blastn:
  int reward = 0;
  int penalty = 0;
  std::optional<WordTemplate> word_template;
  /// megablast's default X-drop without gaps is a score that depends on the query, not `xdrop_ungap`.
  bool xdrop_follows_query = false;
  int min_raw_gapped_score = 0;
  bool no_greedy = false;
  std::uint32_t off_diagonal_range = 0;

  [[nodiscard]] const ProgramTraits& traits() const { return traits_of(program); }
};

/// Refuses values out of range and options that do not go together. Whether a matrix, its gap costs or a
/// genetic code exist is for their tables to say.
Settings resolve(const SearchOptions& options);

void check(const RunOptions& options);

}  // namespace shardblast
