/* Which orders of a tree's statements give the source's result.
 *
 * Each question is about one run of some nodes: the loops around them, `outer`, stay fixed. */
#pragma once

#include "transform/optimise/nest.h"

/* Whether `a`, in a run of statement `first`, can be the element that `b` is in a run of `second`.
 * `relation` constrains the two runs, with twins for the second. */
bool pl_refs_meet(const PlNode *first, PlRef a, const PlNode *second, PlRef b, PlForms relation);
/* Whether two statements conflict, in either order. */
bool pl_statements_conflict(const PlNode *first, const PlNode *second, PlForms relation);

/* The legality test: every two accesses that conflict come in the order that they had in the
 * source, and none are lanes of one vector. Updates that commute exactly may be exchanged. */
bool pl_keeps_order(PlNodes nodes, PlVars outer);
/* Whether different turns conflict: on `only`, or on any buffer if that is NULL. */
bool pl_loop_carries(const PlNode *loop, PlVars outer, const PlBuffer *only);
/* Whether what `read` names for `reader` may have been written earlier in `nodes`. */
bool pl_is_written_before(PlNodes nodes, PlVars outer, const PlNode *reader, PlRef read);
/* The op that folds a value into the statement's target, if the order of such updates does not
 * matter; otherwise 0. */
PlOpKind pl_commuting_update(const PlNode *statement);

/* Sets of statements, for pl_nodes_select(). */
typedef PL_LIST(uint64_t) PlParts;

/* The smallest sets of statements that can each run before the next, or none if there are too many
 * statements. With `glue`, it parts none that share a scalar which would become a matrix. */
PlParts pl_distribute(PlNodes nodes, PlVars outer, bool glue);

/* Rewrites a loop that holds one such set, or returns no nodes. */
typedef PlNodes PlPartChange(void *data, PlNode *part, PlVars outer);
/* Distributes `loop` and changes its parts. Neighbours that stay as they are get one loop again.
 * Returns no nodes if all do. */
PlNodes pl_change_parts(PlNode *loop, PlVars outer, bool glue, PlPartChange *change, void *data);
