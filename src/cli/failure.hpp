#pragma once

#include "cluster/world.hpp"

namespace shardblast::cli {

inline constexpr int kUnknownFault = 255;
/// EX_TEMPFAIL: the search stopped at SIGUSR1, and can go on from its checkpoint.
inline constexpr int kStopped = 75;

/// Reports the exception in flight and returns its exit status. A job of several ranks ends here, with one
/// message however many have failed.
int report_failure(World* world);

}  // namespace shardblast::cli
