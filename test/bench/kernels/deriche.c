// deriche: Deriche recursive smoothing, forward and backward along rows, then along columns.

void kernel(float src[restrict 1920][1080], float dst[restrict 1920][1080],
            float fwd[restrict 1920][1080], float bwd[restrict 1920][1080])
{
    const float a1 = 0.06249966f;
    const float a2 = -0.03650609f;
    const float b1 = 1.5576016f;
    const float b2 = -0.60653067f;
    const float a3 = 0.060843483f;
    const float a4 = -0.03790796f;
    float in1;
    float in2;
    float out1;
    float out2;
    for (long i = 0; i < 1920; i++) {
        out1 = 0.0f;
        out2 = 0.0f;
        in1 = 0.0f;
        for (long j = 0; j < 1080; j++) {
            fwd[i][j] = a1 * src[i][j] + a2 * in1 + b1 * out1 + b2 * out2;
            in1 = src[i][j];
            out2 = out1;
            out1 = fwd[i][j];
        }
    }
    for (long i = 0; i < 1920; i++) {
        out1 = 0.0f;
        out2 = 0.0f;
        in1 = 0.0f;
        in2 = 0.0f;
        for (long j = 0; j < 1080; j++) {
            bwd[i][1079 - j] = a3 * in1 + a4 * in2 + b1 * out1 + b2 * out2;
            in2 = in1;
            in1 = src[i][1079 - j];
            out2 = out1;
            out1 = bwd[i][1079 - j];
        }
    }
    for (long i = 0; i < 1920; i++) {
        for (long j = 0; j < 1080; j++) {
            dst[i][j] = fwd[i][j] + bwd[i][j];
        }
    }
    for (long j = 0; j < 1080; j++) {
        out1 = 0.0f;
        out2 = 0.0f;
        in1 = 0.0f;
        for (long i = 0; i < 1920; i++) {
            fwd[i][j] = a1 * dst[i][j] + a2 * in1 + b1 * out1 + b2 * out2;
            in1 = dst[i][j];
            out2 = out1;
            out1 = fwd[i][j];
        }
    }
    for (long j = 0; j < 1080; j++) {
        out1 = 0.0f;
        out2 = 0.0f;
        in1 = 0.0f;
        in2 = 0.0f;
        for (long i = 0; i < 1920; i++) {
            bwd[1919 - i][j] = a3 * in1 + a4 * in2 + b1 * out1 + b2 * out2;
            in2 = in1;
            in1 = dst[1919 - i][j];
            out2 = out1;
            out1 = bwd[1919 - i][j];
        }
    }
    for (long i = 0; i < 1920; i++) {
        for (long j = 0; j < 1080; j++) {
            dst[i][j] = fwd[i][j] + bwd[i][j];
        }
    }
}
