#!/bin/bash
# Takes the arguments of `lanewise run`. Fails unless the CPU and lavapipe print what the
# interpreter does, and passes that output on.
set -eu -o pipefail
expected=$(lanewise run "$@" --on interp --check-uniformity)
[ -n "$expected" ] || { echo "the launch prints nothing" >&2; exit 1; }
for device in cpu 'vulkan --device llvmpipe' ${LANEWISE_SPIRV_DEVICE:+"opencl --device $LANEWISE_SPIRV_DEVICE"}; do
  lanewise run "$@" --on $device | diff <(echo "$expected") - >&2 ||
    { echo "$device differs from the interpreter" >&2; exit 1; }
done
echo "$expected" | paste -sd ' '
