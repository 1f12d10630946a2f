/* Calls kernels that the build compiled. */
#include "saxpy.h"
#include "square.h"
#include "wave form.h"

#include <stdio.h>

int main(void)
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    _mlir_ciface_square(&(plumb_memref_1d_f32){x, x, 0, {3}, {1}});
    _mlir_ciface_saxpy(2, &(plumb_memref_1d_f32){x, x, 0, {3}, {1}},
                       &(plumb_memref_1d_f32){y, y, 0, {3}, {1}});
    printf("%g %g %g %g\n", y[0], y[1], y[2], _mlir_ciface_wave(0));
}
