"""How time grows with unusual shapes of input. Linear growth is 10x."""

from collections.abc import Callable

from harness import Bench, header, milliseconds, ratio, row


def function(body: str) -> str:
    return f"func.func @f(%v0: i32, %c: i1, %m: memref<8xi32>) -> i32 {{\n{body}}}\n"


def chain(n: int) -> str:
    ops = "".join(f"%v{i + 1} = arith.muli %v{i}, %v{i} : i32\n" for i in range(n))
    return function(f"{ops}return %v{n} : i32\n")


def one_value(n: int) -> str:
    ops = "".join(f"%v{i + 1} = arith.subi %v0, %v{i} : i32\n" for i in range(n))
    return function(f"{ops}return %v{n} : i32\n")


def functions(n: int) -> str:
    body = "(%x: i32) -> i32 { %y = call @f0(%x) : (i32) -> i32 return %y : i32 }\n"
    return "".join(f"func.func @f{i}{body}" for i in range(n))


def blocks(n: int) -> str:
    ops = "".join(
        f"%v{i + 1} = arith.muli %v{i}, %v0 : i32\n%c{i} = arith.cmpi slt, %v{i + 1}, %v0 : i32\n"
        f"cf.cond_br %c{i}, ^b{i}, ^exit(%v{i} : i32)\n^b{i}:\n"
        for i in range(n)
    )
    return function(f"{ops}return %v{n} : i32\n^exit(%r: i32):\nreturn %r : i32\n")


def loops(n: int) -> str:
    loop = "affine.for %i = 0 to 8 { affine.store %v0, %m[%i] : memref<8xi32> }\n"
    return function(f"{loop * n}return %v0 : i32\n")


def constants(n: int) -> str:
    ops = "".join(
        f"%k{i} = arith.constant {i} : i32\n%v{i + 1} = arith.addi %v{i}, %k{i} : i32\n"
        for i in range(n)
    )
    return function(f"{ops}return %v{n} : i32\n")


def affine_sum(n: int) -> str:
    terms = " + ".join(f"(%i + {i}) floordiv {i + 2}" for i in range(n))
    body = f"affine.for %i = 0 to 8 {{ affine.store %v0, %m[{terms}] : memref<8xi32> }}\n"
    return function(f"{body}return %v0 : i32\n")


def dense(n: int) -> str:
    elements = ", ".join(f"{i}.5" for i in range(n))
    return f"memref.global constant @g : memref<{n}xf32> = dense<[{elements}]>\n"


SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "ops in a chain": (chain, 1_000_000),
    "uses of one value": (one_value, 1_000_000),
    "functions": (functions, 100_000),
    "blocks": (blocks, 100_000),
    "loops in a function": (loops, 100_000),
    "constants added up": (constants, 100_000),
    "terms in a subscript": (affine_sum, 10_000),
    "elements of a constant": (dense, 5_000_000),
}
STEPS = {"Print": "", "Clean up": "--canonicalize --cse", "Lower": "--lower-to-llvm"}


def run(bench: Bench) -> None:
    header("Input", *(f"{step}, ms (growth)" for step in STEPS))
    for name, (make, size) in SHAPES.items():
        if not bench.wants(name):
            continue
        files = [bench.write(f"{n}.mlir", make(n)) for n in (size // 10, size)]
        cells = []
        for flags in STEPS.values():
            tenth, whole = bench.best(*(f"plumb opt {file} {flags}" for file in files))
            cells.append(f"{milliseconds(whole.seconds)} ({ratio(whole.seconds / tenth.seconds)})")
        row(f"{size:,} {name}", *cells)
