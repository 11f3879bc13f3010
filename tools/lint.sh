#!/bin/sh
# Runs every linter, the quick ones first, on a built tree. Any warning is an error.
# With arguments, it looks only at the files under those paths.
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- .

files() {
  pattern=$1
  shift
  git ls-files --cached --others --exclude-standard -- "$@" | grep -E "$pattern" || true
}

echo "lint: layers"
python3 tools/check_layers.py src tools/layers.txt

echo "lint: clang-format"
files '\.(cpp|h)$' "$@" | xargs -r -d '\n' clang-format-22 --dry-run --Werror

echo "lint: flake8"
files '\.py$' "$@" | xargs -r -d '\n' flake8

# Scripts in different folders may have the same name, which mypy refuses in a single run.
echo "lint: mypy"
files '\.py$' "$@" | grep -v '^tests/' | xargs -r -d '\n' dirname | sort -u |
  xargs -r -d '\n' -n 1 sh -c 'mypy --strict --no-error-summary --cache-dir=build/mypy "$0"/*.py'

echo "lint: clang-tidy"
files '\.cpp$' "$@" | grep -v /Inputs/ |
  xargs -r -d '\n' -n 1 -P "${JOBS:-$(nproc)}" clang-tidy-22 -p build --quiet
