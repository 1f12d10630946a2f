/* Printing dense, sparse and resource elements, and the resources section. */
#include "text/print.h"

#include "support/wide.h"

/* Dense elements beyond this many are printed as their bytes. */
enum { MAX_LISTED_ELEMENTS = 100 };

/* Arithmetic, unlike a table, can be vectorised. */
static char hex_digit(uint8_t value)
{
    return (char)(value + (value < 10 ? '0' : 'A' - 10));
}

void pl_print_hex(PlPrinter *printer, PlStr bytes)
{
    enum { BYTES_AT_ONCE = 1 << 15 };
    while (bytes.len) {
        size_t count = PL_MIN(bytes.len, BYTES_AT_ONCE);
        char *at = pl_printer_room(printer, 2 * count);
        for (size_t i = 0; i < count; i++) {
            at[2 * i] = hex_digit((uint8_t)bytes.data[i] >> 4);
            at[2 * i + 1] = hex_digit(bytes.data[i] & 15);
        }
        printer->buf.len += 2 * count;
        bytes = pl_str_drop(bytes, count);
        if (bytes.len)
            pl_printer_drain(printer);
    }
}

static void print_scalar(PlPrinter *printer, PlType *type, PlWide bits)
{
    if (type->kind == PL_TYPE_INT && type->width == 1)
        pl_put(printer, pl_wide_is_zero(bits) ? "false" : "true");
    else
        pl_print_number(printer, type, bits);
}

void pl_print_dense_array_items(PlPrinter *printer, PlAttr *array)
{
    PL_EACH (i, array->ints) {
        pl_put_comma(printer, i);
        print_scalar(printer, array->type,
                     pl_wide_from_int(array->type->width, array->ints.data[i]));
    }
}

static void print_element(PlPrinter *printer, PlAttr *dense, int64_t position)
{
    PL_SCRATCH_SCOPE;
    PlType *element = dense->type->element;
    if (dense->kind == PL_ATTR_DENSE_STRINGS) {
        pl_print_string(printer, dense->items.data[position]->text);
    } else if (element->kind == PL_TYPE_COMPLEX) {
        for (int part = 0; part < 2; part++) {
            pl_put(printer, part ? "," : "(");
            print_scalar(printer, element->element, pl_dense_bits(dense, 2 * position + part));
        }
        pl_put(printer, ")");
    } else {
        print_scalar(printer, element, pl_dense_bits(dense, position));
    }
}

static void print_nested_lists(PlPrinter *printer, PlAttr *dense, int64_t count)
{
    PlInts shape = dense->type->shape;
    int64_t *index = PL_SCRATCH(int64_t, shape.len);
    uint32_t closed = shape.len;
    for (int64_t position = 0; position < count; position++) {
        pl_put_comma(printer, (uint64_t)position);
        for (; closed; closed--)
            pl_put(printer, "[");
        print_element(printer, dense, position);
        for (uint32_t dim = shape.len; dim--; closed++) {
            if (++index[dim] < shape.data[dim])
                break;
            index[dim] = 0;
            pl_put(printer, "]");
        }
    }
}

static void print_dense_bytes(PlPrinter *printer, PlAttr *dense)
{
    PlStr bytes = dense->text;
    if (dense->type->element->kind == PL_TYPE_INT && dense->type->element->width == 1) {
        unsigned char *packed = PL_SCRATCH(unsigned char, (bytes.len + 7) / 8);
        for (size_t i = 0; i < bytes.len; i++)
            packed[i / 8] |= (unsigned char)((bytes.data[i] & 1) << (i % 8));
        bytes = pl_str_of((const char *)packed, (bytes.len + 7) / 8);
    }
    pl_put(printer, "\"0x");
    pl_print_hex(printer, bytes);
    pl_put(printer, "\"");
}

static bool is_splat(PlAttr *attr)
{
    return attr->kind == PL_ATTR_DENSE_STRINGS
               ? attr->items.len == 1
               : attr->kind == PL_ATTR_DENSE && pl_dense_is_splat(attr);
}

static void print_dense_contents(PlPrinter *printer, PlAttr *dense)
{
    PL_SCRATCH_SCOPE;
    int64_t count = pl_shape_count(dense->type->shape);
    if (is_splat(dense))
        print_element(printer, dense, 0);
    else if (dense->kind == PL_ATTR_DENSE && count > MAX_LISTED_ELEMENTS)
        print_dense_bytes(printer, dense);
    else
        print_nested_lists(printer, dense, count);
}

void pl_print_elements(PlPrinter *printer, PlAttr *attr)
{
    PlPrintJob *job = printer->job;
    int64_t limit = job->options.elide_elements_over;
    if (attr->kind == PL_ATTR_DENSE_RESOURCE) {
        PL_VEC_PUSH(job->resources, attr);
        pl_put(printer, "dense_resource<");
        pl_print_keyword(printer, attr->text);
    } else if (limit > 0 && pl_shape_count(attr->type->shape) > limit && !is_splat(attr)) {
        pl_put(printer, "dense_resource<__elided__");
    } else if (attr->kind != PL_ATTR_SPARSE) {
        pl_put(printer, "dense<");
        print_dense_contents(printer, attr);
    } else {
        pl_put(printer, "sparse<");
        PlAttr *indices = attr->items.data[0], *values = attr->items.data[1];
        if (pl_shape_count(values->type->shape) != 0) {
            /* A lone number would read back as one index, which suits only one value. */
            if (is_splat(indices) && is_splat(values))
                print_element(printer, indices, 0);
            else
                print_nested_lists(printer, indices, pl_shape_count(indices->type->shape));
            pl_put(printer, ", ");
            print_dense_contents(printer, values);
        }
    }
    pl_put(printer, ">");
}

typedef PL_LIST(const PlResource *) Resources;

/* The blobs that were printed by name, in that order, and then what belongs to others. */
static Resources resources_to_print(const PlPrintJob *job, const PlModule *module)
{
    Resources list = {0};
    PL_AUTO_MAP PlMap seen = {0};
    for (size_t i = 0; i < job->resources.len; i++) {
        const PlResource *blob = pl_module_resource(module, job->resources.items[i]->text);
        if (blob && !pl_map_get(&seen, blob)) {
            pl_map_set(&seen, blob, blob);
            PL_PUSH(list, blob);
        }
    }
    for (int external = 0; external < 2; external++) {
        const PlResource *entry;
        for (size_t i = 0; (entry = pl_module_resource_at(module, i)); i++)
            if (pl_str_is(entry->section, "external_resources") == external &&
                (external || !pl_str_is(entry->group, "builtin")))
                PL_PUSH(list, entry);
    }
    return list;
}

static void print_key(PlPrinter *printer, const char *before, PlStr key, const char *after)
{
    pl_put(printer, before);
    pl_print_keyword(printer, key);
    pl_put(printer, after);
}

static void print_resource(PlPrinter *printer, const PlResource *entry)
{
    print_key(printer, "\n      ", entry->key, ": ");
    if (!entry->alignment) {
        pl_buf_add(&printer->buf, entry->value);
        return;
    }
    char alignment[4];
    pl_wide_to_bytes(pl_wide_from_uint(32, entry->alignment), alignment);
    pl_put(printer, "\"0x");
    pl_print_hex(printer, pl_str_of(alignment, sizeof alignment));
    pl_print_hex(printer, entry->value);
    pl_put(printer, "\"");
}

void pl_print_resources(PlPrinter *printer, const PlModule *module)
{
    Resources list = resources_to_print(printer->job, module);
    PL_EACH (i, list) {
        const PlResource *entry = list.data[i], *previous = i ? list.data[i - 1] : NULL;
        bool same_section = previous && pl_str_eq(previous->section, entry->section);
        bool same_group = same_section && pl_str_eq(previous->group, entry->group);
        if (!same_section)
            print_key(printer, previous ? "\n    }\n  },\n  " : "\n{-#\n  ", entry->section, ": {");
        if (same_group)
            pl_put(printer, ",");
        else
            print_key(printer, same_section ? "\n    },\n    " : "\n    ", entry->group, ": {");
        print_resource(printer, entry);
        pl_printer_drain(printer);
    }
    if (list.len)
        pl_put(printer, "\n    }\n  }\n#-}\n");
}
