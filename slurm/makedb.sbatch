#!/bin/bash
# Arguments: OPTION... of makedb, which is one process with many threads.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

load_modules
"${shardblast[@]}" makedb "$@"
log "done"
