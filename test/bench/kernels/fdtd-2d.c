// fdtd-2d: 2-D finite-difference time-domain update of the fields ex, ey and hz.

void kernel(double ex[restrict 1000][1200], double ey[restrict 1000][1200],
            double hz[restrict 1000][1200], double source[restrict 100])
{
    for (long t = 0; t < 100; t++) {
        for (long j = 0; j < 1200; j++) {
            ey[0][j] = source[t];
        }
        for (long i = 1; i < 1000; i++) {
            for (long j = 0; j < 1200; j++) {
                ey[i][j] = ey[i][j] - 0.5 * (hz[i][j] - hz[i - 1][j]);
            }
        }
        for (long i = 0; i < 1000; i++) {
            for (long j = 1; j < 1200; j++) {
                ex[i][j] = ex[i][j] - 0.5 * (hz[i][j] - hz[i][j - 1]);
            }
        }
        for (long i = 0; i < 999; i++) {
            for (long j = 0; j < 1199; j++) {
                hz[i][j] = hz[i][j] - 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
            }
        }
    }
}
