"""Checks the loop optimiser on the benchmark's kernels, shrunk to odd sizes, and on mutants.

A mutant has a few subscripts, bounds or arrays exchanged, which gives it dependences that the
kernel lacks. Every dimension is padded, so that most mutants stay in bounds.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "loop"))
from kernels import KERNELS, functions_of, shrink, with_dynamic_sizes

# Tiny caches and vectors let small arrays span several blocks and tiles.
MACHINES = [
    (17, "vector-bytes=16 registers=16 masks=false l1-bytes=256 l2-bytes=1024"),
    (19, "vector-bytes=16 registers=8 l1-bytes=1024 l2-bytes=4096 parallel"),
    (21, "vector-bytes=32 registers=16 l1-bytes=512 l2-bytes=4096"),
    (35, "vector-bytes=64 registers=32 l1-bytes=2048 l2-bytes=16384 parallel"),
]
ACCESS = re.compile(r"(affine\.(?:load|store %\w+,)) (%\w+)\[(.+)\] : (memref<.*>)")
LOOP = re.compile(r"affine\.for (%\w+) = (.+) to (.+) \{")


def loops_around(lines: list[str], at: int) -> list[str]:
    variables, depth = [], 0
    for line in reversed(lines[:at]):
        depth += line.count("}") - line.count("{")
        if depth < 0:
            variables += [found[1] for found in LOOP.finditer(line)]
            depth = 0
    return variables


def mutate_line(lines: list[str], at: int, draw: random.Random) -> str:
    around = loops_around(lines, at)
    if (access := ACCESS.search(lines[at])) and around:
        op, array, subscripts, shape = access.groups()
        parts = subscripts.split(", ")
        which, choice = draw.randrange(len(parts)), draw.randrange(5)
        if choice == 0:
            parts[which] += f" + {draw.choice([1, 1, 2, 9])}"
        elif choice == 1:
            parts[which] = draw.choice(around)
        elif choice == 2:
            parts[which] += f" + {draw.choice(around)}"
        elif choice == 3:
            draw.shuffle(parts)
        else:
            array = draw.choice(re.findall(rf"(%\w+): {shape}", "".join(lines)) or [array])
        return f"{op} {array}[{', '.join(parts)}] : {shape}".join(lines[at].split(access[0]))
    if loop := LOOP.search(lines[at]):
        variable, *bounds = loop.groups()
        offset = draw.choice([0, 0, 1, 3])
        moving = [f"affine_map<(d0) -> (d0 + {offset})>({outer})" for outer in around]
        bounds[draw.randrange(2)] = draw.choice(moving or [str(offset + 9)])
        return f"affine.for {variable} = {bounds[0]} to {bounds[1]} {{"
    return lines[at]


def mutate(text: str, draw: random.Random) -> str:
    padded = max(map(int, re.findall(r"(\d+)x", text))) * 2
    lines = re.sub(r"(?<=[<x])\d+x", f"{padded}x", text).splitlines()
    places = [at for at, line in enumerate(lines) if ACCESS.search(line) or LOOP.search(line)]
    for at in draw.choices(places, k=draw.randint(1, 3)):
        before, lines[at] = ACCESS.search(lines[at]), mutate_line(lines, at, draw)
        # An accumulator stays one if its load and its store change alike.
        if before and (after := ACCESS.search(lines[at])) and draw.random() < 0.5:
            old, new = (f"{found[2]}[{found[3]}]" for found in (before, after))
            for near in range(max(at - 8, 0), min(at + 9, len(lines))):
                if loops_around(lines, near) == loops_around(lines, at):
                    lines[near] = lines[near].replace(old, new)
    return "\n".join(lines)


def program(seed: int, least: int, mutates: bool) -> str:
    draw = random.Random(seed)
    text = KERNELS[seed % len(KERNELS)].read_text()
    ranks = [shape.count("x") for shape in re.findall(r"memref<(.*?)>", text)]
    text = shrink(text, least if max(ranks) <= 2 else 7 if max(ranks) > 3 else least // 2 | 1)
    text = mutate(text, draw) if mutates else text
    text = with_dynamic_sizes(text) if draw.random() < 0.3 else text
    return text.replace("@kernel", f"@k{seed}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plumb", default="plumb")
    parser.add_argument("--seed", type=int, default=0, help="the first program")
    parser.add_argument("--count", type=int, default=len(KERNELS), help="the number of programs")
    parser.add_argument("--mutate", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder for the files that fail")
    args = parser.parse_args()
    faults = changed = 0
    with tempfile.TemporaryDirectory() as folder:
        for first in range(args.seed, args.seed + args.count, 7):
            least, machine = MACHINES[first // 7 % len(MACHINES)]
            seeds = range(first, min(first + 7, args.seed + args.count))
            file = Path(folder) / f"{first}.mlir"
            file.write_text("".join(program(seed, least, args.mutate) for seed in seeds))
            flags = ["--cse", f"--optimise-loops=min-work=0 small-size=0 {machine}"]
            command = [args.plumb, "check", "-O0", "--effort=0.05", str(file), *flags]
            check = subprocess.run(command, capture_output=True, text=True, check=False)
            # A mutant that is out of bounds is inconclusive.
            if check.returncode not in ((0, 3) if args.mutate else (0,)):
                faults += 1
                print(f"FAILED {file.name} {flags}\n{check.stdout}{check.stderr}", flush=True)
                if args.keep:
                    (args.keep / file.name).write_text(file.read_text())
                continue
            before = functions_of(args.plumb, file, flags[:1])
            changed += len(before - functions_of(args.plumb, file, flags))
    print(f"changed {changed} of {args.count}, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
