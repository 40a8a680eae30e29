#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "shard/disk_cache.hpp"
#include "shard/memory_plan.hpp"
#include "shard/slab.hpp"

namespace shardblast {

/// A rank's part of the database: kept in its back end's memory if it fits, and streamed through it if not.
class Shard {
 public:
  Shard(const Database& database, const MemoryPlan& memory,
        const std::optional<std::filesystem::path>& stage_dir);

  /// Reads what the first slab needs besides its letters. This can run while the back end starts.
  void prepare();

  /// Visits every slab in order, while the next one loads. Returns the seconds spent waiting for loads.
  double for_each_slab(kernels::Backend& backend, const std::function<void(const LoadedSlab&)>& visit);

  struct ProteinPlace {
    const kernels::Slab* slab;
    std::uint32_t first;
    std::uint32_t length;
  };
  /// Only in a shard that is resident, and has been visited.
  [[nodiscard]] std::optional<ProteinPlace> find_protein(std::uint64_t ordinal) const;

  /// A piece of a resident shard that has been visited.
  struct HeldPiece {
    const LoadedSlab* slab;
    std::size_t number;  ///< in its slab's plan

    [[nodiscard]] const Piece& piece() const { return slab->plan->pieces[number]; }
  };
  /// That in which the record ends.
  [[nodiscard]] std::optional<HeldPiece> find_record(std::uint64_t ordinal) const;
  [[nodiscard]] std::optional<HeldPiece> find_letter(std::uint64_t letter) const;

  /// Room for a part of a slab: its translation, or a record that spans chunks.
  kernels::Slab& spare_slab(kernels::Backend& backend);

  [[nodiscard]] std::uint64_t letters() const { return letters_; }
  [[nodiscard]] std::size_t slabs() const { return plans_.size(); }
  [[nodiscard]] std::uint64_t bytes_loaded() const { return bytes_loaded_; }

 private:
  struct PiecePlace {
    std::uint64_t end_record;
    std::uint64_t end_letter;
    std::size_t slab;
    std::size_t piece;
  };

  struct PreparedSlab {
    std::size_t slab;
    kernels::SlabSource source;
  };

  kernels::SlabSource source_of(std::size_t slab);
  void load(kernels::Backend& backend, std::size_t slab);

  std::uint64_t letters_ = 0;
  std::uint64_t bytes_loaded_ = 0;
  std::vector<SlabPlan> plans_;
  std::vector<PiecePlace> resident_pieces_;  ///< in the order of their records
  /// Slab i goes to slot i modulo their number.
  std::vector<LoadedSlab> slots_;
  std::unique_ptr<kernels::Slab> spare_;
  std::optional<PreparedSlab> prepared_;
  std::optional<DiskCache> cache_;
};

}  // namespace shardblast
