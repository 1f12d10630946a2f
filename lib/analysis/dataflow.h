/* A sparse forward solver: a fact about each value of one isolated op, on the paths that the facts
 * leave possible. It follows branches and `flow` hooks. */
#pragma once

#include "plumb/flow.h"

typedef struct PlDataflow PlDataflow;

typedef struct PlLattice {
    /* The bytes of a fact. */
    size_t size;
    /* What holds of a value that nothing is passed to and that `transfer` does not compute, such as
     * a parameter or an induction variable. It may consult the operands of the op around it. */
    void (*assume)(const PlDataflow *flow, const PlValue *value, void *fact);
    /* Fills in a fact for each result of an op with no regions, or returns false to assume them. */
    bool (*transfer)(const PlDataflow *flow, const PlOp *op, void *facts);
    /* Makes `fact` cover `other` too, and returns whether it changed. With `widen`, it may do so
     * only a few times. */
    bool (*join)(void *fact, const void *other, bool widen);
    /* The one value of `type` that a fact allows, or NULL. */
    PlAttr *(*constant)(const void *fact, PlType *type);
} PlLattice;

/* The result is in scratch memory. */
PlDataflow *pl_dataflow_solve(PlOp *root, const PlLattice *lattice);
/* NULL if the value is never computed, or is newer than the solution. */
const void *pl_dataflow_fact(const PlDataflow *flow, const PlValue *value);
/* The constant or NULL for each operand, in scratch memory. Each must have a fact. */
PlAttr **pl_dataflow_operands(const PlDataflow *flow, const PlOp *op);
