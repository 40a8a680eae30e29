// How long a job should take on H100s, from parts that were measured on one. docs/performance.md checks it.
#pragma once

#include <cstdint>

#include "database/selection.hpp"
#include "settings/settings.hpp"

namespace shardblast {

struct JobSize {
  Totals queries;
  Totals database;
  std::uint64_t gpu_bytes = 0;
  double read_rate = 0;  ///< bytes a second, for each rank
};

struct JobEstimate {
  bool is_resident = false;
  double fixed_seconds = 0;   ///< what more GPUs do not shorten
  double shared_seconds = 0;  ///< each GPU's share of the rest

  [[nodiscard]] double seconds() const { return fixed_seconds + shared_seconds; }
  [[nodiscard]] double efficiency() const { return shared_seconds / seconds(); }
};

/// The fewest that keep the whole database.
std::uint64_t gpus_to_hold(const Settings& settings, const JobSize& size);
JobEstimate estimate_job(const Settings& settings, const JobSize& size, std::uint64_t gpus);

}  // namespace shardblast
