/* Buffers, views of them, and accesses that stay in bounds and race with no other turn. */
#include "generator.h"

#include <inttypes.h>

void set_memref_type(Array *array, const char *layout)
{
    Words parts = {0};
    for (int i = 0; i < array->rank; i++)
        PL_PUSH(parts, array->sizes[i].n ? "?" : FORMAT("%" PRId64, array->sizes[i].c));
    PL_PUSH(parts, type_name(array->element));
    array->has_layout = layout != NULL;
    array->type = FORMAT("memref<%s%s%s>", join(parts, "x"), layout ? ", " : "", layout ?: "");
}

Array *any_array(Scope *scope, int rank)
{
    Program *program = scope->program;
    Array *array = KEEP(Array, fresh_name(scope, "%a"), .rank = rank);
    array->element = chance(scope, 80) ? program->element : any_type(scope);
    /* The last bit stands for all further buffers. */
    array->buffer = (uint64_t)1 << PL_MIN(program->num_buffers, MAX_BUFFERS - 1);
    program->num_buffers++;
    for (int i = 0; i < rank; i++) {
        if (chance(scope, i == 2 ? 60 : 8))
            array->sizes[i].c = between(scope, 1, 5);
        else if (program->is_dynamic)
            array->sizes[i].n = 1;
        else
            array->sizes[i].c = program->size + (chance(scope, 15) ? between(scope, 1, 4) : 0);
    }
    set_memref_type(array, NULL);
    return array;
}

static const Array *pick_array(Scope *scope, uint64_t barred)
{
    Arrays allowed = {0};
    PL_EACH (i, scope->arrays)
        if (!(scope->arrays.data[i]->buffer & barred))
            PL_PUSH(allowed, scope->arrays.data[i]);
    return allowed.len ? PICK(scope, allowed) : NULL;
}

const Array *pick_writable(Scope *scope)
{
    return pick_array(scope, scope->unwritable);
}

/* Favours what was written last, which makes producers and consumers. */
const Array *pick_readable(Scope *scope)
{
    const Array *last = scope->program->last_written;
    if (chance(scope, 45))
        PL_EACH (i, scope->arrays)
            if (scope->arrays.data[i] == last && !(last->buffer & scope->unreadable))
                return last;
    return pick_array(scope, scope->unreadable);
}

/* Subscripts tend to follow the loops in order. `width` elements from there on are in bounds. */
static bool find_access(Scope *scope, const Array *array, int64_t width, Access *access)
{
    if (!array)
        return false;
    *access = (Access){array, PL_ZEROS(Indices, array->rank)};
    int64_t spare = (int64_t)scope->loops.len - array->rank;
    int64_t first = spare > 0 && chance(scope, 40) ? between(scope, 0, spare) : 0;
    for (int i = 0; i < array->rank; i++) {
        const Variable *natural = NULL;
        if (scope->loops.len)
            natural = chance(scope, 15) ? PICK(scope, scope->loops)
                                        : scope->loops.data[(first + i) % scope->loops.len];
        Size size = array->sizes[i];
        size.c -= i == array->rank - 1 ? width - 1 : 0;
        if ((!size.n && size.c < 1) ||
            !find_subscript(scope, size, natural, &access->subscripts.data[i]))
            return false;
    }
    return true;
}

/* "%a[...] : memref<...>". Sets `*is_affine` to the kind of op that it suits. */
static const char *access_text(Scope *scope, Access access, bool *is_affine)
{
    *is_affine = are_affine(access.subscripts) && prefers_affine(scope);
    const char *subscripts =
        *is_affine ? affine_subscripts(access.subscripts) : index_values(scope, access.subscripts);
    return FORMAT("%s[%s] : %s", access.array->name, subscripts, access.array->type);
}

Value load(Scope *scope, Access access)
{
    bool is_affine;
    const char *place = access_text(scope, access, &is_affine);
    return (Value){emit_op(scope, "%s.load %s", is_affine ? "affine" : "memref", place),
                   access.array->element};
}

void store(Scope *scope, Access access, Value value)
{
    bool is_affine;
    const char *place = access_text(scope, access, &is_affine);
    emit(scope, "%s.store %s, %s", is_affine ? "affine" : "memref", value.name, place);
    scope->program->last_written = access.array;
}

Value load_any(Scope *scope)
{
    Access access;
    return find_access(scope, pick_readable(scope), 1, &access) ? load(scope, access) : (Value){0};
}

void assign_to(Scope *scope, const Array *array)
{
    Access access;
    if (!array && scope->owned && (!pick_writable(scope) || chance(scope, 70)))
        access = *scope->owned;
    else if (!find_access(scope, array ?: pick_writable(scope), 1, &access))
        return;
    Value value = expression(scope, access.array->element, (int)between(scope, 1, 2));
    if (chance(scope, (int)scope->loops.len > access.array->rank ? 80 : 25))
        value = combine(scope, load(scope, access), value);
    store(scope, access, value);
}

void add_assignment(Scope *scope)
{
    assign_to(scope, NULL);
}

static const char *any_layout(Scope *scope, int rank)
{
    if (rank == 1)
        return ONE_OF(scope, const char *, "affine_map<(i) -> (i floordiv 4, i mod 4)>",
                      "affine_map<(i) -> (i mod 3, i floordiv 3)>", "strided<[2], offset: 3>");
    return ONE_OF(scope, const char *, "affine_map<(i, j) -> (j, i)>",
                  "affine_map<(i, j) -> (i, i + j)>",
                  "affine_map<(i, j) -> (i floordiv 2, j floordiv 4, i mod 2, j mod 4)>");
}

void add_temporary(Scope *scope)
{
    Array *array = any_array(scope, (int)between(scope, 0, scope->loops.len ? 1 : 2));
    if (!can_visit(scope, array))
        return;
    if (array->rank && !scope->program->is_portable && chance(scope, 15))
        set_memref_type(array, any_layout(scope, array->rank));
    Words sizes = {0};
    for (int i = 0; i < array->rank; i++)
        if (array->sizes[i].n)
            PL_PUSH(sizes, "%n");
    bool is_on_stack = scope->turns < 64 && chance(scope, array->rank ? 25 : 80);
    emit(scope, "%s = memref.%s(%s) : %s", array->name, is_on_stack ? "alloca" : "alloc",
         join(sizes, ", "), array->type);
    initialise(scope, array);
    PL_PUSH(scope->arrays, array);
    if (!is_on_stack)
        PL_PUSH(scope->to_free, array);
}

static bool is_plain(const Array *array)
{
    return array && array->rank && !array->has_layout && !strchr(array->type, '?');
}

static const Array *allocate_row(Scope *scope, Type element, int64_t length, const char *space)
{
    Array *row = any_array(scope, 0);
    row->rank = 1;
    row->element = element;
    row->sizes[0].c = length;
    set_memref_type(row, space);
    emit(scope, "%s = memref.alloc() : %s", row->name, row->type);
    PL_PUSH(scope->to_free, row);
    return row;
}

Staging allocate_staging(Scope *scope, const Array *source)
{
    if (!is_plain(source) || scope->program->is_portable)
        return (Staging){0};
    int64_t length = between(scope, 1, PL_MIN(source->sizes[source->rank - 1].c, LANES));
    const Array *buffer = allocate_row(scope, source->element, length, "1");
    return (Staging){source, buffer, allocate_row(scope, I32, 1, NULL)};
}

void fill_staging(Scope *scope, Staging staging)
{
    Access from;
    const Array *buffer = staging.buffer, *tag = staging.tag;
    if (!buffer || !find_access(scope, staging.source, buffer->sizes[0].c, &from) ||
        !are_affine(from.subscripts))
        return;
    const char *count = index_value(scope, fixed_index(buffer->sizes[0]));
    emit(scope, "affine.dma_start %s[%s], %s[0], %s[0], %s : %s, %s, %s", from.array->name,
         affine_subscripts(from.subscripts), buffer->name, tag->name, count, from.array->type,
         buffer->type, tag->type);
    emit(scope, "affine.dma_wait %s[0], %s : %s", tag->name, count, tag->type);
    PL_PUSH(scope->arrays, buffer);
    scope->program->last_written = buffer;
}

static const char *numbers_text(const int64_t *numbers, int count)
{
    Words words = {0};
    for (int i = 0; i < count; i++)
        PL_PUSH(words, FORMAT("%" PRId64, numbers[i]));
    return join(words, ", ");
}

/* Each of these turns `view`, a copy of the plain array `base`, into a view, and returns its op. */

static const char *make_subview(Scope *scope, const Array *base, Array *view)
{
    int64_t offsets[MAX_RANK], sizes[MAX_RANK], steps[MAX_RANK], strides[MAX_RANK];
    int64_t offset = 0, stride = 1;
    for (int i = base->rank - 1; i >= 0; stride *= base->sizes[i--].c) {
        offsets[i] = between(scope, 0, PL_MIN(2, base->sizes[i].c - 1));
        steps[i] = chance(scope, 25) ? 2 : 1;
        sizes[i] = view->sizes[i].c = (base->sizes[i].c - offsets[i] - 1) / steps[i] + 1;
        strides[i] = stride * steps[i];
        offset += stride * offsets[i];
    }
    const char *from = numbers_text(offsets, base->rank), *start = FORMAT("%" PRId64, offset);
    int dropped = 0;
    Index row;
    if (base->rank > 1 && scope->loops.len && chance(scope, 60) &&
        find_subscript(scope, base->sizes[0], PICK(scope, scope->loops), &row)) {
        from = FORMAT("%s, %s", index_value(scope, row), numbers_text(offsets + 1, base->rank - 1));
        start = "?";
        dropped = 1;
        sizes[0] = 1;
        memmove(view->sizes, view->sizes + 1, --view->rank * sizeof(Size));
    }
    set_memref_type(view, FORMAT("strided<[%s], offset: %s>",
                                 numbers_text(strides + dropped, view->rank), start));
    return FORMAT("subview %s[%s] [%s] [%s] : %s to", base->name, from,
                  numbers_text(sizes, base->rank), numbers_text(steps, base->rank), base->type);
}

static const char *make_cast(Scope *scope, const Array *base, Array *view)
{
    set_memref_type(view, FORMAT("strided<[%.*s1], offset: ?>", 3 * (base->rank - 1), "?, ?, "));
    return FORMAT("cast %s : %s to", base->name, base->type);
}

static const char *make_reshape(Scope *scope, const Array *base, Array *view)
{
    int64_t count = 1, sizes[2];
    for (int i = 0; i < base->rank; i++)
        count *= base->sizes[i].c;
    if (base->rank > 1) {
        view->rank = 1;
        view->sizes[0].c = count;
        set_memref_type(view, NULL);
        return FORMAT("collapse_shape %s [[%s]] : %s into", base->name,
                      numbers_text((int64_t[]){0, 1, 2}, base->rank), base->type);
    }
    view->rank = 2;
    view->sizes[1] = (Size){0, sizes[1] = count % 3 == 0 ? 3 : 2 - count % 2};
    view->sizes[0].c = sizes[0] = count / sizes[1];
    set_memref_type(view, NULL);
    return FORMAT("expand_shape %s [[0, 1]] output_shape [%s] : %s into", base->name,
                  numbers_text(sizes, 2), base->type);
}

void add_view(Scope *scope)
{
    typedef const char *(*MakeView)(Scope *, const Array *, Array *);
    const Array *base = pick_readable(scope);
    if (!is_plain(base))
        return;
    Array *view = pl_arena_copy(pl_scratch(), base, sizeof *base);
    MakeView make = ONE_OF(scope, MakeView, make_subview, make_subview, make_cast, make_reshape);
    const char *op = make(scope, base, view);
    view->name = emit_op(scope, "memref.%s %s", op, view->type);
    PL_PUSH(scope->arrays, view);
    scope->program->last_written = view;
}

void add_copy(Scope *scope)
{
    const Array *to = pick_writable(scope);
    if (!is_plain(to))
        return;
    PL_EACH (i, scope->arrays) {
        const Array *from = scope->arrays.data[i];
        if (!(from->buffer & (to->buffer | scope->unreadable)) && !strcmp(from->type, to->type)) {
            emit(scope, "memref.copy %s, %s : %s to %s", from->name, to->name, to->type, to->type);
            return;
        }
    }
}

/* "load %a[...] : memref<...>, vector<...>", with `op` for "load"; NULL if there is no room. */
static const char *vector_access(Scope *scope, const Array *array, const char *op)
{
    Access access;
    if (!array || !array->rank || array->has_layout || !find_access(scope, array, LANES, &access))
        return NULL;
    bool is_affine;
    const char *place = access_text(scope, access, &is_affine);
    return FORMAT("%s%s %s, %s", is_affine ? "affine.vector_" : "vector.", op, place,
                  type_name(array->element + VECTOR));
}

/* The lanes past the end of the last dimension are padding. */
static const char *padded_read(Scope *scope, const Array *array)
{
    Access access;
    if (!is_plain(array) || !find_access(scope, array, 1, &access))
        return NULL;
    const char *subscripts = index_values(scope, access.subscripts);
    return FORMAT("vector.transfer_read %s[%s], %s : %s, %s", array->name, subscripts,
                  pick_value(scope, array->element).name, array->type,
                  type_name(array->element + VECTOR));
}

void add_vectors(Scope *scope)
{
    const Array *from = pick_readable(scope), *to = pick_writable(scope);
    Type element = from ? from->element : any_type(scope);
    const char *type = type_name(element + VECTOR);
    const char *read =
        chance(scope, 30) ? padded_read(scope, from) : vector_access(scope, from, "load");
    Value vector = expression(scope, element + VECTOR, 1);
    if (read)
        vector = combine(scope, (Value){emit_op(scope, "%s", read), vector.type}, vector);
    if (chance(scope, 25))
        vector.name = emit_op(scope, "vector.shuffle %s, %s [3, 4, 1, 6] : %s, %s", vector.name,
                              pick_value(scope, vector.type).name, type, type);
    PL_PUSH(scope->values, vector);
    const char *write = to && to->element == element
                            ? vector_access(scope, to, FORMAT("store %s,", vector.name))
                            : NULL;
    const char *scalar;
    if (write)
        emit(scope, "%s", write);
    /* Nothing says in which order a reduction adds floats. */
    if (!is_float(element) && chance(scope, 50))
        scalar = emit_op(scope, "vector.reduction <add>, %s : %s into %s", vector.name, type,
                         type_name(element));
    else
        scalar = emit_op(scope, "vector.extract %s[%d] : %s from %s", vector.name,
                         (int)between(scope, 0, LANES - 1), type_name(element), type);
    PL_PUSH(scope->values, (Value){scalar, element});
}
