"""Kernels in the vector dialect: the speed of their code and of compiling them, beside MLIR's
lowering followed by LLVM at -O3.
"""

import sys

from harness import HERE, Bench, header, milliseconds, ratio, row
from native import agree, inputs_of, time_kernel

# Each kernel goes through the MLIR strategy that gives it the fastest code.
STRATEGIES = {
    "matmul": "vector-contract-lowering=outerproduct",
    "transpose": "vector-transpose-lowering=shuffle16x16",
    "masked-reduction": "",
}


def peer(source: str, strategy: str, output: str) -> str:
    return (
        f"mlir-opt {source} --convert-vector-to-scf=full-unroll --canonicalize --lower-affine"
        f" --convert-scf-to-cf --convert-vector-to-llvm={strategy} --convert-to-llvm"
        " --reconcile-unrealized-casts | mlir-translate --mlir-to-llvmir"
        f" | clang -w -O3 -march=native -fPIC -x ir - {output}"
    )


def run(bench: Bench) -> None:
    header("Kernel", "Run, ms", "MLIR's", "Faster", "Compile, ms", "MLIR's", "Quicker")
    for name, strategy in STRATEGIES.items():
        if not bench.wants(name):
            continue
        source = HERE / "vector" / f"{name}.mlir"
        bench.run(f"plumb build {source} -o {name}.so")
        bench.run(peer(str(source), strategy, f"-shared -o {name}-mlir.so"))
        inputs = inputs_of(source.read_text())
        ours, actual = time_kernel(bench.work / f"{name}.so", inputs)
        theirs, expected = time_kernel(bench.work / f"{name}-mlir.so", inputs)
        if not agree(actual, expected):
            sys.exit(f"{name}: the results differ")
        costs = bench.best(
            f"plumb build {source} -o out.o", peer(str(source), strategy, "-c -o peer.o")
        )
        cells = [name]
        for first, second in (ours, theirs), (costs[0].seconds, costs[1].seconds):
            cells += [milliseconds(first), milliseconds(second), ratio(second / first)]
        row(*cells)
