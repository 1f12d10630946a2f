// softmax: softmax of every row.
#include <math.h>

void kernel(float x[restrict 4096][1000], float y[restrict 4096][1000])
{
    float top;
    float total;
    for (long i = 0; i < 4096; i++) {
        top = x[i][0];
        for (long j = 0; j < 1000; j++) {
            top = fmaxf(top, x[i][j]);
        }
        total = 0.0f;
        for (long j = 0; j < 1000; j++) {
            const float e = expf(x[i][j] - top);
            y[i][j] = e;
            total = total + e;
        }
        for (long j = 0; j < 1000; j++) {
            y[i][j] = y[i][j] / total;
        }
    }
}
