#include "search/job_model.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/alphabet.hpp"
#include "protein/scan.hpp"
#include "shard/memory_plan.hpp"

namespace shardblast {
namespace {

constexpr double kCudaSeconds = 0.25;
constexpr double kMpiSeconds = 0.9;
/// Both cuts and the sending of results, for each batch and each doubling of the ranks.
constexpr double kHopSeconds = 0.005;
constexpr double kWrittenQueriesPerSecond = 5e4;

/// Seconds of one GPU with 16 cores.
struct Costs {
  double per_cell;
  double per_database_letter;           ///< for each batch
  double per_query_letter;              ///< in final alignments, where hits are as dense as in Swiss-Prot
  std::optional<double> batch_letters;  ///< unset if they follow the shard's size
};

Costs costs_of(const Settings& settings) {
  if (settings.task == Task::kMegablast) return {5e-18, 2e-12, 1e-8, 0x1p24};
  if (settings.program == Program::kBlastn) return {3e-16, 2e-12, 1e-7, 0x1p22};
  if (settings.task == Task::kFast) return {2.5e-16, 1e-10, 2.5e-7, 0x1p22};
  if (settings.task == Task::kShort) return {2e-13, 1e-11, 3e-6, std::nullopt};
  return {1.4e-14, 1e-11, 1.9e-6, std::nullopt};
}

double bytes_of(const Settings& settings, const Totals& database) {
  const auto letters = static_cast<double>(database.letters);
  return (settings.traits().subjects == Molecule::kProtein ? letters : letters / 4) +
         4 * static_cast<double>(database.records);
}

}  // namespace

std::uint64_t gpus_to_hold(const Settings& settings, const JobSize& size) {
  const auto room = static_cast<double>(most_resident_bytes(settings.traits().subjects, size.gpu_bytes));
  return static_cast<std::uint64_t>(std::ceil(bytes_of(settings, size.database) / room));
}

JobEstimate estimate_job(const Settings& settings, const JobSize& size, std::uint64_t gpus) {
  const Costs costs = costs_of(settings);
  const auto ranks = static_cast<double>(gpus);
  // A base is two translated residues.
  const double queries =
      static_cast<double>(size.queries.letters) * (settings.traits().translates_queries() ? 2 : 1);
  const double shard =
      static_cast<double>(size.database.letters) * (settings.traits().translates_subjects() ? 2 : 1) / ranks;
  const BatchLimits limits = block_filter_batches({static_cast<std::uint64_t>(shard), true, 1});
  const double batches = std::ceil(queries / costs.batch_letters.value_or(limits.most_letters));
  const bool is_resident = gpus >= gpus_to_hold(settings, size);

  // A slab loads while the one before it is scanned.
  const double scan = (costs.per_cell * queries / batches + costs.per_database_letter) * shard;
  const double with_load = std::max(scan, bytes_of(settings, size.database) / ranks / size.read_rate);
  const double scans = with_load + (batches - 1) * (is_resident ? scan : with_load);
  const double merges = gpus == 1 ? 0 : kMpiSeconds + batches * kHopSeconds * std::log2(ranks);
  const double writing = gpus == 1 ? 0 : static_cast<double>(size.queries.records) / kWrittenQueriesPerSecond;
  // Hits come from about one frame of six.
  const double aligned = settings.traits().translates_queries() ? queries / 6 : queries;
  return {is_resident, kCudaSeconds + merges + writing, scans + costs.per_query_letter * aligned / ranks};
}

}  // namespace shardblast
