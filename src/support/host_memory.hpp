#pragma once

#include <cstdint>
#include <filesystem>

namespace shardblast {

/// The host's memory, or less if a cgroup of this process, such as a Slurm job's, has a limit. `root` is "/"
/// except in tests.
std::uint64_t host_memory_limit(const std::filesystem::path& root = "/");

}  // namespace shardblast
