"""The rewrite toolkit and the general passes, on about 100,000 ops. Linear growth is 10x.

Passes are timed as whole commands. Utilities are timed alone, in CPU time through the C API, on
100,000 and on a million ops.
"""

import subprocess
from collections.abc import Callable

from harness import Bench, header, milliseconds, ratio, row
from shapes import chain, functions

OPS = 100_000
TILED = "memref<16xi32, affine_map<(i) -> (i floordiv 4, i mod 4)>>"
VIEW = "memref<8xi32, strided<[1], offset: 4>>"
DMA_TYPES = "memref<64xi32>, memref<4xi32, 1>, memref<1xi32>"
RULES = """
func.func @square.match(%x: i32) -> i32 {
  %r = arith.muli %x, %x : i32
  return %r : i32
}
func.func @square.replace(%x: i32) -> i32 {
  %r = arith.constant 2 : i32
  %s = math.ipowi %x, %r : i32
  return %s : i32
}
"""

Maker = Callable[[int], str]


def repeated(text: str) -> Maker:
    """Copies of `text`, which has an op on each line that does not start with a brace."""
    ops = sum(not line.startswith("}") for line in text.strip().splitlines())
    return lambda n: "".join(text.replace("$", str(i)) for i in range(n // ops))


def one_function(arguments: str, body: str) -> Maker:
    return lambda n: f"func.func @f({arguments}) {{{repeated(body)(n)}\nreturn\n}}"


# In one function, because MLIR's time grows with the square of their number.
LAYOUTS = one_function(
    f"%m: {TILED}, %x: i32",
    f"""
%t$ = memref.alloc() : {TILED}
affine.for %i = 0 to 16 {{
%a = affine.load %m[%i] : {TILED}
%b = arith.muli %a, %x : i32
affine.store %b, %t$[15 - %i] : {TILED}
}}
memref.dealloc %t$ : {TILED}""",
)
TRANSFERS = repeated(f"""
func.func @f$(%a: memref<64xi32> {{llvm.noalias}}, %b: memref<64xi32> {{llvm.noalias}}) {{
%n = arith.constant 4 : index
%f = memref.alloc() : memref<4xi32, 1>
%g = memref.alloc() : memref<1xi32>
affine.for %t = 0 to 16 {{
affine.dma_start %a[%t * 4], %f[0], %g[0], %n : {DMA_TYPES}
affine.dma_wait %g[0], %n : memref<1xi32>
affine.for %i = 0 to 4 {{
%x = affine.load %f[%i] : memref<4xi32, 1>
affine.store %x, %b[%t * 4 + %i] : memref<64xi32>
}}
}}
return
}}""")
APPLIES = repeated("""
func.func @f$(%m: memref<?xi32>, %n: index, %x: i32) {
affine.for %i = 0 to %n {
%a = affine.apply affine_map<(i)[n] -> (i * 2 + n)>(%i)[%n]
%b = affine.apply affine_map<(a, i) -> (a - i + 1)>(%a, %i)
affine.store %x, %m[%b] : memref<?xi32>
}
return
}""")
GENERAL = repeated(f"""
func.func private @g$(%x: i32, %unused: i32) -> i32 {{
%k = arith.constant 3 : i32
%y = arith.muli %x, %k : i32
return %y : i32
}}
func.func private @dead$()
func.func @f$(%m: memref<16xi32>, %x: i32) -> i32 {{
%lo = arith.constant 0 : index
%one = arith.constant 1 : index
%hi = arith.constant 8 : index
%two = arith.constant 2 : i32
%four = arith.addi %two, %two : i32
%cell = memref.alloca() : memref<i32>
memref.store %four, %cell[] : memref<i32>
%v = memref.subview %m[4] [8] [1] : memref<16xi32> to {VIEW}
scf.for %i = %lo to %hi step %one {{
%square = arith.muli %x, %x : i32
%inside = arith.cmpi slt, %i, %hi : index
%y = arith.select %inside, %square, %x : i32
memref.store %y, %v[%i] : {VIEW}
}}
%z = memref.load %cell[] : memref<i32>
%r = func.call @g$(%z, %x) : (i32, i32) -> i32
return %r : i32
}}""")
BRANCHES = one_function(
    "%c: i1, %x: i32, %m: memref<2xi32>",
    """
scf.if %c {
%a$ = arith.muli %x, %x : i32
affine.store %a$, %m[0] : memref<2xi32>
} else {
%b$ = arith.muli %x, %x : i32
affine.store %b$, %m[1] : memref<2xi32>
}""",
)
ACCESSES = one_function(
    "%m: memref<16xi32>, %t: memref<4x4xi32>",
    """
affine.for %i = 0 to 16 {
%x$ = affine.load %m[%i] : memref<16xi32>
memref.store %x$, %m[%i] : memref<16xi32>
}""",
)


def long_chain(op: str, kind: str) -> Maker:
    def make(n: int) -> str:
        ops = "".join(f"%v{i + 1} = {op.replace('$', f'%v{i}')}\n" for i in range(n))
        return f"func.func @f(%v0: {kind}, %w: {kind}) -> {kind} {{\n{ops}return %v{n} : {kind}\n}}"

    return make


def calls(n: int) -> str:
    return functions(n // 3)


SQUARES = long_chain("arith.muli $, $ : i32", "i32")
STEPS = long_chain("affine.apply affine_map<(i) -> (i + 1)>($)", "index")
SHARED_PASSES: dict[str, Maker] = {
    "--normalize-memrefs": LAYOUTS,
    "--affine-pipeline-data-transfer": TRANSFERS,
    "--affine-simplify-structures": APPLIES,
    "--inline": GENERAL,
    "--symbol-dce": GENERAL,
    "--sccp": GENERAL,
    "--mem2reg": GENERAL,
    "--remove-dead-values": GENERAL,
    "--loop-invariant-code-motion": GENERAL,
    "--int-range-optimizations": GENERAL,
    "--fold-memref-alias-ops": GENERAL,
    "--strip-debuginfo": GENERAL,
    "--view-op-graph": GENERAL,
}
OWN_PASSES: dict[str, Maker] = {
    "--hoist-common-exprs": BRANCHES,
    "--apply-rules=file=rules.mlir": chain,
    "--replace-symbols=map=f0:f1,f1:f0": calls,
}
UTILITIES: dict[str, Maker] = {
    "walk": ACCESSES,
    "visit": SQUARES,
    "replace-in-expr": SQUARES,
    "replace-in-statement": SQUARES,
    "replace-symbols": calls,
    "replace-memref": ACCESSES,
    "slice": STEPS,
    "verify": ACCESSES,
    "clone": ACCESSES,
    "print": ACCESSES,
    "erase": ACCESSES,
}


def inputs(bench: Bench, make: Maker, ops: int = OPS) -> list[str]:
    return [bench.write(f"{n}.mlir", make(n)) for n in (ops // 10, ops)]


def time_passes(bench: Bench) -> None:
    header("Pass", "Plumb, ms", "Growth", "MLIR, ms", "Speed-up")
    bench.write("rules.mlir", RULES)
    for flag, make in (SHARED_PASSES | OWN_PASSES).items():
        if not bench.wants(flag):
            continue
        files = inputs(bench, make)
        tenth, whole = bench.best(*(f"plumb opt {file} {flag}" for file in files))
        peer = ["", ""]
        if flag in SHARED_PASSES:
            command = f"mlir-opt {files[1]} {flag}"
            peer = ["over a minute", ""]
            if bench.attempt(command):
                seconds = bench.best(command)[0].seconds
                peer = [milliseconds(seconds), ratio(seconds / whole.seconds)]
        growth = ratio(whole.seconds / tenth.seconds)
        row(f"`{flag.split('=')[0]}`", milliseconds(whole.seconds), growth, *peer)


def time_utilities(bench: Bench) -> None:
    header("Utility", "ms", "Growth")
    program = bench.build / "test" / "bench" / "bench-utilities"
    for name, make in UTILITIES.items():
        if not bench.wants(name):
            continue
        files = inputs(bench, make, 10 * OPS)
        commands = [[str(program), name, str(bench.work / file)] for file in files]
        tenth, whole = (min(float(subprocess.check_output(c)) for _ in range(3)) for c in commands)
        row(name, milliseconds(whole), ratio(whole / tenth))


def run(bench: Bench) -> None:
    time_passes(bench)
    print()
    time_utilities(bench)
