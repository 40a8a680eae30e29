#!/bin/bash
# Arguments: OUT PARTS PROGRAM OPTION... Task I of an array searches part I of the queries into OUT.parts/I.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

part=$1.parts/$SLURM_ARRAY_TASK_ID parts=$2
make_folder "$1.parts"
make_folder "$part.checkpoint"
shift 2
# The checkpoint stays, so that an array submitted again does not repeat the parts that it finished.
search_or_requeue "$@" -query_part "$SLURM_ARRAY_TASK_ID/$parts" -out "$part" -checkpoint "$part.checkpoint"
log "done"
