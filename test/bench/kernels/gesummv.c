// gesummv: y = alpha * A x + beta * B x.

void kernel(double A[restrict 2100][2100], double B[restrict 2100][2100], double tmp[restrict 2100],
            double x[restrict 2100], double y[restrict 2100])
{
    const double alpha = 1.5;
    const double beta = 1.2;
    for (long i = 0; i < 2100; i++) {
        tmp[i] = 0.0;
        y[i] = 0.0;
        for (long j = 0; j < 2100; j++) {
            tmp[i] = A[i][j] * x[j] + tmp[i];
            y[i] = B[i][j] * x[j] + y[i];
        }
        y[i] = alpha * tmp[i] + beta * y[i];
    }
}
