"""Runs passes or -O levels on generated programs, and compares the results by execution.

Examples:
  fuzz.py --count 2000 --style affine -- --affine-loop-fusion=maximal --cse
  fuzz.py --each 'affine-loop-.*' --options      each pass that matches, with random options
  fuzz.py --orders '.*' --options --count 5000   random sequences of them
  fuzz.py --level 3 --size 80                    -O3 against -O0
  fuzz.py --mlir                                 -O0 against mlir-runner
  fuzz.py --mlir --quick -- --affine-scalrep     also run what the passes give with mlir-runner
"""

import argparse
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

# These change the calling convention, or make a pass fail on purpose.
UNTRIED_OPTIONS = {
    "index-bitwidth",
    "use-bare-ptr-memref-call-conv",
    "use-generic-functions",
    "test-convergence",
}
# Each round multiplies the size of a program.
MODEST_CHOICES = {"unroll-num-reps": "1|2"}
MLIR_LOWERING = [
    "--scf-forall-to-for",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-vector-to-scf",
    "--convert-scf-to-cf",
    "--arith-expand",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
TOP_LEVEL_SYMBOL = re.compile(r"^  (?=[a-z][^@\n]*@)", re.MULTILINE)


class Fault(Exception):
    """A command failed, or its output was wrong."""


def attempt(*command, given=""):
    command = [str(word) for word in command]
    try:
        return subprocess.run(
            command, input=given, capture_output=True, text=True, timeout=300, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise Fault(str(error)) from error


def output_of(*command):
    done = attempt(*command)
    if done.returncode:
        message = done.stderr or done.stdout
        raise Fault(f"{shlex.join(done.args)} ended with {done.returncode}:\n{message[:1500]}")
    return done.stdout


def programs_in(text):
    """The text of each program's functions, by seed."""
    programs = defaultdict(str)
    for symbol in TOP_LEVEL_SYMBOL.split(text.rstrip().removesuffix("}"))[1:]:
        if name := re.match(r"[^@]*@f(\d+)", symbol):
            programs[int(name[1])] += symbol
    return programs


class Fuzzer:
    def __init__(self, args, folder):
        self.args = args
        self.plumb, self.generator = args.build / "bin/plumb", args.build / "bin/plumb-generate"
        self.before, self.after = folder / "before.mlir", folder / "after.mlir"
        self.tried, self.fired = Counter(), Counter()
        self.num_faults = 0
        self.each = self.pass_table(args.each) if args.each else {}
        self.orders = self.pass_table(args.orders) if args.orders else {}
        self.outputs = {}  # What @main prints for each program at -O0.

    def generation(self, seeds, has_main):
        style = ["--style", self.args.style] if self.args.style else []
        size = ["--size", str(self.args.size)]
        flags = ["--portable"] * self.args.mlir + ["--main"] * has_main
        return [str(self.generator), *style, *size, *flags, *map(str, seeds)]

    def generate(self, seeds, has_main):
        self.before.write_text(output_of(*self.generation(seeds, has_main)))

    def rewrite(self, passes):
        text = output_of(self.plumb, "opt", self.before, "--mlir-print-local-scope", *passes)
        self.after.write_text(text)
        return programs_in(text)

    def is_usable(self, flag):
        """An error on an empty function is about the options. Any other error is a fault."""
        return attempt(self.plumb, "opt", flag, given="func.func @f() { return }").returncode != 1

    def changed_by(self, passes, seeds):
        """The programs that any of the passes changes, counting those that each does."""
        self.generate(seeds, has_main=False)
        previous, changed = self.rewrite([]), set()
        for count, flag in enumerate(passes, 1):
            name = flag.split("=")[0]
            self.tried[name] += len(seeds)
            current = self.rewrite(passes[:count])
            fired = {seed for seed in seeds if current[seed] != previous[seed]}
            self.fired[name] += len(fired)
            previous, changed = current, changed | fired
        return sorted(changed)

    def run(self, file, level=0):
        return output_of(self.plumb, "run", file, "-e", "main", f"-O{level}")

    def expect_output(self, seeds, actual):
        if any(seed not in self.outputs for seed in seeds):
            printed = re.split(r"^(?=f\d+$)", self.run(self.before), flags=re.MULTILINE)[1:]
            self.outputs.update(zip(seeds, printed, strict=True))
        expected = "".join(self.outputs[seed] for seed in seeds)
        if actual != expected:
            raise Fault(f"-O0 prints {expected.split()[:20]}\nand not    {actual.split()[:20]}")

    def try_passes(self, passes, seeds):
        self.generate(seeds, has_main=self.args.quick)
        self.rewrite(passes)
        if self.args.quick:
            run = self.run_with_mlir if self.args.mlir else self.run
            self.expect_output(seeds, run(self.after))
        else:
            output_of(self.plumb, "check", self.before, self.after, "--save", self.after.parent)

    def try_level(self, level, seeds):
        self.generate(seeds, has_main=True)
        self.expect_output(seeds, self.run(self.before, level))

    def run_with_mlir(self, file):
        lowered = file.with_name("lowered.mlir")
        output_of("mlir-opt-22", file, *MLIR_LOWERING, "-o", lowered)
        libraries = Path(output_of("llvm-config-22", "--libdir").strip())
        support = f"--shared-libs={libraries / 'libmlir_c_runner_utils.so'}"
        return output_of("mlir-runner-22", lowered, support, "--entry-point-result=void")

    def try_mlir(self, seeds):
        self.generate(seeds, has_main=True)
        self.expect_output(seeds, self.run_with_mlir(self.before))

    def isolate(self, trial, seeds, has_main, replay):
        """Runs `trial`, and reports the first program on which it fails."""

        def fault_of(some):
            try:
                trial(some)
            except Fault as fault:
                return fault
            return None

        if not seeds or not (fault := fault_of(seeds)):
            return
        while len(seeds) > 1:
            halves = seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]
            failing = ((half, found) for half in halves if (found := fault_of(half)))
            if not (smaller := next(failing, None)):
                break
            seeds, fault = smaller
        self.num_faults += 1
        print(f"FAILED: {fault}\nTo replay it:")
        print(f"  {shlex.join(self.generation(seeds, has_main))} > failed.mlir")
        print(f"  {self.plumb} {replay}\n", flush=True)

    def test_passes(self, passes, seeds):
        with suppress(Fault):
            seeds = self.changed_by(passes, seeds)[: self.args.sample]
        replay = f"check failed.mlir {shlex.join(passes)}"
        self.isolate(lambda some: self.try_passes(passes, some), seeds, self.args.quick, replay)

    def pass_table(self, pattern):
        """The options of each pass that matches and needs none."""
        rows = (line.split() for line in output_of(self.generator, "--passes").splitlines())
        table = {
            name: [option.split(":") for option in options]
            for name, *options in rows
            if re.fullmatch(pattern, name) and self.is_usable(f"--{name}")
        }
        return table or sys.exit(f"no pass matches '{pattern}'")

    def pass_flag(self, name, options, draw):
        given = []
        for option, kind, choices in options:
            sizes = [str(draw.choice([1, 2, 2, 3, 4, 5, 8])) for _ in range(draw.randint(1, 3))]
            if kind == "ints" and draw.random() < 0.3:
                sizes = [str(place) for place in draw.sample(range(len(sizes)), len(sizes))]
            values = {
                "bool": "true|false",
                "int": sizes[0],
                "ints": ",".join(sizes),
                "float": "0.5",
            }
            choices = MODEST_CHOICES.get(option) or choices or values.get(kind)
            if choices and option not in UNTRIED_OPTIONS and draw.random() < 0.5:
                given.append(f"{option}={draw.choice(choices.split('|'))}")
        return f"--{name}={' '.join(given)}" if given else f"--{name}"

    def useful_flag(self, name, options, seeds, draw):
        """Draws options until the pass accepts them and changes some program."""
        if not (options and self.args.options):
            return f"--{name}"
        self.generate(seeds, has_main=False)
        original = self.rewrite([])
        for _ in range(8):
            flag = self.pass_flag(name, options, draw)
            try:
                if self.is_usable(flag) and self.rewrite([flag]) != original:
                    return flag
            except Fault:
                return flag
        return f"--{name}"

    def test_batch(self, seeds):
        args = self.args
        if args.passes:
            self.test_passes(args.passes, seeds)
        for name, options in self.each.items():
            draw = random.Random(f"{name} {seeds[0]}")
            self.test_passes([self.useful_flag(name, options, seeds, draw)], seeds)
        if args.orders:
            draw, table = random.Random(seeds[0]), self.orders
            names = draw.choices(sorted(table), k=draw.randint(2, 6))
            flags = [self.useful_flag(name, table[name], seeds, draw) for name in names]
            self.test_passes(flags, seeds)
        for level in args.level:
            self.tried[f"-O{level}"] += len(seeds)
            replay = f"run failed.mlir -O{level}"
            self.isolate(lambda some, at=level: self.try_level(at, some), seeds, True, replay)
        if args.mlir:
            self.tried["mlir-runner"] += len(seeds)
            self.isolate(self.try_mlir, seeds, True, "run failed.mlir -O0")

    def summarise(self):
        for name, tried in sorted(self.tried.items()):
            fired = f", changed {self.fired[name]}" if name in self.fired else ""
            print(f"{name}: {tried} programs{fired}")
        print(f"{self.num_faults} faults")


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("passes", nargs="*", help="pass flags to run together, after `--`")
    add("--each", metavar="REGEX", help="run each pass that matches, alone")
    add("--orders", metavar="REGEX", help="run a random sequence of such passes on each batch")
    add("--options", action="store_true", help="give those passes random options")
    add("--level", type=int, action="append", default=[], help="compare this level with -O0")
    add("--mlir", action="store_true", help="compare -O0 with mlir-runner")
    add("--quick", action="store_true", help="compare what @main prints, not by `plumb check`")
    add("--seed", type=int, default=0, help="the first program")
    add("--count", type=int, default=200, help="the number of programs")
    add("--batch", type=int, default=50, help="the number of programs in a file")
    add("--sample", type=int, help="execute only this many of the changed programs in a file")
    add("--style", choices=["affine", "scf", "control", "mixed"])
    add("--size", type=int, default=12, help="the greatest usual length of a dimension")
    add("--max-faults", type=int, default=5, help="stop after the batch that reaches this many")
    add("--build", type=Path, default=Path("build"), help="the build folder")
    args = parser.parse_args()
    if not (args.passes or args.each or args.orders or args.level or args.mlir):
        parser.error("give passes, --each, --orders, --level or --mlir")
    return args


def main():
    args = parse_arguments()
    seeds = range(args.seed, args.seed + args.count)
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = Fuzzer(args, Path(folder))
        for start in range(0, args.count, args.batch):
            if fuzzer.num_faults < args.max_faults:
                fuzzer.test_batch(list(seeds[start : start + args.batch]))
    fuzzer.summarise()
    return 1 if fuzzer.num_faults else 0


if __name__ == "__main__":
    sys.exit(main())
