# Shared by slurm/submit and the job scripts. Slurm runs a copy of a script from its spool folder, so submit
# tells jobs where this file is, in SHARDBLAST_SLURM, and the site's, in SHARDBLAST_SITE.
# shellcheck shell=bash
set -euo pipefail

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
      "$name") value=${2-} && return ;;
      "$name"=*) value=${1#*=} && return ;;
    esac
  done
  return 1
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
