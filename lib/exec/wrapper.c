/* Matches a function's signature with its lowered form, and generates its wrapper. */
#include "exec/wrapper.h"

#include "dialect/llvm/llvm.h"
#include "exec/numbers.h"
#include "exec/raw_memref.h"
#include "plumb/bufferize.h"
#include "plumb/text.h"
#include "support/integer.h"

/* A leaf is what nested structs and arrays end in. Signatures match leaf by leaf. */
enum { MOST_LEAVES = 1 << 16, FIELD_BYTES = 8 };

static PlType *member_type(PlType *aggregate, int64_t index)
{
    return aggregate->element ? aggregate->element : aggregate->inputs.data[index];
}

/* `budget` bounds the members visited, empty ones included. */
static bool add_leaf_types(PlType *type, PlTypes *leaves, int64_t *budget)
{
    if (--*budget < 0)
        return false;
    if (!pl_llvm_is_aggregate(type)) {
        PL_PUSH(*leaves, type);
        return true;
    }
    for (int64_t i = 0; i < pl_llvm_member_count(type); i++)
        if (!add_leaf_types(member_type(type, i), leaves, budget))
            return false;
    return true;
}

static bool leaf_types(PlTypes types, PlTypes *leaves)
{
    int64_t budget = MOST_LEAVES + (int64_t)types.len;
    PL_EACH (i, types)
        if (!add_leaf_types(types.data[i], leaves, &budget))
            return false;
    return true;
}

/* The leaves of `types`, with a ui64 for each pointer. */
static PlTypes with_addresses(PlContext *ctx, PlTypes types)
{
    PlTypes leaves = {0};
    leaf_types(types, &leaves);
    PL_EACH (i, leaves)
        if (pl_llvm_is_ptr(leaves.data[i]))
            leaves.data[i] = pl_int_type_with_sign(ctx, 64, PL_UNSIGNED);
    return leaves;
}

static const char *unholdable(const char *verb, PlTypes types)
{
    PL_EACH (i, types) {
        if (pl_llvm_is_ptr(types.data[i]))
            return "it takes a pointer, so it needs the signature that it had before lowering";
        if (!pl_array_can_hold(types.data[i]))
            return pl_scratch_format("it %s %s, which no array can hold", verb,
                                     pl_type_text(types.data[i]));
    }
    return NULL;
}

PlType *pl_callable_type(const PlOp *function, PlType *signature, const char **reason)
{
    PlContext *ctx = pl_op_context(function);
    PlType *own = pl_bufferized_signature(function);
    PlType *type = signature ? pl_bufferized_type(signature) : own;
    PlTypes inputs = {0}, results = {0};
    if (!pl_op_body(function, 0))
        *reason = "it has no body";
    else if (own->width)
        *reason = "it is variadic";
    else if (own->kind == PL_TYPE_FUNCTION && type != own)
        *reason = pl_scratch_format("its type is %s", pl_type_text(own));
    else if (!leaf_types(type->inputs, &inputs) || !leaf_types(type->results, &results))
        *reason = "its signature has too many members";
    else
        *reason = unholdable("takes", inputs);
    results = with_addresses(ctx, results);
    if (!*reason)
        *reason = unholdable("returns", results);
    return *reason ? NULL : pl_function_type(ctx, inputs, results);
}

ffi_type *pl_direct_ffi_type(PlType *type)
{
    if (type->kind == PL_TYPE_FLOAT)
        return type->float_kind == PL_F32   ? &ffi_type_float
               : type->float_kind == PL_F64 ? &ffi_type_double
                                            : NULL;
    switch (type->width) {
    case 8:
        return &ffi_type_sint8;
    case 16:
        return &ffi_type_sint16;
    case 32:
        return &ffi_type_sint32;
    case 64:
        return &ffi_type_sint64;
    default:
        return NULL;
    }
}

/* Where a leaf lives: `offset` bytes into the memory of one of the kernel's values. */
typedef struct Slot {
    uint32_t value;
    int64_t offset;
} Slot;

typedef PL_LIST(Slot) Slots;

/* The pointers of a descriptor are the fields from `first_pointer` to field 1. */
static bool is_descriptor_field(PlType *leaf, int64_t field, int64_t first_pointer)
{
    return field >= first_pointer && field <= 1 ? pl_llvm_is_ptr(leaf) : pl_type_is_int(leaf, 64);
}

static bool is_row_of(PlType *leaf, PlType *type)
{
    if (!pl_array_can_hold(leaf) ||
        (leaf->kind == PL_TYPE_VECTOR) != (type->kind == PL_TYPE_VECTOR))
        return false;
    PlElementLayout have = pl_element_layout(leaf), want = pl_element_layout(type);
    bool is_native_float = want.number->kind == PL_TYPE_FLOAT && want.number->width % 16 == 0;
    if (is_native_float || have.number->kind == PL_TYPE_FLOAT)
        return have.lanes == want.lanes && have.number == want.number;
    return have.lanes == want.lanes && have.lane_bits == want.lane_bits;
}

/* Gives the leaves from `slots->len` on their slots in one value, or returns false. */
static bool match_value(PlType *type, uint32_t value, bool is_bare, PlTypes leaves, Slots *slots)
{
    bool is_memref = pl_type_is_memref(type), is_ranked = type->kind == PL_TYPE_MEMREF;
    int64_t first = 0, end = is_ranked ? 3 + 2 * type->shape.len : 2, step = FIELD_BYTES;
    if (!is_memref) {
        end = pl_element_layout(type).rows;
        step = (int64_t)pl_element_layout(type).row_bytes;
    } else if (is_bare) {
        if (!is_ranked || !pl_type_has_static_shape(type))
            return false;
        first = 1;
        end = 2;
    }
    for (int64_t i = first; i < end; i++) {
        PlType *leaf = slots->len < leaves.len ? leaves.data[slots->len] : NULL;
        if (!leaf ||
            !(is_memref ? is_descriptor_field(leaf, i, !is_ranked) : is_row_of(leaf, type)))
            return false;
        PL_PUSH(*slots, (Slot){value, i * step});
    }
    return true;
}

/* One slot for each leaf of `lowered`, if those are `types` under either calling convention. */
static bool match_values(PlTypes types, PlTypes lowered, Slots *slots)
{
    PlTypes leaves = {0};
    if (!leaf_types(lowered, &leaves))
        return false;
    for (int is_bare = 0; is_bare <= 1; is_bare++) {
        bool matches = true;
        slots->len = 0;
        PL_EACH (i, types)
            matches = matches && match_value(types.data[i], i, is_bare, leaves, slots);
        if (matches && slots->len == leaves.len)
            return true;
    }
    return false;
}

/* Walks through the slots of the inputs, or those of the results. */
typedef struct Cursor {
    PlBuilder *builder;
    PlValues parameters;
    const Slot *next;
} Cursor;

/* The next leaf's address, or the leaf itself if it came directly. */
static PlValue *next_slot(Cursor *cursor)
{
    Slot slot = *cursor->next++;
    PlBuilder *b = cursor->builder;
    PlValue *parameter = cursor->parameters.data[slot.value];
    if (!slot.offset)
        return parameter;
    PlValue *offset = pl_build_llvm_int(b, pl_int_type(b->ctx, 64), slot.offset);
    return pl_build_llvm_element_ptr(b, pl_int_type(b->ctx, 8), parameter, offset, 0);
}

static PlValue *load_value(Cursor *cursor, PlType *type)
{
    PlBuilder *b = cursor->builder;
    if (!pl_llvm_is_aggregate(type)) {
        PlValue *slot = next_slot(cursor);
        return pl_llvm_is_ptr(slot->type) ? pl_build_llvm_load(b, type, slot, 1) : slot;
    }
    PlValue *aggregate = pl_build_llvm_poison(b, type);
    for (int64_t i = 0; i < pl_llvm_member_count(type); i++) {
        PlValue *member = load_value(cursor, member_type(type, i));
        aggregate = pl_build_llvm_insertvalue(b, aggregate, member, PL_INTS(i));
    }
    return aggregate;
}

static void store_value(Cursor *cursor, PlValue *value)
{
    if (!pl_llvm_is_aggregate(value->type)) {
        pl_build_llvm_store(cursor->builder, value, next_slot(cursor), 1);
        return;
    }
    for (int64_t i = 0; i < pl_llvm_member_count(value->type); i++)
        store_value(cursor, pl_build_llvm_extractvalue(cursor->builder, value, PL_INTS(i)));
}

static PlTypes wrapper_parameters(PlContext *ctx, const PlKernel *kernel)
{
    PlTypes parameters = {0};
    PL_EACH (i, kernel->inputs) {
        PlType *type = kernel->inputs.data[i];
        if (!pl_direct_ffi_type(type))
            type = pl_llvm_ptr_type(ctx, 0);
        PL_PUSH(parameters, pl_type_is_int_or_index(type) ? pl_int_type(ctx, type->width) : type);
    }
    PL_EACH (i, kernel->results)
        PL_PUSH(parameters, pl_llvm_ptr_type(ctx, 0));
    return parameters;
}

PlStatus pl_build_wrapper(PlOp *function, const PlKernel *kernel, PlStr name)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_op_context(function);
    PlType *lowered = pl_bufferized_signature(function);
    Slots inputs = {0}, results = {0};
    if (!match_values(kernel->inputs, lowered->inputs, &inputs) ||
        !(match_values(kernel->results, lowered->results, &results) ||
          match_values(kernel->results, with_addresses(ctx, lowered->results), &results)))
        return pl_error(ctx, kernel->loc, "@%.*s has type %s, which is not a lowering of %s",
                        PL_FMT(kernel->name), pl_type_text(lowered),
                        pl_type_text(pl_function_type(ctx, kernel->inputs, kernel->results)));

    PlBuilder b = pl_builder_before(function);
    pl_builder_set_after(&b, function);
    PlTypes parameters = wrapper_parameters(ctx, kernel);
    PlType *type = pl_llvm_func_type(ctx, NULL, parameters, false);
    PlOp *wrapper = pl_build_llvm_func(&b, name, type, PL_LINKAGE_EXTERNAL);
    PlBlock *body = pl_region_add_block(pl_op_region(wrapper, 0), parameters, b.loc);
    pl_builder_set_end(&b, body);

    Cursor cursor = {&b, body->args, inputs.data};
    PlValues arguments = {0};
    PL_EACH (i, lowered->inputs)
        PL_PUSH(arguments, load_value(&cursor, lowered->inputs.data[i]));
    PlType *result = lowered->results.len ? lowered->results.data[0] : NULL;
    PlOp *call = pl_build_llvm_call(&b, kernel->name, result, arguments);
    pl_op_set_attr(call, "CConv", pl_op_attr(function, "CConv"));
    cursor =
        (Cursor){&b, PL_SLICE(body->args, kernel->inputs.len, kernel->results.len), results.data};
    if (result)
        store_value(&cursor, pl_op_result(call, 0));
    PL_BUILD(&b, PL_LLVM_RETURN);
    return PL_OK;
}

/* Calls from compiled code */

size_t pl_frame_bytes(PlType *type)
{
    size_t bytes = pl_type_is_memref(type) ? pl_raw_memref_bytes(type->shape.len)
                   : pl_llvm_is_ptr(type)  ? FIELD_BYTES
                                           : pl_element_bytes(type);
    return pl_round_up(bytes, FIELD_BYTES);
}

static bool match_signature(PlTypes types, PlTypes lowered, Slots *slots)
{
    return !unholdable("", types) && match_values(types, lowered, slots);
}

/* Makes each leaf a value of its own. */
static bool match_leaves(PlTypes lowered, PlTypes *leaves, Slots *slots)
{
    if (!leaf_types(lowered, leaves))
        return false;
    *slots = (Slots){0};
    PL_EACH (i, *leaves) {
        if (!pl_llvm_is_ptr(leaves->data[i]) && !pl_array_can_hold(leaves->data[i]))
            return false;
        PL_PUSH(*slots, (Slot){i});
    }
    return true;
}

/* Moves slots from their own values into a frame, where those start at `*bytes`. */
static void move_to_frame(PlTypes types, Slots slots, int64_t *bytes)
{
    uint32_t at = 0;
    PL_EACH (i, types) {
        for (; at < slots.len && slots.data[at].value == i; at++)
            slots.data[at] = (Slot){0, slots.data[at].offset + *bytes};
        *bytes += (int64_t)pl_frame_bytes(types.data[i]);
    }
}

static PlValue *build_address(PlBuilder *b, uintptr_t address)
{
    PlValue *bits = pl_build_llvm_int(b, pl_int_type(b->ctx, 64), (int64_t)address);
    return pl_build_cast(b, PL_LLVM_INTTOPTR, bits, pl_llvm_ptr_type(b->ctx, 0));
}

PlStatus pl_build_host_call(PlOp *function, PlType *signature, PlHostFunction *host)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_op_context(function);
    PlType *lowered = pl_bufferized_signature(function), *word = pl_int_type(ctx, 64);
    Slots inputs = {0}, results = {0};
    host->type = signature;
    if (!signature || !match_signature(signature->inputs, lowered->inputs, &inputs) ||
        !match_signature(signature->results, lowered->results, &results)) {
        PlTypes taken = {0}, returned = {0};
        if (!match_leaves(lowered->inputs, &taken, &inputs) ||
            !match_leaves(lowered->results, &returned, &results))
            return pl_op_error(function, "has a type for which there can be no stand-in");
        host->type = pl_function_type(ctx, taken, returned);
    }
    int64_t bytes = 0;
    move_to_frame(host->type->inputs, inputs, &bytes);
    move_to_frame(host->type->results, results, &bytes);

    PlBlock *body = pl_region_add_block(pl_op_region(function, 0), lowered->inputs, function->loc);
    PlBuilder b = pl_builder_at_end(body);
    PlValue *frame =
        pl_build_llvm_alloca(&b, word, pl_build_llvm_int(&b, word, bytes / FIELD_BYTES + 1), 0);
    PlValues frames = PL_VALUES(frame);
    Cursor cursor = {&b, frames, inputs.data};
    PL_EACH (i, body->args)
        store_value(&cursor, body->args.data[i]);
    PlValue *callee = build_address(&b, (uintptr_t)host->call);
    pl_build_llvm_call_indirect(&b, callee, NULL,
                                PL_VALUES(build_address(&b, (uintptr_t)host->data), frame));
    cursor.next = results.data;
    PlValues returned = {0};
    PL_EACH (i, lowered->results)
        PL_PUSH(returned, load_value(&cursor, lowered->results.data[i]));
    PL_BUILD(&b, PL_LLVM_RETURN, .operands = returned);
    return PL_OK;
}
