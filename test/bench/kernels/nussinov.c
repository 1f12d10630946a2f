// nussinov: most base pairs of an RNA folding, by dynamic programming.
#include <stdint.h>

static inline int32_t imax(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

void kernel(int32_t seq[restrict 1000], int32_t table[restrict 1000][1000])
{
    for (long r = 0; r < 1000; r++) {
        for (long j = 1000 - r; j < 1000; j++) {
            table[999 - r][j] = imax(table[999 - r][j], table[999 - r][j - 1]);
            table[999 - r][j] = imax(table[999 - r][j], table[1000 - r][j]);
            if (j + r - 1001 >= 0) {
                table[999 - r][j] =
                    imax(table[999 - r][j],
                         table[1000 - r][j - 1] + (seq[999 - r] + seq[j] == 3 ? 1 : 0));
            } else {
                table[999 - r][j] = imax(table[999 - r][j], table[1000 - r][j - 1]);
            }
            for (long k = 1000 - r; k < j; k++) {
                table[999 - r][j] = imax(table[999 - r][j], table[999 - r][k] + table[k + 1][j]);
            }
        }
    }
}
