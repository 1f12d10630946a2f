/* The custom forms of linalg's ops. */
#include "dialect/syntax.h"
#include "dialect/arith/arith.h"
#include "dialect/linalg/hooks.h"

/* MLIR caches a named op's maps under this name, and its generic form shows them. */
#define MEMOIZED "linalg.memoized_indexing_maps"

/* `%a, %b : f32, f32`, or nothing. */
static PlStatus parse_typed_operands(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlTypes types = {0};
    PL_TRY(pl_parse_operands(parser, &refs));
    if (refs.len) {
        PL_TRY(pl_parse(parser, ":"));
        PL_TRY(pl_parse_types(parser, &types));
    }
    return pl_resolve_each(parser, state, refs, types);
}

static void print_typed_operands(PlPrinter *printer, const char *before, PlValues values,
                                 const char *after)
{
    if (!values.len)
        return;
    pl_print(printer, before);
    pl_print_values(printer, values);
    pl_print(printer, " : ");
    pl_print_types(printer, pl_value_types(values));
    pl_print(printer, after);
}

/* `<{properties}> {attributes} ins(...) outs(...)`, each part optional. */
static PlStatus parse_ins_outs(PlParser *parser, PlOpState *state, uint32_t *num_inputs)
{
    if (pl_accept(parser, "<")) {
        PL_TRY(pl_parse_attrs(parser, state));
        PL_TRY(pl_parse(parser, ">"));
    }
    PL_TRY(pl_parse_attrs(parser, state));
    for (int group = 0; group < 2; group++) {
        *num_inputs = state->operands.len;
        if (pl_accept(parser, group ? "outs" : "ins")) {
            PL_TRY(pl_parse(parser, "("));
            PL_TRY(parse_typed_operands(parser, state));
            PL_TRY(pl_parse(parser, ")"));
        }
    }
    if (state->info->segments) {
        PL_PUSH(state->segments, *num_inputs);
        PL_PUSH(state->segments, state->operands.len - *num_inputs);
    }
    return PL_OK;
}

static void print_ins_outs(PlPrinter *printer, const PlOp *op)
{
    PlValues operands = pl_op_operands(op);
    uint32_t num_inputs = pl_linalg_num_inputs(op);
    print_typed_operands(printer, " ins(", PL_SLICE(operands, 0, num_inputs), ")");
    print_typed_operands(printer, " outs(",
                         PL_SLICE(operands, num_inputs, operands.len - num_inputs), ")");
}

/* linalg.generic */

PlStatus pl_linalg_parse_generic(PlParser *parser, PlOpState *state)
{
    PlAttr *dict;
    PL_TRY(pl_parse_attr(parser, NULL, &dict));
    if (dict->kind != PL_ATTR_DICT)
        return pl_parser_error_at(parser, state->loc, "starts with a dictionary of attributes");
    pl_state_add_attrs(state, dict);
    PL_TRY(pl_decode_iterators(parser, state, &pl_linalg_iterator_enum));
    uint32_t num_inputs;
    PL_TRY(parse_ins_outs(parser, state, &num_inputs));
    if (pl_accept(parser, "attrs")) {
        PL_TRY(pl_parse(parser, "="));
        PL_TRY(pl_parse_attrs(parser, state));
    }
    PL_TRY(pl_parse_region(parser, state, (PlBlockArguments){0}));
    return pl_parse_optional_arrow_types(parser, &state->results);
}

static void print_entry(PlPrinter *printer, const PlOp *op, const char *before, const char *name,
                        const char *after)
{
    PlAttr *value = pl_op_attr(op, name);
    if (!value)
        return;
    pl_print(printer, before);
    pl_print(printer, name);
    pl_print(printer, " = ");
    pl_print_attr(printer, value);
    pl_print(printer, after);
}

void pl_linalg_print_generic(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " {");
    print_entry(printer, op, "", "doc", ", ");
    print_entry(printer, op, "", "indexing_maps", ", ");
    pl_print_iterators(printer, op);
    print_entry(printer, op, ", ", "library_call", "");
    pl_print(printer, "}");
    print_ins_outs(printer, op);
    pl_print(printer, op->attrs ? " attrs = " : "");
    pl_print_optional_dict(printer, op->attrs);
    pl_print(printer, " ");
    pl_print_region(printer, pl_op_region(op, 0), 0);
    pl_print_optional_arrow_types(printer, pl_op_result_types(op));
}

/* Named ops */

/* Gives the op a body with an argument for each operand, and returns a builder in it. */
static PlBuilder add_body(PlParser *parser, PlOpState *state)
{
    PlTypes elements = {0};
    PL_EACH (i, state->operands)
        PL_PUSH(elements, pl_linalg_element(state->operands.data[i]->type));
    PlRegion *region = pl_region_create(pl_parser_store(parser));
    PL_PUSH(state->regions, region);
    return (PlBuilder){state->info->ctx, pl_region_add_block(region, elements, state->loc),
                       .loc = state->loc};
}

static PlStatus add_named_body(PlParser *parser, PlOpState *state, uint32_t num_inputs)
{
    PlAttr *kind = pl_state_attr(state, "kind");
    if (state->info->kind == PL_LINALG_ELEMENTWISE &&
        !(kind && pl_field_accepts_attr(state->info->fields[PL_FIELD_PROPERTY].data, kind)))
        return pl_parser_error_at(parser, state->loc, "needs a #linalg.elementwise_kind");
    uint32_t arity = pl_linalg_arity(state->info, kind);
    if (num_inputs != arity || state->operands.len != arity + 1)
        return pl_parser_error_at(parser, state->loc, "needs %u in 'ins' and 1 in 'outs'", arity);
    bool has_cast = pl_info_field(state->info, PL_FIELD_PROPERTY, pl_str("cast"));
    PlBuilder body = add_body(parser, state);
    return pl_linalg_build_body(&body, state->info, kind,
                                has_cast ? pl_state_attr(state, "cast") : NULL);
}

static bool states_maps(const PlOpInfo *info)
{
    return pl_info_field(info, PL_FIELD_PROPERTY, pl_str("indexing_maps"));
}

/* The maps that the custom form implies, or NULL if it must give them. */
static PlAttr *default_maps(const PlOpInfo *info, PlTypes operands)
{
    if (info->kind == PL_LINALG_CONTRACT)
        return NULL;
    return pl_array_attr(info->ctx, pl_linalg_recipe_maps(info, operands, NULL, NULL));
}

/* `name = attribute`, if it comes next. */
static PlStatus parse_entry(PlParser *parser, PlOpState *state, const char *name)
{
    if (!pl_accept(parser, name))
        return PL_OK;
    PlAttr *value;
    PL_TRY(pl_parse(parser, "="));
    PL_TRY(pl_parse_attr(parser, NULL, &value));
    pl_state_set_attr(state, name, value);
    return PL_OK;
}

PlStatus pl_linalg_parse_named(PlParser *parser, PlOpState *state)
{
    if (state->info->kind == PL_LINALG_ELEMENTWISE)
        PL_TRY(parse_entry(parser, state, "kind"));
    if (states_maps(state->info))
        PL_TRY(parse_entry(parser, state, "indexing_maps"));
    uint32_t num_inputs;
    PL_TRY(parse_ins_outs(parser, state, &num_inputs));
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    PL_TRY(add_named_body(parser, state, num_inputs));
    if (states_maps(state->info) && !pl_state_attr(state, "indexing_maps"))
        pl_state_set_attr(state, "indexing_maps",
                          default_maps(state->info, pl_value_types(state->operands)));
    return PL_OK;
}

void pl_linalg_print_named(PlPrinter *printer, const PlOp *op)
{
    const char *elided = MEMOIZED;
    if (op->kind == PL_LINALG_ELEMENTWISE) {
        pl_print(printer, " kind=");
        pl_print_attr(printer, pl_op_attr(op, "kind"));
        elided = MEMOIZED ",indexing_maps,kind";
    } else if (states_maps(op->info)) {
        elided = MEMOIZED ",indexing_maps";
    }
    if (states_maps(op->info) &&
        pl_op_attr(op, "indexing_maps") != default_maps(op->info, pl_op_operand_types(op)))
        print_entry(printer, op, " ", "indexing_maps", "");
    pl_print_attrs(printer, op, elided);
    print_ins_outs(printer, op);
    pl_print_optional_arrow_types(printer, pl_op_result_types(op));
}

/* map, reduce, transpose and broadcast, whose results are implied */

/* The name of the op's list of dimensions, or NULL. */
static const char *list_name(const PlOpInfo *info)
{
    PlFields properties = info->fields[PL_FIELD_PROPERTY];
    return properties.len ? pl_scratch_cstr(properties.data[0].name) : NULL;
}

static PlStatus parse_destination_style(PlParser *parser, PlOpState *state, uint32_t *num_inputs)
{
    PL_TRY(parse_ins_outs(parser, state, num_inputs));
    uint32_t num_inits = state->operands.len - *num_inputs;
    uint32_t wanted = state->info->kind == PL_LINALG_REDUCE ? PL_MAX(*num_inputs, 1) : 1;
    if (num_inits != wanted)
        return pl_parser_error_at(parser, state->loc, "needs %u in 'outs'", wanted);
    for (uint32_t i = *num_inputs; i < state->operands.len; i++)
        if (pl_type_is_tensor(state->operands.data[i]->type))
            PL_PUSH(state->results, state->operands.data[i]->type);
    const char *name = list_name(state->info);
    if (name) {
        PlInts list = {0};
        PL_TRY(pl_parse(parser, name));
        PL_TRY(pl_parse(parser, "="));
        PL_TRY(pl_parse_int_list(parser, &list));
        state->props.data[0] = pl_i64_array_attr(state->info->ctx, list);
    }
    return pl_parse_attrs(parser, state);
}

PlStatus pl_linalg_parse_rearrangement(PlParser *parser, PlOpState *state)
{
    uint32_t num_inputs;
    PL_TRY(parse_destination_style(parser, state, &num_inputs));
    return add_named_body(parser, state, num_inputs);
}

void pl_linalg_print_rearrangement(PlPrinter *printer, const PlOp *op)
{
    print_ins_outs(printer, op);
    const char *name = list_name(op->info);
    if (name) {
        pl_print(printer, pl_scratch_format(" %s = ", name));
        pl_print_int_list(printer, pl_op_props(op)[0]->ints);
        pl_print(printer, " ");
    }
    pl_print_attrs(printer, op, name);
}

/* What the one op of a short form takes: a map's inputs, or a reduction's init and the rest. */
static PlValues payload_operands(PlOpKind kind, PlValues args)
{
    PlValues operands = {0};
    if (kind == PL_LINALG_REDUCE)
        PL_PUSH(operands, args.data[args.len - 1]);
    PL_EXTEND(operands, PL_SLICE(args, 0, args.len - 1));
    return operands;
}

/* `{ arith.addf {attributes} }`, after its first brace. */
static PlStatus parse_payload(PlParser *parser, PlOpState *payload)
{
    PlStr name;
    payload->loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_keyword(parser, &name));
    payload->info = pl_op_info_named(pl_parser_context(parser), name);
    if (!payload->info)
        return PL_FAILED;
    if (!pl_op_info_is_allowed(payload->info))
        return pl_parser_error_at(parser, payload->loc, "names an unknown op '%.*s'", PL_FMT(name));
    payload->props = PL_ZEROS(PlAttrs, payload->info->fields[PL_FIELD_PROPERTY].len);
    PL_TRY(pl_parse_attrs(parser, payload));
    return pl_parse(parser, "}");
}

static PlStatus parse_body_with_arguments(PlParser *parser, PlOpState *state)
{
    PlBlockArguments arguments = {0};
    PL_TRY(pl_parse(parser, "("));
    while (!pl_accept(parser, ")")) {
        PlArgument argument = {0};
        if (arguments.len)
            PL_TRY(pl_parse(parser, ","));
        PL_TRY(pl_parse_argument(parser, true, &argument));
        PL_PUSH(arguments, argument);
    }
    return pl_parse_region(parser, state, arguments);
}

PlStatus pl_linalg_parse_with_payload(PlParser *parser, PlOpState *state)
{
    PlOpState payload = {0};
    if (pl_accept(parser, "{"))
        PL_TRY(parse_payload(parser, &payload));
    uint32_t num_inputs;
    PL_TRY(parse_destination_style(parser, state, &num_inputs));
    if (!payload.info)
        return parse_body_with_arguments(parser, state);

    PlBuilder body = add_body(parser, state);
    PlValues args = body.block->args;
    PlOp *op = pl_build(&body, &(PlOpSpec){.info = payload.info,
                                           .operands = payload_operands(state->info->kind, args),
                                           .results = PL_TYPES(args.data[args.len - 1]->type),
                                           .props = payload.props,
                                           .attrs = payload.attrs,
                                           .is_exact = true});
    PL_BUILD(&body, PL_LINALG_YIELD, .operands = pl_op_results(op));
    return PL_OK;
}

static bool has_short_form(const PlOp *op)
{
    const PlBlock *body = pl_op_body(op, 0);
    const PlOp *payload = body->first, *yield = body->last;
    if (payload->next != yield || !payload->num_operands || payload->num_regions ||
        payload->num_results != 1 || yield->num_operands != 1 ||
        pl_op_operand(yield, 0) != pl_op_result(payload, 0))
        return false;
    PlValues given = pl_op_operands(payload), implied = payload_operands(op->kind, body->args);
    return PL_LIST_EQ(given, implied);
}

/* Every property is shown, even at its default, but for empty fastmath flags. */
static void print_payload(PlPrinter *printer, const PlOp *payload)
{
    PlAttr *dict = payload->attrs;
    PlFields fields = payload->info->fields[PL_FIELD_PROPERTY];
    PL_EACH (i, fields) {
        PlAttr *value = pl_op_props(payload)[i];
        if (value && (value->enum_def != &pl_fastmath_enum || value->value))
            dict = pl_dict_with(value->ctx, dict, fields.data[i].name, value);
    }
    pl_print(printer, " { ");
    pl_print(printer, pl_op_name(payload));
    pl_print_optional_dict(printer, dict);
    pl_print(printer, " }");
}

void pl_linalg_print_with_payload(PlPrinter *printer, const PlOp *op)
{
    const PlBlock *body = pl_op_body(op, 0);
    bool is_short = has_short_form(op);
    if (is_short)
        print_payload(printer, body->first);
    pl_linalg_print_rearrangement(printer, op);
    if (is_short)
        return;
    pl_printer_indent(printer, 2);
    pl_print_newline(printer, 0);
    pl_print(printer, "(");
    PL_EACH (i, body->args) {
        pl_print(printer, i ? ", " : "");
        pl_print_argument(printer, pl_block_arg(body, i), true, NULL);
    }
    pl_print(printer, ") ");
    pl_print_region(printer, pl_op_region(op, 0), PL_HIDE_ENTRY_ARGS);
    pl_printer_indent(printer, -2);
}

/* `outer_dims_perm = [1, 0]`, which is left out when it is empty. */

static PlStatus parse_outer_order(PlParser *parser, PlOpState *state, const PlField *const *fields)
{
    if (!pl_accept(parser, "outer_dims_perm"))
        return PL_OK;
    PlInts order = {0};
    PL_TRY(pl_parse(parser, "="));
    PL_TRY(pl_parse_int_list(parser, &order));
    state->props.data[fields[0]->index] = pl_i64_array_attr(state->info->ctx, order);
    return PL_OK;
}

static void print_outer_order(PlPrinter *printer, const PlOp *op, const PlField *const *fields)
{
    PlAttr *order = pl_op_props(op)[fields[0]->index];
    if (order && order->ints.len) {
        pl_print(printer, "outer_dims_perm = ");
        pl_print_int_list(printer, order->ints);
    }
}

const PlDirective pl_linalg_directives[] = {
    {"outer_order", parse_outer_order, print_outer_order},
    {0},
};
