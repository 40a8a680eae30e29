// Turns the filter's bits into lists. Everything is counted before it is written, so nothing can overflow.
#pragma once

#include <cstdint>

#include "kernels/cuda/smith_waterman.hpp"

namespace shardblast::kernels::cuda {

/// Class 0 holds the subjects longer than `top_edge`, and each further class has half the edge of the one
/// before.
inline constexpr std::uint32_t kLengthClasses = 4;

/// Writes a run for each query and class.
void count_survivors(const OrderedSubjects& subjects, SurvivorBits bits, std::uint32_t queries,
                     std::uint32_t top_edge, SurvivorRun* runs, const Stream& stream);

/// Writes the places of each run's subjects, in order.
void list_survivors(SurvivorBits bits, const ScoreRun* runs, std::uint32_t run_count, std::uint32_t* list,
                    const Stream& stream);

}  // namespace shardblast::kernels::cuda
