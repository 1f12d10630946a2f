/* The inside of a context, for lib/ir and the two layers that register things in it. */
#pragma once

#include "plumb/dialect.h"
#include "support/hash.h"
#include "support/vec.h"

#include <pthread.h>

enum { PL_CACHED_INT_WIDTHS = 129 };

struct PlContext {
    PlSettings settings;
    PlHandler handler;

    /* Guards every addition to the tables here, and the links between stores. */
    pthread_mutex_t lock;
    PlArena arena;
    PlTable types, attrs, exprs, segment_starts;
    int64_t distinct_attrs;
    bool has_tensors;

    /* Shortcuts past `types`, each filled in atomically on first use. */
    PlType *index_type, *int_types[PL_CACHED_INT_WIDTHS], *float_types[PL_FLOAT_KIND_COUNT];

    PL_VEC(struct SourceFile *) sources;
    /* The location attributes that a PlLoc refers to, and their positions plus one. */
    PL_VEC(PlAttr *) locations;
    PlMap location_numbers;

    /* Held while a row is compiled, which interns and so takes `lock`. */
    pthread_mutex_t op_lock;
    const PlDialectDef *dialects[PL_MAX_DIALECTS];
    const PlOpInfo **op_rows[PL_MAX_DIALECTS];
    PlTable op_names;

    PL_VEC(const struct PlPassDef *) passes;
    /* The reader of `.py` files, which lies above that of MLIR text. */
    PlModule *(*read_python)(PlContext *ctx, const PlSource *source);
};

/* A context with no dialects and no passes. */
PlContext *pl_context_create_empty(void);
void pl_context_free_sources(PlContext *ctx);

/* Holds a diagnostic back if this thread is running a task of pl_parallel_for(). */
bool pl_parallel_defer(PlContext *ctx, PlSeverity severity, PlLoc loc, const char *message);
