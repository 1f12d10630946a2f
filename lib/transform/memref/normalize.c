/* --normalize-memrefs: folds layouts into subscripts, leaving memrefs with the identity layout.
 *
 * Memrefs that are passed to one another form a group, which changes as a whole or not at all. An
 * op that only passes memrefs on, such as a function or a loop, is one member for each type. */
#include "dialect/memref/memref.h"
#include "dialect/memref/storage.h"
#include "plumb/memref.h"
#include "plumb/symbol.h"
#include "plumb/text.h"
#include "plumb/visit.h"
#include "support/disjoint.h"
#include "support/hash.h"
#include "support/vec.h"
#include "transform/loop/edit.h"
#include "transform/loop/magnitude.h"

typedef struct Member {
    /* A value, or an op that passes memrefs on. */
    const void *key;
    PlType *type;
    PlValue *value;
    /* Towards the group's leader, which has none. */
    struct Member *leader;
    /* On the leader: what keeps the group as it is. */
    const PlOp *obstacle;
    const char *cause;
} Member;

typedef struct Normalizer {
    PlSymbols *symbols;
    PlDominance *dominance;
    PlArena arena;
    PlTable by_key;
    PL_VEC(Member *) members;
    /* From a type to its Form. */
    PlMap forms;
    /* The functions whose signatures have layouts. */
    PL_VEC(PlOp *) functions;
} Normalizer;

static bool has_layout(PlType *type)
{
    return type->kind == PL_TYPE_MEMREF && type->layout;
}

/* Normal forms */

typedef struct Form {
    /* NULL if there is none. */
    PlType *type;
    /* `(parameters, indices) -> (new indices)` and `(parameters) -> (new dynamic sizes)`. */
    PlAttr *indices, *sizes;
} Form;

/* The inputs of the box map, in terms of the indices and the parameters: an allocation's dynamic
 * sizes and then its symbols. */
static PlExprs box_inputs(PlType *type, uint32_t num_parameters, PlBounds *bounds)
{
    PlExprs inputs = {0};
    uint32_t next = 0;
    PL_EACH (i, type->shape) {
        PL_PUSH(inputs, pl_expr_dim(type->ctx, num_parameters + i));
        bounds[num_parameters + i] = PL_UNBOUNDED;
    }
    PL_EACH (i, type->shape) {
        bool is_dynamic = type->shape.data[i] == PL_DYNAMIC;
        if (is_dynamic)
            bounds[next] = (PlBounds){1, PL_MAX_EXTENT, 1};
        PL_PUSH(inputs, is_dynamic ? pl_expr_dim(type->ctx, next++)
                                   : pl_expr_constant(type->ctx, type->shape.data[i]));
    }
    for (; next < num_parameters; next++) {
        bounds[next] = PL_UNBOUNDED;
        PL_PUSH(inputs, pl_expr_dim(type->ctx, next));
    }
    return inputs;
}

static Form compute_form(PlType *type)
{
    PlAttr *box = pl_memref_box_map(type);
    if (!box)
        return (Form){0};
    uint32_t num_parameters = pl_count_dynamic(type->shape) + box->num_symbols - type->shape.len;
    uint32_t num_inputs = num_parameters + type->shape.len, rank = box->exprs.len / 2;
    PlBounds *bounds = PL_SCRATCH(PlBounds, num_inputs);
    box = pl_system_replace(box, box_inputs(type, num_parameters, bounds), num_inputs, 0);
    PlExprs results = pl_map_simplify(box, bounds)->exprs, sizes = {0};
    PlInts shape = {0};
    for (uint32_t i = rank; i < 2 * rank; i++) {
        PlExpr *extent = results.data[i];
        PL_PUSH(shape, pl_expr_is_constant(extent) ? PL_MAX(extent->value, 0) : PL_DYNAMIC);
        if (!pl_expr_is_constant(extent))
            PL_PUSH(sizes, extent);
    }
    if (sizes.len && !num_parameters) /* An extent overflows. */
        return (Form){0};
    return (Form){pl_memref_type(shape, type->element, NULL, type->space),
                  pl_map_attr(type->ctx, num_inputs, 0, PL_SLICE(results, 0, rank)),
                  pl_map_attr(type->ctx, num_parameters, 0, sizes)};
}

static const Form *form_of(Normalizer *normalizer, PlType *type)
{
    Form *form = pl_map_get(&normalizer->forms, type);
    if (!form) {
        Form computed = compute_form(type);
        form = pl_arena_copy(&normalizer->arena, &computed, sizeof computed);
        pl_map_set(&normalizer->forms, type, form);
    }
    return form;
}

/* The index map of a value that is no allocation, and so has no parameters; or NULL. */
static PlAttr *without_parameters(const Form *form)
{
    PlAttr *map = form->indices;
    const bool *used = pl_system_used_inputs(map);
    uint32_t count = form->sizes->num_dims;
    PlExprs inputs = PL_ZEROS(PlExprs, map->num_dims);
    PL_EACH (i, inputs) {
        if (i < count && used[i])
            return NULL;
        inputs.data[i] = i < count ? NULL : pl_expr_dim(map->ctx, i - count);
    }
    return count ? pl_system_replace(map, inputs, map->num_dims - count, 0) : map;
}

/* Groups */

static bool is_member(const void *item, const void *key)
{
    const Member *a = item, *b = key;
    return a->key == b->key && a->type == b->type;
}

static Member *member_for(Normalizer *normalizer, const void *key, PlType *type)
{
    Member wanted = {key, type};
    uint64_t hash = pl_hash_pointer((uintptr_t)type, key);
    Member *member = pl_table_find(&normalizer->by_key, hash, is_member, &wanted);
    if (!member) {
        member = pl_arena_copy(&normalizer->arena, &wanted, sizeof wanted);
        pl_table_insert(&normalizer->by_key, hash, member);
        PL_VEC_PUSH(normalizer->members, member);
    }
    return member;
}

static Member *member_of(Normalizer *normalizer, PlValue *value)
{
    Member *member = member_for(normalizer, value, value->type);
    member->value = value;
    return member;
}

static void block(Member *member, const PlOp *obstacle, const char *cause)
{
    Member *leader = PL_LEADER_OF(member);
    if (leader->obstacle)
        return;
    leader->obstacle = obstacle;
    leader->cause = cause;
}

static void pass_through(Normalizer *normalizer, PlValue *value, const PlOp *op)
{
    Member *a = PL_LEADER_OF(member_of(normalizer, value));
    Member *b = PL_LEADER_OF(member_for(normalizer, op, value->type));
    if (a == b)
        return;
    a->leader = b;
    if (a->obstacle)
        block(b, a->obstacle, a->cause);
}

/* Finding them */

static bool yields_type(const PlOp *op, PlType *type)
{
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_op_result_type(op, i) == type)
            return true;
    return false;
}

/* The op whose member the memrefs of `type` on `op` join, if all it does is pass them on. */
static const PlOp *conduit_of(Normalizer *normalizer, const PlOp *op, PlType *type)
{
    if (pl_op_has(op, PL_CALL)) {
        PlAttr *callee = pl_op_attr(op, "callee");
        return pl_attr_is(callee, PL_ATTR_SYMBOL)
                   ? pl_symbols_resolve(normalizer->symbols, op, callee)
                   : NULL;
    }
    if (pl_op_has(op, PL_TERMINATOR))
        return pl_op_parent(op);
    return pl_op_has(op, PL_NESTED_EFFECTS | PL_ELEMENTWISE) && yields_type(op, type) ? op : NULL;
}

static void note_passed(Normalizer *normalizer, PlValue *value, const PlOp *op)
{
    const PlOp *conduit = conduit_of(normalizer, op, value->type);
    if (conduit)
        pass_through(normalizer, value, conduit);
    if (!conduit || !pl_op_has(conduit, PL_FUNCTION | PL_NESTED_EFFECTS | PL_ELEMENTWISE))
        block(member_of(normalizer, value), op, "it depends on the layout");
}

static void note_operands(Normalizer *normalizer, const PlOp *op)
{
    PlSubscripts subscripts;
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (has_layout(pl_op_operand_type(op, i)) &&
            !pl_op_subscripts(&op->operands[i], &subscripts) && pl_op_own_effects(op) != PL_FREES)
            note_passed(normalizer, pl_op_operand(op, i), op);
}

static void note_arguments(Normalizer *normalizer, const PlOp *op, const PlBlock *body)
{
    PL_EACH (i, body->args) {
        PlValue *argument = pl_block_arg(body, i);
        if (!has_layout(argument->type))
            continue;
        if (pl_op_has(op, PL_FUNCTION) || (op->info->dialect && !pl_block_is_entry(body)))
            pass_through(normalizer, argument, op);
        else
            note_passed(normalizer, argument, op);
    }
}

/* The types in a function's signature; none if its type is not the usual one. */
static PlTypes signature_of(const PlOp *function)
{
    PlType *type = pl_op_function_type(function);
    PlTypes types = {0};
    if (type->kind == PL_TYPE_FUNCTION) {
        PL_EXTEND(types, type->inputs);
        PL_EXTEND(types, type->results);
    }
    return types;
}

static void note_function(Normalizer *normalizer, PlOp *function)
{
    PlTypes types = signature_of(function);
    bool has_any = false;
    PL_EACH (i, types) {
        if (!has_layout(types.data[i]))
            continue;
        has_any = true;
        Member *member = member_for(normalizer, function, types.data[i]);
        if (!pl_op_body(function, 0))
            block(member, function, "it is defined elsewhere");
        else if (types.data[i]->layout->kind == PL_ATTR_STRIDED && !pl_symbol_is_private(function))
            block(member, function, "other code may pass views to it");
    }
    if (has_any)
        PL_VEC_PUSH(normalizer->functions, function);
}

static PlWalkAction note_op(void *normalizer, PlNode node)
{
    PL_SCRATCH_SCOPE;
    PlOp *op = node.op;
    note_operands(normalizer, op);
    for (uint32_t i = 0; i < op->num_results; i++)
        if (has_layout(pl_op_result_type(op, i)))
            note_passed(normalizer, pl_op_result(op, i), op);
    PL_EACH_REGION (region, op)
        PL_EACH_BLOCK (body, region)
            note_arguments(normalizer, op, body);
    if (pl_op_has(op, PL_FUNCTION))
        note_function(normalizer, op);
    return PL_WALK_ADVANCE;
}

static PlWalkAction note_allocation(void *normalizer, PlNode node)
{
    if (has_layout(pl_op_result_type(node.op, 0)))
        member_of(normalizer, pl_op_result(node.op, 0));
    return PL_WALK_ADVANCE;
}

/* Whether the view lies wholly at or after the start of its buffer, which the new one starts at. */
static bool is_static_and_forward(const PlOp *cast)
{
    PlType *type = pl_op_result_type(cast, 0);
    PlInts strides;
    int64_t offset;
    if (cast->num_operands > 1 || !pl_attr_is(type->layout, PL_ATTR_STRIDED) ||
        !pl_type_has_static_shape(type) || !pl_memref_strides(type, &strides, &offset))
        return false;
    PL_EACH (i, strides)
        if (strides.data[i] < 0)
            return false;
    return offset >= 0;
}

static PlWalkAction note_reinterpret_cast(void *normalizer, PlNode node)
{
    PL_SCRATCH_SCOPE;
    if (!is_static_and_forward(node.op))
        return note_op(normalizer, node);
    note_operands(normalizer, node.op);
    return note_allocation(normalizer, node);
}

/* PL_DYNAMIC unless the type says. */
static int64_t static_size(const PlOp *dim)
{
    int64_t position = pl_memref_asked_dim(dim);
    return position < 0 ? PL_DYNAMIC : pl_op_operand_type(dim, 0)->shape.data[position];
}

static PlWalkAction note_dim(void *normalizer, PlNode node)
{
    return static_size(node.op) == PL_DYNAMIC ? note_op(normalizer, node) : PL_WALK_ADVANCE;
}

static void note_reference(void *data, const PlOp *user, PlAttr *reference)
{
    Normalizer *normalizer = data;
    if (pl_op_has(user, PL_CALL) && pl_op_attr(user, "callee") == reference)
        return;
    const PlOp *symbol = pl_symbols_resolve(normalizer->symbols, user, reference);
    if (!symbol || !pl_op_has(symbol, PL_FUNCTION))
        return;
    PL_SCRATCH_SCOPE;
    PlTypes types = signature_of(symbol);
    PL_EACH (i, types)
        if (has_layout(types.data[i]))
            block(member_for(normalizer, symbol, types.data[i]), user,
                  "it takes the address of a function with that type");
}

static void find_groups(Normalizer *normalizer, PlOp *root)
{
    PlVisitor *visitor = pl_visitor_create(NULL);
    pl_visitor_set_default(visitor, (PlVisit){note_op});
    pl_visitor_set(visitor, PL_MEMREF_ALLOC, (PlVisit){note_allocation});
    pl_visitor_set(visitor, PL_MEMREF_ALLOCA, (PlVisit){note_allocation});
    pl_visitor_set(visitor, PL_MEMREF_REINTERPRET_CAST, (PlVisit){note_reinterpret_cast});
    pl_visitor_set(visitor, PL_MEMREF_DIM, (PlVisit){note_dim});
    pl_visit_ops(visitor, root, normalizer);
    pl_visitor_destroy(visitor);
    if (normalizer->functions.len)
        pl_walk_symbol_references(root, true, note_reference, normalizer);
}

/* Changing them */

static PlOp *allocation_of(const PlValue *value)
{
    return pl_value_def_if(value, PL_MEMREF_ALLOC) ?: pl_value_def_if(value, PL_MEMREF_ALLOCA);
}

static PlMemRefReplacement replacement_for(Normalizer *normalizer, PlValue *value)
{
    const Form *form = form_of(normalizer, value->type);
    const PlOp *allocation = allocation_of(value);
    return (PlMemRefReplacement){.from = value,
                                 .new_type = form->type,
                                 .index_map = allocation ? form->indices : without_parameters(form),
                                 .extra_operands =
                                     allocation ? pl_op_operands(allocation) : (PlValues){0},
                                 .dominance = normalizer->dominance};
}

static void check_member(Normalizer *normalizer, Member *member)
{
    PL_SCRATCH_SCOPE;
    const PlValue *value = member->value;
    const PlOp *owner = !value ? member->key : pl_value_def(value) ?: pl_block_parent(pl_value_block(value));
    if (!form_of(normalizer, member->type)->type)
        block(member, owner, "the layout is too large to bound");
    if (!value || PL_LEADER_OF(member)->obstacle)
        return;
    PlMemRefReplacement replacement = replacement_for(normalizer, member->value);
    const PlOp *user;
    if (!replacement.index_map)
        block(member, owner, "the layout depends on values that are not known here");
    else if (pl_memref_replacement_fault(&replacement, &user))
        block(member, user ?: owner, "it cannot be re-indexed");
}

/* An empty shape can make an extent negative. */
static void resize_allocation(PlOp *allocation, PlAttr *sizes)
{
    PlBuilder builder = pl_builder_before(allocation);
    PlValues parameters = pl_op_operands(allocation), values = {0};
    PlExprs symbols = {0};
    PL_EACH (i, parameters)
        PL_PUSH(symbols, pl_expr_symbol(builder.ctx, i));
    PL_EACH (i, sizes->exprs) {
        PlExprs bounds = PL_EXPRS(pl_expr_replace(sizes->exprs.data[i], symbols, (PlExprs){0}),
                                  pl_expr_constant(builder.ctx, 0));
        PlAttr *map = pl_map_attr(builder.ctx, 0, symbols.len, bounds);
        PL_PUSH(values, pl_build_extremum(&builder, PL_AFFINE_MAX, (PlApplied){map, parameters}));
    }
    pl_op_set_group(allocation, "symbolOperands", (PlValues){0});
    pl_op_set_group(allocation, "dynamicSizes", values);
}

static void view_whole_buffer(PlOp *cast)
{
    PlContext *ctx = pl_op_context(cast);
    pl_op_set_attr(cast, "static_offsets", pl_i64_array_attr(ctx, PL_INTS(0)));
    pl_op_set_attr(cast, "static_sizes", pl_i64_array_attr(ctx, pl_op_result_type(cast, 0)->shape));
    pl_op_set_attr(cast, "static_strides", pl_i64_array_attr(ctx, PL_INTS(1)));
}

static void fold_dims(const PlValue *memref)
{
    for (PlUse *use = memref->uses, *next; use; use = next) {
        next = use->next;
        if (use->op->kind != PL_MEMREF_DIM)
            continue;
        PlBuilder builder = pl_builder_before(use->op);
        pl_op_replace(use->op, PL_VALUES(pl_build_index(&builder, static_size(use->op))));
    }
}

static PlStatus normalize_value(Normalizer *normalizer, PlValue *value)
{
    PL_SCRATCH_SCOPE;
    PlAttr *sizes = form_of(normalizer, value->type)->sizes;
    fold_dims(value);
    PlMemRefReplacement replacement = replacement_for(normalizer, value);
    PL_TRY(pl_replace_memref(&replacement));
    if (replacement.extra_operands.len)
        resize_allocation(allocation_of(value), sizes);
    else if (pl_value_def_if(value, PL_MEMREF_REINTERPRET_CAST))
        view_whole_buffer(pl_value_def(value));
    return PL_OK;
}

static void normalize_signature(Normalizer *normalizer, PlOp *function)
{
    PL_SCRATCH_SCOPE;
    PlTypes types = signature_of(function);
    PL_EACH (i, types) {
        PlType **type = &types.data[i];
        if (has_layout(*type) && !PL_LEADER_OF(member_for(normalizer, function, *type))->obstacle)
            *type = form_of(normalizer, *type)->type;
    }
    uint32_t count = pl_op_function_type(function)->inputs.len;
    PlType *type = pl_function_type(pl_op_context(function), PL_SLICE(types, 0, count),
                                    PL_SLICE(types, count, types.len - count));
    pl_op_set_attr(function, "function_type", pl_type_attr(type));
}

static PlPassResult normalize_groups(Normalizer *normalizer)
{
    PlPassResult result = PL_UNCHANGED;
    for (size_t i = 0; i < normalizer->members.len; i++)
        check_member(normalizer, normalizer->members.items[i]);
    for (size_t i = 0; i < normalizer->members.len; i++) {
        Member *member = normalizer->members.items[i];
        PL_SCRATCH_SCOPE;
        if (!member->leader && member->obstacle && pl_context_settings(member->type->ctx)->remarks)
            pl_op_remark(member->obstacle, "keeps %s from being normalized: %s",
                         pl_type_text(member->type), member->cause);
    }
    for (size_t i = 0; i < normalizer->members.len; i++) {
        Member *member = normalizer->members.items[i];
        if (PL_LEADER_OF(member)->obstacle)
            continue;
        if (member->value && normalize_value(normalizer, member->value) != PL_OK)
            return PL_PASS_FAILED;
        result = PL_CHANGED;
    }
    for (size_t i = 0; i < normalizer->functions.len; i++)
        normalize_signature(normalizer, normalizer->functions.items[i]);
    return result;
}

static PlPassResult run_normalize_memrefs(const PlPassRun *run, PlOp *root)
{
    if (!pl_op_has(root, PL_SYMBOL_TABLE)) {
        pl_op_error(root, "cannot have its memrefs normalized alone: run the pass on its module");
        return PL_PASS_FAILED;
    }
    Normalizer normalizer = {pl_symbols_create(), pl_dominance_create()};
    find_groups(&normalizer, root);
    PlPassResult result = normalize_groups(&normalizer);
    pl_symbols_destroy(normalizer.symbols);
    pl_dominance_destroy(normalizer.dominance);
    pl_arena_free(&normalizer.arena);
    pl_table_free(&normalizer.by_key);
    pl_vec_free(&normalizer.members);
    pl_map_free(&normalizer.forms);
    pl_vec_free(&normalizer.functions);
    return result;
}

const PlPassDef pl_normalize_memrefs_pass = {
    .name = "normalize-memrefs",
    .summary = "Fold the layouts of memrefs into their subscripts, across functions.",
    .run = run_normalize_memrefs,
};
