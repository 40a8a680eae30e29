#include "database/hdf5/run_table.hpp"

#include <algorithm>

#include "database/base_packing.hpp"

namespace shardblast {
namespace {

constexpr std::uint64_t kRunsPerMark = 128;
constexpr std::uint64_t kRunsAtOnce = 128 * kRunsPerMark;

}  // namespace

const RunTable::Guide& RunTable::guide(std::size_t chunk) const {
  return guides_.at(chunk).get([&] {
    Guide made{.runs = arrays_.bytes(chunk, array_) / sizeof(StoredRun)};
    for (std::uint64_t number = 0; number < made.runs;) {
      for (const StoredRun& run :
           arrays_.values<StoredRun>(chunk, array_, number, std::min(kRunsAtOnce, made.runs - number))) {
        if (number++ % kRunsPerMark == 0) made.marks.push_back({run.start, made.covered});
        made.covered += run.length;
      }
    }
    return made;
  });
}

void RunTable::for_each_run(std::size_t chunk, RecordSpan span,
                            const std::function<void(const LetterRun&)>& visit) const {
  const Guide& own = guide(chunk);
  const std::uint64_t end = span.first_letter + span.length;
  const auto marks_before = [&](std::uint64_t letter) {
    return static_cast<std::uint64_t>(std::ranges::lower_bound(own.marks, letter, {}, &Mark::start) -
                                      own.marks.begin());
  };
  const std::uint64_t stop = std::min(marks_before(end) * kRunsPerMark, own.runs);
  const std::uint64_t first_mark = std::max<std::uint64_t>(marks_before(span.first_letter + 1), 1) - 1;
  for (std::uint64_t number = first_mark * kRunsPerMark; number < stop; number += kRunsAtOnce) {
    for (const StoredRun& run :
         arrays_.values<StoredRun>(chunk, array_, number, std::min(kRunsAtOnce, stop - number))) {
      const std::uint64_t from = std::max<std::uint64_t>(run.start, span.first_letter);
      const std::uint64_t to = std::min(std::uint64_t{run.start} + run.length, end);
      if (from < to) visit({from, to - from, static_cast<Letter>(run.code)});
    }
  }
}

std::uint64_t RunTable::covered_before(std::size_t chunk, std::uint64_t letter) const {
  const std::vector<Mark>& marks = guide(chunk).marks;
  const auto after = std::ranges::lower_bound(marks, letter, {}, &Mark::start);
  if (after == marks.begin()) return 0;
  const Mark& mark = *(after - 1);
  std::uint64_t count = mark.covered_before;
  for_each_run(chunk, {mark.start, letter - mark.start}, [&](const LetterRun& run) { count += run.length; });
  return count;
}

}  // namespace shardblast
