/* --raise-scf-to-affine and --affine-raise-from-memref. */
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "plumb/loop_rewrites.h"
#include "support/vec.h"
#include "transform/affine/index_reader.h"
#include "transform/loop/magnitude.h"
#include "transform/loop/rewrite.h"

typedef struct Raiser {
    PlIndexReader reader;
    /* Replaced ops, detached. They are erased last, as the reader remembers values by address. */
    PL_VEC(PlOp *) replaced;
} Raiser;

static PlOp *refuse(const PlOp *op, const char *cause)
{
    pl_refuse(op, "raise to affine", cause);
    return NULL;
}

/* Each of these returns the new op, which is in front of the old one, or NULL. */

static PlOp *raise_access(PlIndexReader *reader, PlOp *op)
{
    PlApplied subscripts = pl_read_subscripts(reader, op, pl_op_group(op, "indices"));
    if (!subscripts.map)
        return refuse(op, "a subscript is not affine");
    subscripts = pl_reading_commit(reader, subscripts);
    PlBuilder builder = pl_builder_before(op);
    PlValue *memref = pl_op_operand(op, pl_memref_accessed_operand(op));
    if (op->kind == PL_MEMREF_LOAD)
        return pl_value_def(pl_build_affine_load(&builder, memref, subscripts));
    return pl_build_affine_store(&builder, pl_op_operand(op, 0), memref, subscripts);
}

/* Moves a region's ops to its new block, and ends that with an affine.yield. */
static void move_body(PlIndexReader *reader, PlBlock *from, PlBlock *to)
{
    PlBuilder builder = pl_builder_at_end(to);
    PL_EACH (i, from->args) {
        PlValue *old = pl_block_arg(from, i), *argument = pl_block_arg(to, i);
        PlValue *stand_in = argument;
        if (old->type != argument->type && old->uses) {
            stand_in = pl_build_int_cast(&builder, argument, old->type, true);
            pl_map_set(&reader->indices, stand_in, argument);
        }
        pl_value_replace_uses(old, stand_in);
    }
    PlValues yielded = pl_op_operands(from->last);
    pl_op_erase(from->last);
    pl_block_splice(from, to, NULL);
    pl_build_affine_yield(&builder, yielded);
}

static const char *read_range(PlIndexReader *reader, const PlOp *loop, PlValues bounds,
                              PlAffineRange *range)
{
    if (!pl_value_int(bounds.data[PL_FOR_STEP], &range->step) || range->step <= 0)
        return "the step is not a positive constant";
    range->lower = pl_read_bound(reader, loop, bounds.data[PL_FOR_LOWER], true);
    range->upper = pl_read_bound(reader, loop, bounds.data[PL_FOR_UPPER], false);
    return range->lower.map && range->upper.map ? NULL : "a bound is not affine";
}

static void commit_range(PlIndexReader *reader, PlAffineRange *range)
{
    range->lower = pl_affine_prune(pl_reading_commit(reader, range->lower), true);
    range->upper = pl_affine_prune(pl_reading_commit(reader, range->upper), false);
}

static PlOp *raise_for(PlIndexReader *reader, PlOp *op)
{
    PlAffineRange range;
    const char *obstacle = read_range(reader, op, pl_op_operands(op), &range);
    if (obstacle)
        return refuse(op, obstacle);
    for (uint32_t i = PL_FOR_LOWER; pl_scf_for_is_unsigned(op) && i <= PL_FOR_UPPER; i++)
        if (pl_value_magnitude(pl_op_operand(op, i), op).min < 0)
            return refuse(op, "an unsigned bound may have its top bit set");
    commit_range(reader, &range);
    PlBuilder builder = pl_builder_before(op);
    PlOp *loop =
        pl_build_affine_for(&builder, range.lower, range.upper, range.step, pl_scf_for_inits(op));
    move_body(reader, pl_op_body(op, 0), pl_op_body(loop, 0));
    return loop;
}

static PlOp *raise_parallel(PlIndexReader *reader, PlOp *op)
{
    if (op->num_results)
        return refuse(op, "the loop has reductions");
    PlLoopBounds bounds = pl_scf_parallel_bounds(op);
    PlAffineRanges ranges = PL_ZEROS(PlAffineRanges, bounds.steps.len);
    PL_EACH (i, ranges) {
        PlValues one = PL_VALUES(bounds.lower.data[i], bounds.upper.data[i], bounds.steps.data[i]);
        const char *obstacle = read_range(reader, op, one, &ranges.data[i]);
        if (obstacle)
            return refuse(op, obstacle);
    }
    PL_EACH (i, ranges)
        commit_range(reader, &ranges.data[i]);
    PlBuilder builder = pl_builder_before(op);
    PlOp *loop = pl_build_affine_parallel(&builder, ranges, (PlTypes){0}, (PlInts){0});
    move_body(reader, pl_op_body(op, 0), pl_op_body(loop, 0));
    return loop;
}

static PlOp *raise_if(PlIndexReader *reader, PlOp *op)
{
    PlApplied condition = pl_read_condition(reader, op, pl_op_operand(op, 0));
    if (!condition.map)
        return refuse(op, "the condition is not affine, or could overflow as a constraint");
    condition = pl_reading_commit(reader, condition);
    PlBuilder builder = pl_builder_before(op);
    bool has_else = pl_op_body(op, 1) != NULL;
    PlOp *choice = pl_build_affine_if(&builder, condition, pl_op_result_types(op), has_else);
    for (uint32_t i = 0; i <= has_else; i++)
        move_body(reader, pl_op_body(op, i), pl_op_body(choice, i));
    return choice;
}

static PlOp *raise_op(PlIndexReader *reader, PlOp *op, bool raises_control)
{
    switch (op->kind) {
    case PL_MEMREF_LOAD:
    case PL_MEMREF_STORE:
        return raise_access(reader, op);
    case PL_SCF_FOR:
        return raises_control ? raise_for(reader, op) : NULL;
    case PL_SCF_PARALLEL:
        return raises_control ? raise_parallel(reader, op) : NULL;
    case PL_SCF_IF:
        return raises_control ? raise_if(reader, op) : NULL;
    default:
        return NULL;
    }
}

/* Outer loops go first, which makes their variables dimensions for all that they hold. */
static bool raise_all(PlOp *root, bool raises_control)
{
    Raiser raiser = {0};
    for (PlOp *op = pl_op_next_nested(root, root); op;) {
        PL_SCRATCH_SCOPE;
        PlOp *raised = raise_op(&raiser.reader, op, raises_control);
        if (raised) {
            raised->attrs = op->attrs;
            for (uint32_t i = 0; i < op->num_results; i++)
                pl_value_replace_uses(pl_op_result(op, i), pl_op_result(raised, i));
            pl_op_detach(op);
            PL_VEC_PUSH(raiser.replaced, op);
            op = raised;
        }
        op =
            pl_op_has(op, PL_ISOLATED) ? pl_op_next_outside(op, root) : pl_op_next_nested(op, root);
    }
    for (size_t i = 0; i < raiser.replaced.len; i++)
        pl_op_erase_with_feeders(raiser.replaced.items[i]);
    bool changed = raiser.replaced.len > 0;
    if (changed && raises_control)
        pl_demote_symbols(root);
    pl_index_reader_free(&raiser.reader);
    pl_vec_free(&raiser.replaced);
    return changed;
}

bool pl_raise_to_affine(PlOp *root)
{
    return raise_all(root, true);
}

bool pl_raise_accesses(PlOp *root)
{
    return raise_all(root, false);
}

static PlPassResult run_raise_scf(const PlPassRun *run, PlOp *function)
{
    return pl_changed_if(pl_raise_to_affine(function));
}

static PlPassResult run_raise_memref(const PlPassRun *run, PlOp *function)
{
    return pl_changed_if(pl_raise_accesses(function));
}

const PlPassDef pl_raise_scf_to_affine_pass = {
    .name = "raise-scf-to-affine",
    .summary = "Turn scf loops and conditions, and the accesses in them, into affine ones.",
    .anchor = "func.func",
    .run = run_raise_scf,
};

const PlPassDef pl_affine_raise_from_memref_pass = {
    .name = "affine-raise-from-memref",
    .summary = "Turn loads and stores with affine subscripts into affine ones.",
    .anchor = "func.func",
    .run = run_raise_memref,
};
