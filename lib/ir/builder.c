/* Creating ops from specs, and folding them on the way. */
#include "plumb/builder.h"

#include "ir/store.h"

PlBuilder pl_builder_before(PlOp *op)
{
    return (PlBuilder){pl_op_context(op), op->block, op, op->loc};
}

PlBuilder pl_builder_at_end(PlBlock *block)
{
    const PlOp *parent = pl_block_parent(block);
    return (PlBuilder){block->store->ctx, block, NULL, parent ? parent->loc : (PlLoc){0}};
}

void pl_builder_set_before(PlBuilder *builder, PlOp *op)
{
    builder->block = op->block;
    builder->before = op;
}

void pl_builder_set_after(PlBuilder *builder, PlOp *op)
{
    builder->block = op->block;
    builder->before = op->next;
}

void pl_builder_set_start(PlBuilder *builder, PlBlock *block)
{
    builder->block = block;
    builder->before = block->first;
}

void pl_builder_set_end(PlBuilder *builder, PlBlock *block)
{
    builder->block = block;
    builder->before = NULL;
}

/* The operand field that has the type of `result`, or NULL. */
static const PlField *operand_like(const PlOpInfo *info, const PlField *result)
{
    PlFields operands = info->fields[PL_FIELD_OPERAND];
    PL_EACH (i, operands)
        if (operands.data[i].source == result && !operands.data[i].derive)
            return &operands.data[i];
    return NULL;
}

static void infer_results(PlOp *op)
{
    PlFields fields = op->info->fields[PL_FIELD_RESULT];
    PL_EACH (i, fields) {
        const PlField *field = &fields.data[i];
        if (field->arity != PL_ONE)
            continue;
        PlType *type = pl_op_settled_type(op, field, 0);
        const PlField *operand = type ? NULL : operand_like(op->info, field);
        if (operand)
            type = pl_op_field_type(op, operand, 0);
        /* The verifier will refuse `none`. */
        pl_op_result(op, i - field->variable_before)->type = type ?: pl_none_type(op->info->ctx);
    }
}

static void take_regions(PlOp *op, PlRegions given)
{
    PlStore *store = op->store;
    if (pl_op_has(op, PL_ISOLATED)) {
        PL_EACH (i, given)
            if (given.data[i])
                store = given.data[i]->store;
        if (store == op->store)
            store = pl_store_create(op->store);
        pl_store_adopt(op->store, store);
    }
    for (uint32_t i = 0; i < op->num_regions; i++) {
        pl_op_region(op, i)->store = store;
        if (i < given.len && given.data[i])
            pl_region_splice(given.data[i], pl_op_region(op, i), NULL);
    }
}

static uint32_t count_required(const PlOpInfo *info, PlFieldKind kind)
{
    return info->fields[kind].len - info->num_variable[kind];
}

PlOp *pl_op_create(PlContext *ctx, PlStore *store, PlLoc loc, const PlOpSpec *spec)
{
    const PlOpInfo *info = spec->info ?: pl_op_info(ctx, spec->kind);
    if (!info) {
        pl_error(ctx, loc, "no usable op has the kind %u", spec->kind);
        return NULL;
    }
    uint32_t results = spec->results.len, regions = spec->regions.len;
    if (!spec->is_exact) {
        results = results ?: count_required(info, PL_FIELD_RESULT);
        regions = PL_MAX(regions, count_required(info, PL_FIELD_REGION));
    }
    PlOp *op =
        pl_op_allocate(store, info, spec->operands.len, results, regions, spec->successors.len);
    op->loc = loc;
    op->attrs = spec->attrs && spec->attrs->keys.len ? spec->attrs : NULL;

    PlAttr **props = pl_op_props(op);
    PlFields fields = info->fields[PL_FIELD_PROPERTY];
    PL_EACH (i, fields)
        props[i] =
            (i < spec->props.len ? spec->props.data[i] : NULL) ?: pl_field_filler(&fields.data[i]);
    if (spec->segments.len && info->segments)
        props[info->segments->index] = pl_dense_array_attr(info->segments->type, spec->segments);

    PL_EACH (i, spec->operands)
        pl_op_set_operand(op, i, spec->operands.data[i]);
    PL_EACH (i, spec->successors)
        pl_op_set_successor(op, i, spec->successors.data[i]);
    PL_EACH (i, spec->results)
        pl_op_result(op, i)->type = spec->results.data[i];
    if (results > spec->results.len)
        infer_results(op);
    if (regions)
        take_regions(op, spec->regions);
    return op;
}

PlOpSpec pl_op_spec(const PlOp *op)
{
    PlOpSpec spec = {.kind = op->kind,
                     .info = op->info,
                     .operands = pl_op_operands(op),
                     .results = pl_op_result_types(op),
                     .props = PL_ZEROS(PlAttrs, op->num_props),
                     .attrs = op->attrs,
                     .successors = pl_op_successors(op),
                     .regions = PL_ZEROS(PlRegions, op->num_regions)};
    PL_EACH (i, spec.props)
        spec.props.data[i] = pl_op_props(op)[i];
    return spec;
}

PlOp *pl_builder_insert(PlBuilder *builder, PlOp *op)
{
    pl_op_move(op, builder->block, builder->before);
    if (builder->listener)
        builder->listener->created(builder->listener, op);
    return op;
}

PlOp *pl_build(PlBuilder *builder, const PlOpSpec *spec)
{
    PlOp *op = pl_op_create(builder->ctx, builder->block->store, builder->loc, spec);
    return op ? pl_builder_insert(builder, op) : NULL;
}

bool pl_op_fold(const PlOp *op, PlFolded *results)
{
    if (!op->info->def->fold || pl_op_has(op, PL_CONSTANT))
        return false;
    PL_SCRATCH_SCOPE;
    PlAttr **constants = pl_arena_alloc(pl_scratch(), op->num_operands * sizeof *constants);
    for (uint32_t i = 0; i < op->num_operands; i++) {
        if (!pl_op_operand(op, i))
            return false;
        constants[i] = pl_value_constant(pl_op_operand(op, i));
    }
    for (uint32_t i = 0; i < op->num_results; i++)
        results[i] = (PlFolded){0};
    if (!op->info->def->fold(op, constants, results))
        return false;
    /* In unreachable code and in graphs, an op can be its own operand. */
    for (uint32_t i = 0; i < op->num_results; i++)
        if (results[i].value && pl_value_def(results[i].value) == op)
            return false;
    return true;
}

PlValue *pl_build_from_fold(PlBuilder *builder, const PlDialectDef *dialect, PlFolded folded,
                            PlType *type)
{
    if (folded.value)
        return folded.value->type == type ? folded.value : NULL;
    if (!folded.constant || !dialect->build_constant)
        return NULL;
    return dialect->build_constant(builder, folded.constant, type);
}

PlValue *pl_build_folded(PlBuilder *builder, const PlOpSpec *spec)
{
    PlOp *op = pl_op_create(builder->ctx, builder->block->store, builder->loc, spec);
    if (!op)
        return NULL;
    /* A fold may ask where the op stands. */
    pl_op_move(op, builder->block, builder->before);
    PlFolded folded;
    if (op->num_results == 1 && pl_op_fold(op, &folded)) {
        PlValue *value =
            pl_build_from_fold(builder, op->info->dialect, folded, pl_op_result_type(op, 0));
        if (value) {
            pl_op_erase(op);
            return value;
        }
    }
    return pl_op_result(pl_builder_insert(builder, op), 0);
}

PlValue *pl_build_unary(PlBuilder *builder, PlOpKind kind, PlValue *operand)
{
    return PL_BUILD_FOLDED(builder, kind, .operands = PL_VALUES(operand));
}

PlValue *pl_build_binary(PlBuilder *builder, PlOpKind kind, PlValue *lhs, PlValue *rhs)
{
    return PL_BUILD_FOLDED(builder, kind, .operands = PL_VALUES(lhs, rhs));
}

PlValue *pl_build_cast(PlBuilder *builder, PlOpKind kind, PlValue *operand, PlType *type)
{
    return PL_BUILD_FOLDED(builder, kind, .operands = PL_VALUES(operand),
                           .results = PL_TYPES(type));
}

void pl_block_ensure_terminator(PlBlock *block, const PlOpInfo *info, PlLoc loc)
{
    if (!info->def->terminator || (block->last && pl_op_has(block->last, PL_TERMINATOR)))
        return;
    PlBuilder builder = {.ctx = info->ctx, .block = block, .loc = loc};
    PlOp *op = pl_build(
        &builder, &(PlOpSpec){.info = pl_op_info_named(info->ctx, pl_str(info->def->terminator))});
    PlFields regions = op->info->fields[PL_FIELD_REGION];
    for (uint32_t i = 0; i < op->num_regions; i++)
        if (regions.data[i].min_blocks)
            pl_region_add_block(pl_op_region(op, i), (PlTypes){0}, loc);
}
