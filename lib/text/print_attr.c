/* Printing attributes and locations, and the strings and numbers in them. */
#include "text/print.h"

#include "support/float.h"
#include "support/wide.h"

#include <ctype.h>

void pl_print_int(PlPrinter *printer, int64_t value)
{
    pl_buf_int(&printer->buf, value);
}

void pl_print_int_list(PlPrinter *printer, PlInts values)
{
    pl_put(printer, "[");
    PL_EACH (i, values) {
        pl_put_comma(printer, i);
        pl_print_int(printer, values.data[i]);
    }
    pl_put(printer, "]");
}

bool pl_print_number(PlPrinter *printer, PlType *type, PlWide bits)
{
    if (type->kind == PL_TYPE_FLOAT)
        return pl_float_print(&printer->buf, type->float_kind, bits);
    pl_wide_print(&printer->buf, bits, type->signedness != PL_UNSIGNED);
    return true;
}

void pl_print_string(PlPrinter *printer, PlStr text)
{
    pl_put(printer, "\"");
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c == '\\') {
            pl_put(printer, "\\\\");
        } else if (c >= ' ' && c <= '~' && c != '"') {
            pl_buf_char(&printer->buf, (char)c);
        } else {
            pl_put(printer, "\\");
            pl_print_hex(printer, pl_str_of(text.data + i, 1));
        }
    }
    pl_put(printer, "\"");
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* How many bytes at the start of `text` are letters, digits or in `punctuation`. */
static size_t word_length(PlStr text, const char *punctuation)
{
    size_t len = 0;
    while (len < text.len && (is_letter(text.data[len]) || isdigit((unsigned char)text.data[len]) ||
                              (text.data[len] && strchr(punctuation, text.data[len]))))
        len++;
    return len;
}

void pl_print_keyword(PlPrinter *printer, PlStr text)
{
    if (text.len && (is_letter(text.data[0]) || text.data[0] == '_') &&
        word_length(text, "_.$") == text.len)
        pl_buf_add(&printer->buf, text);
    else
        pl_print_string(printer, text);
}

void pl_print_symbol_name(PlPrinter *printer, PlStr name)
{
    pl_put(printer, "@");
    pl_print_keyword(printer, name);
}

void pl_print_opaque(PlPrinter *printer, char sigil, PlStr dialect, PlStr text)
{
    size_t word = word_length(text, "_.");
    bool is_pretty =
        text.len && is_letter(text.data[0]) &&
        (word == text.len || (text.data[word] == '<' && text.data[text.len - 1] == '>'));
    pl_buf_char(&printer->buf, sigil);
    pl_buf_add(&printer->buf, dialect);
    pl_put(printer, is_pretty ? "." : "<");
    pl_buf_add(&printer->buf, text);
    pl_put(printer, is_pretty ? "" : ">");
}

/* Cases that cover several flags go first, and their flags are not repeated. */
static void print_flags(PlPrinter *printer, const PlEnumDef *def, int64_t value)
{
    int64_t left = value;
    for (int several = 1; several >= 0; several--) {
        for (const PlEnumCase *flag = def->cases; flag->name; flag++) {
            if (!flag->value || (flag->value & ~left) ||
                (__builtin_popcountll((uint64_t)flag->value) > 1) != several)
                continue;
            pl_put(printer, left == value ? "" : def->separator);
            pl_put(printer, flag->name);
            left &= ~flag->value;
        }
    }
}

void pl_print_enum(PlPrinter *printer, const PlEnumDef *def, int64_t value)
{
    for (const PlEnumCase *entry = def->cases; entry->name; entry++) {
        if (entry->value == value) {
            pl_print_keyword(printer, pl_str(entry->name));
            return;
        }
    }
    if (def->separator)
        print_flags(printer, def, value);
}

static void print_enum_attr(PlPrinter *printer, PlAttr *attr)
{
    const PlEnumDef *def = attr->enum_def;
    pl_put(printer, "#");
    pl_put(printer, def->dialect);
    pl_put(printer, def->is_spaced ? "<" : ".");
    pl_put(printer, def->mnemonic);
    pl_put(printer, def->is_spaced ? " " : "<");
    pl_print_enum(printer, def, attr->value);
    pl_put(printer, ">");
}

void pl_print_dict_entry(PlPrinter *printer, PlStr key, PlAttr *value)
{
    pl_print_keyword(printer, key);
    if (value->kind != PL_ATTR_UNIT) {
        pl_put(printer, " = ");
        pl_print_attr(printer, value);
    }
}

static void print_dict(PlPrinter *printer, PlAttr *dict)
{
    pl_put(printer, "{");
    PL_EACH (i, dict->keys) {
        pl_put_comma(printer, i);
        pl_print_dict_entry(printer, dict->keys.data[i]->text, dict->items.data[i]);
    }
    pl_put(printer, "}");
}

void pl_print_optional_dict(PlPrinter *printer, PlAttr *dict)
{
    if (dict && dict->keys.len) {
        pl_put(printer, " ");
        print_dict(printer, dict);
    }
}

static void print_file_location(PlPrinter *printer, PlAttr *location)
{
    const int64_t *at = location->ints.data;
    pl_print_string(printer, location->text);
    for (int i = 0; i < 2; i++) {
        pl_put(printer, ":");
        pl_print_int(printer, at[i]);
    }
    if (location->ints.len < 4 || (at[2] == at[0] && at[3] == at[1]))
        return;
    pl_put(printer, " to ");
    if (at[2] != at[0])
        pl_print_int(printer, at[2]);
    pl_put(printer, ":");
    pl_print_int(printer, at[3]);
}

static void print_location_in_full(PlPrinter *printer, PlAttr *location);

void pl_print_bare_location(PlPrinter *printer, PlAttr *location)
{
    if (!pl_print_attr_alias(printer, location))
        print_location_in_full(printer, location);
}

static void print_locations(PlPrinter *printer, const char *opening, PlAttrs locations,
                            const char *separator, const char *closing)
{
    PL_EACH (i, locations) {
        pl_put(printer, i ? separator : opening);
        pl_print_bare_location(printer, locations.data[i]);
    }
    pl_put(printer, locations.len ? "" : opening);
    pl_put(printer, closing);
}

static void print_location_in_full(PlPrinter *printer, PlAttr *location)
{
    switch (location->kind) {
    case PL_ATTR_LOC_FILE:
        print_file_location(printer, location);
        break;
    case PL_ATTR_LOC_NAME:
        pl_print_string(printer, location->text);
        if (location->items.data[0]->kind != PL_ATTR_LOC_UNKNOWN)
            print_locations(printer, "(", location->items, "", ")");
        break;
    case PL_ATTR_LOC_CALL_SITE:
        print_locations(printer, "callsite(", location->items, " at ", ")");
        break;
    case PL_ATTR_LOC_FUSED:
        pl_put(printer, "fused");
        if (location->keys.len) {
            pl_put(printer, "<");
            pl_print_attr(printer, location->keys.data[0]);
            pl_put(printer, ">");
        }
        print_locations(printer, "[", location->items, ", ", "]");
        break;
    default:
        pl_put(printer, "unknown");
    }
}

static void print_array(PlPrinter *printer, PlAttr *array)
{
    pl_put(printer, "[");
    PL_EACH (i, array->items) {
        pl_put_comma(printer, i);
        pl_print_attr_as(printer, array->items.data[i], PL_WITH_UNUSUAL_TYPE);
    }
    pl_put(printer, "]");
}

static void print_symbol(PlPrinter *printer, PlAttr *symbol)
{
    PL_EACH (i, symbol->items) {
        pl_put(printer, i ? "::" : "");
        pl_print_symbol_name(printer, symbol->items.data[i]->text);
    }
}

static void print_dense_array(PlPrinter *printer, PlAttr *array)
{
    pl_put(printer, "array<");
    pl_print_type(printer, array->type);
    pl_put(printer, array->ints.len ? ": " : "");
    pl_print_dense_array_items(printer, array);
    pl_put(printer, ">");
}

static void print_strided(PlPrinter *printer, PlAttr *layout)
{
    pl_put(printer, "strided<[");
    PL_EACH (i, layout->ints) {
        pl_put_comma(printer, i);
        pl_print_size(printer, layout->ints.data[i]);
    }
    pl_put(printer, "]");
    if (layout->value) {
        pl_put(printer, ", offset: ");
        pl_print_size(printer, layout->value);
    }
    pl_put(printer, ">");
}

static void print_distinct(PlPrinter *printer, PlAttr *attr)
{
    PlMap *numbers = &printer->job->distinct_numbers;
    if (!pl_map_get(numbers, attr))
        pl_map_set(numbers, attr, (void *)(numbers->len + 1)); // NOLINT(performance-no-int-to-ptr)
    pl_put(printer, "distinct[");
    pl_print_int(printer, (intptr_t)pl_map_get(numbers, attr) - 1);
    pl_put(printer, "]<");
    if (attr->items.data[0]->kind != PL_ATTR_UNIT)
        pl_print_attr(printer, attr->items.data[0]);
    pl_put(printer, ">");
}

static void print_dialect_attr(PlPrinter *printer, PlAttr *attr)
{
    pl_put(printer, "#");
    pl_put(printer, attr->def->dialect);
    pl_put(printer, ".");
    pl_put(printer, attr->def->mnemonic);
    if (attr->def->print_attr)
        attr->def->print_attr(printer, attr);
}

static void print_untyped_attr(PlPrinter *printer, PlAttr *attr)
{
    switch (attr->kind) {
    case PL_ATTR_UNIT:
        pl_put(printer, "unit");
        break;
    case PL_ATTR_TYPE:
        pl_print_type(printer, attr->type);
        break;
    case PL_ATTR_ARRAY:
        print_array(printer, attr);
        break;
    case PL_ATTR_DICT:
        print_dict(printer, attr);
        break;
    case PL_ATTR_SYMBOL:
        print_symbol(printer, attr);
        break;
    case PL_ATTR_DENSE_ARRAY:
        print_dense_array(printer, attr);
        break;
    case PL_ATTR_STRIDED:
        print_strided(printer, attr);
        break;
    case PL_ATTR_AFFINE_MAP:
        pl_put(printer, "affine_map<");
        pl_print_map(printer, attr);
        pl_put(printer, ">");
        break;
    case PL_ATTR_INTEGER_SET:
        pl_put(printer, "affine_set<");
        pl_print_set(printer, attr);
        pl_put(printer, ">");
        break;
    case PL_ATTR_DISTINCT:
        print_distinct(printer, attr);
        break;
    case PL_ATTR_ENUM:
        print_enum_attr(printer, attr);
        break;
    case PL_ATTR_DIALECT:
        print_dialect_attr(printer, attr);
        break;
    default:
        pl_put(printer, "loc(");
        print_location_in_full(printer, attr);
        pl_put(printer, ")");
    }
}

void pl_print_attr_in_full(PlPrinter *printer, PlAttr *attr, PlTypeSuffix suffix)
{
    PlType *type = attr->type;
    bool is_usual = false;
    switch (attr->kind) {
    case PL_ATTR_INT:
    case PL_ATTR_FLOAT:
        if (pl_type_is_int(type, 1)) {
            pl_put(printer, attr->value ? "true" : "false");
            return;
        }
        is_usual =
            pl_print_number(printer, type, attr->bits) &&
            (attr->kind == PL_ATTR_INT ? pl_type_is_int(type, 64) : type->float_kind == PL_F64);
        break;
    case PL_ATTR_STRING:
        pl_print_string(printer, attr->text);
        break;
    case PL_ATTR_DENSE:
    case PL_ATTR_DENSE_STRINGS:
    case PL_ATTR_DENSE_RESOURCE:
    case PL_ATTR_SPARSE:
        pl_print_elements(printer, attr);
        break;
    case PL_ATTR_OPAQUE:
        pl_print_opaque(printer, '#', attr->dialect, attr->text);
        break;
    default:
        print_untyped_attr(printer, attr);
        return;
    }
    if (!type || type->kind == PL_TYPE_NONE || suffix == PL_WITHOUT_TYPE ||
        (suffix == PL_WITH_UNUSUAL_TYPE && is_usual))
        return;
    pl_put(printer, " : ");
    pl_print_type(printer, type);
}

void pl_print_attr_as(PlPrinter *printer, PlAttr *attr, PlTypeSuffix suffix)
{
    if (printer->is_survey)
        pl_survey_attr(printer->job, attr, false);
    else if (!pl_print_attr_alias(printer, attr))
        pl_print_attr_in_full(printer, attr, suffix);
}

void pl_print_attr(PlPrinter *printer, PlAttr *attr)
{
    pl_print_attr_as(printer, attr, PL_WITH_TYPE);
}

void pl_print_attr_without_type(PlPrinter *printer, PlAttr *attr)
{
    pl_print_attr_as(printer, attr, PL_WITHOUT_TYPE);
}
