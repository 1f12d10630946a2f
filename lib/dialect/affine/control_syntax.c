/* The custom forms of affine.for, affine.parallel and affine.if. */
#include "dialect/affine/hooks.h"
#include "dialect/syntax.h"

/* What stands before several bounds. */
static const char *combiner(uint32_t side)
{
    return side == PL_AFFINE_LOWER ? "max" : "min";
}

/* affine.for */

/* (`max` | `min`)? (integer | `%symbol` | `#map(%d)[%s]`) */
static PlStatus parse_bound(PlParser *parser, PlOpState *state, uint32_t side)
{
    PlContext *ctx = pl_parser_context(parser);
    PlAttr **map = &state->props.data[side];
    uint32_t first_operand = state->operands.len;
    bool is_combined = pl_accept(parser, combiner(side));
    PlLoc loc = pl_parser_loc(parser);
    if (pl_parser_sees(parser, PL_NEXT_INTEGER)) {
        int64_t value;
        PL_TRY(pl_parse_int(parser, &value));
        *map = pl_constant_map(ctx, value);
    } else if (pl_parser_sees(parser, PL_NEXT_OPERAND)) {
        PL_TRY(pl_parse_operand_of_type(parser, state, pl_index_type(ctx)));
        *map = pl_symbol_map(ctx);
    } else {
        PlAttr *attr;
        PL_TRY(pl_parse_attr(parser, NULL, &attr));
        /* An alias may stand for a number. */
        *map = attr->kind == PL_ATTR_INT ? pl_constant_map(ctx, attr->value) : attr;
        if (attr->kind != PL_ATTR_INT)
            PL_TRY(pl_affine_parse_inputs(parser, state, loc, PL_ATTR_AFFINE_MAP, attr));
    }
    if ((*map)->exprs.len > 1 && !is_combined)
        return pl_parser_error_at(parser, loc, "needs '%s' before a bound with several results",
                                  combiner(side));
    PL_PUSH(state->segments, state->operands.len - first_operand);
    return PL_OK;
}

static void print_bound(PlPrinter *printer, PlApplied bound, uint32_t side)
{
    PlAttr *map = bound.map;
    int64_t value;
    if (map->exprs.len > 1) {
        pl_print(printer, combiner(side));
        pl_print(printer, " ");
        pl_affine_print_applied(printer, bound);
    } else if (!bound.operands.len && pl_map_constant(map, &value)) {
        pl_print_int(printer, value);
    } else if (bound.operands.len == 1 && map->exprs.data[0]->kind == PL_EXPR_SYMBOL) {
        pl_print_value(printer, bound.operands.data[0]);
    } else {
        pl_affine_print_applied(printer, bound);
    }
}

/* (`step` integer)? */
static PlStatus parse_step(PlParser *parser, PlOpState *state)
{
    int64_t step = 1;
    if (pl_accept(parser, "step")) {
        PlLoc loc = pl_parser_loc(parser);
        PlAttr *attr;
        PL_TRY(pl_parse_attr(parser, pl_index_type(pl_parser_context(parser)), &attr));
        if (attr->kind != PL_ATTR_INT || attr->value < 0)
            return pl_parser_error_at(parser, loc, "needs a positive integer as its step");
        step = attr->value;
    }
    state->props.data[PL_AFFINE_FOR_STEP] = pl_index_attr(pl_parser_context(parser), step);
    return PL_OK;
}

/* (`iter_args(%arg = %init, ...) -> types`)? */
static PlStatus parse_carried(PlParser *parser, PlOpState *state, PlBlockArguments *arguments)
{
    PlOperandRefs inits = {0};
    if (pl_accept(parser, "iter_args")) {
        PL_TRY(pl_parse_assignments(parser, arguments, &inits));
        if (!pl_parser_at(parser, "->"))
            return pl_parse(parser, "->");
        PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    }
    PL_PUSH(state->segments, inits.len);
    return pl_resolve_inits(parser, state, *arguments, inits, state->results, state->loc);
}

/* `%i =` bound `to` bound step carried region `{attrs}` */
PlStatus pl_affine_parse_for(PlParser *parser, PlOpState *state)
{
    PlBlockArguments arguments = {0};
    PL_TRY(pl_parse_induction_variable(parser, &arguments));
    PL_TRY(pl_parse(parser, "="));
    PL_TRY(parse_bound(parser, state, PL_AFFINE_LOWER));
    PL_TRY(pl_parse(parser, "to"));
    PL_TRY(parse_bound(parser, state, PL_AFFINE_UPPER));
    PL_TRY(parse_step(parser, state));
    PL_TRY(parse_carried(parser, state, &arguments));
    PL_TRY(pl_parse_region(parser, state, arguments));
    return pl_parse_attrs(parser, state);
}

/* ` -> (types)` if there are any, the body, and the attributes. */
static void print_loop_end(PlPrinter *printer, const PlOp *op)
{
    pl_print_result_list(printer, op);
    pl_print(printer, " ");
    pl_print_region(printer, pl_op_region(op, 0), PL_HIDE_ENTRY_ARGS | PL_HIDE_BARE_TERMINATOR);
    pl_print_optional_dict(printer, op->attrs);
}

void pl_affine_print_for(PlPrinter *printer, const PlOp *op)
{
    PlAffineFor loop = pl_affine_for(op);
    pl_print(printer, " ");
    pl_print_argument(printer, loop.variable, false, NULL);
    pl_print(printer, " = ");
    print_bound(printer, loop.lower, PL_AFFINE_LOWER);
    pl_print(printer, " to ");
    print_bound(printer, loop.upper, PL_AFFINE_UPPER);
    if (loop.step != 1) {
        pl_print(printer, " step ");
        pl_print_int(printer, loop.step);
    }
    if (loop.inits.len) {
        pl_print(printer, " iter_args");
        pl_print_assignments(printer, loop.carried, loop.inits);
    }
    print_loop_end(printer, op);
}

/* affine.parallel */

/* expression | (`max` | `min`) `(` expressions `)` */
static PlStatus parse_group(PlParser *parser, uint32_t side, PlAttr **map, PlOperandRefs *refs)
{
    if (pl_accept(parser, combiner(side)))
        return pl_parse_map_of_operands(parser, "()", map, refs);
    PlExpr *expr;
    PlOperandRefs symbols = {0};
    PL_TRY(pl_parse_expr_of_operands(parser, &expr, refs, &symbols));
    *map = pl_map_attr(pl_parser_context(parser), refs->len, symbols.len, PL_EXPRS(expr));
    PL_EXTEND(*refs, symbols);
    return PL_OK;
}

/* `(` groups `)`. The groups share one list of operands, in which each value is once. */
static PlStatus parse_groups(PlParser *parser, PlOpState *state, uint32_t side)
{
    PlContext *ctx = pl_parser_context(parser);
    PlValues earlier = state->operands;
    PlAppliedList groups = {0};
    PL_TRY(pl_parse(parser, "("));
    while (groups.len ? pl_accept(parser, ",") : !pl_parser_at(parser, ")")) {
        PlAttr *map;
        PlOperandRefs refs = {0};
        PL_TRY(parse_group(parser, side, &map, &refs));
        state->operands = (PlValues){0};
        PL_TRY(pl_resolve_all(parser, state, refs, pl_index_type(ctx)));
        PL_PUSH(groups, (PlApplied){map, state->operands});
    }
    PlApplied all = pl_affine_concat(ctx, groups);
    state->props.data[side] = all.map;
    state->props.data[PL_AFFINE_PARALLEL_GROUPS + side] = pl_affine_groups_attr(ctx, groups);
    state->operands = earlier;
    PL_EXTEND(state->operands, all.operands);
    return pl_parse(parser, ")");
}

static void print_groups(PlPrinter *printer, PlAffineRanges ranges, uint32_t side)
{
    PL_EACH (i, ranges) {
        PlApplied bound = side == PL_AFFINE_LOWER ? ranges.data[i].lower : ranges.data[i].upper;
        bool is_combined = bound.map->exprs.len > 1;
        pl_print(printer, i ? ", " : "");
        pl_print(printer, is_combined ? combiner(side) : "");
        pl_print(printer, is_combined ? "(" : "");
        pl_print_map_of_operands(printer, bound.map, bound.operands);
        pl_print(printer, is_combined ? ")" : "");
    }
}

/* (`step (` integers `)`)? */
static PlStatus parse_steps(PlParser *parser, PlOpState *state, uint32_t num_variables)
{
    PlInts steps = {0};
    if (pl_accept(parser, "step")) {
        PlLoc loc = pl_parser_loc(parser);
        PlAttr *map;
        PlOperandRefs refs = {0};
        PL_TRY(pl_parse_map_of_operands(parser, "()", &map, &refs));
        if (refs.len || !pl_map_evaluate(map, (PlInts){0}, &steps))
            return pl_parser_error_at(parser, loc, "needs constants as its steps");
    } else {
        while (steps.len < num_variables)
            PL_PUSH(steps, 1);
    }
    state->props.data[PL_AFFINE_PARALLEL_STEPS] =
        pl_affine_i64_list_attr(pl_parser_context(parser), steps);
    return PL_OK;
}

static void print_steps(PlPrinter *printer, PlAffineRanges ranges)
{
    bool all_one = true;
    PL_EACH (i, ranges)
        all_one &= ranges.data[i].step == 1;
    if (all_one)
        return;
    PL_EACH (i, ranges) {
        pl_print(printer, i ? ", " : " step (");
        pl_print_int(printer, ranges.data[i].step);
    }
    pl_print(printer, ")");
}

/* (`reduce ("addf", ...)`)? */
static PlStatus parse_reductions(PlParser *parser, PlOpState *state)
{
    PlInts kinds = {0};
    if (pl_accept(parser, "reduce")) {
        PL_TRY(pl_parse(parser, "("));
        do {
            int64_t kind;
            PL_TRY(pl_parse_enum(parser, &pl_atomic_rmw_kind_enum, &kind));
            PL_PUSH(kinds, kind);
        } while (pl_accept(parser, ","));
        PL_TRY(pl_parse(parser, ")"));
    }
    state->props.data[PL_AFFINE_PARALLEL_REDUCTIONS] =
        pl_affine_i64_list_attr(pl_parser_context(parser), kinds);
    return PL_OK;
}

/* `(%i, %j) =` groups `to` groups steps reductions (`-> types`)? region `{attrs}` */
PlStatus pl_affine_parse_parallel(PlParser *parser, PlOpState *state)
{
    PlBlockArguments variables = {0};
    PL_TRY(pl_parse_induction_variables(parser, &variables));
    PL_TRY(pl_parse(parser, "="));
    PL_TRY(parse_groups(parser, state, PL_AFFINE_LOWER));
    PL_TRY(pl_parse(parser, "to"));
    PL_TRY(parse_groups(parser, state, PL_AFFINE_UPPER));
    PL_TRY(parse_steps(parser, state, variables.len));
    PL_TRY(parse_reductions(parser, state));
    PL_TRY(pl_parse_optional_arrow_types(parser, &state->results));
    PL_TRY(pl_parse_region(parser, state, variables));
    return pl_parse_attrs(parser, state);
}

void pl_affine_print_parallel(PlPrinter *printer, const PlOp *op)
{
    PlAffineRanges ranges = pl_affine_parallel_ranges(op);
    pl_print(printer, " (");
    pl_print_values(printer, pl_op_body(op, 0)->args);
    pl_print(printer, ") = (");
    print_groups(printer, ranges, PL_AFFINE_LOWER);
    pl_print(printer, ") to (");
    print_groups(printer, ranges, PL_AFFINE_UPPER);
    pl_print(printer, ")");
    print_steps(printer, ranges);
    for (uint32_t i = 0; i < op->num_results; i++) {
        pl_print(printer, i ? ", \"" : " reduce (\"");
        pl_print_enum(printer, &pl_atomic_rmw_kind_enum, pl_affine_parallel_reduction(op, i));
        pl_print(printer, i + 1 < op->num_results ? "\"" : "\")");
    }
    print_loop_end(printer, op);
}

/* affine.if */

/* `#set(%d)[%s]` (`-> types`)? region (`else` region)? `{attrs}` */
PlStatus pl_affine_parse_if(PlParser *parser, PlOpState *state)
{
    PL_TRY(pl_affine_parse_applied(parser, state, PL_ATTR_INTEGER_SET));
    return pl_parse_then_else(parser, state);
}

void pl_affine_print_if(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_affine_print_applied(printer, pl_affine_applied(op, 0));
    pl_print_optional_arrow_types(printer, pl_op_result_types(op));
    pl_print_then_else(printer, op);
}
