// covariance: sample covariance matrix of the columns of data.

void kernel(double data[restrict 700][600], double cov[restrict 600][600],
            double mean[restrict 600])
{
    const double count = 700.0;
    const double dof = 699.0;
    for (long j = 0; j < 600; j++) {
        mean[j] = 0.0;
        for (long i = 0; i < 700; i++) {
            mean[j] = mean[j] + data[i][j];
        }
        mean[j] = mean[j] / count;
    }
    for (long i = 0; i < 700; i++) {
        for (long j = 0; j < 600; j++) {
            data[i][j] = data[i][j] - mean[j];
        }
    }
    for (long i = 0; i < 600; i++) {
        for (long j = i; j < 600; j++) {
            cov[i][j] = 0.0;
            for (long k = 0; k < 700; k++) {
                cov[i][j] = cov[i][j] + data[k][i] * data[k][j];
            }
            cov[i][j] = cov[i][j] / dof;
            cov[j][i] = cov[i][j];
        }
    }
}
