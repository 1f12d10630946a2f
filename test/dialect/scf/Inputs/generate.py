"""Prints random functions of scf ops that always end: generate.py SEED COUNT."""

import itertools
import random
import sys

serial = itertools.count()


class Scope:
    """The i8 values and the conditions that a block may use."""

    def __init__(self, values, conditions, depth):
        self.values, self.conditions, self.depth = list(values), list(conditions), depth

    def inner(self, arguments=()):
        return Scope([*self.values, *arguments], self.conditions, self.depth + 1)

    def pick(self, count=1):
        """Favours recent values, so that they are often repeated."""
        pools = [self.values, self.values[-3:]]
        return [random.choice(random.choice(pools)) for _ in range(count)]


def fresh(count=1):
    return [f"%v{next(serial)}" for _ in range(count)]


def types(values):
    return ", ".join("i8" for _ in values)


def typed(values):
    return f"{', '.join(values)} : {types(values)}" if values else ""


def assignments(names, values):
    return ", ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True))


def define(names, text):
    print(f"{', '.join(names)} = {text}" if names else text)


def fill(scope):
    for _ in range(random.randrange(4 if scope.depth else 8)):
        random.choice(PLAIN + NESTING if scope.depth < 3 else PLAIN)(scope)
    return scope


def region(opening, scope, count):
    print(opening, "{")
    print("scf.yield", typed(fill(scope).pick(count)), "}")


def compute(scope):
    result = fresh()
    define(result, f"arith.{random.choice(['addi', 'subi'])} {', '.join(scope.pick(2))} : i8")
    scope.values += result


def observe(scope):
    choices = [f"{scope.pick()[0]} : i8", f"{scope.conditions[-1]} : i1"]
    print("vector.print", random.choice(choices))


def test(scope):
    result = fresh()
    compare = f"arith.cmpi slt, {', '.join(scope.pick(2))} : i8"
    define(result, random.choice([compare, f"arith.xori {scope.conditions[-1]}, %true : i1"]))
    scope.conditions += result


def choose(scope):
    results = fresh(random.choice([0, 0, 1, 2]))
    condition = random.choice(random.choice([scope.conditions, scope.conditions[-2:]]))
    define(results, f"scf.if {condition} -> ({types(results)})")
    region("", scope.inner(), len(results))
    if results or random.random() < 0.4:
        region("else", scope.inner(), len(results))
    scope.values += results


def switch(scope):
    bits, index, results = fresh(), fresh(), fresh(random.randint(1, 2))
    define(bits, f"arith.andi {scope.pick()[0]}, %three : i8")
    define(index, f"arith.index_cast {bits[0]} : i8 to index")
    define(results, f"scf.index_switch {index[0]} -> {types(results)}")
    for label in ["case 0", "case 1", "default"]:
        region(label, scope.inner(), len(results))
    scope.values += results


def count_up(scope):
    count = random.randint(1, 4)
    variable, carried, results = fresh(), fresh(count), fresh(count)
    lower, upper, step = (random.choice(["%one", "%three", "%few"]) for _ in range(3))
    loop = f"scf.for {random.choice(['', 'unsigned'])} {variable[0]} = {lower} to {upper}"
    inits = assignments(carried, scope.pick(count))
    define(results, f"{loop} step {step} iter_args({inits}) -> ({types(results)}) : i8")
    region("", scope.inner(variable + carried), count)
    scope.values += results


def repeat(scope):
    """The first carried value counts the turns."""
    inputs, outputs = random.randint(1, 3), random.randint(1, 3)
    before, after, results = fresh(inputs + 1), fresh(outputs + 1), fresh(outputs + 1)
    more, following = fresh(2)
    inits = assignments(before, ["%one", *scope.pick(inputs)])
    define(results, f"scf.while ({inits}) : ({types(before)}) -> ({types(after)}) {{")
    print(f"{more} = arith.cmpi slt, {before[0]}, %few : i8")
    passed = [before[0], *fill(scope.inner(before)).pick(outputs)]
    print(f"scf.condition({more})", typed(passed), "} do {")
    print(f"^body({', '.join(f'{name}: i8' for name in after)}):")
    print(f"{following} = arith.addi {after[0]}, %one : i8")
    print("scf.yield", typed([following, *fill(scope.inner(after)).pick(inputs)]), "}")
    scope.values += results


PLAIN = [compute, compute, observe, test]
NESTING = [choose, choose, choose, switch, count_up, repeat]

random.seed(int(sys.argv[1]))
for number in range(int(sys.argv[2])):
    print(f"""func.func @f{number}(%x: i8, %y: i8, %c: i1, %d: i1) -> (i8, i8) {{
        %true = arith.constant true
        %one = arith.constant 1 : i8
        %three = arith.constant 3 : i8
        %bits = arith.andi %y, %three : i8
        %few = arith.addi %bits, %one : i8""")
    top = fill(Scope(["%one", "%x", "%y"], ["%true", "%d", "%c"], 0))
    print("return", typed(top.pick(2)), "}")
