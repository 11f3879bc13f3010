#!/bin/bash
# Takes the arguments of `lanewise run`. Fails unless lavapipe prints what the interpreter does, and
# passes that output on. So must the OpenCL device that LANEWISE_SPIRV_DEVICE names, if it is set.
set -eu -o pipefail
expected=$(lanewise run "$@" --on interp --subgroup 8)
[ -n "$expected" ] || { echo "the launch prints nothing" >&2; exit 1; }
lanewise run "$@" --on vulkan --device llvmpipe | diff <(echo "$expected") - >&2
if [ -v LANEWISE_SPIRV_DEVICE ]; then
  lanewise run "$@" --on opencl --via spirv --device "$LANEWISE_SPIRV_DEVICE" |
    diff <(echo "$expected") - >&2
fi
echo "$expected" | paste -sd ' '
