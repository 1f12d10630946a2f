/** Attributes: the constant data on ops. Read their fields directly. */
#pragma once

#include "plumb/type.h"

PL_BEGIN_API

/** Each kind's comment names the fields that it uses. The others are zero. */
typedef enum PlAttrKind {
    PL_ATTR_UNIT,
    /** type, bits. `true` and `false` have type i1. */
    PL_ATTR_INT,
    /** type, bits. */
    PL_ATTR_FLOAT,
    /** text; type if one was given. */
    PL_ATTR_STRING,
    /** type. */
    PL_ATTR_TYPE,
    /** items. */
    PL_ATTR_ARRAY,
    /** keys, which are strings in byte order; items. */
    PL_ATTR_DICT,
    /** items: the strings of `@a::@b`, outermost first. */
    PL_ATTR_SYMBOL,
    /** `array<i32: 1, 2>`. type of the element, at most 64 bits; ints, sign-extended except for i1
     * and unsigned types, or the bit patterns of floats. */
    PL_ATTR_DENSE_ARRAY,
    /** type; text: elements in row-major order, pl_dense_element_bytes() each, least significant
     * byte first. It holds one element exactly when all are equal. */
    PL_ATTR_DENSE,
    /** type; items: strings, one if all are equal. */
    PL_ATTR_DENSE_STRINGS,
    /** type; text: the key. The bytes are in the module: see pl_module_resource(). */
    PL_ATTR_DENSE_RESOURCE,
    /** type; items: the dense indices and the dense values. */
    PL_ATTR_SPARSE,
    /** ints: the strides; value: the offset. */
    PL_ATTR_STRIDED,
    /** num_dims, num_symbols, exprs. */
    PL_ATTR_AFFINE_MAP,
    /** num_dims, num_symbols, exprs; ints: 1 where an expression is `== 0`, 0 where `>= 0`. */
    PL_ATTR_INTEGER_SET,
    /** value: an identity from pl_distinct_attr(); items: the attribute referred to. */
    PL_ATTR_DISTINCT,
    PL_ATTR_LOC_UNKNOWN,
    /** text: the file; ints: line and column, then the end's line and column for a range. */
    PL_ATTR_LOC_FILE,
    /** text; items: the child location. */
    PL_ATTR_LOC_NAME,
    /** items: callee and caller. */
    PL_ATTR_LOC_CALL_SITE,
    /** items: the locations; keys: the metadata attribute, if any. */
    PL_ATTR_LOC_FUSED,
    /** `#arith.fastmath<fast>`. enum_def, value. */
    PL_ATTR_ENUM,
    /** Of a registered dialect, whose `def` says which other fields it uses. */
    PL_ATTR_DIALECT,
    /** Of an unknown dialect: dialect, text as in an opaque type; type if one was given. */
    PL_ATTR_OPAQUE,
} PlAttrKind;

struct PlAttrStorage {
    PlContext *ctx;
    /** Dense within the context, for side tables. It depends on thread timing: never sort by it. */
    uint32_t id;
    PlAttrKind kind;
    PlType *type;
    PlWide bits;
    /** For an integer, its low 64 bits: sign-extended, unless the type is unsigned. So `true`
     * is -1. */
    int64_t value;
    /** Followed by a NUL. */
    PlStr text;
    PlStr dialect;
    PlAttrs keys, items;
    PlInts ints;
    PlExprs exprs;
    uint32_t num_dims, num_symbols;
    const struct PlEnumDef *enum_def;
    const struct PlParamDef *def;
};

/** Interns a copy of `fields`, whose `ctx` and `id` do not matter. */
PlAttr *pl_attr_get(PlContext *ctx, const struct PlAttrStorage *fields);

PlAttr *pl_unit_attr(PlContext *ctx);
PlAttr *pl_bool_attr(PlContext *ctx, bool value);
/** `value`, sign-extended or truncated to the integer or index `type`. */
PlAttr *pl_int_attr(PlType *type, int64_t value);
PlAttr *pl_index_attr(PlContext *ctx, int64_t value);
PlAttr *pl_i32_attr(PlContext *ctx, int64_t value);
PlAttr *pl_i64_attr(PlContext *ctx, int64_t value);
PlAttr *pl_float_attr(PlType *type, double value);
/** An integer or a float, by `type`, from bits of that type's width. */
PlAttr *pl_bits_attr(PlType *type, PlWide bits);
PlAttr *pl_string_attr(PlContext *ctx, PlStr text);
PlAttr *pl_type_attr(PlType *type);
PlAttr *pl_array_attr(PlContext *ctx, PlAttrs items);
/** `@name`. */
PlAttr *pl_symbol_attr(PlContext *ctx, PlStr name);
PlAttr *pl_dense_array_attr(PlType *element, PlInts values);
/** `array<i64: ...>`. */
PlAttr *pl_i64_array_attr(PlContext *ctx, PlInts values);
PlAttr *pl_strided_attr(PlContext *ctx, PlInts strides, int64_t offset);
PlAttr *pl_enum_attr(PlContext *ctx, const struct PlEnumDef *def, int64_t value);
/** An attribute that equals no other. */
PlAttr *pl_distinct_attr(PlAttr *referenced);

static inline bool pl_attr_is(PlAttr *attr, PlAttrKind kind)
{
    return attr && attr->kind == kind;
}

/** One integer or float. Accepts NULL. */
static inline bool pl_attr_is_number(PlAttr *attr)
{
    return pl_attr_is(attr, PL_ATTR_INT) || pl_attr_is(attr, PL_ATTR_FLOAT);
}

static inline bool pl_attr_is_location(PlAttr *attr)
{
    return attr->kind >= PL_ATTR_LOC_UNKNOWN && attr->kind <= PL_ATTR_LOC_FUSED;
}

/** The innermost name of a symbol reference. */
static inline PlStr pl_symbol_attr_name(PlAttr *symbol)
{
    return symbol->items.data[symbol->items.len - 1]->text;
}

double pl_attr_double(PlAttr *number);

/* Dictionaries. Wherever one is read, NULL stands for the empty one. */

/** `keys` are strings in any order. Of equal keys, the last counts. */
PlAttr *pl_dict_attr(PlContext *ctx, PlAttrs keys, PlAttrs items);
PlAttr *pl_dict_find(PlAttr *dict, PlStr key);
/** `dict` with `key` set, or removed if `item` is NULL. Returns NULL for an empty result. */
PlAttr *pl_dict_with(PlContext *ctx, PlAttr *dict, PlStr key, PlAttr *item);

/* Dense elements, of integers, floats, or complex numbers of these. */

/** Whole bytes per number, so one for i1; a complex element is two numbers. */
size_t pl_dense_element_bytes(PlType *element);
/** `bytes` holds every element of the statically shaped `type`, or one to repeat. */
PlAttr *pl_dense_attr(PlType *type, PlStr bytes);
/** The same from integer or float attributes. */
PlAttr *pl_dense_attr_of(PlType *type, PlAttrs elements);
bool pl_dense_is_splat(PlAttr *dense);
/** The number at a row-major position. Parts of complex elements count separately. */
PlWide pl_dense_bits(PlAttr *dense, int64_t position);
/** The same as an integer or float attribute. */
PlAttr *pl_dense_element(PlAttr *dense, int64_t position);
/** `scalar` repeated over a vector or tensor `type`; for any other type, `scalar`. */
PlAttr *pl_splat_attr(PlType *type, PlAttr *scalar);
/** An integer or float itself, or the one that a splat repeats; otherwise NULL. Accepts NULL. */
PlAttr *pl_attr_splat_value(PlAttr *attr);
/** Zero, or a splat of it; NULL if `type` holds no numbers. */
PlAttr *pl_zero_attr(PlType *type);

PL_END_API
