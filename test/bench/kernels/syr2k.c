// syr2k: lower triangle of C = alpha * (A B' + B A') + beta * C.

void kernel(double C[restrict 600][600], double A[restrict 600][500], double B[restrict 600][500])
{
    const double beta = 1.2;
    const double alpha = 1.5;
    for (long i = 0; i < 600; i++) {
        for (long j = 0; j < i + 1; j++) {
            C[i][j] = C[i][j] * beta;
        }
        for (long k = 0; k < 500; k++) {
            for (long j = 0; j < i + 1; j++) {
                C[i][j] = C[i][j] + (A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k]);
            }
        }
    }
}
