/** Symbols and their tables. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** The name of a symbol op; empty if `op` is none or has none. */
PlStr pl_symbol_name(const PlOp *op);
/** Whether code outside its table cannot refer to it. */
bool pl_symbol_is_private(const PlOp *op);

/** An index of symbol tables, each built when first asked. It goes stale when a symbol is added,
 * renamed or erased behind its back. Threads may share it for tables that it has already built. */
PL_OWNED PlSymbols *pl_symbols_create(void);
void pl_symbols_destroy(PlSymbols *symbols);
/** The symbol directly in the symbol-table op `table`, or NULL. */
PlOp *pl_symbols_find(PlSymbols *symbols, const PlOp *table, PlStr name);
/** What a symbol reference on `user` refers to, or NULL. */
PlOp *pl_symbols_resolve(PlSymbols *symbols, const PlOp *user, PlAttr *reference);
/** Records a symbol that was just put in a table. */
void pl_symbols_add(PlSymbols *symbols, PlOp *symbol);
/** Call before erasing or renaming a symbol. */
void pl_symbols_remove(PlSymbols *symbols, const PlOp *symbol);
/** `name`, with a numeric suffix if `table` has it already, as a string attribute. */
PlAttr *pl_symbols_unique_name(PlSymbols *symbols, const PlOp *table, PlStr name);

PL_END_API
