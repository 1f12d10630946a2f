// correlation: Pearson correlation matrix of the columns of data.
#include <math.h>

void kernel(double data[restrict 700][600], double corr[restrict 600][600],
            double mean[restrict 600], double stddev[restrict 600])
{
    const double count = 700.0;
    const double eps = 0.1;
    const double sqrt_count = 26.457513110645905;
    for (long j = 0; j < 600; j++) {
        mean[j] = 0.0;
        for (long i = 0; i < 700; i++) {
            mean[j] = mean[j] + data[i][j];
        }
        mean[j] = mean[j] / count;
    }
    for (long j = 0; j < 600; j++) {
        stddev[j] = 0.0;
        for (long i = 0; i < 700; i++) {
            const double dev = data[i][j] - mean[j];
            stddev[j] = stddev[j] + dev * dev;
        }
        const double sigma = sqrt(stddev[j] / count);
        stddev[j] = sigma <= eps ? 1.0 : sigma;
    }
    for (long i = 0; i < 700; i++) {
        for (long j = 0; j < 600; j++) {
            data[i][j] = data[i][j] - mean[j];
            data[i][j] = data[i][j] / (sqrt_count * stddev[j]);
        }
    }
    for (long i = 0; i < 599; i++) {
        corr[i][i] = 1.0;
        for (long j = i + 1; j < 600; j++) {
            corr[i][j] = 0.0;
            for (long k = 0; k < 700; k++) {
                corr[i][j] = corr[i][j] + data[k][i] * data[k][j];
            }
            corr[j][i] = corr[i][j];
        }
    }
    corr[599][599] = 1.0;
}
