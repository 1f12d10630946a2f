/* Collects the constants, globals and parameters of a pair of functions. */
#include "check/plan.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "exec/globals.h"
#include "exec/reach.h"
#include "plumb/affine.h"
#include "plumb/alias.h"

enum { ELEMENTS_TAKEN = 32, RANK_OF_UNRANKED = 3 };

typedef struct Survey {
    PlPlan *plan;
    PlSymbols *symbols;
    /* Attributes and ops. */
    PlMap seen;
} Survey;

static bool is_new(Survey *survey, const void *item)
{
    bool is_known = !item || pl_map_get(&survey->seen, item);
    if (!is_known)
        pl_map_set(&survey->seen, item, item);
    return !is_known;
}

/* Constants */

static void add_constants(Survey *survey, PlAttr *attr);

static void add_integers(Survey *survey, PlInts values)
{
    PL_EACH (i, values)
        if (values.data[i] != PL_DYNAMIC && i < ELEMENTS_TAKEN)
            add_constants(survey, pl_index_attr(survey->plan->ctx, values.data[i]));
}

static void add_expr_constants(Survey *survey, PlExpr *expr)
{
    for (; expr->lhs && is_new(survey, expr); expr = expr->lhs)
        add_expr_constants(survey, expr->rhs);
    if (pl_expr_is_constant(expr))
        add_integers(survey, PL_INTS(expr->value));
}

static void add_constants(Survey *survey, PlAttr *attr)
{
    if (!is_new(survey, attr))
        return;
    if (attr->kind == PL_ATTR_INT && attr->bits.width > 1)
        PL_PUSH(survey->plan->integers, attr);
    if (attr->kind == PL_ATTR_FLOAT)
        PL_PUSH(survey->plan->floats, attr);
    if (attr->kind == PL_ATTR_DENSE_ARRAY && attr->type->kind != PL_TYPE_FLOAT)
        add_integers(survey, attr->ints);
    if (attr->kind == PL_ATTR_DENSE)
        for (int64_t i = 0; i < PL_MIN(pl_shape_count(attr->type->shape), ELEMENTS_TAKEN); i++)
            add_constants(survey, pl_dense_element(attr, i));
    PL_EACH (i, attr->exprs)
        add_expr_constants(survey, attr->exprs.data[i]);
    PL_EACH (i, attr->items)
        add_constants(survey, attr->items.data[i]);
}

static bool promises_alignment(const PlOp *op)
{
    if (op->kind == PL_MEMREF_ASSUME_ALIGNMENT || op->kind == PL_LLVM_INTR_ASSUME)
        return true;
    PlAttr *dicts = pl_op_has(op, PL_FUNCTION) ? pl_op_attr(op, "arg_attrs") : NULL;
    for (uint32_t i = 0; dicts && i < dicts->items.len; i++)
        if (pl_dict_find(dicts->items.data[i], pl_str("llvm.align")))
            return true;
    return op->info->effects & (PL_READS | PL_WRITES) && pl_op_dialect(op) != PL_DIALECT_LLVM &&
           pl_op_attr(op, "alignment");
}

static void keep_operands_apart(PlPlan *plan, const PlOp *op)
{
    const PlBlock *entry = pl_op_body(plan->functions[PL_BEFORE], 0);
    for (uint32_t i = 0; i < op->num_operands; i++) {
        const PlValue *a = pl_memref_base(pl_op_operand(op, i));
        for (uint32_t j = 0; a->owner == entry && j < i; j++) {
            const PlValue *b = pl_memref_base(pl_op_operand(op, j));
            if (a != b && b->owner == entry) {
                PL_PUSH(plan->parameters.data[PL_MAX(a->index, b->index)].kept_from,
                        PL_MIN(a->index, b->index));
                plan->keeps_pairs_apart = true;
            }
        }
    }
}

static void survey_op(Survey *survey, const PlOp *op, int side)
{
    survey->plan->num_ops++;
    survey->plan->reads_addresses |=
        side == PL_BEFORE &&
        (op->kind == PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX || op->kind == PL_LLVM_PTRTOINT);
    survey->plan->has_externals |= pl_op_has(op, PL_FUNCTION) && !pl_op_body(op, 0);
    if ((op->kind == PL_MEMREF_GLOBAL || op->kind == PL_LLVM_MLIR_GLOBAL) &&
        !pl_op_attr(op, "constant")) {
        survey->plan->has_state = true;
        survey->plan->has_opaque_state |= !pl_mutable_global_type(op);
    }
    if (side == PL_BEFORE && (op->kind == PL_MEMREF_COPY || op->kind == PL_MEMREF_DISTINCT_OBJECTS))
        keep_operands_apart(survey->plan, op);
    survey->plan->needs_alignment |= side == PL_BEFORE && promises_alignment(op);
    for (uint32_t i = 0; i < op->num_props; i++)
        add_constants(survey, pl_op_props(op)[i]);
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_type_is_ranked(pl_op_result_type(op, i)))
            add_integers(survey, pl_op_result_type(op, i)->shape);
}

/* Globals */

static bool is_public_global(const PlOp *global)
{
    return global->kind == PL_MEMREF_GLOBAL
               ? !pl_symbol_is_private(global)
               : pl_op_attr(global, "linkage")->value == PL_LINKAGE_EXTERNAL;
}

static void add_global(Survey *survey, PlStr name)
{
    PlPlan *plan = survey->plan;
    const PlOp *before =
        pl_symbols_find(survey->symbols, pl_op_parent(plan->functions[PL_BEFORE]), name);
    const PlOp *after =
        pl_symbols_find(survey->symbols, pl_op_parent(plan->functions[PL_AFTER]), name);
    PlType *type = pl_mutable_global_type(before), *later = pl_mutable_global_type(after);
    if (!type || !is_new(survey, before))
        return;
    if (later && (before->kind != after->kind || type == later))
        PL_PUSH(plan->globals, (PlGlobal){name, before->kind == PL_MEMREF_GLOBAL ? type : later});
    else if (is_public_global(before))
        plan->lost_global = before;
}

/* Parameters */

const PlOp *pl_plan_source(const PlPlan *plan)
{
    for (int side = PL_BEFORE; side < PL_SIDES; side++)
        if (plan->functions[side]->kind != PL_LLVM_FUNC &&
            pl_op_function_type(plan->functions[side]) == plan->type)
            return plan->functions[side];
    return NULL;
}

static void settle_rank(PlParameter *parameter, const PlValue *argument)
{
    for (const PlUse *use = argument ? argument->uses : NULL; use; use = use->next) {
        if (use->op->kind == PL_MEMREF_CAST) {
            parameter->shape = pl_op_result_type(use->op, 0)->shape;
            return;
        }
    }
    parameter->has_any_rank = true;
    for (int dim = 0; dim < RANK_OF_UNRANKED; dim++)
        PL_PUSH(parameter->shape, PL_DYNAMIC);
}

bool pl_has_apart_argument(const PlOp *function)
{
    PlValues arguments = pl_op_body(function, 0)->args;
    PL_EACH (i, arguments)
        if (pl_argument_is_apart(arguments.data[i]))
            return true;
    return false;
}

static void add_parameters(Survey *survey)
{
    PlPlan *plan = survey->plan;
    const PlOp *source = pl_plan_source(plan), *before = plan->functions[PL_BEFORE];
    /* A lowered function's pointers cannot be told apart, so a promise about one counts for all. */
    bool are_all_apart = source != before && pl_has_apart_argument(before);
    PL_EACH (i, plan->type->inputs) {
        const PlValue *argument = source ? pl_block_arg(pl_op_body(source, 0), i) : NULL;
        PlParameter parameter = {plan->type->inputs.data[i]};
        parameter.is_tensor =
            i < plan->declared->inputs.len && pl_type_is_tensor(plan->declared->inputs.data[i]);
        parameter.is_apart = parameter.is_tensor || are_all_apart ||
                             (source == before && pl_argument_is_apart(argument));
        if (parameter.type->kind == PL_TYPE_MEMREF)
            parameter.shape = parameter.type->shape;
        if (parameter.type->kind == PL_TYPE_UNRANKED_MEMREF)
            settle_rank(&parameter, argument);
        add_integers(survey, parameter.shape);
        PL_PUSH(plan->parameters, parameter);
    }
}

bool pl_plan_may_share(const PlPlan *plan, uint32_t host, uint32_t guest)
{
    const PlParameter *a = &plan->parameters.data[host], *b = &plan->parameters.data[guest];
    PL_EACH (i, b->kept_from)
        if (b->kept_from.data[i] == host)
            return false;
    return pl_type_is_memref(a->type) && pl_type_is_memref(b->type) && !a->is_apart &&
           !b->is_apart && !(a->pin && a->pin->values) && !(b->pin && b->pin->values) &&
           a->type->element == b->type->element && a->type->space == b->type->space;
}

uint64_t pl_plan_count_sharing(const PlPlan *plan)
{
    uint64_t pairs = 0;
    PL_EACH (guest, plan->parameters)
        for (uint32_t host = 0; host < guest; host++)
            pairs += pl_plan_may_share(plan, host, guest);
    return pairs;
}

void pl_plan_survey(PlPlan *plan, PlSymbols *symbols)
{
    Survey survey = {plan, symbols};
    add_parameters(&survey);
    for (int side = PL_BEFORE; side < PL_SIDES; side++) {
        PlOp *function = plan->functions[side];
        PlOps reached = pl_reachable(pl_op_parent(function), symbols, (PlOps){&function, 1});
        plan->reached[side] = reached;
        PL_EACH (i, reached) {
            add_global(&survey, pl_symbol_name(reached.data[i]));
            for (const PlOp *op = reached.data[i]; op; op = pl_op_next_nested(op, reached.data[i]))
                survey_op(&survey, op, side);
        }
    }
    pl_map_free(&survey.seen);
}
