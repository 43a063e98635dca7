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
from workloads import SETS, Conv, Matmul, Workload

# Without this, glibc returns large blocks to the system and the peers pay page faults on every call.
KEEP_FREED_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184"


def our_times(cli: Path, work: Workload, backends: list[str], seconds: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        files = []
        for index, tensor in enumerate(work.tensors()):
            files.append(str(Path(folder, f"{index}.npy")))
            np.save(files[-1], tensor)
        options = ["--json", f"--dtype={work.dtype}", f"--seconds={seconds}"]
        command = [str(cli), "bench", *work.steps(files), *options, *(f"--backend={name}" for name in backends)]
        # A result that fails its check makes the command fail.
        report = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return {result["backend"]: result["compute_ms"] for result in json.loads(report)["results"]}


def vendor_backends(work: Workload, device: str) -> list[str]:
    """Our back ends that are peers themselves."""
    if device != "cuda":
        return []
    return ["cudnn"] if isinstance(work, Conv) else ["cublas"] if isinstance(work, Matmul) else []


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
        for work in SETS[name]:
            time.sleep(0.3)  # the last peer's threads spin for a while
            vendors = [] if args.alone else vendor_backends(work, args.device)
            times = our_times(args.cli, work, [args.device, *vendors], args.seconds)
            ours = times.pop(args.device)
            if args.alone:
                print(f"| {work.name} | {ours:.3g} | | | |", flush=True)
                continue
            from peers import peer_times

            times |= peer_times(work, args.device, args.seconds)
            copy = times.pop("copy", None)
            best = min(times, key=times.__getitem__)
            ratios.append(times[best] / ours)
            note = "".join(f" (`{vendor}`: {times[vendor]:.3g})" for vendor in vendors if vendor != best)
            note += f" (we reach {copy / ours:.0%} of a copy's bandwidth)" if copy else ""
            print(f"| {work.name} | {ours:.3g} | {times[best]:.3g} | {ratios[-1]:.2f}× | {best}{note} |", flush=True)
        if ratios:
            print(f"| geometric mean | | | **{statistics.geometric_mean(ratios):.2f}×** | |")


if __name__ == "__main__":
    main()
