#!/usr/bin/env bash
# Installs this checkout on every worker of a TPU pod, and starts, follows or stops a run there.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: launch/pod.sh [--dry-run] [--no-setup] [--detach] TPU_NAME ZONE l3|latent-tree COMMAND [FLAG ...]
       launch/pod.sh [--dry-run] TPU_NAME ZONE follow|stop

The first form starts a run and follows it. The run goes on if you press Ctrl-C or lose the connection.
  follow      print the latest run's log until it ends, then its results, and exit with its status
  stop        have it save and exit; after two minutes it is killed
  --dry-run   print the gcloud commands, and run none
  --no-setup  the workers have this checkout already
  --detach    return as soon as the run has started
CLOUDSDK_CORE_PROJECT picks the project, and POD_PYTHON the workers' Python. By default that is
python3.11, which is downloaded if they lack it.
END
  exit 2
}

# For the workers' shell: each word in single quotes.
quoted() {
  local word escaped="'\\''"
  for word; do printf "'%s' " "${word//\'/$escaped}"; done
}

tpu_vm() {
  set -- gcloud compute tpus tpu-vm "$@" "--zone=$zone" --worker=all
  if $dry_run; then quoted "$@" && echo; else "$@"; fi
}

on_workers() {
  tpu_vm ssh "$name" "--command=bash .latent-jax/source/launch/pod_worker.sh $(quoted "$@")"
}

set_up() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  tar -C "$(dirname "$0")/.." --exclude=__pycache__ -czf "$scratch/latent-jax.tar.gz" \
    pyproject.toml requirements.txt README.md LICENSE l3_jax launch pretrained_jax tree_jax
  tpu_vm scp "$scratch/latent-jax.tar.gz" "$name:"
  # The script comes straight from the archive, since it decides whether that may be unpacked.
  local script='"$(tar -xzOf latent-jax.tar.gz launch/pod_worker.sh)"'
  tpu_vm ssh "$name" "--command=bash -c $script pod_worker.sh $(quoted install "${POD_PYTHON:-}")"
}

dry_run=false setup=true follow=true
while [[ ${1:-} == -* ]]; do
  case $1 in
    --dry-run) dry_run=true ;;
    --no-setup) setup=false ;;
    --detach) follow=false ;;
    *) usage ;;
  esac
  shift
done
[[ $# -ge 3 ]] || usage
name=$1 zone=$2 action=$3
shift 3
# gcloud repeats a command after an SSH error. By this name a worker knows that it is the same one.
request=$(date -u +%Y%m%d-%H%M%S)-$$-$RANDOM

case $action in
  follow | stop)
    [[ $# -eq 0 ]] || usage
    on_workers "$action" "$request"
    ;;
  l3 | latent-tree)
    [[ $# -ge 1 ]] || usage
    if $setup; then set_up; fi
    on_workers start "$request" "$action" "$@" --distributed
    $dry_run || echo "started; it goes on without you. See: $0 $name $zone follow|stop" >&2
    if $follow; then on_workers follow; fi
    ;;
  *) usage ;;
esac
