#!/usr/bin/env bash
# What pod.sh runs on each worker, in its home folder. Every action is safe to repeat.
set -euo pipefail

root=$PWD/.latent-jax
latest=$root/runs/latest # a link to a folder with the run's log, results, pid and exit status
seconds_to_save=${POD_SECONDS_TO_SAVE:-120}

fail() {
  echo "pod.sh: error: $HOSTNAME: $1" >&2
  exit 2
}

# A run holds this lock while it lives. Unlike a pid, a lock is never stale after a restart.
ends_within() {
  flock --shared --timeout "$1" "$root/running.lock" true
}

# Waits for any other action, such as one whose connection has been lost, and holds file 8.
take_turn() {
  mkdir -p "$root/runs"
  exec 8>"$root/turn.lock"
  flock 8
}

refuse_if_running() {
  ends_within 0 || fail "a run is still going; follow it or stop it first"
}

make_environment() {
  local python=$1
  if [[ -n $python ]]; then
    "$python" -m venv venv
  elif ! python3.11 -m venv venv 2>/dev/null; then
    # TPU images come with Python 3.10. uv fetches a newer one, and needs no root.
    python3 -m pip install --quiet --upgrade --target=uv uv
    rm -rf venv
    uv/bin/uv venv --quiet --seed --python=3.11 venv
  fi
}

do_install() {
  take_turn
  refuse_if_running
  cd "$root"
  rm -rf source && mkdir source
  tar -xzf ../latent-jax.tar.gz -C source
  if [[ -n $1 ]] || ! venv/bin/pip --version >/dev/null 2>&1; then make_environment "$1"; fi
  venv/bin/pip install --quiet -c source/requirements.txt './source[tpu]'
}

do_start() {
  local run=$root/runs/$1
  trap '' HUP # for the run too, which inherits it
  take_turn
  [[ ! -d $run ]] || return 0
  refuse_if_running
  exec 9>"$root/running.lock"
  flock 9
  mkdir "$run"
  ln -sfn "$1" "$latest"
  setsid --fork bash "$0" supervise "$run" "${@:2}" </dev/null >"$run/results" 2>"$run/log"
  # setsid returns before its child has left this session, whose end would still kill the run.
  for _ in {1..600}; do
    [[ ! -s $run/pid ]] || return 0
    sleep 0.05
  done
  fail "the run did not start: $(<"$run/log")"
}

do_supervise() {
  local run=$1 program=$2 status=0
  "$root/venv/bin/$program" "${@:3}" 8>&- &
  echo $! >"$run/pid"
  exec 8>&- # only now can `stop` have its turn
  wait $! || status=$?
  echo "$status" >"$run/status"
}

do_follow() {
  [[ -d $latest ]] || fail "no run has been started"
  local run
  run=$(realpath "$latest")
  flock --shared "$root/running.lock" true &
  tail --lines=+1 --follow --sleep-interval=0.2 --pid=$! "$run/log" >&2
  cat "$run/results"
  [[ -s $run/status ]] || fail "the run was cut off, perhaps by a restart. Start it again to resume"
  exit "$(<"$run/status")"
}

do_stop() {
  take_turn
  if ends_within 0; then
    echo "$HOSTNAME: no run is going" >&2
    return
  fi
  local pid
  pid=$(<"$latest/pid")
  # A second signal would end the run before it has saved.
  if mkdir "$latest/stop-$1" 2>/dev/null; then kill -TERM "$pid" 2>/dev/null || true; fi
  if ! ends_within "$seconds_to_save"; then
    echo "$HOSTNAME: killing the run, which has not exited in $seconds_to_save s" >&2
    kill -KILL "$pid"
    ends_within 60 || fail "the run is still going"
  fi
}

"do_$1" "${@:2}"
