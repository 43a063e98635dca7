#!/usr/bin/env bash
# Puts a compiler for Windows in the cache, and builds Qt and the other libraries with it from Debian's sources.
# shellcheck source=installer/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
prefix=$cache/windows

# With package lists of its own, so that the system's settings stay as they are.
apt_for_sources() {
    apt-get -q -o Dir::Etc::SourceList="$cache/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$cache/apt/lists" -o Dir::Cache="$cache/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

list_sources() {
    mkdir -p "$cache/apt/lists/partial"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Component: main' |
        sort -u >"$cache/apt/sources.list"
    apt_for_sources update
}

# Debian leaves out these tablet headers, which Qt needs. Wine has its own.
mend_qt6-base() {
    local wine=/usr/include/wine/wine/windows folder=$1/src/3rdparty/wintab
    mkdir -p "$folder"
    cp "$wine/pktdef.h" "$folder"
    cat - "$wine/wintab.h" >"$folder/wintab.h" <<'END'
#define API WINAPI
#define WINELIB_NAME_AW(name) name##W
#define DECL_WINELIB_TYPE_AW(type) typedef type##W type;
END
}

# Debian leaves out the version resource too.
mend_zlib() {
    mkdir -p "$1/win32"
    echo '1 VERSIONINFO BEGIN END' >"$1/win32/zlib1.rc"
}

# Of its extras we use one header, and the others take minutes to build.
mend_highway() {
    echo 'install(DIRECTORY hwy/contrib/math DESTINATION include/hwy/contrib)' >>"$1/CMakeLists.txt"
}

# It does not install its own DLL.
mend_kissfft() {
    echo 'install(TARGETS kissfft RUNTIME DESTINATION bin)' >>"$1/CMakeLists.txt"
}

# Only the small runtime is wanted, and the full one takes minutes.
mend_protobuf() {
    sed -i '/cmake\/libprotobuf.cmake/d' "$1/CMakeLists.txt"
    sed -i 's/libprotobuf-lite libprotobuf/libprotobuf-lite/' "$1/cmake/install.cmake"
}

# build_from_source PACKAGE[/FOLDER] CMAKE_ARGUMENT...
build_from_source() {
    local package=${1%%/*}
    local work=$cache/work/$package
    rm -rf "$work"
    mkdir -p "$work" "$prefix/licenses"
    (cd "$work" && apt_for_sources source --only-source --download-only "$package" && dpkg-source -x ./*.dsc "$package")
    if declare -F "mend_$package"; then "mend_$package" "$work/$package"; fi
    cmake -S "$work/$1" -B "$work/build" -G Ninja --toolchain "$root/installer/windows/toolchain.cmake" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR:STRING=lib \
        -DBUILD_SHARED_LIBS=ON -DBUILD_TESTING=OFF "${@:2}"
    cmake --build "$work/build" --parallel "$(nproc)"
    cmake --install "$work/build" --strip
    {
        echo "Built from Debian's source package $package $(dpkg-parsechangelog -l "$work/$package/debian/changelog" -S Version)."
        echo
        cat "$work/$package/debian/copyright"
    } >"$prefix/licenses/$package.txt"
    rm -rf "$work"
}

library() {
    once "${1%%/*}" build_from_source "$@"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9 # another checkout may be filling the same cache

need dpkg-dev qt6-base-dev-tools qt6-base-private-dev libwine-dev nasm
once mingw conda_packages mingw gxx_impl_win-64=15.2
once mingw-runtime conda_packages mingw-runtime --platform win-64 --no-deps libwinpthread
once sources list_sources

library zlib
library libpng1.6 -DPNG_STATIC=OFF -DPNG_TESTS=OFF -DPNG_EXECUTABLES=OFF
library libjpeg-turbo -DENABLE_STATIC=OFF -DWITH_TURBOJPEG=OFF
library qt6-base -DBUILD_WITH_PCH=ON -DQT_QMAKE_TARGET_MKSPEC=win32-g++ -DQT_BUILD_EXAMPLES=OFF -DQT_BUILD_TESTS=OFF \
    -DINPUT_opengl=no -DFEATURE_system_{zlib,png,jpeg}=ON -DFEATURE_system_{freetype,harfbuzz,pcre2}=OFF \
    -DFEATURE_{opengl,dynamicgl,vulkan,network,sql,dbus,xml,direct2d1_1,pkg_config,androiddeployqt,icu,zstd}=OFF \
    -DFEATURE_{concurrent,printsupport}=OFF
library libwebp -DWEBP_BUILD_{ANIM_UTILS,CWEBP,DWEBP,GIF2WEBP,IMG2WEBP,VWEBP,WEBPINFO,WEBPMUX,EXTRAS}=OFF
library qt6-imageformats -DFEATURE_system_webp=ON -DFEATURE_{tiff,jasper,mng}=OFF \
    -DCMAKE_DISABLE_FIND_PACKAGE_{WebP,Tiff}=ON # its CMake package clashes with Qt over Threads
library libzstd/build/cmake -DZSTD_BUILD_{PROGRAMS,STATIC}=OFF -DZSTD_LEGACY_SUPPORT=OFF
library xz-utils
library tiff -Dtiff-{tools,tests,contrib,docs}=OFF -Dcxx=OFF
library libzip -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF -DENABLE_{WINDOWS_CRYPTO,BZIP2,LZMA}=OFF \
    -DCMAKE_C_FLAGS_RELEASE="-O2 -Wno-error=incompatible-pointer-types"
library kissfft -DKISSFFT_{TEST,TOOLS,PKGCONFIG}=OFF
library highway -DBUILD_SHARED_LIBS=OFF -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
library protobuf -DBUILD_SHARED_LIBS=OFF -Dprotobuf_{BUILD_TESTS,BUILD_PROTOC_BINARIES,WITH_ZLIB}=OFF
