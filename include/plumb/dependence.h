/** Dependences between the turns of loops, and the one test that every reordering goes through.
 *
 * Answers are exact for affine loops, conditions and subscripts, with any sizes. Whatever is not
 * affine, or takes more than a fixed amount of work to decide, counts as a conflict. Nothing is
 * cached, so the IR may change between calls. Lists are in scratch memory.
 */
#pragma once

#include "plumb/alias.h"

PL_BEGIN_API

/* Legality */

/** Some ops, with all that they hold, and the induction variables that tell their runs apart. */
typedef struct PlSide {
    PlOps ops;
    /** Each belongs to a loop that is, or is around, every one of `ops`. */
    PlValues variables;
} PlSide;

/** The pairs of runs whose order a transformation would exchange. */
typedef struct PlReordering {
    /** Both runs are in one turn of every loop around this op. Other loops turn independently for
     * the two sides, this op included if it is one. */
    const PlOp *scope;
    PlSide first, second;
    /** Integer sets over `first.variables`, then `second.variables`, then `symbols`. A pair is
     * exchanged if it is in any of them. With no sets, every pair is. */
    PlAttrs exchanged;
    PlValues symbols;
    /** Otherwise a loop may carry no values if both sides name its variable. Other uses of one
     * side's values by the other are always the caller's to look after. */
    bool keeps_carried_values;
} PlReordering;

/** From best to worst. */
typedef enum PlLegality { PL_LEGAL, PL_LEGAL_IF_ARGS_APART, PL_ILLEGAL } PlLegality;

typedef struct PlVerdict {
    PlLegality legality;
    /** Unless it is legal: two ops whose order may matter, or twice a loop that carries a value. */
    const PlOp *first, *second;
    /** The work budget ran out before the two could be told apart. */
    bool is_undecided;
    /** They share no memory, but the first may end the program before the second can trap. */
    bool may_end_program;
} PlVerdict;

/** Whether no exchanged pair touches one element with a write, and nothing of the second side that
 * may trap overtakes an op that may end the program. It changes and reports nothing. */
PlVerdict pl_check_reordering(PlAliases *aliases, const PlReordering *reordering);

/** Whether two accesses, which stand in for the sides' ops, never touch one element that way. */
PlVerdict pl_check_access_pair(PlAliases *aliases, const PlReordering *reordering,
                               const PlAccess *a, const PlAccess *b);
/** The verdict on two reorderings together. A zeroed verdict is legal. */
static inline PlVerdict pl_worse_verdict(PlVerdict a, PlVerdict b)
{
    return b.legality > a.legality ? b : a;
}

/** Whether to go ahead; ask last, just before the first edit. If the verdict needs the arguments
 * apart, this calls pl_assume_arguments_apart(). A refusal is a remark at `at`, "cannot ACTION:
 * ...", with a note at each of the two ops. */
bool pl_verdict_allows(PlAliases *aliases, PlVerdict verdict, const PlOp *at, const char *action);
/** That refusal alone, for a verdict that is not PL_LEGAL. Returns false. */
bool pl_verdict_refuse(PlVerdict verdict, const PlOp *at, const char *action);

/* Common reorderings. A band is a list of affine.for loops, each directly inside the one before. */

/** Running the turns of a loop in any order. Its carried values are not looked at. */
PlVerdict pl_check_parallel(PlAliases *aliases, const PlOp *loop);
/** Running a perfect band in the lexicographic order of `schedule`, a map from its variables. */
PlVerdict pl_check_schedule(PlAliases *aliases, PlOps band, PlAttr *schedule);
/** Tiling a perfect band: no dependence may run backwards along any result of `schedule`, or along
 * any loop if that is NULL. */
PlVerdict pl_check_permutable(PlAliases *aliases, PlOps band, PlAttr *schedule);
/** Running `factor` turns of an affine.for together, which share the loops directly inside it
 * that pl_jam_shares(), and so on inwards. Each run of other ops is done for one turn after
 * another. Carried values are not looked at. */
PlVerdict pl_check_jam(PlAliases *aliases, const PlOp *loop, int64_t factor);
/** Whether `op` is an affine.for whose bounds are the same in every turn of `loop`. */
bool pl_jam_shares(const PlOp *loop, const PlOp *op);

/* Distances */

/** How far an induction variable moves from a dependence's source to its target. INT64_MIN and
 * INT64_MAX stand for no limit. */
typedef struct PlDistance {
    int64_t min, max;
} PlDistance;

typedef struct PlDependence {
    /** The source runs first. At least one writes. */
    PlAccess source, target;
    /** One for each induction variable around both within the root, outermost first. */
    PL_LIST(PlDistance) distances;
    /** The first of them that is not zero, or their number if both are in the same turn. */
    uint32_t level;
    /** It exists only if two arguments of the function overlap. */
    bool needs_overlap;
} PlDependence;

typedef PL_LIST(PlDependence) PlDependences;

/** Every dependence within one run of `root`, a loop or any other op. It costs far more than a
 * legality test. Past an allowance in proportion to the accesses, each two that may conflict get
 * one dependence, of level 0 and with no limit to its distances. */
PlDependences pl_dependences(PlAliases *aliases, const PlOp *root);

/* Reductions */

/** The op that folds one more value into carried value `index` of an affine.for or scf.for, if
 * nothing else in the loop sees the running value: a sum, product, minimum, maximum or bitwise
 * op. Otherwise NULL. `kind`, unless NULL, gets its arith.atomic_rmw_kind. */
PlOp *pl_loop_reduction(const PlOp *loop, uint32_t index, int64_t *kind);
/** The same for a running value that passes through several ops of one kind, in inner loops too.
 * Empty if it is no reduction. */
PlOps pl_loop_reduction_chain(const PlOp *loop, uint32_t index, int64_t *kind);
/** Whether `combiner` is of such a kind, and if so its arith.atomic_rmw_kind. */
bool pl_reduction_kind(const PlOp *combiner, int64_t *kind);
/** Whether regrouping such an op keeps the result, or its `fastmath` flags allow that. */
bool pl_reduction_may_regroup(const PlOp *combiner);

PL_END_API
