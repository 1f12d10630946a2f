/* The index dialect. An index may have 32 bits or 64, so an op folds only if both agree. */
#include "dialect/arith/fold.h"
#include "dialect/arith/rows.h"
#include "dialect/index/index.h"
#include "plumb/rewrite.h"
#include "support/wide.h"

static const PlEnumDef predicate_enum = {
    .name = "cmp_predicate",
    .dialect = "index",
    .mnemonic = "cmp_predicate",
    .is_spaced = true,
    .cases = pl_int_predicate_cases,
};

static void name_constant(const PlOp *op, uint32_t index, PlBuf *name)
{
    pl_buf_text(name, "idx");
    pl_buf_int(name, pl_op_props(op)[0]->value);
}

static PlValue *build_constant(PlBuilder *builder, PlAttr *value, PlType *type)
{
    if (value->type != type || (type->kind != PL_TYPE_INDEX && !pl_type_is_int(type, 1)))
        return pl_arith_build_constant(builder, value, type);
    return PL_BUILD_VALUE(builder,
                          type->kind == PL_TYPE_INDEX ? PL_INDEX_CONSTANT : PL_INDEX_BOOL_CONSTANT,
                          .props = PL_ATTRS(value));
}

/* Folds */

static PlWide narrow(PlWide index)
{
    return pl_wide_resize(index, 32, false);
}

static bool evaluate(PlOpKind kind, PlWide lhs, PlWide rhs, PlWide *result)
{
    PlWide narrow_result;
    return pl_int_evaluate(kind, lhs, rhs, result) &&
           pl_int_evaluate(kind, narrow(lhs), narrow(rhs), &narrow_result) &&
           pl_wide_eq(narrow(*result), narrow_result);
}

static bool binary_lane(PlLane *lane)
{
    return evaluate(pl_index_arith_kind(lane->op), lane->in[0], lane->in[1], &lane->out[0]);
}

static bool fold_binary(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_int_identity(op, pl_index_arith_kind(op), results) ||
           pl_fold_lanes(op, constants, results, binary_lane);
}

static bool cannot_trap(const PlOp *op)
{
    return pl_int_cannot_trap(op, pl_index_arith_kind(op));
}

static bool cast_lane(PlLane *lane)
{
    bool is_signed = lane->op->kind == PL_INDEX_CASTS;
    lane->out[0] = pl_wide_resize(lane->in[0], lane->to->width, is_signed);
    if (lane->to->kind == PL_TYPE_INDEX)
        return true;
    return lane->to->signedness == PL_SIGNLESS &&
           pl_wide_eq(lane->out[0],
                      pl_wide_resize(narrow(lane->in[0]), lane->to->width, is_signed));
}

static bool fold_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    return pl_fold_lanes(op, constants, results, cast_lane);
}

static bool compare(PlIntPredicate predicate, PlWide lhs, PlWide rhs, bool *holds)
{
    *holds = pl_predicate_holds(predicate, lhs, rhs);
    return *holds == pl_predicate_holds(predicate, narrow(lhs), narrow(rhs));
}

static bool compare_lane(PlLane *lane)
{
    bool holds, is_known = compare(pl_op_predicate(lane->op), lane->in[0], lane->in[1], &holds);
    lane->out[0] = pl_wide_from_uint(1, holds);
    return is_known;
}

/* Decides `max(x, a) cmp limit`, or the same with min, if `a` is already beyond the limit. */
static bool compare_extreme(PlIntPredicate predicate, const PlOp *extreme, PlWide limit,
                            bool *holds)
{
    bool is_max = pl_op_is(extreme, PL_INDEX_MAXS) || pl_op_is(extreme, PL_INDEX_MAXU);
    bool is_signed = pl_op_is(extreme, PL_INDEX_MAXS) || pl_op_is(extreme, PL_INDEX_MINS);
    if (!is_max && !is_signed && !pl_op_is(extreme, PL_INDEX_MINU))
        return false;
    PlAttr *bound = pl_value_splat(pl_op_operand(extreme, 1));
    if (!bound || (predicate > PL_CMPI_NE && pl_predicate_is_signed(predicate) != is_signed))
        return false;
    PlIntPredicate beyond = is_signed ? PL_CMPI_SGT : PL_CMPI_UGT;
    beyond = is_max ? beyond : pl_predicate_swapped(beyond);
    /* At the limit itself, only `x >= limit` and its inverse are settled. */
    PlIntPredicate short_of = pl_predicate_swapped(beyond);
    if (predicate == short_of || predicate == pl_predicate_inverse(short_of))
        beyond = pl_predicate_inverse(short_of);
    return compare(beyond, bound->bits, limit, holds) && *holds &&
           compare(predicate, bound->bits, limit, holds);
}

static bool fold_cmp(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *lhs = pl_op_operand(op, 0);
    PlIntPredicate predicate = pl_op_predicate(op);
    bool holds = pl_predicate_holds(predicate, (PlWide){0}, (PlWide){0});
    if (lhs == pl_op_operand(op, 1) ||
        (pl_attr_is(constants[1], PL_ATTR_INT) &&
         compare_extreme(predicate, pl_value_def(lhs), constants[1]->bits, &holds)))
        return pl_fold_to_int(results, pl_op_result_type(op, 0), holds);
    return pl_fold_lanes(op, constants, results, compare_lane);
}

/* Patterns. Each shortens a chain. */

/* (x op a) op b -> x op (a op b) */
static bool merge_constants(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), op->kind);
    PlAttr *a = inner ? pl_value_splat(pl_op_operand(inner, 1)) : NULL;
    PlAttr *b = pl_value_splat(pl_op_operand(op, 1));
    PlWide merged;
    if (!a || !b || !evaluate(pl_index_arith_kind(op), a->bits, b->bits, &merged))
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlValue *constant = build_constant(builder, pl_bits_attr(a->type, merged), a->type);
    return pl_rewriter_replace_with(
        rw, op, pl_build_binary(builder, op->kind, pl_op_operand(inner, 0), constant));
}

/* x - y == 0 -> x == y. The difference wraps, so no ordering follows from it. */
static bool compare_difference(PlRewriter *rw, PlOp *op)
{
    for (uint32_t side = 0; side < 2 && pl_op_predicate(op) <= PL_CMPI_NE; side++) {
        const PlOp *difference = pl_value_def_if(pl_op_operand(op, side), PL_INDEX_SUB);
        if (difference && pl_value_is_int(pl_op_operand(op, !side), 0)) {
            pl_rewriter_set_operand(rw, op, side, pl_op_operand(difference, 0));
            pl_rewriter_set_operand(rw, op, !side, pl_op_operand(difference, 1));
            return true;
        }
    }
    return false;
}

#define MERGE(kind) {.name = "merge-constants", .root = (kind), .apply = merge_constants}

static const PlPattern patterns[] = {
    MERGE(PL_INDEX_ADD),
    MERGE(PL_INDEX_MUL),
    MERGE(PL_INDEX_MAXS),
    MERGE(PL_INDEX_MAXU),
    MERGE(PL_INDEX_MINS),
    MERGE(PL_INDEX_MINU),
    MERGE(PL_INDEX_AND),
    MERGE(PL_INDEX_OR),
    MERGE(PL_INDEX_XOR),
    {.name = "compare-difference", .root = PL_INDEX_CMP, .apply = compare_difference},
};

static const PlPatternSet pattern_set = PL_PATTERN_SET(patterns);

/* The table */

#define BINARY(arith_kind, op_traits)                                                              \
    .signature = "(lhs: index, rhs: index) -> (result: index)", .traits = (op_traits),             \
    .format = "{lhs}, {rhs} {attrs}", .fold = fold_binary, .data = &(const PlOpKind){arith_kind},  \
    .is_speculatable = (op_traits) & PL_MAY_TRAP ? cannot_trap : NULL
#define CAST                                                                                       \
    .signature = "(input: any_int|index) -> (output: any_int|index)", .traits = PL_PURE,           \
    .format = "{input} {attrs} : {input.type} to {output.type}",                                   \
    .verify = pl_verify_index_on_one_side, .fold = fold_cast

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/index/ops.def"
#undef PL_OP
};

const PlDialectDef pl_index_dialect = {
    .name = "index",
    .id = PL_DIALECT_INDEX,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .enums = (const PlEnumDef *const[]){&predicate_enum, NULL},
    .canonical_patterns = (const PlPatternSet *const[]){&pattern_set, NULL},
    .build_constant = build_constant,
};
