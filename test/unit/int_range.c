/* The range of each integer op covers all that it yields on random ranges of operands. */
#include "analysis/int_range.h"

#include "dialect/arith/fold.h"
#include "fixture.h"

/* Each operand is a start plus a number up to a span, and may wrap. */
static const char format[] =
    "func.func @f(%%x: i%1$u, %%y: i%1$u) {\n"
    "%%a = arith.constant %2$lld : i%1$u\n %%b = arith.constant %3$lld : i%1$u\n"
    "%%c = arith.constant %4$lld : i%1$u\n %%d = arith.constant %5$lld : i%1$u\n"
    "%%p = arith.minui %%x, %%b : i%1$u\n %%q = arith.minui %%y, %%d : i%1$u\n"
    "%%l = arith.addi %%p, %%a : i%1$u\n %%r = arith.addi %%q, %%c : i%1$u\n"
    "%%z = %6$s %%l, %%r {tag = \"z\"} : i%1$u\n return }";

static int64_t next_start(uint64_t *state, uint32_t width)
{
    uint64_t draw = *state = *state * 6364136223846793005 + 1442695040888963407;
    /* Near zero, or near the signed limits. */
    uint64_t start = (draw >> 59) - 16 + ((draw >> 58 & 1) << (width - 1));
    return pl_wide_to_int(pl_wide_from_uint(width, start));
}

static void try_op(const PlOpDef *row, uint32_t width, uint64_t *state)
{
    PL_SCRATCH_SCOPE;
    long long left = next_start(state, width), right = next_start(state, width);
    long long left_span = next_start(state, width) & 7, right_span = next_start(state, width) & 7;
    Fixture f;
    fixture_open(&f, NULL,
                 pl_scratch_format(format, width, left, left_span, right, right_span, row->name));
    const PlOp *op = tagged(&f, "z");
    const PlIntRange *range = pl_dataflow_fact(
        pl_dataflow_solve(pl_op_parent(op), &pl_int_range_lattice), pl_op_result(op, 0));
    for (int i = 0; i <= left_span; i++) {
        for (int j = 0; j <= right_span; j++) {
            PlWide z;
            if (!pl_int_evaluate(op->kind, pl_wide_from_uint(width, (uint64_t)left + i),
                                 pl_wide_from_uint(width, (uint64_t)right + j), &z))
                continue;
            EXPECT_THAT(range->smin <= pl_wide_to_int(z) && pl_wide_to_int(z) <= range->smax &&
                            range->umin <= z.word && z.word <= range->umax,
                        "%s", fixture_text(&f));
        }
    }
    fixture_close(&f);
}

int main(void)
{
    uint64_t state = 1;
    for (PlOpKind kind = PL_ARITH_ADDI; kind <= PL_ARITH_MINUI; kind++)
        for (int i = 0; i < 100; i++)
            try_op(&pl_arith_dialect.ops[kind % PL_OPS_PER_DIALECT], i % 2 ? 64 : 5, &state);
}
