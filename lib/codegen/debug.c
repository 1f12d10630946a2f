/* DWARF that maps instructions to the lines that their ops came from. */
#include "codegen/translate.h"

#include <llvm-c/DebugInfo.h>

/* No folder is recorded, so that the bytes do not depend on where Plumb ran. */
static LLVMMetadataRef describe_file(const PlTranslator *t, PlStr name)
{
    if (!name.len)
        name = pl_str("<unknown>");
    return LLVMDIBuilderCreateFile(t->debug, name.data, name.len, "", 0);
}

static void start_unit(PlTranslator *t, PlStr file)
{
    static const char producer[] = "plumb " PL_VERSION, version_flag[] = "Debug Info Version";
    t->debug = LLVMCreateDIBuilder(t->module);
    t->debug_unit = LLVMDIBuilderCreateCompileUnit(
        t->debug, LLVMDWARFSourceLanguageC11, describe_file(t, file), producer, strlen(producer),
        t->machine->options.level > 0, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "",
        0, "", 0);
    LLVMAddModuleFlag(t->module, LLVMModuleFlagBehaviorWarning, version_flag, strlen(version_flag),
                      LLVMValueAsMetadata(pl_const_i32(t, LLVMDebugMetadataVersion())));
}

void pl_debug_describe(PlTranslator *t, const PlOp *op, LLVMValueRef function)
{
    if (!t->machine->options.debug_info)
        return;
    PlPosition at = pl_loc_position(pl_op_context(op), op->loc);
    if (!t->debug)
        start_unit(t, at.file);
    LLVMMetadataRef file = describe_file(t, at.file);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(t->debug, file, NULL, 0, 0);
    PlStr name = pl_symbol_name(op);
    bool is_local = LLVMGetLinkage(function) == LLVMInternalLinkage;
    LLVMSetSubprogram(function,
                      LLVMDIBuilderCreateFunction(t->debug, t->debug_unit, name.data, name.len, "",
                                                  0, file, at.line, type, is_local, true, at.line,
                                                  LLVMDIFlagZero, t->machine->options.level > 0));
}

void pl_debug_locate(PlTranslator *t, const PlOp *op)
{
    if (!t->debug || t->function->kind != PL_LLVM_FUNC)
        return;
    PlPosition at = pl_loc_position(pl_op_context(op), op->loc);
    LLVMMetadataRef scope = LLVMGetSubprogram(pl_translate_symbol(t, t->function));
    LLVMMetadataRef file = describe_file(t, at.file);
    if (at.line && file != LLVMDIScopeGetFile(scope))
        scope = LLVMDIBuilderCreateLexicalBlockFile(t->debug, scope, file, 0);
    LLVMSetCurrentDebugLocation2(
        t->builder, LLVMDIBuilderCreateDebugLocation(t->context, at.line, at.column, scope, NULL));
}

void pl_debug_finish(PlTranslator *t)
{
    if (!t->debug)
        return;
    LLVMDIBuilderFinalize(t->debug);
    LLVMDisposeDIBuilder(t->debug);
    t->debug = NULL;
}
