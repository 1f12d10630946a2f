/* The LLVM passes behind -O2: what loop kernels need of default<O2>, in half the time. */
#include "codegen/translate.h"

#include <llvm-c/Transforms/PassBuilder.h>

#define COMBINE "instcombine<no-verify-fixpoint>"

static const char clean_up[] = "lower-expect,sroa,early-cse,simplifycfg," COMBINE;

/* There is no partial unrolling unless a loop asks for it. The vectoriser interleaves already, and
 * unrolling its loops again doubles the time of the whole build. */
static const char optimize_loops[] =
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),simplifycfg,"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),sroa,gvn," COMBINE ",dse,"
    "loop-mssa(licm),simplifycfg,"
    "loop-vectorize,loop-load-elim," COMBINE ",simplifycfg,slp-vectorizer,vector-combine,"
    "loop-mssa(licm),div-rem-pairs,simplifycfg";

static const char *pipeline_for(const PlTranslator *t)
{
    if (t->machine->options.level == 0)
        return t->uses_matrices ? "function(lower-matrix-intrinsics<minimal>)" : NULL;
    const char *inlining =
        pl_scratch_format("ipsccp,cgscc(inline,function-attrs,function(%s)),", clean_up);
    return pl_scratch_format("function(%s%s),%sfunction(%s%s)", clean_up,
                             t->uses_matrices ? ",lower-matrix-intrinsics" : "",
                             t->has_inlinable_calls ? inlining : "", optimize_loops,
                             t->has_loop_hints ? ",loop-unroll<O2>," COMBINE : "");
}

static bool is_sum(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMFAdd || opcode == LLVMFSub;
}

/* The C API can add fast-math flags but not clear them. */
static void drop_flags(LLVMBuilderRef builder, LLVMValueRef sum)
{
    LLVMPositionBuilderBefore(builder, sum);
    LLVMReplaceAllUsesWith(sum, LLVMBuildBinOp(builder, LLVMGetInstructionOpcode(sum),
                                               LLVMGetOperand(sum, 0), LLVMGetOperand(sum, 1), ""));
    LLVMInstructionEraseFromParent(sum);
}

/* A loop that adds products to one sum waits for each addition in turn, and a fused one takes up to
 * twice as long as a plain one. So the additions from `phi` to `next` may no longer fuse. */
static void unfuse_running_sum(LLVMBuilderRef builder, LLVMValueRef phi, LLVMValueRef next)
{
    LLVMValueRef chain[64];
    size_t len = 0;
    for (; is_sum(next) && len < PL_COUNT(chain); len++) {
        chain[len] = next;
        LLVMValueRef lhs = LLVMGetOperand(next, 0), rhs = LLVMGetOperand(next, 1);
        next = rhs != phi && (lhs == phi || is_sum(lhs)) ? lhs : rhs;
    }
    for (size_t i = 0; next == phi && i < len; i++)
        if (LLVMGetFastMathFlags(chain[i]) & LLVMFastMathAllowContract)
            drop_flags(builder, chain[i]);
}

static void unfuse_running_sums(LLVMBuilderRef builder, LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);
             phi = LLVMGetNextInstruction(phi))
            for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
                if (LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMVectorTypeKind)
                    unfuse_running_sum(builder, phi, LLVMGetIncomingValue(phi, i));
    }
}

void pl_optimize(const PlTranslator *t, LLVMTargetMachineRef machine)
{
    const char *pipeline = pipeline_for(t);
    if (!pipeline)
        return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    /* Only a malformed pipeline fails. */
    LLVMCantFail(LLVMRunPasses(t->module, pipeline, machine, options));
    LLVMDisposePassBuilderOptions(options);
    for (LLVMValueRef f = LLVMGetFirstFunction(t->module); f; f = LLVMGetNextFunction(f))
        unfuse_running_sums(t->builder, f);
}
