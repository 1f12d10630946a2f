/* --one-shot-bufferize: finds the row of each op, checks the whole module, then rewrites it. */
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

/* An operand that is already rewritten is a memref, so the records count too. */
static bool is_tensor(const PlBufferizer *b, const PlValue *value)
{
    return pl_type_is_tensor(value->type) || pl_tensor_of(b, value);
}

static bool has_tensors(const PlBufferizer *b, const PlOp *op)
{
    for (uint32_t i = 0; i < op->num_operands; i++)
        if (is_tensor(b, pl_op_operand(op, i)))
            return true;
    for (uint32_t i = 0; i < op->num_results; i++)
        if (is_tensor(b, pl_op_result(op, i)))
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

const PlBufferizeRow *pl_row_of(PlBufferizer *b, const PlOp *op)
{
    const PlBufferizeRow *row = pl_map_get(&b->rows, op->info);
    if (!row)
        pl_map_set(&b->rows, op->info, row = find_row(op));
    if (has_tensors(b, op))
        return row == &pl_kept_row || is_filtered_out(b->options, op) ||
                       (row->accepts && !row->accepts(op))
                   ? &pl_kept_row
                   : row;
    /* Its regions may use tensors, and some may be live across its branches. */
    if (op->num_regions && (!op->kind || pl_op_has(op, PL_ISOLATED)))
        return &pl_kept_row;
    bool is_special = op->num_successors || row->regions != PL_REPEATED_REGIONS;
    if (row == &pl_kept_row || !is_special)
        return &pl_container_row;
    return row->accepts && !row->accepts(op) ? &pl_kept_row : row;
}

PlRegionUse pl_region_use(PlBufferizer *b, const PlOp *op)
{
    PlRegionUse use = pl_row_of(b, op)->regions;
    const PlRegion *first = pl_op_region(op, 0);
    return use == PL_ALTERNATIVE_REGIONS && first->first != first->last ? PL_REPEATED_REGIONS : use;
}

/* Restating ops as others, before the analysis */

static bool selects_whole_tensors(const PlOp *op)
{
    return op->kind == PL_ARITH_SELECT && pl_type_is_tensor(pl_op_result_type(op, 0)) &&
           !pl_type_is_tensor(pl_op_operand_type(op, 0));
}

static bool holds_tensors(const PlBufferizer *b, const PlOp *root)
{
    PL_EACH_NESTED_OP (op, root)
        if (has_tensors(b, op))
            return true;
    return has_tensors(b, root);
}

static bool reduces_with_tensors(const PlBufferizer *b, const PlOp *op)
{
    return op->kind == PL_SCF_PARALLEL && holds_tensors(b, pl_op_body(op, 0)->last);
}

static bool is_decomposed(const PlBufferizer *b, const PlOp *op)
{
    return (op->kind == PL_LINALG_SOFTMAX || op->kind == PL_LINALG_PACK ||
            op->kind == PL_LINALG_UNPACK) &&
           has_tensors(b, op) && !is_filtered_out(b->options, op);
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
    if (!selects_whole_tensors(op) && !reduces_with_tensors(b, op))
        return PL_WALK_ADVANCE;
    PlBuilder builder = pl_builder_before(op);
    PlValues results =
        op->kind == PL_ARITH_SELECT ? build_choice(&builder, op) : pl_build_scf_nest(&builder, op);
    PL_EACH (i, results)
        pl_value_replace_uses(pl_op_result(op, i), results.data[i]);
    pl_op_erase(op);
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

static PlStatus check_regions(PlBufferizer *b, const PlOp *parent, bool *is_found);

static PlStatus check_op(PlBufferizer *b, const PlOp *op, bool *is_found)
{
    PL_SCRATCH_SCOPE;
    for (uint32_t i = 0; i < op->num_results; i++)
        PL_TRY(check_type(op, pl_op_result_type(op, i), is_found));
    if (!op->num_regions && !op->num_successors && !has_tensors(b, op))
        return PL_OK;
    const PlBufferizeRow *row = pl_row_of(b, op);
    if (op->num_successors && pl_op_dialect(op) != PL_DIALECT_CF)
        b->foreign_branch = op;
    if (reduces_with_tensors(b, op) || op->kind == PL_SCF_REDUCE ||
        op->kind == PL_SCF_REDUCE_RETURN || is_decomposed(b, op))
        return check_regions(b, op, is_found);
    if (row == &pl_kept_row && !b->options->allows_unknown_ops && !pl_op_has(op, PL_ISOLATED) &&
        holds_tensors(b, op) && (!op->kind || !is_filtered_out(b->options, op)))
        return pl_op_error(op, "has tensors, and cannot be bufferized");
    return row->regions == PL_OPAQUE_REGIONS ? PL_OK : check_regions(b, op, is_found);
}

static PlStatus check_regions(PlBufferizer *b, const PlOp *parent, bool *is_found)
{
    PL_EACH_REGION (region, parent)
        PL_EACH_BLOCK (block, region) {
            PL_EACH (i, block->args)
                PL_TRY(check_type(parent, pl_block_arg(block, i)->type, is_found));
            PL_EACH_OP (op, block)
                PL_TRY(check_op(b, op, is_found));
        }
    return PL_OK;
}

typedef PL_VEC(PlOp *) Functions;

/* Adds the functions that have tensors to `functions`. */
static PlStatus check_module(PlBufferizer *b, const PlOp *module, Functions *functions)
{
    PL_EACH_OP (op, pl_op_body(module, 0)) {
        PL_SCRATCH_SCOPE;
        if (op->kind == module->kind)
            PL_TRY(check_module(b, op, functions));
        if (pl_op_has(op, PL_CALL) && has_tensors(b, op) && !b->options->keeps_signatures)
            return pl_op_error(op, "has tensors outside a function, and cannot be bufferized");
        if (op->kind != PL_FUNC_FUNC)
            continue;
        bool is_found = false;
        b->foreign_branch = NULL;
        PL_TRY(check_type(op, pl_func_type(op), &is_found));
        PL_TRY(check_regions(b, op, &is_found));
        if (is_found && b->foreign_branch)
            return pl_op_error(b->foreign_branch,
                               "is a branch that tensors cannot be taken across");
        if (is_found)
            PL_VEC_PUSH(*functions, op);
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
    b->replaced.len = b->late_frees.len = b->flips.len = 0;
    b->limits = (PlIdLimits){0};
    pl_arena_rewind(&b->arena, (PlArenaMark){0});
}

static void bufferize_function(PlBufferizer *b, PlOp *function)
{
    PL_SCRATCH_SCOPE;
    b->function = function;
    if (!pl_function_is_declaration(function)) {
        if (is_chosen(b->options, "linalg"))
            pl_linalg_decompose(function);
        pl_walk_post_order(function, restate, b);
        pl_find_deaths(b);
        borrow_arguments(b, pl_op_body(function, 0));
        pl_bufferize_region(b, pl_op_region(function, 0));
        finish_function(b);
    }
    if (!b->options->keeps_signatures)
        pl_op_set_attr(function, "function_type",
                       pl_type_attr(pl_bufferized_type(pl_func_type(function))));
}

bool pl_needs_bufferizing(const PlOp *root)
{
    if (!pl_context_has_tensors(pl_op_context(root)))
        return false;
    const PlBufferizer none = {0};
    PL_EACH_NESTED_OP (op, root)
        if (op->kind == PL_FUNC_FUNC ? pl_bufferized_type(pl_func_type(op)) != pl_func_type(op)
                                     : has_tensors(&none, op))
            return true;
    return false;
}

PlPassResult pl_bufferize(PlOp *root, const PlBufferizeOptions *options)
{
    if (!pl_context_has_tensors(pl_op_context(root)))
        return PL_UNCHANGED;
    PlBufferizeOptions settled = options ? *options : (PlBufferizeOptions){0};
    settled.alignment = settled.alignment ?: 64;
    PlBufferizer b = {.options = &settled, .symbols = pl_symbols_create()};
    PL_AUTO_VEC Functions functions = {0};
    PlStatus status = check_module(&b, root, &functions);
    for (size_t i = 0; i < functions.len && status == PL_OK; i++)
        bufferize_function(&b, functions.items[i]);
    pl_symbols_destroy(b.symbols);
    pl_map_free(&b.rows);
    pl_map_free(&b.globals);
    pl_arena_free(&b.arena);
    pl_vec_free(&b.flips);
    pl_vec_free(&b.temporaries);
    pl_vec_free(&b.replaced);
    pl_vec_free(&b.late_frees);
    return status != PL_OK ? PL_PASS_FAILED : functions.len ? PL_CHANGED : PL_UNCHANGED;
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
