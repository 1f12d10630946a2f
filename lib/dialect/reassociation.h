/* Reassociations, `[[0, 1], [2]]`: which dimensions of an expanded shape make up each dimension of
 * a collapsed one. */
#pragma once

#include "plumb/ir.h"

/* A valid reassociation is a list of adjacent spans. */
typedef PL_LIST(PlSpan) PlGroups;

PlGroups pl_reassociation_groups(PlAttr *reassociation);
PlAttr *pl_reassociation_attr(PlContext *ctx, PlGroups groups);
PlStatus pl_verify_reassociation(const PlOp *op, PlAttr *reassociation, PlInts collapsed,
                                 PlInts expanded);
PlInts pl_collapsed_shape(PlInts expanded, PlGroups groups);
/* The one step that does what two do: `coarse` groups the groups of `fine`. */
PlGroups pl_groups_compose(PlGroups coarse, PlGroups fine);
/* The inverse: finds the `coarse` that makes `whole` of `fine`, if there is one. */
bool pl_groups_factor(PlGroups whole, PlGroups fine, PlGroups *coarse);
