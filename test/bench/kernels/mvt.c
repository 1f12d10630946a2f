// mvt: x1 += A y1 and x2 += A' y2.

void kernel(double x1[restrict 2000], double x2[restrict 2000], double y1[restrict 2000],
            double y2[restrict 2000], double A[restrict 2000][2000])
{
    for (long i = 0; i < 2000; i++) {
        for (long j = 0; j < 2000; j++) {
            x1[i] = x1[i] + A[i][j] * y1[j];
        }
    }
    for (long i = 0; i < 2000; i++) {
        for (long j = 0; j < 2000; j++) {
            x2[i] = x2[i] + A[j][i] * y2[j];
        }
    }
}
