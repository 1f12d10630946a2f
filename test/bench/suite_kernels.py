"""The speed of generated code beside the best of clang, Polly, gcc and MLIR on the same loops. All
may fuse a multiply with an add and call vector math; none may reorder a sum. The peers are told
that arguments do not overlap, and Plumb tests for it. A peer's wrong result does not count.
"""

import ctypes
import functools
import math
import multiprocessing
import os
import re
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TypeVar

from chart import speedup_chart
from harness import KERNELS, Bench, header, llvm_prefix, ratio, row
from native import Array, agree, inputs_of, time_call, time_kernel, with_sizes_unknown

T = TypeVar("T")

THREADS = 2
PLUMB = "plumb build --fp-contract=fast --veclib=libmvec"
# Each peer has the best single setting of those tried on these kernels.
CLANG = (
    "clang -shared -fPIC -O3 -march=native -ffp-contract=fast -fno-math-errno"
    " -mprefer-vector-width=512 -fveclib=libmvec -Wno-override-module"
)
POLLY = "-mllvm -polly -mllvm -polly-vectorizer=stripmine -mllvm -polly-prevect-width=32"
GCC = "gcc -shared -fPIC -O3 -march=native -fno-math-errno"
GCC_THREADS = f"-ftree-parallelize-loops={THREADS} --param=parloops-min-per-thread=5000"
MLIR_AFFINE = (
    "affine-loop-fusion,affine-scalrep,affine-super-vectorize{virtual-vector-size=64},"
    "affine-loop-unroll-jam{unroll-jam-factor=4},affine-scalrep,affine-loop-invariant-code-motion"
)
MLIR_THREADS = "affine-parallelize{max-nested=1}"
# Bare pointers, because MLIR drops `llvm.noalias` from a descriptor.
MLIR_LOWERING = (
    "convert-vector-to-scf{full-unroll},lower-affine,convert-scf-to-openmp,canonicalize,cse,"
    "convert-vector-to-llvm,finalize-memref-to-llvm,convert-scf-to-cf,"
    "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-to-llvm,"
    "convert-openmp-to-llvm,reconcile-unrealized-casts"
)
OPENBLAS = "libopenblas.so.0"
# For a kernel that is one call of BLAS: the routine, where A, B and C are, alpha and beta.
BLAS_CALLS = {"gemm": ("d", (1, 2, 0), 1.5, 1.2), "matmul": ("s", (0, 1, 2), 1.0, 1.0)}


def run_with_threads(work: Callable[[], T], threads: int) -> T:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    for override in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
        os.environ.pop(override, None)
    return work()


def in_child(work: Callable[[], T], threads: int) -> T | None:
    """Each contender gets its own OpenMP runtime, and may crash."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        try:
            return pool.submit(run_with_threads, work, threads).result()
        except BrokenProcessPool:
            return None


def blas_kernel() -> str:
    """An OpenBLAS that does not know the CPU falls back to a much older one's kernel."""
    name = ctypes.CDLL(OPENBLAS).openblas_get_corename
    name.restype = ctypes.c_char_p
    return str(name().decode())


def time_blas(name: str, inputs: Sequence[Array]) -> tuple[float, list[Array]]:
    letter, places, alpha, beta = BLAS_CALLS[name]
    routine = ctypes.CDLL(OPENBLAS)[f"cblas_{letter}gemm"]
    scalar = ctypes.c_double if letter == "d" else ctypes.c_float
    row_major, as_it_is = 101, 111

    def bind(arrays: Sequence[Array]) -> Callable[[], object]:
        a, b, c = ((ctypes.c_void_p(arrays[i].ctypes.data), arrays[i].shape[1]) for i in places)
        sizes = *arrays[places[2]].shape, a[1]
        arguments = *sizes, scalar(alpha), *a, *b, scalar(beta), *c
        return lambda: routine(row_major, as_it_is, as_it_is, *arguments)

    return time_call(bind, inputs)


def peer_commands(bench: Bench, path: Path, threads: int) -> dict[str, str]:
    text = path.read_text().replace("attributes {llvm.emit_c_interface}", "")
    text = re.sub(r"(%\w+: memref<\w+>)", r"\1 {llvm.noalias}", text)
    text = re.sub(r"(arith\.(?:add|sub|mul)f %\w+, %\w+) :", r"\1 fastmath<contract> :", text)
    mlir, source = bench.write("peer.mlir", text), path.with_suffix(".c")
    openmp = f"-lomp -L{llvm_prefix()}/lib -Wl,-rpath,{llvm_prefix()}/lib"

    def through_mlir(passes: str) -> str:
        pipeline = f"builtin.module(func.func({passes}),{MLIR_LOWERING})"
        translate = f"mlir-translate --mlir-to-llvmir | {CLANG} -x ir -"
        return f"mlir-opt {mlir} --pass-pipeline={pipeline} | {translate}"

    if threads == 1:
        return {
            "clang": f"{CLANG} {source}",
            "Polly": f"{CLANG} {POLLY} {source}",
            "gcc": f"{GCC} {source}",
            "MLIR": through_mlir("canonicalize"),
            "MLIR affine": through_mlir(MLIR_AFFINE),
        }
    return {
        "Polly": f"{CLANG} {POLLY} -mllvm -polly-parallel {source} {openmp}",
        "gcc": f"{GCC} {GCC_THREADS} {source}",
        "MLIR": f"{through_mlir(MLIR_THREADS)} {openmp}",
    }


class Race:
    """The contenders on one kernel. A time is infinite if the result is wrong."""

    def __init__(self, bench: Bench, path: Path, build_seconds: dict[str, float]) -> None:
        self.bench, self.path, self.build_seconds = bench, path, build_seconds
        self.inputs = inputs_of(path.read_text())
        self.expected: list[Array] = []

    def time(self, work: Callable[[], tuple[float, list[Array]]], threads: int = 1) -> float:
        if not (outcome := in_child(work, threads)):
            return math.inf
        self.expected = self.expected or outcome[1]
        return outcome[0] if agree(outcome[1], self.expected) else math.inf

    def build(self, name: str, command: str, threads: int = 1) -> float:
        seconds = self.bench.run(f"{command} -o out.so").seconds
        if threads == 1:
            self.build_seconds[name] = self.build_seconds.get(name, 0) + seconds
        library = self.bench.work / "out.so"
        return self.time(functools.partial(time_kernel, library, self.inputs), threads)

    def best_peer(self, threads: int) -> tuple[float, str]:
        commands = peer_commands(self.bench, self.path, threads).items()
        return min((self.build(name, f"{line} -lm", threads), name) for name, line in commands)

    def plumb(self, name: str, arguments: str, threads: int = 1) -> float:
        seconds = self.build(name, f"{PLUMB} {arguments}", threads)
        if math.isinf(seconds):
            sys.exit(f"{self.path.stem}: {name} is wrong")
        return seconds


def run(bench: Bench) -> None:
    columns = "`-O2`", "`-O3`", "`-O3`, dynamic sizes", f"`-O3`, {THREADS} threads each"
    header("Kernel", "Best peer", "Its ms", "`-O3` ms", *columns)
    speedups: dict[str, list[float]] = {}
    build_seconds: dict[str, float] = {}
    against_blas = []
    for path in (path for path in KERNELS if bench.wants(path.stem)):
        race = Race(bench, path, build_seconds)
        theirs, peer = race.best_peer(1)
        dynamic = bench.write("dynamic.mlir", with_sizes_unknown(path.read_text()))
        ours = race.plumb("Plumb -O3", f"-O3 {path}")
        speedups[path.stem] = [
            theirs / race.plumb("Plumb -O2", f"-O2 {path}"),
            theirs / ours,
            theirs / race.plumb("Plumb -O3, dynamic sizes", f"-O3 {dynamic}"),
            min(theirs, race.best_peer(THREADS)[0])
            / race.plumb("Plumb -O3 --parallel", f"-O3 --parallel {path}", THREADS),
        ]
        times = (f"{seconds * 1e3:.2f}" for seconds in (theirs, ours))
        row(path.stem, peer, *times, *map(ratio, speedups[path.stem]))
        if path.stem in BLAS_CALLS:
            blas = race.time(functools.partial(time_blas, path.stem, race.inputs))
            against_blas.append(
                f"{path.stem} runs at {blas / ours:.0%} of the speed of OpenBLAS,"
                f" which chose its {in_child(blas_kernel, 1)} kernel."
            )
    if not speedups:
        return
    means = map(statistics.geometric_mean, zip(*speedups.values(), strict=True))
    row("Geometric mean", "", "", "", *map(ratio, means))
    print("", *against_blas, "", sep="\n")
    header("Compiler", "Seconds to build all")
    for name, seconds in build_seconds.items():
        row(name, f"{seconds:.1f}")
    chart = bench.build / "kernels.svg"
    chart.write_text(speedup_chart({name: values[1] for name, values in speedups.items()}))
    print(f"\nThe chart is {chart}")
