#!/bin/sh
# Unpacks conda-forge's glslang 16, with its SPIRV-Tools and SPIR-V's headers, into FOLDER, and changes
# nothing in the system. It needs micromamba, and no root. conda-forge's libstdc++ comes too, but only
# the programs in FOLDER/bin use it: lanewise runs the libraries on the system's own.
set -eu
folder=${1:?usage: get_glslang.sh FOLDER}

give_up() {
  echo "glslang 16 was not fetched: $1." >&2
  echo "Without it, lanewise is built with the system's glslang. Debian 12's refuses current GLSL, such as" >&2
  echo "cooperative matrices and bfloat16. With micromamba on your PATH, 'make glslang' fetches it." >&2
  exit 1
}

command -v micromamba >/dev/null || give_up "micromamba is not installed"
mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
work=$(cd "$work" && pwd)

CONDA_PKGS_DIRS="$work/packages" micromamba create --quiet --yes --always-copy \
  --root-prefix "$work/root" --prefix "$work/files" --override-channels --channel conda-forge \
  glslang=16 'spirv-tools>=2026' 'spirv-headers>=1.4.350' || give_up "micromamba failed"
LD_PRELOAD=$(g++ -print-file-name=libstdc++.so.6) "$work/files/bin/glslang" --version >/dev/null ||
  give_up "it does not run on this system's libstdc++"

for name in glslang spirv-tools; do
  mkdir -p "$work/files/licenses/$name"
  find "$work/packages" -type f -path "*/$name-[0-9]*/info/licenses/*" \
    -exec cp {} "$work/files/licenses/$name" \;
done
rm -rf "$folder"
mv "$work/files" "$folder"
echo "Unpacked glslang $("$folder/bin/glslang" -dumpfullversion | cut -d: -f2) into $folder"
