"""The mutation test: single random edits to small versions of the benchmark kernels.

Of the edits that a much longer search shows to change a kernel, a default check must catch 99%.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

KERNELS = sorted((Path(__file__).resolve().parents[2] / "bench" / "kernels").glob("*.mlir"))
EQUAL, DIFFERS = 0, 1
# An integer that is no part of a name, an element type or a float with a fraction.
INTEGER = re.compile(r"(?:(?<![\w.%#])|(?<=\dx))(?<!e[-+])\d+(?![\d.e])|(?<=constant )\d+(?=\.0 )")
VALUE = re.compile(r"%\w+")
LARGEST_KEPT = 8
PREDICATES = {
    "cmpi": ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ugt"],
    "cmpf": ["oeq", "one", "olt", "ole", "ogt", "oge", "ult", "ule", "ugt"],
}


def shrink(text):
    """Makes every large integer small. Those that were close keep their distance."""
    text = re.sub(r"//.*\n", "", text)
    small, previous, groups = {}, 0, 0
    for number in sorted({int(n) for n in INTEGER.findall(text) if int(n) > LARGEST_KEPT}):
        if number - previous <= LARGEST_KEPT // 2 and small:
            small[number] = small[previous] + number - previous
        else:
            small[number] = 5 + groups % 3
            groups += 1
        previous = number
    return INTEGER.sub(lambda match: str(small.get(int(match[0]), match[0])), text)


def replace_one(lines, rng, pattern, choose):
    """Replaces group 1 of one match in the whole text by `choose(old text, line number)`."""
    found = [(at, match) for at, line in enumerate(lines) for match in re.finditer(pattern, line)]
    if found:
        at, match = rng.choice(found)
        start, end = match.span(1)
        lines[at] = lines[at][:start] + choose(match[1], at) + lines[at][end:]


def earlier_value(lines, rng, at):
    return rng.choice(VALUE.findall("\n".join(lines[max(at - 10, 0) : at])) or ["%none"])


def edit_operand(lines, rng):
    replace_one(lines, rng, r"[a-z,] (%\w+)(?!\w| =)", lambda _, at: earlier_value(lines, rng, at))


def edit_bound(lines, rng):
    pattern = r"(?:= |to |-> \(.*?)(\d+)(?= to| \{|\)>)"
    replace_one(lines, rng, pattern, lambda old, _: str(int(old) + rng.choice([-1, 1])))


def edit_predicate(lines, rng):
    def another(old, _):
        return f"{old[:4]} {rng.choice(PREDICATES[old[:4]])}"

    replace_one(lines, rng, r"arith\.(cmp[if] \w+)", another)


def edit_index(lines, rng):
    variables = re.findall(r"for (%\w+)", "\n".join(lines))

    def another(old, _):
        return rng.choice([f"{old} + 1", f"{old} - 1", "0", rng.choice(variables)])

    replace_one(lines, rng, r"(%\w+)(?=[^\[]*\] :)(?<=\w)(?![\w\[])", another)


def swap_ops(lines, rng):
    at = rng.randrange(len(lines) - 1)
    if all(re.fullmatch(r"[^{}]*[a-z]\.[a-z][^{}]*", line) for line in lines[at : at + 2]):
        lines[at : at + 2] = lines[at + 1], lines[at]


EDITS = [edit_operand, edit_bound, edit_predicate, edit_index, swap_ops]


def check(plumb, folder, *flags):
    command = [plumb, "check", "before.mlir", "after.mlir", "--save", "witness", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode


def is_valid(plumb, text):
    run = subprocess.run([plumb, "opt"], input=text.encode(), capture_output=True, check=False)
    return run.returncode == 0


def mutant(plumb, rng, seen):
    """A kernel's name, its small text, and that with one new edit which leaves it valid."""
    for tries in itertools.count():
        # A kind of edit that is seldom valid gets its share, until it runs out.
        if tries % 50 == 0:
            edit = rng.choice(EDITS)
        path = rng.choice(KERNELS)
        before = shrink(path.read_text())
        lines = before.split("\n")
        edit(lines, rng)
        after = "\n".join(lines)
        if after != before and after not in seen and is_valid(plumb, after):
            seen.add(after)
            return f"{path.stem}, {edit.__name__}", before, after


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plumb", default="plumb")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", default="50", help="of the longer search")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    tally, seen = Counter(), set()
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(args.count):
            name, before, after = mutant(args.plumb, rng, seen)
            Path(folder, "before.mlir").write_text(before)
            Path(folder, "after.mlir").write_text(after)
            status = check(args.plumb, folder)
            if status == DIFFERS:
                tally["caught"] += 1
            elif status != EQUAL:
                sys.exit(f"{name}: status {status} for\n{after}")
            elif check(args.plumb, folder, "--seed", "1", "--effort", args.effort) == DIFFERS:
                tally["missed"] += 1
                pairs = zip(before.split("\n"), after.split("\n"), strict=True)
                print(f"missed in {name}:", *(new.strip() for old, new in pairs if old != new))
            else:
                tally["harmless"] += 1
    print(f"{tally['caught']} caught, {tally['missed']} missed, {tally['harmless']} harmless")
    sys.exit(not tally["caught"] or tally["caught"] < 99 * tally["missed"])


if __name__ == "__main__":
    main()
