/* Instrumenting calls: poison between the module's functions, and what external ones do. */
#include "convert/sanitize/private.h"
#include "dialect/math/math.h"

#include <stddef.h>

/* Within the module. Shadows go through the sanitizer's state, so signatures stay as they are. */

typedef struct Channel {
    size_t area;
    int64_t lane;
} Channel;

static int64_t lane_count(PlType *type)
{
    if (!pl_llvm_is_aggregate(type))
        return pl_llvm_lanes(type);
    int64_t count = 0;
    if (type->element)
        count = PL_MIN(type->shape.data[0], PL_SAN_MAX_PASSED_LANES) * lane_count(type->element);
    PL_EACH (i, type->inputs)
        count += lane_count(type->inputs.data[i]);
    return PL_MIN(count, PL_SAN_MAX_PASSED_LANES + 1);
}

/* Sends `shadow`, or if that is NULL receives one of `type`. Lanes past the area are defined. */
static PlValue *transfer(PlInstrumenter *in, Channel *channel, PlType *type, PlValue *shadow)
{
    PlValue *result = shadow ? NULL : pl_build_llvm_zero(in->b, type);
    if (pl_llvm_is_aggregate(type)) {
        for (int64_t i = 0; i < pl_llvm_member_count(type); i++) {
            PlValue *part = shadow ? pl_build_llvm_extractvalue(in->b, shadow, PL_INTS(i)) : NULL;
            part = transfer(in, channel, pl_llvm_member_type(type, PL_INTS(i)), part);
            result = shadow ? NULL : pl_build_llvm_insertvalue(in->b, result, part, PL_INTS(i));
        }
        return result;
    }
    size_t offset = channel->area + channel->lane;
    channel->lane += pl_llvm_lanes(type);
    if (channel->lane > PL_SAN_MAX_PASSED_LANES)
        return result;
    PlType *bytes = pl_type_with_element(type, in->i8);
    PlValue *address = pl_san_state(in, offset);
    if (!shadow)
        result = pl_san_resize(in, pl_build_llvm_load(in->b, bytes, address, 1), type);
    pl_build_llvm_store(
        in->b, shadow ? pl_san_resize(in, shadow, bytes) : pl_build_llvm_zero(in->b, bytes),
        address, 1);
    return result;
}

/* The area is all zero between calls, so a value that is no poison needs nothing. */
static void send(PlInstrumenter *in, size_t area, PlValues values)
{
    Channel channel = {area};
    PL_EACH (i, values) {
        PlValue *shadow = pl_shadow(in, values.data[i]);
        if (shadow)
            transfer(in, &channel, shadow->type, shadow);
        else
            channel.lane += lane_count(values.data[i]->type);
    }
}

static void receive(PlInstrumenter *in, size_t area, PlValues values)
{
    Channel channel = {area};
    PL_EACH (i, values) {
        PlValue *value = values.data[i];
        if (pl_taint(in->function, value))
            pl_set_shadow(in, value, transfer(in, &channel, pl_shadow_type(value->type), NULL));
        else
            channel.lane += lane_count(value->type);
    }
}

void pl_receive_arguments(PlInstrumenter *in)
{
    receive(in, offsetof(PlSanShared, arguments), pl_op_body(in->function->op, 0)->args);
}

void pl_send_result(PlInstrumenter *in, const PlOp *return_op)
{
    if (in->function->result)
        send(in, offsetof(PlSanShared, results), pl_op_operands(return_op));
}

/* External functions */

typedef struct External {
    const char *name;
    PlExternalKind kind;
    /* A letter for each argument: p for a pointer and i for an integer. */
    const char *arguments;
    /* For an allocator: the runtime's own. All but `free` return a pointer. */
    const char *replacement;
} External;

static const External externals[] = {
    {"malloc", PL_EXTERNAL_ALLOCATOR, "i", "malloc"},
    {"calloc", PL_EXTERNAL_ALLOCATOR, "ii", "calloc"},
    {"aligned_alloc", PL_EXTERNAL_ALLOCATOR, "ii", "aligned_alloc"},
    {"realloc", PL_EXTERNAL_ALLOCATOR, "pi", "realloc"},
    {"free", PL_EXTERNAL_ALLOCATOR, "p", "free"},
    {"mlirAlloc", PL_EXTERNAL_ALLOCATOR, "i", "malloc"},
    {"mlirAlignedAlloc", PL_EXTERNAL_ALLOCATOR, "ii", "aligned_alloc"},
    {"mlirFree", PL_EXTERNAL_ALLOCATOR, "p", "free"},
    {"mlirAlignedFree", PL_EXTERNAL_ALLOCATOR, "p", "free"},
    {"abort", PL_EXTERNAL_ABORT, ""},
    {"memcpy", PL_EXTERNAL_COPY, "ppi"},
    {"memmove", PL_EXTERNAL_COPY, "ppi"},
    {"memset", PL_EXTERNAL_FILL, "pii"},
    {"memrefCopy", PL_EXTERNAL_COPY_MEMREF, "ipp"},
};

static const char *const printers[] = {"printI64", "printU64",  "printF32",     "printF64",
                                       "printF16", "printBF16", "printApFloat", "printString"};

static const struct {
    const char *suffix;
    int64_t bytes;
} printed_elements[] = {{"I8", 1},   {"I16", 2}, {"I32", 4}, {"I64", 8}, {"Ind", 8}, {"F16", 2},
                        {"BF16", 2}, {"F32", 4}, {"F64", 8}, {"C32", 8}, {"C64", 16}};

static PlStr callee_name(const PlOp *call)
{
    return pl_symbol_attr_name(pl_op_props(call)[0]);
}

static bool takes(const PlOp *call, const char *letters)
{
    if (call->num_operands != strlen(letters))
        return false;
    for (uint32_t i = 0; i < call->num_operands; i++) {
        PlType *type = pl_op_operand_type(call, i);
        if (letters[i] == 'p' ? !pl_llvm_is_ptr(type) : type->kind != PL_TYPE_INT)
            return false;
    }
    return true;
}

static const External *find_external(const PlOp *call)
{
    for (const External *row = externals; row < externals + PL_COUNT(externals); row++) {
        if (!pl_str_is(callee_name(call), row->name) || !takes(call, row->arguments))
            continue;
        bool allocates = row->replacement && strcmp(row->replacement, "free") != 0;
        bool gives_pointer = call->num_results && pl_op_result_type(call, 0)->width == 0 &&
                             pl_llvm_is_ptr(pl_op_result_type(call, 0));
        if (row->kind == PL_EXTERNAL_COPY || row->kind == PL_EXTERNAL_FILL ||
            (allocates ? gives_pointer : !call->num_results))
            return row;
    }
    return NULL;
}

/* For one of the runner's printers of memrefs: the bytes of an element, and otherwise 0. `*rank` is
 * the rank that its name states, or -1. */
static int64_t printed_element_bytes(const PlOp *call, int64_t *rank)
{
    static const char wrapped[] = "_mlir_ciface_printMemref", plain[] = "printMemref";
    PlStr name = callee_name(call);
    bool is_wrapped = pl_str_starts_with(name, wrapped);
    if (!(is_wrapped ? takes(call, "p") : pl_str_starts_with(name, plain) && takes(call, "ip")))
        return 0;
    name = pl_str_drop(name, strlen(is_wrapped ? wrapped : plain));
    *rank = name.len > 2 && name.data[1] == 'd' ? name.data[0] - '0' : -1;
    name = pl_str_drop(name, *rank < 0 ? 0 : 2);
    for (size_t i = 0; i < PL_COUNT(printed_elements); i++)
        if (pl_str_is(name, printed_elements[i].suffix))
            return printed_elements[i].bytes;
    return 0;
}

PlExternalKind pl_external_kind(const PlOp *call)
{
    const External *row = find_external(call);
    int64_t rank;
    if (row)
        return row->kind;
    if (printed_element_bytes(call, &rank))
        return PL_EXTERNAL_PRINT_MEMREF;
    for (size_t i = 0; i < PL_COUNT(printers); i++)
        if (pl_str_is(callee_name(call), printers[i]))
            return PL_EXTERNAL_PRINT;
    /* Math ops become these calls, and only pass poison on. */
    return call->num_results && pl_math_is_libm_name(callee_name(call)) ? PL_EXTERNAL_PURE
                                                                        : PL_EXTERNAL_UNKNOWN;
}

static PlValue *any_poison(PlInstrumenter *in, PlValues values)
{
    PlValue *any = NULL;
    PL_EACH (i, values)
        any = pl_flags_or(in, any, pl_flags_any(in, pl_shadow(in, values.data[i])));
    return any;
}

static void instrument_print_memref(PlInstrumenter *in, const PlOp *call)
{
    int64_t rank, bytes = printed_element_bytes(call, &rank);
    PlValue *size = pl_san_word(in, bytes);
    PlValue *given_rank = call->num_operands == 2 ? pl_op_operand(call, 0) : pl_san_word(in, rank);
    pl_san_call_here(in, "print_memref", NULL,
                     PL_VALUES(size, given_rank, pl_op_operand(call, call->num_operands - 1)));
}

static void instrument_external(PlInstrumenter *in, PlOp *call)
{
    PlExternalKind kind = pl_external_kind(call);
    PlValues args = pl_op_operands(call);
    if (kind == PL_EXTERNAL_PURE) {
        pl_instrument_value(in, call);
    } else if (kind == PL_EXTERNAL_COPY || kind == PL_EXTERNAL_FILL) {
        (kind == PL_EXTERNAL_COPY ? pl_instrument_copy : pl_instrument_fill)(in, call);
    } else if (kind == PL_EXTERNAL_PRINT) {
        PlValue *is_poison = any_poison(in, args);
        if (is_poison)
            pl_san_call_here(in, "print_if", NULL, PL_VALUES(is_poison));
    } else {
        pl_san_fault_if(in, any_poison(in, args),
                        kind == PL_EXTERNAL_ALLOCATOR ? PL_FAULT_POISON_ADDRESS
                                                      : PL_FAULT_POISON_ARGUMENT);
    }

    if (kind == PL_EXTERNAL_ALLOCATOR) {
        pl_san_replace(in, call,
                       pl_san_call_here(in, find_external(call)->replacement,
                                        call->num_results ? in->ptr : NULL, args));
    } else if (kind == PL_EXTERNAL_ABORT) {
        pl_san_fault_if(in, pl_build_llvm_int(in->b, in->i1, 1), PL_FAULT_ASSERTION);
    } else if (kind == PL_EXTERNAL_COPY_MEMREF) {
        pl_san_call_here(in, "copy_memref", NULL, args);
    } else if (kind == PL_EXTERNAL_PRINT_MEMREF) {
        instrument_print_memref(in, call);
    } else if (kind == PL_EXTERNAL_UNKNOWN) {
        PL_EACH (i, args)
            if (pl_llvm_is_ptr(args.data[i]->type))
                pl_san_call(in, "escape", NULL, PL_VALUES(pl_san_state(in, 0), args.data[i]));
    }
}

void pl_instrument_call(PlInstrumenter *in, PlOp *call)
{
    bool is_indirect = !pl_op_props(call)[0];
    if (!is_indirect && !pl_named_function(in, call)) {
        instrument_external(in, call);
        return;
    }
    pl_op_set_attr(call, "memory_effects", NULL);
    pl_op_set_attr(call, "TailCallKind", pl_enum_value_attr(in->ctx, &pl_llvm_tail_call, 0));
    PlValues args = pl_op_operands_in(call, pl_llvm_call_operands(call));
    if (is_indirect)
        pl_san_fault_if(in, pl_shadow(in, args.data[0]), PL_FAULT_POISON_ADDRESS);
    send(in, offsetof(PlSanShared, arguments), PL_SLICE(args, is_indirect, args.len - is_indirect));
    pl_builder_set_after(in->b, call);
    receive(in, offsetof(PlSanShared, results), pl_op_results(call));
}
