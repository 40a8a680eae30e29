// Usage: time_kernels [QUERIES SUBJECTS]
// Times each form of the block filter and of Smith-Waterman that this machine can run, on so many random
// proteins. By default the CPU gets fewer of them than a GPU does.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "kernels/block_filter/contract.hpp"
#include "kernels/gpu.hpp"
#include "scoring/substitution.hpp"
#include "shardblast/error.hpp"
#include "support/text.hpp"

namespace shardblast {
namespace {

using kernels::FilterForm;
using kernels::ScoreForm;

/// Lengths are log-normal, with a mean near 400 as in UniProtKB.
struct Proteins {
  Proteins(std::uint32_t count, std::uint64_t seed, const ResidueVector& frequencies) {
    std::mt19937_64 random(seed);
    std::lognormal_distribution lengths(std::log(310.0), 0.7);
    std::discrete_distribution residues(frequencies.begin(), frequencies.end());
    while (bounds.size() <= count) {
      std::generate_n(std::back_inserter(letters), std::lround(lengths(random)) + 1,
                      [&] { return static_cast<Letter>(residues(random)); });
      if (letters.size() > kernels::kLargestSlabLetters) throw Error(Fault::kInput, "too many for one slab");
      bounds.push_back(static_cast<std::uint32_t>(letters.size()));
    }
  }

  std::vector<Letter> letters;
  std::vector<std::uint32_t> bounds{0};
};

enum class Kernel { kFilter, kScore };

class Workload {
 public:
  struct Size {
    std::uint32_t queries;
    std::uint32_t subjects;
  };

  explicit Workload(Size size)
      : queries_(size.queries, 1, blosum62_.background), subjects_(size.subjects, 2, blosum62_.background) {}

  /// Prints the median of three scans, after one that warms up.
  void time(kernels::Backend& backend, Kernel kernel, std::string_view form) const {
    const auto slab = backend.make_slab();
    slab->load({subjects_.letters.size(), subjects_.bounds,
                [&](std::uint64_t offset, std::span<std::uint8_t> piece) {
                  std::ranges::copy(Letters(subjects_.letters).subspan(offset, piece.size()), piece.begin());
                }});
    const std::vector<kernels::ScanQuery> queries = queries_for(kernel);
    std::array<double, 4> seconds{};
    for (double& lap : seconds) {
      const kernels::ScanCounts counts =
          backend.scan_proteins({.queries = queries, .gaps = {11, 1}}, *slab,
                                [](std::span<const kernels::ScoredPair> /*pairs*/) {});
      lap = kernel == Kernel::kFilter ? counts.filter_seconds : counts.score_seconds;
    }
    std::sort(seconds.begin() + 1, seconds.end());
    const auto cells = static_cast<double>(queries_.letters.size() * subjects_.letters.size());
    fmt::print("{}\t{}\t{}\t{:.3g}\t{:.4f}\t{:.3g}\n", backend.description(),
               kernel == Kernel::kFilter ? "filter" : "score", form, cells, seconds[2],
               cells / seconds[2] / 1e12);
  }

 private:
  /// Chance reaches neither threshold, so the time is all the one kernel's.
  [[nodiscard]] std::vector<kernels::ScanQuery> queries_for(Kernel kernel) const {
    std::optional<std::int32_t> term;
    if (kernel == Kernel::kFilter) term = kernels::kLargestThreshold << kernels::kTermBits;
    std::vector<kernels::ScanQuery> queries;
    const std::vector<std::uint32_t>& bounds = queries_.bounds;
    for (std::size_t at = 0; at + 1 < bounds.size(); ++at) {
      queries.push_back(
          {{Letters(queries_.letters).subspan(bounds[at], bounds[at + 1] - bounds[at]), &blosum62_.scores},
           term,
           kernels::kLargestThreshold});
    }
    return queries;
  }

  Substitution blosum62_ = load_substitution("BLOSUM62");
  Proteins queries_;
  Proteins subjects_;
};

void time_gpu(const Workload& workload) {
  const auto time = [&](Kernel kernel, std::string_view form, const kernels::GpuSettings& settings) {
    try {
      workload.time(*kernels::make_gpu_backend(settings), kernel, form);
    } catch (const Error& error) {
      if (error.fault() != Fault::kInput) throw;
      fmt::print("# {}\n", error.what());
    }
  };
  time(Kernel::kFilter, "wgmma", {.filter = FilterForm::kWgmma});
  time(Kernel::kFilter, "mma", {.filter = FilterForm::kMma});
  time(Kernel::kFilter, "shared", {.filter = FilterForm::kShared});
  time(Kernel::kScore, "dpx", {.score = ScoreForm::kDpx});
  time(Kernel::kScore, "half2", {.score = ScoreForm::kHalf2});
  time(Kernel::kScore, "int32", {.score = ScoreForm::kInt32});
}

void time_kernels(std::optional<Workload::Size> size) {
  fmt::print("device\tkernel\tform\tcells\tseconds\tTCUPS\n");
  if (const kernels::GpuCensus census = kernels::count_gpus(); census.count == 0) {
    fmt::print("# no GPU: {}\n", census.why_none);
  } else {
    time_gpu(Workload(size.value_or(Workload::Size{100, 500'000})));
  }
  const Workload workload(size.value_or(Workload::Size{20, 4'000}));
  const auto cpu = kernels::make_cpu_backend();
  workload.time(*cpu, Kernel::kFilter, "cpu");
  workload.time(*cpu, Kernel::kScore, "cpu");
}

}  // namespace
}  // namespace shardblast

int main(int argc, char** argv) {
  try {
    std::optional<shardblast::Workload::Size> size;
    const auto count = [&](int at) { return shardblast::to_number<std::uint32_t>(argv[at]).value_or(0); };
    if (argc == 3 && count(1) > 0 && count(2) > 0) size = {count(1), count(2)};
    if (argc > 1 && !size) throw std::invalid_argument("usage: time_kernels [QUERIES SUBJECTS], as counts");
    shardblast::time_kernels(size);
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
  }
}
