/* Replacing a memref in its accesses. Every access is checked before the first is changed. */
#include "plumb/memref.h"
#include "plumb/text.h"
#include "transform/loop/edit.h"

#include <stdlib.h>

typedef struct Edit {
    PlOp *op;
    uint32_t operand;
} Edit;

typedef struct Plan {
    const PlMemRefReplacement *replacement;
    PlType *from, *to;
    /* (extra indices, extra operands, old indices) -> (new indices) */
    PlAttr *map;
    const bool *used;
    bool is_well_formed;
    PlValues extras;
    PlDominance *dominance;
    PL_LIST(Edit) edits;
    const PlOp *culprit;
} Plan;

static const char *description_fault(const PlMemRefReplacement *replacement)
{
    if (!replacement->from || !replacement->to == !replacement->new_type)
        return "it needs the old memref, and either the new one or a new type";
    if (replacement->new_type && (replacement->dominator || replacement->post_dominator))
        return "a new type is for all uses, and allows no filter";
    PlType *from = replacement->from->type, *to = replacement->new_type ?: replacement->to->type;
    if (from->kind != PL_TYPE_MEMREF || to->kind != PL_TYPE_MEMREF || from->element != to->element)
        return pl_scratch_format("%s and %s are not ranked memrefs of one element type",
                                 pl_type_text(from), pl_type_text(to));
    PlAttr *map = replacement->index_map;
    if (map && (map->kind != PL_ATTR_AFFINE_MAP || map->num_symbols))
        return "the index map must be an affine map without symbols";
    uint32_t inputs = replacement->extra_operands.len + from->shape.len;
    if (map && map->num_dims != inputs)
        return pl_scratch_format("the index map needs %u inputs, has %u", inputs, map->num_dims);
    uint32_t indices = replacement->extra_indices.len + (map ? map->exprs.len : inputs);
    if (indices != to->shape.len)
        return pl_scratch_format("%s needs %u indices, gets %u", pl_type_text(to), to->shape.len,
                                 indices);
    return NULL;
}

static PlExprs dims_from(PlContext *ctx, uint32_t start, uint32_t count)
{
    PlExprs dims = PL_ZEROS(PlExprs, count);
    PL_EACH (i, dims)
        dims.data[i] = pl_expr_dim(ctx, start + i);
    return dims;
}

static PlAttr *whole_map(const Plan *plan)
{
    PlContext *ctx = plan->from->ctx;
    PlAttr *map = plan->replacement->index_map;
    uint32_t leading = plan->replacement->extra_indices.len;
    uint32_t inputs = plan->extras.len + plan->from->shape.len;
    if (!map || !leading)
        return map ?: pl_identity_map(ctx, inputs);
    PlExprs results = dims_from(ctx, 0, leading);
    PL_EXTEND(results,
              pl_system_replace(map, dims_from(ctx, leading, map->num_dims), inputs, 0)->exprs);
    return pl_map_attr(ctx, inputs, 0, results);
}

/* Accesses to several elements */

static const bool *inputs_of(const Plan *plan, PlExpr *expr)
{
    bool *used =
        PL_SCRATCH(bool, plan->map->num_dims + plan->from->shape.len + plan->to->shape.len);
    pl_expr_mark_inputs(pl_expr_simplify(expr), plan->map->num_dims, used);
    return used;
}

/* A dynamic size is the symbol that is numbered by its distance from the last dimension. */
static PlExpr *row_major_position(PlType *type, PlExprs indices)
{
    PlExpr *position = pl_expr_constant(type->ctx, 0), *stride = pl_expr_constant(type->ctx, 1);
    for (uint32_t i = indices.len; i-- > 0;) {
        int64_t size = type->shape.data[i];
        position = pl_expr_add(position, pl_expr_mul(indices.data[i], stride));
        stride =
            pl_expr_mul(stride, size == PL_DYNAMIC ? pl_expr_symbol(type->ctx, indices.len - 1 - i)
                                                   : pl_expr_constant(type->ctx, size));
    }
    return position;
}

static bool keeps_row_major_order(const Plan *plan)
{
    PlExprs old = dims_from(plan->from->ctx, plan->extras.len, plan->from->shape.len);
    const bool *used = inputs_of(plan, pl_expr_sub(row_major_position(plan->to, plan->map->exprs),
                                                   row_major_position(plan->from, old)));
    PL_EACH (i, old)
        if (used[plan->extras.len + i])
            return false;
    return true;
}

/* Whether a step along an old dimension is one step along the new one as far from the end. */
static bool keeps_dimension(const Plan *plan, uint32_t from_end)
{
    uint32_t input = plan->map->num_dims - from_end;
    PlExprs results = plan->map->exprs;
    PL_EACH (i, results) {
        PlExpr *rest = results.data[i];
        if (results.len - i == from_end)
            rest = pl_expr_sub(rest, pl_expr_dim(rest->ctx, input));
        if (inputs_of(plan, rest)[input])
            return false;
    }
    return true;
}

static bool has_contiguous_rows(PlType *type)
{
    PlInts strides;
    int64_t offset;
    return pl_memref_strides(type, &strides, &offset) && strides.data[strides.len - 1] == 1;
}

static bool keeps_neighbours(const Plan *plan, const PlSubscripts *subscripts)
{
    PlInts extents = subscripts->extents;
    if (subscripts->is_flat)
        return keeps_row_major_order(plan);
    if (!extents.len)
        return true;
    if (extents.len > PL_MIN(plan->from->shape.len, plan->to->shape.len) ||
        !has_contiguous_rows(plan->to))
        return false;
    PL_EACH (i, extents)
        if (extents.data[i] != 1 && !keeps_dimension(plan, extents.len - i))
            return false;
    return true;
}

/* Planning */

static PlApplied new_subscripts(const Plan *plan, const PlOp *op, const PlSubscripts *old)
{
    PlContext *ctx = plan->from->ctx;
    PlApplied applied = {plan->map, {0}};
    PL_EXTEND(applied.operands, plan->extras);
    PL_EXTEND(applied.operands, pl_op_operands_in(op, old->operands));
    if (!old->map)
        return applied;
    uint32_t num_dims = plan->extras.len + old->map->num_dims;
    PlExprs inputs = dims_from(ctx, 0, plan->extras.len);
    PlExprs shifted = dims_from(ctx, plan->extras.len, old->map->num_dims);
    PL_EACH (i, old->map->exprs)
        PL_PUSH(inputs, pl_expr_replace(old->map->exprs.data[i], shifted, (PlExprs){0}));
    applied.map = pl_system_replace(plan->map, inputs, num_dims, old->map->num_symbols);
    return applied;
}

static bool is_affine(const Plan *plan, const PlOp *op, const PlSubscripts *old)
{
    const PlRegion *scope = pl_affine_scope(op->block);
    PL_EACH (i, plan->extras)
        if (old->map && plan->used[i] && !pl_affine_is_dim(plan->extras.data[i], scope, NULL))
            return false;
    return plan->is_well_formed ||
           pl_affine_is_well_formed(pl_affine_compose(new_subscripts(plan, op, old)).map);
}

static bool only_frees(const PlOp *op)
{
    return pl_op_own_effects(op) == PL_FREES;
}

static const char *plan_use(Plan *plan, const PlUse *use)
{
    const PlMemRefReplacement *replacement = plan->replacement;
    PlOp *op = use->op;
    PlSubscripts old;
    plan->culprit = op;
    if (!pl_op_subscripts(use, &old))
        return replacement->new_type || only_frees(op) ? NULL
                                                       : "it is used without being dereferenced";
    if (old.map && !op->info->def->set_subscripts)
        return "the op has no hook to change its subscripts";
    if (replacement->to && !pl_value_is_available(plan->dominance, replacement->to, op))
        return "the new memref does not dominate this access";
    PL_EACH (i, plan->extras)
        if (!pl_value_is_available(plan->dominance, plan->extras.data[i], op))
            return "an extra index or operand does not dominate this access";
    if (!keeps_neighbours(plan, &old))
        return "the elements of this access would no longer be neighbours";
    if (!is_affine(plan, op, &old))
        return "the new subscripts would not be affine in dimensions and symbols";
    PL_PUSH(plan->edits, (Edit){op, pl_use_index(use)});
    return NULL;
}

typedef PL_LIST(const PlUse *) Uses;

static void add_uses_of(Uses *uses, const PlValue *memref, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_op_operand(op, i) == memref)
            PL_PUSH(*uses, &op->operands[i]);
}

static Uses uses_in_range(const Plan *plan)
{
    const PlValue *memref = plan->replacement->from;
    const PlOp *first = plan->replacement->dominator, *last = plan->replacement->post_dominator;
    Uses uses = {0};
    if (first && last && first->block && first->block == last->block) {
        if (first != last && pl_op_is_before(last, first))
            return uses;
        for (const PlOp *outer = first; outer != last->next; outer = outer->next)
            for (const PlOp *op = outer; op; op = pl_op_next_nested(op, outer))
                add_uses_of(&uses, memref, op);
        return uses;
    }
    PL_EACH_USE (use, memref)
        if ((!first || pl_op_dominates(plan->dominance, first, use->op)) &&
            (!last || pl_op_post_dominates(plan->dominance, last, use->op)))
            PL_PUSH(uses, use);
    return uses;
}

static const char *make_plan(Plan *plan, const PlMemRefReplacement *replacement)
{
    *plan = (Plan){replacement};
    const char *fault = description_fault(replacement);
    if (fault)
        return fault;
    PL_EXTEND(plan->extras, replacement->extra_indices);
    PL_EXTEND(plan->extras, replacement->extra_operands);
    PL_EACH (i, plan->extras)
        if (!plan->extras.data[i] || plan->extras.data[i]->type->kind != PL_TYPE_INDEX)
            return "extra indices and operands must be of type index";
    plan->from = replacement->from->type;
    plan->to = replacement->new_type ?: replacement->to->type;
    plan->map = whole_map(plan);
    plan->used = pl_system_used_inputs(plan->map);
    plan->is_well_formed = pl_affine_is_well_formed(plan->map);
    plan->dominance = replacement->dominance ?: pl_dominance_create();
    Uses uses = uses_in_range(plan);
    for (uint32_t i = 0; i < uses.len && !fault; i++)
        fault = plan_use(plan, uses.data[i]);
    if (!replacement->dominance)
        pl_dominance_destroy(plan->dominance);
    return fault;
}

const char *pl_memref_replacement_fault(const PlMemRefReplacement *replacement, const PlOp **user)
{
    Plan plan;
    const char *fault = make_plan(&plan, replacement);
    if (user)
        *user = fault ? plan.culprit : NULL;
    return fault;
}

/* Editing */

static PlValues build_indices(PlOp *op, PlApplied subscripts)
{
    PlOp *parent = pl_op_parent(op);
    PlBuilder builder = pl_builder_before(pl_op_has(parent, PL_QUALIFIES_BODY) ? parent : op);
    PlValues inputs = subscripts.operands, indices = PL_ZEROS(PlValues, subscripts.map->exprs.len);
    PL_EACH (i, indices) {
        PlExpr *expr = subscripts.map->exprs.data[i];
        PlApplied index = {pl_map_attr(builder.ctx, inputs.len, 0, PL_EXPRS(expr)), inputs};
        indices.data[i] = expr->kind == PL_EXPR_DIM
                              ? inputs.data[expr->value]
                              : pl_build_extremum(&builder, PL_AFFINE_APPLY, index);
    }
    return indices;
}

static void set_indices(PlOp *op, PlSpan span, PlValues indices)
{
    PlFields fields = op->info->fields[PL_FIELD_OPERAND];
    for (uint32_t i = 0; op->info->segments && i < fields.len; i++) {
        PlSpan group = pl_op_field_span(op, &fields.data[i]);
        if (fields.data[i].arity == PL_VARIADIC && group.start == span.start &&
            group.len == span.len) {
            pl_op_set_field(op, &fields.data[i], indices);
            return;
        }
    }
    uint32_t end = span.start + span.len;
    PlValues operands = pl_op_operands_in(op, (PlSpan){0, span.start});
    PL_EXTEND(operands, indices);
    PL_EXTEND(operands, pl_op_operands_in(op, (PlSpan){end, op->num_operands - end}));
    pl_op_set_operands(op, operands);
}

static void apply_edit(const Plan *plan, const Edit *edit)
{
    PL_SCRATCH_SCOPE;
    PlOp *op = edit->op;
    PlSubscripts old;
    pl_op_subscripts(&op->operands[edit->operand], &old);
    PlApplied subscripts = new_subscripts(plan, op, &old);
    if (old.map) {
        subscripts = pl_affine_compose(subscripts);
        op->info->def->set_subscripts(op, edit->operand, subscripts.map, subscripts.operands);
    } else {
        set_indices(op, old.operands, build_indices(op, subscripts));
    }
    if (plan->replacement->to)
        pl_op_set_operand(op, edit->operand, plan->replacement->to);
    if (pl_op_attr(op, "alignment"))
        pl_op_set_attr(op, "alignment", NULL);
}

/* Editing a memref's subscripts shifts the operands after them, so an op's last goes first. */
static int compare_edits(const void *left, const void *right)
{
    const Edit *a = left, *b = right;
    if (a->op != b->op)
        return a->op->id < b->op->id ? -1 : 1;
    return a->operand > b->operand ? -1 : 1;
}

PlStatus pl_replace_memref(const PlMemRefReplacement *replacement)
{
    PL_SCRATCH_SCOPE;
    Plan plan;
    const char *fault = make_plan(&plan, replacement);
    const PlValue *named = replacement->from ?: replacement->to;
    if (fault)
        return !named ? PL_FAILED
                      : pl_error(named->type->ctx,
                                 plan.culprit ? plan.culprit->loc : pl_value_loc(named),
                                 "cannot replace the memref: %s", fault);
    if (plan.edits.len > 1)
        qsort(plan.edits.data, plan.edits.len, sizeof(Edit), compare_edits);
    PL_EACH (i, plan.edits)
        apply_edit(&plan, &plan.edits.data[i]);
    if (replacement->new_type)
        pl_value_set_type(replacement->from, replacement->new_type);
    return PL_OK;
}
