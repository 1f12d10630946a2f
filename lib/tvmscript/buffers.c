/* Buffers: parameters, allocations, views, and the symbolic sizes that they give. */
#include "dialect/memref/memref.h"
#include "dialect/vector/vector.h"
#include "tvmscript/translate.h"

#include <inttypes.h>

/* Smaller allocations go on the stack, as in TVM. */
enum { MAX_STACK_BYTES = 1024 };

/* Symbols */

Term pl_tvm_new_symbol(PlStr name, PlType *dtype)
{
    Symbol *symbol = PL_SCRATCH(Symbol, 1);
    symbol->name = name;
    return (Term){TERM_SYMBOL, .dtype = dtype, .symbol = symbol};
}

/* A symbol from outside the function is a new one in each. */
static Symbol *own_symbol(Translator *t, Term term)
{
    pl_tvm_builder(t);
    if (term.symbol->function != t->function) {
        *term.symbol = (Symbol){term.symbol->name, t->function, .first_use = t->builder.loc};
        PL_PUSH(t->function->symbols, term.symbol);
    }
    return term.symbol;
}

PlValue *pl_tvm_symbol_value(Translator *t, Term term)
{
    Symbol *symbol = own_symbol(t, term);
    if (!symbol->value) {
        /* A later parameter may still give it, so its name starts out on a stand-in. */
        PlBuilder here = t->builder;
        t->builder = pl_tvm_builder_at_entry(t);
        symbol->value = pl_tvm_let(t, symbol->name, int_term(0), term.dtype).value;
        t->builder = here;
    }
    return symbol->value;
}

/* Binds a symbol at its first appearance, and checks any other size. `source` stands where `actual`
 * is known. */
static void match_size(Translator *t, Term declared, PlMixed actual, PlBuilder *source,
                       const char *what)
{
    PlIndexMath math = pl_arith_index_math(source);
    if (declared.kind == TERM_SYMBOL && !own_symbol(t, declared)->is_bound) {
        if (declared.dtype->kind != PL_TYPE_INT)
            FAIL(t, "%s must be an integer", what);
        Symbol *symbol = declared.symbol;
        PlValue *size = pl_build_int_cast(source, pl_mixed_value(&math, actual),
                                          pl_tvm_ir_type(declared.dtype), true);
        symbol->is_bound = true;
        if (!symbol->value) {
            symbol->value =
                pl_tvm_let(t, symbol->name, value_term(size, declared.dtype), NULL).value;
            return;
        }
        pl_op_set_operand(pl_value_def(symbol->value), 0, size);
        return;
    }
    PlMixed expected = pl_tvm_index(t, declared);
    if (pl_mixed_equal(expected, actual))
        return;
    if (pl_mixed_is_known(expected) && pl_mixed_is_known(actual))
        FAIL(t, "%s is %" PRId64 ", not %" PRId64, what, actual.constant, expected.constant);
    math.builder = &t->builder;
    PlValue *wanted = pl_mixed_value(&math, expected), *found = pl_mixed_value(&math, actual);
    pl_tvm_assert(t, pl_build_cmpi(&t->builder, PL_CMPI_EQ, found, wanted),
                  pl_str(pl_scratch_format("%s is not what the function declares", what)));
}

/* Declarations */

/* What `T.Buffer(shape, dtype, data, strides, elem_offset)` and its kin say. */
typedef struct Declaration {
    PlType *dtype;
    Terms shape, strides;
    Term data, offset;
} Declaration;

/* A size in a string may name symbols that nothing declares. */
static Term read_size(Translator *t, Term size)
{
    if (size.kind != TERM_STRING)
        return size;
    PlStr source = t->reader.source->text;
    bool is_as_written = (uintptr_t)size.text.data - (uintptr_t)source.data < source.len;
    Lines lines = is_as_written ? pl_py_outline(&t->reader, size.text) : (Lines){0};
    if (lines.len != 1)
        FAIL(t, "a size in a string must be one expression");
    const Token *first = lines.data[0].tokens;
    for (const Token *token = first; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_NAME && (token == first || !token_is(token - 1, ".")) &&
            !pl_tvm_lookup(t, token->text))
            pl_tvm_bind(t, token->text, pl_tvm_new_symbol(token->text, pl_int_type(t->ctx, 64)));
    return pl_tvm_evaluate(t, pl_py_parse_expression(&t->reader, first));
}

static Terms read_sizes(Translator *t, Term sizes)
{
    Terms members = pl_tvm_members(sizes), read = {0};
    PL_EACH (i, members)
        PL_PUSH(read, read_size(t, members.data[i]));
    return read;
}

static Declaration read_declaration(Translator *t, const Arguments *args, PlType *default_dtype)
{
    pl_tvm_check_keywords(t, args,
                          "shape|dtype|data|strides|elem_offset|byte_offset|layout|scope|align|"
                          "offset_factor|buffer_type|axis_separators|allocated_addr|buffer_name");
    Term dtype = pl_tvm_optional(args, 1, "dtype");
    Declaration d = {dtype.kind == TERM_NONE ? default_dtype : pl_tvm_dtype(t, dtype)};
    d.shape = read_sizes(t, pl_tvm_required(t, args, 0, "shape"));
    d.data = pl_tvm_optional(args, 2, "data");
    d.strides = read_sizes(t, pl_tvm_optional(args, 3, "strides"));
    d.offset = read_size(t, pl_tvm_optional(args, 4, "elem_offset"));
    if (d.strides.len && d.strides.len != d.shape.len)
        FAIL(t, "there are %u strides for %u dimensions", d.strides.len, d.shape.len);
    Term layout = pl_tvm_optional(args, UINT32_MAX, "layout");
    if (layout.kind > TERM_NONE && layout.kind != TERM_STRING)
        FAIL(t, "'layout' is not supported: give strides");
    if (pl_tvm_optional(args, UINT32_MAX, "byte_offset").kind != TERM_NONE)
        FAIL(t, "'byte_offset' is not supported: give 'elem_offset'");
    return d;
}

/* With no builder in `math`, only constants are known. */
static PlMixed size_of(Translator *t, const PlIndexMath *math, Term size)
{
    int64_t constant;
    if (math->builder)
        return pl_tvm_index(t, size);
    pl_tvm_dtype_of(t, size);
    return pl_mixed_int(pl_tvm_is_constant(size, &constant) ? constant : PL_DYNAMIC);
}

static PlLayout declared_layout(Translator *t, const PlIndexMath *math, const Declaration *d)
{
    PlMixed lanes = pl_mixed_int(lanes_of(d->dtype));
    PlMixedList sizes = {0};
    PL_EACH (i, d->shape) {
        PL_PUSH(sizes, size_of(t, math, d->shape.data[i]));
        if (pl_mixed_is_known(sizes.data[i]) && sizes.data[i].constant < 0)
            FAIL(t, "dimension %u has a negative size", i);
    }
    if (lanes.constant > 1)
        PL_PUSH(sizes, lanes);
    PlLayout layout = pl_row_major_layout(math, sizes);
    PL_EACH (i, d->strides)
        layout.strides.data[i] = pl_mixed_mul(math, size_of(t, math, d->strides.data[i]), lanes);
    if (d->offset.kind != TERM_NONE)
        layout.offset = pl_mixed_mul(math, size_of(t, math, d->offset), lanes);
    return layout;
}

static PlType *element_type(PlType *dtype)
{
    return pl_tvm_ir_type(pl_type_scalar(dtype));
}

static PlType *memref_type(const Declaration *d, PlLayout layout)
{
    PlType *dense =
        pl_memref_type(pl_mixed_statics(layout.sizes), element_type(d->dtype), NULL, NULL);
    return d->strides.len || !pl_mixed_is(layout.offset, 0) ? pl_layout_type(layout, dense) : dense;
}

static Term buffer_term(Buffer buffer)
{
    Buffer *copy = PL_SCRATCH(Buffer, 1);
    *copy = buffer;
    return (Term){TERM_BUFFER, .buffer = copy};
}

Term pl_tvm_pointer_term(Pointer pointer)
{
    Pointer *copy = PL_SCRATCH(Pointer, 1);
    *copy = pointer;
    return (Term){TERM_POINTER, .pointer = copy};
}

/* Parameters */

static void type_parameter(Translator *t, PlValue *parameter, PlType *type, PlType *dtype)
{
    if (t->function->parameters.data[parameter->index])
        FAIL(t, "this handle already has a type");
    pl_value_set_type(parameter, type);
    t->function->parameters.data[parameter->index] = pl_type_scalar(dtype);
}

Term pl_tvm_match_parameter(Translator *t, PlValue *parameter, const Arguments *args)
{
    Declaration d = read_declaration(t, args, pl_float_type(t->ctx, PL_F32));
    type_parameter(t, parameter, memref_type(&d, declared_layout(t, &(PlIndexMath){0}, &d)),
                   d.dtype);
    PlLayout stated = pl_type_layout(parameter->type);
    /* Sizes are read ahead of every stand-in that may be waiting for one. */
    PlBuilder entry = pl_tvm_builder_at_entry(t), *source = &entry;
    const char *name = pl_scratch_format("argument %u", parameter->index);
    PL_EACH (i, d.shape)
        if (!pl_mixed_is_known(stated.sizes.data[i]))
            match_size(t, d.shape.data[i], pl_mixed_opaque(pl_build_dim(source, parameter, i)),
                       source, pl_scratch_format("size %u of %s", i, name));
    if (parameter->type->layout) {
        if (lanes_of(d.dtype) > 1)
            FAIL(t, "a parameter of vectors cannot have strides or an offset");
        PlOp *metadata = pl_build_metadata(source, parameter);
        if (!pl_mixed_is_known(stated.offset))
            match_size(t, d.offset, pl_mixed_opaque(pl_op_result(metadata, 1)), source,
                       pl_scratch_format("the offset of %s", name));
        PL_EACH (i, d.strides)
            if (!pl_mixed_is_known(stated.strides.data[i]))
                match_size(t, d.strides.data[i],
                           pl_mixed_opaque(pl_op_result(metadata, 2 + d.shape.len + i)), source,
                           pl_scratch_format("stride %u of %s", i, name));
    }
    PlIndexMath math = pl_arith_index_math(&t->builder);
    return buffer_term((Buffer){
        parameter, d.dtype, d.shape, declared_layout(t, &math, &d), {parameter, pl_mixed_int(0)}});
}

void pl_tvm_point_parameter(Translator *t, PlValue *parameter, PlType *dtype)
{
    PlAttr *anywhere = pl_strided_attr(t->ctx, PL_INTS(1), PL_DYNAMIC);
    type_parameter(t, parameter,
                   pl_memref_type(PL_INTS(PL_DYNAMIC), element_type(dtype), anywhere, NULL), dtype);
}

Pointer pl_tvm_pointer(Translator *t, Term term, PlType *element)
{
    if (term.kind == TERM_POINTER)
        return *term.pointer;
    if (term.kind != TERM_HANDLE)
        FAIL(t, "expected a pointer, not %s", pl_tvm_describe(term));
    if (!t->function->parameters.data[term.value->index])
        pl_tvm_point_parameter(t, term.value, element);
    PlOp *metadata = pl_build_metadata(&t->builder, term.value);
    return (Pointer){term.value, pl_mixed_opaque(pl_op_result(metadata, 1))};
}

/* Views and allocations */

PlMixed pl_tvm_layout_end(const PlIndexMath *math, PlLayout layout)
{
    PlMixed end = pl_mixed_add(math, layout.offset, pl_mixed_int(1));
    PL_EACH (i, layout.sizes) {
        PlMixed last = pl_mixed_add(math, layout.sizes.data[i], pl_mixed_int(-1));
        end = pl_mixed_add(math, end, pl_mixed_mul(math, last, layout.strides.data[i]));
    }
    return end;
}

/* Only memory that was declared as bytes can be read as another type. */
static Pointer retype_bytes(Translator *t, Pointer data, PlType *element, PlLayout layout)
{
    PlType *stored = data.memref->type->element;
    if (!pl_type_is_int(stored, 8))
        FAIL(t, "memory of %s cannot be viewed as %s: declare it as int8 or uint8",
             pl_tvm_dtype_name(stored), pl_tvm_dtype_name(element));
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlMixed count = pl_tvm_layout_end(&math, layout);
    PlMixed bytes = pl_mixed_mul(&math, count, pl_mixed_int((int64_t)pl_element_bytes(element)));
    bytes = pl_mixed_add(&math, data.offset, bytes);
    PlValue *flat = pl_build_reinterpret_cast(
        &t->builder, data.memref, pl_row_major_layout(&math, (PlMixedList){&bytes, 1}),
        pl_memref_type(PL_INTS(bytes.constant), stored, NULL, NULL));
    PlValue *view = PL_BUILD_VALUE(
        &t->builder, PL_MEMREF_VIEW,
        .operands =
            PL_VALUES(flat, pl_mixed_value(&math, data.offset), pl_mixed_value(&math, count)),
        .results = PL_TYPES(pl_memref_type(PL_INTS(PL_DYNAMIC), element, NULL, NULL)));
    return (Pointer){view, pl_mixed_int(0)};
}

Term pl_tvm_view(Translator *t, Pointer data, PlType *dtype, Terms shape, Terms strides,
                 Term offset)
{
    Declaration d = {dtype, shape, strides, .offset = offset};
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlLayout layout = declared_layout(t, &math, &d);
    if (data.memref->type->element != element_type(dtype))
        data = retype_bytes(t, data, element_type(dtype), layout);
    layout.offset = pl_mixed_add(&math, data.offset, layout.offset);
    PlType *type = memref_type(&d, layout);
    bool is_whole = type == data.memref->type && !type->layout && pl_type_has_static_shape(type);
    PlValue *memref =
        is_whole ? data.memref : pl_build_reinterpret_cast(&t->builder, data.memref, layout, type);
    return buffer_term((Buffer){memref, dtype, shape, layout, data});
}

static Term allocate(Translator *t, const Declaration *d)
{
    PlIndexMath math = pl_arith_index_math(pl_tvm_builder(t));
    if (d->strides.len && d->shape.len) {
        Term count = int_term(0);
        PL_EACH (i, d->shape)
            count =
                pl_tvm_binary(t, OP_MAX, count,
                              pl_tvm_binary(t, OP_MULTIPLY, d->shape.data[i], d->strides.data[i]));
        Term storage = allocate(t, &(Declaration){d->dtype, TERMS(count)});
        return pl_tvm_view(t, storage.buffer->data, d->dtype, d->shape, d->strides, (Term){0});
    }
    /* Nothing else shares the memory, so where it starts does not matter. */
    Declaration dense = {d->dtype, d->shape};
    PlLayout layout = declared_layout(t, &math, &dense);
    PlType *type = memref_type(&dense, layout);
    int64_t bytes =
        pl_size_mul(pl_shape_count(type->shape), (int64_t)pl_element_bytes(type->element));
    PlValue *memref;
    if (bytes != PL_DYNAMIC && bytes <= MAX_STACK_BYTES) {
        memref = pl_build_alloca(&t->builder, type, (PlValues){0});
    } else {
        memref = pl_build_alloc(&t->builder, type, pl_mixed_dynamics(layout.sizes));
        pl_op_set_attr(pl_value_def(memref), "alignment", pl_i64_attr(t->ctx, 64));
        PL_PUSH(t->allocations, memref);
    }
    return buffer_term((Buffer){memref, d->dtype, d->shape, layout, {memref, pl_mixed_int(0)}});
}

static Term declare_buffer(Translator *t, const Arguments *args)
{
    pl_tvm_builder(t);
    Declaration d = read_declaration(t, args, pl_float_type(t->ctx, PL_F32));
    if (d.data.kind == TERM_NONE)
        return allocate(t, &d);
    return pl_tvm_view(t, pl_tvm_pointer(t, d.data, d.dtype), d.dtype, d.shape, d.strides,
                       d.offset);
}

/* As in TVM's code generator, the condition is ignored. */
static Term allocate_memory(Translator *t, const Arguments *args)
{
    Declaration d = {pl_tvm_dtype(t, pl_tvm_required(t, args, 1, "dtype")),
                     pl_tvm_members(pl_tvm_required(t, args, 0, "extents"))};
    return pl_tvm_pointer_term(allocate(t, &d).buffer->data);
}

/* Tuples may share members, so `*budget` limits how many are visited. */
static void add_constants(Translator *t, Term data, PlType *dtype, PlAttrs *elements,
                          size_t *budget)
{
    if (--*budget == 0)
        FAIL(t, "this repeats its data too often");
    if (data.kind == TERM_TUPLE) {
        pl_py_descend(&t->reader, t->builder.loc);
        PL_EACH (i, data.items)
            add_constants(t, data.items.data[i], dtype, elements, budget);
        t->reader.depth--;
        return;
    }
    if (data.kind != TERM_INT && data.kind != TERM_FLOAT)
        FAIL(t, "constant data must be literals");
    PlValue *constant = pl_tvm_cast(t, data, dtype);
    PL_PUSH(*elements, pl_value_constant(constant));
    pl_op_erase(pl_value_def(constant));
}

static Term allocate_constant(Translator *t, const Arguments *args)
{
    Declaration d = {pl_type_scalar(pl_tvm_dtype(t, pl_tvm_required(t, args, 1, "dtype"))),
                     pl_tvm_members(pl_tvm_required(t, args, 2, "extents"))};
    PlBuilder top = *pl_tvm_builder(t);
    PlType *type = memref_type(&d, declared_layout(t, &(PlIndexMath){0}, &d));
    PlAttrs elements = {0};
    size_t budget = t->reader.source->text.len + (size_t)2 * MAX_TUPLE;
    add_constants(t, pl_tvm_required(t, args, 0, "data"), d.dtype, &elements, &budget);
    if (pl_shape_count(type->shape) != elements.len)
        FAIL(t, "the extents must be constants that hold exactly these %u numbers", elements.len);
    PlStr name = pl_str(pl_scratch_format("constant.%u", t->constants++));
    pl_builder_set_before(&top, t->function->op);
    PL_BUILD(&top, PL_MEMREF_GLOBAL,
             .props = PL_ATTRS(
                 pl_string_attr(t->ctx, name), pl_string_attr(t->ctx, pl_str("private")),
                 pl_type_attr(type),
                 pl_dense_attr_of(pl_tensor_type(type->shape, type->element, NULL), elements),
                 pl_unit_attr(t->ctx)));
    PlValue *memref = PL_BUILD_VALUE(&t->builder, PL_MEMREF_GET_GLOBAL, .results = PL_TYPES(type),
                                     .props = PL_ATTRS(pl_symbol_attr(t->ctx, name)));
    return pl_tvm_pointer_term((Pointer){memref, pl_mixed_int(0)});
}

/* The slice of a whole buffer or of a region of one, with the lanes of its elements. */
static PlSlice slice_of(Translator *t, Term region)
{
    PlSlice slice = {0};
    PL_EACH (i, region.buffer->layout.sizes) {
        PlMixed start = pl_mixed_int(0), size = region.buffer->layout.sizes.data[i];
        Term index = i < region.items.len ? region.items.data[i] : (Term){0};
        if (index.kind == TERM_SLICE) {
            start = pl_tvm_index(t, index.items.data[0]);
            size = pl_tvm_index(t, pl_tvm_slice_length(t, index));
        } else if (index.kind != TERM_NONE) {
            start = pl_tvm_index(t, index);
            size = pl_mixed_int(1);
        }
        PL_PUSH(slice.offsets, start);
        PL_PUSH(slice.sizes, size);
        PL_PUSH(slice.strides, pl_mixed_int(1));
    }
    return slice;
}

/* The new buffer's dimensions are the region's last ones. */
static Term match_region(Translator *t, Term region, const Arguments *args)
{
    const Buffer *whole = region.buffer;
    Declaration d = read_declaration(t, args, whole->dtype);
    if (d.dtype != whole->dtype || d.shape.len > whole->shape.len)
        FAIL(t, "a buffer needs the dtype of the region that it matches, and no more dimensions");
    PlIndexMath math = pl_arith_index_math(&t->builder);
    PlSlice slice = slice_of(t, region);
    uint32_t dropped = whole->shape.len - d.shape.len, rank = slice.sizes.len - dropped;
    PL_EACH (i, whole->shape) {
        Term size = i < dropped ? int_term(1) : d.shape.data[i - dropped];
        int64_t constant;
        match_size(t, size, slice.sizes.data[i], &t->builder,
                   pl_scratch_format("size %u of the region", i));
        if (pl_tvm_is_constant(size, &constant))
            slice.sizes.data[i] = pl_mixed_int(constant);
    }
    PlMixed distance = pl_layout_distance(&math, whole->layout.strides, slice.offsets);
    PlLayout layout = {pl_mixed_add(&math, whole->layout.offset, distance),
                       PL_SLICE(slice.sizes, dropped, rank),
                       PL_SLICE(whole->layout.strides, dropped, rank)};
    PL_EACH (i, d.strides)
        match_size(t, d.strides.data[i], layout.strides.data[i], &t->builder,
                   pl_scratch_format("stride %u of the region", i));
    if (d.offset.kind == TERM_SYMBOL)
        match_size(t, d.offset, layout.offset, &t->builder, "the offset of the region");
    PlType *type =
        pl_memref_with_dims(pl_subview_type(whole->memref->type, slice), pl_iota(dropped, rank));
    PlValue *memref = pl_build_slice_op(&t->builder, PL_MEMREF_SUBVIEW, whole->memref, slice, type);
    return buffer_term((Buffer){memref, d.dtype, d.shape, layout, whole->data});
}

static Term match_buffer(Translator *t, const Arguments *lazy)
{
    Term source = pl_tvm_place(t, pl_tvm_argument_node(t, lazy, 0, "param"));
    /* The first argument is left out, as evaluating it would load. */
    Node rest = *lazy->call;
    rest.items = PL_SLICE(rest.items, 1, rest.items.len - 1);
    Arguments args = pl_tvm_arguments(t, &rest, lazy->callee);
    if (source.kind == TERM_HANDLE)
        return pl_tvm_match_parameter(t, source.value, &args);
    if (source.kind != TERM_BUFFER && source.kind != TERM_ELEMENT)
        FAIL(t, "only a handle or a region can be matched, not %s", pl_tvm_describe(source));
    return match_region(t, source, &args);
}

static Term size_term(Translator *t, const Buffer *buffer, PlMixed scalars)
{
    PlType *dtype = pl_int_type(t->ctx, 32);
    if (buffer->shape.len)
        dtype = pl_tvm_promote(t, int_term(0), buffer->shape.data[0]);
    Term size =
        pl_mixed_is_known(scalars)
            ? (Term){TERM_INT, .dtype = dtype, .integer = scalars.constant}
            : value_term(pl_build_int_cast(&t->builder, scalars.value, pl_tvm_ir_type(dtype), true),
                         dtype);
    int64_t lanes = lanes_of(buffer->dtype);
    return lanes == 1 ? size : pl_tvm_binary(t, OP_FLOOR_DIVIDE, size, int_term(lanes));
}

Term pl_tvm_buffer_attribute(Translator *t, const Buffer *buffer, PlStr name)
{
    if (pl_str_is(name, "shape"))
        return (Term){TERM_TUPLE, .items = buffer->shape};
    if (pl_str_is(name, "dtype"))
        return (Term){TERM_STRING, .text = pl_str(pl_tvm_dtype_name(buffer->dtype))};
    if (pl_str_is(name, "data"))
        return pl_tvm_pointer_term(buffer->data);
    if (pl_str_is(name, "elem_offset")) {
        PlIndexMath math = pl_arith_index_math(&t->builder);
        PlMixed back = pl_mixed_mul(&math, buffer->data.offset, pl_mixed_int(-1));
        return size_term(t, buffer, pl_mixed_add(&math, buffer->layout.offset, back));
    }
    if (!pl_str_is(name, "strides"))
        FAIL(t, "a buffer has no attribute '%.*s'", PL_FMT(name));
    Term strides = {TERM_TUPLE};
    PL_EACH (i, buffer->shape)
        PL_PUSH(strides.items, size_term(t, buffer, buffer->layout.strides.data[i]));
    return strides;
}

/* `T.tvm_stack_make_array(data, shape, strides, ndim, a value of the dtype, elem_offset)`. */
static Term make_array(Translator *t, const Arguments *args)
{
    PlType *dtype = pl_tvm_dtype_of(t, pl_tvm_required(t, args, 4, "arr_dtype"));
    Terms shape = pl_tvm_members(pl_tvm_required(t, args, 1, "shape"));
    Terms strides = pl_tvm_required(t, args, 2, "strides").items;
    if (strides.len && strides.len != shape.len)
        FAIL(t, "there are %u strides for %u dimensions", strides.len, shape.len);
    return pl_tvm_view(t, pl_tvm_pointer(t, pl_tvm_required(t, args, 0, "data"), dtype), dtype,
                       shape, strides, pl_tvm_optional(args, 5, "elem_offset"));
}

static Term make_shape(Translator *t, const Arguments *args)
{
    return (Term){TERM_TUPLE, .items = args->positional};
}

const Builtin pl_tvm_buffer_builtins[] = {
    {"alloc_buffer|sblock_alloc_buffer|alloc_local|decl_buffer|Buffer|buffer|buffer_decl",
     declare_buffer},
    {"match_buffer", match_buffer, .is_lazy = true},
    {"allocate", allocate_memory},
    {"allocate_const", allocate_constant},
    {"tvm_stack_make_array", make_array},
    {"tvm_stack_make_shape", make_shape},
    {0},
};
