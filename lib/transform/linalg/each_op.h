/* The walk that the passes on linalg share. */
#pragma once

#include "plumb/pass.h"

/* Returns whether it changed anything. It may erase `op`, and add or erase ops before it. */
typedef bool PlRewriteOp(const void *data, PlOp *op);

/* Calls `rewrite` on each op in `root`: parents last, and on several functions at once. */
PlPassResult pl_rewrite_each_op(PlOp *root, PlRewriteOp *rewrite, const void *data);
