"""On a GPU: what the coarser precisions gain and lose, and how near `auto` comes to the best single back end."""

import argparse
from pathlib import Path
from typing import Any

from ours import DEFAULT_CLI, bench

JOBS = {
    "small photo, 8 of 5×5": "uniform:shape=1x3x300x451 conv weights=random:filters=8,size=5 relu",
    "4K, one 3×3": "uniform:shape=1x1x2160x3840 conv weights=normal:shape=3x3",
    "4K, one 21×21": "uniform:shape=1x1x2160x3840 conv weights=normal:shape=21x21",
    "1080p, 16 of 3×3": "uniform:shape=1x3x1080x1920 conv weights=random relu",
    "64 channels, 64 of 3×3": "uniform:shape=1x64x270x480 conv weights=random:filters=64 relu",
    "matmul 64": "normal:shape=64x64 matmul with=normal:seed=2",
    "matmul 2048": "normal:shape=2048x2048 matmul with=normal:seed=2",
}


def total_ms(result: dict[str, Any]) -> float:
    return float(result["upload_ms"] + result["compute_ms"] + result["download_ms"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=DEFAULT_CLI)
    cli = parser.parse_args().cli

    print("\n| matmul 4096 | ms | over cuBLAS f32 | error |\n| --- | --: | --: | --: |")
    product = "normal:shape=4096x4096 matmul with=normal:seed=2"
    results = {
        dtype: bench(cli, product.split(), ["cublas"], 0.15, dtype)["results"][0] for dtype in ("f32", "tf32", "split")
    }
    for dtype, result in results.items():
        gain = results["f32"]["compute_ms"] / result["compute_ms"]
        print(f"| `{dtype}` | {result['compute_ms']:.3g} | {gain:.2f}× | {result['error']:.1e} |", flush=True)

    print("\n| job, with transfers | `auto` chose | its ms | best single ms | best |\n| --- | --- | --: | --: | --- |")
    for name, steps in JOBS.items():
        backends = ["auto", "cpu", "cuda", "cublas" if "matmul" in steps else "cudnn"]
        auto, *others = bench(cli, steps.split(), backends, 0.15)["results"]
        best = min(others, key=total_ms)
        print(
            f"| {name} | `{auto['ran_on']}` | {total_ms(auto):.3g} | {total_ms(best):.3g} | `{best['backend']}` |",
            flush=True,
        )


if __name__ == "__main__":
    main()
