// How much of a query its alignments cover.
#pragma once

#include <cstdint>

#include "shardblast/results.hpp"

namespace shardblast {

std::uint64_t covered_letters(const Hsp& hsp);
std::uint64_t covered_letters(const Hit& hit);
/// Each base of the subject counts only in the best HSP that has it. Needs aligned rows.
std::uint64_t uniquely_covered_bases(const Hit& hit);

}  // namespace shardblast
