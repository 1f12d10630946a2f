/* The one view of structured ops, and building them. */
#include "dialect/linalg/hooks.h"
#include "dialect/shaped.h"
#include "support/lists.h"

uint32_t pl_linalg_num_inputs(const PlOp *op)
{
    return pl_op_field_span(op, &op->info->fields[PL_FIELD_OPERAND].data[0]).len;
}

uint32_t pl_linalg_num_windows(const PlRecipe *recipe)
{
    uint32_t count = 0;
    for (const char *at = recipe->maps; at && *at; at++)
        count += *at == '(';
    return count;
}

static PlExpr *loop_named(PlContext *ctx, const PlRecipe *recipe, char letter)
{
    return pl_expr_dim(ctx, (uint32_t)(strchr(recipe->loops, letter) - recipe->loops));
}

static PlExpr *scaled(PlExpr *loop, PlAttr *steps, uint32_t window)
{
    return steps ? pl_expr_binary_int(PL_EXPR_MUL, loop, pl_dense_element(steps, window)->value)
                 : loop;
}

static PlAttrs spelt_maps(PlContext *ctx, const PlRecipe *recipe, PlAttr *strides,
                          PlAttr *dilations)
{
    PlAttrs maps = {0};
    PlExprs subscripts = {0};
    uint32_t window = 0;
    for (const char *at = recipe->maps;; at++) {
        if (*at == '(') {
            PL_PUSH(subscripts,
                    pl_expr_add(scaled(loop_named(ctx, recipe, at[1]), strides, window),
                                scaled(loop_named(ctx, recipe, at[2]), dilations, window)));
            window++;
            at = strchr(at, ')');
        } else if (*at && *at != ',') {
            PL_PUSH(subscripts, loop_named(ctx, recipe, *at));
        } else {
            PL_PUSH(maps, pl_map_attr(ctx, (uint32_t)strlen(recipe->loops), 0, subscripts));
            subscripts.len = 0;
            if (!*at)
                return maps;
        }
    }
}

/* The identity for an array and no subscripts for a scalar, over the loops of `like`. */
static PlAttrs identity_maps(PlContext *ctx, PlTypes operands, PlType *like)
{
    uint32_t rank = pl_linalg_shape(like).len;
    PlAttrs maps = {0};
    PL_EACH (i, operands)
        PL_PUSH(maps,
                pl_minor_identity_map(ctx, rank, pl_linalg_shape(operands.data[i]).len ? rank : 0));
    return maps;
}

PlAttrs pl_linalg_recipe_maps(const PlOpInfo *info, PlTypes operands, PlAttr *strides,
                              PlAttr *dilations)
{
    const PlRecipe *recipe = pl_linalg_recipe(info);
    return recipe && recipe->maps
               ? spelt_maps(info->ctx, recipe, strides, dilations)
               : identity_maps(info->ctx, operands, operands.data[operands.len - 1]);
}

/* The loops in order, but for the distinct ones in `dropped`. */
static PlAttr *map_without(PlContext *ctx, uint32_t num_loops, PlInts dropped)
{
    bool *is_dropped = PL_SCRATCH(bool, num_loops);
    PL_EACH (i, dropped)
        is_dropped[dropped.data[i]] = true;
    return pl_projection_map(ctx, num_loops, PL_WITHOUT(pl_iota(0, num_loops), is_dropped));
}

/* The maps of a reduce, transpose or broadcast, which follow from its list of dimensions. */
static PlAttrs listed_maps(const PlOp *op, uint32_t num_inputs)
{
    PlContext *ctx = pl_op_context(op);
    PlInts list = pl_op_props(op)[0]->ints;
    bool inputs_are_whole = op->kind == PL_LINALG_REDUCE;
    uint32_t rank = pl_op_operand_type(op, inputs_are_whole ? 0 : 1)->shape.len;
    PlAttr *whole = pl_identity_map(ctx, rank);
    PlAttr *other = op->kind == PL_LINALG_TRANSPOSE
                        ? pl_map_inverse(pl_projection_map(ctx, rank, list), false)
                        : map_without(ctx, rank, list);
    PlAttrs maps = {0};
    for (uint32_t i = 0; i < op->num_operands; i++)
        PL_PUSH(maps, (i < num_inputs) == inputs_are_whole ? whole : other);
    return maps;
}

static PlAttrs maps_of(const PlOp *op, uint32_t num_inputs)
{
    if (op->kind >= PL_LINALG_REDUCE && op->kind <= PL_LINALG_BROADCAST)
        return listed_maps(op, num_inputs);
    const PlField *stated = pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str("indexing_maps"));
    if (stated && pl_op_props(op)[stated->index])
        return pl_op_props(op)[stated->index]->items;
    bool has_steps = pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str("strides"));
    return pl_linalg_recipe_maps(op->info, pl_op_operand_types(op),
                                 has_steps ? pl_op_attr(op, "strides") : NULL,
                                 has_steps ? pl_op_attr(op, "dilations") : NULL);
}

PlInts pl_linalg_iterators_for(PlAttr *init_map)
{
    PlInts iterators = PL_ZEROS(PlInts, init_map->num_dims);
    const bool *is_kept = pl_system_used_inputs(init_map);
    PL_EACH (loop, iterators)
        iterators.data[loop] = is_kept[loop] ? PL_PARALLEL : PL_REDUCTION;
    return iterators;
}

static PlInts iterators_of(const PlOp *op, PlAttrs maps)
{
    if (op->kind != PL_LINALG_GENERIC)
        return pl_linalg_iterators_for(maps.data[maps.len - 1]);
    PlAttrs stated = pl_op_attr(op, "iterator_types")->items;
    PlInts iterators = PL_ZEROS(PlInts, stated.len);
    PL_EACH (i, stated)
        iterators.data[i] = stated.data[i]->value;
    return iterators;
}

PlStructured pl_structured(const PlOp *op)
{
    PlValues operands = pl_op_operands(op);
    uint32_t num_inputs = pl_linalg_num_inputs(op);
    PlAttrs maps = maps_of(op, num_inputs);
    return (PlStructured){
        .inputs = PL_SLICE(operands, 0, num_inputs),
        .inits = PL_SLICE(operands, num_inputs, operands.len - num_inputs),
        .maps = PL_SLICE(maps, 0, maps.len),
        .iterators = iterators_of(op, maps),
        .body = pl_op_body(op, 0),
    };
}

bool pl_structured_reads(const PlStructured *view, uint32_t operand)
{
    if (pl_block_arg(view->body, operand)->uses)
        return true;
    if (operand < view->inputs.len)
        return false;
    PlAttr *map = view->maps.data[operand];
    if (!pl_map_is_projected_permutation(map, false))
        return true;
    /* Nothing is written if one of the other loops is empty. */
    const bool *is_subscript = pl_system_used_inputs(map);
    const PlExtent *extents = pl_structured_extents(view);
    PL_EACH (loop, view->iterators)
        if (!is_subscript[loop] && pl_extent_size(extents[loop]) < 1)
            return true;
    return false;
}

bool pl_structured_in_step(const PlStructured *view, uint32_t a, uint32_t b)
{
    return view->maps.data[a] == view->maps.data[b] && pl_map_is_permutation(view->maps.data[a]);
}

PlExtent *pl_structured_extents(const PlStructured *view)
{
    PlExtent *extents = PL_SCRATCH(PlExtent, view->iterators.len + 1);
    PL_EACH (i, view->maps) {
        PlExprs subscripts = view->maps.data[i]->exprs;
        PL_EACH (d, subscripts) {
            if (subscripts.data[d]->kind != PL_EXPR_DIM)
                continue;
            PlExtent *best = &extents[subscripts.data[d]->value];
            PlExtent here = {pl_structured_operand(view, i), d};
            if (!best->operand ||
                (pl_extent_size(*best) == PL_DYNAMIC && pl_extent_size(here) != PL_DYNAMIC))
                *best = here;
        }
    }
    PL_EACH (loop, view->iterators)
        if (!extents[loop].operand)
            return NULL;
    return extents;
}

PlRelayout pl_linalg_relayout(const PlOp *op)
{
    bool is_pack = op->kind == PL_LINALG_PACK;
    PlAttr *order = pl_op_attr(op, "outer_dims_perm");
    PlRelayout view = {
        .plain = pl_op_operand(op, !is_pack),
        .packed = pl_op_operand(op, is_pack),
        .padding = pl_op_named_operand(op, "padding_value"),
        .outer = order ? order->ints : (PlInts){0},
        .inner = pl_op_attr(op, "inner_dims_pos")->ints,
        .tiles = pl_mixed_list(pl_op_attr(op, "static_inner_tiles")->ints,
                               pl_op_group(op, "inner_tiles")),
    };
    if (!view.outer.len)
        view.outer = pl_iota(0, view.plain->type->shape.len);
    return view;
}

/* Building */

PlMixed pl_build_extent(PlBuilder *builder, PlExtent extent)
{
    bool is_tensor = pl_type_is_tensor(extent.operand->type);
    return pl_build_size(builder, is_tensor ? &pl_tensor_family : &pl_memref_family, extent.operand,
                         extent.dimension);
}

static PlTypes tensor_types(PlValues inits)
{
    PlTypes types = {0};
    PL_EACH (i, inits)
        if (pl_type_is_tensor(inits.data[i]->type))
            PL_PUSH(types, inits.data[i]->type);
    return types;
}

PlOp *pl_build_structured_like(PlBuilder *builder, PlOp *op, PlValues operands)
{
    uint32_t num_inputs = pl_linalg_num_inputs(op);
    PlOpSpec spec = pl_op_spec(op);
    spec.operands = operands;
    spec.results = tensor_types(PL_SLICE(operands, num_inputs, operands.len - num_inputs));
    spec.regions = PL_LITERAL(PlRegions, PlRegion *, pl_op_region(op, 0));
    return pl_build(builder, &spec);
}

PlOp *pl_build_generic(PlBuilder *builder, const PlStructured *view)
{
    PlContext *ctx = builder->ctx;
    PlValues operands = PL_SLICE(view->inputs, 0, view->inputs.len);
    PL_EXTEND(operands, view->inits);
    PlTypes elements = {0};
    PL_EACH (i, operands)
        PL_PUSH(elements, pl_linalg_element(operands.data[i]->type));
    PlAttrs iterators = {0};
    PL_EACH (i, view->iterators)
        PL_PUSH(iterators, pl_enum_attr(ctx, &pl_linalg_iterator_enum, view->iterators.data[i]));

    PlOp *op =
        PL_BUILD(builder, PL_LINALG_GENERIC, .operands = operands,
                 .segments = PL_INTS(view->inputs.len, view->inits.len),
                 .results = tensor_types(view->inits),
                 .props = PL_ATTRS(pl_array_attr(ctx, view->maps), pl_array_attr(ctx, iterators)));
    pl_region_add_block(pl_op_region(op, 0), elements, builder->loc);
    return op;
}

PlValues pl_build_structured_body(PlBuilder *builder, PlBlock *body, PlValues elements,
                                  PlValues indices)
{
    PL_AUTO_MAP PlMap mapping = {0};
    PL_EACH (i, elements)
        if (elements.data[i])
            pl_map_set(&mapping, pl_block_arg(body, i), elements.data[i]);
    for (const PlOp *op = body->first; op != body->last; op = op->next) {
        if (op->kind == PL_LINALG_INDEX)
            pl_map_set(&mapping, pl_op_result(op, 0), indices.data[pl_op_props(op)[0]->value]);
        else
            pl_build_clone(builder, op, &mapping);
    }
    return pl_mapped_values(&mapping, pl_op_operands(body->last));
}

PlValue *pl_build_linalg_index(PlBuilder *builder, int64_t loop)
{
    return PL_BUILD_VALUE(builder, PL_LINALG_INDEX,
                          .props = PL_ATTRS(pl_i64_attr(builder->ctx, loop)));
}
