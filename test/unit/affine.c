/* Affine expressions, maps and sets, against plain evaluation. */
#include "expect.h"

#include "plumb/affine.h"
#include "plumb/context.h"
#include "plumb/text.h"
#include "support/random.h"

enum { NUM_DIMS = 2, NUM_INPUTS = 4 };

static PlContext *ctx;
static PlRandom generator = {1};

static int64_t between(int64_t low, int64_t high)
{
    return low + (int64_t)pl_random_below(&generator, (uint64_t)(high - low + 1));
}

static PlExpr *number(int64_t value)
{
    return pl_expr_constant(ctx, value);
}

static PlExpr *dim(uint32_t position)
{
    return pl_expr_dim(ctx, position);
}

static PlExpr *random_constant(void)
{
    static const int64_t extremes[] = {INT64_MIN, INT64_MAX, INT64_MIN + 1, (int64_t)1 << 62};
    return number(between(0, 40) ? between(-4, 8) : extremes[between(0, 3)]);
}

/* A tree exactly as drawn, with no simplification. */
static PlExpr *random_expr(int depth, bool with_dims)
{
    if (depth == 0 || !between(0, 7)) {
        if (!between(0, 3))
            return random_constant();
        uint32_t position = (uint32_t)between(0, 1);
        return with_dims && between(0, 2) ? dim(position) : pl_expr_symbol(ctx, position);
    }
    PlExprKind kind = between(0, 2) ? (PlExprKind)between(0, PL_EXPR_CEILDIV) : PL_EXPR_ADD;
    PlExpr *lhs = random_expr(depth - 1, with_dims);
    PlExpr *rhs = kind == PL_EXPR_ADD ? random_expr(depth - 1, with_dims)
                  : between(0, 5)     ? random_constant()
                                      : random_expr(depth / 3, false);
    if (kind != PL_EXPR_FLOORDIV || between(0, 2))
        return pl_expr_get(ctx, kind, 0, lhs, rhs);
    /* The shapes that cancel, and near misses of them. */
    PlExpr *multiple = pl_expr_get(ctx, PL_EXPR_MUL, 0, pl_expr_get(ctx, kind, 0, lhs, rhs), rhs);
    PlExpr *other = between(0, 1) ? lhs : pl_expr_get(ctx, PL_EXPR_MOD, 0, lhs, rhs);
    return pl_expr_get(ctx, PL_EXPR_ADD, 0, other,
                       pl_expr_get(ctx, PL_EXPR_MUL, 0, multiple, number(between(-2, 1))));
}

static PlExpr *rebuild(PlExpr *expr)
{
    return expr->lhs ? pl_expr_binary(expr->kind, rebuild(expr->lhs), rebuild(expr->rhs)) : expr;
}

static void random_bounds(PlBounds *bounds)
{
    for (int i = 0; i < NUM_INPUTS; i++) {
        int64_t divisor = between(0, 2) ? 1 : between(2, 4), low = between(-6, 4);
        bounds[i] = (PlBounds){low * divisor, (low + between(0, 7)) * divisor, (uint64_t)divisor};
    }
}

static PlInts random_point(const PlBounds *bounds)
{
    PlInts point = {0};
    for (int i = 0; i < NUM_INPUTS; i++) {
        int64_t divisor = (int64_t)bounds[i].divisor;
        PL_PUSH(point, between(bounds[i].min / divisor, bounds[i].max / divisor) * divisor);
    }
    return point;
}

static const char *text_of(PlExpr *expr)
{
    return pl_attr_text(pl_map_attr(ctx, NUM_DIMS, NUM_INPUTS - NUM_DIMS, PL_EXPRS(expr)));
}

/* Regrouping these may move an overflow. */
static bool has_extreme_constant(PlExpr *expr)
{
    return expr->lhs ? has_extreme_constant(expr->lhs) || has_extreme_constant(expr->rhs)
                     : expr->value < -100 || expr->value > 100;
}

/* That is undefined, though evaluation gives an answer. */
static bool divides_by_negative_symbol(PlExpr *expr, PlInts point)
{
    int64_t divisor;
    if (!expr->lhs)
        return false;
    if (expr->kind > PL_EXPR_MUL && expr->rhs->has_symbols &&
        pl_expr_evaluate(expr->rhs, NUM_DIMS, point, &divisor) && divisor < 0)
        return true;
    return divides_by_negative_symbol(expr->lhs, point) ||
           divides_by_negative_symbol(expr->rhs, point);
}

static void test_simplification_keeps_the_value(void)
{
    int compared = 0;
    for (int round = 0; round < 10000; round++) {
        PL_SCRATCH_SCOPE;
        PlBounds bounds[NUM_INPUTS];
        random_bounds(bounds);
        PlExpr *drawn = random_expr((int)between(1, 5), true), *built = rebuild(drawn);
        PlAttr *map = pl_map_attr(ctx, NUM_DIMS, NUM_INPUTS - NUM_DIMS, PL_EXPRS(built));
        PlExpr *forms[] = {built, pl_expr_simplify(built),
                           pl_map_simplify(map, bounds)->exprs.data[0]};
        PlBounds range = pl_expr_bounds(drawn, NUM_DIMS, bounds);
        for (int trial = 0; trial < 6; trial++) {
            PlInts point = random_point(bounds);
            int64_t expected, actual;
            if (!pl_expr_evaluate(drawn, NUM_DIMS, point, &expected) ||
                divides_by_negative_symbol(drawn, point))
                continue;
            EXPECT_THAT(range.min <= expected && expected <= range.max, "round %d", round);
            EXPECT_THAT(range.divisor ? expected % (__int128)range.divisor == 0 : expected == 0,
                        "round %d", round);
            for (size_t i = 0; i < PL_COUNT(forms); i++) {
                bool is_defined = pl_expr_evaluate(forms[i], NUM_DIMS, point, &actual);
                EXPECT_THAT(is_defined ? actual == expected : has_extreme_constant(drawn),
                            "%s became %s", text_of(drawn), text_of(forms[i]));
            }
            compared++;
        }
    }
    EXPECT(compared > 20000);
}

static void test_simplification_settles(void)
{
    for (int round = 0; round < 3000; round++) {
        PlExpr *expr = rebuild(random_expr((int)between(1, 5), true));
        for (int pass = 0; pass < 4; pass++)
            expr = pl_expr_simplify(expr);
        EXPECT_THAT(pl_expr_simplify(expr) == expr, "round %d", round);
    }
}

/* False if the set is undefined at `point`. */
static bool contains(PlAttr *set, PlInts point, bool *is_inside)
{
    PlInts values;
    *is_inside = true;
    if (!pl_map_evaluate(set, point, &values))
        return false;
    PL_EACH (i, values)
        *is_inside &= set->ints.data[i] ? values.data[i] == 0 : values.data[i] >= 0;
    return true;
}

static void test_sets_keep_their_points(void)
{
    int emptied = 0;
    for (int round = 0; round < 2000; round++) {
        PL_SCRATCH_SCOPE;
        PlBounds bounds[NUM_INPUTS];
        random_bounds(bounds);
        PlExprs constraints = {0};
        PlInts is_equality = {0};
        for (int64_t count = between(1, 3); count > 0; count--) {
            PL_PUSH(constraints, rebuild(random_expr((int)between(1, 3), true)));
            PL_PUSH(is_equality, !between(0, 3));
        }
        PlAttr *set = pl_set_attr(ctx, NUM_DIMS, NUM_INPUTS - NUM_DIMS, constraints, is_equality);
        PlAttr *simple = pl_set_simplify(set, round % 2 ? bounds : NULL);
        emptied += simple == pl_empty_set(ctx, NUM_DIMS, NUM_INPUTS - NUM_DIMS);
        for (int trial = 0; trial < 30; trial++) {
            PlInts point = random_point(bounds);
            bool expected, actual;
            if (contains(set, point, &expected) && contains(simple, point, &actual))
                EXPECT_THAT(actual == expected, "round %d", round);
        }
    }
    EXPECT(emptied > 200);
}

static void test_long_sum(void)
{
    enum { TERMS = 100000 };
    PL_SCRATCH_SCOPE;
    PlExpr *sum = dim(0);
    PlInts ones = PL_ZEROS(PlInts, TERMS);
    PL_EACH (i, ones) {
        ones.data[i] = 1;
        sum = pl_expr_add(sum, pl_expr_binary_int(PL_EXPR_MUL, dim(TERMS - 1 - i), 4));
    }
    EXPECT(sum->depth == 3);
    int64_t value;
    PlExpr *quotient = pl_expr_simplify(pl_expr_binary_int(PL_EXPR_FLOORDIV, sum, 2));
    EXPECT(pl_expr_evaluate(quotient, TERMS, ones, &value) && value == 2 * TERMS);
    EXPECT(pl_expr_binary_int(PL_EXPR_MOD, sum, 4) == pl_expr_binary_int(PL_EXPR_MOD, dim(0), 4));
    PlExpr *shifted = pl_expr_replace(sum, PL_EXPRS(number(3)), (PlExprs){0});
    EXPECT(pl_expr_evaluate(shifted, TERMS, ones, &value) && value == 4 * TERMS + 11);
}

static void test_flattening(void)
{
    PL_SCRATCH_SCOPE;
    PlExpr *quotient = pl_expr_binary_int(PL_EXPR_FLOORDIV, pl_expr_add(dim(0), number(1)), 3);
    PlLinear linear;
    EXPECT(pl_expr_flatten(pl_expr_add(pl_expr_sub(quotient, dim(1)), number(7)), &linear));
    EXPECT(linear.terms.len == 2 && linear.constant == 7);
    EXPECT(linear.terms.data[0].atom == dim(1) && linear.terms.data[0].coefficient == -1);
    EXPECT(linear.terms.data[1].atom == quotient && linear.terms.data[1].dividend->constant == 1);
    PlExpr *huge = pl_expr_mul(dim(0), number(INT64_MAX));
    EXPECT(!pl_expr_flatten(pl_expr_add(huge, huge), &linear));
}

static void test_maps(void)
{
    PL_SCRATCH_SCOPE;
    PlAttr *rotate = pl_projection_map(ctx, 3, PL_INTS(1, 2, 0));
    EXPECT(pl_map_is_permutation(rotate) && !pl_map_is_minor_identity(rotate));
    EXPECT(pl_system_compose(pl_map_inverse(rotate, false), rotate) == pl_identity_map(ctx, 3));

    PlAttr *minor = pl_minor_identity_map(ctx, 3, 2);
    EXPECT(pl_map_is_minor_identity(minor) && pl_map_is_projected_permutation(minor, false));
    EXPECT(!pl_map_is_permutation(minor) && !pl_map_inverse(minor, false));
    EXPECT(pl_map_inverse(minor, true) ==
           pl_map_attr(ctx, 2, 0, PL_EXPRS(number(0), dim(0), dim(1))));
    PlInts kept;
    EXPECT(pl_system_drop_unused(minor, true, true, &kept) == pl_identity_map(ctx, 2));
    EXPECT(PL_LIST_EQ(kept, PL_INTS(1, 2)));

    PlAttr *broadcast = pl_map_attr(ctx, 2, 0, PL_EXPRS(number(0), dim(0)));
    EXPECT(pl_map_is_projected_permutation(broadcast, true));
    EXPECT(!pl_map_is_projected_permutation(broadcast, false));
    EXPECT(!pl_map_is_projected_permutation(pl_projection_map(ctx, 2, PL_INTS(1, 1)), true));

    PlExpr *s0 = pl_expr_symbol(ctx, 0);
    PlAttr *outer = pl_map_attr(ctx, 1, 1, PL_EXPRS(pl_expr_mul(dim(0), s0)));
    PlAttr *inner = pl_map_attr(ctx, 1, 1, PL_EXPRS(pl_expr_sub(dim(0), s0)));
    PlInts values;
    EXPECT(pl_map_evaluate(pl_system_compose(outer, inner), PL_INTS(10, 3, 4), &values));
    EXPECT(values.data[0] == 18);
}

static void test_strides(void)
{
    PL_SCRATCH_SCOPE;
    PlInts shape = PL_INTS(2, 3, 4), given = PL_INTS(PL_DYNAMIC, -4, 1), strides;
    int64_t offset;
    EXPECT(pl_map_strides(pl_strided_map(ctx, given, 5), shape, &strides, &offset));
    EXPECT(PL_LIST_EQ(strides, given) && offset == 5);
    EXPECT(pl_map_strides(pl_strided_map(ctx, given, PL_DYNAMIC), shape, &strides, &offset));
    EXPECT(offset == PL_DYNAMIC);
    PlAttr *tiled = pl_map_attr(ctx, 3, 0, PL_EXPRS(pl_expr_binary_int(PL_EXPR_MOD, dim(0), 2)));
    EXPECT(!pl_map_strides(tiled, shape, &strides, &offset));
}

int main(void)
{
    ctx = pl_context_create();
    test_simplification_keeps_the_value();
    test_simplification_settles();
    test_sets_keep_their_points();
    test_long_sum();
    test_flattening();
    test_maps();
    test_strides();
    pl_context_destroy(ctx);
    return 0;
}
