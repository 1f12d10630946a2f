/* --convert-parallel-calls-to-openmp: shares the turns of each outlined loop among threads, through
 * the entry points that GCC's and LLVM's OpenMP runtimes both have. It runs on the llvm dialect. */
#include "convert/openmp/parallel_body.h"
#include "dialect/llvm/llvm.h"
#include "plumb/pass.h"
#include "plumb/symbol.h"

/* With uneven turns, a thread comes back for more about this often. */
enum { UNEVEN_SHARES_PER_THREAD = 32 };

/* The struct that the threads get is the call's arguments. In place of `begin`, which is 0, it
 * counts the turns that were handed out after each thread's first share. */
enum { HANDED_OUT, TURNS };

static PlStatus declare(PlSymbols *symbols, PlOp *before, const char *name, PlType *type)
{
    const PlOp *known = pl_symbols_find(symbols, pl_op_parent(before), pl_str(name));
    if (!known) {
        PlBuilder builder = pl_builder_before(before);
        pl_symbols_add(symbols,
                       pl_build_llvm_func(&builder, pl_str(name), type, PL_LINKAGE_EXTERNAL));
    } else if (known->kind != PL_LLVM_FUNC || pl_op_function_type(known) != type) {
        return pl_op_error(known, "has a name that parallel loops need for the OpenMP runtime");
    }
    return PL_OK;
}

static PlStatus declare_runtime(PlSymbols *symbols, PlOp *before)
{
    PlContext *ctx = pl_op_context(before);
    PlType *i32 = pl_int_type(ctx, 32), *pointer = pl_llvm_ptr_type(ctx, 0);
    PlType *query = pl_llvm_func_type(ctx, i32, (PlTypes){0}, false);
    PL_TRY(declare(symbols, before, "omp_get_thread_num", query));
    PL_TRY(declare(symbols, before, "omp_get_num_threads", query));
    return declare(symbols, before, "GOMP_parallel",
                   pl_llvm_func_type(ctx, NULL, PL_TYPES(pointer, pointer, i32, i32), false));
}

static PlValue *ask_runtime(PlBuilder *builder, const char *name, PlType *index)
{
    PlOp *call =
        pl_build_llvm_call(builder, pl_str(name), pl_int_type(builder->ctx, 32), (PlValues){0});
    PlValue *answer = pl_op_result(call, 0);
    return answer->type == index ? answer : pl_build_cast(builder, PL_LLVM_ZEXT, answer, index);
}

static PlValue *member_address(PlBuilder *builder, PlType *shared, PlValue *address, uint32_t index)
{
    return pl_build_llvm_gep(builder, shared, address, PL_INTS(0, index), (PlValues){0}, 0);
}

/* What each thread runs: its own first share of the turns, and then whichever is next. */
static void define_worker(PlOp *worker, const PlOp *body, PlType *shared, PlTypes members)
{
    PlContext *ctx = pl_op_context(worker);
    PlType *index = members.data[TURNS];
    PlRegion *region = pl_op_region(worker, 0);
    PlBlock *entry = pl_region_add_block(region, PL_TYPES(pl_llvm_ptr_type(ctx, 0)), worker->loc);
    PlBlock *share = pl_region_add_block(region, PL_TYPES(index), worker->loc);
    PlBlock *done = pl_region_add_block(region, (PlTypes){0}, worker->loc);

    PlBuilder builder = pl_builder_at_end(entry), *b = &builder;
    PlValues arguments = PL_ZEROS(PlValues, members.len);
    for (uint32_t i = TURNS; i < members.len; i++)
        arguments.data[i] = pl_build_llvm_load(
            b, members.data[i], member_address(b, shared, pl_block_arg(entry, 0), i), 0);
    PlValue *turns = arguments.data[TURNS], *one = pl_build_llvm_int(b, index, 1);
    PlValue *threads = ask_runtime(b, "omp_get_num_threads", index);
    int64_t shares_each = pl_op_attr(body, PL_PARALLEL_UNEVEN) ? UNEVEN_SHARES_PER_THREAD : 1;
    PlValue *shares =
        pl_build_binary(b, PL_LLVM_MUL, threads, pl_build_llvm_int(b, index, shares_each));
    PlValue *last = pl_build_binary(b, PL_LLVM_SUB, turns, one);
    PlValue *size =
        pl_build_binary(b, PL_LLVM_ADD, pl_build_binary(b, PL_LLVM_UDIV, last, shares), one);
    PlValue *first =
        pl_build_binary(b, PL_LLVM_MUL, ask_runtime(b, "omp_get_thread_num", index), size);
    pl_build_llvm_cond_br(b, pl_build_llvm_icmp(b, PL_ICMP_ULT, first, turns), share,
                          PL_VALUES(first), done, (PlValues){0});

    pl_builder_set_end(b, share);
    PlValue *end = pl_build_binary(b, PL_LLVM_ADD, pl_block_arg(share, 0), size);
    arguments.data[0] = pl_block_arg(share, 0);
    arguments.data[1] = pl_build_binary(b, PL_LLVM_INTR_UMIN, end, turns);
    pl_build_llvm_call(b, pl_symbol_name(body), NULL, arguments);
    PlValue *counter = member_address(b, shared, pl_block_arg(entry, 0), HANDED_OUT);
    PlValue *handed_out = PL_BUILD_VALUE(
        b, PL_LLVM_ATOMICRMW, .operands = PL_VALUES(counter, size),
        .props = PL_ATTRS(pl_i64_attr(ctx, PL_LLVM_RMW_ADD), pl_i64_attr(ctx, PL_ORDER_MONOTONIC)));
    PlValue *next =
        pl_build_binary(b, PL_LLVM_ADD, handed_out, pl_build_binary(b, PL_LLVM_MUL, threads, size));
    pl_build_llvm_cond_br(b, pl_build_llvm_icmp(b, PL_ICMP_ULT, next, turns), share,
                          PL_VALUES(next), done, (PlValues){0});

    pl_builder_set_end(b, done);
    PL_BUILD(b, PL_LLVM_RETURN);
}

static void fork_at(PlSymbols *symbols, PlOp *call, PlOp *body)
{
    PL_SCRATCH_SCOPE;
    PlBuilder builder = pl_builder_before(body), *b = &builder;
    PlType *i32 = pl_int_type(b->ctx, 32), *pointer = pl_llvm_ptr_type(b->ctx, 0);
    PlTypes members = pl_op_operand_types(call);
    PlType *shared = pl_llvm_struct_type(b->ctx, members);
    const char *wanted = pl_scratch_format("%s.worker", pl_symbol_name(body).data);
    PlStr name = pl_symbols_unique_name(symbols, pl_op_parent(body), pl_str(wanted))->text;
    PlOp *worker = pl_build_llvm_func(
        b, name, pl_llvm_func_type(b->ctx, NULL, PL_TYPES(pointer), false), PL_LINKAGE_INTERNAL);
    pl_symbols_add(symbols, worker);
    define_worker(worker, body, shared, members);

    builder.loc = call->loc;
    pl_builder_set_start(b, pl_op_body(pl_op_enclosing(call, PL_FUNCTION), 0));
    PlValue *address = pl_build_llvm_alloca(b, shared, pl_build_llvm_int(b, i32, 1), 0);
    pl_builder_set_before(b, call);
    PL_EACH (i, members)
        pl_build_llvm_store(b, pl_op_operand(call, i), member_address(b, shared, address, i), 0);
    PlValue *turns = pl_op_operand(call, TURNS);
    PlValue *least =
        pl_build_llvm_int(b, turns->type, pl_op_attr(body, PL_PARALLEL_MIN_TURNS)->value);
    /* One thread for a short loop. Zero leaves the number to OMP_NUM_THREADS. */
    PlValue *threads =
        pl_build_cast(b, PL_LLVM_ZEXT, pl_build_llvm_icmp(b, PL_ICMP_ULT, turns, least), i32);
    pl_build_llvm_call(b, pl_str("GOMP_parallel"), NULL,
                       PL_VALUES(pl_build_llvm_addressof(b, name, 0), address, threads,
                                 pl_build_llvm_int(b, i32, 0)));
    pl_op_erase(call);
}

/* The outlined loop that `op` calls with all its turns, or NULL. */
static PlOp *called_loop(PlSymbols *symbols, const PlOp *module, const PlOp *op)
{
    PlAttr *callee = op->kind == PL_LLVM_CALL ? pl_op_attr(op, "callee") : NULL;
    PlOp *body = callee ? pl_symbols_resolve(symbols, op, callee) : NULL;
    bool is_loop =
        body && pl_op_parent(body) == module &&
        pl_attr_is(pl_op_attr(body, PL_PARALLEL_MIN_TURNS), PL_ATTR_INT) &&
        pl_op_enclosing(op, PL_FUNCTION) && !op->num_results && op->num_operands > TURNS &&
        pl_op_operand_type(op, 0) == pl_op_operand_type(op, TURNS) &&
        pl_op_operand_type(op, 0)->width >= 32 && pl_value_is_int(pl_op_operand(op, 0), 0);
    return is_loop ? body : NULL;
}

static PlPassResult run_fork(const PlPassRun *run, PlOp *module)
{
    PlSymbols *symbols = pl_symbols_create();
    PlOps calls = {0};
    PL_EACH_NESTED_OP (op, module)
        if (called_loop(symbols, module, op))
            PL_PUSH(calls, op);
    PlPassResult result = calls.len ? PL_CHANGED : PL_UNCHANGED;
    if (calls.len && declare_runtime(symbols, pl_op_body(module, 0)->first) != PL_OK)
        result = PL_PASS_FAILED;
    for (uint32_t i = 0; result == PL_CHANGED && i < calls.len; i++)
        fork_at(symbols, calls.data[i], called_loop(symbols, module, calls.data[i]));
    pl_symbols_destroy(symbols);
    return result;
}

const PlPassDef pl_convert_parallel_calls_to_openmp_pass = {
    .name = "convert-parallel-calls-to-openmp",
    .summary = "After lowering, run the loops of --outline-parallel-loops on OpenMP's threads.",
    .anchor = "builtin.module",
    .run = run_fork,
};
