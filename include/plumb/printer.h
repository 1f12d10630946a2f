/** What an op's, type's or attribute's `print` hook calls. An op's hook starts right after the op's
 * name, so it prints its own leading space. It may assume that the op verifies. It may run
 * more than once for an op, and on any thread. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** The text so far, to append to. */
PlBuf *pl_printer_buffer(PlPrinter *printer);

static inline void pl_print(PlPrinter *printer, const char *text)
{
    pl_buf_text(pl_printer_buffer(printer), text);
}

/** Starts a line at the op's indentation, plus `extra` spaces. */
void pl_print_newline(PlPrinter *printer, unsigned extra);
/** Moves the indentation of later lines. The hook must move it back. */
void pl_printer_indent(PlPrinter *printer, int spaces);
void pl_print_int(PlPrinter *printer, int64_t value);
/** `[1, 2, 3]`. */
void pl_print_int_list(PlPrinter *printer, PlInts values);
/** Quoted, with escapes. */
void pl_print_string(PlPrinter *printer, PlStr text);
/** Bare if it is an identifier, and otherwise quoted. */
void pl_print_keyword(PlPrinter *printer, PlStr text);
/** `@name`, quoted if need be. */
void pl_print_symbol_name(PlPrinter *printer, PlStr name);
void pl_print_enum(PlPrinter *printer, const PlEnumDef *def, int64_t value);

void pl_print_type(PlPrinter *printer, PlType *type);
/** With commas between. */
void pl_print_types(PlPrinter *printer, PlTypes types);
/** ` -> type` or ` -> (types)`; nothing for no types. */
void pl_print_optional_arrow_types(PlPrinter *printer, PlTypes types);
/** `(inputs) -> results`. */
void pl_print_function_type(PlPrinter *printer, PlTypes inputs, PlTypes results);

void pl_print_attr(PlPrinter *printer, PlAttr *attr);
void pl_print_attr_without_type(PlPrinter *printer, PlAttr *attr);
/** ` {...}`; nothing for NULL or an empty dictionary. */
void pl_print_optional_dict(PlPrinter *printer, PlAttr *dict);
/** ` {...}` with the op's attributes and properties, if any remain without the segment sizes, those
 * at their defaults, and those in `elided`: names with commas between, or NULL. */
void pl_print_attrs(PlPrinter *printer, const PlOp *op, const char *elided);
/** The same as ` attributes {...}`. */
void pl_print_keyword_attrs(PlPrinter *printer, const PlOp *op, const char *elided);

void pl_print_value(PlPrinter *printer, const PlValue *value);
/** With commas between. */
void pl_print_values(PlPrinter *printer, PlValues values);
/** The inverse of pl_parse_mixed_list(). */
void pl_print_mixed_list(PlPrinter *printer, const char *brackets, PlValues values, PlInts statics);
/** `(d0)[s0] -> (d0 + s0)`, with no `affine_map<>` and no alias. */
void pl_print_map(PlPrinter *printer, PlAttr *map);
/** The results of `map` with `operands` in place of its dimensions and symbols; no brackets. */
void pl_print_map_of_operands(PlPrinter *printer, PlAttr *map, PlValues operands);
void pl_print_expr_of_operands(PlPrinter *printer, PlExpr *expr, PlValues dims, PlValues symbols);

/** `^name`, with `(%a, %b : i32, f32)` if there are operands. */
void pl_print_successor(PlPrinter *printer, const PlBlock *block, PlValues operands);
/** `%name`, then `: type {attrs}` if `typed`, then its location if locations are printed. */
void pl_print_argument(PlPrinter *printer, const PlValue *argument, bool typed, PlAttr *attrs);
/** `(%arg = %init, ...)`. */
void pl_print_assignments(PlPrinter *printer, PlValues arguments, PlValues inits);

/** An op of a region of the op being printed, on the same line and without its results' names. */
void pl_print_op_without_results(PlPrinter *printer, const PlOp *op);

typedef enum PlRegionStyle {
    /** The custom form has declared the entry block's arguments. */
    PL_HIDE_ENTRY_ARGS = 1 << 0,
    /** Leave out a terminator that has no operands, attributes or nested ops. */
    PL_HIDE_BARE_TERMINATOR = 1 << 1,
} PlRegionStyle;

/** `{...}`, without a leading space. */
void pl_print_region(PlPrinter *printer, const PlRegion *region, unsigned style);

PL_END_API
