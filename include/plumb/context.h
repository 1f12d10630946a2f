/** The context, which owns interned data and source text, and its diagnostics. */
#pragma once

#include "plumb/memory.h"

PL_BEGIN_API

/** A context that knows every dialect and pass of Plumb. Separate contexts share nothing, so each
 * may live on its own thread; one thread at a time may call into a given context. */
PL_OWNED PlContext *pl_context_create(void);
/** Destroy the context's modules first. Accepts NULL. */
void pl_context_destroy(PlContext *ctx);

/** Settings that readers and passes consult. All are off or zero at first. */
typedef struct PlSettings {
    /** Carry the ops, types and attributes of unknown dialects through. */
    bool allow_unregistered;
    /** Distinct memref arguments of a function never overlap. */
    bool assume_no_overlap;
    /** Passes report what they did, and why they left something alone. */
    bool remarks;
    /** The most threads that Plumb may use, or 0 for one per core. */
    unsigned threads;
    /** How a pass has code executed, as plumb/check.h describes; NULL without the back end. */
    const struct PlChecker *checker;
} PlSettings;

PlSettings *pl_context_settings(PlContext *ctx);

/** A place in a source, or a location attribute. A zeroed one is the unknown location. */
typedef struct PlLoc {
    uint32_t source, offset;
} PlLoc;

/** Text that the context keeps, so that diagnostics can quote it. */
typedef struct PlSource {
    /** A PlLoc of this source is {id, byte offset into text}. */
    uint32_t id;
    /** The number of the text's first line, which is not 1 for a chunk of a file. */
    uint32_t first_line;
    PlStr name;
    /** Has no byte-order mark, and is followed by PL_SOURCE_PADDING NULs. */
    PlStr text;
} PlSource;

enum { PL_SOURCE_PADDING = 32 };

/** Copies both strings. Reports text of 4 GiB or more and returns NULL. */
const PlSource *pl_source_create(PlContext *ctx, PlStr name, PlStr text, uint32_t first_line);
/** Reads a file, or standard input for "-". Reports a failure and returns NULL. */
const PlSource *pl_source_read(PlContext *ctx, const char *path);

typedef struct PlPosition {
    /** Empty, with `line` 0, for an unknown location. */
    PlStr file;
    /** From 1. The column counts bytes. */
    uint32_t line, column;
    /** The line without its ending, or empty if the context does not hold the file. */
    PlStr line_text;
} PlPosition;

PlPosition pl_loc_position(PlContext *ctx, PlLoc loc);
/** Converts to and from a location attribute. */
PlAttr *pl_loc_attr(PlContext *ctx, PlLoc loc);
PlLoc pl_loc_from_attr(PlAttr *location);

typedef enum PlSeverity { PL_ERROR, PL_WARNING, PL_REMARK, PL_NOTE } PlSeverity;

/** Valid during the handler's call. A note follows the diagnostic that it explains. */
typedef struct PlDiagnostic {
    PlSeverity severity;
    PlPosition position;
    const char *message;
} PlDiagnostic;

/** `report` is called on the thread that called into Plumb, in a repeatable order. */
typedef struct PlHandler {
    void (*report)(void *data, const PlDiagnostic *diagnostic);
    void *data;
} PlHandler;

/** Returns the previous handler. The first one has no `report`, which drops diagnostics. */
PlHandler pl_context_set_handler(PlContext *ctx, PlHandler handler);
/** Appends `file:line:column: error: message`, the source line and a caret. */
void pl_diagnostic_format(PlBuf *out, const PlDiagnostic *diagnostic);
/** A `report` function that writes that text to the FILE * in `data`. */
void pl_diagnostic_print(void *data, const PlDiagnostic *diagnostic);
const char *pl_severity_name(PlSeverity severity);

void pl_report(PlContext *ctx, PlSeverity severity, PlLoc loc, const char *format, ...)
    PL_PRINTF(4);
/** Returns PL_FAILED. */
PlStatus pl_error(PlContext *ctx, PlLoc loc, const char *format, ...) PL_PRINTF(3);

/** Calls `task` for each index below `count`, on several threads if `cost`, roughly the number of
 * ops involved, repays starting them. Tasks may intern, report, and edit a function each.
 * Diagnostics arrive in index order, up to and including those of the first task that fails. */
PlStatus pl_parallel_for(PlContext *ctx, size_t count, size_t cost,
                         PlStatus (*task)(void *data, size_t index), void *data);

/** Readers refuse deeper nesting of regions, types, attributes and parentheses, so code may recurse
 * along these. It may not along use-def chains or branches. */
enum { PL_MAX_NESTING = 500 };

PL_END_API
