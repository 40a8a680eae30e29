#!/bin/bash
# Arguments: OUT PARTS. Joins the parts of an array into OUT, and removes them.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

out=$1 parts=$2
# The result appears whole or not at all.
for ((part = 1; part <= parts; part++)); do cat -- "$out.parts/$part"; done >"$out.parts/all"
sync -- "$out.parts/all"
mv -T -- "$out.parts/all" "$out"
rm -r -- "$out.parts"
log "done"
