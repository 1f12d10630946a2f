/* The arith dialect's enums, verifiers, irregular syntax and op table. */
#include "dialect/arith/fold.h"
#include "dialect/arith/rows.h"
#include "plumb/parser.h"
#include "plumb/printer.h"
#include "support/float.h"
#include "support/wide.h"

/* Enums */

const PlEnumCase pl_int_predicate_cases[] = {
    {"eq", PL_CMPI_EQ},
    {"ne", PL_CMPI_NE},
    {"slt", PL_CMPI_SLT},
    {"sle", PL_CMPI_SLE},
    {"sgt", PL_CMPI_SGT},
    {"sge", PL_CMPI_SGE},
    {"ult", PL_CMPI_ULT},
    {"ule", PL_CMPI_ULE},
    {"ugt", PL_CMPI_UGT},
    {"uge", PL_CMPI_UGE},
    {0},
};

const PlEnumDef pl_cmpi_predicate_enum = {
    .name = "cmpi_predicate",
    .int_width = 64,
    .cases = pl_int_predicate_cases,
};

const PlEnumDef pl_cmpf_predicate_enum = {
    .name = "cmpf_predicate",
    .int_width = 64,
    PL_CASES({"false", PL_CMPF_FALSE}, {"oeq", PL_CMPF_OEQ}, {"ogt", PL_CMPF_OGT},
             {"oge", PL_CMPF_OGE}, {"olt", PL_CMPF_OLT}, {"ole", PL_CMPF_OLE}, {"one", PL_CMPF_ONE},
             {"ord", PL_CMPF_ORD}, {"ueq", PL_CMPF_UEQ}, {"ugt", PL_CMPF_UGT}, {"uge", PL_CMPF_UGE},
             {"ult", PL_CMPF_ULT}, {"ule", PL_CMPF_ULE}, {"une", PL_CMPF_UNE}, {"uno", PL_CMPF_UNO},
             {"true", PL_CMPF_TRUE}),
};

const PlEnumDef pl_fastmath_enum = {
    .name = "fastmath",
    .dialect = "arith",
    .mnemonic = "fastmath",
    .separator = ",",
    PL_CASES({"none", 0}, {"fast", PL_FAST_ALL}, {"reassoc", PL_FAST_REASSOC},
             {"nnan", PL_FAST_NNAN}, {"ninf", PL_FAST_NINF}, {"nsz", PL_FAST_NSZ},
             {"arcp", PL_FAST_ARCP}, {"contract", PL_FAST_CONTRACT}, {"afn", PL_FAST_AFN}),
};

const PlEnumDef pl_overflow_enum = {
    .name = "overflow",
    .dialect = "arith",
    .mnemonic = "overflow",
    .separator = ", ",
    PL_CASES({"none", 0}, {"nsw", PL_OVERFLOW_NSW}, {"nuw", PL_OVERFLOW_NUW}),
};

const PlEnumDef pl_rounding_mode_enum = {
    .name = "rounding_mode",
    .int_width = 32,
    PL_CASES({"to_nearest_even", PL_ROUND_NEAREST_EVEN}, {"downward", PL_ROUND_DOWNWARD},
             {"upward", PL_ROUND_UPWARD}, {"toward_zero", PL_ROUND_TOWARD_ZERO},
             {"to_nearest_away", PL_ROUND_NEAREST_AWAY}),
};

const PlEnumDef pl_atomic_rmw_kind_enum = {
    .name = "atomic_rmw_kind",
    .int_width = 64,
    PL_CASES({"addf", PL_RMW_ADDF}, {"addi", PL_RMW_ADDI}, {"andi", PL_RMW_ANDI},
             {"assign", PL_RMW_ASSIGN}, {"maximumf", PL_RMW_MAXIMUMF}, {"maxnumf", PL_RMW_MAXNUMF},
             {"maxs", PL_RMW_MAXS}, {"maxu", PL_RMW_MAXU}, {"minimumf", PL_RMW_MINIMUMF},
             {"minnumf", PL_RMW_MINNUMF}, {"mins", PL_RMW_MINS}, {"minu", PL_RMW_MINU},
             {"mulf", PL_RMW_MULF}, {"muli", PL_RMW_MULI}, {"ori", PL_RMW_ORI},
             {"xori", PL_RMW_XORI}),
};

/* An op's flags are its last property. */
static uint32_t flags_of(const PlOp *op, const PlEnumDef *def)
{
    PlAttr *last = op->num_props ? pl_op_props(op)[op->num_props - 1] : NULL;
    return last && last->enum_def == def ? (uint32_t)last->value : 0;
}

uint32_t pl_op_fastmath(const PlOp *op)
{
    return flags_of(op, &pl_fastmath_enum);
}

uint32_t pl_op_overflow(const PlOp *op)
{
    return flags_of(op, &pl_overflow_enum);
}

/* Constants */

void pl_name_constant(const PlOp *op, uint32_t index, PlBuf *name)
{
    PlAttr *value = pl_op_props(op)[0];
    if (!pl_attr_is(value, PL_ATTR_INT)) {
        pl_buf_text(name, "cst");
    } else if (value->type->width == 1) {
        pl_buf_text(name, value->value ? "true" : "false");
    } else {
        pl_buf_char(name, 'c');
        pl_wide_print(name, value->bits, true);
        if (value->type->kind == PL_TYPE_INT) {
            pl_buf_text(name, "_i");
            pl_buf_int(name, value->type->width);
        }
    }
}

/* %c4_vscale, for the length of a scalable vector. */
static void name_product(const PlOp *op, uint32_t index, PlBuf *name)
{
    for (uint32_t side = 0; side < 2 && pl_op_result_type(op, 0)->kind == PL_TYPE_INDEX; side++) {
        const PlOp *other = pl_value_def(pl_op_operand(op, !side));
        int64_t factor;
        if (other && pl_str_is(other->info->name, "vector.vscale") &&
            pl_value_int(pl_op_operand(op, side), &factor))
            pl_buf_printf(name, "c%lld_vscale", (long long)factor);
    }
}

const char *pl_constant_fault(PlAttr *value)
{
    switch (value->kind) {
    case PL_ATTR_INT:
        return value->type->signedness == PL_SIGNLESS ? NULL : "an integer must be signless";
    case PL_ATTR_FLOAT:
        return NULL;
    case PL_ATTR_DENSE:
    case PL_ATTR_DENSE_STRINGS:
    case PL_ATTR_DENSE_RESOURCE:
    case PL_ATTR_SPARSE:
        if (value->type->scalable && !(value->kind == PL_ATTR_DENSE && pl_dense_is_splat(value)))
            return "a scalable vector must have the same number in every lane";
        return NULL;
    default:
        return "it is no integer, float or set of elements";
    }
}

static PlStatus verify_constant(const PlOp *op)
{
    const char *fault = pl_constant_fault(pl_op_props(op)[0]);
    return fault ? pl_op_error(op, "cannot have this value: %s", fault) : PL_OK;
}

/* Casts */

static uint32_t input_width(const PlOp *op)
{
    return pl_type_scalar(pl_op_operand_type(op, 0))->width;
}

static uint32_t output_width(const PlOp *op)
{
    return pl_type_scalar(pl_op_result_type(op, 0))->width;
}

static PlStatus verify_cast(const PlOp *op)
{
    PlType *from = pl_op_operand_type(op, 0), *to = pl_op_result_type(op, 0);
    if (!pl_type_is_shaped(from) && !pl_type_is_shaped(to))
        return PL_OK;
    bool is_memref = pl_type_is_memref(from) && pl_type_is_memref(to);
    if (is_memref ? !pl_shapes_compatible(from, to)
                  : from->kind != to->kind || !PL_LIST_EQ(from->shape, to->shape))
        return pl_op_error(op, "may change the element type, but not the shape");
    if (!is_memref && from->layout != to->layout)
        return pl_op_error(op, "may change the element type, but not the tensor's encoding");
    return PL_OK;
}

static PlStatus verify_widening(const PlOp *op)
{
    if (output_width(op) <= input_width(op))
        return pl_op_error(op, "result needs more than %u bits, has %u", input_width(op),
                           output_width(op));
    return verify_cast(op);
}

static PlStatus verify_narrowing(const PlOp *op)
{
    if (output_width(op) >= input_width(op))
        return pl_op_error(op, "result needs fewer than %u bits, has %u", input_width(op),
                           output_width(op));
    return verify_cast(op);
}

static PlStatus verify_bitcast(const PlOp *op)
{
    if (output_width(op) != input_width(op))
        return pl_op_error(op, "result needs %u bits, has %u", input_width(op), output_width(op));
    return verify_cast(op);
}

PlStatus pl_verify_index_on_one_side(const PlOp *op)
{
    if (pl_type_scalar(pl_op_operand_type(op, 0))->kind ==
        pl_type_scalar(pl_op_result_type(op, 0))->kind)
        return pl_op_error(op, "must convert an index to an integer, or an integer to an index");
    return PL_OK;
}

static PlStatus verify_index_cast(const PlOp *op)
{
    PL_TRY(pl_verify_index_on_one_side(op));
    return verify_cast(op);
}

/* Select */

/* %condition, %a, %b {attrs} : (condition-type ,)? type */
static PlStatus parse_select(PlParser *parser, PlOpState *state)
{
    PlOperandRefs refs = {0};
    PlType *type, *condition = pl_int_type(pl_parser_context(parser), 1);
    PL_TRY(pl_parse_operands(parser, &refs));
    if (refs.len != 3)
        return pl_parser_error_at(parser, state->loc, "needs 3 operands, has %u", refs.len);
    PL_TRY(pl_parse_attrs(parser, state));
    PL_TRY(pl_parse_colon_type(parser, &type));
    if (pl_accept(parser, ",")) {
        condition = type;
        PL_TRY(pl_parse_type(parser, &type));
    }
    PL_PUSH(state->results, type);
    return pl_resolve_each(parser, state, refs, PL_TYPES(condition, type, type));
}

static void print_select(PlPrinter *printer, const PlOp *op)
{
    pl_print(printer, " ");
    pl_print_values(printer, pl_op_operands(op));
    pl_print_attrs(printer, op, NULL);
    pl_print(printer, " : ");
    if (pl_type_is_shaped(pl_op_operand_type(op, 0))) {
        pl_print_type(printer, pl_op_operand_type(op, 0));
        pl_print(printer, ", ");
    }
    pl_print_type(printer, pl_op_result_type(op, 0));
}

static PlStatus verify_select(const PlOp *op)
{
    PlType *condition = pl_op_operand_type(op, 0), *result = pl_op_result_type(op, 0);
    if (pl_type_is_shaped(condition) &&
        condition != pl_type_with_element(result, condition->element))
        return pl_op_error(op, "condition must be one i1, or have the shape of the result");
    return PL_OK;
}

/* The table */

static bool cannot_trap(const PlOp *op)
{
    return pl_int_cannot_trap(op, op->kind);
}

#define OVERFLOW "[overflowFlags: overflow = none]"
#define OVERFLOW_SYNTAX "{? overflow{overflowFlags}}"
#define ROUNDING "[roundingmode?: rounding_mode, fastmath?: fastmath]"
#define ROUNDING_SYNTAX "{? {roundingmode}} " PL_FASTMATH_SYNTAX
#define INDEX_CASTABLE "int_like|memref<int|index>"
#define BITCASTABLE "like<int|float>|memref<int|float>"

#define INT_BINARY_WITH(traits, props, syntax)                                                     \
    PL_INT_BINARY_ROW(traits, props, syntax), .fold = pl_fold_int_binary,                          \
        .is_speculatable = (traits) & PL_MAY_TRAP ? cannot_trap : NULL
#define INT_BINARY(traits) INT_BINARY_WITH(traits, "", "")
#define WRAPPING(traits) INT_BINARY_WITH(PL_PURE | (traits), OVERFLOW, OVERFLOW_SYNTAX)
#define EXACT(traits) INT_BINARY_WITH(traits, "[isExact: unit]", "{? exact {isExact}}")
#define FLOAT_BINARY(traits) PL_FLOAT_BINARY_ROW(traits), .fold = pl_fold_float_binary
#define EXTENDED_PRODUCT                                                                           \
    .signature = "(lhs: int_like, rhs: same(lhs)) -> (low: same(lhs), high: same(lhs))",           \
    .traits = PL_PURE_LANES | PL_COMMUTATIVE, .format = "{lhs}, {rhs} {attrs} : {lhs.type}",       \
    .result_names = "low,high", .fold = pl_fold_extended

#define CAST_WITH(from, to, props, syntax)                                                         \
    .signature = "(in: " from ") " props " -> (out: " to ")", .traits = PL_PURE_LANES,             \
    .format = "{in} " syntax " {attrs} : {in.type} to {out.type}", .fold = pl_fold_cast
#define CAST(from, to) CAST_WITH(from, to, "", "")
#define SCALING(props, syntax)                                                                     \
    .signature = "(in: float_like, scale: float_like) " props " -> (out: float_like)",             \
    .traits = PL_PURE | PL_ELEMENTWISE,                                                            \
    .format = "{in}, {scale} " syntax " {attrs} : {in.type}, {scale.type} to {out.type}"

static const PlOpDef ops[] = {
#define PL_OP PL_OP_ROW
#include "dialect/arith/ops.def"
#undef PL_OP
};

const PlDialectDef pl_arith_dialect = {
    .name = "arith",
    .id = PL_DIALECT_ARITH,
    .ops = ops,
    .num_ops = PL_COUNT(ops),
    .enums = (const PlEnumDef *const[]){&pl_cmpi_predicate_enum, &pl_cmpf_predicate_enum,
                                        &pl_fastmath_enum, &pl_overflow_enum,
                                        &pl_rounding_mode_enum, &pl_atomic_rmw_kind_enum, NULL},
    .canonical_patterns =
        (const PlPatternSet *const[]){&pl_arith_patterns, &pl_arith_cast_patterns, NULL},
    .build_constant = pl_arith_build_constant,
};
