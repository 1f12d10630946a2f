/* Index values and control flow as linear constraints. What cannot be described becomes a free
 * unknown, which only adds solutions. */
#include "analysis/encode.h"

#include "analysis/alias.h"
#include "dialect/memref/layout.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "ir/affine_summary.h"

enum { MAX_DEPTH = 200, MAX_BINDINGS = 400, MAX_EXPR_SIZE = 1000, MAX_FIXED_STEPS = 64 };
enum { MAX_VIEWS = 16 };

/* Arithmetic that may wrap is read as exact only while its numbers are far too small to. */
static const uint64_t max_wrapping_factor = 1 << 24, max_wrapping_offset = 1ULL << 40;

typedef struct PlBinding {
    const PlValue *value;
    /* -1 for both. */
    int side;
    PlRow form;
} PlBinding;

typedef struct PlQuotient {
    PlRow dividend, form;
    int64_t divisor;
} PlQuotient;

/* Values */

PlValues pl_loop_variables(const PlOp *loop)
{
    bool has_one = loop->kind == PL_AFFINE_FOR || loop->kind == PL_SCF_FOR;
    if (!has_one && loop->kind != PL_AFFINE_PARALLEL && loop->kind != PL_SCF_PARALLEL &&
        loop->kind != PL_SCF_FORALL)
        return (PlValues){0};
    PlValues args = pl_op_body(loop, 0)->args;
    return PL_SLICE(args, 0,
                    args.len - (has_one || loop->kind == PL_SCF_FORALL) * loop->num_results);
}

bool pl_op_is_formula(const PlOp *op)
{
    return !op->num_regions && !pl_op_has(op, PL_BINDING) && !pl_op_own_effects(op);
}

static bool is_fixed(const PlValue *value, const PlOp *scope, int *steps)
{
    const PlOp *holder = pl_block_parent(pl_value_block(value)), *def = pl_value_def(value);
    if (holder != scope && pl_op_is_within(scope, holder))
        return true;
    if (!def || !pl_op_is_formula(def) || ++*steps > MAX_FIXED_STEPS)
        return pl_is_function_argument(value) && holder == scope;
    for (uint32_t i = 0; i < def->num_operands; i++)
        if (!is_fixed(pl_op_operand(def, i), scope, steps))
            return false;
    return true;
}

bool pl_value_is_fixed(const PlValue *value, const PlOp *scope)
{
    return is_fixed(value, scope, &(int){0});
}

/* Forms */

static PlRow constant(int64_t value)
{
    PlRow form = PL_ZEROS(PlRow, 1);
    form.data[0] = value;
    return form;
}

static PlRow new_column(PlEncoder *e)
{
    PlRow form = PL_ZEROS(PlRow, e->system.num_columns + 2);
    form.data[++e->system.num_columns] = 1;
    return form;
}

/* `a + factor * b`. Its last coefficient is not zero, so a constant has length 1. */
static PlRow add_scaled(PlEncoder *e, PlRow a, int64_t factor, PlRow b)
{
    PlRow sum = PL_ZEROS(PlRow, PL_MAX(a.len, b.len));
    PL_EACH (c, sum)
        if (__builtin_mul_overflow(c < b.len ? b.data[c] : 0, factor, &sum.data[c]) ||
            __builtin_add_overflow(c < a.len ? a.data[c] : 0, sum.data[c], &sum.data[c]))
            return new_column(e);
    while (sum.len > 1 && !sum.data[sum.len - 1])
        sum.len--;
    return sum;
}

static PlRow plus(PlEncoder *e, PlRow a, int64_t offset)
{
    return add_scaled(e, a, offset, PL_INTS(1));
}

static PlRow times(PlEncoder *e, PlRow a, int64_t factor)
{
    return add_scaled(e, (PlRow){0}, factor, a);
}

PlRow pl_encode_difference(PlEncoder *encoder, PlRow a, PlRow b)
{
    return add_scaled(encoder, a, -1, b);
}

static PlCondition at_most(PlEncoder *e, PlRow a, PlRow b)
{
    return (PlCondition){pl_encode_difference(e, b, a), false};
}

static PlCondition less(PlEncoder *e, PlRow a, PlRow b)
{
    return at_most(e, plus(e, a, 1), b);
}

static PlCondition equal(PlEncoder *e, PlRow a, PlRow b)
{
    return (PlCondition){pl_encode_difference(e, b, a), true};
}

static void require(PlEncoder *e, PlCondition condition)
{
    PL_PUSH(e->system.all, condition);
}

void pl_require_equal(PlEncoder *encoder, PlRow a, PlRow b)
{
    require(encoder, equal(encoder, a, b));
}

void pl_require_less(PlEncoder *encoder, PlRow a, PlRow b)
{
    require(encoder, less(encoder, a, b));
}

static void require_any(PlEncoder *e, PlConditions choice)
{
    if (choice.len == 1)
        require(e, choice.data[0]);
    else
        PL_PUSH(e->system.choices, choice);
}

static PlRow quotient(PlEncoder *e, PlRow dividend, int64_t divisor)
{
    PL_EACH (i, e->quotients) {
        const PlQuotient *known = &e->quotients.data[i];
        if (known->divisor == divisor && PL_LIST_EQ(known->dividend, dividend))
            return known->form;
    }
    PlRow form = new_column(e), rest = add_scaled(e, dividend, -divisor, form);
    require(e, (PlCondition){rest, false});
    require(e, less(e, rest, constant(divisor)));
    PL_PUSH(e->quotients, (PlQuotient){dividend, form, divisor});
    return form;
}

static PlRow extremum(PlEncoder *e, PlRows candidates, bool is_max)
{
    if (candidates.len == 1)
        return candidates.data[0];
    PlRow form = new_column(e);
    PlConditions choice = {0};
    PL_EACH (i, candidates) {
        PlRow other = candidates.data[i];
        require(e, is_max ? at_most(e, other, form) : at_most(e, form, other));
        PL_PUSH(choice, equal(e, form, other));
    }
    require_any(e, choice);
    return form;
}

static PlRow combine(PlEncoder *e, PlExprKind kind, PlRow a, PlRow b)
{
    if (kind == PL_EXPR_ADD)
        return add_scaled(e, a, 1, b);
    if (kind == PL_EXPR_MUL && (a.len == 1 || b.len == 1))
        return a.len == 1 ? times(e, b, a.data[0]) : times(e, a, b.data[0]);
    if (b.len != 1 || b.data[0] < 1)
        return new_column(e);
    int64_t divisor = b.data[0];
    PlRow whole = quotient(e, kind == PL_EXPR_CEILDIV ? plus(e, a, divisor - 1) : a, divisor);
    return kind == PL_EXPR_MOD ? add_scaled(e, a, -divisor, whole) : whole;
}

/* Maps and sets */

static PlRow encode_expr(PlEncoder *e, PlExpr *expr, uint32_t num_dims, PlRows inputs)
{
    if (pl_expr_is_constant(expr))
        return constant(expr->value);
    if (pl_expr_is_input(expr))
        return inputs.data[pl_expr_input_index(expr, num_dims)];
    if (e->depth >= MAX_DEPTH || expr->size > MAX_EXPR_SIZE)
        return new_column(e);
    e->depth++;
    PlRow lhs = encode_expr(e, expr->lhs, num_dims, inputs);
    PlRow rhs = encode_expr(e, expr->rhs, num_dims, inputs);
    e->depth--;
    return combine(e, expr->kind, lhs, rhs);
}

static PlRows encode_results(PlEncoder *encoder, PlAttr *map, PlRows inputs)
{
    PlRows results = PL_ZEROS(PlRows, map->exprs.len);
    PL_EACH (i, results)
        results.data[i] = encode_expr(encoder, map->exprs.data[i], map->num_dims, inputs);
    return results;
}

static PlRows encode_applied(PlEncoder *e, PlApplied applied, int side)
{
    return encode_results(e, applied.map, pl_encode_values(e, applied.operands, side));
}

void pl_encode_set(PlEncoder *encoder, PlAttr *set, PlRows inputs)
{
    PlRows forms = encode_results(encoder, set, inputs);
    PL_EACH (i, forms)
        require(encoder, (PlCondition){forms.data[i], set->ints.data[i] != 0});
}

static void encode_complement(PlEncoder *e, PlApplied set, int side)
{
    PlRows forms = encode_applied(e, set, side);
    PlConditions choice = {0};
    PL_EACH (i, forms) {
        PL_PUSH(choice, less(e, forms.data[i], constant(0)));
        if (set.map->ints.data[i])
            PL_PUSH(choice, less(e, constant(0), forms.data[i]));
    }
    require_any(e, choice);
}

/* Definitions */

/* An induction variable's range; no maps unless it is a signed index. A step of 0 is unknown. */
static PlAffineRange range_of(const PlOp *loop, const PlValue *variable)
{
    if (pl_op_dialect(loop) == PL_DIALECT_AFFINE)
        return pl_affine_range(loop, variable->index);
    if (loop->kind == PL_SCF_FORALL || (loop->kind == PL_SCF_FOR && pl_scf_for_is_unsigned(loop)))
        return (PlAffineRange){0};
    uint32_t rank = pl_loop_variables(loop).len, at = variable->index;
    PlAttr *map = pl_symbol_map(pl_op_context(loop));
    PlAffineRange range = {{map, pl_op_operands_in(loop, (PlSpan){at, 1})},
                           {map, pl_op_operands_in(loop, (PlSpan){rank + at, 1})}};
    if (!pl_value_int(pl_op_operand(loop, (2 * rank) + at), &range.step))
        range.step = 0;
    return range;
}

static PlRow encode_variable(PlEncoder *e, PlAffineRange range, int side)
{
    if (!range.lower.map)
        return new_column(e);
    PlRows lower = encode_applied(e, range.lower, side);
    PlRows upper = encode_applied(e, range.upper, side);
    PlRow form = new_column(e);
    if (range.step > 1)
        form = add_scaled(e, extremum(e, lower, true), range.step, form);
    PL_EACH (i, lower)
        require(e, at_most(e, lower.data[i], form));
    PL_EACH (i, upper)
        require(e, less(e, form, upper.data[i]));
    return form;
}

static bool is_small(PlRow form)
{
    PL_EACH (c, form)
        if (pl_magnitude(form.data[c]) > (c ? max_wrapping_factor : max_wrapping_offset))
            return false;
    return true;
}

/* No form if it is not linear. */
static PlRow encode_arithmetic(PlEncoder *e, const PlOp *op, int side)
{
    PlRows in = pl_encode_values(e, pl_op_operands(op), side);
    bool is_product = op->kind == PL_ARITH_MULI;
    if (is_product && in.data[0].len > 1 && in.data[1].len > 1)
        return (PlRow){0};
    PlRow form = is_product
                     ? combine(e, PL_EXPR_MUL, in.data[0], in.data[1])
                     : add_scaled(e, in.data[0], op->kind == PL_ARITH_ADDI ? 1 : -1, in.data[1]);
    return is_small(form) || (pl_op_overflow(op) & PL_OVERFLOW_NSW) ? form : (PlRow){0};
}

/* No form if nothing is known of the value. */
static PlRow encode_definition(PlEncoder *e, const PlValue *value, int side)
{
    const PlOp *def = pl_value_def(value);
    if (!def) {
        const PlOp *loop = pl_block_parent(pl_value_block(value));
        return value->index < pl_loop_variables(loop).len
                   ? encode_variable(e, range_of(loop, value), side)
                   : (PlRow){0};
    }
    if (def->kind == PL_ARITH_ADDI || def->kind == PL_ARITH_SUBI || def->kind == PL_ARITH_MULI)
        return encode_arithmetic(e, def, side);
    if (def->kind < PL_AFFINE_APPLY || def->kind > PL_AFFINE_MAX ||
        (pl_affine_map(def, 0)->exprs.data[0]->is_semi_affine &&
         pl_value_is_fixed(value, e->scope)))
        return (PlRow){0};
    return extremum(e, encode_applied(e, pl_affine_applied(def, 0), side),
                    def->kind == PL_AFFINE_MAX);
}

PlRow pl_encode_value(PlEncoder *encoder, const PlValue *value, int side)
{
    PL_EACH (i, encoder->bindings) {
        const PlBinding *binding = &encoder->bindings.data[i];
        if (binding->value == value && binding->side != !side)
            return binding->form;
    }
    int64_t number;
    if (pl_value_int(value, &number))
        return constant(number);

    PlRow form = {0};
    if (value->type->kind == PL_TYPE_INDEX && encoder->depth < MAX_DEPTH &&
        encoder->bindings.len < MAX_BINDINGS) {
        encoder->depth++;
        form = encode_definition(encoder, value, side);
        encoder->depth--;
    }
    if (!form.len)
        form = new_column(encoder);
    PL_PUSH(encoder->bindings,
            (PlBinding){value, pl_value_is_fixed(value, encoder->scope) ? -1 : side, form});
    return form;
}

PlRows pl_encode_values(PlEncoder *encoder, PlValues values, int side)
{
    PlRows forms = PL_ZEROS(PlRows, values.len);
    PL_EACH (i, values)
        forms.data[i] = pl_encode_value(encoder, values.data[i], side);
    return forms;
}

/* Control flow and accesses */

static void encode_comparison(PlEncoder *e, const PlValue *condition, bool holds, int side)
{
    const PlOp *compare = pl_value_def_if(condition, PL_ARITH_CMPI);
    if (!compare || pl_op_operand_type(compare, 0)->kind != PL_TYPE_INDEX ||
        pl_op_predicate(compare) >= PL_CMPI_ULT)
        return;
    PlIntPredicate predicate = pl_op_predicate(compare);
    predicate = holds ? predicate : pl_predicate_inverse(predicate);
    PlRows in = pl_encode_values(e, pl_op_operands(compare), side);
    bool is_reversed = predicate >= PL_CMPI_SGT;
    PlRow a = in.data[is_reversed], b = in.data[!is_reversed];
    PlConditions choice = {0};
    if (predicate == PL_CMPI_EQ)
        PL_PUSH(choice, equal(e, a, b));
    else if (predicate == PL_CMPI_SLE || predicate == PL_CMPI_SGE)
        PL_PUSH(choice, at_most(e, a, b));
    else
        PL_PUSH(choice, less(e, a, b));
    if (predicate == PL_CMPI_NE)
        PL_PUSH(choice, less(e, b, a));
    require_any(e, choice);
}

void pl_encode_domain(PlEncoder *encoder, const PlOp *op, int side)
{
    for (const PlOp *around; (around = pl_op_parent(op)) && !pl_op_has(around, PL_ISOLATED);
         op = around) {
        bool is_first = op->block->region == pl_op_region(around, 0);
        if (around->kind == PL_AFFINE_IF && is_first)
            pl_encode_set(encoder, pl_affine_map(around, 0),
                          pl_encode_values(encoder, pl_op_operands(around), side));
        else if (around->kind == PL_AFFINE_IF)
            encode_complement(encoder, pl_affine_applied(around, 0), side);
        else if (around->kind == PL_SCF_IF)
            encode_comparison(encoder, pl_op_operand(around, 0), is_first, side);
        else
            pl_encode_values(encoder, pl_loop_variables(around), side);
    }
}

/* The subscripts of any element that an access with a map touches. */
static PlRows encode_element(PlEncoder *encoder, const PlAccess *access, int side)
{
    PlRows subscripts = encode_applied(encoder, (PlApplied){access->map, access->operands}, side);
    PL_EACH (i, access->extents) {
        if (access->extents.data[i] == 1)
            continue;
        PlRow lane = new_column(encoder);
        require(encoder, (PlCondition){lane, false});
        require(encoder, less(encoder, lane, constant(access->extents.data[i])));
        subscripts.data[i] = add_scaled(encoder, subscripts.data[i], 1, lane);
    }
    return subscripts;
}

/* The views that lead to `*memref`, last first, as far as their subscripts are linear in those of
 * their sources. `*memref` becomes the source of them all. */
static PlOps strip_views(const PlValue **memref)
{
    PlOps views = {0};
    for (PlOp *op; views.len < MAX_VIEWS && (op = pl_value_def(*memref));) {
        bool is_linear = op->kind == PL_MEMREF_SUBVIEW
                             ? !pl_count_dynamic(pl_op_attr(op, "static_strides")->ints)
                             : op->kind == PL_MEMREF_CAST || op->kind == PL_MEMREF_TRANSPOSE ||
                                   op->kind == PL_MEMREF_ASSUME_ALIGNMENT;
        if (!is_linear || pl_op_operand_type(op, 0)->kind != PL_TYPE_MEMREF)
            break;
        PL_PUSH(views, op);
        *memref = pl_op_operand(op, 0);
    }
    return views;
}

static PlRows through_view(PlEncoder *e, const PlOp *view, PlRows subscripts, int side)
{
    PlRows outer = PL_ZEROS(PlRows, pl_op_operand_type(view, 0)->shape.len);
    if (view->kind == PL_MEMREF_TRANSPOSE) {
        PlInts dims = pl_permuted_dims(pl_op_props(view)[0]);
        PL_EACH (i, dims)
            outer.data[dims.data[i]] = subscripts.data[i];
        return outer;
    }
    if (view->kind != PL_MEMREF_SUBVIEW)
        return subscripts;
    PlSlice slice = pl_op_slice(view);
    PL_EACH (i, outer) {
        PlMixed offset = slice.offsets.data[i];
        outer.data[i] = pl_mixed_is_known(offset) ? constant(offset.constant)
                                                  : pl_encode_value(e, offset.value, side);
    }
    PlInts kept;
    pl_subview_kept_dims(view, &kept);
    PL_EACH (i, kept) {
        PlRow *form = &outer.data[kept.data[i]];
        *form = add_scaled(e, *form, slice.strides.data[kept.data[i]].constant, subscripts.data[i]);
    }
    return outer;
}

/* Whether two memrefs give equal subscripts, and only those, to one element in all the scope. */
static bool share_subscripts(const PlEncoder *e, const PlValue *a, const PlValue *b)
{
    PlAttr *global = pl_global_name(a);
    return (global ? global == pl_global_name(b)
                   : a == b && (pl_base_is_fresh(a) || pl_value_is_fixed(a, e->scope))) &&
           (pl_memref_is_injective(a) || (e->trusts_strides && pl_argument_may_overlap_itself(a)));
}

void pl_require_same_element(PlEncoder *encoder, const PlAccess *a, const PlAccess *b)
{
    if (!a->map || !b->map)
        return;
    const PlValue *memrefs[] = {a->memref, b->memref};
    PlOps views[2] = {0};
    if (!share_subscripts(encoder, memrefs[0], memrefs[1])) {
        for (int side = 0; side < 2; side++)
            views[side] = strip_views(&memrefs[side]);
        if (!share_subscripts(encoder, memrefs[0], memrefs[1]))
            return;
    }
    PlRows elements[2];
    for (int side = 0; side < 2; side++) {
        elements[side] = encode_element(encoder, side ? b : a, side);
        PL_EACH (i, views[side])
            elements[side] = through_view(encoder, views[side].data[i], elements[side], side);
    }
    PL_EACH (i, elements[0])
        pl_require_equal(encoder, elements[0].data[i], elements[1].data[i]);
}
