/* Whether two memrefs can share memory. */
#include "analysis/alias.h"

#include "dialect/func/function_like.h"
#include "dialect/memref/memref.h"
#include "plumb/affine.h"

#include <isl/ctx.h>
#include <stdlib.h>

PlAliases *pl_aliases_create(const PlCallEffects *calls)
{
    PlAliases *aliases = pl_alloc(1, sizeof *aliases);
    aliases->calls = calls;
    return aliases;
}

void pl_aliases_destroy(PlAliases *aliases)
{
    if (!aliases)
        return;
    pl_vec_free(&aliases->escapes);
    isl_ctx_free(aliases->isl);
    free(aliases);
}

/* The effects that the signature states for an operand or a result. */
static uint32_t stated_effects(const PlOp *op, PlFieldKind kind, uint32_t index)
{
    PlFields fields = op->info->fields[kind];
    for (uint32_t i = 0; op->info->effects && i < fields.len; i++) {
        PlSpan span = fields.data[i].effects ? pl_op_field_span(op, &fields.data[i]) : (PlSpan){0};
        if (index - span.start < span.len)
            return fields.data[i].effects;
    }
    return 0;
}

/* What `value` is directly a view of, or NULL. Several viewed operands pair up with the results. */
static PlValue *viewed_by(const PlValue *value)
{
    const PlOp *op = pl_value_def(value);
    if (!op || !(op->info->effects & PL_VIEWS))
        return NULL;
    PlFields fields = op->info->fields[PL_FIELD_OPERAND];
    uint32_t i = 0;
    while (i < fields.len && !(fields.data[i].effects & PL_VIEWS))
        i++;
    PlSpan span = i < fields.len ? pl_op_field_span(op, &fields.data[i]) : (PlSpan){0};
    uint32_t within = span.len == 1 ? 0 : value->index;
    return within < span.len ? pl_op_operand(op, span.start + within) : NULL;
}

/* A view further than this from its buffer has an unknown one. That bounds the cost of a question,
 * also where views form a cycle in unreachable code. */
enum { MAX_VIEW_CHAIN = 64 };

/* What the views that lead to a memref say. */
typedef struct Origin {
    const PlValue *memref, *base;
    /* The nearest that is a result of memref.distinct_objects, or NULL. */
    const PlValue *distinct;
    /* Only memref.view moves the pointer that offsets count from. */
    bool moves_pointer;
    bool may_leave_base;
} Origin;

static Origin origin_of(const PlValue *memref)
{
    Origin origin = {memref, memref};
    const PlValue *source;
    for (int steps = 0; steps < MAX_VIEW_CHAIN && (source = viewed_by(origin.base)); steps++) {
        PlOpKind kind = pl_value_def(origin.base)->kind;
        if (kind == PL_MEMREF_DISTINCT_OBJECTS && !origin.distinct)
            origin.distinct = origin.base;
        origin.moves_pointer |= kind == PL_MEMREF_VIEW;
        origin.may_leave_base |=
            kind == PL_MEMREF_REINTERPRET_CAST || kind == PL_MEMREF_EXTRACT_STRIDED_METADATA;
        origin.base = source;
    }
    return origin;
}

PlValue *pl_memref_base(const PlValue *memref)
{
    return (PlValue *)origin_of(memref).base;
}

PlAttr *pl_global_name(const PlValue *base)
{
    const PlOp *get = pl_value_def_if(base, PL_MEMREF_GET_GLOBAL);
    return get ? pl_op_props(get)[0] : NULL;
}

bool pl_base_is_fresh(const PlValue *base)
{
    const PlOp *op = pl_value_def(base);
    return op && (stated_effects(op, PL_FIELD_RESULT, base->index) & PL_ALLOCATES);
}

bool pl_is_function_argument(const PlValue *value)
{
    const PlBlock *block = pl_value_block(value);
    return value->is_argument && pl_block_is_entry(block) &&
           pl_op_has(pl_block_parent(block), PL_FUNCTION);
}

static bool has_attribute(const PlValue *argument, const char *name)
{
    const PlOp *function = pl_block_parent(pl_value_block(argument));
    return pl_dict_find(pl_function_arg_attrs(function, argument->index), pl_str(name));
}

bool pl_argument_is_noalias(const PlValue *argument)
{
    return has_attribute(argument, "llvm.noalias");
}

bool pl_argument_is_apart(const PlValue *argument)
{
    return pl_context_settings(argument->type->ctx)->assume_no_overlap ||
           pl_argument_is_noalias(argument);
}

/* Whether the op that has this use does nothing with the memref but look at it or view it. */
static bool is_contained_use(const PlAliases *aliases, const PlUse *use)
{
    const PlOp *op = use->op;
    const PlCallee *callee = pl_callee_of(aliases->calls, op);
    if (callee)
        return !callee->args[pl_use_index(use)].escapes;
    return op->kind == PL_MEMREF_DIM || op->kind == PL_MEMREF_RANK ||
           stated_effects(op, PL_FIELD_OPERAND, pl_use_index(use));
}

static bool find_escape(const PlAliases *aliases, const PlValue *base)
{
    typedef struct {
        const PlValue *value;
        int depth;
    } View;

    PL_AUTO_VEC PL_VEC(View) pending = {0};
    PL_VEC_PUSH(pending, (View){base, 0});
    while (pending.len) {
        View view = PL_VEC_POP(pending);
        PL_EACH_USE (use, view.value) {
            if (!is_contained_use(aliases, use) || view.depth == MAX_VIEW_CHAIN)
                return true;
            if (!(stated_effects(use->op, PL_FIELD_OPERAND, pl_use_index(use)) & PL_VIEWS))
                continue;
            for (uint32_t i = 0; i < use->op->num_results; i++) {
                const PlValue *result = pl_op_result(use->op, i);
                if (!pl_type_is_int_or_index(result->type) && viewed_by(result) == view.value)
                    PL_VEC_PUSH(pending, (View){result, view.depth + 1});
            }
        }
    }
    return false;
}

bool pl_base_escapes(PlAliases *aliases, const PlValue *base)
{
    if (!PL_VEC_AT(aliases->escapes, base->id))
        aliases->escapes.items[base->id] = 1 + find_escape(aliases, base);
    return aliases->escapes.items[base->id] == 2;
}

bool pl_memref_is_local(PlAliases *aliases, const PlValue *memref)
{
    const PlValue *base = pl_memref_base(memref);
    return pl_base_is_fresh(base) && !pl_base_escapes(aliases, base);
}

/* The elements [low, high) from the base's pointer, if they are known. */
static bool static_footprint(const Origin *origin, int64_t *low, int64_t *high)
{
    PlType *type = origin->memref->type;
    PlInts strides;
    if (origin->moves_pointer || type->kind != PL_TYPE_MEMREF ||
        !pl_memref_strides(type, &strides, low))
        return false;
    *high = pl_size_add(*low, 1);
    PL_EACH (i, strides) {
        int64_t reach = pl_size_mul(pl_size_add(type->shape.data[i], -1), strides.data[i]);
        int64_t *end = reach < 0 ? low : high;
        *end = pl_size_add(*end, reach);
    }
    return *low != PL_DYNAMIC && *high != PL_DYNAMIC;
}

static bool have_separate_footprints(const Origin *a, const Origin *b)
{
    PL_SCRATCH_SCOPE;
    int64_t a_low, a_high, b_low, b_high;
    return a->memref->type->element == b->memref->type->element &&
           static_footprint(a, &a_low, &a_high) && static_footprint(b, &b_low, &b_high) &&
           (a_high <= b_low || b_high <= a_low);
}

bool pl_access_may_leave_base(const PlAccess *access)
{
    return origin_of(access->memref).may_leave_base || (access->effects & PL_VIEWS);
}

/* Whether `base` is apart from the different base `other` for a reason of its own. */
static bool stands_apart(PlAliases *aliases, const PlValue *base, const PlValue *other)
{
    bool is_named =
        pl_base_is_fresh(other) || pl_is_function_argument(other) || pl_global_name(other);
    if (pl_base_is_fresh(base))
        return is_named || !pl_base_escapes(aliases, base);
    if (!is_named || !pl_is_function_argument(base))
        return false;
    return pl_is_function_argument(other) ? pl_argument_is_apart(base)
                                          : pl_argument_is_noalias(base);
}

PlAlias pl_memrefs_alias(PlAliases *aliases, const PlValue *a, const PlValue *b)
{
    if (!a || !b)
        return (a || b) && pl_memref_is_local(aliases, a ?: b) ? PL_APART : PL_MAY_ALIAS;
    if (a == b)
        return PL_MUST_ALIAS;
    Origin x = origin_of(a), y = origin_of(b);
    if (x.distinct && y.distinct && x.distinct != y.distinct &&
        x.distinct->owner == y.distinct->owner)
        return PL_APART;

    const PlValue *left = x.base, *right = y.base;
    PlAttr *left_global = pl_global_name(left), *right_global = pl_global_name(right);
    if (left == right || (left_global && left_global == right_global))
        return have_separate_footprints(&x, &y) ? PL_APART : PL_MAY_ALIAS;
    if (left_global && right_global)
        return PL_APART;
    if (stands_apart(aliases, left, right) || stands_apart(aliases, right, left))
        return PL_APART;
    if (!(left_global || pl_is_function_argument(left)) ||
        !(right_global || pl_is_function_argument(right)))
        return PL_MAY_ALIAS;
    return aliases->are_arguments_apart ? PL_APART : PL_APART_IF_ARGS_ARE;
}

bool pl_assume_arguments_apart(PlAliases *aliases)
{
    if (aliases->grant_apart)
        aliases->are_arguments_apart = aliases->grant_apart(aliases, aliases->grant_data);
    aliases->grant_apart = NULL;
    return aliases->are_arguments_apart;
}

/* Taken from the smallest up, each stride must step over all that the smaller ones reach. */
static bool has_injective_layout(PlType *type)
{
    PlInts strides;
    int64_t offset, reach = 0;
    if (type->kind != PL_TYPE_MEMREF)
        return false;
    if (!type->layout)
        return true;
    if (!pl_memref_strides(type, &strides, &offset))
        return false;
    for (bool *done = PL_SCRATCH(bool, strides.len);;) {
        uint32_t least = strides.len;
        PL_EACH (i, strides) {
            if (done[i] || type->shape.data[i] == 1)
                continue;
            if (strides.data[i] == PL_DYNAMIC)
                return false;
            if (least == strides.len || llabs(strides.data[i]) < llabs(strides.data[least]))
                least = i;
        }
        if (least == strides.len)
            return true;
        int64_t stride = llabs(strides.data[least]);
        if (reach == PL_DYNAMIC || stride <= reach)
            return false;
        reach = pl_size_add(reach, pl_size_mul(pl_size_add(type->shape.data[least], -1), stride));
        done[least] = true;
    }
}

static bool keeps_elements_distinct(const PlOp *view)
{
    if (view->kind != PL_MEMREF_SUBVIEW)
        return view->kind == PL_MEMREF_CAST || view->kind == PL_MEMREF_TRANSPOSE ||
               view->kind == PL_MEMREF_EXPAND_SHAPE || view->kind == PL_MEMREF_COLLAPSE_SHAPE ||
               view->kind == PL_MEMREF_ASSUME_ALIGNMENT || view->kind == PL_MEMREF_DISTINCT_OBJECTS;
    PlInts steps = pl_op_attr(view, "static_strides")->ints;
    PL_EACH (i, steps)
        if (steps.data[i] == 0 || steps.data[i] == PL_DYNAMIC)
            return false;
    return true;
}

bool pl_memref_is_injective(const PlValue *memref)
{
    PL_SCRATCH_SCOPE;
    for (const PlValue *base = pl_memref_base(memref);; memref = viewed_by(memref)) {
        if (has_injective_layout(memref->type) ||
            (pl_is_function_argument(memref) && has_attribute(memref, PL_INJECTIVE)))
            return true;
        if (memref == base || !keeps_elements_distinct(pl_value_def(memref)))
            return false;
    }
}

bool pl_argument_may_overlap_itself(const PlValue *memref)
{
    PL_SCRATCH_SCOPE;
    PlInts strides;
    return pl_is_function_argument(memref) && memref->type->kind == PL_TYPE_MEMREF &&
           !pl_memref_is_injective(memref) &&
           pl_memref_strides(memref->type, &strides, &(int64_t){0}) && pl_count_dynamic(strides);
}
