/* Folds and canonical forms of affine.linearize_index and affine.delinearize_index.
 *
 * The bound on the first digit is never relied on: an index beyond it keeps its value. */
#include "dialect/affine/hooks.h"

static const PlMixed no_bound = {PL_DYNAMIC, NULL};

static PlValues digits_of(const PlOp *op)
{
    return op->kind == PL_AFFINE_LINEARIZE_INDEX ? pl_op_group(op, "multi_index")
                                                 : pl_op_results(op);
}

PlMixedList pl_affine_basis(const PlOp *op)
{
    PlMixedList stored = pl_mixed_list(pl_op_props(op)[0]->ints, pl_op_group(op, "dynamic_basis"));
    PlMixedList basis = {0};
    if (stored.len < digits_of(op).len)
        PL_PUSH(basis, no_bound);
    PL_EXTEND(basis, stored);
    return basis;
}

bool pl_affine_is_disjoint(const PlOp *linearize)
{
    PlAttr *flag = pl_op_attr(linearize, "disjoint");
    return flag && (flag->kind == PL_ATTR_UNIT || flag->value);
}

bool pl_affine_fold_delinearize(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    if (op->num_results == 1) {
        results->value = pl_op_operand(op, 0);
        return true;
    }
    if (!op->num_results || !pl_attr_is(constants[0], PL_ATTR_INT))
        return false;
    PlMixedList basis = pl_affine_basis(op);
    int64_t rest = constants[0]->value, digit;
    for (uint32_t i = basis.len - 1; i > 0; i--) {
        if (!pl_expr_compute(PL_EXPR_MOD, rest, basis.data[i].constant, &digit))
            return false;
        pl_expr_compute(PL_EXPR_FLOORDIV, rest, basis.data[i].constant, &rest);
        results[i].constant = pl_index_attr(pl_op_context(op), digit);
    }
    results[0].constant = pl_index_attr(pl_op_context(op), rest);
    return true;
}

bool pl_affine_fold_linearize(const PlOp *op, PlAttr *const *constants, PlFolded *results)
{
    PlMixedList basis = pl_affine_basis(op);
    if (basis.len == 1) {
        results->value = pl_op_operand(op, 0);
        return true;
    }
    int64_t sum = 0;
    PL_EACH (i, basis) {
        if (!pl_attr_is(constants[i], PL_ATTR_INT))
            return false;
        sum = pl_size_add(i ? pl_size_mul(sum, basis.data[i].constant) : 0, constants[i]->value);
    }
    if (sum == PL_DYNAMIC)
        return false;
    results->constant = pl_index_attr(pl_op_context(op), sum);
    return true;
}

static bool replace_linearize(PlRewriter *rw, PlOp *op, PlValues digits, PlMixedList basis)
{
    return pl_rewriter_replace_with(
        rw, op,
        pl_build_linearize(pl_rewriter_builder(rw), digits, basis, pl_affine_is_disjoint(op)));
}

static bool absorb_constant_radices(PlRewriter *rw, PlOp *op)
{
    PlMixedList basis = pl_affine_basis(op);
    if (!pl_mixed_absorb_constants(basis, 1))
        return false;
    if (op->kind == PL_AFFINE_LINEARIZE_INDEX)
        return replace_linearize(rw, op, digits_of(op), basis);
    pl_rewriter_replace(rw, op,
                        pl_build_delinearize(pl_rewriter_builder(rw), pl_op_operand(op, 0), basis));
    return true;
}

/* A digit in radix 1 is 0. */
static bool drop_unit_results(PlRewriter *rw, PlOp *op)
{
    PlMixedList basis = pl_affine_basis(op), kept = {0};
    PL_EACH (i, basis) {
        if (i == 0 || basis.data[i].constant != 1)
            PL_PUSH(kept, basis.data[i]);
    }
    if (kept.len == basis.len)
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlValue *zero = pl_build_index(builder, 0);
    PlValues digits = pl_build_delinearize(builder, pl_op_operand(op, 0), kept), results = {0};
    uint32_t next = 0;
    PL_EACH (i, basis)
        PL_PUSH(results, i == 0 || basis.data[i].constant != 1 ? digits.data[next++] : zero);
    pl_rewriter_replace(rw, op, results);
    return true;
}

/* Drops a leading 0, and each later digit in radix 1 that is known or promised to be 0. */
static bool drop_zero_digits(PlRewriter *rw, PlOp *op)
{
    PlMixedList basis = pl_affine_basis(op), kept_basis = {0};
    PlValues digits = digits_of(op), kept = {0};
    PL_EACH (i, digits) {
        bool is_zero = pl_value_is_int(digits.data[i], 0);
        bool is_unit = i > 0 && basis.data[i].constant == 1;
        if (kept.len ? is_unit && (is_zero || pl_affine_is_disjoint(op))
                     : is_zero && i + 1 < digits.len)
            continue;
        PL_PUSH(kept, digits.data[i]);
        PL_PUSH(kept_basis, basis.data[i]);
    }
    return kept.len < digits.len && replace_linearize(rw, op, kept, kept_basis);
}

/* Splitting what a disjoint linearize_index joined gives its last digits back, as far as the
 * radices agree. A last radix that is a product of several is split on its own. */
static bool split_joined_digits(PlRewriter *rw, PlOp *op)
{
    const PlOp *join = pl_value_def_if(pl_op_operand(op, 0), PL_AFFINE_LINEARIZE_INDEX);
    if (!join || !pl_affine_is_disjoint(join))
        return false;
    PlMixedList basis = pl_affine_basis(op), joined_basis = pl_affine_basis(join);
    PlValues digits = digits_of(join);
    if (basis.len < 2 || digits.len < 2)
        return false;
    PlMixed last = joined_basis.data[digits.len - 1];
    uint32_t start = basis.len - 1;
    PlMixed product = basis.data[start];
    while (start > 1 && pl_mixed_is_known(product) && product.constant < last.constant)
        product = pl_mixed_int(pl_size_mul(product.constant, basis.data[--start].constant));
    if ((!pl_mixed_is_known(product) && !product.value) || !pl_mixed_equal(product, last))
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlValue *head = pl_build_linearize(builder, PL_SLICE(digits, 0, digits.len - 1),
                                       PL_SLICE(joined_basis, 0, digits.len - 1), true);
    PlValues results = pl_build_delinearize(builder, head, PL_SLICE(basis, 0, start));
    PL_EXTEND(results, pl_build_delinearize(builder, digits.data[digits.len - 1],
                                            PL_SLICE(basis, start, basis.len - start)));
    pl_rewriter_replace(rw, op, results);
    return true;
}

/* How many digits from `start` on are neighbouring results of one delinearize_index, and follow
 * each other in the same radices. */
static uint32_t matching_run(PlValues digits, PlMixedList basis, uint32_t start)
{
    const PlOp *split = pl_value_def_if(digits.data[start], PL_AFFINE_DELINEARIZE_INDEX);
    if (!split)
        return 1;
    PlMixedList split_basis = pl_affine_basis(split);
    uint32_t first = digits.data[start]->index, length = 1;
    while (start + length < digits.len && first + length < split->num_results &&
           digits.data[start + length] == pl_op_result(split, first + length) &&
           pl_mixed_equal(basis.data[start + length], split_basis.data[first + length]))
        length++;
    return length;
}

/* Makes `length` radices from `start` on into one. False if that takes arithmetic at run time; a
 * bound on the first digit is given up instead. */
static bool merge_radices(PlMixedList basis, uint32_t start, uint32_t length, PlMixedList *merged)
{
    int64_t product = 1;
    for (uint32_t i = start; i < start + length; i++)
        product = pl_size_mul(product, basis.data[i].constant);
    *merged = PL_SLICE(basis, 0, start);
    PL_PUSH(*merged, pl_mixed_int(product));
    PL_EXTEND(*merged, PL_SLICE(basis, start + length, basis.len - start - length));
    return start == 0 || product != PL_DYNAMIC;
}

/* Digits that are split only to be joined again are never split. Terminates: fewer are joined. */
static bool join_split_digits(PlRewriter *rw, PlOp *op)
{
    PlMixedList basis = pl_affine_basis(op), merged, split_merged;
    PlValues digits = digits_of(op);
    for (uint32_t start = 0, length; start < digits.len; start += length) {
        length = matching_run(digits, basis, start);
        const PlOp *split = pl_value_def(digits.data[start]);
        uint32_t first = digits.data[start]->index;
        if (length < 2 || !merge_radices(basis, start, length, &merged) ||
            !merge_radices(pl_affine_basis(split), first, length, &split_merged))
            continue;
        PlValues coarser =
            pl_build_delinearize(pl_rewriter_builder(rw), pl_op_operand(split, 0), split_merged);
        PlValues fewer = PL_SLICE(digits, 0, start);
        PL_PUSH(fewer, coarser.data[first]);
        PL_EXTEND(fewer, PL_SLICE(digits, start + length, digits.len - start - length));
        return replace_linearize(rw, op, fewer, merged);
    }
    return false;
}

static const PlPattern patterns[] = {
    {.name = "absorb-radices",
     .root = PL_AFFINE_DELINEARIZE_INDEX,
     .apply = absorb_constant_radices},
    {.name = "drop-unit-results", .root = PL_AFFINE_DELINEARIZE_INDEX, .apply = drop_unit_results},
    {.name = "split-joined", .root = PL_AFFINE_DELINEARIZE_INDEX, .apply = split_joined_digits},
    {.name = "absorb-radices", .root = PL_AFFINE_LINEARIZE_INDEX, .apply = absorb_constant_radices},
    {.name = "drop-zero-digits", .root = PL_AFFINE_LINEARIZE_INDEX, .apply = drop_zero_digits},
    {.name = "join-split", .root = PL_AFFINE_LINEARIZE_INDEX, .apply = join_split_digits},
};

const PlPatternSet pl_affine_basis_patterns = PL_PATTERN_SET(patterns);
