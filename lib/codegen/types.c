/* Types in LLVM IR, and which of them the machine can have. */
#include "codegen/translate.h"
#include "plumb/text.h"
#include "support/wide.h"

/* LLVM's instruction selector counts an operation's operands and results in 16 bits. */
enum { MAX_PIECES = UINT16_MAX, MAX_INT_WIDTH = 1 << 16 };
/* Its time grows with the squares of these. */
enum { MAX_LANES = 1 << 14, MAX_MEMBERS = 1 << 11 };

static LLVMTypeRef float_type(PlTranslator *t, PlFloatKind kind)
{
    switch (kind) {
    case PL_BF16:
        t->uses_bf16 = true;
        return LLVMBFloatTypeInContext(t->context);
    case PL_F16:
        return LLVMHalfTypeInContext(t->context);
    case PL_F32:
        return LLVMFloatTypeInContext(t->context);
    case PL_F64:
        return LLVMDoubleTypeInContext(t->context);
    case PL_F80:
        return LLVMX86FP80TypeInContext(t->context);
    default:
        return LLVMFP128TypeInContext(t->context);
    }
}

static PlTranslatedType translate_sequence(PlTranslator *t, PlType *type)
{
    PlTranslatedType result = pl_translated_type(t, type->element);
    int64_t count = type->shape.data[0];
    result.pieces = pl_size_mul(result.pieces, count);
    if (result.pieces == PL_DYNAMIC || result.pieces > (int64_t)1 << 48)
        result.fault = "it is too large";
    if (type->kind != PL_TYPE_VECTOR) {
        result.members = pl_size_mul(result.members, count);
        result.type = LLVMArrayType2(result.type, (uint64_t)count);
        return result;
    }
    if (count > MAX_LANES)
        result.fault = "it has too many lanes";
    if (type->scalable && t->machine->vectors != PL_SVE)
        result.fault = "the CPU has no scalable vectors";
    unsigned lanes = (unsigned)PL_MIN(count, MAX_LANES);
    result.type = (type->scalable ? LLVMScalableVectorType : LLVMVectorType)(result.type, lanes);
    return result;
}

/* A struct or a function. */
static PlTranslatedType translate_list(PlTranslator *t, PlType *type)
{
    PL_SCRATCH_SCOPE;
    PlTranslatedType result = {LLVMVoidTypeInContext(t->context)};
    if (type->results.len)
        result = pl_translated_type(t, type->results.data[0]);
    uint32_t count = type->inputs.len;
    LLVMTypeRef *members = PL_SCRATCH(LLVMTypeRef, count);
    PL_EACH (i, type->inputs) {
        PlTranslatedType member = pl_translated_type(t, type->inputs.data[i]);
        members[i] = member.type;
        result.pieces = pl_size_add(result.pieces, member.pieces);
        result.members = pl_size_add(result.members, member.members);
        result.fault = result.fault ? result.fault : member.fault;
    }
    if (type->def == &pl_llvm_func_def)
        result.type = LLVMFunctionType(result.type, members, count, type->width != 0);
    else
        result.type = LLVMStructTypeInContext(t->context, members, count,
                                              (type->width & PL_STRUCT_PACKED) != 0);
    return result;
}

static PlTranslatedType translate_type(PlTranslator *t, PlType *type)
{
    if (type->kind == PL_TYPE_INT)
        return (PlTranslatedType){LLVMIntTypeInContext(t->context, type->width),
                                  pl_wide_word_count(type->width), 1,
                                  type->width > MAX_INT_WIDTH ? "it is too wide" : NULL};
    if (type->kind == PL_TYPE_FLOAT) {
        bool is_missing = type->float_kind == PL_F80 && !pl_machine_is_x86(t->machine);
        return (PlTranslatedType){float_type(t, type->float_kind), 1, 1,
                                  is_missing ? "only x86 has f80" : NULL};
    }
    if (pl_llvm_is_ptr(type))
        return (PlTranslatedType){LLVMPointerTypeInContext(t->context, type->width), 1, 1};
    return type->element ? translate_sequence(t, type) : translate_list(t, type);
}

PlTranslatedType pl_translated_type(PlTranslator *t, PlType *type)
{
    if (!PL_VEC_AT(t->types, type->id).type) {
        PlTranslatedType translated = translate_type(t, type);
        t->types.items[type->id] = translated;
    }
    return t->types.items[type->id];
}

PlStatus pl_check_type(PlTranslator *t, const PlOp *op, PlType *type, bool in_registers)
{
    PlTranslatedType translated = pl_translated_type(t, type);
    if (!translated.fault && in_registers &&
        ((uint64_t)translated.pieces > MAX_PIECES || (uint64_t)translated.members > MAX_MEMBERS))
        translated.fault = "it is too large for registers, so keep it in memory";
    if (translated.fault)
        return pl_op_error(op, "cannot be compiled with %s: %s", pl_type_text(type),
                           translated.fault);
    return PL_OK;
}
