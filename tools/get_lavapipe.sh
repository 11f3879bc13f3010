#!/bin/sh
# Unpacks Mesa 25's lavapipe from bookworm-backports into FOLDER, and changes nothing in the system.
# It needs no root. VK_ICD_FILENAMES=FOLDER/lavapipe.json then selects it. The libraries that it links
# are those that Debian 12's own mesa-vulkan-drivers brings. Where that package is new enough, as on
# Debian 13, the manifest is a copy of its own.
set -eu
mkdir -p "${1:?usage: get_lavapipe.sh FOLDER}"
folder=$(cd "$1" && pwd)

installed=$(dpkg-query -W -f '${Version}' mesa-vulkan-drivers 2>/dev/null || true)
if dpkg --compare-versions "$installed" ge 25; then
  cp /usr/share/vulkan/icd.d/lvp_icd*.json "$folder/lavapipe.json"
  exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# A mirror that has Debian 12 has its backports too.
apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Component: main' |
  awk '$1 ~ /^(bookworm|(old)*stable)$/ { print "deb", $2, "bookworm-backports main" }' |
  sort -u >sources.list
mkdir -p lists/partial sources.list.d
private_apt_get() {
  apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::State::Lists="$work/lists" \
    -o Dir::Etc::SourceParts="$work/sources.list.d" -o Dir::Cache="$work" \
    -o APT::Sandbox::User="$(id -un)" "$@"
}
# One source without backports fails the update, though another may have them.
private_apt_get update || true
if ! private_apt_get download mesa-vulkan-drivers/bookworm-backports; then
  echo "No mirror among apt's sources has mesa-vulkan-drivers in bookworm-backports." >&2
  exit 1
fi

dpkg -x mesa-vulkan-drivers_*.deb files
mv files/usr/lib/*/libvulkan_lvp.so "$folder"
# The loader takes a relative path from the manifest's folder.
sed 's|"[^"]*libvulkan_lvp.so"|"./libvulkan_lvp.so"|' files/usr/share/vulkan/icd.d/lvp_icd*.json \
  >lavapipe.json
mv lavapipe.json "$folder"
echo "Unpacked lavapipe $(dpkg-deb -f mesa-vulkan-drivers_*.deb Version) into $folder"
