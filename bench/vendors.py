"""Checks the lab's cudnn and cublas times against PyTorch's for the same calls, on the same GPU."""

import argparse
import json
import multiprocessing
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from ours import DEFAULT_CLI
from peers import gpu_seconds, median_ms

TOLERANCE = 0.1
SECONDS = 0.1
# Batch, channels, height, width, filters, size, stride. There is no bias, which PyTorch adds with its own kernel.
CONVS = [
    (1, 3, 720, 1280, 4, 5, 1),
    (8, 64, 56, 56, 64, 3, 1),
    (1, 1, 2160, 3840, 1, 3, 1),
    (1, 3, 1080, 1920, 64, 7, 2),
    (1, 64, 270, 480, 64, 3, 1),
    (16, 256, 28, 28, 128, 1, 1),
]
# Rows, depth, columns.
MATMULS = [(512, 512, 512), (1024, 1024, 1024), (4096, 4096, 4096), (1000, 777, 3001)]


def cases() -> Iterator[tuple[str, str, Callable[..., Any], list[tuple[int, ...]]]]:
    """The rung, the steps, PyTorch's call, and the shapes of its two tensors."""
    for n, c, h, w, k, size, stride in CONVS:
        steps = f"normal:shape={n}x{c}x{h}x{w} conv weights=normal:shape={k}x{c}x{size}x{size}"
        call = partial(F.conv2d, stride=stride, padding=size // 2)
        yield "cudnn", f"{steps} stride={stride} pad={size // 2}", call, [(n, c, h, w), (k, c, size, size)]
    for rows, depth, columns in MATMULS:
        steps = f"normal:shape={rows}x{depth} matmul with=normal:shape={depth}x{columns}"
        yield "cublas", steps, torch.mm, [(rows, depth), (depth, columns)]


def torch_times() -> list[float]:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
    times = []
    for _, _, call, shapes in cases():
        run = partial(call, *(torch.randn(shape, device="cuda") for shape in shapes))
        run()  # its search for an algorithm
        times.append(median_ms(partial(gpu_seconds, run), SECONDS))
    return times


def torch_times_afresh() -> list[float]:
    """Its search times each engine once and can pick a slower one, which only a new process forgets."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(torch_times)


def ladder(cli: Path, rung: str, steps: str) -> Any:
    command = [str(cli), "ladder", *steps.split(), f"--backend={rung}", f"--seconds={SECONDS}", "--json"]
    return json.loads(subprocess.check_output(command))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=DEFAULT_CLI)
    cli = parser.parse_args().cli
    searches = [torch_times_afresh()]
    recordings = [ladder(cli, rung, steps) for rung, steps, _, _ in cases()]
    machine = recordings[0]["machine"]
    searches += [torch_times_afresh() for _ in range(2)]
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    print(f"cuDNN {machine['cudnn']} for ours and {torch.backends.cudnn.version()} for PyTorch\n")
    print("| rung | work | ours, µs | PyTorch, µs | ratio | PyTorch's slowest search, µs |")
    print("| --- | --- | --- | --- | --- | --- |")
    agreed = True
    for recording, *theirs in zip(recordings, *searches, strict=True):
        result = recording["studies"][0]["ladders"][0]
        work, (timing,) = result["work"], result["rungs"]
        ours, best, worst = 1e3 * timing["compute"]["median_ms"], 1e3 * min(theirs), 1e3 * max(theirs)
        agreed = agreed and abs(ours / best - 1) <= TOLERANCE
        print(f"| `{timing['rung']}` | {work} | {ours:.1f} | {best:.1f} | {ours / best:.2f} | {worst:.1f} |")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
