#include "kernels/block_filter/reference.hpp"

#include <algorithm>
#include <iterator>
#include <vector>

namespace shardblast::kernels::reference {
namespace {

int window_score(const Profile& window, Letters subject) {
  std::vector<ByteRow> query(window.size());
  for (std::size_t at = 0; at < query.size(); ++at) query[at] = filter_row(window[at]);
  constexpr std::ptrdiff_t kStep = kBlock;
  int best = 0;
  // Each diagonal is its own chain of blocks.
  for (std::ptrdiff_t diagonal = -std::ssize(subject); diagonal < std::ssize(query); ++diagonal) {
    int h = 0;
    const std::ptrdiff_t end = std::min(std::ssize(subject), std::ssize(query) - diagonal);
    for (std::ptrdiff_t j = std::max<std::ptrdiff_t>(0, -diagonal); j < end; ++j) {
      h += query[j + diagonal].scores[kFoldedLetters[subject[j]]];
      if (j % kStep == kStep - 1 || j + 1 == end) {
        h = std::max(h, 0);
        best = std::max(best, h);
      }
    }
  }
  return best;
}

}  // namespace

int filter_score(const Profile& query, Letters subject) {
  const Windows query_windows(static_cast<std::uint32_t>(query.size()), kQueryWindow);
  const Windows subject_windows(static_cast<std::uint32_t>(subject.size()), kSubjectWindow);
  int best = 0;
  for (std::uint32_t q = 0; q < query_windows.count(); ++q) {
    for (std::uint32_t s = 0; s < subject_windows.count(); ++s) {
      best = std::max(best, window_score(query_windows.of(query, q), subject_windows.of(subject, s)));
    }
  }
  return best;
}

}  // namespace shardblast::kernels::reference
