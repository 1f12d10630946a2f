/* The arith dialect: its op kinds, its enums, and builders for its common ops. */
#pragma once

#include "dialect/op_table.h"
#include "plumb/builder.h"

enum {
    PL_FIRST_OP(ARITH),
#define PL_OP PL_OP_KIND
#include "dialect/arith/ops.def"
#undef PL_OP
};

typedef enum PlIntPredicate {
    PL_CMPI_EQ,
    PL_CMPI_NE,
    PL_CMPI_SLT,
    PL_CMPI_SLE,
    PL_CMPI_SGT,
    PL_CMPI_SGE,
    PL_CMPI_ULT,
    PL_CMPI_ULE,
    PL_CMPI_UGT,
    PL_CMPI_UGE,
} PlIntPredicate;

typedef enum PlFloatPredicate {
    PL_CMPF_FALSE,
    PL_CMPF_OEQ,
    PL_CMPF_OGT,
    PL_CMPF_OGE,
    PL_CMPF_OLT,
    PL_CMPF_OLE,
    PL_CMPF_ONE,
    PL_CMPF_ORD,
    PL_CMPF_UEQ,
    PL_CMPF_UGT,
    PL_CMPF_UGE,
    PL_CMPF_ULT,
    PL_CMPF_ULE,
    PL_CMPF_UNE,
    PL_CMPF_UNO,
    PL_CMPF_TRUE,
} PlFloatPredicate;

typedef enum PlFastMath {
    PL_FAST_REASSOC = 1 << 0,
    PL_FAST_NNAN = 1 << 1,
    PL_FAST_NINF = 1 << 2,
    PL_FAST_NSZ = 1 << 3,
    PL_FAST_ARCP = 1 << 4,
    PL_FAST_CONTRACT = 1 << 5,
    PL_FAST_AFN = 1 << 6,
    PL_FAST_ALL = (1 << 7) - 1,
} PlFastMath;

typedef enum PlOverflow { PL_OVERFLOW_NSW = 1 << 0, PL_OVERFLOW_NUW = 1 << 1 } PlOverflow;

/* How an atomic update or a parallel reduction combines two values. */
typedef enum PlRmwKind {
    PL_RMW_ADDF,
    PL_RMW_ADDI,
    PL_RMW_ANDI,
    PL_RMW_ASSIGN,
    PL_RMW_MAXIMUMF,
    PL_RMW_MAXNUMF,
    PL_RMW_MAXS,
    PL_RMW_MAXU,
    PL_RMW_MINIMUMF,
    PL_RMW_MINNUMF,
    PL_RMW_MINS,
    PL_RMW_MINU,
    PL_RMW_MULF,
    PL_RMW_MULI,
    PL_RMW_ORI,
    PL_RMW_XORI,
} PlRmwKind;

extern const PlDialectDef pl_arith_dialect;
/* Signatures call these `arith.cmpi_predicate`, `arith.fastmath`, `arith.atomic_rmw_kind`... */
extern const PlEnumDef pl_cmpi_predicate_enum, pl_cmpf_predicate_enum, pl_fastmath_enum,
    pl_overflow_enum, pl_rounding_mode_enum, pl_atomic_rmw_kind_enum;
/* For dialects that compare integers with an enum of their own. */
extern const PlEnumCase pl_int_predicate_cases[];

/* The PlFastMath and the PlOverflow flags of an arith or math op; 0 if it has none. */
uint32_t pl_op_fastmath(const PlOp *op);
uint32_t pl_op_overflow(const PlOp *op);

/* The predicate that holds exactly when this one does not, and the one for exchanged operands. */
PlIntPredicate pl_predicate_inverse(PlIntPredicate predicate);
PlIntPredicate pl_predicate_swapped(PlIntPredicate predicate);
bool pl_predicate_is_signed(PlIntPredicate predicate);
bool pl_predicate_holds(PlIntPredicate predicate, PlWide lhs, PlWide rhs);
/* The PlFloatOrder bits for which a predicate holds. */
unsigned pl_float_predicate_orders(PlFloatPredicate predicate);

/* The PlIntPredicate of an arith.cmpi or index.cmp; the PlFloatPredicate of an arith.cmpf. */
static inline unsigned pl_op_predicate(const PlOp *compare)
{
    return (unsigned)pl_op_props(compare)[0]->value;
}

/* Why an arith.constant cannot have this value, or NULL if it can. */
const char *pl_constant_fault(PlAttr *value);
/* A `build_constant` hook for any dialect: arith.constant, or ub.poison. NULL if neither fits. */
PlValue *pl_arith_build_constant(PlBuilder *builder, PlAttr *value, PlType *type);

/* An arith.constant of the attribute's type. */
PlValue *pl_build_constant(PlBuilder *builder, PlAttr *value);
PlValue *pl_build_index(PlBuilder *builder, int64_t value);
/* These three repeat the value over a vector or tensor type. */
PlValue *pl_build_int(PlBuilder *builder, PlType *type, int64_t value);
PlValue *pl_build_float(PlBuilder *builder, PlType *type, double value);
PlValue *pl_build_bits(PlBuilder *builder, PlType *type, PlWide bits);

/* These fold, as pl_build_binary(builder, PL_ARITH_ADDI, lhs, rhs) does. */
PlValue *pl_build_cmpi(PlBuilder *builder, PlIntPredicate predicate, PlValue *lhs, PlValue *rhs);
PlValue *pl_build_cmpf(PlBuilder *builder, PlFloatPredicate predicate, PlValue *lhs, PlValue *rhs);
PlValue *pl_build_select(PlBuilder *builder, PlValue *condition, PlValue *if_true,
                         PlValue *if_false);
/* An addi, subi or muli with these PlOverflow flags. */
PlValue *pl_build_no_wrap(PlBuilder *builder, PlOpKind kind, PlValue *lhs, PlValue *rhs,
                          unsigned flags);
/* Converts between any two signless integer or index types of one shape, equal ones included. */
PlValue *pl_build_int_cast(PlBuilder *builder, PlValue *value, PlType *type, bool is_signed);
/* Converts between any two float types of one shape, equal ones included. */
PlValue *pl_build_float_cast(PlBuilder *builder, PlValue *value, PlType *type);

/* The binary op that a kind stands for; 0 for `assign`. */
PlOpKind pl_rmw_op_kind(PlRmwKind kind);
/* Whether the kind combines floats. `assign` takes any type, and the others integers. */
bool pl_rmw_is_float(PlRmwKind kind);
/* The constant that leaves every value of `type` as it is; NULL for `assign`. */
PlAttr *pl_rmw_identity(PlRmwKind kind, PlType *type);
/* `old` combined with `value`. */
PlValue *pl_build_rmw(PlBuilder *builder, PlRmwKind kind, PlValue *old, PlValue *value);
