/* Printing affine expressions, maps and integer sets. */
#include "text/print.h"

#include "plumb/affine.h"

/* The values that stand for dimensions and symbols. Without them, those are `d0` and `s0`. */
typedef struct Leaves {
    PlValues dims, symbols;
} Leaves;

static void print_expr(PlPrinter *printer, PlExpr *expr, const Leaves *leaves);

/* An operand of a product or quotient. */
static void print_factor(PlPrinter *printer, PlExpr *expr, const Leaves *leaves)
{
    if (expr->lhs)
        pl_put(printer, "(");
    print_expr(printer, expr, leaves);
    if (expr->lhs)
        pl_put(printer, ")");
}

/* The magnitude of a negative constant, if it has one; otherwise 0. */
static int64_t negated(PlExpr *expr)
{
    bool is_negative = expr->kind == PL_EXPR_CONSTANT && expr->value < 0;
    return is_negative && expr->value != INT64_MIN ? -expr->value : 0;
}

/* A term after the first, as a subtraction where it has a negative constant. */
static void print_later_term(PlPrinter *printer, PlExpr *term, const Leaves *leaves)
{
    int64_t factor = term->kind == PL_EXPR_MUL ? negated(term->rhs) : 0;
    pl_put(printer, factor || negated(term) ? " - " : " + ");
    if (negated(term)) {
        pl_print_int(printer, negated(term));
    } else if (!factor) {
        print_expr(printer, term, leaves);
    } else if (factor > 1) {
        print_factor(printer, term->lhs, leaves);
        pl_put(printer, " * ");
        pl_print_int(printer, factor);
    } else if (term->lhs->kind == PL_EXPR_ADD) {
        print_factor(printer, term->lhs, leaves);
    } else {
        print_expr(printer, term->lhs, leaves);
    }
}

static void print_leaf(PlPrinter *printer, PlExpr *leaf, const Leaves *leaves)
{
    if (leaf->kind == PL_EXPR_CONSTANT && leaf->value == INT64_MIN) {
        /* A minus is an operator here, and this magnitude is no literal. */
        pl_put(printer, "(-9223372036854775807 - 1)");
    } else if (leaf->kind == PL_EXPR_CONSTANT) {
        pl_print_int(printer, leaf->value);
    } else if (!leaves) {
        pl_put(printer, leaf->kind == PL_EXPR_DIM ? "d" : "s");
        pl_print_int(printer, leaf->value);
    } else if (leaf->kind == PL_EXPR_DIM) {
        pl_print_value(printer, leaves->dims.data[leaf->value]);
    } else {
        pl_put(printer, "symbol(");
        pl_print_value(printer, leaves->symbols.data[leaf->value]);
        pl_put(printer, ")");
    }
}

static void print_expr(PlPrinter *printer, PlExpr *expr, const Leaves *leaves)
{
    static const char *const operators[] = {[PL_EXPR_MUL] = " * ",
                                            [PL_EXPR_MOD] = " mod ",
                                            [PL_EXPR_FLOORDIV] = " floordiv ",
                                            [PL_EXPR_CEILDIV] = " ceildiv "};
    if (!expr->lhs) {
        print_leaf(printer, expr, leaves);
    } else if (expr->kind == PL_EXPR_ADD) {
        PlExprs terms = pl_expr_terms(expr);
        print_expr(printer, terms.data[0], leaves);
        for (uint32_t i = 1; i < terms.len; i++)
            print_later_term(printer, terms.data[i], leaves);
    } else if (expr->kind == PL_EXPR_MUL && negated(expr->rhs) == 1) {
        pl_put(printer, "-");
        print_factor(printer, expr->lhs, leaves);
    } else {
        print_factor(printer, expr->lhs, leaves);
        pl_put(printer, operators[expr->kind]);
        print_factor(printer, expr->rhs, leaves);
    }
}

static void print_exprs(PlPrinter *printer, PlExprs exprs, const Leaves *leaves)
{
    PL_EACH (i, exprs) {
        pl_put_comma(printer, i);
        print_expr(printer, exprs.data[i], leaves);
    }
}

static void print_numbered(PlPrinter *printer, const char *prefix, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        pl_put_comma(printer, i);
        pl_put(printer, prefix);
        pl_print_int(printer, i);
    }
}

static void print_inputs(PlPrinter *printer, PlAttr *map_or_set)
{
    pl_put(printer, "(");
    print_numbered(printer, "d", map_or_set->num_dims);
    pl_put(printer, ")");
    if (map_or_set->num_symbols) {
        pl_put(printer, "[");
        print_numbered(printer, "s", map_or_set->num_symbols);
        pl_put(printer, "]");
    }
}

void pl_print_map(PlPrinter *printer, PlAttr *map)
{
    print_inputs(printer, map);
    pl_put(printer, " -> (");
    print_exprs(printer, map->exprs, NULL);
    pl_put(printer, ")");
}

void pl_print_set(PlPrinter *printer, PlAttr *set)
{
    print_inputs(printer, set);
    pl_put(printer, " : (");
    PL_EACH (i, set->exprs) {
        pl_put_comma(printer, i);
        print_expr(printer, set->exprs.data[i], NULL);
        pl_put(printer, set->ints.data[i] ? " == 0" : " >= 0");
    }
    pl_put(printer, ")");
}

void pl_print_map_of_operands(PlPrinter *printer, PlAttr *map, PlValues operands)
{
    if (!printer->is_survey)
        print_exprs(printer, map->exprs,
                    &(Leaves){operands, PL_SLICE(operands, map->num_dims, map->num_symbols)});
}

void pl_print_expr_of_operands(PlPrinter *printer, PlExpr *expr, PlValues dims, PlValues symbols)
{
    print_expr(printer, expr, &(Leaves){dims, symbols});
}
