/* Mutations of whole words and lines. Changing bytes at random seldom leaves a program valid, and
 * so seldom gets past the reader. */
#include "plumb/memory.h"
#include "support/random.h"

#include <ctype.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static const char *const numbers[] = {
    "0",
    "1",
    "2",
    "3",
    "7",
    "-1",
    "-2",
    "64",
    "?",
    "[4]",
    "2147483647",
    "4294967296",
    "1000000000",
    "4611686018427387904",
    "33",
    "4x1",
    "65536",
    "0x3",
    "9223372036854775807",
    "-9223372036854775808",
};
static const char *const types[] = {
    "i0",
    "i1",
    "i4",
    "i8",
    "i32",
    "i33",
    "i64",
    "i128",
    "i300",
    "si8",
    "ui32",
    "index",
    "f16",
    "bf16",
    "f32",
    "f64",
    "f80",
    "f128",
    "tf32",
    "f8E5M2",
    "f4E2M1FN",
    "none",
    "complex<f32>",
    "vector<f32>",
    "vector<3xi1>",
    "vector<2x2xf32>",
    "vector<[4]xf32>",
    "memref<?xf32>",
    "memref<*xf32>",
    "tensor<?xf32>",
    "!llvm.ptr",
};

typedef struct Mutator {
    PlRandom random;
    PlStr text;
    PlBuf out;
} Mutator;

static size_t pick(Mutator *m, size_t count)
{
    return pl_random_below(&m->random, count);
}

static bool is_type(PlStr word)
{
    return pl_str_is_one_of(word, "index|bf16") ||
           (word.len > 1 && strchr("if", word.data[0]) && isdigit((unsigned char)word.data[1]));
}

/* Names, numbers and single other characters. A shape such as 4x8xf32 falls into its parts. */
static PlStrs split_words(PlStr text)
{
    PlStrs words = {0};
    for (size_t len; text.len; text = pl_str_drop(text, len)) {
        const unsigned char *at = (const unsigned char *)text.data;
        bool is_number = isdigit(at[0]);
        bool is_name = (isalpha(at[0]) && at[0] != 'x') || strchr("%@^#!", at[0]);
        for (len = 1; len < text.len; len++)
            if (!(is_number && isdigit(at[len])) &&
                !(is_name && (isalnum(at[len]) || at[len] == '_' || at[len] == '.')))
                break;
        PL_PUSH(words, pl_str_of(text.data, len));
    }
    return words;
}

/* Something that could stand where `word` does, or `word` itself if nothing is found. */
static PlStr substitute(Mutator *m, PlStrs words, PlStr word)
{
    if (isdigit((unsigned char)word.data[0]) || word.data[0] == '?')
        return pl_str(numbers[pick(m, PL_COUNT(numbers))]);
    if (is_type(word))
        return pl_str(types[pick(m, PL_COUNT(types))]);
    PL_EACH (attempt, words) {
        PlStr other = words.data[pick(m, words.len)];
        if (other.data[0] == word.data[0] && !pl_str_eq(other, word))
            return other;
    }
    return word;
}

/* Replaces a word once or everywhere. */
static void replace_word(Mutator *m)
{
    PlStrs words = split_words(m->text);
    size_t chosen = 0;
    PlStr with = words.data[0];
    for (uint32_t i = 0; i < words.len && with.data == words.data[chosen].data; i++) {
        chosen = pick(m, words.len);
        with = substitute(m, words, words.data[chosen]);
    }
    bool is_everywhere = words.data[chosen].data[0] != '%' && pick(m, 3);
    PL_EACH (i, words) {
        bool matches = is_everywhere ? pl_str_eq(words.data[i], words.data[chosen]) : i == chosen;
        pl_buf_add(&m->out, matches ? with : words.data[i]);
    }
}

/* Erases, copies or moves a line. */
static void move_line(Mutator *m)
{
    PlStrs lines = {0};
    for (PlStr rest = m->text; rest.len;)
        PL_PUSH(lines, pl_str_split(&rest, '\n'));
    size_t from = pick(m, lines.len), to = pick(m, 2 * (size_t)lines.len);
    bool is_kept = to < lines.len && pick(m, 2);
    PL_EACH (i, lines) {
        if (i == to)
            pl_buf_printf(&m->out, "%.*s\n", PL_FMT(lines.data[from]));
        if (i != from || is_kept)
            pl_buf_printf(&m->out, "%.*s\n", PL_FMT(lines.data[i]));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    PL_SCRATCH_SCOPE;
    Mutator m = {{seed}, pl_str_of((const char *)data, size)};
    size_t kind = size ? pick(&m, 8) : 0;
    if (kind == 1)
        move_line(&m);
    else if (kind > 2)
        replace_word(&m);
    if (m.out.len && m.out.len <= max_size) {
        size = m.out.len;
        memcpy(data, m.out.data, size);
    } else {
        size = LLVMFuzzerMutate(data, size, max_size);
    }
    pl_buf_free(&m.out);
    return size;
}
