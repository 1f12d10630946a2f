/* What all function ops share: the syntax `@name(%a: i32 {attrs}) -> i32 attributes {...} {...}`,
 * its checks, and the `arg_attrs` and `res_attrs` properties. The body is the op's first region. */
#pragma once

#include "plumb/parser.h"
#include "plumb/printer.h"

typedef struct PlFunctionSignature {
    PlTypes inputs, results;
    /* One dictionary or NULL for each input and result. */
    PlAttrs input_attrs, result_attrs;
    /* Empty if the inputs have no names. */
    PlBlockArguments arguments;
    /* The inputs end with `...`. */
    bool is_variadic;
} PlFunctionSignature;

/* `public`, `private` or `nested`, if one comes next, into `sym_visibility`. */
void pl_parse_visibility(PlParser *parser, PlOpState *state);
/* `(inputs) -> results`. Sets `arg_attrs` and `res_attrs` if any are written. */
PlStatus pl_parse_function_signature(PlParser *parser, PlOpState *state, bool allow_variadic,
                                     PlFunctionSignature *signature);
/* The body, if one comes next. */
PlStatus pl_parse_function_body(PlParser *parser, PlOpState *state,
                                const PlFunctionSignature *signature);

/* Names the inputs if `op` has a body, so it serves for the signature of a call too. */
void pl_print_function_signature(PlPrinter *printer, const PlOp *op, PlTypes inputs,
                                 bool is_variadic, PlTypes results);
/* ` {...}`; nothing for a declaration. */
void pl_print_function_body(PlPrinter *printer, const PlOp *op);

/* Checks the entry block's arguments, and the attributes of the inputs and results. */
PlStatus pl_verify_function_like(const PlOp *op, PlTypes inputs, PlTypes results);
/* Checks the types that `op` has against those of `what`, such as "the callee's inputs". `noun`
 * names one of its own, such as "operand". */
PlStatus pl_verify_types_match(const PlOp *op, const char *noun, PlTypes types, const char *what,
                               PlTypes expected);

static inline bool pl_function_is_declaration(const PlOp *function)
{
    return !pl_op_body(function, 0);
}

/* The dictionary on an input or a result, or NULL if it is empty. */
PlAttr *pl_function_arg_attrs(const PlOp *function, uint32_t index);
PlAttr *pl_function_result_attrs(const PlOp *function, uint32_t index);
/* The value for `arg_attrs` or `res_attrs` from dictionaries or NULLs; NULL if all are empty. */
PlAttr *pl_function_attr_list(PlContext *ctx, PlAttrs dicts);
