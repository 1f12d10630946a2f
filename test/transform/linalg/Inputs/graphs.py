"""Prints a function of random structured ops for each seed in range(argv[1], argv[2])."""

import random
import sys

ARITHMETIC = ["addi", "subi", "muli", "xori", "maxsi"]


def tensor(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}i32>"


class Graph:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arguments, self.values, self.lines = [], [], []

    def define(self, shape, text):
        self.values.append((f"%v{len(self.lines)}", shape))
        self.lines.append(f"{self.values[-1][0]} = {text}")
        return self.values[-1][0]

    def value_of(self, shape):
        """Mostly a recent value, so that there are chains to fuse."""
        fitting = [name for name, other in self.values if other == shape]
        choice, kind = self.random.random(), tensor(shape)
        if fitting and choice < 0.7:
            return self.random.choice(fitting[-2:])
        if choice < 0.8:
            return self.define(shape, f"arith.constant dense<3> : {kind}")
        if choice < 0.9:
            empty = f"%e{len(self.lines)}"
            self.lines.append(f"{empty} = tensor.empty() : {kind}")
            return self.define(shape, f"linalg.fill ins(%x : i32) outs({empty} : {kind}) -> {kind}")
        self.arguments.append(f"%a{len(self.arguments)}: {kind}")
        return f"%a{len(self.arguments) - 1}"

    def some_of(self, loops):
        count = len(loops) if self.random.random() < 0.7 else self.random.randint(0, len(loops))
        return self.random.sample(loops, count)

    def body(self, num_operands, num_inits, num_loops):
        scalars = [f"%s{i}" for i in range(num_operands)]
        lines = [f"^bb0({', '.join(f'{name}: i32' for name in scalars)}):"]
        if num_loops and self.random.random() < 0.3:
            lines.append(f"%i = linalg.index {self.random.randrange(num_loops)} : index")
            lines.append("%n = arith.index_cast %i : index to i32")
            scalars.append("%n")
        for i in range(self.random.randint(0, 3)):
            lhs, rhs = scalars[-1 if i else 0], self.random.choice(scalars)
            lines.append(f"%t{i} = arith.{self.random.choice(ARITHMETIC)} {lhs}, {rhs} : i32")
            scalars.append(f"%t{i}")
        yielded = [scalars[-1] if len(lines) > 1 else "%s0", *scalars][:num_inits]
        return "\n".join(
            [*lines, f"linalg.yield {', '.join(yielded)} : i32{', i32' * (num_inits - 1)}"]
        )

    def generic(self):
        """Its first input is the latest value, perhaps transposed, reversed or broadcast."""
        first, shape = self.values[-1]
        sizes = [
            *shape,
            *[self.random.randint(1, 3)] * (len(shape) < 3 and self.random.random() < 0.3),
        ]
        loops = list(range(len(sizes)))
        inputs = [self.some_of(loops) for _ in range(self.random.randint(0, 2))]
        inits = [self.some_of(loops)] * self.random.choice([1, 1, 1, 2])
        subscripts = [f"d{i}" for i in range(len(shape))]
        if 0 in inits[0] and shape and self.random.random() < 0.2:
            subscripts[0] = f"{shape[0] - 1} - d0"
        if not set(loops[len(shape) :]) <= set(inits[0]):
            inputs.append(loops)
        shapes = [shape, *([sizes[i] for i in used] for used in inputs + inits)]
        names = [first, *map(self.value_of, shapes[1:])]
        space = ", ".join(f"d{i}" for i in loops)
        results = [subscripts, *([f"d{i}" for i in used] for used in inputs + inits)]
        maps = ", ".join(f"affine_map<({space}) -> ({', '.join(each)})>" for each in results)
        iterators = ", ".join('"parallel"' if i in inits[0] else '"reduction"' for i in loops)
        split, types = len(inputs) + 1, list(map(tensor, shapes))
        name = f"%v{len(self.lines)}"
        self.lines.append(
            f"{name}:{len(inits)} = linalg.generic"
            f" {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
            f" ins({', '.join(names[:split])} : {', '.join(types[:split])})"
            f" outs({', '.join(names[split:])} : {', '.join(types[split:])})"
            f" {{\n{self.body(len(names), len(inits), len(loops))}\n}}"
            f" -> ({', '.join(types[split:])})"
        )
        self.values += [(f"{name}#{i}", shapes[-1]) for i in range(len(inits))]

    def function(self, name):
        shape = [self.random.randint(2, 3) for _ in range(self.random.randint(1, 3))]
        self.values.append(("%start", shape))
        for _ in range(self.random.randint(2, 6)):
            self.generic()
        returned = [self.values[-1], self.random.choice(self.values)]
        types = ", ".join(tensor(shape) for _, shape in returned)
        arguments = ", ".join([f"%start: {tensor(shape)}", "%x: i32", *self.arguments])
        self.lines.append(f"return {', '.join(name for name, _ in returned)} : {types}")
        return "\n".join([f"func.func @{name}({arguments}) -> ({types}) {{", *self.lines, "}"])


for seed in range(int(sys.argv[1]), int(sys.argv[2])):
    print(Graph(seed).function(f"graph{seed}"))
