/* Creating arrays whose layout suits a type. */
#include "dialect/memref/layout.h"
#include "dialect/memref/storage.h"
#include "exec/numbers.h"
#include "plumb/text.h"

#include <stdlib.h>

/* A cache line, or what the widest vector instructions like. */
enum { LEAST_ALIGNMENT = 64, MOST_ELEMENT_BITS = 1 << 30 };

PlStatus pl_subject_error(PlContext *ctx, PlSubject subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = pl_scratch_vformat(format, args);
    va_end(args);
    return pl_error(ctx, subject.loc, "%s: %s", subject.name, message);
}

const char *pl_shape_text(PlInts shape)
{
    PL_AUTO_BUF PlBuf text = {0};
    PL_EACH (dim, shape) {
        pl_buf_text(&text, dim ? "x" : "");
        pl_buf_int(&text, shape.data[dim]);
    }
    return shape.len ? pl_scratch_cstr(pl_buf_str(&text)) : "()";
}

bool pl_array_can_hold(PlType *type)
{
    PlType *element = pl_array_element_of(type);
    bool is_compound = element->kind == PL_TYPE_VECTOR || element->kind == PL_TYPE_COMPLEX;
    PlType *number = is_compound ? element->element : element;
    if (!pl_type_is_int_or_index(number) && number->kind != PL_TYPE_FLOAT)
        return false;
    /* An array, like a descriptor, has room for one layout symbol in each dimension. */
    if (type->kind == PL_TYPE_MEMREF && !pl_type_is_strided(type) &&
        (type->layout->num_symbols > type->shape.len || !pl_memref_storage_map(type)))
        return false;
    int64_t bits = pl_size_mul(pl_shape_count(element->shape), number->width);
    return !element->scalable && bits > 0 && bits <= MOST_ELEMENT_BITS;
}

PlArray *pl_array_adopt(const PlArray *fields)
{
    uint32_t rank = fields->shape.len, num_strides = fields->strides.len;
    PlArray *array = pl_alloc(1, sizeof *array + (rank + num_strides) * sizeof(int64_t));
    *array = *fields;
    array->shape = (PlInts){(int64_t *)(array + 1), rank};
    array->strides = (PlInts){array->shape.data + rank, num_strides};
    PL_EACH (i, fields->shape)
        array->shape.data[i] = fields->shape.data[i];
    PL_EACH (i, fields->strides)
        array->strides.data[i] = fields->strides.data[i];
    return array;
}

void pl_array_destroy(PlArray *array)
{
    if (array)
        free(array->allocation);
    free(array);
}

static bool sizes_fit(PlInts actual, PlInts stated)
{
    if (actual.len != stated.len)
        return false;
    PL_EACH (i, stated)
        if (stated.data[i] != PL_DYNAMIC && stated.data[i] != actual.data[i])
            return false;
    return true;
}

static bool shape_fits(PlInts shape, PlType *type)
{
    PL_EACH (dim, shape)
        if (shape.data[dim] < 0)
            return false;
    if (type->kind == PL_TYPE_MEMREF)
        return sizes_fit(shape, type->shape);
    return type->kind == PL_TYPE_UNRANKED_MEMREF || shape.len == 0;
}

bool pl_array_fits(const PlArray *array, PlType *type)
{
    if (array->element != pl_array_element_of(type) || array->strides.len != array->shape.len ||
        !shape_fits(array->shape, type))
        return false;
    if (type->kind != PL_TYPE_MEMREF)
        return !array->map && (pl_type_is_memref(type) || array->offset == 0);
    PL_SCRATCH_SCOPE;
    PlInts strides;
    int64_t offset;
    if (!pl_memref_strides(type, &strides, &offset))
        return array->map && array->map == pl_memref_storage_map(type);
    if (array->map || (offset != PL_DYNAMIC && offset != array->offset))
        return false;
    return pl_shape_count(array->shape) == 0 ||
           sizes_fit(array->strides, type->layout ? strides : pl_shape_strides(array->shape));
}

/* How far the last index of a dimension is from the first. */
static int64_t reach(int64_t size, int64_t stride)
{
    return pl_size_mul(PL_MAX(size, 1) - 1, stride);
}

/* Each dynamic stride steps over all that the static ones, and the later dynamic ones, span. */
static PlInts choose_strides(PlInts shape, PlInts stated)
{
    PlInts strides = PL_ZEROS(PlInts, shape.len);
    int64_t span = 1;
    PL_EACH (dim, shape) {
        strides.data[dim] = stated.len ? stated.data[dim] : PL_DYNAMIC;
        if (strides.data[dim] != PL_DYNAMIC)
            span = pl_size_add(span, reach(shape.data[dim], llabs(strides.data[dim])));
    }
    for (uint32_t dim = shape.len; dim-- > 0;) {
        if (strides.data[dim] == PL_DYNAMIC) {
            strides.data[dim] = span;
            span = pl_size_mul(span, PL_MAX(shape.data[dim], 1));
        }
    }
    return strides;
}

bool pl_array_default_layout(PlType *type, PlInts shape, PlArray *fields)
{
    if (!shape_fits(shape, type))
        return false;
    *fields = (PlArray){.element = pl_array_element_of(type), .shape = shape};
    PlInts stated = {0};
    int64_t offset = 0;
    if (type->kind != PL_TYPE_MEMREF || pl_memref_strides(type, &stated, &offset)) {
        fields->offset = offset == PL_DYNAMIC ? 0 : offset;
        fields->strides = choose_strides(shape, stated);
        return true;
    }
    fields->map = pl_memref_storage_map(type);
    fields->strides = PL_ZEROS(PlInts, shape.len);
    PL_EACH (i, fields->strides)
        fields->strides.data[i] = 1;
    return true;
}

bool pl_array_byte_range(const PlArray *array, int64_t *low, int64_t *high)
{
    PL_SCRATCH_SCOPE;
    int64_t first = PL_MIN(array->offset, 0), last = PL_MAX(array->offset, 0);
    if (array->map) {
        last = pl_storage_count(array->map, pl_array_storage_symbols(array));
    } else {
        PL_EACH (dim, array->shape) {
            int64_t distance = reach(array->shape.data[dim], array->strides.data[dim]);
            int64_t *end = distance < 0 ? &first : &last;
            *end = pl_size_add(*end, distance);
        }
    }
    int64_t element_bytes = (int64_t)pl_element_bytes(array->element);
    *low = pl_size_mul(first, element_bytes);
    *high = pl_size_mul(pl_size_add(last, 1), element_bytes);
    return *low != PL_DYNAMIC && *high > 0 && pl_array_count(array) != PL_DYNAMIC;
}

int64_t pl_array_alignment(PlType *element)
{
    return PL_MAX(LEAST_ALIGNMENT,
                  element->shape.len ? (int64_t)pl_element_layout(element).row_bytes : 0);
}

static PlArray *allocate_for(PlType *type, PlInts shape)
{
    PlArray fields;
    int64_t low, high;
    if (!pl_array_default_layout(type, shape, &fields) ||
        !pl_array_byte_range(&fields, &low, &high))
        return NULL;
    int64_t alignment = pl_array_alignment(fields.element);
    int64_t bytes = pl_size_add(pl_size_add(high, -low), alignment);
    char *memory = bytes == PL_DYNAMIC ? NULL : calloc(1, bytes);
    if (!memory)
        return NULL;
    fields.allocation = memory;
    fields.data = memory - low + (-(uintptr_t)(memory - low) & (alignment - 1));
    return pl_array_adopt(&fields);
}

static PlArray *refuse_shape(PlType *type, PlInts shape, PlSubject subject)
{
    pl_subject_error(type->ctx, subject, "shape %s does not fit %s", pl_shape_text(shape),
                     pl_type_text(type));
    return NULL;
}

PlArray *pl_array_create(PlType *type, PlInts shape, PlSubject subject)
{
    PL_SCRATCH_SCOPE;
    if (!pl_array_can_hold(type)) {
        pl_subject_error(type->ctx, subject, "no array can hold %s", pl_type_text(type));
        return NULL;
    }
    if (!pl_type_is_memref(type))
        shape = (PlInts){0};
    if (!shape_fits(shape, type))
        return refuse_shape(type, shape, subject);
    PlArray *array = allocate_for(type, shape);
    if (!array)
        pl_subject_error(type->ctx, subject, "there is no room for %s of shape %s",
                         pl_type_text(type), pl_shape_text(shape));
    return array;
}

PlArray *pl_array_create_with_extents(PlType *type, PlInts extents, PlSubject subject)
{
    PlInts inner = pl_element_extents(pl_array_element_of(type));
    if (extents.len < inner.len)
        return refuse_shape(type, extents, subject);
    PlInts shape = PL_SLICE(extents, 0, extents.len - inner.len);
    if (!sizes_fit(PL_SLICE(extents, shape.len, inner.len), inner) || !shape_fits(shape, type))
        return refuse_shape(type, extents, subject);
    return pl_array_create(type, shape, subject);
}

PlArray *pl_array_clone(const PlArray *array)
{
    PL_SCRATCH_SCOPE;
    PlArray *clone = allocate_for(pl_unranked_memref_type(array->element, NULL), array->shape);
    if (clone)
        pl_array_copy(clone, array);
    return clone;
}
