#!/bin/bash
# Installs the build in BUILD into the new folder TOP, with all that it takes from this system's
# packages, so that TOP works at any path on another system. It is what the tarball holds.
set -euo pipefail
build=${1:?usage: make_portable.sh BUILD TOP}
mkdir "${2:?usage: make_portable.sh BUILD TOP}"
top=$(realpath "$2")
tools=$(dirname "$(realpath "$0")")

cmake --install "$build" --prefix "$top" --strip >/dev/null
libraries=$top/lib/lanewise
toolkit=$(dirname "$(dirname "$(realpath "$top/bin/lanewise-nvcc")")")
llvm=$(llvm-config-22 --prefix)

# The packages that parts of TOP come from, starting with those that are compiled into our files.
packages=(libclang-22-dev llvm-22-dev libclc-22 libcli11-dev spirv-headers)
[ -d "$top/share/doc/lanewise/licenses/glslang" ] || packages+=(glslang-dev spirv-tools)

# Copies one of the system's files or folders to a path, and notes its package.
carry() {
  local source owners
  source=$(realpath -e "$1")
  mkdir -p "$(dirname "$2")"
  cp -RL "$source" "$2"
  # Debian 12 knows some files only by their path from before /lib became /usr/lib.
  owners=$(dpkg-query -S "$source" 2>/dev/null || dpkg-query -S "${source#/usr}")
  IFS=', ' read -ra owners <<<"${owners%%: *}"
  packages+=("${owners[@]}")
}

link() { ln -sr "$1" "$2"; }

# src/support/Carried.cpp looks for this layout from each command's own folder.
carried=$top/libexec/lanewise
for name in ld.lld mlir-opt mlir-translate; do
  carry "$llvm/bin/$name" "$carried/bin/$name-22"
done
carry "$llvm/lib/clang/22/include" "$carried/lib/clang/22/include"
link "$top/libexec" "$toolkit/libexec"
link "$toolkit" "$top/cuda"

# As in NVIDIA's toolkit. The commands that read only device code do not search the toolkit.
for name in thrust cub cuda nv; do
  carry "/usr/include/$name" "$toolkit/include/$name"
  link "$toolkit/include/$name" "$carried/lib/clang/22/include/$name"
done

# Without a SONAME, a program records this library's whole path, as it does the runtime's. patchelf
# can only empty the name, which lld would then record. So the entry's tag becomes DT_DEBUG (21),
# which means nothing in a library. An entry has 16 bytes.
openmp=$toolkit/lib64/libomp.so.5
carry "$llvm/lib/libomp.so.5" "$openmp"
entry=$(LC_ALL=C readelf -d "$openmp" |
  awk '/^Dynamic section/ { start = $5 } /SONAME/ { print start "+16*" n + 0 } /^ 0x/ { n++ }')
printf '\025' | dd of="$openmp" bs=1 seek=$((${entry:?})) conv=notrunc status=none
cmake -DTOOLKIT="$toolkit" -P "$tools/../cmake/MovableToolkit.cmake"

# This file holds the path of the driver, which only the user will know.
rm -r "$top/etc"

binaries() {
  find "$top" -type f \( -path '*/bin/*' -o -name '*.so*' \) -not -path "$top/share/*" -print0 |
    while IFS= read -rd '' file; do
      if cmp -sn4 "$file" <(printf '\177ELF'); then printf '%s\0' "$file"; fi
    done
}

# The C and C++ runtimes stay the system's: its compiler and its drivers need their own versions.
system='^(ld-linux-x86-64|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s))\.so'
needed=$(binaries | LD_LIBRARY_PATH=$llvm/lib xargs -0 ldd |
  sed -n 's/ (0x.*)$//; s/^\t\(.*\) => /\1 /p' | sort -u)
while read -r name path; do
  [[ $name =~ $system || $path == "$top"/* || -e $libraries/$name ]] ||
    carry "$path" "$libraries/$name"
done <<<"$needed"

# A run path serves only the file that has it, so each gets one.
binaries | while IFS= read -rd '' file; do
  relative=$(realpath --relative-to="$(dirname "$file")" "$libraries")
  patchelf --set-rpath "\$ORIGIN:\$ORIGIN/$relative" "$file"
done

licenses=$top/share/doc/lanewise/licenses
for package in "${packages[@]%%:*}"; do
  install -Dm644 "/usr/share/doc/$package/copyright" "$licenses/$package/copyright"
done
# Debian's copyright files refer to these for the texts of the usual licences.
cp -RL /usr/share/common-licenses "$licenses"
dpkg-query -W -f '${Package} is built from the Debian source ${source:Package} ${source:Version}\n' \
  "${packages[@]}" | sort -u >"$licenses/sources.txt"
