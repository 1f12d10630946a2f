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
