/* Functions, globals and control flow in LLVM IR. */
#include "codegen/translate.h"

#include "dialect/cf/cf.h"

#include <llvm-c/Analysis.h>

/* Symbols */

static const LLVMLinkage linkages[] = {
    [PL_LINKAGE_EXTERNAL] = LLVMExternalLinkage,
    [PL_LINKAGE_AVAILABLE_EXTERNALLY] = LLVMAvailableExternallyLinkage,
    [PL_LINKAGE_LINKONCE] = LLVMLinkOnceAnyLinkage,
    [PL_LINKAGE_LINKONCE_ODR] = LLVMLinkOnceODRLinkage,
    [PL_LINKAGE_WEAK] = LLVMWeakAnyLinkage,
    [PL_LINKAGE_WEAK_ODR] = LLVMWeakODRLinkage,
    [PL_LINKAGE_APPENDING] = LLVMAppendingLinkage,
    [PL_LINKAGE_INTERNAL] = LLVMInternalLinkage,
    [PL_LINKAGE_PRIVATE] = LLVMPrivateLinkage,
    [PL_LINKAGE_EXTERN_WEAK] = LLVMExternalWeakLinkage,
    [PL_LINKAGE_COMMON] = LLVMCommonLinkage,
};

bool pl_symbol_is_defined(const PlOp *symbol)
{
    int64_t linkage = pl_op_int_or_zero(symbol, "linkage");
    if (pl_op_body(symbol, 0))
        return true;
    return symbol->kind == PL_LLVM_MLIR_GLOBAL &&
           (pl_op_attr(symbol, "value") ||
            (linkage != PL_LINKAGE_EXTERNAL && linkage != PL_LINKAGE_EXTERN_WEAK));
}

bool pl_defines_own(PlTranslator *t, const char *name)
{
    const PlOp *own = pl_symbols_find(t->symbols, t->root, pl_str(name));
    return own && (own->kind != PL_LLVM_FUNC || pl_symbol_is_defined(own));
}

static LLVMValueRef declare_symbol(PlTranslator *t, const PlOp *op)
{
    const char *name = pl_symbol_name(op).data;
    LLVMTypeRef type = pl_translate_type(t, pl_llvm_symbol_type(op));
    if (op->kind == PL_LLVM_FUNC) {
        LLVMValueRef function = LLVMAddFunction(t->module, name, type);
        LLVMSetFunctionCallConv(function, (unsigned)pl_op_int_or_zero(op, "CConv"));
        pl_translate_attributes(t, op, function);
        /* Otherwise LLVM takes a function with a name from libc for libc's. */
        if (pl_symbol_is_defined(op))
            pl_add_attribute(function, LLVMAttributeFunctionIndex, "nobuiltin", 0);
        return function;
    }
    type = pl_global_image_type(t, op) ?: type;
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(
        t->module, type, name, (unsigned)pl_op_int_or_zero(op, "addr_space"));
    LLVMSetGlobalConstant(global, pl_op_attr(op, "constant") != NULL);
    LLVMSetThreadLocal(global, pl_op_attr(op, "thread_local_") != NULL);
    LLVMSetExternallyInitialized(global, pl_op_attr(op, "externally_initialized") != NULL);
    return global;
}

LLVMValueRef pl_translate_symbol(PlTranslator *t, const PlOp *symbol)
{
    LLVMValueRef global = pl_map_get(&t->globals, symbol);
    if (global)
        return global;
    global = declare_symbol(t, symbol);
    pl_map_set(&t->globals, symbol, global);
    /* A definition with any linkage but external stays in one module with all its users. */
    LLVMSetVisibility(global, (LLVMVisibility)pl_op_int_or_zero(symbol, "visibility_"));
    LLVMSetLinkage(global, linkages[pl_op_int_or_zero(symbol, "linkage")]);
    LLVMSetUnnamedAddress(global, (LLVMUnnamedAddr)pl_op_int_or_zero(symbol, "unnamed_addr"));
    if (pl_op_int_or_zero(symbol, "alignment"))
        LLVMSetAlignment(global, (unsigned)pl_op_int_or_zero(symbol, "alignment"));
    PlAttr *section = pl_op_attr(symbol, "section");
    if (section)
        LLVMSetSection(global, section->text.data);
    return global;
}

LLVMValueRef pl_declare_function(PlTranslator *t, const char *name, LLVMTypeRef type)
{
    const PlOp *own = pl_symbols_find(t->symbols, t->root, pl_str(name));
    if (own)
        return pl_translate_symbol(t, own);
    LLVMValueRef known = LLVMGetNamedFunction(t->module, name);
    return known ? known : LLVMAddFunction(t->module, name, type);
}

/* Bodies */

/* What an extractvalue reads, if that was inserted in sight. */
static const PlValue *forwarded_member(const PlOp *op)
{
    PlFolded folded = {0};
    if (op->kind == PL_LLVM_EXTRACTVALUE && op->info->def->fold(op, NULL, &folded))
        return folded.value;
    return NULL;
}

static bool is_needed(const PlTranslator *t, const PlOp *op)
{
    return !op->num_results || !pl_op_has(op, PL_PURE) || t->is_used[pl_op_result(op, 0)->id];
}

/* Most descriptors are taken apart where they are put together. Leaving them out matters, because
 * LLVM's quick instruction selector gives up on aggregates. `blocks` are in reverse post-order. */
static void mark_used_values(PlTranslator *t, PlBlocks blocks)
{
    for (uint32_t i = blocks.len; i-- > 0;) {
        for (const PlOp *op = blocks.data[i]->last; op; op = op->prev) {
            if (!is_needed(t, op))
                continue;
            const PlValue *member = forwarded_member(op);
            if (member)
                t->is_used[member->id] = true;
            for (uint32_t j = 0; !member && j < op->num_operands; j++)
                t->is_used[pl_op_operand(op, j)->id] = true;
        }
    }
}

/* The block to branch to for a successor, once its phi nodes know what is passed. */
static LLVMBasicBlockRef translate_edge(PlTranslator *t, const PlOp *branch, PlTarget target)
{
    PlTranslatedBlock *to = &t->blocks[target.block->id];
    LLVMBasicBlockRef from = LLVMGetInsertBlock(t->builder), destination = to->block;
    /* A phi node has one value for each predecessor, so a second edge needs a block of its own. */
    if (target.operands.len && to->entered_from == branch) {
        destination = LLVMAppendBasicBlockInContext(t->context, LLVMGetBasicBlockParent(from), "");
        LLVMPositionBuilderAtEnd(t->builder, destination);
        LLVMBuildBr(t->builder, to->block);
        LLVMPositionBuilderAtEnd(t->builder, from);
        from = destination;
    }
    to->entered_from = branch;
    PL_EACH (i, target.operands)
        LLVMAddIncoming(t->values[pl_block_arg(target.block, i)->id],
                        &t->values[target.operands.data[i]->id], &from, 1);
    return destination;
}

static LLVMValueRef translate_branch(PlTranslator *t, const PlOp *op)
{
    PlTargets targets = pl_branch_targets(op);
    LLVMBasicBlockRef first = translate_edge(t, op, targets.data[0]);
    if (op->kind == PL_LLVM_BR)
        return LLVMBuildBr(t->builder, first);
    LLVMValueRef condition = pl_translated_operand(t, op, 0);
    if (op->kind == PL_LLVM_COND_BR)
        return LLVMBuildCondBr(t->builder, condition, first,
                               translate_edge(t, op, targets.data[1]));

    PlAttrs cases = pl_switch_values(op);
    LLVMValueRef branch = LLVMBuildSwitch(t->builder, condition, first, cases.len);
    /* Of equal cases the first counts, and LLVM allows no second. */
    PL_AUTO_MAP PlMap seen = {0};
    PL_EACH (i, cases) {
        LLVMValueRef value = pl_translate_constant(t, op, cases.data[i], pl_op_operand_type(op, 0));
        if (!pl_map_get(&seen, value))
            LLVMAddCase(branch, value, translate_edge(t, op, targets.data[i + 1]));
        pl_map_set(&seen, value, value);
    }
    return branch;
}

static PlStatus translate_op(PlTranslator *t, const PlOp *op)
{
    PL_SCRATCH_SCOPE;
    if (pl_op_dialect(op) != PL_DIALECT_LLVM || op->num_regions)
        return pl_op_error(op, "cannot be compiled here");
    if (op->num_results)
        PL_TRY(pl_check_type(t, op, pl_op_result_type(op, 0), t->function->kind == PL_LLVM_FUNC));
    PL_TRY(pl_check_arithmetic(op));

    pl_debug_locate(t, op);
    if (op->num_successors) {
        pl_translate_branch_hints(t, op, translate_branch(t, op));
    } else if (op->kind == PL_LLVM_RETURN) {
        LLVMBuildRet(t->builder, op->num_operands ? pl_translated_operand(t, op, 0) : NULL);
    } else if (op->kind == PL_LLVM_UNREACHABLE) {
        LLVMBuildUnreachable(t->builder);
    } else {
        const PlValue *member = forwarded_member(op);
        LLVMValueRef result = member ? t->values[member->id] : pl_translate_instruction(t, op);
        if (!result)
            return PL_FAILED;
        if (op->num_results)
            t->values[pl_op_result(op, 0)->id] = result;
    }
    return PL_OK;
}

/* Lays out the reachable blocks in the order written, with a phi node for each argument. */
static PlStatus create_blocks(PlTranslator *t, PlBlocks reachable, LLVMValueRef function)
{
    PL_EACH (i, reachable)
        t->blocks[reachable.data[i]->id].block = LLVMCreateBasicBlockInContext(t->context, "");
    PL_EACH_BLOCK (block, pl_op_region(t->function, 0))
        if (t->blocks[block->id].block)
            LLVMAppendExistingBasicBlock(function, t->blocks[block->id].block);

    PL_EACH (i, reachable) {
        const PlBlock *block = reachable.data[i];
        LLVMPositionBuilderAtEnd(t->builder, t->blocks[block->id].block);
        PL_EACH (j, block->args) {
            const PlValue *arg = pl_block_arg(block, j);
            if (!pl_llvm_is_value_type(arg->type))
                return pl_op_error(t->function, "has a block argument of a type that LLVM lacks");
            PL_TRY(pl_check_type(t, t->function, arg->type, true));
            t->values[arg->id] = i ? LLVMBuildPhi(t->builder, pl_translate_type(t, arg->type), "")
                                   : LLVMGetParam(function, j);
        }
    }
    return PL_OK;
}

static PlStatus translate_body(PlTranslator *t, const PlOp *op, LLVMValueRef function)
{
    PL_SCRATCH_SCOPE;
    const PlRegion *region = pl_op_region(op, 0);
    PlIdLimits limits = pl_store_limits(region->store);
    t->function = op;
    LLVMSetCurrentDebugLocation2(t->builder, NULL);
    t->values = PL_SCRATCH(LLVMValueRef, limits.values);
    t->is_used = PL_SCRATCH(bool, limits.values);
    t->blocks = PL_SCRATCH(PlTranslatedBlock, limits.blocks);

    PlBlocks blocks = pl_region_reachable_blocks(region);
    mark_used_values(t, blocks);
    PL_TRY(create_blocks(t, blocks, function));
    int64_t greatest_cost = 0;
    PL_EACH (i, blocks) {
        LLVMPositionBuilderAtEnd(t->builder, t->blocks[blocks.data[i]->id].block);
        PlBlockCost cost = {0};
        PL_EACH_OP (inner, blocks.data[i]) {
            if (!is_needed(t, inner))
                continue;
            pl_cut_long_block(t, inner, &cost);
            PL_TRY(translate_op(t, inner));
            cost.total += forwarded_member(inner) ? 0 : pl_op_cost(t, inner);
        }
        greatest_cost = PL_MAX(greatest_cost, cost.total);
    }
    pl_limit_optimization(t, function, greatest_cost);
    return PL_OK;
}

/* Definitions */

static PlStatus define_function(PlTranslator *t, const PlOp *op, LLVMValueRef function)
{
    PlTypes results = pl_llvm_symbol_type(op)->results;
    pl_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    /* A frame larger than the guard page must fault, not land in other memory. */
    pl_add_text_attribute(function, "probe-stack", "inline-asm");
    if (!pl_op_attr(op, "tune_cpu") && !pl_op_attr(op, "target_cpu"))
        pl_add_text_attribute(function, "tune-cpu", t->machine->tune_cpu);
    if (t->machine->vectors == PL_AVX512 && !pl_op_attr(op, "prefer_vector_width"))
        pl_add_text_attribute(function, "prefer-vector-width", "512");
    /* LLVM turns some loops into calls of these. */
    if (pl_defines_own(t, "memset") || pl_defines_own(t, "memcpy") || pl_defines_own(t, "memmove"))
        pl_add_text_attribute(function, "no-builtins", "");
    /* So that C may read the result as a bool. */
    if (results.len && pl_type_is_int(results.data[0], 1) && !pl_op_attr(op, "res_attrs"))
        pl_add_attribute(function, LLVMAttributeReturnIndex, "zeroext", 0);
    pl_debug_describe(t, op, function);
    return translate_body(t, op, function);
}

/* The builder folds an initializer's ops, so a function made of them just returns a constant. */
static LLVMValueRef evaluate_initializer(PlTranslator *t, const PlOp *op)
{
    LLVMTypeRef type =
        LLVMFunctionType(pl_translate_type(t, pl_llvm_symbol_type(op)), NULL, 0, false);
    LLVMValueRef function = LLVMAddFunction(t->module, "", type), value = NULL;
    if (translate_body(t, op, function) == PL_OK) {
        value = LLVMGetOperand(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)), 0);
        if (!LLVMIsConstant(value)) {
            pl_op_error(op, "has a value that cannot be worked out before the program runs");
            value = NULL;
        }
    }
    LLVMClearInsertionPosition(t->builder);
    LLVMDeleteFunction(function);
    return value;
}

static PlStatus define_global(PlTranslator *t, const PlOp *op, LLVMValueRef global)
{
    PlAttr *given = pl_op_attr(op, "value");
    LLVMTypeRef image = pl_global_image_type(t, op);
    LLVMValueRef value = image   ? pl_translate_image(t, op, image)
                         : given ? pl_translate_constant(t, op, given, pl_llvm_symbol_type(op))
                         : pl_op_body(op, 0) ? evaluate_initializer(t, op)
                                             : LLVMConstNull(LLVMGlobalGetValueType(global));
    if (!value)
        return PL_FAILED;
    LLVMSetInitializer(global, value);
    return PL_OK;
}

/* LLVM knows rules that the dialect's verifier does not, such as each named intrinsic's types. */
static PlStatus verify_translation(PlTranslator *t, PlOps symbols)
{
    char *message = NULL;
    bool is_broken = LLVMVerifyModule(t->module, LLVMReturnStatusAction, &message);
    PlStr reasons = pl_str(pl_take_message(message));
    if (!is_broken)
        return PL_OK;
    const PlOp *culprit = t->root;
    for (uint32_t i = symbols.len; i-- > 0;)
        if (symbols.data[i]->kind == PL_LLVM_FUNC &&
            LLVMVerifyFunction(pl_translate_symbol(t, symbols.data[i]), LLVMReturnStatusAction))
            culprit = symbols.data[i];
    PlStr first = pl_str_split(&reasons, '\n');
    return pl_op_error(culprit, "is not valid for LLVM: %.*s", PL_FMT(first));
}

PlStatus pl_translate_symbols(PlTranslator *t, PlOps symbols)
{
    PL_EACH (i, symbols) {
        PL_TRY(pl_check_type(t, symbols.data[i], pl_llvm_symbol_type(symbols.data[i]), false));
        pl_translate_symbol(t, symbols.data[i]);
    }
    PlStatus status = PL_OK;
    for (uint32_t i = 0; i < symbols.len && status == PL_OK; i++) {
        const PlOp *op = symbols.data[i];
        LLVMValueRef global = pl_translate_symbol(t, op);
        status = (op->kind == PL_LLVM_FUNC ? define_function : define_global)(t, op, global);
    }
    pl_debug_finish(t);
    return status == PL_OK ? verify_translation(t, symbols) : PL_FAILED;
}
