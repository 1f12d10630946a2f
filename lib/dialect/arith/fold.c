/* The lane-by-lane folder, and the folds of casts and of select. */
#include "dialect/arith/fold.h"

#include "dialect/ub/ub.h"
#include "support/float.h"
#include "support/wide.h"

static bool holds_numbers(PlAttr *constant)
{
    if (!pl_attr_is_number(constant) && constant->kind != PL_ATTR_DENSE)
        return false;
    PlType *element = pl_type_scalar(constant->type);
    return element->kind != PL_TYPE_COMPLEX && element->width <= PL_MAX_FOLDED_WIDTH;
}

bool pl_type_can_be_constant(PlType *type)
{
    return !pl_type_is_shaped(type) || pl_type_has_static_shape(type);
}

bool pl_fold_to_value(PlFolded *result, PlValue *value)
{
    if (value)
        *result = (PlFolded){.value = value};
    return value != NULL;
}

bool pl_fold_to_bits(PlFolded *result, PlType *type, PlWide bits)
{
    if (!pl_type_can_be_constant(type))
        return false;
    *result = (PlFolded){.constant = pl_splat_attr(type, pl_bits_attr(pl_type_scalar(type), bits))};
    return true;
}

bool pl_fold_to_int(PlFolded *result, PlType *type, int64_t value)
{
    return pl_fold_to_bits(result, type, pl_wide_from_int(pl_type_scalar(type)->width, value));
}

static void load_lane(PlLane *lane, PlAttr *const *constants, int64_t position)
{
    for (uint32_t i = 0; i < lane->op->num_operands; i++)
        lane->in[i] = constants[i]->kind == PL_ATTR_DENSE ? pl_dense_bits(constants[i], position)
                                                          : constants[i]->bits;
}

static bool fold_each_lane(PlLane *lane, PlAttr *const *constants, PlFolded *results,
                           bool (*compute)(PlLane *lane))
{
    const PlOp *op = lane->op;
    int64_t count = pl_shape_count(pl_op_result_type(op, 0)->shape);
    size_t sizes[PL_COUNT(lane->out)];
    char *bytes[PL_COUNT(lane->out)];
    for (uint32_t i = 0; i < op->num_results; i++) {
        sizes[i] = pl_dense_element_bytes(pl_op_result_type(op, i)->element);
        bytes[i] = pl_scratch_alloc(count, sizes[i]);
    }
    for (int64_t position = 0; position < count; position++) {
        PL_SCRATCH_SCOPE;
        load_lane(lane, constants, position);
        if (!compute(lane))
            return false;
        for (uint32_t i = 0; i < op->num_results; i++)
            pl_wide_to_bytes(lane->out[i], bytes[i] + position * sizes[i]);
    }
    for (uint32_t i = 0; i < op->num_results; i++) {
        PlStr text = pl_str_of(bytes[i], count * sizes[i]);
        results[i] = (PlFolded){.constant = pl_dense_attr(pl_op_result_type(op, i), text)};
    }
    return true;
}

bool pl_fold_lanes(const PlOp *op, PlAttr *const *constants, PlFolded *results,
                   bool (*compute)(PlLane *lane))
{
    bool is_known = true, is_uniform = true;
    for (uint32_t i = 0; i < op->num_operands; i++) {
        if (pl_attr_is_poison(constants[i])) {
            for (uint32_t j = 0; j < op->num_results; j++)
                results[j] = (PlFolded){.constant = constants[i]};
            return true;
        }
        is_known = is_known && constants[i] && holds_numbers(constants[i]);
        if (is_known && constants[i]->kind == PL_ATTR_DENSE)
            is_uniform &= pl_dense_is_splat(constants[i]);
    }
    if (!is_known || !pl_type_can_be_constant(pl_op_result_type(op, 0)))
        return false;

    PlLane lane = {.op = op,
                   .from = pl_type_scalar(pl_op_operand_type(op, 0)),
                   .to = pl_type_scalar(pl_op_result_type(op, 0))};
    if (!is_uniform)
        return fold_each_lane(&lane, constants, results, compute);
    load_lane(&lane, constants, 0);
    if (!compute(&lane))
        return false;
    for (uint32_t i = 0; i < op->num_results; i++)
        pl_fold_to_bits(&results[i], pl_op_result_type(op, i), lane.out[i]);
    return true;
}

/* Casts */

static bool cast_lane(PlLane *lane)
{
    PlOpKind kind = lane->op->kind;
    PlWide in = lane->in[0];
    bool exact;
    switch (kind) {
    case PL_ARITH_EXTF:
    case PL_ARITH_TRUNCF:
        /* As in MLIR, a conversion that rounds stays in sight. */
        lane->out[0] = pl_float_convert(lane->to->float_kind, lane->from->float_kind, in,
                                        PL_ROUND_NEAREST_EVEN, &exact);
        return exact;
    case PL_ARITH_SITOFP:
    case PL_ARITH_UITOFP:
        lane->out[0] = pl_float_from_int(lane->to->float_kind, in, kind == PL_ARITH_SITOFP,
                                         PL_ROUND_NEAREST_EVEN);
        return true;
    case PL_ARITH_FPTOSI:
    case PL_ARITH_FPTOUI:
        return pl_float_to_int(lane->from->float_kind, in, lane->to->width, kind == PL_ARITH_FPTOSI,
                               &lane->out[0]);
    default:
        lane->out[0] = pl_wide_resize(in, lane->to->width,
                                      kind == PL_ARITH_EXTSI || kind == PL_ARITH_INDEX_CAST);
        return true;
    }
}

/* Whether `outer` gives back the operand of `inner`, whose type it has. */
static bool undoes(const PlOp *outer, const PlOp *inner)
{
    PlType *ends = pl_type_scalar(pl_op_result_type(outer, 0));
    PlType *middle = pl_type_scalar(pl_op_operand_type(outer, 0));
    switch (outer->kind) {
    case PL_ARITH_TRUNCI:
        return inner->kind == PL_ARITH_EXTSI || inner->kind == PL_ARITH_EXTUI;
    case PL_ARITH_TRUNCF:
        return inner->kind == PL_ARITH_EXTF &&
               pl_float_kind_covers(middle->float_kind, ends->float_kind);
    case PL_ARITH_EXTF:
        return inner->kind == PL_ARITH_TRUNCF &&
               (pl_op_fastmath(outer) & pl_op_fastmath(inner) & PL_FAST_CONTRACT);
    case PL_ARITH_INDEX_CAST:
    case PL_ARITH_INDEX_CASTUI:
    case PL_ARITH_BITCAST:
        return inner->kind == outer->kind && middle->width >= ends->width;
    default:
        return false;
    }
}

bool pl_fold_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *in = pl_op_operand(op, 0);
    PlType *type = pl_op_result_type(op, 0);
    if (in->type == type)
        return pl_fold_to_value(results, in);
    const PlOp *inner = pl_value_def(in);
    if (inner && undoes(op, inner) && pl_op_operand_type(inner, 0) == type)
        return pl_fold_to_value(results, pl_op_operand(inner, 0));
    return pl_fold_lanes(op, constants, results, cast_lane);
}

/* Select */

static bool select_lane(PlLane *lane)
{
    lane->out[0] = lane->in[pl_wide_is_zero(lane->in[0]) ? 2 : 1];
    return true;
}

/* `a == b ? a : b` is b, and `a != b ? a : b` is a. */
static PlValue *chosen_by_equality(PlValue *condition, PlValue *if_true, PlValue *if_false)
{
    const PlOp *compare = pl_value_def_if(condition, PL_ARITH_CMPI);
    if (!compare || pl_op_predicate(compare) > PL_CMPI_NE)
        return NULL;
    PlValue *lhs = pl_op_operand(compare, 0), *rhs = pl_op_operand(compare, 1);
    if ((lhs != if_true || rhs != if_false) && (lhs != if_false || rhs != if_true))
        return NULL;
    return pl_op_predicate(compare) == PL_CMPI_EQ ? if_false : if_true;
}

bool pl_fold_select(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *condition = pl_op_operand(op, 0);
    PlValue *if_true = pl_op_operand(op, 1), *if_false = pl_op_operand(op, 2);
    PlAttr *known = pl_attr_splat_value(constants[0]);
    if (known)
        return pl_fold_to_value(results, known->value ? if_true : if_false);
    if (if_true == if_false || pl_attr_is_poison(constants[2]))
        return pl_fold_to_value(results, if_true);
    if (pl_attr_is_poison(constants[1]))
        return pl_fold_to_value(results, if_false);
    if (condition->type == if_true->type && pl_value_is_int(if_false, 0) &&
        pl_value_splat(if_true) && pl_value_splat(if_true)->value)
        return pl_fold_to_value(results, condition);
    return pl_fold_to_value(results, chosen_by_equality(condition, if_true, if_false)) ||
           pl_fold_lanes(op, constants, results, select_lane);
}
