/* Decides which turns of the inner loops run together. An innermost loop becomes a vector if it
 * can. If each of its turns waits for the one before, several turns of the loop around it do. */
#include "transform/optimise/steps.h"

enum {
    MIN_ALIGNED_VECTORS = 12,
    STREAM_CACHES = 4,
    MAX_UNROLLED_WORK = 12,
    MAX_SMALL_WORK = 256,
    JAMMED_ROWS = 4,
    SKEWED_ROWS = 8,
    MAX_LAG = 4,
    MAX_JAMMED_COST = 24
};

static int64_t lanes_for(const PlNest *nest, const PlNode *loop)
{
    PlPlacedList all = pl_statements(loop->body);
    int64_t lanes = INT64_MAX;
    PL_EACH (i, all)
        lanes = PL_MIN(lanes, pl_statement_lanes(nest, all.data[i].node));
    return lanes;
}

static int64_t cost_of(const PlNode *loop)
{
    PlPlacedList all = pl_statements(loop->body);
    int64_t cost = 0;
    PL_EACH (i, all)
        cost += 1 + pl_calc_cost(all.data[i].node->value);
    return cost;
}

/* The worst stride along the loop, among references that are not contiguous along `other`. */
static PlStride worst_stride(const PlNode *loop, const PlVar *other)
{
    PlRefs refs = pl_nodes_refs(loop->body);
    PlStride worst = PL_INVARIANT;
    PL_EACH (i, refs)
        if (!other || pl_ref_stride(refs.data[i], other) != PL_CONTIGUOUS)
            worst = PL_MAX(worst, pl_ref_stride(refs.data[i], loop->var));
    return worst;
}

/* Whether the statements need no masks: none bounds the loop's variable by an inner one, and the
 * loop's bounds are those of all. */
static bool is_rectangular(const PlNode *loop, PlVars outer)
{
    PlPlacedList all = pl_statements(loop->body);
    PlForms hull = pl_nodes_hull(loop->body, (PlForms){0}, pl_vars_with(outer, loop->var), NULL);
    PL_EACH (i, all) {
        PlForms domain = all.data[i].node->domain, given = hull;
        given.cap = 0;
        PL_EACH (j, domain)
            if (!pl_form_factor(domain.data[j], loop->var))
                PL_PUSH(given, domain.data[j]);
        PL_EACH (j, domain)
            if (!pl_forms_imply(given, domain.data[j]))
                return false;
    }
    return true;
}

static bool can_vectorise(const PlNest *nest, const PlNode *loop, PlVars outer)
{
    return pl_keeps_order(PL_NODES(pl_loop_sliding(loop, lanes_for(nest, loop), 1)), outer);
}

bool pl_sweeps_vectorise(const PlNest *nest, const PlNode *loop, PlVars outer)
{
    if (!pl_holds_loop(loop))
        return worst_stride(loop, NULL) <= PL_SPACED && can_vectorise(nest, loop, outer);
    PL_EACH (i, loop->body)
        if (loop->body.data[i]->var &&
            !pl_sweeps_vectorise(nest, loop->body.data[i], pl_vars_with(outer, loop->var)))
            return false;
    return true;
}

/* Vectors */

/* Whether the statement goes once through an array that is far larger than the cache. */
static bool streams(const PlNest *nest, const PlNode *statement, PlRef ref, PlVars loops)
{
    double elements = 1, runs = 1;
    PL_EACH (d, ref.subscripts)
        elements *= pl_estimate_range(statement->domain, ref.subscripts.data[d], (PlVars){0});
    PL_EACH (i, loops)
        runs *=
            pl_estimate_range(statement->domain, pl_form_of(loops.data[i]), PL_SLICE(loops, 0, i));
    return runs < 2 * elements && elements * ref.buffer->element->width / 8 >
                                      (double)(STREAM_CACHES * nest->tuning->l2_bytes);
}

/* Fetches a later row of each such array, once for each buffer that is read or written. */
static void prefetch_rows(const PlNest *nest, PlNode *loop, PlVars outer)
{
    PlVar *down = outer.len ? outer.data[outer.len - 1] : NULL;
    PL_EACH (i, loop->body) {
        PlRefs refs = pl_statement_refs(loop->body.data[i]);
        PL_EACH (j, refs) {
            PlRef ref = refs.data[j];
            bool is_wanted = !ref.buffer->is_temporary &&
                             pl_ref_stride(ref, loop->var) == PL_CONTIGUOUS &&
                             pl_ref_stride(ref, down) == PL_STRIDED;
            PL_EACH (k, loop->prefetches)
                is_wanted &= loop->prefetches.data[k].buffer != ref.buffer;
            if (is_wanted && streams(nest, loop->body.data[i], ref, pl_vars_with(outer, loop->var)))
                PL_PUSH(loop->prefetches, pl_ref_advanced(ref, down, 2));
        }
    }
}

/* Up to `copies` vectors run together. */
static PlNode *vector_loop(const PlNest *nest, const PlNode *loop, PlVars outer, int64_t copies)
{
    int64_t lanes = lanes_for(nest, loop);
    double range = pl_estimate_turns(loop, outer);
    while (copies > 1 && range < (double)(2 * lanes * copies))
        copies /= 2;
    while (lanes > 2 && range <= (double)lanes / (nest->tuning->has_masks ? 2 : 1.01))
        lanes /= 2;
    PlNode *vector = pl_loop_sliding(loop, lanes, copies);
    if (copies > 1 && !pl_keeps_order(PL_NODES(vector), outer))
        vector->lockstep.copies = 1;
    const PlNode *last = loop->body.data[loop->body.len - 1];
    vector->lockstep.aligns = !pl_holds_loop(loop) && worst_stride(loop, NULL) <= PL_CONTIGUOUS &&
                              range >= (double)(MIN_ALIGNED_VECTORS * lanes) &&
                              pl_ref_stride(last->target, loop->var) == PL_CONTIGUOUS &&
                              (pl_reads_beside(loop) || pl_statement_accumulates(last)) &&
                              cost_of(loop) <= MAX_JAMMED_COST;
    return vector;
}

bool pl_suits_outer_lanes(const PlNest *nest, const PlNode *loop, PlVars outer)
{
    if (!pl_holds_loop(loop) || pl_nodes_are_settled(loop->body) ||
        worst_stride(loop, NULL) > PL_SPACED)
        return false;
    PlPlacedList all = pl_statements(loop->body);
    bool walks_down = false;
    PL_EACH (i, all)
        PL_EACH (j, all.data[i].loops) {
            const PlNode *inner = all.data[i].loops.data[j];
            PlRef target = all.data[i].node->target;
            if (target.buffer->memref && pl_forms_use(target.subscripts, inner->var))
                return false;
            walks_down |= worst_stride(inner, NULL) == PL_STRIDED;
        }
    return (!walks_down ||
            pl_estimate_work(loop->body, pl_vars_with(outer, loop->var)) <= MAX_SMALL_WORK) &&
           pl_estimate_turns(loop, outer) >= 4 && is_rectangular(loop, outer) &&
           can_vectorise(nest, loop, outer);
}

/* A loop that reads one element of the row that it writes has only that turn in the way. */
static PlNodes split_at_pivot(const PlNest *nest, PlNode *loop, PlVars outer)
{
    PlRef target = loop->body.data[0]->target;
    PlRefs refs = pl_nodes_refs(loop->body);
    uint32_t last = target.subscripts.len - 1;
    for (uint32_t i = 1; i < refs.len && pl_ref_stride(target, loop->var) == PL_CONTIGUOUS; i++) {
        if (refs.data[i].buffer != target.buffer ||
            pl_forms_use(refs.data[i].subscripts, loop->var))
            continue;
        PlForm past = pl_form_scale(
            pl_form_sub(target.subscripts.data[last], refs.data[i].subscripts.data[last]),
            pl_form_factor(target.subscripts.data[last], loop->var));
        PlForms parts[] = {PL_FORMS(pl_form_negated(past)),
                           pl_forms_window(past, pl_form_int(0), 1),
                           PL_FORMS(pl_form_offset(past, -1))};
        PlNodes result = {0};
        for (size_t p = 0; p < PL_COUNT(parts); p++) {
            PlNodes part = pl_nodes_restrict(PL_NODES(loop), parts[p]);
            if (part.len && p != 1 && !can_vectorise(nest, part.data[0], outer))
                return (PlNodes){0};
            PL_EXTEND(result, part);
        }
        return result;
    }
    return (PlNodes){0};
}

/* No nodes leave it to LLVM. */
static PlNodes vectorise_part(void *data, PlNode *loop, PlVars outer)
{
    PlNest *nest = data;
    if (worst_stride(loop, NULL) > PL_SPACED || pl_estimate_turns(loop, outer) < 4 ||
        pl_estimate_turns(loop, (PlVars){0}) <= (double)nest->tuning->small_size ||
        !is_rectangular(loop, outer))
        return (PlNodes){0};
    bool is_free = can_vectorise(nest, loop, outer);
    PlNodes parts = is_free ? pl_nodes_of(loop) : split_at_pivot(nest, loop, outer);
    if (parts.len)
        pl_nest_note(nest, loop, "runs in vectors%s",
                     is_free ? "" : " on both sides of the element that it reads throughout");
    PL_EACH (i, parts)
        if (pl_estimate_turns(parts.data[i], outer) > 1)
            parts.data[i] =
                vector_loop(nest, parts.data[i], outer,
                            pl_reads_beside(loop) && cost_of(loop) <= MAX_JAMMED_COST ? 4 : 1);
    if (is_free)
        prefetch_rows(nest, parts.data[0], outer);
    return parts;
}

static PlNodes vectorise(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlNodes result = vectorise_part(nest, loop, outer);
    if (!result.len && loop->body.len > 1)
        result = pl_change_parts(loop, outer, true, vectorise_part, nest);
    return result.len ? result : pl_nodes_of(loop);
}

/* Whether all turns of `loop` load or store some vector of `inner`. */
static bool shares_vectors(const PlNode *loop, const PlNode *inner)
{
    PlRefs refs = pl_nodes_refs(inner->body);
    PL_EACH (i, refs)
        if (refs.data[i].buffer->memref && pl_forms_use(refs.data[i].subscripts, inner->var) &&
            !pl_forms_use(refs.data[i].subscripts, loop->var))
            return true;
    return false;
}

/* A loop around nothing but a vector loop, whose rows share elements or are read by columns. */
static PlNodes jam(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlNodes none = {0};
    PlNode *inner = loop->body.data[0];
    PlVars within = pl_vars_with(outer, loop->var);
    if (loop->body.len > 1 || !inner->var || pl_holds_loop(inner) ||
        worst_stride(inner, loop->var) > PL_SPACED)
        return none;
    bool transposes = worst_stride(inner, NULL) == PL_STRIDED;
    PL_EACH (i, inner->body)
        if (pl_ref_stride(inner->body.data[i]->target, inner->var) == PL_STRIDED)
            return none;
    int64_t lanes = lanes_for(nest, inner), rows = transposes ? lanes : JAMMED_ROWS;
    if (!(transposes || shares_vectors(loop, inner)) || cost_of(inner) > MAX_JAMMED_COST ||
        pl_estimate_turns(loop, outer) < (double)rows ||
        pl_estimate_turns(inner, within) < (double)lanes || !is_rectangular(loop, outer) ||
        !is_rectangular(inner, within))
        return none;
    PlNode *jammed = pl_loop_sliding(loop, 1, rows);
    jammed->body = pl_nodes_of(transposes ? pl_loop_sliding(inner, lanes, 1)
                                          : vector_loop(nest, inner, within, 1));
    if (!pl_keeps_order(PL_NODES(jammed), outer))
        return none;
    pl_nest_note(nest, loop, "runs %d rows together, in vectors of %d%s", (int)rows, (int)lanes,
                 transposes ? " that are transposed in registers" : "");
    return pl_nodes_of(jammed);
}

/* Recurrences */

/* Whether an innermost loop waits for itself in a way that LLVM cannot regroup. */
static bool is_recurrence(const PlNest *nest, PlNode *loop, PlVars outer)
{
    if (!loop->var || pl_holds_loop(loop) || pl_estimate_turns(loop, outer) < 8 ||
        can_vectorise(nest, loop, outer) || split_at_pivot(nest, loop, outer).len)
        return false;
    PL_EACH (i, loop->body) {
        const PlNode *statement = loop->body.data[i];
        if (!pl_commuting_update(statement) ||
            pl_forms_use(statement->target.subscripts, loop->var))
            return true;
    }
    return false;
}

/* Whether no statement's target moves with the loop. */
static bool is_one_sum(const PlNode *loop)
{
    PlPlacedList all = pl_statements(loop->body);
    PL_EACH (i, all)
        if (pl_forms_use(all.data[i].node->target.subscripts, loop->var))
            return false;
    return true;
}

/* Directly, or as the inner part of a longer one. */
static bool holds_recurrence(const PlNest *nest, const PlNode *loop, PlVars outer)
{
    outer = pl_vars_with(outer, loop->var);
    PL_EACH (i, loop->body) {
        PlNode *inner = loop->body.data[i];
        if (is_recurrence(nest, inner, outer) ||
            (inner->var && is_one_sum(inner) && holds_recurrence(nest, inner, outer)))
            return true;
    }
    return false;
}

/* A loop cut into strips of `height` turns from `start`. */
typedef struct Strips {
    PlNest *nest;
    PlVar *var;
    PlForm start;
    int64_t height;
    PlNodes whole, rest;
    bool has_lockstep;
} Strips;

static bool cut_strips(PlNest *nest, PlNode *loop, PlVars outer, int64_t height, Strips *strips)
{
    PlForms hull = pl_nodes_hull(loop->body, (PlForms){0}, pl_vars_with(outer, loop->var), NULL);
    hull = pl_forms_beyond(hull, (PlForms){0});
    PlForm first;
    if (pl_estimate_turns(loop, outer) < (double)height ||
        !pl_find_bound(hull, loop->var, outer, false, &first))
        return false;
    *strips = (Strips){.nest = nest, .var = pl_var_create(&nest->pool, false), .height = height};
    strips->start = pl_form_add(first, height, pl_form_of(strips->var));
    /* The rest starts where the last whole strip ends. */
    PlForms fits = {0};
    PL_EACH (i, hull)
        if (pl_form_factor(hull.data[i], loop->var) < 0)
            PL_PUSH(fits, pl_form_replace(hull.data[i], loop->var,
                                          pl_form_offset(strips->start, height - 1)));
    PlNodes cut = pl_nodes_restrict(PL_NODES(loop),
                                    pl_forms_window(pl_form_of(loop->var), strips->start, height));
    strips->whole = pl_nodes_restrict(cut, fits);
    strips->rest = pl_nodes_wrap(PL_VARS(strips->var), pl_nodes_exclude(cut, fits));
    return strips->whole.len > 0 && fits.len <= 2;
}

/* The pieces of the rest come from different upper bounds, so only one of them runs. */
static PlNodes join_strips(const Strips *strips, PlNodes body)
{
    PlNodes result = pl_nodes_wrap(PL_VARS(strips->var), body);
    PL_EXTEND(result, strips->rest);
    if (strips->rest.len)
        strips->rest.data[0]->is_settled = true;
    return result;
}

static PlNodes rows_in_lockstep(void *data, PlNode *part, PlVars outer)
{
    Strips *strips = data;
    int64_t lanes = PL_MIN(lanes_for(strips->nest, part), strips->height);
    PlNode *rows = pl_loop_fixed(part, lanes, strips->height / lanes, strips->start);
    if (!holds_recurrence(strips->nest, part, outer) || !is_rectangular(part, outer) ||
        !pl_keeps_order(PL_NODES(rows), outer))
        return pl_holds_loop(part) ? pl_nodes_of(part) : (PlNodes){0};
    strips->has_lockstep = true;
    rows->body = pl_stage_rows(strips->nest, rows, outer);
    if (rows->body.len) {
        pl_nest_note(strips->nest, part, "runs the recurrences of %d rows in the lanes of vectors",
                     (int)strips->height);
    } else {
        rows = pl_loop_sliding(part, 1, PL_MIN(strips->height, SKEWED_ROWS));
        pl_nest_note(strips->nest, part, "runs the recurrences of %d rows together",
                     (int)rows->lockstep.copies);
    }
    rows->is_settled = true;
    return pl_nodes_of(rows);
}

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer, bool may_strip);

static PlNodes run_rows_together(PlNest *nest, PlNode *loop, PlVars outer)
{
    PlPlacedList all = pl_statements(loop->body);
    int64_t height = INT64_MAX;
    PL_EACH (i, all)
        height = PL_MIN(height, pl_strip_height(nest, all.data[i].node));
    Strips strips;
    if (!cut_strips(nest, loop, outer, height, &strips))
        return (PlNodes){0};
    PlVars within = pl_vars_with(outer, strips.var);
    PlNodes body = pl_change_parts(strips.whole.data[0], within, true, rows_in_lockstep, &strips);
    return strips.has_lockstep ? join_strips(&strips, assign(nest, body, within, false))
                               : (PlNodes){0};
}

/* Rows that depend on the row before run together if each stays `lag` turns behind it. */
static PlNodes skew_rows(PlNest *nest, PlNode *loop, PlVars outer)
{
    Strips strips;
    PlNodes none = {0};
    if (loop->body.len > 1 || pl_holds_loop(loop->body.data[0]) || !is_rectangular(loop, outer) ||
        !cut_strips(nest, loop, outer, SKEWED_ROWS, &strips))
        return none;
    PlVars within = pl_vars_with(outer, strips.var);
    PlVar *along = loop->body.data[0]->var;
    PlForm row = pl_form_sub(pl_form_of(loop->var), strips.start),
           last = pl_form_offset(strips.start, SKEWED_ROWS - 1);
    for (int64_t lag = 1; lag <= MAX_LAG; lag++) {
        PlNodes skewed =
            pl_nodes_substitute(strips.whole, along, pl_form_add(pl_form_of(along), -lag, row));
        if (pl_loop_carries(skewed.data[0], pl_vars_with(within, along), NULL))
            continue;
        PlForms domain = pl_statements(skewed).data[0].node->domain, begun = {0}, unfinished = {0};
        PL_EACH (i, domain) {
            int64_t factor = pl_form_factor(domain.data[i], along);
            if (factor > 0)
                PL_PUSH(begun, pl_form_replace(domain.data[i], loop->var, last));
            else if (factor < 0)
                PL_PUSH(unfinished, pl_form_replace(domain.data[i], loop->var, strips.start));
        }
        PlNodes body = pl_nodes_exclude(skewed, begun), later = pl_nodes_restrict(skewed, begun);
        PlNodes steady = pl_nodes_restrict(later, unfinished);
        if (!steady.len)
            return none;
        PL_PUSH(body, pl_loop_fixed(steady.data[0], 1, SKEWED_ROWS, strips.start));
        PL_EXTEND(body, pl_nodes_exclude(later, unfinished));
        if (!pl_keeps_order(body, within))
            continue;
        pl_nest_note(nest, loop, "runs %d rows together, each %d behind the one before",
                     SKEWED_ROWS, (int)lag);
        return join_strips(&strips, body);
    }
    return none;
}

/* Replaces the loops that have a few known turns by copies of their bodies. */
static PlNodes unroll(PlNodes nodes)
{
    PlNodes result = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PlForms hull = node->var ? pl_nodes_hull(node->body, (PlForms){0}, PL_VARS(node->var), NULL)
                                 : (PlForms){0};
        PlForm least, greatest;
        if (!pl_find_bound(hull, node->var, (PlVars){0}, false, &least) ||
            !pl_find_bound(hull, node->var, (PlVars){0}, true, &greatest) || least.len ||
            greatest.len || greatest.constant - least.constant >= MAX_UNROLLED_WORK) {
            PL_PUSH(result, node);
            continue;
        }
        for (; least.constant <= greatest.constant; least.constant++)
            PL_EXTEND(result,
                      unroll(pl_nodes_restrict(pl_nodes_substitute(node->body, node->var, least),
                                               (PlForms){0})));
    }
    return result;
}

static PlNodes assign_loop(PlNest *nest, PlNode *loop, PlVars outer, bool may_strip)
{
    if (!pl_holds_loop(loop))
        return vectorise(nest, loop, outer);
    if (pl_suits_outer_lanes(nest, loop, outer)) {
        double work = pl_estimate_work(loop->body, pl_vars_with(outer, loop->var));
        /* Spaced loads share whole vectors once their offsets are constants. */
        if (work <= MAX_UNROLLED_WORK && worst_stride(loop, NULL) == PL_SPACED) {
            loop = pl_node_copy(loop);
            loop->body = unroll(loop->body);
        }
        pl_nest_note(nest, loop, "runs in vectors, with its sums inside it");
        /* Long, simple sums need more in flight to hide the wait for each term. */
        int64_t cost = cost_of(loop);
        bool is_long = work > MAX_SMALL_WORK;
        return pl_nodes_of(vector_loop(nest, loop, outer,
                                       cost > MAX_JAMMED_COST ? 2
                                       : is_long              ? nest->tuning->registers / 4
                                                              : 4));
    }
    PlNodes result = {0};
    if (!pl_nodes_are_settled(loop->body)) {
        result = jam(nest, loop, outer);
        if (!result.len && may_strip && holds_recurrence(nest, loop, outer)) {
            result = run_rows_together(nest, loop, outer);
            result = result.len ? result : skew_rows(nest, loop, outer);
        }
    }
    if (result.len)
        return result;
    PlNode *copy = pl_node_copy(loop);
    copy->body = assign(nest, loop->body, pl_vars_with(outer, loop->var), true);
    return pl_nodes_of(copy);
}

static PlNodes assign(PlNest *nest, PlNodes nodes, PlVars outer, bool may_strip)
{
    PlNodes result = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        PL_EXTEND(result, node->var && !node->is_settled ? assign_loop(nest, node, outer, may_strip)
                                                         : PL_NODES(node));
    }
    return result;
}

void pl_assign_lanes(PlNest *nest)
{
    nest->body = assign(nest, nest->body, (PlVars){0}, true);
}
