/* Patterns that the ops which run one of their regions share: scf.if, affine.if and the like. */
#pragma once

#include "plumb/rewrite.h"

/* Replaces `op` by the one block of a region, or by nothing if that is empty. Returns true. */
bool pl_replace_with_region(PlRewriter *rw, PlOp *op, uint32_t region);
/* For an op whose second region may be left out when it has no results. */
bool pl_drop_empty_else(PlRewriter *rw, PlOp *op);
