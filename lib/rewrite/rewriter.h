/* The inside of a rewriter: a builder, and the list of ops that deserve another look. */
#pragma once

#include "plumb/dominance.h"
#include "plumb/rewrite.h"
#include "support/vec.h"

struct PlRewriter {
    PlListener listener;
    PlBuilder builder;
    /* Only ops in this store are queued: a nested isolated op has a rewriter of its own. */
    const PlStore *store;
    /* A stack, with NULL where an op was erased, and each op's position in it plus one, by id. */
    PL_VEC(PlOp *) pending;
    PL_VEC(uint32_t) positions;
};

void pl_rewriter_init(PlRewriter *rw, PlOp *root);
void pl_rewriter_free(PlRewriter *rw);
void pl_rewriter_queue(PlRewriter *rw, PlOp *op);
/* If `earlier` is queued, makes it the next op, has `op` follow, and returns true. */
bool pl_rewriter_wait_for(PlRewriter *rw, PlOp *op, PlOp *earlier);
/* NULL when nothing is left. */
PlOp *pl_rewriter_next(PlRewriter *rw);

/* Cleans up a region of several blocks. Returns whether it changed anything. */
bool pl_simplify_region(PlRewriter *rw, PlRegion *region, PlRegionSimplify level);
