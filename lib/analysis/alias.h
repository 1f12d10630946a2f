/* The inside of the effect and alias analysis. */
#pragma once

#include "plumb/alias.h"
#include "support/vec.h"

/* What a function does, as its callers see it. */
typedef struct PlCallee {
    /* The PlEffect bits on memory other than its arguments and its own buffers. */
    uint32_t other_effects;
    uint32_t num_args;
    struct PlCalleeArgument {
        uint32_t effects;
        bool escapes;
    } args[];
} PlCallee;

struct PlAliases {
    const PlCallEffects *calls;
    /* By the id of a base: 0 if not yet asked, else 1 plus whether it escapes. */
    PL_VEC(uint8_t) escapes;
    /* Decides, once, on pl_assume_arguments_apart(). */
    bool (*grant_apart)(PlAliases *aliases, void *data);
    void *grant_data;
    bool are_arguments_apart;
    /* For the dependence analysis: its solver, and the work that it may do and has done. */
    struct isl_ctx *isl;
    int64_t allowance, spent;
    /* Set by a pass that asks about each access, and so may spend less on the whole. */
    bool is_thrifty;
};

/* NULL unless `op` is a direct call, with the arguments as its operands, to a known function. */
const PlCallee *pl_callee_of(const PlCallEffects *calls, const PlOp *op);
/* Whether `base` can come to be reached other than through its views. */
bool pl_base_escapes(PlAliases *aliases, const PlValue *base);
/* Whether an access to a memref may touch memory outside the elements of its base. A callee's
 * summary says so with PL_VIEWS among an argument's effects. */
bool pl_access_may_leave_base(const PlAccess *access);
bool pl_base_is_fresh(const PlValue *base);
/* The global that a memref.get_global yields; NULL for any other value. */
PlAttr *pl_global_name(const PlValue *base);
bool pl_is_function_argument(const PlValue *value);
/* Whether it overlaps no global either, which pl_argument_is_apart() does not promise. */
bool pl_argument_is_noalias(const PlValue *argument);
/* Whether `memref` is an argument whose dynamic strides may give two elements one address. The
 * guard tests those that are written, and marks them with this attribute. */
bool pl_argument_may_overlap_itself(const PlValue *memref);
#define PL_INJECTIVE "plumb.injective"

typedef PL_LIST(const PlAccess *) PlRivals;

/* Sorts `accesses` into `groups`, so that pl_rivals_of() need not look at each. The groups are in
 * scratch memory. */
void pl_group_accesses(PlAliases *aliases, PlAccesses accesses, PlMap *groups);
/* Some of those, in order, and among them all that can conflict with `access`. */
PlRivals pl_rivals_of(PlAliases *aliases, const PlMap *groups, const PlAccess *access);
