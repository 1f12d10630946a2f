// layernorm: normalises every row to zero mean and unit variance, then scales and shifts it.
#include <math.h>

void kernel(float x[restrict 4096][768], float scale[restrict 768], float shift[restrict 768],
            float y[restrict 4096][768])
{
    const float count = 768.0f;
    const float eps = 1.0e-05f;
    float acc;
    for (long i = 0; i < 4096; i++) {
        acc = 0.0f;
        for (long j = 0; j < 768; j++) {
            acc = acc + x[i][j];
        }
        const float mean = acc / count;
        acc = 0.0f;
        for (long j = 0; j < 768; j++) {
            const float dev = x[i][j] - mean;
            acc = acc + dev * dev;
        }
        const float rstd = 1.0f / sqrtf(acc / count + eps);
        for (long j = 0; j < 768; j++) {
            y[i][j] = (x[i][j] - mean) * rstd * scale[j] + shift[j];
        }
    }
}
