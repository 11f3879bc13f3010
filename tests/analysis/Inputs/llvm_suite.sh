#!/bin/sh
# Runs the RUN lines of every test under a folder, with `lanewise opt` in place of `opt`.
set -eu
find "$1" -name '*.ll' | sort | while read -r file; do
  sed -n 's/^; RUN: opt /lanewise opt /p' "$file" | sed 's/%s/"$0"/g' | while read -r command; do
    if sh -c "$command" "$file"; then echo "passed $file"; else echo "FAILED $file"; fi
  done
done
