"""Checks the lab's cudnn and cublas times against PyTorch's for the same calls, on the same GPU, in turns."""

import argparse
import json
import statistics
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


def cases() -> Iterator[tuple[str, str, Callable[[], Any]]]:
    """The rung, the steps, and PyTorch's call."""
    random = partial(torch.randn, device="cuda")
    for n, c, h, w, k, size, stride in CONVS:
        steps = f"normal:shape={n}x{c}x{h}x{w} conv weights=normal:shape={k}x{c}x{size}x{size}"
        call = partial(F.conv2d, random(n, c, h, w), random(k, c, size, size), None, stride, size // 2)
        yield "cudnn", f"{steps} stride={stride} pad={size // 2}", call
    for rows, depth, columns in MATMULS:
        steps = f"normal:shape={rows}x{depth} matmul with=normal:shape={depth}x{columns}"
        yield "cublas", steps, partial(torch.mm, random(rows, depth), random(depth, columns))


def ladder(cli: Path, rung: str, steps: str) -> tuple[str, dict[str, Any]]:
    command = [str(cli), "ladder", *steps.split(), f"--backend={rung}", f"--seconds={SECONDS}", "--json"]
    result = json.loads(subprocess.check_output(command))["studies"][0]["ladders"][0]
    return result["work"], result["rungs"][0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=DEFAULT_CLI)
    cli = parser.parse_args().cli
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| rung | work | ours, µs | PyTorch, µs | ratio | our method |\n| --- | --- | --- | --- | --- | --- |")
    agreed = True
    for rung, steps, call in cases():
        call()  # its search for an algorithm
        before = median_ms(partial(gpu_seconds, call), SECONDS)
        work, timing = ladder(cli, rung, steps)
        theirs = statistics.mean([before, median_ms(partial(gpu_seconds, call), SECONDS)])
        ours = timing["compute"]["median_ms"]
        agreed = agreed and abs(ours / theirs - 1) <= TOLERANCE
        print(f"| `{rung}` | {work} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {ours / theirs:.2f} | {timing['method']} |")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
