// conv2d: 3x3 convolution, NCHW image and FCHW filter, accumulated into dst.

void kernel(float src[restrict 2][64][58][58], float filter[restrict 64][64][3][3],
            float dst[restrict 2][64][56][56])
{
    for (long n = 0; n < 2; n++) {
        for (long f = 0; f < 64; f++) {
            for (long y = 0; y < 56; y++) {
                for (long x = 0; x < 56; x++) {
                    for (long c = 0; c < 64; c++) {
                        for (long p = 0; p < 3; p++) {
                            for (long q = 0; q < 3; q++) {
                                dst[n][f][y][x] =
                                    dst[n][f][y][x] + src[n][c][y + p][x + q] * filter[f][c][p][q];
                            }
                        }
                    }
                }
            }
        }
    }
}
