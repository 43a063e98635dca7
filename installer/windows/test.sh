#!/usr/bin/env bash
# Builds the test suites for Windows, and runs them under Wine. Any arguments are CTest's.
# shellcheck source=installer/windows/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=installer/checks/common.sh
source "$root/installer/checks/common.sh"

need wine wine64 fonts-wine
fetch_nvrtc
build_for_windows tests/all
start_display
start_wine "$scratch/wine"

# Wine drops variables that start with QT_, and passes on those that start with WINEQT_ in their place.
export WINEQT_FORCE_STDERR_LOGGING=1 WINEQT_PLUGIN_PATH=Z:$cache/windows/plugins
export CONVSCOPE_CUDA_LIBRARIES=Z:$cache/windows-nvrtc WINEPATH
WINEPATH=$(printf 'Z:%s;' "$build/bin" "${dll_folders[@]}")
# One at a time, since the windows share a screen.
ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
