"""Checks that -O3 prints what -O0 prints for the benchmark's kernels, shrunk to odd sizes."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "loop"))
from kernels import KERNELS, shrink

# Kernels of more than two dimensions.
LEAST_SIZES = {"conv2d": 17, "doitgen": 21, "heat-3d": 37}


def output_of(text: str, *flags: str) -> str:
    command = ["plumb", "run", "-", "-e", "kernel", "--print-all", *flags]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def main() -> int:
    faults = 0
    for path in KERNELS:
        text = shrink(path.read_text(), LEAST_SIZES.get(path.stem, 67))
        if output_of(text, "-O3", *sys.argv[1:]) != output_of(text, "-O0"):
            print(f"FAILED: {path.stem}")
            faults += 1
    print(f"{len(KERNELS)} kernels, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
