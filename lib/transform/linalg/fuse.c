/* --linalg-fuse-elementwise-ops: computes an element of a tensor where it is used, so that the
 * tensor need not exist. */
#include "dialect/affine/affine.h"
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"
#include "transform/linalg/each_op.h"

/* Each fusion copies two bodies, so a bound on their size keeps a long chain linear. */
enum { MAX_BODY_OPS = 128, MAX_OPERANDS = 32 };

/* One input of a consumer, and the op that yields it. A constant has no `producer`. */
typedef struct Fusion {
    PlStructured consumer, producer, fused;
    PlValue *tensor;
    /* The map through which the consumer reads it, and from its loops to the producer's. */
    PlAttr *map, *loops;
    /* For each operand of the two, the fused op's input that stands for it, or -1. */
    PlInts consumer_inputs, producer_inputs;
} Fusion;

static uint32_t count_body_ops(const PlOp *op)
{
    uint32_t count = 0;
    for (const PlOp *at = op; count <= MAX_BODY_OPS && (at = pl_op_next_nested(at, op));)
        count++;
    return count;
}

static bool is_behind(const PlOp *producer, const PlOp *consumer)
{
    const PlOp *at = pl_op_ancestor_in(consumer, producer->block->region);
    return at && at->block == producer->block && pl_op_is_before(producer, at);
}

static bool is_fused_input(const Fusion *f, uint32_t operand)
{
    return operand < f->consumer.inputs.len && f->consumer.inputs.data[operand] == f->tensor &&
           f->consumer.maps.data[operand] == f->map;
}

/* Why fusing would compute some element more than once, or NULL. */
static const char *repeated_work(const Fusion *f, const PlOp *consumer, const PlOp *producer)
{
    if (consumer->block != producer->block)
        return "its producer is outside the region";
    for (uint32_t i = 0; i < producer->num_results; i++)
        PL_EACH_USE (use, pl_op_result(producer, i))
            if (use->op != consumer || !is_fused_input(f, pl_use_index(use)))
                return "its producer has another use";
    const bool *is_subscript = pl_system_used_inputs(f->map);
    const PlExtent *extents = pl_structured_extents(&f->consumer);
    bool is_once = pl_map_is_projected_permutation(f->map, true);
    PL_EACH (loop, f->consumer.iterators)
        is_once &= is_subscript[loop] || pl_extent_size(extents[loop]) == 1;
    return is_once ? NULL : "each element would be computed many times";
}

static int64_t add_input(PlStructured *fused, PlValue *value, PlAttr *map)
{
    PL_EACH (i, fused->inputs)
        if (fused->inputs.data[i] == value && fused->maps.data[i] == map)
            return i;
    PL_PUSH(fused->inputs, value);
    PL_PUSH(fused->maps, map);
    return fused->inputs.len - 1;
}

/* The producer's operands take the place of the tensor. */
static void plan_operands(Fusion *f)
{
    f->fused = (PlStructured){.inits = f->consumer.inits, .iterators = f->consumer.iterators};
    PL_EACH (i, f->consumer.inputs) {
        if (!is_fused_input(f, i)) {
            PL_PUSH(f->consumer_inputs,
                    add_input(&f->fused, f->consumer.inputs.data[i], f->consumer.maps.data[i]));
            continue;
        }
        PL_PUSH(f->consumer_inputs, -1);
        for (uint32_t j = f->producer_inputs.len; j < f->producer.maps.len; j++) {
            PlAttr *map = pl_system_compose(f->producer.maps.data[j], f->loops);
            PL_PUSH(f->producer_inputs,
                    pl_block_arg(f->producer.body, j)->uses
                        ? add_input(&f->fused, pl_structured_operand(&f->producer, j), map)
                        : -1);
        }
    }
    PL_EXTEND(f->fused.maps,
              PL_SLICE(f->consumer.maps, f->consumer.inputs.len, f->consumer.inits.len));
}

/* A subscript that is a loop alone says that the two have one size. One that only comes out so,
 * as `i + j` does where `j` is 0, may be of a larger operand. */
static bool would_misstate_size(const Fusion *f)
{
    PL_EACH (i, f->producer.inputs) {
        PlAttr *map = f->producer.maps.data[i];
        PlExprs composed = pl_system_compose(map, f->loops)->exprs;
        PL_EACH (d, composed)
            if (composed.data[d]->kind == PL_EXPR_DIM && map->exprs.data[d]->kind != PL_EXPR_DIM &&
                pl_block_arg(f->producer.body, i)->uses)
                return true;
    }
    return false;
}

static const char *plan_producer(Fusion *f, const PlOp *consumer, const PlOp *producer)
{
    f->producer = pl_structured(producer);
    for (uint32_t i = f->producer.inputs.len; i < producer->num_operands; i++)
        if (!pl_map_is_permutation(f->producer.maps.data[i]))
            return "its producer is not elementwise";
    if (pl_op_effects(producer))
        return "its producer has effects";
    /* A fill, broadcast or transpose has no work to repeat. */
    const char *reason = count_body_ops(producer) > 1 ? repeated_work(f, consumer, producer) : NULL;
    if (reason)
        return reason;
    PlAttr *written = f->producer.maps.data[f->producer.inputs.len + f->tensor->index];
    f->loops = pl_system_compose(pl_map_inverse(written, false), f->map);
    return would_misstate_size(f) ? "an operand could seem to have the size of a loop" : NULL;
}

/* Completes `f`, or says why the two ops cannot be one. */
static const char *plan(Fusion *f, const PlOp *consumer, const PlOp *producer)
{
    /* The walk may erase only what it has passed, and blocks come in any order. */
    if (!is_behind(producer, consumer))
        return "its producer is in another block";
    if (count_body_ops(producer) + count_body_ops(consumer) > MAX_BODY_OPS ||
        consumer->num_operands + producer->num_operands > MAX_OPERANDS)
        return "the result would be too large";
    const char *reason =
        pl_op_is_structured(producer) ? plan_producer(f, consumer, producer) : NULL;
    if (reason)
        return reason;
    plan_operands(f);
    PL_EACH (i, f->fused.maps)
        PL_EACH (d, f->fused.maps.data[i]->exprs)
            if (f->fused.maps.data[i]->exprs.data[d]->size > MAX_BODY_OPS)
                return "its subscripts would be too large";
    return pl_structured_size_fault(&f->fused) ? "it gives the size of a loop" : NULL;
}

/* The entry of `args` at each position, or `other` for -1. */
static PlValues pick(PlValues args, PlInts positions, PlValue *other)
{
    PlValues picked = {0};
    PL_EACH (i, positions)
        PL_PUSH(picked, positions.data[i] < 0 ? other : args.data[positions.data[i]]);
    return picked;
}

static PlValues producer_indices(PlBuilder *body, const Fusion *f, PlValues indices)
{
    PlValues positions = {0};
    PL_EACH (i, f->loops->exprs) {
        PlExpr *expr = f->loops->exprs.data[i];
        PlApplied applied = {pl_map_attr(body->ctx, indices.len, 0, PL_EXPRS(expr)), indices};
        PL_PUSH(positions, expr->kind == PL_EXPR_DIM
                               ? indices.data[expr->value]
                               : pl_build_affine(body, PL_AFFINE_APPLY, applied));
    }
    return positions;
}

static PlAttr *repeated_number(const PlValue *tensor)
{
    return pl_type_is_tensor(tensor->type) ? pl_attr_splat_value(pl_value_constant(tensor)) : NULL;
}

static PlValue *build_element(PlBuilder *body, const Fusion *f, PlValues indices)
{
    if (!f->producer.body)
        return pl_build_constant(body, repeated_number(f->tensor));
    PlValues elements = pick(body->block->args, f->producer_inputs, NULL);
    PlValues positions = producer_indices(body, f, indices);
    return pl_build_structured_body(body, f->producer.body, elements, positions)
        .data[f->tensor->index];
}

static PlOp *build_fused(PlOp *consumer, const Fusion *f)
{
    PlBuilder builder = pl_builder_before(consumer);
    PlOp *fused = pl_build_generic(&builder, &f->fused);
    PlBuilder body = pl_builder_inside(&builder, fused, 0);
    PlValues args = body.block->args, indices = {0};
    PL_EACH (loop, f->fused.iterators)
        PL_PUSH(indices, pl_build_linalg_index(&body, loop));
    PlValues elements = pick(args, f->consumer_inputs, build_element(&body, f, indices));
    PL_EXTEND(elements, PL_SLICE(args, f->fused.inputs.len, f->fused.inits.len));
    PlValues yielded = pl_build_structured_body(&body, f->consumer.body, elements, indices);
    PlOp *yield = PL_BUILD(&body, PL_LINALG_YIELD, .operands = yielded);
    for (PlOp *op = yield->prev, *previous; op; op = previous) {
        previous = op->prev;
        if (pl_op_is_unused(op) && pl_op_is_removable(op))
            pl_op_erase(op);
    }
    return fused;
}

/* Erases a producer that has lost its last use, and the empty tensors that only it used. */
static void drop_if_unused(PlOp *producer)
{
    if (!pl_op_is_unused(producer))
        return;
    PlOps empties = {0};
    for (uint32_t i = 0; i < producer->num_operands; i++) {
        PlValue *operand = pl_op_operand(producer, i);
        PlOp *empty = pl_value_def_if(operand, PL_TENSOR_EMPTY);
        if (empty && pl_value_has_one_use(operand) && is_behind(empty, producer))
            PL_PUSH(empties, empty);
    }
    pl_op_erase(producer);
    PL_EACH (i, empties)
        pl_op_erase(empties.data[i]);
}

/* Fuses one input of `op`, and returns the op that replaces it; or NULL. */
static PlOp *fuse_any_input(PlOp *op)
{
    PL_SCRATCH_SCOPE;
    PlStructured view = pl_structured(op);
    PL_EACH (i, view.inputs) {
        Fusion f = {view, .tensor = view.inputs.data[i], .map = view.maps.data[i]};
        PlOp *producer = pl_value_def(f.tensor);
        PlAttr *number = repeated_number(f.tensor);
        bool is_constant = number && !pl_constant_fault(number);
        if (!producer || !(is_constant || pl_op_is_structured(producer)))
            continue;
        const char *reason = plan(&f, op, producer);
        if (reason) {
            pl_op_remark(op, "input %u is not fused: %s", i, reason);
            continue;
        }
        PlOp *fused = build_fused(op, &f);
        pl_op_replace(op, pl_op_results(fused));
        drop_if_unused(producer);
        return fused;
    }
    return NULL;
}

/* An init that is a fill is filled afresh where it is needed. That is cheaper than a copy of a
 * shared one, and nothing waits in memory. */
static bool refill_init(PlOp *op, uint32_t operand)
{
    PlOp *fill = pl_value_def_if(pl_op_operand(op, operand), PL_LINALG_FILL);
    if (!fill || !is_behind(fill, op) || pl_op_effects(fill))
        return false;
    const PlOp *empty = pl_value_def_if(pl_op_operand(fill, 1), PL_TENSOR_EMPTY);
    if (!empty || (fill->next == op && pl_value_has_one_use(pl_op_result(fill, 0))))
        return false;
    PL_AUTO_MAP PlMap mapping = {0};
    PlBuilder builder = pl_builder_before(op);
    pl_build_clone(&builder, empty, &mapping);
    pl_op_set_operand(op, operand, pl_op_result(pl_build_clone(&builder, fill, &mapping), 0));
    drop_if_unused(fill);
    return true;
}

/* Producers come first, so a chain grows into its last op. */
static bool fuse_into(const void *data, PlOp *op)
{
    if (!pl_op_is_structured(op) || !op->num_results)
        return false;
    bool changed = false;
    PlOp *fused;
    for (int round = 0; round < MAX_OPERANDS && (fused = fuse_any_input(op)); round++) {
        op = fused;
        changed = true;
    }
    for (uint32_t i = op->num_operands - op->num_results; i < op->num_operands; i++)
        changed |= refill_init(op, i);
    return changed;
}

static PlPassResult run_fuse(const PlPassRun *run, PlOp *root)
{
    return pl_rewrite_each_op(root, fuse_into, NULL);
}

const PlPassDef pl_linalg_fuse_elementwise_ops_pass = {
    .name = "linalg-fuse-elementwise-ops",
    .summary = "Compute elementwise linalg ops on tensors inside the ops that use them.",
    .run = run_fuse,
};
