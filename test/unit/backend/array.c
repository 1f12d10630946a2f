/* Arrays of every kind of number and layout survive a trip through text and through .npy. */
#include "plumb/array.h"

#include "expect.h"
#include "plumb/text.h"
#include "support/random.h"
#include "support/wide.h"

static const PlSubject subject = {"the test's array"};

static const char *const forms[] = {
    "memref<3x5x%s>",
    "memref<3x5x%s, strided<[-1, 4], offset: 1>>",
    "memref<?x5x%s, affine_map<(i, j)[s] -> (j floordiv 2 - 1, i + s, j mod 2)>>",
    "memref<3x5xvector<2x3x%s>>",
    "memref<3x5xcomplex<%s>>",
};

/* Any pattern of bits, which covers subnormal numbers, infinities and NaNs in narrow formats. */
static PlWide any_number(PlType *type, PlRandom *random)
{
    uint64_t words[4];
    for (size_t i = 0; i < PL_COUNT(words); i++)
        words[i] = pl_random_next(random);
    if (type->kind == PL_TYPE_FLOAT && type->float_kind == PL_F80)
        words[0] |= UINT64_C(1) << 63;
    return pl_wide_from_bytes(type->width, words);
}

static void expect_same(const PlArray *array, PlArray *read, const char *what, PlType *type)
{
    EXPECT_THAT(read && pl_array_fits(read, type) && pl_array_compare(array, read).count == 0,
                "%s of %s", what, pl_type_text(type));
    pl_array_destroy(read);
}

static void test_round_trips(PlType *type, PlRandom *random)
{
    PL_SCRATCH_SCOPE;
    PlArray *array = pl_array_create(type, PL_INTS(3, 5), subject);
    EXPECT(array);
    PlRandom replay = *random;
    PlType *number = pl_number_type(type);
    for (int64_t i = 0; i < pl_array_count(array); i++)
        pl_array_set(array, i, any_number(number, random));
    for (int64_t i = 0; i < pl_array_count(array); i++)
        EXPECT_THAT(pl_wide_eq(pl_array_get(array, i), any_number(number, &replay)),
                    "number %ld of %s", i, pl_type_text(type));

    PL_AUTO_BUF PlBuf text = {0};
    pl_array_print(&text, array, INT64_MAX);
    expect_same(array, pl_array_parse(type, pl_buf_str(&text), subject), "text", type);
    PL_AUTO_BUF PlBuf file = {0};
    pl_npy_encode(&file, array);
    expect_same(array, pl_npy_decode(type, pl_buf_str(&file), subject), ".npy", type);
    pl_array_destroy(array);
}

static void test_number(PlType *number, PlRandom *random)
{
    for (size_t i = 0; i < PL_COUNT(forms); i++) {
        PL_SCRATCH_SCOPE;
        const char *spelling = pl_scratch_format(forms[i], pl_type_text(number));
        test_round_trips(pl_type_parse(number->ctx, pl_str(spelling)), random);
    }
}

/* Each file is in an allocation of its own size, so the sanitizer sees a read past its end. */
static void test_damaged_files(PlContext *ctx, PlRandom *random)
{
    PlType *type = pl_type_parse(ctx, pl_str("memref<*xi16>"));
    PlArray *array = pl_array_create(type, PL_INTS(2, 3), subject);
    PL_AUTO_BUF PlBuf file = {0};
    pl_npy_encode(&file, array);
    for (size_t len = 1; len <= file.len; len++) {
        char *copy = memcpy(pl_alloc(len, 1), file.data, len);
        PlArray *read = pl_npy_decode(type, pl_str_of(copy, len), subject);
        EXPECT((read != NULL) == (len == file.len));
        pl_array_destroy(read);
        for (int i = 0; len == file.len && i < 5000; i++) {
            memcpy(copy, file.data, len);
            copy[pl_random_below(random, len)] = (char)pl_random_next(random);
            read = pl_npy_decode(type, pl_str_of(copy, len), subject);
            EXPECT(!read || pl_array_count(read) == 6);
            pl_array_destroy(read);
        }
        free(copy);
    }
    pl_array_destroy(array);
}

int main(void)
{
    PL_SCRATCH_SCOPE;
    PlContext *ctx = pl_context_create();
    PlRandom random = {1};
    static const uint32_t widths[] = {1, 2, 7, 8, 9, 24, 33, 63, 64, 65, 128, 200};
    for (size_t i = 0; i < PL_COUNT(widths); i++)
        for (PlSignedness sign = PL_SIGNLESS; sign <= PL_UNSIGNED; sign++)
            test_number(pl_int_type_with_sign(ctx, widths[i], sign), &random);
    for (PlFloatKind kind = 0; kind < PL_FLOAT_KIND_COUNT; kind++)
        test_number(pl_float_type(ctx, kind), &random);
    test_damaged_files(ctx, &random);
    pl_context_destroy(ctx);
}
