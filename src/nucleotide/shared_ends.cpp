#include "nucleotide/shared_ends.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <array>
#include <vector>

namespace shardblast {
namespace {

struct Entry {
  std::array<std::uint64_t, 2> place;
  std::array<std::uint64_t, 2> order;
  std::uint32_t number;
  auto operator<=>(const Entry&) const = default;
};

/// Of equal scores, the longer wins a start, the shorter an end, and then the earlier.
Entry entry_of(const kernels::Segment& segment, SharedEnd end, std::uint32_t at, std::uint32_t number) {
  const auto both = [](std::uint64_t high, std::uint32_t low) { return high << 32 | low; };
  const bool is_start = end == SharedEnd::kStart;
  const std::uint32_t flip = is_start ? ~0U : 0U;
  return {{both(segment.strand, is_start ? segment.query : segment.query_end()),
           is_start ? segment.subject : segment.subject_end()},
          {both(std::int64_t{INT32_MAX} - segment.score, segment.query_length ^ flip),
           both(segment.subject_length ^ flip, at)},
          number};
}

}  // namespace

std::uint32_t settle_shared_ends(std::span<std::uint32_t> numbers,
                                 const std::function<const kernels::Segment&(std::uint32_t)>& segment_of,
                                 const Loses& loses) {
  std::vector<Entry> entries;
  for (const SharedEnd end : {SharedEnd::kStart, SharedEnd::kEnd}) {
    if (numbers.size() < 2) break;
    entries.resize(numbers.size());
    for (std::uint32_t at = 0; at < numbers.size(); ++at)
      entries[at] = entry_of(segment_of(numbers[at]), end, at, numbers[at]);
    tbb::parallel_sort(entries);
    std::size_t kept = 0;
    for (const Entry* winner = nullptr; const Entry& entry : entries) {
      if (winner == nullptr || winner->place != entry.place) {
        winner = &entry;
        numbers[kept++] = entry.number;
      } else if (loses) {
        loses(entry.number, segment_of(winner->number), end);
      }
    }
    numbers = numbers.first(kept);
  }
  return static_cast<std::uint32_t>(numbers.size());
}

}  // namespace shardblast
