"""Runs `convscope-cli bench`, which checks each result before it times it."""

import json
import subprocess
from pathlib import Path
from typing import Any

DEFAULT_CLI = Path(__file__).parents[1] / "build/bin/convscope-cli"


def bench(cli: Path, steps: list[str], backends: list[str], seconds: float, dtype: str = "f32") -> dict[str, Any]:
    """A result that fails its check makes the command fail, and so raises."""
    options = ["--json", f"--seconds={seconds}", f"--dtype={dtype}", *(f"--backend={name}" for name in backends)]
    return dict(json.loads(subprocess.check_output([str(cli), "bench", *steps, *options])))


class Ceilings:
    """The most bytes and f32 operations in a millisecond that our kernels reach on a device, just now."""

    def __init__(self, cli: Path, device: str) -> None:
        def result(steps: str) -> dict[str, Any]:
            return dict(bench(cli, steps.split(), [device], 0.2)["results"][0])

        values = 1 << 26
        self.bytes = 2 * 4 * values / result(f"uniform:shape={values} neg")["compute_ms"]
        heavy = (
            # The dilation rules out methods that skip multiplications.
            "uniform:shape=2048x2048 conv weights=normal:shape=48x48 dilation=1x2",
            "uniform:shape=4096x4096 matmul with=normal",
        )
        self.flops = max(each["flops"] / each["compute_ms"] for each in map(result, heavy))

    def floor_ms(self, moved_bytes: int, flops: float, dtype: str) -> float:
        return float(max(moved_bytes / self.bytes, flops * (2 if dtype == "f64" else 1) / self.flops))
