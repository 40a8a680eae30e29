// What mpirun, srun and their like tell a process through its environment.
#pragma once

#include <optional>

namespace shardblast {

/// How many processes were started together with this one: 1 without a launcher, and nothing if the
/// launcher does not say.
std::optional<int> launched_ranks();

/// Whether this process belongs to a Slurm job that has GPUs on this host, which the user has not hidden.
bool slurm_gave_gpus();

}  // namespace shardblast
