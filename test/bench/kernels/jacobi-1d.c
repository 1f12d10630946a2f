// jacobi-1d: 3-point Jacobi averaging between two vectors.

void kernel(double A[restrict 20000], double B[restrict 20000])
{
    const double third = 0.3333333333333333;
    for (long t = 0; t < 1000; t++) {
        for (long i = 1; i < 19999; i++) {
            B[i] = third * (A[i - 1] + A[i] + A[i + 1]);
        }
        for (long i = 1; i < 19999; i++) {
            A[i] = third * (B[i - 1] + B[i] + B[i + 1]);
        }
    }
}
