/** Creating and cloning ops by kind. An unknown kind is reported and gives NULL; all else is left
 * to pl_verify(). plumb/emit.h builds by name, with checks. A new op belongs to its module. */
#pragma once

#include "plumb/ir.h"

PL_BEGIN_API

/** Lets a driver see what a builder creates. */
typedef struct PlListener {
    /** Called for each op once it is in place; for a clone, on the outermost op only. */
    void (*created)(struct PlListener *listener, PlOp *op);
} PlListener;

/** A cursor. Copy it to save a position. */
struct PlBuilder {
    PlContext *ctx;
    PlBlock *block;
    /** New ops go before this one, or at the end of the block if it is NULL. */
    PlOp *before;
    /** The location that new ops get. */
    PlLoc loc;
    PlListener *listener;
};

/** A builder before `op`, with its location. */
PlBuilder pl_builder_before(PlOp *op);
/** A builder at the end of an attached block, with the location of the op around it. */
PlBuilder pl_builder_at_end(PlBlock *block);

/* These move the cursor and keep the location and the listener. */
void pl_builder_set_before(PlBuilder *builder, PlOp *op);
void pl_builder_set_after(PlBuilder *builder, PlOp *op);
void pl_builder_set_start(PlBuilder *builder, PlBlock *block);
void pl_builder_set_end(PlBuilder *builder, PlBlock *block);

/** Everything about a new op. Leave out what does not apply. */
typedef struct PlOpSpec {
    PlOpKind kind;
    /** Instead of `kind`. */
    const PlOpInfo *info;
    PlValues operands;
    /** The size of each operand group, for an op with `operandSegmentSizes`. */
    PlInts segments;
    /** If empty, the single results whose types the signature settles. */
    PlTypes results;
    /** In the signature's order. Those left out or NULL get their defaults. */
    PlAttrs props;
    /** The dictionary of other attributes. */
    PlAttr *attrs;
    PlBlocks successors;
    /** Regions whose blocks the op takes; a NULL entry gives an empty one. The op has at least the
     * regions that its signature requires. An isolated op takes their common store too. */
    PlRegions regions;
    /** Add no results or regions that the signature requires: what a reader wants. */
    bool is_exact;
} PlOpSpec;

/** A detached op. */
PlOp *pl_op_create(PlContext *ctx, PlStore *store, PlLoc loc, const PlOpSpec *spec);
/** The spec that would create `op` again, with empty regions, in scratch memory. */
PlOpSpec pl_op_spec(const PlOp *op);

/** Puts `op` at the cursor and tells the listener. */
PlOp *pl_builder_insert(PlBuilder *builder, PlOp *op);
PlOp *pl_build(PlBuilder *builder, const PlOpSpec *spec);
/** The result of a one-result op, which is not created if it folds. */
PlValue *pl_build_folded(PlBuilder *builder, const PlOpSpec *spec);

/** The first result; NULL if `op` is NULL or has none. */
static inline PlValue *pl_op_value(const PlOp *op)
{
    return op && op->num_results ? pl_op_result(op, 0) : NULL;
}

/** PL_BUILD(b, PL_CF_BR, .operands = values, .successors = PL_BLOCKS(target)) */
#define PL_BUILD(builder, ...) pl_build(builder, &(PlOpSpec){.kind = __VA_ARGS__})
/** The same for an op whose first result is all that matters. */
#define PL_BUILD_VALUE(builder, ...) pl_op_value(PL_BUILD(builder, __VA_ARGS__))
#define PL_BUILD_FOLDED(builder, ...) pl_build_folded(builder, &(PlOpSpec){.kind = __VA_ARGS__})

/* Shorthands for common shapes of op. These fold. */
PlValue *pl_build_unary(PlBuilder *builder, PlOpKind kind, PlValue *operand);
PlValue *pl_build_binary(PlBuilder *builder, PlOpKind kind, PlValue *lhs, PlValue *rhs);
PlValue *pl_build_cast(PlBuilder *builder, PlOpKind kind, PlValue *operand, PlType *type);

/** Adds the row's `terminator` to a block of `info`'s op unless it already ends in a terminator. */
void pl_block_ensure_terminator(PlBlock *block, const PlOpInfo *info, PlLoc loc);

/** Runs the fold hook of `op` on its constant operands. `results` has room for each result. */
bool pl_op_fold(const PlOp *op, PlFolded *results);
/** The value for a fold's outcome; a constant is built by `dialect`. NULL if it cannot be. */
PlValue *pl_build_from_fold(PlBuilder *builder, const PlDialectDef *dialect, PlFolded folded,
                            PlType *type);

/** What `mapping` has for `value`, or else `value`. */
PlValue *pl_mapped_value(const PlMap *mapping, PlValue *value);
PlValues pl_mapped_values(const PlMap *mapping, PlValues values);

/** Copies `op` and all that it holds. Values and blocks in `mapping` are substituted, and those of
 * the copy are added to it, except inside isolated ops. `mapping` may be NULL. */
PlOp *pl_build_clone(PlBuilder *builder, const PlOp *op, PlMap *mapping);
/** Copies the blocks of `from` into `to` before `before`, or to the end if that is NULL. An
 * argument of the entry block that is already in `mapping` is left out of the copy. */
void pl_region_clone(const PlRegion *from, PlRegion *to, PlBlock *before, PlMap *mapping);

PL_END_API
