/** Which memory an op touches, and whether two ops can touch the same. Whatever is not known counts
 * as a conflict. Lists are in scratch memory. */
#pragma once

#include "plumb/pass.h"

PL_BEGIN_API

/** What each called function under `root` does to memory. It is a snapshot, which stays true while
 * passes keep what functions do and their signatures. Threads may share it. */
typedef struct PlCallEffects PlCallEffects;

PL_OWNED PlCallEffects *pl_call_effects_create(const PlOp *root);
void pl_call_effects_destroy(PlCallEffects *calls);

/** The analysis of one function. It stays valid as ops are edited, unless an edit lets a local
 * buffer escape. */
typedef struct PlAliases PlAliases;

/** `calls` is borrowed. If it is NULL, a call may do anything. */
PL_OWNED PlAliases *pl_aliases_create(const PlCallEffects *calls);
void pl_aliases_destroy(PlAliases *aliases);

/** pl_for_each_function(), with an analysis for each function. A pass that calls this has no
 * anchor, so that it sees the callees. */
PlPassResult pl_for_each_analysed_function(
    PlOp *root, PlPassResult (*visit)(void *data, PlOp *function, PlAliases *aliases), void *data);

/* Memrefs */

typedef enum PlAlias {
    PL_APART,
    /** Apart unless the caller passes an argument that overlaps another, or a global. */
    PL_APART_IF_ARGS_ARE,
    PL_MAY_ALIAS,
    /** For memrefs, the same value. For accesses, exactly the same elements. */
    PL_MUST_ALIAS,
} PlAlias;

/** The value that `memref` is a view or cast of, through up to 64 in a row; otherwise itself. */
PlValue *pl_memref_base(const PlValue *memref);
/** NULL stands for all memory that code outside the function could reach. */
PlAlias pl_memrefs_alias(PlAliases *aliases, const PlValue *a, const PlValue *b);
/** Whether the base of `memref` is allocated in the function and reached only through its views. */
bool pl_memref_is_local(PlAliases *aliases, const PlValue *memref);
/** Whether different indices in bounds always name different elements. A stride may be 0. */
bool pl_memref_is_injective(const PlValue *memref);
/** Whether the function's argument is declared, or assumed, to overlap no other. */
bool pl_argument_is_apart(const PlValue *argument);
/** Asks that PL_APART_IF_ARGS_ARE be PL_APART from now on. It is granted only under
 * pl_transform_functions() (plumb/loops.h), if a guard can test for it. That copies the function,
 * so the IR must be valid: ask between rewrites. */
bool pl_assume_arguments_apart(PlAliases *aliases);

/* Accesses */

typedef struct PlAccess {
    PlOp *op;
    /** NULL for all memory that code outside the function could reach. */
    PlValue *memref;
    /** PlEffect bits. With PL_UNKNOWN_EFFECT, which stands for output and traps too, it also has
     * PL_READS, PL_WRITES and PL_FREES. */
    uint32_t effects;
    /** Where it starts: an affine map with its operands. NULL if it may touch any element. */
    PlAttr *map;
    PlValues operands;
    /** With a map, how many elements it spans in each dimension; empty for a single element. */
    PlInts extents;
    /** Each time that `op` runs, it touches every one of those elements: it has no mask. */
    bool is_certain;
} PlAccess;

typedef PL_LIST(PlAccess) PlAccesses;

/** Appends the accesses of `op` and of the ops that it holds, in program order. */
void pl_op_accesses(PlAliases *aliases, const PlOp *op, PlAccesses *out);
/** The same without the ops that it holds. */
void pl_op_own_accesses(PlAliases *aliases, const PlOp *op, PlAccesses *out);
/** The same, but a DMA has its source, target and tag in place of an unknown effect. That says what
 * is touched and not when: a transfer goes on until its wait. */
void pl_op_touched_memory(PlAliases *aliases, const PlOp *op, PlAccesses *out);

static inline bool pl_access_writes(const PlAccess *access)
{
    return (access->effects & (PL_WRITES | PL_FREES)) != 0;
}

typedef enum PlTiming {
    /** Each value that both depend on is the same for both, as within one turn of a loop. */
    PL_SAME_TURN,
    PL_ANY_TURNS,
} PlTiming;

/** Whether two accesses can touch one element. It goes by the subscripts' differences and ranges;
 * the dependence analysis is exact. */
PlAlias pl_accesses_alias(PlAliases *aliases, const PlAccess *a, const PlAccess *b,
                          PlTiming timing);
/** The same, but PL_APART if their order cannot matter because neither writes. */
PlAlias pl_accesses_conflict(PlAliases *aliases, const PlAccess *a, const PlAccess *b,
                             PlTiming timing);
/** Whether `outer` is certain to touch every element that `inner` can, in the same turn. */
bool pl_access_covers(const PlAccess *outer, const PlAccess *inner);

PL_END_API
