/* Reading, checking and combining reassociations. */
#include "dialect/reassociation.h"

#include <inttypes.h>

PlGroups pl_reassociation_groups(PlAttr *reassociation)
{
    PlGroups groups = PL_ZEROS(PlGroups, reassociation->items.len);
    uint32_t start = 0;
    PL_EACH (i, groups) {
        groups.data[i] = (PlSpan){start, reassociation->items.data[i]->items.len};
        start += groups.data[i].len;
    }
    return groups;
}

PlAttr *pl_reassociation_attr(PlContext *ctx, PlGroups groups)
{
    PlAttrs items = {0};
    PL_EACH (i, groups) {
        PlAttrs dims = {0};
        PL_EACH (j, groups.data[i])
            PL_PUSH(dims, pl_i64_attr(ctx, groups.data[i].start + j));
        PL_PUSH(items, pl_array_attr(ctx, dims));
    }
    return pl_array_attr(ctx, items);
}

static PlStatus verify_dimension_order(const PlOp *op, PlAttrs groups, uint32_t rank)
{
    uint32_t next = 0;
    PL_EACH (i, groups) {
        PlAttrs dims = groups.data[i]->items;
        if (!dims.len)
            return pl_op_error(op, "group %u of the reassociation is empty", i);
        PL_EACH (j, dims) {
            if (dims.data[j]->value != next)
                return pl_op_error(op, "reassociation has %" PRId64 " where dimension %u is due",
                                   dims.data[j]->value, next);
            if (next++ == rank)
                return pl_op_error(op, "reassociation names dimension %u of a shape of rank %u",
                                   rank, rank);
        }
    }
    if (groups.len && next != rank)
        return pl_op_error(op, "reassociation covers %u of %u dimensions", next, rank);
    return PL_OK;
}

PlStatus pl_verify_reassociation(const PlOp *op, PlAttr *reassociation, PlInts collapsed,
                                 PlInts expanded)
{
    if (reassociation->items.len != collapsed.len)
        return pl_op_error(op, "needs %u reassociation groups, one per collapsed dimension, has %u",
                           collapsed.len, reassociation->items.len);
    PL_TRY(verify_dimension_order(op, reassociation->items, expanded.len));
    /* A tensor may leave it to run time. */
    bool may_be_dynamic = pl_op_dialect(op) == PL_DIALECT_TENSOR;
    for (uint32_t i = 0; i < expanded.len && !collapsed.len; i++)
        if (expanded.data[i] != 1 && !(may_be_dynamic && expanded.data[i] == PL_DYNAMIC))
            return pl_op_error(op, "only dimensions of size 1 can stand for a shape of rank 0");

    PlGroups groups = pl_reassociation_groups(reassociation);
    PL_EACH (i, groups) {
        PlInts sizes = PL_SLICE(expanded, groups.data[i].start, groups.data[i].len);
        bool is_dynamic = pl_count_dynamic(sizes) != 0;
        if (is_dynamic != (collapsed.data[i] == PL_DYNAMIC))
            return pl_op_error(op, "collapsed dimension %u must be %s, as its group is", i,
                               is_dynamic ? "dynamic" : "static");
        if (pl_shape_count(sizes) != collapsed.data[i])
            return pl_op_error(op, "the sizes of group %u do not multiply to %" PRId64, i,
                               collapsed.data[i]);
    }
    return PL_OK;
}

PlInts pl_collapsed_shape(PlInts expanded, PlGroups groups)
{
    PlInts shape = PL_ZEROS(PlInts, groups.len);
    PL_EACH (i, groups) {
        PlInts sizes = PL_SLICE(expanded, groups.data[i].start, groups.data[i].len);
        shape.data[i] = pl_count_dynamic(sizes) ? PL_DYNAMIC : pl_shape_count(sizes);
    }
    return shape;
}

PlGroups pl_groups_compose(PlGroups coarse, PlGroups fine)
{
    PlGroups whole = PL_ZEROS(PlGroups, coarse.len);
    PL_EACH (i, coarse) {
        PlSpan first = fine.data[coarse.data[i].start];
        PlSpan last = fine.data[coarse.data[i].start + coarse.data[i].len - 1];
        whole.data[i] = (PlSpan){first.start, last.start + last.len - first.start};
    }
    return whole;
}

bool pl_groups_factor(PlGroups whole, PlGroups fine, PlGroups *coarse)
{
    *coarse = PL_ZEROS(PlGroups, whole.len);
    uint32_t next = 0;
    PL_EACH (i, whole) {
        uint32_t start = next, covered = 0;
        while (next < fine.len && covered < whole.data[i].len)
            covered += fine.data[next++].len;
        if (covered != whole.data[i].len)
            return false;
        coarse->data[i] = (PlSpan){start, next - start};
    }
    return true;
}
