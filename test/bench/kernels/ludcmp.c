// ludcmp: solves A x = b by LU without pivoting, then forward and back substitution.

void kernel(double A[restrict 800][800], double b[restrict 800], double x[restrict 800],
            double y[restrict 800])
{
    double w;
    for (long i = 0; i < 800; i++) {
        for (long j = 0; j < i; j++) {
            w = A[i][j];
            for (long k = 0; k < j; k++) {
                w = w - A[i][k] * A[k][j];
            }
            A[i][j] = w / A[j][j];
        }
        for (long j = i; j < 800; j++) {
            w = A[i][j];
            for (long k = 0; k < i; k++) {
                w = w - A[i][k] * A[k][j];
            }
            A[i][j] = w;
        }
    }
    for (long i = 0; i < 800; i++) {
        w = b[i];
        for (long j = 0; j < i; j++) {
            w = w - A[i][j] * y[j];
        }
        y[i] = w;
    }
    for (long r = 0; r < 800; r++) {
        w = y[799 - r];
        for (long j = 800 - r; j < 800; j++) {
            w = w - A[799 - r][j] * x[j];
        }
        x[799 - r] = w / A[799 - r][799 - r];
    }
}
