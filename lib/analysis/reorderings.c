/* The pairs of turns that common loop transformations exchange. */
#include "analysis/encode.h"
#include "plumb/dependence.h"

/* The number of sets to test grows with the square of a band's depth. */
enum { MAX_BAND_DEPTH = 24 };
/* Each part of a jammed body is compared with all before it. */
enum { MAX_PARTS = 256 };

/* Constraints on two points with `rank` coordinates each. */
typedef struct Pairs {
    PlContext *ctx;
    uint32_t rank;
    PlExprs exprs;
    PlInts is_equality;
} Pairs;

/* How far coordinate `index` moves from the first point to the second. */
static PlExpr *advance(const Pairs *pairs, uint32_t index)
{
    return pl_expr_sub(pl_expr_dim(pairs->ctx, pairs->rank + index),
                       pl_expr_dim(pairs->ctx, index));
}

static void add_zero(Pairs *pairs, PlExpr *expr)
{
    PL_PUSH(pairs->exprs, expr);
    PL_PUSH(pairs->is_equality, true);
}

static void add_positive(Pairs *pairs, PlExpr *expr)
{
    PL_PUSH(pairs->exprs, pl_expr_binary_int(PL_EXPR_ADD, expr, -1));
    PL_PUSH(pairs->is_equality, false);
}

static PlAttr *set_of(const Pairs *pairs)
{
    return pl_set_attr(pairs->ctx, 2 * pairs->rank, 0, pairs->exprs, pairs->is_equality);
}

/* The points first differ in coordinate `level`, where the second is later. */
static Pairs carried_at(PlContext *ctx, uint32_t rank, uint32_t level)
{
    Pairs pairs = {ctx, rank};
    for (uint32_t i = 0; i < level; i++)
        add_zero(&pairs, advance(&pairs, i));
    add_positive(&pairs, advance(&pairs, level));
    return pairs;
}

PlVerdict pl_check_parallel(PlAliases *aliases, const PlOp *loop)
{
    PL_SCRATCH_SCOPE;
    PlSide side = {PL_LITERAL(PlOps, PlOp *, (PlOp *)loop), pl_loop_variables(loop)};
    PlReordering reordering = {loop, side, side, .keeps_carried_values = true};
    PL_EACH (level, side.variables) {
        Pairs pairs = carried_at(pl_op_context(loop), side.variables.len, level);
        PL_PUSH(reordering.exchanged, set_of(&pairs));
    }
    return pl_check_reordering(aliases, &reordering);
}

/* How far each result of `schedule` moves from the first point to the second. */
static PlExprs advances_in(PlAttr *schedule)
{
    PlExprs second = PL_ZEROS(PlExprs, schedule->num_dims), advances = {0};
    PL_EACH (i, second)
        second.data[i] = pl_expr_dim(schedule->ctx, second.len + i);
    PL_EACH (i, schedule->exprs) {
        PlExpr *time = schedule->exprs.data[i];
        PL_PUSH(advances, pl_expr_sub(pl_expr_replace(time, second, (PlExprs){0}), time));
    }
    return advances;
}

/* A pair is exchanged if a result of `schedule` goes back: the first that moves, or else any. */
static PlVerdict check_band(PlAliases *aliases, PlOps band, PlAttr *schedule, bool is_lexicographic)
{
    if (band.len > MAX_BAND_DEPTH)
        return (PlVerdict){PL_ILLEGAL, band.data[0], band.data[1], .is_undecided = true};
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_op_context(band.data[0]);
    PlSide side = {PL_SLICE(band, band.len - 1, 1)};
    PL_EACH (i, band)
        PL_PUSH(side.variables, pl_block_arg(pl_op_body(band.data[i], 0), 0));
    PlReordering reordering = {band.data[0], side, side};
    PlExprs advances = advances_in(schedule ?: pl_identity_map(ctx, band.len));
    for (uint32_t level = 0; level < band.len; level++) {
        for (uint32_t back = schedule ? 0 : level + 1; back < advances.len; back++) {
            Pairs pairs = carried_at(ctx, band.len, level);
            for (uint32_t i = 0; is_lexicographic && i < back; i++)
                add_zero(&pairs, advances.data[i]);
            add_positive(&pairs, pl_expr_neg(advances.data[back]));
            PL_PUSH(reordering.exchanged, set_of(&pairs));
        }
    }
    return reordering.exchanged.len ? pl_check_reordering(aliases, &reordering) : (PlVerdict){0};
}

PlVerdict pl_check_schedule(PlAliases *aliases, PlOps band, PlAttr *schedule)
{
    return check_band(aliases, band, schedule, true);
}

PlVerdict pl_check_permutable(PlAliases *aliases, PlOps band, PlAttr *schedule)
{
    return check_band(aliases, band, schedule, false);
}

bool pl_jam_shares(const PlOp *loop, const PlOp *op)
{
    if (op->kind != PL_AFFINE_FOR)
        return false;
    for (uint32_t i = 0; i < op->num_operands - op->num_results; i++) {
        const PlValue *operand = pl_op_operand(op, i);
        const PlOp *owner = pl_affine_loop_of(operand);
        if (owner ? owner == loop : !pl_value_is_fixed(operand, loop))
            return false;
    }
    return true;
}

typedef struct Jam {
    PlAliases *aliases;
    const PlOp *loop;
    /* No two turns of a group are this far apart. */
    int64_t span;
} Jam;

/* Two turns of one group, at the same point of the shared loops among `variables`, or with the
 * second at an earlier turn of the last. */
static PlVerdict check_group(const Jam *jam, PlOps first, PlOps second, PlValues variables,
                             bool last_goes_back)
{
    Pairs pairs = carried_at(pl_op_context(jam->loop), variables.len, 0);
    add_positive(&pairs, pl_expr_sub(pl_expr_constant(pairs.ctx, jam->span), advance(&pairs, 0)));
    for (uint32_t i = 1; i < variables.len - last_goes_back; i++)
        add_zero(&pairs, advance(&pairs, i));
    if (last_goes_back)
        add_positive(&pairs, pl_expr_neg(advance(&pairs, variables.len - 1)));
    return pl_check_reordering(jam->aliases, &(PlReordering){jam->loop,
                                                             {first, variables},
                                                             {second, variables},
                                                             PL_ATTRS(set_of(&pairs)),
                                                             .keeps_carried_values = true});
}

static PlVerdict check_jammed_body(const Jam *jam, const PlOp *holder, PlValues variables)
{
    if (variables.len > MAX_BAND_DEPTH)
        return (PlVerdict){PL_ILLEGAL, jam->loop, holder, .is_undecided = true};
    PL_SCRATCH_SCOPE;
    PlVerdict verdict = {0};
    PlOps earlier = {0};
    const PlBlock *body = pl_op_body(holder, 0);
    uint32_t parts = 0;
    for (PlOp *op = body->first; op != body->last && verdict.legality != PL_ILLEGAL;) {
        if (++parts > MAX_PARTS)
            return (PlVerdict){PL_ILLEGAL, body->first, op, .is_undecided = true};
        PlOps part = {0};
        bool is_shared = pl_jam_shares(jam->loop, op);
        do {
            PL_PUSH(part, op);
            op = op->next;
        } while (!is_shared && op != body->last && !pl_jam_shares(jam->loop, op));

        if (earlier.len)
            verdict = pl_worse_verdict(verdict, check_group(jam, part, earlier, variables, false));
        if (is_shared) {
            PlValues inner = PL_SLICE(variables, 0, variables.len);
            PL_EXTEND(inner, pl_loop_variables(part.data[0]));
            verdict = pl_worse_verdict(verdict, check_group(jam, part, part, inner, true));
            verdict = pl_worse_verdict(verdict, check_jammed_body(jam, part.data[0], inner));
        }
        PL_EXTEND(earlier, part);
    }
    return verdict;
}

PlVerdict pl_check_jam(PlAliases *aliases, const PlOp *loop, int64_t factor)
{
    Jam jam = {aliases, loop};
    if (__builtin_mul_overflow(factor, pl_affine_for_step(loop), &jam.span))
        jam.span = INT64_MAX;
    return check_jammed_body(&jam, loop, pl_loop_variables(loop));
}
