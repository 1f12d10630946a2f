/* What --canonicalize does to linalg's ops. Each pattern leaves fewer ops or casts in a chain. */
#include "dialect/linalg/hooks.h"
#include "dialect/tensor/tensor.h"

/* The operand whose elements init `result` is set to, if that is all that the op does; else -1. */
static int64_t copied_operand(const PlStructured *view, uint32_t result)
{
    const PlValue *yielded = pl_op_operand(view->body->last, result);
    bool is_argument = yielded->is_argument && pl_value_block(yielded) == view->body;
    return is_argument && view->body->first == view->body->last ? (int64_t)yielded->index : -1;
}

/* A copy of a memref to itself goes, and a copy of a tensor is that tensor. */
static bool skip_identity(PlRewriter *rw, PlOp *op, const PlStructured *view)
{
    PlValues sources = {0};
    PL_EACH (i, view->inits) {
        int64_t from = copied_operand(view, i);
        if (from < 0 || !pl_structured_in_step(view, (uint32_t)from, view->inputs.len + i))
            return false;
        PlValue *source = pl_op_operand(op, (uint32_t)from), *init = view->inits.data[i];
        if (op->num_results ? source->type != init->type : source != init)
            return false;
        PL_PUSH(sources, source);
    }
    if (!sources.len)
        return false;
    pl_rewriter_replace(rw, op, PL_SLICE(sources, 0, op->num_results));
    return true;
}

static bool skip_empty_loops(PlRewriter *rw, PlOp *op, const PlStructured *view)
{
    const PlExtent *extents = pl_structured_extents(view);
    PL_EACH (loop, view->iterators) {
        if (pl_extent_size(extents[loop]) == 0) {
            pl_rewriter_replace(rw, op, PL_SLICE(view->inits, 0, op->num_results));
            return true;
        }
    }
    return false;
}

/* Operands that are casts from more static types are used as they were. */
static bool bypass_casts(PlRewriter *rw, PlOp *op, const PlStructured *view)
{
    PlValues operands = pl_op_operands(op);
    bool changed = false;
    PL_EACH (i, operands) {
        PlValue *operand = operands.data[i];
        operands.data[i] = pl_uncast(
            pl_type_is_tensor(operand->type) ? &pl_tensor_family : &pl_memref_family, operand);
        changed |= operands.data[i] != operand;
    }
    PlStructured sharper = *view;
    sharper.inputs = PL_SLICE(operands, 0, view->inputs.len);
    sharper.inits = PL_SLICE(operands, view->inputs.len, view->inits.len);
    if (!changed || pl_structured_size_fault(&sharper))
        return false;
    PlBuilder *builder = pl_rewriter_builder(rw);
    PlValues results = pl_op_results(pl_build_structured_like(builder, op, operands));
    PL_EACH (i, results)
        results.data[i] = pl_build_tensor_cast(builder, results.data[i], pl_op_result_type(op, i));
    pl_rewriter_replace(rw, op, results);
    return true;
}

static bool simplify_structured(PlRewriter *rw, PlOp *op)
{
    if (!pl_op_is_structured(op))
        return false;
    PlStructured view = pl_structured(op);
    return skip_empty_loops(rw, op, &view) || skip_identity(rw, op, &view) ||
           bypass_casts(rw, op, &view);
}

static bool merge_transposes(PlRewriter *rw, PlOp *op)
{
    const PlOp *inner = pl_value_def_if(pl_op_operand(op, 0), PL_LINALG_TRANSPOSE);
    if (!inner || !pl_type_has_static_shape(pl_op_operand_type(op, 0)))
        return false;
    PlInts first = pl_op_props(inner)[0]->ints, second = pl_op_props(op)[0]->ints, both = {0};
    PL_EACH (i, second)
        PL_PUSH(both, first.data[second.data[i]]);
    pl_rewriter_set_operand(rw, op, 0, pl_op_operand(inner, 0));
    pl_op_props(op)[0] = pl_i64_array_attr(pl_op_context(op), both);
    return true;
}

/* The number that a linalg.fill has put everywhere in `tensor`, or NULL. */
static PlValue *filling_of(const PlValue *tensor)
{
    const PlOp *fill = pl_value_def_if(tensor, PL_LINALG_FILL);
    return fill && pl_op_operand_type(fill, 0) == tensor->type->element ? pl_op_operand(fill, 0)
                                                                        : NULL;
}

static bool extract_from_fill(PlRewriter *rw, PlOp *op)
{
    PlValue *number = filling_of(pl_op_operand(op, 0));
    return number && pl_rewriter_replace_with(rw, op, number);
}

/* Moving the elements of a filled tensor about is a fill of the destination. */
static bool rearranged_fill(PlRewriter *rw, PlOp *op)
{
    PlValue *number = filling_of(pl_op_operand(op, 0)), *dest = pl_op_operand(op, 1);
    PlValue *padding = pl_op_named_operand(op, "padding_value");
    if (!number || number->type != dest->type->element || (padding && padding != number))
        return false;
    PlBuilder body = *pl_rewriter_builder(rw);
    PlOp *fill = PL_BUILD(&body, PL_LINALG_FILL, .operands = PL_VALUES(number, dest),
                          .segments = PL_INTS(1, 1), .results = PL_TYPES(dest->type));
    pl_builder_set_end(&body, pl_region_add_block(pl_op_region(fill, 0),
                                                  PL_TYPES(number->type, number->type), op->loc));
    pl_linalg_build_body(&body, fill->info, NULL, NULL);
    return pl_rewriter_replace_with(rw, op, pl_op_result(fill, 0));
}

/* The tensor of which `tensor` is an update, and so has the shape; or NULL. */
static PlValue *updated_tensor(const PlValue *tensor)
{
    const PlOp *def = pl_value_def(tensor);
    if (def && pl_op_is_structured(def))
        return pl_op_operand(def, pl_linalg_num_inputs(def) + tensor->index);
    bool is_update = pl_op_is(def, PL_TENSOR_INSERT) || pl_op_is(def, PL_TENSOR_INSERT_SLICE) ||
                     (def && pl_op_dialect(def) == PL_DIALECT_LINALG);
    return is_update ? pl_op_operand(def, 1) : NULL;
}

/* Asks the start of a chain of updates, if that is near: each of its tensors may be asked. */
static bool dim_of_update(PlRewriter *rw, PlOp *op)
{
    enum { MAX_TRACED = 256 };
    PlValue *tensor = pl_op_operand(op, 0);
    for (int steps = 0; steps <= MAX_TRACED; steps++) {
        PlValue *earlier = updated_tensor(tensor);
        if (!earlier)
            return pl_rewriter_change_operand(rw, op, 0, tensor);
        tensor = earlier;
    }
    return false;
}

/* unpack(pack(x)) is x, and so is the reverse if no padding is lost between. */
static bool undo_relayout(PlRewriter *rw, PlOp *op)
{
    bool is_pack = op->kind == PL_LINALG_PACK;
    const PlOp *inner =
        pl_value_def_if(pl_op_operand(op, 0), is_pack ? PL_LINALG_UNPACK : PL_LINALG_PACK);
    PlType *type = pl_op_result_type(op, 0);
    if (!inner || pl_op_operand_type(inner, 0) != type)
        return false;
    PlRelayout a = pl_linalg_relayout(inner), b = pl_linalg_relayout(op);
    if (!PL_LIST_EQ(a.outer, b.outer) || !PL_LIST_EQ(a.inner, b.inner) || b.padding ||
        (!is_pack && !pl_type_has_static_shape(type)))
        return false;
    PL_EACH (i, a.tiles)
        if (!pl_mixed_equal(a.tiles.data[i], b.tiles.data[i]))
            return false;
    return pl_rewriter_replace_with(rw, op, pl_op_operand(inner, 0));
}

static const PlPattern patterns[] = {
#define PL_OP(ID, ...) {"simplify-structured", PL_##ID, 0, simplify_structured},
#include "dialect/linalg/ops.def"
#undef PL_OP
    {"merge-transposes", PL_LINALG_TRANSPOSE, 0, merge_transposes},
    {"extract-from-fill", PL_TENSOR_EXTRACT, 0, extract_from_fill},
    {"transpose-of-fill", PL_LINALG_TRANSPOSE, 0, rearranged_fill},
    {"broadcast-of-fill", PL_LINALG_BROADCAST, 0, rearranged_fill},
    {"copy-of-fill", PL_LINALG_COPY, 0, rearranged_fill},
    {"pack-of-fill", PL_LINALG_PACK, 0, rearranged_fill},
    {"unpack-of-fill", PL_LINALG_UNPACK, 0, rearranged_fill},
    {"dim-of-update", PL_TENSOR_DIM, 0, dim_of_update},
    {"pack-of-unpack", PL_LINALG_PACK, 0, undo_relayout},
    {"unpack-of-pack", PL_LINALG_UNPACK, 0, undo_relayout},
};

const PlPatternSet pl_linalg_patterns = PL_PATTERN_SET(patterns);
