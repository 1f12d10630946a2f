/* Turning the body of a band into vector code. Ops keep their place and get vector types. Induction
 * variables, and affine functions of them, stay scalars that stand for the first lane. */
#include "transform/loop/lanes.h"

#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "dialect/vector/vector.h"
#include "transform/loop/rewrite.h"
#include "transform/loop/subscript.h"

/* An access that is not contiguous is done lane by lane, up to this many. */
enum { MAX_SEPARATE_LANES = 64 };

typedef enum Variation { UNIFORM, AFFINE, VECTOR } Variation;

typedef struct Lanes {
    PlOp *loop;
    PlValues variables;
    PlInts shape, fastest_varying;
    int64_t used_lanes;
    /* By pl_value_key(): the Variation, and the vector for a value from outside the loop. */
    PlMap variations, broadcasts;
    bool has_contiguous, has_separate;
} Lanes;

static void free_lanes(Lanes *lanes)
{
    pl_map_free(&lanes->variations);
    pl_map_free(&lanes->broadcasts);
}

static Variation variation_of(const Lanes *lanes, const PlValue *value)
{
    return (Variation)(uintptr_t)pl_map_get(&lanes->variations, pl_value_key(value));
}

static void mark(Lanes *lanes, const PlValue *value, Variation variation)
{
    pl_map_set(&lanes->variations, pl_value_key(value), (void *)(uintptr_t)variation);
}

/* The greatest among the first `count` operands. */
static Variation variation_of_operands(const Lanes *lanes, const PlOp *op, uint32_t count)
{
    Variation most = UNIFORM;
    for (uint32_t i = 0; i < count; i++)
        most = PL_MAX(most, variation_of(lanes, pl_op_operand(op, i)));
    return most;
}

static bool is_number(PlType *type)
{
    return type->kind == PL_TYPE_INDEX || type->kind == PL_TYPE_FLOAT ||
           (type->kind == PL_TYPE_INT && type->width > 0);
}

static int64_t step_of(const PlValue *variable)
{
    return pl_affine_for_step(pl_affine_loop_of(variable));
}

/* Whether `applied` varies only through the variables themselves. */
static bool is_resolved(const Lanes *lanes, PlApplied applied)
{
    PL_EACH (i, applied.operands) {
        const PlValue *operand = applied.operands.data[i];
        if (variation_of(lanes, operand) && !pl_affine_loop_of(operand))
            return false;
    }
    return true;
}

/* Accesses */

typedef enum Pattern { SAME_ELEMENT, CONTIGUOUS, SEPARATE } Pattern;

typedef struct Access {
    PlValue *memref, *stored;
    PlApplied subscripts;
    Pattern pattern;
    /* For each dimension of lanes, that of the memref along which it runs, or -1. */
    PlInts along;
} Access;

/* In a vector, other numbers are packed more tightly than in a memref. */
static bool suits_transfers(PlType *memref)
{
    uint32_t width = memref->element->width;
    PlInts strides;
    return width >= 8 && (width & (width - 1)) == 0 &&
           pl_memref_strides(memref, &strides, &(int64_t){0});
}

static Pattern find_pattern(const Lanes *lanes, Access *access)
{
    if (!is_resolved(lanes, access->subscripts))
        return SEPARATE;
    uint32_t rank = access->subscripts.map->exprs.len, moving = 0;
    bool *is_taken = PL_SCRATCH(bool, rank);
    PL_EACH (k, lanes->variables) {
        int64_t along = -1;
        for (uint32_t i = 0; i < rank; i++) {
            PlMotion motion = pl_subscript_motion(access->subscripts, i, lanes->variables.data[k]);
            if (!motion.coefficient && !motion.is_irregular)
                continue;
            if (motion.is_irregular || motion.coefficient != 1 || along >= 0 || is_taken[i] ||
                step_of(lanes->variables.data[k]) != 1)
                return SEPARATE;
            is_taken[i] = true;
            along = i;
        }
        PL_PUSH(access->along, along);
        moving += along >= 0;
    }
    if (access->stored && moving < lanes->variables.len)
        return SEPARATE;
    return !moving ? SAME_ELEMENT : suits_transfers(access->memref->type) ? CONTIGUOUS : SEPARATE;
}

static Access describe(const Lanes *lanes, const PlOp *op)
{
    bool is_store = !op->num_results;
    Access access = {pl_op_operand(op, is_store), is_store ? pl_op_operand(op, 0) : NULL};
    access.subscripts =
        pl_affine_is_access(op)
            ? pl_affine_compose(pl_affine_applied(op, 0))
            : pl_affine_compose_values(pl_op_context(op), pl_op_group(op, "indices"));
    access.pattern = find_pattern(lanes, &access);
    return access;
}

/* Examining. Each function marks what varies, and returns an obstacle or NULL. */

static const char *examine_access(Lanes *lanes, const PlOp *op)
{
    Access access = describe(lanes, op);
    if (access.pattern == SAME_ELEMENT)
        return NULL;
    if (!is_number(access.memref->type->element))
        return "an element type is not a number";
    if (op->num_results)
        mark(lanes, pl_op_result(op, 0), VECTOR);
    if (access.pattern == SEPARATE) {
        lanes->has_separate = true;
        bool is_possible = !lanes->fastest_varying.len &&
                           pl_shape_count(lanes->shape) <= MAX_SEPARATE_LANES &&
                           (!pl_affine_is_access(op) || is_resolved(lanes, access.subscripts));
        return is_possible ? NULL : "an access is not contiguous";
    }
    lanes->has_contiguous = true;
    PL_EACH (k, lanes->fastest_varying) {
        int64_t from_last = (int64_t)access.subscripts.map->exprs.len - 1 - access.along.data[k];
        if (access.along.data[k] >= 0 && from_last != lanes->fastest_varying.data[k])
            return "an access runs along another dimension than the one asked for";
    }
    return NULL;
}

static bool is_control(const PlOp *op)
{
    return op->kind == PL_AFFINE_FOR || op->kind == PL_SCF_FOR || op->kind == PL_AFFINE_IF ||
           op->kind == PL_SCF_IF;
}

static uint32_t count_inits(const PlOp *control)
{
    return pl_op_has(control, PL_LOOP) ? control->num_results : 0;
}

static const char *examine_control(Lanes *lanes, const PlOp *op)
{
    if (variation_of_operands(lanes, op, op->num_operands - count_inits(op)))
        return "a bound or condition inside differs from lane to lane";
    for (uint32_t i = 0; i < op->num_results; i++) {
        if (!is_number(pl_op_result_type(op, i)))
            return "a region yields a value that is not a number";
        mark(lanes, pl_op_result(op, i), VECTOR);
        if (count_inits(op))
            mark(lanes, pl_block_arg(pl_op_body(op, 0), i + 1), VECTOR);
    }
    return NULL;
}

/* The running value, if `op` adds to a reduction that keeps its order and so stays a scalar. */
static PlValue *ordered_total(const Lanes *lanes, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlValue *operand = pl_op_operand(op, i);
        if (operand->is_argument && pl_value_block(operand) == pl_op_body(lanes->loop, 0) &&
            !variation_of(lanes, operand))
            return operand;
    }
    return NULL;
}

static const char *examine_op(Lanes *lanes, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_type_is_vector(pl_op_result_type(op, i)))
            return "it already holds vectors";
    if (pl_op_has(op, PL_TERMINATOR) || ordered_total(lanes, op))
        return NULL;
    if (is_control(op))
        return examine_control(lanes, op);
    if (pl_is_plain_access(op) && op->kind != PL_AFFINE_VECTOR_STORE)
        return examine_access(lanes, op);
    Variation variation = variation_of_operands(lanes, op, op->num_operands);
    if (variation == AFFINE && op->kind == PL_AFFINE_APPLY) {
        mark(lanes, pl_op_result(op, 0), AFFINE);
        if (is_resolved(lanes, pl_bound_of(pl_op_result(op, 0))))
            return NULL;
    }
    if (op->num_regions || pl_op_own_effects(op) || (variation && !pl_op_has(op, PL_ELEMENTWISE)))
        return pl_scratch_format("'%s' has no vector form", pl_op_name(op));
    if (variation && lanes->used_lanes && !pl_op_is_speculatable(op))
        return pl_scratch_format("'%s' could trap in the lanes past the end", pl_op_name(op));
    for (uint32_t i = 0; variation && i < op->num_results; i++) {
        if (!is_number(pl_op_result_type(op, i)))
            return "a value that differs from lane to lane is not a number";
        mark(lanes, pl_op_result(op, i), VECTOR);
    }
    return NULL;
}

static const char *examine_reduction(Lanes *lanes, uint32_t index)
{
    PlOps chain = pl_loop_reduction_chain(lanes->loop, index, NULL);
    PlValue *total = pl_block_arg(pl_op_body(lanes->loop, 0), index + 1);
    if (!chain.len || !is_number(total->type))
        return "it carries a value that is no reduction";
    PL_EACH (i, chain)
        if (!pl_reduction_may_regroup(chain.data[i]))
            return pl_loop_reduction(lanes->loop, index, NULL)
                       ? NULL
                       : "it would regroup a float reduction that lacks fastmath<reassoc>";
    mark(lanes, total, VECTOR);
    return NULL;
}

static const char *examine(Lanes *lanes)
{
    const char *obstacle = NULL;
    PL_EACH (i, lanes->variables)
        mark(lanes, lanes->variables.data[i], AFFINE);
    for (uint32_t i = 0; i < lanes->loop->num_results && !obstacle; i++)
        obstacle = examine_reduction(lanes, i);
    for (const PlOp *op = lanes->loop; !obstacle && (op = pl_op_next_nested(op, lanes->loop));)
        obstacle = examine_op(lanes, op);
    return obstacle;
}

const char *pl_lanes_obstacle(PlOps band, const PlVectorizeOptions *options, int64_t used_lanes)
{
    __attribute__((cleanup(free_lanes))) Lanes lanes = {band.data[band.len - 1],
                                                        pl_band_variables(band), options->sizes,
                                                        options->fastest_varying, used_lanes};
    const char *obstacle = examine(&lanes);
    if (!obstacle && !lanes.has_contiguous && (lanes.has_separate || !lanes.loop->num_results))
        return "no access is contiguous";
    return obstacle;
}

/* Rewriting */

static PlType *vector_of(const Lanes *lanes, PlType *element)
{
    return pl_vector_type(lanes->shape, element);
}

/* `applied` as the lane at `position` sees it. */
static PlApplied at_lane(const Lanes *lanes, PlApplied applied, PlInts position)
{
    PlAttr *map = applied.map;
    PlExprs inputs = PL_ZEROS(PlExprs, applied.operands.len);
    PL_EACH (i, inputs) {
        PL_EACH (k, lanes->variables) {
            if (applied.operands.data[i] != lanes->variables.data[k])
                continue;
            PlExpr *input = i < map->num_dims ? pl_expr_dim(map->ctx, i)
                                              : pl_expr_symbol(map->ctx, i - map->num_dims);
            inputs.data[i] = pl_expr_binary_int(
                PL_EXPR_ADD, input, position.data[k] * step_of(lanes->variables.data[k]));
        }
    }
    applied.map =
        pl_map_simplify(pl_system_replace(map, inputs, map->num_dims, map->num_symbols), NULL);
    return applied;
}

static PlValue *build_from_elements(PlBuilder *builder, PlType *type, PlValues elements)
{
    return PL_BUILD_VALUE(builder, PL_VECTOR_FROM_ELEMENTS, .operands = elements,
                          .results = PL_TYPES(type));
}

/* The first lane plus constants if it can, and otherwise each lane on its own. */
static PlValue *widen_affine(const Lanes *lanes, PlBuilder *builder, PlValue *value)
{
    PlApplied first = pl_bound_of(value);
    PlType *type = vector_of(lanes, value->type);
    PlInts position = PL_ZEROS(PlInts, lanes->shape.len);
    PlAppliedList all = {0};
    PlAttrs offsets = {0};
    do {
        PlApplied lane = at_lane(lanes, first, position);
        PlExpr *gap =
            pl_expr_simplify(pl_expr_sub(lane.map->exprs.data[0], first.map->exprs.data[0]));
        PL_PUSH(all, lane);
        if (pl_expr_is_constant(gap))
            PL_PUSH(offsets, pl_index_attr(builder->ctx, gap->value));
    } while (pl_next_position(position, lanes->shape));
    if (offsets.len == all.len) {
        PlValue *base = pl_build_vector_broadcast(builder, value, type);
        return pl_build_binary(builder, PL_ARITH_ADDI, base,
                               pl_build_constant(builder, pl_dense_attr_of(type, offsets)));
    }
    PlValues elements = {0};
    PL_EACH (i, all)
        PL_PUSH(elements, pl_build_affine(builder, PL_AFFINE_APPLY, all.data[i]));
    return build_from_elements(builder, type, elements);
}

static PlValue *widen(Lanes *lanes, PlBuilder *builder, PlValue *value)
{
    if (pl_type_is_vector(value->type))
        return value;
    if (variation_of(lanes, value) == AFFINE)
        return widen_affine(lanes, builder, value);
    if (pl_value_is_inside(value, lanes->loop))
        return pl_build_vector_broadcast(builder, value, vector_of(lanes, value->type));
    PlValue *wide = pl_map_get(&lanes->broadcasts, pl_value_key(value));
    if (!wide) {
        PlBuilder outside = pl_builder_before(lanes->loop);
        wide = pl_build_vector_broadcast(&outside, value, vector_of(lanes, value->type));
        pl_map_set(&lanes->broadcasts, pl_value_key(value), wide);
    }
    return wide;
}

static PlValue *build_transfer(Lanes *lanes, PlBuilder *builder, const Access *access)
{
    PlType *element = access->memref->type->element;
    PlVectorAccess transfer = {access->memref, .type = vector_of(lanes, element)};
    PlExprs dims = {0};
    PL_EACH (i, access->subscripts.map->exprs)
        PL_PUSH(transfer.indices, pl_build_extremum(builder, PL_AFFINE_APPLY,
                                                    pl_bound_result(access->subscripts, i)));
    PL_EACH (k, access->along) {
        int64_t along = access->along.data[k];
        PL_PUSH(dims, along < 0 ? pl_expr_constant(builder->ctx, 0)
                                : pl_expr_dim(builder->ctx, (uint32_t)along));
        PL_PUSH(transfer.in_bounds, !lanes->used_lanes);
    }
    transfer.map = pl_map_attr(builder->ctx, transfer.indices.len, 0, dims);
    if (lanes->used_lanes)
        transfer.mask = pl_build_vector_create_mask(
            builder, lanes->shape, PL_VALUES(pl_build_index(builder, lanes->used_lanes)));
    if (access->stored) {
        transfer.stored = widen(lanes, builder, access->stored);
        pl_build_vector_access(builder, PL_VECTOR_TRANSFER_WRITE, &transfer);
        return NULL;
    }
    transfer.padding = pl_build_poison(builder, element);
    return pl_op_result(pl_build_vector_access(builder, PL_VECTOR_TRANSFER_READ, &transfer), 0);
}

/* One copy of `op` for each lane, in the order of the turns. */
static PlValue *build_separate(Lanes *lanes, PlBuilder *builder, const PlOp *op,
                               const Access *access)
{
    PlValues wide = PL_ZEROS(PlValues, op->num_operands), elements = {0};
    PL_EACH (i, wide) {
        bool is_subscript = i > (access->stored != NULL);
        if (variation_of(lanes, pl_op_operand(op, i)) && !(is_subscript && pl_affine_is_access(op)))
            wide.data[i] = widen(lanes, builder, pl_op_operand(op, i));
    }
    PlType *element = access->memref->type->element;
    PlInts position = PL_ZEROS(PlInts, lanes->shape.len);
    do {
        if (lanes->used_lanes && position.data[0] >= lanes->used_lanes) {
            PL_PUSH(elements, access->stored ? NULL : pl_build_poison(builder, element));
            continue;
        }
        PlOpSpec spec = pl_op_spec(op);
        PL_EACH (i, wide)
            if (wide.data[i])
                spec.operands.data[i] = pl_build_vector_extract(builder, wide.data[i], position);
        PlOp *copy = pl_build(builder, &spec);
        if (pl_affine_is_access(op))
            pl_affine_set_applied(copy, 0, at_lane(lanes, access->subscripts, position));
        PL_PUSH(elements, access->stored ? NULL : pl_op_result(copy, 0));
    } while (pl_next_position(position, lanes->shape));
    return access->stored ? NULL
                          : build_from_elements(builder, vector_of(lanes, element), elements);
}

static void rewrite_access(Lanes *lanes, PlOp *op)
{
    Access access = describe(lanes, op);
    PlBuilder builder = pl_builder_before(op);
    if (access.pattern == SAME_ELEMENT)
        return;
    PlValue *loaded = access.pattern == CONTIGUOUS ? build_transfer(lanes, &builder, &access)
                                                   : build_separate(lanes, &builder, op, &access);
    if (loaded) {
        mark(lanes, loaded, VECTOR);
        pl_value_replace_uses(pl_op_result(op, 0), loaded);
    }
    pl_op_erase(op);
}

static PlValue *build_reduction(const Lanes *lanes, PlBuilder *builder, const PlOp *combiner,
                                PlValue *vector, PlValue *total)
{
    PlCombiningKind kind = PL_COMBINE_ADD;
    pl_combining_kind_of(combiner->kind, &kind);
    if (lanes->used_lanes)
        vector =
            pl_build_vector_extract_slice(builder, vector, PL_INTS(0), PL_INTS(lanes->used_lanes));
    return pl_build_vector_reduction(builder, kind, vector, total, pl_op_fastmath(combiner));
}

static void widen_operands(Lanes *lanes, PlOp *op, uint32_t start)
{
    PlBuilder builder = pl_builder_before(op);
    for (uint32_t i = start; i < op->num_operands; i++)
        pl_op_set_operand(op, i, widen(lanes, &builder, pl_op_operand(op, i)));
}

static void widen_type(const Lanes *lanes, PlValue *value)
{
    pl_value_set_type(value, vector_of(lanes, value->type));
}

static void rewrite_op(Lanes *lanes, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    PlValue *total = ordered_total(lanes, op);
    if (total) {
        PlBuilder builder = pl_builder_before(op);
        PlValue *terms = widen(lanes, &builder, pl_op_operand(op, pl_op_operand(op, 0) == total));
        pl_op_replace(op, PL_VALUES(build_reduction(lanes, &builder, op, terms, total)));
    } else if (pl_is_plain_access(op)) {
        rewrite_access(lanes, op);
    } else if (pl_op_has(op, PL_TERMINATOR)) {
        widen_operands(lanes, op, 0);
    } else if (op->num_results && variation_of(lanes, pl_op_result(op, 0)) == VECTOR) {
        widen_operands(lanes, op, is_control(op) ? op->num_operands - count_inits(op) : 0);
        for (uint32_t i = 0; i < op->num_results; i++) {
            widen_type(lanes, pl_op_result(op, i));
            if (count_inits(op))
                widen_type(lanes, pl_block_arg(pl_op_body(op, 0), i + 1));
        }
    }
}

/* Gives each lane a running value of its own, and combines them after the loop. */
static void spread_reduction(Lanes *lanes, uint32_t index)
{
    PlOp *loop = lanes->loop;
    int64_t kind;
    PlOps chain = pl_loop_reduction_chain(loop, index, &kind);
    PlUse *init = &loop->operands[loop->num_operands - loop->num_results + index];
    PlValue *start = init->value, *result = pl_op_result(loop, index);
    PlBuilder builder = pl_builder_before(loop);
    /* The identity of a minimum or maximum might break a fastmath promise. */
    bool counts_each = kind == PL_RMW_ADDF || kind == PL_RMW_ADDI || kind == PL_RMW_MULF ||
                       kind == PL_RMW_MULI || kind == PL_RMW_XORI;
    PlValue *seed = counts_each
                        ? pl_build_constant(&builder, pl_rmw_identity((PlRmwKind)kind, start->type))
                        : start;
    pl_use_set(init, pl_build_vector_broadcast(&builder, seed, vector_of(lanes, start->type)));
    widen_type(lanes, pl_block_arg(pl_op_body(loop, 0), index + 1));
    widen_type(lanes, result);
    /* A partial sum may overflow where the whole does not. */
    for (uint32_t i = 0; counts_each && i < chain.len; i++)
        pl_drop_promises(chain.data[i]);

    PL_LIST(PlUse *) uses = {0};
    PL_EACH_USE (use, result)
        PL_PUSH(uses, use);
    pl_builder_set_after(&builder, loop);
    PlValue *total = build_reduction(lanes, &builder, chain.data[0], result, start);
    PL_EACH (i, uses)
        pl_use_set(uses.data[i], total);
}

void pl_lanes_rewrite(PlOp *body_loop, PlValues variables, PlInts shape, int64_t used_lanes)
{
    PL_SCRATCH_SCOPE;
    __attribute__((cleanup(free_lanes))) Lanes lanes = {body_loop, variables, shape,
                                                        .used_lanes = used_lanes};
    examine(&lanes);
    const PlBlock *body = pl_op_body(body_loop, 0);
    PlOps ops = {0};
    PL_EACH_NESTED_OP (op, body_loop)
        if (op != body->last)
            PL_PUSH(ops, op);
    for (uint32_t i = 0; i < body_loop->num_results; i++)
        if (variation_of(&lanes, pl_block_arg(body, i + 1)))
            spread_reduction(&lanes, i);
    PL_EACH (i, ops)
        rewrite_op(&lanes, ops.data[i]);
    PlOps applies = pl_ops_of_kind(body_loop, PL_AFFINE_APPLY);
    for (uint32_t i = applies.len; i-- > 0;)
        if (pl_op_is_unused(applies.data[i]))
            pl_op_erase(applies.data[i]);
}
