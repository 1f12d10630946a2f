"""The speed of generated code, beside clang on the same loops in C. Both are told that arguments
do not overlap, may fuse a multiply with an add, and may call vector math.
"""

import statistics
import sys

from harness import KERNELS, Bench, header, milliseconds, ratio, row
from native import agree, inputs_of, time_kernel

PLUMB = "plumb build -O2 --assume-no-overlap --fp-contract=fast --veclib=libmvec"
CLANG = (
    "clang -shared -fPIC -O3 -march=native -ffp-contract=fast -fno-math-errno"
    " -mprefer-vector-width=512 -fveclib=libmvec"
)


def run(bench: Bench) -> None:
    header("Kernel", "Plumb -O2, ms", "clang -O3, ms", "Faster")
    ratios = []
    for path in (path for path in KERNELS if bench.wants(path.stem)):
        bench.run(f"{PLUMB} {path} -o {path.stem}.so")
        bench.run(f"{CLANG} {path.with_suffix('.c')} -o {path.stem}-clang.so -lm")
        inputs = inputs_of(path.read_text())
        ours, actual = time_kernel(bench.work / f"{path.stem}.so", inputs)
        theirs, expected = time_kernel(bench.work / f"{path.stem}-clang.so", inputs)
        if not agree(actual, expected):
            sys.exit(f"{path.stem}: the results differ")
        ratios.append(theirs / ours)
        row(path.stem, milliseconds(ours), milliseconds(theirs), ratio(ratios[-1]))
    if ratios:
        row("Geometric mean", "", "", ratio(statistics.geometric_mean(ratios)))
