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
    /* The ops for the next round, which starts when the stack is empty. */
    PL_VEC(PlOp *) postponed;
    /* How many ops at the bottom of the stack were postponed, and whether the current one was. */
    size_t num_due;
    bool is_due;
    /* Each block's place in reverse post-order plus one, by id, as pl_simplify_region() saw it. */
    PL_VEC(uint32_t) ranks;
};

void pl_rewriter_init(PlRewriter *rw, PlOp *root);
void pl_rewriter_free(PlRewriter *rw);
void pl_rewriter_queue(PlRewriter *rw, PlOp *op);
/* If `earlier` is queued, makes it the next op, has `op` follow, and returns true. */
bool pl_rewriter_wait_for(PlRewriter *rw, PlOp *op, PlOp *earlier);
/* For a pattern that takes more than constant time at its root `op`, and might otherwise run again
 * after each small change nearby. Returns true, and queues `op` behind all other work, unless it
 * has just waited so. */
bool pl_rewriter_postpone(PlRewriter *rw, PlOp *op);
/* Whether a branch is known not to close a loop, not even one that has become unreachable. */
bool pl_rewriter_leads_forward(PlRewriter *rw, const PlEdge *edge);
/* NULL when nothing is left. */
PlOp *pl_rewriter_next(PlRewriter *rw);

/* Cleans up a region of several blocks. Returns whether it changed anything. */
bool pl_simplify_region(PlRewriter *rw, PlRegion *region, PlRegionSimplify level);
