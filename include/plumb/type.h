/** Types. Read their fields directly; create them with the functions below, which trust their
 * arguments: pl_type_fault() says whether the result is well formed. */
#pragma once

#include "plumb/memory.h"
#include "plumb/number.h"

PL_BEGIN_API

/** A size, stride or offset that is known only at run time. */
#define PL_DYNAMIC INT64_MIN

enum { PL_MAX_INT_WIDTH = (1 << 24) - 1, PL_INDEX_WIDTH = 64 };

typedef enum PlTypeKind {
    PL_TYPE_NONE,
    PL_TYPE_INDEX,
    PL_TYPE_INT,
    PL_TYPE_FLOAT,
    PL_TYPE_COMPLEX,
    PL_TYPE_VECTOR,
    PL_TYPE_TENSOR,
    PL_TYPE_UNRANKED_TENSOR,
    PL_TYPE_MEMREF,
    PL_TYPE_UNRANKED_MEMREF,
    PL_TYPE_TUPLE,
    PL_TYPE_FUNCTION,
    /** Of a registered dialect, whose `def` says which other fields it uses. */
    PL_TYPE_DIALECT,
    /** Of an unknown dialect. */
    PL_TYPE_OPAQUE,
} PlTypeKind;

typedef enum PlSignedness { PL_SIGNLESS, PL_SIGNED, PL_UNSIGNED } PlSignedness;

/** Fields that a kind does not use are zero. */
struct PlTypeStorage {
    PlContext *ctx;
    /** Dense within the context, for side tables. It depends on thread timing: never sort by it. */
    uint32_t id;
    PlTypeKind kind;
    /** The bits of an integer, index or float. */
    uint32_t width;
    PlSignedness signedness;
    PlFloatKind float_kind;
    /** Of a complex, vector, tensor or memref. */
    PlType *element;
    PlInts shape;
    /** Bit i is set if dimension i of a vector is scalable. */
    uint64_t scalable;
    /** A memref's layout, NULL for the identity map; a tensor's encoding. */
    PlAttr *layout;
    /** A memref's memory space, NULL for the default. */
    PlAttr *space;
    /** A function's inputs; a tuple's members. */
    PlTypes inputs;
    PlTypes results;
    const struct PlParamDef *def;
    /** An opaque type's dialect, and what follows its name: `tensor<4>` for `!tosa.tensor<4>`. */
    PlStr dialect, text;
};

/** Interns a copy of `fields`, whose `ctx` and `id` do not matter. */
PlType *pl_type_get(PlContext *ctx, const struct PlTypeStorage *fields);
/** Why a type is malformed, such as a vector of memrefs, in scratch memory; NULL if it is not.
 * Looks at the outermost type only. */
const char *pl_type_fault(PlType *type);

/** Whether a tensor type has ever been created in the context. */
bool pl_context_has_tensors(PlContext *ctx);

PlType *pl_none_type(PlContext *ctx);
PlType *pl_index_type(PlContext *ctx);
/** A signless integer. */
PlType *pl_int_type(PlContext *ctx, uint32_t width);
PlType *pl_int_type_with_sign(PlContext *ctx, uint32_t width, PlSignedness signedness);
PlType *pl_float_type(PlContext *ctx, PlFloatKind kind);
PlType *pl_complex_type(PlType *element);
PlType *pl_vector_type(PlInts shape, PlType *element);
PlType *pl_scalable_vector_type(PlInts shape, uint64_t scalable, PlType *element);
PlType *pl_tensor_type(PlInts shape, PlType *element, PlAttr *encoding);
PlType *pl_unranked_tensor_type(PlType *element);
/** An identity map as `layout`, or the integer 0 as `space`, is the same as NULL. */
PlType *pl_memref_type(PlInts shape, PlType *element, PlAttr *layout, PlAttr *space);
PlType *pl_unranked_memref_type(PlType *element, PlAttr *space);
PlType *pl_tuple_type(PlContext *ctx, PlTypes members);
PlType *pl_function_type(PlContext *ctx, PlTypes inputs, PlTypes results);

/** A vector, tensor or memref, ranked or not. */
static inline bool pl_type_is_shaped(PlType *type)
{
    return type->kind >= PL_TYPE_VECTOR && type->kind <= PL_TYPE_UNRANKED_MEMREF;
}

static inline bool pl_type_is_ranked(PlType *type)
{
    return type->kind == PL_TYPE_VECTOR || type->kind == PL_TYPE_TENSOR ||
           type->kind == PL_TYPE_MEMREF;
}

/** Ranked or not. */
static inline bool pl_type_is_memref(PlType *type)
{
    return type->kind == PL_TYPE_MEMREF || type->kind == PL_TYPE_UNRANKED_MEMREF;
}

/** Ranked or not. */
static inline bool pl_type_is_tensor(PlType *type)
{
    return type->kind == PL_TYPE_TENSOR || type->kind == PL_TYPE_UNRANKED_TENSOR;
}

/** A signless integer of this width. */
static inline bool pl_type_is_int(PlType *type, uint32_t width)
{
    return type->kind == PL_TYPE_INT && type->width == width && type->signedness == PL_SIGNLESS;
}

static inline bool pl_type_is_int_or_index(PlType *type)
{
    return type->kind == PL_TYPE_INT || type->kind == PL_TYPE_INDEX;
}

/** The element of a shaped type; any other type itself. */
static inline PlType *pl_type_scalar(PlType *type)
{
    return pl_type_is_shaped(type) ? type->element : type;
}

/** A shaped type with another element; for any other type, `element`. */
PlType *pl_type_with_element(PlType *type, PlType *element);
/** A ranked type with another shape. */
PlType *pl_type_with_shape(PlType *type, PlInts shape);
bool pl_type_has_static_shape(PlType *type);
uint32_t pl_count_dynamic(PlInts sizes);
/** The product of `shape`, or PL_DYNAMIC if a size is dynamic or the product overflows. */
int64_t pl_shape_count(PlInts shape);
/** Whether two types could have one shape at run time. Two unshaped types do. */
bool pl_shapes_compatible(PlType *a, PlType *b);
/** The row-major strides of `shape`, in scratch memory. */
PlInts pl_shape_strides(PlInts shape);
/** A ranked memref's strides, in scratch memory, and offset. False if its layout has none. */
bool pl_memref_strides(PlType *memref, PlInts *strides, int64_t *offset);

/** The integer, index or float type of the numbers in a value of `type`. */
PlType *pl_number_type(PlType *type);
/** The bytes from one element in memory to the next. */
size_t pl_element_bytes(PlType *element);

/* Arithmetic on sizes, in which a dynamic operand or an overflow gives PL_DYNAMIC. */
int64_t pl_size_add(int64_t a, int64_t b);
int64_t pl_size_mul(int64_t a, int64_t b);

PL_END_API
