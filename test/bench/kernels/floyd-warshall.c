// floyd-warshall: all-pairs shortest path lengths.
#include <stdint.h>

static inline int32_t imin(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

void kernel(int32_t path[restrict 700][700])
{
    for (long k = 0; k < 700; k++) {
        for (long i = 0; i < 700; i++) {
            for (long j = 0; j < 700; j++) {
                path[i][j] = imin(path[i][j], path[i][k] + path[k][j]);
            }
        }
    }
}
