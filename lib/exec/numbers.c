/* Reading, writing, generating and comparing the numbers of an array. */
#include "exec/numbers.h"

#include "dialect/memref/storage.h"
#include "support/float.h"
#include "support/random.h"
#include "support/wide.h"

PlInts pl_element_extents(PlType *element)
{
    PlInts extents = PL_SLICE(element->shape, 0, element->shape.len);
    if (element->kind == PL_TYPE_COMPLEX)
        PL_PUSH(extents, 2);
    return extents;
}

PlInts pl_array_extents(const PlArray *array)
{
    PlInts extents = {0}, inner = pl_element_extents(array->element);
    PL_EXTEND(extents, array->shape);
    PL_EXTEND(extents, inner);
    return extents;
}

static bool is_row_major(const PlArray *array)
{
    if (array->map)
        return false;
    int64_t expected = 1;
    for (uint32_t dim = array->shape.len; dim-- > 0;) {
        if (array->shape.data[dim] > 1 && array->strides.data[dim] != expected)
            return false;
        expected = pl_size_mul(expected, array->shape.data[dim]);
    }
    return true;
}

static int64_t count_numbers(const PlArray *array, PlElementLayout layout)
{
    return pl_size_mul(pl_shape_count(array->shape), layout.rows * layout.lanes);
}

PlNumbers pl_numbers_of(const PlArray *array)
{
    PlElementLayout layout = pl_element_layout(array->element);
    PlNumbers numbers = {array, layout, count_numbers(array, layout)};
    if (layout.lane_bits % 8 == 0 && layout.lanes * layout.lane_bits == layout.row_bytes * 8 &&
        is_row_major(array))
        numbers.packed = array->data + array->offset * (int64_t)(layout.rows * layout.row_bytes);
    return numbers;
}

int64_t pl_array_count(const PlArray *array)
{
    return count_numbers(array, pl_element_layout(array->element));
}

PlInts pl_array_storage_symbols(const PlArray *array)
{
    PlInts symbols = PL_SLICE(array->shape, 0, array->shape.len);
    PL_EXTEND(symbols, PL_SLICE(array->strides, 0, array->map->num_symbols - array->shape.len));
    return symbols;
}

static int64_t mapped_offset(const PlArray *array, int64_t position)
{
    PL_SCRATCH_SCOPE;
    PlInts inputs = PL_ZEROS(PlInts, array->shape.len);
    for (uint32_t dim = array->shape.len; dim-- > 0;) {
        inputs.data[dim] = position % array->shape.data[dim];
        position /= array->shape.data[dim];
    }
    PlInts symbols = pl_array_storage_symbols(array);
    PL_EXTEND(inputs, symbols);
    /* It is dynamic only if the layout is undefined here, as when it divides by zero. */
    return PL_MAX(pl_storage_position(array->map, inputs), 0);
}

/* How many elements past `data` the one at a row-major position is. */
static int64_t element_offset(const PlArray *array, int64_t position)
{
    if (array->map)
        return mapped_offset(array, position);
    int64_t offset = array->offset;
    for (uint32_t dim = array->shape.len; dim-- > 0;) {
        offset += position % array->shape.data[dim] * array->strides.data[dim];
        position /= array->shape.data[dim];
    }
    return offset;
}

/* A number starts at bit `shift` of `bytes`. */
typedef struct Place {
    uint8_t *bytes;
    size_t shift;
} Place;

static Place locate(const PlNumbers *numbers, int64_t position)
{
    const PlElementLayout *layout = &numbers->layout;
    if (numbers->packed)
        return (Place){(uint8_t *)numbers->packed + position * (layout->lane_bits / 8), 0};
    int64_t row = position / layout->lanes;
    size_t bit = position % layout->lanes * layout->lane_bits;
    row = element_offset(numbers->array, row / layout->rows) * layout->rows + row % layout->rows;
    return (Place){(uint8_t *)numbers->array->data + row * (int64_t)layout->row_bytes + bit / 8,
                   bit % 8};
}

const uint8_t *pl_numbers_address(const PlNumbers *numbers, int64_t position)
{
    return locate(numbers, position).bytes;
}

PlWide pl_numbers_get(const PlNumbers *numbers, int64_t position)
{
    Place place = locate(numbers, position);
    uint32_t width = numbers->layout.number->width;
    if (place.shift == 0)
        return pl_wide_from_bytes(width, place.bytes);
    PlWide covering = pl_wide_from_bytes(width + place.shift, place.bytes);
    return pl_wide_resize(pl_wide_shr(covering, place.shift, false), width, false);
}

void pl_numbers_set(const PlNumbers *numbers, int64_t position, PlWide value)
{
    Place place = locate(numbers, position);
    if (numbers->layout.lanes == 1 || value.width % 8 == 0) {
        pl_wide_to_bytes(value, place.bytes);
        return;
    }
    for (size_t i = 0, bit = place.shift; i < value.width; i++, bit++) {
        uint8_t *byte = &place.bytes[bit / 8];
        *byte = (*byte & ~(1 << bit % 8)) | pl_wide_bit(value, i) << bit % 8;
    }
}

PlWide pl_array_get(const PlArray *array, int64_t position)
{
    PlNumbers numbers = pl_numbers_of(array);
    return pl_numbers_get(&numbers, position);
}

void pl_array_set(PlArray *array, int64_t position, PlWide number)
{
    PlNumbers numbers = pl_numbers_of(array);
    pl_numbers_set(&numbers, position, number);
}

void pl_array_copy(PlArray *to, const PlArray *from)
{
    PlNumbers source = pl_numbers_of(from), target = pl_numbers_of(to);
    if (source.packed && target.packed && source.count == target.count) {
        memmove(target.packed, source.packed, source.count * (source.layout.lane_bits / 8));
        return;
    }
    for (int64_t i = 0; i < target.count; i++) {
        PL_SCRATCH_SCOPE;
        pl_numbers_set(&target, i, pl_numbers_get(&source, i % source.count));
    }
}

enum { ORDINARY_INT_LIMIT = 100 };

static PlWide ordinary_number(PlType *type, PlRandom *random, int64_t index_limit)
{
    if (type->kind == PL_TYPE_INDEX)
        return pl_wide_from_uint(type->width, pl_random_below(random, PL_MAX(index_limit, 1)));
    if (type->kind == PL_TYPE_INT) {
        int64_t least = type->signedness == PL_UNSIGNED ? 0 : -ORDINARY_INT_LIMIT;
        int64_t above = (int64_t)pl_random_below(random, ORDINARY_INT_LIMIT - least + 1);
        return pl_wide_from_int(type->width, least + above);
    }
    double unit = pl_random_unit(random);
    /* That format has no negative values. */
    return pl_float_from_double(type->float_kind,
                                type->float_kind == PL_F8E8M0FNU ? 1 - unit : 2 * unit - 1);
}

void pl_array_randomize(PlArray *array, uint64_t seed, int64_t index_limit)
{
    PlNumbers numbers = pl_numbers_of(array);
    PlRandom random = {seed};
    for (int64_t i = 0; i < numbers.count; i++) {
        PL_SCRATCH_SCOPE;
        pl_numbers_set(&numbers, i, ordinary_number(numbers.layout.number, &random, index_limit));
    }
}

bool pl_number_is_nan(PlType *type, PlWide bits)
{
    return type->kind == PL_TYPE_FLOAT && pl_float_classify(type->float_kind, bits) == PL_FLOAT_NAN;
}

PlMismatch pl_array_compare(const PlArray *a, const PlArray *b)
{
    PlNumbers left = pl_numbers_of(a), right = pl_numbers_of(b);
    PlType *type = left.layout.number;
    PlMismatch mismatch = {0};
    if (left.packed && right.packed &&
        memcmp(left.packed, right.packed, left.count * (type->width / 8)) == 0)
        return mismatch;
    for (int64_t i = 0; i < left.count; i++) {
        PL_SCRATCH_SCOPE;
        PlWide x = pl_numbers_get(&left, i), y = pl_numbers_get(&right, i);
        if (!pl_wide_eq(x, y) && !(pl_number_is_nan(type, x) && pl_number_is_nan(type, y)) &&
            mismatch.count++ == 0)
            mismatch.first = i;
    }
    return mismatch;
}
