/** Walks over nested ops, and visits of expressions and statements.
 *
 * An expression is the graph above a value. Its nodes are ops and block arguments. The children of
 * an op are its operands, then the values that its regions yield. Block arguments and ops with
 * PL_BINDING are leaves. A statement is any op, with all that it holds.
 *
 * Nothing here recurses or fails, and all of it is linear. Callbacks run in the caller's scratch
 * scope. Each function returns false if a callback stopped it.
 */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

typedef enum PlWalkAction {
    PL_WALK_ADVANCE,
    /** On the way down: go past what is below. On the way up it is the same as advancing. */
    PL_WALK_SKIP,
    PL_WALK_STOP,
} PlWalkAction;

/* Walks over `root` and the ops that it holds, in program order. They ignore operands. */

typedef PlWalkAction PlWalkOp(void *data, PlOp *op);

/** Parents first. `visit` may edit what its op holds, and erase the op if it does not advance. */
bool pl_walk_pre_order(PlOp *root, PlWalkOp *visit, void *data);
/** Parents last. `visit` may erase its op, and add ops before it or erase those. */
bool pl_walk_post_order(PlOp *root, PlWalkOp *visit, void *data);

/* Visits that follow operands. They reach each node once, however many paths lead to it. Callbacks
 * must not erase ops or change operands. */

/** Exactly one is set. */
typedef struct PlNode {
    PlOp *op;
    PlValue *argument;
} PlNode;

/** Either may be NULL, which advances. A node that is skipped is not left. */
typedef struct PlVisit {
    /** Before the node's children. */
    PlWalkAction (*enter)(void *data, PlNode node);
    /** After them: on its own, this is the post-order visit. */
    PlWalkAction (*leave)(void *data, PlNode node);
} PlVisit;

bool pl_walk_expr(PlValue *root, PlVisit visit, void *data);
/** The children of an op in `root` are its operands, then the ops directly in its regions. What
 * these use from outside `root` is visited as expressions. */
bool pl_walk_statement(PlOp *root, PlVisit visit, void *data);

/** The use through which `op` has the child after that of `previous`, or the first if that is NULL.
 * It belongs to `op` or to a terminator in it. NULL past the last. */
PlUse *pl_op_next_child(const PlOp *op, const PlUse *previous);

/** A table of callbacks by op kind. Threads may share one that no longer changes. */
typedef struct PlVisitor PlVisitor;

/** A copy of `base`, to override and extend; if that is NULL, one that only descends. */
PL_OWNED PlVisitor *pl_visitor_create(const PlVisitor *base);
/** Accepts NULL. */
void pl_visitor_destroy(PlVisitor *visitor);
/** An op gets the entry of its kind, or else its dialect's, or else the default. Block arguments
 * get the default. These two return false, and do nothing, for a kind or id that cannot exist. */
bool pl_visitor_set(PlVisitor *visitor, PlOpKind kind, PlVisit visit);
bool pl_visitor_set_dialect(PlVisitor *visitor, uint32_t dialect, PlVisit visit);
void pl_visitor_set_default(PlVisitor *visitor, PlVisit visit);
/** The entry that `node` gets: how an override calls on its base. */
PlVisit pl_visitor_entry(const PlVisitor *visitor, PlNode node);

/** pl_walk_expr() and pl_walk_statement() with each node's own entry. */
bool pl_visit_expr(const PlVisitor *visitor, PlValue *root, void *data);
bool pl_visit_statement(const PlVisitor *visitor, PlOp *root, void *data);
/** The same over `root` and the ops that it holds alone, as the walks in program order go. */
bool pl_visit_ops(const PlVisitor *visitor, PlOp *root, void *data);

PL_END_API
