/* The func dialect's syntax, checks, patterns and builders. */
#include "dialect/func/func.h"

#include "dialect/syntax.h"
#include "plumb/rewrite.h"
#include "plumb/symbol.h"
#include "plumb/text.h"

/* visibility? symbol signature ('attributes' dict)? region? */
static PlStatus parse_func(PlParser *parser, PlOpState *state)
{
    PlAttr *name;
    PlFunctionSignature signature;
    pl_parse_visibility(parser, state);
    PL_TRY(pl_parse_symbol_name(parser, &name));
    PL_TRY(pl_parse_function_signature(parser, state, false, &signature));
    PlLoc attrs_loc = pl_parser_loc(parser);
    PlAttr *visibility = pl_state_attr(state, "sym_visibility");
    PL_TRY(pl_parse_keyword_attrs(parser, state));
    if (pl_state_attr(state, "sym_name") || pl_state_attr(state, "function_type") ||
        pl_state_attr(state, "sym_visibility") != visibility)
        return pl_parser_error_at(parser, attrs_loc,
                                  "the name, type and visibility cannot be given as attributes");
    PlType *type = pl_function_type(pl_parser_context(parser), signature.inputs, signature.results);
    pl_state_set_attr(state, "sym_name", name);
    pl_state_set_attr(state, "function_type", pl_type_attr(type));
    return pl_parse_function_body(parser, state, &signature);
}

static void print_func(PlPrinter *printer, const PlOp *op)
{
    PlAttr *visibility = pl_op_attr(op, "sym_visibility");
    pl_print(printer, " ");
    if (visibility) {
        pl_print_keyword(printer, visibility->text);
        pl_print(printer, " ");
    }
    pl_print_symbol_name(printer, pl_symbol_name(op));
    PlType *type = pl_func_type(op);
    pl_print_function_signature(printer, op, type->inputs, false, type->results);
    pl_print_keyword_attrs(printer, op,
                           "sym_name,function_type,sym_visibility,arg_attrs,res_attrs");
    pl_print_function_body(printer, op);
}

static PlStatus verify_func(const PlOp *op)
{
    PlAttr *visibility = pl_op_attr(op, "sym_visibility");
    if (pl_function_is_declaration(op) && (!visibility || pl_str_is(visibility->text, "public")))
        return pl_op_error(op, "has no body, so it cannot be public; write 'func.func private'");
    return pl_verify_function_like(op, pl_func_type(op)->inputs, pl_func_type(op)->results);
}

static PlStatus verify_return(const PlOp *op)
{
    return pl_verify_types_match(op, "operand", pl_op_operand_types(op), "the function's results",
                                 pl_func_type(pl_op_parent(op))->results);
}

static PlStatus verify_call_types(const PlOp *op, PlTypes arguments, PlType *callee)
{
    PL_TRY(pl_verify_types_match(op, "argument", arguments, "the callee's inputs", callee->inputs));
    return pl_verify_types_match(op, "result", pl_op_result_types(op), "the callee's results",
                                 callee->results);
}

/* The type of the function that `op` names, or NULL after an error. */
static PlType *callee_type(const PlOp *op, PlSymbols *symbols)
{
    const PlOp *callee = pl_symbols_resolve(symbols, op, pl_func_callee(op));
    if (pl_op_is(callee, PL_FUNC_FUNC))
        return pl_func_type(callee);
    pl_op_error(op, "refers to %s, which is %s", pl_attr_text(pl_func_callee(op)),
                callee ? "not a func.func" : "not defined");
    return NULL;
}

static PlStatus verify_callee(const PlOp *op, PlSymbols *symbols)
{
    PlType *type = callee_type(op, symbols);
    return type ? verify_call_types(op, pl_op_operand_types(op), type) : PL_FAILED;
}

static PlStatus verify_constant(const PlOp *op, PlSymbols *symbols)
{
    PlType *type = callee_type(op, symbols);
    if (type && type != pl_op_result_type(op, 0))
        return pl_op_error(op, "must have the function's type, %s", pl_type_text(type));
    return type ? PL_OK : PL_FAILED;
}

/* operand '(' operands ')' dict? ':' function-type */
static PlStatus parse_call_indirect(PlParser *parser, PlOpState *state)
{
    PlOperandRef callee;
    PlOperandRefs arguments = {0};
    PlType *type;
    PL_TRY(pl_parse_operand(parser, &callee));
    PL_TRY(pl_parse_operands_in(parser, "()", &arguments));
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_function_type(parser, state, &type));
    PL_TRY(pl_resolve(parser, state, callee, type));
    return pl_resolve_each(parser, state, arguments, type->inputs);
}

static void print_call_indirect(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_value(printer, pl_op_operand(op, 0));
    pl_print(printer, "(");
    pl_print_values(printer, pl_op_group(op, "callee_operands"));
    pl_print(printer, ")");
    pl_print_attrs(printer, op, NULL);
    pl_print(printer, " : ");
    pl_print_type(printer, pl_op_operand_type(op, 0));
}

static PlStatus verify_call_indirect(const PlOp *op)
{
    return verify_call_types(op, pl_value_types(pl_op_group(op, "callee_operands")),
                             pl_op_operand_type(op, 0));
}

static bool call_known_function(PlRewriter *rw, PlOp *op)
{
    const PlOp *constant = pl_value_def_if(pl_op_operand(op, 0), PL_FUNC_CONSTANT);
    if (!constant)
        return false;
    PlOp *call = PL_BUILD(pl_rewriter_builder(rw), PL_FUNC_CALL,
                          .operands = pl_op_group(op, "callee_operands"),
                          .results = pl_op_result_types(op), .attrs = op->attrs,
                          .props = PL_ATTRS(pl_func_callee(constant), pl_op_attr(op, "arg_attrs"),
                                            pl_op_attr(op, "res_attrs")));
    pl_rewriter_replace(rw, op, pl_op_results(call));
    return true;
}

static PlValue *build_constant(PlBuilder *builder, PlAttr *value, PlType *type)
{
    if (value->kind != PL_ATTR_SYMBOL || value->items.len != 1 || type->kind != PL_TYPE_FUNCTION)
        return NULL;
    return PL_BUILD_VALUE(builder, PL_FUNC_CONSTANT, .props = PL_ATTRS(value),
                          .results = PL_TYPES(type));
}

PlOp *pl_build_func(PlBuilder *builder, PlStr name, PlType *type, bool is_private)
{
    PlContext *ctx = builder->ctx;
    return PL_BUILD(builder, PL_FUNC_FUNC,
                    .props = PL_ATTRS(pl_string_attr(ctx, name), pl_type_attr(type),
                                      is_private ? pl_string_attr(ctx, pl_str("private")) : NULL));
}

PlBlock *pl_func_add_body(PlOp *func)
{
    return pl_region_add_block(pl_op_region(func, 0), pl_func_type(func)->inputs, func->loc);
}

PlOp *pl_build_call(PlBuilder *builder, PlStr callee, PlValues operands, PlTypes results)
{
    return PL_BUILD(builder, PL_FUNC_CALL, .operands = operands, .results = results,
                    .props = PL_ATTRS(pl_symbol_attr(builder->ctx, callee)));
}

PlOp *pl_build_return(PlBuilder *builder, PlValues operands)
{
    return PL_BUILD(builder, PL_FUNC_RETURN, .operands = operands);
}

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/func/ops.def"
#undef PL_OP
};

static const PlPattern patterns[] = {
    {.name = "call-known-function", .root = PL_FUNC_CALL_INDIRECT, .apply = call_known_function},
};

static const PlPatternSet pattern_set = PL_PATTERN_SET(patterns);

const PlDialectDef pl_func_dialect = {
    .name = "func",
    .id = PL_DIALECT_FUNC,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .canonical_patterns = (const PlPatternSet *const[]){&pattern_set, NULL},
    .build_constant = build_constant,
};
