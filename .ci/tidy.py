"""Runs clang-tidy on every C++ file, with the flags of a finished build.

Nearly all of clang-tidy's time goes on Qt's headers, so the files of a group are included into one and checked
together. Names in anonymous namespaces must therefore be unique within a group.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The first prefix that matches a file is its group. These stand alone, because each redefines what another defines.
ALONE = ("kernels/cpu/simd.cpp", "engine/gpu/absent.cpp", "engine/gpu/cudnn_absent.cpp", "bench/")
# The lab's files use its namespace, whose short names would collide with others'.
LAB = (
    "kernels/lab/",
    "engine/lab/gpu/absent.cpp",
    "engine/lab/gpu/",
    "engine/lab/",
    "app/cli/lab",
    "ui/lab/",
    "tests/lab/",
)
GROUPS = (
    *ALONE,
    *LAB,
    "kernels/cuda/",
    "engine/gpu/",
    "tests/io/fuzz/",
    "tests/io/",
    "tests/",
    "ui/",
    "engine/io/",
    "",
)
NEED_CUDA = ("engine/gpu/", "engine/lab/gpu/")


def flags_of(build: Path) -> tuple[list[str], set[Path]]:
    """Every include path and definition that the build uses, and the files that it compiles."""
    flags: dict[str, None] = {}
    entries = json.loads((build / "compile_commands.json").read_text())
    for entry in entries:
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags |= dict.fromkeys(word for word in words if word.startswith(("-I", "-isystem", "-D")))
    # Generated code is not ours to lint.
    generated = f"-I{build}"
    return [f"-isystem{flag[2:]}" if flag.startswith(generated) else flag for flag in flags], {
        Path(entry["file"]) for entry in entries
    }


def check(unit: Path, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit), "--"]
    run = subprocess.run(
        [*command, "-std=c++20", "-fopenmp", "-fPIC", *flags], capture_output=True, text=True, check=False
    )
    print(f"{unit.stem}: {'clean' if run.returncode == 0 else run.stdout + run.stderr}", flush=True)
    return run.returncode == 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    flags, built = flags_of(build)
    groups: dict[str, list[Path]] = {}
    for name in subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True).split():
        group = next(prefix for prefix in GROUPS if name.startswith(prefix))
        if (ROOT / name in built or group not in NEED_CUDA) and name.startswith(tuple(sys.argv[2:]) or ""):
            groups.setdefault(group, []).append(ROOT / name)

    units = []
    for group, files in sorted(groups.items(), key=lambda item: -len(item[1])):
        units.append(build / f"tidy_{group.replace('/', '_').replace('.', '_')}.cpp")
        entry_points = ("main", "LLVMFuzzerTestOneInput")
        units[-1].write_text(
            "".join(
                "".join(f"#undef {name}\n#define {name} {name}{index} // NOLINT\n" for name in entry_points)
                + f'#include "{file}"\n'
                for index, file in enumerate(files)
            )
        )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda unit: check(unit, flags), units))) else 1


if __name__ == "__main__":
    sys.exit(main())
