/* Describing index values, and when ops run, as linear constraints. */
#pragma once

#include "analysis/constraints.h"
#include "dialect/affine/affine.h"

/* It describes two runs at once, which it calls sides 0 and 1. All is in scratch memory. */
typedef struct PlEncoder {
    PlSystem system;
    /* Values from around this op are the same on both sides. */
    const PlOp *scope;
    /* Whether a guard has tested that no written argument overlaps itself. */
    bool trusts_strides;
    /* Private. */
    PL_LIST(struct PlBinding) bindings;
    PL_LIST(struct PlQuotient) quotients;
    uint32_t depth;
} PlEncoder;

/* An induction variable brings the bounds of its loop with it. */
PlRow pl_encode_value(PlEncoder *encoder, const PlValue *value, int side);
PlRows pl_encode_values(PlEncoder *encoder, PlValues values, int side);
/* Requires that `inputs` are in the set. */
void pl_encode_set(PlEncoder *encoder, PlAttr *set, PlRows inputs);
/* Requires that `op` runs, by the loops and conditions around it. */
void pl_encode_domain(PlEncoder *encoder, const PlOp *op, int side);
/* Requires that `a`, as side 0, and `b` touch one element, as far as their subscripts tell. */
void pl_require_same_element(PlEncoder *encoder, const PlAccess *a, const PlAccess *b);
PlRow pl_encode_difference(PlEncoder *encoder, PlRow a, PlRow b);
void pl_require_equal(PlEncoder *encoder, PlRow a, PlRow b);
void pl_require_less(PlEncoder *encoder, PlRow a, PlRow b);

/* The induction variables of any counted loop; none for another op. */
PlValues pl_loop_variables(const PlOp *loop);
/* Whether `value` stays the same during one turn of the loops around `scope`. */
bool pl_value_is_fixed(const PlValue *value, const PlOp *scope);
/* Whether its operands decide the results of `op`: it has no regions, touches no memory, and does
 * not stand for a variable as linalg.index does. */
bool pl_op_is_formula(const PlOp *op);
