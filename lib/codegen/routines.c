/* Routines that compiled code calls and that neither libc nor the C compiler's library supplies. */
#include "codegen/translate.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>

/* Truncating towards an odd f32 first makes the two roundings as good as one. */
#define ROUND_TO_BF16(name, type)                                                                  \
    "define weak hidden bfloat @" name "(" type " %x) nounwind {\n"                                \
    "  %near = fptrunc " type " %x to float\n"                                                     \
    "  %back = fpext float %near to " type "\n"                                                    \
    "  %is_inexact = fcmp one " type " %back, %x\n"                                                \
    "  %is_above = fcmp ogt " type " %back, %x\n"                                                  \
    "  %bits = bitcast float %near to i32\n"                                                       \
    "  %is_negative = icmp slt i32 %bits, 0\n"                                                     \
    "  %is_outward = xor i1 %is_above, %is_negative\n"                                             \
    "  %step = zext i1 %is_outward to i32\n"                                                       \
    "  %truncated = sub i32 %bits, %step\n"                                                        \
    "  %odd = or i32 %truncated, 1\n"                                                              \
    "  %chosen = select i1 %is_inexact, i32 %odd, i32 %bits\n"                                     \
    "  %single = bitcast i32 %chosen to float\n"                                                   \
    "  %result = call bfloat @__truncsfbf2(float %single)\n"                                       \
    "  ret bfloat %result\n"                                                                       \
    "}\n"

/* The result travels as a half, in the same register, since moving a bfloat may call this again. */
static const char bf16_routines[] =
    "define weak hidden half @__truncsfbf2(float %x) nounwind {\n"
    "  %bits = bitcast float %x to i32\n"
    "  %high = lshr i32 %bits, 16\n"
    "  %is_odd = and i32 %high, 1\n"
    "  %bias = add i32 %is_odd, 32767\n"
    "  %biased = add i32 %bits, %bias\n"
    "  %rounded = lshr i32 %biased, 16\n"
    "  %quiet = or i32 %high, 64\n"
    "  %is_nan = fcmp uno float %x, %x\n"
    "  %chosen = select i1 %is_nan, i32 %quiet, i32 %rounded\n"
    "  %narrow = trunc i32 %chosen to i16\n"
    "  %result = bitcast i16 %narrow to half\n"
    "  ret half %result\n"
    "}\n" ROUND_TO_BF16("__truncdfbf2", "double") ROUND_TO_BF16("__trunctfbf2", "fp128");
static const char x87_bf16_routine[] = ROUND_TO_BF16("__truncxfbf2", "x86_fp80");

/* What vector.print calls. Each has a printf format, and code that makes `%value` from `%x`. */
typedef struct Printer {
    const char *name, *format, *parameter, *conversion, *argument;
} Printer;

static const Printer printers[] = {
    {"printI64", "%lld", "i64 %value", "", ", i64 %value"},
    {"printU64", "%llu", "i64 %value", "", ", i64 %value"},
    {"printF64", "%g", "double %value", "", ", double %value"},
    {"printF32", "%g", "float %x", "%value = fpext float %x to double", ", double %value"},
    {"printF16", "%g", "i16 %x", "%h = bitcast i16 %x to half %value = fpext half %h to double",
     ", double %value"},
    {"printBF16", "%g", "i16 %x",
     "%h = bitcast i16 %x to bfloat %value = fpext bfloat %h to double", ", double %value"},
    {"printString", "%s", "ptr %value", "", ", ptr %value"},
    {"printOpen", "( ", "", "", ""},
    {"printClose", " )", "", "", ""},
    {"printComma", ", ", "", "", ""},
    {"printNewline", "\n", "", "", ""},
};

LLVMModuleRef pl_parse_llvm_ir(LLVMContextRef context, const char *text)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", true);
    /* The parser needs values to keep their names. */
    LLVMBool discards_names = LLVMContextShouldDiscardValueNames(context);
    LLVMContextSetDiscardValueNames(context, false);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    LLVMParseIRInContext2(context, buffer, &module, &message);
    LLVMContextSetDiscardValueNames(context, discards_names);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static void add_printers(PlTranslator *t, PlBuf *text)
{
    size_t len_before = text->len;
    for (const Printer *p = printers; p < printers + PL_COUNT(printers); p++) {
        if (!LLVMGetNamedFunction(t->module, p->name) || pl_defines_own(t, p->name))
            continue;
        pl_buf_printf(text, "@%s.format = private constant [%zu x i8] c\"%s\\00\"\n", p->name,
                      strlen(p->format) + 1, p->format);
        pl_buf_printf(text,
                      "define weak hidden void @%s(%s) nounwind {\n"
                      "  %s call i32 (ptr, ...) @printf(ptr @%s.format%s) ret void\n}\n",
                      p->name, p->parameter, p->conversion, p->name, p->argument);
    }
    if (text->len > len_before)
        pl_buf_text(text, "declare i32 @printf(ptr, ...)\n");
}

void pl_link_routines(PlTranslator *t, bool with_printing)
{
    PL_AUTO_BUF PlBuf text = {0};
    if (t->uses_bf16)
        pl_buf_printf(&text, "%s%s", bf16_routines,
                      pl_machine_is_x86(t->machine) ? x87_bf16_routine : "");
    if (with_printing)
        add_printers(t, &text);
    if (!text.len)
        return;
    LLVMModuleRef routines = pl_parse_llvm_ir(t->context, pl_buf_cstr(&text));
    LLVMSetDataLayout(routines, LLVMGetDataLayoutStr(t->module));
    /* A clash with one of the module's own symbols reaches the context's diagnostic handler. */
    LLVMLinkModules2(t->module, routines);
}
