/* Builders of the llvm ops that many lowerings need. */
#include "convert/llvm/lowering.h"
#include "dialect/llvm/llvm.h"
#include "support/hash.h"

#include <inttypes.h>

PlValue *pl_llvm_constant(PlConverter *cv, PlAttr *value, PlType *type)
{
    /* One spelling for each number, so that all its users share it. */
    if (value->kind == PL_ATTR_INT && value->type->kind == PL_TYPE_INDEX)
        value = pl_int_attr(type, value->value);
    return pl_convert_constant(cv, PL_LLVM_MLIR_CONSTANT, value, type);
}

PlValue *pl_llvm_int(PlConverter *cv, PlType *type, int64_t value)
{
    return pl_llvm_constant(cv, pl_splat_attr(type, pl_int_attr(pl_type_scalar(type), value)),
                            type);
}

PlValue *pl_llvm_index(PlConverter *cv, int64_t value)
{
    return pl_llvm_int(cv, pl_llvm_index_type(cv), value);
}

PlValue *pl_llvm_poison(PlConverter *cv, PlType *type)
{
    return pl_convert_constant(cv, PL_LLVM_MLIR_POISON, NULL, type);
}

PlValue *pl_llvm_zero(PlConverter *cv, PlType *type)
{
    return pl_convert_constant(cv, PL_LLVM_MLIR_ZERO, NULL, type);
}

/* Integers */

static PlValue *add_or_mul(PlConverter *cv, PlOpKind kind, PlValue *lhs, PlValue *rhs,
                           unsigned flags)
{
    int64_t left = 0, right = 0, identity = kind == PL_LLVM_MUL;
    bool knows_left = pl_value_int(lhs, &left), knows_right = pl_value_int(rhs, &right);
    if (knows_left && knows_right && lhs->type->width <= 64) {
        uint64_t a = (uint64_t)left, b = (uint64_t)right;
        return pl_llvm_int(cv, lhs->type, (int64_t)(kind == PL_LLVM_MUL ? a * b : a + b));
    }
    if (knows_left && (left == identity || left == 0))
        return left == identity ? rhs : lhs;
    if (knows_right && (right == identity || right == 0))
        return right == identity ? lhs : rhs;
    return PL_BUILD_VALUE(cv->builder, kind, .operands = PL_VALUES(lhs, rhs),
                          .results = PL_TYPES(lhs->type),
                          .props = PL_ATTRS(pl_enum_value_attr(cv->ctx, &pl_llvm_overflow, flags)));
}

PlValue *pl_llvm_add(PlConverter *cv, PlValue *lhs, PlValue *rhs)
{
    return add_or_mul(cv, PL_LLVM_ADD, lhs, rhs, 0);
}

PlValue *pl_llvm_mul(PlConverter *cv, PlValue *lhs, PlValue *rhs)
{
    return add_or_mul(cv, PL_LLVM_MUL, lhs, rhs, 0);
}

PlValue *pl_llvm_add_product(PlConverter *cv, PlValue *sum, PlValue *lhs, PlValue *rhs,
                             unsigned flags)
{
    return add_or_mul(cv, PL_LLVM_ADD, sum, add_or_mul(cv, PL_LLVM_MUL, lhs, rhs, flags), flags);
}

PlValue *pl_llvm_resize(PlConverter *cv, PlValue *value, PlType *type, bool is_signed)
{
    uint32_t from = pl_type_scalar(value->type)->width, to = pl_type_scalar(type)->width;
    if (from == to)
        return value;
    int64_t known;
    if (pl_value_int(value, &known) && (is_signed || known >= 0))
        return pl_llvm_int(cv, type, known);
    PlOpKind kind = to < from ? PL_LLVM_TRUNC : is_signed ? PL_LLVM_SEXT : PL_LLVM_ZEXT;
    return PL_BUILD_VALUE(cv->builder, kind, .operands = PL_VALUES(value),
                          .results = PL_TYPES(type));
}

/* Aggregates */

/* The arrays that are worth a list of members: the rows of a large vector. */
enum { MIN_LISTED = 64, MAX_LISTED = 1 << 20 };

/* What a chain of insertions has put in the innermost arrays of `base`. */
typedef struct Members {
    PlValue *base;
    PlValue *at[];
} Members;

/* The row-major index of an innermost member of nested arrays, and their number; or else -1. */
static int64_t member_index(PlType *type, PlInts position, int64_t *count)
{
    int64_t index = 0;
    *count = 1;
    PL_EACH (i, position) {
        if (type->def != &pl_llvm_array_def || type->shape.data[0] > MAX_LISTED / PL_MAX(*count, 1))
            return -1;
        index = index * type->shape.data[0] + position.data[i];
        *count *= type->shape.data[0];
        type = type->element;
    }
    return pl_llvm_is_aggregate(type) ? -1 : index;
}

/* A later value in the chain takes the list over, so that each insertion is visited once. */
static const Members *list_members(PlConverter *cv, PlValue *array, int64_t count)
{
    size_t bytes = sizeof(Members) + count * sizeof(PlValue *);
    PlMap *memo = pl_convert_memo(cv);
    PlOps inserts = {0};
    PlValue *earlier = array;
    while (!pl_map_get(memo, earlier)) {
        PlOp *insert = pl_value_def_if(earlier, PL_LLVM_INSERTVALUE);
        if (!insert || member_index(array->type, pl_op_props(insert)[0]->ints, &count) < 0)
            break;
        PL_PUSH(inserts, insert);
        earlier = pl_op_operand(insert, 0);
    }
    Members *members = pl_map_get(memo, earlier);
    if (!members) {
        members = pl_convert_alloc(cv, bytes);
        members->base = earlier;
    }
    while (inserts.len) {
        const PlOp *insert = inserts.data[--inserts.len];
        members->at[member_index(array->type, pl_op_props(insert)[0]->ints, &count)] =
            pl_op_operand(insert, 1);
    }
    pl_map_set(memo, earlier, NULL);
    pl_map_set(memo, array, members);
    return members;
}

PlValue *pl_llvm_extract(PlConverter *cv, PlValue *aggregate, PlInts position)
{
    int64_t count, index = member_index(aggregate->type, position, &count);
    if (index >= 0 && count >= MIN_LISTED && pl_value_def_if(aggregate, PL_LLVM_INSERTVALUE)) {
        const Members *members = list_members(cv, aggregate, count);
        if (members->at[index])
            return members->at[index];
        aggregate = members->base;
    }
    return pl_build_llvm_extractvalue(cv->builder, aggregate, position);
}

PlValue *pl_llvm_insert(PlConverter *cv, PlValue *aggregate, PlValue *member, PlInts position)
{
    return pl_build_llvm_insertvalue(cv->builder, aggregate, member, position);
}

PlValue *pl_llvm_pack(PlConverter *cv, PlType *type, PlValues members)
{
    PlValue *packed = pl_llvm_poison(cv, type);
    PL_EACH (i, members)
        packed = pl_llvm_insert(cv, packed, members.data[i], PL_INTS(i));
    return packed;
}

/* Memory */

PlValue *pl_llvm_advance(PlConverter *cv, PlValue *pointer, PlType *element, PlValue *count)
{
    if (pl_value_is_int(count, 0))
        return pointer;
    return pl_build_llvm_element_ptr(cv->builder, element, pointer, count, 0);
}

PlValue *pl_llvm_size_of(PlConverter *cv, PlType *element)
{
    bool is_number = element->kind == PL_TYPE_INT || element->kind == PL_TYPE_FLOAT;
    uint32_t width = element->width;
    if (is_number && width <= 64 && (width & (width - 1)) == 0)
        return pl_llvm_index(cv, (width + 7) / 8);

    /* The target decides the padding of the rest. */
    PlValue *null = pl_llvm_zero(cv, pl_llvm_ptr_type(cv->ctx, 0));
    PlValue *second = pl_llvm_advance(cv, null, element, pl_llvm_index(cv, 1));
    return pl_build_cast(cv->builder, PL_LLVM_PTRTOINT, second, pl_llvm_index_type(cv));
}

PlValue *pl_llvm_alloca(PlConverter *cv, PlType *element, PlValue *count)
{
    return pl_build_llvm_alloca(cv->builder, element, count, 0);
}

PlValue *pl_llvm_load(PlConverter *cv, PlType *type, PlValue *pointer)
{
    return pl_build_llvm_load(cv->builder, type, pointer, 0);
}

void pl_llvm_store(PlConverter *cv, PlValue *value, PlValue *pointer)
{
    pl_build_llvm_store(cv->builder, value, pointer, 0);
}

void pl_llvm_memcpy(PlConverter *cv, PlValue *to, PlValue *from, PlValue *bytes)
{
    pl_build_llvm_memcpy(cv->builder, to, from, bytes);
}

void pl_llvm_copy_attrs(PlOp *to, const PlOp *from)
{
    if (!from->attrs)
        return;
    to->attrs = from->attrs;
    PL_EACH (i, from->attrs->keys) {
        PlStr name = from->attrs->keys.data[i]->text;
        const PlField *field = pl_info_field(to->info, PL_FIELD_PROPERTY, name);
        if (!field)
            continue;
        PlAttr *value = from->attrs->items.data[i];
        to->attrs = pl_dict_with(pl_op_context(to), to->attrs, name, NULL);
        PlAttr **slot = &pl_op_props(to)[field->index];
        if ((!*slot || *slot == field->default_value) && pl_field_accepts_attr(field, value))
            *slot = value;
    }
}

/* The runtime */

PlValue *pl_llvm_call_runtime(PlConverter *cv, const char *name, PlType *result, PlValues args)
{
    PlType *type = pl_llvm_func_type(cv->ctx, result, pl_value_types(args), false);
    const PlOp *known = pl_convert_symbol(cv, pl_symbol_attr(cv->ctx, pl_str(name)));
    PlOp *call;
    if (pl_op_is(known, PL_LLVM_FUNC) && pl_op_function_type(known) != type) {
        /* Others declare C's functions loosely, such as puts with no result. */
        PlValue *address = pl_build_llvm_addressof(cv->builder, pl_str(name), 0);
        call = pl_build_llvm_call_indirect(cv->builder, address, result, args);
    } else {
        PlBuilder *declarer = pl_convert_declare(cv, pl_str(name));
        if (declarer)
            pl_build_llvm_func(declarer, pl_str(name), type, PL_LINKAGE_EXTERNAL);
        call = pl_build_llvm_call(cv->builder, pl_str(name), result, args);
    }
    return result ? pl_op_result(call, 0) : NULL;
}

PlValue *pl_llvm_string(PlConverter *cv, PlStr text)
{
    /* A name that follows from the text needs no agreement between threads. */
    PlStr name =
        pl_str(pl_scratch_format("str.%016" PRIx64, pl_hash_bytes(0, text.data, text.len)));
    PlBuilder *declarer = pl_convert_declare(cv, name);
    if (declarer) {
        PlStr bytes = pl_str_of(pl_scratch_cstr(text), text.len + 1);
        PlType *type = pl_llvm_array_type(pl_int_type(cv->ctx, 8), (int64_t)bytes.len);
        pl_build_llvm_global(declarer, name, type, PL_LINKAGE_PRIVATE, true,
                             pl_string_attr(cv->ctx, bytes));
    }
    return pl_build_llvm_addressof(cv->builder, name, 0);
}

PlValue *pl_llvm_malloc(PlConverter *cv, PlValue *bytes)
{
    const char *name = pl_llvm_options(cv)->generic_alloc ? "_mlir_memref_to_llvm_alloc" : "malloc";
    return pl_llvm_call_runtime(cv, name, pl_llvm_ptr_type(cv->ctx, 0), PL_VALUES(bytes));
}

void pl_llvm_free(PlConverter *cv, PlValue *pointer)
{
    const char *name = pl_llvm_options(cv)->generic_alloc ? "_mlir_memref_to_llvm_free" : "free";
    pl_llvm_call_runtime(cv, name, NULL, PL_VALUES(pointer));
}
