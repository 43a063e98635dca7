"""Times whole commands, from file to file, on a small and a large photograph."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from ours import DEFAULT_CLI

PHOTO = Path(__file__).parents[1] / "resources/samples/coffee.png"
SIZES = ("427,641", "3000,4000")
COMMANDS = (
    "info in.png",
    "run in.png",
    "run in.png -o in.npy",
    "run in.npy conv weights=gaussian:sigma=3 -o out.npy",
    "run in.png conv weights=gabor relu maxpool -o out.npy",
    "run in.png color=gray conv weights=sobel pow sum axis=1 sqrt -o out.png",
    "run in.png conv weights=gabor border=reflect -o mine.npy",
    "run in.png conv weights=gabor border=reflect --expect mine.npy",
    "run in.png conv weights=gabor --expect mine.npy",
    "run fashion.onnx in.png -o layers.npz",
)


def median_ms(command: list[str], folder: str) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        run = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
        if run.returncode != 0 and "It matches with border=reflect" not in run.stderr:
            raise RuntimeError(run.stderr)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=DEFAULT_CLI)
    cli = str(parser.parse_args().cli.resolve())
    columns = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([cli, "run", str(PHOTO), f"resize={size}", "-o", "in.png"], cwd=folder, check=True)
            shutil.copy(PHOTO.parents[1] / "network/fashion.onnx", folder)
            columns.append([median_ms([cli, *command.split()], folder) for command in COMMANDS])
    print("\n| command |", *(f"{size.replace(',', '×')}, ms |" for size in SIZES))
    print("| --- |" + " --: |" * len(SIZES))
    for command, *times in zip(COMMANDS, *columns, strict=True):
        print(f"| `{command}` |", *(f"{each:.0f} |" for each in times))


if __name__ == "__main__":
    main()
