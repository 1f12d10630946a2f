/** Reading TVMScript, the Python in which TVM writes its loop-level IR. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** Translates and verifies each `@T.prim_func` in `source`, which is never executed.
 *
 * pl_module_read() and pl_module_parse() do this for a name that ends in `.py`. Release the result
 * with pl_module_destroy(). Invalid input returns NULL after an error has reached the context's
 * handler.
 */
PL_NODISCARD PL_OWNED PlModule *pl_tvmscript_read(PlContext *ctx, const PlSource *source);

PL_END_API
