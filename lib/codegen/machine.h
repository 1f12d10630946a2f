/* The processor that code is compiled for. */
#pragma once

#include "plumb/compile.h"

#include <llvm-c/TargetMachine.h>

/* x86-64's, in order of width, then AArch64's. */
typedef enum PlVectorUnit { PL_SSE, PL_AVX, PL_AVX2, PL_AVX512, PL_NEON, PL_SVE } PlVectorUnit;

/* The strings are in scratch memory. */
typedef struct PlMachine {
    PlCompileOptions options;
    LLVMTargetRef target;
    const char *triple, *cpu, *tune_cpu, *features;
    PlVectorUnit vectors;
} PlMachine;

/* Reports a target or a CPU that is unknown, or that an option does not suit. */
PlStatus pl_machine_select(PlContext *ctx, const PlCompileOptions *options, PlMachine *machine);
/* One thread at a time may use the result. */
PL_OWNED LLVMTargetMachineRef pl_machine_instantiate(const PlMachine *machine);

static inline bool pl_machine_is_x86(const PlMachine *machine)
{
    return machine->vectors <= PL_AVX512;
}

/* Moves one of LLVM's strings to scratch memory. */
const char *pl_take_message(char *message);
