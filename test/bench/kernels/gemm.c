// gemm: C = alpha * A * B + beta * C.

void kernel(double C[restrict 1000][1100], double A[restrict 1000][1200],
            double B[restrict 1200][1100])
{
    const double beta = 1.2;
    const double alpha = 1.5;
    for (long i = 0; i < 1000; i++) {
        for (long j = 0; j < 1100; j++) {
            C[i][j] = C[i][j] * beta;
        }
        for (long k = 0; k < 1200; k++) {
            for (long j = 0; j < 1100; j++) {
                C[i][j] = C[i][j] + alpha * A[i][k] * B[k][j];
            }
        }
    }
}
