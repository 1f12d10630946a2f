"""Passes NumPy's files through kernels that return their arguments, in the current folder."""

import io
import subprocess
from pathlib import Path

import numpy as np


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def run(types, files, output="out"):
    names = ", ".join(f"%a{i}" for i in range(len(types)))
    inputs = ", ".join(f"%a{i}: {t}" for i, t in enumerate(types))
    listed = ", ".join(types)
    program = f"func.func @f({inputs}) -> ({listed}) {{ return {names} : {listed} }}"
    paths = [f"in{i}.npy" for i in range(len(files))]
    for path, contents in zip(paths, files):
        Path(path).write_bytes(contents)
    command = ["plumb", "run", "-O0", "-", *paths, "-o", output]
    return subprocess.run(command, input=program, text=True, capture_output=True, check=False)


def round_trips():
    base = np.arange(24).reshape(2, 3, 4) - 5
    elements = {
        "i1": base % 3 == 0,
        "i8": base.astype("i1"),
        "ui16": base.astype("u2"),
        "i24": base.astype("i4"),
        "index": base.astype("i8"),
        "f16": (base / 3).astype("f2"),
        "bf16": (base / 4).astype("f4"),
        "f32": (base / 3).astype("f4"),
        "f64": base / 3,
        "complex<f32>": (base + 1j / (base + 6)).astype("c8"),
        "complex<f64>": base * (1 - 0.1j),
    }
    cases = []
    for element, array in elements.items():
        swapped = array.astype(array.dtype.newbyteorder(">"))
        cases += [
            (f"memref<2x?x4x{element}>", saved(array), array),
            (f"memref<*x{element}>", saved(np.asfortranarray(array), (2, 0)), array),
            (f"memref<2x3x4x{element}, strided<[1, 2, 6]>>", saved(swapped, (3, 0)), array),
        ]
    floats = elements["f32"]
    halves = (elements["bf16"].view("u4") >> 16).astype("u2").view("V2")
    cases += [
        ("memref<2xvector<3x4xf32>>", saved(floats), floats),
        ("vector<2x3x4xi1>", saved(elements["i1"]), elements["i1"]),
        ("f64", saved(np.array(2.5)), np.array(2.5)),
        ("memref<?x3xf32>", saved(floats[:0, :, 0]), floats[:0, :, 0]),
        ("memref<*xi8>", saved(base.astype("u1")), elements["i8"]),
        ("memref<*xbf16>", saved(halves), elements["bf16"]),
    ]
    done = run([c[0] for c in cases], [c[1] for c in cases])
    assert done.returncode == 0, done.stderr
    for i, (memref, _, expected) in enumerate(cases):
        actual = np.load(f"out/result{i}.npy")
        assert actual.dtype == expected.dtype and np.array_equal(actual, expected), memref

    assert run(["memref<*xf32>"], [saved(floats)], "one.npy").returncode == 0
    assert np.array_equal(np.load("one.npy"), floats)
    done = run(["f64", "f64"], [saved(np.array(1.0))] * 2, "two.npy")
    assert "can hold one array" in done.stderr and not Path("two.npy").exists()


def refusals():
    good = saved(np.zeros((2, 3), "f4"))
    floats = "memref<2x?xf32>"
    cases = [
        (floats, saved(np.zeros((2, 3))), "holds float64, but memref<2x?xf32> needs float32"),
        (floats, saved(np.zeros((3, 2), "f4")), "shape 3x2 does not fit"),
        (floats, saved(np.zeros(2, "f4")), "shape 2 does not fit"),
        (floats, saved(np.array(["a"])), "holds no numbers"),
        (floats, saved(np.zeros(2, [("x", "f4")])), "does not describe a plain array"),
        (floats, b"1,2,3\n", "not a .npy file"),
        (floats, good[:8], "ends inside its header"),
        (floats, good[:40], "ends inside its header"),
        (floats, good[:-1], "but 23 bytes follow"),
        (floats, good + b"\0", "but 25 bytes follow"),
        (floats, good[:6] + b"\4" + good[7:], "version 4.0"),
        (floats, good.replace(b"(2, 3)", b"(2,-3)"), "does not describe"),
        (floats, good.replace(b"3), }" + b" " * 18, b"9223372036854775807), }"), "promises"),
        ("memref<2xi4>", saved(np.array([7, 8], "i1")), "element[1] is not a value of type i4"),
        ("memref<1xbf16>", saved(np.array([0.1], "f4")), "not a value of type bf16"),
        ("memref<1xui8>", saved(np.array([1], "i1")), "needs uint8"),
    ]
    for memref, contents, message in cases:
        done = run([memref], [contents], "refused")
        assert done.returncode == 1 and "argument 0 of @f (in0.npy): " in done.stderr, done.stderr
        assert message in done.stderr, done.stderr
    assert not Path("refused").exists()


round_trips()
refusals()
