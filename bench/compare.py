"""Times ConvScope beside the fastest other library, in one run, and prints Markdown tables."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from workloads import SETS, Conv

# Without this, glibc returns large blocks to the system and the peers pay page faults on every call.
KEEP_FREED_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184"


def our_times(cli: Path, conv: Conv, backends: list[str], seconds: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        x, w, b = (Path(folder, f"{name}.npy") for name in "xwb")
        for path, tensor in zip((x, w, b), conv.tensors(), strict=True):
            np.save(path, tensor)
        window = f"pad={conv.pad} stride={conv.stride} dilation={conv.dilation} groups={conv.groups}"
        steps = [str(x), "conv", f"weights={w}", f"bias={b}", *window.split(), *conv.activation.split()]
        options = ["--json", f"--seconds={seconds}", *(f"--backend={name}" for name in backends)]
        # A result that fails its check makes the command fail.
        report = subprocess.run([str(cli), "bench", *steps, *options], check=True, stdout=subprocess.PIPE).stdout
    return {result["backend"]: result["compute_ms"] for result in json.loads(report)["results"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["image", "deep"], help=", ".join(SETS))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--cli", type=Path, default=Path(__file__).parents[1] / "build/bin/convscope-cli")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each timing")
    parser.add_argument("--alone", action="store_true", help="time only ConvScope")
    args = parser.parse_args()
    if os.environ.get("GLIBC_TUNABLES") != KEEP_FREED_MEMORY:
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | {"GLIBC_TUNABLES": KEEP_FREED_MEMORY})

    for name in args.sets:
        print(f"\n| {name} | `{args.device}` ms | best peer ms | ratio | peer |\n| --- | --: | --: | --: | --- |")
        ratios = []
        for conv in SETS[name]:
            time.sleep(0.3)  # the last peer's threads spin for a while
            with_cudnn = args.device == "cuda" and not args.alone
            times = our_times(args.cli, conv, [args.device, *["cudnn"] * with_cudnn], args.seconds)
            ours = times.pop(args.device)
            if args.alone:
                print(f"| {conv.name} | {ours:.3g} | | | |", flush=True)
                continue
            from peers import peer_times

            times |= peer_times(conv, args.device, args.seconds)
            best = min(times, key=times.__getitem__)
            ratios.append(times[best] / ours)
            note = f" (`cudnn`: {times['cudnn']:.3g})" if with_cudnn and best != "cudnn" else ""
            print(f"| {conv.name} | {ours:.3g} | {times[best]:.3g} | {ratios[-1]:.2f}× | {best}{note} |", flush=True)
        if ratios:
            print(f"| geometric mean | | | **{statistics.geometric_mean(ratios):.2f}×** | |")


if __name__ == "__main__":
    main()
