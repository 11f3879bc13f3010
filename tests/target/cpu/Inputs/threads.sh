#!/bin/bash
# threads.sh FILE KERNEL GLOBAL LOCAL EXPECTED: runs a kernel whose one argument is `out`, and
# compares the first four words of that on the CPU and in the interpreter.
set -eu -o pipefail
for device in cpu 'interp --check-uniformity'; do
  got=$(timeout 120 lanewise run "$1" --kernel "$2" --global "$3" --local "$4" --arg out=zeros:1024 --print out \
    --on $device | sed -n 1,4p | xargs)
  [ "$got" = "$5" ] || { echo "$2 on $device gives '$got', not '$5'" >&2; exit 1; }
done
