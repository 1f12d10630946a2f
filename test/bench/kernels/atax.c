// atax: y = A' (A x).

void kernel(double A[restrict 2100][2300], double x[restrict 2300], double y[restrict 2300],
            double tmp[restrict 2100])
{
    for (long i = 0; i < 2300; i++) {
        y[i] = 0.0;
    }
    for (long i = 0; i < 2100; i++) {
        tmp[i] = 0.0;
        for (long j = 0; j < 2300; j++) {
            tmp[i] = tmp[i] + A[i][j] * x[j];
        }
        for (long j = 0; j < 2300; j++) {
            y[j] = y[j] + A[i][j] * tmp[i];
        }
    }
}
