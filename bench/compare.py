"""Times ConvScope beside the fastest other library, in one run, and prints Markdown tables."""

import argparse
import math
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from ours import DEFAULT_CLI, Ceilings, bench
from workloads import SETS, Conv, Matmul, Workload

# Without this, glibc returns large blocks to the system and the peers pay page faults on every call.
KEEP_FREED_MEMORY = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184"
AVX2_ONLY = {
    "CONVSCOPE_SIMD": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512-CLX",
    "OPENCV_IPP": "avx2",
}


def our_times(
    cli: Path, work: Workload, backends: list[str], seconds: float, ceilings: Ceilings
) -> tuple[dict[str, float], float]:
    """Milliseconds for each back end, and the floor."""
    tensors = work.tensors()
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{index}.npy")) for index in range(len(tensors))]
        for file, tensor in zip(files, tensors, strict=True):
            np.save(file, tensor)
        report = bench(cli, work.steps(files), backends, seconds, work.dtype)
    moved = sum(tensor.nbytes for tensor in tensors) + math.prod(report["shape"]) * tensors[0].itemsize
    floor = ceilings.floor_ms(moved, report["results"][0]["flops"], work.dtype)
    return {result["backend"]: result["compute_ms"] for result in report["results"]}, floor


def vendor_backends(work: Workload, device: str) -> list[str]:
    """Our back ends that are peers themselves."""
    if device != "cuda":
        return []
    return ["cudnn"] if isinstance(work, Conv) else ["cublas"] if isinstance(work, Matmul) else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["image", "deep"], help=", ".join(SETS))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--cli", type=Path, default=DEFAULT_CLI)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each timing")
    parser.add_argument("--alone", action="store_true", help="time only ConvScope")
    parser.add_argument("--avx2", action="store_true", help="hold all to AVX2, and drop ONNX Runtime, which cannot be")
    args = parser.parse_args()
    environment = dict(os.environ) | {"GLIBC_TUNABLES": KEEP_FREED_MEMORY} | (AVX2_ONLY if args.avx2 else {})
    if environment != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.argv], environment)

    ceilings = Ceilings(args.cli, args.device)
    print(f"Ceilings: {ceilings.bytes / 1e6:.0f} GB/s, {ceilings.flops / 1e6:.0f} GFLOP/s.")
    for name in args.sets:
        print(f"\n| {name} | `{args.device}` ms | of floor | best peer ms | ratio | peer |")
        print("| --- | --: | --: | --: | --: | --- |")
        ratios = []
        for work in SETS[name]:
            time.sleep(0.3)  # the last peer's threads spin for a while
            vendors = [] if args.alone else vendor_backends(work, args.device)
            times, floor = our_times(args.cli, work, [args.device, *vendors], args.seconds, ceilings)
            ours = times.pop(args.device)
            start = f"| {work.name} | {ours:.3g} | {floor / ours:.0%} |"
            if args.alone:
                print(f"{start} | | |", flush=True)
                continue
            from peers import peer_times

            times |= peer_times(work, args.device, args.seconds)
            if args.avx2:
                times.pop("ONNX Runtime", None)
            copy = times.pop("copy", None)
            best = min(times, key=times.__getitem__)
            ratios.append(times[best] / ours)
            note = "".join(f" (`{vendor}`: {times[vendor]:.3g})" for vendor in vendors if vendor != best)
            note += f" (a copy: {copy:.3g})" if copy else ""
            print(f"{start} {times[best]:.3g} | {ratios[-1]:.2f}× | {best}{note} |", flush=True)
        if ratios:
            print(f"| geometric mean | | | | **{statistics.geometric_mean(ratios):.2f}×** | |")


if __name__ == "__main__":
    main()
