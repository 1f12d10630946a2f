/* Lowering allocations on the heap and on the stack. */
#include "convert/affine/expand.h"
#include "convert/memref/parts.h"
#include "dialect/arith/arith.h"
#include "dialect/cf/cf.h"
#include "dialect/memref/storage.h"
#include "plumb/affine.h"

enum {
    MALLOC_ALIGNMENT = 16,
    /* Nothing is mapped this close to null, so a smaller allocation that failed faults. */
    UNMAPPED_BYTES = 1 << 16,
};

/* So few numbers fit in 2^63 bytes, however wide they are. */
#define SURELY_FITS ((int64_t)1 << 38)

/* Arithmetic on sizes that notes whether any step overflowed. */
typedef struct Checked {
    PlConverter *cv;
    /* NULL while none can have. */
    PlValue *overflow;
} Checked;

static void note_overflow(Checked *checked, PlValue *flag)
{
    checked->overflow = checked->overflow ? pl_build_binary(checked->cv->builder, PL_LLVM_OR,
                                                            checked->overflow, flag)
                                          : flag;
}

static bool fits_index(PlConverter *cv, int64_t value)
{
    return value != PL_DYNAMIC && pl_int_attr(pl_llvm_index_type(cv), value)->value == value;
}

static PlValue *checked_step(Checked *checked, PlExprKind kind, PlValue *lhs, PlValue *rhs)
{
    PlConverter *cv = checked->cv;
    bool adds = kind == PL_EXPR_ADD;
    PlMixed a = pl_mixed_of(lhs), b = pl_mixed_of(rhs);
    if (a.constant == !adds || b.constant == !adds) /* The operation's identity. */
        return a.constant == !adds ? rhs : lhs;
    int64_t exact = (adds ? pl_size_add : pl_size_mul)(a.constant, b.constant);
    if (fits_index(cv, exact))
        return pl_llvm_index(cv, exact);

    PlOpKind intrinsic = adds ? PL_LLVM_INTR_SADD_WITH_OVERFLOW : PL_LLVM_INTR_SMUL_WITH_OVERFLOW;
    PlValue *pair = pl_build_binary(cv->builder, intrinsic, lhs, rhs);
    note_overflow(checked, pl_llvm_extract(cv, pair, PL_INTS(1)));
    return pl_llvm_extract(cv, pair, PL_INTS(0));
}

static PlValue *checked_expr(Checked *checked, PlExpr *expr, PlValues symbols)
{
    PlConverter *cv = checked->cv;
    if (expr->kind != PL_EXPR_ADD && expr->kind != PL_EXPR_MUL)
        return pl_convert_value(cv, pl_expand_expr(cv->builder, expr, 0, symbols));
    PlExprs parts =
        expr->kind == PL_EXPR_ADD ? pl_expr_terms(expr) : PL_EXPRS(expr->lhs, expr->rhs);
    PlValue *result = checked_expr(checked, parts.data[0], symbols);
    for (uint32_t i = 1; i < parts.len; i++)
        result = checked_step(checked, expr->kind, result,
                              checked_expr(checked, parts.data[i], symbols));
    return result;
}

static void require(PlConverter *cv, PlValue *condition, const char *message)
{
    PL_BUILD(cv->builder, PL_CF_ASSERT, .operands = PL_VALUES(condition),
             .props = PL_ATTRS(pl_string_attr(cv->ctx, pl_str(message))));
}

/* An allocation on its way to being lowered. */
typedef struct Request {
    PlType *type, *element;
    /* The sizes and then the layout's symbols, as source values. */
    PlValues symbols;
    PlDescriptor fields;
    /* The elements, and their bytes with any padding. */
    PlValue *count, *bytes;
} Request;

static uint32_t num_spilt_symbols(PlType *type)
{
    uint32_t count = pl_memref_num_symbols(type), rank = type->shape.len;
    return count > rank && !pl_type_is_strided(type) ? count - rank : 0;
}

static bool count_elements(Checked *checked, Request *request)
{
    PlConverter *cv = checked->cv;
    PlValues extents = request->fields.sizes;
    if (request->type->layout) {
        PlAttr *storage = pl_llvm_storage_map(cv, request->type);
        if (!storage)
            return false;
        extents = (PlValues){0};
        for (uint32_t i = 1; i < storage->exprs.len; i++)
            PL_PUSH(extents, checked_expr(checked, storage->exprs.data[i], request->symbols));
    }
    request->count = pl_llvm_index(cv, 1);
    PL_EACH (i, extents)
        request->count = checked_step(checked, PL_EXPR_MUL, request->count, extents.data[i]);

    request->fields.offset = request->count;
    int64_t spilt_bytes = (int64_t)sizeof(int64_t) * num_spilt_symbols(request->type);
    request->count =
        checked_step(checked, PL_EXPR_ADD, request->count, pl_llvm_index(cv, spilt_bytes));
    return true;
}

/* Stops the program unless the bytes are a size that an index can hold. */
static void count_bytes(Checked *checked, Request *request, int64_t padding)
{
    PlConverter *cv = checked->cv;
    PlValue *each = pl_llvm_size_of(cv, request->element), *extra = pl_llvm_index(cv, padding);
    PlType *element = request->type->element;
    int64_t lanes = element->kind == PL_TYPE_VECTOR ? pl_shape_count(element->shape) : 1;
    int64_t numbers = pl_size_mul(pl_mixed_of(request->count).constant, lanes);
    if (numbers >= 0 && numbers < SURELY_FITS && padding < SURELY_FITS && each->type->width >= 64) {
        request->bytes = pl_llvm_add(cv, pl_llvm_mul(cv, request->count, each), extra);
        return;
    }
    PlValue *bytes = checked_step(checked, PL_EXPR_MUL, request->count, each);
    request->bytes = checked_step(checked, PL_EXPR_ADD, bytes, extra);
    note_overflow(checked,
                  pl_build_llvm_icmp(cv->builder, PL_ICMP_SLT, bytes, pl_llvm_index(cv, 0)));
    PlValue *no = pl_llvm_int(cv, checked->overflow->type, 0);
    require(cv, pl_build_llvm_icmp(cv->builder, PL_ICMP_EQ, checked->overflow, no),
            "the size of an allocation is negative or too large");
}

static bool measure(PlConverter *cv, const PlOp *op, int64_t padding, Request *request)
{
    PlType *type = pl_op_result_type(op, 0);
    *request = (Request){type, pl_convert_type(cv, type->element)};
    uint32_t next = 0;
    PL_EACH (i, type->shape) {
        int64_t size = type->shape.data[i];
        if (size != PL_DYNAMIC && !fits_index(cv, size))
            return pl_convert_fail(cv, "has a size that does not fit in an index");
        PlValue *dynamic = size == PL_DYNAMIC ? pl_op_operand(op, next++) : NULL;
        PL_PUSH(request->fields.sizes,
                dynamic ? pl_convert_value(cv, dynamic) : pl_llvm_index(cv, size));
        PL_PUSH(request->symbols, dynamic); /* The storage map has static sizes as constants. */
    }
    PL_EXTEND(request->symbols, pl_op_group(op, "symbolOperands"));
    Checked checked = {cv};
    if (!count_elements(&checked, request))
        return false;
    count_bytes(&checked, request, padding);
    return true;
}

static void keep_layout_symbols(PlConverter *cv, PlType *type, PlDescriptor *fields,
                                PlValues symbols)
{
    uint32_t rank = type->shape.len;
    fields->strides = PL_ZEROS(PlValues, rank);
    PL_EACH (i, fields->strides)
        fields->strides.data[i] = pl_llvm_index(cv, 0);
    PL_EACH (i, symbols) {
        PlValue *symbol = pl_convert_value(cv, symbols.data[i]);
        if (i < rank)
            fields->strides.data[i] = symbol;
        else
            pl_build_llvm_store(cv->builder, symbol,
                                pl_llvm_spilt_symbol(cv, type, fields, i - rank), 1);
    }
    if (symbols.len <= rank)
        fields->offset = pl_llvm_index(cv, 0);
}

void pl_memref_lay_out(PlConverter *cv, PlType *type, PlDescriptor *fields, PlValues symbols)
{
    PlValues layout_symbols = PL_SLICE(symbols, type->shape.len, symbols.len - type->shape.len);
    if (!type->layout) {
        PlIndexMath math = pl_llvm_index_math(cv);
        PlMixedList sizes = {0};
        PL_EACH (i, fields->sizes)
            PL_PUSH(sizes, pl_mixed_of(fields->sizes.data[i]));
        pl_llvm_set_layout(cv, fields, pl_row_major_layout(&math, sizes));
    } else if (!pl_type_is_strided(type)) {
        keep_layout_symbols(cv, type, fields, layout_symbols);
    } else {
        /* Negative strides reach below the pointer, so it starts as far in as they can. */
        pl_llvm_set_linear_layout(cv, fields, pl_memref_storage_map(type), symbols);
        PlValue *first = fields->offset;
        pl_llvm_set_linear_layout(cv, fields, pl_memref_layout_map(type), layout_symbols);
        PlValue *slack = pl_build_binary(cv->builder, PL_LLVM_SUB, first, fields->offset);
        fields->aligned =
            pl_llvm_advance(cv, fields->aligned, pl_convert_type(cv, type->element), slack);
    }
}

PlValue *pl_memref_pointer_in_space(PlConverter *cv, PlValue *pointer, PlType *memref)
{
    PlType *type = pl_llvm_memref_pointer_type(cv, memref);
    return pointer->type == type ? pointer
                                 : pl_build_cast(cv->builder, PL_LLVM_ADDRSPACECAST, pointer, type);
}

static bool finish(PlConverter *cv, Request *request, PlValue *allocated, PlValue *aligned)
{
    request->fields.allocated = pl_memref_pointer_in_space(cv, allocated, request->type);
    request->fields.aligned = pl_memref_pointer_in_space(cv, aligned, request->type);
    pl_memref_lay_out(cv, request->type, &request->fields, request->symbols);
    return pl_convert_replace_with(cv, pl_descriptor_build(cv, request->type, &request->fields));
}

/* LLVM takes a vector to be aligned to its size, rounded up to a power of two. */
static int64_t needed_alignment(const PlOp *op)
{
    PlType *element = pl_op_result_type(op, 0)->element;
    int64_t natural = 1;
    if (element->kind == PL_TYPE_VECTOR && element->shape.len) {
        int64_t lanes = PL_MIN(element->shape.data[element->shape.len - 1], UINT32_MAX);
        int64_t bytes = lanes * ((PL_MAX(element->element->width, 1) + 7) / 8);
        while (natural < bytes)
            natural *= 2;
    }
    return PL_MAX(natural, pl_stated_alignment(op));
}

/* How much `number` lacks of a multiple of `alignment`. */
static PlValue *shortfall(PlConverter *cv, PlValue *number, int64_t alignment)
{
    PlValue *negated = pl_build_binary(cv->builder, PL_LLVM_SUB, pl_llvm_index(cv, 0), number);
    return pl_build_binary(cv->builder, PL_LLVM_AND, negated, pl_llvm_index(cv, alignment - 1));
}

static PlValue *call_aligned_alloc(PlConverter *cv, PlValue *bytes, int64_t alignment)
{
    const char *name =
        pl_llvm_options(cv)->generic_alloc ? "_mlir_memref_to_llvm_aligned_alloc" : "aligned_alloc";
    bytes = pl_llvm_add(cv, bytes, shortfall(cv, bytes, alignment));
    return pl_llvm_call_runtime(cv, name, pl_llvm_ptr_type(cv->ctx, 0),
                                PL_VALUES(pl_llvm_index(cv, alignment), bytes));
}

static bool lower_alloc(PlConverter *cv, PlOp *op, PlValues operands)
{
    const PlLLVMOptions *options = pl_llvm_options(cv);
    int64_t alignment = needed_alignment(op), given = options->generic_alloc ? 1 : MALLOC_ALIGNMENT;
    bool pads = alignment > given && !options->aligned_alloc;
    Request request;
    if (!measure(cv, op, pads ? alignment : 0, &request))
        return false;

    PlValue *memory =
        options->aligned_alloc
            ? call_aligned_alloc(cv, request.bytes, PL_MAX(alignment, MALLOC_ALIGNMENT))
            : pl_llvm_malloc(cv, request.bytes);
    int64_t bytes = pl_mixed_of(request.bytes).constant;
    if (bytes == PL_DYNAMIC || bytes > UNMAPPED_BYTES)
        require(cv,
                pl_build_llvm_icmp(cv->builder, PL_ICMP_NE, memory, pl_llvm_zero(cv, memory->type)),
                "out of memory");
    PlValue *aligned = memory;
    if (pads) {
        PlValue *address =
            pl_build_cast(cv->builder, PL_LLVM_PTRTOINT, memory, pl_llvm_index_type(cv));
        aligned =
            pl_llvm_advance(cv, memory, pl_int_type(cv->ctx, 8), shortfall(cv, address, alignment));
    }
    return finish(cv, &request, memory, aligned);
}

static bool lower_dealloc(PlConverter *cv, PlOp *op, PlValues operands)
{
    PlValue *memory = pl_llvm_pointers(cv, pl_op_operand(op, 0)).allocated;
    PlType *plain = pl_llvm_ptr_type(cv->ctx, 0);
    if (memory->type != plain)
        memory = pl_build_cast(cv->builder, PL_LLVM_ADDRSPACECAST, memory, plain);
    pl_llvm_free(cv, memory);
    return true;
}

static bool lower_alloca(PlConverter *cv, PlOp *op, PlValues operands)
{
    Request request;
    if (!measure(cv, op, 0, &request))
        return false;
    int64_t alignment = pl_stated_alignment(op) ? needed_alignment(op) : 0;
    PlValue *memory =
        pl_memref_stack_slot(cv, pl_op_result(op, 0), request.element, request.count, alignment);
    return finish(cv, &request, memory, memory);
}

/* The descriptor of an unranked result may be on the scope's own stack, so that stays. */
static bool yields_unranked(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_op_result_type(op, i)->kind == PL_TYPE_UNRANKED_MEMREF)
            return true;
    return false;
}

static bool lower_alloca_scope(PlConverter *cv, PlOp *op)
{
    PlBlock *body = pl_op_body(op, 0);
    PlValues results = pl_op_operands(body->last);
    PlValue *top = PL_BUILD_VALUE(cv->builder, PL_LLVM_INTR_STACKSAVE,
                                  .results = PL_TYPES(pl_llvm_ptr_type(cv->ctx, 0)));
    pl_op_erase(body->last);
    pl_block_splice(body, op->block, op);
    if (!yields_unranked(op))
        PL_BUILD(cv->builder, PL_LLVM_INTR_STACKRESTORE, .operands = PL_VALUES(top));
    return pl_convert_replace(cv, results);
}

static const PlConvertPattern patterns[] = {
    {PL_MEMREF_ALLOC, .rewrite = lower_alloc},
    {PL_MEMREF_DEALLOC, .rewrite = lower_dealloc},
    {PL_MEMREF_ALLOCA, .rewrite = lower_alloca},
    {PL_MEMREF_ALLOCA_SCOPE, .expand = lower_alloca_scope},
};

const PlConvertSet pl_memref_allocation_patterns = {PL_PATTERNS(patterns)};
