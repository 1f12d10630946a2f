/* A NumPy file is refused with an error, or gives an array that can be saved and read again. The
 * input is a type on one line, and then the file. */
#include "fuzz.h"
#include "plumb/array.h"

void fuzz(Fuzzer *fuzzer, PlStr input)
{
    const PlSubject subject = {"input"};
    PlType *type = pl_type_parse(fuzzer->ctx, pl_str_split(&input, '\n'));
    if (!type || !pl_array_can_hold(type))
        return;
    PlArray *array = pl_npy_decode(type, input, subject);
    fuzz_expect_reported(fuzzer, !array);
    if (!array)
        return;
    PL_AUTO_BUF PlBuf saved = {0};
    pl_npy_encode(&saved, array);
    PlArray *again = pl_npy_decode(type, pl_buf_str(&saved), subject);
    fuzz_expect(fuzzer, again && !pl_array_compare(array, again).count, "it reads back the same");
    pl_array_destroy(again);
    pl_array_destroy(array);
}
