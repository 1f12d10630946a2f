/* --inline. It works from the functions that stay down into their callees, so a body is copied only
 * to where it ends up, and a chain of calls takes linear time. */
#include "analysis/call_graph.h"
#include "dialect/affine/affine.h"
#include "dialect/cf/cf.h"
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "dialect/scf/scf.h"
#include "dialect/ub/ub.h"
#include "plumb/symbol.h"
#include "rewrite/isolated.h"
#include "support/vec.h"
#include "transform/general/general.h"

enum {
    /* The pass copies at most this many ops, and so many more for each that it was given. */
    SPARE_COPIES = 1 << 20,
    COPIES_PER_OP = 16,
    /* How much of its callees' stack memory a function keeps until it returns. */
    MAX_KEPT_STACK_BYTES = 1 << 16,
};

/* What inlining needs to know of a function. */
typedef struct Summary {
    bool is_known, is_queued;
    bool has_affine_maps, has_odd_exit;
    /* Whether it has regions, branches or calls, any of which may become several blocks. */
    bool has_control;
    size_t num_ops;
    uint32_t depth;
    /* What its allocas take outside any `memref.alloca_scope`; PL_DYNAMIC if that is not fixed. */
    int64_t stack_bytes;
} Summary;

typedef struct Inliner {
    PlCallGraph graph;
    Summary *summaries;
    int64_t threshold, copies_left;
    PL_VEC(const PlCallNode *) functions;
    /* Of the function being worked on. The last call is taken first, so splitting its block moves
     * only the ops up to the next. */
    PL_VEC(PlOp *) calls;
    /* The calls that are done, each with the values for its results as its operands. */
    PL_VEC(PlOp *) inlined;
    size_t caller_ops;
    int64_t kept_stack_bytes;
} Inliner;

static int64_t stack_bytes(const PlOp *op, const PlOp *function)
{
    if (op->kind != PL_MEMREF_ALLOCA && op->kind != PL_LLVM_ALLOCA)
        return 0;
    PlType *type = pl_op_result_type(op, 0);
    if (op->kind == PL_LLVM_ALLOCA || op->block != pl_op_body(function, 0) || type->layout)
        return PL_DYNAMIC;
    int64_t bytes =
        pl_size_mul(pl_shape_count(type->shape), (int64_t)pl_element_bytes(type->element));
    return pl_size_add(bytes, 1);
}

static void summarize(Summary *summary, const PlOp *function, const PlOp *parent, uint32_t depth,
                      bool is_scoped)
{
    summary->depth = PL_MAX(summary->depth, depth);
    PL_EACH_REGION (region, parent) {
        PL_EACH_BLOCK (block, region) {
            PL_EACH_OP (op, block) {
                summary->num_ops++;
                summary->has_control |=
                    op->num_regions || op->num_successors || op->kind == PL_FUNC_CALL;
                summary->has_affine_maps |= pl_affine_num_maps(op) > 0;
                if (!is_scoped)
                    summary->stack_bytes =
                        pl_size_add(summary->stack_bytes, stack_bytes(op, function));
                if (op->num_regions)
                    summarize(summary, function, op, depth + 1,
                              is_scoped || op->kind == PL_MEMREF_ALLOCA_SCOPE);
            }
        }
    }
}

static const Summary *summary_of(Inliner *inliner, const PlCallNode *node)
{
    Summary *summary = &inliner->summaries[node->index];
    if (!summary->is_known) {
        *summary = (Summary){.is_known = true, .is_queued = summary->is_queued};
        summary->has_odd_exit = !pl_function_returns(node->function, &(PlOps){0});
        summarize(summary, node->function, node->function, 0, false);
    }
    return summary;
}

static void keep_function(Inliner *inliner, const PlCallNode *node)
{
    if (!inliner->summaries[node->index].is_queued)
        PL_VEC_PUSH(inliner->functions, node);
    inliner->summaries[node->index].is_queued = true;
}

static void queue_calls(Inliner *inliner, PlOp *root)
{
    PL_EACH_OWN_OP (op, root)
        if (op->kind == PL_FUNC_CALL)
            PL_VEC_PUSH(inliner->calls, op);
}

/* Why `call` must stay, or NULL. */
static const char *obstacle(Inliner *inliner, const PlOp *call, const PlCallNode *callee)
{
    if (pl_op_attr(call, "no_inline") || pl_op_attr(callee->function, "no_inline"))
        return "it is marked no_inline";
    if (callee->is_recursive)
        return "its callee is recursive";
    const Summary *summary = summary_of(inliner, callee);
    if (summary->has_odd_exit)
        return "its callee has an unknown terminator";
    if (inliner->threshold >= 0 &&
        summary->num_ops * 100 / inliner->caller_ops > (uint64_t)inliner->threshold)
        return "its callee is over the threshold";
    if ((int64_t)summary->num_ops > inliner->copies_left)
        return "the module has grown too much";
    uint32_t depth = summary->depth;
    for (const PlOp *around = pl_op_parent(call); around; around = pl_op_parent(around), depth++)
        if (!around->info->dialect || pl_op_has(around, PL_QUALIFIES_BODY))
            return "an op around it may not allow other ops";
    /* Types and attributes count as nesting too, so half is left for them. */
    return depth > PL_MAX_NESTING / 2 ? "regions would nest too deeply" : NULL;
}

static bool has_valid_maps(const PlOp *root)
{
    PL_AUTO_MAP PlMap memo = {0};
    const PlRegion *scope = pl_affine_scope(root->block);
    PL_EACH_OWN_OP (op, root) {
        for (uint32_t i = 0; i < pl_affine_num_maps(op); i++) {
            PL_SCRATCH_SCOPE;
            PlApplied applied = pl_affine_applied(op, i);
            PL_EACH (j, applied.operands)
                if (!(j < applied.map->num_dims ? pl_affine_is_dim : pl_affine_is_symbol)(
                        applied.operands.data[j], scope, &memo))
                    return false;
        }
    }
    return true;
}

/* An `scf.execute_region` before `call` that does what the call does. */
static PlOp *build_copy(PlOp *call, const PlOp *callee)
{
    PlBuilder builder = pl_builder_before(call);
    PlOp *copy = PL_BUILD(&builder, PL_SCF_EXECUTE_REGION, .results = pl_op_result_types(call));
    pl_region_clone(pl_op_region(callee, 0), pl_op_region(copy, 0), NULL, NULL);
    PlBlock *entry = pl_op_body(copy, 0);
    PL_EACH (i, entry->args)
        pl_value_replace_uses(entry->args.data[i], pl_op_operand(call, i));
    pl_block_remove_args(entry, 0, entry->args.len);
    return copy;
}

/* Ends each block of `region` that returns with an op of `kind` instead. */
static void replace_returns(PlRegion *region, PlOpKind kind, PlBlocks successors)
{
    PL_EACH_BLOCK (block, region) {
        PlOp *exit = block->last;
        if (exit->kind != PL_FUNC_RETURN)
            continue;
        PlBuilder builder = pl_builder_before(exit);
        PL_BUILD(&builder, kind, .operands = pl_op_operands(exit), .successors = successors);
        pl_op_erase(exit);
    }
}

/* Puts the ops of `copy` in its place if the region there can hold them. Returns its results. */
static PlValues dissolve(PlOp *copy)
{
    PlRegion *region = pl_op_region(copy, 0);
    PlBlock *block = copy->block, *entry = region->first;
    const PlOp *parent = pl_op_parent(copy);
    PlValues results = {0};
    if (entry == region->last && entry->last->kind == PL_FUNC_RETURN) {
        results = pl_op_operands(entry->last);
        pl_op_erase(entry->last);
    } else if (parent->kind == PL_FUNC_FUNC || parent->kind == PL_SCF_EXECUTE_REGION) {
        PlBlock *rest = pl_block_split(block, copy->next);
        for (uint32_t i = 0; i < copy->num_results; i++)
            PL_PUSH(results, pl_block_add_arg(rest, pl_op_result_type(copy, i), copy->loc));
        replace_returns(region, PL_CF_BR, PL_BLOCKS(rest));
        while (entry->next)
            pl_block_move(entry->next, block->region, rest);
    } else {
        replace_returns(region, PL_SCF_YIELD, (PlBlocks){0});
        return pl_op_results(copy);
    }
    pl_block_splice(entry, block, copy);
    pl_op_erase(copy);
    return results;
}

static PlValues dissolve_in_alloca_scope(PlOp *copy)
{
    PlBuilder builder = pl_builder_before(copy);
    PlOp *scope = PL_BUILD(&builder, PL_MEMREF_ALLOCA_SCOPE, .results = pl_op_result_types(copy));
    pl_builder_set_end(&builder,
                       pl_region_add_block(pl_op_region(scope, 0), (PlTypes){0}, copy->loc));
    pl_builder_insert(&builder, copy);
    PlValues results = dissolve(copy);
    PL_BUILD(&builder, PL_MEMREF_ALLOCA_SCOPE_RETURN, .operands = results);
    return pl_op_results(scope);
}

/* The function around `call`, unless several runs of the call may be under way at once. */
static PlOp *sequential_caller(const PlOp *call)
{
    PlOp *op = pl_op_parent(call);
    while (op->kind == PL_AFFINE_FOR || op->kind == PL_SCF_FOR || op->kind == PL_SCF_WHILE ||
           (pl_op_has(op, PL_NESTED_EFFECTS) && !pl_op_has(op, PL_LOOP | PL_ISOLATED)))
        op = pl_op_parent(op);
    return op->kind == PL_FUNC_FUNC ? op : NULL;
}

static void hoist_allocas(const PlOp *copy, PlBlock *entry)
{
    PL_EACH_OP_SAFE (op, pl_op_body(copy, 0))
        if (op->kind == PL_MEMREF_ALLOCA)
            pl_op_move(op, entry, entry->first);
}

static const char *inline_call(Inliner *inliner, PlOp *call, const PlCallNode *callee)
{
    const Summary *summary = summary_of(inliner, callee);
    bool is_at_top = pl_op_parent(call)->kind == PL_FUNC_FUNC;
    int64_t kept = pl_size_add(inliner->kept_stack_bytes, summary->stack_bytes);
    bool can_keep = kept != PL_DYNAMIC && kept <= MAX_KEPT_STACK_BYTES;
    bool needs_scope =
        summary->stack_bytes && (!is_at_top || !pl_block_is_entry(call->block) || !can_keep);
    /* MLIR cannot lower a scope that comes to hold several blocks. */
    PlOp *keeper = NULL;
    if (needs_scope && summary->has_control) {
        if (!can_keep || !(keeper = sequential_caller(call)))
            return "its callee has both control flow and allocas that the caller cannot keep";
        needs_scope = false;
    }
    inliner->copies_left -= (int64_t)summary->num_ops;
    PlOp *copy = build_copy(call, callee->function);
    if (summary->has_affine_maps && (!is_at_top || needs_scope) && !has_valid_maps(copy)) {
        pl_op_erase(copy);
        return "an affine op in its callee would get an operand that is no dimension or symbol";
    }
    if (keeper)
        hoist_allocas(copy, pl_op_body(keeper, 0));
    queue_calls(inliner, copy);
    if (!needs_scope)
        inliner->kept_stack_bytes = kept;
    pl_op_set_operands(call, needs_scope ? dissolve_in_alloca_scope(copy) : dissolve(copy));
    PL_VEC_PUSH(inliner->inlined, call);
    return NULL;
}

/* The last call to be inlined goes first, so that no use moves along a whole chain of calls. */
static void erase_inlined(Inliner *inliner)
{
    while (inliner->inlined.len) {
        PlOp *call = PL_VEC_POP(inliner->inlined);
        PlBuilder builder = pl_builder_before(call);
        for (uint32_t i = 0; i < call->num_results; i++) {
            PlValue *value = pl_op_operand(call, i);
            /* In unreachable code a call may be passed its own result. */
            if (pl_value_def(value) == call)
                value = pl_build_poison(&builder, value->type);
            pl_value_replace_uses(pl_op_result(call, i), value);
        }
        pl_op_erase(call);
    }
}

static bool inline_into(Inliner *inliner, const PlCallNode *caller)
{
    bool changed = false;
    queue_calls(inliner, caller->function);
    inliner->caller_ops = PL_MAX(pl_op_weight(caller->function), 1);
    inliner->kept_stack_bytes = 0;
    while (inliner->calls.len) {
        PL_SCRATCH_SCOPE;
        PlOp *call = PL_VEC_POP(inliner->calls);
        const PlCallNode *callee = pl_call_graph_callee(&inliner->graph, call);
        if (!callee)
            continue;
        const char *reason = obstacle(inliner, call, callee) ?: inline_call(inliner, call, callee);
        changed |= !reason;
        if (reason) {
            pl_op_remark(call, "is not inlined: %s", reason);
            keep_function(inliner, callee);
        }
    }
    erase_inlined(inliner);
    inliner->summaries[caller->index].is_known = false;
    return changed;
}

static bool inline_all(PlOp *root, int64_t threshold, int64_t *copies_left)
{
    PL_SCRATCH_SCOPE;
    Inliner inliner = {pl_call_graph(root), .threshold = threshold, .copies_left = *copies_left};
    inliner.summaries = PL_SCRATCH(Summary, inliner.graph.nodes.len);
    PL_EACH (i, inliner.graph.nodes)
        if (!inliner.graph.nodes.data[i]->is_closed)
            keep_function(&inliner, inliner.graph.nodes.data[i]);
    bool changed = false;
    for (size_t i = 0; i < inliner.functions.len; i++)
        changed |= inline_into(&inliner, inliner.functions.items[i]);
    *copies_left = inliner.copies_left;
    pl_call_graph_free(&inliner.graph);
    pl_vec_free(&inliner.functions);
    pl_vec_free(&inliner.calls);
    pl_vec_free(&inliner.inlined);
    return changed;
}

static PlStatus read_clean_ups(const PlPassRun *run, PlPipeline *pipeline)
{
    const char *own = pl_pass_string(run, "op-pipelines");
    if (!strstr(own, "func.func"))
        PL_TRY(pl_pipeline_parse(
            pipeline, pl_str(pl_scratch_format("any(func.func(%s))",
                                               pl_pass_string(run, "default-pipeline")))));
    return pl_pipeline_parse(pipeline, pl_str(pl_scratch_format("any(%s)", own)));
}

static bool has_indirect_call(const PlOp *root)
{
    PL_EACH_NESTED_OP (op, root)
        if (op->kind == PL_FUNC_CALL_INDIRECT)
            return true;
    return false;
}

/* Another round is of use only where cleaning up may have made a call direct. */
static PlPassResult inline_in_rounds(const PlPassRun *run, PlOp *root, const PlPipeline *clean_ups)
{
    int64_t copies_left = SPARE_COPIES + COPIES_PER_OP * (int64_t)pl_op_weight(root);
    int64_t threshold = pl_pass_int(run, "inlining-threshold");
    PlPassResult result = PL_UNCHANGED;
    bool may_find_more = true;
    for (int64_t left = pl_pass_int(run, "max-iterations"); may_find_more && left > 0; left--) {
        bool changed = inline_all(root, threshold, &copies_left);
        changed |= pl_erase_dead_symbols(root, true);
        may_find_more = has_indirect_call(root);
        PlPassResult cleaned = pl_pipeline_run_on(clean_ups, root);
        if (cleaned == PL_PASS_FAILED)
            return cleaned;
        if (cleaned == PL_UNCHANGED && !changed)
            break;
        result = PL_CHANGED;
    }
    return result;
}

static PlPassResult run_inline(const PlPassRun *run, PlOp *root)
{
    if (!pl_op_has(root, PL_SYMBOL_TABLE)) {
        pl_op_error(root, "has no symbol table for inline to work on");
        return PL_PASS_FAILED;
    }
    PlPipeline *clean_ups = pl_pipeline_create(pl_op_context(root));
    PlPassResult result = read_clean_ups(run, clean_ups) == PL_OK
                              ? inline_in_rounds(run, root, clean_ups)
                              : PL_PASS_FAILED;
    pl_pipeline_destroy(clean_ups);
    return result;
}

static const PlPassOption options[] = {
    {"default-pipeline", PL_OPTION_STRING, "canonicalize", "The passes to run on each function."},
    {"op-pipelines", PL_OPTION_STRING, NULL, "Instead, passes by op: 'func.func(cse)'."},
    {"max-iterations", PL_OPTION_INT, "4", "The most rounds of inlining and running those."},
    {"inlining-threshold", PL_OPTION_INT, "-1",
     "The most ops in a callee for each hundred in its caller; -1 for no limit."},
    {0},
};

const PlPassDef pl_inline_pass = {
    .name = "inline",
    .summary = "Replace calls by their callees' bodies, and erase the private functions left over.",
    .options = options,
    .run = run_inline,
};
