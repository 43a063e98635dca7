#!/usr/bin/env bash
# Makes the .msi and the portable .zip.
# shellcheck source=installer/windows/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

stage=$build/stage/$portable
# What every Windows 10 has.
system_dlls='^(api-ms-win-.*|(advapi32|authz|comdlg32|d3d9|d3d11|dwmapi|dwrite|dxgi|gdi32|imm32|kernel32|mpr|netapi32'
system_dlls+='|ole32|oleaut32|setupapi|shcore|shell32|shlwapi|user32|userenv|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll)$'

# Copies the DLLs that these files import, and those that they import in turn.
add_imports() {
    local dll found
    for dll in $("$objdump" -p "$@" | sed -n 's/^\tDLL Name: //p'); do
        [[ ! -f $stage/$dll && ! ${dll,,} =~ $system_dlls ]] || continue
        found=$(find "${dll_folders[@]}" -maxdepth 1 -name "$dll" -print -quit)
        [[ -n $found ]] || fail "$dll is needed, and is neither ours nor a part of Windows."
        "${objdump%objdump}strip" -o "$stage/$dll" "$found"
        add_imports "$found"
    done
}

need wixl zip mingw-w64-common # the last for its licence, which conda does not install
build_for_windows convscope convscope-cli
rm -rf "$build/stage" "$dist"/convscope*.{msi,zip}
mkdir -p "$dist"

cmake --install "$build" --prefix "$stage" --strip >/dev/null
for plugin in platforms/qwindows imageformats/q{gif,jpeg,webp}; do
    install -D "$cache/windows/plugins/$plugin.dll" "$stage/plugins/$plugin.dll"
done
# Otherwise Qt would also look for plugins where it was built, which on Windows any user could create.
printf '[Paths]\nPrefix = .\nPlugins = plugins\n' >"$stage/qt.conf"
add_imports "$stage"/*.{exe,dll} "$stage"/plugins/*/*.dll

cp "$cache"/windows/licenses/*.txt "$stage/licenses"
cp "$cache"/mingw/share/licenses/*/RUNTIME.LIBRARY.EXCEPTION "$stage/licenses/gcc-runtime.txt"
cp /usr/share/doc/mingw-w64-common/copyright "$stage/licenses/mingw-w64.txt"
add_licence_texts "$stage/licenses"
add_debian_licence "$stage/licenses" libonnx-dev

(cd "$build/stage" && zip -q -r -X "$dist/$portable.zip" "$portable")
make_msi "$stage" "$version" "$dist/$portable.msi"
finish_packages "$dist/$portable".{msi,zip}
