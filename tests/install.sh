#!/usr/bin/env bash
# Installs the last commit as a stranger would, from a wheel and from a git URL, and uses it.
# usage: tests/install.sh PYTHON ...
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export XDG_CACHE_HOME=$scratch/cache
cp -r "$checkout/examples" .

for python in "$@"; do
  for source in wheel git; do
    rm -rf venv runs
    "$python" -m venv venv
    package="git+file://${checkout// /%20}"
    if [[ $source == wheel ]]; then
      venv/bin/pip wheel --quiet --no-deps --wheel-dir=dist "$package"
      package=$(echo dist/*.whl)
    fi
    venv/bin/pip install --quiet "$package"
    venv/bin/l3 infer --model=edits examples/people.csv | grep 'NOETHER Mar 1882'
    venv/bin/l3 infer --model=strings examples/word_pairs.csv | grep 'river  -> shiver'
    venv/bin/l3 infer --model=shapes examples/shapes/example_*.png | grep 'Description: .*cross'
    venv/bin/l3 eval --model=navigation --config.data.test_tasks=1 --json | grep -o '"count": 1'
    venv/bin/latent-tree parse "[MAX 1 [MIN 2 3 ] 9 ]" | grep 'Answer: 9'
    venv/bin/latent-tree parse --model=cogs "Emma slept." | grep "sleep ( agent = Emma )"
    venv/bin/l3 train --config=strings/smoke --workdir=runs/strings
    venv/bin/latent-tree train --config=listops/smoke --workdir=runs/listops
    echo "passed: $(venv/bin/python --version), from $source"
  done
done
