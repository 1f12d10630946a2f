/* Emits assignments: one for each copy in lockstep, on vectors where they vary with the lane. */
#include "dialect/arith/arith.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/vector/vector.h"
#include "transform/optimise/emit.h"

#include <stdlib.h>

/* LLVM will spend far longer on each op than it takes to build. */
enum { FUEL_PER_OP = 500 };

PlValue *pl_emit_form(PlEmitter *e, PlForm form)
{
    PlValue *sum = NULL;
    PL_EACH (i, form) {
        const PlVar *var = form.data[i].var;
        PlValue *term = var->memref ? pl_build_dim(&e->b, var->memref, var->dim) : var->value;
        if (form.data[i].factor != 1)
            term = pl_build_no_wrap(&e->b, PL_ARITH_MULI, term,
                                    pl_build_index(&e->b, form.data[i].factor), PL_OVERFLOW_NSW);
        sum = sum ? pl_build_no_wrap(&e->b, PL_ARITH_ADDI, sum, term, PL_OVERFLOW_NSW) : term;
    }
    if (sum && !form.constant)
        return sum;
    PlValue *constant = pl_build_index(&e->b, form.constant);
    return sum ? pl_build_no_wrap(&e->b, PL_ARITH_ADDI, sum, constant, PL_OVERFLOW_NSW) : constant;
}

static PlType *vector_of(const PlEmitter *e, PlType *element)
{
    return pl_vector_type(PL_INTS(e->lanes), element);
}

static PlValue *spread(PlEmitter *e, PlValue *value)
{
    return pl_build_vector_broadcast(&e->b, value, vector_of(e, pl_type_scalar(value->type)));
}

static PlForm at_lane(const PlEmitter *e, PlForm form, int64_t lane)
{
    return pl_form_replace(form, e->lane, pl_form_int(lane));
}

/* The vector of `step` times each lane's number. */
static PlValue *build_ramp(PlEmitter *e, PlType *element, int64_t step)
{
    PlAttrs items = {0};
    for (int64_t i = 0; i < e->lanes; i++)
        PL_PUSH(items, pl_int_attr(element, i * step));
    return pl_build_constant(&e->b, pl_dense_attr_of(vector_of(e, element), items));
}

static PlValue *clamp(PlEmitter *e, PlOpKind kind, PlValue *value, PlForm limit)
{
    return pl_build_binary(&e->b, kind, value, pl_emit_form(e, limit));
}

/* Lanes are compared as narrow integers, after the common part has been brought into range. */
static PlValue *emit_constraint(PlEmitter *e, PlForm constraint)
{
    int64_t step = pl_form_factor(constraint, e->lane), reach = llabs(step) * e->lanes;
    PlValue *first = pl_emit_form(e, at_lane(e, constraint, 0));
    if (!step)
        return pl_build_cmpi(&e->b, PL_CMPI_SGE, first, pl_build_index(&e->b, 0));
    PlType *narrow = pl_int_type(e->b.ctx, reach < INT8_MAX && e->lanes > 16 ? 8 : 32);
    first = clamp(e, PL_ARITH_MINSI, clamp(e, PL_ARITH_MAXSI, first, pl_form_int(-reach)),
                  pl_form_int(reach));
    return pl_build_cmpi(&e->b, PL_CMPI_SGE,
                         spread(e, pl_build_int_cast(&e->b, first, narrow, true)),
                         build_ramp(e, narrow, -step));
}

PlValue *pl_emit_condition(PlEmitter *e, PlForms constraints)
{
    PlValue *all = NULL;
    PL_EACH (i, constraints) {
        if (pl_forms_imply(e->known, constraints.data[i]))
            continue;
        PlValue *holds = emit_constraint(e, constraints.data[i]);
        if (all && all->type != holds->type)
            all = pl_build_binary(&e->b, PL_ARITH_ANDI, spread(e, all), spread(e, holds));
        else
            all = all ? pl_build_binary(&e->b, PL_ARITH_ANDI, all, holds) : holds;
    }
    return all;
}

int64_t pl_count_copies(const PlEmitter *e)
{
    int64_t count = 1;
    PL_EACH (i, e->together)
        count *= e->together.data[i]->lockstep.copies;
    return count;
}

PlForms pl_forms_in_copy(const PlEmitter *e, PlForms forms, int64_t copy)
{
    for (uint32_t i = e->together.len; i--;) {
        PlLockstep step = e->together.data[i]->lockstep;
        PlForm value = pl_form_offset(step.start, copy % step.copies * step.lanes);
        forms = pl_forms_replace(forms, e->together.data[i]->var,
                                 pl_form_add(value, step.lanes > 1, pl_form_of(e->lane)));
        copy /= step.copies;
    }
    return forms;
}

/* Memory. A place is a reference as one copy sees it. */

static PlRef place_of(const PlEmitter *e, PlRef ref, int64_t copy)
{
    return (PlRef){ref.buffer, pl_forms_in_copy(e, ref.subscripts, copy)};
}

static PlRef place_at_lane(const PlEmitter *e, PlRef place, PlForm lane)
{
    return (PlRef){place.buffer, pl_forms_replace(place.subscripts, e->lane, lane)};
}

static PlForm stored_subscript(PlRef place, uint32_t dim)
{
    PlForm subscript = place.subscripts.data[dim];
    return place.buffer->origin.len ? pl_form_sub(subscript, place.buffer->origin.data[dim])
                                    : subscript;
}

/* One bit for each subscript that may be out of bounds where the guard fails. */
static uint32_t risky_dims(const PlEmitter *e, PlRef ref, PlForms guard)
{
    uint32_t dims = 0;
    PL_EACH (i, e->together)
        PL_EACH (d, ref.subscripts)
            if (pl_forms_use(guard, e->together.data[i]->var) &&
                pl_form_factor(ref.subscripts.data[d], e->together.data[i]->var))
                dims |= 1u << d;
    return ref.buffer->is_padded ? 0 : dims;
}

static PlValues emit_indices(PlEmitter *e, PlRef place, uint32_t risky)
{
    PlValues indices = {0};
    PL_EACH (d, place.subscripts) {
        PlForm subscript = stored_subscript(place, d);
        PlForm last = pl_form_offset(place.buffer->sizes.data[d], -1);
        PlValue *index = pl_emit_form(e, subscript);
        if (d == 0 && place.buffer->period) {
            index = clamp(e, PL_ARITH_ANDI, index, last);
        } else if (risky >> d & 1) {
            if (!pl_forms_imply(e->known, pl_form_sub(last, subscript)))
                index = clamp(e, PL_ARITH_MINSI, index, last);
            if (!pl_forms_imply(e->known, subscript))
                index = clamp(e, PL_ARITH_MAXSI, index, pl_form_int(0));
        }
        PL_PUSH(indices, index);
    }
    return indices;
}

/* Of a place whose lanes are along its last dimension. */
static int64_t lane_step(const PlEmitter *e, PlRef place)
{
    return pl_form_factor(place.subscripts.data[place.subscripts.len - 1], e->lane);
}

static PlForm reversed_lane(const PlEmitter *e)
{
    return pl_form_sub(pl_form_int(e->lanes - 1), pl_form_of(e->lane));
}

static PlValue *reverse(PlEmitter *e, PlValue *vector)
{
    PlInts order = {0};
    for (int64_t i = e->lanes; i--;)
        PL_PUSH(order, i);
    return pl_build_vector_shuffle(&e->b, vector, vector, order);
}

/* Whether one vector access serves. It may run past the end of a row, but not start before it. */
static bool is_one_vector(const PlEmitter *e, PlRef place, uint32_t risky)
{
    uint32_t last = place.subscripts.len - 1;
    return pl_ref_stride(place, e->lane) == PL_CONTIGUOUS &&
           (!(risky >> last & 1) || pl_forms_imply(e->known, stored_subscript(place, last)));
}

/* Whether another thread may be writing the elements that this one does not need. */
static bool is_shared(const PlEmitter *e, const PlBuffer *buffer)
{
    PL_EACH (i, e->threaded)
        if (e->threaded.data[i].node->target.buffer == buffer)
            return !buffer->home;
    return false;
}

/* Lanes for which `needed` fails are zero. */
static PlValue *load_vector(PlEmitter *e, PlRef place, PlForms needed, uint32_t risky)
{
    if (lane_step(e, place) < 0)
        return reverse(e, load_vector(e, place_at_lane(e, place, reversed_lane(e)),
                                      pl_forms_replace(needed, e->lane, reversed_lane(e)), risky));
    PlValue *mask = pl_emit_condition(e, needed);
    PlVectorAccess access = {.base = place.buffer->memref,
                             .indices =
                                 emit_indices(e, place_at_lane(e, place, pl_form_int(0)), risky),
                             .type = vector_of(e, place.buffer->element),
                             .mask = mask ? spread(e, mask) : NULL};
    if (mask)
        access.pass_thru = pl_build_constant(&e->b, pl_zero_attr(access.type));
    PlOpKind kind = mask ? PL_VECTOR_MASKEDLOAD : PL_VECTOR_LOAD;
    return pl_op_result(pl_build_vector_access(&e->b, kind, &access), 0);
}

/* One that is not needed reads some other element, if that is safe. */
static PlValue *load_scalar(PlEmitter *e, PlRef place, PlForms needed, uint32_t risky)
{
    PlValue *condition = is_shared(e, place.buffer) ? pl_emit_condition(e, needed) : NULL;
    PlValues indices = emit_indices(e, place, condition ? 0 : risky);
    if (!condition)
        return pl_build_load(&e->b, place.buffer->memref, indices);
    PlOp *choice = pl_build_scf_if(&e->b, condition, PL_TYPES(place.buffer->element), true);
    PlBuilder then = pl_builder_inside(&e->b, choice, 0),
              otherwise = pl_builder_inside(&e->b, choice, 1);
    pl_build_scf_yield(&then, PL_VALUES(pl_build_load(&then, place.buffer->memref, indices)));
    pl_build_scf_yield(
        &otherwise, PL_VALUES(pl_build_constant(&otherwise, pl_zero_attr(place.buffer->element))));
    return pl_op_result(choice, 0);
}

static PlValue *load_lanes(PlEmitter *e, PlRef place, PlForms needed, uint32_t risky)
{
    PlValue *vector = pl_build_constant(&e->b, pl_zero_attr(vector_of(e, place.buffer->element)));
    for (int64_t i = 0; i < e->lanes; i++) {
        PlValue *element = load_scalar(e, place_at_lane(e, place, pl_form_int(i)),
                                       pl_forms_replace(needed, e->lane, pl_form_int(i)), risky);
        vector = pl_build_vector_insert(&e->b, element, vector, PL_INTS(i));
    }
    return vector;
}

/* Transposes a square of vectors: first within 16-byte blocks, as processors do cheaply, by
 * zipping rows, and then the blocks, by unzipping. */
static void transpose(PlEmitter *e, PlValue **rows)
{
    int64_t n = e->lanes, block = PL_MIN(n, 128 / (int64_t)rows[0]->type->element->width);
    for (int64_t done = 1; done < n; done *= 2) {
        PlValue **old = pl_arena_copy(pl_scratch(), rows, (size_t)n * sizeof *rows);
        for (int64_t r = 0; r < n; r++) {
            int64_t group = r / block, within = r % block, half = n / block / 2;
            bool zips = done < block;
            int64_t a = zips ? group * block + within / 2 : group % half * 2 * block + within;
            PlInts picks = {0};
            for (int64_t i = 0; i < n; i++)
                PL_PUSH(picks, zips ? i % 2 * n + i / block * block + within % 2 * block / 2 +
                                          i % block / 2
                                    : (i / block * 2 + group / half) * block + i % block);
            rows[r] =
                pl_build_vector_shuffle(&e->b, old[a], old[a + (zips ? block / 2 : block)], picks);
        }
    }
}

static void prefetch(PlEmitter *e, PlRef place, uint32_t risky)
{
    PlValues operands = {0};
    PL_PUSH(operands, place.buffer->memref);
    PL_EXTEND(operands, emit_indices(e, place, risky));
    PlContext *ctx = e->b.ctx;
    PL_BUILD(&e->b, PL_MEMREF_PREFETCH, .operands = operands,
             .props =
                 PL_ATTRS(pl_bool_attr(ctx, false), pl_i32_attr(ctx, 3), pl_bool_attr(ctx, true)));
}

void pl_emit_prefetches(PlEmitter *e, PlRefs refs)
{
    PL_EACH (i, refs)
        for (int64_t copy = 0; copy < pl_count_copies(e) && !refs.data[i].buffer->is_temporary;
             copy++)
            prefetch(e, place_at_lane(e, place_of(e, refs.data[i], copy), pl_form_int(0)),
                     UINT32_MAX);
}

/* Row `r` of the square whose columns are the copies from `first` on, along `var`. */
static PlForms in_row(const PlEmitter *e, PlForms forms, int64_t first, PlVar *var, PlForm column,
                      int64_t r)
{
    PlForms row = pl_forms_replace(pl_forms_in_copy(e, forms, first), e->lane, pl_form_int(r));
    PL_EACH (i, row)
        row.data[i] = pl_form_add(row.data[i], pl_form_factor(forms.data[i], var), column);
    return row;
}

/* If copies run along the rows and lanes across them, loads a square and remembers its columns. */
static bool load_square(PlEmitter *e, PlRef ref, PlForms needed, int64_t copy, uint32_t risky)
{
    int64_t weight = pl_count_copies(e), n = e->lanes;
    uint32_t last = ref.subscripts.len - 1;
    PL_EACH (i, e->together) {
        const PlNode *loop = e->together.data[i];
        weight /= loop->lockstep.copies;
        if (loop->lockstep.lanes > 1 || loop->lockstep.copies % n ||
            pl_ref_stride(ref, loop->var) != PL_CONTIGUOUS)
            continue;
        int64_t first = copy - copy / weight % loop->lockstep.copies % n * weight;
        int64_t step = pl_form_factor(ref.subscripts.data[last], loop->var);
        PlForm column = step > 0 ? pl_form_of(e->lane) : reversed_lane(e);
        PlValue **rows = PL_SCRATCH(PlValue *, n);
        for (int64_t r = 0; r < n; r++) {
            PlRef row = {ref.buffer, in_row(e, ref.subscripts, first, loop->var, column, r)};
            if (!is_one_vector(e, row, risky))
                return false;
            rows[r] = load_vector(e, row, in_row(e, needed, first, loop->var, column, r), risky);
            if (!ref.buffer->is_temporary)
                prefetch(e, place_at_lane(e, row, pl_form_int(step * n * PL_PREFETCH_DISTANCE)),
                         risky | 1u << last);
        }
        transpose(e, rows);
        for (int64_t c = 0; c < n; c++)
            PL_PUSH(e->recent,
                    (PlCell){place_of(e, ref, first + c * weight), rows[step > 0 ? c : n - 1 - c],
                             pl_forms_in_copy(e, needed, first + c * weight)});
        return true;
    }
    return false;
}

/* One that was read for some lanes only serves just those. NULL stands for any. */
static PlCell *find_cell(PlCells cells, PlRef place, const PlForms *needed)
{
    PL_EACH (i, cells) {
        PlCell *cell = &cells.data[i];
        if (pl_ref_equal(cell->ref, place) &&
            (!needed || !cell->guard.len || pl_forms_equal(cell->guard, *needed)))
            return cell;
    }
    return NULL;
}

/* Picks every few elements out of whole vectors. These start at a multiple of the step, so that
 * neighbouring places share them, if that is in bounds; otherwise they span the lanes exactly. */
static PlValue *load_spaced(PlEmitter *e, PlRef place)
{
    int64_t step = lane_step(e, place), lanes = e->lanes;
    uint32_t last = place.subscripts.len - 1;
    PlRef first = place_at_lane(e, place, pl_form_int(0));
    int64_t phase = (stored_subscript(first, last).constant % step + step) % step;
    PlForm base = pl_form_offset(stored_subscript(first, last), -phase);
    bool is_shareable = pl_forms_imply(e->known, base) &&
                        pl_forms_imply(e->known, pl_form_sub(place.buffer->sizes.data[last],
                                                             pl_form_offset(base, step * lanes)));
    first.subscripts.data[last] = pl_form_add(first.subscripts.data[last], 1, pl_form_of(e->lane));
    PlValue *result = NULL;
    for (int64_t part = 0; part < step; part++) {
        int64_t start =
            is_shareable ? part * lanes - phase : PL_MIN(part * lanes, (step - 1) * (lanes - 1));
        PlRef whole = pl_ref_advanced(first, e->lane, start);
        const PlCell *cell = find_cell(e->recent, whole, &(PlForms){0});
        PlValue *vector = cell ? cell->value : load_vector(e, whole, (PlForms){0}, 0);
        if (!cell)
            PL_PUSH(e->recent, (PlCell){.ref = whole, .value = vector});
        PlInts picks = pl_iota(0, lanes);
        for (int64_t i = 0; i < lanes; i++)
            if (i * step >= start && i * step < start + lanes)
                picks.data[i] = lanes + i * step - start;
        result = pl_build_vector_shuffle(&e->b, result ? result : vector, vector, picks);
    }
    return result;
}

/* A vector that straddles two in registers is cheaper to cut from them than to load. */
static PlValue *cut_from_neighbours(PlEmitter *e, PlRef place)
{
    for (int64_t back = 1; back < e->lanes && lane_step(e, place) == 1; back++) {
        const PlCell *low =
            find_cell(e->recent, pl_ref_advanced(place, e->lane, -back), &(PlForms){0});
        const PlCell *high =
            low ? find_cell(e->recent, pl_ref_advanced(place, e->lane, e->lanes - back),
                            &(PlForms){0})
                : NULL;
        if (high)
            return pl_build_vector_shuffle(&e->b, low->value, high->value, pl_iota(back, e->lanes));
    }
    return NULL;
}

/* The guard as far as it concerns `ref`: some copy or lane that shares the element must run. */
static PlForms when_needed(const PlEmitter *e, PlRef ref, PlForms guard)
{
    PlVars kept = e->outer;
    bool shares = false;
    PL_EACH (i, e->together) {
        PlVar *var = e->together.data[i]->var;
        if (pl_forms_use(ref.subscripts, var))
            kept = pl_vars_with(kept, var);
        else
            shares |= pl_forms_use(guard, var);
    }
    if (ref.buffer->is_padded)
        return (PlForms){0};
    return shares
               ? pl_forms_beyond(pl_forms_project(pl_forms_join(guard, e->known), kept), e->known)
               : guard;
}

PlValue *pl_emit_load(PlEmitter *e, PlRef ref, PlForms guard, int64_t copy)
{
    PlRef place = place_of(e, ref, copy);
    const PlCell *cell = find_cell(e->held, place, NULL);
    if (cell)
        return cell->value;
    guard = when_needed(e, ref, guard);
    PlForms needed = pl_forms_in_copy(e, guard, copy);
    if ((cell = find_cell(e->recent, place, &needed)))
        return cell->value;
    uint32_t risky = risky_dims(e, ref, guard);
    PlStride stride = pl_ref_stride(place, e->lane);
    PlValue *value;
    if (stride == PL_INVARIANT)
        value = load_scalar(e, place, needed, risky);
    else if (is_one_vector(e, place, risky))
        value = cut_from_neighbours(e, place) ?: load_vector(e, place, needed, risky);
    else if (stride == PL_SPACED && !needed.len && !is_shared(e, ref.buffer))
        value = load_spaced(e, place);
    else if (load_square(e, ref, guard, copy, risky))
        return find_cell(e->recent, place, &needed)->value;
    else
        value = load_lanes(e, place, needed, risky);
    PL_PUSH(e->recent, (PlCell){place, value, needed});
    return value;
}

static void store_scalar(PlEmitter *e, PlRef place, PlForms guard, PlValue *value)
{
    PlValue *condition = pl_emit_condition(e, guard);
    PlBuilder outside = e->b;
    if (condition)
        e->b = pl_builder_inside(&outside,
                                 pl_build_scf_if(&outside, condition, (PlTypes){0}, false), 0);
    pl_build_store(&e->b, value, place.buffer->memref, emit_indices(e, place, 0));
    if (condition)
        pl_build_scf_yield(&e->b, (PlValues){0});
    e->b = outside;
}

static void store_vector(PlEmitter *e, PlRef place, PlForms guard, uint32_t risky, PlValue *value)
{
    if (lane_step(e, place) < 0) {
        place = place_at_lane(e, place, reversed_lane(e));
        guard = pl_forms_replace(guard, e->lane, reversed_lane(e));
        value = reverse(e, value);
    }
    PlValue *mask = pl_emit_condition(e, guard);
    PL_BUILD_ACCESS(&e->b, mask ? PL_VECTOR_MASKEDSTORE : PL_VECTOR_STORE,
                    .base = place.buffer->memref,
                    .indices = emit_indices(e, place_at_lane(e, place, pl_form_int(0)), risky),
                    .mask = mask ? spread(e, mask) : NULL, .stored = value);
}

/* Whether two places of one buffer differ in some subscript for all lanes. */
static bool are_apart(const PlEmitter *e, PlRef a, PlRef b)
{
    PL_EACH (d, a.subscripts) {
        PlForm x = a.subscripts.data[d], y = b.subscripts.data[d];
        if (pl_form_same_terms(x, y) &&
            llabs(x.constant - y.constant) > llabs(pl_form_factor(x, e->lane)) * (e->lanes - 1))
            return true;
    }
    return false;
}

void pl_emit_store(PlEmitter *e, PlRef ref, PlForms guard, int64_t copy, PlValue *value)
{
    PlRef place = place_of(e, ref, copy);
    uint32_t risky = risky_dims(e, ref, guard);
    guard = ref.buffer->is_padded ? (PlForms){0} : pl_forms_in_copy(e, guard, copy);
    if (!pl_forms_use(place.subscripts, e->lane)) {
        store_scalar(e, place, guard, value);
    } else if (is_one_vector(e, place, risky)) {
        store_vector(e, place, guard, risky, value);
    } else {
        for (int64_t i = 0; i < e->lanes; i++)
            store_scalar(e, place_at_lane(e, place, pl_form_int(i)),
                         pl_forms_replace(guard, e->lane, pl_form_int(i)),
                         pl_build_vector_extract(&e->b, value, PL_INTS(i)));
    }
    PlCells kept = {0};
    PL_EACH (i, e->recent)
        if (e->recent.data[i].ref.buffer != ref.buffer ||
            are_apart(e, e->recent.data[i].ref, place))
            PL_PUSH(kept, e->recent.data[i]);
    PL_PUSH(kept, (PlCell){place, value, guard});
    e->recent = kept;
}

/* Expressions */

static PlValue *emit_index(PlEmitter *e, PlForm form)
{
    PlValue *first = pl_emit_form(e, at_lane(e, form, 0));
    int64_t step = pl_form_factor(form, e->lane);
    if (!step)
        return first;
    return pl_build_binary(&e->b, PL_ARITH_ADDI, spread(e, first),
                           build_ramp(e, first->type, step));
}

static PlValue *emit_calc(PlEmitter *e, const PlCalc *calc, PlForms guard, int64_t copy)
{
    if (calc->kind == PL_CALC_OUTSIDE)
        return calc->outside;
    if (calc->kind == PL_CALC_LOAD)
        return pl_emit_load(e, calc->ref, guard, copy);
    if (calc->kind == PL_CALC_INDEX)
        return emit_index(e, pl_forms_in_copy(e, calc->ref.subscripts, copy).data[0]);
    PlOpSpec spec = pl_op_spec(calc->op);
    bool is_vector = false;
    PL_EACH (i, calc->operands) {
        spec.operands.data[i] = emit_calc(e, calc->operands.data[i], guard, copy);
        is_vector |= pl_type_is_vector(spec.operands.data[i]->type);
    }
    for (uint32_t i = 0; is_vector && i < spec.operands.len; i++)
        spec.operands.data[i] = spread(e, spec.operands.data[i]);
    spec.results.data[0] = is_vector ? vector_of(e, calc->type) : calc->type;
    PlOp *op = pl_build(&e->b, &spec);
    /* Integer sums may have been regrouped. */
    if (pl_op_overflow(op))
        pl_op_set_attr(op, "overflowFlags", pl_enum_attr(e->b.ctx, &pl_overflow_enum, 0));
    return pl_op_result(op, 0);
}

/* Where a stencil reads a row both level with its target and beside it, the first are likely to be
 * aligned. They are loaded ahead, so that the others can be cut from them. */
static void load_anchors(PlEmitter *e, const PlNode *statement)
{
    PlRefs refs = pl_statement_refs(statement);
    for (uint32_t i = 1; i < refs.len && statement->target.subscripts.len; i++) {
        PlRef anchor = refs.data[i];
        if (pl_ref_stride(place_of(e, anchor, 0), e->lane) != PL_CONTIGUOUS)
            continue;
        anchor.subscripts = pl_forms_join(anchor.subscripts, (PlForms){0});
        anchor.subscripts.data[anchor.subscripts.len - 1] =
            statement->target.subscripts.data[statement->target.subscripts.len - 1];
        for (uint32_t j = 1; j < refs.len && !pl_ref_equal(anchor, refs.data[i]); j++)
            for (int64_t copy = 0; pl_ref_equal(anchor, refs.data[j]) && copy < pl_count_copies(e);
                 copy++)
                pl_emit_load(e, anchor, (PlForms){0}, copy);
    }
}

void pl_emit_assignment(PlEmitter *e, const PlNode *statement, PlForms guard)
{
    if (!guard.len)
        load_anchors(e, statement);
    for (int64_t copy = 0; copy < pl_count_copies(e) && e->nest->pool.fuel >= 0; copy++) {
        uint32_t first = pl_store_limits(e->b.block->store).ops;
        PlValue *value = emit_calc(e, statement->value, guard, copy);
        e->nest->pool.fuel -=
            (int64_t)(pl_store_limits(e->b.block->store).ops - first) * FUEL_PER_OP;
        PlRef place = place_of(e, statement->target, copy);
        if (pl_forms_use(place.subscripts, e->lane))
            value = spread(e, value);
        PlCell *cell = find_cell(e->held, place, NULL);
        if (!cell) {
            pl_emit_store(e, statement->target, guard, copy, value);
            continue;
        }
        PlForms varying = pl_forms_beyond(guard, pl_forms_join(e->known, cell->guard));
        PlValue *runs = pl_emit_condition(e, pl_forms_in_copy(e, varying, copy));
        cell->value = runs ? pl_build_select(&e->b, runs, value, cell->value) : value;
    }
}
