/* A kernel's arguments, from the words of a command line. */
#include "exec/numbers.h"
#include "plumb/arguments.h"
#include "plumb/text.h"
#include "support/file.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

static bool names_file(const char *word)
{
    const char *suffix = strrchr(word, '.');
    return strchr(word, '/') ||
           (suffix && (strcasecmp(suffix, ".npy") == 0 || strcasecmp(suffix, ".npz") == 0));
}

static PlArray *read_file(PlType *type, const char *path, PlSubject subject)
{
    subject.name = pl_scratch_format("%s (%s)", subject.name, path);
    PL_AUTO_BUF PlBuf contents = {0};
    if (pl_file_read(path, &contents))
        return pl_npy_decode(type, pl_buf_str(&contents), subject);
    pl_subject_error(type->ctx, subject, "%s", strerror(errno));
    return NULL;
}

/* `4x5` */
static PlStatus read_shape(PlType *type, PlStr text, PlSubject subject, PlInts *shape)
{
    if (!pl_type_is_memref(type))
        return pl_subject_error(type->ctx, subject, "only a memref takes a shape, and this is %s",
                                pl_type_text(type));
    *shape = (PlInts){0};
    for (PlStr rest = text; rest.len;) {
        int64_t size;
        if (!pl_str_to_int(pl_str_split(&rest, 'x'), &size) || shape->len == PL_MAX_NESTING)
            return pl_subject_error(type->ctx, subject, "'%.*s' is not a shape such as 4x5",
                                    PL_FMT(text));
        PL_PUSH(*shape, size);
    }
    return PL_OK;
}

static PlStatus fill_with(PlArray *array, PlStr text, PlSubject subject)
{
    bool is_pair = array->element->kind == PL_TYPE_COMPLEX;
    PlArray *value =
        pl_array_parse(is_pair ? array->element : pl_number_type(array->element), text, subject);
    if (!value)
        return PL_FAILED;
    pl_array_copy(array, value);
    pl_array_destroy(value);
    return PL_OK;
}

/* values ::= file | list | (`random` | value) (`:` shape)? */
static PlStatus read_values(PlType *type, const char *text, int64_t size, PlSubject subject,
                            PlArgumentWord *word)
{
    PlStr rest = pl_str(text);
    bool is_list = pl_str_starts_with(pl_str_trim(rest), "[");
    if (is_list || names_file(text)) {
        word->values =
            is_list ? pl_array_parse(type, rest, subject) : read_file(type, text, subject);
        if (word->values)
            PL_EXTEND(word->placement.shape, word->values->shape);
        return word->values ? PL_OK : PL_FAILED;
    }
    PlStr fill = pl_str_split(&rest, ':');
    word->placement.shape = pl_default_shape(type, size);
    if (text[fill.len])
        PL_TRY(read_shape(type, rest, subject, &word->placement.shape));
    word->values = pl_array_create(type, word->placement.shape, subject);
    if (!word->values)
        return PL_FAILED;
    if (!pl_str_is(fill, "random"))
        return fill_with(word->values, fill, subject);
    pl_array_destroy(word->values);
    word->values = NULL;
    return PL_OK;
}

/* place ::= `strides=` shape | `offset=` integer | `arg` integer (sign integer)? */
static bool read_place(const char *text, PlPlacement *placement)
{
    PlStr rest = pl_str(text), key = pl_str_split(&rest, '=');
    int64_t number;
    if (pl_str_is(key, "offset"))
        return pl_str_to_int(rest, &placement->offset);
    if (pl_str_is(key, "strides")) {
        PlInts strides = {0};
        while (rest.len) {
            if (!pl_str_to_int(pl_str_split(&rest, 'x'), &number))
                return false;
            PL_PUSH(strides, number);
        }
        placement->strides = strides;
        return true;
    }
    if (!pl_str_starts_with(pl_str(text), "arg"))
        return false;
    const char *digits = text + strlen("arg"), *sign = digits + strcspn(digits, "+-");
    if (!pl_str_to_int(pl_str_of(digits, sign - digits), &number) || number > UINT32_MAX ||
        (*sign && !pl_str_to_int(pl_str(sign), &placement->shift)))
        return false;
    placement->is_guest = true;
    placement->host = (uint32_t)number;
    return true;
}

void pl_placement_print(PlBuf *out, const PlPlacement *placement)
{
    if (placement->strides.len)
        pl_buf_printf(out, "@strides=%s", pl_shape_text(placement->strides));
    if (placement->offset)
        pl_buf_printf(out, "@offset=%" PRId64, placement->offset);
    if (placement->is_guest)
        pl_buf_printf(out, "@arg%u", placement->host);
    if (placement->is_guest && placement->shift)
        pl_buf_printf(out, "%+" PRId64, placement->shift);
}

static PlStatus check_placement(const PlKernel *kernel, uint32_t index,
                                const PlPlacement *placement)
{
    PlType *type = kernel->inputs.data[index];
    PlSubject subject = pl_kernel_argument(kernel, index);
    PlArray fields;
    pl_array_default_layout(type, placement->shape, &fields);
    fields.strides = placement->strides.len ? placement->strides : fields.strides;
    fields.offset = placement->offset ?: fields.offset;
    if (!pl_array_fits(&fields, type))
        return pl_subject_error(type->ctx, subject, "these strides and this offset do not fit %s",
                                pl_type_text(type));
    PlType *host = placement->host < index ? kernel->inputs.data[placement->host] : NULL;
    if (placement->is_guest && !(host && pl_type_is_memref(host) && pl_type_is_memref(type) &&
                                 host->element == type->element))
        return pl_subject_error(
            type->ctx, subject,
            "a memref can lie only in an earlier one with the same element type");
    return PL_OK;
}

/* word ::= values (`@` place)* */
PlStatus pl_argument_word_read(const PlKernel *kernel, uint32_t index, PlStr text, int64_t size,
                               PlArgumentWord *word)
{
    *word = (PlArgumentWord){0};
    char *values = (char *)pl_scratch_cstr(text), *at;
    /* Any other @ is part of a file's name. */
    while ((at = strrchr(values, '@')) && read_place(at + 1, &word->placement))
        *at = 0;
    PL_TRY(read_values(kernel->inputs.data[index], values, size, pl_kernel_argument(kernel, index),
                       word));
    return check_placement(kernel, index, &word->placement);
}

/* A result makes little sense without the scalars that led to it. */
static void note_seeded_scalars(PlContext *ctx, const PlKernel *kernel, PlArray *const *arguments)
{
    PL_AUTO_BUF PlBuf text = {0};
    PL_EACH (i, kernel->inputs) {
        if (pl_type_is_shaped(kernel->inputs.data[i]))
            continue;
        pl_buf_printf(&text, "%s%%arg%u = ", text.len ? ", " : "", i);
        pl_array_print(&text, arguments[i], INT64_MAX);
    }
    if (text.len)
        pl_report(ctx, PL_NOTE, (PlLoc){0}, "no arguments were given, so they are random: %s",
                  pl_buf_cstr(&text));
}

static PlArguments *place_words(PlContext *ctx, const PlKernel *kernel, const PlArgumentWord *words,
                                uint64_t seed)
{
    PlPlacement *placements = PL_SCRATCH(PlPlacement, kernel->inputs.len);
    bool *is_seeded = PL_SCRATCH(bool, kernel->inputs.len);
    PL_EACH (i, kernel->inputs) {
        placements[i] = words[i].placement;
        is_seeded[i] = !words[i].values;
    }
    PlArguments *arguments = pl_arguments_create(kernel->inputs, placements);
    if (!arguments) {
        pl_error(ctx, kernel->loc, "there is no room for the arguments of @%.*s",
                 PL_FMT(kernel->name));
        return NULL;
    }
    pl_seed_arguments(arguments->arrays, kernel->inputs.len, is_seeded, seed);
    PL_EACH (i, kernel->inputs)
        if (words[i].values)
            pl_array_copy(arguments->arrays[i], words[i].values);
    return arguments;
}

PlArguments *pl_arguments_read(PlContext *ctx, const PlKernel *kernel, PlStrs words, uint64_t seed,
                               int64_t size)
{
    PL_SCRATCH_SCOPE;
    uint32_t count = kernel->inputs.len;
    if (words.len && words.len != count) {
        pl_error(ctx, kernel->loc, "@%.*s takes %u argument%s, but %u %s given",
                 PL_FMT(kernel->name), count, count == 1 ? "" : "s", words.len,
                 words.len == 1 ? "was" : "were");
        return NULL;
    }
    PlArgumentWord *read = PL_SCRATCH(PlArgumentWord, count);
    PlStatus status = PL_OK;
    for (uint32_t i = 0; i < count && status == PL_OK; i++)
        status = pl_argument_word_read(kernel, i, words.len ? words.data[i] : pl_str("random"),
                                       size, &read[i]);
    PlArguments *arguments = status == PL_OK ? place_words(ctx, kernel, read, seed) : NULL;
    for (uint32_t i = 0; i < count; i++)
        pl_array_destroy(read[i].values);
    if (arguments && !words.len)
        note_seeded_scalars(ctx, kernel, arguments->arrays);
    return arguments;
}
