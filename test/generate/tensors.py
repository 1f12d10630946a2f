"""Generates tensor programs, works out what they print, and compares that with what they do print.

Each batch runs bufferized in place and with a copy at every op, both under --sanitize, and at -O3.

  tensors.py --build build --count 2000
  tensors.py --show 17 > failed.mlir
"""

import argparse
import itertools
import random
import subprocess
import sys
from pathlib import Path

SQUARE, TILE, ROW, LOOSE = "4x4", "2x2", "4", "?x?"
SHAPES = {SQUARE: (4, 4), TILE: (2, 2), ROW: (4,), LOOSE: (4, 4)}
KINDS = [SQUARE, SQUARE, SQUARE, TILE, ROW, LOOSE]
ARGUMENTS = [SQUARE, SQUARE, TILE]
BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries"


def type_of(kind):
    return f"tensor<{kind}xi32>" if kind in SHAPES else kind


def types_of(kinds):
    return ", ".join(map(type_of, kinds))


def positions(kind):
    return list(itertools.product(*map(range, SHAPES[kind])))


def wrap(number):
    return (number + 2**31) % 2**32 - 2**31


def values(env, names):
    return [env[name] for name in names]


class Block:
    """Ops as text and as steps that evaluate them. A tensor's value maps positions to numbers."""

    def __init__(self, program, scope=(), depth=0):
        self.program, self.draw, self.lines = program, program.draw, program.lines
        self.scope, self.depth, self.steps = list(scope), depth, []

    def inner(self):
        return Block(self.program, self.scope, self.depth + 1)

    def declare(self, kinds):
        names = [f"%v{next(self.program.numbers)}" for _ in kinds]
        self.scope += zip(names, kinds, strict=True)
        return names

    def bind(self, names, evaluate):
        self.steps.append(lambda env: env.update(zip(names, evaluate(env), strict=True)))

    def op(self, kind, text, evaluate):
        [name] = self.declare([kind])
        self.lines.append(f"{name} = {text}")
        self.bind([name], lambda env: [evaluate(env)])
        return name

    def run(self, env, names=(), given=()):
        env.update(zip(names, given, strict=True))
        for step in self.steps:
            step(env)

    def fill(self, most):
        for _ in range(self.draw.randint(0, most)):
            self.draw.choice(LEAVES + NESTS * (self.depth < 3))(self)

    def pick(self, kind):
        """A recent value more often than an old one."""
        names = [name for name, own in self.scope if own == kind]
        if not names or self.draw.random() < 0.08:
            return fresh(self, kind)
        return names[-1] if self.draw.random() < 0.6 else self.draw.choice(names)

    def index(self, limit):
        counters = [name for name, kind in self.scope if kind == "index"]
        if counters and limit > 2 and self.draw.random() < 0.5:
            return self.draw.choice(counters)
        return f"%c{self.draw.randrange(limit)}"

    def position(self, kind):
        return [self.index(size) for size in SHAPES[kind]]

    def some_kinds(self):
        return self.draw.choices(KINDS, k=self.draw.randint(1, 3))

    def finish(self, terminator, kinds, most=4):
        self.fill(most)
        names = [self.pick(kind) for kind in kinds]
        self.lines.append(f"{terminator} {', '.join(names)} : {types_of(kinds)}")
        return names

    def results(self, kinds, header):
        """Starts an op with regions. Its results come into scope once `close` is called."""
        names = self.inner().declare(kinds)
        self.lines.append(f"{', '.join(names)} = {header}")

        def close(evaluate):
            self.lines.append("}")
            self.scope += zip(names, kinds, strict=True)
            self.bind(names, evaluate)

        return close


def fresh(b, kind):
    number, t = b.draw.randrange(100), type_of(kind)
    if kind == "i32":
        return b.op(kind, f"arith.constant {number} : i32", lambda _: number)
    if kind == LOOSE:
        source = b.pick(SQUARE)
        return b.op(kind, f"tensor.cast {source} : {type_of(SQUARE)} to {t}", lambda e: e[source])
    if b.draw.random() < 0.4:
        splat = dict.fromkeys(positions(kind), number)
        return b.op(kind, f"arith.constant dense<{number}> : {t}", lambda _: splat)
    scalar = b.pick("i32")
    if b.draw.random() < 0.5:
        text = f"tensor.splat {scalar} : {t}"
    else:
        empty = b.op("unread", f"tensor.empty() : {t}", lambda _: None)
        text = f"linalg.fill ins({scalar} : i32) outs({empty} : {t}) -> {t}"
    return b.op(kind, text, lambda e: dict.fromkeys(positions(kind), e[scalar]))


def extract(b):
    kind = b.draw.choice(KINDS)
    source, at = b.pick(kind), b.position(kind)
    text = f"tensor.extract {source}[{', '.join(at)}] : {type_of(kind)}"
    return b.op("i32", text, lambda e: e[source][tuple(values(e, at))])


def insert(b):
    kind = b.draw.choice(KINDS)
    scalar, dest, at = fresh(b, "i32"), b.pick(kind), b.position(kind)
    text = f"tensor.insert {scalar} into {dest}[{', '.join(at)}] : {type_of(kind)}"
    b.op(kind, text, lambda e: e[dest] | {tuple(values(e, at)): e[scalar]})


def draw_slice(b):
    """The part's kind, the slice's text, and what gives the place of each position of the part."""
    i, j = b.index(3), b.index(3)
    return b.draw.choice([
        (TILE, f"[{i}, {j}] [2, 2] [1, 1]", lambda e, p: (e[i] + p[0], e[j] + p[1])),
        (TILE, "[0, 1] [2, 2] [3, 2]", lambda _, p: (3 * p[0], 1 + 2 * p[1])),
        (ROW, f"[{i}, 0] [1, 4] [1, 1]", lambda e, p: (e[i], p[0])),
        (ROW, f"[0, {j}] [4, 1] [1, 1]", lambda e, p: (p[0], e[j])),
    ])  # fmt: skip


def extract_slice(b, source=None, whole=SQUARE, cut=None):
    source = source or b.pick(whole)
    kind, text, place = cut or draw_slice(b)
    text = f"tensor.extract_slice {source}{text} : {type_of(whole)} to {type_of(kind)}"
    b.op(kind, text, lambda e: {p: e[source][place(e, p)] for p in positions(kind)})


def insert_slice(b, dest=None, whole=SQUARE, cut=None):
    kind, text, place = cut or draw_slice(b)
    part, dest = b.pick(kind), dest or b.pick(whole)
    text = f"tensor.insert_slice {part} into {dest}{text} : {type_of(kind)} into {type_of(whole)}"
    b.op(whole, text, lambda e: e[dest] | {place(e, p): x for p, x in e[part].items()})


def update_slice(b):
    whole, cut = b.draw.choice([SQUARE, LOOSE]), draw_slice(b)
    tensor = b.pick(whole)
    extract_slice(b, tensor, whole, cut)
    b.fill(1)
    b.draw.choice([elementwise, generic])(b, cut[0])
    b.fill(1)
    insert_slice(b, tensor, whole, cut)


def elementwise(b, kind=None):
    kind = kind or b.draw.choice(KINDS)
    x, y = b.pick(kind), b.pick(kind)
    name, sign = b.draw.choice([("addi", 1), ("subi", -1)])
    text = f"arith.{name} {x}, {y} : {type_of(kind)}"
    b.op(kind, text, lambda e: {p: wrap(e[x][p] + sign * e[y][p]) for p in e[x]})


def generic(b, kind=None):
    kind = kind or b.draw.choice(KINDS)
    x, init, t = b.pick(kind), b.pick(kind), type_of(kind)
    order, reads_init = b.draw.choice([1, -1]), b.draw.random() < 0.5
    dims = ["i", "j"][: len(SHAPES[kind])]
    maps = [
        f"affine_map<({', '.join(dims)}) -> ({', '.join(dims[::step])})>" for step in (order, 1)
    ]
    iterators = ", ".join(['"parallel"'] * len(dims))
    text = f"""linalg.generic
        {{indexing_maps = [{", ".join(maps)}], iterator_types = [{iterators}]}}
        ins({x} : {t}) outs({init} : {t}) {{
      ^bb0(%in: i32, %out: i32):
        %sum = arith.addi %in, {"%out" if reads_init else "%in"} : i32
        linalg.yield %sum : i32
      }} -> {t}"""

    def element(e, p):
        return wrap(e[x][p[::order]] + (e[init][p] if reads_init else e[x][p[::order]]))

    b.op(kind, text, lambda e: {p: element(e, p) for p in positions(kind)})


def reshape(b):
    row, tile = type_of(ROW), type_of(TILE)
    kind = b.draw.choice([ROW, TILE, LOOSE])
    x = b.pick(kind)
    if kind == ROW:
        text = f"tensor.expand_shape {x} [[0, 1]] output_shape [2, 2] : {row} into {tile}"
        b.op(TILE, text, lambda e: {divmod(i, 2): e[x][(i,)] for i in range(4)})
    elif kind == TILE:
        text = f"tensor.collapse_shape {x} [[0, 1]] : {tile} into {row}"
        b.op(ROW, text, lambda e: {(i,): e[x][divmod(i, 2)] for i in range(4)})
    else:
        b.op(SQUARE, f"tensor.cast {x} : {type_of(LOOSE)} to {type_of(SQUARE)}", lambda e: e[x])


def pad(b):
    x, scalar = b.pick(TILE), b.pick("i32")
    text = f"""tensor.pad {x} low[0, 1] high[2, 1] {{
      ^bb0(%i: index, %j: index):
        tensor.yield {scalar} : i32
      }} : {type_of(TILE)} to {type_of(SQUARE)}"""
    places = positions(SQUARE)
    b.op(SQUARE, text, lambda e: {(i, j): e[x].get((i, j - 1), e[scalar]) for i, j in places})


def transfer(b):
    x, dest, i, j, t = b.pick(SQUARE), b.pick(SQUARE), b.index(4), b.index(4), type_of(SQUARE)
    text = f"vector.transfer_read {x}[{i}, %c0], %zero : {t}, vector<4xi32>"
    row = b.op("vector", text, lambda e: [e[x][e[i], k] for k in range(4)])
    text = f"vector.transfer_write {row}, {dest}[{j}, %c0] : vector<4xi32>, {t}"
    b.op(SQUARE, text, lambda e: e[dest] | {(e[j], k): e[row][k] for k in range(4)})


def condition(b):
    scalar = extract(b)
    return b.op("i1", f"arith.trunci {scalar} : i32 to i1", lambda e: e[scalar] & 1)


def select(b):
    kind, flag = b.draw.choice(KINDS), condition(b)
    x, y = b.pick(kind), b.pick(kind)
    text = f"arith.select {flag}, {x}, {y} : {type_of(kind)}"
    b.op(kind, text, lambda e: e[x if e[flag] else y])


def show(b):
    kind = b.draw.choice(KINDS)
    name = b.pick(kind)
    vector = "vector<" + "x".join(map(str, SHAPES[kind])) + "xi32>"
    zeros = ", ".join(["%c0"] * len(SHAPES[kind]))
    read = f"vector.transfer_read {name}[{zeros}], %zero : {type_of(kind)}, {vector}"
    b.lines.append(f"vector.print {b.op('vector', read, lambda _: None)} : {vector}")
    b.steps.append(lambda e: b.program.printed.extend(e[name][p] for p in positions(kind)))


def call(b):
    if b.program.callee:
        name, kinds, evaluate = b.program.callee
        given, names = [b.pick(kind) for kind in ARGUMENTS], b.declare(kinds)
        b.lines.append(f"{', '.join(names)} = func.call {name}({', '.join(given)})")
        b.lines.append(f"    : ({types_of(ARGUMENTS)}) -> ({types_of(kinds)})")
        b.bind(names, lambda e: evaluate(values(e, given)))


def choice(b):
    kinds, flag, arms = b.some_kinds(), condition(b), []
    close = b.results(kinds, f"scf.if {flag} -> ({types_of(kinds)}) {{")
    for ending in ["} else {", ""]:
        arm = b.inner()
        arms.append((arm, arm.finish("scf.yield", kinds, 3)))
        b.lines.append(ending)

    def evaluate(env):
        arm, yielded = arms[not env[flag]]
        arm.run(env)
        return values(env, yielded)

    close(evaluate)


def guard(b):
    flag, arm = condition(b), b.inner()
    b.lines.append(f"scf.if {flag} {{")
    arm.fill(2)
    show(arm)
    b.lines.append("}")
    b.steps.append(lambda env: env[flag] and arm.run(env))


def repeat(body, turns, arguments, inits, yielded):
    def evaluate(env):
        carried = values(env, inits)
        for turn in range(turns):
            body.run(env, arguments, [turn, *carried])
            carried = values(env, yielded)
        return carried

    return evaluate


def assignments(names, inits):
    return ", ".join(f"{name} = {init}" for name, init in zip(names, inits, strict=True))


def typed(names, kinds):
    return ", ".join(f"{name}: {type_of(kind)}" for name, kind in zip(names, kinds, strict=True))


def counted_loop(b):
    kinds, turns = b.some_kinds(), b.draw.randrange(4)
    inits, body = [b.pick(kind) for kind in kinds], b.inner()
    dialect, bounds = b.draw.choice(
        [("scf", f"%c0 to %c{turns} step %c1"), ("affine", f"0 to {turns}")]
    )
    counter, *carried = body.declare(["index", *kinds])
    header = f"{dialect}.for {counter} = {bounds} iter_args({assignments(carried, inits)})"
    close = b.results(kinds, f"{header} -> ({types_of(kinds)}) {{")
    close(repeat(body, turns, [counter, *carried], inits, body.finish(f"{dialect}.yield", kinds)))


def branching_loop(b):
    """A loop of blocks. What its header defines is used both in the body and after the exit."""
    kinds, turns = b.some_kinds(), b.draw.randrange(3)
    inits, number = [b.pick(kind) for kind in kinds], next(b.program.numbers)
    close = b.results(kinds, f"scf.execute_region -> ({types_of(kinds)}) {{")
    entry = b.inner()
    entry.fill(2)
    head = Block(b.program, entry.scope, entry.depth)
    arguments, signature = head.declare(["index", *kinds]), types_of(["index", *kinds])
    b.lines.append(f"cf.br ^head{number}(%c0, {', '.join(inits)} : {signature})")
    b.lines.append(f"^head{number}({typed(arguments, ['index', *kinds])}):")
    head.fill(2)
    body, last = (Block(b.program, head.scope, head.depth) for _ in range(2))
    passed, [received] = head.pick(SQUARE), last.declare([SQUARE])
    b.lines.append(f"%more{number} = arith.cmpi slt, {arguments[0]}, %c{turns} : index")
    b.lines.append(
        f"cf.cond_br %more{number}, ^body{number}, ^exit{number}({passed} : {type_of(SQUARE)})"
    )
    b.lines.append(f"^body{number}:")
    body.fill(3)
    again = [body.pick(kind) for kind in kinds]
    b.lines.append(f"%next{number} = arith.addi {arguments[0]}, %c1 : index")
    b.lines.append(f"cf.br ^head{number}(%next{number}, {', '.join(again)} : {signature})")
    b.lines.append(f"^exit{number}({typed([received], [SQUARE])}):")
    yielded = last.finish("scf.yield", kinds, 2)

    def evaluate(env):
        entry.run(env)
        head.run(env, arguments, [0, *values(env, inits)])
        for turn in range(turns):
            body.run(env)
            head.run(env, arguments, [turn + 1, *values(env, again)])
        last.run(env, [received], [env[passed]])
        return values(env, yielded)

    close(evaluate)


def strict_dominators(successors):
    """For each block, the others without which the entry does not reach it."""

    def reached(removed):
        found = [0] * (removed != 0)
        for block in found:
            found += [to for to in set(successors[block]) if to != removed and to not in found]
        return found

    blocks = range(len(successors))
    return [[other for other in range(block) if block not in reached(other)] for block in blocks]


def maze(b):
    """Any graph of blocks. Each switches on the number of steps so far, to follow a drawn path."""
    kinds, number, path = b.some_kinds(), next(b.program.numbers), [0]
    for _ in range(b.draw.randint(1, 7)):
        path.append(b.draw.randint(1, max(path) + 1))
    path.append(last := max(path) + 1)
    cases = [{} for _ in range(last)]
    for step, (block, target) in enumerate(itertools.pairwise(path)):
        cases[block][step] = target
    cases = [{"default": b.draw.randint(1, last)} | own for own in cases]
    dominators = strict_dominators([*(own.values() for own in cases), []])
    close = b.results(kinds, f"scf.execute_region -> ({types_of(kinds)}) {{")
    blocks, arguments, passed = [], [], {}
    for at, above in enumerate(dominators):
        block = Block(b.program, blocks[above[-1]].scope if at else b.scope, b.depth + 2)
        blocks.append(block)
        arguments.append(block.declare(["step", SQUARE] if at else []))
        if at:
            b.lines.append(f"^b{number}_{at}({typed(arguments[at], ['index', SQUARE])}):")
        if at == last:
            break
        block.fill(3)
        step, name, edges = arguments[at][0] if at else "%c0", f"{number}_{at}", []
        for case, target in cases[at].items():
            passed[at, case] = block.pick(SQUARE)
            operands = f"%next{name}, {passed[at, case]} : index, {type_of(SQUARE)}"
            edges.append(f"{case}: ^b{number}_{target}({operands})")
        b.lines.append(f"%next{name} = arith.addi {step}, %c1 : index")
        b.lines.append(f"%flag{name} = arith.index_cast {step} : index to i32")
        b.lines.append(f"cf.switch %flag{name} : i32, [{', '.join(edges)}]")
    yielded = blocks[last].finish("scf.yield", kinds, 2)

    def evaluate(env):
        blocks[0].run(env)
        for step, (at, target) in enumerate(itertools.pairwise(path)):
            blocks[target].run(env, arguments[target], [step + 1, env[passed[at, step]]])
        return values(env, yielded)

    close(evaluate)


def while_loop(b):
    kinds, turns = ["index", *b.some_kinds()], b.draw.randrange(3)
    inits, test, body = ["%c0", *map(b.pick, kinds[1:])], b.inner(), b.inner()
    tested, carried, types = test.declare(kinds), body.declare(kinds), types_of(kinds)
    close = b.results(
        kinds, f"scf.while ({assignments(tested, inits)}) : ({types}) -> ({types}) {{"
    )
    more = test.op("flag", f"arith.cmpi slt, {tested[0]}, %c{turns} : index", lambda _: None)
    passed = [tested[0], *map(test.pick, kinds[1:])]
    b.lines.append(f"scf.condition({more}) {', '.join(passed)} : {types}")
    b.lines.append(f"}} do {{\n^bb0({typed(carried, kinds)}):")
    body.fill(3)
    counter = body.op("next", f"arith.addi {carried[0]}, %c1 : index", lambda e: e[carried[0]] + 1)
    again = [counter, *map(body.pick, kinds[1:])]
    b.lines.append(f"scf.yield {', '.join(again)} : {types}")

    def evaluate(env):
        test.run(env, tested, values(env, inits))
        for _ in range(turns):
            body.run(env, carried, values(env, passed))
            test.run(env, tested, values(env, again))
        return values(env, passed)

    close(evaluate)


def forall(b):
    """Each thread replaces a row, and reads no other row of the shared output."""
    init, body, t = b.pick(SQUARE), b.inner(), type_of(SQUARE)
    thread, shared = body.declare(["index", "shared"])
    close = b.results(
        [SQUARE], f"scf.forall ({thread}) in (3) shared_outs({shared} = {init}) -> {t} {{"
    )
    cut = (ROW, f"[{thread}, 0] [1, 4] [1, 1]", lambda e, p: (e[thread], p[0]))
    extract_slice(body, shared, SQUARE, cut)
    for _ in range(b.draw.randrange(3)):
        b.draw.choice([elementwise, generic])(body, ROW)
    row = body.pick(ROW)
    b.lines.append(f"scf.forall.in_parallel {{ tensor.parallel_insert_slice {row} into {shared}")
    b.lines.append(f"    {cut[1]} : {type_of(ROW)} into {t} }}")

    def evaluate(env):
        result = dict(env[init])
        for turn in range(3):
            body.run(env, [thread, shared], [turn, env[init]])
            result |= {(turn, k): x for (k,), x in env[row].items()}
        return [result]

    close(evaluate)


LEAVES = [insert, insert, extract, extract_slice, insert_slice, update_slice, elementwise, generic]
LEAVES += [reshape, pad, transfer, select, call, show]
NESTS = [choice, guard, counted_loop, counted_loop, branching_loop, maze, while_loop, forall]


class Program:
    """The function @f<seed> and one that it may call."""

    def __init__(self, seed):
        self.draw, self.numbers = random.Random(seed), itertools.count()
        self.lines, self.printed, self.callee = [], [], None
        self.callee = self.function(f"@g{seed}", ARGUMENTS)
        self.function(f"@f{seed}", [])[2]([])

    def function(self, name, inputs):
        body = Block(self)
        arguments, kinds = body.declare(inputs), body.some_kinds() if inputs else []
        self.lines.append(f"func.func {name}({typed(arguments, inputs)}) -> ({types_of(kinds)}) {{")
        self.lines += [f"%c{i} = arith.constant {i} : index" for i in range(4)]
        self.lines.append("%zero = arith.constant 0 : i32")
        if inputs:
            returned = body.finish("return", kinds)
        else:
            returned, rows = [], [[self.draw.randrange(99) for _ in range(4)] for _ in range(4)]
            table = {(i, j): rows[i][j] for i, j in positions(SQUARE)}
            body.op(SQUARE, f"arith.constant dense<{rows}> : {type_of(SQUARE)}", lambda _: table)
            for _ in range(3):
                body.fill(4)
                show(body)
            self.lines.append("return")
        self.lines.append("}")

        def evaluate(given):
            env = {f"%c{i}": i for i in range(4)}
            body.run(env, arguments, given)
            return values(env, returned)

        return name, kinds, evaluate


def module(seeds):
    programs = [Program(seed) for seed in seeds]
    lines = [line for program in programs for line in program.lines]
    lines += [
        "func.func @main() {",
        *(f"call @f{seed}() : () -> ()" for seed in seeds),
        "return\n}",
    ]
    return "\n".join(lines), [number for program in programs for number in program.printed]


def fault_in(plumb, seeds):
    text, expected = module(seeds)
    sanitized = ["run", "-", "-e", "main", "--sanitize", "-O0"]
    for commands in [
        [["opt", BUFFERIZE], sanitized],
        [["opt", f"{BUFFERIZE} copy-before-write"], sanitized],
        [["run", "-", "-e", "main", "-O3"]],
    ]:
        output = text
        for command in commands:
            done = subprocess.run(
                [plumb, *command], input=output, capture_output=True, text=True, check=False
            )
            if done.returncode or done.stderr:
                return f"{commands} ended with {done.returncode}:\n{done.stderr[:1500]}"
            output = done.stdout
        if list(map(int, output.translate(str.maketrans("(),", "   ")).split())) != expected:
            return f"{commands} prints other values"
    return None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seed", type=int, default=0, help="the first program")
    parser.add_argument("--count", type=int, default=100, help="the number of programs")
    parser.add_argument("--batch", type=int, default=10, help="the number of programs in a file")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print this program")
    args = parser.parse_args()
    if args.show is not None:
        print(module([args.show])[0])
        return
    plumb, seeds = str(args.build / "bin/plumb"), range(args.seed, args.seed + args.count)
    for start in range(0, args.count, args.batch):
        batch = seeds[start : start + args.batch]
        if fault := fault_in(plumb, batch):
            alone = (f"program {s}: {found}" for s in batch if (found := fault_in(plumb, [s])))
            sys.exit(next(alone, f"programs {batch}: {fault}"))
    print(f"{args.count} programs agree")


if __name__ == "__main__":
    main()
