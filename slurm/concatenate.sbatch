#!/bin/bash
# Arguments: OUT PARTS PROGRAM OPTION... Joins the parts of an array into OUT, and removes them.
# shellcheck source=common.sh
source "${SHARDBLAST_SLURM:?submit this job with slurm/submit}/common.sh"

out=$1 parts=$2
shift 2
if is_input "$out" "$@"; then
  log "failed: $out is an input of this search; the parts stay in $out.parts"
  exit 1
fi

# As in a search: a new file appears whole, and one that exists is written into once the text is whole.
whole=$out.parts/whole.$SLURM_JOB_ID.partial
trap 'rm -f -- "$whole"' EXIT
for ((part = 1; part <= parts; part++)); do cat -- "$out.parts/$part"; done >"$whole"
if [[ -e $out ]]; then
  cat -- "$whole" >"$out"
  sync -- "$out"
  rm -- "$whole"
else
  sync -- "$whole"
  mv -T -- "$whole" "$(realpath -m -- "$out")"
fi

for ((part = 1; part <= parts; part++)); do
  rm -f -- "$out.parts/$part" "$out.parts/$part".????????.partial
  remove_checkpoint "$out.parts/$part.checkpoint"
done
remove_folder "$out.parts"
log "done"
