/* Calls of the math library: kept exact by default, and vectorised on request. */
#include "codegen/translate.h"

#include <stdlib.h>

/* A function of the library, by its name for doubles. */
typedef struct MathFunction {
    const char *name;
    unsigned num_inputs;
    /* It has one right result, so LLVM may compute that in any way. libmvec has all the others. */
    bool is_exact;
} MathFunction;

/* In order of name. */
static const MathFunction functions[] = {
    {"acos", 1},        {"acosh", 1},
    {"asin", 1},        {"asinh", 1},
    {"atan", 1},        {"atan2", 2},
    {"atanh", 1},       {"cbrt", 1},
    {"ceil", 1, true},  {"cos", 1},
    {"cosh", 1},        {"erf", 1},
    {"erfc", 1},        {"exp", 1},
    {"exp10", 1},       {"exp2", 1},
    {"expm1", 1},       {"floor", 1, true},
    {"fma", 3, true},   {"fmod", 2, true},
    {"hypot", 2},       {"log", 1},
    {"log10", 1},       {"log1p", 1},
    {"log2", 1},        {"nearbyint", 1, true},
    {"pow", 2},         {"rint", 1, true},
    {"round", 1, true}, {"roundeven", 1, true},
    {"sin", 1},         {"sinh", 1},
    {"tan", 1},         {"tanh", 1},
    {"trunc", 1, true},
};

enum { MAX_INPUTS = 3 };

static int compare_name(const void *name, const void *function)
{
    return pl_str_compare(*(const PlStr *)name, pl_str(((const MathFunction *)function)->name));
}

static const MathFunction *find_function(PlStr name)
{
    return bsearch(&name, functions, PL_COUNT(functions), sizeof *functions, compare_name);
}

/* The function that an op other than a call stands for, or NULL. For sincos, the first. */
static const MathFunction *function_behind(const PlOp *op)
{
    if (op->kind == PL_LLVM_FREM || op->kind == PL_LLVM_INTR_SINCOS)
        return find_function(pl_str(op->kind == PL_LLVM_FREM ? "fmod" : "sin"));
    return op->info->def->data ? find_function(pl_str_drop(op->info->name, strlen("llvm.intr.")))
                               : NULL;
}

/* The function that a call names, if it has that function's types. */
static const MathFunction *function_called(const PlOp *op)
{
    if (op->num_results != 1 || !op->num_operands)
        return NULL;
    PlType *type = pl_op_result_type(op, 0);
    PlStr name = pl_symbol_attr_name(pl_op_props(op)[0]);
    bool is_single = type->width == 32 && name.len && name.data[name.len - 1] == 'f';
    if (type->kind != PL_TYPE_FLOAT || (!is_single && type->width != 64))
        return NULL;
    const MathFunction *function = find_function(pl_str_of(name.data, name.len - is_single));
    bool takes_floats =
        pl_op_operand_type(op, 0) == type && pl_op_operand_type(op, op->num_operands - 1) == type;
    return function && takes_floats && function->num_inputs == op->num_operands ? function : NULL;
}

static bool must_be_exact(const PlTranslator *t, const PlOp *op)
{
    return t->machine->options.vector_library == PL_VECLIB_NONE &&
           !(pl_fast_math_of(t, op) & PL_LLVM_AFN);
}

/* Kernels cannot see errno, so the calls count as pure. */
static void mark_pure(LLVMValueRef call, bool is_exact)
{
    pl_add_attribute(call, LLVMAttributeFunctionIndex, "memory", 0);
    pl_add_attribute(call, LLVMAttributeFunctionIndex, "nounwind", 0);
    pl_add_attribute(call, LLVMAttributeFunctionIndex, "willreturn", 0);
    if (is_exact)
        pl_add_attribute(call, LLVMAttributeFunctionIndex, "nobuiltin", 0);
}

static LLVMTypeRef function_type(const MathFunction *function, LLVMTypeRef type)
{
    return LLVMFunctionType(type, (LLVMTypeRef[]){type, type, type}, function->num_inputs, false);
}

static const char *plain_name(const MathFunction *function, bool is_double)
{
    return pl_scratch_format("%s%s", function->name, is_double ? "" : "f");
}

/* Floats narrower than f32 are computed in f32. */
static LLVMValueRef call_scalar(PlTranslator *t, const MathFunction *function, LLVMValueRef *args)
{
    LLVMTypeRef given = LLVMTypeOf(args[0]);
    bool is_double = LLVMGetTypeKind(given) == LLVMDoubleTypeKind;
    LLVMTypeRef type = is_double ? given : LLVMFloatTypeInContext(t->context);
    /* glibc has a second name for each function, such as expf64. */
    const char *name = pl_defines_own(t, plain_name(function, is_double))
                           ? pl_scratch_format("%sf%d", function->name, is_double ? 64 : 32)
                           : plain_name(function, is_double);
    LLVMValueRef widened[MAX_INPUTS];
    for (unsigned i = 0; i < function->num_inputs; i++)
        widened[i] = LLVMBuildFPCast(t->builder, args[i], type, "");
    LLVMTypeRef signature = function_type(function, type);
    LLVMValueRef call =
        LLVMBuildCall2(t->builder, signature, pl_declare_function(t, name, signature), widened,
                       function->num_inputs, "");
    mark_pure(call, true);
    return LLVMBuildFPCast(t->builder, call, given, "");
}

static LLVMValueRef call_each_lane(PlTranslator *t, const MathFunction *function, const PlOp *op)
{
    PlType *type = pl_op_operand_type(op, 0);
    LLVMValueRef inputs[MAX_INPUTS] = {0};
    for (unsigned i = 0; i < function->num_inputs; i++)
        inputs[i] = pl_translated_operand(t, op, i);
    if (type->kind != PL_TYPE_VECTOR)
        return call_scalar(t, function, inputs);
    LLVMValueRef result = LLVMGetPoison(pl_translate_type(t, type));
    for (int64_t lane = 0; lane < pl_llvm_lanes(type); lane++) {
        LLVMValueRef index = pl_const_i32(t, lane), args[MAX_INPUTS];
        for (unsigned i = 0; i < function->num_inputs; i++)
            args[i] = LLVMBuildExtractElement(t->builder, inputs[i], index, "");
        result =
            LLVMBuildInsertElement(t->builder, result, call_scalar(t, function, args), index, "");
    }
    return result;
}

/* libmvec */

static const struct {
    char letter;
    unsigned bits;
} units[] = {
    [PL_SSE] = {'b', 128}, [PL_AVX] = {'c', 256}, [PL_AVX2] = {'d', 256}, [PL_AVX512] = {'e', 512}};

static bool has_variants(const PlTranslator *t, const MathFunction *function, PlType *scalar)
{
    return t->machine->options.vector_library == PL_VECLIB_LIBMVEC && !function->is_exact &&
           scalar->kind == PL_TYPE_FLOAT && (scalar->width == 32 || scalar->width == 64);
}

/* The versions for AVX2 are as wide as those for AVX, and quicker. */
static bool is_worth_using(const PlTranslator *t, PlVectorUnit unit)
{
    return unit != PL_AVX || t->machine->vectors == PL_AVX;
}

static const char *variant_shape(const MathFunction *function, PlType *scalar, PlVectorUnit unit)
{
    return pl_scratch_format("N%u%s", units[unit].bits / scalar->width,
                             function->num_inputs == 2 ? "vv" : "v");
}

static LLVMValueRef declare_variant(PlTranslator *t, const MathFunction *function, PlType *scalar,
                                    PlVectorUnit unit)
{
    const char *name =
        pl_scratch_format("_ZGV%c%s_%s", units[unit].letter, variant_shape(function, scalar, unit),
                          plain_name(function, scalar->width == 64));
    LLVMTypeRef vector =
        LLVMVectorType(pl_translate_type(t, scalar), units[unit].bits / scalar->width);
    return pl_declare_function(t, name, function_type(function, vector));
}

/* Calls libmvec on each register's worth of lanes. The last lane also fills any that are left. */
static LLVMValueRef call_variants(PlTranslator *t, const MathFunction *function, const PlOp *op)
{
    PlType *type = pl_op_result_type(op, 0);
    int64_t count = pl_llvm_lanes(type);
    PlVectorUnit unit = PL_SSE;
    while (unit < t->machine->vectors &&
           (units[unit].bits < count * type->element->width || !is_worth_using(t, unit)))
        unit++;
    unsigned width = units[unit].bits / type->element->width;
    LLVMValueRef callee = declare_variant(t, function, type->element, unit);
    LLVMTypeRef signature =
        function_type(function, LLVMVectorType(pl_translate_type(t, type->element), width));
    LLVMValueRef poison = LLVMGetPoison(pl_translate_type(t, type)), result = poison;
    LLVMValueRef *lanes = PL_SCRATCH(LLVMValueRef, width), args[MAX_INPUTS];
    for (int64_t start = 0; start < count; start += width) {
        for (unsigned i = 0; i < width; i++)
            lanes[i] = pl_const_i32(t, PL_MIN(start + i, count - 1));
        for (unsigned i = 0; i < function->num_inputs; i++)
            args[i] = LLVMBuildShuffleVector(t->builder, pl_translated_operand(t, op, i), poison,
                                             LLVMConstVector(lanes, width), "");
        LLVMValueRef part =
            LLVMBuildCall2(t->builder, signature, callee, args, function->num_inputs, "");
        mark_pure(part, false);
        for (unsigned i = 0; i < width && start + i < count; i++) {
            LLVMValueRef lane = LLVMBuildExtractElement(t->builder, part, pl_const_i32(t, i), "");
            result = LLVMBuildInsertElement(t->builder, result, lane, lanes[i], "");
        }
    }
    return result;
}

LLVMValueRef pl_translate_library_math(PlTranslator *t, const PlOp *op)
{
    const MathFunction *function = function_behind(op);
    if (!function)
        return NULL;
    PlType *type = pl_op_operand_type(op, 0);
    uint32_t width = pl_type_scalar(type)->width;
    if (pl_op_result_type(op, 0)->kind == PL_TYPE_VECTOR &&
        has_variants(t, function, type->element))
        return call_variants(t, function, op);
    bool needs_call = (!function->is_exact && must_be_exact(t, op)) ||
                      pl_defines_own(t, plain_name(function, width == 64));
    if (!needs_call || width > 64 || type->scalable)
        return NULL;
    LLVMValueRef result = call_each_lane(t, function, op);
    if (op->kind != PL_LLVM_INTR_SINCOS)
        return result;
    LLVMValueRef pair = LLVMGetPoison(pl_translate_type(t, pl_op_result_type(op, 0)));
    pair = LLVMBuildInsertValue(t->builder, pair, result, 0, "");
    return LLVMBuildInsertValue(t->builder, pair,
                                call_each_lane(t, find_function(pl_str("cos")), op), 1, "");
}

/* Appends the words that tell LLVM of libmvec's version for one vector unit. */
static void add_variant(PlTranslator *t, const MathFunction *function, LLVMValueRef call,
                        PlType *scalar, PlVectorUnit unit, PlBuf *variants)
{
    size_t len;
    const char *name = LLVMGetValueName2(declare_variant(t, function, scalar, unit), &len);
    pl_buf_printf(variants, "%s_ZGV_LLVM_%s_%s(%s)", variants->len ? "," : "",
                  variant_shape(function, scalar, unit),
                  LLVMGetValueName2(LLVMGetCalledValue(call), &len), name);
}

void pl_describe_math_call(PlTranslator *t, const PlOp *op, LLVMValueRef call)
{
    const MathFunction *function =
        op->kind == PL_LLVM_CALL ? function_called(op) : function_behind(op);
    if (!function || function->is_exact)
        return;
    if (op->kind == PL_LLVM_CALL)
        mark_pure(call, must_be_exact(t, op));
    PlType *type = pl_op_result_type(op, 0);
    if (!has_variants(t, function, type))
        return;
    PL_AUTO_BUF PlBuf variants = {0};
    for (PlVectorUnit unit = PL_SSE; unit <= t->machine->vectors; unit++)
        if (is_worth_using(t, unit))
            add_variant(t, function, call, type, unit, &variants);
    pl_add_text_attribute(call, "vector-function-abi-variant", pl_buf_cstr(&variants));
}
