// syrk: lower triangle of C = alpha * A A' + beta * C.

void kernel(double C[restrict 720][720], double A[restrict 720][600])
{
    const double beta = 1.2;
    const double alpha = 1.5;
    for (long i = 0; i < 720; i++) {
        for (long j = 0; j < i + 1; j++) {
            C[i][j] = C[i][j] * beta;
        }
        for (long k = 0; k < 600; k++) {
            for (long j = 0; j < i + 1; j++) {
                C[i][j] = C[i][j] + alpha * A[i][k] * A[j][k];
            }
        }
    }
}
