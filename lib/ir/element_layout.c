/* How the elements of a memref lie in memory. */
#include "ir/element_layout.h"

PlType *pl_number_type(PlType *type)
{
    while (type->element)
        type = type->element;
    return type;
}

static size_t power_of_two_bytes(uint64_t bits)
{
    return bits <= 8 ? 1 : (size_t)1 << (64 - __builtin_clzll((bits - 1) / 8));
}

/* No scalar is aligned to more than 16 bytes. */
static size_t scalar_bytes(PlType *number)
{
    return number->width <= 128 ? power_of_two_bytes(number->width)
                                : (number->width + 127) / 128 * 16;
}

PlElementLayout pl_element_layout(PlType *element)
{
    PlType *number = pl_number_type(element);
    if (element->kind != PL_TYPE_VECTOR) {
        int64_t parts = element->kind == PL_TYPE_COMPLEX ? 2 : 1;
        return (PlElementLayout){number, parts, 1, scalar_bytes(number), number->width};
    }
    PlInts shape = element->shape;
    int64_t lanes = shape.len ? shape.data[shape.len - 1] : 1;
    return (PlElementLayout){number, pl_shape_count(shape) / lanes, lanes,
                             power_of_two_bytes(lanes * number->width), number->width};
}

size_t pl_element_bytes(PlType *element)
{
    PlElementLayout layout = pl_element_layout(element);
    return layout.rows * layout.row_bytes;
}
