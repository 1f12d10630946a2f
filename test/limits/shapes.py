"""Gives Plumb a small input beyond each limit, and expects a located message that names it."""

import re
import subprocess

OPT = ["opt"]
LOWER = ["opt", "--lower-to-llvm"]
BUILD = ["build", "-O2", "--target=x86_64", "--emit=o", "-o", "-"]
UNROLL = "--affine-loop-unroll=unroll-factor="


def attribute(text):
    return f'"t.op"() {{a = {text}}} : () -> ()'


def chain(sigil, first, step, count):
    """Aliases, each of which is `step` with the one before in place of `$`."""
    lines = [f"{sigil}a{i + 1} = " + step.replace("$", f"{sigil}a{i}") for i in range(count)]
    return "\n".join([f"{sigil}a0 = {first}", *lines, attribute(f"{sigil}a{count}")])


def function(arguments, body):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def update(op, element):
    memref = f"memref<{element}>"
    return function(
        f"%m: {memref}",
        f"%x = memref.load %m[] : {memref}\n%y = arith.{op} %x, %x : {element}\n"
        f"memref.store %y, %m[] : {memref}",
    )


def loops(depth, body, bound="%n"):
    return (
        "".join(f"affine.for %i{i} = 0 to {bound} {{\n" for i in range(depth)) + body + "}" * depth
    )


def parallel(count):
    bounds = "(" + ", ".join(["%n"] * count) + ")"
    variables = ", ".join(f"%i{i}" for i in range(count))
    return function(
        "%n: index", f"scf.parallel ({variables}) = {bounds} to {bounds} step {bounds} {{}}"
    )


OPAQUE = '"t.op"() : () -> ()\n'
STORE = "affine.store %n, %m[] : memref<index>\n"
SUM = """%x = memref.load %m[] : memref<vector<4200xf32>>
%y = vector.reduction <add>, %x : vector<4200xf32> into f32
vector.print %y : f32
"""

ERRORS = [
    ('"t.op"() ({' * 5000 + "}) : () -> ()" * 5000, OPT, "500 levels"),
    (attribute("affine_map<(i) -> " + "(" * 10000 + "i" + ")" * 10000 + ">"), OPT, "500 levels"),
    (chain("#", "1", "[$]", 1000), OPT, "500 levels"),
    (parallel(600), ["opt", "--scf-parallel-for-to-nested-fors"], "500 levels"),
    (chain("#", "1", "[$, $]", 100), OPT, "writing out the aliases"),
    (chain("!", "i1", "tuple<$, $>", 100), OPT, "writing out the aliases"),
    (chain("!", "i1", "tuple<$, $>", 18) + attribute("tuple<!a18>") * 100, OPT, "the aliases"),
    (attribute("tensor<" + "1x" * 501 + "i8>"), OPT, "500 dimensions"),
    (attribute("tuple<i16777216>"), OPT, "16777215 bits"),
    (attribute("7" * 20001 + " : i16777215"), OPT, "20000 digits"),
    (attribute('dense<"0x' + "01" * 8193 + '"> : tensor<i65544>'), OPT, "65536 bits"),
    (attribute("dense<[" + "1, " * 999 + "2]> : tensor<1000xi16777215>"), OPT, "wide integers"),
    (
        function("%n: index, %m: memref<index>", loops(2, STORE * 1100)),
        ["opt", "--print-dependences"],
        "distances to report",
    ),
    (update("addf", "vector<300000x1xf32>"), LOWER, "too many rows"),
    (update("addf", "vector<200000x1xf8E5M2>"), LOWER, "too many ops"),
    (update("addf", "vector<16385xf32>"), BUILD, "too many lanes"),
    (update("addf", "vector<2049x1xf32>"), BUILD, "too large for registers"),
    (update("muli", "i4097"), BUILD, "4096 bits"),
    (update("addf", "vector<[2]xf64>"), ["opt", "--sanitize"], "scalable vector"),
]
RESTRAINTS = [
    (
        function("%n: index, %m: memref<index>", loops(11, STORE)),
        ["opt", "--optimise-loops"],
        "it is too deep",
    ),
    (
        function("%n: index, %m: memref<index>", loops(1, STORE * 600)),
        ["opt", "--optimise-loops"],
        "it is too large",
    ),
    (function("", loops(1, OPAQUE, 100000)), ["opt", UNROLL + "-1"], "131,072 ops"),
    (function("", loops(1, OPAQUE, 40000) * 5), ["opt", UNROLL + "-1"], "grown too much"),
    (
        function("%n: index, %m: memref<index>", loops(40, STORE)),
        ["opt", "--affine-loop-invariant-code-motion"],
        "nested too deeply",
    ),
    (
        function("%m: memref<vector<4200xf32>>", f"scf.execute_region {{ {SUM} scf.yield }}" * 4),
        [*BUILD[:3], "--emit=ll", "-o", "-"],
        "@f is not optimised",
    ),
    (
        function("%n: index, %m: memref<index>", loops(201, STORE)),
        [*BUILD[:3], "--emit=ll", "-o", "-"],
        "200 levels of loops",
    ),
]


def expect(text, flags, message, status):
    command = ["plumb", *flags, "--allow-unregistered-dialect", "--remarks"]
    result = subprocess.run(
        command, input=text, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    is_located = re.search(rf"^\S+:\d+:\d+: .*{message}", result.stderr, re.MULTILINE)
    assert result.returncode == status and is_located, (text[:200], result.stderr[:500])


for case in ERRORS:
    expect(*case, status=1)
for case in RESTRAINTS:
    expect(*case, status=0)
