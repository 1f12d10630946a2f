/* Functions, calls and returns to the llvm dialect. */
#include "convert/func/convention.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "plumb/symbol.h"

/* Attributes of arguments and results */

/* Converts the types in attributes such as `llvm.byval = index`. */
static PlAttr *convert_dict(PlConverter *cv, PlAttr *dict)
{
    PlAttr *converted = dict;
    for (uint32_t i = 0; dict && i < dict->keys.len; i++) {
        PlStr key = dict->keys.data[i]->text;
        PlAttr *item = dict->items.data[i];
        if (item->kind != PL_ATTR_TYPE || !pl_str_starts_with(key, "llvm."))
            continue;
        PlType *type = pl_convert_type(cv, item->type);
        if (type)
            converted = pl_dict_with(cv->ctx, converted, key, pl_type_attr(type));
    }
    return converted;
}

/* A memref's attributes speak of its elements, so they go to the pointer that reaches these. */
static void copy_value_attrs(PlConverter *cv, const PlConvention *convention, PlOp *to,
                             const PlOp *from)
{
    PlAttr *arg_attrs = pl_op_attr(from, "arg_attrs"), *res_attrs = pl_op_attr(from, "res_attrs");
    if (arg_attrs && arg_attrs->items.len == convention->input_counts.len) {
        PlAttrs dicts = PL_ZEROS(PlAttrs, convention->inputs.len);
        int64_t at = 0;
        PL_EACH (i, convention->input_counts) {
            int64_t count = convention->input_counts.data[i];
            if (convention->source->inputs.data[i]->kind != PL_TYPE_UNRANKED_MEMREF)
                dicts.data[at + (count > 1 ? PL_DESCRIPTOR_ALIGNED : 0)] =
                    convert_dict(cv, arg_attrs->items.data[i]);
            at += count;
        }
        pl_op_set_attr(to, "arg_attrs", pl_function_attr_list(cv->ctx, dicts));
    }
    PlTypes results = convention->source->results;
    if (res_attrs && results.len == 1 &&
        (convention->is_bare || !pl_type_is_memref(results.data[0])))
        pl_op_set_attr(to, "res_attrs", res_attrs);
}

/* Functions */

static bool is_variadic(const PlOp *function)
{
    PlAttr *flag = function ? pl_dict_find(function->attrs, pl_str("func.varargs")) : NULL;
    return pl_attr_is(flag, PL_ATTR_INT) && flag->value;
}

static void copy_function_attrs(PlOp *to, const PlOp *from)
{
    static const char *const consumed[] = {"func.varargs", "llvm.linkage", "llvm.readnone"};
    pl_llvm_copy_attrs(to, from);
    for (size_t i = 0; to->attrs && i < PL_COUNT(consumed); i++)
        pl_op_set_attr(to, consumed[i], NULL);
    pl_op_set_attr(to, "sym_visibility", pl_op_attr(from, "sym_visibility"));
    pl_op_set_attr(to, "no_inline", pl_op_attr(from, "no_inline"));
}

static void convert_entry(PlConverter *cv, const PlConvention *convention, PlBlock *entry)
{
    PlValues old = {0};
    PL_EXTEND(old, entry->args);
    pl_block_remove_args(entry, 0, old.len);
    PL_EACH (i, old)
        for (int64_t left = convention->input_counts.data[i]; left > 0; left--)
            pl_block_add_arg(entry, convention->inputs.data[entry->args.len],
                             pl_value_loc(old.data[i]));

    PlBuilder outside = *cv->builder;
    pl_builder_set_start(cv->builder, entry);
    PlValues inputs = pl_convention_gather(cv, convention, entry->args);
    *cv->builder = outside;
    PL_EACH (i, old)
        pl_convert_replace_argument(cv, entry, old.data[i], PL_VALUES(inputs.data[i]));
}

static bool lower_func(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlConvention convention;
    if (!pl_convention_for(cv, pl_func_type(op), op, &convention))
        return false;
    PlAttr *linkage = pl_op_attr(op, "llvm.linkage");
    if (linkage && linkage->enum_def != &pl_llvm_linkage)
        return pl_convert_fail(cv, "has an 'llvm.linkage' that is no #llvm.linkage");
    bool wants_twin = pl_op_attr(op, "llvm.emit_c_interface") && !convention.is_bare;
    if (wants_twin && is_variadic(op))
        return pl_convert_fail(cv, "is variadic, so it cannot have a C interface");

    PlType *type =
        pl_llvm_func_type(cv->ctx, convention.result, convention.inputs, is_variadic(op));
    PlOp *function = pl_build_llvm_func(cv->builder, pl_symbol_name(op), type,
                                        linkage ? linkage->value : PL_LINKAGE_EXTERNAL);
    copy_function_attrs(function, op);
    copy_value_attrs(cv, &convention, function, op);
    pl_op_swap_bodies(function, op);
    if (!pl_function_is_declaration(function))
        convert_entry(cv, &convention, pl_op_body(function, 0));
    if (wants_twin)
        pl_build_c_interface(cv, &convention, function);
    return true;
}

static bool lower_return(PlConverter *cv, PlOp *op, PlValues operands)
{
    const PlOp *function = pl_op_parent(op);
    PlType *type = pl_function_type(cv->ctx, (PlTypes){0}, pl_op_operand_types(op));
    PlConvention convention;
    if (function->kind != PL_LLVM_FUNC || !pl_convention_for(cv, type, function, &convention))
        return false;
    PlValue *result = pl_convention_pack(cv, &convention, operands);
    PlOp *lowered = PL_BUILD(cv->builder, PL_LLVM_RETURN, .operands = {&result, result != NULL, 0});
    pl_llvm_copy_attrs(lowered, op);
    return true;
}

/* Calls */

static bool finish_call(PlConverter *cv, const PlConvention *convention, PlOp *call, const PlOp *op)
{
    pl_llvm_copy_attrs(call, op);
    copy_value_attrs(cv, convention, call, op);
    return pl_convert_replace(cv, pl_convention_unpack(cv, convention, call, op));
}

static bool lower_call(PlConverter *cv, PlOp *op, PlValues operands)
{
    const PlOp *callee = pl_convert_symbol(cv, pl_func_callee(op));
    PlType *type = pl_function_type(cv->ctx, pl_op_operand_types(op), pl_op_result_types(op));
    PlConvention convention;
    if (!pl_convention_for(cv, type, callee, &convention))
        return false;
    PlOp *call =
        pl_build_llvm_call(cv->builder, pl_symbol_attr_name(pl_func_callee(op)), convention.result,
                           pl_convention_spread(cv, &convention, operands));
    pl_op_set_attr(call, "no_inline", pl_op_attr(op, "no_inline"));
    if (is_variadic(callee))
        pl_op_set_attr(
            call, "var_callee_type",
            pl_type_attr(pl_llvm_func_type(cv->ctx, convention.result, convention.inputs, true)));
    PlAttr *cconv = callee ? pl_op_attr(callee, "CConv") : NULL;
    if (cconv && cconv->enum_def == &pl_llvm_cconv)
        pl_op_set_attr(call, "CConv", cconv);
    return finish_call(cv, &convention, call, op);
}

static bool lower_call_indirect(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlConvention convention;
    if (!pl_convention_for(cv, pl_op_operand_type(op, 0), NULL, &convention))
        return false;
    PlValues args = pl_convention_spread(cv, &convention, PL_SLICE(operands, 1, operands.len - 1));
    PlOp *call =
        pl_build_llvm_call_indirect(cv->builder, operands.data[0], convention.result, args);
    return finish_call(cv, &convention, call, op);
}

static bool lower_constant(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlAttr *reference = pl_func_callee(op);
    PlConvention convention;
    if (!pl_convention_for(cv, pl_op_result_type(op, 0), pl_convert_symbol(cv, reference),
                           &convention))
        return false;
    if (convention.is_bare && !pl_llvm_options(cv)->bare_pointers)
        return pl_convert_fail(cv, "names a function with 'llvm.bareptr', which an indirect call "
                                   "would not know of");
    return pl_convert_replace_with(
        cv, pl_build_llvm_addressof(cv->builder, pl_symbol_attr_name(reference), 0));
}

static const PlConvertPattern patterns[] = {
    {PL_FUNC_CALL, .rewrite = lower_call},
    {PL_FUNC_CALL_INDIRECT, .rewrite = lower_call_indirect},
    {PL_FUNC_CONSTANT, .rewrite = lower_constant},
    {PL_FUNC_FUNC, .rewrite = lower_func},
    {PL_FUNC_RETURN, .rewrite = lower_return},
};

const PlConvertSet pl_func_to_llvm_patterns = {PL_PATTERNS(patterns)};

static PlPassResult run(const PlPassRun *pass, PlOp *root)
{
    return pl_llvm_step(root, &pl_func_to_llvm_patterns, pl_calling_convention_of(pass));
}

const PlPassDef pl_convert_func_to_llvm_pass = {
    .name = "convert-func-to-llvm",
    .summary = "Lower functions, calls and returns to the llvm dialect.",
    .anchor = "builtin.module",
    .options = pl_calling_convention_options,
    .run = run,
};
