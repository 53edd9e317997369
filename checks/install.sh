#!/usr/bin/env bash
# Runs the main job outside the checkout after each way of installing the committed HEAD.
# It compiles the workspace four times, so .ci/run leaves it out. Set PYTHON to one with scikit-learn.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python=${PYTHON:-$root/.venv/bin/python}
export CARGO_TARGET_DIR=$root/target MATURIN_PEP517_ARGS="--profile dev"
cd "$work"
cp "$root/fixtures/breast_cancer.csv" .
git clone --quiet "$root" clone

from_cargo() {
    cargo install --quiet --debug --locked --force --root cargo "${@:2}"
    cargo/bin/qgibbs train breast_cancer.csv --target diagnosis | grep ', converged'
    echo "ok: $1"
}

from_pip() {
    "$python" -m pip install --quiet --no-deps --upgrade --target site "$2"
    PYTHONPATH=site "$python" -c '
import qgibbs, sklearn.datasets
assert "site/qgibbs" in qgibbs.__file__
assert qgibbs.SparseSVC().fit(*sklearn.datasets.load_breast_cancer(return_X_y=True)).converged_'
    echo "ok: $1"
}

from_cargo "cargo install --path" --path clone
from_cargo "cargo install --git" --git "file://$work/clone" qgibbs
from_pip "pip install from a path" ./clone
from_pip "pip install from git" "git+file://$work/clone"
