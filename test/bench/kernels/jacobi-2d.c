// jacobi-2d: 5-point Jacobi averaging between two grids.

void kernel(double A[restrict 1300][1300], double B[restrict 1300][1300])
{
    for (long t = 0; t < 80; t++) {
        for (long i = 1; i < 1299; i++) {
            for (long j = 1; j < 1299; j++) {
                B[i][j] = 0.2 * (A[i][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j]);
            }
        }
        for (long i = 1; i < 1299; i++) {
            for (long j = 1; j < 1299; j++) {
                A[i][j] = 0.2 * (B[i][j] + B[i][j - 1] + B[i][j + 1] + B[i + 1][j] + B[i - 1][j]);
            }
        }
    }
}
