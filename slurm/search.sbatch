#!/bin/bash
# Arguments: PROGRAM OPTION... One search on all the nodes, requeued until it is complete.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

if find_option -checkpoint "$@"; then
  search_or_requeue "$@"
else
  find_option -out "$@"
  checkpoint=$value.checkpoint
  make_folder "$checkpoint"
  search_or_requeue "$@" -checkpoint "$checkpoint"
  remove_checkpoint "$checkpoint"
fi
log "done"
