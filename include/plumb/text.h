/** Reading and writing MLIR 22's text format. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** Parses and verifies `text`; `name` labels it in diagnostics. If that ends in `.py`, the text
 * is TVMScript: see plumb/tvmscript.h.
 *
 * Both strings are borrowed for this call and need no terminating NUL. Release the result with
 * pl_module_destroy() before destroying `ctx`. Invalid input returns NULL after at least one error
 * has reached the context's handler; `ctx` stays usable.
 */
PL_NODISCARD PL_OWNED PlModule *pl_module_parse(PlContext *ctx, PlStr name, PlStr text);
/** The same for text that the context already holds. */
PL_NODISCARD PL_OWNED PlModule *pl_module_parse_source(PlContext *ctx, const PlSource *source);
/** The same for a file, or standard input for "-". */
PL_NODISCARD PL_OWNED PlModule *pl_module_read(PlContext *ctx, const char *path);

/* These return NULL after an error. */
PlType *pl_type_parse(PlContext *ctx, PlStr text);
PlAttr *pl_attr_parse(PlContext *ctx, PlStr text);

/** A zeroed struct gives the default form. */
typedef struct PlPrintOptions {
    /** Required for IR that may not verify. */
    bool generic;
    /** No aliases. */
    bool local_scope;
    /** With locations. */
    bool debug_info;
    /** If positive, elements attributes with more elements than this are left out. */
    int64_t elide_elements_over;
} PlPrintOptions;

/** Receives the text piece by piece, in order. */
typedef struct PlSink {
    void (*write)(void *data, PlStr text);
    void *data;
} PlSink;

/** Prints `op`, with its aliases, its resources and a final newline. `options` may be NULL. */
void pl_op_write(const PlOp *op, const PlPrintOptions *options, PlSink sink);
/** The same, appended to `out`. */
void pl_op_print(const PlOp *op, const PlPrintOptions *options, PlBuf *out);

/* For messages, in scratch memory. */
const char *pl_type_text(PlType *type);
const char *pl_attr_text(PlAttr *attr);

PL_END_API
