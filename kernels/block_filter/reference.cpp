#include "kernels/block_filter/reference.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

#include "kernels/band_filter/contract.hpp"

namespace shardblast::kernels::reference {

std::vector<int> stripe_scores(const Profile& window, Letters subject) {
  std::vector<ByteRow> query(window.size());
  for (std::size_t at = 0; at < query.size(); ++at) query[at] = filter_row(window[at]);
  constexpr std::ptrdiff_t kStep = kBlock;
  std::vector<int> best(divide_up<std::size_t>(query.size() + kBlock - 1, kStripe));
  // Each diagonal is its own chain of blocks.
  for (std::ptrdiff_t diagonal = -std::ssize(subject); diagonal < std::ssize(query); ++diagonal) {
    int h = 0;
    const std::ptrdiff_t end = std::min(std::ssize(subject), std::ssize(query) - diagonal);
    for (std::ptrdiff_t j = std::max<std::ptrdiff_t>(0, -diagonal); j < end; ++j) {
      h += query[j + diagonal].scores[kFoldedLetters[subject[j]]];
      if (j % kStep == kStep - 1 || j + 1 == end) {
        h = std::max(h, 0);
        int& top = best[(j / kStep * kStep + kStep - 1 + diagonal) / kStripe];
        top = std::max(top, h);
      }
    }
  }
  return best;
}

int filter_score(const Profile& query, Letters subject) {
  const Windows query_windows(static_cast<std::uint32_t>(query.size()), kQueryWindow);
  const Windows subject_windows(static_cast<std::uint32_t>(subject.size()), kSubjectWindow);
  int best = 0;
  for (std::uint32_t q = 0; q < query_windows.count(); ++q) {
    for (std::uint32_t s = 0; s < subject_windows.count(); ++s) {
      best = std::max(
          best, std::ranges::max(stripe_scores(query_windows.of(query, q), subject_windows.of(subject, s))));
    }
  }
  return best;
}

}  // namespace shardblast::kernels::reference
