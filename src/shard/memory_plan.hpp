// Divides a rank's memory among the shard, the kernels, the queries and the hits. One plan serves every
// program that can search the database.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shard/plan.hpp"

namespace shardblast {

struct MemoryBudget {
  std::uint64_t host = 0;
  std::optional<std::uint64_t> gpu;  ///< none for a rank that scans on the CPU
};

struct ScanNeeds {
  std::uint64_t bytes_per_query_letter = 100;
  bool tiles_queries = false;  ///< so a long one is scanned in parts
};

struct MemoryPlan {
  /// The pieces of each slab.
  std::vector<std::vector<Piece>> slabs;
  /// If not, two slabs take turns: one is scanned while the next loads.
  bool resident = true;
  std::uint32_t halo_bases = 0;
  std::uint64_t translated_letters = 0;  ///< of DNA subjects, at once
  std::uint64_t scratch_bytes = 0;
  std::uint64_t aligning_bytes = 0;  ///< on a GPU
  std::uint64_t subject_bytes = 0;   ///< of protein subjects, or DNA's ambiguity codes, kept on the host
  std::uint64_t most_pairs = 0;      ///< in one protein scan
  std::uint64_t most_seeds = 0;      ///< waiting on the host to be aligned
  std::uint64_t query_bytes = 0;     ///< for the queries of one scan
  std::uint64_t batch_queries = 0;
  std::uint64_t candidate_bytes = 0;  ///< for all batches in flight, like the next
  std::uint64_t hit_bytes = 0;
  std::uint64_t text_bytes = 0;
  /// A query that is alone may take the room of all three, and what the others leave unused.
  std::uint64_t one_query_bytes = 0;
  std::uint64_t host_bytes = 0;  ///< all that the plan divides
  std::uint64_t device_bytes = 0;

  [[nodiscard]] std::uint64_t batch_letters(const ScanNeeds& needs) const;
  [[nodiscard]] std::uint64_t longest_query(const ScanNeeds& needs) const;
};

/// Refuses a budget that is too small, and says what would do.
MemoryPlan plan_memory(const Database& database, const std::vector<Piece>& shard, const MemoryBudget& budget);

/// The largest shard that stays on a GPU, with four bytes for each record.
std::uint64_t most_resident_bytes(Molecule molecule, std::uint64_t gpu_bytes);

}  // namespace shardblast
