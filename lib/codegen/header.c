/* The C header that declares a module's functions. */
#include "dialect/func/func.h"
#include "dialect/llvm/llvm.h"
#include "plumb/bufferize.h"
#include "plumb/compile.h"
#include "plumb/symbol.h"
#include "plumb/text.h"

#include <ctype.h>

typedef struct Header {
    PlBuf types, prototypes;
    /* The names of the descriptor structs written so far, as string attributes. */
    PlMap written;
    PlSymbols *symbols;
} Header;

/* The C type that is passed and stored as `type` is, or NULL. */
static const char *scalar_name(PlType *type)
{
    uint32_t width = type->width;
    if (pl_llvm_is_ptr(type))
        return "void *";
    if (type->kind == PL_TYPE_FLOAT)
        return type->float_kind == PL_F64   ? "double"
               : type->float_kind == PL_F32 ? "float"
               : type->float_kind == PL_F16 ? "_Float16"
                                            : NULL;
    if (!pl_type_is_int_or_index(type))
        return NULL;
    if (width == 1)
        return "bool";
    if (width != 8 && width != 16 && width != 32 && width != 64)
        return NULL;
    return pl_scratch_format("%sint%u_t", type->signedness == PL_UNSIGNED ? "u" : "", width);
}

/* `type name`, or `type *name` if the type ends in a star. */
static void add_declarator(PlBuf *out, const char *type, const char *name)
{
    pl_buf_printf(out, "%s%s%s", type, type[strlen(type) - 1] == '*' ? "" : " ", name);
}

/* Defines the struct for a memref unless this header or another has. Returns its name. */
static const char *descriptor_name(Header *h, PlType *memref)
{
    bool is_ranked = memref->kind == PL_TYPE_MEMREF;
    const char *element = pl_llvm_is_ptr(memref->element) ? NULL : scalar_name(memref->element);
    const char *name = "plumb_unranked_memref";
    if (is_ranked)
        name = pl_scratch_format("plumb_memref_%ud_%s", memref->shape.len,
                                 element ? pl_type_text(memref->element) : "void");
    PlAttr *key = pl_string_attr(memref->ctx, pl_str(name));
    if (pl_map_get(&h->written, key))
        return name;
    pl_map_set(&h->written, key, key);

    pl_buf_printf(&h->types, "#ifndef %s_defined\n#define %s_defined\ntypedef struct {\n", name,
                  name);
    if (is_ranked)
        pl_buf_printf(&h->types, "    %s *allocated, *aligned;\n    int64_t offset;\n",
                      element ? element : "void");
    else
        pl_buf_text(&h->types, "    int64_t rank;\n    void *descriptor;\n");
    if (memref->shape.len)
        pl_buf_printf(&h->types, "    int64_t sizes[%u], strides[%u];\n", memref->shape.len,
                      memref->shape.len);
    pl_buf_printf(&h->types, "} %s;\n#endif\n\n", name);
    return name;
}

static const char *type_name(Header *h, PlType *type)
{
    return pl_type_is_memref(type) ? descriptor_name(h, type) : scalar_name(type);
}

/* The first input or result that C has no equivalent of, or NULL. */
static PlType *find_foreign_type(PlType *signature)
{
    for (uint32_t i = 0; i < signature->inputs.len + signature->results.len; i++) {
        PlType *type = i < signature->inputs.len
                           ? signature->inputs.data[i]
                           : signature->results.data[i - signature->inputs.len];
        if (!pl_type_is_memref(type) && !scalar_name(type))
            return type;
    }
    return NULL;
}

static const char *results_name(Header *h, const char *function, PlTypes results)
{
    if (results.len == 1)
        return type_name(h, results.data[0]);
    PL_AUTO_BUF PlBuf members = {0};
    PL_EACH (i, results) {
        pl_buf_text(&members, "    ");
        add_declarator(&members, type_name(h, results.data[i]),
                       pl_scratch_format("result%u;\n", i));
    }
    const char *name = pl_scratch_format("plumb_%s_results", function);
    pl_buf_printf(&h->types, "typedef struct {\n%s} %s;\n\n", pl_buf_cstr(&members), name);
    return name;
}

/* Writes `text` inside a comment, without any character that could end it. */
static void add_comment_text(PlBuf *out, PlStr text)
{
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || c == '/' || c == '\\')
            pl_buf_printf(out, "\\%02X", c);
        else
            pl_buf_char(out, (char)c);
    }
}

static void add_prototype(Header *h, PlStr original, const char *name, PlType *signature)
{
    PlBuf *out = &h->prototypes;
    pl_buf_text(out, "/* @");
    add_comment_text(out, original);
    pl_buf_text(out, " : ");
    add_comment_text(out, pl_str(pl_type_text(signature)));
    pl_buf_text(out, " */\n");

    PlTypes results = signature->results;
    const char *result = results.len ? results_name(h, name, results) : "void";
    bool returns_in_memory = results.len > 1 || (results.len && pl_type_is_memref(results.data[0]));
    add_declarator(out, returns_in_memory ? "void" : result,
                   pl_scratch_format("_mlir_ciface_%s(", name));
    if (returns_in_memory)
        pl_buf_printf(out, "%s *result", result);
    PL_EACH (i, signature->inputs) {
        PlType *type = signature->inputs.data[i];
        pl_buf_text(out, i || returns_in_memory ? ", " : "");
        add_declarator(out, type_name(h, type),
                       pl_scratch_format("%sarg%u", pl_type_is_memref(type) ? "*" : "", i));
    }
    pl_buf_text(out, signature->inputs.len || returns_in_memory ? ");\n\n" : "void);\n\n");
}

/* `function` if C can spell its name. Otherwise a new function that calls it. */
static PlOp *with_c_name(Header *h, PlOp *function)
{
    PlStr name = pl_symbol_name(function);
    char *spelling = (char *)pl_scratch_cstr(name);
    for (size_t i = 0; i < name.len; i++)
        if (!isascii(spelling[i]) || !isalnum(spelling[i]))
            spelling[i] = '_';
    if (pl_str_is(name, spelling))
        return function;

    PlType *type = pl_func_type(function);
    PlBuilder b = pl_builder_before(function);
    PlAttr *unique = pl_symbols_unique_name(h->symbols, pl_op_parent(function), pl_str(spelling));
    PlOp *forwarder = pl_build_func(&b, unique->text, type, false);
    pl_symbols_add(h->symbols, forwarder);
    PlBlock *body = pl_func_add_body(forwarder);
    pl_builder_set_end(&b, body);
    pl_build_return(&b, pl_op_results(pl_build_call(&b, name, body->args, type->results)));
    return forwarder;
}

static bool is_exported(const PlOp *op)
{
    return op->kind == PL_FUNC_FUNC && !pl_function_is_declaration(op) &&
           (!pl_symbol_is_private(op) || pl_op_attr(op, "llvm.emit_c_interface"));
}

static PlStatus check_exports(const PlBlock *body)
{
    PL_EACH_OP (op, body) {
        PL_SCRATCH_SCOPE;
        if (op->kind == PL_LLVM_FUNC && !pl_function_is_declaration(op))
            return pl_op_error(op, "is already lowered, so a header cannot describe its arguments");
        PlType *foreign =
            is_exported(op) ? find_foreign_type(pl_bufferized_type(pl_func_type(op))) : NULL;
        if (foreign)
            return pl_op_error(op,
                               "cannot be declared in C, which has no type that is passed as %s "
                               "is: use a memref, or make the function private",
                               pl_type_text(foreign));
    }
    return PL_OK;
}

PlStatus pl_module_c_header(PlModule *module, PlBuf *out)
{
    PL_TRY(check_exports(pl_module_body(module)));
    Header h = {.symbols = pl_symbols_create()};
    PL_EACH_OP (op, pl_module_body(module)) {
        PL_SCRATCH_SCOPE;
        if (!is_exported(op))
            continue;
        PlOp *entry = with_c_name(&h, op);
        pl_op_set_attr(entry, "llvm.emit_c_interface", pl_unit_attr(pl_op_context(op)));
        add_prototype(&h, pl_symbol_name(op), pl_symbol_name(entry).data,
                      pl_bufferized_type(pl_func_type(op)));
    }
    pl_buf_printf(out,
                  "/* Generated by Plumb. Offsets, sizes and strides count elements. */\n"
                  "#pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n\n%s"
                  "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s#ifdef __cplusplus\n}\n#endif\n",
                  pl_buf_cstr(&h.types), pl_buf_cstr(&h.prototypes));
    pl_buf_free(&h.types);
    pl_buf_free(&h.prototypes);
    pl_map_free(&h.written);
    pl_symbols_destroy(h.symbols);
    return PL_OK;
}
