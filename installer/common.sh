# shellcheck shell=bash disable=SC2034
# What the packaging scripts share. They source this file.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/convscope
version=$(sed -n 's/^project(ConvScope VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
dist=${CONVSCOPE_DIST:-$root/dist}
# Lets other checkouts share compiled files, and keeps the path of this one out of them.
export CCACHE_BASEDIR=$root

fail() {
    echo "error: $*" >&2
    exit 1
}

need() {
    "$root/run" need "$@"
}

# once NAME COMMAND...: runs the command, with its output in a log, unless the cache holds its result.
once() {
    local stamp=$cache/done/$1 log=$cache/logs/$1.log recipe=${*:2}
    [[ ! -f $stamp || $(<"$stamp") != "$recipe" ]] || return 0
    echo "Preparing $1, once"
    mkdir -p "$cache/done" "$cache/logs"
    # In the background, because a condition would switch "set -e" off inside the command.
    "${@:2}" >"$log" 2>&1 &
    wait $! || { tail -n 30 "$log" >&2 && fail "$1 could not be prepared. The whole log is $log"; }
    echo "$recipe" >"$stamp"
}

# conda_packages FOLDER ARGUMENT...: installs packages from conda-forge in a folder of the cache.
conda_packages() {
    command -v micromamba >/dev/null ||
        fail "Install micromamba (mamba.readthedocs.io), which fetches the compilers, and try again."
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$cache/$1" "${@:2}"
}

# configure_for_packages FOLDER CMAKE_ARGUMENT...: with CUDA 12.9, the last to compile for the GTX 10 series.
configure_for_packages() {
    once cuda conda_packages cuda {cuda-nvcc-tools,cuda-nvcc-dev_linux-64,cuda-cudart-dev,cuda-nvvm-impl}=12.9
    once cuda-headers conda_packages cuda-headers --no-deps {libcublas-dev,cuda-nvrtc-dev}=12.9 libcudnn-dev=9.10
    # Machine code for every family of desktop cards, since an older driver cannot compile CUDA 12.9's PTX.
    cmake -S "$root" -B "$1" -G Ninja --log-level=NOTICE -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_MODULE_PATH="$root/installer/cmake" -DCONVSCOPE_CACHE="$cache" \
        -DCONVSCOPE_CUDA_ARCHITECTURES="61;70;80;90;120" "${@:2}"
}

# add_licence_texts FOLDER: the long texts to which Debian's copyright files only refer.
add_licence_texts() {
    local name
    for name in Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3; do cp "/usr/share/common-licenses/$name" "$1/$name.txt"; done
}

# add_debian_licence FOLDER PACKAGE
add_debian_licence() {
    # shellcheck disable=SC2016
    dpkg-query -W -f='From Debian'\''s source package ${source:Package} ${source:Version}.\n\n' "$2" |
        cat - "/usr/share/doc/${2%:*}/copyright" >"$1/${2%:*}.txt"
}

# Refuses a package of 60 MB, and lists the checksums of all that are there.
finish_packages() {
    local package
    for package in "$@"; do
        (($(stat -c %s "$package") < 60000000)) || fail "$package is not under 60 MB."
        echo "$(numfmt --to=si --format=%.1f "$(stat -c %s "$package")")B  $package"
    done
    (cd "$dist" && sha256sum convscope* >SHA256SUMS)
}
