/* Printing types. */
#include "text/print.h"

void pl_print_size(PlPrinter *printer, int64_t size)
{
    if (size == PL_DYNAMIC)
        pl_put(printer, "?");
    else
        pl_print_int(printer, size);
}

static void print_shaped(PlPrinter *printer, const char *opening, PlType *type)
{
    pl_put(printer, opening);
    if (!pl_type_is_ranked(type))
        pl_put(printer, "*x");
    PL_EACH (i, type->shape) {
        bool is_scalable = i < 64 && (type->scalable >> i & 1);
        pl_put(printer, is_scalable ? "[" : "");
        pl_print_size(printer, type->shape.data[i]);
        pl_put(printer, is_scalable ? "]x" : "x");
    }
    pl_print_type(printer, type->element);
    if (type->layout) {
        pl_put(printer, ", ");
        pl_print_attr(printer, type->layout);
    }
    if (type->space) {
        pl_put(printer, ", ");
        pl_print_attr_as(printer, type->space, PL_WITH_UNUSUAL_TYPE);
    }
    pl_put(printer, ">");
}

static void print_wrapped(PlPrinter *printer, const char *opening, PlTypes types, char closing)
{
    pl_put(printer, opening);
    pl_print_types(printer, types);
    pl_buf_char(&printer->buf, closing);
}

static void print_dialect_type(PlPrinter *printer, PlType *type)
{
    pl_put(printer, "!");
    pl_put(printer, type->def->dialect);
    pl_put(printer, ".");
    pl_put(printer, type->def->mnemonic);
    if (type->def->print_type)
        type->def->print_type(printer, type);
}

void pl_print_type_in_full(PlPrinter *printer, PlType *type)
{
    static const char *const int_prefixes[] = {
        [PL_SIGNLESS] = "i", [PL_SIGNED] = "si", [PL_UNSIGNED] = "ui"};
    switch (type->kind) {
    case PL_TYPE_NONE:
        pl_put(printer, "none");
        break;
    case PL_TYPE_INDEX:
        pl_put(printer, "index");
        break;
    case PL_TYPE_INT:
        pl_put(printer, int_prefixes[type->signedness]);
        pl_print_int(printer, type->width);
        break;
    case PL_TYPE_FLOAT:
        pl_put(printer, pl_float_name(type->float_kind));
        break;
    case PL_TYPE_COMPLEX:
        print_wrapped(printer, "complex<", PL_TYPES(type->element), '>');
        break;
    case PL_TYPE_VECTOR:
        print_shaped(printer, "vector<", type);
        break;
    case PL_TYPE_TENSOR:
    case PL_TYPE_UNRANKED_TENSOR:
        print_shaped(printer, "tensor<", type);
        break;
    case PL_TYPE_MEMREF:
    case PL_TYPE_UNRANKED_MEMREF:
        print_shaped(printer, "memref<", type);
        break;
    case PL_TYPE_TUPLE:
        print_wrapped(printer, "tuple<", type->inputs, '>');
        break;
    case PL_TYPE_FUNCTION:
        pl_print_function_type(printer, type->inputs, type->results);
        break;
    case PL_TYPE_DIALECT:
        print_dialect_type(printer, type);
        break;
    case PL_TYPE_OPAQUE:
        pl_print_opaque(printer, '!', type->dialect, type->text);
        break;
    }
}

void pl_print_type(PlPrinter *printer, PlType *type)
{
    if (printer->is_survey) {
        pl_survey_type(printer->job, type);
        return;
    }
    PlCachedType *cached =
        printer->type_cache ? &printer->type_cache[type->id % PL_TYPE_CACHE_SIZE] : NULL;
    if (cached && cached->type == type) {
        memcpy(pl_printer_room(printer, sizeof cached->text), cached->text, sizeof cached->text);
        printer->buf.len += cached->len;
        return;
    }
    size_t start = printer->buf.len, flushed = printer->flushed;
    if (!pl_print_type_alias(printer, type))
        pl_print_type_in_full(printer, type);
    size_t len = printer->flushed - flushed + printer->buf.len - start;
    if (cached && len <= sizeof cached->text) {
        cached->type = type;
        cached->len = (uint8_t)len;
        memcpy(cached->text, printer->buf.data + start, len);
    }
}

void pl_print_types(PlPrinter *printer, PlTypes types)
{
    PL_EACH (i, types) {
        pl_put_comma(printer, i);
        pl_print_type(printer, types.data[i]);
    }
}

static void print_arrow_types(PlPrinter *printer, PlTypes types)
{
    pl_put(printer, " -> ");
    if (types.len == 1 && types.data[0]->kind != PL_TYPE_FUNCTION)
        pl_print_type(printer, types.data[0]);
    else
        print_wrapped(printer, "(", types, ')');
}

void pl_print_optional_arrow_types(PlPrinter *printer, PlTypes types)
{
    if (types.len)
        print_arrow_types(printer, types);
}

void pl_print_function_type(PlPrinter *printer, PlTypes inputs, PlTypes results)
{
    print_wrapped(printer, "(", inputs, ')');
    print_arrow_types(printer, results);
}
