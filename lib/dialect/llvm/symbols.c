/* Checks of the llvm dialect's constants, globals, functions and calls. */
#include "dialect/func/function_like.h"
#include "dialect/llvm/hooks.h"
#include "plumb/symbol.h"
#include "plumb/text.h"

PlStatus pl_llvm_verify_alignment(const PlOp *op)
{
    uint64_t bytes = (uint64_t)pl_op_int_or_zero(op, "alignment");
    if ((bytes & (bytes - 1)) != 0 || bytes > 1U << 31)
        return pl_op_error(op, "needs an alignment that is a power of two, at most 2^31");
    return PL_OK;
}

/* Constants */

/* Whether numbers of the type `written` can be values of `type`. */
static bool numbers_fit(PlType *written, PlType *type)
{
    if (written->kind == PL_TYPE_COMPLEX)
        return type->def == &pl_llvm_struct_def && type->inputs.len == 2 &&
               type->inputs.data[0] == type->inputs.data[1] &&
               numbers_fit(written->element, type->inputs.data[0]);
    if (written->kind == PL_TYPE_FLOAT)
        return written == type || pl_type_is_int(type, written->width);
    return pl_type_is_int_or_index(written) && type->kind == PL_TYPE_INT;
}

static bool elements_fit(PlAttr *value, PlType *type)
{
    bool is_splat = value->kind == PL_ATTR_DENSE && pl_dense_is_splat(value);
    int64_t count = 1;
    for (; type->element; type = type->element) {
        if (type->scalable && !is_splat)
            return false;
        count = pl_size_mul(count, type->shape.data[0]);
    }
    return count != PL_DYNAMIC && count == pl_shape_count(value->type->shape) &&
           numbers_fit(value->type->element, type);
}

static bool value_fits(PlAttr *value, PlType *type)
{
    bool is_array = type->def == &pl_llvm_array_def;
    switch (value->kind) {
    case PL_ATTR_INT:
    case PL_ATTR_FLOAT:
        return numbers_fit(value->type, type);
    case PL_ATTR_STRING:
        return is_array && pl_type_is_int(type->element, 8) &&
               (size_t)type->shape.data[0] == value->text.len;
    case PL_ATTR_DENSE:
    case PL_ATTR_DENSE_RESOURCE:
    case PL_ATTR_SPARSE:
        return elements_fit(value, type);
    case PL_ATTR_ARRAY:
        if (!pl_llvm_is_aggregate(type) || value->items.len != pl_llvm_member_count(type))
            return false;
        PL_EACH (i, value->items)
            if (!value_fits(value->items.data[i], pl_llvm_member_type(type, PL_INTS(i))))
                return false;
        return true;
    default:
        return false;
    }
}

static PlStatus verify_value(const PlOp *op, PlAttr *value, PlType *type)
{
    if (!value_fits(value, type))
        return pl_op_error(op, "has a value that does not fit the type %s", pl_type_text(type));
    return PL_OK;
}

PlStatus pl_llvm_verify_constant(const PlOp *op)
{
    return verify_value(op, pl_op_props(op)[0], pl_op_result_type(op, 0));
}

/* Globals and functions */

static PlLlvmLinkage linkage_of(const PlOp *symbol)
{
    return (PlLlvmLinkage)pl_op_attr(symbol, "linkage")->value;
}

PlStatus pl_llvm_verify_global(const PlOp *op)
{
    PlAttr *value = pl_op_attr(op, "value"), *space = pl_op_attr(op, "addr_space");
    if (value && pl_op_body(op, 0))
        return pl_op_error(op, "has both a value and a region that computes one");
    if (space && (space->value < 0 || space->value >= 1 << 24))
        return pl_op_error(op, "has an address space that is out of range");
    if (linkage_of(op) == PL_LINKAGE_APPENDING &&
        pl_llvm_symbol_type(op)->def != &pl_llvm_array_def)
        return pl_op_error(op, "must be an array to have appending linkage");
    PL_TRY(pl_llvm_verify_alignment(op));
    return value ? verify_value(op, value, pl_llvm_symbol_type(op)) : PL_OK;
}

PlStatus pl_llvm_verify_initializer(const PlOp *op)
{
    const PlBlock *block = pl_op_body(op, 0);
    if (!block)
        return PL_OK;
    if (block->args.len || !pl_op_is(block->last, PL_LLVM_RETURN))
        return pl_op_error(op, "needs an initializer with no arguments that ends in llvm.return");
    PL_EACH_OP (inner, block)
        if (pl_op_effects(inner))
            return pl_op_error(inner, "has effects, so it cannot initialise a global");
    return PL_OK;
}

PlStatus pl_llvm_verify_func(const PlOp *op)
{
    PlLlvmLinkage linkage = linkage_of(op);
    if (pl_function_is_declaration(op)) {
        if (linkage != PL_LINKAGE_EXTERNAL && linkage != PL_LINKAGE_EXTERN_WEAK)
            return pl_op_error(op, "has no body, so its linkage must be external or extern_weak");
    } else if (linkage == PL_LINKAGE_COMMON || linkage == PL_LINKAGE_APPENDING ||
               linkage == PL_LINKAGE_EXTERN_WEAK) {
        return pl_op_error(op, "has a linkage that a function with a body cannot have");
    }
    if (pl_op_attr(op, "no_inline") && pl_op_attr(op, "always_inline"))
        return pl_op_error(op, "cannot be both no_inline and always_inline");
    if (pl_op_attr(op, "optimize_none") && !pl_op_attr(op, "no_inline"))
        return pl_op_error(op, "must be no_inline to be optimize_none");
    PL_TRY(pl_llvm_verify_alignment(op));
    return pl_verify_function_like(op, pl_llvm_symbol_type(op)->inputs,
                                   pl_llvm_symbol_type(op)->results);
}

PlStatus pl_llvm_verify_return(const PlOp *op)
{
    const PlOp *parent = pl_op_parent(op);
    if (pl_op_is(parent, PL_LLVM_FUNC))
        return pl_verify_types_match(op, "operand", pl_op_operand_types(op),
                                     "the function's results",
                                     pl_llvm_symbol_type(parent)->results);
    if (pl_op_is(parent, PL_LLVM_MLIR_GLOBAL))
        return pl_verify_types_match(op, "operand", pl_op_operand_types(op), "the global's value",
                                     PL_TYPES(pl_llvm_symbol_type(parent)));
    return PL_OK;
}

PlStatus pl_llvm_verify_addressof(const PlOp *op, PlSymbols *symbols)
{
    PlAttr *name = pl_op_props(op)[0];
    const PlOp *target = pl_symbols_resolve(symbols, op, name);
    if (!pl_op_is(target, PL_LLVM_MLIR_GLOBAL) && !pl_op_is(target, PL_LLVM_FUNC))
        return pl_op_error(op, "refers to %s, which is no llvm.mlir.global or llvm.func",
                           pl_attr_text(name));
    if (pl_op_result_type(op, 0)->width != pl_op_int_or_zero(target, "addr_space"))
        return pl_op_error(op, "must yield a pointer into the address space of %s",
                           pl_attr_text(name));
    return PL_OK;
}

/* Calls */

PlStatus pl_llvm_verify_bundles(const PlOp *op)
{
    PlInts sizes = pl_op_attr(op, "op_bundle_sizes")->ints;
    PlAttr *tags = pl_op_attr(op, "op_bundle_tags");
    int64_t total = 0;
    PL_EACH (i, sizes)
        total = sizes.data[i] < 0 ? PL_DYNAMIC : pl_size_add(total, sizes.data[i]);
    if (sizes.len != (tags ? tags->items.len : 0) ||
        total != pl_op_group_span(op, "op_bundle_operands").len)
        return pl_op_error(op, "has operand bundles whose tags, sizes and operands disagree");
    return PL_OK;
}

static PlStatus verify_against(const PlOp *op, PlTypes args, PlType *callee)
{
    if (callee->width && args.len > callee->inputs.len)
        args.len = callee->inputs.len;
    PL_TRY(pl_verify_types_match(op, "operand", args, "the callee's inputs", callee->inputs));
    return pl_verify_types_match(op, "result", pl_op_result_types(op), "the callee's results",
                                 callee->results);
}

PlStatus pl_llvm_verify_call(const PlOp *op)
{
    PL_TRY(pl_llvm_verify_bundles(op));
    PlAttr *callee = pl_op_props(op)[0];
    if (op->kind == PL_LLVM_CALL_INTRINSIC && !pl_str_starts_with(callee->text, "llvm."))
        return pl_op_error(op, "needs a name that starts with 'llvm.'");

    PlTypes args = pl_value_types(pl_op_operands_in(op, pl_llvm_call_operands(op)));
    if (!callee) {
        if (!args.len || !pl_llvm_is_ptr(args.data[0]))
            return pl_op_error(op, "needs a callee, or a pointer as its first operand");
        args = PL_SLICE(args, 1, args.len - 1);
    }
    PlAttr *arg_attrs = pl_op_attr(op, "arg_attrs"), *res_attrs = pl_op_attr(op, "res_attrs");
    if ((arg_attrs && arg_attrs->items.len != args.len) ||
        (res_attrs && res_attrs->items.len != op->num_results))
        return pl_op_error(op, "needs one dictionary for each argument or result, or none");
    PlAttr *variadic = pl_op_attr(op, "var_callee_type");
    if (variadic && !variadic->type->width)
        return pl_op_error(op, "has a vararg type that is not variadic");
    return variadic ? verify_against(op, args, variadic->type) : PL_OK;
}

PlStatus pl_llvm_verify_callee(const PlOp *op, PlSymbols *symbols)
{
    PlAttr *name = pl_op_props(op)[0];
    if (!name)
        return PL_OK;
    const PlOp *callee = pl_symbols_resolve(symbols, op, name);
    if (!pl_op_is(callee, PL_LLVM_FUNC))
        return pl_op_error(op, "calls %s, which is no llvm.func", pl_attr_text(name));
    PlType *type = pl_llvm_symbol_type(callee);
    if (type->width && !pl_op_attr(op, "var_callee_type"))
        return pl_op_error(op, "calls a variadic function, so it needs vararg(%s)",
                           pl_type_text(type));
    return verify_against(op, pl_value_types(pl_op_operands_in(op, pl_llvm_call_operands(op))),
                          type);
}
