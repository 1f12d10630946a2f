/* Scratch variables are expanded first, so that they stand in no transformation's way, and are
 * contracted last to what the final order keeps alive. */
#include "transform/optimise/steps.h"

static PlRefs refs_to(const PlNode *statement, const PlBuffer *buffer)
{
    PlRefs refs = pl_statement_refs(statement), found = {0};
    PL_EACH (i, refs)
        if (refs.data[i].buffer == buffer)
            PL_PUSH(found, refs.data[i]);
    return found;
}

static PlPlacedList users_of(PlNodes nodes, const PlBuffer *buffer)
{
    PlPlacedList all = pl_statements(nodes), users = {0};
    PL_EACH (i, all)
        if (refs_to(all.data[i].node, buffer).len)
            PL_PUSH(users, all.data[i]);
    return users;
}

/* References to `from` become `to`, followed by their own subscripts. */
typedef struct Renaming {
    const PlBuffer *from;
    PlRef to;
} Renaming;

static PlRef rename_ref(void *data, PlRef ref)
{
    const Renaming *r = data;
    if (ref.buffer != r->from)
        return ref;
    return (PlRef){r->to.buffer, pl_forms_join(r->to.subscripts, ref.subscripts)};
}

static PlNodes expanded(PlNest *nest, PlNodes nodes, const PlBuffer *buffer, PlVars loops,
                        PlRef *to)
{
    *to = (PlRef){.buffer = pl_temporary_create(nest, buffer->element, loops.len + buffer->rank)};
    to->buffer->is_expanded = !buffer->rank;
    PL_EACH (i, loops)
        PL_PUSH(to->subscripts, pl_form_of(loops.data[i]));
    return pl_nodes_map_refs(nodes, rename_ref, &(Renaming){buffer, *to});
}

/* Whether it sets its target afresh. */
static bool defines(const PlNode *node, const PlBuffer *buffer)
{
    return !node->var && node->target.buffer == buffer && !node->is_conditional &&
           refs_to(node, buffer).len == 1;
}

/* Scalars */

static PlNode *drop_idle_copy(void *data, PlNode *statement)
{
    return pl_ref_equal(statement->value->ref, statement->target) ? NULL : statement;
}

/* A scalar that ends up in an element which nothing else needs meanwhile may live there. */
static bool can_live_in_target(PlNodes span, const PlBuffer *scalar, PlVars loops)
{
    const PlNode *last = span.data[span.len - 1];
    if (last->var || last->is_conditional || last->target.buffer->element != scalar->element ||
        !loops.len || !pl_forms_use(last->target.subscripts, loops.data[loops.len - 1]))
        return false;
    bool spans_loop = false;
    PL_EACH (i, span)
        spans_loop |= span.data[i]->var != NULL;
    PlPlacedList all = pl_statements(span);
    for (uint32_t i = 1; spans_loop && i < all.len; i++) {
        PlRefs refs = pl_statement_refs(all.data[i].node);
        for (uint32_t j = all.data[i].node == last; j < refs.len; j++)
            if (pl_refs_meet(last, last->target, all.data[i].node, refs.data[j],
                             pl_runs_agree(loops)))
                return false;
    }
    return spans_loop;
}

/* `span` runs from a definition to the last use of that value. */
static PlNodes expand_span(PlNest *nest, PlNodes span, const PlBuffer *scalar, PlVars loops)
{
    PlRef to = span.data[span.len - 1]->target;
    if (!can_live_in_target(span, scalar, loops))
        return expanded(nest, span, scalar, loops, &to);
    return pl_nodes_map(pl_nodes_map_refs(span, rename_ref, &(Renaming){scalar, to}),
                        drop_idle_copy, NULL);
}

/* False if a value reaches `nodes` from outside, or from an earlier turn. */
static bool expand_scalar(PlNest *nest, PlNodes *nodes, const PlBuffer *scalar, PlVars loops)
{
    PlNodes result = {0};
    for (uint32_t i = 0, end; i < nodes->len; i = end) {
        PlNode *node = nodes->data[i];
        end = i + 1;
        if (defines(node, scalar)) {
            for (uint32_t j = end; j < nodes->len && !defines(nodes->data[j], scalar); j++)
                end = users_of(PL_SLICE(*nodes, j, 1), scalar).len ? j + 1 : end;
            PL_EXTEND(result, expand_span(nest, PL_SLICE(*nodes, i, end - i), scalar, loops));
            continue;
        }
        if (users_of(PL_NODES(node), scalar).len) {
            node = pl_node_copy(node);
            if (!node->var ||
                !expand_scalar(nest, &node->body, scalar, pl_vars_with(loops, node->var)))
                return false;
        }
        PL_PUSH(result, node);
    }
    *nodes = result;
    return true;
}

/* Arrays */

/* The constraints that single out the last turn of `loops`, if the domain is a box. */
static bool find_last_turn(PlForms domain, PlVars loops, PlForms *last)
{
    uint32_t upper_bounds = 0;
    PL_EACH (i, domain) {
        uint32_t vars = 0;
        PL_EACH (j, domain.data[i]) {
            PlTerm term = domain.data[i].data[j];
            vars += !term.var->is_parameter;
            upper_bounds += term.factor < 0 && pl_vars_have(loops, term.var);
        }
        if (vars != 1)
            return false;
    }
    PL_EACH (i, loops) {
        PlForm greatest;
        if (!pl_find_bound(domain, loops.data[i], (PlVars){0}, true, &greatest))
            return false;
        PL_PUSH(*last, pl_form_sub(pl_form_of(loops.data[i]), greatest));
    }
    return upper_bounds == loops.len;
}

/* Whether `first` sets, in each turn of `loops`, every element that the others then touch. */
static bool sets_all_first(PlPlacedList users, PlVars loops, PlVars inner)
{
    const PlNode *first = users.data[0].node;
    PL_EACH (d, inner)
        if (!pl_form_equal(first->target.subscripts.data[d], pl_form_of(inner.data[d])))
            return false;
    for (uint32_t i = 1; i < users.len; i++) {
        PlNode *user = users.data[i].node;
        PlRefs refs = refs_to(user, first->target.buffer);
        PL_EACH (j, refs) {
            PlForms box = first->domain;
            PL_EACH (d, inner)
                box = pl_forms_replace(box, inner.data[d], pl_form_of(inner.data[d]->twin));
            PL_EACH (d, inner)
                box = pl_forms_replace(box, inner.data[d]->twin, refs.data[j].subscripts.data[d]);
            if (pl_forms_beyond(box, user->domain).len)
                return false;
        }
        if (!pl_keeps_order(PL_NODES(users.data[0].node, user), loops))
            return false;
    }
    return true;
}

/* A row buffer that sums are built in. The last turn's values are copied back to it. */
static PlNodes expand_array(PlNest *nest, PlNode *top, PlBuffer *buffer)
{
    PlNodes same = pl_nodes_of(top);
    PlPlacedList users = users_of(same, buffer);
    if (users.len < 3 || !defines(users.data[0].node, buffer) ||
        users.data[0].loops.len <= buffer->rank)
        return same;
    PlPlaced first = users.data[0];
    uint32_t depth = first.loops.len - buffer->rank;
    PlNode *owner = first.loops.data[depth - 1];
    PlVars vars = pl_loop_vars(first.loops);
    PlVars loops = PL_SLICE(vars, 0, depth), inner = PL_SLICE(vars, depth, buffer->rank);
    bool has_sum = false;
    PL_EACH (i, users)
        has_sum |= users.data[i].loops.len > first.loops.len &&
                   users.data[i].node->target.buffer == buffer;
    PlForms last = {0};
    if (!has_sum || users_of(owner->body, buffer).len != users.len ||
        !find_last_turn(first.node->domain, loops, &last) || !sets_all_first(users, loops, inner))
        return same;
    PlRef copy;
    PlNode *loop = pl_node_copy(owner);
    loop->body = expanded(nest, owner->body, buffer, loops, &copy);
    copy.subscripts = pl_forms_join(copy.subscripts, first.node->target.subscripts);
    PlNode *back = pl_statement_create(first.node, first.node->target, pl_calc_load(copy));
    back->domain = pl_forms_join(back->domain, last);
    back->time = pl_forms_join(first.node->time, (PlForms){0});
    back->time.data[(size_t)2 * depth] = pl_form_int(INT32_MAX);
    PL_EXTEND(loop->body, pl_nodes_wrap(inner, PL_NODES(back)));
    return pl_nodes_replace(same, owner, PL_NODES(loop));
}

static bool is_result(const PlNest *nest, const PlBuffer *buffer)
{
    PL_EACH (i, nest->result_scalars)
        if (nest->result_scalars.data[i] == buffer)
            return true;
    return false;
}

void pl_expand_temporaries(PlNest *nest)
{
    PlBuffers buffers = nest->buffers;
    PL_EACH (i, buffers) {
        PlBuffer *buffer = buffers.data[i];
        PlNodes body = nest->body;
        if (buffer->rank) {
            body = (PlNodes){0};
            PL_EACH (j, nest->body)
                PL_EXTEND(body, expand_array(nest, nest->body.data[j], buffer));
        } else if (!buffer->is_temporary || is_result(nest, buffer) ||
                   !expand_scalar(nest, &body, buffer, (PlVars){0})) {
            continue;
        }
        nest->body = body;
    }
}

/* Placing */

static bool share_elements(const PlNode *a, const PlNode *b, const PlBuffer *buffer)
{
    PlRefs left = refs_to(a, buffer), right = refs_to(b, buffer);
    PL_EACH (i, left)
        PL_EACH (j, right)
            if (pl_refs_meet(a, left.data[i], b, right.data[j], (PlForms){0}))
                return true;
    return false;
}

/* Copies of a loop, such as a remainder, use elements of their own. Those that have none in common
 * with the first user move to a new buffer, which is looked at later. */
static void separate_users(PlNest *nest, const PlBuffer *buffer)
{
    PlPlacedList users = users_of(nest->body, buffer);
    uint32_t joined = 1;
    for (uint32_t i = 0; i < joined && i < users.len; i++)
        for (uint32_t j = joined; j < users.len; j++)
            if (share_elements(users.data[i].node, users.data[j].node, buffer)) {
                PlPlaced other = users.data[joined];
                users.data[joined++] = users.data[j];
                users.data[j] = other;
            }
    if (joined >= users.len)
        return;
    Renaming renaming = {buffer, {pl_temporary_create(nest, buffer->element, buffer->rank), {0}}};
    renaming.to.buffer->sizes = buffer->sizes;
    renaming.to.buffer->is_expanded = buffer->is_expanded;
    for (uint32_t i = joined; i < users.len; i++) {
        PlNodes renamed = pl_nodes_map_refs(PL_NODES(users.data[i].node), rename_ref, &renaming);
        nest->body = pl_nodes_replace(nest->body, users.data[i].node, renamed);
    }
}

typedef struct Layout {
    const PlBuffer *buffer;
    uint32_t last;
} Layout;

static PlRef lay_out_ref(void *data, PlRef ref)
{
    const Layout *layout = data;
    if (ref.buffer != layout->buffer)
        return ref;
    PlForms moved = pl_forms_join(ref.subscripts, (PlForms){0});
    moved.data[layout->last] = ref.subscripts.data[moved.len - 1];
    moved.data[moved.len - 1] = ref.subscripts.data[layout->last];
    return (PlRef){ref.buffer, moved};
}

/* Puts last the dimension along which the deepest user has its lanes. */
static void lay_out(PlNest *nest, PlBuffer *buffer)
{
    PlPlacedList users = users_of(nest->body, buffer);
    Layout layout = {buffer, buffer->rank - 1};
    uint32_t deepest = 0;
    PL_EACH (i, users) {
        PlNodes loops = users.data[i].loops;
        PlForms subscripts = refs_to(users.data[i].node, buffer).data[0].subscripts;
        for (uint32_t j = 0; j < loops.len && loops.len > deepest; j++)
            PL_EACH (d, subscripts)
                if (loops.data[j]->lockstep.lanes > 1 &&
                    pl_form_factor(subscripts.data[d], loops.data[j]->var)) {
                    layout.last = d;
                    deepest = loops.len;
                }
    }
    buffer->is_expanded = false;
    if (layout.last != buffer->rank - 1)
        nest->body = pl_nodes_map_refs(nest->body, lay_out_ref, &layout);
}

/* The users of a buffer, and what stays fixed for as long as its values are alive. */
typedef struct Lifetime {
    PlVarPool *pool;
    PlBuffer *buffer;
    PlPlacedList users;
    PlVars fixed;
    PlForms known;
    /* The sizes that it had, if any. */
    PlForms declared;
} Lifetime;

/* The bounds of subscript `dim` over all users, on a new variable. */
static PlForms subscript_bounds(const Lifetime *life, uint32_t dim, PlVars kept, PlVar *at)
{
    PlNodes touches = {0};
    PL_EACH (i, life->users) {
        PlRefs refs = refs_to(life->users.data[i].node, life->buffer);
        PL_EACH (j, refs) {
            PlNode *touch = pl_node_copy(life->users.data[i].node);
            PL_EXTEND(touch->domain,
                      pl_forms_window(refs.data[j].subscripts.data[dim], pl_form_of(at), 1));
            if (life->declared.len && !life->buffer->is_padded) {
                PL_PUSH(touch->domain, pl_form_of(at));
                PL_PUSH(touch->domain, pl_form_less(pl_form_of(at), life->declared.data[dim]));
            }
            PL_PUSH(touches, touch);
        }
    }
    return pl_nodes_hull(touches, life->known, pl_vars_with(kept, at), NULL);
}

/* A size that is known beats one that is not. */
static bool is_smaller(PlForm a, PlForm b)
{
    return a.len != b.len ? a.len < b.len : a.constant < b.constant;
}

/* Finds the narrowest pair of bounds whose distance depends on parameters alone. */
static bool find_box(const Lifetime *life, uint32_t dim, PlVars kept, PlForm *origin, PlForm *size)
{
    PlVar *at = pl_var_create(life->pool, false);
    PlForms bounds = subscript_bounds(life, dim, kept, at);
    if (kept.len)
        PL_EXTEND(bounds, subscript_bounds(life, dim, (PlVars){0}, at));
    bool found = false;
    PL_EACH (i, bounds)
        PL_EACH (j, bounds) {
            int64_t step = -pl_form_factor(bounds.data[j], at);
            if (pl_form_factor(bounds.data[i], at) != 1 || step < 1)
                continue;
            PlForm span = pl_form_offset(pl_form_add(bounds.data[j], step, bounds.data[i]), 1);
            if (pl_form_uses(span, kept) || (found && !is_smaller(span, *size)))
                continue;
            *origin = pl_form_sub(pl_form_of(at), bounds.data[i]);
            *size = span;
            found = true;
        }
    return found;
}

/* A window of rows that slides with `loop` needs only that many rows. */
static void fold_rows(const Lifetime *life, const PlNode *loop)
{
    PlForm origin, size;
    PlBuffer *buffer = life->buffer;
    if (buffer->rank < 2 || buffer->is_padded ||
        !find_box(life, 0, pl_vars_with(life->fixed, loop->var), &origin, &size) || size.len ||
        !pl_form_factor(origin, loop->var))
        return;
    int64_t period = 1;
    while (period < size.constant)
        period *= 2;
    if (buffer->sizes.data[0].len || period < buffer->sizes.data[0].constant) {
        buffer->period = period;
        buffer->sizes.data[0] = pl_form_int(period);
    }
}

/* Enters the loops around all users that keep no value from turn to turn. Returns the plain loop
 * that does, if that is what stopped it. */
static const PlNode *find_lifetime(Lifetime *life)
{
    PlNodes loops = life->users.data[0].loops;
    PlVars outer = {0};
    PL_EACH (level, loops) {
        const PlNode *loop = loops.data[level];
        PL_EACH (i, life->users)
            if (life->users.data[i].loops.len <= level ||
                life->users.data[i].loops.data[level] != loop)
                return NULL;
        if (loop->lockstep.is_fixed)
            continue;
        if (pl_loop_carries(loop, outer, life->buffer))
            return loop->lockstep.lanes ? NULL : loop;
        if (loop->is_parallel)
            life->buffer->home = loop->var;
        if (loop->lockstep.lanes)
            PL_EXTEND(life->known, pl_lockstep_window(loop));
        else
            PL_PUSH(outer, loop->var);
        PL_PUSH(life->fixed, loop->lockstep.lanes ? loop->lockstep.start.data[0].var : loop->var);
    }
    return NULL;
}

static bool place(PlNest *nest, PlBuffer *buffer)
{
    Lifetime life = {.pool = &nest->pool, .buffer = buffer, .users = users_of(nest->body, buffer)};
    buffer->memref = NULL;
    buffer->is_temporary = life.users.len > 0;
    if (!life.users.len || !buffer->rank)
        return true;
    const PlNode *carrier = find_lifetime(&life);
    life.declared = buffer->sizes;
    buffer->origin = PL_ZEROS(PlForms, buffer->rank);
    buffer->sizes = PL_ZEROS(PlForms, buffer->rank);
    PL_EACH (d, buffer->sizes) {
        if (buffer->is_padded && life.declared.data[d].constant)
            buffer->sizes.data[d] = life.declared.data[d];
        else if (!find_box(&life, d, life.fixed, &buffer->origin.data[d], &buffer->sizes.data[d]))
            return false;
        else if (buffer->is_padded && d + 1 == buffer->rank)
            buffer->sizes.data[d].constant +=
                nest->tuning->vector_bytes * 8 / buffer->element->width;
    }
    if (carrier)
        fold_rows(&life, carrier);
    if (buffer->period)
        pl_nest_note(nest, life.users.data[0].node, "kept only %d rows of a local buffer",
                     (int)buffer->period);
    return true;
}

bool pl_place_temporaries(PlNest *nest)
{
    PL_EACH (i, nest->buffers)
        if (nest->buffers.data[i]->is_temporary && !nest->buffers.data[i]->is_padded)
            separate_users(nest, nest->buffers.data[i]);
    PL_EACH (i, nest->buffers)
        if (nest->buffers.data[i]->is_expanded)
            lay_out(nest, nest->buffers.data[i]);
    PL_EACH (i, nest->buffers)
        if (nest->buffers.data[i]->is_temporary && !place(nest, nest->buffers.data[i]))
            return false;
    return true;
}
