/* Printing, comparing, copying and sorting memrefs, with the output of MLIR's runner libraries. */
#include "plumb/number.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum Style { CHARACTER, SIGNED, UNSIGNED, REAL, COMPLEX, MATRIX } Style;

typedef struct Element {
    size_t bytes;
    Style style;
    PlFloatKind format;
    /* The relative error that verifyMemRef allows; with none, it asks for equality. */
    double tolerance;
} Element;

static const Element I8 = {1, CHARACTER}, I16 = {2, SIGNED}, I32 = {4, SIGNED}, I64 = {8, SIGNED},
                     Ind = {8, UNSIGNED}, F16 = {2, REAL, PL_F16}, BF16 = {2, REAL, PL_BF16},
                     F32 = {4, REAL, PL_F32, 1e-6F}, F64 = {8, REAL, PL_F64, 1e-12},
                     C32 = {8, COMPLEX, PL_F32}, C64 = {16, COMPLEX, PL_F64},
                     Vector4x4 = {64, MATRIX, PL_F32};

enum { MISMATCHES_SHOWN = 10 };

static int64_t size_of(PlRawUnranked memref, int64_t dim)
{
    return memref.descriptor->dims[dim];
}

static int64_t stride_of(PlRawUnranked memref, int64_t dim)
{
    return memref.descriptor->dims[memref.rank + dim];
}

static char *address_of(PlRawUnranked memref, int64_t offset, size_t element_bytes)
{
    return memref.descriptor->aligned + offset * (int64_t)element_bytes;
}

/* One of the floats that an element consists of. */
static double part_of(const Element *element, const char *at, size_t part)
{
    uint32_t width = pl_float_width(element->format);
    return pl_float_to_double(element->format, pl_wide_from_bytes(width, at + part * width / 8));
}

static void print_element(FILE *out, const Element *element, const char *at)
{
    switch (element->style) {
    case CHARACTER:
        fputc(*at, out);
        break;
    case SIGNED:
        fprintf(out, "%" PRId64, pl_wide_to_int(pl_wide_from_bytes(element->bytes * 8, at)));
        break;
    case UNSIGNED:
        fprintf(out, "%" PRIu64, pl_wide_to_uint(pl_wide_from_bytes(element->bytes * 8, at)));
        break;
    case REAL:
        fprintf(out, "%g", part_of(element, at, 0));
        break;
    case COMPLEX:
        fprintf(out, "(%g,%g)", part_of(element, at, 0), part_of(element, at, 1));
        break;
    case MATRIX: {
        static const char *const row_starts[] = {"((", "),   (", "),   (", "),  ("};
        for (size_t i = 0; i < 16; i++)
            fprintf(out, "%s%g", i % 4 ? ", " : row_starts[i / 4], part_of(element, at, i));
        fputs("))", out);
        break;
    }
    }
}

static void print_layout(FILE *out, PlRawUnranked memref)
{
    fprintf(out, "base@ = %#" PRIxPTR " rank = %" PRId64 " offset = %" PRId64 " sizes = [",
            (uintptr_t)memref.descriptor->aligned, memref.rank, memref.descriptor->offset);
    for (int64_t dim = 0; dim < memref.rank; dim++)
        fprintf(out, "%s%" PRId64, dim ? ", " : "", size_of(memref, dim));
    fputs("] strides = [", out);
    for (int64_t dim = 0; dim < memref.rank; dim++)
        fprintf(out, "%s%" PRId64, dim ? ", " : "", stride_of(memref, dim));
    fputc(']', out);
}

static void print_slice(const Element *element, PlRawUnranked memref, int64_t dim, int64_t offset)
{
    if (dim == memref.rank) {
        print_element(stdout, element, address_of(memref, offset, element->bytes));
        return;
    }
    putchar('[');
    for (int64_t i = 0; i < size_of(memref, dim); i++) {
        if (i)
            printf(", %s%*s", dim + 1 < memref.rank ? "\n" : "", (int)dim + 1, "");
        print_slice(element, memref, dim + 1, offset + i * stride_of(memref, dim));
    }
    putchar(']');
}

static void print_header(const char *title, PlRawUnranked memref)
{
    printf("%s ", title);
    print_layout(stdout, memref);
}

static void print_memref(const char *title, const Element *element, PlRawUnranked memref)
{
    print_header(title, memref);
    printf(" data = \n%s", memref.rank ? "" : "[");
    print_slice(element, memref, 0, memref.descriptor->offset);
    puts(memref.rank ? "" : "]");
    /* MLIR's printers flush. Unlike fflush(), this also reaches a child's diverted stream. */
    (void)fseek(stdout, 0, SEEK_CUR);
}

static void print_shape(const PlRawUnranked *memref)
{
    print_header("Unranked Memref", *memref);
    putchar('\n');
}

static bool elements_agree(const Element *element, const char *actual, const char *expected)
{
    if (element->style == COMPLEX)
        return part_of(element, actual, 0) == part_of(element, expected, 0) &&
               part_of(element, actual, 1) == part_of(element, expected, 1);
    if (element->tolerance == 0)
        return memcmp(actual, expected, element->bytes) == 0;
    double a = part_of(element, actual, 0), b = part_of(element, expected, 0);
    return isfinite(a) && isfinite(b) && fabs(a - b) <= element->tolerance * fabs(b);
}

typedef struct Comparison {
    const Element *element;
    PlRawUnranked actual, expected;
    int64_t mismatches;
} Comparison;

static void compare_slice(Comparison *c, int64_t dim, int64_t offset)
{
    if (dim < c->actual.rank) {
        for (int64_t i = 0; i < size_of(c->actual, dim); i++)
            compare_slice(c, dim + 1, offset + i * stride_of(c->actual, dim));
        return;
    }
    const char *actual = address_of(c->actual, offset, c->element->bytes);
    const char *expected = address_of(c->expected, offset, c->element->bytes);
    if (elements_agree(c->element, actual, expected) || c->mismatches++ >= MISMATCHES_SHOWN)
        return;
    print_element(stderr, c->element, actual);
    fputs(" != ", stderr);
    print_element(stderr, c->element, expected);
    fprintf(stderr, " offset = %" PRId64 "\n", offset);
}

/* The number of elements that differ, or -1 if the layouts do. */
static int64_t verify_memref(const Element *element, PlRawUnranked actual, PlRawUnranked expected)
{
    const PlRawMemref *a = actual.descriptor, *b = expected.descriptor;
    if (actual.rank != expected.rank || a->offset != b->offset ||
        memcmp(a->dims, b->dims, 2 * actual.rank * sizeof *a->dims) != 0) {
        print_layout(stderr, actual);
        print_layout(stderr, expected);
        return -1;
    }
    Comparison comparison = {element, actual, expected};
    compare_slice(&comparison, 0, a->offset);
    return comparison.mismatches;
}

/* MLIR's plain verifyMemRef takes one rank and two descriptors, so it crashes when a func.func
 * declares it with two unranked memrefs. A second rank is smaller than any address. */
static PlRawUnranked second_memref(int64_t rank, void *third, void *fourth)
{
    enum { LEAST_ADDRESS = 4096 };
    return (uintptr_t)third < LEAST_ADDRESS ? (PlRawUnranked){(int64_t)third, fourth}
                                            : (PlRawUnranked){rank, third};
}

static void copy_slice(size_t bytes, PlRawUnranked from, PlRawUnranked to, int64_t dim,
                       int64_t from_offset, int64_t to_offset)
{
    if (dim == from.rank) {
        memmove(address_of(to, to_offset, bytes), address_of(from, from_offset, bytes), bytes);
        return;
    }
    for (int64_t i = 0; i < size_of(from, dim); i++)
        copy_slice(bytes, from, to, dim + 1, from_offset + i * stride_of(from, dim),
                   to_offset + i * stride_of(to, dim));
}

static void copy_memref(int64_t element_bytes, const PlRawUnranked *from, const PlRawUnranked *to)
{
    copy_slice(element_bytes, *from, *to, 0, from->descriptor->offset, to->descriptor->offset);
}

/* The families of entry points. PLAIN types also have symbols without the _mlir_ciface_ prefix. */
#define EACH_PLAIN(X) X(I32) X(I64) X(Ind) X(F32) X(F64) X(C32) X(C64)
#define EACH_ELEMENT(X) EACH_PLAIN(X) X(I8) X(I16) X(F16) X(BF16)
#define EACH_RANKED(X)                                                                             \
    X(0, F32)                                                                                      \
    X(1, F32)                                                                                      \
    X(2, F32)                                                                                      \
    X(3, F32) X(4, F32) X(1, I8) X(1, I32) X(1, I64) X(1, Ind) X(1, F64) X(1, C32) X(1, C64)
#define EACH_SORT(X) X(I64, int64_t) X(F32, float) X(F64, double)

#define DEFINE_UNRANKED(T)                                                                         \
    static void print_##T(const PlRawUnranked *memref)                                             \
    {                                                                                              \
        print_memref("Unranked Memref", &T, *memref);                                              \
    }                                                                                              \
    static int64_t verify_##T(const PlRawUnranked *actual, const PlRawUnranked *expected)          \
    {                                                                                              \
        return verify_memref(&T, *actual, *expected);                                              \
    }

#define DEFINE_PLAIN(T)                                                                            \
    static void print_plain_##T(int64_t rank, PlRawMemref *memref)                                 \
    {                                                                                              \
        print_##T(&(PlRawUnranked){rank, memref});                                                 \
    }                                                                                              \
    static int64_t verify_plain_##T(int64_t rank, PlRawMemref *actual, void *third, void *fourth)  \
    {                                                                                              \
        return verify_memref(&T, (PlRawUnranked){rank, actual},                                    \
                             second_memref(rank, third, fourth));                                  \
    }

#define DEFINE_RANKED(rank, T)                                                                     \
    static void print_##rank##d_##T(PlRawMemref *memref)                                           \
    {                                                                                              \
        print_memref("Memref", &T, (PlRawUnranked){rank, memref});                                 \
    }

#define DEFINE_SORT(T, Type)                                                                       \
    static int order_##T(const void *a, const void *b)                                             \
    {                                                                                              \
        return (*(const Type *)a > *(const Type *)b) - (*(const Type *)a < *(const Type *)b);      \
    }                                                                                              \
    static void sort_##T(uint64_t count, PlRawMemref *memref)                                      \
    {                                                                                              \
        qsort((Type *)memref->aligned + memref->offset, count, sizeof(Type), order_##T);           \
    }

EACH_ELEMENT(DEFINE_UNRANKED)
EACH_PLAIN(DEFINE_PLAIN)
EACH_RANKED(DEFINE_RANKED)
DEFINE_RANKED(2, Vector4x4)
EACH_SORT(DEFINE_SORT)

#define UNRANKED_ROWS(T)                                                                           \
    PL_RUNTIME_SYMBOL("_mlir_ciface_printMemref" #T, print_##T),                                   \
        PL_RUNTIME_SYMBOL("_mlir_ciface_printMemrefShape" #T, print_shape),                        \
        PL_RUNTIME_SYMBOL("_mlir_ciface_verifyMemRef" #T, verify_##T),
#define PLAIN_ROWS(T)                                                                              \
    PL_RUNTIME_SYMBOL("printMemref" #T, print_plain_##T),                                          \
        PL_RUNTIME_SYMBOL("verifyMemRef" #T, verify_plain_##T),
#define RANKED_ROW(rank, T)                                                                        \
    PL_RUNTIME_SYMBOL("_mlir_ciface_printMemref" #rank "d" #T, print_##rank##d_##T),
#define SORT_ROW(T, Type) PL_RUNTIME_SYMBOL("_mlir_ciface_stdSort" #T, sort_##T),

// clang-format off
const PlRuntimeSymbol pl_runtime_memref_symbols[] = {
    EACH_PLAIN(PLAIN_ROWS)
    EACH_ELEMENT(UNRANKED_ROWS)
    EACH_RANKED(RANKED_ROW)
    EACH_SORT(SORT_ROW)
    PL_RUNTIME_SYMBOL("_mlir_ciface_printMemrefVector4x4xf32", print_2d_Vector4x4),
    PL_RUNTIME_SYMBOL("memrefCopy", copy_memref),
    {0},
};
// clang-format on
