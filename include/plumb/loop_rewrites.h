/** More transformations of one loop or nest: raising, hoisting, fusion, vectors, copies, and scf.
 *
 * The conventions are those of plumb/loops.h. One that returns false or NULL leaves the IR as it
 * was, and a remark says why. Here `aliases` is never NULL.
 */
#pragma once

#include "plumb/loops.h"

PL_BEGIN_API

/* Raising */

/** Turns the scf loops and conditions and the memref loads and stores that `root` holds into affine
 * ones, wherever they are affine. Returns whether there was any. */
bool pl_raise_to_affine(PlOp *root);
/** The same for loads and stores alone. */
bool pl_raise_accesses(PlOp *root);

/* Redundant work */

/** Moves what is the same in every turn in front of a loop of any dialect, but not out of the loops
 * inside it. If the loop may be empty, a load or store goes under a test of its bounds. */
bool pl_loop_hoist_invariants(PlAliases *aliases, PlOp *loop);
/** Replaces loads in `root` by what was last stored or loaded there, and erases stores that nothing
 * reads and buffers that are only written. Returns whether it found any. */
bool pl_replace_scalars(PlAliases *aliases, PlOp *root);

/* Fusion. `first` comes before `second` in one block. The ops between them move out of the way. */

/** Merges two affine.for loops, but not the loops inside them, and returns the new one. `second` is
 * shifted as far as its dependences need. If it reads the output of `first` transposed or
 * backwards, the band of `first` is reordered to match. */
PlOp *pl_loops_fuse(PlAliases *aliases, PlOp *first, PlOp *second);
/** Erases a nest that only fills a local buffer, and computes each element where `second` loads it.
 * The work of both may grow by at most the fraction `tolerance`, which may be infinite. */
bool pl_loops_recompute(PlAliases *aliases, PlOp *first, PlOp *second, double tolerance);
/** Shrinks a local buffer that one nest alone uses to the part that is live at one time. Returns
 * the new buffer, or silently NULL. */
PlValue *pl_buffer_contract(PlValue *buffer);
/** Merges two scf.parallel loops over one box, and returns the new one. */
PlOp *pl_scf_parallel_fuse(PlAliases *aliases, PlOp *first, PlOp *second);

/* Vectors */

typedef struct PlVectorizeOptions {
    /** The lanes for each loop of the band. */
    PlInts sizes;
    /** Empty, or for each loop the dimension, counted from the last, that its accesses must move
     * along one element at a time. Otherwise they may move in any way, if one is contiguous. */
    PlInts fastest_varying;
    /** A single loop may carry reductions. Floats keep their order unless `fastmath` frees it. */
    bool reductions;
} PlVectorizeOptions;

/** Makes each turn of a perfect band do a vector of turns. Copies of it do those that are left. */
bool pl_band_vectorize(PlAliases *aliases, PlOps band, const PlVectorizeOptions *options);

/* Local copies */

typedef struct PlCopyOptions {
    /** Memrefs in the slow memory space are copied to the fast one. */
    int64_t slow_space, fast_space, tag_space;
    /** The most bytes for all copies together, or 0 for no limit. */
    int64_t capacity;
    /** Use DMA ops for transfers of at least `min_dma_bytes`. */
    bool uses_dma;
    int64_t min_dma_bytes;
} PlCopyOptions;

/** Makes an affine.for work on copies of the boxes of memory that it touches. */
bool pl_loop_copy_data(PlAliases *aliases, PlOp *loop, const PlCopyOptions *options);

/* scf loops */

/** Splits off a last turn of an scf.for that has no room for a whole step, and returns its loop. */
PlOp *pl_scf_for_peel_last(PlOp *loop);
/** Splits off the first turn, and returns its loop. */
PlOp *pl_scf_for_peel_first(PlOp *loop);
/** Moves sums and products that are all that uses the induction variable into the bounds. */
bool pl_scf_for_fold_range(PlOp *loop);
/** Returns the scf.while that replaces the loop. */
PlOp *pl_scf_for_to_while(PlOp *loop);
/** Replaces an scf.parallel or scf.forall by a nest of scf.for. */
bool pl_scf_serialize(PlOp *loop);
bool pl_scf_forall_to_parallel(PlOp *loop);
/** Missing sizes are 1. With `tests_points`, all tiles are whole and each point tests its range. */
bool pl_scf_parallel_tile(PlOp *loop, PlInts sizes, bool tests_points);

PL_END_API
