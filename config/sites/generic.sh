# Every site setting, with its default. A site's own file is read after this one, and sets only what differs.
# Both are read at submission, and again on the job's first node.
# shellcheck shell=bash disable=SC2034

partition= # empty for Slurm's default, as is the account
account=
gpus_per_node=4  # one rank each; 0 for nodes without GPUs, which get one rank
cores_per_node=32 # as Slurm counts CPUs; a node's ranks share them equally
sbatch_options=()
srun_options=()

mpi=pmix # srun --mpi=; empty for the site's default
modules=()
shardblast=("${SHARDBLAST:-shardblast}") # the command, with a container's in front if there is one
gpu_map=   # -gpu_map
stage_dir= # -stage_dir; must exist on every node

signal_seconds=600 # a search is asked to stop this long before its time limit,
stop_seconds=480   # and is requeued after this long even if its batch is not done
max_requeues=20    # ends a search that makes no headway
