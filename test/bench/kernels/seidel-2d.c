// seidel-2d: 9-point Gauss-Seidel averaging in place.

void kernel(double A[restrict 1000][1000])
{
    for (long t = 0; t < 16; t++) {
        for (long i = 1; i < 999; i++) {
            for (long j = 1; j < 999; j++) {
                A[i][j] = (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j] +
                           A[i][j + 1] + A[i + 1][j - 1] + A[i + 1][j] + A[i + 1][j + 1]) /
                          9.0;
            }
        }
    }
}
