// 2mm: D = alpha * A * B * C + beta * D.

void kernel(double tmp[restrict 400][450], double A[restrict 400][550], double B[restrict 550][450],
            double C[restrict 450][600], double D[restrict 400][600])
{
    const double alpha = 1.5;
    const double beta = 1.2;
    for (long i = 0; i < 400; i++) {
        for (long j = 0; j < 450; j++) {
            tmp[i][j] = 0.0;
            for (long k = 0; k < 550; k++) {
                tmp[i][j] = tmp[i][j] + alpha * A[i][k] * B[k][j];
            }
        }
    }
    for (long i = 0; i < 400; i++) {
        for (long j = 0; j < 600; j++) {
            D[i][j] = D[i][j] * beta;
            for (long k = 0; k < 450; k++) {
                D[i][j] = D[i][j] + tmp[i][k] * C[k][j];
            }
        }
    }
}
