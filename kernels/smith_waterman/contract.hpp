// Smith-Waterman with affine gaps (Gotoh, 1982): exact for any lengths.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "kernels/profile.hpp"

namespace shardblast::kernels {

/// The best local alignment's score, and the letters of each sequence up to and including its last pair.
/// Of equal ends, the one earliest in the subject, and then in the query.
struct LocalEnd {
  std::int32_t score = 0;
  std::uint32_t query_end = 0;
  std::uint32_t subject_end = 0;
  bool operator==(const LocalEnd&) const = default;
};

inline constexpr std::int32_t kNoKnownScore = std::numeric_limits<std::int32_t>::max();

namespace reference {
LocalEnd find_local_end(const Profile& query, Letters subject, GapCosts gaps);
}  // namespace reference

namespace cpu {
/// A caller that knows the best score passes it, and the search stops where it is reached.
LocalEnd find_local_end(const Profile& query, Letters subject, GapCosts gaps,
                        std::int32_t known_score = kNoKnownScore);
/// The score alone, against each subject; fastest with the longest first. The query is as in a ScanQuery.
std::vector<std::int32_t> score_subjects(const Profile& query, std::span<const Letters> subjects,
                                         GapCosts gaps);
}  // namespace cpu

}  // namespace shardblast::kernels
