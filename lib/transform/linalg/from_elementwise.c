/* --convert-elementwise-to-linalg: arithmetic on tensors as linalg.generic, which can fuse. */
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"
#include "dialect/tensor/tensor.h"
#include "plumb/affine.h"
#include "transform/linalg/each_op.h"

/* The first tensor that an elementwise op takes, if all that it takes are plain and ranked. */
static PlValue *model_operand(const PlOp *op)
{
    PlValue *model = NULL;
    for (uint32_t i = op->num_operands; i-- > 0;) {
        PlType *type = pl_op_operand_type(op, i);
        if (pl_type_is_shaped(type) && (type->kind != PL_TYPE_TENSOR || type->layout))
            return NULL;
        if (pl_type_is_shaped(type))
            model = pl_op_operand(op, i);
    }
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_op_result_type(op, i)->kind != PL_TYPE_TENSOR)
            return NULL;
    return op->num_results && !op->num_regions ? model : NULL;
}

static bool convert(const void *data, PlOp *op)
{
    PlValue *model = pl_op_has(op, PL_ELEMENTWISE) ? model_operand(op) : NULL;
    if (!model)
        return false;
    PlBuilder builder = pl_builder_before(op);
    PlMixedList sizes = pl_build_sizes(&builder, &pl_tensor_family, model);
    PlStructured view = {.inputs = pl_op_operands(op), .iterators = PL_ZEROS(PlInts, sizes.len)};
    PL_EACH (i, view.inputs) {
        uint32_t rank = view.inputs.data[i]->type->shape.len;
        PL_PUSH(view.maps, pl_minor_identity_map(builder.ctx, sizes.len, rank));
    }
    PlOpSpec scalar = pl_op_spec(op);
    scalar.results = (PlTypes){0};
    for (uint32_t i = 0; i < op->num_results; i++) {
        PL_PUSH(view.inits, pl_build_empty_of(&builder, pl_op_result_type(op, i), sizes));
        PL_PUSH(view.maps, pl_identity_map(builder.ctx, sizes.len));
        PL_PUSH(scalar.results, pl_op_result_type(op, i)->element);
    }

    PlOp *generic = pl_build_generic(&builder, &view);
    PlBuilder body = pl_builder_inside(&builder, generic, 0);
    scalar.operands = PL_SLICE(body.block->args, 0, op->num_operands);
    PlValues yielded = pl_op_results(pl_build(&body, &scalar));
    PL_BUILD(&body, PL_LINALG_YIELD, .operands = yielded);
    pl_op_replace(op, pl_op_results(generic));
    return true;
}

static PlPassResult run_convert(const PlPassRun *run, PlOp *root)
{
    return pl_rewrite_each_op(root, convert, NULL);
}

const PlPassDef pl_convert_elementwise_to_linalg_pass = {
    .name = "convert-elementwise-to-linalg",
    .summary = "Turn each elementwise op on ranked tensors into a linalg.generic.",
    .run = run_convert,
};
