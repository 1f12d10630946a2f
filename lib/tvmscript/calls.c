/* Calls of the module's functions and of external ones. */
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "plumb/symbol.h"
#include "tvmscript/translate.h"

Term pl_tvm_call(Translator *t, PlStr callee, Call call)
{
    const Function *function = pl_tvm_find_function(t, callee);
    call.result = function ? function->result : call.result;
    PlTypes results = {0};
    Terms given = call.arguments;
    call.arguments = (Terms){0};
    PL_EACH (i, given) {
        Term argument = given.data[i];
        if (argument.kind == TERM_SYMBOL)
            argument = value_term(pl_tvm_symbol_value(t, argument), argument.dtype);
        else if (argument.kind == TERM_VALUE && argument.value->is_argument)
            /* A loop may be rebuilt, with another variable, before the call has its operands. */
            argument = pl_tvm_let(t, pl_str("argument"), argument, NULL);
        else if (argument.kind == TERM_HANDLE)
            argument = pl_tvm_pointer_term(pl_tvm_pointer(t, argument, pl_int_type(t->ctx, 8)));
        else if (!is_number(argument) && argument.kind != TERM_POINTER &&
                 argument.kind != TERM_BUFFER)
            FAIL(t, "%s cannot be passed to a function", pl_tvm_describe(argument));
        PL_PUSH(call.arguments, argument);
    }
    if (call.result)
        PL_PUSH(results, pl_tvm_ir_type(call.result));
    call.op = pl_build_call(pl_tvm_builder(t), callee, (PlValues){0}, results);
    PL_PUSH(t->calls, call);
    return call.result ? value_term(pl_op_result(call.op, 0), call.result) : (Term){0};
}

static Pointer pointer_to(Term memory)
{
    return memory.kind == TERM_POINTER ? *memory.pointer : start_of(memory.buffer);
}

static PlValue *c_pointer(Translator *t, Pointer pointer)
{
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlValue *start =
        pl_build_unary(&t->builder, PL_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, pointer.memref);
    PlMixed size = pl_mixed_int((int64_t)pl_element_bytes(pointer.memref->type->element));
    PlMixed address =
        pl_mixed_add(&math, pl_mixed_opaque(start), pl_mixed_mul(&math, pointer.offset, size));
    PlValue *bits = pl_build_int_cast(&t->builder, address.value, pl_int_type(t->ctx, 64), false);
    return pl_build_cast(&t->builder, PL_LLVM_INTTOPTR, bits, pl_llvm_ptr_type(t->ctx, 0));
}

/* The rest of the memory, as `T.handle(dtype)` takes it. */
static PlValue *raw_pointer(Translator *t, Pointer pointer)
{
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlValue *memref = pointer.memref;
    PlValues metadata = pl_op_results(pl_build_metadata(&t->builder, memref));
    uint32_t rank = memref->type->shape.len;
    PlLayout whole = {pl_mixed_opaque(metadata.data[1])};
    for (uint32_t i = 0; i < rank; i++) {
        PL_PUSH(whole.sizes, pl_mixed_opaque(metadata.data[2 + i]));
        PL_PUSH(whole.strides, pl_mixed_opaque(metadata.data[2 + rank + i]));
    }
    PlMixed size = pl_tvm_layout_end(&math, whole);
    size = pl_mixed_add(&math, size, pl_mixed_mul(&math, pointer.offset, pl_mixed_int(-1)));
    PlLayout layout = {
        pl_mixed_opaque(pl_mixed_value(&math, pointer.offset)), {&size, 1}, {&(PlMixed){1}, 1}};
    return pl_build_reinterpret_cast(&t->builder, memref, layout,
                                     pl_layout_type(layout, memref->type));
}

static PlValue *pass_unknown(Translator *t, Term argument, bool is_c)
{
    if (is_number(argument))
        return pl_tvm_cast(t, argument, pl_tvm_dtype_of(t, argument));
    if (is_c)
        return c_pointer(t, pointer_to(argument));
    return argument.kind == TERM_BUFFER ? argument.buffer->memref
                                        : raw_pointer(t, *argument.pointer);
}

static PlValue *pass_known(Translator *t, Term argument, const Function *callee, uint32_t position)
{
    PlType *type = pl_func_type(callee->op)->inputs.data[position];
    if (!pl_type_is_memref(type))
        return pl_tvm_cast(t, argument, callee->parameters.data[position]);
    if (argument.kind == TERM_BUFFER && pl_memref_can_cast(argument.buffer->memref->type, type))
        return pl_build_memref_cast(&t->builder, argument.buffer->memref, type);
    PlValue *memory = is_number(argument) ? NULL : raw_pointer(t, pointer_to(argument));
    if (memory && memory->type == type)
        return memory;
    /* A pointer to the start of some memory may stand for a buffer of known layout. */
    if (argument.kind == TERM_POINTER && pl_mixed_is(argument.pointer->offset, 0) &&
        !type->layout && pl_type_has_static_shape(type) && memory->type->element == type->element)
        return pl_build_reinterpret_cast(&t->builder, memory, pl_type_layout(type), type);
    FAIL(t, "argument %u is %s that does not fit the parameter's type", position,
         pl_tvm_describe(argument));
}

void pl_tvm_finish_call(Translator *t, const Call *call, PlSymbols *symbols)
{
    PlStr name = pl_symbol_attr_name(pl_func_callee(call->op));
    const Function *callee = pl_tvm_find_function(t, name);
    t->builder = pl_builder_before(call->op);
    if (callee && callee->parameters.len != call->arguments.len)
        FAIL(t, "'%.*s' takes %u arguments, not %u", PL_FMT(name), callee->parameters.len,
             call->arguments.len);
    PlValues operands = {0};
    PL_EACH (i, call->arguments)
        PL_PUSH(operands, callee ? pass_known(t, call->arguments.data[i], callee, i)
                                 : pass_unknown(t, call->arguments.data[i], call->is_c));
    if (callee && callee->result && !call->result) {
        /* It has no annotation, and its `return` was read after the call. */
        pl_build_call(&t->builder, name, operands, pl_func_type(callee->op)->results);
        pl_op_erase(call->op);
        return;
    }
    pl_op_set_operands(call->op, operands);
    if (!pl_symbols_find(symbols, pl_module_op(t->module), name)) {
        pl_builder_set_end(&t->builder, pl_module_body(t->module));
        PlType *type =
            pl_function_type(t->ctx, pl_value_types(operands), pl_op_result_types(call->op));
        pl_symbols_add(symbols, pl_build_func(&t->builder, name, type, true));
    }
}

/* `T.call_extern(dtype, name, arguments...)`, or with `dtype=` at the end. */
static Term call_extern(Translator *t, const Arguments *args)
{
    uint32_t position = pl_tvm_optional(args, UINT32_MAX, "dtype").kind == TERM_NONE;
    Term dtype = pl_tvm_required(t, args, 0, "dtype");
    PlStr name = pl_tvm_string(t, pl_tvm_required(t, args, position, "func_name"));
    bool is_void = dtype.kind == TERM_STRING &&
                   (!dtype.text.len || pl_str_is_one_of(dtype.text, "void|handle"));
    Terms arguments = arguments_after(args, position + 1);
    return pl_tvm_call(t, name,
                       (Call){NULL, arguments, is_void ? NULL : pl_tvm_dtype(t, dtype), true});
}

static Term call_packed(Translator *t, const Arguments *args)
{
    PlStr name = pl_tvm_string(t, pl_tvm_required(t, args, 0, "func_name"));
    return pl_tvm_call(t, name, (Call){.arguments = arguments_after(args, 1)});
}

const Builtin pl_tvm_call_builtins[] = {
    {"call_extern|call_pure_extern", call_extern},
    {"call_packed|call_cpacked|tvm_call_packed|tvm_call_cpacked", call_packed},
    {0},
};
