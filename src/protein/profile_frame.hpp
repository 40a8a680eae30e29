#pragma once

#include "kernels/profile.hpp"
#include "query/frame.hpp"
#include "query/reader.hpp"

namespace shardblast {

/// Gives a protein's frame the query's profile, if it has one.
void attach_profile(QueryFrame& frame, const Query& query, const ScoreMatrix& matrix);

inline ScoreRows scored_rows(const QueryFrame& frame, const ScoreMatrix& matrix) {
  return frame.profile == nullptr ? ScoreRows(&matrix) : ScoreRows(frame.profile->scores);
}

/// Those that find seeds and candidates.
inline ScoreRows masked_rows(const QueryFrame& frame, const ScoreMatrix& matrix) {
  return frame.masked_rows.empty() ? scored_rows(frame, matrix) : ScoreRows(frame.masked_rows);
}

}  // namespace shardblast
