/* The polyhedral model of a run of loop nests, as isl objects. */
#pragma once

#include "plumb/dependence.h"

#include <isl/map.h>
#include <isl/schedule.h>
#include <isl/set.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

/* The isl context of this analysis, and so of one thread, created when first asked for. Each call
 * starts a new budget of `operations`, past which isl's functions return NULL or an error. They
 * print nothing. Free every isl object before `aliases`. */
isl_ctx *pl_isl(PlAliases *aliases, unsigned long operations);

typedef struct PlModelAccess {
    /* For a scalar, only `op` and `effects` are set. */
    PlAccess access;
    /* Among the model's arrays. */
    uint32_t array;
    /* S[variables] -> A[subscripts], within the statement's domain. */
    isl_map *relation;
    /* It touches every element of the relation. Otherwise it may touch any of them. */
    bool is_exact;
} PlModelAccess;

/* Consecutive ops of one block, cut wherever no value passes from one to the next: typically a
 * store with the loads and arithmetic before it. Every op with regions is part of a statement,
 * whole, except affine.for and affine.if without results. Ops that pl_model_is_floating() are in
 * none. */
typedef struct PlStatement {
    PlOps ops;
    /* The affine.for loops around it within the run, outermost first. */
    PlOps loops;
    /* S<index>[the values of their variables]. The tuple's id points to this struct. */
    isl_set *domain;
    PL_LIST(PlModelAccess) accesses;
} PlStatement;

typedef struct PlModelArray {
    /* A memref. Those that may overlap are one array with no subscripts, named by the first; NULL
     * if that includes all outside memory. For a scalar, a value that one statement defines and
     * another uses, subscripted by the variables of the loops around its definition. */
    PlValue *value;
    bool is_scalar;
    /* A<index>, which points to `value`. */
    isl_id *id;
} PlModelArray;

typedef struct PlModel {
    isl_ctx *isl;
    PL_LIST(PlStatement) statements;
    PL_LIST(PlModelArray) arrays;
    /* Index values from outside the run, or of floating ops that no loop affects. Parameter i is
     * p<i>, and its id points to the value. */
    PlValues parameters;
    isl_union_set *domain;
    /* `writes` includes `must_writes`. */
    isl_union_map *reads, *writes, *must_writes;
    /* The original order: sequences, and a band with one member for each loop. */
    isl_schedule *schedule;
    /* It holds only after pl_assume_arguments_apart(). Once that is refused, a new model counts
     * the arguments as one array. */
    bool needs_arguments_apart;
    /* Private. */
    PlMap floating;
} PlModel;

/* Models the ops from `first` to `last` of one block, in scratch memory, and starts a budget. NULL,
 * with `*obstacle` set, at a bound or condition that is not affine in the loops' variables and the
 * parameters, at a buffer that one statement creates for another, or if the budget runs out.
 * Uses of the run's values after `last` are not modelled. */
PlModel *pl_model_create(PlAliases *aliases, PlOp *first, PlOp *last, const PlOp **obstacle);
/* Frees its isl objects. Accepts NULL. */
void pl_model_destroy(PlModel *model);
/* Whether `op`, in the run, touches no memory and follows from the loops' variables and outside
 * values alone, so that generated code copies it to wherever it is used. */
bool pl_model_is_floating(const PlModel *model, const PlOp *op);
/* Every pair S[i] -> T[j] that touches one element with a write, in the original order. A new
 * order is legal if it keeps these. NULL if the budget runs out. */
__isl_give isl_union_map *pl_model_dependences(const PlModel *model);
