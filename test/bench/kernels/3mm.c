// 3mm: G = (A * B) * (C * D).

void kernel(double E[restrict 320][360], double A[restrict 320][400], double B[restrict 400][360],
            double F[restrict 360][440], double C[restrict 360][480], double D[restrict 480][440],
            double G[restrict 320][440])
{
    for (long i = 0; i < 320; i++) {
        for (long j = 0; j < 360; j++) {
            E[i][j] = 0.0;
            for (long k = 0; k < 400; k++) {
                E[i][j] = E[i][j] + A[i][k] * B[k][j];
            }
        }
    }
    for (long i = 0; i < 360; i++) {
        for (long j = 0; j < 440; j++) {
            F[i][j] = 0.0;
            for (long k = 0; k < 480; k++) {
                F[i][j] = F[i][j] + C[i][k] * D[k][j];
            }
        }
    }
    for (long i = 0; i < 320; i++) {
        for (long j = 0; j < 440; j++) {
            G[i][j] = 0.0;
            for (long k = 0; k < 360; k++) {
                G[i][j] = G[i][j] + E[i][k] * F[k][j];
            }
        }
    }
}
