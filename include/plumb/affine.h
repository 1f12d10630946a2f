/** Affine expressions, maps and integer sets. Maps and sets are attributes (plumb/attr.h).
 *
 * Expressions denote mathematical integers: no rule here overflows a constant, and a value that
 * does not fit in 64 bits is unspecified at run time. So is a division by a symbol below 1. The
 * inputs of a map or set are its dimensions and then its symbols. Where a parameter is called
 * `system`, it may be a map or a set. Returned lists are in scratch memory.
 */
#pragma once

#include "plumb/attr.h"

PL_BEGIN_API

typedef enum PlExprKind {
    PL_EXPR_ADD,
    PL_EXPR_MUL,
    PL_EXPR_MOD,
    PL_EXPR_FLOORDIV,
    PL_EXPR_CEILDIV,
    PL_EXPR_CONSTANT,
    PL_EXPR_DIM,
    PL_EXPR_SYMBOL,
} PlExprKind;

struct PlExprStorage {
    PlContext *ctx;
    PlExprKind kind;
    /** 1 for a leaf. A sum counts as one level however many terms it has, so loop over
     * pl_expr_terms() and recurse otherwise. Readers refuse more than PL_MAX_NESTING. */
    uint32_t depth;
    /** Whether any leaf is a dimension, or a symbol. */
    bool has_dims, has_symbols;
    /** Whether it has a divisor that is no positive constant; that, or a product of variables. */
    bool may_trap, is_semi_affine;
    /** Its nodes when written out, up to UINT32_MAX. */
    uint32_t size;
    /** A number that is known to divide it; 0 only if it is 0. */
    uint64_t divisor;
    /** A constant's value; a dimension's or symbol's position. */
    int64_t value;
    PlExpr *lhs, *rhs;
};

/* Expressions */

/** Interns a node exactly as given: `value` for a leaf, `lhs` and `rhs` otherwise. */
PlExpr *pl_expr_get(PlContext *ctx, PlExprKind kind, int64_t value, PlExpr *lhs, PlExpr *rhs);

PlExpr *pl_expr_constant(PlContext *ctx, int64_t value);
PlExpr *pl_expr_dim(PlContext *ctx, uint32_t position);
PlExpr *pl_expr_symbol(PlContext *ctx, uint32_t position);
/** Combines two expressions with the local simplifications that MLIR's text format implies. */
PlExpr *pl_expr_binary(PlExprKind kind, PlExpr *lhs, PlExpr *rhs);
/** The same with a constant on the right. */
PlExpr *pl_expr_binary_int(PlExprKind kind, PlExpr *lhs, int64_t rhs);
PlExpr *pl_expr_add(PlExpr *lhs, PlExpr *rhs);
PlExpr *pl_expr_sub(PlExpr *lhs, PlExpr *rhs);
PlExpr *pl_expr_mul(PlExpr *lhs, PlExpr *rhs);
PlExpr *pl_expr_neg(PlExpr *expr);

static inline bool pl_expr_is_constant(PlExpr *expr)
{
    return expr->kind == PL_EXPR_CONSTANT;
}

static inline bool pl_expr_is_int(PlExpr *expr, int64_t value)
{
    return pl_expr_is_constant(expr) && expr->value == value;
}

/** A dimension or a symbol. */
static inline bool pl_expr_is_input(PlExpr *expr)
{
    return expr->kind >= PL_EXPR_DIM;
}

/** The position of a dimension or symbol among all inputs. */
static inline uint32_t pl_expr_input_index(PlExpr *input, uint32_t num_dims)
{
    return (uint32_t)input->value + (input->kind == PL_EXPR_SYMBOL ? num_dims : 0);
}

/** a, b and c for `(a + b) + c`; what is no sum is its own one term. */
PlExprs pl_expr_terms(PlExpr *expr);
/** Substitutes for each dimension and symbol that has a non-NULL entry. */
PlExpr *pl_expr_replace(PlExpr *expr, PlExprs dims, PlExprs symbols);
/** Sets `used[i]` for each input i that occurs. */
void pl_expr_mark_inputs(PlExpr *expr, uint32_t num_dims, bool *used);
/** One operation on numbers. False on overflow, division by zero, or a modulus below 1. */
bool pl_expr_compute(PlExprKind kind, int64_t lhs, int64_t rhs, int64_t *result);
/** The value at `inputs`. Fails as pl_expr_compute() does. */
bool pl_expr_evaluate(PlExpr *expr, uint32_t num_dims, PlInts inputs, int64_t *result);

/* Simplification */

/** What is known of an integer: min <= x <= max, and `divisor` divides it. */
typedef struct PlBounds {
    int64_t min, max;
    uint64_t divisor;
} PlBounds;

#define PL_UNBOUNDED ((PlBounds){INT64_MIN, INT64_MAX, 1})

/** What follows for `expr` from one entry per input, or from nothing if `inputs` is NULL. */
PlBounds pl_expr_bounds(PlExpr *expr, uint32_t num_dims, const PlBounds *inputs);

typedef struct PlLinearTerm {
    /** A dimension, a symbol, or a local: a simplified quotient, remainder or product. */
    PlExpr *atom;
    /** Never 0. */
    int64_t coefficient;
    /** For a quotient or remainder by a positive constant, `atom->lhs` flattened; else NULL. */
    const struct PlLinear *dividend;
    /** Private: the sort key. */
    uint64_t rank;
} PlLinearTerm;

/** A sum of distinct atoms and a constant: dimensions by position, then symbols, then locals. */
typedef struct PlLinear {
    PL_LIST(PlLinearTerm) terms;
    int64_t constant;
} PlLinear;

/** False if a coefficient overflows. */
bool pl_expr_flatten(PlExpr *expr, PlLinear *linear);
PlExpr *pl_linear_expr(PlContext *ctx, const PlLinear *linear);
/** Collects terms and cancels quotients and remainders. The value is kept where it is defined. */
PlExpr *pl_expr_simplify(PlExpr *expr);
/** The same for each result, given one entry per input or NULL. */
PlAttr *pl_map_simplify(PlAttr *map, const PlBounds *inputs);
/** Also drops constraints that always hold or repeat, and gives pl_empty_set() if it can show that
 * no point is in the set. */
PlAttr *pl_set_simplify(PlAttr *set, const PlBounds *inputs);

/* Maps and sets alike */

static inline uint32_t pl_num_inputs(PlAttr *system)
{
    return system->num_dims + system->num_symbols;
}

/** The same kind of system with other inputs and, for a set, as many expressions. */
PlAttr *pl_system_with(PlAttr *system, uint32_t num_dims, uint32_t num_symbols, PlExprs exprs);
/** Substitutes `inputs`, one entry per old input or NULL to keep it, giving a system with
 * `num_dims` and `num_symbols`. */
PlAttr *pl_system_replace(PlAttr *system, PlExprs inputs, uint32_t num_dims, uint32_t num_symbols);
/** `system` applied to the results of `inner`, with the symbols of `system` first. */
PlAttr *pl_system_compose(PlAttr *system, PlAttr *inner);
/** One flag per input. */
bool *pl_system_used_inputs(PlAttr *system);
/** Drops the inputs that do not occur. `kept`, unless NULL, gets the old index of each other. */
PlAttr *pl_system_drop_unused(PlAttr *system, bool drop_dims, bool drop_symbols, PlInts *kept);

/* Maps */

PlAttr *pl_map_attr(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols, PlExprs results);
/** `() -> (value)`. */
PlAttr *pl_constant_map(PlContext *ctx, int64_t value);
/** `()[s0] -> (s0)`. */
PlAttr *pl_symbol_map(PlContext *ctx);
PlAttr *pl_identity_map(PlContext *ctx, uint32_t num_dims);
/** The last `num_results` dimensions, in order. */
PlAttr *pl_minor_identity_map(PlContext *ctx, uint32_t num_dims, uint32_t num_results);
/** Result i is dimension `dims[i]`. */
PlAttr *pl_projection_map(PlContext *ctx, uint32_t num_dims, PlInts dims);

/** Symbols do not matter. */
bool pl_map_is_identity(PlAttr *map);
bool pl_map_is_minor_identity(PlAttr *map);
bool pl_map_is_permutation(PlAttr *map);
/** Whether each result is a dimension of its own or, if allowed, 0, and there are no symbols. */
bool pl_map_is_projected_permutation(PlAttr *map, bool allow_zeros);
/** Whether the map has one result, a constant. */
bool pl_map_constant(PlAttr *map, int64_t *value);
/** The map from results back to dimensions, each taken from the first result that equals it. A
 * dimension that no result equals is 0 if `zero_missing`, and otherwise makes this return NULL. */
PlAttr *pl_map_inverse(PlAttr *map, bool zero_missing);
/** Fails as pl_expr_compute() does. */
bool pl_map_evaluate(PlAttr *map, PlInts inputs, PlInts *results);

/** Reads a layout map over `shape` as strides, in scratch memory, and an offset. */
bool pl_map_strides(PlAttr *map, PlInts shape, PlInts *strides, int64_t *offset);
/** The reverse. A dynamic offset, and then each dynamic stride, becomes a symbol. */
PlAttr *pl_strided_map(PlContext *ctx, PlInts strides, int64_t offset);

/* Sets */

PlAttr *pl_set_attr(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols, PlExprs constraints,
                    PlInts is_equality);
/** `1 == 0` and `0 == 0`. */
PlAttr *pl_empty_set(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols);
PlAttr *pl_universe_set(PlContext *ctx, uint32_t num_dims, uint32_t num_symbols);
/** Whether the constraints that are constants decide the set, and then whether it holds. */
bool pl_set_constant(PlAttr *set, bool *holds);

PL_END_API
