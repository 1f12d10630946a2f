"""Writes a program of random chains of views, and what plain index arithmetic says it prints.

Usage: view_chains.py SEED COUNT PROGRAM EXPECTED

Element i of the buffer holds i, and a view is modelled as the table of the positions that it
shows. Strides serve only to spell the types and to find dimensions that may be merged.
"""

import itertools
import math
import random
import sys
from dataclasses import dataclass

BUFFER = 4096


@dataclass
class View:
    name: str
    table: dict  # indices -> position in the buffer
    sizes: list
    strides: list
    offset: int
    # What the type states, with None for `?`.
    stated_sizes: list
    stated_strides: list
    stated_offset: object
    is_identity: bool = False

    def type(self):
        shape = "".join(f"{spell(size)}x" for size in self.stated_sizes)
        if self.is_identity:
            return f"memref<{shape}i32>"
        strides = ", ".join(map(spell, self.stated_strides))
        return f"memref<{shape}i32, strided<[{strides}], offset: {spell(self.stated_offset)}>>"


def spell(number):
    return "?" if number is None else str(number)


def times(a, b):
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def product(numbers):
    return None if None in numbers else math.prod(numbers)


def row_major(sizes, last=1):
    return [times(last, product(sizes[i + 1 :])) for i in range(len(sizes))]


def points(sizes):
    return itertools.product(*map(range, sizes))


def regrouped(view, sizes):
    return dict(zip(points(sizes), (view.table[p] for p in points(view.sizes)), strict=True))


class Chain:
    def __init__(self, rng):
        self.rng = rng
        self.lines = []

    def emit(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def finish(self, view, text, joint, source):
        view.name = self.emit(f"memref.{text} : {source} {joint} {view.type()}")
        return view

    def mixed(self, numbers):
        """Spells each number as a literal, a constant, or a value that no pass can know."""
        texts, stated = [], []
        for number in numbers:
            how = self.rng.choice(["literal", "literal", "constant", "hidden"])
            text = (
                str(number) if how == "literal" else self.emit(f"arith.constant {number} : index")
            )
            texts.append(
                self.emit(f"arith.addi {text}, %zero : index") if how == "hidden" else text
            )
            stated.append(number if how == "literal" else None)
        return f"[{', '.join(texts)}]", stated

    def start(self):
        sizes = [self.rng.choice([1, 2, 3, 4, 6]) for _ in range(self.rng.randint(1, 4))]
        strides = row_major(sizes)
        size_text, stated = self.mixed(sizes)
        table = {point: i for i, point in enumerate(points(sizes))}
        view = View("", table, sizes, strides, 0, stated, row_major(stated), 0, True)
        text = f"reinterpret_cast %buffer to offset: [0], sizes: {size_text}, strides: {strides}"
        return self.finish(view, text, "to", f"memref<{BUFFER}xi32>")

    def subview(self, old):
        steps = [self.rng.choice([1, 1, 1, 2, -1]) for _ in old.sizes]
        firsts = [self.rng.choice([0, self.rng.randrange(size)]) for size in old.sizes]
        room = [
            len(range(first, size if step > 0 else -1, step))
            for first, size, step in zip(firsts, old.sizes, steps, strict=True)
        ]
        sizes = [self.rng.choice([most, self.rng.randint(1, most)]) for most in room]
        texts, (at, stated, by) = zip(*map(self.mixed, (firsts, sizes, steps)), strict=True)
        shifts = [old.stated_offset, *map(times, at, old.stated_strides)]
        strides = list(map(times, by, old.stated_strides))
        keep_from = self.rng.randint(0, len(sizes))
        kept = [i for i, size in enumerate(stated) if size != 1 or i >= keep_from]
        table = {
            tuple(point[i] for i in kept): old.table[
                tuple(first + i * step for first, i, step in zip(firsts, point, steps, strict=True))
            ]
            for point in points(sizes)
        }
        view = View(
            "",
            table,
            [sizes[i] for i in kept],
            [old.strides[i] * steps[i] for i in kept],
            old.table[tuple(firsts)],
            [stated[i] for i in kept],
            [strides[i] for i in kept],
            None if None in shifts else sum(shifts),
        )
        return self.finish(view, f"subview {old.name}{' '.join(texts)}", "to", old.type())

    def transpose(self, old):
        if len(old.sizes) < 2:
            return old
        order = self.rng.sample(range(len(old.sizes)), len(old.sizes))

        def pick(items):
            return [items[i] for i in order]

        table = {tuple(pick(point)): position for point, position in old.table.items()}
        stated = pick(old.stated_sizes), pick(old.stated_strides), old.stated_offset
        view = View("", table, pick(old.sizes), pick(old.strides), old.offset, *stated)
        dims = [f"d{i}" for i in range(len(order))]
        text = f"transpose {old.name} ({', '.join(dims)}) -> ({', '.join(pick(dims))})"
        return self.finish(view, text, "to", old.type())

    def expand(self, old):
        if not 0 < len(old.sizes) < 4 or self.reads_as_identity(old):
            return old
        view = View("", {}, [], [], old.offset, [], [], old.stated_offset, old.is_identity)
        groups, texts = [], []
        for i, size in enumerate(old.sizes):
            factor = self.rng.choice([d for d in range(1, size + 1) if size % d == 0])
            parts = self.rng.choice([[size], [factor, size // factor]])
            text, stated = str(parts), parts
            while old.stated_sizes[i] is None and None not in stated:
                text, stated = self.mixed(parts)
            groups.append(list(range(len(view.sizes), len(view.sizes) + len(parts))))
            texts.append(text[1:-1])
            view.sizes += parts
            view.stated_sizes += stated
            view.strides += row_major(parts, old.strides[i])
            view.stated_strides += row_major(stated, old.stated_strides[i])
        view.table = regrouped(old, view.sizes)
        text = f"expand_shape {old.name} {groups} output_shape [{', '.join(texts)}]"
        return self.finish(view, text, "into", old.type())

    @staticmethod
    def reads_as_identity(view):
        return not view.is_identity and view.stated_strides == [1] and view.stated_offset == 0

    def collapse(self, old):
        if len(old.sizes) < 2:
            return old
        groups = [[0]]
        for i in range(1, len(old.sizes)):
            outer = [j for j in groups[-1] if old.sizes[j] != 1 or old.stated_sizes[j] is None]
            follows = not outer or old.strides[outer[-1]] == old.strides[i] * old.sizes[i]
            if follows and self.rng.random() < 0.7:
                groups[-1].append(i)
            else:
                groups.append([i])
        view = View("", {}, [], [], old.offset, [], [], old.stated_offset, old.is_identity)
        for group in groups:
            last = max([i for i in group if old.sizes[i] != 1] or group[:1])
            stated = max([i for i in group if old.stated_sizes[i] != 1] or group[:1])
            is_known = stated == group[0] or old.stated_sizes[stated] is not None
            view.sizes.append(product([old.sizes[i] for i in group]))
            view.stated_sizes.append(product([old.stated_sizes[i] for i in group]))
            view.strides.append(old.strides[last])
            view.stated_strides.append(old.stated_strides[stated] if is_known else None)
        if view.is_identity:
            view.strides, view.stated_strides = row_major(view.sizes), row_major(view.stated_sizes)
        view.table = regrouped(old, view.sizes)
        return self.finish(view, f"collapse_shape {old.name} {groups}", "into", old.type())

    def cast(self, old):
        def blur(numbers):
            return [self.rng.choice([number, None]) for number in numbers]

        stated = blur(old.stated_sizes), blur(old.stated_strides), *blur([old.stated_offset])
        view = View("", old.table, old.sizes, old.strides, old.offset, *stated)
        return self.finish(view, f"cast {old.name}", "to", old.type())

    def show(self, view):
        """Prints the sizes, then each element in row-major order."""
        indices = [f"%i{dim}" for dim in range(len(view.sizes))]
        for dim in range(len(view.sizes)):
            which = self.emit(f"arith.constant {dim} : index")
            self.lines.append(f"  %n{dim} = memref.dim {view.name}, {which} : {view.type()}")
            self.lines.append(f"  vector.print %n{dim} : index")
        for dim, index in enumerate(indices):
            self.lines.append(f"  scf.for {index} = %zero to %n{dim} step %one {{")
        element = self.emit(f"memref.load {view.name}[{', '.join(indices)}] : {view.type()}")
        self.lines.append(f"  vector.print {element} : i32" + " }" * len(indices))
        return view.sizes + [view.table[point] for point in points(view.sizes)]


def main():
    seed, count, program_path, expected_path = sys.argv[1:]
    rng = random.Random(int(seed))
    signature = f"(memref<{BUFFER}xi32>, index, index) -> ()"
    functions, calls, expected = [], [], []
    for number in range(int(count)):
        chain = Chain(rng)
        view = chain.start()
        steps = [chain.subview, chain.transpose, chain.cast] + [chain.expand, chain.collapse] * 2
        for _ in range(rng.randint(1, 6)):
            view = rng.choice(steps)(view)
        expected += chain.show(view)
        head = f"func.func @f{number}(%buffer: memref<{BUFFER}xi32>, %zero: index, %one: index) {{"
        functions += [head, *chain.lines, "  return", "}"]
        calls.append(f"  call @f{number}(%buffer, %zero, %one) : {signature}")
    entry = f"""func.func @main() {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %buffer = memref.alloca() : memref<{BUFFER}xi32>
  affine.for %i = 0 to {BUFFER} {{
    %value = arith.index_cast %i : index to i32
    memref.store %value, %buffer[%i] : memref<{BUFFER}xi32>
  }}"""
    with open(program_path, "w") as program:
        print(*functions, entry, *calls, "  return", "}", sep="\n", file=program)
    with open(expected_path, "w") as out:
        print(*expected, sep="\n", file=out)


main()
