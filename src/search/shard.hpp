#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "search/slab_layout.hpp"

namespace shardblast {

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
  void load(kernels::Backend& backend, std::size_t slab);

  std::uint64_t letters_ = 0;
  std::vector<SlabPlan> plans_;
  std::vector<LoadedSlab> slabs_;
  std::optional<kernels::SlabSource> prepared_;
};

}  // namespace shardblast
