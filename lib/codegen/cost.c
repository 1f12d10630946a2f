/* Keeping LLVM's time in proportion to the program. Several of its steps are quadratic in the
 * length of a block, and a single op on large values makes a long one. */
#include "codegen/translate.h"

enum {
    MAX_MULTIPLIED_WIDTH = 4096,
    MAX_OPTIMIZED_COST = 1 << 14,
    /* Its time is also quadratic in the loops of a function. */
    MAX_OPTIMIZED_BLOCKS = 10000,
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

static void remove_attribute(LLVMValueRef function, const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

void pl_limit_optimization(PlTranslator *t, LLVMValueRef function, int64_t block_cost)
{
    if (!t->machine->options.level || t->function->kind != PL_LLVM_FUNC)
        return;
    bool is_long = block_cost > MAX_OPTIMIZED_COST;
    if (!is_long && LLVMCountBasicBlocks(function) <= MAX_OPTIMIZED_BLOCKS)
        return;
    pl_report(pl_op_context(t->function), PL_WARNING, t->function->loc,
              "@%.*s is not optimised, because it has over %d %s",
              PL_FMT(pl_symbol_name(t->function)),
              is_long ? MAX_OPTIMIZED_COST : MAX_OPTIMIZED_BLOCKS,
              is_long ? "instructions without a branch" : "blocks");
    remove_attribute(function, "alwaysinline");
    pl_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
    pl_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
}
