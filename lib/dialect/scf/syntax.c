/* The custom forms of the scf dialect. */
#include "dialect/syntax.h"
#include "dialect/scf/private.h"

static const PlBlockArguments no_arguments = {0};

static void print_body(PlPrinter *printer, const char *before, const PlOp *op, uint32_t region,
                       unsigned style)
{
    pl_print(printer, before);
    pl_print_region(printer, pl_op_region(op, region), style);
}

static void print_value_after(PlPrinter *printer, const char *before, const PlValue *value)
{
    pl_print(printer, before);
    pl_print_value(printer, value);
}

static void print_value_list(PlPrinter *printer, const char *opening, PlValues values)
{
    pl_print(printer, opening);
    pl_print_values(printer, values);
    pl_print(printer, ")");
}

/* `keyword(%arg = %init, ...) -> (types)` for the body's last arguments, if the op has results. */
static void print_carried(PlPrinter *printer, const char *keyword, const PlOp *op)
{
    uint32_t count = op->num_results;
    if (!count)
        return;
    PlValues args = pl_op_body(op, 0)->args;
    pl_print(printer, keyword);
    pl_print_assignments(printer, PL_SLICE(args, args.len - count, count),
                         pl_op_operands_in(op, (PlSpan){op->num_operands - count, count}));
    pl_print_result_list(printer, op);
}

static PlStatus parse_operand_after(PlParser *parser, const char *token, PlOperandRef *ref)
{
    PL_TRY(pl_parse(parser, token));
    return pl_parse_operand(parser, ref);
}

/* (keyword assignments '->' types)? */
static PlStatus parse_carried(PlParser *parser, PlOpState *state, const char *keyword,
                              PlBlockArguments *arguments, PlOperandRefs *inits)
{
    if (!pl_accept(parser, keyword))
        return PL_OK;
    PlBlockArguments carried = {0};
    PL_TRY(pl_parse_assignments(parser, &carried, inits));
    PL_EXTEND(*arguments, carried);
    return pl_parse_optional_arrow_types(parser, &state->results);
}

/* 'unsigned'? name '=' operand 'to' operand 'step' operand carried (':' type)? region dict? */
PlStatus pl_scf_parse_for(PlParser *parser, PlOpState *state)
{
    PlContext *ctx = pl_parser_context(parser);
    if (pl_accept(parser, "unsigned"))
        pl_state_set_attr(state, "unsignedCmp", pl_unit_attr(ctx));
    PlArgument variable = {0};
    PlOperandRef bounds[PL_FOR_FIRST_INIT];
    PL_TRY(pl_parse_argument(parser, false, &variable));
    PL_TRY(parse_operand_after(parser, "=", &bounds[PL_FOR_LOWER]));
    PL_TRY(parse_operand_after(parser, "to", &bounds[PL_FOR_UPPER]));
    PL_TRY(parse_operand_after(parser, "step", &bounds[PL_FOR_STEP]));

    PlBlockArguments arguments = {&variable, 1, 0};
    PlOperandRefs inits = {0};
    PL_TRY(parse_carried(parser, state, "iter_args", &arguments, &inits));
    PlType *type = pl_index_type(ctx);
    if (pl_accept(parser, ":"))
        PL_TRY(pl_parse_type(parser, &type));
    arguments.data[0].type = type;
    PL_TRY(pl_resolve_all(parser, state, (PlOperandRefs){bounds, PL_COUNT(bounds), 0}, type));
    PL_TRY(pl_resolve_inits(parser, state, arguments, inits, state->results, state->loc));
    PL_TRY(pl_parse_region(parser, state, arguments));
    return pl_parse_attrs(parser, state);
}

void pl_scf_print_for(PlPrinter *printer, const PlOp *op)
{
    const PlValue *variable = pl_block_arg(pl_op_body(op, 0), 0);
    print_value_after(printer, pl_scf_for_is_unsigned(op) ? " unsigned " : " ", variable);
    print_value_after(printer, " = ", pl_op_operand(op, PL_FOR_LOWER));
    print_value_after(printer, " to ", pl_op_operand(op, PL_FOR_UPPER));
    print_value_after(printer, " step ", pl_op_operand(op, PL_FOR_STEP));
    print_carried(printer, " iter_args", op);
    if (variable->type->kind != PL_TYPE_INDEX) {
        pl_print(printer, "  : ");
        pl_print_type(printer, variable->type);
    }
    print_body(printer, " ", op, 0, PL_HIDE_ENTRY_ARGS | PL_HIDE_BARE_TERMINATOR);
    pl_print_attrs(printer, op, "unsignedCmp");
}

/* operand ('->' types)? region ('else' region)? dict? */
PlStatus pl_scf_parse_if(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_parse_operand_of_type(parser, state, pl_int_type(pl_parser_context(parser), 1)));
    return pl_parse_then_else(parser, state);
}

void pl_scf_print_if(PlPrinter *printer, const PlOp *op)
{
    print_value_after(printer, " ", pl_op_operand(op, 0));
    pl_print_result_list(printer, op);
    pl_print_then_else(printer, op);
}

/* assignments? ':' function-type region 'do' region ('attributes' dict)? */
PlStatus pl_scf_parse_while(PlParser *parser, PlOpState *state)
{
    PlBlockArguments arguments = {0};
    PlOperandRefs inits = {0};
    PlType *type;
    if (pl_parser_at(parser, "("))
        PL_TRY(pl_parse_assignments(parser, &arguments, &inits));
    PlLoc type_loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_colon_function_type(parser, state, &type));
    PL_TRY(pl_resolve_inits(parser, state, arguments, inits, type->inputs, type_loc));
    PL_TRY(pl_parse_region(parser, state, arguments));
    PL_TRY(pl_parse(parser, "do"));
    PL_TRY(pl_parse_region(parser, state, no_arguments));
    return pl_parse_keyword_attrs(parser, state);
}

void pl_scf_print_while(PlPrinter *printer, const PlOp *op)
{
    if (op->num_operands) {
        pl_print(printer, " ");
        pl_print_assignments(printer, pl_op_body(op, 0)->args, pl_op_operands(op));
    }
    pl_print(printer, " : ");
    pl_print_function_type(printer, pl_op_operand_types(op), pl_op_result_types(op));
    print_body(printer, " ", op, 0, PL_HIDE_ENTRY_ARGS);
    print_body(printer, " do ", op, 1, 0);
    pl_print_keyword_attrs(printer, op, NULL);
}

/* ('->' types)? 'no_inline'? region dict? */
PlStatus pl_scf_parse_execute_region(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    if (pl_accept(parser, "no_inline"))
        pl_state_set_attr(state, "no_inline", pl_unit_attr(pl_parser_context(parser)));
    PL_TRY(pl_parse_region(parser, state, no_arguments));
    return pl_parse_attrs(parser, state);
}

void pl_scf_print_execute_region(PlPrinter *printer, const PlOp *op)
{
    pl_print_optional_arrow_types(printer, pl_op_result_types(op));
    print_body(printer, pl_op_attr(op, "no_inline") ? " no_inline " : " ", op, 0, 0);
    pl_print_attrs(printer, op, "no_inline");
}

/* operand dict? ('->' type,+)? ('case' integer region)* 'default' region */
PlStatus pl_scf_parse_index_switch(PlParser *parser, PlOpState *state)
{
    PlContext *ctx = pl_parser_context(parser);
    PL_TRY(pl_parse_operand_of_type(parser, state, pl_index_type(ctx)));
    PL_TRY(pl_parse_attrs(parser, state));
    if (pl_accept(parser, "->"))
        PL_TRY(pl_parse_types(parser, &state->results));
    PlInts cases = {0};
    while (pl_accept(parser, "case")) {
        int64_t value;
        PL_TRY(pl_parse_int(parser, &value));
        PL_PUSH(cases, value);
        PL_TRY(pl_parse_region(parser, state, no_arguments));
    }
    pl_state_set_attr(state, "cases", pl_i64_array_attr(ctx, cases));
    PL_TRY(pl_parse(parser, "default"));
    PL_TRY(pl_parse_region(parser, state, no_arguments));

    /* The default is written last, but it is region 0. */
    PlRegion **regions = state->regions.data, *fallback = regions[cases.len];
    memmove(regions + 1, regions, cases.len * sizeof(PlRegion *));
    regions[0] = fallback;
    return PL_OK;
}

void pl_scf_print_index_switch(PlPrinter *printer, const PlOp *op)
{
    print_value_after(printer, " ", pl_op_operand(op, 0));
    pl_print_attrs(printer, op, "cases");
    pl_print(printer, op->num_results ? " -> " : "");
    pl_print_types(printer, pl_op_result_types(op));
    pl_print(printer, " ");
    PlInts cases = pl_scf_switch_cases(op);
    PL_EACH (i, cases) {
        pl_print_newline(printer, 0);
        pl_print(printer, "case ");
        pl_print_int(printer, cases.data[i]);
        print_body(printer, " ", op, i + 1, 0);
    }
    pl_print_newline(printer, 0);
    print_body(printer, "default ", op, 0, PL_HIDE_BARE_TERMINATOR);
}

/* What precedes the lower bounds, the upper bounds and the steps. */
static const char *const bound_tokens[] = {"=", "to", "step"};
static const char *const bound_texts[] = {" = ", " to ", " step "};

/* One operand for each induction variable; with `statics`, an integer will do too. */
static PlStatus parse_bounds(PlParser *parser, PlOpState *state, uint32_t rank, PlInts *statics)
{
    PlLoc loc = pl_parser_loc(parser);
    PlOperandRefs refs = {0};
    PL_TRY(statics ? pl_parse_mixed_list(parser, "()", &refs, statics)
                   : pl_parse_operands_in(parser, "()", &refs));
    if ((statics ? statics->len : refs.len) != rank)
        return pl_parser_error_at(parser, loc, "expected one entry for each of %u variables", rank);
    PL_PUSH(state->segments, refs.len);
    return pl_resolve_all(parser, state, refs, pl_index_type(pl_parser_context(parser)));
}

/* variables '=' list 'to' list 'step' list ('init' list)? ('->' types)? region dict? */
PlStatus pl_scf_parse_parallel(PlParser *parser, PlOpState *state)
{
    PlBlockArguments variables = {0};
    PlOperandRefs inits = {0};
    PL_TRY(pl_parse_induction_variables(parser, &variables));
    for (size_t i = 0; i < PL_COUNT(bound_tokens); i++) {
        PL_TRY(pl_parse(parser, bound_tokens[i]));
        PL_TRY(parse_bounds(parser, state, variables.len, NULL));
    }
    if (pl_accept(parser, "init"))
        PL_TRY(pl_parse_operands_in(parser, "()", &inits));
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    PL_PUSH(state->segments, inits.len);
    PL_TRY(pl_resolve_each(parser, state, inits, state->results));
    PL_TRY(pl_parse_region(parser, state, variables));
    return pl_parse_attrs(parser, state);
}

void pl_scf_print_parallel(PlPrinter *printer, const PlOp *op)
{
    PlLoopBounds bounds = pl_scf_parallel_bounds(op);
    print_value_list(printer, " (", pl_op_body(op, 0)->args);
    print_value_list(printer, " = (", bounds.lower);
    print_value_list(printer, " to (", bounds.upper);
    print_value_list(printer, " step (", bounds.steps);
    if (op->num_results)
        print_value_list(printer, " init (", pl_op_group(op, "initVals"));
    pl_print_optional_arrow_types(printer, pl_op_result_types(op));
    print_body(printer, " ", op, 0, PL_HIDE_ENTRY_ARGS);
    pl_print_attrs(printer, op, NULL);
}

/* The lower bound and the step that the short form of scf.forall implies. */
static const int64_t implied_bound[PL_FORALL_LISTS] = {0, PL_DYNAMIC, 1};

/* variables ('in' mixed | '=' mixed 'to' mixed 'step' mixed) carried region dict? */
PlStatus pl_scf_parse_forall(PlParser *parser, PlOpState *state)
{
    PlBlockArguments arguments = {0};
    PL_TRY(pl_parse_induction_variables(parser, &arguments));
    bool is_short = pl_accept(parser, "in");
    for (uint32_t i = 0; i < PL_FORALL_LISTS; i++) {
        PlInts statics = {0};
        if (is_short && implied_bound[i] != PL_DYNAMIC) {
            while (statics.len < arguments.len)
                PL_PUSH(statics, implied_bound[i]);
            PL_PUSH(state->segments, 0);
        } else {
            PL_TRY(is_short ? PL_OK : pl_parse(parser, bound_tokens[i]));
            PL_TRY(parse_bounds(parser, state, arguments.len, &statics));
        }
        state->props.data[i] = pl_i64_array_attr(pl_parser_context(parser), statics);
    }
    PlOperandRefs outputs = {0};
    PlLoc outputs_loc = pl_parser_loc(parser);
    PL_TRY(parse_carried(parser, state, "shared_outs", &arguments, &outputs));
    PL_PUSH(state->segments, outputs.len);
    PL_TRY(pl_resolve_inits(parser, state, arguments, outputs, state->results, outputs_loc));
    PL_TRY(pl_parse_region(parser, state, arguments));
    return pl_parse_attrs(parser, state);
}

static bool is_implied(const PlOp *op, uint32_t list)
{
    PlInts statics = pl_op_props(op)[list]->ints;
    PL_EACH (i, statics)
        if (statics.data[i] != implied_bound[list])
            return false;
    return true;
}

void pl_scf_print_forall(PlPrinter *printer, const PlOp *op)
{
    PlValues args = pl_op_body(op, 0)->args;
    print_value_list(printer, " (", PL_SLICE(args, 0, args.len - op->num_results));
    bool is_short = is_implied(op, 0) && is_implied(op, 2);
    for (uint32_t i = 0; i < PL_FORALL_LISTS; i++) {
        if (is_short && implied_bound[i] != PL_DYNAMIC)
            continue;
        PlMixedList list = pl_forall_list(op, i);
        pl_print(printer, is_short ? " in " : bound_texts[i]);
        pl_print_mixed_list(printer, "()", pl_mixed_dynamics(list), pl_mixed_statics(list));
    }
    print_carried(printer, " shared_outs", op);
    print_body(printer, " ", op, 0,
               PL_HIDE_ENTRY_ARGS | (op->num_results ? 0 : PL_HIDE_BARE_TERMINATOR));
    pl_print_attrs(printer, op, "staticLowerBound,staticUpperBound,staticStep");
}
