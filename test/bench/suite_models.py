"""Blocks of neural networks on tensors at -O3, beside MLIR's bufferization and loops followed by
LLVM at -O3. The tuned route also fuses elementwise ops and frees buffers early. Memory is the most
heap that a call holds. Then linalg.matmul beside the same product in affine loops.
"""

import ctypes
import sys
import time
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


def measure(bench: Bench, name: str, text: str) -> tuple[float, float, Array]:
    """Links NAME.o. Returns the quickest call, the most megabytes of heap, and the f32 result."""
    bench.run(
        f"clang -O2 -fPIC -shared {name}.o {HERE}/heap.c -o {name}.so -lm"
        " -Wl,-Bsymbolic,--wrap=malloc,--wrap=aligned_alloc,--wrap=free"
        f" -L{llvm_prefix()}/lib -Wl,-rpath,{llvm_prefix()}/lib -lmlir_c_runner_utils"
    )
    symbols = ctypes.CDLL(str(bench.work / f"{name}.so"))
    spelling = SHAPED.findall(text.split("@kernel(")[1].split("->")[1])[0]
    output = np.empty(tuple(map(int, spelling.split("x")[:-1])), np.float32)
    result = (ctypes.c_int64 * (3 + 2 * output.ndim))()
    inputs = [aligned_copy(array) for array in inputs_of(text)]
    call = bind(bench.work / f"{name}.so", inputs, result)
    best, deadline = float("inf"), time.perf_counter() + 1
    while (start := time.perf_counter()) < deadline:
        call()
        best = min(best, time.perf_counter() - start)
        allocated, aligned, offset = result[:3]
        ctypes.memmove(output.ctypes.data, aligned + offset * output.itemsize, output.nbytes)
        symbols["__wrap_free"](ctypes.c_void_p(allocated))
    return best, ctypes.c_size_t.in_dll(symbols, "peak_bytes").value / 2**20, output


def run_model(bench: Bench, source: Path) -> None:
    bench.run(f"plumb build -O3 {source} -o {source.stem}-plumb.o")
    for route, flags in ROUTES.items():
        bench.run(
            f"mlir-opt {source} {flags} --convert-linalg-to-loops --expand-strided-metadata"
            f" {MLIR_LOWERING} | mlir-translate --mlir-to-llvmir"
            f" | clang -w -O3 -march=native -fPIC -x ir - -c -o {source.stem}-{route}.o"
        )
    names = [f"{source.stem}-{route}" for route in ("plumb", *ROUTES)]
    measures = [measure(bench, name, source.read_text()) for name in names]
    times, megabytes, results = zip(*measures, strict=True)
    if not agree([results[0]] * len(ROUTES), results[1:]):
        sys.exit(f"{source.stem}: the results differ")
    faster = ratio(min(times[1:]) / times[0])
    row(source.stem, *map(milliseconds, times), faster, *(f"{size:.2f}" for size in megabytes))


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
    header("Model", "Run, ms", "MLIR's", "Tuned", "Faster", "Heap, MB", "MLIR's", "Tuned")
    for source in sorted((HERE / "models").glob("*.mlir")):
        if bench.wants(source.stem):
            run_model(bench, source)
    if bench.wants("matmul"):
        turns = [[time_product(bench, name) for name in PRODUCTS] for _ in range(3)]
        named, loops = (min(turn[side][0] for turn in turns) for side in (0, 1))
        if not agree(turns[0][0][1], turns[0][1][1]):
            sys.exit("matmul: the results differ")
        print()
        header("1024x1024 f32", "linalg.matmul, ms", "Affine loops")
        row("matmul", milliseconds(named), milliseconds(loops))
