#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shardblast/profile.hpp"

namespace shardblast {

enum class Molecule { kProtein, kNucleotide };

enum class Program { kBlastp, kBlastn, kBlastx, kTblastn, kTblastx };

/// Takes warnings and remarks, a line at a time.
using Notify = std::function<void(std::string_view)>;

/// The values are those of -comp_based_stats.
enum class CompositionMode { kOff = 0, kScale = 1, kConditional = 2, kRefit = 3 };

/// How many pairs the filter lets through to be scored; kExhaustive scores all.
enum class Sensitivity { kFast, kDefault, kHigh, kExhaustive };

struct SegOptions {
  std::uint32_t window = 12;
  double low = 2.2;
  double high = 2.5;
};

struct DustOptions {
  std::uint32_t level = 20;   ///< 2 to 64
  std::uint32_t window = 64;  ///< 8 to 64
  std::uint32_t linker = 1;   ///< 1 to 32
  bool follows_task = false;  ///< see kTasksDust

  bool operator==(const DustOptions&) const = default;
};

/// The task's default: the usual DUST, and none in blastn-short.
inline constexpr DustOptions kTasksDust{.follows_task = true};

enum class Strand { kBoth, kPlus, kMinus };

/// From 1, including both ends.
struct Range {
  std::uint64_t first = 1;
  std::uint64_t last = 1;
};

/// Which records to search, by their taxa or else by their identifiers. Members are named for BLAST+'s flags.
struct RecordFilter {
  std::vector<std::uint32_t> taxids;
  std::optional<std::filesystem::path> taxidlist;
  std::vector<std::string> seqids;
  std::optional<std::filesystem::path> seqidlist;
  bool is_negative = false;  ///< searches all others
  bool no_taxid_expansion = false;
  /// Holds taxonomy4blast.sqlite3 or nodes.dmp, and merged.dmp; by default the database's folder, or BLASTDB.
  std::optional<std::filesystem::path> taxonomy;
  /// What the file of `taxidlist` or `seqidlist` would hold. That path is then only its name.
  std::optional<std::string> list_text;
};

inline constexpr std::uint32_t kMostTargetSeqs = 1'000'000'000;

/// What to search for. Members are named for BLAST+'s flags; one left unset takes its task's default.
struct SearchOptions {
  Program program = Program::kBlastp;
  std::optional<std::string> task;
  std::optional<double> evalue;  ///< 10; in blastn-short 1,000, and in blastp-short 20,000
  std::uint32_t max_target_seqs = 500;
  std::optional<std::uint32_t> max_hsps;
  double qcov_hsp_perc = 0;
  std::uint32_t culling_limit = 0;  ///< 0 for none
  std::optional<std::uint64_t> dbsize;
  std::optional<std::uint64_t> searchsp;
  std::optional<Range> query_loc;
  std::optional<int> gapopen;
  std::optional<int> gapextend;
  std::optional<bool> soft_masking;
  bool lcase_masking = false;

  // For proteins:
  std::optional<std::string> matrix;
  std::optional<CompositionMode> comp_based_stats;
  std::optional<SegOptions> seg;  ///< unset for none, but see `seg_by_default`
  Sensitivity sensitivity = Sensitivity::kDefault;

  // For blastn; `word_size` and the X-drops, in bits, are for every program:
  std::optional<std::uint32_t> word_size;
  std::optional<int> reward;
  std::optional<int> penalty;
  Strand strand = Strand::kBoth;
  std::optional<DustOptions> dust = kTasksDust;  ///< unset for none
  double perc_identity = 0;
  bool ungapped = false;
  std::optional<double> xdrop_ungap;
  std::optional<double> xdrop_gap;
  std::optional<double> xdrop_gap_final;
  std::optional<std::string> template_type;
  std::optional<std::uint32_t> template_length;

  /// Fills Hsp::query_row and Hsp::subject_row.
  bool aligned_rows = false;

  // For blastx, tblastn and tblastx, which also take `strand`, `ungapped` and the options for proteins:
  int query_gencode = 1;
  int db_gencode = 1;
  bool sum_stats = true;
  std::uint32_t max_intron_length = 0;  ///< 0 for BLAST+'s default
  bool seg_by_default = true;           ///< they mask even if `seg` is unset; false is -seg no

  /// Fills QueryResult::masks.
  bool query_masks = false;

  // How seeds are found and extended:
  std::optional<std::uint32_t> window_size;  ///< 0 for seeds of one word
  std::optional<double> threshold;           ///< not for blastn
  bool use_sw_tback = false;                 ///< not for blastn
  std::uint32_t off_diagonal_range = 0;      ///< this and the rest are only for blastn
  bool no_greedy = false;
  int min_raw_gapped_score = 0;

  /// Unset for the whole database.
  std::optional<RecordFilter> filter;

  bool subject_besthit = false;
  /// Either turns the filter on, and the other is then 0.1.
  std::optional<double> best_hit_overhang;
  std::optional<double> best_hit_score_edge;

  /// Makes blastp psiblast: a query then has a result for each round. tblastn takes only a PSSM.
  std::optional<ProfileOptions> profile;
};

enum class Device { kAuto, kGpu, kCpu };
enum class Merge { kAuto, kNccl, kMpi };

/// About what a search will be asked.
struct ExpectedSearch {
  Program program = Program::kBlastp;
  std::optional<std::string> task;
  std::uint64_t query_letters = 0;
};

/// How to run a search. None of this changes its result.
struct RunOptions {
  Device device = Device::kAuto;
  Merge merge = Merge::kAuto;
  /// Forces a form of a GPU kernel; the names are those of -filter_kernel and -score_kernel.
  std::string filter_kernel = "auto";
  std::string score_kernel = "auto";
  std::optional<std::uint32_t> num_threads;
  std::optional<std::uint64_t> batch_letters;
  /// Bytes for each rank; by default its share of what the device and the job's cgroup allow.
  std::optional<std::uint64_t> gpu_memory;
  std::optional<std::uint64_t> host_memory;
  std::uint32_t query_groups = 1;
  std::vector<int> gpu_map;
  std::optional<std::filesystem::path> stage_dir;
  Notify notify = [](std::string_view) {};
  /// Whether a batch is aligned while the next is scanned; by default, on GPUs.
  std::optional<bool> overlap;
  /// If it will be the only one, Device::kAuto takes the CPU where that ends before a GPU would start.
  std::optional<ExpectedSearch> only_search;
};

}  // namespace shardblast
