/* Building ops by name. It is here because attributes may be given as text. */
#include "plumb/emit.h"

#include "plumb/text.h"

#define REFUSE(builder, ...) pl_error((builder)->ctx, (builder)->loc, __VA_ARGS__)

static PlStatus check_operands(const PlBuilder *builder, const char *name, const PlOpParts *parts)
{
    PL_EACH (i, parts->operands) {
        const PlValue *value = parts->operands.data[i];
        if (!value)
            return REFUSE(builder, "operand #%u of '%s' is NULL", i, name);
        const PlStore *store = pl_value_store(value);
        if (store != builder->block->store)
            return REFUSE(builder, "operand #%u of '%s' is from another %s", i, name,
                          value->type->ctx == builder->ctx ? "function" : "context");
    }
    PL_EACH (i, parts->successors)
        if (!parts->successors.data[i] || parts->successors.data[i]->store != builder->block->store)
            return REFUSE(builder, "successor #%u of '%s' is no block of this function", i, name);
    return PL_OK;
}

static PlStatus check_types(const PlBuilder *builder, PlTypes types)
{
    PL_EACH (i, types) {
        if (!types.data[i] || types.data[i]->ctx != builder->ctx)
            return REFUSE(builder, "type #%u is NULL or from another context", i);
        if (pl_type_fault(types.data[i]))
            return REFUSE(builder, "type #%u is malformed: %s", i, pl_type_fault(types.data[i]));
    }
    return PL_OK;
}

static PlStatus check_counts(const PlBuilder *builder, const PlOpInfo *info, const PlOpParts *parts)
{
    uint32_t groups = info->fields[PL_FIELD_OPERAND].len, given = parts->operands.len;
    uint32_t least = groups - info->num_variable[PL_FIELD_OPERAND];
    if (info->dialect && (given < least || (given > least && least == groups)))
        return REFUSE(builder, "'%s' takes %s%u operands, but got %u", info->name.data,
                      least == groups ? "" : "at least ", least, given);
    int64_t left = given;
    PL_EACH (i, parts->segments)
        left = parts->segments.data[i] < 0 || left < 0 ? -1 : left - parts->segments.data[i];
    if (info->segments && (parts->segments.len != groups || left))
        return REFUSE(builder, "'%s' needs %u segments that add up to its %u operands",
                      info->name.data, groups, given);
    return PL_OK;
}

static PlAttr *read_attr(const PlBuilder *builder, const PlField *field, const PlNamedAttr *attr)
{
    if (!attr->text) {
        if (attr->value && attr->value->ctx == builder->ctx)
            return attr->value;
        REFUSE(builder, "attribute '%s' is NULL or from another context", attr->name);
        return NULL;
    }
    const PlEnumDef *choices = field ? field->enum_def : NULL;
    const PlEnumCase *choice = choices ? pl_enum_find(choices, pl_str(attr->text)) : NULL;
    return choice ? pl_enum_value_attr(builder->ctx, choices, choice->value)
                  : pl_attr_parse(builder->ctx, pl_str(attr->text));
}

static PlStatus read_attrs(const PlBuilder *builder, PlNamedAttrs attrs, PlOpSpec *spec)
{
    spec->props = PL_ZEROS(PlAttrs, spec->info->fields[PL_FIELD_PROPERTY].len);
    PL_EACH (i, attrs) {
        if (!attrs.data[i].name || !*attrs.data[i].name)
            return REFUSE(builder, "attribute #%u has no name", i);
        PlStr name = pl_str(attrs.data[i].name);
        const PlField *field = pl_info_field(spec->info, PL_FIELD_PROPERTY, name);
        PlAttr *value = read_attr(builder, field, &attrs.data[i]);
        if (!value)
            return PL_FAILED;
        if (!field)
            spec->attrs = pl_dict_with(builder->ctx, spec->attrs, name, value);
        else if (pl_field_accepts_attr(field, value))
            spec->props.data[field->index] = value;
        else
            return REFUSE(builder, "property '%s' of '%s' must be %s", name.data,
                          spec->info->name.data, pl_field_description(field));
    }
    return PL_OK;
}

static PlStatus make_spec(const PlBuilder *builder, const char *name, const PlOpParts *parts,
                          PlOpSpec *spec)
{
    if (!builder->block)
        return REFUSE(builder, "there is no block to build '%s' in", name);
    const PlOpInfo *info = pl_op_info_named(builder->ctx, pl_str(name));
    if (!info)
        return PL_FAILED;
    if (!pl_op_info_is_allowed(info))
        return REFUSE(builder, "there is no op '%s'", name);
    PL_TRY(check_operands(builder, name, parts));
    PL_TRY(check_types(builder, parts->results));
    PL_TRY(check_counts(builder, info, parts));
    *spec = (PlOpSpec){.info = info,
                       .operands = parts->operands,
                       .segments = parts->segments,
                       .results = parts->results,
                       .successors = parts->successors,
                       .regions = PL_ZEROS(PlRegions, parts->num_regions)};
    return read_attrs(builder, parts->attrs, spec);
}

PlOp *pl_emit(PlBuilder *builder, const char *name, const PlOpParts *parts)
{
    PL_SCRATCH_SCOPE;
    PlOpSpec spec;
    if (make_spec(builder, name ?: "", parts ?: &(PlOpParts){0}, &spec) != PL_OK)
        return NULL;
    PlOp *op = pl_op_create(builder->ctx, builder->block->store, builder->loc, &spec);
    for (uint32_t i = spec.results.len; i < op->num_results; i++) {
        if (pl_op_result_type(op, i)->kind != PL_TYPE_NONE)
            continue;
        REFUSE(builder, "'%s' needs its result types", name);
        pl_op_erase(op);
        return NULL;
    }
    return pl_builder_insert(builder, op);
}

PlValue *pl_emit_constant(PlBuilder *builder, const char *text)
{
    return PL_EMIT_VALUE(builder, "arith.constant", .attrs = PL_NAMED({"value", text}));
}

PlBuilder pl_emit_block(const PlBuilder *builder, PlOp *op, uint32_t region, PlTypes arguments)
{
    PL_SCRATCH_SCOPE;
    PlBuilder inside = *builder;
    pl_builder_set_end(&inside, NULL);
    if (!op || region >= op->num_regions)
        REFUSE(builder, "there is no region #%u to add a block to", region);
    else if (check_types(builder, arguments) == PL_OK)
        inside.block = pl_region_add_block(pl_op_region(op, region), arguments, builder->loc);
    return inside;
}

PlValue *pl_builder_arg(const PlBuilder *builder, uint32_t index)
{
    if (builder->block && index < builder->block->args.len)
        return pl_block_arg(builder->block, index);
    REFUSE(builder, "there is no argument #%u", index);
    return NULL;
}
