// doitgen: A[r][q][:] = A[r][q][:] * C4 for every r and q, through one row buffer.

void kernel(double A[restrict 75][70][160], double C4[restrict 160][160], double row[restrict 160])
{
    for (long r = 0; r < 75; r++) {
        for (long q = 0; q < 70; q++) {
            for (long p = 0; p < 160; p++) {
                row[p] = 0.0;
                for (long s = 0; s < 160; s++) {
                    row[p] = row[p] + A[r][q][s] * C4[s][p];
                }
            }
            for (long p = 0; p < 160; p++) {
                A[r][q][p] = row[p];
            }
        }
    }
}
