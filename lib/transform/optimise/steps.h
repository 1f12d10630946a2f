/* The steps of the loop optimiser, in the order in which they run. */
#pragma once

#include "transform/optimise/order.h"

/* lift.c */

bool pl_is_nest_loop(const PlOp *op);
/* Why a nest cannot hold `op`; NULL if it can. */
const char *pl_lift_obstacle(const PlOp *op);
/* Whether `op` is one of the nest's, at any depth. Accepts NULL. */
bool pl_nest_holds(const PlNest *nest, const PlOp *op);
/* Builds the tree of the ops from `nest->first` to `nest->last`. Returns NULL, or why it cannot. */
const char *pl_lift(PlNest *nest, PlAliases *aliases);

/* temporaries.c */

/* Gives each turn of a loop its own copy of the scalars and arrays that it uses as scratch. */
void pl_expand_temporaries(PlNest *nest);
/* Gives each temporary the least storage that the final tree needs. False if one has no bounds. */
bool pl_place_temporaries(PlNest *nest);

/* These rewrite the tree, and note what they do. */

/* accumulations.c: register tiles, cache tiles and packing for sums of products and the like. */
void pl_block_accumulations(PlNest *nest);
/* interchange.c: makes the innermost loops run along memory. */
void pl_interchange_for_locality(PlNest *nest);
/* sweeps.c: runs successive sweeps over the same arrays a cache-sized part at a time. */
void pl_tile_sweeps(PlNest *nest);
/* lanes.c: vectors and jammed rows for the inner loops. */
void pl_assign_lanes(PlNest *nest);
/* Whether `loop` has sums inside it that should stay there while it becomes a vector: they are
 * short, or do not walk down the columns of an array. */
bool pl_suits_outer_lanes(const PlNest *nest, const PlNode *loop, PlVars outer);
/* Whether every innermost loop in `loop` can become a vector. */
bool pl_sweeps_vectorise(const PlNest *nest, const PlNode *loop, PlVars outer);
/* rows.c: a lockstep loop's body, with rows transposed so that its lanes are contiguous. No nodes
 * if some reference would stay strided in an inner loop. */
PlNodes pl_stage_rows(PlNest *nest, const PlNode *lockstep, PlVars outer);
/* How many rows run together where each is a recurrence. */
int64_t pl_strip_height(const PlNest *nest, const PlNode *statement);
/* threads.c: picks the loops that run in parallel. False if threads that the source asks for, and
 * that would pay, are lost. */
bool pl_assign_threads(PlNest *nest);

/* kernel.c */

/* A statement that folds values into its target over `sums`, the loops that the target does not
 * use, and a tile of that target which fits in registers. */
typedef struct PlKernel {
    PlNode *statement;
    /* The tile's rows and columns, and the target's other loops. Without `across`, the rows are
     * left to pl_assign_lanes(). */
    PlVar *down, *across;
    PlVars sums, others;
    int64_t rows, lanes, vectors;
    /* Number the tiles, which begin at these forms. */
    PlVar *row_tile, *column_tile;
    PlForm first_row, first_column;
} PlKernel;

/* Fills in all but the tiles' size and place. False if register tiles would gain nothing. */
bool pl_kernel_match(const PlNest *nest, PlPlaced statement, PlVars outer, PlKernel *kernel);
/* The rest. `is_narrow` is for tiles whose columns will partly be done one by one. */
void pl_kernel_choose_tiles(PlNest *nest, PlKernel *kernel, PlVars outer, bool is_narrow);
/* The constraints of the tile for a statement that works on this row, or on this column. */
PlForms pl_kernel_row_window(const PlKernel *kernel, PlForm row);
PlForms pl_kernel_column_window(const PlKernel *kernel, PlForm column);
/* The loops that run `part`, some of the statement, on one tile. */
PlNode *pl_kernel_tile(const PlKernel *kernel, PlNode *part);
/* Copies the operands that vary along the columns, for one column of tiles. `part` is changed to
 * read the copies. Returns the nodes that make them. */
PlNodes pl_kernel_pack_columns(PlNest *nest, const PlKernel *kernel, PlNode **part, PlVars outer);
/* All of `part`, which reads nothing else that it writes, in cache blocks with packed operands. */
PlNodes pl_kernel_block(PlNest *nest, const PlKernel *kernel, PlNode *part, PlVars outer);

/* emit.c */

/* Puts scf and vector code for the tree in place of the nest's ops. False, with the IR as it was,
 * if a loop has no bounds or the budget ran out. */
bool pl_emit_nest(PlNest *nest);
