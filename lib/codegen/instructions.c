/* The ops that are one LLVM instruction or constant each. */
#include "codegen/translate.h"

#define ROW(ID) [PL_LLVM_##ID - PL_BEFORE_LLVM]

/* The LLVMOpcode of each binary operator and cast; 0 for other ops. */
static const uint8_t opcodes[PL_LLVM_END_OF_OPS - PL_BEFORE_LLVM] = {
    ROW(ADD) = LLVMAdd,
    ROW(SUB) = LLVMSub,
    ROW(MUL) = LLVMMul,
    ROW(SHL) = LLVMShl,
    ROW(UDIV) = LLVMUDiv,
    ROW(SDIV) = LLVMSDiv,
    ROW(LSHR) = LLVMLShr,
    ROW(ASHR) = LLVMAShr,
    ROW(UREM) = LLVMURem,
    ROW(SREM) = LLVMSRem,
    ROW(AND) = LLVMAnd,
    ROW(XOR) = LLVMXor,
    ROW(OR) = LLVMOr,
    ROW(FADD) = LLVMFAdd,
    ROW(FSUB) = LLVMFSub,
    ROW(FMUL) = LLVMFMul,
    ROW(FDIV) = LLVMFDiv,
    ROW(FREM) = LLVMFRem,
    ROW(SEXT) = LLVMSExt,
    ROW(ZEXT) = LLVMZExt,
    ROW(TRUNC) = LLVMTrunc,
    ROW(FPEXT) = LLVMFPExt,
    ROW(FPTRUNC) = LLVMFPTrunc,
    ROW(SITOFP) = LLVMSIToFP,
    ROW(UITOFP) = LLVMUIToFP,
    ROW(FPTOSI) = LLVMFPToSI,
    ROW(FPTOUI) = LLVMFPToUI,
    ROW(PTRTOINT) = LLVMPtrToInt,
    ROW(INTTOPTR) = LLVMIntToPtr,
    ROW(ADDRSPACECAST) = LLVMAddrSpaceCast,
    ROW(BITCAST) = LLVMBitCast,
};

static const LLVMIntPredicate int_predicates[] = {
    [PL_ICMP_EQ] = LLVMIntEQ,   [PL_ICMP_NE] = LLVMIntNE,   [PL_ICMP_SLT] = LLVMIntSLT,
    [PL_ICMP_SLE] = LLVMIntSLE, [PL_ICMP_SGT] = LLVMIntSGT, [PL_ICMP_SGE] = LLVMIntSGE,
    [PL_ICMP_ULT] = LLVMIntULT, [PL_ICMP_ULE] = LLVMIntULE, [PL_ICMP_UGT] = LLVMIntUGT,
    [PL_ICMP_UGE] = LLVMIntUGE,
};

static const LLVMRealPredicate float_predicates[] = {
    LLVMRealPredicateFalse,
    LLVMRealOEQ,
    LLVMRealOGT,
    LLVMRealOGE,
    LLVMRealOLT,
    LLVMRealOLE,
    LLVMRealONE,
    LLVMRealORD,
    LLVMRealUEQ,
    LLVMRealUGT,
    LLVMRealUGE,
    LLVMRealULT,
    LLVMRealULE,
    LLVMRealUNE,
    LLVMRealUNO,
    LLVMRealPredicateTrue,
};

unsigned pl_fast_math_of(const PlTranslator *t, const PlOp *op)
{
    if (t->machine->options.fast_math)
        return PL_LLVM_FAST;
    PlAttr *flags = pl_op_attr(op, "fastmathFlags");
    bool contracts =
        t->machine->options.fp_contract && (op->kind == PL_LLVM_FADD || op->kind == PL_LLVM_FSUB ||
                                            op->kind == PL_LLVM_FMUL || op->kind == PL_LLVM_FNEG);
    return (flags ? (unsigned)flags->value : 0) | (contracts ? PL_LLVM_CONTRACT : 0);
}

static void set_fast_math(const PlTranslator *t, const PlOp *op, LLVMValueRef instruction)
{
    /* In the order of PlLlvmFastMath's bits. */
    static const LLVMFastMathFlags flags[] = {
        LLVMFastMathNoNaNs,          LLVMFastMathNoInfs,        LLVMFastMathNoSignedZeros,
        LLVMFastMathAllowReciprocal, LLVMFastMathAllowContract, LLVMFastMathApproxFunc,
        LLVMFastMathAllowReassoc};
    unsigned allowed = pl_fast_math_of(t, op);
    LLVMFastMathFlags translated = 0;
    for (unsigned bit = 0; bit < PL_COUNT(flags); bit++)
        translated |= allowed >> bit & 1 ? flags[bit] : 0;
    LLVMSetFastMathFlags(instruction, translated);
}

/* An integer operator or a cast has at most one property, which holds its promises. */
static void set_promises(const PlOp *op, LLVMValueRef instruction)
{
    PlAttr *promise = op->num_props ? pl_op_props(op)[0] : NULL;
    if (pl_attr_is(promise, PL_ATTR_INT)) {
        LLVMSetNSW(instruction, (promise->value & PL_LLVM_NSW) != 0);
        LLVMSetNUW(instruction, (promise->value & PL_LLVM_NUW) != 0);
    } else if (pl_attr_is(promise, PL_ATTR_UNIT)) {
        if (op->kind == PL_LLVM_OR)
            LLVMSetIsDisjoint(instruction, true);
        else if (op->num_operands == 1)
            LLVMSetNNeg(instruction, true);
        else
            LLVMSetExact(instruction, true);
    }
}

/* Aggregates and vectors */

static LLVMValueRef extract_member(PlTranslator *t, LLVMValueRef container, PlInts position)
{
    PL_EACH (i, position)
        container = LLVMBuildExtractValue(t->builder, container, (unsigned)position.data[i], "");
    return container;
}

/* The C API takes one index at a time. */
static LLVMValueRef insert_member(PlTranslator *t, LLVMValueRef container, LLVMValueRef member,
                                  PlInts position)
{
    if (position.len > 1)
        member = insert_member(t, extract_member(t, container, PL_SLICE(position, 0, 1)), member,
                               PL_SLICE(position, 1, position.len - 1));
    return LLVMBuildInsertValue(t->builder, container, member, (unsigned)position.data[0], "");
}

static LLVMValueRef shuffle_mask(PlTranslator *t, const PlOp *op)
{
    PlInts mask = pl_op_props(op)[0]->ints;
    LLVMTypeRef i32 = LLVMInt32TypeInContext(t->context);
    if (pl_op_result_type(op, 0)->scalable)
        return LLVMConstNull(LLVMScalableVectorType(i32, mask.len));
    LLVMValueRef *lanes = PL_SCRATCH(LLVMValueRef, mask.len);
    PL_EACH (i, mask)
        lanes[i] = mask.data[i] < 0 ? LLVMGetPoison(i32) : pl_const_i32(t, mask.data[i]);
    return LLVMConstVector(lanes, mask.len);
}

/* Memory */

static LLVMValueRef translate_gep(PlTranslator *t, const PlOp *op)
{
    PlAttr **props = pl_op_props(op);
    PlInts constants = props[1]->ints;
    LLVMValueRef *indices = PL_SCRATCH(LLVMValueRef, constants.len);
    uint32_t operand = 1;
    PL_EACH (i, constants)
        indices[i] = constants.data[i] == PL_GEP_DYNAMIC ? pl_translated_operand(t, op, operand++)
                                                         : pl_const_i32(t, constants.data[i]);
    int64_t given = props[2]->value;
    LLVMGEPNoWrapFlags flags =
        ((given & PL_GEP_INBOUNDS) == PL_GEP_INBOUNDS ? LLVMGEPFlagInBounds : 0) |
        (given & PL_GEP_NUSW ? LLVMGEPFlagNUSW : 0) | (given & PL_GEP_NUW ? LLVMGEPFlagNUW : 0);
    return LLVMBuildGEPWithNoWrapFlags(t->builder, pl_translate_type(t, props[0]->type),
                                       pl_translated_operand(t, op, 0), indices, constants.len, "",
                                       flags);
}

/* The dialect numbers its orderings as LLVM does. */
static LLVMAtomicOrdering ordering(const PlOp *op, const char *name)
{
    return (LLVMAtomicOrdering)pl_op_attr(op, name)->value;
}

/* Any other scope is widened to all threads. */
static bool is_single_threaded(const PlOp *op)
{
    PlAttr *scope = pl_op_attr(op, "syncscope");
    return scope && pl_str_is(scope->text, "singlethread");
}

/* Applies the properties that accesses and allocations share. */
static LLVMValueRef describe_access(PlTranslator *t, const PlOp *op, LLVMValueRef access)
{
    PL_EACH (i, op->info->fields[PL_FIELD_PROPERTY]) {
        PlAttr *value = pl_op_props(op)[i];
        PlStr name = op->info->fields[PL_FIELD_PROPERTY].data[i].name;
        if (!value || (value->kind == PL_ATTR_INT && !value->value))
            continue;
        if (pl_str_is(name, "alignment")) {
            LLVMSetAlignment(access, (unsigned)value->value);
        } else if (pl_str_is(name, "ordering")) {
            LLVMSetOrdering(access, ordering(op, "ordering"));
        } else if (pl_str_is(name, "syncscope")) {
            LLVMSetAtomicSingleThread(access, is_single_threaded(op));
        } else if (pl_str_is(name, "volatile_")) {
            LLVMSetVolatile(access, true);
        } else if (pl_str_is(name, "weak")) {
            LLVMSetWeak(access, true);
        } else if (pl_str_is(name, "nontemporal")) {
            LLVMValueRef one = pl_const_i32(t, 1);
            LLVMSetMetadata(access, LLVMGetMDKindIDInContext(t->context, name.data, name.len),
                            LLVMMDNodeInContext(t->context, &one, 1));
        }
    }
    return access;
}

static LLVMValueRef translate_alloca(PlTranslator *t, const PlOp *op, LLVMTypeRef pointer)
{
    LLVMValueRef slot =
        LLVMBuildArrayAlloca(t->builder, pl_translate_type(t, pl_op_props(op)[0]->type),
                             pl_translated_operand(t, op, 0), "");
    return LLVMBuildAddrSpaceCast(t->builder, describe_access(t, op, slot), pointer, "");
}

static LLVMValueRef translate_access(PlTranslator *t, const PlOp *op, LLVMTypeRef type,
                                     LLVMValueRef *in)
{
    LLVMBuilderRef b = t->builder;
    switch (op->kind) {
    case PL_LLVM_LOAD:
        return LLVMBuildLoad2(b, type, in[0], "");
    case PL_LLVM_STORE:
        return LLVMBuildStore(b, in[0], in[1]);
    case PL_LLVM_ATOMICRMW:
        return LLVMBuildAtomicRMW(b, (LLVMAtomicRMWBinOp)pl_op_props(op)[0]->value, in[0], in[1],
                                  ordering(op, "ordering"), false);
    case PL_LLVM_CMPXCHG:
        return LLVMBuildAtomicCmpXchg(b, in[0], in[1], in[2], ordering(op, "success_ordering"),
                                      ordering(op, "failure_ordering"), false);
    default:
        return LLVMBuildFence(b, ordering(op, "ordering"), false, "");
    }
}

/* `in` holds the first operands, and `type` is the result's. */
static LLVMValueRef translate_irregular(PlTranslator *t, const PlOp *op, LLVMTypeRef type,
                                        LLVMValueRef *in)
{
    LLVMBuilderRef b = t->builder;
    PlAttr **props = pl_op_props(op);
    switch (op->kind) {
    case PL_LLVM_MLIR_CONSTANT:
        return pl_translate_constant(t, op, props[0], pl_op_result_type(op, 0));
    case PL_LLVM_MLIR_UNDEF:
        return LLVMGetUndef(type);
    case PL_LLVM_MLIR_POISON:
        return LLVMGetPoison(type);
    case PL_LLVM_MLIR_ZERO:
        return LLVMConstNull(type);
    case PL_LLVM_MLIR_ADDRESSOF:
        return pl_translate_symbol(t, pl_symbols_resolve(t->symbols, op, props[0]));
    case PL_LLVM_FNEG:
        return LLVMBuildFNeg(b, in[0], "");
    case PL_LLVM_ICMP:
        return LLVMBuildICmp(b, int_predicates[props[0]->value], in[0], in[1], "");
    case PL_LLVM_FCMP:
        return LLVMBuildFCmp(b, float_predicates[props[0]->value], in[0], in[1], "");
    case PL_LLVM_SELECT:
        return LLVMBuildSelect(b, in[0], in[1], in[2], "");
    case PL_LLVM_FREEZE:
        return LLVMBuildFreeze(b, in[0], "");
    case PL_LLVM_EXTRACTVALUE:
        return extract_member(t, in[0], props[0]->ints);
    case PL_LLVM_INSERTVALUE:
        return insert_member(t, in[0], in[1], props[0]->ints);
    case PL_LLVM_EXTRACTELEMENT:
        return LLVMBuildExtractElement(b, in[0], in[1], "");
    case PL_LLVM_INSERTELEMENT:
        return LLVMBuildInsertElement(b, in[0], in[1], in[2], "");
    case PL_LLVM_SHUFFLEVECTOR:
        return LLVMBuildShuffleVector(b, in[0], in[1], shuffle_mask(t, op), "");
    case PL_LLVM_ALLOCA:
        return pl_check_type(t, op, props[0]->type, false) ? NULL : translate_alloca(t, op, type);
    case PL_LLVM_GETELEMENTPTR:
        return pl_check_type(t, op, props[0]->type, false) ? NULL : translate_gep(t, op);
    case PL_LLVM_ATOMICRMW:
        if (props[0]->value >= PL_LLVM_RMW_FMAXIMUM && pl_op_result_type(op, 0)->width > 64) {
            pl_op_error(op, "cannot be compiled for floats wider than f64");
            return NULL;
        }
        return describe_access(t, op, translate_access(t, op, type, in));
    case PL_LLVM_CALL:
        return pl_translate_call(t, op);
    case PL_LLVM_CALL_INTRINSIC:
        return pl_translate_named_intrinsic(t, op);
    case PL_LLVM_INLINE_ASM:
        return pl_translate_inline_asm(t, op);
    default:
        return describe_access(t, op, translate_access(t, op, type, in));
    }
}

LLVMValueRef pl_translate_instruction(PlTranslator *t, const PlOp *op)
{
    LLVMTypeRef type = op->num_results ? pl_translate_type(t, pl_op_result_type(op, 0)) : NULL;
    LLVMValueRef in[3] = {0}, result;
    for (uint32_t i = 0; i < PL_MIN(op->num_operands, PL_COUNT(in)); i++)
        in[i] = pl_translated_operand(t, op, i);

    unsigned opcode = opcodes[op->kind - PL_BEFORE_LLVM];
    LLVMValueRef library_call = pl_translate_library_math(t, op);
    if (library_call)
        return library_call;
    if (opcode && op->num_operands == 2)
        result = LLVMBuildBinOp(t->builder, opcode, in[0], in[1], "");
    else if (opcode)
        result = LLVMBuildCast(t->builder, opcode, in[0], type, "");
    else if (op->info->def->data)
        result = pl_translate_intrinsic(t, op);
    else
        result = translate_irregular(t, op, type, in);

    /* The builder folds constants, and skips a cast to the same type. */
    if (!result || result == in[0] || !LLVMIsAInstruction(result))
        return result;
    if (LLVMCanValueUseFastMathFlags(result))
        set_fast_math(t, op, result);
    else if (opcode)
        set_promises(op, result);
    return result;
}
