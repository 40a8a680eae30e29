#include "database/letters.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace shardblast {
namespace {

std::uint64_t end_of(const RecordSpan& span) { return span.first_letter + span.length; }

/// Where each run of records starts that is worth reading as one, and then the end.
std::vector<std::size_t> group_neighbours(const std::vector<RecordSpan>& spans) {
  constexpr std::uint64_t kWidestGap = std::uint64_t{1} << 14;
  constexpr std::uint64_t kMostLetters = std::uint64_t{1} << 20;
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < spans.size(); ++at) {
    if (at == 0 || spans[at].first_letter > end_of(spans[at - 1]) + kWidestGap ||
        end_of(spans[at]) > spans[starts.back()].first_letter + kMostLetters)
      starts.push_back(at);
  }
  starts.push_back(spans.size());
  return starts;
}

}  // namespace

void read_letters(const Database& database, std::uint64_t first, std::span<Letter> letters) {
  database.for_each_part({first, letters.size()}, [&](const Database::Part& part) {
    part.volume.read_letters(part.chunk, part.span.first_letter,
                             letters.subspan(part.before, part.span.length));
  });
}

std::vector<Letter> read_letters(const Database& database, RecordSpan span) {
  std::vector<Letter> letters(span.length);
  read_letters(database, span.first_letter, letters);
  return letters;
}

std::vector<std::vector<Letter>> read_records(const Database& database,
                                              std::span<const std::uint64_t> ordinals) {
  const std::vector<RecordSpan> spans = database.spans_of(ordinals);
  const std::vector<std::size_t> starts = group_neighbours(spans);
  std::vector<std::vector<Letter>> records(spans.size());
  const auto read_group = [&](std::size_t group) {
    const std::size_t last = starts[group + 1] - 1;
    const std::uint64_t first = spans[starts[group]].first_letter;
    std::vector<Letter> all = read_letters(database, {first, end_of(spans[last]) - first});
    if (last == starts[group]) return records[last].swap(all);
    for (std::size_t at = starts[group]; at <= last; ++at) {
      const Letters own = Letters(all).subspan(spans[at].first_letter - first, spans[at].length);
      records[at].assign(own.begin(), own.end());
    }
  };
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, starts.size() - 1, read_group); });
  return records;
}

void read_packed_bases(const Database& database, std::int64_t first, std::span<std::uint8_t> packed) {
  const auto skipped = std::min<std::uint64_t>(first < 0 ? -first : 0, 4 * packed.size());
  std::uint64_t filled = skipped;
  std::ranges::fill(packed.first(divide_up<std::uint64_t>(skipped, 4)), 0);
  const RecordSpan span{static_cast<std::uint64_t>(std::max<std::int64_t>(first, 0)),
                        4 * packed.size() - skipped};
  database.for_each_part(span, [&](const Database::Part& part) {
    part.volume.read_bases(part.chunk, part.span, packed, filled);
    filled += part.span.length;
  });
  std::ranges::fill(packed.subspan(divide_up<std::uint64_t>(filled, 4)), 0);
}

}  // namespace shardblast
