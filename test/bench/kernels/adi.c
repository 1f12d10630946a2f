// adi: 2-D heat equation by alternating-direction implicit steps (tridiagonal sweeps).

void kernel(double u[restrict 1000][1000], double v[restrict 1000][1000],
            double p[restrict 1000][1000], double q[restrict 1000][1000])
{
    const double off_x = -2000.0;
    const double diag_x = 4001.0;
    const double side_x = 2000.0;
    const double side_y = 1000.0;
    const double mid_y = -1999.0;
    const double off_y = -1000.0;
    const double diag_y = 2001.0;
    const double mid_x = -3999.0;
    for (long t = 0; t < 10; t++) {
        for (long i = 1; i < 999; i++) {
            v[0][i] = 1.0;
            p[i][0] = 0.0;
            q[i][0] = v[0][i];
            for (long j = 1; j < 999; j++) {
                const double pivot = off_x * p[i][j - 1] + diag_x;
                p[i][j] = side_x / pivot;
                q[i][j] = (side_y * u[j][i - 1] + mid_y * u[j][i] + side_y * u[j][i + 1] -
                           off_x * q[i][j - 1]) /
                          pivot;
            }
            v[999][i] = 1.0;
            for (long r = 1; r < 999; r++) {
                v[999 - r][i] = p[i][999 - r] * v[1000 - r][i] + q[i][999 - r];
            }
        }
        for (long i = 1; i < 999; i++) {
            u[i][0] = 1.0;
            p[i][0] = 0.0;
            q[i][0] = u[i][0];
            for (long j = 1; j < 999; j++) {
                const double pivot = off_y * p[i][j - 1] + diag_y;
                p[i][j] = side_y / pivot;
                q[i][j] = (side_x * v[i - 1][j] + mid_x * v[i][j] + side_x * v[i + 1][j] -
                           off_y * q[i][j - 1]) /
                          pivot;
            }
            u[i][999] = 1.0;
            for (long r = 1; r < 999; r++) {
                u[i][999 - r] = p[i][999 - r] * u[i][1000 - r] + q[i][999 - r];
            }
        }
    }
}
