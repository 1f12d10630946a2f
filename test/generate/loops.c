/* Counted loops and nests of them, in sequence or in parallel. */
#include "generator.h"

#include <inttypes.h>

typedef struct Bounds {
    /* The first of each gives the variable's range. Any others narrow it. */
    Indices lower, upper;
    int64_t step;
} Bounds;

typedef struct Loop {
    Scope *outer, body;
    bool is_affine;
    Values carried, results;
} Loop;

static int64_t greatest(const Scope *scope, Size size)
{
    return PL_MAX(1, size.n * scope->program->size + size.c);
}

static bool can_repeat(const Scope *scope, int64_t turns)
{
    int64_t side = PL_MAX(scope->program->size + 4, 16);
    return scope->turns * turns <= side * side * side;
}

bool can_visit(const Scope *scope, const Array *array)
{
    int64_t count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= greatest(scope, array->sizes[i]);
    return can_repeat(scope, count);
}

static Bounds whole_bounds(Size size)
{
    Bounds bounds = {.step = 1};
    PL_PUSH(bounds.lower, fixed_index((Size){0}));
    PL_PUSH(bounds.upper, fixed_index(size));
    return bounds;
}

/* Some of the numbers below `size`. */
static Bounds any_bounds(Scope *scope, Size size)
{
    Bounds bounds = whole_bounds(size);
    Index *lower = bounds.lower.data, *upper = bounds.upper.data;
    int64_t kind = between(scope, 0, 99);
    const Variable *outer = scope->loops.len ? PICK(scope, scope->loops) : NULL;
    if (kind < 25) {
        lower->offset.c = between(scope, 0, 2);
        upper->offset.c -= between(scope, 0, 2);
    } else if (kind < 28) {
        /* No turn, or one. */
        lower->offset.c = between(scope, -1, 3);
        *upper = fixed_index((Size){0, lower->offset.c + between(scope, -2, 1)});
    } else if (kind < 32) {
        *lower = variable_index(PICK(scope, scope->other_variables), between(scope, -1, 0));
    } else if (kind < 38 && outer) {
        *lower = variable_index(outer, between(scope, 0, 1));
    } else if (kind < 44 && outer) {
        *upper = variable_index(outer, between(scope, 0, 1));
    } else if (kind < 50 && outer) {
        PL_PUSH(bounds.lower, variable_index(outer, between(scope, -3, 0)));
        PL_PUSH(bounds.upper, variable_index(outer, between(scope, 1, 4)));
    } else if (kind < 53) {
        PL_PUSH(bounds.upper, any_index(scope));
    }
    if (chance(scope, 12))
        bounds.step = between(scope, 2, 4);
    return bounds;
}

static Size any_size(Scope *scope)
{
    if (chance(scope, 35) || !can_repeat(scope, scope->program->size))
        return (Size){0, between(scope, 2, 4)};
    return scope->program->is_dynamic ? (Size){1, 0} : (Size){0, scope->program->size};
}

static Variable *add_variable(Scope *body, Bounds bounds, bool is_affine)
{
    Range range = {index_range(bounds.lower.data[0]).least, index_range(bounds.upper.data[0]).most};
    range.most.c--;
    if (range.most.n)
        body->least_n = PL_MAX(body->least_n, range.least.c - range.most.c);
    else
        range.most.c = PL_MAX(range.most.c, range.least.c);
    body->turns *= greatest(body, (Size){range.most.n, range.most.c + 1});
    Variable *variable =
        KEEP(Variable, fresh_name(body, "%i"), range, is_affine ? DIMENSION : NOT_AFFINE);
    PL_PUSH(body->loops, variable);
    return variable;
}

/* `extreme` is "min" or "max". */
static const char *bound_text(Scope *scope, Indices bound, const char *extreme, bool is_affine)
{
    if (is_affine)
        return FORMAT("%s %s", extreme, affine_map(bound));
    const char *value = index_value(scope, bound.data[0]);
    if (bound.len == 1)
        return value;
    return emit_op(scope, "arith.%ssi %s, %s : index", extreme, value,
                   index_value(scope, bound.data[1]));
}

static const char *step_text(Scope *scope, Bounds bounds, bool is_affine)
{
    return is_affine ? FORMAT("%" PRId64, bounds.step)
                     : index_value(scope, fixed_index((Size){0, bounds.step}));
}

typedef struct Header {
    bool is_affine;
    const char *lower, *upper, *step;
} Header;

static Header emit_header(Scope *scope, Bounds bounds)
{
    Header header = {are_affine(bounds.lower) && are_affine(bounds.upper) && prefers_affine(scope)};
    header.lower = bound_text(scope, bounds.lower, "max", header.is_affine);
    header.upper = bound_text(scope, bounds.upper, "min", header.is_affine);
    header.step = step_text(scope, bounds, header.is_affine);
    return header;
}

/* The bounds of a counter from which `*derived` gives the variable that `bounds` describes. */
static Bounds derive_counter(Scope *scope, Bounds bounds, Index *derived)
{
    Index lower = bounds.lower.data[0], upper = bounds.upper.data[0];
    bool is_scaled = !lower.terms[0].variable && !upper.terms[0].variable && !upper.offset.n;
    int64_t factor = is_scaled ? bounds.step : 1;
    int64_t shift = is_scaled ? lower.offset.c : between(scope, -3, 3);
    *derived = (Index){{{KEEP(Variable, fresh_name(scope, "%i")), factor}}, {0, shift}};
    lower.offset.c -= shift;
    upper.offset.c = (upper.offset.c - shift + factor - 1) / factor;
    Bounds counter = {.step = bounds.step / factor};
    PL_PUSH(counter.lower, lower);
    PL_PUSH(counter.upper, upper);
    return counter;
}

static Loop *open_loop(Scope *outer, Bounds bounds, Values results)
{
    Index derived = {0};
    bool is_derived =
        bounds.lower.len + bounds.upper.len == 2 && !prefers_affine(outer) && chance(outer, 20);
    Header header =
        emit_header(outer, is_derived ? derive_counter(outer, bounds, &derived) : bounds);
    Values initial = pick_like(outer, results), carried = fresh_like(outer, results);
    Loop *loop = KEEP(Loop, outer, inner_scope(outer), header.is_affine, carried, results);
    Variable *variable = add_variable(&loop->body, bounds, header.is_affine && !is_derived);
    const Variable *counter = is_derived ? derived.terms[0].variable : variable;
    const char *state =
        FORMAT(" iter_args(%s) -> (%s)", assignments_text(carried, initial), types_text(results));
    emit(outer, "%s%s.for %s = %s to %s step %s%s {", results_text(results),
         header.is_affine ? "affine" : "scf", counter->name, header.lower, header.upper,
         header.step, results.len ? state : "");
    if (is_derived)
        variable->name = index_value(&loop->body, derived);
    PL_EXTEND(loop->body.values, carried);
    return loop;
}

static void close_loop(Loop *loop)
{
    Scope *body = &loop->body;
    Values yielded = pick_like(body, loop->results);
    PL_EACH (i, yielded)
        if (chance(body, 70))
            yielded.data[i] =
                combine(body, loop->carried.data[i], expression(body, yielded.data[i].type, 1));
    end_scope(body);
    if (yielded.len)
        emit(body, "%s.yield %s", loop->is_affine ? "affine" : "scf", operands_text(yielded));
    emit(body, "}");
    PL_EXTEND(loop->outer->values, loop->results);
}

static void initialise_from(Scope *scope, Access access)
{
    if ((int)access.subscripts.len == access.array->rank) {
        store(scope, access, expression(scope, access.array->element, (int)between(scope, 0, 2)));
        return;
    }
    Bounds bounds = whole_bounds(access.array->sizes[access.subscripts.len]);
    Loop *loop = open_loop(scope, bounds, (Values){0});
    PL_PUSH(access.subscripts, variable_index(loop->body.loops.data[scope->loops.len], 0));
    initialise_from(&loop->body, access);
    close_loop(loop);
}

void initialise(Scope *scope, const Array *array)
{
    initialise_from(scope, (Access){array});
}

/* A loop for each dimension of `array` from `level` on, and now and then more. */
static void add_nest_from(Scope *scope, const Array *array, int level, bool is_perfect)
{
    bool goes_on = level < array->rank || (level < MAX_RANK && chance(scope, 30));
    Size size = level < array->rank ? array->sizes[level] : any_size(scope);
    if (!goes_on || !can_repeat(scope, greatest(scope, size))) {
        assign_to(scope, array);
        if (chance(scope, 30))
            add_statements(scope, 1);
        return;
    }
    Values sums = {0};
    if (!is_perfect && level >= array->rank && chance(scope, 60))
        sums = fresh_values(scope, 1);
    Loop *loop = open_loop(scope, any_bounds(scope, size), sums);
    if (!is_perfect && chance(scope, 35))
        add_statements(&loop->body, 1);
    if (!sums.len)
        add_nest_from(&loop->body, array, level + 1, is_perfect);
    if (!is_perfect && chance(scope, 25))
        add_statements(&loop->body, 1);
    close_loop(loop);
    if (sums.len)
        assign_to(scope, array);
}

void add_nest(Scope *scope)
{
    const Array *array = pick_writable(scope);
    if (array)
        add_nest_from(scope, array, 0, chance(scope, 60));
}

void add_loop(Scope *scope)
{
    if (!can_repeat(scope, 4))
        return;
    Bounds bounds = any_bounds(scope, any_size(scope));
    Loop *loop = open_loop(scope, bounds, chance(scope, 70) ? fresh_values(scope, 3) : (Values){0});
    add_statements(&loop->body, between(scope, 1, 3));
    close_loop(loop);
}

/* A loop whose turns begin with a DMA, into a buffer from before the loop or of their own. */
void add_staged_loop(Scope *scope)
{
    const Array *source = pick_readable(scope);
    if (!source || !source->rank || !can_visit(scope, source))
        return;
    Staging staging = allocate_staging(scope, chance(scope, 60) ? source : NULL);
    Loop *loop = open_loop(scope, any_bounds(scope, source->sizes[0]), (Values){0});
    fill_staging(&loop->body, staging.buffer ? staging : allocate_staging(&loop->body, source));
    add_statements(&loop->body, between(scope, 1, 3));
    close_loop(loop);
}

/* Each turn writes one element of its own, and reads nothing else of that buffer. */
static void add_parallel_body(Scope *body, const Access *owned)
{
    body->owned = owned;
    body->unreadable |= owned->array->buffer;
    int count = body->program->num_buffers;
    body->unwritable = count < MAX_BUFFERS ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
    store(body, *owned, expression(body, owned->array->element, 2));
    add_statements(body, between(body, 0, 1));
}

/* Integer sums are the same in any order. */
static void close_parallel(Scope *body, bool is_affine, Values sums)
{
    Value term = sums.len ? expression(body, sums.data[0].type, 1) : (Value){0};
    end_scope(body);
    if (sums.len && is_affine) {
        emit(body, "affine.yield %s : %s", term.name, type_name(term.type));
    } else if (sums.len) {
        const char *type = type_name(term.type);
        emit(body, "scf.reduce(%s : %s) {", term.name, type);
        emit(body, "^bb0(%%left: %s, %%right: %s):", type, type);
        emit(body, "scf.reduce.return %s : %s",
             emit_op(body, "arith.addi %%left, %%right : %s", type), type);
        emit(body, "}");
    }
    emit(body, "}");
}

static void add_parallel_over(Scope *scope, const Array *array, const Bounds *box, bool is_affine)
{
    Scope body = inner_scope(scope);
    Access *owned = KEEP(Access, array);
    Words names = {0}, lowers = {0}, uppers = {0}, steps = {0};
    for (int i = 0; i < array->rank; i++) {
        Bounds bounds = box[i];
        PL_PUSH(lowers,
                is_affine ? affine_subscripts(bounds.lower) : index_values(scope, bounds.lower));
        PL_PUSH(uppers,
                is_affine ? affine_subscripts(bounds.upper) : index_values(scope, bounds.upper));
        PL_PUSH(steps, step_text(scope, bounds, is_affine));
        const Variable *variable = add_variable(&body, bounds, is_affine);
        PL_PUSH(names, variable->name);
        PL_PUSH(owned->subscripts, variable_index(variable, 0));
    }
    Values sums = {0};
    const char *kind = is_affine ? "affine.parallel" : "scf.parallel", *reduction = "";
    if (chance(scope, 25)) {
        PL_PUSH(sums, (Value){fresh_name(scope, "%v"), I32});
        reduction = is_affine ? "reduce (\"addi\") -> i32 "
                              : FORMAT("init (%s) -> i32 ", pick_value(scope, I32).name);
    } else if (!is_affine && chance(scope, 25)) {
        kind = "scf.forall";
    }
    emit(scope, "%s%s (%s) = (%s) to (%s) step (%s) %s{", results_text(sums), kind,
         join(names, ", "), join(lowers, ", "), join(uppers, ", "), join(steps, ", "), reduction);
    add_parallel_body(&body, owned);
    close_parallel(&body, is_affine, sums);
    PL_EXTEND(scope->values, sums);
}

/* Loops in a row over arrays of one shape have the same bounds, and so may fuse. */
void add_parallel(Scope *scope)
{
    const Array *last = NULL;
    Bounds box[MAX_RANK];
    bool is_affine = prefers_affine(scope);
    for (int64_t count = between(scope, 1, 3); count > 0; count--) {
        const Array *array = pick_writable(scope);
        if (!array || !array->rank || !can_visit(scope, array))
            continue;
        bool is_like_last = last && last->rank == array->rank &&
                            !memcmp(last->sizes, array->sizes, sizeof array->sizes);
        for (int i = 0; i < array->rank && !is_like_last; i++) {
            box[i] = whole_bounds(array->sizes[i]);
            box[i].lower.data[0].offset.c = chance(scope, 20);
            box[i].step = chance(scope, 12) ? between(scope, 2, 3) : 1;
        }
        add_parallel_over(scope, last = array, box, is_affine);
    }
}
