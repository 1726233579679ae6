#!/usr/bin/env bash
# Builds the Python package, installs it outside the checkout in each way, and runs its tests and checks.
# Needs maturin, pytest, mypy, numpy and pandas in the current environment, which it installs the package into.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The three builds share what they can.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

cd "$root"
maturin build --release --locked --out "$scratch"
maturin sdist --out "$scratch"
python -m pip install --quiet --force-reinstall --no-deps "$scratch"/*abi3*.whl
python -m pytest --quiet

cd "$scratch"
python -m mypy.stubtest nqueens._native
for source in ./*.whl ./*.tar.gz "git+file://$root"; do
    python -m venv --clear clean
    clean/bin/pip install --quiet "$source"
    [ "$(clean/bin/python -c 'import nqueens; print(nqueens.solve(4, [(1, 2)]))')" = "[2, 4, 1, 3]" ]
done
