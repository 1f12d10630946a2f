/* Translating the llvm dialect to LLVM IR. */
#pragma once

#include "codegen/machine.h"
#include "dialect/llvm/llvm.h"
#include "plumb/symbol.h"
#include "support/vec.h"

#include <llvm-c/Core.h>

typedef struct PlTranslatedType {
    LLVMTypeRef type;
    /* How many registers a value could take; PL_DYNAMIC if that overflows. */
    int64_t pieces;
    /* How many scalars and vectors it consists of. */
    int64_t members;
    /* Why the machine cannot have this type, or NULL. */
    const char *fault;
} PlTranslatedType;

typedef struct PlTranslatedBlock {
    LLVMBasicBlockRef block;
    /* The last branch seen to lead here. */
    const PlOp *entered_from;
} PlTranslatedBlock;

/* Fills one LLVM module, on one thread. */
typedef struct PlTranslator {
    const PlMachine *machine;
    const PlOp *root;
    PlSymbols *symbols;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    PL_VEC(PlTranslatedType) types;
    /* From symbol ops to their LLVM globals. */
    PlMap globals;

    /* Both NULL without debug information. */
    LLVMDIBuilderRef debug;
    LLVMMetadataRef debug_unit;

    /* What the module turned out to need. */
    bool uses_bf16, uses_matrices, has_inlinable_calls, has_loop_hints;
    /* Whether pl_limit_optimization() has let a function be optimised, and has kept one from it. */
    bool has_optimized, has_excluded;

    /* The function in hand, with tables by id. */
    const PlOp *function;
    LLVMValueRef *values;
    bool *is_used;
    PlTranslatedBlock *blocks;
} PlTranslator;

/* translate.c */

/* Defines `symbols` in `t->module`, and declares what they refer to. */
PlStatus pl_translate_symbols(PlTranslator *t, PlOps symbols);
/* The LLVM function or global for a symbol op. */
LLVMValueRef pl_translate_symbol(PlTranslator *t, const PlOp *symbol);
/* The external function `name`, declared with `type` if it is new. */
LLVMValueRef pl_declare_function(PlTranslator *t, const char *name, LLVMTypeRef type);
bool pl_symbol_is_defined(const PlOp *symbol);
/* Whether the module has taken a name from the C library for something of its own. */
bool pl_defines_own(PlTranslator *t, const char *name);

/* types.c and constants.c */

PlTranslatedType pl_translated_type(PlTranslator *t, PlType *type);
/* Reports a type that the machine cannot have: at all, or in registers. */
PlStatus pl_check_type(PlTranslator *t, const PlOp *op, PlType *type, bool in_registers);
/* NULL after an error. */
LLVMValueRef pl_translate_constant(PlTranslator *t, const PlOp *op, PlAttr *value, PlType *type);
/* LLVM writes numbers out one by one, but bytes at once. So a global that is a large array of
 * numbers gets this type, which is made of bytes. NULL for any other. */
LLVMTypeRef pl_global_image_type(PlTranslator *t, const PlOp *global);
/* The value of such a global; NULL after an error. */
LLVMValueRef pl_translate_image(PlTranslator *t, const PlOp *global, LLVMTypeRef type);

static inline LLVMTypeRef pl_translate_type(PlTranslator *t, PlType *type)
{
    return pl_translated_type(t, type).type;
}

static inline LLVMValueRef pl_translated_operand(const PlTranslator *t, const PlOp *op,
                                                 uint32_t index)
{
    return t->values[pl_op_operand(op, index)->id];
}

static inline LLVMValueRef pl_const_i32(const PlTranslator *t, int64_t value)
{
    return LLVMConstInt(LLVMInt32TypeInContext(t->context), (uint32_t)value, false);
}

/* attributes.c. `target` is a function or a call. */

void pl_add_attribute(LLVMValueRef target, unsigned index, const char *name, uint64_t value);
void pl_add_text_attribute(LLVMValueRef target, const char *key, const char *value);
/* Carries over what `op` says of the call or function as a whole, its arguments and its result. */
void pl_translate_attributes(PlTranslator *t, const PlOp *op, LLVMValueRef target);
/* Carries over a branch's weights and loop annotation. */
void pl_translate_branch_hints(PlTranslator *t, const PlOp *op, LLVMValueRef branch);

/* instructions.c. These return NULL after an error. */

/* Any op but a terminator. */
LLVMValueRef pl_translate_instruction(PlTranslator *t, const PlOp *op);
/* The PlLlvmFastMath bits that the op and the options allow. */
unsigned pl_fast_math_of(const PlTranslator *t, const PlOp *op);

/* calls.c */
LLVMValueRef pl_translate_call(PlTranslator *t, const PlOp *op);
LLVMValueRef pl_translate_intrinsic(PlTranslator *t, const PlOp *op);
LLVMValueRef pl_translate_named_intrinsic(PlTranslator *t, const PlOp *op);
LLVMValueRef pl_translate_inline_asm(PlTranslator *t, const PlOp *op);

/* debug.c. These do nothing unless the options ask for debug information. */

/* Describes a function whose body is about to be translated. */
void pl_debug_describe(PlTranslator *t, const PlOp *op, LLVMValueRef function);
/* Attributes the instructions that follow to the place of `op`. */
void pl_debug_locate(PlTranslator *t, const PlOp *op);
void pl_debug_finish(PlTranslator *t);

/* cost.c */

/* Reports arithmetic on integers too wide for LLVM to expand it in a reasonable time. */
PlStatus pl_check_arithmetic(const PlOp *op);
/* Roughly how many machine instructions a translated op becomes. */
int64_t pl_op_cost(PlTranslator *t, const PlOp *op);

typedef struct PlBlockCost {
    int64_t total, at_last_cut;
    bool stays_whole;
} PlBlockCost;

/* Puts `op` in a new block if this one has grown long, unless the optimiser would join the two. */
void pl_cut_long_block(PlTranslator *t, const PlOp *op, PlBlockCost *cost);
/* Keeps LLVM from optimising `function`, with a warning, if it has too many blocks or levels of
 * loops, or its costliest block is too much. */
void pl_limit_optimization(PlTranslator *t, LLVMValueRef function, int64_t block_cost);

/* libm.c */

/* Calls libm in place of an op such as exp, if LLVM could evaluate it with other roundings or the
 * module has taken its name; or libmvec, for a vector. Otherwise builds nothing and gives NULL. */
LLVMValueRef pl_translate_library_math(PlTranslator *t, const PlOp *op);
/* Tells LLVM what it may do with `call` if it is of a function of the math library. */
void pl_describe_math_call(PlTranslator *t, const PlOp *op, LLVMValueRef call);

/* optimize.c */

/* Runs the LLVM passes that the level and the module's contents call for. */
void pl_optimize(const PlTranslator *t, LLVMTargetMachineRef machine);

/* routines.c */

/* Adds weak definitions of the helper routines that the module needs and libc lacks. */
void pl_link_routines(PlTranslator *t, bool with_runtime);
/* NULL if `text` is not valid LLVM IR. */
LLVMModuleRef pl_parse_llvm_ir(LLVMContextRef context, const char *text);
