// durbin: Levinson-Durbin solution y of the Yule-Walker equations for autocorrelations r.
#include <stdlib.h>

void kernel(double r[restrict 4000], double y[restrict 4000])
{
    double *restrict z = malloc(4000 * sizeof *z);
    double refl;
    double err;
    double acc;
    y[0] = -r[0];
    err = 1.0;
    refl = -r[0];
    for (long k = 1; k < 4000; k++) {
        err = (1.0 - refl * refl) * err;
        acc = 0.0;
        for (long i = 0; i < k; i++) {
            acc = acc + r[k - i - 1] * y[i];
        }
        refl = -(r[k] + acc) / err;
        for (long i = 0; i < k; i++) {
            z[i] = y[i] + refl * y[k - i - 1];
        }
        for (long i = 0; i < k; i++) {
            y[i] = z[i];
        }
        y[k] = refl;
    }
    free(z);
}
