/* The syntax and the checks that all function ops share. */
#include "dialect/func/function_like.h"

#include "plumb/text.h"

static PlAttr *dict_at(const PlOp *function, const char *list_name, uint32_t index)
{
    PlAttr *list = pl_op_attr(function, list_name);
    PlAttr *dict = list && index < list->items.len ? list->items.data[index] : NULL;
    return dict && dict->keys.len ? dict : NULL;
}

PlAttr *pl_function_arg_attrs(const PlOp *function, uint32_t index)
{
    return dict_at(function, "arg_attrs", index);
}

PlAttr *pl_function_result_attrs(const PlOp *function, uint32_t index)
{
    return dict_at(function, "res_attrs", index);
}

PlAttr *pl_function_attr_list(PlContext *ctx, PlAttrs dicts)
{
    bool has_any = false;
    PL_EACH (i, dicts)
        has_any |= dicts.data[i] && dicts.data[i]->keys.len;
    if (!has_any)
        return NULL;
    PlAttrs items = PL_ZEROS(PlAttrs, dicts.len);
    PlAttr *empty = pl_dict_attr(ctx, (PlAttrs){0}, (PlAttrs){0});
    PL_EACH (i, dicts)
        items.data[i] = dicts.data[i] ? dicts.data[i] : empty;
    return pl_array_attr(ctx, items);
}

/* Parsing */

void pl_parse_visibility(PlParser *parser, PlOpState *state)
{
    static const char *const words[] = {"public", "private", "nested"};
    for (size_t i = 0; i < PL_COUNT(words); i++) {
        if (pl_accept(parser, words[i])) {
            pl_state_set_attr(state, "sym_visibility",
                              pl_string_attr(pl_parser_context(parser), pl_str(words[i])));
            return;
        }
    }
}

/* type dict? */
static PlStatus parse_type_with_attrs(PlParser *parser, PlTypes *types, PlAttrs *dicts)
{
    PlType *type;
    PlAttr *dict;
    PL_TRY(pl_parse_type(parser, &type));
    PL_TRY(pl_parse_optional_dict(parser, &dict));
    PL_PUSH(*types, type);
    PL_PUSH(*dicts, dict);
    return PL_OK;
}

/* (name ':')? type dict? location? */
static PlStatus parse_input(PlParser *parser, PlFunctionSignature *signature)
{
    bool is_named = pl_parser_sees(parser, PL_NEXT_OPERAND);
    if (signature->inputs.len && is_named != (signature->arguments.len != 0))
        return pl_parser_error(parser, "either all of a function's inputs have names or none has");
    if (!is_named) {
        PlAttr *unused_location;
        PL_TRY(parse_type_with_attrs(parser, &signature->inputs, &signature->input_attrs));
        return pl_parser_at(parser, "loc") ? pl_parse_attr(parser, NULL, &unused_location) : PL_OK;
    }
    PlArgument argument = {0};
    PL_TRY(pl_parse_argument(parser, true, &argument));
    PL_PUSH(signature->arguments, argument);
    PL_PUSH(signature->inputs, argument.type);
    PL_PUSH(signature->input_attrs, argument.attrs);
    return PL_OK;
}

/* type | '(' (type dict?),* ')' */
static PlStatus parse_results(PlParser *parser, PlFunctionSignature *signature)
{
    if (!pl_accept(parser, "(")) {
        PlType *type;
        PL_TRY(pl_parse_type(parser, &type));
        PL_PUSH(signature->results, type);
        PL_PUSH(signature->result_attrs, NULL);
        return PL_OK;
    }
    if (pl_accept(parser, ")"))
        return PL_OK;
    do
        PL_TRY(parse_type_with_attrs(parser, &signature->results, &signature->result_attrs));
    while (pl_accept(parser, ","));
    return pl_parse(parser, ")");
}

PlStatus pl_parse_function_signature(PlParser *parser, PlOpState *state, bool allow_variadic,
                                     PlFunctionSignature *signature)
{
    *signature = (PlFunctionSignature){0};
    PL_TRY(pl_parse(parser, "("));
    if (!pl_parser_at(parser, ")")) {
        do {
            signature->is_variadic = allow_variadic && pl_accept(parser, "...");
            if (!signature->is_variadic)
                PL_TRY(parse_input(parser, signature));
        } while (!signature->is_variadic && pl_accept(parser, ","));
    }
    PL_TRY(pl_parse(parser, ")"));
    if (pl_accept(parser, "->"))
        PL_TRY(parse_results(parser, signature));

    PlAttr *inputs = pl_function_attr_list(pl_parser_context(parser), signature->input_attrs);
    PlAttr *results = pl_function_attr_list(pl_parser_context(parser), signature->result_attrs);
    if (inputs)
        pl_state_set_attr(state, "arg_attrs", inputs);
    if (results)
        pl_state_set_attr(state, "res_attrs", results);
    return PL_OK;
}

PlStatus pl_parse_function_body(PlParser *parser, PlOpState *state,
                                const PlFunctionSignature *signature)
{
    if (!pl_parser_at(parser, "{")) {
        PL_PUSH(state->regions, NULL);
        return PL_OK;
    }
    PlLoc loc = pl_parser_loc(parser);
    PL_TRY(pl_parse_region(parser, state, signature->arguments));
    const PlRegion *body = state->regions.data[state->regions.len - 1];
    if (!body || !body->first)
        return pl_parser_error_at(parser, loc, "a body cannot be empty; leave it out to declare");
    return PL_OK;
}

/* Printing */

static void print_results(PlPrinter *printer, const PlOp *op, PlTypes results)
{
    if (results.len <= 1 && !pl_function_result_attrs(op, 0)) {
        pl_print_optional_arrow_types(printer, results);
        return;
    }
    PL_EACH (i, results) {
        pl_print(printer, i ? ", " : " -> (");
        pl_print_type(printer, results.data[i]);
        pl_print_optional_dict(printer, pl_function_result_attrs(op, i));
    }
    pl_print(printer, results.len ? ")" : "");
}

void pl_print_function_signature(PlPrinter *printer, const PlOp *op, PlTypes inputs,
                                 bool is_variadic, PlTypes results)
{
    const PlBlock *entry = op->num_regions ? pl_op_body(op, 0) : NULL;
    pl_print(printer, "(");
    PL_EACH (i, inputs) {
        pl_print(printer, i ? ", " : "");
        if (entry) {
            pl_print_argument(printer, pl_block_arg(entry, i), true, pl_function_arg_attrs(op, i));
        } else {
            pl_print_type(printer, inputs.data[i]);
            pl_print_optional_dict(printer, pl_function_arg_attrs(op, i));
        }
    }
    if (is_variadic)
        pl_print(printer, inputs.len ? ", ..." : "...");
    pl_print(printer, ")");
    print_results(printer, op, results);
}

void pl_print_function_body(PlPrinter *printer, const PlOp *op)
{
    if (pl_function_is_declaration(op))
        return;
    pl_print(printer, " ");
    pl_print_region(printer, pl_op_region(op, 0), PL_HIDE_ENTRY_ARGS);
}

/* Checks */

PlStatus pl_verify_types_match(const PlOp *op, const char *noun, PlTypes types, const char *what,
                               PlTypes expected)
{
    if (types.len != expected.len)
        return pl_op_error(op, "has %u %s%s, but %s number %u", types.len, noun,
                           types.len == 1 ? "" : "s", what, expected.len);
    PL_EACH (i, types)
        if (types.data[i] != expected.data[i])
            return pl_op_error(op, "has %s #%u of type %s, but %s call for %s", noun, i,
                               pl_type_text(types.data[i]), what, pl_type_text(expected.data[i]));
    return PL_OK;
}

static PlStatus verify_attr_list(const PlOp *op, const char *name, const char *noun, uint32_t count)
{
    PlAttr *list = pl_op_attr(op, name);
    if (!list)
        return PL_OK;
    if (list->items.len != count)
        return pl_op_error(op, "has %u entries in '%s' for %u %ss", list->items.len, name, count,
                           noun);
    PL_EACH (i, list->items) {
        PlAttrs keys = list->items.data[i]->keys;
        PL_EACH (k, keys)
            if (!memchr(keys.data[k]->text.data, '.', keys.data[k]->text.len))
                return pl_op_error(op, "has '%.*s' on %s #%u, which needs a dialect's prefix",
                                   PL_FMT(keys.data[k]->text), noun, i);
    }
    return PL_OK;
}

PlStatus pl_verify_function_like(const PlOp *op, PlTypes inputs, PlTypes results)
{
    PL_TRY(verify_attr_list(op, "arg_attrs", "input", inputs.len));
    PL_TRY(verify_attr_list(op, "res_attrs", "result", results.len));
    if (pl_function_is_declaration(op))
        return PL_OK;
    return pl_verify_types_match(op, "entry block argument",
                                 pl_value_types(pl_op_body(op, 0)->args), "its inputs", inputs);
}
