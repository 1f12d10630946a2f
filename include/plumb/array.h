/** The data that kernels take and return, laid out as compiled code expects it. */
#pragma once

#include "plumb/attr.h"
#include "plumb/context.h"

PL_BEGIN_API

/** A memref's contents, or with rank 0 a single scalar, complex number or vector.
 *
 * The functions below see it as a row-major sequence of integers or floats, whatever its layout:
 * lanes of a vector and parts of a complex number count separately. To make a view, copy an array,
 * clear `allocation`, and change `shape`, `strides`, `offset` or `data`.
 */
typedef struct PlArray {
    PlType *element;
    PlInts shape;
    /** Counted in elements. With a `map`, `strides` starts with the layout's symbols instead. */
    PlInts strides;
    int64_t offset;
    /** For a layout that has no strides, the map to its elements' positions; otherwise NULL. */
    PlAttr *map;
    char *data;
    /** What pl_array_destroy() frees; NULL for a view. */
    void *allocation;
} PlArray;

/** Whether an array can hold a value of `type`: a number, a complex number, a fixed-length vector,
 * or a memref of these. */
bool pl_array_can_hold(PlType *type);

/** What an error about an array names, and where it points. */
typedef struct PlSubject {
    /** Such as "argument 0 of @f". */
    const char *name;
    PlLoc loc;
} PlSubject;

/** A zeroed array for a value of `type`. `shape` counts only for a memref, and must fit its type.
 * Dynamic strides become those of a dense array, a dynamic offset 0 and a layout symbol 1.
 * Reports a shape that does not fit or is too large in the name of `subject`, and gives NULL. */
PL_OWNED PlArray *pl_array_create(PlType *type, PlInts shape, PlSubject subject);
/** An array with the same fields, which takes over `allocation`. */
PL_OWNED PlArray *pl_array_adopt(const PlArray *fields);
/** A dense row-major copy. NULL if there is no room. */
PL_OWNED PlArray *pl_array_clone(const PlArray *array);
/** Accepts NULL. */
void pl_array_destroy(PlArray *array);
/** Whether compiled code may take `array` as a value of `type`. */
bool pl_array_fits(const PlArray *array, PlType *type);

/** The shape, then a vector element's, then 2 for a complex one. In scratch memory. */
PlInts pl_array_extents(const PlArray *array);
/** How many numbers it holds. */
int64_t pl_array_count(const PlArray *array);
/** A number of more than 64 bits is in scratch memory. */
PlWide pl_array_get(const PlArray *array, int64_t position);
void pl_array_set(PlArray *array, int64_t position, PlWide number);
/** Copies numbers of one type in order, and repeats them if `from` has fewer, but at least one. */
void pl_array_copy(PlArray *to, const PlArray *from);

/** Fills an array with ordinary values that depend on `seed` alone: floats in [-1, 1], integers in
 * [-100, 100] as far as the type allows, and indices in [0, index_limit). */
void pl_array_randomize(PlArray *array, uint64_t seed, int64_t index_limit);

typedef struct PlMismatch {
    int64_t count, first;
} PlMismatch;

/** Compares two arrays with the same element type and shape, bit for bit, except that any NaN
 * equals any other. */
PlMismatch pl_array_compare(const PlArray *a, const PlArray *b);

/* Text */

/** Reads a value of `type`: `-1.5`, `true`, `nan`, `(1, 2)` for a complex number, or nested lists
 * such as `[[1, 2], [3, 4]]`. Returns NULL after reporting an error. */
PL_OWNED PlArray *pl_array_parse(PlType *type, PlStr text, PlSubject subject);
/** Appends that text. With more than `most` numbers, the middle of each list is left out. */
void pl_array_print(PlBuf *out, const PlArray *array, int64_t most);
/** Appends just enough digits to read back as the same number. */
void pl_number_print(PlBuf *out, PlType *type, PlWide number);
/** Appends the indices of a position, as `[1, 2]`; nothing for a scalar. */
void pl_array_print_position(PlBuf *out, const PlArray *array, int64_t position);

/* NumPy's files */

/** Reads the contents of a .npy file as a value of `type`. Returns NULL after reporting that it is
 * malformed, or has another element type or shape. */
PL_OWNED PlArray *pl_npy_decode(PlType *type, PlStr contents, PlSubject subject);
/** Appends the contents of a .npy file. */
void pl_npy_encode(PlBuf *out, const PlArray *array);

PL_END_API
