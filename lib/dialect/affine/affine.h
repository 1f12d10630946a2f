/* The affine dialect: loops, conditions and accesses whose arithmetic is an affine map.
 * Lists that these functions return are in scratch memory. */
#pragma once

#include "dialect/arith/arith.h"
#include "dialect/mixed.h"
#include "dialect/op_table.h"
#include "plumb/affine.h"

enum {
    PL_FIRST_OP(AFFINE),
#define PL_OP PL_OP_KIND
#include "dialect/affine/ops.def"
#undef PL_OP
};

/* A map, or a set, with one value for each of its inputs. */
typedef struct PlApplied {
    PlAttr *map;
    PlValues operands;
} PlApplied;

typedef PL_LIST(PlApplied) PlAppliedList;

static inline PlApplied pl_applied_int(PlContext *ctx, int64_t value)
{
    return (PlApplied){pl_constant_map(ctx, value), {0}};
}

static inline bool pl_applied_equal(PlApplied a, PlApplied b)
{
    return a.map == b.map && PL_LIST_EQ(a.operands, b.operands);
}

/* The maps of any op: one for most; the lower, then the upper bounds of a loop; the source, target
 * and tag of a DMA; none outside this dialect. */
uint32_t pl_affine_num_maps(const PlOp *op);
/* A map alone, and where its operands are. */
PlAttr *pl_affine_map(const PlOp *op, uint32_t index);
PlSpan pl_affine_map_span(const PlOp *op, uint32_t index);
PlApplied pl_affine_applied(const PlOp *op, uint32_t index);
void pl_affine_set_applied(PlOp *op, uint32_t index, PlApplied applied);

/* Dimensions and symbols */

/* The region around `block` that belongs to the nearest PL_AFFINE_SCOPE op, or NULL. */
const PlRegion *pl_affine_scope(const PlBlock *block);
/* The affine.for or affine.parallel of which `value` is an induction variable, or NULL. */
PlOp *pl_affine_loop_of(const PlValue *value);
/* Whether ops in `scope` may use `value` as a symbol, or as a dimension. With a `memo`, all
 * questions about unchanged IR take linear time together. Without, the answer is no after a few
 * hundred ops. */
bool pl_affine_is_symbol(const PlValue *value, const PlRegion *scope, PlMap *memo);
bool pl_affine_is_dim(const PlValue *value, const PlRegion *scope, PlMap *memo);
/* What a constant, or the loop of an induction variable, says about an index. */
PlBounds pl_affine_value_bounds(const PlValue *value);

/* Maps with their operands. Where nothing changes, the list given may be the one returned. */

/* For a map or a set: absorbs constant operands, merges equal ones, drops unused ones, turns
 * dimensions into symbols where they may be, and simplifies by the induction variables' ranges. */
PlApplied pl_affine_canonicalize(PlApplied applied);
/* The same, after substituting every affine.apply that feeds the operands, through up to 32 in a
 * row. It stops short of expressions with over a thousand nodes or 48 levels. */
PlApplied pl_affine_compose(PlApplied applied);
/* The same through up to `depth` in a row. */
PlApplied pl_affine_compose_to_depth(PlApplied applied, uint32_t depth);
/* A composed map with one result for each of `values`. */
PlApplied pl_affine_compose_values(PlContext *ctx, PlValues values);
/* For each of `values` that an affine.apply yields, its composed map; for the others, no map. Each
 * apply is composed once, however many of the values it feeds. */
PlAppliedList pl_affine_compose_each(PlValues values);
/* Whether no dimension multiplies another or divides anything, as the text format demands. */
bool pl_affine_is_well_formed(PlAttr *map);
/* One map with the results of all these maps. */
PlApplied pl_affine_concat(PlContext *ctx, PlAppliedList parts);
/* Drops the results that cannot be the greatest, or else the least. */
PlApplied pl_affine_prune(PlApplied applied, bool is_max);

/* Arithmetic */

/* An affine.apply, affine.min or affine.max exactly as given. */
PlValue *pl_build_affine(PlBuilder *builder, PlOpKind kind, PlApplied applied);
/* The same, composed. It builds nothing if the result is a known number or an existing value. */
PlMixed pl_build_affine_folded(PlBuilder *builder, PlOpKind kind, PlAttr *map, PlMixedList inputs);

/* The radices of a linearize_index or delinearize_index, one per digit. Without an outer bound, the
 * first is unknown and has no value. */
PlMixedList pl_affine_basis(const PlOp *op);
bool pl_affine_is_disjoint(const PlOp *linearize);
/* These take such a list. */
PlValue *pl_build_linearize(PlBuilder *builder, PlValues digits, PlMixedList basis, bool disjoint);
PlValues pl_build_delinearize(PlBuilder *builder, PlValue *index, PlMixedList basis);

/* Loops and conditions. The builders give each region a block with its arguments and no ops: the
 * caller fills it, affine.yield included. */

enum { PL_AFFINE_LOWER, PL_AFFINE_UPPER };

typedef struct PlAffineFor {
    /* From the greatest of `lower` to below the least of `upper`. See pl_affine_set_applied(). */
    PlApplied lower, upper;
    /* Positive in any loop that can run, but the verifier does not insist. */
    int64_t step;
    PlBlock *body;
    PlValue *variable;
    /* The carried values: before the loop, and as arguments of the body. */
    PlValues inits, carried;
} PlAffineFor;

PlAffineFor pl_affine_for(const PlOp *loop);
int64_t pl_affine_for_step(const PlOp *loop);
void pl_affine_for_set_step(PlOp *loop, int64_t step);
/* Whether the number of turns is known, as it also is from `%i` to `%i + 4`. */
bool pl_affine_for_trip_count(const PlOp *loop, uint64_t *count);
PlOp *pl_build_affine_for(PlBuilder *builder, PlApplied lower, PlApplied upper, int64_t step,
                          PlValues inits);

/* One induction variable of an affine.parallel. */
typedef struct PlAffineRange {
    PlApplied lower, upper;
    int64_t step;
} PlAffineRange;

typedef PL_LIST(PlAffineRange) PlAffineRanges;

PlAffineRanges pl_affine_parallel_ranges(const PlOp *loop);
/* One of them, or the range of an affine.for. */
PlAffineRange pl_affine_range(const PlOp *loop, uint32_t variable);
PlRmwKind pl_affine_parallel_reduction(const PlOp *loop, uint32_t result);
/* `reductions` has a PlRmwKind for each result. */
PlOp *pl_build_affine_parallel(PlBuilder *builder, PlAffineRanges ranges, PlTypes results,
                               PlInts reductions);

PlOp *pl_build_affine_if(PlBuilder *builder, PlApplied condition, PlTypes results, bool with_else);
PlOp *pl_build_affine_yield(PlBuilder *builder, PlValues operands);

/* Memory */

typedef struct PlAffineAccess {
    PlValue *memref;
    PlApplied subscripts;
    /* What a load yields or a store takes, which may be a vector of elements; otherwise NULL. */
    PlValue *value;
    /* True of a store, a DMA's target and a tag. */
    bool is_write;
} PlAffineAccess;

/* A load or store, of an element or a vector. */
static inline bool pl_affine_is_load_or_store(const PlOp *op)
{
    return op->kind >= PL_AFFINE_LOAD && op->kind <= PL_AFFINE_VECTOR_STORE;
}

/* Whether each map of `op` subscripts a memref: it is a load, a store, a prefetch or a DMA op. */
static inline bool pl_affine_is_access(const PlOp *op)
{
    return op->kind >= PL_AFFINE_LOAD && op->kind <= PL_AFFINE_DMA_WAIT;
}

/* `index` is below pl_affine_num_maps(). */
PlAffineAccess pl_affine_access(const PlOp *op, uint32_t index);
void pl_affine_set_access(PlOp *op, uint32_t index, PlValue *memref, PlApplied subscripts);
/* The operands of a DMA op after its last access: the count, then any stride and run length. */
PlValues pl_affine_dma_sizes(const PlOp *op);

PlValue *pl_build_affine_load(PlBuilder *builder, PlValue *memref, PlApplied subscripts);
PlOp *pl_build_affine_store(PlBuilder *builder, PlValue *value, PlValue *memref,
                            PlApplied subscripts);
