// trisolv: solves L x = b by forward substitution.

void kernel(double L[restrict 3000][3000], double x[restrict 3000], double b[restrict 3000])
{
    for (long i = 0; i < 3000; i++) {
        x[i] = b[i];
        for (long j = 0; j < i; j++) {
            x[i] = x[i] - L[i][j] * x[j];
        }
        x[i] = x[i] / L[i][i];
    }
}
