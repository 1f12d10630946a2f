/* Keeping LLVM's time in proportion to the program. Several of its steps are quadratic in the
 * length of a block, and a single op on large values makes a long one. */
#include "codegen/translate.h"

enum {
    MAX_MULTIPLIED_WIDTH = 4096,
    MAX_OPTIMIZED_COST = 1 << 14,
    /* Its time is also quadratic in the loops of a function, and worse in their depth. */
    MAX_OPTIMIZED_BLOCKS = 10000,
    MAX_OPTIMIZED_DEPTH = 200,
    COST_BETWEEN_CUTS = 1 << 9,
    MAX_CUT_MEMBERS = 32,
    PIECES_PER_REGISTER = 16,
    /* Most of the members that an op on an aggregate passes on need no instruction. */
    MEMBERS_PER_INSTRUCTION = 8,
};

PlStatus pl_check_arithmetic(const PlOp *op)
{
    switch (op->kind) {
    case PL_LLVM_MUL:
    case PL_LLVM_UDIV:
    case PL_LLVM_SDIV:
    case PL_LLVM_UREM:
    case PL_LLVM_SREM:
    case PL_LLVM_INTR_SMUL_WITH_OVERFLOW:
    case PL_LLVM_INTR_UMUL_WITH_OVERFLOW:
    case PL_LLVM_INTR_VECTOR_REDUCE_MUL:
        if (pl_type_scalar(pl_op_operand_type(op, 0))->width > MAX_MULTIPLIED_WIDTH)
            return pl_op_error(op, "cannot be compiled for more than %d bits",
                               MAX_MULTIPLIED_WIDTH);
        return PL_OK;
    default:
        return PL_OK;
    }
}

int64_t pl_op_cost(PlTranslator *t, const PlOp *op)
{
    if (!op->num_operands)
        return 0;
    PlType *type = op->num_results ? pl_op_result_type(op, 0) : pl_op_operand_type(op, 0);
    /* A sum of floats takes its lanes one by one. */
    if (op->kind == PL_LLVM_INTR_VECTOR_REDUCE_FADD || op->kind == PL_LLVM_INTR_VECTOR_REDUCE_FMUL)
        return pl_llvm_lanes(pl_op_operand_type(op, 1));
    PlTranslatedType translated = pl_translated_type(t, type);
    int64_t registers = PL_MAX(translated.members, translated.pieces / PIECES_PER_REGISTER);
    return op->kind == PL_LLVM_INSERTVALUE ? registers / MEMBERS_PER_INSTRUCTION : registers;
}

void pl_cut_long_block(PlTranslator *t, const PlOp *op, PlBlockCost *cost)
{
    /* Each cut would copy all members of an aggregate that is being built. */
    cost->stays_whole |= op->kind == PL_LLVM_INSERTVALUE &&
                         pl_translated_type(t, pl_op_result_type(op, 0)).members > MAX_CUT_MEMBERS;
    bool is_optimized = t->machine->options.level && cost->total <= MAX_OPTIMIZED_COST;
    /* A tail call must stay with its return, and a fixed slot in the entry block. */
    if (cost->total - cost->at_last_cut < COST_BETWEEN_CUTS || cost->stays_whole || is_optimized ||
        !op->next || op->kind == PL_LLVM_ALLOCA || t->function->kind != PL_LLVM_FUNC)
        return;
    LLVMBasicBlockRef rest = LLVMCreateBasicBlockInContext(t->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(t->builder, rest);
    LLVMBuildBr(t->builder, rest);
    LLVMPositionBuilderAtEnd(t->builder, rest);
    cost->at_last_cut = cost->total;
}

static void remove_attribute(LLVMValueRef function, const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

/* The most loops around one block, where a loop reaches from a block to the last that branches back
 * to it. */
static int64_t loop_depth(const PlRegion *region)
{
    uint32_t num_blocks = pl_store_limits(region->store).blocks;
    bool *is_passed = PL_SCRATCH(bool, num_blocks), *is_open = PL_SCRATCH(bool, num_blocks);
    int64_t depth = 0, deepest = 0;
    for (const PlBlock *block = region->last; block; block = block->prev) {
        for (uint32_t i = 0; i < block->last->num_successors; i++) {
            uint32_t target = pl_op_successor(block->last, i)->id;
            depth += !is_passed[target] && !is_open[target];
            is_open[target] = true;
        }
        deepest = PL_MAX(deepest, depth);
        depth -= is_open[block->id];
        is_passed[block->id] = true;
    }
    return deepest;
}

/* What a function has too much of, or NULL. */
static const char *find_excess(const PlTranslator *t, LLVMValueRef function, int64_t block_cost)
{
    if (block_cost > MAX_OPTIMIZED_COST)
        return pl_scratch_format("%d instructions without a branch", MAX_OPTIMIZED_COST);
    if (LLVMCountBasicBlocks(function) > MAX_OPTIMIZED_BLOCKS)
        return pl_scratch_format("%d blocks", MAX_OPTIMIZED_BLOCKS);
    if (loop_depth(pl_op_region(t->function, 0)) > MAX_OPTIMIZED_DEPTH)
        return pl_scratch_format("%d levels of loops", MAX_OPTIMIZED_DEPTH);
    return NULL;
}

void pl_limit_optimization(PlTranslator *t, LLVMValueRef function, int64_t block_cost)
{
    bool is_optimized = t->machine->options.level && t->function->kind == PL_LLVM_FUNC;
    const char *excess = is_optimized ? find_excess(t, function, block_cost) : NULL;
    t->has_optimized |= is_optimized && !excess;
    if (!excess)
        return;
    t->has_excluded = true;
    pl_report(pl_op_context(t->function), PL_WARNING, t->function->loc,
              "@%.*s is not optimised, because it has over %s", PL_FMT(pl_symbol_name(t->function)),
              excess);
    remove_attribute(function, "alwaysinline");
    pl_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
    pl_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
}
