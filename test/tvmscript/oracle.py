"""Runs TVM's own programs in TVM and in Plumb, and has `plumb check` judge their schedules.

Usage: oracle.py PLUMB FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import tvm
from programs import EXACT, ROUNDED, scheduled

SCHEDULES = 4
# Each turns a schedule into one that is wrong.
FAULTS = [
    (r"(with T\.init\(\):\n.*= )T\.float32\(0\.0\)", r"\1T.float32(1.0)"),
    (r"(T\.where\(.* < )(\d+)\)", r"\1\2 - 1)"),
    (r"\] \* x1\[", "] + x1["),
]

command, work = sys.argv[1], Path(sys.argv[2])
work.mkdir(exist_ok=True)
failures = []


def plumb(*words):
    return subprocess.run([command, *map(str, words)], capture_output=True, text=True, check=False)


def inputs_for(function, rng):
    arrays = []
    for parameter in function.params:
        shape = [int(n) if isinstance(n, tvm.tirx.IntImm) else 7 for n in parameter.shape]
        dtype = str(parameter.dtype)
        low, high = {"uint8": (0, 256), "int8": (-128, 128)}.get(dtype, (-8, 9))
        arrays.append(rng.integers(low, high, shape).astype(dtype))
    return arrays


def run_in_tvm(function, arrays):
    tensors = [tvm.runtime.tensor(array) for array in arrays]
    tvm.compile(function, target="llvm")(*tensors)
    return [tensor.numpy() for tensor in tensors]


def lowered(function, arrays):
    """The script once TVM has flattened its buffers and written out its vectors, and its results.

    They need not be the operator's: TVM 0.27 shrinks some temporaries that vectorised loops fill.
    """
    scripts = []

    @tvm.instrument.pass_instrument
    class Recorder:
        def run_after_pass(self, module, info):
            if info.name.endswith("VectorizeLoop"):
                scripts.append(module.script())

    with tvm.transform.PassContext(instruments=[Recorder()]):
        results = run_in_tvm(function, arrays)
    return scripts[0], results


def compare(path, files, arrays, expected, flags, tolerance):
    output = path.with_suffix("")
    output.mkdir(exist_ok=True)
    for stale in output.iterdir():
        stale.unlink()
    ran = plumb("run", path, *flags, *files, "-o", output)
    if ran.returncode:
        failures.append(f"{path} {flags}: {ran.stderr}")
        return
    for i, wanted in enumerate(expected):
        saved = output / f"arg{i}.npy"
        actual = np.load(saved) if saved.exists() else arrays[i]
        if actual.dtype != wanted.dtype or not np.allclose(actual, wanted, tolerance, tolerance):
            failures.append(f"{path} {flags}: argument {i} differs")


def check(before, after, status, tolerance):
    flags = ["--rtol", "1e-3", "--atol", "1e-3"] if tolerance else []
    ran = plumb("check", before, after, "--effort", "0.05", *flags)
    # TVM's max compares and selects, so with a NaN its result does depend on the order.
    is_order_of_max = status == 0 and "= nan" in ran.stdout and "pool_max" in before.read_text()
    if ran.returncode != status and not is_order_of_max:
        failures.append(f"check {before} {after}: {ran.returncode}\n{ran.stdout}{ran.stderr}")


def try_operator(number, name, function):
    """Returns how many programs and faults were tried."""
    arrays = inputs_for(function, np.random.default_rng(number))
    files = [work / f"{name}{i}.npy" for i in range(len(arrays))]
    for file, array in zip(files, arrays, strict=True):
        np.save(file, array)
    # TVM compiles the operator once: a schedule may not change its result.
    expected = run_in_tvm(function, arrays)
    scripts = [function.script()]
    for seed in range(4 * SCHEDULES):
        schedule = scheduled(function, f"{name}{seed}")
        script = schedule.script()
        scripts += [script] * (script not in scripts)
        if len(scripts) > SCHEDULES:
            break
    paths = [work / f"{name}_{i}.py" for i in range(len(scripts))]
    for i, (path, script) in enumerate(zip(paths, scripts, strict=True)):
        path.write_text(script)
        flags = [["-O0"], ["-O3"], ["-O0"], ["-O2", "--parallel"]][(number + i) % 4]
        compare(path, files, arrays, expected, flags, 1e-4 * (name in ROUNDED))
    flat = work / f"{name}_lowered.py"
    script, expected = lowered(schedule, arrays)
    flat.write_text(script)
    compare(flat, files, arrays, expected, ["--sanitize"], 1e-4 * (name in ROUNDED))
    for path in paths[1:]:
        check(paths[0], path, 0, "float" in scripts[0])
    pattern, replacement = FAULTS[number % len(FAULTS)]
    wrong, count = re.subn(pattern, replacement, scripts[-1], count=1)
    if count:
        (work / f"{name}_wrong.py").write_text(wrong)
        check(paths[0], work / f"{name}_wrong.py", 1, "float" in scripts[0])
    return len(scripts) + 1, count


counts = [
    try_operator(number, name, make())
    for number, (name, make) in enumerate({**EXACT, **ROUNDED}.items())
]
programs, faults = map(sum, zip(*counts, strict=True))
print(f"{programs} programs, {faults} faults")
if programs < 200 or faults < 10:
    failures.append("too few were tried")
sys.exit("\n".join(failures) or None)
