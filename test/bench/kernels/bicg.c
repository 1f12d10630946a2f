// bicg: s = A' r and q = A p, the two products of a BiCG step.

void kernel(double A[restrict 2300][2100], double s[restrict 2100], double q[restrict 2300],
            double p[restrict 2100], double r[restrict 2300])
{
    for (long i = 0; i < 2100; i++) {
        s[i] = 0.0;
    }
    for (long i = 0; i < 2300; i++) {
        q[i] = 0.0;
        for (long j = 0; j < 2100; j++) {
            s[j] = s[j] + r[i] * A[i][j];
            q[i] = q[i] + A[i][j] * p[j];
        }
    }
}
