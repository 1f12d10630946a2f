/* Creating and querying builtin types. */
#include "ir/context.h"
#include "plumb/affine.h"
#include "plumb/text.h"

#define GET_TYPE(ctx, ...) pl_type_get(ctx, &(struct PlTypeStorage){.kind = __VA_ARGS__})

static PlType *cached(PlType *const *slot)
{
    return __atomic_load_n(slot, __ATOMIC_ACQUIRE);
}

static PlType *remember(PlType **slot, PlType *type)
{
    __atomic_store_n(slot, type, __ATOMIC_RELEASE);
    return type;
}

PlType *pl_none_type(PlContext *ctx)
{
    return GET_TYPE(ctx, PL_TYPE_NONE);
}

PlType *pl_index_type(PlContext *ctx)
{
    return cached(&ctx->index_type)
               ?: remember(&ctx->index_type, GET_TYPE(ctx, PL_TYPE_INDEX, .width = PL_INDEX_WIDTH));
}

PlType *pl_int_type_with_sign(PlContext *ctx, uint32_t width, PlSignedness signedness)
{
    return GET_TYPE(ctx, PL_TYPE_INT, .width = width, .signedness = signedness);
}

PlType *pl_int_type(PlContext *ctx, uint32_t width)
{
    if (width >= PL_CACHED_INT_WIDTHS)
        return pl_int_type_with_sign(ctx, width, PL_SIGNLESS);
    PlType **slot = &ctx->int_types[width];
    return cached(slot) ?: remember(slot, pl_int_type_with_sign(ctx, width, PL_SIGNLESS));
}

PlType *pl_float_type(PlContext *ctx, PlFloatKind kind)
{
    PlType **slot = &ctx->float_types[kind];
    return cached(slot)
               ?: remember(slot, GET_TYPE(ctx, PL_TYPE_FLOAT, .width = pl_float_width(kind),
                                          .float_kind = kind));
}

PlType *pl_complex_type(PlType *element)
{
    return GET_TYPE(element->ctx, PL_TYPE_COMPLEX, .element = element);
}

PlType *pl_scalable_vector_type(PlInts shape, uint64_t scalable, PlType *element)
{
    return GET_TYPE(element->ctx, PL_TYPE_VECTOR, .shape = shape, .scalable = scalable,
                    .element = element);
}

PlType *pl_vector_type(PlInts shape, PlType *element)
{
    return pl_scalable_vector_type(shape, 0, element);
}

PlType *pl_tensor_type(PlInts shape, PlType *element, PlAttr *encoding)
{
    return GET_TYPE(element->ctx, PL_TYPE_TENSOR, .shape = shape, .element = element,
                    .layout = encoding);
}

PlType *pl_unranked_tensor_type(PlType *element)
{
    return GET_TYPE(element->ctx, PL_TYPE_UNRANKED_TENSOR, .element = element);
}

static PlAttr *unless_default_space(PlAttr *space)
{
    return pl_attr_is(space, PL_ATTR_INT) && space->value == 0 ? NULL : space;
}

PlType *pl_memref_type(PlInts shape, PlType *element, PlAttr *layout, PlAttr *space)
{
    if (pl_attr_is(layout, PL_ATTR_AFFINE_MAP) && layout->num_dims == shape.len &&
        pl_map_is_identity(layout))
        layout = NULL;
    return GET_TYPE(element->ctx, PL_TYPE_MEMREF, .shape = shape, .element = element,
                    .layout = layout, .space = unless_default_space(space));
}

PlType *pl_unranked_memref_type(PlType *element, PlAttr *space)
{
    return GET_TYPE(element->ctx, PL_TYPE_UNRANKED_MEMREF, .element = element,
                    .space = unless_default_space(space));
}

PlType *pl_tuple_type(PlContext *ctx, PlTypes members)
{
    return GET_TYPE(ctx, PL_TYPE_TUPLE, .inputs = members);
}

PlType *pl_function_type(PlContext *ctx, PlTypes inputs, PlTypes results)
{
    return GET_TYPE(ctx, PL_TYPE_FUNCTION, .inputs = inputs, .results = results);
}

static bool may_hold(PlType *container, PlType *element)
{
    bool is_vector = container->kind == PL_TYPE_VECTOR, is_tensor = pl_type_is_tensor(container);
    if (element->kind == PL_TYPE_INT || element->kind == PL_TYPE_FLOAT)
        return true;
    if (container->kind == PL_TYPE_COMPLEX)
        return false;
    switch (element->kind) {
    case PL_TYPE_INDEX:
        return true;
    case PL_TYPE_COMPLEX:
    case PL_TYPE_VECTOR:
        return !is_vector;
    case PL_TYPE_MEMREF:
    case PL_TYPE_UNRANKED_MEMREF:
        return pl_type_is_memref(container);
    case PL_TYPE_DIALECT:
        return is_tensor ||
               (is_vector ? element->def->is_vector_element : element->def->is_memref_element);
    case PL_TYPE_OPAQUE:
        return true; /* Only its own dialect knows where it may stand. */
    default:
        return false;
    }
}

static const char *layout_fault(PlType *memref)
{
    PlAttr *layout = memref->layout;
    if (!layout || layout->kind == PL_ATTR_OPAQUE)
        return NULL;
    if (layout->kind != PL_ATTR_STRIDED && layout->kind != PL_ATTR_AFFINE_MAP)
        return "a memref's layout must be an affine map or strides";
    uint32_t rank = layout->kind == PL_ATTR_STRIDED ? layout->ints.len : layout->num_dims;
    if (rank != memref->shape.len)
        return pl_scratch_format("the memref has rank %u but its layout has rank %u",
                                 memref->shape.len, rank);
    return NULL;
}

static bool is_memory_space(PlAttr *space)
{
    return space->kind == PL_ATTR_INT || space->kind == PL_ATTR_STRING ||
           space->kind == PL_ATTR_DICT || space->kind == PL_ATTR_ENUM ||
           space->kind == PL_ATTR_DIALECT || space->kind == PL_ATTR_OPAQUE;
}

const char *pl_type_fault(PlType *type)
{
    if (type->kind == PL_TYPE_INT && type->width > PL_MAX_INT_WIDTH)
        return pl_scratch_format("an integer has at most %d bits", PL_MAX_INT_WIDTH);
    if (type->kind != PL_TYPE_COMPLEX && !pl_type_is_shaped(type))
        return NULL;
    if (!may_hold(type, type->element))
        return pl_scratch_format("'%s' is an invalid element type here",
                                 pl_type_text(type->element));
    if (type->shape.len > PL_MAX_NESTING)
        return pl_scratch_format("a type has at most %d dimensions", PL_MAX_NESTING);
    PL_EACH (i, type->shape) {
        int64_t size = type->shape.data[i];
        if (type->kind == PL_TYPE_VECTOR && size <= 0)
            return "a vector's sizes must be positive constants";
        if (size < 0 && size != PL_DYNAMIC)
            return "a size cannot be negative";
    }
    if (type->space && !is_memory_space(type->space))
        return pl_scratch_format("'%s' cannot be a memory space", pl_attr_text(type->space));
    return type->kind == PL_TYPE_MEMREF ? layout_fault(type) : NULL;
}

PlType *pl_type_with_element(PlType *type, PlType *element)
{
    if (!pl_type_is_shaped(type))
        return element;
    struct PlTypeStorage fields = *type;
    fields.element = element;
    return pl_type_get(type->ctx, &fields);
}

PlType *pl_type_with_shape(PlType *type, PlInts shape)
{
    struct PlTypeStorage fields = *type;
    fields.shape = shape;
    if (shape.len < 64)
        fields.scalable &= ((uint64_t)1 << shape.len) - 1;
    return pl_type_get(type->ctx, &fields);
}

uint32_t pl_count_dynamic(PlInts sizes)
{
    uint32_t count = 0;
    PL_EACH (i, sizes)
        count += sizes.data[i] == PL_DYNAMIC;
    return count;
}

bool pl_type_has_static_shape(PlType *type)
{
    return pl_type_is_ranked(type) && pl_count_dynamic(type->shape) == 0;
}

int64_t pl_size_add(int64_t a, int64_t b)
{
    int64_t sum;
    return a == PL_DYNAMIC || b == PL_DYNAMIC || __builtin_add_overflow(a, b, &sum) ? PL_DYNAMIC
                                                                                    : sum;
}

int64_t pl_size_mul(int64_t a, int64_t b)
{
    int64_t product;
    return a == PL_DYNAMIC || b == PL_DYNAMIC || __builtin_mul_overflow(a, b, &product) ? PL_DYNAMIC
                                                                                        : product;
}

int64_t pl_shape_count(PlInts shape)
{
    int64_t count = 1;
    PL_EACH (i, shape)
        count = pl_size_mul(count, shape.data[i]);
    return count;
}

bool pl_shapes_compatible(PlType *a, PlType *b)
{
    if (pl_type_is_shaped(a) != pl_type_is_shaped(b))
        return false;
    if (!pl_type_is_ranked(a) || !pl_type_is_ranked(b))
        return true;
    if (a->shape.len != b->shape.len || a->scalable != b->scalable)
        return false;
    PL_EACH (i, a->shape) {
        int64_t left = a->shape.data[i], right = b->shape.data[i];
        if (left != right && left != PL_DYNAMIC && right != PL_DYNAMIC)
            return false;
    }
    return true;
}

PlInts pl_shape_strides(PlInts shape)
{
    PlInts strides = PL_ZEROS(PlInts, shape.len);
    int64_t stride = 1;
    for (uint32_t i = shape.len; i-- > 0;) {
        strides.data[i] = stride;
        stride = pl_size_mul(stride, shape.data[i]);
    }
    return strides;
}

bool pl_memref_strides(PlType *memref, PlInts *strides, int64_t *offset)
{
    PlAttr *layout = memref->layout;
    if (!layout) {
        *strides = pl_shape_strides(memref->shape);
        *offset = 0;
        return true;
    }
    if (layout->kind == PL_ATTR_STRIDED) {
        *strides = (PlInts){0};
        PL_EXTEND(*strides, layout->ints);
        *offset = layout->value;
        return true;
    }
    return layout->kind == PL_ATTR_AFFINE_MAP &&
           pl_map_strides(layout, memref->shape, strides, offset);
}
