# shellcheck shell=bash disable=SC2034
# What the scripts for Windows share. They source this file.
# shellcheck source=installer/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build=$root/build-windows
portable=convscope-$version-windows-x64
objdump=$cache/mingw/bin/x86_64-w64-mingw32-objdump
dll_folders=("$cache/windows/bin" "$cache/mingw/x86_64-w64-mingw32/lib" "$cache/mingw-runtime/Library/bin")

# build_for_windows TARGET...
build_for_windows() {
    "$root/installer/windows/dependencies.sh"
    # The GPU's code is the same on both systems, so it is compiled once.
    configure_for_packages "$root/build-linux"
    cmake --build "$root/build-linux" --target convscope_fatbins
    configure_for_packages "$build" --toolchain "$root/installer/windows/toolchain.cmake" \
        -DCONVSCOPE_FATBINS="$root/build-linux/kernels/cuda" -DCMAKE_CROSSCOMPILING_EMULATOR=wine
    cmake --build "$build" --target "$@"
}

# make_msi FOLDER VERSION MSI
make_msi() {
    local files=$1.wxs
    find "$1" -type f | sort |
        wixl-heat --prefix "$1/" --var var.Source --directory-ref INSTALLDIR --component-group Files --win64 >"$files"
    (cd "$1" && wixl --arch x64 -D Win64=yes -D Source=. -D Version="$2" -o "$3" \
        -D Icon="$(realpath --relative-to=. "$root/installer/windows/convscope.ico")" \
        "$root/installer/windows/convscope.wxs" "$files")
}

# start_wine PREFIX: a fresh Windows 10 for the rest of this script. It needs a display.
start_wine() {
    export WINEPREFIX=$1 WINEARCH=win64 WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d'
    at_exit 'wineserver --kill; wineserver --wait'
    wine winecfg -v win10 2>/dev/null
    cp /usr/share/wine/fonts/*.ttf "$WINEPREFIX/drive_c/windows/Fonts"
}

# Windows' own NVRTC, which compiles a user's kernel even without a GPU.
fetch_nvrtc() {
    need python3-pip
    once windows-nvrtc python3 -m pip install --platform win_amd64 --only-binary :all: --upgrade \
        --target "$cache/windows-nvrtc" 'nvidia-cuda-nvrtc-cu12==12.9.*'
}
