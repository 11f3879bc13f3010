#!/bin/sh
# Installs those Debian packages of some lists, one a line, that are missing.
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian: install the equivalents of $*, then run 'make build'." >&2
  exit 1
fi

missing=
for package in $(sed 's/#.*//' "$@"); do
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

# Debian 12 has LLVM 22 in its security suite, which a minimal system does not list.
options=
if [ -z "$(apt-cache madison clang-22)" ]; then
  echo "Taking LLVM 22 from bookworm-security. The system's list of sources stays as it is."
  parts=$(mktemp -d)
  trap 'rm -rf "$parts"' EXIT
  cp -R /etc/apt/sources.list.d/. "$parts"
  echo 'deb http://deb.debian.org/debian-security bookworm-security main' >"$parts/security.list"
  options="-o Dir::Etc::SourceParts=$parts"
  $sudo apt-get $options update -qq || true
fi
$sudo env DEBIAN_FRONTEND=noninteractive apt-get $options install -y -qq --no-install-recommends $missing
