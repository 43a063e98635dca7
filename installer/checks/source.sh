#!/usr/bin/env bash
# Clones the last commit, builds and installs it with CMake alone, deletes the clone, and runs what was installed.
# shellcheck source=installer/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
# shellcheck source=installer/checks/common.sh
source "$root/installer/checks/common.sh"

work=$scratch/home
in_work() { env -u XDG_CONFIG_HOME -u XDG_DATA_HOME -C "$work" HOME="$work" "$@"; }
cli() { in_work "$scratch/installed/bin/convscope-cli" "$@"; }
window() { in_work "$scratch/installed/bin/convscope" "$@"; }
as_typed() { echo "$work/$1"; }

echo "A clone, installed with CMake"
git clone --quiet "file://$root" "$scratch/clone"
(
    cd "$scratch/clone"
    export CCACHE_BASEDIR=$PWD
    cmake --preset "${1:-cpu-only}" --log-level=NOTICE
    cmake --build build --target convscope convscope-cli
    cmake --install build --prefix "$scratch/installed"
) >"$scratch/build.log" 2>&1 || { tail -n 30 "$scratch/build.log" && fail "The clone does not build and install."; }
rm -rf "$scratch/clone"

mkdir "$work"
start_display
job_on_command_line "$scratch/installed/share/convscope/samples"
job_in_window source
echo "The installed clone passed."
