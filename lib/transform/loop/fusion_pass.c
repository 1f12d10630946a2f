/* --affine-loop-fusion: chooses the loops to fuse, and then shrinks the buffers between them. */
#include "dialect/memref/memref.h"
#include "plumb/loop_rewrites.h"
#include "transform/loop/adjacent.h"
#include "transform/loop/edit.h"
#include "transform/loop/subscript.h"

#include <math.h>

typedef struct Fuser {
    PlAliases *aliases;
    bool fuses_producers, fuses_siblings;
    double tolerance;
    /* The memrefs of the loops that were fused with a producer. */
    PlMap shared;
    bool changed;
} Fuser;

typedef enum Relation { UNRELATED, SIBLING, PRODUCER } Relation;

/* What an earlier loop is to one that reads the memrefs that are the keys of `read`. */
static Relation relation_of(PlAliases *aliases, const PlOp *loop, const PlMap *read)
{
    PL_SCRATCH_SCOPE;
    PlAccesses earlier = {0};
    pl_op_accesses(aliases, loop, &earlier);
    Relation relation = UNRELATED;
    PL_EACH (i, earlier) {
        const PlAccess *access = &earlier.data[i];
        if (access->memref && pl_map_get(read, access->memref))
            relation = PL_MAX(relation, access->effects & PL_WRITES ? PRODUCER : SIBLING);
    }
    return relation;
}

static void fuse_block(Fuser *fuser, PlBlock *block);

/* Returns the loop that stands for `loop` after one fusion, or NULL. Producers go first. */
static PlOp *fuse_with_earlier(Fuser *fuser, PlOp *loop, size_t limit)
{
    PL_SCRATCH_SCOPE;
    PlOps candidates = pl_fusion_candidates(loop, limit), siblings = {0};
    PlAccesses accesses = {0};
    if (candidates.len)
        pl_op_accesses(fuser->aliases, loop, &accesses);
    PL_AUTO_MAP PlMap read = {0};
    PL_EACH (i, accesses)
        if (accesses.data[i].memref && (accesses.data[i].effects & PL_READS))
            pl_map_set(&read, accesses.data[i].memref, loop);
    PlOp *fused = NULL;
    for (uint32_t i = 0; i < candidates.len && !fused; i++) {
        PlOp *earlier = candidates.data[i];
        Relation relation = relation_of(fuser->aliases, earlier, &read);
        if (relation == SIBLING && fuser->fuses_siblings)
            PL_PUSH(siblings, earlier);
        if (relation != PRODUCER || !fuser->fuses_producers)
            continue;
        /* Nests of different depths seldom line up well. */
        if (pl_perfect_band(earlier).len != pl_perfect_band(loop).len &&
            pl_loops_recompute(fuser->aliases, earlier, loop, 0))
            return loop;
        fused = pl_loops_fuse(fuser->aliases, earlier, loop);
        if (!fused && pl_loops_recompute(fuser->aliases, earlier, loop, fuser->tolerance))
            return loop;
    }
    PL_EACH (i, accesses)
        if (fused && accesses.data[i].memref)
            pl_map_set(&fuser->shared, pl_value_key(accesses.data[i].memref), fuser);
    for (uint32_t i = 0; i < siblings.len && !fused; i++)
        fused = pl_loops_fuse(fuser->aliases, siblings.data[i], loop);
    if (fused)
        fuse_block(fuser, pl_op_body(fused, 0));
    return fused;
}

static void fuse_block(Fuser *fuser, PlBlock *block)
{
    PL_EACH_OP (op, block) {
        if (op->kind != PL_AFFINE_FOR || !op->prev)
            continue;
        size_t limit = pl_fusion_limit(op);
        for (PlOp *fused; (fused = fuse_with_earlier(fuser, op, limit));) {
            op = fused;
            fuser->changed = true;
        }
    }
}

static void fuse_inside(Fuser *fuser, PlOp *root)
{
    PL_EACH_REGION (region, root) {
        PL_EACH_BLOCK (block, region) {
            PL_EACH_OP (op, block)
                if (!pl_op_has(op, PL_ISOLATED | PL_GRAPH_REGIONS))
                    fuse_inside(fuser, op);
            fuse_block(fuser, block);
        }
    }
}

static void place_in_fast_memory(const PlPassRun *run, PlValue *buffer)
{
    PlType *type = buffer->type;
    int64_t bytes =
        pl_size_mul(pl_shape_count(type->shape), (int64_t)pl_element_bytes(type->element));
    if (bytes == PL_DYNAMIC || !pl_pass_has(run, "fast-mem-space") ||
        (bytes - 1) / 1024 >= pl_pass_int(run, "local-buf-threshold"))
        return;
    PlAttr *space = pl_i64_attr(type->ctx, pl_pass_int(run, "fast-mem-space"));
    pl_value_set_type(buffer, pl_memref_type(type->shape, type->element, NULL, space));
}

static PlPassResult fuse_in(const void *data, PlOp *function, PlAliases *aliases)
{
    const PlPassRun *run = data;
    const char *mode = pl_pass_string(run, "mode");
    Fuser fuser = {aliases, strcmp(mode, "sibling") != 0, strcmp(mode, "producer") != 0,
                   pl_pass_bool(run, "maximal") ? INFINITY
                                                : pl_pass_float(run, "compute-tolerance")};
    fuse_inside(&fuser, function);
    if (!fuser.changed)
        return PL_UNCHANGED;
    PlOps allocs = pl_ops_of_kind(function, PL_MEMREF_ALLOC);
    PL_EXTEND(allocs, pl_ops_of_kind(function, PL_MEMREF_ALLOCA));
    PL_EACH (i, allocs) {
        PlValue *buffer = pl_op_result(allocs.data[i], 0);
        if (pl_map_get(&fuser.shared, pl_value_key(buffer)) &&
            (buffer = pl_buffer_contract(buffer)))
            place_in_fast_memory(run, buffer);
    }
    pl_map_free(&fuser.shared);
    return PL_CHANGED;
}

static PlPassResult run_fusion(const PlPassRun *run, PlOps functions)
{
    return pl_transform_functions(functions, fuse_in, run);
}

const PlPassDef pl_affine_loop_fusion_pass = {
    .name = "affine-loop-fusion",
    .summary = "Fuse loops that share memory, and shrink the buffers between them.",
    .anchor = "func.func",
    .options =
        (const PlPassOption[]){
            {"mode", PL_OPTION_STRING, "greedy",
             "Fuse a loop with those that write what it reads, that read it too, or both.",
             "greedy|producer|sibling"},
            {"compute-tolerance", PL_OPTION_FLOAT, "0.3",
             "The fraction of work that recomputing a producer may add."},
            {"maximal", PL_OPTION_BOOL, NULL, "Recompute a producer whatever that costs."},
            {"fast-mem-space", PL_OPTION_INT, NULL, "The memory space for small private buffers."},
            {"local-buf-threshold", PL_OPTION_INT, NULL, "The KiB up to which a buffer is small."},
            {0},
        },
    .run_all = run_fusion,
};
