// BLAST+'s rule for alignments of one pair that start, or end, at the same place: the best stays whole.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "kernels/dna/rules.hpp"

namespace shardblast {

enum class SharedEnd { kStart, kEnd };

/// `segments[number]` loses to `winner`, with which it shares that end.
using Loses = std::function<void(std::uint32_t number, const kernels::Segment& winner, SharedEnd end)>;

/// `numbers` names some of the segments. Moves those that lose to no other to its front, and returns their
/// count.
std::uint32_t settle_shared_ends(std::span<std::uint32_t> numbers,
                                 const std::function<const kernels::Segment&(std::uint32_t)>& segment_of,
                                 const Loses& loses = {});

}  // namespace shardblast
