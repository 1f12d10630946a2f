/** Symbols and their tables. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** The name of a symbol op; empty if `op` is none or has none. */
PlStr pl_symbol_name(const PlOp *op);
/** The same as a string attribute, as the parts of a reference are, or NULL. */
PlAttr *pl_symbol_name_attr(const PlOp *op);
/** Whether code outside its table cannot refer to it. */
bool pl_symbol_is_private(const PlOp *op);

/** An index of symbol tables, each built when first asked. It goes stale when a symbol is added,
 * renamed or erased behind its back. Threads may share it for tables that it has already built. */
PL_OWNED PlSymbols *pl_symbols_create(void);
void pl_symbols_destroy(PlSymbols *symbols);
/** The symbol directly in the symbol-table op `table`, or NULL. */
PlOp *pl_symbols_find(PlSymbols *symbols, const PlOp *table, PlStr name);
/** The same for a name that is a string attribute, as the parts of a reference are. */
PlOp *pl_symbols_find_attr(PlSymbols *symbols, const PlOp *table, PlAttr *name);
/** What a symbol reference on `user` refers to, or NULL. */
PlOp *pl_symbols_resolve(PlSymbols *symbols, const PlOp *user, PlAttr *reference);
/** Records a symbol that was just put in a table. */
void pl_symbols_add(PlSymbols *symbols, PlOp *symbol);
/** Call before erasing or renaming a symbol. */
void pl_symbols_remove(PlSymbols *symbols, const PlOp *symbol);
/** `name`, with a numeric suffix if `table` has it already, as a string attribute. */
PlAttr *pl_symbols_unique_name(PlSymbols *symbols, const PlOp *table, PlStr name);

/* References */

/** Calls `visit` with each symbol reference in the properties and attributes of `root` and of the
 * ops that it holds, however deep in arrays, dictionaries and dialect attributes. A reference that
 * recurs on one op may be reported once. It does not enter symbol tables below `root` unless
 * `enters_tables`. `visit` must not edit those ops. */
void pl_walk_symbol_references(const PlOp *root, bool enters_tables,
                               void (*visit)(void *data, const PlOp *user, PlAttr *reference),
                               void *data);

/** Gives the attribute to put in place of `attr`, which is on `op` at any depth; or NULL to have
 * the attributes inside it asked about instead. A result is not searched. */
typedef PlAttr *PlAttrRemap(void *data, const PlOp *op, PlAttr *attr);

/** Remaps the properties and attributes of one op. Dictionary keys stay, and so do the parts of
 * references, locations and elements. Returns whether anything changed. */
bool pl_op_remap_attrs(PlOp *op, PlAttrRemap *remap, void *data);
/** The same for `root`, such as a function or a module, and every op that it holds. */
bool pl_remap_attrs(PlOp *root, PlAttrRemap *remap, void *data);

/** One symbol's new name. The symbol is `symbol`, or if that is NULL the one called `from`. */
typedef struct PlRenaming {
    PlOp *symbol;
    PlStr from, to;
} PlRenaming;

/** Renames symbols of the symbol table `table` all at once, so that swaps and cycles work, and
 * rewrites every reference to them, those from outer tables included. A `global_symbol` string
 * follows where it equalled its op's old name. The strings are copied. Each PlSymbols goes stale.
 *
 * Reports an error and changes nothing if a symbol is not in `table` or is listed twice, if a new
 * name is empty, or if two symbols would end up with one name or one `global_symbol`. */
PL_NODISCARD PlStatus pl_replace_symbols(PlOp *table, const PlRenaming *renamings, size_t count);

PL_END_API
