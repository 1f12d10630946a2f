"""Loop passes on 1,000 kernels, start to exit, and their growth with the nests in one function.

Linear growth is 10x. MLIR's passes take the arguments to be apart, while Plumb's add a guard.
"""

import re

from harness import Bench, header, milliseconds, module_of_kernels, ratio, row

AFFINE = [
    "affine-loop-tile{tile-size=32}",
    "affine-loop-unroll",
    "affine-loop-unroll-jam",
    "affine-loop-normalize",
    "affine-loop-coalescing",
    "affine-parallelize",
    "affine-loop-fusion",
    "affine-loop-invariant-code-motion",
    "affine-scalrep",
    "affine-super-vectorize{virtual-vector-size=8}",
    "affine-data-copy-generate{generate-dma=false fast-mem-space=0}",
    "affine-loop-interchange",
    "affine-loop-skew",
    "affine-loop-distribute",
]
# These run on kernels that have gone through the listed passes.
LOWERED = {
    "affine-raise-from-memref": "--lower-affine",
    "raise-scf-to-affine": "--lower-affine",
    "scf-for-loop-peeling": "--affine-loop-tile=tile-size=32 --lower-affine",
    "scf-for-loop-range-folding": "--lower-affine",
    "scf-for-to-while": "--lower-affine",
    "scf-parallel-loop-tiling{parallel-loop-tile-sizes=8}": "--affine-parallelize --lower-affine",
    "scf-parallel-loop-fusion": "--affine-parallelize --lower-affine --cse",
}
NOT_IN_MLIR = re.compile("interchange|skew|distribute|raise-scf")
NEST = """affine.for %i = 1 to 100 { affine.for %j = 0 to 100 {
  %x = affine.load %a[%i - 1, %j] : memref<100x100xf32>
  affine.store %x, %b[%i, %j] : memref<100x100xf32>
} }
"""


def nests(count: int) -> str:
    arguments = "%a: memref<100x100xf32>, %b: memref<100x100xf32>"
    return f"func.func @f({arguments}) {{\n{NEST * count}return\n}}\n"


def run(bench: Bench) -> None:
    header("Pass", "Plumb, ms", "MLIR, ms", "Speed-up", "10,000 nests, ms (growth)")
    texts = {"kernels": module_of_kernels(1000), "tenth": nests(1000), "whole": nests(10_000)}
    for name, preparation in {**dict.fromkeys(AFFINE, ""), **LOWERED}.items():
        if not bench.wants(name):
            continue
        for stem, text in texts.items():
            source = bench.write("source.mlir", text)
            bench.run(f"plumb opt {source} --assume-no-overlap {preparation} -o {stem}")
        flag = f"'--pass-pipeline=builtin.module(func.func({name}))'"
        commands = [f"plumb opt kernels {flag}", f"mlir-opt kernels {flag}"]
        absence = "none" if NOT_IN_MLIR.search(name) else ""
        # Some of MLIR's passes crash on the kernels, or produce invalid IR.
        absence = absence or ("" if bench.attempt(commands[1]) else "fails")
        ours, *theirs = (cost.seconds for cost in bench.best(*commands[: 1 if absence else 2]))
        tenth, whole = bench.best(f"plumb opt tenth {flag}", f"plumb opt whole {flag}")
        row(
            name.split("{")[0],
            milliseconds(ours),
            *([absence, ""] if absence else [milliseconds(theirs[0]), ratio(theirs[0] / ours)]),
            f"{milliseconds(whole.seconds)} ({ratio(whole.seconds / tenth.seconds)})",
        )
