/* Lets rows run in the lanes of a vector although each lies along memory. A square of every such
 * array is transposed into a small buffer before its turns, and back after them. */
#include "transform/optimise/steps.h"

enum { MIN_ROWS = 16, MAX_CARRY = 4 };

int64_t pl_strip_height(const PlNest *nest, const PlNode *statement)
{
    int64_t lanes = pl_statement_lanes(nest, statement);
    return PL_MAX(lanes, PL_MIN(2 * lanes, MIN_ROWS));
}

typedef struct Stager {
    PlNest *nest;
    const PlNode *rows;
    PlVars outer;
    /* The inner loop, and its first turn. */
    PlNode *loop;
    PlForm first;
} Stager;

typedef struct Exchange {
    PlRef from, to;
} Exchange;

static PlRef exchange(void *data, PlRef ref)
{
    const Exchange *x = data;
    return pl_ref_equal(ref, x->from) ? x->to : ref;
}

static PlRef new_cells(const Stager *s, PlType *element, PlVars vars)
{
    PlRef ref = {.buffer = pl_temporary_create(s->nest, element, s->outer.len + vars.len)};
    PL_EACH (i, s->outer)
        PL_PUSH(ref.subscripts, pl_form_of(s->outer.data[i]));
    PL_EACH (i, vars)
        PL_PUSH(ref.subscripts, pl_form_of(vars.data[i]));
    return ref;
}

/* Keeps what `writer` wrote in recent turns in scalars, so that no load has to wait for a store.
 * Their first values are loaded in `before`. */
static void carry_recent_values(Stager *s, const PlNode *writer, PlNodes *before)
{
    PlRef target = writer->target;
    if (!pl_forms_use(target.subscripts, s->loop->var))
        return;
    PL_EACH (i, s->loop->body) {
        PlRef other = s->loop->body.data[i]->target;
        if (other.buffer == target.buffer && !pl_ref_equal(other, target))
            return;
    }
    for (int64_t turns = MAX_CARRY; turns; turns--) {
        PlRef read = pl_ref_advanced(target, s->loop->var, -turns);
        if (!pl_refs_have(pl_nodes_refs(s->loop->body), read))
            continue;
        PlRef cell = new_cells(s, target.buffer->element, PL_VARS(s->rows->var));
        PlNode *start = pl_statement_create(writer, cell, pl_calc_load(read));
        PL_EXTEND(*before, pl_nodes_substitute(PL_NODES(start), s->loop->var, s->first));
        s->loop->body = pl_nodes_map_refs(s->loop->body, exchange, &(Exchange){read, cell});
        PL_PUSH(s->loop->body,
                pl_statement_create(
                    writer, cell, pl_calc_load(pl_ref_advanced(target, s->loop->var, 1 - turns))));
    }
}

/* Whether the loop touches the buffer of `ref` only through it, or never writes there. */
static bool is_self_contained(const Stager *s, PlRef ref, bool *is_read_first, bool *is_written)
{
    bool has_others = false, is_buffer_written = false;
    PL_EACH (i, s->loop->body) {
        PlRefs refs = pl_statement_refs(s->loop->body.data[i]);
        *is_read_first |= !*is_written && pl_refs_have(PL_SLICE(refs, 1, refs.len - 1), ref);
        *is_written |= pl_ref_equal(refs.data[0], ref);
        is_buffer_written |= refs.data[0].buffer == ref.buffer;
        PL_EACH (j, refs)
            has_others |= refs.data[j].buffer == ref.buffer && !pl_ref_equal(refs.data[j], ref);
    }
    return !has_others || !is_buffer_written;
}

/* Where a square begins. Partial ones must lie at the high end of the rows, which is the loop's
 * start if it goes down. */
static bool find_square_start(const Stager *s, PlRef ref, PlVar *square, PlForm *start)
{
    PlForm origin = s->first;
    if (pl_form_factor(ref.subscripts.data[ref.subscripts.len - 1], s->loop->var) < 0) {
        if (!pl_find_bound(s->loop->body.data[0]->domain, s->loop->var, s->outer, true, &origin))
            return false;
        origin.constant++;
    }
    *start = pl_form_add(origin, s->rows->lockstep.lanes, pl_form_of(square));
    return true;
}

/* Processors do not follow a walk down a column. One reference to each buffer is enough. */
static void prefetch_columns(const Stager *s, PlRefs refs)
{
    PL_EACH (i, refs) {
        bool is_wanted = pl_ref_stride(refs.data[i], s->rows->var) == PL_CONTIGUOUS &&
                         pl_ref_stride(refs.data[i], s->loop->var) == PL_STRIDED;
        PL_EACH (j, s->loop->prefetches)
            is_wanted &= s->loop->prefetches.data[j].buffer != refs.data[i].buffer;
        if (is_wanted && refs.data[i].buffer->memref)
            PL_PUSH(s->loop->prefetches, pl_ref_advanced(pl_ref_advanced(refs.data[i], s->rows->var,
                                                                         s->rows->lockstep.lanes),
                                                         s->loop->var, 2 * PL_PREFETCH_DISTANCE));
    }
}

static PlNodes stage_loop(Stager *s)
{
    PlNodes body = {0}, after = {0}, none = {0};
    PlVar *var = s->loop->var, *square = pl_var_create(&s->nest->pool, false);
    int64_t lanes = s->rows->lockstep.lanes;
    PlRefs refs = pl_nodes_refs(s->loop->body);
    PlForm start = {0};
    PL_EACH (i, refs) {
        PlRef ref = refs.data[i];
        bool is_read_first = false, is_written = false;
        if (pl_ref_stride(ref, s->rows->var) != PL_STRIDED || !ref.buffer->memref ||
            !pl_forms_use(ref.subscripts, var) || pl_refs_have(PL_SLICE(refs, 0, i), ref))
            continue;
        if (pl_ref_stride(ref, var) != PL_CONTIGUOUS ||
            !is_self_contained(s, ref, &is_read_first, &is_written) ||
            pl_form_factor(ref.subscripts.data[ref.subscripts.len - 1], s->rows->var) ||
            (!start.len && !find_square_start(s, ref, square, &start)))
            return none;
        PlRef cells = new_cells(s, ref.buffer->element, PL_VARS(var, s->rows->var));
        const PlNode *like = s->loop->body.data[0];
        PlNode *in =
            pl_loop_create(var, PL_NODES(pl_statement_create(like, cells, pl_calc_load(ref))));
        PlNode *out =
            pl_loop_create(var, PL_NODES(pl_statement_create(like, ref, pl_calc_load(cells))));
        if (!is_read_first)
            PL_PUSH(out->prefetches, pl_ref_advanced(ref, var, lanes * PL_PREFETCH_DISTANCE));
        if (is_read_first)
            PL_PUSH(body, pl_loop_fixed(in, 1, lanes, start));
        if (is_written)
            PL_PUSH(after, pl_loop_fixed(out, lanes, 1, start));
        s->loop->body = pl_nodes_map_refs(s->loop->body, exchange, &(Exchange){ref, cells});
    }
    prefetch_columns(s, refs);
    PL_PUSH(body, s->loop);
    if (!start.len)
        return body;
    PL_EXTEND(body, after);
    return pl_nodes_wrap(PL_VARS(square),
                         pl_nodes_restrict(body, pl_forms_window(pl_form_of(var), start, lanes)));
}

/* Whether all statements run in the same turns, those of `domain`, and these for every row. */
static bool is_uniform(const Stager *s, PlForms domain)
{
    PL_EACH (i, s->loop->body)
        if (!pl_forms_equal(s->loop->body.data[i]->domain, s->loop->body.data[0]->domain))
            return false;
    uint32_t lower_bounds = 0;
    PL_EACH (i, domain) {
        int64_t factor = pl_form_factor(domain.data[i], s->loop->var);
        lower_bounds += factor > 0;
        if (factor && pl_form_factor(domain.data[i], s->rows->var))
            return false;
    }
    return lower_bounds == 1;
}

static PlNodes stage_nodes(PlNest *nest, const PlNode *rows, PlNodes nodes, PlVars outer)
{
    PlNodes body = {0}, none = {0};
    PL_EACH (i, nodes) {
        PlNode *node = nodes.data[i];
        Stager s = {.nest = nest, .rows = rows, .outer = outer, .loop = pl_node_copy(node)};
        if (!node->var || pl_holds_loop(node)) {
            s.loop->body = stage_nodes(nest, rows, node->body, pl_vars_with(outer, node->var));
            if (node->var && !s.loop->body.len)
                return none;
            PL_PUSH(body, s.loop);
            continue;
        }
        PlForms domain = pl_forms_beyond(node->body.data[0]->domain, (PlForms){0});
        if (!is_uniform(&s, domain) || !pl_find_bound(domain, node->var, outer, false, &s.first))
            return none;
        s.loop->body = pl_nodes_restrict(node->body, (PlForms){0});
        PL_EACH (j, node->body)
            if (node->body.data[j]->target.buffer->memref)
                carry_recent_values(&s, node->body.data[j], &body);
        PlNodes staged = stage_loop(&s);
        if (!staged.len)
            return none;
        PL_EXTEND(body, staged);
    }
    return body;
}

PlNodes pl_stage_rows(PlNest *nest, const PlNode *lockstep, PlVars outer)
{
    return stage_nodes(nest, lockstep, lockstep->body, outer);
}
