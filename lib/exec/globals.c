/* The globals of a sanitized program, as arrays. */
#include "exec/globals.h"

#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "exec/numbers.h"

PlType *pl_mutable_global_type(const PlOp *global)
{
    bool is_memref = pl_op_is(global, PL_MEMREF_GLOBAL);
    if ((!is_memref && !pl_op_is(global, PL_LLVM_MLIR_GLOBAL)) || pl_op_attr(global, "constant"))
        return NULL;
    PlType *type = pl_op_attr(global, is_memref ? "type" : "global_type")->type;
    PlInts shape = {0};
    for (; type->def == &pl_llvm_array_def; type = type->element)
        PL_PUSH(shape, type->shape.data[0]);
    if (!pl_array_can_hold(type) || type->layout)
        return NULL;
    return is_memref ? type : pl_memref_type(shape, type, NULL, NULL);
}

bool pl_jit_view_global(const PlJit *jit, PlStr name, PlType *type, PlArray *view)
{
    size_t bytes;
    pl_array_default_layout(type, type->shape, view);
    view->data = pl_jit_global(jit, name, &bytes);
    return view->data && bytes >= pl_shape_count(type->shape) * pl_element_bytes(type->element);
}
