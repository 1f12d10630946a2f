/* Parallel, vectorised and unrolled loops. */
#include "convert/tir/tir.h"
#include "dialect/affine/affine.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/tir/tir.h"
#include "plumb/loop_rewrites.h"

/* A longer vectorised loop takes several turns. */
enum { MAX_LANES = 64 };

static bool is_view_outside(const PlOp *op, const PlOp *loop)
{
    return op->num_results == 1 && pl_type_is_memref(pl_op_result_type(op, 0)) &&
           pl_memref_base(pl_op_result(op, 0)) != pl_op_result(op, 0) && !pl_op_is_within(op, loop);
}

/* Whether only `loop` accesses what `def` yields, directly or through views. */
static bool serves_only(const PlOp *def, const PlOp *loop, int depth)
{
    PL_EACH_USE (use, pl_op_result(def, 0))
        if (use->op->kind != PL_MEMREF_DEALLOC && !pl_op_is_within(use->op, loop) &&
            (depth == PL_MAX_NESTING || !is_view_outside(use->op, loop) ||
             !serves_only(use->op, loop, depth + 1)))
            return false;
    return true;
}

/* Moves an op for which serves_only() holds into `loop`, with its views and frees. */
static void move_inside(PlOp *def, PlOp *loop)
{
    PlBlock *body = pl_op_body(loop, 0);
    for (PlUse *use = pl_op_result(def, 0)->uses, *next; use; use = next) {
        next = use->next;
        if (is_view_outside(use->op, loop))
            move_inside(use->op, loop);
        else if (!pl_op_is_within(use->op, loop))
            pl_op_move(use->op, body, body->last);
    }
    if (pl_op_is_unused(def))
        pl_op_erase(def);
    else
        pl_op_move(def, body, body->first);
}

/* The allocations outside `loop` that nothing but it accesses. */
static PlOps private_buffers(const PlOp *loop)
{
    PL_AUTO_MAP PlMap seen = {0};
    PlOps buffers = {0};
    PL_EACH_NESTED_OP (op, loop) {
        for (uint32_t i = 0; i < op->num_operands; i++) {
            PlOp *def = pl_value_def(pl_memref_base(pl_op_operand(op, i)));
            if ((!pl_op_is(def, PL_MEMREF_ALLOC) && !pl_op_is(def, PL_MEMREF_ALLOCA)) ||
                pl_map_get(&seen, def))
                continue;
            pl_map_set(&seen, def, def);
            if (!pl_op_is_within(def, loop) && serves_only(def, loop, 0))
                PL_PUSH(buffers, def);
        }
    }
    return buffers;
}

/* A schedule leaves a temporary at the top of its function even if each turn of a parallel loop
 * computes its own, and TVM moves it inside. False if one may carry values between runs of the
 * loop, and so has to stay. */
static bool give_turns_their_buffers(PlOp *loop)
{
    PlOps buffers = private_buffers(loop);
    PL_EACH (i, buffers)
        if (pl_op_enclosing(buffers.data[i], PL_LOOP) != pl_op_enclosing(loop, PL_LOOP))
            return false;
    PL_EACH (i, buffers)
        move_inside(buffers.data[i], loop);
    return true;
}

static void parallelize_scf(PlOp *loop)
{
    PlBuilder b = pl_builder_before(loop);
    PlValue *bounds[3];
    for (uint32_t i = 0; i < 3; i++)
        bounds[i] = pl_build_int_cast(&b, pl_op_operand(loop, i), pl_index_type(b.ctx),
                                      !pl_scf_for_is_unsigned(loop));
    PlLoopBounds range = {{&bounds[0], 1}, {&bounds[1], 1}, {&bounds[2], 1}};
    b = pl_builder_inside(&b, pl_build_scf_parallel(&b, range, (PlValues){0}), 0);
    PlValue *variable =
        pl_build_int_cast(&b, pl_block_arg(b.block, 0), pl_op_operand_type(loop, 0), true);
    pl_builder_take_ops(&b, pl_op_body(loop, 0), PL_VALUES(variable));
    pl_build_scf_reduce(&b, (PlValues){0});
    pl_op_erase(loop);
}

static void honour(PlOp *loop, PlStr kind)
{
    PlAliases *aliases = pl_aliases_create(NULL);
    bool is_affine = loop->kind == PL_AFFINE_FOR;
    uint64_t count;
    if (pl_str_is(kind, "parallel") && !loop->num_results) {
        bool is_vouched_for = give_turns_their_buffers(loop);
        if (is_affine)
            pl_loop_parallelize(is_vouched_for ? NULL : aliases, loop, false);
        else if (is_vouched_for)
            parallelize_scf(loop);
        else
            pl_op_remark(loop, "stays serial: its turns share a temporary");
    } else if (pl_str_is(kind, "parallel")) {
        pl_op_remark(loop, "stays serial: it carries values");
    } else if (!is_affine || !pl_affine_for_trip_count(loop, &count)) {
        pl_op_remark(loop, "is not %.*s: the number of turns is not known", PL_FMT(kind));
    } else if (pl_str_is(kind, "unrolled")) {
        pl_loop_unroll_fully(loop);
    } else if (count > 1) {
        PlVectorizeOptions options = {PL_INTS((int64_t)PL_MIN(count, MAX_LANES))};
        pl_band_vectorize(aliases, (PlOps){&loop, 1}, &options);
    }
    pl_aliases_destroy(aliases);
}

void pl_tir_honour_loop_kinds(PlOp *function)
{
    PlOps loops = {0};
    PL_EACH_NESTED_OP (op, function)
        if ((op->kind == PL_SCF_FOR || op->kind == PL_AFFINE_FOR) &&
            pl_op_attr(op, PL_TIR_LOOP_KIND))
            PL_PUSH(loops, op);
    /* Inner loops go first, as an outer one may be copied or erased. */
    for (uint32_t i = loops.len; i-- > 0;) {
        PL_SCRATCH_SCOPE;
        PlStr kind = pl_op_attr(loops.data[i], PL_TIR_LOOP_KIND)->text;
        pl_op_set_attr(loops.data[i], PL_TIR_LOOP_KIND, NULL);
        honour(loops.data[i], kind);
    }
}
