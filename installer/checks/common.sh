# shellcheck shell=bash disable=SC2154
# ConvScope's main job, done as a user does it. The checks source this file after installer/common.sh, and define:
#   cli, window    run the installed programs, in the folder $work
#   as_typed       prints the path that a user would type for a file in $work

scratch=$(mktemp -d)
exit_steps=$(printf 'rm -rf %q' "$scratch")
trap 'set +e; eval "$exit_steps"' EXIT
screenshots=$dist/screenshots

at_exit() {
    exit_steps="$1; $exit_steps"
}

step() {
    echo "  $*"
}

# eventually WHAT COMMAND...
eventually() {
    local deadline=$((SECONDS + 90))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { take_screenshot failure && fail "This did not happen: $1. See $screenshots."; }
        sleep 0.3
    done
}

take_screenshot() {
    mkdir -p "$screenshots"
    import -window root "$screenshots/$1.png"
}

# A screen that nobody sees, with a window manager.
start_display() {
    need xvfb openbox xdotool imagemagick
    local number=8
    while [[ -e /tmp/.X$number-lock ]]; do ((++number)); done
    export DISPLAY=:$number
    unset WAYLAND_DISPLAY
    Xvfb "$DISPLAY" -screen 0 1600x900x24 -nolisten tcp -noreset 2>/dev/null &
    at_exit "kill $!"
    eventually "the display starts" xdotool getmouselocation
    openbox >/dev/null 2>&1 &
    eventually "the window manager starts" xdotool get_desktop
}

# expect_status STATUS ARGUMENT...
expect_status() {
    local status=0
    cli "${@:2}" >"$scratch/output" 2>&1 || status=$?
    ((status == $1)) || { cat "$scratch/output" && fail "convscope-cli ${*:2} ended with $status, not $1."; }
}

# expect_output TEXT ARGUMENT...
expect_output() {
    expect_status 0 "${@:2}"
    grep -qF -- "$1" "$scratch/output" || { cat "$scratch/output" && fail "convscope-cli ${*:2} did not print $1."; }
}

# job_on_command_line SAMPLES: the folder of the installed samples, as the program sees it.
job_on_command_line() {
    step "the command line"
    printf '1,2,3,4\n5,6,7,8\n9,10,11,12\n13,14,15,16\n' >"$work/counting.csv"
    printf '1,1,1\n1,1,1\n1,1,1\n' >"$work/ones.csv"
    printf '4,0\n22,4\n' >"$work/sums.csv"
    cp "$root"/tests/io/fuzz/seeds/picture/{turned.jpg,turned.webp,rgb.gif,rgb.tif} "$work"

    expect_output "$version" --version
    expect_output '"passed": true' selftest --json
    expect_status 0 run counting.csv conv weights=ones.csv stride=2 bias=-50 relu --expect sums.csv
    expect_status 1 run counting.csv conv weights=ones.csv stride=2 --expect sums.csv
    for picture in turned.jpg turned.webp rgb.gif rgb.tif; do expect_status 0 run "$picture" conv weights=sobel; done

    expect_status 0 run "$1/coffee.png" -o photo.png
    expect_status 0 run photo.png conv weights=gabor:filters=6 relu --backend cpu-naive -o reference.npy
    expect_status 0 run photo.png conv weights=gabor:filters=6 relu -o job.convscope
    expect_status 0 run job.convscope --expect reference.npy
    expect_output '"verified": true' bench job.convscope --backend cpu --seconds 0.05 --json
    expect_output neaker run "$1/network/fashion.onnx" "$1/network/sneaker.png"
    expect_output cpu-naive ladder counting.csv conv weights=ones.csv --seconds 0.01

    local far
    far=$(printf 'København 日本語 Ελλάδα, a folder with a very long name/%.0s' {1..6})
    mkdir -p "$work/$far"
    chmod -R a+rwX "$work/${far%%/*}"
    expect_status 0 run counting.csv conv weights=ones.csv stride=2 bias=-50 relu -o "$(as_typed "$far/résultat.npy")"
    [[ -s $work/$far/résultat.npy ]] || fail "Nothing was written to a long path."
    expect_status 0 run "$far/résultat.npy" --expect sums.csv
}

focus_window() {
    eventually "a window called $1 opens" xdotool search --onlyvisible --name "$1"
    xdotool search --onlyvisible --name "$1" windowactivate --sync
    sleep 1
}

window_is_closed() {
    ! xdotool search --onlyvisible --name "$1"
}

# job_in_window NAME [COMMAND...]: opens the job that the command line saved, and exports what the window computes.
job_in_window() {
    step "the window"
    rm -f "$work/exported.npy"
    cp "$work/job.convscope" "$work/øvelse 1.convscope"
    "${2:-window}" "$(as_typed "øvelse 1.convscope")" >"$scratch/window.log" 2>&1 &
    local process=$!
    focus_window 'velse 1.*ConvScope'
    xdotool key alt+f e r
    focus_window '^Export'
    xdotool key Home shift+End type --delay 30 "$(as_typed exported.npy)"
    xdotool key Return
    eventually "the result is exported" test -s "$work/exported.npy"
    expect_status 0 run job.convscope --expect exported.npy

    focus_window ConvScope
    sleep 2 # for the timings, which are only looked at
    take_screenshot "$1"
    xdotool key ctrl+q
    eventually "the window closes" window_is_closed ConvScope
    wait $process || { cat "$scratch/window.log" && fail "The window ended with an error."; }
}
