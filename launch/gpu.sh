#!/usr/bin/env bash
# Everything that we measure on a GPU, in calls of under ten minutes.
set -uo pipefail

usage() {
  cat >&2 <<'END'
usage: launch/gpu.sh FOLDER [tests] [bench] [profile] [fill] [train]

Runs these stages, by default all, and keeps a log of each job in FOLDER. Call it again to go on.
Remove a job's .status file to repeat it. The exit status is 1 if a job has failed.
  LIMIT=540       seconds for one call; a job gets 30 more to save
  PYTHON=python3  one that has the requirements
  PRESET=paper    `smoke` tries the script itself
  L3_CORPUS       the path of corpus.json; without it, strings are generated
END
  exit 2
}

[[ $# -ge 1 && $1 != -* ]] || usage
stages=("${@:2}")
[[ $# -gt 1 ]] || stages=(tests bench profile fill train)
for stage in "${stages[@]}"; do [[ $stage =~ ^(tests|bench|profile|fill|train)$ ]] || usage; done
mkdir -p "$1" && folder=$(cd "$1" && pwd) || exit 2
[[ -z ${L3_CORPUS:-} ]] || L3_CORPUS=$(realpath "$L3_CORPUS") # the tests read it too
strings=--data=${L3_CORPUS:-generated}
cd "$(dirname "$0")/.." || exit 2
limit=${LIMIT:-540} python=${PYTHON:-python3} preset=${PRESET:-paper}
fresh=true failed=0
export PYTHONUNBUFFERED=1 XLA_PYTHON_CLIENT_PREALLOCATE=false # the tests' processes share the card

# attempt NAME SHARE COMMAND...: in 1/SHARE of the time left. It fails if the job is unfinished.
attempt() {
  local name=$1 seconds=$(((limit - SECONDS) / $2)) status
  shift 2
  if [[ ! -e $folder/$name.status ]]; then
    ((seconds > 0)) || { echo "$name: not started; call again" && return 1; }
    timeout --kill-after=30 "$seconds" "$@" >"$folder/$name.log" 2>&1
    status=$?
    if ((status == 124 || status == 137)) && { [[ $name == train-* ]] || ! $fresh; }; then
      echo "$name: out of time; call again"
      return 1
    fi
    # Any other job starts anew, so one that had a whole call to itself would never end.
    echo "$status" >"$folder/$name.status"
    fresh=false
  fi
  status=$(<"$folder/$name.status")
  if ((status)); then failed=1 && echo "$name: FAILED with $status"; else echo "$name: done"; fi
}

job() {
  attempt "$1" 1 "${@:2}" || exit "$failed"
}

stage_tests() {
  # The expected values are exact, and a resumed run must end with the same bits.
  local pytest=(env JAX_DEFAULT_MATMUL_PRECISION=highest
    "XLA_FLAGS=${XLA_FLAGS:-} --xla_gpu_deterministic_ops=true"
    "$python" -m pytest -q --numprocesses=auto --maxprocesses=8 --dist=loadfile)
  job tests-cores "${pytest[@]}" --ignore=tests/launch
  job tests-launch "${pytest[@]}" tests/launch
}

stage_bench() {
  job bench-l3 "$python" -m launch.l3 bench "--config=strings/$preset" "$strings"
  local tree=("$python" -m launch.tree bench "--config=listops/$preset")
  job bench-tree "${tree[@]}" --rival_lengths=
  job bench-rivals "${tree[@]}" --train_lengths= --parse_lengths=
}

# Each setting is a candidate for tuning.
stage_profile() {
  local setting
  for setting in precision=default precision=bfloat16 eval_batch_size=1; do
    job "profile-strings-$setting" "$python" -m launch.l3 profile "--config=strings/$preset" \
      --config.data.val_tasks=32 "--config.$setting" "--out=$folder/traces/strings-$setting"
  done
  for setting in precision=default precision=bfloat16 batch_size=256; do
    job "profile-listops-$setting" "$python" -m launch.tree profile "--config=listops/$preset" \
      --config.data.val_size=128 "--config.$setting" "--out=$folder/traces/listops-$setting"
  done
}

# What several steps in a call, and several seeds at once, gain over one of each.
stage_fill() {
  local task setting command
  for task in strings navigation listops; do
    command=(launch.l3 profile --config.data.val_tasks=8)
    [[ $task != listops ]] || command=(launch.tree profile --config.data.val_size=8)
    for setting in 1,1 1,0 8,0 32,0; do # seeds, and steps: 0 lets the device choose
      job "fill-$task-$setting" "$python" -m "${command[@]}" "--config=$task/$preset" \
        --config.steps=1000 --timed_steps=200 "--seeds_at_once=${setting%,*}" \
        "--steps_per_call=${setting#*,}" "--out=$folder/traces/fill-$task-$setting"
    done
  done
}

stage_train() {
  attempt train-strings 2 "$python" -m launch.l3 train "--config=strings/$preset" "$strings" \
    "--workdir=$folder/strings"
  attempt train-listops 1 "$python" -m launch.tree train "--config=listops/$preset" \
    "--workdir=$folder/listops"
}

"$python" -c 'import jax; print("JAX", jax.__version__, "on", jax.devices()[0].device_kind)' |
  tee "$folder/device.log" || exit 2
for stage in "${stages[@]}"; do "stage_$stage"; done
exit "$failed"
