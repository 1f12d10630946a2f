"""Checks that loop passes keep the results of the benchmark's kernels, shrunk to small odd sizes.

Each kernel is tried with static sizes and with dynamic ones. With no pass flags, every loop pass
runs with several values of its options.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

KERNELS = sorted((Path(__file__).resolve().parents[2] / "bench/kernels").glob("*.mlir"))
PIPELINES = [
    "--affine-loop-tile",
    "--affine-loop-tile=tile-size=3",
    "--affine-loop-tile=tile-sizes=2,5,3 separate",
    "--affine-loop-unroll",
    "--affine-loop-unroll=unroll-factor=3 cleanup-unroll",
    "--affine-loop-unroll=unroll-factor=-1",
    "--affine-loop-unroll=unroll-factor=2 unroll-num-reps=2",
    "--affine-loop-unroll-jam",
    "--affine-loop-unroll-jam=unroll-jam-factor=3",
    "--affine-loop-normalize",
    "--affine-loop-normalize=promote-single-iter=false",
    "--affine-loop-coalescing",
    "--affine-parallelize",
    "--affine-parallelize=max-nested=1 parallel-reductions",
    "--affine-loop-interchange",
    "--affine-loop-interchange=permutation=1,0",
    "--affine-loop-interchange=permutation=2,0,1",
    "--affine-loop-skew",
    "--affine-loop-skew=factor=-2",
    "--affine-loop-distribute",
    "--affine-loop-distribute --affine-loop-skew --affine-loop-tile=tile-size=3 separate",
    "--affine-loop-skew=factor=1 --affine-loop-interchange=permutation=1,0",
    "--affine-loop-tile=tile-size=4 --affine-loop-unroll=unroll-factor=3",
    "--affine-loop-tile=tile-size=3 --affine-loop-normalize --affine-loop-coalescing",
    "--affine-loop-fusion",
    "--affine-loop-fusion=mode=producer maximal",
    "--affine-loop-fusion=mode=sibling",
    "--affine-loop-invariant-code-motion",
    "--affine-scalrep",
    "--affine-super-vectorize=virtual-vector-size=4",
    "--affine-super-vectorize=virtual-vector-size=2 vectorize-reductions",
    "--affine-data-copy-generate=generate-dma=false fast-mem-space=0",
    "--affine-super-vectorize=virtual-vector-size=4,2",
    "--affine-data-copy-generate=fast-mem-capacity=1",
    "--guard-overlap",
    "--lower-affine --loop-invariant-code-motion --affine-raise-from-memref",
    "--affine-loop-tile=tile-size=4 --lower-affine --scf-for-loop-peeling",
    "--lower-affine --scf-for-loop-peeling=peel-front",
    "--lower-affine --scf-for-loop-range-folding --scf-for-to-while",
    "--affine-parallelize --lower-affine --cse --scf-parallel-loop-fusion",
    "--affine-parallelize --lower-affine --scf-parallel-loop-tiling=parallel-loop-tile-sizes=3",
    "--lower-affine --raise-scf-to-affine --affine-loop-tile=tile-size=3",
    "--lower-affine --affine-loop-coalescing",
]
# A number of two digits or more that is no part of a name, a type or a float.
SIZE = re.compile(r"(?<![\d.%a-wyzA-Z_])[1-9]\d+(?![\d.])")
ARGUMENT = re.compile(r"(%\w+): (memref<[^>]*>)")
UPPER_BOUND = re.compile(r"(?<= to )\d+")


def shrink(text: str, least: int = 7) -> str:
    """Sizes that are close, like 998 and 1000, keep their difference."""
    text = re.sub(r"//.*|attributes \{.*?\}", "", text)
    small: dict[int, int] = {}
    fresh = least - 2
    for size in sorted({int(number) for number in SIZE.findall(text)}):
        if near := [other for other in small if size - other <= 2]:
            small[size] = small[near[-1]] + size - near[-1]
        else:
            small[size] = fresh = fresh + 2
    return SIZE.sub(lambda number: str(small[int(number[0])]), text)


def with_dynamic_sizes(text: str) -> str:
    """Hides the shapes of the arguments and the bounds of the loops behind a call."""
    head, body = text.split("{", 1)
    arguments = ARGUMENT.findall(head)
    allocated = set(re.findall(r"alloca?\(\) : (memref<[^>]*>)", body))

    def dynamic(text: str) -> str:
        return re.sub(
            r"memref<[^>]*>",
            lambda t: t[0] if t[0] in allocated else re.sub(r"\d+x", "?x", t[0]),
            text,
        )

    bounds = sorted(set(UPPER_BOUND.findall(body)))
    inputs = [(name, dynamic(shape)) for name, shape in arguments]
    inputs += [(f"%size{bound}", "index") for bound in bounds]
    names, types = (", ".join(column) for column in zip(*inputs, strict=True))
    lines = [
        f"func.func private @kernel_dynamic({', '.join(map(': '.join, inputs))}) {{",
        dynamic(UPPER_BOUND.sub(r"%size\g<0>", body)),
        f"func.func @kernel_caller({', '.join(f'{name}.in: {t}' for name, t in arguments)}) {{",
        *(f"{name} = memref.cast {name}.in : {t} to {dynamic(t)}" for name, t in arguments),
        *(f"%size{bound} = arith.constant {bound} : index" for bound in bounds),
        f"call @kernel_dynamic({names}) : ({types}) -> ()\nreturn\n}}\n",
    ]
    return "\n".join(lines)


def module_of(kernels: list[Path]) -> str:
    functions = []
    for path in kernels:
        static = shrink(path.read_text())
        name = "@k_" + path.stem.replace("-", "_")
        functions.append((static + with_dynamic_sizes(static)).replace("@kernel", name))
    return "".join(functions)


def functions_of(plumb: str, file: Path, flags: list[str]) -> set[str]:
    command = [plumb, "opt", str(file), "--mlir-print-local-scope", *flags]
    return set(subprocess.check_output(command, text=True).rstrip("}\n").split("func.func"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plumb", default="plumb")
    parser.add_argument("--only", default="", help="only the pipelines that match this expression")
    parser.add_argument("--sample", type=int, help="the number of kernels for each pipeline")
    args = parser.parse_args()
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "kernels.mlir"
        for turn, pipeline in enumerate(p for p in PIPELINES if re.search(args.only, p)):
            count = args.sample or len(KERNELS)
            kernels = [KERNELS[(turn * count + i) % len(KERNELS)] for i in range(count)]
            file.write_text(module_of(kernels))
            flags = re.split(r" (?=--)", pipeline)
            changed = functions_of(args.plumb, file, []) - functions_of(args.plumb, file, flags)
            command = [args.plumb, "check", "-O0", "--effort=0.2", str(file), *flags]
            check = subprocess.run(command, capture_output=True, text=True, check=False)
            print(f"{pipeline}: changed {len(changed)} of {2 * count}", flush=True)
            if check.returncode:
                faults += 1
                print(f"FAILED\n{check.stdout}{check.stderr}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
