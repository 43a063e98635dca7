#!/usr/bin/env bash
# In a fresh Wine prefix: installs an older .msi, upgrades, runs the main job, uninstalls, and tries the .zip.
# shellcheck source=installer/windows/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../windows/common.sh"
# shellcheck source=installer/checks/common.sh
source "$root/installer/checks/common.sh"

drive=$scratch/wine/drive_c
work=$drive/work
installed="$drive/Program Files/ConvScope"
cli() { env -C "$work" wine "$installed/convscope-cli.exe" "$@"; }
window() { env -C "$work" wine "$installed/convscope.exe" "$@"; }
double_click() { wine start /wait "$1"; }
as_typed() { printf '%s\n' "C:/work/$1" | tr -s / "\\\\"; }

# What belongs to the machine, and not to a user. Wine puts even the machine's Start-menu entries in a profile.
machine_files() {
    find "$drive" -path '*/Program Files*' -o -path '*/ProgramData/*' -o -path '*/Installer/*' -o -name '*.lnk' | sort
}

registered_versions() {
    wine reg query 'HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall' /s | tr -d '\r' |
        awk '$1 == "DisplayVersion" { print $3 }'
}

# expect_in_program PROGRAM TEXT...: in its headers or resources.
expect_in_program() {
    { "$objdump" -p "$1" && strings -e s "$1" && strings -e l "$1"; } >"$scratch/program.txt"
    for text in "${@:2}"; do grep -qF -- "$text" "$scratch/program.txt" || fail "$1 lacks $text."; done
}

need wine wine64 fonts-wine wixl unzip
fetch_nvrtc
start_display
start_wine "$scratch/wine"
mkdir "$work"
unzip -q "$dist/$portable.zip" -d "$scratch"
machine_files >"$scratch/before"

echo "The .msi"
step "an older version installs"
cp -r "$scratch/$portable" "$scratch/older"
echo older | tee "$scratch/older/obsolete.txt" >"$scratch/older/LICENSE.txt"
make_msi "$scratch/older" 0.0.1 "$scratch/older.msi"
wine msiexec /i "$scratch/older.msi" /qn
[[ -f $installed/obsolete.txt && $(registered_versions) == 0.0.1 ]] || fail "The older version did not install."
expect_output '"passed": true' selftest --json

step "this version replaces it, and refuses to go back"
wine msiexec /i "$dist/$portable.msi" /qn
! wine msiexec /i "$scratch/older.msi" /qn || fail "The older version installed over this one."
[[ $(registered_versions) == "$version" ]] || fail "These versions are registered: $(registered_versions)"
diff -r "$scratch/$portable" "$installed" || fail "The upgrade did not leave exactly this version's files."
[[ $(machine_files) == *'Start Menu/Programs/ConvScope.lnk'* ]] || fail "The Start menu has no entry."
expect_in_program "$installed/convscope.exe" '(Windows GUI)' PerMonitorV2 longPathAware ProductVersion 'ID: 0x00000e'
expect_in_program "$installed/convscope-cli.exe" '(Windows CUI)' longPathAware ProductVersion

defaults='HKLM\Software\ConvScope\ConvScope'
wine reg add "$defaults" /v courseFolder /d 'C:\Course' /f >/dev/null
wine reg add "$defaults" /v cudaLibraries /d "$(winepath -w "$cache/windows-nvrtc")" /f >/dev/null
job_on_command_line 'C:\Program Files\ConvScope\samples'
step "a user's kernel compiles, with NVRTC from the administrator's folder"
cp "$root/engine/lab/starters/activation.cu" "$work"
expect_status 2 ladder counting.csv relu --seconds 0.01 --kernel activation.cu # Wine has no GPU to run it
grep -q 'It compiles, but' "$scratch/output" || fail "$(<"$scratch/output")"
job_in_window windows double_click
grep -q 'Course folder: C:/Course' "$drive"/users/*/AppData/Local/ConvScope/ConvScope/convscope.log ||
    fail "The log does not show the machine-wide settings."

step "it uninstalls"
wine reg delete 'HKLM\Software\ConvScope' /f >/dev/null
wine msiexec /x "$dist/$portable.msi" /qn
machine_files | diff "$scratch/before" - || fail "Uninstalling left files."
wine reg export 'HKLM\Software' "$scratch/software.reg" /y >/dev/null
! iconv -f utf-16 "$scratch/software.reg" | grep -i convscope || fail "Uninstalling left registry entries."

echo "The .zip"
installed="$drive/Bærbar 日本"
mv "$scratch/$portable" "$installed"
job_on_command_line 'C:\Bærbar 日本\samples'
job_in_window windows-portable
echo "The Windows packages passed."
