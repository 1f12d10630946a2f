"""Inputs of unusual shapes. Each function makes one of size `n`."""

from collections.abc import Callable

Maker = Callable[[int], str]


def function(body: str) -> str:
    return f"func.func @f(%v0: i32, %c: i1, %m: memref<8xi32>) -> i32 {{\n{body}}}\n"


def steps(step: str) -> Maker:
    """A function that repeats `step`, which makes %v{j} from %v{i}."""
    return lambda n: function(
        "".join(step.format(i=i, j=i + 1) + "\n" for i in range(n)) + f"return %v{n} : i32\n"
    )


chain = steps("%v{j} = arith.muli %v{i}, %v{i} : i32")
one_value = steps("%v{j} = arith.subi %v0, %v{i} : i32")
constants = steps("%k{i} = arith.constant {i} : i32\n%v{j} = arith.addi %v{i}, %k{i} : i32")
accesses = steps(
    "affine.store %v{i}, %m[{i} mod 8] : memref<8xi32>\n"
    "%v{j} = affine.load %m[{i} * 3 mod 8] : memref<8xi32>"
)
branches = steps(
    "%v{j} = scf.if %c -> i32 {{ %x = arith.muli %v{i}, %v0 : i32 scf.yield %x : i32 }}"
    " else {{ scf.yield %v{i} : i32 }}"
)


def functions(n: int) -> str:
    body = "(%x: i32) -> i32 {{ %y = call @f{}(%x) : (i32) -> i32 return %y : i32 }}\n"
    callers = "".join(f"func.func @f{i}{body.format(i // 2)}" for i in range(1, n))
    return f"func.func @f0(%x: i32) -> i32 {{ return %x : i32 }}\n{callers}"


def blocks(n: int) -> str:
    ops = "".join(
        f"%v{i + 1} = arith.muli %v{i}, %v0 : i32\n%c{i} = arith.cmpi slt, %v{i + 1}, %v0 : i32\n"
        f"cf.cond_br %c{i}, ^b{i}, ^exit(%v{i} : i32)\n^b{i}:\n"
        for i in range(n)
    )
    return function(f"{ops}return %v{n} : i32\n^exit(%r: i32):\nreturn %r : i32\n")


def cases(n: int) -> str:
    targets = "".join(f", {i}: ^b{i}(%v0 : i32)" for i in range(n))
    bodies = "".join(
        f"^b{i}(%a{i}: i32):\n%s{i} = arith.muli %a{i}, %v0 : i32\nreturn %s{i} : i32\n"
        for i in range(n)
    )
    return function(f"cf.switch %v0 : i32, [default: ^b0(%v0 : i32){targets}]\n{bodies}")


def loops(n: int) -> str:
    loop = "affine.for %i = 0 to 8 { affine.store %v0, %m[%i] : memref<8xi32> }\n"
    return function(f"{loop * n}return %v0 : i32\n")


def applies(n: int) -> str:
    ops = "".join(
        f"%i{i + 1} = affine.apply affine_map<(i) -> (i + 1)>(%i{i})\n"
        f"memref.store %v0, %m[%i{i + 1}] : memref<8xi32>\n"
        for i in range(n)
    )
    return function(f"%i0 = arith.index_cast %v0 : i32 to index\n{ops}return %v0 : i32\n")


def unrolled(n: int) -> str:
    turns = "".join(
        f"%i{i + 1} = affine.apply affine_map<(i) -> (i + 1)>(%i{i})\n"
        f"%x{i} = affine.load %a[%i{i + 1}] : memref<?xf32>\n"
        f"affine.store %x{i}, %b[%i{i + 1}] : memref<?xf32>\n"
        for i in range(n)
    )
    loop = f"affine.for %i0 = 0 to 64 {{\n{turns}}}\n"
    return f"func.func @f(%a: memref<?xf32>, %b: memref<?xf32>) {{\n{loop}return\n}}\n"


def dimensions(n: int) -> str:
    variables = [f"%i{i}" for i in range(n)]
    stores = "".join(f"affine.store %v0, %m[{i} mod 8] : memref<8xi32>\n" for i in variables)
    lower, upper = ", ".join("0" * n), ", ".join("2" * n)
    loop = f"affine.parallel ({', '.join(variables)}) = ({lower}) to ({upper}) {{\n{stores}}}\n"
    return function(f"{loop}return %v0 : i32\n")


def affine_sum(n: int) -> str:
    terms = " + ".join(f"(%i + {i}) floordiv {i + 2}" for i in range(n))
    body = f"affine.for %i = 0 to 8 {{ affine.store %v0, %m[({terms}) mod 8] : memref<8xi32> }}\n"
    return function(f"{body}return %v0 : i32\n")


def dense(n: int) -> str:
    elements = ", ".join(f"{i}.5" for i in range(n))
    return f"memref.global constant @g : memref<{n}xf32> = dense<[{elements}]>\n"


def dense_hex(n: int) -> str:
    digits = "0123456789ABCDEF" * (n // 8)
    return f'memref.global constant @g : memref<{n // 4}xf32> = dense<"0x{digits}">\n'


def splat(n: int) -> str:
    kind = f"tensor<{n}xf32>"
    return f"""func.func @f(%i: index) -> f32 {{
  %k = arith.constant dense<1.5> : {kind}
  %sum = arith.addf %k, %k : {kind}
  %x = tensor.extract %sum[%i] : {kind}
  return %x : f32
}}
"""


def chunks(n: int) -> str:
    return "// -----\n".join([loops(2)] * n)


SHAPES: dict[str, tuple[Maker, int]] = {
    "ops in a chain": (chain, 1_000_000),
    "uses of one value": (one_value, 1_000_000),
    "functions": (functions, 100_000),
    "blocks": (blocks, 100_000),
    "cases of a switch": (cases, 100_000),
    "loops in a function": (loops, 100_000),
    "branches in a row": (branches, 100_000),
    "accesses to one buffer": (accesses, 100_000),
    "constants added up": (constants, 100_000),
    "chained subscripts": (applies, 100_000),
    "copies in one loop": (unrolled, 100_000),
    "dimensions of a loop": (dimensions, 10_000),
    "terms in a subscript": (affine_sum, 10_000),
    "decimal elements": (dense, 5_000_000),
    "bytes of a constant": (dense_hex, 100_000_000),
    "elements of a splat": (splat, 10**10),
    "split chunks": (chunks, 5_000),
}
