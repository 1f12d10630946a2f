// matmul: C += A * B in i, j, k order.

void kernel(float A[restrict 512][576], float B[restrict 576][640], float C[restrict 512][640])
{
    for (long i = 0; i < 512; i++) {
        for (long j = 0; j < 640; j++) {
            for (long k = 0; k < 576; k++) {
                C[i][j] = C[i][j] + A[i][k] * B[k][j];
            }
        }
    }
}
