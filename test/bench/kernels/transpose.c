// transpose: B = A'.

void kernel(float A[restrict 2560][3000], float B[restrict 3000][2560])
{
    for (long i = 0; i < 3000; i++) {
        for (long j = 0; j < 2560; j++) {
            B[i][j] = A[j][i];
        }
    }
}
