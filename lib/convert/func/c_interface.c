/* The `_mlir_ciface_` twins of functions, whose signatures C can spell: a descriptor is passed by
 * pointer, and a struct is returned through a pointer that comes first. */
#include "convert/func/convention.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "plumb/symbol.h"

static bool returns_by_pointer(const PlConvention *convention)
{
    return convention->result && convention->result->def == &pl_llvm_struct_def;
}

static PlType *twin_type(PlConverter *cv, const PlConvention *convention)
{
    PlType *pointer = pl_llvm_ptr_type(cv->ctx, 0), *result = convention->result;
    PlTypes inputs = {0}, sources = convention->source->inputs;
    if (returns_by_pointer(convention)) {
        PL_PUSH(inputs, pointer);
        result = NULL;
    }
    PL_EACH (i, sources)
        PL_PUSH(inputs, pl_type_is_memref(sources.data[i]) ? pointer
                                                           : pl_convert_type(cv, sources.data[i]));
    return pl_llvm_func_type(cv->ctx, result, inputs, false);
}

/* What is said of a memref's elements does not hold for its descriptor. */
static void copy_value_attrs(const PlConvention *convention, PlOp *twin, const PlOp *function)
{
    PlAttrs dicts = {0};
    if (returns_by_pointer(convention))
        PL_PUSH(dicts, NULL);
    else
        pl_op_set_attr(twin, "res_attrs", pl_op_attr(function, "res_attrs"));
    uint32_t at = 0;
    PL_EACH (i, convention->input_counts) {
        bool is_memref = pl_type_is_memref(convention->source->inputs.data[i]);
        PL_PUSH(dicts, is_memref ? NULL : pl_function_arg_attrs(function, at));
        at += (uint32_t)convention->input_counts.data[i];
    }
    pl_op_set_attr(twin, "arg_attrs", pl_function_attr_list(pl_op_context(twin), dicts));
}

/* Gives a declaration its entry block, where the builder then stands. Returns the arguments. */
static PlValues start_body(PlConverter *cv, PlOp *function)
{
    PlType *type = pl_op_function_type(function);
    PlBlock *body = pl_region_add_block(pl_op_region(function, 0), type->inputs, function->loc);
    pl_builder_set_end(cv->builder, body);
    return body->args;
}

static void call_from_twin(PlConverter *cv, const PlConvention *convention, PlOp *twin,
                           const PlOp *function)
{
    PlValues args = start_body(cv, twin), inputs = {0};
    bool has_out = returns_by_pointer(convention);
    PL_EACH (i, convention->source->inputs) {
        PlType *type = convention->source->inputs.data[i];
        PlValue *arg = args.data[i + has_out];
        PL_PUSH(inputs,
                pl_type_is_memref(type) ? pl_llvm_load(cv, pl_convert_type(cv, type), arg) : arg);
    }
    PlOp *call = pl_build_llvm_call(cv->builder, pl_symbol_name(function), convention->result,
                                    pl_convention_spread(cv, convention, inputs));
    pl_op_set_attr(call, "CConv", pl_op_attr(function, "CConv"));
    if (has_out)
        pl_llvm_store(cv, pl_op_result(call, 0), args.data[0]);
    PL_BUILD(cv->builder, PL_LLVM_RETURN,
             .operands = has_out ? (PlValues){0} : pl_op_results(call));
}

static void call_twin(PlConverter *cv, const PlConvention *convention, PlOp *function,
                      const PlOp *twin)
{
    PlValues inputs = pl_convention_gather(cv, convention, start_body(cv, function)), args = {0};
    bool has_out = returns_by_pointer(convention);
    if (has_out)
        PL_PUSH(args, pl_llvm_alloca(cv, convention->result, pl_llvm_index(cv, 1)));
    PL_EACH (i, inputs) {
        PlValue *arg = inputs.data[i];
        if (pl_type_is_memref(convention->source->inputs.data[i])) {
            arg = pl_llvm_alloca(cv, arg->type, pl_llvm_index(cv, 1));
            pl_llvm_store(cv, inputs.data[i], arg);
        }
        PL_PUSH(args, arg);
    }
    PlType *result = has_out ? NULL : convention->result;
    PlValues results =
        pl_op_results(pl_build_llvm_call(cv->builder, pl_symbol_name(twin), result, args));
    if (has_out)
        PL_PUSH(results, pl_llvm_load(cv, convention->result, args.data[0]));
    PL_BUILD(cv->builder, PL_LLVM_RETURN, .operands = results);
}

void pl_build_c_interface(PlConverter *cv, const PlConvention *convention, PlOp *function)
{
    PlStr name = pl_str(pl_scratch_format("_mlir_ciface_%.*s", PL_FMT(pl_symbol_name(function))));
    if (pl_convert_symbol(cv, pl_symbol_attr(cv->ctx, name))) {
        pl_convert_fail(cv, "needs the name '%s' for its C interface, but that is taken",
                        name.data);
        return;
    }
    PlOp *twin =
        pl_build_llvm_func(cv->builder, name, twin_type(cv, convention), PL_LINKAGE_EXTERNAL);
    twin->attrs = function->attrs;
    pl_op_set_attr(twin, "sym_visibility", pl_op_attr(function, "sym_visibility"));
    copy_value_attrs(convention, twin, function);

    if (pl_function_is_declaration(function)) {
        /* Each object that calls the twin has its own copy of this body. */
        pl_op_set_attr(function, "linkage",
                       pl_enum_value_attr(cv->ctx, &pl_llvm_linkage, PL_LINKAGE_PRIVATE));
        call_twin(cv, convention, function, twin);
    } else {
        call_from_twin(cv, convention, twin, function);
    }
}

/* It finds the functions itself, as a pass anchored on them would not be shown declarations. */
static PlPassResult request_wrappers(const PlPassRun *run, PlOp *root)
{
    PlPassResult result = PL_UNCHANGED;
    for (PlOp *op = root; op;) {
        if (op->kind != PL_FUNC_FUNC) {
            op = pl_op_next_nested(op, root);
            continue;
        }
        if (!pl_op_attr(op, "llvm.emit_c_interface")) {
            pl_op_set_attr(op, "llvm.emit_c_interface", pl_unit_attr(pl_op_context(op)));
            result = PL_CHANGED;
        }
        op = pl_op_next_outside(op, root);
    }
    return result;
}

const PlPassDef pl_llvm_request_c_wrappers_pass = {
    .name = "llvm-request-c-wrappers",
    .summary = "Ask for a _mlir_ciface_ wrapper for every function.",
    .run = request_wrappers,
};
