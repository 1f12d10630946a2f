/* Dialect conversion's view of types and values: what each becomes, and the casts in between. */
#include "rewrite/conversion.h"

#include "plumb/text.h"

/* How many casts a search looks through. This ends the cycles that graph regions can hold. */
enum { MAX_CAST_CHAIN = 64 };

static const PlTypes *ask_type_hook(PlConvertTask *task, PlType *type)
{
    PL_SCRATCH_SCOPE;
    PlTypes types = {0};
    if (!task->conversion->convert_type)
        PL_PUSH(types, type);
    else if (!task->conversion->convert_type(&task->api, type, &types))
        return NULL;

    PlTypes *kept = pl_arena_alloc(&task->arena, sizeof *kept + types.len * sizeof(PlType *));
    *kept = (PlTypes){(PlType **)(kept + 1), types.len, 0};
    PL_EACH (i, types)
        kept->data[i] = types.data[i];
    return kept;
}

const PlTypes *pl_task_types(PlConvertTask *task, PlType *type)
{
    if (!PL_VEC_AT(task->types, type->id).is_known) {
        const PlTypes *converted = ask_type_hook(task, type);
        task->types.items[type->id] = (PlTypeState){converted, true};
    }
    return task->types.items[type->id].converted;
}

PlType *pl_convert_type(PlConverter *cv, PlType *type)
{
    const PlTypes *types = pl_task_types(pl_task_of(cv), type);
    return types && types->len == 1 ? types->data[0] : NULL;
}

bool pl_convert_types(PlConverter *cv, PlTypes types, PlTypes *out)
{
    PL_EACH (i, types) {
        const PlTypes *converted = pl_task_types(pl_task_of(cv), types.data[i]);
        if (!converted) {
            pl_task_of(cv)->refused_type = types.data[i];
            return false;
        }
        PL_EXTEND(*out, *converted);
    }
    return true;
}

static bool convert_inputs(PlConverter *cv, PlTypes inputs, PlSignature *out)
{
    PL_EACH (i, inputs) {
        uint32_t before = out->inputs.len;
        if (!pl_convert_types(cv, PL_TYPES(inputs.data[i]), &out->inputs))
            return false;
        PL_PUSH(out->input_counts, out->inputs.len - before);
    }
    return true;
}

bool pl_convert_signature(PlConverter *cv, PlType *function, PlSignature *out)
{
    const PlConversion *conversion = pl_task_of(cv)->conversion;
    *out = (PlSignature){0};
    if (conversion->convert_signature)
        return conversion->convert_signature(cv, function, out);
    return convert_inputs(cv, function->inputs, out) &&
           pl_convert_types(cv, function->results, &out->results);
}

/* Replacements */

static PlValues replacement_of(const PlConvertScope *scope, const PlValue *value)
{
    return value->id < scope->values.len ? scope->values.items[value->id].replacement
                                         : (PlValues){0};
}

void pl_task_replace(PlConvertTask *task, PlValue *value, PlValues replacement)
{
    /* Never empty, so that being replaced by no value differs from not being replaced. */
    size_t bytes = PL_MAX(replacement.len, 1) * sizeof(PlValue *);
    PlValues kept = {pl_arena_alloc(&task->scope->arena, bytes), replacement.len, 0};
    PL_EACH (i, replacement)
        kept.data[i] = replacement.data[i];
    PL_VEC_AT(task->scope->values, value->id).replacement = kept;
}

/* Follows replacements to their end. */
static PlValues resolve(const PlConvertScope *scope, PlValues values)
{
    while (values.len == 1) {
        PlValues next = replacement_of(scope, values.data[0]);
        if (!next.data)
            return values;
        values = next;
    }
    PlValues resolved = {0};
    PL_EACH (i, values)
        PL_EXTEND(resolved, resolve(scope, (PlValues){values.data + i, 1, 0}));
    return resolved;
}

bool pl_task_is_circular(PlConvertTask *task, PlValues values, const PlOp *op)
{
    values = resolve(task->scope, values);
    PL_EACH (i, values)
        if (pl_value_def(values.data[i]) == op)
            return true;
    return false;
}

/* Casts */

/* The cast whose results are exactly `values`, or NULL. */
static PlOp *cast_that_yields(const PlConvertTask *task, PlValues values)
{
    PlOp *cast = values.len ? pl_value_def_if(values.data[0], task->cast_kind) : NULL;
    if (!cast || cast->num_results != values.len)
        return NULL;
    PL_EACH (i, values)
        if (values.data[i] != pl_op_result(cast, i))
            return NULL;
    return cast;
}

/* Looks back from `*values`, through casts, for values of `types`. */
static bool find_uncast(const PlConvertTask *task, PlValues *values, PlTypes types)
{
    PlValues found = *values;
    for (int step = 0; step < MAX_CAST_CHAIN; step++) {
        found = resolve(task->scope, found);
        if (pl_values_have_types(found, types)) {
            *values = found;
            return true;
        }
        const PlOp *cast = cast_that_yields(task, found);
        if (!cast)
            break;
        found = pl_op_operands(cast);
    }
    return false;
}

bool pl_task_cancel_cast(PlConvertTask *task, PlOp *cast)
{
    PlValues values = pl_op_operands(cast);
    if (!find_uncast(task, &values, pl_op_result_types(cast)) ||
        pl_task_is_circular(task, values, cast))
        return false;
    PL_EACH (i, values)
        pl_task_replace(task, pl_op_result(cast, i), PL_VALUES(values.data[i]));
    return true;
}

/* Moves `builder` to the first place that has all of `values`, if one block defines them. */
static bool place_after(PlBuilder *builder, PlValues values)
{
    PlOp *last = NULL;
    PL_EACH (i, values) {
        PlOp *def = pl_value_def(values.data[i]);
        if (pl_value_block(values.data[i]) != pl_value_block(values.data[0]))
            return false;
        if (def && (!last || (def != last && pl_op_is_before(last, def))))
            last = def;
    }
    if (values.len == 0 || (last && last->num_successors))
        return false;
    if (last)
        pl_builder_set_after(builder, last);
    else
        pl_builder_set_start(builder, pl_value_block(values.data[0]));
    return true;
}

static PlOp *build_cast(const PlConvertTask *task, PlBuilder *builder, PlValues values,
                        PlTypes types)
{
    return PL_BUILD(builder, task->cast_kind, .operands = values, .results = types);
}

/* The results of a cast of what stands for `value`, which all of its users share if they can. */
static PlValues cast_value(PlConvertTask *task, PlValue *value, PlTypes types, PlOp *user)
{
    PlConvertScope *scope = task->scope;
    const PlOp *earlier = PL_VEC_AT(scope->values, value->id).cast;
    if (earlier && pl_values_have_types(pl_op_results(earlier), types))
        return resolve(scope, pl_op_results(earlier));

    PlValues values = resolve(scope, (PlValues){&value, 1, 0});
    PlBuilder builder = pl_builder_before(user);
    bool is_shared = place_after(&builder, values);
    PlOp *cast = build_cast(task, &builder, values, types);
    pl_scope_keep(scope, cast);
    if (is_shared)
        scope->values.items[value->id].cast = cast;
    return pl_op_results(cast);
}

void pl_task_add_values(PlConvertTask *task, PlValue *value, PlTypes types, PlOp *user,
                        PlValues *out)
{
    if (types.len == 0)
        return;
    PlValues values = {&value, 1, 0};
    if (!find_uncast(task, &values, types))
        values = cast_value(task, value, types, user);
    PL_EXTEND(*out, values);
}

void pl_task_update_use(PlConvertTask *task, PlUse *use, PlType *type)
{
    if (use->value->type == type && !replacement_of(task->scope, use->value).data)
        return;
    PL_SCRATCH_SCOPE;
    PlValues values = {0};
    pl_task_add_values(task, use->value, PL_TYPES(type), use->op, &values);
    pl_use_set(use, values.data[0]);
}

PlValues pl_convert_values(PlConverter *cv, PlValue *value)
{
    PlConvertTask *task = pl_task_of(cv);
    const PlTypes *types = pl_task_types(task, value->type);
    PlValues values = {0};
    if (!types) {
        pl_convert_fail(cv, "needs a value of type '%s', which does not convert",
                        pl_type_text(value->type));
        PL_PUSH(values, value);
    } else if (pl_value_store(value) == task->scope->store) {
        pl_task_add_values(task, value, *types, task->root, &values);
    } else {
        /* The inside of another function has its turn later, and cancels the cast then. */
        values = pl_op_results(build_cast(task, cv->builder, PL_VALUES(value), *types));
    }
    return values;
}

PlValue *pl_convert_value(PlConverter *cv, PlValue *value)
{
    return pl_convert_values(cv, value).data[0];
}

PlValues pl_convert_group(PlConverter *cv, const char *name)
{
    PlValues group = pl_op_group(pl_task_of(cv)->root, name), converted = {0};
    PL_EACH (i, group)
        PL_EXTEND(converted, pl_convert_values(cv, group.data[i]));
    return converted;
}

/* Block arguments */

void pl_convert_replace_argument(PlConverter *cv, PlBlock *block, PlValue *argument,
                                 PlValues values)
{
    PlConvertTask *task = pl_task_of(cv);
    if (block->store == task->scope->store) {
        pl_task_replace(task, argument, values);
        return;
    }
    /* Another function has ids of its own, so until its turn a cast records the replacement. */
    if (!pl_values_have_types(values, PL_TYPES(argument->type))) {
        PlBuilder builder = {.ctx = cv->ctx, .loc = task->root->loc};
        if (!place_after(&builder, values))
            pl_builder_set_start(&builder, block);
        values = pl_op_results(build_cast(task, &builder, values, PL_TYPES(argument->type)));
    }
    pl_value_replace_uses(argument, values.data[0]);
}

void pl_task_replace_args(PlConvertTask *task, PlBlock *block, const PlSignature *signature)
{
    PlValues old = {0};
    PL_EXTEND(old, block->args);
    pl_block_remove_args(block, 0, old.len);
    PL_EACH (i, old) {
        uint32_t start = block->args.len, count = (uint32_t)signature->input_counts.data[i];
        for (uint32_t at = start; at < start + count; at++)
            pl_block_add_arg(block, signature->inputs.data[at], pl_value_loc(old.data[i]));
        pl_convert_replace_argument(&task->api, block, old.data[i],
                                    PL_SLICE(block->args, start, count));
    }
}

bool pl_task_convert_args(PlConvertTask *task, PlBlock *block)
{
    PlSignature signature = {0};
    if (!convert_inputs(&task->api, pl_value_types(block->args), &signature))
        return false;
    if (!pl_values_have_types(block->args, signature.inputs))
        pl_task_replace_args(task, block, &signature);
    return true;
}

bool pl_convert_region(PlConverter *cv, PlRegion *from, PlRegion *to, PlBlock *before)
{
    if (from->first && !pl_task_convert_args(pl_task_of(cv), from->first))
        return false;
    pl_region_splice(from, to, before);
    return true;
}

/* Constants */

typedef struct SharedConstant {
    PlValue *value;
    struct SharedConstant *next;
} SharedConstant;

PlMap *pl_convert_memo(PlConverter *cv)
{
    return &pl_task_of(cv)->scope->memo;
}

void *pl_convert_alloc(PlConverter *cv, size_t bytes)
{
    return memset(pl_arena_alloc(&pl_task_of(cv)->scope->arena, bytes), 0, bytes);
}

PlValue *pl_convert_constant(PlConverter *cv, PlOpKind kind, PlAttr *value, PlType *type)
{
    PlConvertScope *scope = pl_task_of(cv)->scope;
    PlOpSpec spec = {.kind = kind, .results = PL_TYPES(type), .props = {&value, value != NULL, 0}};
    if (!scope->can_share || cv->builder->block->store != scope->store)
        return pl_op_result(pl_build(cv->builder, &spec), 0);

    const void *key = value ? (const void *)value : type;
    SharedConstant *first = pl_map_get(&scope->shared, key);
    for (const SharedConstant *known = first; known; known = known->next)
        if (known->value->type == type && pl_value_def(known->value)->kind == kind)
            return known->value;

    PlBuilder builder = {.ctx = cv->ctx, .block = scope->constants, .loc = cv->builder->loc};
    PlOp *op = pl_build(&builder, &spec);
    pl_scope_keep(scope, op);
    SharedConstant *added = pl_arena_alloc(&scope->arena, sizeof *added);
    *added = (SharedConstant){pl_op_result(op, 0), first};
    pl_map_set(&scope->shared, key, added);
    return added->value;
}
