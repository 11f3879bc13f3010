#!/bin/sh
# Installs those Debian packages of a list, one a line, that are missing.
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian: install the equivalents of $1, then run 'make build'." >&2
  exit 1
fi

missing=
for package in $(sed 's/#.*//' "$1"); do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing the missing packages:$missing"
sudo=
if [ "$(id -u)" != 0 ]; then
  sudo=sudo
  if ! command -v sudo >/dev/null; then
    echo "That needs root or sudo. As root, run: apt-get install$missing" >&2
    exit 1
  fi
fi
# One unreachable source fails the update, though the others may have all that is needed.
$sudo apt-get update -qq || true
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
