/* NumPy's .npy format, versions 1 to 3. */
#include "exec/numbers.h"
#include "plumb/text.h"
#include "support/float.h"
#include "support/scan.h"
#include "support/wide.h"

#include <ctype.h>

static const char magic[] = "\x93NUMPY";

enum { MAGIC_BYTES = sizeof magic - 1, HEADER_ALIGNMENT = 64 };

/* One of NumPy's element types, such as `<f4`. */
typedef struct Dtype {
    /* b, i, u, f, c, or V for plain bytes. */
    char kind;
    int64_t bytes;
    bool is_big_endian;
} Dtype;

static int64_t number_bytes(Dtype dtype)
{
    return dtype.kind == 'c' ? dtype.bytes / 2 : dtype.bytes;
}

/* Floats that NumPy lacks travel as float32, which holds them exactly. */
static bool is_widened(PlType *number)
{
    return number->kind == PL_TYPE_FLOAT && number->width < 32 && number->float_kind != PL_F16;
}

static Dtype dtype_of(PlType *element)
{
    PlType *number = pl_number_type(element);
    int64_t bytes = is_widened(number) ? 4 : (int64_t)pl_element_bytes(number);
    if (number->kind != PL_TYPE_FLOAT) {
        char kind = number->signedness == PL_UNSIGNED ? 'u' : 'i';
        return (Dtype){number->width == 1 ? 'b' : number->width > 64 ? 'V' : kind, bytes};
    }
    if (number->float_kind == PL_F128)
        return (Dtype){'V', bytes};
    bool is_complex = element->kind == PL_TYPE_COMPLEX && bytes >= 4;
    return is_complex ? (Dtype){'c', 2 * bytes} : (Dtype){'f', bytes};
}

static const char *dtype_name(Dtype dtype)
{
    static const char kinds[] = "iufcV", *const names[] = {"int", "uint", "float", "complex",
                                                           "void"};
    if (dtype.kind == 'b')
        return "bool";
    return pl_scratch_format("%s%ld", names[strchr(kinds, dtype.kind) - kinds], dtype.bytes * 8);
}

/* Writing */

static void encode_header(PlBuf *out, Dtype dtype, PlInts shape)
{
    PL_AUTO_BUF PlBuf header = {0};
    pl_buf_printf(&header, "{'descr': '%c%c%ld', 'fortran_order': False, 'shape': (",
                  dtype.bytes == 1 || dtype.kind == 'V' ? '|' : '<', dtype.kind, dtype.bytes);
    PL_EACH (dim, shape)
        pl_buf_printf(&header, "%s%ld", dim ? ", " : "", shape.data[dim]);
    pl_buf_text(&header, shape.len == 1 ? ",), }" : "), }");
    size_t length_bytes = header.len + HEADER_ALIGNMENT <= UINT16_MAX ? 2 : 4;
    while ((MAGIC_BYTES + 2 + length_bytes + header.len + 1) % HEADER_ALIGNMENT)
        pl_buf_char(&header, ' ');
    pl_buf_char(&header, '\n');

    pl_buf_text(out, magic);
    pl_buf_char(out, length_bytes == 2 ? 1 : 2);
    pl_buf_char(out, 0);
    for (size_t i = 0; i < length_bytes; i++)
        pl_buf_char(out, (char)(header.len >> 8 * i));
    pl_buf_add(out, pl_buf_str(&header));
}

/* A number as `bytes` bytes of its dtype. */
static PlWide widen(PlType *type, PlWide number, int64_t bytes)
{
    if (is_widened(type))
        return pl_float_convert(PL_F32, type->float_kind, number, PL_ROUND_NEAREST_EVEN, NULL);
    bool is_signed = type->kind == PL_TYPE_INT && type->signedness != PL_UNSIGNED;
    return pl_wide_resize(number, bytes * 8, is_signed && type->width > 1);
}

void pl_npy_encode(PlBuf *out, const PlArray *array)
{
    PL_SCRATCH_SCOPE;
    Dtype dtype = dtype_of(array->element);
    encode_header(out, dtype, dtype.kind == 'c' ? array->shape : pl_array_extents(array));
    PlNumbers numbers = pl_numbers_of(array);
    int64_t bytes = number_bytes(dtype);
    if (numbers.packed && numbers.layout.number->width == bytes * 8) {
        pl_buf_add(out, pl_str_of(numbers.packed, numbers.count * bytes));
        return;
    }
    char *room = PL_SCRATCH(char, bytes);
    for (int64_t i = 0; i < numbers.count; i++) {
        PL_SCRATCH_SCOPE;
        pl_wide_to_bytes(widen(numbers.layout.number, pl_numbers_get(&numbers, i), bytes), room);
        pl_buf_add(out, pl_str_of(room, bytes));
    }
}

/* The header, a Python dictionary */

typedef struct Header {
    PlStr descr;
    bool is_fortran;
    PlInts shape;
    /* What follows it. */
    PlStr data;
} Header;

static bool parse_string(PlStr *rest, PlStr *text)
{
    char quote = pl_str_accept(rest, "'") ? '\'' : pl_str_accept(rest, "\"") ? '"' : 0;
    if (!quote || !memchr(rest->data, quote, rest->len))
        return false;
    *text = pl_str_split(rest, quote);
    return true;
}

static bool parse_size(PlStr *rest, int64_t *size)
{
    size_t len = 0;
    while (len < rest->len && isdigit((unsigned char)rest->data[len]))
        len++;
    PlStr digits = pl_str_of(rest->data, len);
    *rest = pl_str_drop(*rest, len);
    return pl_str_to_int(digits, size) && *size >= 0;
}

static bool parse_shape(PlStr *rest, PlInts *shape)
{
    if (!pl_str_accept(rest, "("))
        return false;
    for (bool may_go_on = true; !pl_str_accept(rest, ")"); may_go_on = pl_str_accept(rest, ",")) {
        int64_t size;
        if (!may_go_on || shape->len == PL_MAX_NESTING || !parse_size(rest, &size))
            return false;
        PL_PUSH(*shape, size);
        pl_str_accept(rest, "L"); /* Python 2 wrote this. */
    }
    return true;
}

static bool parse_dictionary(PlStr text, Header *header)
{
    bool has_descr = false, has_order = false, has_shape = false;
    if (!pl_str_accept(&text, "{"))
        return false;
    for (bool may_go_on = true; !pl_str_accept(&text, "}"); may_go_on = pl_str_accept(&text, ",")) {
        PlStr key;
        if (!may_go_on || !parse_string(&text, &key) || !pl_str_accept(&text, ":"))
            return false;
        bool is_read = false;
        if (pl_str_is(key, "descr") && !has_descr)
            is_read = has_descr = parse_string(&text, &header->descr);
        else if (pl_str_is(key, "shape") && !has_shape)
            is_read = has_shape = parse_shape(&text, &header->shape);
        else if (pl_str_is(key, "fortran_order") && !has_order)
            is_read = has_order = (header->is_fortran = pl_str_accept(&text, "True")) ||
                                  pl_str_accept(&text, "False");
        if (!is_read)
            return false;
    }
    return has_descr && has_order && has_shape && pl_str_trim(text).len == 0;
}

/* Returns what is wrong, or NULL. */
static const char *parse_header(PlStr file, Header *header)
{
    if (pl_str_starts_with(file, "PK\3\4"))
        return "this is a .npz archive; save one array with numpy.save";
    if (!pl_str_starts_with(file, magic))
        return "this is not a .npy file";
    static const char *const cut_short = "the file ends inside its header";
    if (file.len < MAGIC_BYTES + 2 + 4)
        return cut_short;
    uint8_t major = file.data[MAGIC_BYTES], minor = file.data[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return pl_scratch_format("version %u.%u of the .npy format is unknown", major, minor);
    uint32_t length_bytes = major == 1 ? 2 : 4;
    uint64_t length = pl_wide_from_bytes(length_bytes * 8, file.data + MAGIC_BYTES + 2).word;
    PlStr rest = pl_str_drop(file, MAGIC_BYTES + 2 + length_bytes);
    if (length > rest.len)
        return cut_short;
    header->data = pl_str_drop(rest, length);
    if (!parse_dictionary(pl_str_of(rest.data, length), header))
        return "the header does not describe a plain array of numbers";
    return NULL;
}

static bool parse_dtype(PlStr descr, Dtype *dtype)
{
    dtype->is_big_endian = pl_str_accept(&descr, ">");
    if (!dtype->is_big_endian && !pl_str_accept(&descr, "<") && !pl_str_accept(&descr, "|"))
        pl_str_accept(&descr, "=");
    if (!descr.len || !descr.data[0] || !strchr("biufcV", descr.data[0]))
        return false;
    dtype->kind = descr.data[0];
    descr = pl_str_drop(descr, 1);
    return parse_size(&descr, &dtype->bytes) && descr.len == 0 && dtype->bytes <= INT32_MAX;
}

/* Reading */

static bool dtype_suits(Dtype given, PlType *element)
{
    PlType *number = pl_number_type(element);
    Dtype wanted = dtype_of(element);
    /* The ml_dtypes package saves bfloat16 and the float8 types as plain bytes. */
    if (given.kind == 'V' && is_widened(number))
        return given.bytes == (int64_t)pl_element_bytes(number);
    bool takes_either_sign = wanted.kind == 'i' && number->signedness == PL_SIGNLESS;
    return given.bytes == wanted.bytes &&
           (given.kind == wanted.kind || (given.kind == 'u' && takes_either_sign));
}

/* Returns what keeps the file from being a value of `type`, its shape aside, or NULL. */
static const char *check_file(PlType *type, PlStr contents, Header *header, Dtype *dtype)
{
    const char *fault = parse_header(contents, header);
    if (fault)
        return fault;
    PlType *element = pl_array_element_of(type);
    bool is_numeric = parse_dtype(header->descr, dtype);
    if (!is_numeric || !dtype_suits(*dtype, element))
        return pl_scratch_format("the file holds %s, but %s needs %s",
                                 is_numeric ? dtype_name(*dtype) : "no numbers", pl_type_text(type),
                                 dtype_name(dtype_of(element)));
    int64_t bytes = pl_size_mul(pl_shape_count(header->shape), dtype->bytes);
    if (bytes == PL_DYNAMIC || (uint64_t)bytes != header->data.len)
        return pl_scratch_format("the header promises %s of shape %s, but %zu bytes follow it",
                                 dtype_name(*dtype), pl_shape_text(header->shape),
                                 header->data.len);
    return NULL;
}

/* The inverse of widen(). False if the type has no such value. */
static bool narrow(PlType *type, Dtype dtype, PlWide *number)
{
    if (dtype.kind == 'b') {
        *number = pl_wide_from_uint(1, number->word != 0);
        return true;
    }
    if (is_widened(type) && dtype.kind != 'V') {
        bool is_exact, is_nan = pl_float_classify(PL_F32, *number) == PL_FLOAT_NAN;
        *number =
            pl_float_convert(type->float_kind, PL_F32, *number, PL_ROUND_NEAREST_EVEN, &is_exact);
        return is_nan ? pl_float_classify(type->float_kind, *number) == PL_FLOAT_NAN : is_exact;
    }
    bool fits = (dtype.kind != 'i' && dtype.kind != 'u') ||
                pl_wide_fits(*number, type->width, dtype.kind == 'i');
    *number = pl_wide_resize(*number, type->width, false);
    return fits;
}

static int64_t column_major_position(PlInts shape, int64_t row_major)
{
    int64_t position = 0;
    for (uint32_t dim = shape.len; dim-- > 0;) {
        position = position * shape.data[dim] + row_major % shape.data[dim];
        row_major /= shape.data[dim];
    }
    return position;
}

static PlWide stored_number(const Header *header, Dtype dtype, int64_t position)
{
    int64_t bytes = number_bytes(dtype), parts = dtype.bytes / bytes;
    if (header->is_fortran)
        position =
            column_major_position(header->shape, position / parts) * parts + position % parts;
    const char *stored = header->data.data + position * bytes;
    if (!dtype.is_big_endian)
        return pl_wide_from_bytes(bytes * 8, stored);
    char *swapped = PL_SCRATCH(char, bytes);
    for (int64_t i = 0; i < bytes; i++)
        swapped[i] = stored[bytes - 1 - i];
    return pl_wide_from_bytes(bytes * 8, swapped);
}

static PlStatus fill(PlArray *array, const Header *header, Dtype dtype, PlSubject subject)
{
    PlNumbers numbers = pl_numbers_of(array);
    PlType *type = numbers.layout.number;
    if (numbers.packed && type->width == number_bytes(dtype) * 8 && !header->is_fortran &&
        !dtype.is_big_endian) {
        memcpy(numbers.packed, header->data.data, header->data.len);
        return PL_OK;
    }
    for (int64_t i = 0; i < numbers.count; i++) {
        PL_SCRATCH_SCOPE;
        PlWide number = stored_number(header, dtype, i);
        if (!narrow(type, dtype, &number)) {
            PL_AUTO_BUF PlBuf indices = {0};
            pl_array_print_position(&indices, array, i);
            return pl_subject_error(type->ctx, subject, "element%s is not a value of type %s",
                                    pl_buf_cstr(&indices), pl_type_text(type));
        }
        pl_numbers_set(&numbers, i, number);
    }
    return PL_OK;
}

PlArray *pl_npy_decode(PlType *type, PlStr contents, PlSubject subject)
{
    PL_SCRATCH_SCOPE;
    if (!pl_array_can_hold(type))
        return pl_array_create(type, (PlInts){0}, subject);
    Header header = {0};
    Dtype dtype = {0};
    const char *fault = check_file(type, contents, &header, &dtype);
    if (fault) {
        pl_subject_error(type->ctx, subject, "%s", fault);
        return NULL;
    }
    PlInts extents = PL_SLICE(header.shape, 0, header.shape.len);
    if (dtype.kind == 'c')
        PL_PUSH(extents, 2);
    PlArray *array = pl_array_create_with_extents(type, extents, subject);
    if (array && fill(array, &header, dtype, subject) != PL_OK) {
        pl_array_destroy(array);
        return NULL;
    }
    return array;
}
