#!/bin/bash
# Takes the arguments of `lanewise run`. Fails unless SwiftShader, whose manifest is $SWIFTSHADER,
# prints what the interpreter does, and passes that output on.
set -eu -o pipefail
expected=$(lanewise run "$@" --on interp --subgroup 4)
[ -n "$expected" ] || { echo "the launch prints nothing" >&2; exit 1; }
VK_ICD_FILENAMES=$SWIFTSHADER lanewise run "$@" --on vulkan | diff <(echo "$expected") - >&2
echo "$expected" | paste -sd ' '
