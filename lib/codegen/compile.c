/* Running LLVM on a lowered module: its optimiser, then its code generator. */
#include "codegen/codegen.h"
#include "codegen/elf.h"
#include "codegen/link.h"
#include "codegen/partition.h"
#include "codegen/recover.h"
#include "codegen/translate.h"
#include "convert/sanitize/sanitize.h"
#include "support/file.h"

#include <errno.h>
#include <llvm-c/BitWriter.h>

/* The fewest ops that repay a part of their own, without and with optimisation. */
enum { QUICK_GRAIN = 3000, OPTIMIZED_GRAIN = 800 };

typedef struct Compilation {
    const PlOp *root;
    PlMachine machine;
    PlOutputKind kind;
    /* The JIT has the runtime's own print functions. */
    bool is_standalone;
    PlSymbols *symbols;
    PlParts parts;
    PlBuf *outputs;
} Compilation;

static void note_failure(PlBuf *failure, const char *message)
{
    if (!failure->len)
        pl_buf_text(failure, message);
}

static void handle_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *failure)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        note_failure(failure, pl_take_message(LLVMGetDiagInfoDescription(diagnostic)));
}

/* IR that leaves Plumb has to say which CPU it is for. */
static void name_the_cpu(const PlTranslator *t)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(t->module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f) ||
            LLVMGetStringAttributeAtIndex(f, LLVMAttributeFunctionIndex, "target-cpu",
                                          strlen("target-cpu")))
            continue;
        pl_add_text_attribute(f, "target-cpu", t->machine->cpu);
        pl_add_text_attribute(f, "target-features", t->machine->features);
    }
}

static void emit(const PlTranslator *t, LLVMTargetMachineRef machine, PlOutputKind kind, PlBuf *out,
                 PlBuf *failure)
{
    if (kind == PL_OUTPUT_LLVM_IR || kind == PL_OUTPUT_BITCODE)
        name_the_cpu(t);
    if (kind == PL_OUTPUT_LLVM_IR) {
        pl_buf_text(out, pl_take_message(LLVMPrintModuleToString(t->module)));
        return;
    }
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    if (kind == PL_OUTPUT_BITCODE)
        buffer = LLVMWriteBitcodeToMemoryBuffer(t->module);
    else if (LLVMTargetMachineEmitToMemoryBuffer(
                 machine, t->module, kind == PL_OUTPUT_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile,
                 &message, &buffer))
        note_failure(failure, pl_take_message(message));
    pl_buf_add(out, pl_str_of(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)));
    LLVMDisposeMemoryBuffer(buffer);
}

static PlTranslator create_translator(const Compilation *c, LLVMTargetMachineRef machine)
{
    PlTranslator t = {.machine = &c->machine, .root = c->root, .symbols = c->symbols};
    t.context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(t.context, true);
    t.module = LLVMModuleCreateWithNameInContext("plumb", t.context);
    t.builder = LLVMCreateBuilderInContext(t.context);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(t.module, layout);
    LLVMDisposeTargetData(layout);
    LLVMSetTarget(t.module, c->machine.triple);
    return t;
}

static void dispose_llvm_objects(PlTranslator *t)
{
    LLVMDisposeBuilder(t->builder);
    LLVMDisposeModule(t->module);
    LLVMContextDispose(t->context);
}

/* A part on its way through LLVM. */
typedef struct Job {
    const Compilation *compilation;
    LLVMTargetMachineRef machine;
    PlTranslator translator;
    PlBuf *output, failure;
} Job;

static void run_llvm(void *data)
{
    Job *job = data;
    pl_optimize(&job->translator, job->machine);
    /* The optimising code generator is several times slower, even on what it must leave alone. */
    if (job->translator.has_excluded && !job->translator.has_optimized) {
        PlMachine plain = job->compilation->machine;
        plain.options.level = 0;
        LLVMDisposeTargetMachine(job->machine);
        job->machine = pl_machine_instantiate(&plain);
    }
    pl_link_routines(&job->translator, job->compilation->is_standalone);
    if (!job->failure.len)
        emit(&job->translator, job->machine, job->compilation->kind, job->output, &job->failure);
}

/* LLVM's text may end with a function's name, and have a dump with addresses after its reason. */
static PlStatus report_failure(const Compilation *c, PlOps part, const char *text)
{
    const char *mention = strstr(text, "In function: "), *dump = strstr(text, ": 0x");
    const PlOp *culprit = NULL;
    PL_EACH (i, part)
        if (part.data[i]->kind == PL_LLVM_FUNC)
            culprit = culprit ? c->root : part.data[i];
    culprit = culprit ?: c->root;
    if (mention) {
        PlStr name = pl_str_trim(pl_str_drop(pl_str(mention), strlen("In function: ")));
        culprit = pl_symbols_find(c->symbols, c->root, name) ?: culprit;
    }
    PlStr reason = dump ? pl_str_of(text, (size_t)(dump - text)) : pl_str(text);
    return pl_error(pl_op_context(culprit), culprit->loc, "LLVM cannot compile this for %s: %.*s",
                    c->machine.triple, PL_FMT(reason));
}

static PlStatus compile_part(void *compilation, size_t index)
{
    PL_SCRATCH_SCOPE;
    const Compilation *c = compilation;
    LLVMTargetMachineRef machine = pl_machine_instantiate(&c->machine);
    Job job = {c, machine, create_translator(c, machine), &c->outputs[index]};
    LLVMContextSetDiagnosticHandler(job.translator.context, handle_diagnostic, &job.failure);

    PlStatus status = pl_translate_symbols(&job.translator, c->parts.data[index]);
    if (status != PL_OK || pl_survive_llvm(run_llvm, &job, &job.failure)) {
        dispose_llvm_objects(&job.translator);
        LLVMDisposeTargetMachine(job.machine);
    }
    pl_vec_free(&job.translator.types);
    pl_map_free(&job.translator.globals);
    if (job.failure.len)
        status = report_failure(c, c->parts.data[index], pl_buf_cstr(&job.failure));
    pl_buf_free(&job.failure);
    return status;
}

/* Gives one output for each part. Only objects can be put together again. */
static PlStatus compile_parts(Compilation *c, PlObjects *outputs)
{
    size_t grain = c->machine.options.level ? OPTIMIZED_GRAIN : QUICK_GRAIN;
    if (c->kind != PL_OUTPUT_OBJECT && c->kind != PL_OUTPUT_SHARED_LIBRARY)
        grain = SIZE_MAX;
    c->symbols = pl_symbols_create();
    /* Threads may share the table once it is built. */
    pl_symbols_find(c->symbols, c->root, pl_str(""));
    PlStatus status =
        pl_partition(c->root, c->symbols, grain, c->machine.options.level > 0, &c->parts);
    if (status == PL_OK) {
        pl_vec_cover(outputs, c->parts.len - 1, sizeof(PlBuf));
        c->outputs = outputs->items;
        status = pl_parallel_for(pl_op_context(c->root), c->parts.len, SIZE_MAX, compile_part, c);
    }
    pl_symbols_destroy(c->symbols);
    return status;
}

PlStatus pl_codegen_objects(const PlModule *module, const PlMachine *machine, PlObjects *objects)
{
    PL_SCRATCH_SCOPE;
    Compilation c = {pl_module_op(module), *machine, PL_OUTPUT_OBJECT};
    return compile_parts(&c, objects);
}

void pl_objects_free(PlObjects *objects)
{
    for (size_t i = 0; i < objects->len; i++)
        pl_buf_free(&objects->items[i]);
    pl_vec_free(objects);
}

PlStatus pl_module_compile(PlModule *module, const PlCompileOptions *options, PlOutputKind kind,
                           PlBuf *out)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_module_context(module);
    Compilation c = {.kind = kind, .is_standalone = true};
    PL_TRY(pl_machine_select(ctx, options, &c.machine));
    unsigned level = c.machine.options.level;
    PL_TRY(
        c.machine.options.sanitize
            ? pl_sanitize(pl_module_op(module), &(PlSanitizeOptions){.has_fast_paths = level > 0})
            : pl_module_lower(module, &c.machine.options));
    c.root = pl_module_op(module);

    __attribute__((cleanup(pl_objects_free))) PlObjects parts = {0};
    PL_TRY(compile_parts(&c, &parts));
    PL_AUTO_BUF PlBuf merged = {0};
    if (parts.len > 1)
        pl_merge_objects(&parts, &merged);
    PlBuf *whole = parts.len > 1 ? &merged : &parts.items[0];
    PlLinking linking = {kind == PL_OUTPUT_SHARED_LIBRARY, pl_is_sanitized(c.root)};
    if (linking.is_library || (linking.with_sanitizer && kind == PL_OUTPUT_OBJECT))
        return pl_link(ctx, &c.machine, pl_buf_str(whole), linking, out);
    if (out->data) {
        pl_buf_add(out, pl_buf_str(whole));
    } else {
        *out = *whole;
        *whole = (PlBuf){0};
    }
    return PL_OK;
}

PlStatus pl_module_compile_to_file(PlModule *module, const PlCompileOptions *options,
                                   PlOutputKind kind, const char *path)
{
    PL_AUTO_BUF PlBuf bytes = {0};
    PL_TRY(pl_module_compile(module, options, kind, &bytes));
    if (!pl_file_write(path, pl_buf_str(&bytes)))
        return pl_error(pl_module_context(module), (PlLoc){0}, "cannot write '%s': %s", path,
                        strerror(errno));
    return PL_OK;
}
