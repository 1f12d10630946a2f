/* Calls of functions, intrinsics and assembly text. */
#include "codegen/translate.h"

typedef PL_LIST(LLVMValueRef) Arguments;

static Arguments translate_operands(PlTranslator *t, const PlOp *op, PlSpan span)
{
    Arguments args = {0};
    for (uint32_t i = 0; i < span.len; i++)
        PL_PUSH(args, pl_translated_operand(t, op, span.start + i));
    return args;
}

/* The type of a function that takes exactly `args` and yields the result of `op`. */
static LLVMTypeRef type_for(PlTranslator *t, const PlOp *op, Arguments args)
{
    LLVMTypeRef *inputs = PL_SCRATCH(LLVMTypeRef, args.len);
    PL_EACH (i, args)
        inputs[i] = LLVMTypeOf(args.data[i]);
    LLVMTypeRef result = op->num_results ? pl_translate_type(t, pl_op_result_type(op, 0))
                                         : LLVMVoidTypeInContext(t->context);
    return LLVMFunctionType(result, inputs, args.len, false);
}

/* Unlike pl_op_attr(), never an attribute that the op's row has not checked. */
static PlAttr *property(const PlOp *op, const char *name)
{
    const PlField *field = pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str(name));
    return field ? pl_op_props(op)[field->index] : NULL;
}

/* With the op's operand bundles and attributes. */
static LLVMValueRef build_call(PlTranslator *t, const PlOp *op, LLVMTypeRef type,
                               LLVMValueRef callee, Arguments args)
{
    PlAttr *sizes = property(op, "op_bundle_sizes");
    uint32_t count = sizes ? sizes->ints.len : 0;
    LLVMOperandBundleRef *bundles = PL_SCRATCH(LLVMOperandBundleRef, count);
    PlSpan span = {count ? pl_llvm_call_operands(op).len : 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        span = (PlSpan){span.start + span.len, (uint32_t)sizes->ints.data[i]};
        PlStr tag = pl_op_attr(op, "op_bundle_tags")->items.data[i]->text;
        bundles[i] = LLVMCreateOperandBundle(tag.data, tag.len,
                                             translate_operands(t, op, span).data, span.len);
    }
    LLVMValueRef call = LLVMBuildCallWithOperandBundles(t->builder, type, callee, args.data,
                                                        args.len, bundles, count, "");
    for (uint32_t i = 0; i < count; i++)
        LLVMDisposeOperandBundle(bundles[i]);
    if (pl_info_field(op->info, PL_FIELD_PROPERTY, pl_str("arg_attrs")))
        pl_translate_attributes(t, op, call);
    return call;
}

static void describe_direct_call(PlTranslator *t, const PlOp *op, const PlOp *callee,
                                 LLVMValueRef call)
{
    if (!pl_symbol_is_defined(callee))
        pl_describe_math_call(t, op, call);
    else if (!pl_str_starts_with(pl_symbol_name(t->function), "_mlir_ciface_"))
        t->has_inlinable_calls = true;
    else /* Inlining into a C wrapper would compile each kernel twice, to save one jump. */
        pl_add_attribute(call, LLVMAttributeFunctionIndex, "noinline", 0);
}

LLVMValueRef pl_translate_call(PlTranslator *t, const PlOp *op)
{
    Arguments args = translate_operands(t, op, pl_llvm_call_operands(op));
    PlAttr *name = pl_op_props(op)[0], *variadic = pl_op_attr(op, "var_callee_type");
    const PlOp *callee = name ? pl_symbols_resolve(t->symbols, op, name) : NULL;
    LLVMValueRef target = callee ? pl_translate_symbol(t, callee) : args.data[0];
    if (!callee)
        args = PL_SLICE(args, 1, args.len - 1);
    LLVMTypeRef type = variadic ? pl_translate_type(t, variadic->type) : type_for(t, op, args);

    LLVMValueRef call = build_call(t, op, type, target, args);
    LLVMSetInstructionCallConv(call, (unsigned)pl_op_attr(op, "CConv")->value);
    LLVMSetTailCallKind(call, (LLVMTailCallKind)pl_op_attr(op, "TailCallKind")->value);
    if (callee)
        describe_direct_call(t, op, callee, call);
    return call;
}

/* Intrinsics */

/* See intrinsics.def for how a row describes its call. */
static Arguments intrinsic_arguments(PlTranslator *t, const PlOp *op)
{
    if (op->kind == PL_LLVM_INTR_ASSUME)
        return translate_operands(t, op, pl_llvm_call_operands(op));
    Arguments args = translate_operands(t, op, (PlSpan){0, op->num_operands});
    if ((op->kind == PL_LLVM_INTR_MASKED_LOAD || op->kind == PL_LLVM_INTR_MASKED_GATHER) &&
        args.len == 2)
        PL_PUSH(args, LLVMGetPoison(pl_translate_type(t, pl_op_result_type(op, 0))));
    PL_EACH (i, op->info->fields[PL_FIELD_PROPERTY]) {
        PlAttr *value = pl_op_props(op)[i];
        if (pl_attr_is(value, PL_ATTR_INT) &&
            !pl_str_is(op->info->fields[PL_FIELD_PROPERTY].data[i].name, "alignment"))
            PL_PUSH(args, pl_translate_constant(t, op, value, value->type));
    }
    return args;
}

static LLVMValueRef declare_intrinsic(PlTranslator *t, const PlOp *op, Arguments args)
{
    PL_LIST(LLVMTypeRef) overloads = {0};
    for (const char *code = op->info->def->data; *code; code++)
        PL_PUSH(overloads, *code == 'r' ? pl_translate_type(t, pl_op_result_type(op, 0))
                                        : LLVMTypeOf(args.data[*code - '0']));
    const char *name = pl_scratch_format("llvm.%s", pl_op_name(op) + strlen("llvm.intr."));
    return LLVMGetIntrinsicDeclaration(t->module, LLVMLookupIntrinsicID(name, strlen(name)),
                                       overloads.data, overloads.len);
}

/* Reports the uses of intrinsics that LLVM would abort on or get wrong. */
static PlStatus check_intrinsic(PlTranslator *t, const PlOp *op)
{
    const char *name = pl_op_name(op) + strlen("llvm.intr.");
    switch (op->kind) {
    case PL_LLVM_INTR_MAXIMUM:
    case PL_LLVM_INTR_MINIMUM:
    case PL_LLVM_INTR_VECTOR_REDUCE_FMAXIMUM:
    case PL_LLVM_INTR_VECTOR_REDUCE_FMINIMUM:
        if (pl_type_scalar(pl_op_result_type(op, 0))->width > 64)
            return pl_op_error(op, "cannot be compiled for floats wider than f64");
        return PL_OK;
    case PL_LLVM_INTR_LRINT:
    case PL_LLVM_INTR_LLRINT:
    case PL_LLVM_INTR_LROUND:
    case PL_LLVM_INTR_LLROUND:
        if (pl_type_scalar(pl_op_result_type(op, 0))->width != 64)
            return pl_op_error(op, "can be compiled only with an i64 result");
        return PL_OK;
    case PL_LLVM_INTR_LDEXP:
        if (pl_op_operand_type(op, 1)->width != 32)
            return pl_op_error(op, "can be compiled only with an i32 power");
        if (pl_op_result_type(op, 0)->element && pl_op_result_type(op, 0)->element->width == 16)
            return pl_op_error(op, "cannot be compiled for a vector of 16-bit floats");
        return PL_OK;
    case PL_LLVM_INTR_MEMCPY:
    case PL_LLVM_INTR_MEMMOVE:
    case PL_LLVM_INTR_MEMSET:
        if (pl_defines_own(t, name))
            return pl_op_error(
                op, "needs the C library's %s, so the module's own @%s needs another name", name,
                name);
        return PL_OK;
    case PL_LLVM_INTR_EXPERIMENTAL_CONSTRAINED_FPTRUNC:
        if (pl_op_props(op)[0]->value != PL_LLVM_TO_NEAREST &&
            pl_op_props(op)[0]->value != PL_LLVM_CURRENT_ROUNDING)
            return pl_op_error(op, "would round to nearest all the same: use arith.truncf instead");
        return PL_OK;
    default:
        return PL_OK;
    }
}

LLVMValueRef pl_translate_intrinsic(PlTranslator *t, const PlOp *op)
{
    if (check_intrinsic(t, op) != PL_OK)
        return NULL;
    if (op->kind == PL_LLVM_INTR_EXPERIMENTAL_CONSTRAINED_FPTRUNC)
        return LLVMBuildFPTrunc(t->builder, pl_translated_operand(t, op, 0),
                                pl_translate_type(t, pl_op_result_type(op, 0)), "");
    Arguments args = intrinsic_arguments(t, op);
    /* The C library takes the exponent as an int. */
    if (op->kind == PL_LLVM_INTR_POWI)
        args.data[1] = LLVMBuildIntCast2(t->builder, args.data[1],
                                         LLVMInt32TypeInContext(t->context), true, "");
    LLVMValueRef callee = declare_intrinsic(t, op, args);
    LLVMValueRef call = build_call(t, op, type_for(t, op, args), callee, args);

    PlAttr *alignment = property(op, "alignment");
    if (alignment && alignment->value)
        pl_add_attribute(call, op->num_results ? 1 : 2, "align", (uint64_t)alignment->value);
    pl_describe_math_call(t, op, call);
    t->uses_matrices |= pl_str_starts_with(op->info->name, "llvm.intr.matrix.");
    return call;
}

/* The name of an overloaded intrinsic with the suffixes for `type`. The C API cannot work them out,
 * but LLVM's parser corrects the name of any declaration that it reads. */
static const char *mangled_name(PlTranslator *t, unsigned id, LLVMTypeRef type)
{
    size_t len;
    const char *base = LLVMIntrinsicCopyOverloadedName2(t->module, id, NULL, 0, &len);
    LLVMModuleRef draft = LLVMModuleCreateWithNameInContext("", t->context);
    LLVMAddFunction(draft, pl_take_message((char *)base), type);
    LLVMModuleRef parsed =
        pl_parse_llvm_ir(t->context, pl_take_message(LLVMPrintModuleToString(draft)));
    LLVMDisposeModule(draft);
    if (!parsed)
        return NULL;
    LLVMValueRef declared = LLVMGetLastFunction(parsed);
    const char *name = declared && LLVMGlobalGetValueType(declared) == type
                           ? pl_scratch_format("%s", LLVMGetValueName2(declared, &len))
                           : NULL;
    LLVMDisposeModule(parsed);
    return name;
}

LLVMValueRef pl_translate_named_intrinsic(PlTranslator *t, const PlOp *op)
{
    PlStr name = pl_op_props(op)[0]->text;
    unsigned id = LLVMLookupIntrinsicID(name.data, name.len);
    const char *other_target = pl_machine_is_x86(t->machine) ? "llvm.aarch64." : "llvm.x86.";
    if (!id || pl_str_starts_with(name, other_target)) {
        pl_op_error(op, "names no intrinsic that %s has", t->machine->triple);
        return NULL;
    }
    Arguments args = translate_operands(t, op, pl_llvm_call_operands(op));
    LLVMTypeRef type = type_for(t, op, args);
    const char *full_name = LLVMIntrinsicIsOverloaded(id) ? mangled_name(t, id, type) : name.data;
    if (!full_name) {
        pl_op_error(op, "has types that '%s' does not take", name.data);
        return NULL;
    }
    t->uses_matrices |= pl_str_starts_with(name, "llvm.matrix.");
    return build_call(t, op, type, pl_declare_function(t, full_name, type), args);
}

LLVMValueRef pl_translate_inline_asm(PlTranslator *t, const PlOp *op)
{
    Arguments args = translate_operands(t, op, (PlSpan){0, op->num_operands});
    LLVMTypeRef type = type_for(t, op, args);
    PlStr text = pl_op_props(op)[0]->text, constraints = pl_op_props(op)[1]->text;
    PlAttr *dialect = pl_op_attr(op, "asm_dialect");
    LLVMValueRef code = LLVMGetInlineAsm(
        type, text.data, text.len, constraints.data, constraints.len,
        pl_op_attr(op, "has_side_effects") != NULL, pl_op_attr(op, "is_align_stack") != NULL,
        dialect && dialect->value ? LLVMInlineAsmDialectIntel : LLVMInlineAsmDialectATT, false);

    /* Only LLVM's parser checks constraints against types. */
    LLVMValueRef call = build_call(t, op, type, code, args);
    const char *operands = "";
    PL_EACH (i, args)
        operands =
            pl_scratch_format("%s%s%s poison", operands, i ? ", " : "",
                              pl_take_message(LLVMPrintTypeToString(LLVMTypeOf(args.data[i]))));
    const char *probe =
        pl_scratch_format("define void @f() { call %s %s(%s) ret void }",
                          pl_take_message(LLVMPrintTypeToString(LLVMGetReturnType(type))),
                          strstr(pl_take_message(LLVMPrintValueToString(code)), "asm "), operands);
    LLVMModuleRef parsed = pl_parse_llvm_ir(t->context, probe);
    if (!parsed) {
        pl_op_error(op, "has constraints that do not match its operands and result");
        return NULL;
    }
    LLVMDisposeModule(parsed);
    return call;
}
