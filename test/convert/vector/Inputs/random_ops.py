"""Writes a program of random vector ops, and what scalar loops say that it prints.

Usage: random_ops.py SEED ROUNDS PROGRAM EXPECTED. Each round has every op once. Numbers are small
integers, so floats are exact. Some operands come through calls, and the others can be folded.
"""

import functools
import itertools
import math
import operator
import random
import sys
from pathlib import Path

KINDS = {
    "i32": {"add": operator.add, "minsi": min, "maxsi": max, "xor": operator.xor},
    "f32": {"add": operator.add, "minimumf": min, "maxnumf": max},
}


def points(shape):
    return list(itertools.product(*map(range, shape)))


def pick(values, dims):
    return tuple(values[dim] for dim in dims)


def spell(kind, shape, element, layout=""):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}{layout}>"


def affine_map(rank, dims):
    results = ", ".join("0" if dim is None else f"d{dim}" for dim in dims)
    return f"affine_map<({', '.join(f'd{dim}' for dim in range(rank))}) -> ({results})>"


class Value:
    """A vector, or with the shape None a scalar. `at` maps each position to its number."""

    def __init__(self, shape, element, function):
        self.shape, self.element, self.name = shape, element, None
        self.at = {point: function(point) for point in points(shape or ())}
        self.type = element if shape is None else spell("vector", shape, element)

    def nested(self, template, number, prefix=()):
        if len(prefix) == len(self.shape or ()):
            return number(self.at[prefix])
        parts = range(self.shape[len(prefix)])
        return template % ", ".join(self.nested(template, number, (*prefix, i)) for i in parts)

    def __format__(self, spec):
        return self.name


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines, self.expected, self.functions, self.element = [], [], {}, "i32"

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def hide(self, name, spelling):
        if self.random.random() < 0.3:
            return name
        callee = self.functions.setdefault(spelling, f"@same{len(self.functions)}")
        return self.emit(f"call {callee}({name}) : ({spelling}) -> {spelling}")

    def shape(self, least=0, most=3):
        rank = self.random.randint(least, most)
        return tuple(self.random.choice((1, 2, 3, 4, 8)[: 7 - rank]) for _ in range(rank))

    def order(self, count):
        return self.random.sample(range(count), count)

    def index(self, number):
        return self.hide(self.emit(f"arith.constant {number} : index"), "index")

    def indices(self, numbers):
        return f"[{', '.join(map(self.index, numbers))}]"

    def value(self, shape, element=None, function=None):
        value = Value(shape, element or self.element, function or self.number)
        text = value.nested("[%s]", lambda number: str(number) + ".0" * (value.element[0] == "f"))
        text = text if shape is None else f"dense<{text}>"
        value.name = self.hide(self.emit(f"arith.constant {text} : {value.type}"), value.type)
        return value

    def number(self, _):
        return self.random.randint(1, 40)

    def mask(self, shape):
        if self.random.random() < 0.5:
            return self.value(shape, "i1", lambda _: int(self.random.random() < 0.7))
        sizes = [self.random.randint(-1, 2 * size + 1) for size in shape]
        mask = Value(shape, "i1", lambda p: int(all(map(operator.lt, p, sizes))))
        mask.name = self.emit(f"vector.create_mask {self.indices(sizes)[1:-1]} : {mask.type}")
        return mask

    def show(self, value):
        self.lines.append(f"vector.print {value} : {value.type}")
        text = value.nested("( %s )", str)
        self.expected.append(f"( {text} )" if value.shape == () else text)
        return value

    def check(self, shape, function, text, mask=None):
        """Prints the result of `text`, in which `$` stands for its type."""
        result = Value(shape, self.element, function)
        if mask:
            text = f"vector.mask {mask} {{ {text} }} : {mask.type} -> $"
        result.name = self.emit(text.replace("$", result.type))
        return self.show(result)

    def maybe(self, make, *arguments):
        return make(*arguments) if self.random.random() < 0.5 else None

    def buffer(self, shape, is_dense=True):
        """A memref and the vector of its contents. Unless it is dense, its last stride is 2."""
        contents = self.value(shape)
        padded = (*shape[:-1], shape[-1] * (2 - is_dense)) if shape else ()
        whole = spell("memref", padded, self.element)
        name, spelling = self.emit(f"memref.alloca() : {whole}"), whole
        if shape and not is_dense:
            strides = [math.prod(padded[dim + 1 :]) for dim in range(len(shape) - 1)] + [2]
            spelling = spell("memref", shape, self.element, f", strided<{strides}>")
            steps = [1] * (len(shape) - 1) + [2]
            view = f"{name}{[0] * len(shape)} {list(shape)} {steps}"
            name = self.emit(f"memref.subview {view} : {whole} to {spelling}")
        origin = self.indices([0] * len(shape))
        types = f"{contents.type}, {spelling}"
        self.lines.append(f"vector.transfer_write {contents}, {name}{origin} : {types}")
        return name, spelling, contents

    def show_buffer(self, name, spelling, contents):
        """By scalar loads, which share nothing with the ops under test."""
        places = ["[" + ", ".join(f"%c{i}" for i in point) + "]" for point in contents.at]
        loads = [self.emit(f"memref.load {name}{place} : {spelling}") for place in places]
        self.check(contents.shape, contents.at.get, f"vector.from_elements {', '.join(loads)} : $")


def broadcast(p, v):
    shape = p.shape(0, 1) + tuple(p.random.randint(1, 3) if n == 1 else n for n in v.shape)
    added = len(shape) - len(v.shape)
    source = lambda q: v.at[tuple(map(operator.mod, q[added:], v.shape))]  # noqa: E731
    return p.check(shape, source, f"vector.broadcast {v} : {v.type} to $")


def transpose(p, v):
    order = p.order(len(v.shape))
    moved = {pick(q, order): number for q, number in v.at.items()}
    text = f"vector.transpose {v}, {order} : {v.type} to $"
    return p.check(pick(v.shape, order), moved.get, text)


def shape_cast(p, v):
    sizes = list(pick(v.shape, p.order(len(v.shape))))
    cut = p.random.randint(0, len(sizes))
    shape = (*sizes[:cut], math.prod(sizes[cut:]))
    moved = dict(zip(points(shape), v.at.values(), strict=True))
    return p.check(shape, moved.get, f"vector.shape_cast {v} : {v.type} to $")


def position_in(p, v):
    at = tuple(p.random.randrange(n) for n in v.shape[: p.random.randint(0, len(v.shape))])
    text = ", ".join(p.maybe(p.index, i) or str(i) for i in at)
    return at, text, v.shape[len(at) :] or None


def extract(p, v):
    at, text, shape = position_in(p, v)
    part = p.check(shape, lambda q: v.at[at + q], f"vector.extract {v}[{text}] : $ from {v.type}")
    return part if shape else v


def insert(p, v):
    at, text, shape = position_in(p, v)
    part = p.value(shape)
    changed = v.at | {at + q: number for q, number in part.at.items()}
    return p.check(v.shape, changed.get, f"vector.insert {part}, {v}[{text}] : {part.type} into $")


def box_in(p, shape):
    sizes = tuple(p.random.randint(1, n) for n in shape)
    return [p.random.randint(0, n - size) for n, size in zip(shape, sizes, strict=True)], sizes


def shifted(start, point):
    """`start`, with `point` added to its last entries."""
    point = (0,) * (len(start) - len(point)) + tuple(point)
    return tuple(map(operator.add, start, point))


def extract_slice(p, v):
    if not v.shape:
        return v
    start, sizes = box_in(p, v.shape)
    attrs = f"{{offsets = {start}, sizes = {list(sizes)}, strides = {[1] * len(sizes)}}}"
    text = f"vector.extract_strided_slice {v} {attrs} : {v.type} to $"
    return p.check(sizes, lambda q: v.at[shifted(start, q)], text)


def insert_slice(p, v):
    if not v.shape:
        return v
    start, sizes = box_in(p, v.shape)
    part = p.value(sizes[p.random.randrange(len(sizes)) :])
    changed = v.at | {shifted(start, q): number for q, number in part.at.items()}
    attrs = f"{{offsets = {start}, strides = {[1] * len(part.shape)}}}"
    text = f"vector.insert_strided_slice {part}, {v} {attrs} : {part.type} into $"
    return p.check(v.shape, changed.get, text)


def shuffle(p, v):
    w = p.value(v.shape and (p.random.randint(1, 5), *v.shape[1:]))
    parts = [(u, q) for u in (v, w) for q in points(u.shape[:1])]
    mask = p.random.choices(range(len(parts)), k=p.random.randint(1, 5))
    source = lambda q: parts[mask[q[0]]][0].at[parts[mask[q[0]]][1] + q[1:]]  # noqa: E731
    text = f"vector.shuffle {v}, {w} {mask} : {v.type}, {w.type}"
    return p.check((len(mask), *v.shape[1:]), source, text)


def interleave(p, v):
    w = p.value(v.shape)
    shape = (*v.shape[:-1], 2 * math.prod(v.shape[-1:]))
    numbers = itertools.chain(*zip(v.at.values(), w.at.values(), strict=True))
    both = p.check(shape, lambda _: next(numbers), f"vector.interleave {v}, {w} : {v.type} -> $")
    if not v.shape:
        return both
    p.lines.append(f"{both}e, {both}o = vector.deinterleave {both} : {both.type} -> {v.type}")
    v.name, w.name = f"{both}e", f"{both}o"
    p.show(v)
    return p.show(w)


def moves(p):
    """A chain, so that canonicalization meets each op as the source of the others."""
    steps = [transpose, shape_cast, extract, insert, extract_slice, insert_slice, shuffle]
    steps += [broadcast, interleave]
    v = p.value(p.shape())
    for step in p.random.sample(steps * 2, 2 * len(steps)):
        v = step(p, v if len(v.at) <= 48 else p.value(p.shape()))
    transpose(p, p.value(p.random.choice([(8, 8), (4, 16), (16, 16), (4, 2, 6)])))


def combining(p):
    return p.random.choice(list(KINDS[p.element].items()))


def accumulated(acc, kept, sizes, combine, term, mask):
    totals = dict(acc.at)
    for q in points(sizes):
        if not mask or mask.at[q]:
            totals[pick(q, kept)] = combine(totals[pick(q, kept)], term(q))
    return totals.get


def reductions(p):
    name, combine = combining(p)
    v, acc = p.value(p.shape(1, 1)), p.value(None)
    mask = p.maybe(p.mask, v.shape)
    text = f"vector.reduction <{name}>, {v}, {acc} : {v.type} into $"
    p.check(None, accumulated(acc, (), v.shape, combine, v.at.get, mask), text, mask)
    total = functools.reduce(combine, v.at.values())
    p.check(None, lambda _: total, f"vector.reduction <{name}>, {v} : {v.type} into $")

    v = p.value(p.shape(1))
    kept = [dim for dim in range(len(v.shape)) if p.random.random() < 0.5]
    dims = [dim for dim in range(len(v.shape)) if dim not in kept]
    acc, mask = p.value(pick(v.shape, kept) or None), p.maybe(p.mask, v.shape)
    text = f"vector.multi_reduction <{name}>, {v}, {acc} {dims} : {v.type} to $"
    p.check(acc.shape, accumulated(acc, kept, v.shape, combine, v.at.get, mask), text, mask)


def scan(p):
    name, combine = combining(p)
    v = p.value(p.shape(1))
    dim, inclusive = p.random.randrange(len(v.shape)), p.random.random() < 0.5
    first = p.value(v.shape[:dim] + v.shape[dim + 1 :])

    def running(q):
        terms = [v.at[(*q[:dim], i, *q[dim + 1 :])] for i in range(q[dim] + inclusive)]
        return functools.reduce(combine, [first.at[q[:dim] + q[dim + 1 :]]][inclusive:] + terms)

    every = Value(v.shape, p.element, running)
    last = Value(first.shape, p.element, lambda q: running((*q[:dim], v.shape[dim] - 1, *q[dim:])))
    every.name, last.name = f"{v}every", f"{v}last"
    attrs = f"{{inclusive = {str(inclusive).lower()}, reduction_dim = {dim}}}"
    types = f"{v.type}, {first.type}"
    p.lines.append(f"{every}, {last} = vector.scan <{name}>, {v}, {first} {attrs} : {types}")
    p.show(every)
    p.show(last)


def contract(p):
    name, combine = combining(p)
    roles = ["ab", *p.random.choices(["ab", "ac", "bc", "abc"], k=p.random.randint(0, 3))]
    p.random.shuffle(roles)
    sizes = tuple(p.random.randint(1, 4) for _ in roles)
    dims = [[d for d in p.order(len(roles)) if side in roles[d]] for side in "abc"]
    a, b, c = (p.value(pick(sizes, each) or None) for each in dims)
    maps = ", ".join(affine_map(len(roles), each) for each in dims)
    loops = ", ".join('"parallel"' if "c" in role else '"reduction"' for role in roles)
    traits = f"indexing_maps = [{maps}], iterator_types = [{loops}], kind = #vector.kind<{name}>"
    text = f"vector.contract {{{traits}}} {a}, {b}, {c} : {a.type}, {b.type} into $"
    mask = p.maybe(p.mask, sizes)
    term = lambda q: a.at[pick(q, dims[0])] * b.at[pick(q, dims[1])]  # noqa: E731
    p.check(c.shape, accumulated(c, dims[2], sizes, combine, term, mask), text, mask)


def outerproduct(p):
    name, combine = combining(p)
    a, b = p.value(p.shape(1, 1)), p.value(p.maybe(p.shape, 1, 1))
    shape = a.shape + (b.shape or ())
    c, mask, types = p.value(shape), p.maybe(p.mask, shape), f"{a.type}, {b.type}"
    term = lambda q: a.at[q[:1]] * b.at[q[1:]]  # noqa: E731
    p.check(shape, term, f"vector.outerproduct {a}, {b} : {types}")
    text = f"vector.outerproduct {a}, {b}, {c} {{kind = #vector.kind<{name}>}} : {types}"
    p.check(shape, accumulated(c, range(len(shape)), shape, combine, term, mask), text, mask)


def transfer(p, writes):
    name, memref, contents = p.buffer(p.shape(), p.random.random() < 0.7)
    rank = len(contents.shape)
    dims = p.order(rank)[: p.random.randint(0, rank)]
    if not writes and p.random.random() < 0.4:
        dims.insert(p.random.randint(0, len(dims)), None)
    shape = tuple(p.random.randint(1, 4) for _ in dims)
    start = [p.random.randrange(size) for size in contents.shape]
    order = [dims.index(dim) for dim in range(rank) if dim in dims]
    mask = p.maybe(p.mask, pick(shape, order) or (1,))

    def place(q):
        at = tuple(i + (q[dims.index(d)] if d in dims else 0) for d, i in enumerate(start))
        return at if not mask or mask.at[pick(q, order) or (0,)] else None

    fits = [
        d is None or start[d] + n <= contents.shape[d] for d, n in zip(dims, shape, strict=True)
    ]
    flags = ", ".join(str(fit and p.random.random() < 0.5).lower() for fit in fits)
    attrs = f"{{permutation_map = {affine_map(rank, dims)}, in_bounds = [{flags}]}}"
    around = mask if not order or p.random.random() < 0.5 else None
    rest = f", {mask} {attrs}" if mask and not around else f" {attrs}"
    data, at = p.value(shape if writes else None), f"{name}{p.indices(start)}"
    if not writes:
        text = f"vector.transfer_read {at}, {data}{rest} : {memref}, $"
        p.check(shape, lambda q: contents.at.get(place(q), data.at[()]), text, around)
        return
    text = f"vector.transfer_write {data}, {at}{rest} : {data.type}, {memref}"
    p.lines.append(f"vector.mask {mask} {{ {text} }} : {mask.type}" if around else text)
    contents.at |= {place(q): number for q, number in data.at.items() if place(q) in contents.at}
    p.show_buffer(name, memref, contents)


def access(p, read, write):
    """One op that reads memory and its twin that writes the same places."""
    is_dense = read in ("load", "expandload") or p.random.random() < 0.7
    name, memref, contents = p.buffer(p.shape(1, 2), is_dense)
    start, sizes = box_in(p, contents.shape)
    shape = sizes[p.random.randrange(len(sizes)) :]
    if read in ("expandload", "gather"):
        shape = (2, sizes[-1] // 2) if sizes[-1] % 2 == 0 else sizes[-1:]
    data, mask, at = p.value(shape), p.mask(shape), f"{name}{p.indices(start)}"
    lanes = [q for q in data.at if read == "load" or mask.at[q]]
    places, types = {q: shifted(start, q) for q in lanes}, f"{mask.type}, {data.type}"
    if read == "expandload":
        places = {q: shifted(start, (i,)) for i, q in enumerate(lanes)}
    elif read == "gather":
        numbers = iter(p.order(len(data.at)))
        offsets = p.value(shape, p.random.choice(["i16", "index"]), lambda _: next(numbers))
        places = {q: shifted(start, (offsets.at[q],)) for q in lanes}
        at, types = f"{at} [{offsets}]", f"{offsets.type}, {types}"
    reading = f"{at}, {mask}, {data} : {memref}, {types} into $"
    writing = f"{at}, {mask}, {data} : {memref}, {types}"
    if read == "load":
        reading, writing = f"{at} : {memref}, $", f"{data}, {at} : {memref}, {data.type}"
    p.check(shape, lambda q: contents.at.get(places.get(q), data.at[q]), f"vector.{read} {reading}")
    p.lines.append(f"vector.{write} {writing}")
    contents.at |= {place: data.at[q] for q, place in places.items()}
    p.show_buffer(name, memref, contents)


def main():
    p, functions = Program(int(sys.argv[1])), []
    cases = [moves, reductions, scan, contract, outerproduct]
    cases += [functools.partial(transfer, writes=writes) for writes in (False, False, True, True)]
    twins = "load store", "maskedload maskedstore", "expandload compressstore", "gather scatter"
    cases += [lambda p, names=names: access(p, *names.split()) for names in twins]
    for case in cases * int(sys.argv[2]):
        p.element = p.random.choice(list(KINDS))
        p.lines = [f"%c{i} = arith.constant {i} : index" for i in range(8)]
        case(p)
        functions.append((f"@case{len(functions)}()", "\n  ".join(p.lines)))
    functions.append(("@main()", "\n  ".join(f"call {name} : () -> ()" for name, _ in functions)))
    text = "".join(f"func.func {name} {{\n  {body}\n  return\n}}\n" for name, body in functions)
    for spelling, name in p.functions.items():
        text += f"func.func {name}(%x: {spelling}) -> {spelling} {{ return %x : {spelling} }}\n"
    Path(sys.argv[3]).write_text(text)
    Path(sys.argv[4]).write_text("".join(line + "\n" for line in p.expected))


main()
