#!/usr/bin/env bash
# Runs the archive, and then the .deb, in a minimal Debian, as the user "nobody" and with no network. It needs root.
# shellcheck source=installer/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
((EUID == 0)) || exec sudo env CONVSCOPE_DIST="$dist" "${BASH_SOURCE[0]}"
# shellcheck source=installer/checks/common.sh
source "$root/installer/checks/common.sh"

system=$scratch/system
work=$system/home/student

# The mounts belong to the command alone, and go with it.
# shellcheck disable=SC2016
in_system() {
    unshare --mount --net sh -ec 'mount -t proc proc "$0/proc"; mount --bind /tmp/.X11-unix "$0/tmp/.X11-unix"
        exec chroot --userspec=nobody:nogroup "$0" "$@"' "$system" env -i -C /home/student HOME=/home/student \
        XDG_RUNTIME_DIR=/home/student/.run LANG=C.UTF-8 PATH=/usr/bin DISPLAY="$DISPLAY" "$@"
}
cli() { in_system "$installed/bin/convscope-cli" "$@"; }
window() { in_system "$installed/bin/convscope" "$@"; }
as_typed() { echo "/home/student/$1"; }

# check_installed NAME PREFIX
check_installed() {
    installed=$2
    rm -rf "$work"
    install -d -o nobody -m 700 "$work" "$work/.run"
    for file in doc/convscope/{copyright,docs/administrators.md,licenses/fonts.txt} man/man1/convscope{,-cli}.1.gz \
        applications/convscope.desktop mime/packages/convscope.xml icons/hicolor/256x256/apps/convscope.png; do
        [[ -s $system$installed/share/$file ]] || fail "share/$file is missing."
    done
    job_on_command_line "$installed/share/convscope/samples"
    job_in_window "$1"
    grep -q 'Course folder: /srv/course' "$work/.local/share/ConvScope/ConvScope/convscope.log" ||
        fail "The log does not show the machine-wide settings."
}

need mmdebstrap desktop-file-utils appstream
start_display
step "a minimal Debian"
# shellcheck disable=SC2016
apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' | sort -u |
    mmdebstrap --quiet --variant=apt --skip=cleanup/apt --dpkgopt=force-unsafe-io \
        "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$system" -
mkdir -p "$system"/{tmp/.X11-unix,etc/xdg/ConvScope,srv/course}
printf '[General]\ncourseFolder=/srv/course\n' >"$system/etc/xdg/ConvScope/ConvScope.conf"

echo "The archive, without Qt"
mkdir "$system/opt/any name"
tar -xzf "$dist"/convscope-*.tar.gz --strip-components=1 -C "$system/opt/any name"
check_installed archive "/opt/any name"
rm -r "$system/opt/any name"

echo "The .deb"
cp "$dist"/convscope_*.deb "$system/tmp/convscope.deb"
DEBIAN_FRONTEND=noninteractive chroot "$system" apt-get install -y --no-install-recommends /tmp/convscope.deb \
    >"$scratch/apt.log" 2>&1 || { cat "$scratch/apt.log" && fail "The .deb does not install."; }
desktop-file-validate "$system/usr/share/applications/convscope.desktop"
appstreamcli validate --no-net "$system"/usr/share/metainfo/*convscope*.xml
check_installed deb /usr
chroot "$system" dpkg --purge convscope >/dev/null
! find "$system/usr" -iname '*convscope*' | grep . || fail "Removing the .deb left files."
echo "The Linux packages passed."
