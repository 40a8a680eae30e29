#pragma once

#include <optional>

#include "kernels/profile.hpp"
#include "kernels/spaced_filter/contract.hpp"

namespace shardblast::kernels::reference {

/// The best score without gaps, around the seeds that pass the first test. Nothing if there are none.
std::optional<int> spaced_score(const Profile& profile, Letters subject_letters, std::uint32_t shapes);

}  // namespace shardblast::kernels::reference
