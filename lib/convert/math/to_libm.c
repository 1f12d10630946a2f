/* --convert-math-to-libm. */
#include "convert/math/libm.h"
#include "dialect/func/func.h"

static const char *const suffixes[PL_FLOAT_KIND_COUNT] = {
    [PL_F32] = "f", [PL_F64] = "", [PL_F80] = "l", [PL_F128] = "f128"};

static PlValue *call_libm(PlConverter *cv, const PlOp *op, PlValues args)
{
    PlTypes result = PL_TYPES(args.data[0]->type);
    PlStr name = pl_str(
        pl_scratch_format("%s%s", pl_math_libm_name(op), suffixes[result.data[0]->float_kind]));
    PlBuilder *declarer = pl_convert_declare(cv, name);
    if (declarer) {
        PlType *type = pl_function_type(cv->ctx, pl_value_types(args), result);
        /* Kernels never read errno, so a call may be moved or dropped. */
        pl_op_set_attr(pl_build_func(declarer, name, type, true), "llvm.readnone",
                       pl_unit_attr(cv->ctx));
    }
    return pl_op_result(pl_build_call(cv->builder, name, args, result), 0);
}

static void call_for_each_lane(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                               PlValue **results)
{
    PlType *type = types.data[0];
    if (type->kind != PL_TYPE_VECTOR) {
        results[0] = call_libm(cv, op, operands);
        return;
    }
    PlValues args = PL_ZEROS(PlValues, operands.len);
    results[0] = pl_llvm_poison(cv, type);
    for (int64_t lane = 0; lane < type->shape.data[0]; lane++) {
        PlValue *position = pl_llvm_int(cv, pl_int_type(cv->ctx, 64), lane);
        PL_EACH (i, operands)
            args.data[i] =
                pl_build_binary(cv->builder, PL_LLVM_EXTRACTELEMENT, operands.data[i], position);
        PlValue *value = call_libm(cv, op, args);
        results[0] = PL_BUILD_VALUE(cv->builder, PL_LLVM_INSERTELEMENT,
                                    .operands = PL_VALUES(results[0], value, position));
    }
}

bool pl_lower_to_libm(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_result_type(op, 0);
    if (type->scalable || (uint64_t)pl_shape_count(type->shape) > PL_MAX_UNROLLED)
        return pl_convert_decline(
            cv, "the C library takes one lane at a time, and there may be too many");
    return pl_lower_rows(cv, op, operands, call_for_each_lane);
}

static const PlConvertPattern patterns[] = {
    PL_LIBM(PL_MATH_ABSF),  PL_LIBM(PL_MATH_ACOS),     PL_LIBM(PL_MATH_ACOSH),
    PL_LIBM(PL_MATH_ASIN),  PL_LIBM(PL_MATH_ASINH),    PL_LIBM(PL_MATH_ATAN),
    PL_LIBM(PL_MATH_ATAN2), PL_LIBM(PL_MATH_ATANH),    PL_LIBM(PL_MATH_CBRT),
    PL_LIBM(PL_MATH_CEIL),  PL_LIBM(PL_MATH_COPYSIGN), PL_LIBM(PL_MATH_COS),
    PL_LIBM(PL_MATH_COSH),  PL_LIBM(PL_MATH_ERF),      PL_LIBM(PL_MATH_ERFC),
    PL_LIBM(PL_MATH_EXP),   PL_LIBM(PL_MATH_EXP2),     PL_LIBM(PL_MATH_EXPM1),
    PL_LIBM(PL_MATH_FLOOR), PL_LIBM(PL_MATH_FMA),      PL_LIBM(PL_MATH_LOG),
    PL_LIBM(PL_MATH_LOG10), PL_LIBM(PL_MATH_LOG1P),    PL_LIBM(PL_MATH_LOG2),
    PL_LIBM(PL_MATH_POWF),  PL_LIBM(PL_MATH_ROUND),    PL_LIBM(PL_MATH_ROUNDEVEN),
    PL_LIBM(PL_MATH_SIN),   PL_LIBM(PL_MATH_SINH),     PL_LIBM(PL_MATH_SQRT),
    PL_LIBM(PL_MATH_TAN),   PL_LIBM(PL_MATH_TANH),     PL_LIBM(PL_MATH_TRUNC),
};

const PlConvertSet pl_math_to_libm_patterns = {PL_PATTERNS(patterns),
                                               PL_INCLUDES(&pl_math_compound_patterns)};

static PlPassResult run_math_to_libm(const PlPassRun *run, PlOp *root)
{
    /* The types matter only to vectors, whose lanes are reached with ops of the llvm dialect. */
    return pl_convert(root, &(PlConversion){.patterns = &pl_math_to_libm_patterns,
                                            .convert_type = pl_llvm_convert_type,
                                            .options = &(PlLLVMOptions){0}});
}

const PlPassDef pl_math_to_libm_pass = {
    .name = "convert-math-to-libm",
    .summary = "Turn math ops into calls of the C library.",
    .anchor = "builtin.module",
    .run = run_math_to_libm,
};
