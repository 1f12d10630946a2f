/* The llvm dialect's table, with the checks and folds of its instructions. */
#include "dialect/cf/cf.h"
#include "dialect/llvm/hooks.h"
#include "plumb/text.h"
#include "support/integer.h"

static bool have_same_lanes(PlType *a, PlType *b)
{
    return (a->kind == PL_TYPE_VECTOR) == (b->kind == PL_TYPE_VECTOR) &&
           pl_llvm_lanes(a) == pl_llvm_lanes(b) && a->scalable == b->scalable;
}

static PlStatus expect_same_lanes(const PlOp *op, PlType *a, PlType *b)
{
    if (!have_same_lanes(a, b))
        return pl_op_error(op, "needs the same lanes in %s and %s", pl_type_text(a),
                           pl_type_text(b));
    return PL_OK;
}

static PlStatus expect_result(const PlOp *op, PlType *expected)
{
    if (pl_op_result_type(op, 0) != expected)
        return pl_op_error(op, "must yield %s, not %s", pl_type_text(expected),
                           pl_type_text(pl_op_result_type(op, 0)));
    return PL_OK;
}

static PlStatus verify_select(const PlOp *op)
{
    PlType *condition = pl_op_operand_type(op, 0);
    if (condition->kind != PL_TYPE_VECTOR)
        return PL_OK;
    return expect_same_lanes(op, condition, pl_op_result_type(op, 0));
}

/* Casts */

static PlStatus verify_same_lanes(const PlOp *op)
{
    return expect_same_lanes(op, pl_op_operand_type(op, 0), pl_op_result_type(op, 0));
}

static PlStatus verify_resize(const PlOp *op, PlType *narrow, PlType *wide)
{
    if (pl_type_scalar(narrow)->width >= pl_type_scalar(wide)->width)
        return pl_op_error(op, "needs %s to be narrower than %s", pl_type_text(narrow),
                           pl_type_text(wide));
    return verify_same_lanes(op);
}

static PlStatus verify_widening(const PlOp *op)
{
    return verify_resize(op, pl_op_operand_type(op, 0), pl_op_result_type(op, 0));
}

static PlStatus verify_narrowing(const PlOp *op)
{
    return verify_resize(op, pl_op_result_type(op, 0), pl_op_operand_type(op, 0));
}

static int64_t total_bits(PlType *type)
{
    return pl_size_mul(pl_llvm_lanes(type), pl_type_scalar(type)->width);
}

static PlStatus verify_bitcast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (pl_llvm_is_ptr(pl_type_scalar(from)) || pl_llvm_is_ptr(pl_type_scalar(to)))
        return expect_result(op, from);
    if (total_bits(from) != total_bits(to) || from->scalable != to->scalable)
        return pl_op_error(op, "needs %s and %s to be the same size", pl_type_text(from),
                           pl_type_text(to));
    return PL_OK;
}

/* A cast to the operand's own type does nothing, and some casts undo the one before them. */
static bool fold_cast(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlValue *source = pl_op_operand(op, 0);
    const PlOp *inner = pl_value_def(source);
    bool undoes = op->kind == PL_LLVM_TRUNC
                      ? pl_op_is(inner, PL_LLVM_SEXT) || pl_op_is(inner, PL_LLVM_ZEXT)
                      : op->kind == PL_LLVM_BITCAST && pl_op_is(inner, PL_LLVM_BITCAST);
    if (undoes && source->type != pl_op_result_type(op, 0))
        source = pl_op_operand(inner, 0);
    if (source->type != pl_op_result_type(op, 0))
        return false;
    results[0].value = source;
    return true;
}

/* Aggregates and vectors */

static PlStatus verify_member_access(const PlOp *op)
{
    PlType *container = pl_op_operand_type(op, 0);
    PlInts position = pl_op_props(op)[0]->ints;
    PlType *member = position.len ? pl_llvm_member_type(container, position) : NULL;
    PlType *given = op->num_operands == 2 ? pl_op_operand_type(op, 1) : pl_op_result_type(op, 0);
    if (!member)
        return pl_op_error(op, "names no member of %s", pl_type_text(container));
    if (member != given)
        return pl_op_error(op, "has %s for a member of type %s", pl_type_text(given),
                           pl_type_text(member));
    return PL_OK;
}

static PlStatus verify_shuffle(const PlOp *op)
{
    PlType *input = pl_op_operand_type(op, 0);
    PlInts mask = pl_op_props(op)[0]->ints;
    PL_EACH (i, mask) {
        if (mask.data[i] < -1 || mask.data[i] / 2 >= pl_llvm_lanes(input))
            return pl_op_error(op, "picks lane %lld, which its operands lack",
                               (long long)mask.data[i]);
        if (input->scalable && mask.data[i] != 0)
            return pl_op_error(op, "can pick only lane 0 of a scalable vector");
    }
    return expect_result(op, pl_type_with_shape(input, PL_INTS(mask.len)));
}

static PlStatus verify_subvector(const PlOp *op)
{
    PlType *whole = pl_op_operand_type(op, 0);
    PlType *part = op->num_operands == 2 ? pl_op_operand_type(op, 1) : pl_op_result_type(op, 0);
    int64_t start = pl_op_int_or_zero(op, "pos"), count = pl_llvm_lanes(part);
    bool may_overrun = whole->scalable && !part->scalable;
    if (part->element != whole->element || (part->scalable && !whole->scalable) || start < 0 ||
        start % count != 0 || (!may_overrun && start > pl_llvm_lanes(whole) - count))
        return pl_op_error(op, "cannot place %s at lane %lld of %s", pl_type_text(part),
                           (long long)start, pl_type_text(whole));
    return PL_OK;
}

static PlStatus expect_matrix(const PlOp *op, PlType *type, const char *rows, const char *columns)
{
    int64_t height = pl_op_int_or_zero(op, rows), width = pl_op_int_or_zero(op, columns);
    if (height <= 0 || height * width != pl_llvm_lanes(type) || type->scalable)
        return pl_op_error(op, "cannot hold a %lld by %lld matrix in %s", (long long)height,
                           (long long)width, pl_type_text(type));
    return PL_OK;
}

static PlStatus verify_matrix(const PlOp *op)
{
    PlType *matrix = op->num_results ? pl_op_result_type(op, 0) : pl_op_operand_type(op, 0);
    return expect_matrix(op, matrix, "rows", "columns");
}

static PlStatus verify_matrix_product(const PlOp *op)
{
    PlType *lhs = pl_op_operand_type(op, 0), *rhs = pl_op_operand_type(op, 1);
    PlType *product = pl_op_result_type(op, 0);
    if (rhs->element != lhs->element || product->element != lhs->element)
        return pl_op_error(op, "needs matrices with one element type");
    PL_TRY(expect_matrix(op, lhs, "lhs_rows", "lhs_columns"));
    PL_TRY(expect_matrix(op, rhs, "lhs_columns", "rhs_columns"));
    return expect_matrix(op, product, "lhs_rows", "rhs_columns");
}

/* Memory */

static PlStatus verify_scattered(const PlOp *op)
{
    PlType *values = op->num_results ? pl_op_result_type(op, 0) : pl_op_operand_type(op, 0);
    PL_TRY(expect_same_lanes(op, values, pl_op_named_operand(op, "ptrs")->type));
    return pl_llvm_verify_alignment(op);
}

static PlStatus verify_gep_path(const PlOp *op)
{
    PlType *type = pl_op_props(op)[0]->type;
    PlInts indices = pl_op_props(op)[1]->ints;
    uint32_t num_dynamic = 0;
    PL_EACH (i, indices) {
        num_dynamic += indices.data[i] == PL_GEP_DYNAMIC;
        if (i == 0)
            continue;
        PlType *inner = type->def == &pl_llvm_struct_def
                            ? pl_llvm_member_type(type, PL_INTS(indices.data[i]))
                            : type->element;
        if (!inner)
            return pl_op_error(op, "index #%u selects no part of %s", i, pl_type_text(type));
        type = inner;
    }
    if (num_dynamic != op->num_operands - 1)
        return pl_op_error(op, "has %u index operands for %u dynamic indices", op->num_operands - 1,
                           num_dynamic);
    return PL_OK;
}

static PlStatus verify_gep(const PlOp *op)
{
    PL_TRY(verify_gep_path(op));
    PlType *expected = pl_op_operand_type(op, 0);
    for (uint32_t i = 1; i < op->num_operands; i++) {
        PlType *index = pl_op_operand_type(op, i);
        if (index->kind != PL_TYPE_VECTOR)
            continue;
        if (expected->kind != PL_TYPE_VECTOR)
            expected = pl_type_with_element(index, expected);
        PL_TRY(expect_same_lanes(op, expected, index));
    }
    return expect_result(op, expected);
}

static bool fold_gep(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlInts indices = pl_op_props(op)[1]->ints;
    PL_EACH (i, indices)
        if (indices.data[i] != 0 && indices.data[i] != PL_GEP_DYNAMIC)
            return false;
    for (uint32_t i = 1; i < op->num_operands; i++)
        if (!pl_value_is_int(pl_op_operand(op, i), 0))
            return false;
    if (pl_op_operand_type(op, 0) != pl_op_result_type(op, 0))
        return false;
    results[0].value = pl_op_operand(op, 0);
    return true;
}

static PlStatus verify_atomic_type(const PlOp *op, PlType *type)
{
    int64_t bits = pl_llvm_is_ptr(type) ? 64 : pl_llvm_is_aggregate(type) ? 0 : total_bits(type);
    if (bits < 8 || !pl_is_power_of_two(bits) || type->scalable)
        return pl_op_error(op, "cannot access %s atomically: it needs 8, 16, 32... bits",
                           pl_type_text(type));
    return pl_llvm_verify_alignment(op);
}

/* `allowed` has a bit for each PlLlvmOrdering. */
static PlStatus verify_ordering(const PlOp *op, const char *name, unsigned allowed)
{
    if (!(allowed >> pl_op_int_or_zero(op, name) & 1))
        return pl_op_error(op, "does not allow this %s", name);
    return PL_OK;
}

enum {
    ACQUIRING = 1 << PL_ORDER_ACQUIRE | 1 << PL_ORDER_SEQ_CST,
    RELEASING = 1 << PL_ORDER_RELEASE | 1 << PL_ORDER_SEQ_CST,
    SYNCHRONISING = ACQUIRING | RELEASING | 1 << PL_ORDER_ACQ_REL,
    MONOTONIC = 1 << PL_ORDER_MONOTONIC,
    UNORDERED = 1 << PL_ORDER_UNORDERED,
};

static PlStatus verify_access(const PlOp *op)
{
    bool is_load = op->kind == PL_LLVM_LOAD;
    if (pl_op_int_or_zero(op, "ordering") == PL_ORDER_NOT_ATOMIC) {
        if (pl_op_attr(op, "syncscope"))
            return pl_op_error(op, "has a syncscope but is not atomic");
        return pl_llvm_verify_alignment(op);
    }
    if (!pl_op_attr(op, "alignment"))
        return pl_op_error(op, "needs an alignment to be atomic");
    PL_TRY(
        verify_ordering(op, "ordering", UNORDERED | MONOTONIC | (is_load ? ACQUIRING : RELEASING)));
    return verify_atomic_type(op, is_load ? pl_op_result_type(op, 0) : pl_op_operand_type(op, 0));
}

static PlStatus verify_atomicrmw(const PlOp *op)
{
    int64_t kind = pl_op_int_or_zero(op, "bin_op");
    PlType *type = pl_op_result_type(op, 0);
    bool on_floats =
        (kind >= PL_LLVM_RMW_FADD && kind <= PL_LLVM_RMW_FMIN) || kind >= PL_LLVM_RMW_FMAXIMUM;
    bool fits = on_floats                  ? pl_type_scalar(type)->kind == PL_TYPE_FLOAT
                : kind == PL_LLVM_RMW_XCHG ? type->kind != PL_TYPE_VECTOR
                                           : type->kind == PL_TYPE_INT;
    if (!fits)
        return pl_op_error(op, "has no such update of %s", pl_type_text(type));
    PL_TRY(verify_ordering(op, "ordering", MONOTONIC | SYNCHRONISING));
    return verify_atomic_type(op, type);
}

static PlStatus verify_cmpxchg(const PlOp *op)
{
    PL_TRY(verify_ordering(op, "success_ordering", MONOTONIC | SYNCHRONISING));
    PL_TRY(verify_ordering(op, "failure_ordering", MONOTONIC | ACQUIRING));
    return verify_atomic_type(op, pl_op_operand_type(op, 1));
}

static PlStatus verify_fence(const PlOp *op)
{
    return verify_ordering(op, "ordering", SYNCHRONISING);
}

static PlStatus verify_prefetch(const PlOp *op)
{
    if ((uint64_t)pl_op_int_or_zero(op, "rw") > 1 || (uint64_t)pl_op_int_or_zero(op, "hint") > 3 ||
        (uint64_t)pl_op_int_or_zero(op, "cache") > 1)
        return pl_op_error(op, "needs 0 or 1 for 'rw' and 'cache', and 0 to 3 for 'hint'");
    return PL_OK;
}

static PlValue *build_constant(PlBuilder *builder, PlAttr *value, PlType *type)
{
    return pl_llvm_is_value_type(type) ? pl_build_llvm_constant(builder, value, type) : NULL;
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/llvm/ops.def"
#undef PL_OP
};

const PlDialectDef pl_llvm_dialect = {
    .name = "llvm",
    .id = PL_DIALECT_LLVM,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .enums = pl_llvm_enums,
    .params = pl_llvm_params,
    .constraints = pl_llvm_constraints,
    .directives = pl_llvm_directives,
    .build_constant = build_constant,
    .is_partial = true,
};
