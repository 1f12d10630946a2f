/* Which loop bounds may be poison. */
#include "transform/loop/poison.h"

#include "analysis/alias.h"
#include "analysis/encode.h"
#include "dialect/index/index.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"
#include "transform/loop/bounds.h"

/* A glance looks at this many definitions. */
enum { MAX_STEPS = 64 };

/* Whether the result is poison only if an operand is. */
static bool only_passes_poison(const PlOp *op)
{
    PlOpKind kind = pl_arith_kind_of(op);
    if (kind >= PL_AFFINE_APPLY && kind <= PL_AFFINE_MAX)
        return true;
    if ((pl_op_dialect(op) != PL_DIALECT_ARITH && pl_op_dialect(op) != PL_DIALECT_INDEX) ||
        pl_op_overflow(op) || pl_op_attr(op, "isExact"))
        return false;
    int64_t amount;
    if (kind == PL_ARITH_SHLI || kind == PL_ARITH_SHRSI || kind == PL_ARITH_SHRUI)
        return pl_value_int(pl_op_operand(op, 1), &amount) &&
               (uint64_t)amount < pl_op_result_type(op, 0)->width;
    return true;
}

static bool may_be_poison(const PlValue *value, int *steps)
{
    if (pl_value_int(value, &(int64_t){0}))
        return false;
    if (!pl_type_is_int_or_index(value->type) || ++*steps > MAX_STEPS)
        return true;
    const PlOp *def = pl_value_def(value);
    if (!def)
        return !pl_is_function_argument(value) &&
               value->index >= pl_loop_variables(pl_block_parent(pl_value_block(value))).len;
    if (def->kind == PL_MEMREF_DIM || def->kind == PL_TENSOR_DIM)
        return false;
    if (!only_passes_poison(def))
        return true;
    for (uint32_t i = 0; i < def->num_operands; i++)
        if (may_be_poison(pl_op_operand(def, i), steps))
            return true;
    return false;
}

bool pl_value_may_be_poison(const PlValue *value)
{
    return may_be_poison(value, &(int){0});
}

static PlValues range_inputs(const PlOp *loop)
{
    if (loop->kind == PL_SCF_FOR)
        return pl_op_operands_in(loop, (PlSpan){0, PL_FOR_FIRST_INIT});
    PlAffineRange range = pl_loop_range(loop);
    PlValues inputs = {0};
    PL_EXTEND(inputs, range.lower.operands);
    PL_EXTEND(inputs, range.upper.operands);
    return inputs;
}

bool pl_loop_has_bound(const PlOp *loop, const PlValue *value)
{
    PL_SCRATCH_SCOPE;
    PlValues inputs = range_inputs(loop);
    PL_EACH (i, inputs)
        if (inputs.data[i] == value)
            return true;
    return false;
}

/* Whether every run of the band evaluates a bound from `value`, which one of its loops has. */
static bool is_always_evaluated(PlOps band, const PlValue *value)
{
    for (uint32_t k = 0; !pl_loop_has_bound(band.data[k], value); k++) {
        uint64_t count;
        if (!pl_loop_trip_count(band.data[k], &count) || !count)
            return false;
    }
    return true;
}

bool pl_band_may_skip_poison(PlOps band, uint32_t k)
{
    PL_SCRATCH_SCOPE;
    PlValues inputs = range_inputs(band.data[k]);
    PL_EACH (i, inputs)
        if (pl_value_may_be_poison(inputs.data[i]) && !is_always_evaluated(band, inputs.data[i]))
            return true;
    return false;
}
