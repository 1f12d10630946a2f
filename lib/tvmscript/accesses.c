/* Loads and stores of scalars and vectors, and the addresses of elements. */
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "tvmscript/translate.h"

Term pl_tvm_element(Translator *t, Term buffer, Terms indices)
{
    Terms shape = buffer.buffer->shape;
    if (indices.len != shape.len)
        FAIL(t, "this buffer has %u dimensions, not %u", shape.len, indices.len);
    PL_EACH (i, indices) {
        Term *parts = indices.data[i].items.data;
        if (indices.data[i].kind != TERM_SLICE)
            continue;
        parts[0] = parts[0].kind == TERM_NONE ? int_term(0) : parts[0];
        parts[1] = parts[1].kind == TERM_NONE ? shape.data[i] : parts[1];
    }
    return (Term){TERM_ELEMENT, .buffer = buffer.buffer, .items = indices};
}

/* Slices */

typedef PL_LIST(struct Addend {
    PlValue *value;
    Integer factor;
}) Addends;

/* Adds `factor` times `value` to a sum, whose constant has no value. */
static void add_to_sum(Addends *sum, PlValue *value, Integer factor, int depth)
{
    const PlOp *op = depth < 8 ? pl_value_def(value) : NULL;
    int64_t n;
    if (pl_value_int(value, &n)) {
        sum->data[0].factor += factor * n;
    } else if (pl_op_is(op, PL_ARITH_ADDI) || pl_op_is(op, PL_ARITH_SUBI)) {
        add_to_sum(sum, pl_op_operand(op, 0), factor, depth + 1);
        add_to_sum(sum, pl_op_operand(op, 1), op->kind == PL_ARITH_ADDI ? factor : -factor,
                   depth + 1);
    } else if (pl_op_is(op, PL_ARITH_MULI) && pl_value_int(pl_op_operand(op, 1), &n) &&
               factor * n == (int32_t)(factor * n)) {
        add_to_sum(sum, pl_op_operand(op, 0), factor * n, depth + 1);
    } else {
        PL_PUSH(*sum, (struct Addend){value, factor});
    }
}

/* Whether two values come from the same expression, written twice. */
static bool are_alike(const PlValue *a, const PlValue *b, int *budget)
{
    const PlOp *x = pl_value_def(a), *y = pl_value_def(b);
    if (a == b || !x || !y || --*budget < 0 || x->num_regions || !pl_ops_have_same_form(x, y) ||
        (pl_op_effects(x) & ~(uint32_t)PL_READS))
        return a == b;
    for (uint32_t i = 0; i < x->num_operands; i++)
        if (!are_alike(pl_op_operand(x, i), pl_op_operand(y, i), budget))
            return false;
    return true;
}

Term pl_tvm_slice_length(Translator *t, Term slice)
{
    Term start = slice.items.data[0], stop = slice.items.data[1];
    PlType *dtype = pl_tvm_promote(t, start, stop);
    if (dtype->kind != PL_TYPE_INT)
        FAIL(t, "a slice needs integers, not %s", pl_tvm_dtype_name(dtype));
    Addends sum = PL_ZEROS(Addends, 1);
    add_to_sum(&sum, pl_tvm_cast(t, stop, dtype), 1, 0);
    add_to_sum(&sum, pl_tvm_cast(t, start, dtype), -1, 0);
    for (uint32_t i = 1; i < sum.len; i++) {
        for (uint32_t j = i + 1; j < sum.len; j++) {
            if (are_alike(sum.data[i].value, sum.data[j].value, &(int){200})) {
                sum.data[i].factor += sum.data[j].factor;
                sum.data[j].factor = 0;
            }
        }
        if (sum.data[i].factor)
            return pl_tvm_binary(t, OP_SUBTRACT, stop, start);
    }
    return int_term(sum.data[0].factor);
}

Term pl_tvm_ramp(Translator *t, Term base, Term stride, Term lanes)
{
    PlType *scalar = pl_tvm_promote(t, base, stride);
    int64_t count;
    if (scalar->kind != PL_TYPE_INT || !pl_tvm_is_constant(lanes, &count))
        FAIL(t, "a ramp needs scalar integers and a constant number of lanes");
    PlType *dtype = pl_tvm_with_lanes(t, scalar, count);
    PlValue *first = pl_tvm_cast(t, base, scalar);
    if (count == 1)
        return value_term(first, scalar);
    PlValue *step = pl_tvm_cast(t, stride, scalar);
    return value_term(PL_BUILD_VALUE(&t->builder, PL_TIR_RAMP, .operands = PL_VALUES(first, step),
                                     .results = PL_TYPES(pl_tvm_ir_type(dtype))),
                      dtype);
}

static Term ramp_of_slice(Translator *t, Term slice)
{
    int64_t length, step = 1;
    if (!pl_tvm_is_constant(pl_tvm_slice_length(t, slice), &length) ||
        (slice.items.data[2].kind != TERM_NONE &&
         !pl_tvm_is_constant(slice.items.data[2], &step)) ||
        !step)
        FAIL(t, "a slice that is loaded or stored needs a constant length and step");
    return pl_tvm_ramp(t, slice.items.data[0], int_term(step),
                       int_term(length / step + (length % step != 0)));
}

/* Loads and stores */

typedef struct Access {
    PlVectorAccess at;
    /* What is read or written. */
    PlType *dtype;
    /* The last index if it is a vector whose lanes are not neighbours; its entry in `at` is 0. */
    Term scattered;
} Access;

static PlValue *index_value(Translator *t, Term index)
{
    PlIndexMath math = pl_arith_index_math(&t->builder);
    return pl_mixed_value(&math, pl_tvm_index(t, index));
}

static Access locate(Translator *t, Term element, Term mask)
{
    const Buffer *buffer = element.buffer;
    Access access = {{buffer->memref}, buffer->dtype};
    bool has_rows = lanes_of(buffer->dtype) == 1 && pl_memref_has_dense_rows(buffer->memref->type);
    PL_EACH (i, element.items) {
        Term index = element.items.data[i];
        index = index.kind == TERM_SLICE ? ramp_of_slice(t, index) : index;
        int64_t lanes = lanes_of(pl_tvm_dtype_of(t, index));
        if (lanes > 1) {
            if (i + 1 < element.items.len || is_float(index.dtype))
                FAIL(t, "only the last index may be a vector, and of integers");
            access.dtype = pl_tvm_with_lanes(t, buffer->dtype, lanes * lanes_of(buffer->dtype));
            const PlOp *ramp = pl_value_def_if(pl_tvm_cast(t, index, index.dtype), PL_TIR_RAMP);
            bool is_row = has_rows && ramp && pl_value_is_int(pl_op_operand(ramp, 1), 1);
            access.scattered = is_row ? (Term){0} : index;
            index = is_row ? value_term(pl_op_operand(ramp, 0), index.dtype->element) : int_term(0);
        }
        PL_PUSH(access.at.indices, index_value(t, index));
    }
    if (lanes_of(buffer->dtype) > 1)
        PL_PUSH(access.at.indices, pl_build_index(&t->builder, 0));
    access.at.type = pl_tvm_ir_type(access.dtype);
    if (mask.kind != TERM_NONE) {
        if (lanes_of(access.dtype) == 1 || (access.scattered.kind && !has_rows))
            FAIL(t, "a predicate needs a vector access to a row of scalars");
        access.at.mask = pl_tvm_cast(t, mask, pl_mask_type(access.at.type));
    }
    if (access.scattered.kind && has_rows) {
        PlType *wide = pl_type_with_element(access.at.type, pl_int_type(t->ctx, 64));
        access.at.offsets = pl_tvm_cast(t, access.scattered, wide);
        access.at.mask = access.at.mask ?: pl_build_int(&t->builder, pl_mask_type(wide), 1);
    }
    return access;
}

/* The element at one lane of a vector index. */
static Term lane_of(Translator *t, Term element, const Access *access, int64_t lane)
{
    PlType *dtype = access->scattered.dtype;
    PlValue *index = pl_build_vector_extract(&t->builder, pl_tvm_cast(t, access->scattered, dtype),
                                             PL_INTS(lane));
    element.items = PL_SLICE(element.items, 0, element.items.len - 1);
    PL_PUSH(element.items, value_term(index, dtype->element));
    return element;
}

/* The type of a whole access, with a row for each lane of its index. */
static PlType *type_by_lanes(Term element, const Access *access)
{
    PlInts shape = PL_INTS(lanes_of(access->scattered.dtype));
    PL_EXTEND(shape, element.buffer->dtype->shape);
    return pl_vector_type(shape, access->at.type->element);
}

Term pl_tvm_load_element(Translator *t, Term element, Term mask)
{
    PlBuilder *b = &t->builder;
    Access access = locate(t, element, mask);
    PlVectorAccess *at = &access.at;
    if (lanes_of(access.dtype) == 1)
        return value_term(pl_build_load(b, at->base, at->indices), access.dtype);
    if (access.scattered.kind && !at->offsets) {
        PlValue *rows = pl_build_constant(b, pl_zero_attr(type_by_lanes(element, &access)));
        for (int64_t i = 0; i < lanes_of(access.scattered.dtype); i++)
            rows = pl_build_vector_insert(b, pl_tvm_load(t, lane_of(t, element, &access, i)).value,
                                          rows, PL_INTS(i));
        return value_term(pl_build_vector_shape_cast(b, rows, at->type), access.dtype);
    }
    if (at->mask)
        at->pass_thru = pl_build_constant(b, pl_zero_attr(at->type));
    PlOpKind kind = at->offsets ? PL_VECTOR_GATHER
                    : at->mask  ? PL_VECTOR_MASKEDLOAD
                                : PL_VECTOR_LOAD;
    return value_term(pl_op_result(pl_build_vector_access(b, kind, at), 0), access.dtype);
}

void pl_tvm_store_element(Translator *t, Term element, Term value, Term mask)
{
    PlBuilder *b = &t->builder;
    Access access = locate(t, element, mask);
    PlVectorAccess *at = &access.at;
    at->stored = pl_tvm_cast(t, value, access.dtype);
    if (lanes_of(access.dtype) == 1) {
        pl_build_store(b, at->stored, at->base, at->indices);
    } else if (access.scattered.kind && !at->offsets) {
        PlValue *rows = pl_build_vector_shape_cast(b, at->stored, type_by_lanes(element, &access));
        for (int64_t i = 0; i < lanes_of(access.scattered.dtype); i++) {
            Term row =
                value_term(pl_build_vector_extract(b, rows, PL_INTS(i)), element.buffer->dtype);
            pl_tvm_store_element(t, lane_of(t, element, &access, i), row, mask);
        }
    } else {
        pl_build_vector_access(b,
                               at->offsets ? PL_VECTOR_SCATTER
                               : at->mask  ? PL_VECTOR_MASKEDSTORE
                                           : PL_VECTOR_STORE,
                               at);
    }
}

static Term element_of(Translator *t, Term buffer, Terms indices)
{
    if (buffer.kind != TERM_BUFFER)
        FAIL(t, "expected a buffer, not %s", pl_tvm_describe(buffer));
    return pl_tvm_element(t, buffer, indices);
}

/* `T.masked_load(dtype, buffer, indices..., mask)`, `T.masked_store(buffer, value, indices...,
 * mask)` */
static Term masked_access(Translator *t, const Arguments *args)
{
    bool is_store = args->data;
    Terms all = args->positional;
    if (all.len < 4)
        FAIL(t, "%.*s takes at least four arguments, by position", PL_FMT(args->callee));
    Term element = element_of(t, all.data[!is_store], PL_SLICE(all, 2, all.len - 3));
    if (!is_store)
        return pl_tvm_load_element(t, element, all.data[all.len - 1]);
    pl_tvm_store_element(t, element, all.data[1], all.data[all.len - 1]);
    return (Term){TERM_NONE};
}

static Term buffer_store(Translator *t, const Arguments *args)
{
    Term element = element_of(t, pl_tvm_required(t, args, 0, "buffer"),
                              pl_tvm_members(pl_tvm_required(t, args, 2, "indices")));
    pl_tvm_store_element(t, element, pl_tvm_required(t, args, 1, "value"),
                         pl_tvm_optional(args, 3, "predicate"));
    return (Term){TERM_NONE};
}

/* Addresses */

static Term pointer_into(Translator *t, Pointer start, PlType *dtype, Term elements)
{
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlMixed count = elements.kind == TERM_NONE ? pl_mixed_int(0) : pl_tvm_index(t, elements);
    start.offset = pl_mixed_add(&math, start.offset,
                                pl_mixed_mul(&math, count, pl_mixed_int(lanes_of(dtype))));
    return pl_tvm_pointer_term(start);
}

static Term address_of_element(Translator *t, Term element)
{
    const Buffer *buffer = element.buffer;
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlMixed offset = buffer->layout.offset;
    PL_EACH (i, element.items) {
        Term index = element.items.data[i];
        PlMixed at = pl_tvm_index(t, index.kind == TERM_SLICE ? index.items.data[0] : index);
        offset =
            pl_mixed_add(&math, offset, pl_mixed_mul(&math, at, buffer->layout.strides.data[i]));
    }
    return pl_tvm_pointer_term((Pointer){buffer->data.memref, offset});
}

static Term address_of(Translator *t, const Arguments *args)
{
    Term place = pl_tvm_place(t, pl_tvm_argument_node(t, args, 0, "obj"));
    if (place.kind == TERM_VARIABLE)
        return pl_tvm_pointer_term((Pointer){place.value, pl_mixed_int(0)});
    if (place.kind != TERM_BUFFER && place.kind != TERM_ELEMENT)
        FAIL(t, "%s has no address", pl_tvm_describe(place));
    return address_of_element(t, place);
}

static Term access_pointer(Translator *t, const Arguments *args)
{
    PlType *dtype = pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "ptype"));
    Term data = pl_tvm_required(t, args, 1, "data");
    Term memory = pl_tvm_view(t, pl_tvm_pointer(t, data, dtype), dtype, TERMS(int_term(0)),
                              (Terms){0}, (Term){0});
    return pointer_into(t, memory.buffer->data, dtype, pl_tvm_required(t, args, 2, "offset"));
}

static Term type_annotation(Translator *t, const Arguments *args)
{
    return pl_tvm_required(t, args, 0, "dtype");
}

/* `T.prefetch(buffer, bounds)` asks for the first element of a region, and
 * `T.prefetch(address, is_write, locality, is_data)` for one element. */
static Term prefetch(Translator *t, const Arguments *args)
{
    Term target = pl_tvm_required(t, args, 0, "buffer");
    PlValues operands = {0};
    if (target.kind == TERM_BUFFER) {
        Terms bounds = pl_tvm_members(pl_tvm_optional(args, 1, "bounds"));
        PL_PUSH(operands, target.buffer->memref);
        PL_EACH (i, target.buffer->layout.sizes) {
            bool is_given = i < bounds.len && bounds.data[i].items.len;
            PL_PUSH(operands,
                    index_value(t, is_given ? bounds.data[i].items.data[0] : int_term(0)));
        }
    } else {
        Pointer address = pl_tvm_pointer(t, target, pl_int_type(t->ctx, 8));
        Term cell = pl_tvm_view(t, address, address.memref->type->element, (Terms){0}, (Terms){0},
                                (Term){0});
        PL_PUSH(operands, cell.buffer->memref);
    }
    PL_BUILD(&t->builder, PL_MEMREF_PREFETCH, .operands = operands,
             .props = PL_ATTRS(pl_bool_attr(t->ctx, false), pl_i32_attr(t->ctx, 3),
                               pl_bool_attr(t->ctx, true)));
    return (Term){TERM_NONE};
}

/* Methods */

/* The elements that `vload` or `vstore` covers with a value of `dtype`. */
static Term elements_from(Translator *t, Term buffer, Term begin, PlType *dtype)
{
    Terms indices = pl_tvm_members(begin);
    int64_t count = lanes_of(dtype) / lanes_of(buffer.buffer->dtype);
    if (indices.len && count > 1) {
        Term last = indices.data[--indices.len];
        indices.cap = 0;
        if (last.kind != TERM_SLICE && lanes_of(pl_tvm_dtype_of(t, last)) == 1)
            last = pl_tvm_ramp(t, last, int_term(1), int_term(count));
        PL_PUSH(indices, last);
    }
    return pl_tvm_element(t, buffer, indices);
}

static Term reshape(Translator *t, const Buffer *buffer, Terms sizes)
{
    if (!pl_memref_is_contiguous(buffer->memref->type) && buffer->memref->type->layout)
        FAIL(t, "only a contiguous buffer can be viewed in another shape");
    return pl_tvm_view(t, start_of(buffer), buffer->dtype,
                       sizes.len == 1 ? pl_tvm_members(sizes.data[0]) : sizes, (Terms){0},
                       (Term){0});
}

Term pl_tvm_call_method(Translator *t, Term object, const Arguments *args)
{
    PlStr name = args->callee;
    if (is_number(object) && pl_str_is(name, "astype")) {
        PlType *dtype = pl_tvm_dtype(t, pl_tvm_required(t, args, 0, "dtype"));
        return value_term(pl_tvm_cast(t, object, dtype), dtype);
    }
    if (is_number(object) || !pl_str_is_one_of(name, "vload|vstore|access_ptr|ptr_to|view"))
        FAIL(t, "the method '%.*s' of %s is not supported", PL_FMT(name), pl_tvm_describe(object));
    const Buffer *buffer = object.buffer;
    if (pl_str_is(name, "view"))
        return reshape(t, buffer, args->positional);
    if (pl_str_is(name, "access_ptr"))
        return pointer_into(t, start_of(buffer), buffer->dtype, pl_tvm_optional(args, 3, "offset"));
    Term begin = pl_tvm_required(t, args, 0, "begin");
    if (pl_str_is(name, "ptr_to"))
        return address_of_element(t, pl_tvm_element(t, object, pl_tvm_members(begin)));
    Term mask = pl_tvm_optional(args, 2, "predicate");
    if (pl_str_is(name, "vload")) {
        Term named = pl_tvm_optional(args, 1, "dtype");
        PlType *dtype = named.kind == TERM_NONE ? buffer->dtype : pl_tvm_dtype(t, named);
        return pl_tvm_load_element(t, elements_from(t, object, begin, dtype), mask);
    }
    Term value = pl_tvm_required(t, args, 1, "value");
    pl_tvm_store_element(t, elements_from(t, object, begin, pl_tvm_dtype_of(t, value)), value,
                         mask);
    return (Term){TERM_NONE};
}

const Builtin pl_tvm_access_builtins[] = {
    {"masked_load", masked_access},
    {"masked_store", masked_access, true},
    {"buffer_store", buffer_store},
    {"address_of", address_of, .is_lazy = true},
    {"tvm_access_ptr", access_pointer},
    {"type_annotation", type_annotation},
    {"prefetch", prefetch},
    {0},
};
