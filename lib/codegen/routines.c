/* Routines that compiled code calls and that neither libc nor the C compiler's library supplies. */
#include "codegen/translate.h"
#include "support/float.h"
#include "support/float_codes.h"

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

/* Each format's bits of fraction and of exponent, its bias and its PlFloatSpecials, by its code. */
static void add_float_formats(PlBuf *text)
{
    const PlFloatFormat *formats[PL_FLOAT_CODE_COUNT] = {0};
    for (PlFloatKind kind = 0; kind < PL_FLOAT_KIND_COUNT; kind++)
        formats[pl_float_code(kind)] = pl_float_format(kind);
    pl_buf_printf(text, "@printApFloat.formats = private constant [%d x <4 x i64>] [",
                  PL_FLOAT_CODE_COUNT);
    for (size_t i = 0; i < PL_COUNT(formats); i++) {
        const PlFloatFormat *format = formats[i] ?: pl_float_format(PL_F32);
        pl_buf_printf(text, "%s<4 x i64> <i64 %u, i64 %u, i64 %d, i64 %d>", i ? ", " : "",
                      format->precision - 1, format->exponent_bits, format->bias,
                      (int)format->specials);
    }
    pl_buf_text(text, "]\n");
}

/* Makes the double `%value` from the `%bits` of a narrower format. */
static const char decode_float[] =
    "%row = getelementptr <4 x i64>, ptr @printApFloat.formats, i32 %code\n"
    "%format = load <4 x i64>, ptr %row, align 8\n"
    "%fraction_bits = extractelement <4 x i64> %format, i32 0\n"
    "%exponent_bits = extractelement <4 x i64> %format, i32 1\n"
    "%bias = extractelement <4 x i64> %format, i32 2\n"
    "%specials = extractelement <4 x i64> %format, i32 3\n"
    "%width = add i64 %fraction_bits, %exponent_bits\n"
    "%sign_bit = shl i64 1, %width\n"
    "%all_ones = sub i64 %sign_bit, 1\n"
    "%magnitude = and i64 %bits, %all_ones\n"
    "%exponent = lshr i64 %magnitude, %fraction_bits\n"
    "%least = call i64 @llvm.umin.i64(i64 %fraction_bits, i64 1)\n"
    "%power = call i64 @llvm.umax.i64(i64 %exponent, i64 %least)\n"
    "%binades = sub i64 %power, 1\n"
    "%skipped = shl i64 %binades, %fraction_bits\n"
    "%significand = sub i64 %magnitude, %skipped\n"
    "%shift = add i64 %bias, %fraction_bits\n"
    "%unbiased = sub i64 %power, %shift\n"
    "%rebiased = add i64 %unbiased, 1023\n"
    "%scale_bits = shl i64 %rebiased, 52\n"
    "%scale = bitcast i64 %scale_bits to double\n"
    "%digits = sitofp i64 %significand to double\n"
    "%finite = fmul double %digits, %scale\n"
    "%top = lshr i64 %all_ones, %fraction_bits\n"
    "%infinity = shl i64 %top, %fraction_bits\n"
    "%is_ieee = icmp eq i64 %specials, 0\n"
    "%has_one_nan = icmp eq i64 %specials, 1\n"
    "%lacks_minus_zero = icmp eq i64 %specials, 2\n"
    "%limit = select i1 %has_one_nan, i64 %all_ones, i64 %sign_bit\n"
    "%first_special = select i1 %is_ieee, i64 %infinity, i64 %limit\n"
    "%is_special = icmp uge i64 %magnitude, %first_special\n"
    "%is_first = icmp eq i64 %magnitude, %first_special\n"
    "%is_infinite = and i1 %is_ieee, %is_first\n"
    "%special = select i1 %is_infinite, double 0x7FF0000000000000, double 0x7FF8000000000000\n"
    "%positive = select i1 %is_special, double %special, double %finite\n"
    "%negative = fneg double %positive\n"
    "%is_negative = icmp uge i64 %bits, %sign_bit\n"
    "%signed = select i1 %is_negative, double %negative, double %positive\n"
    "%is_minus_zero = icmp eq i64 %bits, %sign_bit\n"
    "%is_nan = and i1 %lacks_minus_zero, %is_minus_zero\n"
    "%value = select i1 %is_nan, double 0x7FF8000000000000, double %signed\n";
_Static_assert(PL_SPECIALS_IEEE == 0 && PL_SPECIALS_NAN_ALL_ONES == 1 &&
                   PL_SPECIALS_NAN_NEGATIVE_ZERO == 2,
               "decode_float names these by number");

#define OPEN_UNRANKED(m)                                                                           \
    "  %" m ".field = getelementptr ptr, ptr %" m ".at, i64 1\n"                                   \
    "  %" m ".descriptor = load ptr, ptr %" m ".field\n"                                           \
    "  %" m ".aligned.at = getelementptr ptr, ptr %" m ".descriptor, i64 1\n"                      \
    "  %" m ".aligned = load ptr, ptr %" m ".aligned.at\n"                                         \
    "  %" m " = getelementptr i64, ptr %" m ".descriptor, i64 3\n"                                 \
    "  %" m ".first = call ptr @memrefCopy.step(ptr %" m ".aligned, i64 %bytes, ptr %" m           \
    ", i64 -1)\n"

/* What MLIR lowers a strided memref.copy to. `%from` and `%to` point at a descriptor's sizes. */
static const char memref_copy[] =
    "define private void @memrefCopy.slice(i64 %bytes, i64 %rank, i64 %dim, ptr %from, ptr %to,\n"
    "                                      ptr %source, ptr %target) nounwind {\n"
    "  %is_element = icmp eq i64 %dim, %rank\n"
    "  br i1 %is_element, label %element, label %slice\n"
    "element:\n"
    "  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %bytes, i1 false)\n"
    "  ret void\n"
    "slice:\n"
    "  %size.at = getelementptr i64, ptr %from, i64 %dim\n"
    "  %size = load i64, ptr %size.at\n"
    "  %stride = add i64 %rank, %dim\n"
    "  %inner = add i64 %dim, 1\n"
    "  br label %test\n"
    "test:\n"
    "  %i = phi i64 [0, %slice], [%next, %turn]\n"
    "  %goes_on = icmp slt i64 %i, %size\n"
    "  br i1 %goes_on, label %turn, label %done\n"
    "turn:\n"
    "  %unit = mul i64 %i, %bytes\n"
    "  %s = call ptr @memrefCopy.step(ptr %source, i64 %unit, ptr %from, i64 %stride)\n"
    "  %t = call ptr @memrefCopy.step(ptr %target, i64 %unit, ptr %to, i64 %stride)\n"
    "  call void @memrefCopy.slice(i64 %bytes, i64 %rank, i64 %inner, ptr %from, ptr %to,\n"
    "                              ptr %s, ptr %t)\n"
    "  %next = add i64 %i, 1\n"
    "  br label %test\n"
    "done:\n"
    "  ret void\n"
    "}\n"
    "define private ptr @memrefCopy.step(ptr %base, i64 %unit, ptr %sizes, i64 %field) nounwind {\n"
    "  %count.at = getelementptr i64, ptr %sizes, i64 %field\n"
    "  %count = load i64, ptr %count.at\n"
    "  %distance = mul i64 %count, %unit\n"
    "  %result = getelementptr i8, ptr %base, i64 %distance\n"
    "  ret ptr %result\n"
    "}\n"
    "define weak hidden void @memrefCopy(i64 %bytes, ptr %from.at, ptr %to.at) nounwind {\n"
    "  %rank = load i64, ptr %from.at\n" OPEN_UNRANKED("from") OPEN_UNRANKED(
        "to") "  call void @memrefCopy.slice(i64 %bytes, i64 %rank, i64 0, ptr %from, ptr %to,\n"
              "                              ptr %from.first, ptr %to.first)\n"
              "  ret void\n"
              "}\n";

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
    {"printApFloat", "%g", "i32 %code, i64 %bits", decode_float, ", double %value"},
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

static bool is_missing(PlTranslator *t, const char *name)
{
    return LLVMGetNamedFunction(t->module, name) && !pl_defines_own(t, name);
}

static void add_printers(PlTranslator *t, PlBuf *text)
{
    size_t len_before = text->len;
    for (const Printer *p = printers; p < printers + PL_COUNT(printers); p++) {
        if (!is_missing(t, p->name))
            continue;
        if (p->conversion == decode_float)
            add_float_formats(text);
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

void pl_link_routines(PlTranslator *t, bool with_runtime)
{
    PL_AUTO_BUF PlBuf text = {0};
    if (t->uses_bf16)
        pl_buf_printf(&text, "%s%s", bf16_routines,
                      pl_machine_is_x86(t->machine) ? x87_bf16_routine : "");
    if (with_runtime)
        add_printers(t, &text);
    if (with_runtime && is_missing(t, "memrefCopy"))
        pl_buf_text(&text, memref_copy);
    if (!text.len)
        return;
    LLVMModuleRef routines = pl_parse_llvm_ir(t->context, pl_buf_cstr(&text));
    LLVMSetDataLayout(routines, LLVMGetDataLayoutStr(t->module));
    /* A clash with one of the module's own symbols reaches the context's diagnostic handler. */
    LLVMLinkModules2(t->module, routines);
}
