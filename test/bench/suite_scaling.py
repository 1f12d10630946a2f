"""Unusual shapes of input: time, its growth from a tenth of the size, and the lead over MLIR.

Linear growth is 10x. A dash is a job that is refused, or that takes over a minute.
"""

import re
import subprocess
import time

from harness import MLIR_LOWERING, Bench, Cost, header, milliseconds, ratio, row
from shapes import SHAPES, Maker, chunks

CLEANUP = "--canonicalize --cse"
# Plumb's flags and MLIR's.
STEPS = {"Print": ("", ""), "Clean up": (CLEANUP,) * 2, "Lower": ("--lower-to-llvm", MLIR_LOWERING)}
COMMANDS = {
    "build -O0": "build -O0 {} -o out.o",
    "build -O2": "build -O2 {} -o out.o",
    "build -O3": "build -O3 {} -o out.o",
    "run -O0": "run -O0 {} -e f",
    "check": "check {} --canonicalize --effort 0.1",
    "reduce": "reduce {} --test 'grep -q func {{}}' -o out.mlir",
}
# Passes, and all that goes through LLVM, get smaller inputs so that the suite ends in minutes.
PASS_DIVISOR, COMMAND_DIVISOR = 10, 100
# Growth in less time than this is noise.
LEAST_SECONDS = 0.03
PEER_SECONDS = 15


def inputs(bench: Bench, make: Maker, size: int) -> list[str]:
    flag = " --split-input-file" if make is chunks else ""
    return [bench.write(f"{n}.mlir", make(n)) + flag for n in (size // 10, size)]


def quickest(bench: Bench, command: str, seconds: int = 60) -> Cost | None:
    """Of up to five runs in four seconds. One may pay for memory that the system had let go."""
    costs: list[Cost] = []
    while len(costs) < 5 and sum(cost.seconds for cost in costs) < 4:
        cost = bench.attempt(command, seconds)
        if not cost:
            break
        costs.append(cost)
    return min(costs, default=None)


def lead_over(bench: Bench, peer_command: str, ours: Cost) -> str:
    start = time.perf_counter()
    if peer := quickest(bench, peer_command, PEER_SECONDS):
        return ratio(peer.seconds / ours.seconds)
    has_run_out = time.perf_counter() - start >= PEER_SECONDS
    return f"over {ratio(PEER_SECONDS / ours.seconds)}" if has_run_out else "-"


def growth_of(bench: Bench, command: str, files: list[str]) -> tuple[Cost, float] | None:
    tenth = quickest(bench, f"plumb {command.format(files[0])}")
    whole = tenth and quickest(bench, f"plumb {command.format(files[1])}")
    return (whole, whole.seconds / tenth.seconds) if tenth and whole else None


def cell(measured: tuple[Cost, float] | None) -> str:
    return f"{milliseconds(measured[0].seconds)} ({ratio(measured[1])})" if measured else "-"


def time_steps(bench: Bench, shapes: dict[str, tuple[Maker, int]]) -> None:
    header("Input", *(title for step in STEPS for title in (f"{step}, ms (growth)", "Quicker")))
    for name, (make, size) in shapes.items():
        files, cells = inputs(bench, make, size), []
        for flags, peer_flags in STEPS.values():
            ours = growth_of(bench, f"opt {{}} {flags}", files)
            lead = lead_over(bench, f"mlir-opt {files[1]} {peer_flags}", ours[0]) if ours else "-"
            cells += [cell(ours), lead]
        row(f"{size:,} {name}", *cells)


def time_passes(bench: Bench, shapes: dict[str, tuple[Maker, int]]) -> None:
    text = subprocess.check_output([bench.build / "bin" / "plumb", "opt", "--help"], text=True)
    passes = re.findall(r"^  (--[\w-]+)", text.partition("\nPasses")[2], re.MULTILINE)
    header("Input", "Slowest pass, ms (growth)", "Steepest pass, ms (growth)")
    for name, (make, size) in shapes.items():
        files = inputs(bench, make, size // PASS_DIVISOR)
        measured = {flag: growth_of(bench, f"opt {{}} {flag}", files) for flag in passes}
        done = {flag: found for flag, found in measured.items() if found}
        slowest = max(done, key=lambda flag: done[flag][0].seconds)
        steepest = max(done, key=lambda f: (done[f][0].seconds > LEAST_SECONDS, done[f][1]))
        cells = [f"`{flag}` {cell(done[flag])}" for flag in (slowest, steepest)]
        row(f"{size // PASS_DIVISOR:,} {name}", *cells)


def time_commands(bench: Bench, shapes: dict[str, tuple[Maker, int]]) -> None:
    header("Input", *(f"`{name}`, ms (growth)" for name in COMMANDS))
    for name, (make, size) in shapes.items():
        if make is not chunks:
            files = inputs(bench, make, size // COMMAND_DIVISOR)
            cells = [cell(growth_of(bench, command, files)) for command in COMMANDS.values()]
            row(f"{size // COMMAND_DIVISOR:,} {name}", *cells)


def run(bench: Bench) -> None:
    shapes = {name: shape for name, shape in SHAPES.items() if bench.wants(name)}
    for table in (time_steps, time_passes, time_commands):
        print()
        table(bench, shapes)
