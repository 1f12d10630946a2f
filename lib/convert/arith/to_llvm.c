/* --convert-arith-to-llvm, and the same for index and ub, which are small. */
#include "convert/arith/elementwise.h"
#include "dialect/index/index.h"
#include "dialect/ub/ub.h"
#include "support/float.h"
#include "support/wide.h"

/* arith */

static bool lower_constant(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlAttr *value = pl_op_props(op)[0];
    PlType *source = pl_op_result_type(op, 0), *element = pl_type_scalar(source);
    if (pl_type_is_shaped(source) && source->kind != PL_TYPE_VECTOR)
        return pl_convert_decline(cv, "only numbers and vectors have constants in LLVM");
    /* A number of a type that LLVM lacks is carried as its bits. */
    PlType *carrier = pl_convert_type(cv, element);
    if (element->kind != PL_TYPE_INDEX && carrier != element) {
        if (value->kind == PL_ATTR_FLOAT)
            value = pl_bits_attr(carrier, value->bits);
        else if (value->kind == PL_ATTR_DENSE)
            value = pl_dense_attr(pl_type_with_element(source, carrier), value->text);
    }
    return pl_convert_replace_with(cv, pl_llvm_constant(cv, value, pl_convert_type(cv, source)));
}

static void resize_row(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                       PlValue **results)
{
    bool is_signed = op->kind == PL_ARITH_INDEX_CAST || op->kind == PL_INDEX_CASTS;
    results[0] = pl_llvm_resize(cv, operands.data[0], types.data[0], is_signed);
}

static PlType *converted_element(PlConverter *cv, PlType *type)
{
    return pl_convert_type(cv, pl_type_scalar(type));
}

/* An index cast or a bitcast, which does nothing if the elements end up the same. */
static bool lower_reinterpretation(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    bool is_bitcast = op->kind == PL_ARITH_BITCAST;
    bool keeps_elements = converted_element(cv, from) == converted_element(cv, to);
    if (pl_type_is_memref(from) ? keeps_elements || is_bitcast : keeps_elements)
        return operands.data[0]->type == pl_convert_type(cv, to) &&
               pl_convert_replace_with(cv, operands.data[0]);
    if (pl_type_is_memref(from))
        return pl_convert_decline(cv, "the elements of a memref cannot change size in place");
    return is_bitcast ? pl_lower_directly(cv, op, operands)
                      : pl_lower_rows(cv, op, operands, resize_row);
}

static void add_with_carry(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                           PlValue **results)
{
    results[0] = PL_BUILD_VALUE(cv->builder, PL_LLVM_ADD, .operands = operands);
    results[1] = pl_build_llvm_icmp(cv->builder, PL_ICMP_ULT, results[0], operands.data[0]);
}

static void multiply_wide(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                          PlValue **results)
{
    PlType *type = types.data[0];
    uint32_t width = pl_type_scalar(type)->width;
    PlType *wide = pl_type_with_element(type, pl_int_type(cv->ctx, 2 * width));
    bool is_signed = op->kind == PL_ARITH_MULSI_EXTENDED;
    PlValue *lhs = pl_llvm_resize(cv, operands.data[0], wide, is_signed);
    PlValue *rhs = pl_llvm_resize(cv, operands.data[1], wide, is_signed);
    PlValue *product = pl_build_binary(cv->builder, PL_LLVM_MUL, lhs, rhs);
    results[0] = pl_llvm_resize(cv, product, type, false);
    product = pl_build_binary(cv->builder, PL_LLVM_LSHR, product, pl_llvm_int(cv, wide, width));
    results[1] = pl_llvm_resize(cv, product, type, false);
}

static bool lower_extended(PlConverter *cv, PlOp *op, PlValues operands)
{
    if (op->kind == PL_ARITH_ADDUI_EXTENDED)
        return pl_lower_rows(cv, op, operands, add_with_carry);
    if (pl_type_scalar(pl_op_result_type(op, 0))->width > PL_MAX_INT_WIDTH / 2)
        return pl_convert_decline(cv, "the whole product would be too wide");
    return pl_lower_rows(cv, op, operands, multiply_wide);
}

/* LLVM's own code for an integer of more than 128 bits lets the float's exponent wrap. So the
 * integer is first limited to the least power of two that overflows. */
static void convert_int_row(PlConverter *cv, const PlOp *op, PlValues operands, PlTypes types,
                            PlValue **results)
{
    PlBuilder *b = cv->builder;
    PlValue *value = operands.data[0];
    PlType *element = pl_type_scalar(value->type);
    bool is_signed = op->kind == PL_ARITH_SITOFP;
    PlFloatKind kind = PL_MAX(pl_type_scalar(types.data[0])->float_kind, PL_F32);
    uint32_t overflows = pl_float_format(kind)->bias + 1;
    if (element->width > overflows + is_signed) {
        PlWide limit = pl_wide_shl(pl_wide_from_uint(element->width, 1), overflows);
        value = pl_build_binary(b, is_signed ? PL_ARITH_MINSI : PL_ARITH_MINUI, value,
                                pl_build_bits(b, value->type, limit));
        if (is_signed)
            value = pl_build_binary(b, PL_ARITH_MAXSI, value,
                                    pl_build_bits(b, value->type, pl_wide_neg(limit)));
    }
    results[0] = PL_BUILD_VALUE(b, is_signed ? PL_LLVM_SITOFP : PL_LLVM_UITOFP,
                                .operands = PL_VALUES(value), .results = types);
}

static bool lower_int_to_float(PlConverter *cv, PlOp *op, PlValues operands)
{
    return pl_lower_rows(cv, op, operands, convert_int_row);
}

static const PlSoftCasts soft_casts = {.floats = PL_SMALL_FLOATS, .directed_rounding = true};

static const PlConvertPattern arith_patterns[] = {
    {.root = PL_ARITH_CONSTANT, .rewrite = lower_constant},
    PL_DIRECT(PL_ARITH_ADDI, PL_LLVM_ADD),
    PL_DIRECT(PL_ARITH_SUBI, PL_LLVM_SUB),
    PL_DIRECT(PL_ARITH_MULI, PL_LLVM_MUL),
    PL_DIRECT(PL_ARITH_DIVUI, PL_LLVM_UDIV),
    PL_DIRECT(PL_ARITH_DIVSI, PL_LLVM_SDIV),
    PL_DIRECT(PL_ARITH_REMUI, PL_LLVM_UREM),
    PL_DIRECT(PL_ARITH_REMSI, PL_LLVM_SREM),
    PL_DIRECT(PL_ARITH_ANDI, PL_LLVM_AND),
    PL_DIRECT(PL_ARITH_ORI, PL_LLVM_OR),
    PL_DIRECT(PL_ARITH_XORI, PL_LLVM_XOR),
    PL_DIRECT(PL_ARITH_SHLI, PL_LLVM_SHL),
    PL_DIRECT(PL_ARITH_SHRUI, PL_LLVM_LSHR),
    PL_DIRECT(PL_ARITH_SHRSI, PL_LLVM_ASHR),
    PL_DIRECT(PL_ARITH_MAXSI, PL_LLVM_INTR_SMAX),
    PL_DIRECT(PL_ARITH_MAXUI, PL_LLVM_INTR_UMAX),
    PL_DIRECT(PL_ARITH_MINSI, PL_LLVM_INTR_SMIN),
    PL_DIRECT(PL_ARITH_MINUI, PL_LLVM_INTR_UMIN),
    {.root = PL_ARITH_ADDUI_EXTENDED, .rewrite = lower_extended},
    {.root = PL_ARITH_MULSI_EXTENDED, .rewrite = lower_extended},
    {.root = PL_ARITH_MULUI_EXTENDED, .rewrite = lower_extended},

    PL_DIRECT_FLOAT(PL_ARITH_NEGF, PL_LLVM_FNEG),
    PL_DIRECT_FLOAT(PL_ARITH_ADDF, PL_LLVM_FADD),
    PL_DIRECT_FLOAT(PL_ARITH_SUBF, PL_LLVM_FSUB),
    PL_DIRECT_FLOAT(PL_ARITH_MULF, PL_LLVM_FMUL),
    PL_DIRECT_FLOAT(PL_ARITH_DIVF, PL_LLVM_FDIV),
    PL_DIRECT_FLOAT(PL_ARITH_REMF, PL_LLVM_FREM),
    PL_DIRECT_FLOAT(PL_ARITH_MAXIMUMF, PL_LLVM_INTR_MAXIMUM),
    PL_DIRECT_FLOAT(PL_ARITH_MAXNUMF, PL_LLVM_INTR_MAXNUM),
    PL_DIRECT_FLOAT(PL_ARITH_MINIMUMF, PL_LLVM_INTR_MINIMUM),
    PL_DIRECT_FLOAT(PL_ARITH_MINNUMF, PL_LLVM_INTR_MINNUM),

    PL_DIRECT(PL_ARITH_EXTUI, PL_LLVM_ZEXT),
    PL_DIRECT(PL_ARITH_EXTSI, PL_LLVM_SEXT),
    PL_DIRECT(PL_ARITH_TRUNCI, PL_LLVM_TRUNC),
    {.root = PL_ARITH_EXTF, .expand = pl_expand_float_cast, .data = &soft_casts},
    {.root = PL_ARITH_TRUNCF, .expand = pl_expand_float_cast, .data = &soft_casts},
    PL_DIRECT(PL_ARITH_EXTF, PL_LLVM_FPEXT),
    PL_DIRECT(PL_ARITH_TRUNCF, PL_LLVM_FPTRUNC),
    {.root = PL_ARITH_UITOFP, .expand = pl_expand_int_to_narrow_float},
    {.root = PL_ARITH_UITOFP, .rewrite = lower_int_to_float},
    {.root = PL_ARITH_SITOFP, .expand = pl_expand_int_to_narrow_float},
    {.root = PL_ARITH_SITOFP, .rewrite = lower_int_to_float},
    PL_DIRECT_FLOAT(PL_ARITH_FPTOUI, PL_LLVM_FPTOUI),
    PL_DIRECT_FLOAT(PL_ARITH_FPTOSI, PL_LLVM_FPTOSI),
    {.root = PL_ARITH_INDEX_CAST, .rewrite = lower_reinterpretation},
    {.root = PL_ARITH_INDEX_CASTUI, .rewrite = lower_reinterpretation},
    {.root = PL_ARITH_BITCAST,
     .rewrite = lower_reinterpretation,
     .data = &(const PlOpKind){PL_LLVM_BITCAST}},

    PL_DIRECT(PL_ARITH_CMPI, PL_LLVM_ICMP),
    PL_DIRECT_FLOAT(PL_ARITH_CMPF, PL_LLVM_FCMP),
    PL_DIRECT(PL_ARITH_SELECT, PL_LLVM_SELECT),
};

const PlConvertSet pl_arith_to_llvm_patterns = {PL_PATTERNS(arith_patterns),
                                                PL_INCLUDES(&pl_arith_expansions)};

static PlPassResult run_arith_to_llvm(const PlPassRun *run, PlOp *root)
{
    return pl_llvm_index_step(run, root, &pl_arith_to_llvm_patterns);
}

const PlPassDef pl_arith_to_llvm_pass = {
    .name = "convert-arith-to-llvm",
    .summary = "Lower the arith dialect to the llvm dialect.",
    .options = pl_index_bitwidth_options,
    .run = run_arith_to_llvm,
};

/* index */

static bool lower_index_op(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlBuilder *b = cv->builder;
    switch (op->kind) {
    case PL_INDEX_CONSTANT:
        return pl_convert_replace_with(cv, pl_llvm_index(cv, pl_op_props(op)[0]->value));
    case PL_INDEX_BOOL_CONSTANT:
        return lower_constant(cv, op, operands);
    case PL_INDEX_SIZEOF:
        return pl_convert_replace_with(cv, pl_llvm_index(cv, pl_llvm_index_type(cv)->width));
    case PL_INDEX_CASTS:
    case PL_INDEX_CASTU:
        return pl_lower_rows(cv, op, operands, resize_row);
    case PL_INDEX_CMP:
        return pl_convert_replace_with(
            cv, pl_build_llvm_icmp(b, pl_op_predicate(op), operands.data[0], operands.data[1]));
    default:
        return pl_convert_replace_with(
            cv, PL_BUILD_VALUE(b, pl_index_arith_kind(op), .operands = operands));
    }
}

static const PlConvertPattern index_patterns[] = {
#define PL_OP(ID, ...) {.root = PL_##ID, .rewrite = lower_index_op},
#include "dialect/index/ops.def"
#undef PL_OP
};

const PlConvertSet pl_index_to_llvm_patterns = {PL_PATTERNS(index_patterns)};

static PlPassResult run_index_to_llvm(const PlPassRun *run, PlOp *root)
{
    return pl_llvm_index_step(run, root, &pl_index_to_llvm_patterns);
}

const PlPassDef pl_index_to_llvm_pass = {
    .name = "convert-index-to-llvm",
    .summary = "Lower the index dialect to the llvm dialect.",
    .options = pl_index_bitwidth_options,
    .run = run_index_to_llvm,
};

/* ub */

static bool lower_poison(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_convert_type(cv, pl_op_result_type(op, 0));
    return pl_convert_replace_with(cv, pl_llvm_poison(cv, type));
}

static bool lower_unreachable(PlConverter *cv, PlOp *op, PlValues operands)
{
    PL_BUILD(cv->builder, PL_LLVM_UNREACHABLE);
    return pl_convert_replace(cv, (PlValues){0});
}

static const PlConvertPattern ub_patterns[] = {
    {.root = PL_UB_POISON, .rewrite = lower_poison},
    {.root = PL_UB_UNREACHABLE, .rewrite = lower_unreachable},
};

const PlConvertSet pl_ub_to_llvm_patterns = {PL_PATTERNS(ub_patterns)};

static PlPassResult run_ub_to_llvm(const PlPassRun *run, PlOp *root)
{
    return pl_llvm_index_step(run, root, &pl_ub_to_llvm_patterns);
}

const PlPassDef pl_ub_to_llvm_pass = {
    .name = "convert-ub-to-llvm",
    .summary = "Lower the ub dialect to the llvm dialect.",
    .options = pl_index_bitwidth_options,
    .run = run_ub_to_llvm,
};
