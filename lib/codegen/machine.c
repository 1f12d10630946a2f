/* Choosing the target, the CPU and its features. */
#include "codegen/machine.h"

#include "codegen/cpus.h"

#include <llvm-c/Core.h>
#include <pthread.h>
#include <unistd.h>

/* Both at once, since LLVM's list of targets must not change while another thread reads it. */
static void register_targets(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
}

const char *pl_take_message(char *message)
{
    const char *copy = pl_scratch_format("%s", message ? message : "");
    LLVMDisposeMessage(message);
    return copy;
}

static bool lists(const char *list, const char *word)
{
    for (PlStr rest = pl_str(list); rest.len;)
        if (pl_str_is(pl_str_split(&rest, ','), word))
            return true;
    return false;
}

static void select_host_cpu(PlMachine *machine, bool is_x86)
{
    const char *features = pl_take_message(LLVMGetHostCPUFeatures());
    machine->tune_cpu = pl_take_message(LLVMGetHostCPUName());
    /* Adding to the baseline is much quicker for LLVM than also removing from a named CPU. */
    machine->cpu = is_x86 ? "x86-64" : "generic";
    PL_AUTO_BUF PlBuf present = {0};
    for (PlStr rest = pl_str(features); rest.len;) {
        PlStr feature = pl_str_split(&rest, ',');
        if (pl_str_starts_with(feature, "+"))
            pl_buf_printf(&present, "%s%.*s", present.len ? "," : "", PL_FMT(feature));
    }
    machine->features = pl_scratch_cstr(pl_buf_str(&present));
    if (!is_x86)
        machine->vectors = lists(features, "+sve") ? PL_SVE : PL_NEON;
    else if (lists(features, "+avx512f"))
        machine->vectors = PL_AVX512;
    else if (lists(features, "+avx2"))
        machine->vectors = PL_AVX2;
    else
        machine->vectors = lists(features, "+avx") ? PL_AVX : PL_SSE;
}

static PlStatus select_named_cpu(PlContext *ctx, PlMachine *machine, bool is_x86, const char *cpu)
{
    machine->cpu = cpu ? cpu : is_x86 ? "x86-64" : "generic";
    machine->tune_cpu = cpu ? cpu : "generic";
    machine->features = "";
    return pl_cpu_find(ctx, machine->cpu, is_x86, &machine->vectors);
}

/* A CPU other than the host gets caches that most of its kind have. */
static PlProcessor describe(PlVectorUnit unit, bool is_host)
{
    static const PlProcessor typical[] = {
        [PL_SSE] = {16, 16, 32 << 10, 256 << 10},
        [PL_AVX] = {32, 16, 32 << 10, 256 << 10},
        [PL_AVX2] = {32, 16, 32 << 10, 512 << 10},
        [PL_AVX512] = {64, 32, 32 << 10, 1 << 20, .has_masks = true},
        [PL_NEON] = {16, 32, 64 << 10, 1 << 20},
        [PL_SVE] = {16, 32, 64 << 10, 1 << 20},
    };
    PlProcessor processor = typical[unit];
    int64_t l1 = is_host ? sysconf(_SC_LEVEL1_DCACHE_SIZE) : 0;
    int64_t l2 = is_host ? sysconf(_SC_LEVEL2_CACHE_SIZE) : 0;
    if (l1 > 0 && l2 >= l1) {
        processor.l1_bytes = l1;
        processor.l2_bytes = l2;
    }
    return processor;
}

PlStatus pl_machine_select(PlContext *ctx, const PlCompileOptions *options, PlMachine *machine)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_targets);
    *machine = (PlMachine){.options = options ? *options : (PlCompileOptions){0}};
    const char *target = machine->options.target, *cpu = machine->options.cpu;
    const char *host = pl_take_message(LLVMGetDefaultTargetTriple());
    if (target && !strchr(target, '-'))
        target = pl_scratch_format("%s-linux-gnu", target);
    machine->triple = target ? pl_take_message(LLVMNormalizeTargetTriple(target)) : host;

    PlStr rest = pl_str(machine->triple), arch = pl_str_split(&rest, '-');
    bool is_x86 = pl_str_is(arch, "x86_64");
    if (!is_x86 && !pl_str_is(arch, "aarch64"))
        return pl_error(ctx, (PlLoc){0}, "unknown target '%s': Plumb knows x86_64 and aarch64",
                        machine->options.target);
    pl_str_split(&rest, '-');
    if (!pl_str_is(rest, "linux") && !pl_str_is(rest, "linux-gnu") &&
        !pl_str_is(rest, "linux-musl"))
        return pl_error(ctx, (PlLoc){0}, "unknown target '%s': Plumb compiles for 64-bit Linux",
                        machine->options.target);
    machine->target = LLVMGetTargetFromName(is_x86 ? "x86-64" : "aarch64");

    bool is_host_arch = strncmp(host, arch.data, arch.len) == 0;
    bool is_host = cpu ? is_host_arch && strcmp(cpu, "native") == 0 : !target;
    if (is_host)
        select_host_cpu(machine, is_x86);
    else
        PL_TRY(select_named_cpu(ctx, machine, is_x86, cpu));
    if (machine->options.level >= 3 && !machine->options.processor.vector_bytes)
        machine->options.processor = describe(machine->vectors, is_host);

    /* These extensions' conversions to bf16 flush subnormal numbers to zero. */
    if (is_x86 && !machine->options.fast_math)
        machine->features = pl_scratch_format("%s%s-avx512bf16,-avxneconvert", machine->features,
                                              *machine->features ? "," : "");
    if (!is_x86 && machine->options.vector_library == PL_VECLIB_LIBMVEC)
        return pl_error(ctx, (PlLoc){0}, "libmvec is supported on x86_64 only");
    return PL_OK;
}

LLVMTargetMachineRef pl_machine_instantiate(const PlMachine *machine)
{
    LLVMTargetMachineRef instance = LLVMCreateTargetMachine(
        machine->target, machine->triple, machine->cpu, machine->features,
        machine->options.level ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone, LLVMRelocPIC,
        LLVMCodeModelSmall);
    /* AArch64's default selector at level 0 never finishes on some vectors of narrow lanes. */
    LLVMSetTargetMachineGlobalISel(instance, false);
    return instance;
}
