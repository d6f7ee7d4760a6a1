#!/usr/bin/env bash
# Installs this checkout on every worker of a TPU pod, and runs one command on all of them.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: launch/pod.sh [--dry-run] [--no-setup] TPU_NAME ZONE l3|latent-tree COMMAND [FLAG ...]

  --dry-run   print the gcloud commands, and run none
  --no-setup  the workers have this checkout already
CLOUDSDK_CORE_PROJECT picks the project, and POD_PYTHON the workers' Python (default: python3.11).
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

dry_run=false setup=true
while [[ ${1:-} == -* ]]; do
  case $1 in
    --dry-run) dry_run=true ;;
    --no-setup) setup=false ;;
    *) usage ;;
  esac
  shift
done
[[ $# -ge 4 && ($3 == l3 || $3 == latent-tree) ]] || usage
name=$1 zone=$2 program=$3
shift 3

if $setup; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  tar -C "$(dirname "$0")/.." --exclude=__pycache__ -czf "$scratch/latent-jax.tar.gz" \
    pyproject.toml requirements.txt README.md LICENSE l3_jax launch tree_jax
  tpu_vm scp "$scratch/latent-jax.tar.gz" "$name:"
  tpu_vm ssh "$name" "--command=set -e
rm -rf .latent-jax/source && mkdir -p .latent-jax/source && cd .latent-jax
tar -xzf ../latent-jax.tar.gz -C source
$(quoted "${POD_PYTHON:-python3.11}")-m venv venv
venv/bin/pip install --quiet -c source/requirements.txt './source[tpu]'"
fi
tpu_vm ssh "$name" "--command=exec .latent-jax/venv/bin/$program $(quoted "$@" --distributed)"
