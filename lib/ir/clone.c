/* Cloning. All ops are created first and their operands set afterwards, because in a graph of
 * blocks a use may be listed before its definition. The original is only read. */
#include "ir/store.h"
#include "plumb/builder.h"
#include "support/vec.h"

typedef struct Copy {
    const PlOp *original;
    PlOp *copy;
} Copy;

typedef struct Cloner {
    /* The caller's mapping. Without one, the tables by id serve. */
    PlMap *mapping;
    PlValue **values;
    PlBlock **blocks;
    PL_VEC(Copy) copies;
} Cloner;

PlValue *pl_mapped_value(const PlMap *mapping, PlValue *value)
{
    return (mapping ? pl_map_get(mapping, value) : NULL) ?: value;
}

PlValues pl_mapped_values(const PlMap *mapping, PlValues values)
{
    PlValues mapped = PL_ZEROS(PlValues, values.len);
    PL_EACH (i, values)
        mapped.data[i] = pl_mapped_value(mapping, values.data[i]);
    return mapped;
}

static void map_value(Cloner *cloner, const PlValue *from, PlValue *to)
{
    if (cloner->mapping)
        pl_map_set(cloner->mapping, from, to);
    else
        cloner->values[from->id] = to;
}

static void link_copies(Cloner *cloner)
{
    for (size_t i = 0; i < cloner->copies.len; i++) {
        const PlOp *op = cloner->copies.items[i].original;
        PlOp *copy = cloner->copies.items[i].copy;
        for (uint32_t j = 0; j < op->num_operands; j++) {
            PlValue *value = pl_op_operand(op, j);
            pl_op_set_operand(copy, j,
                              cloner->mapping ? pl_mapped_value(cloner->mapping, value)
                                              : cloner->values[value->id]);
        }
        for (uint32_t j = 0; j < op->num_successors; j++) {
            PlBlock *block = pl_op_successor(op, j);
            PlBlock *mapped =
                cloner->mapping ? pl_map_get(cloner->mapping, block) : cloner->blocks[block->id];
            pl_op_set_successor(copy, j, mapped ?: block);
        }
    }
    pl_vec_free(&cloner->copies);
}

static PlOp *copy_op(Cloner *cloner, const PlOp *op, PlStore *store);

static void copy_blocks(Cloner *cloner, const PlRegion *from, PlRegion *to, PlBlock *before,
                        bool drops_mapped_args)
{
    /* Kept apart until the end, since `to` may be `from` or lie inside it. */
    PlRegion copies = {.store = to->store};
    PL_EACH_BLOCK (block, from) {
        PlBlock *copy = pl_region_add_block(&copies, (PlTypes){0}, (PlLoc){0});
        if (cloner->mapping)
            pl_map_set(cloner->mapping, block, copy);
        else
            cloner->blocks[block->id] = copy;
        PL_EACH (i, block->args) {
            const PlValue *arg = block->args.data[i];
            if (!(drops_mapped_args && block == from->first && pl_map_get(cloner->mapping, arg)))
                map_value(cloner, arg, pl_block_add_arg(copy, arg->type, pl_value_loc(arg)));
        }
        PL_EACH_OP (op, block)
            pl_op_move(copy_op(cloner, op, to->store), copy, NULL);
    }
    pl_region_splice(&copies, to, before);
}

/* For regions that use no outside value. */
static void copy_isolated(const PlRegion *from, PlRegion *to, PlBlock *before)
{
    if (!from->first)
        return;
    PL_SCRATCH_SCOPE;
    PlIdLimits limits = from->store->limits;
    Cloner cloner = {.values = PL_SCRATCH(PlValue *, limits.values),
                     .blocks = PL_SCRATCH(PlBlock *, limits.blocks)};
    copy_blocks(&cloner, from, to, before, false);
    link_copies(&cloner);
}

static PlOp *copy_op(Cloner *cloner, const PlOp *op, PlStore *store)
{
    PlOp *copy = pl_op_allocate(store, op->info, op->num_operands, op->num_results, op->num_regions,
                                op->num_successors);
    copy->loc = op->loc;
    copy->attrs = op->attrs;
    for (uint32_t i = 0; i < op->num_props; i++)
        pl_op_props(copy)[i] = pl_op_props(op)[i];
    for (uint32_t i = 0; i < op->num_results; i++) {
        pl_op_result(copy, i)->type = pl_op_result_type(op, i);
        map_value(cloner, pl_op_result(op, i), pl_op_result(copy, i));
    }
    if (op->num_operands || op->num_successors)
        PL_VEC_PUSH(cloner->copies, (Copy){op, copy});

    PlStore *own = op->num_regions && pl_op_has(op, PL_ISOLATED) ? pl_store_create(store) : NULL;
    for (uint32_t i = 0; i < op->num_regions; i++) {
        PlRegion *region = pl_op_region(copy, i);
        if (own) {
            region->store = own;
            copy_isolated(pl_op_region(op, i), region, NULL);
        } else {
            copy_blocks(cloner, pl_op_region(op, i), region, NULL, false);
        }
    }
    return copy;
}

PlOp *pl_build_clone(PlBuilder *builder, const PlOp *op, PlMap *mapping)
{
    PL_AUTO_MAP PlMap local = {0};
    Cloner cloner = {.mapping = mapping ?: &local};
    PlOp *copy = copy_op(&cloner, op, builder->block->store);
    link_copies(&cloner);
    return pl_builder_insert(builder, copy);
}

void pl_region_clone(const PlRegion *from, PlRegion *to, PlBlock *before, PlMap *mapping)
{
    if (!mapping && from->op && pl_op_has(from->op, PL_ISOLATED)) {
        copy_isolated(from, to, before);
        return;
    }
    PL_AUTO_MAP PlMap local = {0};
    Cloner cloner = {.mapping = mapping ?: &local};
    copy_blocks(&cloner, from, to, before, true);
    link_copies(&cloner);
}
