/* What a check learns about a pair of functions before it runs them. It is in scratch memory. */
#pragma once

#include "plumb/arguments.h"
#include "plumb/check.h"
#include "plumb/symbol.h"

enum { PL_BEFORE, PL_AFTER, PL_SIDES };

typedef struct PlParameter {
    PlType *type;
    /* A memref's sizes as far as they are known: for an unranked one, from a cast. */
    PlInts shape;
    bool has_any_rank;
    /* It shares memory with no other. */
    bool is_apart;
    /* The earlier parameters that the program before declares distinct from it, or copies to or
     * from it. A copy's result is unspecified where they overlap. */
    PlInts kept_from;
    /* It stands for a tensor, so its memory is no output. */
    bool is_tensor;
    /* The program before is known not to write to it. */
    bool is_read_only;
    /* Its sizes among the plan's: one for each dimension, or one for an integer. */
    PlSpan sizes;
    const PlArgumentWord *pin;
} PlParameter;

/* A dimension of an argument, or an integer argument. */
typedef struct PlSize {
    /* The first of the sizes that the accesses suggest it equals. */
    uint32_t leader;
    /* What its type or a pin makes it; otherwise PL_DYNAMIC. */
    int64_t fixed;
    /* For a leader: the least static size that it ranges over, or INT64_MAX. */
    int64_t ceiling;
    /* It takes part in a subscript, a loop's bound or an allocation. */
    bool is_extent;
} PlSize;

/* How far floats may stray. All is zero if they may not. */
typedef struct PlLeeway {
    PlTolerance tolerance;
    bool is_implied;
    /* What fast-math flags allow in the outputs that depend on them: another sign of zero; anything
     * once a number is not finite; other rounding. */
    bool ignores_zero_signs, assumes_finite, may_round;
    /* Those outputs. Globals and text always count. */
    bool *is_loose_argument, *is_loose_result;
    /* The program after has flags that allow it more than all this. */
    bool is_exceeded;
} PlLeeway;

typedef struct PlGlobal {
    PlStr name;
    /* A memref type with the same layout. */
    PlType *type;
} PlGlobal;

typedef struct PlPlan {
    PlContext *ctx;
    const PlCheckOptions *options;
    PlOp *functions[PL_SIDES];
    /* The type that both are called by, and the same if one of them needs it as a PlEntry. */
    PlType *type, *signature;
    /* That of the function before, as it was written. */
    PlType *declared;
    /* The functions and globals that each refers to, itself included. */
    PlOps reached[PL_SIDES];
    size_t num_ops;
    bool has_externals, reads_addresses;
    /* Either has a mutable global, and one that may point to what a run allocated. */
    bool has_state, has_opaque_state;
    /* The constants of both programs. */
    PlAttrs integers, floats;
    /* The mutable ones that both modules have. */
    PL_LIST(PlGlobal) globals;
    /* A public one of the program before that has no such counterpart; otherwise NULL. */
    const PlOp *lost_global;
    PL_LIST(PlParameter) parameters;
    PL_LIST(PlSize) sizes;
    /* Some parameter has a list of those that it is `kept_from`. */
    bool keeps_pairs_apart;
    /* The first element of each memref must stay aligned. */
    bool needs_alignment;
    PlLeeway leeway;
} PlPlan;

/* These fill in a plan that has its options, functions and types, in this order. */
void pl_plan_survey(PlPlan *plan, PlSymbols *symbols);
void pl_plan_leeway(PlPlan *plan);
void pl_plan_relate_sizes(PlPlan *plan);

/* One of the two functions whose arguments are the plan's parameters; NULL if both are lowered. */
const PlOp *pl_plan_source(const PlPlan *plan);
bool pl_has_apart_argument(const PlOp *function);
/* Whether parameter `guest` may lie in the memory of the earlier `host`. */
bool pl_plan_may_share(const PlPlan *plan, uint32_t host, uint32_t guest);
/* How many pairs may. */
uint64_t pl_plan_count_sharing(const PlPlan *plan);
/* Why runs that agree would not show the rewrite to be right; otherwise NULL. */
const char *pl_plan_doubt(const PlPlan *plan, PlSymbols *symbols);
