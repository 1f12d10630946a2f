/* Erasing expressions that have lost their users. */
#pragma once

#include "plumb/ir.h"

typedef bool PlMayErase(const void *data, const PlOp *op);

/* Erases those of `ops` that are unused and removable, and in turn the ops that only they used. It
 * asks `may_erase`, unless that is NULL, about each. `ops` may have repeats and NULLs, but none
 * inside another that is unused. */
void pl_prune(PlOps ops, PlMayErase *may_erase, const void *data);
/* A PlMayErase for the keys of a PlMap. */
bool pl_op_is_key(const void *map, const PlOp *op);
/* One for what the op `outer` holds. */
bool pl_op_is_held_by(const void *outer, const PlOp *op);
/* A PlMayErase that is safe with any list of ops. */
bool pl_op_has_no_regions(const void *data, const PlOp *op);
