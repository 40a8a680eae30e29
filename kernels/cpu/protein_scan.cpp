#include "kernels/cpu/protein_scan.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <mutex>

#include "kernels/cpu/block_filter.hpp"
#include "kernels/cpu/smith_waterman.hpp"
#include "kernels/stopwatch.hpp"

namespace shardblast::kernels::cpu {
namespace {

/// A bit for each query and subject.
class Survivors {
 public:
  Survivors(std::size_t queries, std::size_t subjects)
      : words_per_query_(divide_up<std::size_t>(subjects, 64)), words_(queries * words_per_query_) {}

  void add(std::size_t query, std::uint32_t subject) {
    words_[query * words_per_query_ + subject / 64].fetch_or(std::uint64_t{1} << subject % 64,
                                                             std::memory_order_relaxed);
  }
  [[nodiscard]] bool has(std::size_t query, std::uint32_t subject) const {
    return (words_[query * words_per_query_ + subject / 64].load(std::memory_order_relaxed) >> subject % 64 &
            1) != 0;
  }

 private:
  std::size_t words_per_query_;
  std::vector<std::atomic<std::uint64_t>> words_;
};

Survivors run_filter(const ProteinScan& scan, const HostSlab& subjects) {
  constexpr std::uint32_t kSubjectsPerTask = 256;
  const FilterMatrix matrix = make_filter_matrix(*scan.matrix);
  const std::vector<Panel> panels = pack_panels(scan.queries);
  Survivors survivors(scan.queries.size(), subjects.size());
  tbb::parallel_for(std::size_t{0}, panels.size(), [&](std::size_t index) {
    const Panel& panel = panels[index];
    const auto profile = std::make_unique<PanelProfile>(panel, matrix);
    tbb::parallel_for(std::uint32_t{0}, subjects.size(), kSubjectsPerTask, [&](std::uint32_t first) {
      for (std::uint32_t s = first; s < std::min(first + kSubjectsPerTask, subjects.size()); ++s) {
        std::uint32_t passing = passing_segments(*profile, subjects[s], scan.threshold_slope);
        for (; passing != 0; passing &= passing - 1) survivors.add(panel.query[std::countr_zero(passing)], s);
      }
    });
  });
  return survivors;
}

}  // namespace

ScanCounts scan_proteins(const ProteinScan& scan, const HostSlab& subjects, const PairSink& sink) {
  // Enough to keep 64 lanes full to nearly the end.
  constexpr std::size_t kSurvivorsPerTask = 2048;
  ScanCounts counts;
  Stopwatch watch;
  const Survivors survivors = run_filter(scan, subjects);
  counts.filter_seconds = watch.lap();

  std::mutex delivering;
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(scan.queries.size()), [&](std::uint32_t q) {
    const ScanQuery& query = scan.queries[q];
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t s = 0; s < subjects.size(); ++s) {
      if (!query.filter_term || survivors.has(q, s)) chosen.push_back(s);
    }
    std::ranges::sort(chosen, std::greater{}, [&](std::uint32_t s) { return subjects[s].size(); });

    tbb::parallel_for(std::size_t{0}, chosen.size(), kSurvivorsPerTask, [&](std::size_t first) {
      const auto part = std::span(chosen).subspan(first, std::min(kSurvivorsPerTask, chosen.size() - first));
      std::vector<Letters> letters;
      for (const std::uint32_t s : part) letters.push_back(subjects[s]);
      const auto scores = score_subjects(query.letters, letters, *scan.matrix, scan.gaps);

      std::vector<ScoredPair> pairs;
      std::uint64_t cells = 0;
      for (std::size_t index = 0; index < part.size(); ++index) {
        cells += query.letters.size() * letters[index].size();
        if (scores[index] >= query.lowest_score) pairs.push_back({q, part[index], scores[index]});
      }
      const std::scoped_lock lock(delivering);
      counts.survivors += part.size();
      counts.scored_cells += cells;
      sink(pairs);
    });
  });
  counts.score_seconds = watch.lap();
  return counts;
}

}  // namespace shardblast::kernels::cpu
