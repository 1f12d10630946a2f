// heat-3d: 3-D heat equation, explicit steps between two grids.

void kernel(double A[restrict 120][120][120], double B[restrict 120][120][120])
{
    for (long t = 0; t < 40; t++) {
        for (long i = 1; i < 119; i++) {
            for (long j = 1; j < 119; j++) {
                for (long k = 1; k < 119; k++) {
                    const double centre = A[i][j][k];
                    B[i][j][k] = 0.125 * (A[i + 1][j][k] - 2.0 * centre + A[i - 1][j][k]) +
                                 0.125 * (A[i][j + 1][k] - 2.0 * centre + A[i][j - 1][k]) +
                                 0.125 * (A[i][j][k + 1] - 2.0 * centre + A[i][j][k - 1]) + centre;
                }
            }
        }
        for (long i = 1; i < 119; i++) {
            for (long j = 1; j < 119; j++) {
                for (long k = 1; k < 119; k++) {
                    const double centre = B[i][j][k];
                    A[i][j][k] = 0.125 * (B[i + 1][j][k] - 2.0 * centre + B[i - 1][j][k]) +
                                 0.125 * (B[i][j + 1][k] - 2.0 * centre + B[i][j - 1][k]) +
                                 0.125 * (B[i][j][k + 1] - 2.0 * centre + B[i][j][k - 1]) + centre;
                }
            }
        }
    }
}
