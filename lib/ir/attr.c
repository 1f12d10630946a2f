/* Creating and querying builtin attributes. */
#include "ir/context.h"

#include <stdlib.h>

#define GET_ATTR(ctx, ...) pl_attr_get(ctx, &(struct PlAttrStorage){.kind = __VA_ARGS__})

PlAttr *pl_unit_attr(PlContext *ctx)
{
    return GET_ATTR(ctx, PL_ATTR_UNIT);
}

PlAttr *pl_bits_attr(PlType *type, PlWide bits)
{
    if (type->kind == PL_TYPE_FLOAT)
        return GET_ATTR(type->ctx, PL_ATTR_FLOAT, .type = type, .bits = bits);
    int64_t value =
        type->signedness == PL_UNSIGNED ? (int64_t)pl_wide_to_uint(bits) : pl_wide_to_int(bits);
    return GET_ATTR(type->ctx, PL_ATTR_INT, .type = type, .bits = bits, .value = value);
}

PlAttr *pl_int_attr(PlType *type, int64_t value)
{
    return pl_bits_attr(type, pl_wide_from_int(type->width, value));
}

PlAttr *pl_bool_attr(PlContext *ctx, bool value)
{
    return pl_int_attr(pl_int_type(ctx, 1), value);
}

PlAttr *pl_index_attr(PlContext *ctx, int64_t value)
{
    return pl_int_attr(pl_index_type(ctx), value);
}

PlAttr *pl_i32_attr(PlContext *ctx, int64_t value)
{
    return pl_int_attr(pl_int_type(ctx, 32), value);
}

PlAttr *pl_i64_attr(PlContext *ctx, int64_t value)
{
    return pl_int_attr(pl_int_type(ctx, 64), value);
}

PlAttr *pl_float_attr(PlType *type, double value)
{
    return pl_bits_attr(type, pl_float_from_double(type->float_kind, value));
}

double pl_attr_double(PlAttr *number)
{
    if (number->kind == PL_ATTR_INT)
        return (double)number->value;
    return pl_float_to_double(number->type->float_kind, number->bits);
}

PlAttr *pl_string_attr(PlContext *ctx, PlStr text)
{
    return GET_ATTR(ctx, PL_ATTR_STRING, .text = text);
}

PlAttr *pl_type_attr(PlType *type)
{
    return GET_ATTR(type->ctx, PL_ATTR_TYPE, .type = type);
}

PlAttr *pl_array_attr(PlContext *ctx, PlAttrs items)
{
    return GET_ATTR(ctx, PL_ATTR_ARRAY, .items = items);
}

PlAttr *pl_symbol_attr(PlContext *ctx, PlStr name)
{
    PlAttr *root = pl_string_attr(ctx, name);
    return GET_ATTR(ctx, PL_ATTR_SYMBOL, .items = PL_ATTRS(root));
}

PlAttr *pl_dense_array_attr(PlType *element, PlInts values)
{
    return GET_ATTR(element->ctx, PL_ATTR_DENSE_ARRAY, .type = element, .ints = values);
}

PlAttr *pl_i64_array_attr(PlContext *ctx, PlInts values)
{
    return pl_dense_array_attr(pl_int_type(ctx, 64), values);
}

PlAttr *pl_strided_attr(PlContext *ctx, PlInts strides, int64_t offset)
{
    return GET_ATTR(ctx, PL_ATTR_STRIDED, .ints = strides, .value = offset);
}

PlAttr *pl_enum_attr(PlContext *ctx, const PlEnumDef *def, int64_t value)
{
    return GET_ATTR(ctx, PL_ATTR_ENUM, .enum_def = def, .value = value);
}

PlAttr *pl_distinct_attr(PlAttr *referenced)
{
    int64_t identity = __atomic_fetch_add(&referenced->ctx->distinct_attrs, 1, __ATOMIC_RELAXED);
    return GET_ATTR(referenced->ctx, PL_ATTR_DISTINCT, .value = identity,
                    .items = PL_ATTRS(referenced));
}

typedef struct DictEntry {
    PlAttr *key, *item;
    uint32_t position;
} DictEntry;

static int compare_entries(const void *left, const void *right)
{
    const DictEntry *a = left, *b = right;
    return pl_str_compare(a->key->text, b->key->text) ?: (a->position < b->position ? -1 : 1);
}

PlAttr *pl_dict_attr(PlContext *ctx, PlAttrs keys, PlAttrs items)
{
    PL_SCRATCH_SCOPE;
    DictEntry *entries = PL_SCRATCH(DictEntry, keys.len);
    PL_EACH (i, keys)
        entries[i] = (DictEntry){keys.data[i], items.data[i], i};
    qsort(entries, keys.len, sizeof *entries, compare_entries);
    struct PlAttrStorage dict = {.kind = PL_ATTR_DICT};
    PL_EACH (i, keys) {
        if (i + 1 < keys.len && entries[i].key == entries[i + 1].key)
            continue;
        PL_PUSH(dict.keys, entries[i].key);
        PL_PUSH(dict.items, entries[i].item);
    }
    return pl_attr_get(ctx, &dict);
}

/* NULL if `key` is absent. Most keys differ in their first byte, which saves comparing them. */
static PlAttr *const *find_item(PlAttr *dict, PlStr key)
{
    for (uint32_t low = 0, high = dict ? dict->keys.len : 0; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        PlStr other = dict->keys.data[middle]->text;
        int order = key.len && other.len ? (uint8_t)key.data[0] - (uint8_t)other.data[0] : 0;
        order = order ?: pl_str_compare(key, other);
        if (order == 0)
            return &dict->items.data[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

PlAttr *pl_dict_find(PlAttr *dict, PlStr key)
{
    PlAttr *const *item = find_item(dict, key);
    return item ? *item : NULL;
}

PlAttr *pl_dict_with(PlContext *ctx, PlAttr *dict, PlStr key, PlAttr *item)
{
    PL_SCRATCH_SCOPE;
    PlAttr *const *old = item ? find_item(dict, key) : NULL;
    if (old) {
        struct PlAttrStorage fields = {.kind = PL_ATTR_DICT, .keys = dict->keys};
        PL_EXTEND(fields.items, dict->items);
        fields.items.data[old - dict->items.data] = item;
        return pl_attr_get(ctx, &fields);
    }
    PlAttrs keys = {0}, items = {0};
    for (uint32_t i = 0; dict && i < dict->keys.len; i++) {
        if (pl_str_eq(dict->keys.data[i]->text, key))
            continue;
        PL_PUSH(keys, dict->keys.data[i]);
        PL_PUSH(items, dict->items.data[i]);
    }
    if (item) {
        PL_PUSH(keys, pl_string_attr(ctx, key));
        PL_PUSH(items, item);
    }
    return keys.len ? pl_dict_attr(ctx, keys, items) : NULL;
}

/* The type of the numbers in an element. */
static PlType *number_type(PlType *element)
{
    return element->kind == PL_TYPE_COMPLEX ? element->element : element;
}

size_t pl_dense_element_bytes(PlType *element)
{
    size_t bytes = PL_MAX(((size_t)number_type(element)->width + 7) / 8, 1);
    return element->kind == PL_TYPE_COMPLEX ? 2 * bytes : bytes;
}

PlAttr *pl_dense_attr(PlType *type, PlStr bytes)
{
    size_t size = pl_dense_element_bytes(type->element);
    if (bytes.len > size && memcmp(bytes.data, bytes.data + size, bytes.len - size) == 0)
        bytes.len = size;
    return GET_ATTR(type->ctx, PL_ATTR_DENSE, .type = type, .text = bytes);
}

PlAttr *pl_dense_attr_of(PlType *type, PlAttrs elements)
{
    PL_SCRATCH_SCOPE;
    size_t size = pl_dense_element_bytes(number_type(type->element));
    char *bytes = pl_scratch_alloc(elements.len, size);
    PL_EACH (i, elements)
        pl_wide_to_bytes(elements.data[i]->bits, bytes + i * size);
    return pl_dense_attr(type, pl_str_of(bytes, elements.len * size));
}

bool pl_dense_is_splat(PlAttr *dense)
{
    return dense->text.len == pl_dense_element_bytes(dense->type->element);
}

PlWide pl_dense_bits(PlAttr *dense, int64_t position)
{
    PlType *element = dense->type->element, *number = number_type(element);
    if (pl_dense_is_splat(dense))
        position = element == number ? 0 : position % 2;
    size_t offset = (size_t)position * pl_dense_element_bytes(number);
    return pl_wide_from_bytes(number->width, dense->text.data + offset);
}

PlAttr *pl_dense_element(PlAttr *dense, int64_t position)
{
    return pl_bits_attr(number_type(dense->type->element), pl_dense_bits(dense, position));
}

PlAttr *pl_splat_attr(PlType *type, PlAttr *scalar)
{
    return pl_type_is_shaped(type) ? pl_dense_attr_of(type, PL_ATTRS(scalar)) : scalar;
}

PlAttr *pl_attr_splat_value(PlAttr *attr)
{
    if (pl_attr_is_number(attr))
        return attr;
    bool repeats_number = pl_attr_is(attr, PL_ATTR_DENSE) && pl_dense_is_splat(attr) &&
                          attr->type->element->kind != PL_TYPE_COMPLEX;
    return repeats_number ? pl_dense_element(attr, 0) : NULL;
}

PlAttr *pl_zero_attr(PlType *type)
{
    PlType *scalar = pl_type_scalar(type);
    if (!pl_type_is_int_or_index(scalar) && scalar->kind != PL_TYPE_FLOAT)
        return NULL;
    if (scalar != type && (pl_type_is_memref(type) || !pl_type_has_static_shape(type)))
        return NULL;
    return pl_splat_attr(type, pl_bits_attr(scalar, pl_wide_from_uint(scalar->width, 0)));
}
