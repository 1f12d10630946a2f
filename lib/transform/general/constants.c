/* Putting constants in place of the values that an analysis has pinned down. */
#include "dialect/arith/arith.h"
#include "rewrite/prune.h"
#include "transform/general/general.h"

typedef struct Replacer {
    const PlDataflow *flow;
    const PlLattice *lattice;
    /* The latest constant built, by its attribute. */
    PlMap built;
    PlOps replaced;
    bool changed;
} Replacer;

static void replace(Replacer *replacer, PlBuilder *home, PlValue *value)
{
    const void *fact = value->uses ? pl_dataflow_fact(replacer->flow, value) : NULL;
    PlAttr *attr = fact ? replacer->lattice->constant(fact, value->type) : NULL;
    if (!attr)
        return;
    PlOp *def = pl_value_def(value);
    PlValue *constant = pl_map_get(&replacer->built, attr);
    if (!constant || constant->type != value->type || pl_value_block(constant) != home->block) {
        const PlDialectDef *dialect =
            (def ?: pl_block_parent(pl_value_block(value)))->info->dialect;
        home->loc = pl_value_loc(value);
        constant =
            dialect ? pl_build_from_fold(home, dialect, (PlFolded){.constant = attr}, value->type)
                    : NULL;
        constant = constant ?: pl_arith_build_constant(home, attr, value->type);
        if (!constant)
            return;
        pl_map_set(&replacer->built, attr, constant);
    }
    pl_value_replace_uses(value, constant);
    replacer->changed = true;
    if (def && !def->num_regions)
        PL_PUSH(replacer->replaced, def);
}

/* Constants go to `outer`, but an unknown op may be isolated and so keeps its own. */
static void replace_in(Replacer *replacer, PlOp *parent, PlBuilder *outer)
{
    PL_EACH_REGION (region, parent) {
        if (!region->first)
            continue;
        PlBuilder own = {pl_op_context(parent), region->first, region->first->first};
        PlBuilder *home = outer && parent->info->dialect ? outer : &own;
        PL_EACH_BLOCK (block, region) {
            PL_EACH (i, block->args)
                replace(replacer, home, block->args.data[i]);
            PL_EACH_OP (op, block) {
                for (uint32_t i = 0; i < op->num_results && !pl_op_has(op, PL_CONSTANT); i++)
                    replace(replacer, home, pl_op_result(op, i));
                if (op->num_regions && !pl_op_has(op, PL_ISOLATED))
                    replace_in(replacer, op, home);
            }
        }
    }
}

bool pl_replace_constants(PlOp *root, const PlDataflow *flow, const PlLattice *lattice)
{
    Replacer replacer = {flow, lattice};
    replace_in(&replacer, root, NULL);
    pl_map_free(&replacer.built);
    pl_prune(replacer.replaced, pl_op_has_no_regions, NULL);
    return replacer.changed;
}
