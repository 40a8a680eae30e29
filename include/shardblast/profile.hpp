// Searches in rounds, each with a profile of the hits of the last: psiblast, and msa.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

namespace shardblast {

/// What Queries::file holds: as -query, -in_msa or -in_pssm.
enum class QueryKind { kSequences, kAlignment, kPssm };

enum class MsaFormat { kA3m, kStockholm, kCsv };

/// Which species give a paired row: those that have two of a complex's chains, those that have all, or none.
enum class ChainPairing { kGreedy, kComplete, kNone };

/// Members are named for the flags of shardblast msa.
struct MsaOptions {
  std::filesystem::path out;  ///< a folder
  MsaFormat msa_format = MsaFormat::kA3m;
  double msa_evalue = 0.1;
  double max_identity = 95;  ///< in percent; 100 thins nothing
  ChainPairing pairing = ChainPairing::kGreedy;
};

/// Members are named for BLAST+'s flags.
struct ProfileOptions {
  QueryKind queries = QueryKind::kSequences;
  std::uint32_t num_iterations = 1;  ///< 0 goes on until no subject is new
  double inclusion_ethresh = 0.002;
  std::uint32_t pseudocount = 0;  ///< 0 suits them to each column
  double gap_trigger = 22;
  std::uint32_t msa_master_idx = 1;
  bool ignore_msa_master = false;
  std::optional<std::filesystem::path> out_pssm;
  std::optional<std::filesystem::path> out_ascii_pssm;
  bool save_pssm_after_last_round = false;
  bool save_each_pssm = false;
  /// Searches as shardblast msa does: only a query's last round is reported, and its alignment is written.
  std::optional<MsaOptions> msa;
  /// Called, from any thread, before a file whose name was made up is written. It may throw to protect it.
  std::function<void(const std::filesystem::path&)> before_writing = [](const std::filesystem::path&) {};
};

/// Karlin and Altschul's constants for a profile. With gaps, only K differs from the matrix's.
struct ProfileConstants {
  double k = 0;
  double ungapped_lambda = 0;
  double ungapped_k = 0;
  double ungapped_entropy = 0;
};

/// Which of a query's rounds a result is of.
struct ProfileRound {
  std::uint32_t number = 0;  ///< from 1; 0 in a search without rounds
  bool is_last = true;
  bool has_converged = false;
  ProfileConstants constants;           ///< zeros if the round searched with a sequence
  std::vector<std::uint64_t> in_model;  ///< the subjects that its profile was made of, ascending
};

}  // namespace shardblast
