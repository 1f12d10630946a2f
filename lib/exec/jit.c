/* Compiles a module's entries and links them into this process with ORC. */
#include "plumb/jit.h"

#include "codegen/codegen.h"
#include "codegen/machine.h"
#include "dialect/llvm/llvm.h"
#include "dialect/memref/memref.h"
#include "exec/aborts.h"
#include "exec/call.h"
#include "exec/libraries.h"
#include "exec/perf_map.h"
#include "exec/reach.h"
#include "exec/stand_in.h"
#include "exec/wrapper.h"
#include "support/suggest.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/LLJITUtils.h>
#include <stdlib.h>

struct PlJit {
    PlContext *ctx;
    LLVMOrcLLJITRef orc;
    PlLibraries libraries;
    PlStandIns stand_ins;
    PlSanitized *sanitized;
    size_t count;
    PlCompiledKernel kernels[];
};

/* Preparing the module */

static PlStatus refuse_name(const PlOp *module, PlStr name)
{
    PlSuggestion suggestion = {name};
    PL_EACH_OP (op, pl_op_body(module, 0))
        if (pl_op_has(op, PL_FUNCTION))
            pl_suggestion_offer(&suggestion, pl_symbol_name(op).data);
    return pl_error(pl_op_context(module), (PlLoc){0}, "there is no function @%.*s%s", PL_FMT(name),
                    pl_suggestion_text(&suggestion, "@"));
}

static PlStatus choose_entry(PlCompiledKernel *compiled, PlOp *module, PlSymbols *symbols,
                             PlEntry entry, PlOp **function)
{
    PlContext *ctx = pl_op_context(module);
    *function = pl_symbols_find(symbols, module, entry.name);
    if (!*function || !pl_op_has(*function, PL_FUNCTION))
        return refuse_name(module, entry.name);
    const char *reason;
    PlType *type = pl_callable_type(*function, entry.signature, &reason);
    /* Such a wrapper takes the address of a descriptor, which looks just like a bare pointer. */
    if (entry.signature && pl_str_starts_with(entry.name, "_mlir_ciface_")) {
        type = NULL;
        reason = "it is a C wrapper, so name the function that it wraps";
    }
    if (!type)
        return pl_error(ctx, (*function)->loc, "cannot call @%.*s: %s", PL_FMT(entry.name), reason);
    compiled->ctx = ctx;
    compiled->kernel =
        (PlKernel){pl_symbol_name(*function), (*function)->loc, type->inputs, type->results};
    pl_op_set_attr(*function, "sym_visibility", NULL);
    return PL_OK;
}

static PlStatus choose_entries(PlJit *jit, PlOp *module, const PlEntry *entries, PlStrs globals)
{
    PlSymbols *symbols = pl_symbols_create();
    PlOps functions = PL_ZEROS(PlOps, jit->count);
    PlStatus status = PL_OK;
    for (size_t i = 0; i < jit->count && status == PL_OK; i++) {
        jit->kernels[i].stand_ins = &jit->stand_ins;
        status = choose_entry(&jit->kernels[i], module, symbols, entries[i], &functions.data[i]);
    }
    PL_EACH (i, globals)
        PL_PUSH(functions, pl_symbols_find(symbols, module, globals.data[i]));
    if (status == PL_OK)
        pl_keep_reachable(module, symbols, functions);
    pl_symbols_destroy(symbols);
    PL_TRY(status);
    PL_EACH_OP (op, pl_op_body(module, 0))
        if (pl_op_has(op, PL_FUNCTION) && pl_op_body(op, 0))
            pl_op_set_attr(op, "llvm.emit_c_interface", NULL);
    return PL_OK;
}

static PlStatus check_defined(PlJit *jit, const PlOp *declaration)
{
    PL_SCRATCH_SCOPE;
    const char *name = pl_scratch_cstr(pl_symbol_name(declaration));
    if (pl_str_starts_with(pl_str(name), "llvm.") || pl_libraries_find(&jit->libraries, name) ||
        pl_op_attr(declaration, "linkage")->value == PL_LINKAGE_EXTERN_WEAK)
        return PL_OK;
    pl_error(jit->ctx, declaration->loc, "no library defines the external %s '%s'",
             declaration->kind == PL_LLVM_FUNC ? "function" : "global", name);
    if (pl_libraries_find(&jit->libraries, pl_scratch_format("_mlir_ciface_%s", name)))
        pl_report(jit->ctx, PL_NOTE, declaration->loc,
                  "it has a C interface, which the attribute llvm.emit_c_interface selects");
    return PL_FAILED;
}

/* Only wrappers are called from outside, so LLVM may inline and drop every other function. */
static PlStatus close_module(PlJit *jit, PlOp *module)
{
    PlAttr *internal = pl_enum_value_attr(jit->ctx, &pl_llvm_linkage, PL_LINKAGE_INTERNAL);
    PL_EACH_OP (op, pl_op_body(module, 0)) {
        if (op->kind != PL_LLVM_FUNC && op->kind != PL_LLVM_MLIR_GLOBAL)
            continue;
        if (!pl_op_body(op, 0) && !pl_op_attr(op, "value")) {
            int64_t linkage = pl_op_attr(op, "linkage")->value;
            if (op->kind == PL_LLVM_FUNC || linkage == PL_LINKAGE_EXTERNAL)
                PL_TRY(check_defined(jit, op));
        } else if (op->kind == PL_LLVM_FUNC) {
            pl_op_set_attr(op, "linkage", internal);
            pl_op_set_attr(op, "visibility_", pl_enum_value_attr(jit->ctx, &pl_llvm_visibility, 0));
        }
    }
    return PL_OK;
}

static PlStatus add_wrappers(PlJit *jit, PlOp *module, bool is_profiled, PlStrs names)
{
    PlSymbols *symbols = pl_symbols_create();
    PlStatus status = PL_OK;
    for (size_t i = 0; i < jit->count && status == PL_OK; i++) {
        const PlKernel *kernel = &jit->kernels[i].kernel;
        PlStr name = pl_str(pl_scratch_format("plumb.entry%zu", i));
        names.data[i] = pl_symbols_unique_name(symbols, module, name)->text;
        PlOp *function = pl_symbols_find(symbols, module, kernel->name);
        /* Or its time would be charged to the wrapper. */
        if (is_profiled && !pl_op_attr(function, "always_inline"))
            pl_op_set_attr(function, "no_inline", pl_unit_attr(jit->ctx));
        status = pl_build_wrapper(function, kernel, names.data[i]);
    }
    pl_symbols_destroy(symbols);
    return status;
}

/* Linking */

static PlStatus check_orc(PlContext *ctx, LLVMErrorRef error)
{
    if (!error)
        return PL_OK;
    char *message = LLVMGetErrorMessage(error);
    pl_error(ctx, (PlLoc){0}, "cannot link the compiled code: %s", message);
    LLVMDisposeErrorMessage(message);
    return PL_FAILED;
}

static void report_session_error(void *ctx, LLVMErrorRef error)
{
    check_orc(ctx, error);
}

static LLVMErrorRef define_externals(LLVMOrcDefinitionGeneratorRef generator, void *libraries,
                                     LLVMOrcLookupStateRef *state, LLVMOrcLookupKind kind,
                                     LLVMOrcJITDylibRef dylib, LLVMOrcJITDylibLookupFlags flags,
                                     LLVMOrcCLookupSet wanted, size_t count)
{
    LLVMOrcCSymbolMapPair *found = PL_SCRATCH(LLVMOrcCSymbolMapPair, count);
    size_t num_found = 0;
    for (size_t i = 0; i < count; i++) {
        LLVMOrcSymbolStringPoolEntryRef name = wanted[i].Name;
        uintptr_t address = pl_libraries_find(libraries, LLVMOrcSymbolStringPoolEntryStr(name));
        if (!address)
            continue;
        LLVMOrcRetainSymbolStringPoolEntry(name);
        found[num_found++] =
            (LLVMOrcCSymbolMapPair){name, {address, {LLVMJITSymbolGenericFlagsExported}}};
    }
    return num_found ? LLVMOrcJITDylibDefine(dylib, LLVMOrcAbsoluteSymbols(found, num_found))
                     : NULL;
}

static PlStatus start_orc(PlJit *jit)
{
    /* ORC only links here, so the baseline CPU will do, and is much quicker to set up. */
    PlCompileOptions baseline = {.target = pl_take_message(LLVMGetDefaultTargetTriple())};
    PlMachine machine;
    PL_TRY(pl_machine_select(jit->ctx, &baseline, &machine));
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
        builder,
        LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(pl_machine_instantiate(&machine)));
    PL_TRY(check_orc(jit->ctx, LLVMOrcCreateLLJIT(&jit->orc, builder)));
    LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcLLJITGetExecutionSession(jit->orc),
                                            report_session_error, jit->ctx);
    LLVMOrcJITDylibAddGenerator(
        LLVMOrcLLJITGetMainJITDylib(jit->orc),
        LLVMOrcCreateCustomCAPIDefinitionGenerator(define_externals, &jit->libraries, NULL));
    return PL_OK;
}

static PlStatus link_objects(PlJit *jit, const PlObjects *objects, PlStrs wrappers,
                             bool is_debugged)
{
    PL_TRY(start_orc(jit));
    if (is_debugged)
        PL_TRY(check_orc(jit->ctx, LLVMOrcLLJITEnableDebugSupport(jit->orc)));
    LLVMOrcJITDylibRef dylib = LLVMOrcLLJITGetMainJITDylib(jit->orc);
    for (size_t i = 0; i < objects->len; i++) {
        const PlBuf *object = &objects->items[i];
        LLVMMemoryBufferRef copy =
            LLVMCreateMemoryBufferWithMemoryRangeCopy(object->data, object->len, "kernel");
        PL_TRY(check_orc(jit->ctx, LLVMOrcLLJITAddObjectFile(jit->orc, dylib, copy)));
    }
    PL_EACH (i, wrappers) {
        LLVMOrcExecutorAddress address;
        PL_TRY(check_orc(jit->ctx, LLVMOrcLLJITLookup(jit->orc, &address, wrappers.data[i].data)));
        jit->kernels[i].wrapper = (PlFunctionPointer)address;
        jit->kernels[i].sanitized = jit->sanitized;
    }
    return PL_OK;
}

/* Programs for mlir-runner count on storage for a private global that has no value. */
static void define_private_globals(PlJit *jit, PlOp *module)
{
    PL_EACH_OP (op, pl_op_body(module, 0)) {
        if (op->kind != PL_MEMREF_GLOBAL || pl_op_attr(op, "initial_value"))
            continue;
        PlAttr *visibility = pl_op_attr(op, "sym_visibility");
        if (visibility && pl_str_is(visibility->text, "private") &&
            !pl_libraries_find(&jit->libraries, pl_scratch_cstr(pl_symbol_name(op))))
            pl_op_set_attr(op, "initial_value", pl_unit_attr(jit->ctx));
    }
}

static PlStatus compile(PlJit *jit, PlModule *module, const PlEntry *entries,
                        const PlJitOptions *options)
{
    PL_SCRATCH_SCOPE;
    PL_TRY(pl_libraries_open(jit->ctx, &jit->libraries, options->libraries));
    define_private_globals(jit, pl_module_op(module));
    if (options->stand_ins)
        pl_stand_ins_choose(&jit->stand_ins, pl_module_op(module), &jit->libraries, options);
    PL_TRY(choose_entries(jit, pl_module_op(module), entries, options->globals));
    if (options->compile.sanitize)
        jit->sanitized = pl_alloc(1, sizeof *jit->sanitized);
    PlMachine machine;
    PL_TRY(pl_machine_select(jit->ctx, &options->compile, &machine));
    PL_TRY(jit->sanitized ? pl_sanitized_lower(jit->sanitized, module, options)
                          : pl_module_lower(module, &machine.options));
    PL_TRY(pl_stand_ins_define(&jit->stand_ins, pl_module_op(module)));
    if (!jit->sanitized)
        pl_locate_aborts(pl_module_op(module));
    PL_TRY(close_module(jit, pl_module_op(module)));
    PlStrs wrappers = PL_ZEROS(PlStrs, jit->count);
    PL_TRY(add_wrappers(jit, pl_module_op(module), options->perf_map, wrappers));
    PlObjects objects = {0};
    PlStatus status = pl_codegen_objects(module, &machine, &objects);
    if (status == PL_OK)
        status = link_objects(jit, &objects, wrappers, options->compile.debug_info);
    if (status == PL_OK && options->perf_map)
        status = pl_perf_map_append(jit->ctx, jit->orc, &objects);
    pl_objects_free(&objects);
    return status;
}

PlJit *pl_jit_create(PlModule *module, const PlEntry *entries, size_t count,
                     const PlJitOptions *options)
{
    PlJit *jit = pl_alloc(1, sizeof *jit + count * sizeof *jit->kernels);
    jit->ctx = pl_module_context(module);
    jit->count = count;
    if (compile(jit, module, entries, options ? options : &(PlJitOptions){0}) == PL_OK)
        return jit;
    pl_jit_destroy(jit);
    return NULL;
}

void pl_jit_destroy(PlJit *jit)
{
    if (!jit)
        return;
    pl_sanitized_destroy(jit->sanitized);
    if (jit->orc)
        check_orc(jit->ctx, LLVMOrcDisposeLLJIT(jit->orc));
    pl_stand_ins_free(&jit->stand_ins);
    pl_libraries_close(&jit->libraries);
    free(jit);
}

const PlKernel *pl_jit_kernel(const PlJit *jit, size_t index)
{
    return &jit->kernels[index].kernel;
}

PlSanitized *pl_jit_sanitized(const PlJit *jit)
{
    return jit->sanitized;
}

void pl_jit_seed_stand_ins(PlJit *jit, uint64_t seed)
{
    jit->stand_ins.seed = seed;
}

bool pl_jit_called_stand_in(const PlJit *jit)
{
    return jit->stand_ins.num_calls != 0;
}
