#pragma once

#include <memory>

#include "kernels/dna/host_sides.hpp"

namespace shardblast::kernels {

/// For a HostSlab.
std::unique_ptr<DnaSearch> make_host_dna_search(HostForm form);

}  // namespace shardblast::kernels
