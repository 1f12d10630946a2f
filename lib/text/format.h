/* Format strings, which give an op its custom form: see docs/dialects.md. */
#pragma once

#include "plumb/parser.h"
#include "plumb/printer.h"

/* Reads what follows the name of an op whose row has a `format`, as a `parse` hook does. */
PlStatus pl_format_parse(PlParser *parser, PlOpState *state);
/* The inverse. Prints nothing and returns false if the format is malformed. */
bool pl_format_print(PlPrinter *printer, const PlOp *op);
