/* Parsing an op by its format. Operands are looked up at the end, once all types are known. */
#include "text/format.h"

#include "plumb/text.h"

/* What has been read for a group of operands or results. */
typedef struct Group {
    PlOperandRefs refs;
    PlTypes types;
    /* Operands that a directive has looked up itself. */
    PlValues values;
    /* Room for the usual single entry. */
    PlOperandRef first_ref;
    PlType *first_type;
} Group;

typedef struct Reader {
    PlParser *parser;
    PlOpState *state;
    /* The operand groups, and then the result groups. */
    Group *groups;
} Reader;

static Group *group_of(const Reader *reader, const PlField *field)
{
    uint32_t num_operand_groups = reader->state->info->fields[PL_FIELD_OPERAND].len;
    return &reader
                ->groups[field->index + (field->kind == PL_FIELD_RESULT ? num_operand_groups : 0)];
}

static PlStatus parse_operands(const Reader *reader, const PlField *field)
{
    Group *group = group_of(reader, field);
    if (field->arity == PL_VARIADIC)
        return pl_parse_operands(reader->parser, &group->refs);
    if (field->arity == PL_OPTIONAL && !pl_parser_sees(reader->parser, PL_NEXT_OPERAND))
        return PL_OK;
    group->refs = (PlOperandRefs){&group->first_ref, 1, 0};
    return pl_parse_operand(reader->parser, &group->first_ref);
}

static PlStatus parse_types(const Reader *reader, const PlField *field)
{
    Group *group = group_of(reader, field);
    if (field->arity != PL_ONE && !group->refs.len && !pl_parser_sees(reader->parser, PL_NEXT_TYPE))
        return PL_OK;
    if (field->arity == PL_VARIADIC)
        return pl_parse_types(reader->parser, &group->types);
    group->types = (PlTypes){&group->first_type, 1, 0};
    return pl_parse_type(reader->parser, &group->first_type);
}

static PlStatus parse_function_type(const Reader *reader, const PlField *const *fields)
{
    PlLoc loc = pl_parser_loc(reader->parser);
    PlType *type;
    PL_TRY(pl_parse_type(reader->parser, &type));
    if (type->kind != PL_TYPE_FUNCTION)
        return pl_parser_error_at(reader->parser, loc, "expected a function type");
    group_of(reader, fields[0])->types = PL_SLICE(type->inputs, 0, type->inputs.len);
    group_of(reader, fields[1])->types = PL_SLICE(type->results, 0, type->results.len);
    return PL_OK;
}

static PlStatus parse_dense_array(PlParser *parser, PlType *element, PlAttr **array)
{
    PlInts values = {0};
    PL_TRY(pl_parse(parser, "["));
    while (!pl_accept(parser, "]")) {
        if (values.len)
            PL_TRY(pl_parse(parser, ","));
        PlLoc loc = pl_parser_loc(parser);
        PlAttr *item;
        PL_TRY(pl_parse_attr(parser, element, &item));
        if (item->kind != PL_ATTR_INT || item->type != element)
            return pl_parser_error_at(parser, loc, "expected an integer");
        PL_PUSH(values, element->width == 1 ? item->value & 1 : item->value);
    }
    *array = pl_dense_array_attr(element, values);
    return PL_OK;
}

static PlStatus parse_case(PlParser *parser, const PlEnumDef *def, bool bracketed, PlAttr **attr)
{
    if (bracketed && !pl_accept(parser, "<"))
        return pl_parse_attr(parser, NULL, attr);
    int64_t value;
    PL_TRY(pl_parse_enum(parser, def, &value));
    *attr = pl_enum_value_attr(pl_parser_context(parser), def, value);
    return bracketed ? pl_parse(parser, ">") : PL_OK;
}

static PlStatus parse_spelling(PlParser *parser, const PlElement *element, PlAttr **attr)
{
    const PlField *field = element->fields[0];
    PlStr text;
    switch (element->kind) {
    case PL_ELEMENT_UNIT:
        *attr = pl_unit_attr(pl_parser_context(parser));
        return PL_OK;
    case PL_ELEMENT_INTEGER:
        return pl_parse_attr(parser, field->type, attr);
    case PL_ELEMENT_STRING:
        if (!pl_parser_sees(parser, PL_NEXT_STRING))
            return pl_parse_attr(parser, NULL, attr);
        PL_TRY(pl_parse_string(parser, &text));
        *attr = pl_string_attr(pl_parser_context(parser), text);
        return PL_OK;
    case PL_ELEMENT_SYMBOL_NAME:
        return pl_parse_symbol_name(parser, attr);
    case PL_ELEMENT_DENSE_ARRAY:
        return parse_dense_array(parser, field->type, attr);
    case PL_ELEMENT_CASE:
    case PL_ELEMENT_BRACKETED_CASE:
        return parse_case(parser, field->enum_def, element->kind != PL_ELEMENT_CASE, attr);
    default:
        return pl_parse_attr(parser, NULL, attr);
    }
}

static PlStatus parse_property(const Reader *reader, const PlElement *element)
{
    const PlField *field = element->fields[0];
    PlLoc loc = pl_parser_loc(reader->parser);
    PlAttr **attr = &reader->state->props.data[field->index];
    PL_TRY(parse_spelling(reader->parser, element, attr));
    if (!pl_field_accepts_attr(field, *attr))
        return pl_parser_error_at(reader->parser, loc, "'%.*s' must be %s", PL_FMT(field->name),
                                  pl_field_description(field));
    return PL_OK;
}

static bool sees_case(const PlParser *parser, const PlEnumDef *def)
{
    return pl_parser_sees(parser, PL_NEXT_STRING) ||
           (pl_parser_sees(parser, PL_NEXT_KEYWORD) && pl_enum_find(def, pl_parser_peek(parser)));
}

static bool comes_next(const PlParser *parser, const PlElement *element)
{
    switch (element->kind) {
    case PL_ELEMENT_TOKEN:
        return pl_parser_at(parser, element->token.data);
    case PL_ELEMENT_OPERANDS:
        return pl_parser_sees(parser, PL_NEXT_OPERAND);
    case PL_ELEMENT_TYPES:
    case PL_ELEMENT_FUNCTION_TYPE:
        return pl_parser_sees(parser, PL_NEXT_TYPE);
    case PL_ELEMENT_REGIONS:
        return pl_parser_at(parser, "{");
    case PL_ELEMENT_SUCCESSORS:
    case PL_ELEMENT_BRANCH:
        return pl_parser_sees(parser, PL_NEXT_BLOCK);
    case PL_ELEMENT_MIXED:
    case PL_ELEMENT_DENSE_ARRAY:
        return pl_parser_at(parser, "[");
    case PL_ELEMENT_INTEGER:
        return pl_parser_sees(parser, PL_NEXT_INTEGER);
    case PL_ELEMENT_STRING:
        return pl_parser_sees(parser, PL_NEXT_STRING);
    case PL_ELEMENT_SYMBOL_NAME:
        return pl_parser_sees(parser, PL_NEXT_SYMBOL);
    case PL_ELEMENT_CASE:
        return sees_case(parser, element->fields[0]->enum_def);
    case PL_ELEMENT_BRACKETED_CASE:
        return pl_parser_at(parser, "<");
    default:
        return pl_parser_sees(parser, PL_NEXT_ATTR);
    }
}

static PlStatus parse_regions_or_successors(const Reader *reader, const PlElement *element)
{
    PlArity arity = element->fields[0]->arity;
    if (arity != PL_ONE && !comes_next(reader->parser, element))
        return PL_OK;
    do
        PL_TRY(element->kind == PL_ELEMENT_REGIONS
                   ? pl_parse_region(reader->parser, reader->state, (PlBlockArguments){0})
                   : pl_parse_successor(reader->parser, reader->state));
    while (arity == PL_VARIADIC && pl_accept(reader->parser, ","));
    return PL_OK;
}

static PlStatus parse_mixed(const Reader *reader, const PlField *const *fields)
{
    PlInts statics = {0};
    PL_TRY(pl_parse_mixed_list(reader->parser, "[]", &group_of(reader, fields[0])->refs, &statics));
    reader->state->props.data[fields[1]->index] =
        pl_i64_array_attr(pl_parser_context(reader->parser), statics);
    return PL_OK;
}

/* Takes what the directive adds to the op out again, and files it under the directive's fields. */
static PlStatus parse_directive(const Reader *reader, const PlElement *element)
{
    PlOpState *state = reader->state;
    PL_TRY(element->directive->parse(reader->parser, state, element->fields));
    uint32_t taken = 0, segment = 0;
    for (const PlField *const *field = element->fields; *field; field++) {
        if ((*field)->kind == PL_FIELD_RESULT) {
            group_of(reader, *field)->types = state->results;
            state->results = (PlTypes){0};
        } else if ((*field)->kind == PL_FIELD_OPERAND) {
            Group *group = group_of(reader, *field);
            uint32_t count = segment < state->segments.len
                                 ? (uint32_t)state->segments.data[segment++]
                                 : state->operands.len - taken;
            group->values = PL_SLICE(state->operands, taken, count);
            group->types = pl_value_types(group->values);
            taken += count;
        }
    }
    state->operands = (PlValues){0};
    state->segments = (PlInts){0};
    return PL_OK;
}

static PlStatus parse_element(const Reader *reader, const PlElement *element)
{
    const PlField *const *fields = element->fields;
    switch (element->kind) {
    case PL_ELEMENT_TOKEN:
        return pl_parse(reader->parser, element->token.data);
    case PL_ELEMENT_SPACE:
    case PL_ELEMENT_GROUP:
        return PL_OK;
    case PL_ELEMENT_ATTRS:
        return pl_parse_attrs(reader->parser, reader->state);
    case PL_ELEMENT_KEYWORD_ATTRS:
        return pl_parse_keyword_attrs(reader->parser, reader->state);
    case PL_ELEMENT_OPERANDS:
        return parse_operands(reader, fields[0]);
    case PL_ELEMENT_TYPES:
        return parse_types(reader, fields[0]);
    case PL_ELEMENT_REGIONS:
    case PL_ELEMENT_SUCCESSORS:
        return parse_regions_or_successors(reader, element);
    case PL_ELEMENT_FUNCTION_TYPE:
        return parse_function_type(reader, fields);
    case PL_ELEMENT_MIXED:
        return parse_mixed(reader, fields);
    case PL_ELEMENT_BRANCH:
        return pl_parse_successor_with_operands(reader->parser, reader->state,
                                                &group_of(reader, fields[1])->refs,
                                                &group_of(reader, fields[1])->types);
    case PL_ELEMENT_DIRECTIVE:
        return parse_directive(reader, element);
    default:
        return parse_property(reader, element);
    }
}

/* A region that is left out still takes its place among the op's. */
static void skip_group(PlOpState *state, const PlElement *group)
{
    for (const PlElement *element = group + 1; element <= group + group->group_len; element++)
        if (element->kind == PL_ELEMENT_REGIONS && element->fields[0]->arity == PL_ONE)
            PL_PUSH(state->regions, NULL);
}

static PlTypes known_types(const Reader *reader, const PlInference *inference)
{
    const PlField *from = inference->from;
    if (!from)
        return (PlTypes){(PlType **)&inference->field->type, 1, 0};
    if (from->kind != PL_FIELD_PROPERTY)
        return group_of(reader, from)->types;
    PlAttr *attr = reader->state->props.data[from->index];
    return attr && attr->type ? (PlTypes){(PlType **)&attr->type, 1, 0} : (PlTypes){0};
}

static PlStatus infer_types(const Reader *reader, const PlInference *inference)
{
    const PlField *field = inference->field;
    Group *group = group_of(reader, field);
    PlTypes known = known_types(reader, inference);
    uint32_t count = field->kind == PL_FIELD_OPERAND ? group->refs.len
                     : field->arity == PL_ONE        ? 1
                                                     : known.len;
    bool is_pairwise =
        field->arity == PL_VARIADIC && inference->from && inference->from->arity == PL_VARIADIC;
    if (is_pairwise)
        count = known.len;
    else if (count && !known.len)
        return pl_parser_error_at(reader->parser, reader->state->loc,
                                  "the type of '%.*s' needs that of '%.*s'", PL_FMT(field->name),
                                  PL_FMT(inference->from->name));
    group->types = count <= 1 ? (PlTypes){&group->first_type, count, 0} : PL_ZEROS(PlTypes, count);
    PL_EACH (i, group->types) {
        PlType *type = known.data[is_pairwise ? i : 0];
        group->types.data[i] = inference->derive ? inference->derive->derive(type) : type;
        if (!group->types.data[i])
            return pl_parser_error_at(reader->parser, reader->state->loc,
                                      "'%.*s' cannot have the type %s",
                                      PL_FMT(inference->from->name), pl_type_text(type));
    }
    return PL_OK;
}

static PlStatus finish_op(const Reader *reader)
{
    PlOpState *state = reader->state;
    const PlOpInfo *info = state->info;
    const Group *group = reader->groups;
    for (uint32_t i = 0; i < info->fields[PL_FIELD_OPERAND].len; i++, group++) {
        if (group->values.len)
            PL_EXTEND(state->operands, group->values);
        else if (group->refs.len || group->types.len)
            PL_TRY(pl_resolve_each(reader->parser, state, group->refs, group->types));
        if (info->segments)
            PL_PUSH(state->segments, group->types.len);
    }
    for (uint32_t i = 0; i < info->fields[PL_FIELD_RESULT].len; i++, group++)
        PL_EXTEND(state->results, group->types);
    return PL_OK;
}

PlStatus pl_format_parse(PlParser *parser, PlOpState *state)
{
    const PlOpInfo *info = state->info;
    const PlFormat *format = pl_format_of(info);
    if (format->fault)
        return pl_parser_error_at(parser, state->loc, "its format is malformed: %s", format->fault);
    uint32_t num_groups = info->fields[PL_FIELD_OPERAND].len + info->fields[PL_FIELD_RESULT].len;
    Reader reader = {parser, state, PL_SCRATCH(Group, num_groups)};
    for (uint32_t i = 0; i < format->elements.len; i++) {
        const PlElement *element = &format->elements.data[i];
        if (element->kind == PL_ELEMENT_GROUP && !comes_next(parser, element + 1)) {
            skip_group(state, element);
            i += element->group_len;
        } else {
            PL_TRY(parse_element(&reader, element));
        }
    }
    PL_EACH (i, format->inferences)
        PL_TRY(infer_types(&reader, &format->inferences.data[i]));
    return finish_op(&reader);
}
