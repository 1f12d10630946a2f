/* Pieces of custom forms that several dialects have. */
#include "dialect/syntax.h"

PlStatus pl_parse_typed_operand(PlParser *parser, PlOpState *state)
{
    PlOperandRef ref;
    PlType *type;
    PL_TRY(pl_parse_operand(parser, &ref));
    PL_TRY(pl_parse_colon_type(parser, &type));
    return pl_resolve(parser, state, ref, type);
}

void pl_print_typed_operand(PlPrinter *printer, const PlValue *value)
{
    pl_print(printer, " ");
    pl_print_value(printer, value);
    pl_print(printer, " : ");
    pl_print_type(printer, value->type);
}

PlStatus pl_parse_colon_function_type(PlParser *parser, PlOpState *state, PlType **type)
{
    PlLoc loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_colon_type(parser, type));
    if ((*type)->kind != PL_TYPE_FUNCTION)
        return pl_parser_error_at(parser, loc, "expected a function type");
    PL_EXTEND(state->results, (*type)->results);
    return PL_OK;
}

void pl_print_result_list(PlPrinter *printer, const PlOp *op)
{
    if (!op->num_results)
        return;
    pl_print(printer, " -> (");
    pl_print_types(printer, pl_op_result_types(op));
    pl_print(printer, ")");
}

PlStatus pl_parse_induction_variable(PlParser *parser, PlBlockArguments *arguments)
{
    PlArgument variable = {0};
    PL_TRY(pl_parse_argument(parser, false, &variable));
    variable.type = pl_index_type(pl_parser_context(parser));
    PL_PUSH(*arguments, variable);
    return PL_OK;
}

PlStatus pl_parse_induction_variables(PlParser *parser, PlBlockArguments *arguments)
{
    PL_TRY(pl_parse(parser, "("));
    if (pl_accept(parser, ")"))
        return PL_OK;
    do
        PL_TRY(pl_parse_induction_variable(parser, arguments));
    while (pl_accept(parser, ","));
    return pl_parse(parser, ")");
}

PlStatus pl_resolve_inits(PlParser *parser, PlOpState *state, PlBlockArguments arguments,
                          PlOperandRefs inits, PlTypes types, PlLoc loc)
{
    if (inits.len != types.len)
        return pl_parser_error_at(parser, loc, "%u initial values are given with %u types",
                                  inits.len, types.len);
    PL_EACH (i, types)
        arguments.data[arguments.len - types.len + i].type = types.data[i];
    return pl_resolve_each(parser, state, inits, types);
}

PlStatus pl_parse_then_else(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    PL_TRY(pl_parse_region(parser, state, (PlBlockArguments){0}));
    if (pl_accept(parser, "else")) {
        PL_TRY(pl_parse_region(parser, state, (PlBlockArguments){0}));
        /* `else {}` is a block that does nothing, and not the lack of one. */
        if (!state->regions.data[1]->first)
            pl_region_add_block(state->regions.data[1], (PlTypes){0}, state->loc);
    } else {
        PL_PUSH(state->regions, NULL);
    }
    return pl_parse_attrs(parser, state);
}

void pl_print_then_else(PlPrinter *printer, const PlOp *op)
{
    for (uint32_t i = 0; i < 2 && pl_op_body(op, i); i++) {
        pl_print(printer, i ? " else " : " ");
        pl_print_region(printer, pl_op_region(op, i), PL_HIDE_BARE_TERMINATOR);
    }
    pl_print_optional_dict(printer, op->attrs);
}

PlStatus pl_decode_iterators(PlParser *parser, PlOpState *state, const PlEnumDef *def)
{
    PlAttr *written = pl_state_attr(state, "iterator_types");
    if (!pl_attr_is(written, PL_ATTR_ARRAY))
        return pl_parser_error_at(parser, state->loc, "needs an array 'iterator_types'");
    PlAttrs iterators = PL_ZEROS(PlAttrs, written->items.len);
    PL_EACH (i, iterators) {
        PlAttr *item = written->items.data[i];
        const PlEnumCase *found =
            item->kind == PL_ATTR_STRING ? pl_enum_find(def, item->text) : NULL;
        if (!found && item->enum_def != def)
            return pl_parser_error_at(parser, state->loc,
                                      "iterator %u must be \"parallel\" or \"reduction\"", i);
        iterators.data[i] = found ? pl_enum_attr(item->ctx, def, found->value) : item;
    }
    pl_state_set_attr(state, "iterator_types", pl_array_attr(written->ctx, iterators));
    return PL_OK;
}

void pl_print_iterators(PlPrinter *printer, const PlOp *op)
{
    PlAttrs iterators = pl_op_attr(op, "iterator_types")->items;
    pl_print(printer, "iterator_types = [");
    PL_EACH (i, iterators) {
        pl_print(printer, i ? ", \"" : "\"");
        pl_print_enum(printer, iterators.data[i]->enum_def, iterators.data[i]->value);
        pl_print(printer, "\"");
    }
    pl_print(printer, "]");
}
