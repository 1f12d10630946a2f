/* --sanitize: instruments the functions of a lowered module, and adds what they share. */
#include "convert/sanitize/private.h"
#include "convert/vector/rows.h"
#include "plumb/bufferize.h"
#include "plumb/pass.h"

#include <stddef.h>

#define GLOBALS_FUNCTION PL_SAN_STATE_SYMBOL ".globals"
#define GLOBALS_FLAG PL_SAN_STATE_SYMBOL ".has_globals"

/* Shadows are built member by member, and row by row for a vector. */
enum { MOST_MEMBERS = 1 << 16 };

static void call_with_state(PlInstrumenter *in, const char *name)
{
    pl_san_call(in, name, NULL, PL_VALUES(pl_san_state(in, 0)));
}

/* Whether a program that links the module may call it. */
static bool is_way_in(const PlSanFunction *function)
{
    int64_t linkage = pl_op_attr(function->op, "linkage")->value;
    return function->is_address_taken ||
           (linkage != PL_LINKAGE_INTERNAL && linkage != PL_LINKAGE_PRIVATE);
}

/* Markers */

static void spend_fuel(PlInstrumenter *in, int64_t amount)
{
    PlValue *cost = pl_san_word(in, amount);
    /* The runtime also looks at the stack, which matters at the start of a function. */
    if (!in->options.has_fast_paths || pl_block_is_entry(in->b->block)) {
        pl_san_call_here(in, "spend", NULL, PL_VALUES(cost));
        return;
    }
    PlValue *address = pl_san_state(in, offsetof(PlSanShared, fuel));
    PlValue *left =
        pl_build_binary(in->b, PL_LLVM_SUB, pl_build_llvm_load(in->b, in->i64, address, 0), cost);
    pl_build_llvm_store(in->b, left, address, 0);
    pl_san_fault_if(in, pl_build_llvm_icmp(in->b, PL_ICMP_SLT, left, pl_san_word(in, 0)),
                    PL_FAULT_OUT_OF_FUEL);
}

static void compare_pairs(PlInstrumenter *in, PlFaultKind kind, PlValues pairs)
{
    PlValue *poison = NULL, *fails = NULL;
    PL_EACH (i, pairs)
        poison = pl_flags_or(in, poison, pl_shadow(in, pairs.data[i]));
    pl_san_fault_if(in, poison, PL_FAULT_POISON_ADDRESS);
    PlLlvmIcmp failure = kind == PL_FAULT_OUTSIDE_SHAPE ? PL_ICMP_UGE : PL_ICMP_NE;
    for (uint32_t i = 0; i < pairs.len; i += 2)
        fails = pl_flags_or(in, fails,
                            pl_build_llvm_icmp(in->b, failure, pairs.data[i], pairs.data[i + 1]));
    PlSlowPath path = pl_slow_path_begin(in, fails, true);
    /* A variadic call costs far more than the test. */
    path.is_outlined = true;
    PlValues args = {0};
    PL_PUSH(args, pl_san_state(in, 0));
    PL_PUSH(args, pl_san_word(in, kind));
    PL_PUSH(args, pl_san_site(in));
    PL_PUSH(args, pl_san_word(in, pairs.len / 2));
    uint32_t fixed = args.len;
    PL_EXTEND(args, pairs);
    pl_san_call_variadic(in, "compare", fixed, args);
    pl_slow_path_end(in, path, NULL);
}

static void expand_marker(PlInstrumenter *in, PlOp *op, PlMarker marker)
{
    PlValues operands = pl_op_operands(op);
    switch (marker.kind) {
    case PL_MARK_REACHED: {
        PlValue *address = pl_san_host_address(in, in->options.coverage->reached + marker.detail);
        pl_build_llvm_store(in->b, pl_build_llvm_int(in->b, in->i8, 1), address, 0);
        break;
    }
    case PL_MARK_FUEL:
        if (in->options.host)
            spend_fuel(in, marker.detail);
        break;
    case PL_MARK_FAULT_IF:
        pl_san_fault_if(in, pl_shadow(in, operands.data[0]),
                        marker.detail == PL_FAULT_BAD_STEP ? PL_FAULT_POISON_BRANCH
                                                           : PL_FAULT_POISON_ADDRESS);
        pl_san_fault_if(in, operands.data[0], (PlFaultKind)marker.detail);
        break;
    case PL_MARK_COMPARE:
        compare_pairs(in, (PlFaultKind)marker.detail, operands);
        break;
    case PL_MARK_BORROW:
        if (!is_way_in(in->function))
            break;
        pl_san_call(in, "borrow", NULL,
                    PL_VALUES(pl_san_state(in, 0), operands.data[0], operands.data[1]));
        in->prologue_end = op->prev;
        break;
    case PL_MARK_PARALLEL_BEGIN:
        call_with_state(in, "parallel_begin");
        break;
    case PL_MARK_PARALLEL_TURN:
        call_with_state(in, "parallel_turn");
        break;
    case PL_MARK_PARALLEL_END:
        call_with_state(in, "parallel_end");
        break;
    }
    pl_san_replace(in, op, NULL);
}

/* Control flow */

/* Shadows follow a block's own arguments. */
static void add_shadow_arguments(PlInstrumenter *in, PlBlock *block)
{
    for (uint32_t i = 0, count = block->args.len; i < count; i++) {
        const PlValue *argument = pl_block_arg(block, i);
        if (pl_taint(in->function, argument))
            pl_set_shadow(in, argument,
                          pl_block_add_arg(block, pl_shadow_type(argument->type), in->b->loc));
    }
}

/* An edge of a branch with several gets a block of its own, which adds the shadows. */
static void pass_shadows(PlInstrumenter *in, PlOp *branch, uint32_t edge)
{
    PlBlock *target = pl_op_successor(branch, edge);
    PlValues passed = pl_op_successor_operands(branch, edge), shadows = {0};
    PL_EACH (i, passed)
        if (pl_taint(in->function, pl_block_arg(target, i)))
            PL_PUSH(shadows, pl_shadow_or_zero(in, passed.data[i]));
    if (!shadows.len)
        return;
    if (branch->kind == PL_LLVM_BR) {
        PL_EXTEND(passed, shadows);
        pl_op_set_operands(branch, passed);
        return;
    }
    PlBlock *step = pl_region_add_block(target->region, pl_value_types(passed), branch->loc);
    pl_op_set_successor(branch, edge, step);
    passed = PL_SLICE(step->args, 0, step->args.len);
    PL_EXTEND(passed, shadows);
    PlBuilder b = pl_builder_at_end(step);
    pl_build_llvm_br(&b, target, passed);
}

static void instrument_terminator(PlInstrumenter *in, PlOp *op)
{
    if (op->kind == PL_LLVM_COND_BR || op->kind == PL_LLVM_SWITCH)
        pl_san_fault_if(in, pl_shadow(in, pl_op_operand(op, 0)), PL_FAULT_POISON_BRANCH);
    for (uint32_t i = 0; i < op->num_successors; i++)
        pass_shadows(in, op, i);
    if (op->kind == PL_LLVM_UNREACHABLE)
        pl_san_fault_if(in, pl_build_llvm_int(in->b, in->i1, 1), PL_FAULT_UNREACHABLE);
    if (op->kind != PL_LLVM_RETURN)
        return;
    pl_send_result(in, op);
    if (in->stack_height)
        pl_san_call_here(in, "stack_restore", NULL, PL_VALUES(in->stack_height));
    if (!in->options.host && is_way_in(in->function))
        call_with_state(in, "leave");
}

/* What its bundles claim is a hint, and goes untested. */
static void instrument_assume(PlInstrumenter *in, PlOp *op)
{
    PlValue *holds = pl_op_operand(op, 0);
    pl_san_fault_if(in, pl_shadow(in, holds), PL_FAULT_POISON_BRANCH);
    if (!pl_value_constant(holds) || pl_value_is_int(holds, 0))
        pl_san_fault_if(
            in, pl_build_llvm_icmp(in->b, PL_ICMP_EQ, holds, pl_build_llvm_zero(in->b, in->i1)),
            PL_FAULT_UNREACHABLE);
    pl_san_replace(in, op, NULL);
}

static void instrument_op(PlInstrumenter *in, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    *in->b = pl_builder_before(op);
    PlMarker marker;
    if (pl_marker_of(op, &marker))
        expand_marker(in, op, marker);
    else if (pl_op_has(op, PL_TERMINATOR))
        instrument_terminator(in, op);
    else if (op->kind == PL_LLVM_CALL)
        pl_instrument_call(in, op);
    else if (op->kind == PL_LLVM_INTR_ASSUME)
        instrument_assume(in, op);
    else if (op->kind == PL_LLVM_INTR_TRAP)
        pl_san_fault_if(in, pl_build_llvm_int(in->b, in->i1, 1), PL_FAULT_ASSERTION);
    else if (!pl_instrument_memory(in, op) && op->num_results)
        pl_instrument_value(in, op);
}

/* Functions */

static void build_prologue(PlInstrumenter *in)
{
    PlSanFunction *function = in->function;
    PlBlock *entry = pl_op_body(function->op, 0);
    *in->b = pl_builder_before(function->op);
    pl_builder_set_start(in->b, entry);
    bool may_be_first = is_way_in(function) || !function->calls.len;
    if (!in->options.host && is_way_in(function))
        call_with_state(in, "enter");
    if (in->has_globals && (may_be_first || function->takes_addresses))
        pl_build_llvm_call(in->b, pl_str(GLOBALS_FUNCTION), NULL, (PlValues){0});
    pl_receive_arguments(in);
    in->stack_height = NULL;
    PL_EACH_NESTED_OP (op, function->op)
        if (op->kind == PL_LLVM_ALLOCA && !in->stack_height)
            in->stack_height =
                pl_san_call(in, "stack_save", in->ptr, PL_VALUES(pl_san_state(in, 0)));
    in->prologue_end = in->b->before->prev;
}

/* Most shadows of descriptors turn out to be unused. */
static void erase_unused(PlOp *function)
{
    PL_SCRATCH_SCOPE;
    PlBlocks blocks = pl_region_reachable_blocks(pl_op_region(function, 0));
    for (uint32_t i = blocks.len; i-- > 0;) {
        for (PlOp *op = blocks.data[i]->last, *previous; op; op = previous) {
            previous = op->prev;
            if (pl_op_is_unused(op) && pl_op_is_removable(op))
                pl_op_erase(op);
        }
    }
}

static void instrument_function(PlInstrumenter *in, PlSanFunction *function)
{
    PL_SCRATCH_SCOPE;
    in->function = function;
    in->shadows.len = in->records.len = 0;
    /* The instrumentation has effects of its own. */
    pl_op_set_attr(function->op, "memory_effects", NULL);
    pl_op_set_attr(function->op, "passthrough", NULL);
    PlBlocks blocks = pl_region_reachable_blocks(pl_op_region(function->op, 0));
    PlOps ops = {0};
    PL_EACH (i, blocks)
        PL_EACH_OP (op, blocks.data[i])
            PL_PUSH(ops, op);
    build_prologue(in);
    for (uint32_t i = 1; i < blocks.len; i++)
        add_shadow_arguments(in, blocks.data[i]);
    PL_EACH (i, ops)
        instrument_op(in, ops.data[i]);
    pl_outline_slow_paths(in);
    erase_unused(function->op);
}

/* Globals */

static void add_zeroed_global(PlInstrumenter *in, const char *name, PlType *type,
                              PlLlvmLinkage linkage)
{
    PlBuilder b = pl_builder_at_end(pl_op_body(in->root, 0));
    PlOp *global = pl_build_llvm_global(&b, pl_str(name), type, linkage, false, NULL);
    pl_builder_set_end(&b, pl_region_add_block(pl_op_region(global, 0), (PlTypes){0}, b.loc));
    PL_BUILD(&b, PL_LLVM_RETURN, .operands = PL_VALUES(pl_build_llvm_zero(&b, type)));
}

static bool is_tracked_global(const PlOp *op)
{
    return op->kind == PL_LLVM_MLIR_GLOBAL && (pl_op_attr(op, "value") || pl_op_body(op, 0)) &&
           !pl_op_attr(op, "thread_local_") && !pl_str_starts_with(pl_symbol_name(op), "llvm.");
}

static bool is_uninitialised(const PlInstrumenter *in, const PlOp *global)
{
    const PlBlock *body = pl_op_body(global, 0);
    const PlOp *value = body ? pl_value_def(pl_op_operand(body->last, 0)) : NULL;
    /* A program that links the module may have filled it. */
    if (!in->options.host && pl_op_attr(global, "linkage")->value == PL_LINKAGE_EXTERNAL)
        return false;
    return pl_op_is(value, PL_LLVM_MLIR_UNDEF) || pl_op_is(value, PL_LLVM_MLIR_POISON) ||
           pl_map_get(&in->facts.uninitialised, pl_op_attr(global, "sym_name"));
}

static void register_global(PlInstrumenter *in, const PlOp *global)
{
    PL_SCRATCH_SCOPE;
    PlStr name = pl_symbol_name(global);
    PlAttr *space = pl_op_attr(global, "addr_space");
    int64_t flags = (pl_op_attr(global, "constant") ? PL_SAN_CONSTANT : 0) |
                    (is_uninitialised(in, global) ? PL_SAN_UNINITIALISED : 0);
    in->b->loc = global->loc;
    PlValues args = {0};
    PL_PUSH(args, pl_build_llvm_addressof(in->b, name, space ? (uint32_t)space->value : 0));
    PL_PUSH(args, pl_san_size_of(in, pl_op_attr(global, "global_type")->type));
    PL_PUSH(args, pl_san_word(in, flags));
    PL_PUSH(args, pl_san_host_address(in, in->options.host ? name.data : NULL));
    pl_san_call_here(in, "global", NULL, args);
}

/* A function that tells the runtime about the globals, the first time that it is called. */
static void add_globals_function(PlInstrumenter *in, PlOps globals)
{
    PlBuilder *b = in->b;
    add_zeroed_global(in, GLOBALS_FLAG, in->i1, PL_LINKAGE_INTERNAL);
    *b = pl_builder_at_end(pl_op_body(in->root, 0));
    PlOp *function = pl_build_llvm_func(b, pl_str(GLOBALS_FUNCTION),
                                        pl_llvm_func_type(in->ctx, NULL, (PlTypes){0}, false),
                                        PL_LINKAGE_INTERNAL);
    PlBlock *blocks[3];
    for (size_t i = 0; i < PL_COUNT(blocks); i++)
        blocks[i] = pl_region_add_block(pl_op_region(function, 0), (PlTypes){0}, b->loc);
    pl_builder_set_end(b, blocks[0]);
    PlValue *flag = pl_build_llvm_addressof(b, pl_str(GLOBALS_FLAG), 0);
    pl_build_llvm_cond_br(b, pl_build_llvm_load(b, in->i1, flag, 0), blocks[2], (PlValues){0},
                          blocks[1], (PlValues){0});
    pl_builder_set_end(b, blocks[1]);
    pl_build_llvm_store(b, pl_build_llvm_int(b, in->i1, 1), flag, 0);
    PL_EACH (i, globals)
        register_global(in, globals.data[i]);
    pl_build_llvm_br(b, blocks[2], (PlValues){0});
    pl_builder_set_end(b, blocks[2]);
    PL_BUILD(b, PL_LLVM_RETURN);
}

static void add_standalone_globals(PlInstrumenter *in)
{
    add_zeroed_global(in, PL_SAN_STATE_SYMBOL, pl_llvm_array_type(in->i64, PL_SAN_STATE_BYTES / 8),
                      PL_LINKAGE_WEAK);
    PlBuilder b = pl_builder_at_end(pl_op_body(in->root, 0));
    if (in->site_texts.len)
        pl_build_llvm_global(&b, pl_str(PL_SAN_SITES_SYMBOL),
                             pl_llvm_array_type(in->i8, (int64_t)in->site_texts.len),
                             PL_LINKAGE_PRIVATE, true,
                             pl_string_attr(in->ctx, pl_buf_str(&in->site_texts)));
}

/* The module */

/* Lowering adds overflow flags that the source never promised. */
static void drop_added_flags(PlInstrumenter *in, PlOp *function)
{
    PlAttr *none = pl_enum_value_attr(in->ctx, &pl_llvm_overflow, 0);
    PL_EACH_NESTED_OP (op, function)
        if (op->num_props && pl_op_attr(op, "overflowFlags") &&
            !pl_map_get(&in->facts.own_ops, pl_loc_key(op->loc)))
            pl_op_set_attr(op, "overflowFlags", none);
}

static void instrument_module(PlInstrumenter *in)
{
    PlOps globals = {0};
    PL_EACH_OP (op, pl_op_body(in->root, 0)) {
        bool is_function = op->kind == PL_LLVM_FUNC && pl_op_body(op, 0);
        PL_VEC_AT(in->functions, op->id).op = is_function ? op : NULL;
        if (is_function) {
            drop_added_flags(in, op);
        } else if (is_tracked_global(op)) {
            PL_PUSH(globals, op);
            in->memory_may_hold_poison |= is_uninitialised(in, op);
        }
    }
    in->has_globals = globals.len > 0;
    pl_find_taints(in);
    PL_EACH_OP (op, pl_op_body(in->root, 0))
        if (op->id < in->functions.len && in->functions.items[op->id].op)
            instrument_function(in, &in->functions.items[op->id]);
    if (in->has_globals)
        add_globals_function(in, globals);
    if (!in->options.host)
        add_standalone_globals(in);
}

static void release(PlInstrumenter *in)
{
    for (size_t i = 0; i < in->functions.len; i++) {
        pl_vec_free(&in->functions.items[i].taints);
        pl_vec_free(&in->functions.items[i].calls);
    }
    pl_vec_free(&in->functions);
    pl_vec_free(&in->shadows);
    pl_vec_free(&in->records);
    pl_vec_free(&in->slow_paths);
    pl_map_free(&in->facts.own_ops);
    pl_map_free(&in->facts.uninitialised);
    pl_map_free(&in->site_offsets);
    pl_buf_free(&in->site_texts);
    pl_symbols_destroy(in->symbols);
}

static const PlOp *find_own_symbol(const PlOp *root)
{
    PL_EACH_OP (op, pl_op_body(root, 0))
        if (pl_str_starts_with(pl_symbol_name(op), PL_SAN_STATE_SYMBOL) ||
            pl_str_starts_with(pl_symbol_name(op), "pl_san_"))
            return op;
    return NULL;
}

static int64_t count_members(PlType *type)
{
    int64_t count = 1;
    for (uint32_t i = 0; type->kind == PL_TYPE_VECTOR && i + 1 < type->shape.len; i++)
        count = PL_MIN(count * PL_MIN(type->shape.data[i], MOST_MEMBERS + 1), MOST_MEMBERS + 1);
    if (!pl_llvm_is_aggregate(type))
        return count;
    if (type->element)
        count += PL_MIN(type->shape.data[0], MOST_MEMBERS) * count_members(type->element);
    for (uint32_t i = 0; i < type->inputs.len && count <= MOST_MEMBERS; i++)
        count += count_members(type->inputs.data[i]);
    return PL_MIN(count, MOST_MEMBERS + 1);
}

static bool has_huge_value(PlValues values)
{
    PL_EACH (i, values)
        if (count_members(values.data[i]->type) > MOST_MEMBERS)
            return true;
    return false;
}

static PlStatus refuse_if_unfit(const PlOp *symbol)
{
    if (symbol->kind == pl_op_parent(symbol)->kind || !pl_op_has(symbol, PL_SYMBOL))
        return pl_op_error(symbol,
                           "cannot be sanitized: a module may hold only functions and globals");
    for (const PlOp *op = symbol; op; op = pl_op_next_nested(op, symbol)) {
        PL_SCRATCH_SCOPE;
        if (pl_op_has_scalable_type(op))
            return pl_op_error(op, "cannot be sanitized: it has a scalable vector");
        if (pl_op_has(symbol, PL_FUNCTION) &&
            (has_huge_value(pl_op_operands(op)) || has_huge_value(pl_op_results(op))))
            return pl_op_error(op, "cannot be sanitized: it has a value of over %d members",
                               MOST_MEMBERS);
    }
    return PL_OK;
}

bool pl_is_sanitized(const PlOp *root)
{
    return find_own_symbol(root);
}

PlStatus pl_sanitize(PlOp *root, const PlSanitizeOptions *options)
{
    PL_TRY(pl_run_lowering_passes(root));
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_op_context(root);
    if (pl_is_sanitized(root))
        return pl_error(ctx, find_own_symbol(root)->loc, "the module is sanitized already");
    PL_EACH_OP (op, pl_op_body(root, 0))
        PL_TRY(refuse_if_unfit(op));
    if (pl_bufferize(root, NULL) == PL_PASS_FAILED)
        return PL_FAILED;
    PlBuilder builder = {ctx};
    PlInstrumenter in = {ctx,
                         root,
                         *options,
                         .symbols = pl_symbols_create(),
                         .i1 = pl_int_type(ctx, 1),
                         .i8 = pl_int_type(ctx, 8),
                         .i64 = pl_int_type(ctx, 64),
                         .ptr = pl_llvm_ptr_type(ctx, 0),
                         .b = &builder};
    PlStatus status = pl_lower_with_markers(root, options, &in.facts);
    if (options->coverage)
        options->coverage->reached = pl_alloc(options->coverage->blocks.len + 1, 1);
    if (status == PL_OK)
        instrument_module(&in);
    release(&in);
    return status;
}

static PlPassResult run_sanitize(const PlPassRun *run, PlOp *root)
{
    PlSanitizeOptions options = {.has_fast_paths = pl_pass_bool(run, "fast-paths")};
    return pl_sanitize(root, &options) == PL_OK ? PL_CHANGED : PL_PASS_FAILED;
}

const PlPassDef pl_sanitize_pass = {
    .name = "sanitize",
    .summary = "Lower to the llvm dialect, with checks for undefined behaviour and poison.",
    .anchor = "builtin.module",
    .options =
        (const PlPassOption[]){
            {"fast-paths", PL_OPTION_BOOL, .summary = "Test the common case in line."},
            {0},
        },
    .run = run_sanitize,
};
