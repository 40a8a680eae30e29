#!/bin/bash
# Arguments: FOLDER REPEATS PROGRAM OPTION... One point of a scaling sweep: a report in FOLDER for each repeat.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

point=$1/ranks-$SLURM_NTASKS repeats=$2
shift 2
load_modules
# Where Slurm binds no cores, a few ranks would share out the whole node's.
find_option -num_threads "$@" || set -- "$@" -num_threads "$SLURM_CPUS_PER_TASK"
for ((repeat = 1; repeat <= repeats; repeat++)); do
  log "$SLURM_NTASKS ranks, run $repeat of $repeats"
  # A real file, because writing the result is part of the time.
  prepare_step "$@" -out "$point.out" -report "$point-run-$repeat.json"
  "${step[@]}"
  require_written "$point-run-$repeat.json"
done
log "done"
