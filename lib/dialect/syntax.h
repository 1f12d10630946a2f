/* Pieces of custom forms that several dialects have. */
#pragma once

#include "plumb/parser.h"
#include "plumb/printer.h"

/* `%value : type`, which is appended to the op's operands. */
PlStatus pl_parse_typed_operand(PlParser *parser, PlOpState *state);
/* The same after a space. */
void pl_print_typed_operand(PlPrinter *printer, const PlValue *value);

/* `: (inputs) -> results`, whose results become the op's. */
PlStatus pl_parse_colon_function_type(PlParser *parser, PlOpState *state, PlType **type);
/* ` -> (types)`, in parentheses even for one result; nothing for none. */
void pl_print_result_list(PlPrinter *printer, const PlOp *op);

/* Appends `%name`, of type index. */
PlStatus pl_parse_induction_variable(PlParser *parser, PlBlockArguments *arguments);
/* Appends `(%i, %j)`. */
PlStatus pl_parse_induction_variables(PlParser *parser, PlBlockArguments *arguments);
/* Gives the last of `arguments` one type each, and looks up their initial values. */
PlStatus pl_resolve_inits(PlParser *parser, PlOpState *state, PlBlockArguments arguments,
                          PlOperandRefs inits, PlTypes types, PlLoc loc);

/* `-> types {...} else {...} {attrs}`, of which only the first region is required. */
PlStatus pl_parse_then_else(PlParser *parser, PlOpState *state);
/* The regions and the attributes. */
void pl_print_then_else(PlPrinter *printer, const PlOp *op);

/* `iterator_types = ["parallel"]`: custom forms spell these cases of an enum as strings. The first
 * turns the attribute, once it is parsed, into what the op holds. */
PlStatus pl_decode_iterators(PlParser *parser, PlOpState *state, const PlEnumDef *def);
void pl_print_iterators(PlPrinter *printer, const PlOp *op);
