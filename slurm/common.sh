# Shared by slurm/submit and the job scripts. Slurm runs a copy of a script from its spool folder, so submit
# tells jobs where this file is, in SHARDBLAST_SLURM, and the site's, in SHARDBLAST_SITE.
# shellcheck shell=bash
set -euo pipefail

# The tree, which PMIx barriers use by default, lets a node through before the others have arrived (Slurm 22.05).
# Its first message can then crash a rank that is still in MPI_Init.
export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}

# shellcheck source=../config/sites/generic.sh
source "$SHARDBLAST_SLURM/../config/sites/generic.sh"
# shellcheck source=/dev/null
source "$SHARDBLAST_SITE"

log() { printf '%(%F %T)T job %s: %s\n' -1 "$SLURM_JOB_ID" "$*" >&2; }

# find_option NAME WORD... succeeds if the words have the option, and leaves its value in $value.
# shellcheck disable=SC2034
find_option() {
  local name=$1
  while shift && (($# > 0)); do
    case $1 in
      "$name" | -"$name") value=${2-} && return ;;
      "$name"=* | -"$name"=*) value=${1#*=} && return ;;
    esac
  done
  return 1
}

# config_values NAME WORD... prints the values that the words' -config file gives to names like NAME, a pattern.
config_values() {
  local value
  find_option -config "${@:2}" && [[ -f $value ]] || return 0
  gzip -dcf -- "$value" | tr '\r' '\n' |
    sed -nE "s/#.*//; s/^[^a-z]*$1\s*=\s*(.*\S)\s*$/\1/; T; s/^([\"'])(.*)\1$/\2/; p"
}

# is_input FILE WORD... succeeds if a search with these words may read the file. It is for a file that shardblast
# does not write itself, and so cannot guard.
is_input() {
  local file=$1 word folder words folders
  [[ -f $file ]] || return 1
  # Any file of any database, wherever it is looked for, is HDF5.
  ! cmp -s -n 4 -- "$file" <(printf '\211HDF') || return 0
  mapfile -t words < <(config_values '[a-z_]+' "${@:2}")
  IFS=: read -ra folders <<<"${BLASTDB-}"
  for word in "${@:2}" "${words[@]}"; do
    [[ $word != -*=* ]] || word=${word#*=}
    [[ ! $word -ef $file ]] || return 0
    folders+=("$word" "$(dirname -- "$word")")
  done
  for folder in "${folders[@]}"; do
    for word in nodes names merged; do
      [[ ! $folder/$word.dmp -ef $file ]] || return 0
    done
  done
  return 1
}

# Only a folder with this file in it is a job's to remove.
made_here=.made-by-slurm-submit

make_folder() {
  if mkdir -- "$1" 2>/dev/null; then : >"$1/$made_here"; fi
}

# Leaves whatever else has been put in it.
remove_folder() {
  [[ -f $1/$made_here ]] || return 0
  rm -- "$1/$made_here"
  rmdir --ignore-fail-on-non-empty -- "$1"
}

remove_checkpoint() {
  rm -f -- "$1/shardblast-state.json" "$1/shardblast-hits"
  remove_folder "$1"
}

load_modules() {
  ((${#modules[@]} > 0)) || return 0
  set +u # module systems read unset variables
  module load "${modules[@]}"
  set -u
}

# prepare_step PROGRAM OPTION... sets $step to the command line of a search.
prepare_step() {
  # Slurm 22.05 to 23.02 do not pass --cpus-per-task on from sbatch.
  step=(srun --kill-on-bad-exit --input=none -c "$SLURM_CPUS_PER_TASK" ${mpi:+"--mpi=$mpi"} "${srun_options[@]}"
    "${shardblast[@]}" "$@")
  # A job that holds GPUs fails rather than leave them idle.
  ((gpus_per_node == 0)) || find_option -device "$@" || [[ -n $(config_values device "$@") ]] || step+=(-device gpu)
  [[ -z $gpu_map ]] || find_option -gpu_map "$@" || step+=(-gpu_map "$gpu_map")
  [[ -z $stage_dir ]] || find_option -stage_dir "$@" || step+=(-stage_dir "$stage_dir")
}

version_of() { stat -L -c '%i %y' -- "$1" 2>/dev/null || true; }

# require_written FILE [EARLIER_VERSION], because srun can exit with 0 when no task could be launched.
require_written() {
  [[ $(version_of "$1") == "${2-}" ]] || return 0
  log "failed: srun ended, but $1 was not written"
  exit 1
}

requeue() {
  if ((${SLURM_RESTART_COUNT:-0} >= max_requeues)); then
    log "not requeued: max_requeues is $max_requeues; submit the same command to go on"
    exit 75
  fi
  # One task of an array has the array's own id, which would requeue them all.
  local job=$SLURM_JOB_ID
  [[ -z ${SLURM_ARRAY_TASK_ID-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  log "requeueing"
  scontrol requeue "$job" || log "not requeued: submit the same command to go on"
  exit 75
}

# search_or_requeue PROGRAM OPTION... returns only if the search, which must have a -checkpoint, is complete.
search_or_requeue() {
  local signalled=0 deadline='' status=0 pid result earlier
  trap 'signalled=1' USR1
  find_option -out "$@"
  result=$value earlier=$(version_of "$value")
  load_modules
  prepare_step "$@"
  log "start $((${SLURM_RESTART_COUNT:-0} + 1)), on $SLURM_JOB_NODELIST"
  "${step[@]}" &
  pid=$!
  while sleep 1 && kill -0 "$pid" 2>/dev/null; do
    ((signalled)) || continue
    if [[ -z $deadline ]]; then
      deadline=$((SECONDS + stop_seconds))
      kill -USR1 "$pid" || true # srun passes it on to every rank
      log "time is nearly up: stopping after the running batch"
    elif ((SECONDS >= deadline)); then
      # Slurm does not requeue a job that reaches its limit, and the finished batches are already safe.
      log "the batch is not done after $stop_seconds s, and will be searched again"
      requeue
    fi
  done
  wait "$pid" || status=$?
  # A stop can also end in a kill: of a rank that has no handler yet, or is slower to exit than the others.
  if ((status == 75 || (signalled && status > 128))); then requeue; fi
  if ((status != 0)); then
    log "failed with status $status"
    exit "$status"
  fi
  require_written "$result" "$earlier"
}
