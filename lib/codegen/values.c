/* Types and constants in LLVM IR. */
#include "codegen/translate.h"
#include "plumb/text.h"
#include "support/wide.h"

/* LLVM's instruction selector counts an operation's operands and results in 16 bits. */
enum { MAX_PIECES = UINT16_MAX, MAX_INT_WIDTH = 1 << 16 };
/* Its time grows with the squares of these. */
enum { MAX_LANES = 1 << 14, MAX_MEMBERS = 1 << 11 };

static LLVMTypeRef float_type(PlTranslator *t, PlFloatKind kind)
{
    switch (kind) {
    case PL_BF16:
        t->uses_bf16 = true;
        return LLVMBFloatTypeInContext(t->context);
    case PL_F16:
        return LLVMHalfTypeInContext(t->context);
    case PL_F32:
        return LLVMFloatTypeInContext(t->context);
    case PL_F64:
        return LLVMDoubleTypeInContext(t->context);
    case PL_F80:
        return LLVMX86FP80TypeInContext(t->context);
    default:
        return LLVMFP128TypeInContext(t->context);
    }
}

static PlTranslatedType translate_sequence(PlTranslator *t, PlType *type)
{
    PlTranslatedType result = pl_translated_type(t, type->element);
    int64_t count = type->shape.data[0];
    result.pieces = pl_size_mul(result.pieces, count);
    if (result.pieces == PL_DYNAMIC || result.pieces > (int64_t)1 << 48)
        result.fault = "it is too large";
    if (type->kind != PL_TYPE_VECTOR) {
        result.members = pl_size_mul(result.members, count);
        result.type = LLVMArrayType2(result.type, (uint64_t)count);
        return result;
    }
    if (count > MAX_LANES)
        result.fault = "it has too many lanes";
    if (type->scalable && t->machine->vectors != PL_SVE)
        result.fault = "the CPU has no scalable vectors";
    unsigned lanes = (unsigned)PL_MIN(count, MAX_LANES);
    result.type = (type->scalable ? LLVMScalableVectorType : LLVMVectorType)(result.type, lanes);
    return result;
}

/* A struct or a function. */
static PlTranslatedType translate_list(PlTranslator *t, PlType *type)
{
    PL_SCRATCH_SCOPE;
    PlTranslatedType result = {LLVMVoidTypeInContext(t->context)};
    if (type->results.len)
        result = pl_translated_type(t, type->results.data[0]);
    uint32_t count = type->inputs.len;
    LLVMTypeRef *members = PL_SCRATCH(LLVMTypeRef, count);
    PL_EACH (i, type->inputs) {
        PlTranslatedType member = pl_translated_type(t, type->inputs.data[i]);
        members[i] = member.type;
        result.pieces = pl_size_add(result.pieces, member.pieces);
        result.members = pl_size_add(result.members, member.members);
        result.fault = result.fault ? result.fault : member.fault;
    }
    if (type->def == &pl_llvm_func_def)
        result.type = LLVMFunctionType(result.type, members, count, type->width != 0);
    else
        result.type = LLVMStructTypeInContext(t->context, members, count,
                                              (type->width & PL_STRUCT_PACKED) != 0);
    return result;
}

static PlTranslatedType translate_type(PlTranslator *t, PlType *type)
{
    if (type->kind == PL_TYPE_INT)
        return (PlTranslatedType){LLVMIntTypeInContext(t->context, type->width),
                                  pl_wide_word_count(type->width), 1,
                                  type->width > MAX_INT_WIDTH ? "it is too wide" : NULL};
    if (type->kind == PL_TYPE_FLOAT) {
        bool is_missing = type->float_kind == PL_F80 && !pl_machine_is_x86(t->machine);
        return (PlTranslatedType){float_type(t, type->float_kind), 1, 1,
                                  is_missing ? "only x86 has f80" : NULL};
    }
    if (pl_llvm_is_ptr(type))
        return (PlTranslatedType){LLVMPointerTypeInContext(t->context, type->width), 1, 1};
    return type->element ? translate_sequence(t, type) : translate_list(t, type);
}

PlTranslatedType pl_translated_type(PlTranslator *t, PlType *type)
{
    if (!PL_VEC_AT(t->types, type->id).type) {
        PlTranslatedType translated = translate_type(t, type);
        t->types.items[type->id] = translated;
    }
    return t->types.items[type->id];
}

PlStatus pl_check_type(PlTranslator *t, const PlOp *op, PlType *type, bool in_registers)
{
    PlTranslatedType translated = pl_translated_type(t, type);
    if (!translated.fault && in_registers &&
        ((uint64_t)translated.pieces > MAX_PIECES || (uint64_t)translated.members > MAX_MEMBERS))
        translated.fault = "it is too large for registers, so keep it in memory";
    if (translated.fault)
        return pl_op_error(op, "cannot be compiled with %s: %s", pl_type_text(type),
                           translated.fault);
    return PL_OK;
}

/* Constants */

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
    bool is_splat;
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

static LLVMValueRef plain_splat(PlTranslator *t, const Elements *elements, PlType *type)
{
    size_t size = pl_dense_element_bytes(elements->type), total = size * type->shape.data[0];
    char *bytes = pl_arena_alloc(pl_scratch(), total + size);
    memcpy(bytes, elements->next, size);
    for (size_t done = size; done < total; done *= 2)
        memcpy(bytes + done, bytes, PL_MIN(done, total - done));
    return LLVMConstDataArray(pl_translate_type(t, type->element), bytes, total);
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
    if (repeated && is_plain_array(type, elements->type))
        return plain_splat(t, elements, type);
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
    bool is_zero = elements->is_splat;
    for (size_t i = 0; is_zero && i < size; i++)
        is_zero = value->text.data[i] == 0;
    if (!is_zero && (uint64_t)total > INT32_MAX)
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
