#include "kernels/protein_scan/cpu.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>

#include "kernels/block_filter/cpu.hpp"
#include "kernels/common/stopwatch.hpp"
#include "kernels/smith_waterman/contract.hpp"
#include "kernels/spaced_filter/cpu.hpp"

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

/// A stripe and a subject window for the band filter.
struct Mark {
  std::uint32_t lane;
  std::uint32_t subject;
  Letters window;
};

std::int32_t term_of(const ProteinScan& scan, Letters subject) {
  return length_term(static_cast<std::uint32_t>(subject.size()), scan.threshold_slope);
}

std::vector<Mark> run_block_filter(const ProteinScan& scan, const PanelProfile& profile,
                                   const HostSlab& subjects, Survivors& survivors) {
  constexpr std::uint32_t kSubjectsPerTask = 256;
  std::vector<Mark> marks;
  std::mutex adding;
  tbb::parallel_for(std::uint32_t{0}, subjects.size(), kSubjectsPerTask, [&](std::uint32_t first) {
    Verdicts verdicts;
    std::vector<Mark> own;
    for (std::uint32_t s = first; s < std::min(first + kSubjectsPerTask, subjects.size()); ++s) {
      const Windows windows(static_cast<std::uint32_t>(subjects[s].size()), kSubjectWindow);
      for (std::uint32_t w = 0; w < windows.count(); ++w) {
        const Letters window = windows.of(subjects[s], w);
        judge_window(profile, window, term_of(scan, subjects[s]), verdicts);
        for (const std::uint32_t query : verdicts.queries) survivors.add(query, s);
        for (const std::uint32_t lane : verdicts.lanes) {
          if (!survivors.has(profile.panel->query[lane], s)) own.push_back({lane, s, window});
        }
      }
    }
    const std::scoped_lock lock(adding);
    marks.insert(marks.end(), own.begin(), own.end());
  });
  return marks;
}

/// `starts` holds each lane's position in its query.
void run_band_filter(const ProteinScan& scan, const LanePanel& panel, std::span<const std::uint32_t> starts,
                     std::vector<Mark> marks, const HostSlab& subjects, Survivors& survivors) {
  std::ranges::sort(marks, {}, [](const Mark& mark) { return std::pair(mark.lane, mark.window.size()); });
  tbb::parallel_for(std::uint32_t{0}, panel.segments, [&](std::uint32_t lane) {
    const std::span<const Mark> own = std::ranges::equal_range(marks, lane, {}, &Mark::lane);
    if (own.empty()) return;
    std::vector<Letters> windows(own.size());
    std::ranges::transform(own, windows.begin(), &Mark::window);
    const std::vector<int> scores = band_scores(scan.queries[panel.query[lane]].profile,
                                                static_cast<int>(starts[lane]), windows, scan.gaps);
    for (std::size_t at = 0; at < own.size(); ++at) {
      if (scores[at] >= filter_threshold(panel.query_term[lane], term_of(scan, subjects[own[at].subject])))
        survivors.add(panel.query[lane], own[at].subject);
    }
  });
}

Survivors run_block_and_band_filters(const ProteinScan& scan, const HostSlab& subjects) {
  const PackedPanels<LanePanel> packed = pack_panels<LanePanel>(scan.queries);
  Survivors survivors(scan.queries.size(), subjects.size());
  tbb::parallel_for(0U, static_cast<std::uint32_t>(packed.panels.size()), [&](std::uint32_t index) {
    const auto profile = std::make_unique<PanelProfile>(packed, index);
    run_band_filter(scan, packed.panels[index], packed.starts[index],
                    run_block_filter(scan, *profile, subjects, survivors), subjects, survivors);
  });
  return survivors;
}

/// For each query, the subjects that pass with it, from `next` on and until there are `most_pairs`. Advances
/// `next`.
std::vector<std::vector<std::uint32_t>> run_spaced_filter(const ProteinScan& scan, const SeedTable& table,
                                                          const HostSlab& subjects,
                                                          std::atomic<std::uint32_t>& next,
                                                          std::size_t most_pairs) {
  std::vector<std::vector<std::uint32_t>> chosen(scan.queries.size());
  std::atomic<std::size_t> total = 0;
  std::mutex adding;
  tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*worker*/) {
    constexpr std::uint32_t kSubjectsPerClaim = 16;
    SpacedFilter filter(scan, table);
    std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
    for (std::uint32_t first = 0;
         total < most_pairs && (first = next.fetch_add(kSubjectsPerClaim)) < subjects.size();) {
      const std::size_t before = pairs.size();
      for (std::uint32_t s = first; s < std::min(first + kSubjectsPerClaim, subjects.size()); ++s) {
        for (const std::uint32_t query : filter.passing_queries(subjects[s])) pairs.emplace_back(query, s);
      }
      total += pairs.size() - before;
    }
    const std::scoped_lock lock(adding);
    for (const auto& [query, subject] : pairs) chosen[query].push_back(subject);
  });
  return chosen;
}

/// Scores each query against the subjects that `choose` gives for it.
void score_chosen(const ProteinScan& scan, const HostSlab& subjects,
                  const std::function<std::vector<std::uint32_t>(std::uint32_t)>& choose,
                  const PairSink& sink, ScanCounts& counts) {
  // Enough to keep 64 lanes full to nearly the end.
  constexpr std::size_t kSurvivorsPerTask = 2048;
  std::mutex delivering;
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(scan.queries.size()), [&](std::uint32_t q) {
    const ScanQuery& query = scan.queries[q];
    std::vector<std::uint32_t> chosen = choose(q);
    std::ranges::sort(chosen, std::greater{}, [&](std::uint32_t s) { return subjects[s].size(); });

    tbb::parallel_for(std::size_t{0}, chosen.size(), kSurvivorsPerTask, [&](std::size_t first) {
      const auto part = std::span(chosen).subspan(first, std::min(kSurvivorsPerTask, chosen.size() - first));
      std::vector<Letters> letters;
      for (const std::uint32_t s : part) letters.push_back(subjects[s]);
      const auto scores = score_subjects(query.profile, letters, scan.gaps);

      std::vector<ScoredPair> pairs;
      std::uint64_t cells = 0;
      for (std::size_t index = 0; index < part.size(); ++index) {
        cells += query.profile.size() * letters[index].size();
        if (scores[index] >= query.lowest_score) pairs.push_back({q, part[index], scores[index]});
      }
      const std::scoped_lock lock(delivering);
      counts.survivors += part.size();
      counts.scored_cells += cells;
      sink(pairs);
    });
  });
}

}  // namespace

ScanCounts scan_proteins(const ProteinScan& scan, const HostSlab& subjects, const PairSink& sink,
                         std::size_t most_pairs) {
  ScanCounts counts;
  Stopwatch watch;
  const auto score = [&](const auto& choose) {
    counts.filter_seconds += watch.lap();
    score_chosen(scan, subjects, choose, sink, counts);
    counts.score_seconds += watch.lap();
  };
  if (scan.seed_shapes > 0) {
    const SeedTable table(scan);
    for (std::atomic<std::uint32_t> next = 0; next < subjects.size();) {
      auto chosen = run_spaced_filter(scan, table, subjects, next, most_pairs);
      score([&](std::uint32_t q) { return std::move(chosen[q]); });
    }
    return counts;
  }
  const Survivors survivors = run_block_and_band_filters(scan, subjects);
  score([&](std::uint32_t q) {
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t s = 0; s < subjects.size(); ++s) {
      if (!scan.queries[q].filter_term || survivors.has(q, s)) chosen.push_back(s);
    }
    return chosen;
  });
  return counts;
}

}  // namespace shardblast::kernels::cpu
