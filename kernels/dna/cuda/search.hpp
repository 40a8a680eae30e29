#pragma once

#include <memory>

#include "kernels/common/cuda/runtime.hpp"
#include "kernels/dna/contract.hpp"

namespace shardblast::kernels::cuda {

/// For a DeviceSlab. Besides the queries, their table and the notes, it takes up to `scratch_bytes`.
std::unique_ptr<DnaSearch> make_dna_search(const Gpu& gpu, std::uint64_t scratch_bytes);

}  // namespace shardblast::kernels::cuda
