"""Programs that TVM generates: operators from its library, and random schedules of them."""

import contextlib
import random

import tvm
from tvm import te, topi

F, I8, I32, U8 = "float32", "int8", "int32", "uint8"
nn = topi.nn


def of(build, *inputs):
    """A function of tensors, each given as (dtype, sizes...)."""

    def make():
        tensors = [
            te.placeholder(shape, dtype, f"x{i}") for i, (dtype, *shape) in enumerate(inputs)
        ]
        outputs = build(*tensors)
        outputs = list(outputs) if isinstance(outputs, (list, tuple, tvm.ir.Array)) else [outputs]
        return te.create_prim_func(tensors + outputs)

    return make


def pool(kind):
    return lambda x: nn.pool2d(x, (3, 3), (2, 2), (1, 1), (1, 1, 1, 1), kind)


IMAGE, MATRIX, INTEGERS = (F, 1, 3, 7, 6), (F, 6, 10), (I32, 6, 10)

# On small whole numbers, these have no rounding that depends on the order or on fusing.
EXACT = {
    "matmul": of(topi.matmul, (F, 12, 10), (F, 10, 8)),
    "matmul_f64": of(topi.matmul, ("float64", 5, 9), ("float64", 9, 7)),
    "dense_i8": of(lambda a, b: nn.dense(a, b, None, I32), (I8, 6, 12), (I8, 8, 12)),
    "dense_u8": of(lambda a, b: nn.dense(a, b, None, I32), (U8, 6, 12), (U8, 8, 12)),
    "dense_relu": of(lambda a, b, c: nn.relu(nn.dense(a, b, c)), MATRIX, (F, 8, 10), (F, 8)),
    "batch_matmul": of(nn.batch_matmul, (F, 2, 5, 6), (F, 2, 4, 6)),
    "conv1d": of(lambda x, w: nn.conv1d_ncw(x, w, 2, 1), (F, 2, 3, 11), (F, 4, 3, 3)),
    "conv2d": of(lambda x, w: nn.conv2d_nchw(x, w, 1, 1, 1), IMAGE, (F, 4, 3, 3, 3)),
    "conv2d_nhwc": of(lambda x, w: nn.conv2d_nhwc(x, w, 2, 1, 1), IMAGE, (F, 3, 3, 6, 4)),
    "depthwise": of(lambda x, w: nn.depthwise_conv2d_nchw(x, w, 1, 1, 1), IMAGE, (F, 3, 2, 3, 3)),
    "max_pool": of(pool("max"), IMAGE),
    "pad": of(lambda x: nn.pad(x, (1, 2), (2, 0), 7.0), MATRIX),
    "dilate": of(lambda x: nn.dilate(x, (2, 3)), MATRIX),
    "sum": of(lambda x: topi.sum(x * x, (0, 2)), (I32, 4, 5, 6)),
    "min_u8": of(lambda x: topi.min(x, 0), (U8, 6, 10)),
    "argmax": of(lambda x: topi.argmax(x, 1), MATRIX),
    "any": of(lambda x: topi.any(topi.greater(x, 6), 1), INTEGERS),
    "cumsum": of(lambda x: topi.cumsum(x, 1), INTEGERS),
    "transpose": of(lambda x: topi.transpose(x + 1.0, (3, 1, 0, 2)), IMAGE),
    "reshape": of(lambda x: topi.reshape(x, (4, 3, 5)), MATRIX),
    "concatenate": of(lambda a, b: topi.concatenate((a, b, a), 1), MATRIX, (F, 6, 3)),
    "slice": of(lambda x: topi.strided_slice(x, [5, 1], [0, 9], [-2, 3]), MATRIX),
    "tile": of(lambda x: topi.tile(topi.flip(x, 1), (2, 3)), (I8, 3, 5)),
    "take": of(lambda x, i: topi.take(x, i, 1, mode="wrap"), MATRIX, (I32, 7)),
    "where": of(lambda a, b: topi.where(topi.less(a, b), a, b * 2), INTEGERS, INTEGERS),
    "floor_mod": of(lambda a, b: topi.floor_mod(a, b * 2 + 1), INTEGERS, (I32, 10)),
    "floor_divide": of(lambda a, b: topi.floor_divide(a, b * 2 + 1), INTEGERS, (I32, 10)),
    "divide": of(lambda a, b: topi.divide(a, b * 2 + 1), INTEGERS, (I32, 10)),
    "bits_u8": of(lambda a, b: topi.bitwise_xor(topi.right_shift(a, 2), b), (U8, 9), (U8, 9)),
    "casts": of(lambda x: topi.cast(topi.cast(x, "float16"), "int64"), (U8, 6, 10)),
    "round": of(lambda x: topi.round(x * 0.5) + topi.sign(x) + topi.abs(x), MATRIX),
    "clip": of(lambda x: topi.clip(x, -2, 3), INTEGERS),
    "depth_to_space": of(lambda x: nn.depth_to_space(x, 2), (F, 1, 8, 3, 2)),
    "symbolic": of(topi.matmul, (F, te.var("n"), 10), (F, 10, te.var("m"))),
}
ROUNDED = {
    "softmax": of(nn.softmax, MATRIX),
    "log_softmax": of(nn.log_softmax, MATRIX),
    "layer_norm": of(lambda x, g, b: nn.layer_norm(x, g, b, [1]), MATRIX, (F, 10), (F, 10)),
    "rms_norm": of(lambda x, w: nn.rms_norm(x, w, [1]), MATRIX, (F, 10)),
    "avg_pool": of(pool("avg"), IMAGE),
    "adaptive_pool": of(lambda x: nn.adaptive_pool(x, (3, 4), "avg"), IMAGE),
    "resize": of(lambda x: topi.image.resize2d(x, [0.0] * 4, (9, 4)), IMAGE),
    "activations": of(lambda x: topi.sigmoid(x) + topi.tanh(x) + topi.erf(x), MATRIX),
    "functions": of(lambda x: topi.log(topi.sqrt(x * x + 1.0)) + topi.sin(x), MATRIX),
}


def step(schedule, rng):
    """Applies one primitive at random. TVM refuses those that would be wrong."""
    block = rng.choice(schedule.get_child_blocks(schedule.get_sblock("root")))
    loops = list(schedule.get_loops(block))
    at = rng.randrange(len(loops))

    def beside(blocks):
        return rng.choice(list(schedule.get_loops(rng.choice(blocks))))

    rng.choice(
        [
            lambda: schedule.split(loops[at], [None, rng.randint(2, 5)]),
            lambda: schedule.split(loops[at], [rng.randint(2, 3), None]),
            lambda: schedule.reorder(*rng.sample(loops, len(loops))),
            lambda: schedule.fuse(loops[at], loops[at + 1]),
            lambda: schedule.cache_read(block, 0, "global"),
            lambda: schedule.cache_write(block, 0, "global"),
            lambda: schedule.vectorize(schedule.split(loops[-1], [None, 2])[1]),
            lambda: schedule.parallel(loops[0]),
            lambda: schedule.unroll(schedule.split(loops[-1], [None, 2])[1]),
            lambda: schedule.compute_at(block, beside(schedule.get_consumers(block))),
            lambda: schedule.reverse_compute_at(block, beside(schedule.get_producers(block))),
            lambda: schedule.compute_inline(block),
            lambda: schedule.decompose_reduction(block, loops[at]),
        ]
    )()


def scheduled(function, seed, steps=8):
    rng = random.Random(seed)
    schedule = tvm.s_tir.Schedule(function, error_render_level="none")
    for _ in range(steps):
        with contextlib.suppress(RuntimeError, IndexError, ValueError):
            step(schedule, rng)
    return schedule.mod["main"]
