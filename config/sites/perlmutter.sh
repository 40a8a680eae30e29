# NERSC Perlmutter's nodes of four A100s. UNTESTED: it follows WarpX's job script for that machine.
# shellcheck shell=bash disable=SC2034

account= # yours, as PROJECT_g; or pass --account to slurm/submit
gpus_per_node=4
cores_per_node=128 # 64 cores; Slurm counts their hardware threads
sbatch_options=(--constraint=gpu --qos=regular --exclusive)
srun_options=(--cpu-bind=cores)

mpi=       # build with the site's MPI, which srun starts by default
modules=() # those that you built with; NCCL needs the site's aws-ofi-nccl plug-in
gpu_map=3,2,1,0 # the GPUs are numbered against the order of the cores
