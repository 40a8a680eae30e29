#include "nucleotide/shared_ends.hpp"

#include <algorithm>
#include <tuple>

namespace shardblast {

std::uint32_t settle_shared_ends(std::span<std::uint32_t> numbers,
                                 const std::function<const kernels::Segment&(std::uint32_t)>& segment_of,
                                 const Loses& loses) {
  using kernels::Segment;
  for (const SharedEnd end : {SharedEnd::kStart, SharedEnd::kEnd}) {
    if (numbers.size() < 2) break;
    const auto place_of = [&](const Segment& segment) {
      return end == SharedEnd::kStart
                 ? std::tuple(segment.strand, segment.query, segment.subject)
                 : std::tuple(segment.strand, segment.query_end(), segment.subject_end());
    };
    // Of equal scores, the longer wins a start, and the shorter an end.
    std::ranges::stable_sort(numbers, {}, [&](std::uint32_t number) {
      const Segment& segment = segment_of(number);
      const std::uint32_t flip = end == SharedEnd::kStart ? ~0U : 0U;
      return std::tuple(place_of(segment), -segment.score, segment.query_length ^ flip,
                        segment.subject_length ^ flip);
    });
    std::size_t kept = 1;
    for (const std::uint32_t number : numbers.subspan(1)) {
      const Segment& winner = segment_of(numbers[kept - 1]);
      if (place_of(winner) != place_of(segment_of(number))) {
        numbers[kept++] = number;
      } else if (loses) {
        loses(number, winner, end);
      }
    }
    numbers = numbers.first(kept);
  }
  return static_cast<std::uint32_t>(numbers.size());
}

}  // namespace shardblast
