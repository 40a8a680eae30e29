#include "protein/profile_frame.hpp"

namespace shardblast {

void attach_profile(QueryFrame& frame, const Query& query, const ScoreMatrix& matrix) {
  if (query.profile.empty()) return;
  frame.profile = &query.profile;
  if (frame.masked == frame.real) return;
  frame.masked_rows = query.profile.scores;
  for (std::size_t at = 0; at < frame.real.size(); ++at) {
    if (frame.masked[at] != frame.real[at]) frame.masked_rows[at] = matrix[frame.masked[at]];
  }
}

}  // namespace shardblast
