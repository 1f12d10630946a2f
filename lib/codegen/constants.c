/* Translating constants, and the values of globals. */
#include "codegen/translate.h"
#include "support/wide.h"

enum { LEAST_IMAGE_BYTES = 1 << 14 };

static LLVMValueRef number(PlTranslator *t, PlWide bits, PlType *written, PlType *type)
{
    LLVMTypeRef translated = pl_translate_type(t, type);
    if (type->kind == PL_TYPE_FLOAT)
        return LLVMConstFPFromBits(translated, pl_wide_words(&bits));
    bool is_signed = written->signedness != PL_UNSIGNED && written->width > 1;
    bits = pl_wide_resize(bits, type->width, is_signed);
    return LLVMConstIntOfArbitraryPrecision(translated, pl_wide_word_count(type->width),
                                            pl_wide_words(&bits));
}

/* Dense elements, consumed from the front unless one stands for all. */
typedef struct Elements {
    PlType *type;
    const char *next;
    bool is_splat, is_zero;
} Elements;

static LLVMValueRef aggregate(PlTranslator *t, PlType *type, LLVMValueRef *members, size_t count)
{
    if (type->kind == PL_TYPE_VECTOR)
        return LLVMConstVector(members, (unsigned)count);
    if (type->element)
        return LLVMConstArray2(pl_translate_type(t, type->element), members, count);
    return LLVMConstStructInContext(t->context, members, (unsigned)count,
                                    (type->width & PL_STRUCT_PACKED) != 0);
}

static LLVMValueRef take_element(PlTranslator *t, Elements *elements, PlType *type)
{
    bool is_complex = elements->type->kind == PL_TYPE_COMPLEX;
    PlType *written = is_complex ? elements->type->element : elements->type;
    LLVMValueRef parts[2];
    for (size_t i = 0; i <= is_complex; i++) {
        const char *bytes = elements->next + i * pl_dense_element_bytes(written);
        parts[i] = number(t, pl_wide_from_bytes(written->width, bytes), written,
                          is_complex ? type->inputs.data[0] : type);
    }
    if (!elements->is_splat)
        elements->next += pl_dense_element_bytes(elements->type);
    return is_complex ? aggregate(t, type, parts, 2) : parts[0];
}

static LLVMValueRef scalable_splat(PlTranslator *t, PlType *type, LLVMValueRef lane)
{
    LLVMValueRef poison = LLVMGetPoison(pl_translate_type(t, type));
    LLVMTypeRef mask =
        LLVMScalableVectorType(LLVMInt32TypeInContext(t->context), (unsigned)pl_llvm_lanes(type));
    return LLVMConstShuffleVector(LLVMConstInsertElement(poison, lane, pl_const_i32(t, 0)), poison,
                                  LLVMConstNull(mask));
}

/* Whether LLVM can take an array's bytes as they are. */
static bool is_plain_array(PlType *type, PlType *written)
{
    uint32_t width = type->element->width;
    return type->def == &pl_llvm_array_def && !type->element->def && !type->element->element &&
           written->width == width && (width == 8 || width == 16 || width == 32 || width == 64);
}

/* `total` bytes of a splat, in scratch memory. */
static const char *repeat_element(const Elements *elements, size_t total)
{
    size_t size = pl_dense_element_bytes(elements->type);
    char *bytes = pl_arena_alloc(pl_scratch(), total + size);
    memcpy(bytes, elements->next, size);
    for (size_t done = size; done < total; done *= 2)
        memcpy(bytes + done, bytes, PL_MIN(done, total - done));
    return bytes;
}

static LLVMValueRef take_elements(PlTranslator *t, Elements *elements, PlType *type)
{
    PL_SCRATCH_SCOPE;
    if (!type->element)
        return take_element(t, elements, type);
    size_t count = (size_t)type->shape.data[0];
    if (!elements->is_splat && is_plain_array(type, elements->type)) {
        size_t bytes = count * pl_dense_element_bytes(elements->type);
        elements->next += bytes;
        return LLVMConstDataArray(pl_translate_type(t, type->element), elements->next - bytes,
                                  bytes);
    }
    LLVMValueRef repeated = elements->is_splat ? take_elements(t, elements, type->element) : NULL;
    if (repeated && LLVMIsNull(repeated))
        return LLVMConstNull(pl_translate_type(t, type));
    if (repeated && is_plain_array(type, elements->type)) {
        size_t bytes = count * pl_dense_element_bytes(elements->type);
        return LLVMConstDataArray(pl_translate_type(t, type->element),
                                  repeat_element(elements, bytes), bytes);
    }
    if (type->scalable)
        return scalable_splat(t, type, repeated);
    LLVMValueRef *members = PL_SCRATCH(LLVMValueRef, count);
    for (size_t i = 0; i < count; i++)
        members[i] = repeated ? repeated : take_elements(t, elements, type->element);
    return aggregate(t, type, members, count);
}

/* The bytes of every element, in scratch memory. */
static const char *expand_sparse(PlAttr *sparse)
{
    PlAttr *indices = sparse->items.data[0], *values = sparse->items.data[1];
    PlInts shape = sparse->type->shape;
    size_t size = pl_dense_element_bytes(sparse->type->element);
    char *bytes = pl_scratch_alloc((size_t)pl_shape_count(shape), size);
    for (int64_t n = pl_shape_count(values->type->shape); n-- > 0;) {
        int64_t position = 0;
        PL_EACH (i, shape)
            position = position * shape.data[i] +
                       pl_wide_to_int(pl_dense_bits(indices, n * shape.len + i));
        size_t from = pl_dense_is_splat(values) ? 0 : (size_t)n * size;
        memcpy(bytes + (size_t)position * size, values->text.data + from, size);
    }
    return bytes;
}

static PlStatus find_elements(const PlOp *op, PlAttr *value, Elements *elements)
{
    *elements = (Elements){value->type->element, value->text.data};
    size_t size = pl_dense_element_bytes(elements->type);
    int64_t total = pl_size_mul(pl_shape_count(value->type->shape), (int64_t)size);
    elements->is_splat = value->kind == PL_ATTR_DENSE && value->text.len == size;
    elements->is_zero = elements->is_splat;
    for (size_t i = 0; elements->is_zero && i < size; i++)
        elements->is_zero = value->text.data[i] == 0;
    if (!elements->is_zero && (uint64_t)total > INT32_MAX)
        return pl_op_error(op, "has a constant of 2 GiB or more");

    if (value->kind == PL_ATTR_SPARSE) {
        elements->next = expand_sparse(value);
    } else if (value->kind == PL_ATTR_DENSE_RESOURCE) {
        const PlResource *blob = pl_module_resource(pl_op_module(op), value->text);
        if (!blob || blob->value.len != (size_t)total)
            return pl_op_error(op, "needs a resource '%s' of %lld bytes", value->text.data,
                               (long long)total);
        elements->next = blob->value.data;
    }
    return PL_OK;
}

LLVMValueRef pl_translate_constant(PlTranslator *t, const PlOp *op, PlAttr *value, PlType *type)
{
    PL_SCRATCH_SCOPE;
    if (pl_attr_is_number(value))
        return number(t, value->bits, value->type, type);
    if (value->kind == PL_ATTR_STRING)
        return LLVMConstStringInContext2(t->context, value->text.data, value->text.len, true);
    if (value->kind == PL_ATTR_ARRAY) {
        LLVMValueRef *members = PL_SCRATCH(LLVMValueRef, value->items.len);
        PL_EACH (i, value->items) {
            members[i] = pl_translate_constant(t, op, value->items.data[i],
                                               pl_llvm_member_type(type, PL_INTS(i)));
            if (!members[i])
                return NULL;
        }
        return aggregate(t, type, members, value->items.len);
    }
    if (pl_shape_count(value->type->shape) == 0)
        return LLVMConstNull(pl_translate_type(t, type));
    Elements elements;
    return find_elements(op, value, &elements) == PL_OK ? take_elements(t, &elements, type) : NULL;
}

LLVMTypeRef pl_global_image_type(PlTranslator *t, const PlOp *global)
{
    PlAttr *value = pl_op_attr(global, "value");
    PlType *row = pl_llvm_symbol_type(global);
    bool has_elements = pl_attr_is(value, PL_ATTR_DENSE) || pl_attr_is(value, PL_ATTR_SPARSE) ||
                        pl_attr_is(value, PL_ATTR_DENSE_RESOURCE);
    if (!has_elements || row->def != &pl_llvm_array_def)
        return NULL;
    while (row->element->def == &pl_llvm_array_def)
        row = row->element;
    int64_t size = (int64_t)pl_dense_element_bytes(value->type->element);
    int64_t total = pl_size_mul(pl_shape_count(value->type->shape), size);
    if (!is_plain_array(row, value->type->element) || total < LEAST_IMAGE_BYTES ||
        total > INT32_MAX)
        return NULL;
    /* LLVM keeps equal pieces once, as those of a splat are. */
    int64_t piece = LEAST_IMAGE_BYTES;
    while (total % piece)
        piece = piece < (int64_t)4 * LEAST_IMAGE_BYTES ? piece + size : total;
    return LLVMArrayType2(LLVMArrayType2(LLVMInt8TypeInContext(t->context), piece), total / piece);
}

LLVMValueRef pl_translate_image(PlTranslator *t, const PlOp *global, LLVMTypeRef type)
{
    PL_SCRATCH_SCOPE;
    Elements elements;
    if (find_elements(global, pl_op_attr(global, "value"), &elements) != PL_OK)
        return NULL;
    if (elements.is_zero)
        return LLVMConstNull(type);
    size_t count = LLVMGetArrayLength2(type), size = LLVMGetArrayLength2(LLVMGetElementType(type));
    const char *bytes = elements.is_splat ? repeat_element(&elements, size) : elements.next;
    LLVMValueRef *pieces = PL_SCRATCH(LLVMValueRef, count);
    for (size_t i = 0; i < count; i++)
        pieces[i] = i && elements.is_splat
                        ? pieces[0]
                        : LLVMConstStringInContext2(t->context, bytes + i * size, size, true);
    return LLVMConstArray2(LLVMGetElementType(type), pieces, count);
}
