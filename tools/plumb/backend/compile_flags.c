/* The flags that say how to compile, which `build`, `run` and `check` share. */
#include "backend/compile_flags.h"

void compile_flags_init(CompileFlags *given)
{
    *given = (CompileFlags){
        .level = 2,
        .fp_contract = "off",
        .veclib = "none",
        .flags = {
            {"O", FLAG_LEVEL, &given->level,
             "Optimise: 0 compiles fastest, 3 restructures loops (default 2, or 0 in a check)"},
            {"g", FLAG_BOOL, &given->debug_info, "Let a debugger step through the lines of FILE"},
            {"cpu", FLAG_STRING, &given->cpu, "Compile for this CPU instead of the host's"},
            {"fp-contract", FLAG_STRING, &given->fp_contract,
             "With 'fast', let a multiplication and an addition round once (default: off)"},
            {"veclib", FLAG_STRING, &given->veclib,
             "With 'libmvec', let vectorised loops call glibc's vector math (default: none)"},
            {"parallel", FLAG_BOOL, &given->parallel,
             "Run parallel loops on OpenMP's threads; -O3 also finds such loops"},
            {"fast-math", FLAG_BOOL, &given->fast_math,
             "Reorder float arithmetic, and assume no NaNs, infinities or signed zeros"},
        }};
}

PlStatus compile_options(const Command *command, const CompileFlags *given,
                         PlCompileOptions *options)
{
    bool contracts = strcmp(given->fp_contract, "fast") == 0;
    bool uses_libmvec = strcmp(given->veclib, "libmvec") == 0;
    if (given->level < 0 || given->level > 3)
        return command_error(command, "the level must be -O0, -O1, -O2 or -O3");
    if (!contracts && strcmp(given->fp_contract, "off") != 0)
        return command_error(command, "--fp-contract is 'off' or 'fast', not '%s'",
                             given->fp_contract);
    if (!uses_libmvec && strcmp(given->veclib, "none") != 0)
        return command_error(command, "--veclib is 'none' or 'libmvec', not '%s'", given->veclib);

    *options = (PlCompileOptions){
        .level = (unsigned)given->level,
        .cpu = given->cpu,
        .debug_info = given->debug_info,
        .fp_contract = contracts,
        .parallel = given->parallel,
        .fast_math = given->fast_math,
        .vector_library = uses_libmvec ? PL_VECLIB_LIBMVEC : PL_VECLIB_NONE,
    };
    return PL_OK;
}
