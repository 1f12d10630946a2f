/* Runs a fuzz target on the files that are named, without libFuzzer. */
#include "fuzz.h"
#include "support/file.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        PL_AUTO_BUF PlBuf input = {0};
        puts(argv[i]);
        fflush(stdout);
        if (!pl_file_read(argv[i], &input)) {
            perror(argv[i]);
            return 1;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.len);
    }
    return argc < 2;
}
