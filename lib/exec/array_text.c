/* Arrays as people type and read them: numbers in nested lists. */
#include "exec/numbers.h"
#include "plumb/text.h"
#include "support/c_locale.h"
#include "support/float.h"
#include "support/scan.h"
#include "support/wide.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Reading */

static bool parse_digits(PlStr text, uint32_t width, PlWide *value)
{
    bool is_hex = pl_str_starts_with(text, "0x");
    PlStr digits = pl_str_drop(text, is_hex ? 2 : 0);
    for (size_t i = 0; i < digits.len; i++)
        if (!(is_hex ? isxdigit : isdigit)((unsigned char)digits.data[i]))
            return false;
    return digits.len && pl_wide_parse(digits, is_hex ? 16 : 10, width, value);
}

/* A signless integer may be given as signed or as unsigned. */
static bool parse_integer(PlType *type, PlStr text, PlWide *value)
{
    if (type->width == 1 && (pl_str_is(text, "true") || pl_str_is(text, "false"))) {
        *value = pl_wide_from_uint(1, pl_str_is(text, "true"));
        return true;
    }
    bool is_negative = pl_str_starts_with(text, "-");
    PlWide exact;
    if (!parse_digits(pl_str_drop(text, is_negative), type->width, &exact))
        return false;
    exact = pl_wide_resize(exact, type->width + 1, false);
    exact = is_negative ? pl_wide_neg(exact) : exact;
    *value = pl_wide_resize(exact, type->width, false);
    if (type->signedness == PL_UNSIGNED)
        return !pl_wide_is_negative(exact);
    return pl_wide_fits(exact, type->width, true) ||
           (type->signedness == PL_SIGNLESS && !is_negative);
}

/* As in MLIR, hexadecimal digits are the bits. */
static bool parse_float(PlType *type, PlStr text, PlWide *value)
{
    PL_C_LOCALE_SCOPE;
    PlFloatKind kind = type->float_kind;
    if (pl_str_starts_with(text, "0x"))
        return parse_digits(text, type->width, value);
    const char *start = pl_scratch_cstr(text);
    char *end;
    double number = strtod(start, &end);
    if (end == start || *end || strpbrk(start, "xX"))
        return false;
    bool is_decimal = strpbrk(start, "0123456789");
    bool starts_with_digit = isdigit((unsigned char)start[*start == '-']);
    *value = starts_with_digit ? pl_float_parse(kind, text) : pl_float_from_double(kind, number);
    PlFloatClass class = pl_float_classify(kind, *value);
    /* Such a format saturates. */
    if (pl_float_format(kind)->specials == PL_SPECIALS_NONE)
        return fabs(number) <= pl_float_to_double(kind, pl_float_largest(kind));
    if (is_decimal)
        return class != PL_FLOAT_INFINITE && class != PL_FLOAT_NAN;
    return class == (isnan(number) ? PL_FLOAT_NAN : PL_FLOAT_INFINITE);
}

typedef struct Reader {
    PlType *number;
    PlSubject subject;
    PlStr rest;
    /* The length of the lists at each depth, once the first of them has ended. */
    PlInts extents;
    bool knows_rank;
    PL_LIST(PlWide) numbers;
} Reader;

static PlStatus refuse(const Reader *reader, const char *fault)
{
    return pl_subject_error(reader->number->ctx, reader->subject, "%s", fault);
}

static PlStatus read_number(Reader *reader)
{
    size_t len = 0;
    while (len < reader->rest.len && !strchr(",[]() \t\r\n", reader->rest.data[len]))
        len++;
    PlStr text = pl_str_of(reader->rest.data, len);
    reader->rest = pl_str_drop(reader->rest, len);
    PlWide value;
    if (!(reader->number->kind == PL_TYPE_FLOAT ? parse_float : parse_integer)(reader->number, text,
                                                                               &value))
        return refuse(reader, pl_scratch_format("'%.*s' is not a value of type %s", PL_FMT(text),
                                                pl_type_text(reader->number)));
    PL_PUSH(reader->numbers, value);
    return PL_OK;
}

/* item ::= number | `[` (item (`,` item)*)? `]`, or the same in parentheses */
static PlStatus read_item(Reader *reader, uint32_t depth)
{
    static const char *const ragged = "the lists differ in length or depth";
    const char *closer = pl_str_accept(&reader->rest, "[")   ? "]"
                         : pl_str_accept(&reader->rest, "(") ? ")"
                                                             : NULL;
    if (reader->knows_rank && (closer != NULL) != (depth < reader->extents.len))
        return refuse(reader, ragged);
    if (!closer) {
        reader->knows_rank = true;
        return read_number(reader);
    }
    if (depth == PL_MAX_NESTING)
        return refuse(reader, "the lists are nested too deeply");
    if (!reader->knows_rank)
        PL_PUSH(reader->extents, PL_DYNAMIC);
    int64_t len = 0;
    for (; !pl_str_accept(&reader->rest, closer); len++) {
        if (len && !pl_str_accept(&reader->rest, ","))
            return refuse(reader, pl_scratch_format("expected ',' or '%s' in the list", closer));
        PL_TRY(read_item(reader, depth + 1));
    }
    reader->knows_rank = true;
    if (reader->extents.data[depth] == PL_DYNAMIC)
        reader->extents.data[depth] = len;
    return reader->extents.data[depth] == len ? PL_OK : refuse(reader, ragged);
}

PlArray *pl_array_parse(PlType *type, PlStr text, PlSubject subject)
{
    PL_SCRATCH_SCOPE;
    if (!pl_array_can_hold(type))
        return pl_array_create(type, (PlInts){0}, subject);
    Reader reader = {.number = pl_number_type(type), .subject = subject, .rest = text};
    if (read_item(&reader, 0) != PL_OK)
        return NULL;
    if (pl_str_trim(reader.rest).len) {
        refuse(&reader,
               pl_scratch_format("unexpected '%.*s' after the value", PL_FMT(reader.rest)));
        return NULL;
    }
    PlArray *array = pl_array_create_with_extents(type, reader.extents, subject);
    if (array)
        PL_EACH (i, reader.numbers)
            pl_array_set(array, i, reader.numbers.data[i]);
    return array;
}

/* Printing */

static void print_float(PlBuf *out, PlFloatKind kind, PlWide bits)
{
    PL_C_LOCALE_SCOPE;
    PlFloatClass class = pl_float_classify(kind, bits);
    if (class == PL_FLOAT_NAN) {
        pl_buf_text(out, "nan");
        return;
    }
    double value = pl_float_to_double(kind, bits);
    if (!pl_wide_eq(pl_float_from_double(kind, value), bits)) {
        pl_float_print(out, kind, bits);
        return;
    }
    if (value == trunc(value) && fabs(value) < 1e15) {
        pl_buf_printf(out, "%.0f", value);
        return;
    }
    /* A double keeps 15 digits, so %.15g repeats a shorter spelling as it is. */
    char text[32];
    /* In the narrowest formats one digit would make 7.5 an 8. */
    for (int digits = bits.width <= 8 ? 6 : 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        double read = strtod(text, NULL);
        if (pl_wide_eq(pl_float_from_double(kind, read), bits)) {
            pl_buf_printf(out, "%.*g", PL_MAX(digits, 15), read);
            return;
        }
    }
}

void pl_number_print(PlBuf *out, PlType *type, PlWide number)
{
    if (type->kind == PL_TYPE_FLOAT)
        print_float(out, type->float_kind, number);
    else
        pl_wide_print(out, number, type->signedness != PL_UNSIGNED && !pl_type_is_int(type, 1));
}

/* What a shortened list keeps at each end, and how many numbers share a line. */
enum { EDGE_ITEMS = 3, ONE_LINE_NUMBERS = 64 };

typedef struct Writer {
    PlBuf *out;
    PlNumbers numbers;
    PlInts extents;
    /* The dimensions that are lists, which leaves out the parts of a complex number. */
    uint32_t rank;
    bool is_shortened;
} Writer;

static void print_separator(const Writer *writer, uint32_t dim)
{
    if (dim + 1 < writer->rank && writer->numbers.count > ONE_LINE_NUMBERS)
        pl_buf_printf(writer->out, ",\n%*s", (int)dim + 1, "");
    else
        pl_buf_text(writer->out, ", ");
}

static void print_item(const Writer *writer, uint32_t dim, int64_t position)
{
    if (dim == writer->extents.len) {
        PL_SCRATCH_SCOPE;
        pl_number_print(writer->out, writer->numbers.layout.number,
                        pl_numbers_get(&writer->numbers, position));
        return;
    }
    int64_t len = writer->extents.data[dim];
    pl_buf_char(writer->out, dim < writer->rank ? '[' : '(');
    for (int64_t i = 0; i < len; i++) {
        if (i)
            print_separator(writer, dim);
        if (writer->is_shortened && i == EDGE_ITEMS && len > 2 * EDGE_ITEMS) {
            pl_buf_text(writer->out, "...");
            i = len - EDGE_ITEMS - 1;
        } else {
            print_item(writer, dim + 1, position * len + i);
        }
    }
    pl_buf_char(writer->out, dim < writer->rank ? ']' : ')');
}

void pl_array_print(PlBuf *out, const PlArray *array, int64_t most)
{
    PL_SCRATCH_SCOPE;
    Writer writer = {out, pl_numbers_of(array), pl_array_extents(array)};
    writer.rank = writer.extents.len - (array->element->kind == PL_TYPE_COMPLEX);
    /* An empty array may still have very many empty rows. */
    writer.is_shortened = writer.numbers.count > most || writer.numbers.count == 0;
    print_item(&writer, 0, 0);
}

void pl_array_print_position(PlBuf *out, const PlArray *array, int64_t position)
{
    PL_SCRATCH_SCOPE;
    PlInts strides = pl_shape_strides(pl_array_extents(array));
    PL_EACH (dim, strides) {
        pl_buf_text(out, dim ? ", " : "[");
        pl_buf_int(out, position / strides.data[dim]);
        position %= strides.data[dim];
    }
    pl_buf_text(out, strides.len ? "]" : "");
}
