// gramschmidt: A = Q R by modified Gram-Schmidt.
#include <math.h>

void kernel(double A[restrict 600][450], double R[restrict 450][450], double Q[restrict 600][450])
{
    double norm;
    for (long k = 0; k < 450; k++) {
        norm = 0.0;
        for (long i = 0; i < 600; i++) {
            norm = norm + A[i][k] * A[i][k];
        }
        R[k][k] = sqrt(norm);
        for (long i = 0; i < 600; i++) {
            Q[i][k] = A[i][k] / R[k][k];
        }
        for (long j = k + 1; j < 450; j++) {
            R[k][j] = 0.0;
            for (long i = 0; i < 600; i++) {
                R[k][j] = R[k][j] + Q[i][k] * A[i][j];
            }
            for (long i = 0; i < 600; i++) {
                A[i][j] = A[i][j] - Q[i][k] * R[k][j];
            }
        }
    }
}
