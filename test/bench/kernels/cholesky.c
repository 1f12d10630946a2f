// cholesky: in-place Cholesky factor A = L L', row by row.
#include <math.h>

void kernel(double A[restrict 1000][1000])
{
    for (long i = 0; i < 1000; i++) {
        for (long j = 0; j < i; j++) {
            for (long k = 0; k < j; k++) {
                A[i][j] = A[i][j] - A[i][k] * A[j][k];
            }
            A[i][j] = A[i][j] / A[j][j];
        }
        for (long k = 0; k < i; k++) {
            A[i][i] = A[i][i] - A[i][k] * A[i][k];
        }
        A[i][i] = sqrt(A[i][i]);
    }
}
