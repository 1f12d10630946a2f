/* Walking and remapping the attributes that are nested in an op's own. */
#include "plumb/symbol.h"

static bool is_container(PlAttr *attr)
{
    return attr->items.len && (attr->kind == PL_ATTR_ARRAY || attr->kind == PL_ATTR_DICT ||
                               attr->kind == PL_ATTR_DIALECT || attr->kind == PL_ATTR_DISTINCT);
}

typedef struct Walk {
    void (*visit)(void *data, const PlOp *user, PlAttr *reference);
    void *data;
    const PlOp *op;
    /* For each container, the last op on which it was met, or itself if it holds no reference.
     * Aliases can make a short text repeat one exponentially often. */
    PlMap met;
} Walk;

/* Returns whether there is any reference in it. */
static bool walk_attr(Walk *walk, PlAttr *attr)
{
    if (pl_attr_is(attr, PL_ATTR_SYMBOL)) {
        walk->visit(walk->data, walk->op, attr);
        return true;
    }
    if (!attr || !is_container(attr))
        return false;
    const void *met = pl_map_get(&walk->met, attr);
    if (met == attr || met == walk->op)
        return met != attr;
    bool has_any = false;
    PL_EACH (i, attr->items)
        has_any |= walk_attr(walk, attr->items.data[i]);
    pl_map_set(&walk->met, attr, has_any ? (const void *)walk->op : attr);
    return has_any;
}

void pl_walk_symbol_references(const PlOp *root, bool enters_tables,
                               void (*visit)(void *data, const PlOp *user, PlAttr *reference),
                               void *data)
{
    Walk walk = {visit, data, root};
    while (walk.op) {
        const PlOp *op = walk.op;
        for (uint32_t i = 0; i < op->num_props; i++)
            walk_attr(&walk, pl_op_props(op)[i]);
        walk_attr(&walk, op->attrs);
        bool enters = enters_tables || op == root || !pl_op_has(op, PL_SYMBOL_TABLE);
        walk.op = enters ? pl_op_next_nested(op, root) : pl_op_next_outside(op, root);
    }
    pl_map_free(&walk.met);
}

typedef struct Remapper {
    PlAttrRemap *remap;
    void *data;
    const PlOp *op;
    /* What became of each container that is inside another. */
    PlMap done;
} Remapper;

static PlAttr *remap_attr(Remapper *remapper, PlAttr *attr);

static PlAttr *remap_items(Remapper *remapper, PlAttr *attr)
{
    PL_SCRATCH_SCOPE;
    struct PlAttrStorage fields = *attr;
    fields.items = PL_ZEROS(PlAttrs, attr->items.len);
    PL_EACH (i, attr->items) {
        PlAttr *item = attr->items.data[i];
        bool may_repeat = item && is_container(item);
        PlAttr *known = may_repeat ? pl_map_get(&remapper->done, item) : NULL;
        fields.items.data[i] = known ?: remap_attr(remapper, item);
        if (may_repeat)
            pl_map_set(&remapper->done, item, fields.items.data[i]);
    }
    return PL_LIST_EQ(fields.items, attr->items) ? attr : pl_attr_get(attr->ctx, &fields);
}

static PlAttr *remap_attr(Remapper *remapper, PlAttr *attr)
{
    if (!attr)
        return NULL;
    PlAttr *given = remapper->remap(remapper->data, remapper->op, attr);
    return given ?: is_container(attr) ? remap_items(remapper, attr) : attr;
}

bool pl_op_remap_attrs(PlOp *op, PlAttrRemap *remap, void *data)
{
    Remapper remapper = {remap, data, op};
    PlAttr *attrs = op->attrs ? remap_items(&remapper, op->attrs) : NULL;
    bool changed = attrs != op->attrs;
    op->attrs = attrs;
    for (uint32_t i = 0; i < op->num_props; i++) {
        PlAttr *prop = remap_attr(&remapper, pl_op_props(op)[i]);
        changed |= prop != pl_op_props(op)[i];
        pl_op_props(op)[i] = prop;
    }
    pl_map_free(&remapper.done);
    return changed;
}

bool pl_remap_attrs(PlOp *root, PlAttrRemap *remap, void *data)
{
    bool changed = false;
    for (PlOp *op = root; op; op = pl_op_next_nested(op, root))
        changed |= pl_op_remap_attrs(op, remap, data);
    return changed;
}
