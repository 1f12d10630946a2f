// blur: 3x3 box blur as a horizontal pass into a local buffer, then a vertical pass.
#include <stdlib.h>

void kernel(float src[restrict 2162][3586], float dst[restrict 2160][3584])
{
    const float third = 0.33333334f;
    float (*restrict rows)[3584] = malloc(2162 * sizeof *rows);
    for (long i = 0; i < 2162; i++) {
        for (long j = 0; j < 3584; j++) {
            rows[i][j] = (src[i][j] + src[i][j + 1] + src[i][j + 2]) * third;
        }
    }
    for (long i = 0; i < 2160; i++) {
        for (long j = 0; j < 3584; j++) {
            dst[i][j] = (rows[i][j] + rows[i + 1][j] + rows[i + 2][j]) * third;
        }
    }
    free(rows);
}
