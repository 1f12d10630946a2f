/* Reads integer arithmetic as affine maps and sets. */
#include "transform/affine/index_reader.h"

#include "dialect/index/index.h"
#include "ir/affine_summary.h"
#include "transform/loop/magnitude.h"

/* The most ops that one value is read through. */
enum { MAX_STEPS = 96 };

typedef struct Reading {
    PlIndexReader *reader;
    const PlOp *at;
    PlContext *ctx;
    const PlRegion *scope;
    PlValues dims, symbols;
    PlExprs results;
    PlInts is_equality;
    int steps;
} Reading;

static PlExpr *read_value(Reading *reading, PlValue *value, bool may_wrap);

void pl_index_reader_free(PlIndexReader *reader)
{
    pl_map_free(&reader->roles);
    pl_map_free(&reader->indices);
}

static Reading start(PlIndexReader *reader, const PlOp *at)
{
    return (Reading){reader, at, pl_op_context(at), pl_affine_scope(at->block)};
}

static PlApplied finish(Reading *reading, bool is_set)
{
    uint32_t num_dims = reading->dims.len, num_symbols = reading->symbols.len;
    PlAttr *system = is_set ? pl_set_attr(reading->ctx, num_dims, num_symbols, reading->results,
                                          reading->is_equality)
                            : pl_map_attr(reading->ctx, num_dims, num_symbols, reading->results);
    PL_EXTEND(reading->dims, reading->symbols);
    return (PlApplied){system, reading->dims};
}

static PlExpr *input_for(Reading *reading, PlValue *value, bool is_symbol)
{
    PlValues *inputs = is_symbol ? &reading->symbols : &reading->dims;
    uint32_t position = 0;
    while (position < inputs->len && inputs->data[position] != value)
        position++;
    if (position == inputs->len)
        PL_PUSH(*inputs, value);
    return (is_symbol ? pl_expr_symbol : pl_expr_dim)(reading->ctx, position);
}

static PlExpr *read_leaf(Reading *reading, PlValue *value)
{
    PlMap *roles = &reading->reader->roles;
    value = pl_mapped_value(&reading->reader->indices, value);
    if (value->type->kind != PL_TYPE_INDEX) {
        const PlOp *def = pl_value_def(value);
        bool can_cast = pl_value_block(value)->region == reading->scope &&
                        !(def && pl_op_has(def, PL_TERMINATOR));
        return can_cast ? input_for(reading, value, true) : NULL;
    }
    if (pl_affine_is_symbol(value, reading->scope, roles))
        return input_for(reading, value, true);
    return pl_affine_is_dim(value, reading->scope, roles) ? input_for(reading, value, false) : NULL;
}

static PlBounds operand_magnitude(const Reading *reading, const PlOp *op, uint32_t index)
{
    return pl_value_magnitude(pl_op_operand(op, index), reading->at);
}

/* With larger factors, a subscript can wrap within a few turns. */
static bool has_small_factors(PlExpr *expr)
{
    PlLinear linear;
    if (!pl_expr_flatten(expr, &linear))
        return false;
    PL_EACH (i, linear.terms)
        if (pl_magnitude(linear.terms.data[i].coefficient) > INT32_MAX)
            return false;
    return pl_magnitude(linear.constant) <= PL_MAX_EXTENT;
}

/* A sum, difference or product, with `factor` in place of a second operand unless it is 0. */
static PlExpr *read_ring_op(Reading *reading, const PlOp *op, PlOpKind kind, int64_t factor,
                            bool may_wrap)
{
    PlType *type = pl_op_result_type(op, 0);
    may_wrap &= type->width == 64;
    PlExpr *lhs = read_value(reading, pl_op_operand(op, 0), may_wrap);
    PlExpr *rhs = factor ? pl_expr_constant(reading->ctx, factor)
                         : read_value(reading, pl_op_operand(op, 1), may_wrap);
    if (!lhs || !rhs || (kind == PL_ARITH_MULI && lhs->has_dims && rhs->has_dims))
        return NULL;
    PlExpr *result = (kind == PL_ARITH_ADDI   ? pl_expr_add
                      : kind == PL_ARITH_SUBI ? pl_expr_sub
                                              : pl_expr_mul)(lhs, rhs);
    /* Without dimensions the result can be a symbol of its own, which loses nothing. */
    if (!(may_wrap && (lhs->has_dims || rhs->has_dims) && has_small_factors(result)) &&
        !(pl_op_overflow(op) & PL_OVERFLOW_NSW)) {
        PlBounds right = factor ? (PlBounds){factor, factor, 1} : operand_magnitude(reading, op, 1);
        if (!pl_magnitudes_combine(kind, operand_magnitude(reading, op, 0), right, type, &right))
            return NULL;
    }
    return result;
}

static PlExpr *read_division(Reading *reading, const PlOp *op, PlOpKind kind)
{
    enum { DIVISOR, SHIFT, MASK };
    static const struct {
        PlOpKind op;
        PlExprKind kind;
        int operand;
        bool needs_natural;
    } rows[] = {
        {PL_ARITH_FLOORDIVSI, PL_EXPR_FLOORDIV, DIVISOR, false},
        {PL_ARITH_CEILDIVSI, PL_EXPR_CEILDIV, DIVISOR, false},
        {PL_ARITH_DIVSI, PL_EXPR_FLOORDIV, DIVISOR, true},
        {PL_ARITH_DIVUI, PL_EXPR_FLOORDIV, DIVISOR, true},
        {PL_ARITH_REMSI, PL_EXPR_MOD, DIVISOR, true},
        {PL_ARITH_REMUI, PL_EXPR_MOD, DIVISOR, true},
        {PL_ARITH_SHRSI, PL_EXPR_FLOORDIV, SHIFT, false},
        {PL_ARITH_SHRUI, PL_EXPR_FLOORDIV, SHIFT, true},
        {PL_ARITH_ANDI, PL_EXPR_MOD, MASK, false},
    };
    size_t row = 0;
    while (row < PL_COUNT(rows) && rows[row].op != kind)
        row++;
    int64_t n;
    if (row == PL_COUNT(rows) || !pl_value_int(pl_op_operand(op, 1), &n) || n <= 0)
        return NULL;
    if (rows[row].operand == SHIFT)
        n = n < 63 ? (int64_t)1 << n : 0;
    else if (rows[row].operand == MASK)
        n = n < INT64_MAX && (n & (n + 1)) == 0 ? n + 1 : 0;
    if (!n || (rows[row].needs_natural && operand_magnitude(reading, op, 0).min < 0))
        return NULL;
    PlExpr *dividend = read_value(reading, pl_op_operand(op, 0), false);
    return dividend ? pl_expr_binary_int(rows[row].kind, dividend, n) : NULL;
}

/* Appends the results of the map of an affine.apply, affine.min or affine.max. */
static bool read_map(Reading *reading, const PlOp *op, PlExprs *results)
{
    PlApplied applied = pl_affine_applied(op, 0);
    PlAttr *map = applied.map;
    PlExprs inputs = PL_ZEROS(PlExprs, applied.operands.len);
    bool is_semi_affine = false;
    PL_EACH (i, map->exprs) {
        if (map->exprs.data[i]->size > MAX_STEPS)
            return false;
        reading->steps += (int)map->exprs.data[i]->size / 2;
        is_semi_affine |= map->exprs.data[i]->is_semi_affine;
    }
    PL_EACH (i, inputs) {
        inputs.data[i] = read_value(reading, applied.operands.data[i], false);
        if (!inputs.data[i] || (is_semi_affine && i >= map->num_dims && inputs.data[i]->has_dims))
            return false;
    }
    PL_EACH (i, map->exprs)
        PL_PUSH(*results, pl_expr_replace(map->exprs.data[i], PL_SLICE(inputs, 0, map->num_dims),
                                          PL_SLICE(inputs, map->num_dims, map->num_symbols)));
    return true;
}

static PlExpr *read_op(Reading *reading, const PlOp *op, bool may_wrap)
{
    PlOpKind kind = pl_arith_kind_of(op);
    PlExprs results = {0};
    int64_t shift;
    switch (kind) {
    case PL_ARITH_ADDI:
    case PL_ARITH_SUBI:
    case PL_ARITH_MULI:
        return read_ring_op(reading, op, kind, 0, may_wrap);
    case PL_ARITH_SHLI:
        if (!pl_value_int(pl_op_operand(op, 1), &shift) || shift < 0 || shift > 62)
            return NULL;
        return read_ring_op(reading, op, PL_ARITH_MULI, (int64_t)1 << shift, may_wrap);
    case PL_ARITH_INDEX_CAST:
    case PL_ARITH_EXTSI:
        if (pl_op_operand_type(op, 0)->width > pl_op_result_type(op, 0)->width)
            return NULL;
        return read_value(reading, pl_op_operand(op, 0), may_wrap);
    case PL_AFFINE_APPLY:
        return read_map(reading, op, &results) ? results.data[0] : NULL;
    default:
        return read_division(reading, op, kind);
    }
}

static PlExpr *read_value(Reading *reading, PlValue *value, bool may_wrap)
{
    int64_t constant;
    if (!pl_type_is_int_or_index(value->type) || value->type->width > 64)
        return NULL;
    if (pl_value_int(value, &constant))
        return pl_expr_constant(reading->ctx, constant);
    const PlOp *def = pl_value_def(value);
    bool looks_inside =
        def && ++reading->steps <= MAX_STEPS && !pl_map_get(&reading->reader->indices, value);
    PlExpr *expr = looks_inside ? read_op(reading, def, may_wrap) : NULL;
    return expr && expr->size <= 8 * MAX_STEPS ? expr : read_leaf(reading, value);
}

static bool add_result(Reading *reading, PlExpr *expr)
{
    if (expr)
        PL_PUSH(reading->results, expr);
    return expr != NULL;
}

PlApplied pl_read_subscripts(PlIndexReader *reader, const PlOp *at, PlValues indices)
{
    Reading reading = start(reader, at);
    PL_EACH (i, indices) {
        reading.steps = 0;
        if (!add_result(&reading, read_value(&reading, indices.data[i], true)))
            return (PlApplied){0};
    }
    return finish(&reading, false);
}

static bool read_extremum(Reading *reading, PlValue *value, bool is_max)
{
    const PlOp *def = ++reading->steps <= MAX_STEPS ? pl_value_def(value) : NULL;
    PlOpKind kind = def ? pl_arith_kind_of(def) : 0;
    uint32_t known = reading->results.len;
    if (kind == (is_max ? PL_ARITH_MAXSI : PL_ARITH_MINSI) &&
        read_extremum(reading, pl_op_operand(def, 0), is_max) &&
        read_extremum(reading, pl_op_operand(def, 1), is_max))
        return true;
    reading->results.len = known;
    if (kind == (is_max ? PL_AFFINE_MAX : PL_AFFINE_MIN) &&
        read_map(reading, def, &reading->results))
        return true;
    return add_result(reading, read_value(reading, value, false));
}

PlApplied pl_read_bound(PlIndexReader *reader, const PlOp *at, PlValue *value, bool is_lower)
{
    Reading reading = start(reader, at);
    return read_extremum(&reading, value, is_lower) ? finish(&reading, false) : (PlApplied){0};
}

static bool read_comparison(Reading *reading, const PlOp *compare)
{
    PlIntPredicate predicate = pl_op_predicate(compare);
    PlExpr *lhs = read_value(reading, pl_op_operand(compare, 0), false);
    PlExpr *rhs = read_value(reading, pl_op_operand(compare, 1), false);
    if (!lhs || !rhs || predicate == PL_CMPI_NE)
        return false;
    /* A constraint is a difference, which must not overflow where the comparison would not. */
    int64_t least = predicate >= PL_CMPI_ULT ? 0 : INT64_MIN / 4;
    for (uint32_t i = 0; i < 2; i++) {
        PlBounds side = operand_magnitude(reading, compare, i);
        if (side.min < least || side.max > INT64_MAX / 4)
            return false;
    }
    if (predicate >= PL_CMPI_ULT)
        predicate -= PL_CMPI_ULT - PL_CMPI_SLT;
    bool is_less = predicate == PL_CMPI_SLT || predicate == PL_CMPI_SLE;
    bool is_strict = predicate == PL_CMPI_SLT || predicate == PL_CMPI_SGT;
    PlExpr *slack = is_less ? pl_expr_sub(rhs, lhs) : pl_expr_sub(lhs, rhs);
    PL_PUSH(reading->is_equality, predicate == PL_CMPI_EQ);
    return add_result(reading, pl_expr_binary_int(PL_EXPR_ADD, slack, -is_strict));
}

static bool read_conjunction(Reading *reading, PlValue *condition)
{
    const PlOp *def = ++reading->steps <= MAX_STEPS ? pl_value_def(condition) : NULL;
    if (pl_op_is(def, PL_ARITH_ANDI))
        return read_conjunction(reading, pl_op_operand(def, 0)) &&
               read_conjunction(reading, pl_op_operand(def, 1));
    return def && pl_arith_kind_of(def) == PL_ARITH_CMPI && read_comparison(reading, def);
}

PlApplied pl_read_condition(PlIndexReader *reader, const PlOp *at, PlValue *condition)
{
    Reading reading = start(reader, at);
    return read_conjunction(&reading, condition) ? finish(&reading, true) : (PlApplied){0};
}

static PlValue *cast_to_index(PlIndexReader *reader, PlValue *value)
{
    PlValue *index = pl_mapped_value(&reader->indices, value);
    if (index->type->kind == PL_TYPE_INDEX)
        return index;
    PlOp *def = pl_value_def(value);
    PlBuilder builder = pl_builder_before(def ? def->next : pl_value_block(value)->first);
    index = PL_BUILD_VALUE(&builder, PL_ARITH_INDEX_CAST, .operands = PL_VALUES(value),
                           .results = PL_TYPES(pl_index_type(builder.ctx)));
    pl_map_set(&reader->indices, value, index);
    return index;
}

PlApplied pl_reading_commit(PlIndexReader *reader, PlApplied reading)
{
    PlInts kept;
    PlApplied applied = {pl_system_drop_unused(reading.map, true, true, &kept), {0}};
    PL_EACH (i, kept)
        PL_PUSH(applied.operands, cast_to_index(reader, reading.operands.data[kept.data[i]]));
    return pl_affine_compose(applied);
}
