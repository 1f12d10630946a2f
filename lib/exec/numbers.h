/* Where the numbers of an array are in memory, worked out once for a loop over them. */
#pragma once

#include "ir/element_layout.h"
#include "plumb/array.h"

typedef struct PlNumbers {
    const PlArray *array;
    PlElementLayout layout;
    int64_t count;
    /* If the numbers fill consecutive bytes in order, the first of them; otherwise NULL. */
    char *packed;
} PlNumbers;

PlNumbers pl_numbers_of(const PlArray *array);
/* The byte in which a number starts. */
const uint8_t *pl_numbers_address(const PlNumbers *numbers, int64_t position);
PlWide pl_numbers_get(const PlNumbers *numbers, int64_t position);
void pl_numbers_set(const PlNumbers *numbers, int64_t position, PlWide value);

/* The element of a memref; any other type itself. */
static inline PlType *pl_array_element_of(PlType *type)
{
    return pl_type_is_memref(type) ? type->element : type;
}

bool pl_number_is_nan(PlType *type, PlWide bits);

/* All but the memory of the array that pl_array_create() makes, in scratch memory. False if `shape`
 * does not fit. */
bool pl_array_default_layout(PlType *type, PlInts shape, PlArray *fields);
/* An array's bytes around `data`, from `*low` <= 0 to below `*high`. False on overflow. */
bool pl_array_byte_range(const PlArray *array, int64_t *low, int64_t *high);
/* What the `data` of a new array is a multiple of. */
int64_t pl_array_alignment(PlType *element);

/* The dimensions that an element adds to an array's: see pl_array_extents(). */
PlInts pl_element_extents(PlType *element);
/* The sizes and the layout symbols of an array that has a map, in scratch memory. */
PlInts pl_array_storage_symbols(const PlArray *array);
/* `2x3`, or `()` for rank 0, in scratch memory. */
const char *pl_shape_text(PlInts shape);
/* pl_array_create() for data whose shape includes the dimensions of the element. */
PlArray *pl_array_create_with_extents(PlType *type, PlInts extents, PlSubject subject);
/* Reports "subject: ...". Returns PL_FAILED. */
PlStatus pl_subject_error(PlContext *ctx, PlSubject subject, const char *format, ...) PL_PRINTF(3);
