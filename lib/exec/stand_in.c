/* Stand-ins print their calls, and make up results that depend on the seed, on their name and on
 * how many calls went before. */
#include "exec/stand_in.h"

#include "dialect/llvm/llvm.h"
#include "exec/numbers.h"
#include "exec/raw_memref.h"
#include "exec/wrapper.h"
#include "plumb/bufferize.h"
#include "support/float.h"
#include "support/hash.h"
#include "support/wide.h"

#include <inttypes.h>
#include <stdio.h>

/* Indices that a stand-in makes up are below the dynamic sizes that it makes up. */
enum { NUMBERS_SHOWN = 64, MADE_UP_SIZE = 4 };

static const char c_prefix[] = "_mlir_ciface_";

typedef struct PlStandIn {
    PlStandIns *owner;
    PlStr name;
    /* Its type before lowering, or NULL. */
    PlType *signature;
    PlHostFunction host;
} PlStandIn;

/* Being called */

static uint64_t hash_numbers(const PlArray *array)
{
    PlNumbers numbers = pl_numbers_of(array);
    uint64_t hash = 0;
    for (int64_t i = 0; i < numbers.count; i++) {
        PL_SCRATCH_SCOPE;
        PlWide number = pl_numbers_get(&numbers, i);
        size_t bytes = pl_wide_word_count(number.width) * sizeof(uint64_t);
        hash = pl_number_is_nan(numbers.layout.number, number)
                   ? pl_hash_mix(hash, 1)
                   : pl_hash_bytes(hash, pl_wide_words(&number), bytes);
    }
    return hash;
}

static void print_argument(PlBuf *line, const PlArray *array)
{
    if (pl_array_count(array) <= NUMBERS_SHOWN)
        pl_array_print(line, array, NUMBERS_SHOWN);
    else
        pl_buf_printf(line, "<%s with hash %016" PRIx64 ">", pl_shape_text(array->shape),
                      hash_numbers(array));
}

/* A function may do anything to a buffer that it is given, but a global may be constant. */
static void take_argument(PlType *type, void *address, uint64_t seed, PlBuf *line)
{
    if (!pl_array_can_hold(type)) {
        pl_buf_text(line, "pointer");
    } else if (!pl_type_is_memref(type)) {
        print_argument(line, &(PlArray){.element = type, .data = address});
    } else {
        PlRawUnranked memref = pl_raw_memref_at(type, address);
        PlArray view = pl_raw_memref_view(type, memref);
        print_argument(line, &view);
        if ((uintptr_t)memref.descriptor->allocated != PL_GLOBAL_ALLOCATION)
            pl_array_randomize(&view, seed, MADE_UP_SIZE);
    }
}

/* What is not set here stays zero. */
static void give_result(PlStandIns *stand_ins, PlType *type, void *address, uint64_t seed)
{
    if (!pl_array_can_hold(type))
        return;
    if (!pl_type_is_memref(type)) {
        pl_array_randomize(&(PlArray){.element = type, .data = address}, seed, MADE_UP_SIZE);
        return;
    }
    PlArray *array =
        pl_array_create(type, pl_default_shape(type, MADE_UP_SIZE), (PlSubject){"a stand-in"});
    if (!array)
        return;
    PL_VEC_PUSH(stand_ins->returned, array);
    pl_array_randomize(array, seed, MADE_UP_SIZE);
    if (type->kind == PL_TYPE_UNRANKED_MEMREF) {
        /* The caller frees this descriptor. */
        PlRawUnranked *unranked = address;
        address = pl_alloc(1, pl_raw_memref_bytes(array->shape.len));
        *unranked = (PlRawUnranked){array->shape.len, address};
    }
    pl_raw_memref_describe(address, array);
}

static void run_stand_in(void *data, char *frame)
{
    PL_SCRATCH_SCOPE;
    const PlStandIn *stand_in = data;
    PlStandIns *stand_ins = stand_in->owner;
    uint64_t seed = pl_hash_mix(pl_hash_mix(0, stand_ins->seed), stand_ins->num_calls++);
    seed = pl_hash_bytes(seed, stand_in->name.data, stand_in->name.len);
    PlTypes inputs = stand_in->host.type->inputs, results = stand_in->host.type->results;
    PL_AUTO_BUF PlBuf line = {0};
    pl_buf_printf(&line, PL_STAND_IN_PREFIX "%.*s(", PL_FMT(stand_in->name));
    PL_EACH (i, inputs) {
        pl_buf_text(&line, i ? ", " : "");
        take_argument(inputs.data[i], frame, pl_hash_mix(seed, i), &line);
        frame += pl_frame_bytes(inputs.data[i]);
    }
    printf("%s)\n", pl_buf_cstr(&line));
    PL_EACH (i, results) {
        memset(frame, 0, pl_frame_bytes(results.data[i]));
        give_result(stand_ins, results.data[i], frame, pl_hash_mix(~seed, i));
        frame += pl_frame_bytes(results.data[i]);
    }
}

/* Choosing and defining */

static bool has_floats(PlTypes types)
{
    PL_EACH (i, types)
        if (pl_number_type(types.data[i])->kind == PL_TYPE_FLOAT)
            return true;
    return false;
}

static bool needs_stand_in(const PlOp *function, PlLibraries *libraries)
{
    PL_SCRATCH_SCOPE;
    PlStr name = pl_symbol_name(function);
    if (!pl_op_has(function, PL_FUNCTION) || pl_op_body(function, 0) ||
        pl_str_starts_with(name, "llvm."))
        return false;
    bool has_c_interface =
        function->kind != PL_LLVM_FUNC && pl_op_attr(function, "llvm.emit_c_interface");
    return !pl_libraries_is_repeatable(
        libraries, pl_scratch_format("%s%.*s", has_c_interface ? c_prefix : "", PL_FMT(name)),
        has_floats(pl_bufferized_signature(function)->inputs) ||
            has_floats(pl_bufferized_signature(function)->results));
}

/* A lowered declaration with a C interface has a body that calls `_mlir_ciface_NAME`. */
static PlOp *without_c_interface(PlOp *function, PlSymbols *symbols)
{
    PlStr name = pl_symbol_name(function);
    PlOp *caller = NULL;
    if (pl_str_starts_with(name, c_prefix))
        caller =
            pl_symbols_find(symbols, pl_op_parent(function), pl_str_drop(name, strlen(c_prefix)));
    if (pl_op_is(caller, PL_LLVM_FUNC) && pl_op_attr(caller, "llvm.emit_c_interface")) {
        pl_op_drop_references(caller);
        while (pl_op_body(caller, 0))
            pl_block_erase(pl_op_body(caller, 0));
        pl_op_set_attr(caller, "linkage", pl_op_attr(function, "linkage"));
        function = caller;
    }
    pl_op_set_attr(function, "llvm.emit_c_interface", NULL);
    return function;
}

void pl_stand_ins_choose(PlStandIns *stand_ins, PlOp *module, PlLibraries *libraries,
                         const PlJitOptions *options)
{
    PL_SCRATCH_SCOPE;
    PlOps chosen = {0};
    PL_EACH_OP (op, pl_op_body(module, 0))
        if (needs_stand_in(op, libraries))
            PL_PUSH(chosen, op);
    PlSymbols *symbols = pl_symbols_create();
    PL_EACH (i, chosen) {
        const PlOp *function = without_c_interface(chosen.data[i], symbols), *source = function;
        PlStandIn stand_in = {stand_ins, pl_symbol_name(function)};
        if (function->kind == PL_LLVM_FUNC && options->source)
            source = pl_symbols_find(symbols, pl_module_op(options->source), stand_in.name);
        if (source && pl_op_has(source, PL_FUNCTION) && source->kind != PL_LLVM_FUNC)
            stand_in.signature = pl_bufferized_signature(source);
        PL_VEC_PUSH(stand_ins->all, pl_arena_copy(&stand_ins->arena, &stand_in, sizeof stand_in));
    }
    pl_symbols_destroy(symbols);
}

PlStatus pl_stand_ins_define(PlStandIns *stand_ins, PlOp *module)
{
    PlSymbols *symbols = pl_symbols_create();
    PlStatus status = PL_OK;
    for (size_t i = 0; i < stand_ins->all.len && status == PL_OK; i++) {
        PlStandIn *stand_in = stand_ins->all.items[i];
        PlOp *function = pl_symbols_find(symbols, module, stand_in->name);
        stand_in->host = (PlHostFunction){run_stand_in, stand_in};
        if (function && !pl_op_body(function, 0))
            status = pl_build_host_call(function, stand_in->signature, &stand_in->host);
    }
    pl_symbols_destroy(symbols);
    return status;
}

void pl_stand_ins_restart(PlStandIns *stand_ins)
{
    stand_ins->num_calls = 0;
    while (stand_ins->returned.len)
        pl_array_destroy(PL_VEC_POP(stand_ins->returned));
}

void pl_stand_ins_free(PlStandIns *stand_ins)
{
    pl_stand_ins_restart(stand_ins);
    pl_vec_free(&stand_ins->returned);
    pl_vec_free(&stand_ins->all);
    pl_arena_free(&stand_ins->arena);
}
