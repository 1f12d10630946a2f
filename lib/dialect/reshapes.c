/* Building the ops that expand and collapse shapes, and their canonical forms. Each pattern
 * shortens a chain of them or moves a cast from the source to the result, so they terminate. */
#include "dialect/shaped.h"

PlGroups pl_op_groups(const PlOp *reshape)
{
    return pl_reassociation_groups(pl_op_props(reshape)[0]);
}

PlMixedList pl_op_output_shape(const PlOp *expand)
{
    return pl_mixed_list(pl_op_props(expand)[1]->ints, pl_op_group(expand, "output_shape"));
}

PlValue *pl_build_collapse(PlBuilder *builder, const PlShapedFamily *family, PlValue *source,
                           PlGroups groups)
{
    PlType *type = family->collapsed_type(source->type, groups);
    if (!type)
        return NULL;
    return PL_BUILD_VALUE(builder, family->collapse, .operands = PL_VALUES(source),
                          .results = PL_TYPES(type),
                          .props = PL_ATTRS(pl_reassociation_attr(type->ctx, groups)));
}

static PlValue *build_expansion_to(PlBuilder *builder, const PlShapedFamily *family,
                                   PlValue *source, PlGroups groups, PlMixedList sizes,
                                   PlType *type)
{
    PlValues operands = PL_VALUES(source);
    PL_EXTEND(operands, pl_mixed_dynamics(sizes));
    return PL_BUILD_VALUE(builder, family->expand, .operands = operands, .results = PL_TYPES(type),
                          .props = PL_ATTRS(pl_reassociation_attr(type->ctx, groups),
                                            pl_i64_array_attr(type->ctx, pl_mixed_statics(sizes))));
}

PlValue *pl_build_expansion(PlBuilder *builder, const PlShapedFamily *family, PlValue *source,
                            PlGroups groups, PlMixedList sizes)
{
    return build_expansion_to(builder, family, source, groups, sizes,
                              family->expanded_type(source->type, groups, pl_mixed_statics(sizes)));
}

static bool can_stand_for(PlType *type, const PlOp *op)
{
    return type && pl_op_family(op)->can_cast(type, pl_op_result_type(op, 0));
}

/* Replaces `op` by a collapse of `source`, if that is valid. */
static bool collapse_instead(PlRewriter *rw, PlOp *op, PlValue *source, PlGroups groups)
{
    const PlShapedFamily *family = pl_op_family(op);
    return can_stand_for(family->collapsed_type(source->type, groups), op) &&
           pl_replace_with_cast(rw, family, op,
                                pl_build_collapse(pl_rewriter_builder(rw), family, source, groups));
}

/* The type of an expansion of `source`, if that is valid and can stand for `op`. */
static PlType *expansion_type(const PlOp *op, const PlValue *source, PlGroups groups, PlInts shape)
{
    PL_EACH (i, groups) {
        PlInts part = PL_SLICE(shape, groups.data[i].start, groups.data[i].len);
        if (pl_shape_count(part) != source->type->shape.data[i])
            return NULL;
    }
    PlType *type = pl_op_family(op)->expanded_type(source->type, groups, shape);
    return can_stand_for(type, op) && (groups.len || pl_shape_count(shape) == 1) ? type : NULL;
}

/* Replaces `op` by an expansion of `source`, unless `type` is NULL. */
static bool expand_instead(PlRewriter *rw, PlOp *op, PlValue *source, PlGroups groups,
                           PlMixedList sizes, PlType *type)
{
    const PlShapedFamily *family = pl_op_family(op);
    return type && pl_replace_with_cast(rw, family, op,
                                        build_expansion_to(pl_rewriter_builder(rw), family, source,
                                                           groups, sizes, type));
}

static bool collapse_of_cast(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_uncast(pl_op_family(op), pl_op_operand(op, 0));
    return source != pl_op_operand(op, 0) && pl_op_family(op)->is_strided(source->type) &&
           collapse_instead(rw, op, source, pl_op_groups(op));
}

static bool expansion_of_cast(PlRewriter *rw, PlOp *op)
{
    PlValue *source = pl_uncast(pl_op_family(op), pl_op_operand(op, 0));
    if (source == pl_op_operand(op, 0) || !pl_op_family(op)->is_strided(source->type))
        return false;
    PlGroups groups = pl_op_groups(op);
    PlMixedList sizes = pl_op_output_shape(op);
    pl_mixed_absorb_constants(sizes, 0);
    PlInts shape = pl_mixed_statics(sizes);
    PlType *type = expansion_type(op, source, groups, shape);
    return expand_instead(rw, op, source, groups, sizes, type);
}

/* The op of this kind that yields `op`'s source, if all three are plainly row-major. */
static const PlOp *row_major_producer(const PlOp *op, PlOpKind kind)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), kind);
    return inner && pl_op_family(op)->is_row_major(pl_op_operand_type(inner, 0)) ? inner : NULL;
}

static bool merge_collapses(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = row_major_producer(op, op->kind);
    return inner && collapse_instead(rw, op, pl_op_operand(inner, 0),
                                     pl_groups_compose(pl_op_groups(op), pl_op_groups(inner)));
}

static bool merge_expansions(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = row_major_producer(op, op->kind);
    if (!inner)
        return false;
    PlValue *source = pl_op_operand(inner, 0);
    PlGroups groups = pl_groups_compose(pl_op_groups(inner), pl_op_groups(op));
    PlType *type = expansion_type(op, source, groups, pl_op_result_type(op, 0)->shape);
    return expand_instead(rw, op, source, groups, pl_op_output_shape(op), type);
}

/* One step does, if the groups of one op only join those of the other. */
static bool collapse_of_expansion(PlRewriter *rw, PlOp *op)
{
    const PlOp *expand = row_major_producer(op, pl_op_family(op)->expand);
    if (!expand)
        return false;
    PlValue *source = pl_op_operand(expand, 0);
    PlGroups split = pl_op_groups(expand), joined = pl_op_groups(op), groups;
    if (split.len > joined.len)
        return pl_groups_factor(joined, split, &groups) && collapse_instead(rw, op, source, groups);
    if (!pl_groups_factor(split, joined, &groups))
        return false;
    if (split.len == joined.len)
        return can_stand_for(source->type, op) &&
               pl_replace_with_cast(rw, pl_op_family(op), op, source);
    PlType *type = expansion_type(op, source, groups, pl_op_result_type(op, 0)->shape);
    if (!type)
        return false;

    PlIndexMath math = pl_arith_index_math(pl_rewriter_builder(rw));
    PlMixedList parts = pl_op_output_shape(expand), sizes = {0};
    PL_EACH (i, joined) {
        PlMixedList factors = PL_SLICE(parts, joined.data[i].start, joined.data[i].len);
        PL_PUSH(sizes, pl_mixed_product(&math, factors));
    }
    return expand_instead(rw, op, source, groups, sizes, type);
}

/* Groups `many` so that the groups' products are `few`. Both shapes are static and not empty. */
static bool find_groups(PlInts many, PlInts few, PlGroups *groups)
{
    uint32_t next = 0;
    *groups = PL_ZEROS(PlGroups, few.len);
    PL_EACH (i, few) {
        uint32_t start = next;
        int64_t product = 1;
        while (next < many.len && (next == start || product < few.data[i] || i + 1 == few.len))
            product *= many.data[next++];
        if (next == start || product != few.data[i])
            return false;
        groups->data[i] = (PlSpan){start, next - start};
    }
    return true;
}

static bool expansion_of_collapse(PlRewriter *rw, PlOp *op)
{
    const PlOp *collapse = row_major_producer(op, pl_op_family(op)->collapse);
    if (!collapse)
        return false;
    PlValue *source = pl_op_operand(collapse, 0);
    PlInts from = source->type->shape, to = pl_op_result_type(op, 0)->shape;
    PlGroups groups;
    if (pl_shape_count(from) <= 0 || pl_shape_count(to) <= 0 || from.len == to.len)
        return false;
    if (from.len > to.len)
        return find_groups(from, to, &groups) && collapse_instead(rw, op, source, groups);
    return find_groups(to, from, &groups) &&
           expand_instead(rw, op, source, groups, pl_op_output_shape(op),
                          expansion_type(op, source, groups, to));
}

bool pl_simplify_collapse(PlRewriter *rw, PlOp *op)
{
    return collapse_of_cast(rw, op) || merge_collapses(rw, op) || collapse_of_expansion(rw, op);
}

bool pl_simplify_expansion(PlRewriter *rw, PlOp *op)
{
    return expansion_of_cast(rw, op) || merge_expansions(rw, op) || expansion_of_collapse(rw, op);
}
