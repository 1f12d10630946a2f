/* Conflicts between the statements of a tree, and the distribution that they allow. */
#include "transform/optimise/order.h"

#include "dialect/vector/vector.h"
#include "plumb/dependence.h"

static PlForms with_equal(PlForms system, PlForm a, PlForm b)
{
    return pl_forms_join(system, pl_forms_window(a, b, 1));
}

static PlForms meeting(const PlNode *first, PlRef a, const PlNode *second, PlRef b,
                       PlForms relation)
{
    PlForms system = pl_forms_join(relation, first->domain);
    PL_EXTEND(system, pl_forms_twin(second->domain));
    PL_EACH (d, a.subscripts)
        PL_EXTEND(system,
                  pl_forms_window(a.subscripts.data[d], pl_form_twin(b.subscripts.data[d]), 1));
    return system;
}

bool pl_refs_meet(const PlNode *first, PlRef a, const PlNode *second, PlRef b, PlForms relation)
{
    PL_SCRATCH_SCOPE;
    return a.buffer == b.buffer && !pl_forms_are_empty(meeting(first, a, second, b, relation));
}

PlOpKind pl_commuting_update(const PlNode *statement)
{
    const PlCalc *value = statement->value;
    PlCombiningKind kind;
    /* The minimum and maximum that ignore NaNs may pick either of two zeros. */
    if (value->kind != PL_CALC_OP || !pl_combining_kind_of(value->op->kind, &kind) ||
        kind == PL_COMBINE_MINNUMF || kind == PL_COMBINE_MAXNUMF ||
        !pl_reduction_may_regroup(value->op))
        return 0;
    uint32_t operands = 0, uses = 0;
    PL_EACH (i, value->operands)
        operands += pl_ref_equal(value->operands.data[i]->ref, statement->target);
    PlRefs refs = pl_statement_refs(statement);
    PL_EACH (i, refs)
        uses += pl_ref_equal(refs.data[i], statement->target);
    return operands == 1 && uses == 2 ? value->op->kind : 0;
}

/* A system in which two runs touch one element, which at least one of them writes. */
typedef struct Conflict {
    PlForms system;
    const PlBuffer *buffer;
    /* Both accesses are those of updates that commute. */
    bool commutes;
} Conflict;

typedef PL_LIST(Conflict) Conflicts;

/* The target stands for loads of the same element too. */
static PlRefs distinct_refs(const PlNode *statement)
{
    PlRefs refs = pl_statement_refs(statement), distinct = {0};
    PL_EACH (i, refs)
        if (!pl_refs_have(distinct, refs.data[i]))
            PL_PUSH(distinct, refs.data[i]);
    return distinct;
}

static Conflicts find_conflicts(const PlNode *first, const PlNode *second, PlForms relation)
{
    Conflicts conflicts = {0};
    PlRefs a = distinct_refs(first), b = distinct_refs(second);
    PL_EACH (i, a)
        for (uint32_t j = 0; j < (i ? 1 : b.len); j++) {
            if (a.data[i].buffer != b.data[j].buffer)
                continue;
            PlOpKind update = i + j ? 0 : pl_commuting_update(first);
            Conflict conflict = {meeting(first, a.data[i], second, b.data[j], relation),
                                 a.data[i].buffer, update && update == pl_commuting_update(second)};
            if (!pl_forms_are_empty(conflict.system))
                PL_PUSH(conflicts, conflict);
        }
    return conflicts;
}

bool pl_statements_conflict(const PlNode *first, const PlNode *second, PlForms relation)
{
    PL_SCRATCH_SCOPE;
    return find_conflicts(first, second, relation).len > 0;
}

/* Whether the system has a point at which the second run was before the first in the source. */
static bool second_was_earlier(PlForms system, const PlNode *first, const PlNode *second)
{
    PL_SCRATCH_SCOPE;
    for (uint32_t i = 0; i < first->time.len && i < second->time.len; i++) {
        PlForm a = first->time.data[i], b = pl_form_twin(second->time.data[i]);
        if (!a.len && !b.len) {
            if (a.constant != b.constant)
                return b.constant < a.constant && !pl_forms_are_empty(system);
        } else if (pl_forms_imply(system, pl_form_sub(b, a))) {
            system = with_equal(system, a, b);
        } else {
            return true;
        }
    }
    return false;
}

static PlForms with_earlier(PlForms system, PlVar *var)
{
    return pl_forms_join(system, PL_FORMS(pl_form_less(pl_form_of(var), pl_form_of(var->twin))));
}

static PlForms with_same(PlForms system, PlVar *var)
{
    return with_equal(system, pl_form_of(var), pl_form_of(var->twin));
}

/* A way for a run of one statement to come before a run of another. */
typedef struct Precedence {
    PlForms relation;
    /* Or to be a lower lane of the same vector. */
    bool is_lane;
} Precedence;

typedef PL_LIST(Precedence) Precedences;

/* `rank` compares the statements' places in the tree. Any turns of a loop that goes from group to
 * group may or may not be in one group. */
static Precedences find_precedences(PlPlaced a, PlPlaced b, int rank)
{
    Precedences ways = {0};
    PlForms same = {0};
    PlNodes together = {0};
    for (uint32_t i = 0; i < a.loops.len && i < b.loops.len; i++) {
        PlNode *loop = a.loops.data[i];
        if (loop != b.loops.data[i])
            break;
        if (!loop->lockstep.is_fixed)
            PL_PUSH(ways, (Precedence){.relation = with_earlier(same, loop->var)});
        if (!loop->lockstep.lanes) {
            same = with_same(same, loop->var);
            continue;
        }
        int64_t reach = loop->lockstep.lanes * loop->lockstep.copies - 1;
        PlForm low = pl_form_offset(pl_form_of(loop->var->twin), -reach);
        same = pl_forms_join(same, pl_forms_window(pl_form_of(loop->var), low, 2 * reach + 1));
        PL_PUSH(together, loop);
    }
    if (rank < 0)
        PL_PUSH(ways, (Precedence){.relation = same});
    for (uint32_t i = 0; rank == 0 && i < together.len; i++) {
        const PlNode *loop = together.data[i];
        PL_PUSH(ways, (Precedence){with_earlier(same, loop->var), loop->lockstep.lanes > 1});
        if (loop->lockstep.lanes == 1)
            same = with_same(same, loop->var);
    }
    return ways;
}

static bool pair_keeps_order(PlPlaced a, PlPlaced b, int rank, PlForms outer)
{
    PL_SCRATCH_SCOPE;
    Conflicts conflicts = find_conflicts(a.node, b.node, outer);
    Precedences ways = conflicts.len ? find_precedences(a, b, rank) : (Precedences){0};
    PL_EACH (i, conflicts)
        PL_EACH (j, ways) {
            PlForms system = pl_forms_join(conflicts.data[i].system, ways.data[j].relation);
            if ((conflicts.data[i].commutes && !ways.data[j].is_lane) || pl_forms_are_empty(system))
                continue;
            if (ways.data[j].is_lane || !a.node->time.len || !b.node->time.len ||
                second_was_earlier(system, a.node, b.node))
                return false;
        }
    return true;
}

/* Even where only one lane runs, a vector cannot be stored in one element. */
static bool has_element_per_lane(PlPlaced statement)
{
    PL_EACH (i, statement.loops) {
        const PlNode *loop = statement.loops.data[i];
        if (loop->lockstep.lanes > 1 && !pl_forms_use(statement.node->target.subscripts, loop->var))
            return false;
    }
    return true;
}

bool pl_keeps_order(PlNodes nodes, PlVars outer)
{
    PL_SCRATCH_SCOPE;
    PlPlacedList all = pl_statements(nodes);
    PlForms same = pl_runs_agree(outer);
    PL_EACH (i, all)
        if (!has_element_per_lane(all.data[i]))
            return false;
    PL_EACH (i, all)
        PL_EACH (j, all)
            if (!pair_keeps_order(all.data[i], all.data[j], (i > j) - (i < j), same))
                return false;
    return true;
}

bool pl_loop_carries(const PlNode *loop, PlVars outer, const PlBuffer *only)
{
    PL_SCRATCH_SCOPE;
    PlPlacedList all = pl_statements(loop->body);
    PlForms relation = with_earlier(pl_runs_agree(outer), loop->var);
    PL_EACH (i, all)
        PL_EACH (j, all) {
            const PlNode *a = all.data[i].node, *b = all.data[j].node;
            if (only && a->target.buffer != only && b->target.buffer != only)
                continue;
            Conflicts conflicts = find_conflicts(a, b, relation);
            PL_EACH (k, conflicts)
                if (!only || conflicts.data[k].buffer == only)
                    return true;
        }
    return false;
}

bool pl_is_written_before(PlNodes nodes, PlVars outer, const PlNode *reader, PlRef read)
{
    PL_SCRATCH_SCOPE;
    PlPlacedList all = pl_statements(nodes);
    PL_EACH (i, all) {
        const PlNode *writer = all.data[i].node;
        if (writer->target.buffer != read.buffer)
            continue;
        PlForms system = meeting(reader, read, writer, writer->target, pl_runs_agree(outer));
        if (second_was_earlier(system, reader, writer))
            return true;
    }
    return false;
}

/* Distribution */

/* How many dimensions an expanded scalar has beyond those that `outer` fixes. */
static uint32_t count_free_dims(const PlNode *statement, const PlBuffer *buffer, PlVars outer)
{
    PlRefs refs = pl_statement_refs(statement);
    uint32_t at = 0, count = 0;
    while (refs.data[at].buffer != buffer)
        at++;
    PL_EACH (d, refs.data[at].subscripts)
        count += !pl_form_uses(refs.data[at].subscripts.data[d], outer);
    return buffer->is_temporary && !buffer->memref ? count : 0;
}

static bool must_follow(const PlNode *later, const PlNode *earlier, PlVars outer, bool glue)
{
    PL_SCRATCH_SCOPE;
    Conflicts conflicts = find_conflicts(later, earlier, pl_runs_agree(outer));
    PL_EACH (i, conflicts) {
        const Conflict *conflict = &conflicts.data[i];
        if (glue && count_free_dims(later, conflict->buffer, outer) > 1)
            return true;
        if (!conflict->commutes && second_was_earlier(conflict->system, later, earlier))
            return true;
    }
    return false;
}

PlParts pl_distribute(PlNodes nodes, PlVars outer, bool glue)
{
    PlPlacedList all = pl_statements(nodes);
    PlParts parts = {0};
    uint64_t before[64] = {0}, done = 0;
    if (all.len > PL_COUNT(before))
        return parts;
    PL_EACH (i, all)
        PL_EACH (j, all)
            if (i == j || must_follow(all.data[i].node, all.data[j].node, outer, glue))
                before[i] |= (uint64_t)1 << j;
    PL_EACH (via, all)
        PL_EACH (i, all)
            if (before[i] >> via & 1)
                before[i] |= before[via];
    for (uint32_t i = 0; i < all.len;) {
        uint64_t cycle = 0;
        PL_EACH (j, all)
            cycle |= (uint64_t)(before[j] == before[i]) << j;
        if (done & cycle || before[i] & ~(done | cycle)) {
            i++;
            continue;
        }
        PL_PUSH(parts, cycle);
        done |= cycle;
        i = 0;
    }
    return parts;
}

PlNodes pl_change_parts(PlNode *loop, PlVars outer, bool glue, PlPartChange *change, void *data)
{
    PlNodes whole = pl_nodes_of(loop), result = {0};
    PlParts parts = pl_distribute(whole, outer, glue);
    uint64_t unchanged = 0;
    PL_EACH (i, parts) {
        PlNodes changed = change(data, pl_nodes_select(whole, parts.data[i]).data[0], outer);
        if (!changed.len) {
            unchanged |= parts.data[i];
            continue;
        }
        PL_EXTEND(result, pl_nodes_select(whole, unchanged));
        PL_EXTEND(result, changed);
        unchanged = 0;
    }
    if (result.len)
        PL_EXTEND(result, pl_nodes_select(whole, unchanged));
    return result;
}
