#!/bin/bash
# Arguments: OPTION... of serve. One server on all the nodes, until the job ends. It prints its address.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

load_modules
prepare_step serve "$@"
log "loading on $SLURM_JOB_NODELIST; the first node prints its address when it is ready"
exec "${step[@]}"
