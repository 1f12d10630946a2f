// lu: in-place A = L U without pivoting, row by row.

void kernel(double A[restrict 800][800])
{
    for (long i = 0; i < 800; i++) {
        for (long j = 0; j < i; j++) {
            for (long k = 0; k < j; k++) {
                A[i][j] = A[i][j] - A[i][k] * A[k][j];
            }
            A[i][j] = A[i][j] / A[j][j];
        }
        for (long j = i; j < 800; j++) {
            for (long k = 0; k < i; k++) {
                A[i][j] = A[i][j] - A[i][k] * A[k][j];
            }
        }
    }
}
