#!/usr/bin/env bash
# Makes the .deb and the relocatable archive: from the build folder that is named, or else from one of its own.
# shellcheck source=installer/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

need dpkg-dev file patchelf libdeflate-tools
build=${1:-$root/build-linux}
if (($# == 0)); then
    configure_for_packages "$build"
    cmake --build "$build" --target convscope convscope-cli
fi

name=convscope-$version-linux-x86_64
stage=$build/stage/$name
rm -rf "$build/stage" "$dist"/convscope*.{deb,tar.gz}
mkdir -p "$dist"
umask 022

cpack --config "$build/CPackConfig.cmake" -B "$build/stage" >/dev/null
mv "$build"/stage/*.deb "$dist"

cmake --install "$build" --prefix "$stage" --strip >/dev/null
plugins=$(qmake6 -query QT_INSTALL_PLUGINS)
for plugin in platforms/libq{xcb,offscreen} imageformats/libq{gif,jpeg,webp} \
    platforminputcontexts/libcomposeplatforminputcontextplugin; do
    install -D -m 644 "$plugins/$plugin.so" "$stage/plugins/$plugin.so"
done
printf '[Paths]\nPrefix = ..\nPlugins = plugins\n' >"$stage/bin/qt.conf"

# The C and C++ runtimes stay the system's, because the graphics driver is built against those.
mapfile -t libraries < <(ldd "$stage"/bin/convscope* "$stage"/plugins/*/*.so | awk '$2 == "=>" { print $3 }' | sort -u |
    grep -Ev '/(ld-linux.*|lib(convscope.*|c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so')
install -D -m 644 -t "$stage/lib" "${libraries[@]}"
# shellcheck disable=SC2016
{
    patchelf --set-rpath '$ORIGIN/../lib:$ORIGIN/../lib/convscope' "$stage"/bin/convscope*
    patchelf --set-rpath '$ORIGIN/../../lib' "$stage"/plugins/*/*.so
    patchelf --set-rpath '$ORIGIN' "$stage"/lib/*.so*
}

licences=$stage/share/doc/convscope/licenses
add_licence_texts "$licences"
mapfile -t owners < <(dpkg-query --search "${libraries[@]/*\//*/x86_64-linux-gnu/}" | sed 's/: .*//' | sort -u)
((${#owners[@]} > 0)) || fail "The libraries' licences were not found."
for package in "${owners[@]}" qt6-image-formats-plugins libonnx-dev; do add_debian_licence "$licences" "$package"; done

# An ordinary gzip file, a twentieth smaller than gzip makes it.
tar -c --owner=0 --group=0 --sort=name -C "$build/stage" "$name" | libdeflate-gzip -10 >"$dist/$name.tar.gz"
finish_packages "$dist"/convscope*.{deb,tar.gz}
