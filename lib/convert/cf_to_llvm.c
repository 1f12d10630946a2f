/* Branches and assertions to the llvm dialect. */
#include "convert/llvm/lowering.h"
#include "dialect/cf/cf.h"
#include "dialect/llvm/llvm.h"

/* Builds the llvm op whose kind is the pattern's data. It has the same operand groups. */
static PlOp *build_twin(PlConverter *cv, const PlOp *op, PlValues operands, PlBlocks successors,
                        const PlValues *arguments)
{
    PL_EACH (i, successors) {
        PL_EACH (j, arguments[i]) {
            PlValue *argument = arguments[i].data[j];
            if (pl_convert_type(cv, argument->type) != argument->type)
                return NULL;
            PL_PUSH(operands, argument);
        }
    }
    const PlField *segments = op->info->segments;
    PlOp *twin =
        PL_BUILD(cv->builder, *(const PlOpKind *)cv->data, .operands = operands,
                 .segments = segments ? pl_op_props(op)[segments->index]->ints : (PlInts){0},
                 .successors = successors);
    pl_llvm_copy_attrs(twin, op);
    return twin;
}

static bool lower_branch(PlConverter *cv, PlOp *op, PlValues operands, PlBlocks successors,
                         const PlValues *arguments)
{
    PlOp *twin = build_twin(cv, op, operands, successors, arguments);
    if (!twin)
        return pl_convert_decline(cv, "an op that cannot be lowered shares its successor");

    PlFields props = op->info->fields[PL_FIELD_PROPERTY];
    PL_EACH (i, props) {
        PlAttr *value = pl_op_props(op)[i];
        if (!value || &props.data[i] == op->info->segments)
            continue;
        /* A switch's cases lose their sign with its flag. */
        if (value->kind == PL_ATTR_DENSE)
            value = pl_dense_attr(pl_type_with_element(value->type, operands.data[0]->type),
                                  value->text);
        pl_op_set_attr(twin, pl_scratch_cstr(props.data[i].name), value);
    }
    return true;
}

static bool lower_assert(PlConverter *cv, PlOp *op, PlValues operands)
{
    if (!pl_branches_or_declines(cv))
        return false;
    PlBuilder *builder = cv->builder;
    PlBlock *head = op->block, *rest = pl_block_split(head, op);
    PlBlock *failure = pl_region_add_block(head->region, (PlTypes){0}, op->loc);
    pl_builder_set_end(builder, head);
    pl_build_llvm_cond_br(builder, operands.data[0], rest, (PlValues){0}, failure, (PlValues){0});

    /* abort() drops what is buffered, which would lose the message when output is no terminal. */
    pl_builder_set_end(builder, failure);
    PlType *status = pl_int_type(cv->ctx, 32);
    PlValue *all_streams = pl_llvm_zero(cv, pl_llvm_ptr_type(cv->ctx, 0));
    PlValue *message = pl_llvm_string(cv, pl_op_attr(op, "msg")->text);
    pl_llvm_call_runtime(cv, "puts", status, PL_VALUES(message));
    pl_llvm_call_runtime(cv, "fflush", status, PL_VALUES(all_streams));
    pl_llvm_call_runtime(cv, "abort", NULL, (PlValues){0});
    PL_BUILD(builder, PL_LLVM_UNREACHABLE);
    return true;
}

static const PlConvertPattern patterns[] = {
    {PL_CF_ASSERT, .rewrite = lower_assert},
    {PL_CF_BR, .rewrite_terminator = lower_branch, .data = &(const PlOpKind){PL_LLVM_BR}},
    {PL_CF_COND_BR, .rewrite_terminator = lower_branch, .data = &(const PlOpKind){PL_LLVM_COND_BR}},
    {PL_CF_SWITCH, .rewrite_terminator = lower_branch, .data = &(const PlOpKind){PL_LLVM_SWITCH}},
};

const PlConvertSet pl_cf_to_llvm_patterns = {PL_PATTERNS(patterns)};

static PlPassResult run(const PlPassRun *pass, PlOp *root)
{
    return pl_llvm_index_step(pass, root, &pl_cf_to_llvm_patterns);
}

const PlPassDef pl_convert_cf_to_llvm_pass = {
    .name = "convert-cf-to-llvm",
    .summary = "Lower branches and assertions to the llvm dialect.",
    .options = pl_index_bitwidth_options,
    .run = run,
};
