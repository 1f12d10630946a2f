// trmm: B = alpha * A' B with A unit lower triangular.

void kernel(double A[restrict 600][600], double B[restrict 600][700])
{
    const double alpha = 1.5;
    for (long i = 0; i < 600; i++) {
        for (long j = 0; j < 700; j++) {
            for (long k = i + 1; k < 600; k++) {
                B[i][j] = B[i][j] + A[k][i] * B[k][j];
            }
            B[i][j] = alpha * B[i][j];
        }
    }
}
