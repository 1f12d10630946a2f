"""Each case is a file whose last line is wrong, and part of the error for it."""

import subprocess
import sys
from pathlib import Path

HEAD = '@T.prim_func\ndef f(A: T.Buffer((4,), "int32"), n: T.int64, h: T.handle):\n    '
IN_FUNCTION = {
    'for i in T.thread_binding(4, thread="threadIdx.x"): pass': "T.thread_binding is for GPUs",
    'T.attr(0, "thread_extent", 4)': "'thread_extent' is for GPUs",
    "A[0] = A[1] / 2": "'/' is ambiguous",
    "A[0] = A[1] == n": "int32 cannot be compared with int64",
    "A[0] = 1 << 40": "does not fit in int32",
    "A[0] = 1 // 0": "divides by zero",
    "A[0] = 2 ** 99999999999": "does not fit in 64 bits",
    "A[0, 1] = 0": "has 1 dimensions, not 2",
    "A[0.5] = 0": "expected an integer",
    "A[0] = missing": "'missing' is not defined",
    "A[0] = T.sqr(2.0)": "did you mean 'T.sqrt'?",
    "A[0] = T.max(1)": "T.max lacks its argument",
    "A[0] = [i for i in range(3)][0]": "a comprehension",
    "print(A)": "the call of 'print'",
    "import os": "Python's 'import'",
    "A[0:n] = 0": "constant length",
    "A[0:2] = A[0:4]": "different numbers of lanes",
    "m = T.int32(); A[0] = m": "no buffer has 'm' as a size",
    "for i in range(4, 0, -1): pass": "must be positive",
    "break": "in no loop",
    "v = T.axis.spatial(4, 0)": "directly in a block",
    'B = T.decl_buffer((4,), "float32", data=A.data)': "cannot be viewed as float32",
    'B = T.match_buffer(h, (-1,))': "negative size",
    'B = T.match_buffer(A[0:2], (3,))': "is 2, not 3",
    'B = T.alloc_buffer((4,), "complex64")': "'complex64' is not supported",
    'B = T.alloc_buffer((4,), dytpe="int32")': "has no argument 'dytpe'",
    "for i in T.serial(0, 4, setp=2): pass": "has no argument 'setp'",
    "x = [" + 'T.attr(0, "a", 1), ' * 999 + "]": "nested more than",
    "x = (); " + "x = (x, x); " * 60 + 'T.allocate_const(x, "int8", [0])': "too often",
    "A[0] =\u00a01": "no-break space",
    "A[0] = (1": "never closed",
    "A[0] = 'x": "no end",
    "A[0] = 1 +": "expected an expression",
    "A[0] = 12abc": "is not a number",
    "pass\n      pass": "matches no enclosing block",
    "if n:\n\tpass": "tabs and spaces",
    "A[0] = " + "(" * 9999 + "1" + ")" * 9999: "nested more than",
    "A[0] = " + "-" * 9999 + "1": "nested more than",
    "A[0] = A" + ".b" * 9999: "nested more than",
    "for " + "i, " * 999 + " in T.grid(" + "1, " * 999 + "): pass": "nested more than",
}
USES_N = "@T.prim_func\ndef f(A: T.Buffer((N,))): pass"
CASES = {
    **{HEAD + line: message for line, message in IN_FUNCTION.items()},
    "@R.function\ndef main(x): return x": "'main' is a Relax function",
    "x = 1": "no @T.prim_func",
    "N = int(input())\n" + USES_N: "only by running the file",
    "N = 4\nif big: N = 8\n" + USES_N: "only by running the file",
    "N = 4\ntry: N = ask()\nfinally: pass\n" + USES_N: "only by running the file",
    "N = 4\ndef grow():\n  global N\n  N = 8\n" + USES_N: "only by running the file",
    "N = 4\nif N := ask():\n  pass\n" + USES_N: "only by running the file",
    "N = 4\nfor N in sizes: pass\n" + USES_N: "only by running the file",
    "N = 4\n" + USES_N + "\n" + USES_N: "another TVM function called 'f'",
}

path = Path(sys.argv[1] + ".py")
for text, message in CASES.items():
    path.write_text(text + "\n", encoding="utf-8")
    ran = subprocess.run(["plumb", "opt", path], capture_output=True, text=True)
    first, line = ran.stderr.partition("\n")[0], text.count("\n") + 1
    if ran.returncode != 1 or message not in first or f".py:{line}:" not in first:
        sys.exit(f"{text[:200]}\nexpected {message}, got {ran.stderr[:400]}")
