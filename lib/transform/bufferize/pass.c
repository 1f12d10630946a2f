/* --one-shot-bufferize: finds the row of each op, checks every function, then rewrites them. */
#include "dialect/arith/arith.h"
#include "dialect/func/func.h"
#include "dialect/linalg/linalg.h"
#include "dialect/scf/scf.h"
#include "plumb/text.h"
#include "plumb/visit.h"
#include "transform/bufferize/private.h"

static PlTypes bufferized_types(PlTypes types)
{
    PlTypes converted = PL_ZEROS(PlTypes, types.len);
    PL_EACH (i, types)
        converted.data[i] = pl_bufferized_type(types.data[i]);
    return converted;
}

PlType *pl_bufferized_type(PlType *type)
{
    PL_SCRATCH_SCOPE;
    switch (type->kind) {
    case PL_TYPE_TENSOR:
        return pl_memref_type(type->shape, type->element, NULL, NULL);
    case PL_TYPE_UNRANKED_TENSOR:
        return pl_unranked_memref_type(type->element, NULL);
    case PL_TYPE_FUNCTION:
        return pl_function_type(type->ctx, bufferized_types(type->inputs),
                                bufferized_types(type->results));
    default:
        return type;
    }
}

void *pl_function_memory(PlBufferizer *b, size_t count, size_t size)
{
    return memset(pl_arena_alloc(&b->arena, PL_MAX(count, 1) * size), 0, count * size);
}

/* Rows */

static bool has_tensors(const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (pl_type_is_tensor(pl_op_operand_type(op, i)))
            return true;
    for (uint32_t i = 0; i < op->num_results; i++)
        if (pl_type_is_tensor(pl_op_result_type(op, i)))
            return true;
    return false;
}

static const PlBufferizeRow *find_row(const PlOp *op)
{
    const PlBufferizeRow *lists[] = {pl_view_rows, pl_element_rows, pl_control_rows,
                                     pl_boundary_rows};
    for (size_t i = 0; i < PL_COUNT(lists); i++)
        for (const PlBufferizeRow *row = lists[i]; row->rewrite; row++)
            if (row->kind == op->kind)
                return row;
    if (pl_op_is_structured(op))
        return &pl_structured_row;
    return pl_op_has(op, PL_ELEMENTWISE) && !op->num_regions ? &pl_elementwise_row : &pl_kept_row;
}

static bool is_chosen(const PlBufferizeOptions *options, const char *dialect)
{
    PL_EACH (i, options->dialects)
        if (pl_str_is(options->dialects.data[i], dialect))
            return true;
    return !options->dialects.len;
}

static bool is_filtered_out(const PlBufferizeOptions *options, const PlOp *op)
{
    if (pl_op_dialect(op) == PL_DIALECT_FUNC)
        return options->keeps_signatures;
    return !pl_op_has(op, PL_TERMINATOR) && !is_chosen(options, op->info->dialect->name);
}

/* Whether the first region is one block that yields the results. */
static bool yields_at_once(const PlOp *op)
{
    return pl_region_has_one_block(pl_op_region(op, 0)) &&
           pl_op_body(op, 0)->last->num_operands == op->num_results;
}

const PlBufferizeRow *pl_choose_row(const PlBufferizeOptions *options, const PlOp *op)
{
    bool is_on_tensors = has_tensors(op);
    if (!is_on_tensors && !op->num_regions && !op->num_successors)
        return &pl_container_row;
    const PlBufferizeRow *row = find_row(op);
    if (is_on_tensors) {
        if (row == &pl_kept_row || is_filtered_out(options, op))
            return &pl_kept_row;
    } else if (op->num_regions && (!op->kind || pl_op_has(op, PL_ISOLATED))) {
        return &pl_kept_row;
    } else if (row == &pl_kept_row ||
               (!op->num_successors && row->regions == PL_REPEATED_REGIONS)) {
        /* Only branches and alternatives have anything to do for tensors that they do not take. */
        return &pl_container_row;
    }
    if (row->accepts && !row->accepts(op))
        return &pl_kept_row;
    return row->regions == PL_ALTERNATIVE_REGIONS && !yields_at_once(op) ? &pl_flow_row : row;
}

/* Restating ops as others, before the analysis */

static bool selects_whole_tensors(const PlOp *op)
{
    return op->kind == PL_ARITH_SELECT && pl_type_is_tensor(pl_op_result_type(op, 0)) &&
           !pl_type_is_tensor(pl_op_operand_type(op, 0));
}

static bool holds_tensors(const PlOp *root)
{
    PL_EACH_NESTED_OP (op, root)
        if (has_tensors(op))
            return true;
    return has_tensors(root);
}

static bool reduces_with_tensors(const PlOp *op)
{
    return op->kind == PL_SCF_PARALLEL && holds_tensors(pl_op_body(op, 0)->last);
}

static bool is_decomposed(const PlBufferizeOptions *options, const PlOp *op)
{
    return pl_can_decompose(op) && op->num_results && !is_filtered_out(options, op);
}

static PlValues build_choice(PlBuilder *builder, const PlOp *select)
{
    PlOp *choice =
        pl_build_scf_if(builder, pl_op_operand(select, 0), pl_op_result_types(select), true);
    for (uint32_t i = 0; i < 2; i++) {
        PlBuilder inside = pl_builder_inside(builder, choice, i);
        pl_build_scf_yield(&inside, PL_VALUES(pl_op_operand(select, 1 + i)));
    }
    return pl_op_results(choice);
}

static PlWalkAction restate(void *data, PlOp *op)
{
    PL_SCRATCH_SCOPE;
    const PlBufferizer *b = data;
    PL_EACH_REGION (region, op)
        if (region->first != region->last)
            pl_blocks_erase(pl_region_unreachable_blocks(region));
    PlBuilder builder = pl_builder_before(op);
    if (selects_whole_tensors(op))
        pl_op_replace(op, build_choice(&builder, op));
    else if (reduces_with_tensors(op))
        pl_op_replace(op, pl_build_scf_nest(&builder, op));
    else if (is_decomposed(b->options, op))
        pl_op_replace(op, pl_build_decomposed(&builder, op));
    return PL_WALK_ADVANCE;
}

/* Checks, which come before any change */

static PlStatus check_type(const PlOp *op, PlType *type, bool *is_found)
{
    if (!pl_type_is_tensor(type) && type->kind != PL_TYPE_FUNCTION)
        return PL_OK;
    *is_found |= pl_type_is_tensor(type);
    if (pl_type_fault(pl_bufferized_type(type)))
        return pl_op_error(op, "cannot be bufferized: no memref holds the elements of %s",
                           pl_type_text(type));
    PL_EACH (i, type->inputs)
        PL_TRY(check_type(op, type->inputs.data[i], is_found));
    PL_EACH (i, type->results)
        PL_TRY(check_type(op, type->results.data[i], is_found));
    return PL_OK;
}

typedef struct Check {
    const PlBufferizeOptions *options;
    bool has_tensors;
    /* A branch that is not of the cf dialect. */
    const PlOp *foreign_branch;
} Check;

static PlStatus check_regions(Check *check, const PlOp *parent);

static PlStatus check_op(Check *check, const PlOp *op)
{
    PL_SCRATCH_SCOPE;
    const PlBufferizeOptions *options = check->options;
    for (uint32_t i = 0; i < op->num_results; i++)
        PL_TRY(check_type(op, pl_op_result_type(op, i), &check->has_tensors));
    if (op->num_successors && pl_op_dialect(op) != PL_DIALECT_CF)
        check->foreign_branch = op;
    if (reduces_with_tensors(op) || op->kind == PL_SCF_REDUCE || op->kind == PL_SCF_REDUCE_RETURN ||
        is_decomposed(options, op))
        return check_regions(check, op);
    const PlBufferizeRow *row = pl_choose_row(options, op);
    if (row == &pl_kept_row && !options->allows_unknown_ops && !pl_op_has(op, PL_ISOLATED) &&
        holds_tensors(op) && (!op->kind || !is_filtered_out(options, op)))
        return pl_op_error(op, "has tensors, and cannot be bufferized");
    return row->regions == PL_OPAQUE_REGIONS ? PL_OK : check_regions(check, op);
}

static PlStatus check_regions(Check *check, const PlOp *parent)
{
    PL_EACH_REGION (region, parent)
        PL_EACH_BLOCK (block, region) {
            PL_EACH (i, block->args)
                PL_TRY(check_type(parent, pl_block_arg(block, i)->type, &check->has_tensors));
            PL_EACH_OP (op, block)
                PL_TRY(check_op(check, op));
        }
    return PL_OK;
}

typedef struct Pass {
    PlBufferizeOptions options;
    PL_VEC(PlFunctionJob) jobs;
} Pass;

static PlStatus check_function(void *data, size_t index)
{
    const Pass *pass = data;
    PlFunctionJob *job = &pass->jobs.items[index];
    Check check = {&pass->options};
    pl_op_prefetch(job->function);
    PL_TRY(check_type(job->function, pl_func_type(job->function), &check.has_tensors));
    PL_TRY(check_regions(&check, job->function));
    if (check.has_tensors && check.foreign_branch)
        return pl_op_error(check.foreign_branch, "is a branch that tensors cannot be taken across");
    job->has_tensors = check.has_tensors;
    return PL_OK;
}

static PlStatus find_functions(Pass *pass, const PlOp *module)
{
    PL_EACH_OP (op, pl_op_body(module, 0)) {
        if (op->kind == module->kind)
            PL_TRY(find_functions(pass, op));
        else if (op->kind == PL_FUNC_FUNC)
            PL_VEC_PUSH(pass->jobs, (PlFunctionJob){op});
        else if (pl_op_has(op, PL_CALL) && has_tensors(op) && !pass->options.keeps_signatures)
            return pl_op_error(op, "has tensors outside a function, and cannot be bufferized");
    }
    return PL_OK;
}

/* Functions */

static void borrow_arguments(PlBufferizer *b, PlBlock *entry)
{
    b->builder = pl_builder_before(entry->first);
    PL_EACH (i, entry->args) {
        PlTensor *tensor = pl_tensor_of(b, pl_block_arg(entry, i));
        if (tensor && b->options->keeps_signatures) {
            pl_borrow(b, tensor);
        } else if (tensor) {
            pl_value_set_type(tensor->value, pl_bufferized_type(tensor->type));
            pl_define(b, tensor, tensor->value, NULL);
        }
    }
}

static void finish_function(PlBufferizer *b)
{
    for (size_t i = 0; i < b->late_frees.len; i++) {
        PlBuilder builder = pl_builder_before(b->late_frees.items[i].after);
        pl_builder_set_after(&builder, builder.before);
        pl_build_dealloc(&builder, b->late_frees.items[i].buffer);
    }
    for (size_t i = 0; i < b->replaced.len; i++) {
        pl_op_detach(b->replaced.items[i]);
        pl_op_drop_references(b->replaced.items[i]);
    }
    for (size_t i = 0; i < b->replaced.len; i++)
        pl_op_erase(b->replaced.items[i]);
    pl_arena_free(&b->arena);
    pl_vec_free(&b->numbered);
    pl_vec_free(&b->flips);
    pl_vec_free(&b->temporaries);
    pl_vec_free(&b->replaced);
    pl_vec_free(&b->late_frees);
}

static PlStatus bufferize_function(void *data, size_t index)
{
    const Pass *pass = data;
    PlBufferizer b = {&pass->options, &pass->jobs.items[index]};
    PlOp *function = b.job->function;
    if (!b.job->has_tensors)
        return PL_OK;
    if (!pl_function_is_declaration(function)) {
        pl_op_prefetch(function);
        pl_walk_post_order(function, restate, &b);
        pl_find_deaths(&b);
        borrow_arguments(&b, pl_op_body(function, 0));
        pl_bufferize_region(&b, pl_op_region(function, 0));
        finish_function(&b);
    }
    if (!b.options->keeps_signatures)
        pl_op_set_attr(function, "function_type",
                       pl_type_attr(pl_bufferized_type(pl_func_type(function))));
    return PL_OK;
}

bool pl_needs_bufferizing(const PlOp *root)
{
    if (!pl_context_has_tensors(pl_op_context(root)))
        return false;
    PL_EACH_NESTED_OP (op, root)
        if (op->kind == PL_FUNC_FUNC ? pl_bufferized_type(pl_func_type(op)) != pl_func_type(op)
                                     : has_tensors(op))
            return true;
    return false;
}

PlPassResult pl_bufferize(PlOp *root, const PlBufferizeOptions *options)
{
    PlContext *ctx = pl_op_context(root);
    if (!pl_context_has_tensors(ctx))
        return PL_UNCHANGED;
    Pass pass = {options ? *options : (PlBufferizeOptions){0}};
    pass.options.alignment = pass.options.alignment ?: 64;
    size_t cost = pl_op_weight(root);
    PlPassResult result = PL_PASS_FAILED;
    if (find_functions(&pass, root) == PL_OK &&
        pl_parallel_for(ctx, pass.jobs.len, cost, check_function, &pass) == PL_OK) {
        pl_parallel_for(ctx, pass.jobs.len, cost, bufferize_function, &pass);
        pl_add_globals(pass.jobs.items, pass.jobs.len, pass.options.alignment);
        result = PL_UNCHANGED;
    }
    for (size_t i = 0; i < pass.jobs.len; i++) {
        if (result == PL_UNCHANGED && pass.jobs.items[i].has_tensors)
            result = PL_CHANGED;
        pl_vec_free(&pass.jobs.items[i].global_reads);
    }
    pl_vec_free(&pass.jobs);
    return result;
}

static PlPassResult run_bufferize(const PlPassRun *run, PlOp *root)
{
    PlBufferizeOptions options = {
        .keeps_signatures = !pl_pass_bool(run, "bufferize-function-boundaries"),
        .allows_unknown_ops = pl_pass_bool(run, "allow-unknown-ops"),
        .always_copies = pl_pass_bool(run, "copy-before-write"),
        .dialects = pl_pass_strings(run, "dialect-filter"),
        .alignment = pl_pass_int(run, "buffer-alignment"),
    };
    if (options.alignment < 0 || (options.alignment & (options.alignment - 1))) {
        pl_error(pl_op_context(root), root->loc, "buffer-alignment must be a power of two");
        return PL_PASS_FAILED;
    }
    return pl_bufferize(root, &options);
}

#define LAYOUT_OPTION(name)                                                                        \
    {name, PL_OPTION_STRING, "identity-layout-map", "No effect: the layout is the identity.",      \
     "infer-layout-map|identity-layout-map|fully-dynamic-layout-map"}

const PlPassDef pl_one_shot_bufferize_pass = {
    .name = "one-shot-bufferize",
    .summary = "Turn tensors into memrefs, in place where no read can tell, and free them.",
    .anchor = "builtin.module",
    .options =
        (const PlPassOption[]){
            {"bufferize-function-boundaries", PL_OPTION_BOOL,
             .summary = "Make functions take and return memrefs too."},
            {"copy-before-write", PL_OPTION_BOOL, .summary = "Write nothing in place."},
            {"allow-unknown-ops", PL_OPTION_BOOL,
             .summary = "Let ops that cannot be bufferized keep their tensors."},
            {"dialect-filter", PL_OPTION_STRING_LIST,
             .summary = "Bufferize only the ops of these dialects."},
            {"buffer-alignment", PL_OPTION_INT, "64", "The alignment of new buffers, in bytes."},
            LAYOUT_OPTION("function-boundary-type-conversion"),
            LAYOUT_OPTION("unknown-type-conversion"),
            {"allow-return-allocs-from-loops", PL_OPTION_BOOL,
             .summary = "No effect: loops may always yield new buffers."},
            {"check-parallel-regions", PL_OPTION_BOOL, "true",
             "No effect: threads never write to a buffer that they share by accident."},
            {"analysis-heuristic", PL_OPTION_STRING,
             .summary = "No effect: the analysis has no order to choose."},
            {"analysis-fuzzer-seed", PL_OPTION_INT,
             .summary = "No effect: the analysis has no order to choose."},
            {"no-analysis-func-filter", PL_OPTION_STRING_LIST,
             .summary = "No effect: every function is analysed, in linear time."},
            {"must-infer-memory-space", PL_OPTION_BOOL,
             .summary = "No effect: new buffers are in the default memory space."},
            {"use-encoding-for-memory-space", PL_OPTION_BOOL,
             .summary = "No effect: new buffers are in the default memory space."},
            {0},
        },
    .run = run_bufferize,
};
