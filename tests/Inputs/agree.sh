#!/bin/bash
# Takes the arguments of `lanewise run`. Fails unless the CPU, at each width, prints what the
# interpreter does, and passes that output on.
set -eu -o pipefail
expected=$(lanewise run "$@" --on interp --check-uniformity)
[ -n "$expected" ] || { echo "the launch prints nothing" >&2; exit 1; }
for width in 1 4 8 16; do
  lanewise run "$@" --width "$width" | diff <(echo "$expected") - >&2 ||
    { echo "width $width differs from the interpreter" >&2; exit 1; }
done
echo "$expected" | paste -sd ' '
