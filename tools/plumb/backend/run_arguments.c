/* A kernel's arguments, from the words of a command line. */
#include "run_arguments.h"

#include "plumb/text.h"
#include "support/file.h"

#include <errno.h>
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
    pl_error(type->ctx, subject.loc, "%s: %s", subject.name, strerror(errno));
    return NULL;
}

/* `4x5` */
static PlStatus read_shape(PlType *type, PlStr text, PlSubject subject, PlInts *shape)
{
    if (!pl_type_is_memref(type))
        return pl_error(type->ctx, subject.loc, "%s: only a memref takes a shape, and this is %s",
                        subject.name, pl_type_text(type));
    *shape = (PlInts){0};
    for (PlStr rest = text; rest.len;) {
        int64_t size;
        if (!pl_str_to_int(pl_str_split(&rest, 'x'), &size) || shape->len == PL_MAX_NESTING)
            return pl_error(type->ctx, subject.loc, "%s: '%.*s' is not a shape such as 4x5",
                            subject.name, PL_FMT(text));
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

/* word ::= file | list | (`random` | value) (`:` shape)? */
static PlStatus read_argument(PlType *type, PlStr word, int64_t size, PlSubject subject,
                              PlArray **array, bool *is_seeded)
{
    bool is_list = pl_str_starts_with(pl_str_trim(word), "[");
    if (is_list || names_file(word.data)) {
        *array =
            is_list ? pl_array_parse(type, word, subject) : read_file(type, word.data, subject);
        return *array ? PL_OK : PL_FAILED;
    }
    PlStr rest = word, fill = pl_str_split(&rest, ':');
    PlInts shape = pl_default_shape(type, size);
    if (fill.len < word.len)
        PL_TRY(read_shape(type, rest, subject, &shape));
    *array = pl_array_create(type, shape, subject);
    if (!*array)
        return PL_FAILED;
    *is_seeded = pl_str_is(fill, "random");
    return *is_seeded ? PL_OK : fill_with(*array, fill, subject);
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

PlStatus read_arguments(PlContext *ctx, const PlKernel *kernel, PlStrs words, uint64_t seed,
                        int64_t size, PlArray **arguments)
{
    uint32_t count = kernel->inputs.len;
    if (words.len && words.len != count)
        return pl_error(ctx, kernel->loc, "@%.*s takes %u argument%s, but %u %s given",
                        PL_FMT(kernel->name), count, count == 1 ? "" : "s", words.len,
                        words.len == 1 ? "was" : "were");
    bool *is_seeded = PL_SCRATCH(bool, count);
    PL_EACH (i, kernel->inputs)
        PL_TRY(read_argument(kernel->inputs.data[i], words.len ? words.data[i] : pl_str("random"),
                             size, pl_kernel_argument(kernel, i), &arguments[i], &is_seeded[i]));
    pl_seed_arguments(arguments, count, is_seeded, seed);
    if (!words.len)
        note_seeded_scalars(ctx, kernel, arguments);
    return PL_OK;
}
