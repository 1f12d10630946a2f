/* Writes a witness's arguments for people, and as a command line for `plumb run`. */
#include "check/finding.h"
#include "exec/numbers.h"
#include "plumb/text.h"
#include "support/shell.h"
#include "support/wide.h"

#include <inttypes.h>

enum { NUMBERS_INLINE = 64, EXCEPTIONS_SHOWN = 8 };

static const char *keep(PlBuf *text)
{
    return pl_scratch_cstr(pl_buf_str(text));
}

/* How many numbers are not `usual`, counting no further than `most` + 1. */
static int64_t count_others(const PlNumbers *numbers, PlWide usual, int64_t most)
{
    int64_t count = 0;
    for (int64_t i = 0; i < numbers->count && count <= most; i++)
        count += !pl_wide_eq(pl_numbers_get(numbers, i), usual);
    return count;
}

/* For people */

static void print_sparse(PlBuf *out, const PlNumbers *numbers)
{
    pl_buf_printf(out, "%s zeros", pl_shape_text(pl_array_extents(numbers->array)));
    const char *separator = ", but ";
    for (int64_t i = 0; i < numbers->count; i++) {
        if (pl_wide_is_zero(pl_numbers_get(numbers, i)))
            continue;
        pl_buf_text(out, separator);
        pl_array_print_position(out, numbers->array, i);
        pl_buf_text(out, " = ");
        pl_number_print(out, numbers->layout.number, pl_numbers_get(numbers, i));
        separator = ", ";
    }
}

static void print_placement(PlBuf *out, const PlPlacement *placement)
{
    if (placement->strides.len)
        pl_buf_printf(out, "; strides %s", pl_shape_text(placement->strides));
    if (placement->offset)
        pl_buf_printf(out, "; offset %" PRId64, placement->offset);
    int64_t shift = placement->shift;
    if (placement->is_guest && !shift)
        pl_buf_printf(out, "; starts where argument %u does", placement->host);
    else if (placement->is_guest)
        pl_buf_printf(out, "; starts %" PRId64 " element%s %s argument %u does", imaxabs(shift),
                      imaxabs(shift) == 1 ? "" : "s", shift > 0 ? "after" : "before",
                      placement->host);
}

const char *pl_argument_text(const PlArguments *arguments, uint32_t index)
{
    PL_AUTO_BUF PlBuf text = {0};
    const PlArray *array = arguments->arrays[index];
    PlNumbers numbers = pl_numbers_of(array);
    PlWide zero = pl_wide_from_int(numbers.layout.number->width, 0);
    if (!numbers.count)
        pl_buf_printf(&text, "empty, of shape %s", pl_shape_text(array->shape));
    else if (numbers.count > NUMBERS_INLINE / 4 &&
             count_others(&numbers, zero, EXCEPTIONS_SHOWN) <= EXCEPTIONS_SHOWN)
        print_sparse(&text, &numbers);
    else if (numbers.count <= NUMBERS_INLINE)
        pl_array_print(&text, array, NUMBERS_INLINE);
    else
        pl_buf_printf(&text, "%s numbers", pl_shape_text(pl_array_extents(array)));
    print_placement(&text, &arguments->placements[index]);
    return keep(&text);
}

/* For plumb run */

/* The text `nan` has no sign and no payload. */
static bool needs_bits(PlType *type, PlWide number)
{
    return pl_number_is_nan(type, number) &&
           !pl_wide_eq(number, pl_float_from_double(type->float_kind, __builtin_nan("")));
}

static bool print_uniform(PlBuf *out, PlType *type, const PlNumbers *numbers)
{
    PlType *number = numbers->layout.number;
    PlWide first = numbers->count ? pl_numbers_get(numbers, 0) : pl_wide_from_int(number->width, 0);
    bool is_complex = numbers->array->element->kind == PL_TYPE_COMPLEX;
    if (count_others(numbers, first, 0) || (is_complex && numbers->count))
        return false;
    if (needs_bits(number, first)) {
        pl_buf_text(out, "0x");
        pl_wide_print_hex(out, first);
    } else if (numbers->count) {
        pl_number_print(out, number, first);
    } else {
        pl_buf_text(out, "random");
    }
    PlInts shape = numbers->array->shape;
    if (pl_type_is_memref(type) && !pl_type_has_static_shape(type))
        pl_buf_printf(out, ":%s", shape.len ? pl_shape_text(shape) : "");
    return true;
}

static bool print_list(PlBuf *out, const PlNumbers *numbers)
{
    if (numbers->count > NUMBERS_INLINE)
        return false;
    for (int64_t i = 0; i < numbers->count; i++)
        if (needs_bits(numbers->layout.number, pl_numbers_get(numbers, i)))
            return false;
    pl_array_print(out, numbers->array, NUMBERS_INLINE);
    return true;
}

static bool print_file(PlBuf *out, const PlArray *array, const char *name, const PlReplay *replay)
{
    if (!replay || !replay->save)
        return false;
    PL_AUTO_BUF PlBuf contents = {0};
    pl_npy_encode(&contents, array);
    const char *path = replay->save(replay->data, name, pl_buf_str(&contents));
    pl_buf_text(out, path ?: "");
    return path != NULL;
}

bool pl_witness_words(const PlFinding *finding, size_t number, const PlReplay *replay,
                      PlStrs *words)
{
    const PlArguments *arguments = finding->witness.arguments;
    for (uint32_t i = 0; arguments && i < arguments->types.len; i++) {
        PL_AUTO_BUF PlBuf word = {0};
        PlNumbers numbers = pl_numbers_of(arguments->arrays[i]);
        if (!print_uniform(&word, arguments->types.data[i], &numbers) &&
            !print_list(&word, &numbers) &&
            !print_file(&word, numbers.array, pl_scratch_format("function%zu-arg%u.npy", number, i),
                        replay))
            return false;
        pl_placement_print(&word, &arguments->placements[i]);
        PL_PUSH(*words, pl_str(keep(&word)));
    }
    return arguments != NULL;
}

static void add_word(PlBuf *line, PlStr word)
{
    pl_buf_char(line, ' ');
    pl_shell_quote(line, word);
}

const char *pl_replay_line(const PlFinding *finding, int side, const PlReplay *replay, PlStrs words)
{
    const char *file = !replay ? NULL : side == PL_BEFORE ? replay->before : replay->after;
    if (!file)
        return NULL;
    const PlFindingDetail *detail = finding->detail;
    const PlWitness *witness = &finding->witness;
    PL_AUTO_BUF PlBuf line = {0};
    pl_buf_text(&line, "plumb run");
    add_word(&line, pl_str(file[0] == '-' ? pl_scratch_format("./%s", file) : file));
    pl_buf_text(&line, " -e");
    add_word(&line, side == PL_BEFORE ? finding->name : finding->after_name);
    if (witness->kind == PL_DIFFERS_IN_DEFINEDNESS || strstr(witness->after, "poison"))
        pl_buf_text(&line, " --sanitize");
    if (witness->is_in_second_call)
        pl_buf_text(&line, " --twice");
    if (detail->has_externals)
        pl_buf_printf(&line, " --stand-ins --seed %" PRIu64, witness->seed);
    if (witness->kind == PL_DIFFERS_IN_GLOBAL) {
        pl_buf_text(&line, " --print-global");
        add_word(&line, pl_str(witness->global));
    }
    if (detail->is_lowered[side] && detail->signature) {
        pl_buf_text(&line, " --signature");
        add_word(&line, pl_str(pl_type_text(detail->signature)));
    }
    PL_EACH (i, replay->flags)
        add_word(&line, replay->flags.data[i]);
    PL_EACH (i, words) {
        /* Otherwise an argument such as -inf:4 would be read as a flag. */
        if (words.data[i].data[0] == '-' && strpbrk(words.data[i].data, "in") &&
            strpbrk(words.data[i].data, ":@")) {
            pl_buf_text(&line, " --");
            break;
        }
    }
    PL_EACH (i, words)
        add_word(&line, words.data[i]);
    return keep(&line);
}
