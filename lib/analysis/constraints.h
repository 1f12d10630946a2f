/* Solving systems of linear constraints exactly, with isl where elimination cannot tell. */
#pragma once

#include "analysis/alias.h"
#include "ir/linear_system.h"

/* Takes what it costs from `*budget`, in which a simple system counts as 1. */
PlSolutions pl_system_solve(PlAliases *aliases, const PlSystem *system, int64_t *budget);
/* The isl context of this analysis, and so of one thread, created when first asked for. Each call
 * starts a new budget of `operations`, past which isl's functions return NULL or an error. They
 * print nothing. */
struct isl_ctx *pl_isl(PlAliases *aliases, unsigned long operations);
/* The values that `outputs` take together. NULL if isl's budget runs out. */
struct isl_set *pl_system_image(struct isl_ctx *isl, const PlSystem *system, PlRows outputs);
