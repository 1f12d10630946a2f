/* Keeping the bounds that tiling and skewing build clear of the ends of `index`. */
#include "transform/loop/room.h"

#include "transform/loop/magnitude.h"
#include "transform/loop/poison.h"
#include "transform/loop/rewrite.h"

/* Three numbers within `max_roomy` of zero have a sum that fits. */
static const int64_t max_roomy = (int64_t)1 << 61, max_tested = (int64_t)1 << 32;

typedef struct Survey {
    PlRoom *room;
    bool may_test;
    /* Of the variables of the first loops. */
    PL_LIST(PlBounds) variables;
} Survey;

static bool is_within(PlBounds bounds, int64_t limit)
{
    return bounds.min >= -limit && bounds.max <= limit;
}

/* Where one constraint overflows, its twin fails without overflowing. */
static PlAttr *all_small(PlContext *ctx, uint32_t count)
{
    PlExprs margins = {0};
    for (uint32_t i = 0; i < count; i++) {
        PlExpr *value = pl_expr_dim(ctx, i);
        PL_PUSH(margins, pl_expr_binary_int(PL_EXPR_ADD, value, max_tested));
        PL_PUSH(margins, pl_expr_binary_int(PL_EXPR_ADD, pl_expr_neg(value), max_tested));
    }
    return pl_set_attr(ctx, count, 0, margins, PL_ZEROS(PlInts, margins.len));
}

static bool holds(PlValues values, const PlValue *value)
{
    PL_EACH (i, values)
        if (values.data[i] == value)
            return true;
    return false;
}

/* The branch around `op` of an earlier test of `value`, or NULL. */
static const PlRegion *tested_branch(const PlValue *value, const PlOp *op)
{
    for (const PlOp *around; (around = pl_op_parent(op)); op = around)
        if (around->kind == PL_AFFINE_IF && holds(pl_op_operands(around), value) &&
            pl_affine_map(around, 0) == all_small(value->type->ctx, around->num_operands))
            return op->block->region;
    return NULL;
}

static PlBounds input_bounds(Survey *survey, PlValue *value)
{
    PlRoom *room = survey->room;
    PL_EACH (k, survey->variables)
        if (pl_affine_loop_of(value) == room->band.data[k])
            return survey->variables.data[k];
    const PlOp *root = room->band.data[0];
    PlBounds known = pl_value_magnitude(value, root), small = {-max_tested, max_tested, 1};
    if (is_within(known, max_tested))
        return known;
    const PlRegion *branch = tested_branch(value, root);
    if (branch)
        return branch == pl_op_region(pl_block_parent(branch->first), 0) ? small : known;
    if (!survey->may_test || pl_value_is_inside(value, root) ||
        (pl_value_may_be_poison(value) && !pl_loop_has_bound(root, value)))
        return known;
    if (!holds(room->tested, value))
        PL_PUSH(room->tested, value);
    return small;
}

static PlBounds result_bounds(Survey *survey, PlApplied bound, uint32_t index)
{
    PlApplied one = bound.map->exprs.len > 1 ? pl_bound_result(bound, index) : bound;
    PlBounds *inputs = PL_SCRATCH(PlBounds, one.operands.len);
    PL_EACH (i, one.operands)
        inputs[i] = input_bounds(survey, one.operands.data[i]);
    return pl_expr_bounds(one.map->exprs.data[0], one.map->num_dims, inputs);
}

/* Whether the new bounds of loop `k` fit, with `shift` added. Records its variable's range. */
static bool survey_loop(Survey *survey, uint32_t k, PlBounds shift)
{
    const PlRoom *room = survey->room;
    PlAffineRange range = pl_loop_range(room->band.data[k]);
    PlBounds start = {-max_roomy, -max_roomy, 1};
    PL_EACH (i, range.lower.map->exprs) {
        PlBounds one = result_bounds(survey, range.lower, i);
        if (!is_within(one, max_roomy))
            return false;
        start = (PlBounds){PL_MAX(start.min, one.min), PL_MAX(start.max, one.max), 1};
    }
    /* A loop that ends does so within reach of its start, so a lone upper bound is not far above
     * it. One of several may be. */
    __int128 end = start.max + ((__int128)range.step * PL_MAX_EXTENT);
    PL_EACH (i, range.upper.map->exprs) {
        PlBounds one = result_bounds(survey, range.upper, i);
        if ((shift.min < 0 && one.min < -max_roomy) ||
            (range.upper.map->exprs.len > 1 && one.max > max_roomy &&
             (shift.max > 0 ||
              (room->spans.len &&
               pl_bound_varies_in(pl_bound_result(range.upper, i), room->band.data[0])))))
            return false;
        end = PL_MIN(end, (__int128)one.max);
    }
    end = PL_MAX(end, (__int128)start.min) + (room->spans.len ? room->spans.data[k] : range.step);
    if (range.step < 1 || end > max_roomy)
        return false;
    PL_PUSH(survey->variables, (PlBounds){start.min, (int64_t)end, 1});
    return true;
}

static bool has_room(PlRoom *room, bool may_test)
{
    Survey survey = {room, may_test};
    PlBounds none = {0, 0, 1}, shift = none, factor = {room->factor, room->factor, 1};
    PL_EACH (k, room->band) {
        const PlOp *loop = room->band.data[k];
        if (!survey_loop(&survey, k, k + 1 == room->band.len ? shift : none))
            return false;
        if (loop == room->outer &&
            !(pl_magnitudes_combine(PL_ARITH_MULI, survey.variables.data[k], factor,
                                    pl_index_type(pl_op_context(loop)), &shift) &&
              is_within(shift, max_roomy)))
            return false;
    }
    return true;
}

bool pl_room_plan(PlRoom *room, const char *action)
{
    return has_room(room, false) || has_room(room, true) ||
           pl_refuse(room->band.data[0], action, "a new bound might not fit in an index");
}

void pl_room_guard(const PlRoom *room)
{
    PlOp *root = room->band.data[0];
    if (room->tested.len)
        pl_loop_version(
            root, (PlApplied){all_small(pl_op_context(root), room->tested.len), room->tested}, 0);
}
