#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "database/database.hpp"
#include "kernels/backend.hpp"

namespace shardblast {

/// Chunks that are loaded and scanned as one.
struct SlabPlan {
  std::vector<std::size_t> chunks;
  std::vector<std::uint64_t> first_ordinals;
  std::vector<std::uint64_t> first_records{0};  ///< within the slab, for each chunk and for the end
  std::vector<std::uint64_t> first_bytes{0};

  [[nodiscard]] std::uint64_t records() const { return first_records.back(); }
  [[nodiscard]] std::uint64_t bytes() const { return first_bytes.back(); }
};

struct LoadedSlab {
  const SlabPlan* plan = nullptr;
  std::vector<std::uint32_t> bounds;
  std::unique_ptr<kernels::Slab> content;

  [[nodiscard]] std::size_t size() const { return bounds.size() - 1; }
  [[nodiscard]] std::uint32_t length(std::uint32_t subject) const {
    return bounds[subject + 1] - bounds[subject];
  }
  [[nodiscard]] std::uint64_t ordinal(std::uint32_t subject) const;
};

/// A rank's part of the database, in its back end's memory.
class Shard {
 public:
  Shard(const Database& database, const std::vector<std::size_t>& chunks, std::uint64_t slab_bytes);

  /// Reads what the first slab needs besides its letters. This can run while the back end starts.
  void prepare();

  /// Visits every slab. The next one loads meanwhile. Returns the seconds spent waiting for loads.
  double for_each_slab(kernels::Backend& backend, const std::function<void(const LoadedSlab&)>& visit);

  [[nodiscard]] std::uint64_t letters() const { return letters_; }

 private:
  [[nodiscard]] kernels::SlabSource source_of(const SlabPlan& plan) const;
  void load(kernels::Backend& backend, std::size_t slab);

  const Database& database_;
  std::uint64_t letters_ = 0;
  std::vector<SlabPlan> plans_;
  std::vector<LoadedSlab> slabs_;
  std::optional<kernels::SlabSource> prepared_;
};

}  // namespace shardblast
