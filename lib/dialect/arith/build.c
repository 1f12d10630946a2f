/* Builders for the arith ops that other dialects and passes need most. */
#include "dialect/arith/fold.h"
#include "dialect/ub/ub.h"
#include "support/float.h"
#include "support/wide.h"

#include <math.h>

PlValue *pl_arith_build_constant(PlBuilder *builder, PlAttr *value, PlType *type)
{
    if (pl_attr_is_poison(value))
        return pl_build_poison(builder, type);
    if (value->type != type || pl_constant_fault(value))
        return NULL;
    return pl_build_constant(builder, value);
}

PlValue *pl_build_constant(PlBuilder *builder, PlAttr *value)
{
    return PL_BUILD_VALUE(builder, PL_ARITH_CONSTANT, .results = PL_TYPES(value->type),
                          .props = PL_ATTRS(value));
}

PlValue *pl_build_index(PlBuilder *builder, int64_t value)
{
    return pl_build_constant(builder, pl_index_attr(builder->ctx, value));
}

PlValue *pl_build_bits(PlBuilder *builder, PlType *type, PlWide bits)
{
    return pl_build_constant(builder,
                             pl_splat_attr(type, pl_bits_attr(pl_type_scalar(type), bits)));
}

PlValue *pl_build_int(PlBuilder *builder, PlType *type, int64_t value)
{
    return pl_build_bits(builder, type, pl_wide_from_int(pl_type_scalar(type)->width, value));
}

PlValue *pl_build_float(PlBuilder *builder, PlType *type, double value)
{
    PlFloatKind kind = pl_type_scalar(type)->float_kind;
    return pl_build_bits(builder, type, pl_float_from_double(kind, value));
}

PlValue *pl_build_cmpi(PlBuilder *builder, PlIntPredicate predicate, PlValue *lhs, PlValue *rhs)
{
    return PL_BUILD_FOLDED(builder, PL_ARITH_CMPI, .operands = PL_VALUES(lhs, rhs),
                           .props = PL_ATTRS(pl_i64_attr(builder->ctx, predicate)));
}

PlValue *pl_build_cmpf(PlBuilder *builder, PlFloatPredicate predicate, PlValue *lhs, PlValue *rhs)
{
    return PL_BUILD_FOLDED(builder, PL_ARITH_CMPF, .operands = PL_VALUES(lhs, rhs),
                           .props = PL_ATTRS(pl_i64_attr(builder->ctx, predicate)));
}

PlValue *pl_build_select(PlBuilder *builder, PlValue *condition, PlValue *if_true,
                         PlValue *if_false)
{
    return PL_BUILD_FOLDED(builder, PL_ARITH_SELECT,
                           .operands = PL_VALUES(condition, if_true, if_false));
}

PlValue *pl_build_no_wrap(PlBuilder *builder, PlOpKind kind, PlValue *lhs, PlValue *rhs,
                          unsigned flags)
{
    PlAttr *promise = flags ? pl_enum_attr(builder->ctx, &pl_overflow_enum, flags) : NULL;
    return PL_BUILD_FOLDED(builder, kind, .operands = PL_VALUES(lhs, rhs),
                           .props = PL_ATTRS(promise));
}

PlValue *pl_build_int_cast(PlBuilder *builder, PlValue *value, PlType *type, bool is_signed)
{
    PlType *from = pl_type_scalar(value->type), *to = pl_type_scalar(type);
    if (from == to)
        return value;
    PlOpKind kind = is_signed ? PL_ARITH_EXTSI : PL_ARITH_EXTUI;
    if (from->kind != to->kind)
        kind = is_signed ? PL_ARITH_INDEX_CAST : PL_ARITH_INDEX_CASTUI;
    else if (to->width < from->width)
        kind = PL_ARITH_TRUNCI;
    return pl_build_cast(builder, kind, value, type);
}

PlValue *pl_build_float_cast(PlBuilder *builder, PlValue *value, PlType *type)
{
    PlType *from = pl_type_scalar(value->type), *to = pl_type_scalar(type);
    if (from == to)
        return value;
    if (from->width == to->width) {
        PlType *single = pl_type_with_element(type, pl_float_type(builder->ctx, PL_F32));
        value = pl_build_cast(builder, PL_ARITH_EXTF, value, single);
    }
    return pl_build_cast(builder, to->width > from->width ? PL_ARITH_EXTF : PL_ARITH_TRUNCF, value,
                         type);
}

/* Reductions */

PlOpKind pl_rmw_op_kind(PlRmwKind kind)
{
    static const PlOpKind kinds[] = {
        [PL_RMW_ADDF] = PL_ARITH_ADDF,       [PL_RMW_ADDI] = PL_ARITH_ADDI,
        [PL_RMW_ANDI] = PL_ARITH_ANDI,       [PL_RMW_MAXIMUMF] = PL_ARITH_MAXIMUMF,
        [PL_RMW_MAXNUMF] = PL_ARITH_MAXNUMF, [PL_RMW_MAXS] = PL_ARITH_MAXSI,
        [PL_RMW_MAXU] = PL_ARITH_MAXUI,      [PL_RMW_MINIMUMF] = PL_ARITH_MINIMUMF,
        [PL_RMW_MINNUMF] = PL_ARITH_MINNUMF, [PL_RMW_MINS] = PL_ARITH_MINSI,
        [PL_RMW_MINU] = PL_ARITH_MINUI,      [PL_RMW_MULF] = PL_ARITH_MULF,
        [PL_RMW_MULI] = PL_ARITH_MULI,       [PL_RMW_ORI] = PL_ARITH_ORI,
        [PL_RMW_XORI] = PL_ARITH_XORI,
    };
    return kinds[kind];
}

bool pl_rmw_is_float(PlRmwKind kind)
{
    return kind == PL_RMW_ADDF || kind == PL_RMW_MULF || kind == PL_RMW_MAXIMUMF ||
           kind == PL_RMW_MAXNUMF || kind == PL_RMW_MINIMUMF || kind == PL_RMW_MINNUMF;
}

static PlWide float_identity(PlRmwKind kind, PlFloatKind format)
{
    /* An empty sum is +0, as in MLIR, though adding that to -0 changes the sign. */
    double value = kind == PL_RMW_ADDF ? 0 : pl_float_neutral(pl_rmw_op_kind(kind));
    PlFloatSpecials specials = pl_float_format(format)->specials;
    if (isfinite(value) || specials == PL_SPECIALS_IEEE ||
        (isnan(value) && specials != PL_SPECIALS_NONE))
        return pl_float_from_double(format, value);
    if (kind == PL_RMW_MINIMUMF || kind == PL_RMW_MINNUMF)
        return pl_float_largest(format);
    return format == PL_F8E8M0FNU ? pl_float_from_double(format, 0)
                                  : pl_float_with_sign(format, pl_float_largest(format), true);
}

PlAttr *pl_rmw_identity(PlRmwKind kind, PlType *type)
{
    if (kind == PL_RMW_ASSIGN)
        return NULL;
    PlType *element = pl_type_scalar(type);
    PlWide bits = pl_rmw_is_float(kind) ? float_identity(kind, element->float_kind)
                                        : pl_int_neutral(pl_rmw_op_kind(kind), element->width);
    return pl_splat_attr(type, pl_bits_attr(element, bits));
}

PlValue *pl_build_rmw(PlBuilder *builder, PlRmwKind kind, PlValue *old, PlValue *value)
{
    if (kind == PL_RMW_ASSIGN)
        return value;
    return pl_build_binary(builder, pl_rmw_op_kind(kind), old, value);
}
