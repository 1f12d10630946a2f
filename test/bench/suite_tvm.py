"""Unscheduled operators from TVM's library, beside TVM's default CPU build of them: the time from
file to result, and the speed of the code at -O3.
"""

import re
import sys
import time
from typing import Any

import numpy as np
import tvm
from harness import Bench, header, milliseconds, ratio, row
from native import Array, agree, time_kernel
from tvm import te, topi

# Each has the shapes of its inputs at full size, and at a size whose running time does not count.
OPERATORS: dict[str, tuple[Any, list[tuple[int, ...]], list[tuple[int, ...]]]] = {
    "matmul": (topi.matmul, [(512, 512)] * 2, [(64, 64)] * 2),
    "conv2d": (
        lambda x, w: topi.nn.conv2d_nchw(x, w, 1, 1, 1),
        [(1, 64, 56, 56), (64, 64, 3, 3)],
        [(1, 8, 14, 14), (8, 8, 3, 3)],
    ),
    "softmax": (topi.nn.softmax, [(1024, 1024)], [(64, 64)]),
    "softmax --veclib=libmvec": (topi.nn.softmax, [(1024, 1024)], [(64, 64)]),
    "layer norm": (
        lambda x, g, b: topi.nn.layer_norm(x, g, b, [1]),
        [(1024, 1024), (1024,), (1024,)],
        [(64, 64), (64,), (64,)],
    ),
}

TVM_RUN = """
import sys
import numpy as np
import tvm
function = tvm.script.from_source(open(sys.argv[1]).read())
tensors = [tvm.runtime.tensor(np.load(path)) for path in sys.argv[2:]]
tvm.compile(function, target="llvm")(*tensors)
np.save("theirs.npy", tensors[-1].numpy())
"""


def instance(build: Any, shapes: list[tuple[int, ...]]) -> tuple[Any, list[Array]]:
    tensors = [te.placeholder(shape, name=f"x{i}") for i, shape in enumerate(shapes)]
    tensors.append(build(*tensors))
    random = np.random.default_rng(0)
    arrays = [random.uniform(-1, 1, list(map(int, t.shape))).astype(np.float32) for t in tensors]
    return te.create_prim_func(tensors), arrays


def time_in_tvm(function: Any, arrays: list[Array]) -> tuple[float, list[Array]]:
    call = tvm.compile(function, target="llvm").jit()["main"]
    tensors = [tvm.runtime.tensor(array) for array in arrays]
    best, deadline = float("inf"), time.perf_counter() + 0.5
    while time.perf_counter() < deadline:
        start = time.perf_counter()
        call(*tensors)
        best = min(best, time.perf_counter() - start)
    return best, [tensor.numpy() for tensor in tensors]


def time_in_plumb(
    bench: Bench, function: Any, arrays: list[Array], flags: str
) -> tuple[float, list[Array]]:
    bench.write("big.py", function.script().replace("def main(", "def kernel("))
    library = bench.work / f"{time.monotonic_ns()}.so"
    bench.run(f"plumb build big.py -O3 {flags} -o {library} --header big.h")
    return time_kernel(library, arrays)


def file_to_result(bench: Bench, function: Any, arrays: list[Array]) -> list[float]:
    bench.write("small.py", function.script())
    bench.write("run_in_tvm.py", TVM_RUN)
    files = [f"{i}.npy" for i in range(len(arrays))]
    for file, array in zip(files, arrays, strict=True):
        np.save(bench.work / file, array)
    words = " ".join(["small.py", *files])
    costs = bench.best(f"plumb run {words} -o ours.npy", f"{sys.executable} run_in_tvm.py {words}")
    return [cost.seconds for cost in costs]


def run(bench: Bench) -> None:
    header("Operator", "Run, ms", "TVM's", "Faster", "File to result, ms", "TVM's", "Quicker")
    for name, (build, big, small) in OPERATORS.items():
        if not bench.wants(name):
            continue
        function, arrays = instance(build, big)
        ours, actual = time_in_plumb(bench, function, arrays, " ".join(re.findall(r"--\S+", name)))
        theirs, expected = time_in_tvm(function, arrays)
        if not agree(actual, expected):
            sys.exit(f"{name}: the results differ")
        cells = [name]
        for first, second in (ours, theirs), file_to_result(bench, *instance(build, small)):
            cells += [milliseconds(first), milliseconds(second), ratio(second / first)]
        row(*cells)
