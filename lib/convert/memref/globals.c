/* Lowering global memrefs. */
#include "convert/memref/parts.h"
#include "dialect/memref/storage.h"

#include <stdlib.h>

/* What a descriptor has for `allocated`, so that a caller can tell not to free it. */
#define NOT_ALLOCATED 0xdeadbeef
/* The most that a value is expanded to, in order to put its elements in place. */
#define MAX_PLACED_BYTES ((int64_t)1 << 31)

/* The elements of a global that must be put in place one by one. */
typedef struct Placing {
    PlAttr *storage;
    /* The indices of an element, then the sizes. */
    PlInts inputs;
    size_t element_bytes;
    char *bytes;
    /* The layout is undefined for some element. */
    bool is_undefined;
} Placing;

static void place(Placing *placing, PlStr elements, int64_t which)
{
    size_t size = placing->element_bytes, from = elements.len == size ? 0 : (size_t)which * size;
    int64_t position = pl_storage_position(placing->storage, placing->inputs);
    if (position == PL_DYNAMIC)
        placing->is_undefined = true;
    else
        memcpy(placing->bytes + (size_t)position * size, elements.data + from, size);
}

static void place_dense(Placing *placing, PlInts shape, PlStr elements)
{
    int64_t count = pl_shape_count(shape), *indices = placing->inputs.data;
    for (int64_t which = 0; which < count; which++) {
        PL_SCRATCH_SCOPE;
        place(placing, elements, which);
        for (uint32_t i = shape.len; i-- > 0;) {
            if (++indices[i] < shape.data[i])
                break;
            indices[i] = 0;
        }
    }
}

static void place_sparse(Placing *placing, PlInts shape, PlAttr *sparse)
{
    PlAttr *indices = sparse->items.data[0], *values = sparse->items.data[1];
    /* Of two values for one element, the first counts. */
    for (int64_t which = pl_shape_count(values->type->shape); which-- > 0;) {
        PL_SCRATCH_SCOPE;
        PL_EACH (i, shape)
            placing->inputs.data[i] = pl_wide_to_int(pl_dense_bits(indices, which * shape.len + i));
        place(placing, values->text, which);
    }
}

/* `value` as the `count` elements that lie in memory. NULL after failing the conversion. */
static PlAttr *placed_value(PlConverter *cv, PlType *type, PlAttr *value, int64_t count)
{
    PlType *flat = pl_tensor_type(PL_INTS(count), type->element, NULL);
    if (pl_attr_is(value, PL_ATTR_DENSE) && pl_dense_is_splat(value))
        return pl_dense_attr(flat, value->text);

    Placing placing = {pl_memref_storage_map(type), PL_ZEROS(PlInts, type->shape.len),
                       pl_dense_element_bytes(type->element)};
    PL_EXTEND(placing.inputs, type->shape);
    int64_t size = pl_size_mul(count, (int64_t)placing.element_bytes);
    int64_t logical = pl_size_mul(pl_shape_count(type->shape), (int64_t)placing.element_bytes);
    if (size < 0 || size > MAX_PLACED_BYTES) {
        pl_convert_fail(cv, "is too large to lay its initial value out");
        return NULL;
    }
    PlStr elements = value->text;
    if (value->kind == PL_ATTR_DENSE_RESOURCE) {
        const PlResource *blob = pl_module_resource(cv->module, value->text);
        if (!blob || (int64_t)blob->value.len != logical) {
            pl_convert_fail(cv, "needs a resource with a value for each element");
            return NULL;
        }
        elements = blob->value;
    }
    placing.bytes = pl_alloc((size_t)size + 1, 1);
    if (value->kind == PL_ATTR_SPARSE)
        place_sparse(&placing, type->shape, value);
    else
        place_dense(&placing, type->shape, elements);
    PlAttr *dense = pl_dense_attr(flat, pl_str_of(placing.bytes, (size_t)size));
    free(placing.bytes);
    if (!placing.is_undefined)
        return dense;
    pl_convert_fail(cv, "has a layout that is undefined for some of its elements");
    return NULL;
}

/* How many elements a global takes; PL_DYNAMIC after failing the conversion. */
static int64_t stored_count(PlConverter *cv, PlType *type)
{
    if (pl_memref_num_symbols(type)) {
        pl_convert_fail(cv, "has a layout with symbols, to which nothing gives values");
        return PL_DYNAMIC;
    }
    PlAttr *storage = pl_llvm_storage_map(cv, type);
    int64_t count = storage ? pl_storage_count(storage, type->shape) : PL_DYNAMIC;
    if (storage && count == PL_DYNAMIC)
        pl_convert_fail(cv, "has more elements than an index can count, or divides by zero");
    return count;
}

static void initialize_with_zeros(PlConverter *cv, PlOp *global, PlType *type)
{
    PlBuilder builder =
        pl_builder_at_end(pl_region_add_block(pl_op_region(global, 0), (PlTypes){0}, global->loc));
    PL_BUILD(&builder, PL_LLVM_RETURN, .operands = PL_VALUES(pl_build_llvm_zero(&builder, type)));
}

static bool lower_global(PlConverter *cv, PlOp *op)
{
    PlType *type = pl_op_attr(op, "type")->type;
    PlAttr *initial = pl_op_attr(op, "initial_value"),
           *visibility = pl_op_attr(op, "sym_visibility");
    if (!pl_convert_type(cv, type) || pl_attr_is(initial, PL_ATTR_DENSE_STRINGS))
        return pl_convert_decline(cv, "LLVM has no type for its elements or its memory space");
    int64_t count = stored_count(cv, type);
    if (count == PL_DYNAMIC)
        return false;

    PlAttr *value = pl_attr_is(initial, PL_ATTR_UNIT) || !count ? NULL : initial;
    PlInts shape = type->shape;
    if (type->layout || pl_attr_is(value, PL_ATTR_SPARSE) ||
        (value && !shape.len && !pl_attr_splat_value(value))) {
        shape = (PlInts){0};
        PL_PUSH(shape, count);
        if (value && !(value = placed_value(cv, type, value, count)))
            return false;
    } else if (value && !shape.len) {
        value = pl_attr_splat_value(value);
    }
    PlType *array = pl_convert_type(cv, type->element);
    for (uint32_t i = shape.len; i-- > 0;)
        array = pl_llvm_array_type(array, shape.data[i]);

    bool is_private = initial && visibility && !pl_str_is(visibility->text, "public");
    PlOp *global = pl_build_llvm_global(cv->builder, pl_op_attr(op, "sym_name")->text, array,
                                        is_private ? PL_LINKAGE_PRIVATE : PL_LINKAGE_EXTERNAL,
                                        pl_op_attr(op, "constant"), value);
    pl_op_set_attr(global, "alignment", pl_op_attr(op, "alignment"));
    pl_op_set_attr(global, "addr_space",
                   pl_i32_attr(cv->ctx, pl_llvm_memref_pointer_type(cv, type)->width));
    if (initial && !value)
        initialize_with_zeros(cv, global, array);
    return true;
}

static bool lower_get_global(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlType *type = pl_op_result_type(op, 0), *pointer = pl_llvm_memref_pointer_type(cv, type);
    if (type->layout && stored_count(cv, type) == PL_DYNAMIC)
        return false;
    PlDescriptor fields = {0};
    fields.allocated =
        pl_build_cast(cv->builder, PL_LLVM_INTTOPTR, pl_llvm_index(cv, NOT_ALLOCATED), pointer);
    fields.aligned = pl_build_llvm_addressof(cv->builder, pl_symbol_attr_name(pl_op_props(op)[0]),
                                             pointer->width);
    PL_EACH (i, type->shape)
        PL_PUSH(fields.sizes, pl_llvm_index(cv, type->shape.data[i]));
    pl_memref_lay_out(cv, type, &fields, PL_ZEROS(PlValues, type->shape.len));
    return pl_convert_replace_with(cv, pl_descriptor_build(cv, type, &fields));
}

static const PlConvertPattern patterns[] = {
    {PL_MEMREF_GLOBAL, .expand = lower_global},
    {PL_MEMREF_GET_GLOBAL, .rewrite = lower_get_global},
};

const PlConvertSet pl_memref_global_patterns = {PL_PATTERNS(patterns)};
