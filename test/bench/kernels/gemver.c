// gemver: A += u1 v1' + u2 v2'; x += beta * A' y + z; w += alpha * A x.

void kernel(double A[restrict 2000][2000], double u1[restrict 2000], double v1[restrict 2000],
            double u2[restrict 2000], double v2[restrict 2000], double w[restrict 2000],
            double x[restrict 2000], double y[restrict 2000], double z[restrict 2000])
{
    const double beta = 1.2;
    const double alpha = 1.5;
    for (long i = 0; i < 2000; i++) {
        for (long j = 0; j < 2000; j++) {
            A[i][j] = A[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
        }
    }
    for (long i = 0; i < 2000; i++) {
        for (long j = 0; j < 2000; j++) {
            x[i] = x[i] + beta * A[j][i] * y[j];
        }
    }
    for (long i = 0; i < 2000; i++) {
        x[i] = x[i] + z[i];
    }
    for (long i = 0; i < 2000; i++) {
        for (long j = 0; j < 2000; j++) {
            w[i] = w[i] + alpha * A[i][j] * x[j];
        }
    }
}
