// symm: C = alpha * A * B + beta * C with A symmetric, stored in its lower triangle.

void kernel(double C[restrict 500][600], double A[restrict 500][500], double B[restrict 500][600])
{
    const double alpha = 1.5;
    const double beta = 1.2;
    double acc;
    for (long i = 0; i < 500; i++) {
        for (long j = 0; j < 600; j++) {
            acc = 0.0;
            for (long k = 0; k < i; k++) {
                C[k][j] = C[k][j] + alpha * B[i][j] * A[i][k];
                acc = acc + B[k][j] * A[i][k];
            }
            C[i][j] = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * acc;
        }
    }
}
