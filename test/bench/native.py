"""Calling compiled kernels: their inputs, their timing and their results."""

import ctypes
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DTYPES = {"f64": np.float64, "f32": np.float32, "i32": np.int32, "i8": np.int8}
SHAPED = re.compile(r"(?:memref|tensor)<(\w+)>")


def aligned_copy(array: Array) -> Array:
    """A copy that starts on a cache line, so that no contender is lucky."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    copy = memory[-memory.ctypes.data % 64 :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def fill(recipe: str, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    kind, *bounds = recipe.split(":")
    if kind == "zero":
        return np.zeros(shape)
    if kind == "int":
        return random.integers(int(bounds[0]), int(bounds[1]) + 1, shape)
    low, high = map(float, bounds or (0, 1))
    values = random.uniform(low, high, shape)
    if kind == "spd":
        values = (values + values.T) / 2
    return values if kind == "uniform" else values + shape[0] * np.eye(shape[0])


def inputs_of(text: str) -> list[Array]:
    """One array per shaped argument of @kernel, filled as the `// inputs:` line says."""
    signature = text.split("@kernel(")[1].split(")")[0]
    recipes = text.split("// inputs:")[1].splitlines()[0].split()
    random = np.random.default_rng(0)
    arrays = []
    for spelling, recipe in zip(SHAPED.findall(signature), recipes, strict=True):
        *sizes, element = spelling.split("x")
        arrays.append(fill(recipe, tuple(map(int, sizes)), random).astype(DTYPES[element]))
    return arrays


def bind(library: Path, arrays: Sequence[Array], *results: object) -> Callable[[], object]:
    """The library's kernel on these arrays, through its C wrapper if it has one, which fills in the
    descriptors in `results`."""
    symbols = ctypes.CDLL(str(library))
    if not hasattr(symbols, "_mlir_ciface_kernel"):
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in arrays]
        return lambda: symbols.kernel(*pointers)
    descriptors = []
    for array in arrays:
        strides = [stride // array.itemsize for stride in array.strides]
        words = [array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides]
        descriptors.append((ctypes.c_int64 * len(words))(*words))
    return lambda: symbols["_mlir_ciface_kernel"](*results, *descriptors)


def time_call(
    bind_to: Callable[[Sequence[Array]], Callable[[], object]], inputs: Sequence[Array]
) -> tuple[float, list[Array]]:
    """The quickest call in 0.3 seconds, each on fresh inputs, and what the last one left."""
    arrays = [aligned_copy(array) for array in inputs]
    call = bind_to(arrays)
    best, deadline = float("inf"), time.perf_counter() + 0.3
    while time.perf_counter() < deadline:
        for array, original in zip(arrays, inputs, strict=True):
            array[...] = original
        start = time.perf_counter()
        call()
        best = min(best, time.perf_counter() - start)
    return best, arrays


def time_kernel(library: Path, inputs: Sequence[Array]) -> tuple[float, list[Array]]:
    return time_call(lambda arrays: bind(library, arrays), inputs)


def agree(actual: Sequence[Array], expected: Sequence[Array]) -> bool:
    """Integers are equal; floats differ by no more than fused multiply-adds explain."""
    for ours, theirs in zip(actual, expected, strict=True):
        tolerance = {"float64": 1e-9, "float32": 2e-4}.get(theirs.dtype.name, 0)
        if not np.allclose(ours, theirs, tolerance, tolerance * np.abs(theirs).mean()):
            return False
    return True


def with_sizes_unknown(text: str) -> str:
    """The kernel on memrefs whose long dimensions are dynamic, with bounds from `memref.dim`."""
    head, body = text.split("} {\n", 1)
    local = set(re.findall(r"alloca?\(\) : (memref<[^>]*>)", body))

    def hide(spelling: re.Match[str]) -> str:
        return spelling[0] if spelling[0] in local else re.sub(r"\d\d+x", "?x", spelling[0])

    sizes = [
        (int(size), name, axis, shape)
        for name, shape in re.findall(r"(%\w+): (memref<\w+>)", head)
        for axis, size in enumerate(re.findall(r"(\d+)x", shape))
    ]
    lines = []
    for bound in sorted({int(bound) for bound in re.findall(r" to (\d\d+) ", body)}):
        size, name, axis, shape = min(sizes, key=lambda entry: abs(entry[0] - bound))
        if abs(size - bound) <= 2:
            body = body.replace(f" to {bound} ", f" to %bound{bound} ")
            lines += [
                f"%axis{bound} = arith.constant {axis} : index",
                f"%size{bound} = memref.dim {name}, %axis{bound} : {shape}",
                f"%bound{bound} = affine.apply affine_map<()[s0] -> (s0 + {bound - size})>()"
                f"[%size{bound}]",
            ]
    return re.sub(r"memref<\w+>", hide, "\n".join([head + "} {", *lines, body]))
