/* Building, walking and measuring the optimiser's trees. */
#include "transform/optimise/nest.h"

#include "dialect/arith/arith.h"

#include <stdlib.h>

void pl_nest_note(PlNest *nest, const PlNode *at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct PlNote note = {at->source, pl_scratch_vformat(format, args)};
    va_end(args);
    PL_EACH (i, nest->notes)
        if (!memcmp(&nest->notes.data[i].at, &note.at, sizeof note.at) &&
            !strcmp(nest->notes.data[i].text, note.text))
            return;
    PL_PUSH(nest->notes, note);
}

PlBuffer *pl_temporary_create(PlNest *nest, PlType *element, uint32_t rank)
{
    PlBuffer *buffer = PL_SCRATCH(PlBuffer, 1);
    *buffer = (PlBuffer){.element = element, .rank = rank, .is_dense = true, .is_temporary = true};
    PL_PUSH(nest->buffers, buffer);
    return buffer;
}

/* Expressions */

const PlCalc *pl_calc_load(PlRef ref)
{
    PlCalc *calc = PL_SCRATCH(PlCalc, 1);
    *calc = (PlCalc){.kind = PL_CALC_LOAD, .type = ref.buffer->element, .ref = ref};
    return calc;
}

void pl_calc_loads(const PlCalc *calc, PlRefs *loads)
{
    if (calc->kind == PL_CALC_LOAD)
        PL_PUSH(*loads, calc->ref);
    PL_EACH (i, calc->operands)
        pl_calc_loads(calc->operands.data[i], loads);
}

bool pl_calc_uses(const PlCalc *calc, const PlVar *var)
{
    PL_EACH (i, calc->operands)
        if (pl_calc_uses(calc->operands.data[i], var))
            return true;
    return pl_forms_use(calc->ref.subscripts, var);
}

int64_t pl_calc_cost(const PlCalc *calc)
{
    if (calc->kind != PL_CALC_OP)
        return 0;
    bool is_slow = pl_op_dialect(calc->op) == PL_DIALECT_MATH || calc->op->kind == PL_ARITH_DIVF ||
                   calc->op->kind == PL_ARITH_REMF;
    int64_t cost = is_slow ? 16 : 1;
    PL_EACH (i, calc->operands)
        cost += pl_calc_cost(calc->operands.data[i]);
    return cost;
}

const PlCalc *pl_calc_map(const PlCalc *calc, PlCalcChange *change, void *data)
{
    const PlCalc *changed = change(data, calc);
    if (changed || !calc->operands.len)
        return changed ? changed : calc;
    PlCalc *copy = PL_SCRATCH(PlCalc, 1);
    *copy = (PlCalc){.kind = calc->kind, .type = calc->type, .op = calc->op};
    PL_EACH (i, calc->operands)
        PL_PUSH(copy->operands, pl_calc_map(calc->operands.data[i], change, data));
    return PL_LIST_EQ(copy->operands, calc->operands) ? calc : copy;
}

bool pl_ref_equal(PlRef a, PlRef b)
{
    return a.buffer == b.buffer && pl_forms_equal(a.subscripts, b.subscripts);
}

bool pl_refs_have(PlRefs refs, PlRef ref)
{
    PL_EACH (i, refs)
        if (pl_ref_equal(refs.data[i], ref))
            return true;
    return false;
}

PlRef pl_ref_advanced(PlRef ref, PlVar *var, int64_t turns)
{
    return (PlRef){ref.buffer,
                   pl_forms_replace(ref.subscripts, var, pl_form_offset(pl_form_of(var), turns))};
}

PlStride pl_ref_stride(PlRef ref, const PlVar *var)
{
    PL_EACH (d, ref.subscripts) {
        int64_t factor = pl_form_factor(ref.subscripts.data[d], var);
        if (!factor)
            continue;
        if (ref.buffer->is_expanded)
            return PL_CONTIGUOUS;
        if (d + 1 < ref.subscripts.len || !ref.buffer->is_dense)
            return PL_STRIDED;
        return llabs(factor) == 1          ? PL_CONTIGUOUS
               : factor > 0 && factor <= 4 ? PL_SPACED
                                           : PL_STRIDED;
    }
    return PL_INVARIANT;
}

/* Statements */

PlNode *pl_statement_create(const PlNode *like, PlRef target, const PlCalc *value)
{
    PlNode *statement = PL_SCRATCH(PlNode, 1);
    *statement =
        (PlNode){.source = like->source, .domain = like->domain, .target = target, .value = value};
    return statement;
}

PlRefs pl_statement_refs(const PlNode *statement)
{
    PlRefs refs = {0};
    PL_PUSH(refs, statement->target);
    pl_calc_loads(statement->value, &refs);
    return refs;
}

bool pl_statement_accumulates(const PlNode *statement)
{
    PlRefs refs = pl_statement_refs(statement);
    return pl_refs_have(PL_SLICE(refs, 1, refs.len - 1), statement->target);
}

/* Indices do not count: they are narrowed at once, as a rule. */
static uint32_t widest_bits(const PlCalc *calc)
{
    uint32_t bits = calc->type->kind == PL_TYPE_INDEX ? 0 : calc->type->width;
    PL_EACH (i, calc->operands) {
        uint32_t inner = widest_bits(calc->operands.data[i]);
        bits = PL_MAX(bits, inner);
    }
    return bits;
}

int64_t pl_statement_lanes(const PlNest *nest, const PlNode *statement)
{
    uint32_t bits = PL_MAX(widest_bits(statement->value), statement->target.buffer->element->width);
    return nest->tuning->vector_bytes * 8 / bits;
}

bool pl_find_bound(PlForms domain, PlVar *var, PlVars outer, bool is_upper, PlForm *bound)
{
    int64_t sign = is_upper ? -1 : 1;
    PL_EACH (i, domain) {
        PlForm rest = pl_form_add(domain.data[i], -sign, pl_form_of(var));
        bool fits = pl_form_factor(domain.data[i], var) == sign;
        PL_EACH (j, rest)
            fits &= rest.data[j].var->is_parameter || pl_vars_have(outer, rest.data[j].var);
        if (fits) {
            *bound = pl_form_scale(rest, -sign);
            return true;
        }
    }
    return false;
}

/* A parameter that adds to a range counts as a typical size, and one that takes from it as 0. */
static double estimate_bound(PlForm bound)
{
    double value = (double)bound.constant;
    PL_EACH (i, bound)
        value += bound.data[i].factor > 0
                     ? (double)bound.data[i].factor * bound.data[i].var->pool->typical_size
                     : 0;
    return value;
}

double pl_estimate_range(PlForms domain, PlForm form, PlVars fixed)
{
    if (!form.len)
        return 1;
    PL_SCRATCH_SCOPE;
    PlVar *spread = pl_var_create(form.data[0].var->pool, false);
    PlForms pair = pl_forms_join(
        domain, pl_forms_window(pl_form_sub(form, pl_form_twin(form)), pl_form_of(spread), 1));
    PL_EXTEND(pair, pl_forms_twin(domain));
    PL_EXTEND(pair, pl_runs_agree(fixed));
    PlForms bounds = pl_forms_project(pair, PL_VARS(spread));
    double least = 1e12;
    PL_EACH (i, bounds) {
        int64_t factor = pl_form_factor(bounds.data[i], spread);
        if (factor < 0)
            least = PL_MIN(least, estimate_bound(bounds.data[i]) / (double)-factor);
    }
    return least == 1e12 ? spread->pool->typical_size : PL_MAX(least, 0) + 1;
}

/* Trees */

PlNode *pl_node_copy(const PlNode *node)
{
    PlNode *copy = PL_SCRATCH(PlNode, 1);
    *copy = *node;
    copy->prefetches.cap = copy->body.cap = copy->domain.cap = 0;
    return copy;
}

PlNode *pl_loop_create(PlVar *var, PlNodes body)
{
    PlNode *loop = PL_SCRATCH(PlNode, 1);
    *loop = (PlNode){.source = body.len ? body.data[0]->source : (PlLoc){0}, .var = var};
    PL_EXTEND(loop->body, body);
    return loop;
}

PlNode *pl_loop_fixed(const PlNode *loop, int64_t lanes, int64_t copies, PlForm start)
{
    PlNode *copy = pl_node_copy(loop);
    copy->lockstep = (PlLockstep){lanes, copies, .is_fixed = true, .start = start};
    return copy;
}

PlNode *pl_loop_sliding(const PlNode *loop, int64_t lanes, int64_t copies)
{
    PlNode *copy = pl_node_copy(loop);
    PlForm start = pl_form_of(pl_var_create(loop->var->pool, false));
    copy->lockstep = (PlLockstep){lanes, copies, .start = start};
    return copy;
}

PlForms pl_lockstep_window(const PlNode *loop)
{
    return pl_forms_window(pl_form_of(loop->var), loop->lockstep.start,
                           loop->lockstep.lanes * loop->lockstep.copies);
}

PlNodes pl_nodes_of(PlNode *node)
{
    PlNodes nodes = {0};
    PL_PUSH(nodes, node);
    return nodes;
}

PlNodes pl_nodes_wrap(PlVars vars, PlNodes body)
{
    for (uint32_t i = vars.len; body.len && i--;)
        body = pl_nodes_of(pl_loop_create(vars.data[i], body));
    return body;
}

static void collect_statements(PlNodes nodes, PlNodes loops, PlPlacedList *found)
{
    loops.cap = 0;
    PL_EACH (i, nodes) {
        PlNodes inner = loops;
        if (nodes.data[i]->var) {
            PL_PUSH(inner, nodes.data[i]);
            collect_statements(nodes.data[i]->body, inner, found);
        } else {
            PL_PUSH(*found, (PlPlaced){nodes.data[i], loops});
        }
    }
}

PlPlacedList pl_statements(PlNodes nodes)
{
    PlPlacedList found = {0};
    collect_statements(nodes, (PlNodes){0}, &found);
    return found;
}

PlRefs pl_nodes_refs(PlNodes nodes)
{
    PlRefs refs = {0};
    PL_EACH (i, nodes)
        PL_EXTEND(refs, nodes.data[i]->var ? pl_nodes_refs(nodes.data[i]->body)
                                           : pl_statement_refs(nodes.data[i]));
    return refs;
}

PlVars pl_loop_vars(PlNodes loops)
{
    PlVars vars = PL_ZEROS(PlVars, loops.len);
    PL_EACH (i, loops)
        vars.data[i] = loops.data[i]->var;
    return vars;
}

bool pl_nodes_are_settled(PlNodes nodes)
{
    PL_EACH (i, nodes)
        if (nodes.data[i]->is_settled || pl_nodes_are_settled(nodes.data[i]->body))
            return true;
    return false;
}

bool pl_holds_loop(const PlNode *loop)
{
    PL_EACH (i, loop->body)
        if (loop->body.data[i]->var)
            return true;
    return false;
}

bool pl_reads_beside(const PlNode *loop)
{
    PlRefs refs = pl_nodes_refs(loop->body);
    PL_EACH (i, refs) {
        PlRef next = pl_ref_advanced(refs.data[i], loop->var, 1);
        if (pl_ref_stride(next, loop->var) == PL_CONTIGUOUS && pl_refs_have(refs, next))
            return true;
    }
    return false;
}

double pl_estimate_turns(const PlNode *loop, PlVars outer)
{
    PL_SCRATCH_SCOPE;
    PlPlacedList all = pl_statements(loop->body);
    double most = 0;
    PL_EACH (i, all) {
        double own = pl_estimate_range(all.data[i].node->domain, pl_form_of(loop->var), outer);
        most = PL_MAX(most, own);
    }
    return most;
}

double pl_estimate_runs(PlPlaced statement, PlVars outer)
{
    double runs = 1;
    PL_EACH (i, statement.loops) {
        PlVar *var = statement.loops.data[i]->var;
        runs *= pl_estimate_range(statement.node->domain, pl_form_of(var), outer);
        outer = pl_vars_with(outer, var);
    }
    return runs;
}

double pl_estimate_work(PlNodes nodes, PlVars outer)
{
    PL_SCRATCH_SCOPE;
    PlPlacedList statements = pl_statements(nodes);
    double work = 0;
    PL_EACH (i, statements)
        work += pl_estimate_runs(statements.data[i], outer);
    return work;
}

static void push_loop_like(PlNodes *nodes, const PlNode *like, PlNodes body)
{
    if (!body.len)
        return;
    PlNode *loop = pl_node_copy(like);
    loop->body = body;
    PL_PUSH(*nodes, loop);
}

PlNodes pl_nodes_map(PlNodes nodes, PlStatementChange *change, void *data)
{
    PlNodes changed = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        if (node->var)
            push_loop_like(&changed, node, pl_nodes_map(node->body, change, data));
        else if ((node = change(data, node)))
            PL_PUSH(changed, node);
    }
    return changed;
}

static PlNode *select_member(void *data, PlNode *statement)
{
    uint64_t *members = data;
    bool is_member = *members & 1;
    *members >>= 1;
    return is_member ? statement : NULL;
}

PlNodes pl_nodes_select(PlNodes nodes, uint64_t members)
{
    return pl_nodes_map(nodes, select_member, &members);
}

PlNodes pl_nodes_replace(PlNodes nodes, const PlNode *old, PlNodes by)
{
    PlNodes changed = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PlNodes body = pl_nodes_replace(node->body, old, by);
        if (node == old)
            PL_EXTEND(changed, by);
        else if (PL_LIST_EQ(body, node->body))
            PL_PUSH(changed, node);
        else
            push_loop_like(&changed, node, body);
    }
    return changed;
}

static PlNode *restrict_statement(void *data, PlNode *statement)
{
    PlNode *copy = pl_node_copy(statement);
    copy->domain = pl_forms_join(statement->domain, *(PlForms *)data);
    return pl_forms_are_empty(copy->domain) ? NULL : copy;
}

PlNodes pl_nodes_restrict(PlNodes nodes, PlForms constraints)
{
    return pl_nodes_map(nodes, restrict_statement, &constraints);
}

PlNodes pl_nodes_exclude(PlNodes nodes, PlForms constraints)
{
    PlNodes rest = {0};
    PL_EACH (i, constraints) {
        PlForms first_to_fail = pl_forms_join(PL_SLICE(constraints, 0, i),
                                              PL_FORMS(pl_form_negated(constraints.data[i])));
        PL_EXTEND(rest, pl_nodes_restrict(nodes, first_to_fail));
    }
    return rest;
}

typedef struct RefMapper {
    PlRefChange *change;
    void *data;
} RefMapper;

static const PlCalc *map_leaf(void *data, const PlCalc *calc)
{
    const RefMapper *mapper = data;
    if (calc->kind != PL_CALC_LOAD && calc->kind != PL_CALC_INDEX)
        return NULL;
    PlCalc *copy = PL_SCRATCH(PlCalc, 1);
    *copy = *calc;
    copy->ref = mapper->change(mapper->data, calc->ref);
    return copy;
}

static PlNode *map_statement_refs(void *data, PlNode *statement)
{
    const RefMapper *mapper = data;
    PlNode *copy = pl_node_copy(statement);
    copy->target = mapper->change(mapper->data, statement->target);
    copy->value = pl_calc_map(statement->value, map_leaf, data);
    return copy;
}

PlNodes pl_nodes_map_refs(PlNodes nodes, PlRefChange *change, void *data)
{
    return pl_nodes_map(nodes, map_statement_refs, &(RefMapper){change, data});
}

typedef struct Substitution {
    PlVar *var;
    PlForm by;
} Substitution;

static PlRef substitute_in_ref(void *data, PlRef ref)
{
    const Substitution *s = data;
    return (PlRef){ref.buffer, pl_forms_replace(ref.subscripts, s->var, s->by)};
}

static PlNode *substitute_in_statement(void *data, PlNode *statement)
{
    const Substitution *s = data;
    PlNode *copy = map_statement_refs(&(RefMapper){substitute_in_ref, data}, statement);
    copy->domain = pl_forms_replace(statement->domain, s->var, s->by);
    copy->time = pl_forms_replace(statement->time, s->var, s->by);
    return copy;
}

PlNodes pl_nodes_substitute(PlNodes nodes, PlVar *var, PlForm by)
{
    return pl_nodes_map(nodes, substitute_in_statement, &(Substitution){var, by});
}

PlForms pl_nodes_hull(PlNodes nodes, PlForms known, PlVars kept, PlForms *each)
{
    PlPlacedList statements = pl_statements(nodes);
    each = each ? each : PL_SCRATCH(PlForms, statements.len);
    PlForms *domains = PL_SCRATCH(PlForms, statements.len);
    PlForms candidates = {0}, hull = {0};
    PL_EACH (i, statements) {
        domains[i] = pl_forms_join(statements.data[i].node->domain, known);
        each[i] = pl_forms_project(domains[i], kept);
        PL_EACH (j, each[i]) {
            PlForm constraint = each[i].data[j];
            bool is_new = constraint.len > 0;
            for (uint32_t k = 0; is_new && k < candidates.len; k++)
                is_new = !pl_form_equal(candidates.data[k], constraint);
            if (is_new)
                PL_PUSH(candidates, constraint);
        }
    }
    PL_EACH (j, candidates) {
        bool holds = true;
        for (uint32_t i = 0; holds && i < statements.len; i++)
            holds = pl_forms_imply(each[i], candidates.data[j]);
        if (holds)
            PL_PUSH(hull, candidates.data[j]);
    }
    return hull;
}
