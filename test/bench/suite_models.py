"""Blocks of neural networks on tensors at -O3, beside MLIR's bufferization and loops followed by
LLVM at -O3. The tuned route also fuses elementwise ops and frees buffers early. Memory is how far
one call raises the resident set. Then linalg.matmul beside the same product in affine loops.
"""

import ctypes
import multiprocessing
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import HERE, MLIR_LOWERING, Bench, header, llvm_prefix, milliseconds, ratio, row
from native import SHAPED, Array, agree, aligned_copy, bind, inputs_of, time_kernel

BUFFERIZE = (
    "--one-shot-bufferize='bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map'"
    " --canonicalize --buffer-deallocation-pipeline"
)
ROUTES = {
    "plain": BUFFERIZE,
    "tuned": "--linalg-generalize-named-ops --linalg-fuse-elementwise-ops --canonicalize"
    f" {BUFFERIZE} --optimize-allocation-liveness",
}
SQUARE = "memref<1024x1024xf32>"
PRODUCTS = {
    "linalg": f"linalg.matmul ins(%a, %b : {SQUARE}, {SQUARE}) outs(%c : {SQUARE})",
    "affine": f"""
        affine.for %i = 0 to 1024 {{ affine.for %j = 0 to 1024 {{ affine.for %k = 0 to 1024 {{
          %x = affine.load %a[%i, %k] : {SQUARE}
          %y = affine.load %b[%k, %j] : {SQUARE}
          %z = affine.load %c[%i, %j] : {SQUARE}
          %product = arith.mulf %x, %y : f32
          %sum = arith.addf %z, %product : f32
          affine.store %sum, %c[%i, %j] : {SQUARE}
        }} }} }}""",
}


def bind_model(library: Path, text: str, inputs: list[Array]) -> Callable[[], Array]:
    """A call that returns a copy of the model's one f32 result, and frees the original."""
    spelling = SHAPED.findall(text.split("@kernel(")[1].split("->")[1])[0]
    shape = tuple(map(int, spelling.split("x")[:-1]))
    result = (ctypes.c_int64 * (3 + 2 * len(shape)))()
    call = bind(library, inputs, result)
    free = ctypes.CDLL(None).free
    copy = np.ones(shape, np.float32)

    def infer() -> Array:
        call()
        ctypes.memmove(copy.ctypes.data, result[1] + result[2] * copy.itemsize, copy.nbytes)
        free(ctypes.c_void_p(result[0]))
        return copy

    return infer


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(library: Path, text: str) -> tuple[float, float, Array]:
    """The quickest call, the memory of the first, and the result. It needs a fresh process."""
    inputs = [aligned_copy(array) for array in inputs_of(text)]
    infer = bind_model(library, text, inputs)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak_megabytes()
    result = infer()
    megabytes = peak_megabytes() - before
    best, deadline = float("inf"), time.perf_counter() + 1
    while (start := time.perf_counter()) < deadline:
        infer()
        best = min(best, time.perf_counter() - start)
    return best, megabytes, result


def run_model(bench: Bench, source: Path) -> None:
    bench.run(f"plumb build -O3 {source} -o plumb.so")
    for route, flags in ROUTES.items():
        bench.run(
            f"mlir-opt {source} {flags} --convert-linalg-to-loops --expand-strided-metadata"
            f" {MLIR_LOWERING} | mlir-translate --mlir-to-llvmir"
            f" | clang -w -O3 -march=native -fPIC -x ir - -shared -o {route}.so -lm"
            f" -L{llvm_prefix()}/lib -Wl,-rpath,{llvm_prefix()}/lib -lmlir_c_runner_utils"
        )
    jobs = [(bench.work / f"{name}.so", source.read_text()) for name in ("plumb", *ROUTES)]
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        times, megabytes, results = zip(*pool.starmap(measure, jobs, chunksize=1), strict=True)
    if not agree([results[0]] * len(ROUTES), results[1:]):
        sys.exit(f"{source.stem}: the results differ")
    faster = ratio(min(times[1:]) / times[0])
    row(source.stem, *map(milliseconds, times), faster, *(f"{size:.1f}" for size in megabytes))


def time_product(bench: Bench, name: str) -> tuple[float, list[Array]]:
    text = f"""// inputs: uniform uniform zero
        func.func @kernel(%a: {SQUARE}, %b: {SQUARE}, %c: {SQUARE})
            attributes {{llvm.emit_c_interface}} {{
          {PRODUCTS[name]}
          return
        }}"""
    bench.run(f"plumb build -O3 {bench.write(f'{name}.mlir', text)} -o {name}.so")
    return time_kernel(bench.work / f"{name}.so", inputs_of(text))


def run(bench: Bench) -> None:
    header("Model", "Run, ms", "MLIR's", "Tuned", "Faster", "Memory, MB", "MLIR's", "Tuned")
    for source in sorted((HERE / "models").glob("*.mlir")):
        if bench.wants(source.stem):
            run_model(bench, source)
    if bench.wants("matmul"):
        (named, actual), (loops, expected) = (time_product(bench, name) for name in PRODUCTS)
        if not agree(actual, expected):
            sys.exit("matmul: the results differ")
        print()
        header("1024x1024 f32", "linalg.matmul, ms", "Affine loops")
        row("matmul", milliseconds(named), milliseconds(loops))
