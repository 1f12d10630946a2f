/* How large an integer can get. */
#include "transform/loop/magnitude.h"

#include "dialect/affine/affine.h"
#include "dialect/index/index.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"

/* A glance looks at this many definitions. */
enum { MAX_STEPS = 64 };

typedef struct Glance {
    const PlOp *at;
    int steps;
} Glance;

static PlBounds magnitude(Glance *glance, const PlValue *value);

static PlBounds of_type(PlType *type)
{
    if (type->width >= 64 || type->width == 0)
        return PL_UNBOUNDED;
    int64_t max = ((int64_t)1 << (type->width - 1)) - 1;
    return (PlBounds){-max - 1, max, 1};
}

static bool fits(PlBounds bounds, PlType *type)
{
    PlBounds limits = of_type(type);
    return bounds.min >= limits.min && bounds.max <= limits.max;
}

bool pl_magnitudes_combine(PlOpKind kind, PlBounds lhs, PlBounds rhs, PlType *type,
                           PlBounds *result)
{
    *result = (PlBounds){INT64_MAX, INT64_MIN, 1};
    for (int corner = 0; corner < 4; corner++) {
        int64_t a = corner & 1 ? lhs.max : lhs.min, b = corner & 2 ? rhs.max : rhs.min, value;
        if (kind == PL_ARITH_ADDI   ? __builtin_add_overflow(a, b, &value)
            : kind == PL_ARITH_SUBI ? __builtin_sub_overflow(a, b, &value)
                                    : __builtin_mul_overflow(a, b, &value))
            return false;
        result->min = PL_MIN(result->min, value);
        result->max = PL_MAX(result->max, value);
    }
    return fits(*result, type);
}

/* The range of the least result of a map, or of the greatest. */
static PlBounds of_map(Glance *glance, PlApplied applied, bool is_max)
{
    PlBounds *inputs = PL_SCRATCH(PlBounds, applied.operands.len), all = PL_UNBOUNDED;
    PL_EACH (i, applied.operands)
        inputs[i] = magnitude(glance, applied.operands.data[i]);
    PL_EACH (i, applied.map->exprs) {
        PlBounds one = pl_expr_bounds(applied.map->exprs.data[i], applied.map->num_dims, inputs);
        all.min = i == 0 || (one.min > all.min) == is_max ? one.min : all.min;
        all.max = i == 0 || (one.max > all.max) == is_max ? one.max : all.max;
    }
    return all;
}

/* As far as a loop gets that starts at `from`. */
static int64_t reach(int64_t from, int64_t step)
{
    int64_t end = pl_size_add(from, pl_size_mul(step, PL_MAX_EXTENT));
    return end == PL_DYNAMIC ? INT64_MAX : end;
}

static PlBounds of_counter(PlBounds lower, PlBounds upper, int64_t step)
{
    int64_t last = upper.max > lower.min ? upper.max - 1 : lower.min;
    return (PlBounds){lower.min, step > 0 ? PL_MIN(last, reach(lower.max, step)) : last, 1};
}

static PlBounds of_argument(Glance *glance, const PlValue *value)
{
    const PlOp *loop = pl_block_parent(pl_value_block(value));
    if (pl_affine_loop_of(value)) {
        PlAffineRange range = pl_affine_range(loop, value->index);
        PlBounds lower = of_map(glance, range.lower, true);
        return of_counter(lower, of_map(glance, range.upper, false), range.step);
    }
    if (!pl_op_is(loop, PL_SCF_FOR) || value->index != 0 || pl_scf_for_is_unsigned(loop))
        return of_type(value->type);
    PlBounds lower = magnitude(glance, pl_op_operand(loop, PL_FOR_LOWER));
    PlBounds upper = magnitude(glance, pl_op_operand(loop, PL_FOR_UPPER));
    return of_counter(lower, upper, magnitude(glance, pl_op_operand(loop, PL_FOR_STEP)).max);
}

static PlBounds of_binary(Glance *glance, const PlOp *op, PlOpKind kind)
{
    PlType *type = pl_op_result_type(op, 0);
    PlBounds lhs = magnitude(glance, pl_op_operand(op, 0));
    PlBounds rhs = magnitude(glance, pl_op_operand(op, 1)), result;
    switch (kind) {
    case PL_ARITH_MAXSI:
        return (PlBounds){PL_MAX(lhs.min, rhs.min), PL_MAX(lhs.max, rhs.max), 1};
    case PL_ARITH_MINSI:
        return (PlBounds){PL_MIN(lhs.min, rhs.min), PL_MIN(lhs.max, rhs.max), 1};
    case PL_ARITH_ANDI:
    case PL_ARITH_REMUI:
        return rhs.min >= 0 ? (PlBounds){0, rhs.max, 1} : of_type(type);
    case PL_ARITH_REMSI:
        return rhs.min > 0 ? (PlBounds){lhs.min >= 0 ? 0 : -rhs.max, rhs.max, 1} : of_type(type);
    case PL_ARITH_ADDI:
    case PL_ARITH_SUBI:
    case PL_ARITH_MULI:
        return pl_magnitudes_combine(kind, lhs, rhs, type, &result) ? result : of_type(type);
    default:
        return lhs.min >= 0 && rhs.min >= 0 ? (PlBounds){0, lhs.max, 1} : of_type(type);
    }
}

static PlBounds of_result(Glance *glance, const PlValue *value)
{
    const PlOp *op = pl_value_def(value);
    PlOpKind kind = pl_arith_kind_of(op);
    switch (kind) {
    case PL_MEMREF_DIM:
        return (PlBounds){0, PL_MAX_EXTENT, 1};
    case PL_AFFINE_APPLY:
    case PL_AFFINE_MIN:
    case PL_AFFINE_MAX:
        return of_map(glance, pl_affine_applied(op, 0), kind == PL_AFFINE_MAX);
    case PL_ARITH_INDEX_CAST:
    case PL_ARITH_EXTSI: {
        PlBounds source = magnitude(glance, pl_op_operand(op, 0));
        bool is_kept = pl_op_operand_type(op, 0)->width <= 64 && fits(source, value->type);
        return is_kept ? source : of_type(value->type);
    }
    case PL_ARITH_ADDI:
    case PL_ARITH_SUBI:
    case PL_ARITH_MULI:
    case PL_ARITH_MAXSI:
    case PL_ARITH_MINSI:
    case PL_ARITH_ANDI:
    case PL_ARITH_REMUI:
    case PL_ARITH_REMSI:
    case PL_ARITH_DIVSI:
    case PL_ARITH_DIVUI:
    case PL_ARITH_FLOORDIVSI:
    case PL_ARITH_CEILDIVSI:
    case PL_ARITH_SHRSI:
    case PL_ARITH_SHRUI:
        return of_binary(glance, op, kind);
    default:
        return of_type(value->type);
    }
}

/* Inside a loop, its upper bound is above its lower one, and within reach of it. */
static PlBounds within_loops(PlBounds bounds, const PlValue *value, const PlOp *at)
{
    for (const PlOp *loop = pl_op_parent(at); loop; loop = pl_op_parent(loop)) {
        int64_t lower;
        if (loop->kind != PL_AFFINE_FOR ||
            !pl_map_constant(pl_affine_map(loop, PL_AFFINE_LOWER), &lower))
            continue;
        PlApplied upper = pl_affine_applied(loop, PL_AFFINE_UPPER);
        if (upper.operands.len == 1 && upper.operands.data[0] == value &&
            upper.map->exprs.len == 1 && pl_expr_is_input(upper.map->exprs.data[0]))
            return (PlBounds){lower, PL_MAX(lower, reach(lower, pl_affine_for_step(loop))), 1};
    }
    return bounds;
}

static PlBounds magnitude(Glance *glance, const PlValue *value)
{
    int64_t constant;
    if (pl_value_int(value, &constant))
        return (PlBounds){constant, constant, 1};
    if (++glance->steps > MAX_STEPS || value->type->width > 64)
        return of_type(value->type);
    PlBounds bounds = value->is_argument ? of_argument(glance, value) : of_result(glance, value);
    return bounds.max == INT64_MAX ? within_loops(bounds, value, glance->at) : bounds;
}

PlBounds pl_value_magnitude(const PlValue *value, const PlOp *at)
{
    PL_SCRATCH_SCOPE;
    return magnitude(&(Glance){at}, value);
}
