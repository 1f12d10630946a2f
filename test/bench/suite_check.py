"""The time of a check: on rewrites, right and wrong, beside one start-up of mlir-opt, and on each
full-size kernel against its canonical form.
"""

import os
import statistics
from pathlib import Path

from harness import HERE, KERNELS, Bench, header, milliseconds, ratio, row

# Any folder with the same layout will do, at any depth.
REWRITES = Path(os.environ.get("PLUMB_REWRITES", HERE / "rewrites"))
REPEATS = 3


def time_rewrite(bench: Bench, after: Path) -> tuple[float, float]:
    """The seconds of the check, and of a start-up of mlir-opt between its runs."""
    before = after.with_name("before.mlir")
    flags = "--assume-no-overlap" if "do not overlap" in before.read_text() else ""
    check = f"plumb check {before} {after} --save witness {flags}"
    status = 1 if after.stem == "wrong" else 0
    turns = [(bench.run(check, status), bench.run("mlir-opt empty.mlir")) for _ in range(REPEATS)]
    return min(turn[0] for turn in turns).seconds, min(turn[1] for turn in turns).seconds


def time_rewrites(bench: Bench) -> None:
    bench.write("empty.mlir", "")
    header(
        "Rewrites", "Count", "Median, ms", "Slowest, ms", "mlir-opt start-up, ms", "Median in those"
    )
    for label, pattern in ("Wrong", "wrong.mlir"), ("Right", "after.mlir"), ("All", "[wa]*.mlir"):
        paths = sorted(REWRITES.rglob(pattern))
        ours, theirs = zip(*(time_rewrite(bench, path) for path in paths), strict=True)
        median, start_up = statistics.median(ours), statistics.median(theirs)
        times = map(milliseconds, (median, max(ours), start_up))
        row(label, str(len(paths)), *times, ratio(median / start_up))
    print()


def run(bench: Bench) -> None:
    if bench.wants("rewrites"):
        time_rewrites(bench)
    kernels = [path for path in KERNELS if bench.wants(path.stem)]
    if kernels:
        header("Kernel", "Check, ms", "Memory, MB")
    for path in kernels:
        cost = bench.run(f"plumb check {path} --canonicalize --cse")
        row(path.stem, milliseconds(cost.seconds), f"{cost.megabytes:.0f}")
