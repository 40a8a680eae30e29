#include "kernels/smith_waterman/contract.hpp"

#include <algorithm>
#include <vector>

namespace shardblast::kernels::reference {

LocalEnd find_local_end(const Profile& query, Letters subject, GapCosts gaps) {
  LocalEnd best;
  std::vector<std::int32_t> scores(query.size());
  std::vector<std::int32_t> subject_gaps(query.size());
  for (std::uint32_t j = 0; j < subject.size(); ++j) {
    std::int32_t diagonal = 0;
    std::int32_t query_gap = 0;
    for (std::uint32_t i = 0; i < query.size(); ++i) {
      subject_gaps[i] = std::max(subject_gaps[i] - gaps.extend, scores[i] - gaps.first());
      const std::int32_t score = std::max({0, diagonal + query[i][subject[j]], subject_gaps[i], query_gap});
      query_gap = std::max(query_gap - gaps.extend, score - gaps.first());
      diagonal = scores[i];
      scores[i] = score;
      if (score > best.score) best = {score, i + 1, j + 1};
    }
  }
  return best;
}

}  // namespace shardblast::kernels::reference
