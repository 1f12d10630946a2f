/* What linalg's ops must satisfy beyond their signatures. */
#include "dialect/linalg/hooks.h"

#include <inttypes.h>

/* The list `name` holds distinct dimensions of an array of this rank. */
static PlStatus verify_dimensions(const PlOp *op, const char *name, PlInts list, uint32_t rank)
{
    bool *seen = PL_SCRATCH(bool, rank);
    PL_EACH (i, list) {
        int64_t dimension = list.data[i];
        if (dimension < 0 || dimension >= rank)
            return pl_op_error(op, "has %" PRId64 " in '%s', but the rank is %u", dimension, name,
                               rank);
        if (seen[dimension])
            return pl_op_error(op, "has %" PRId64 " twice in '%s'", dimension, name);
        seen[dimension] = true;
    }
    return PL_OK;
}

static PlStatus verify_permutation(const PlOp *op, const char *name, PlInts list, uint32_t rank)
{
    if (list.len != rank)
        return pl_op_error(op, "needs %u entries in '%s', has %u", rank, name, list.len);
    return verify_dimensions(op, name, list, rank);
}

/* The operands from `first_init` on are updated: in place, or as one result each. */
static PlStatus verify_destinations(const PlOp *op, uint32_t first_init)
{
    bool has_tensor = false, has_memref = false;
    for (uint32_t i = 0; i < op->num_operands; i++) {
        PlType *type = pl_op_operand_type(op, i);
        if (pl_type_is_array(type) ? !pl_type_is_ranked(type) : i >= first_init)
            return pl_op_error(op, "operand %u must be a ranked tensor or memref", i);
        has_tensor |= pl_type_is_tensor(type);
        has_memref |= pl_type_is_memref(type);
    }
    if (has_tensor == has_memref && op->num_operands)
        return pl_op_error(op, "must work on either tensors or memrefs");
    uint32_t wanted = has_tensor ? op->num_operands - first_init : 0;
    if (op->num_results != wanted)
        return pl_op_error(op, "needs a result for each tensor in 'outs': %u, not %u", wanted,
                           op->num_results);
    for (uint32_t i = 0; i < wanted; i++)
        if (pl_op_result_type(op, i) != pl_op_operand_type(op, first_init + i))
            return pl_op_error(op, "result %u must have the type of its init, %s", i,
                               pl_type_text(pl_op_operand_type(op, first_init + i)));
    return PL_OK;
}

/* Each form of structured op, as far as pl_structured() relies on it */

static PlStatus verify_listed(const PlOp *op)
{
    PlInts list = pl_op_props(op)[0]->ints;
    if (op->kind == PL_LINALG_TRANSPOSE)
        return verify_permutation(op, "permutation", list, pl_op_operand_type(op, 1)->shape.len);
    if (!op->num_operands)
        return pl_op_error(op, "needs an input");
    bool is_reduce = op->kind == PL_LINALG_REDUCE;
    for (uint32_t i = 1; is_reduce && i < list.len; i++)
        if (list.data[i] <= list.data[i - 1])
            return pl_op_error(op, "needs its 'dimensions' in increasing order");
    return verify_dimensions(op, "dimensions", list, pl_op_operand_type(op, !is_reduce)->shape.len);
}

static PlStatus verify_steps(const PlOp *op, const char *name, uint32_t count)
{
    PlAttr *steps = pl_op_attr(op, name);
    if (steps && (steps->kind != PL_ATTR_DENSE || !pl_type_is_int(steps->type->element, 64) ||
                  steps->type->shape.len != 1 || steps->type->shape.data[0] != count))
        return pl_op_error(op, "'%s' must be a dense list of %u i64", name, count);
    return PL_OK;
}

/* A matmul's own maps may transpose each operand and broadcast the inputs. */
static PlStatus verify_matmul_maps(const PlOp *op, PlAttrs maps)
{
    PlAttrs usual = pl_linalg_recipe_maps(op->info, pl_op_operand_types(op), NULL, NULL);
    PL_EACH (i, maps) {
        PlAttr *map = maps.data[i], *model = usual.data[i];
        bool fits = map->num_dims == model->num_dims && pl_map_is_projected_permutation(map, false);
        const bool *used = pl_system_used_inputs(map), *allowed = pl_system_used_inputs(model);
        for (uint32_t loop = 0; fits && loop < model->num_dims; loop++) {
            bool is_needed = allowed[loop] && (i == 2 || loop == model->num_dims - 1);
            fits = used[loop] ? allowed[loop] : !is_needed;
        }
        if (!fits)
            return pl_op_error(op, "map %u is no transpose or broadcast of the usual one", i);
    }
    return PL_OK;
}

static PlStatus verify_contract_maps(const PlOp *op, PlAttrs maps)
{
    uint32_t num_loops = maps.data[0]->num_dims;
    const bool *used[3];
    PL_EACH (i, maps) {
        if (maps.data[i]->num_dims != num_loops ||
            !pl_map_is_projected_permutation(maps.data[i], false))
            return pl_op_error(op, "map %u must pick distinct loops out of %u", i, num_loops);
        used[i] = pl_system_used_inputs(maps.data[i]);
    }
    bool contracts = false;
    for (uint32_t loop = 0; loop < num_loops; loop++) {
        if (used[0][loop] + used[1][loop] + used[2][loop] < 2)
            return pl_op_error(op, "loop %u must subscript at least two operands", loop);
        contracts |= !used[2][loop];
    }
    return contracts ? PL_OK : pl_op_error(op, "needs a loop to sum over");
}

static PlStatus verify_named(const PlOp *op)
{
    uint32_t arity = pl_linalg_arity(op->info, pl_op_attr(op, "kind"));
    if (pl_linalg_num_inputs(op) != arity || op->num_operands != arity + 1)
        return pl_op_error(op, "needs %u in 'ins' and 1 in 'outs'", arity);
    const PlRecipe *recipe = pl_linalg_recipe(op->info);
    if (pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str("strides"))) {
        PL_TRY(verify_steps(op, "strides", pl_linalg_num_windows(recipe)));
        return verify_steps(op, "dilations", pl_linalg_num_windows(recipe));
    }
    PlAttr *maps = pl_op_attr(op, "indexing_maps");
    if (!maps || !pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str("indexing_maps")))
        return PL_OK;
    if (maps->items.len != op->num_operands)
        return pl_op_error(op, "has %u maps for %u operands", maps->items.len, op->num_operands);
    if (op->kind == PL_LINALG_CONTRACT)
        return verify_contract_maps(op, maps->items);
    return recipe->maps ? verify_matmul_maps(op, maps->items) : PL_OK;
}

/* What all structured ops share */

static PlStatus verify_maps(const PlOp *op, const PlStructured *view)
{
    if (view->maps.len != op->num_operands)
        return pl_op_error(op, "has %u maps for %u operands", view->maps.len, op->num_operands);
    PL_EACH (i, view->maps) {
        PlAttr *map = view->maps.data[i];
        uint32_t rank = pl_linalg_shape(pl_op_operand_type(op, i)).len;
        if (map->num_symbols || map->num_dims != view->iterators.len)
            return pl_op_error(op, "map %u needs %u dimensions, one for each loop, and no symbols",
                               i, view->iterators.len);
        if (map->exprs.len != rank)
            return pl_op_error(op, "operand %u has rank %u, but needs %u", i, rank, map->exprs.len);
    }
    return PL_OK;
}

/* Only the first and the last point of the loops are tried. */
static const char *subscript_fault(PlExpr *subscript, int64_t size, PlInts sizes)
{
    if (subscript->kind == PL_EXPR_DIM) {
        int64_t wanted = sizes.data[subscript->value];
        return size == wanted ? NULL : pl_scratch_format("its loop has %" PRId64 " turns", wanted);
    }
    PlInts point = PL_ZEROS(PlInts, sizes.len);
    for (int end = 0; end < 2 && pl_shape_count(sizes) != 0; end++) {
        int64_t at;
        PL_EACH (loop, point)
            point.data[loop] = end ? sizes.data[loop] - 1 : 0;
        if (pl_expr_evaluate(subscript, point.len, point, &at) && (at < 0 || at >= size))
            return pl_scratch_format("its subscript reaches %" PRId64, at);
    }
    return NULL;
}

const char *pl_structured_size_fault(const PlStructured *view)
{
    const PlExtent *extents = pl_structured_extents(view);
    if (!extents)
        return "has a loop whose size no operand gives";
    PlInts sizes = {0};
    PL_EACH (loop, view->iterators)
        PL_PUSH(sizes, pl_extent_size(extents[loop]));
    for (uint32_t i = 0; i < view->maps.len && !pl_count_dynamic(sizes); i++) {
        PlInts shape = pl_linalg_shape(pl_structured_operand(view, i)->type);
        PL_EACH (d, shape) {
            PlExpr *subscript = view->maps.data[i]->exprs.data[d];
            const char *fault =
                shape.data[d] > 0 ? subscript_fault(subscript, shape.data[d], sizes) : NULL;
            if (fault)
                return pl_scratch_format("operand %u has size %" PRId64 " in dimension %u, but %s",
                                         i, shape.data[d], d, fault);
        }
    }
    return NULL;
}

static PlStatus verify_body(const PlOp *op, const PlBlock *body)
{
    if (body->args.len != op->num_operands)
        return pl_op_error(op, "needs a body with %u arguments, one for each operand",
                           op->num_operands);
    PL_EACH (i, body->args) {
        PlType *element = pl_linalg_element(pl_op_operand_type(op, i));
        if (pl_block_arg(body, i)->type != element)
            return pl_op_error(op, "argument %u of the body must be %s", i, pl_type_text(element));
    }
    if (!pl_op_is(body->last, PL_LINALG_YIELD))
        return pl_op_error(op, "needs a body that ends in 'linalg.yield'");
    return PL_OK;
}

PlStatus pl_linalg_verify_structured(const PlOp *op)
{
    PL_TRY(verify_destinations(op, pl_linalg_num_inputs(op)));
    if (op->kind > PL_LINALG_BROADCAST)
        PL_TRY(verify_named(op));
    else if (op->kind > PL_LINALG_MAP)
        PL_TRY(verify_listed(op));
    PlStructured view = pl_structured(op);
    PL_TRY(verify_maps(op, &view));
    const char *fault = pl_structured_size_fault(&view);
    return fault ? pl_op_error(op, "%s", fault) : verify_body(op, view.body);
}

static PlStatus verify_in_structured(const PlOp *op)
{
    const PlOp *parent = pl_op_parent(op);
    if (!parent || !pl_op_is_structured(parent))
        return pl_op_error(op, "must be directly inside a structured op of linalg");
    return PL_OK;
}

PlStatus pl_linalg_verify_yield(const PlOp *op)
{
    PL_TRY(verify_in_structured(op));
    const PlOp *parent = pl_op_parent(op);
    uint32_t first = pl_linalg_num_inputs(parent), count = parent->num_operands - first;
    if (op->num_operands != count)
        return pl_op_error(op, "yields %u values for %u inits", op->num_operands, count);
    for (uint32_t i = 0; i < count; i++) {
        PlType *element = pl_op_operand_type(parent, first + i)->element;
        if (pl_op_operand_type(op, i) != element)
            return pl_op_error(op, "yields %s for an init of '%s' that holds %s",
                               pl_type_text(pl_op_operand_type(op, i)), pl_op_name(parent),
                               pl_type_text(element));
    }
    return PL_OK;
}

PlStatus pl_linalg_verify_index(const PlOp *op)
{
    PL_TRY(verify_in_structured(op));
    int64_t loop = pl_op_props(op)[0]->value;
    uint32_t count = pl_structured(pl_op_parent(op)).iterators.len;
    if (loop < 0 || loop >= count)
        return pl_op_error(op, "names loop %" PRId64 ", but there are %u", loop, count);
    return PL_OK;
}

/* The other ops */

static PlStatus verify_same_element(const PlOp *op)
{
    if (pl_op_operand_type(op, 0)->element != pl_op_operand_type(op, 1)->element)
        return pl_op_error(op, "needs one element type in its source and its destination");
    return PL_OK;
}

PlStatus pl_linalg_verify_softmax(const PlOp *op)
{
    PlType *input = pl_op_operand_type(op, 0);
    PL_TRY(verify_destinations(op, 1));
    PL_TRY(verify_same_element(op));
    if (!pl_type_is_array(input) || !pl_shapes_compatible(input, pl_op_operand_type(op, 1)))
        return pl_op_error(op, "needs an input of the same shape as its output");
    return verify_dimensions(op, "dimension", PL_INTS(pl_op_props(op)[0]->value), input->shape.len);
}

/* The shape of the plain tensor once it is packed. */
static PlStatus packed_shape(const PlOp *op, const PlRelayout *view, PlInts *shape)
{
    PlInts counts = {0};
    PL_EXTEND(counts, view->plain->type->shape);
    PL_EACH (i, view->tiles) {
        int64_t tile = view->tiles.data[i].constant, *count = &counts.data[view->inner.data[i]];
        if (tile != PL_DYNAMIC && tile < 1)
            return pl_op_error(op, "needs tiles of size 1 or more");
        if (tile == PL_DYNAMIC || *count == PL_DYNAMIC)
            *count = PL_DYNAMIC;
        else if (*count % tile && op->kind == PL_LINALG_PACK && !view->padding)
            return pl_op_error(op, "needs a padding value: %" PRId64 " does not divide %" PRId64,
                               tile, *count);
        else
            *count = *count / tile + (*count % tile != 0);
    }
    PL_EACH (i, view->outer)
        PL_PUSH(*shape, counts.data[view->outer.data[i]]);
    PL_EXTEND(*shape, pl_mixed_statics(view->tiles));
    return PL_OK;
}

PlStatus pl_linalg_verify_relayout(const PlOp *op)
{
    PL_TRY(pl_mixed_verify(op, "inner_tiles", pl_op_attr(op, "static_inner_tiles"),
                           pl_op_attr(op, "inner_dims_pos")->ints.len));
    PlRelayout view = pl_linalg_relayout(op);
    PlType *plain = view.plain->type, *packed = view.packed->type;
    PL_TRY(verify_same_element(op));
    PL_TRY(verify_dimensions(op, "inner_dims_pos", view.inner, plain->shape.len));
    PL_TRY(verify_permutation(op, "outer_dims_perm", view.outer, plain->shape.len));
    if (view.padding && view.padding->type != plain->element)
        return pl_op_error(op, "needs a padding value of type %s", pl_type_text(plain->element));
    PlInts shape = {0};
    PL_TRY(packed_shape(op, &view, &shape));
    PlType *wanted = pl_type_with_shape(packed, shape);
    if (!pl_shapes_compatible(wanted, packed))
        return pl_op_error(op, "needs a packed type like %s, has %s", pl_type_text(wanted),
                           pl_type_text(packed));
    return PL_OK;
}

PlStatus pl_linalg_verify_winograd(const PlOp *op)
{
    uint32_t from = op->kind == PL_LINALG_WINOGRAD_OUTPUT_TRANSFORM ? 6 : 4;
    uint32_t to = op->kind == PL_LINALG_WINOGRAD_INPUT_TRANSFORM ? 6 : 4;
    if (pl_op_operand_type(op, 0)->shape.len != from || pl_op_operand_type(op, 1)->shape.len != to)
        return pl_op_error(op, "takes a tensor of rank %u to one of rank %u", from, to);
    PL_TRY(verify_same_element(op));
    return verify_destinations(op, 1);
}
