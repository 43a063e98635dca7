// Convolution, with one thread for each output. The sizes are constants: see given.h.
//   input    BATCH × CHANNELS × HEIGHT × WIDTH
//   weights  FILTERS × GROUP_CHANNELS × FILTER_H × FILTER_W
//   output   BATCH × FILTERS × OUT_H × OUT_W
// To try: keep the weights in __shared__ memory, then a tile of the input;
// then let each thread compute several outputs.

constexpr dim3 block(TILE, TILE);
constexpr dim3 grid(ceilDiv(OUT_W, TILE), ceilDiv(OUT_H, TILE), BATCH * FILTERS);

extern "C" __global__ void conv(const real* input, const real* weights,
                                const real* bias, real* output) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= OUT_W || y >= OUT_H) return;
    const int filter = blockIdx.z % FILTERS;
    const size_t image = blockIdx.z / FILTERS;
    const int firstChannel = filter / (FILTERS / GROUPS) * GROUP_CHANNELS;

    real sum = 0;
    for (int c = 0; c < GROUP_CHANNELS; ++c) {
        const real* map = input + (image * CHANNELS + firstChannel + c) * HEIGHT * WIDTH;
        const real* taps = weights + (filter * GROUP_CHANNELS + c) * FILTER_H * FILTER_W;
        for (int r = 0; r < FILTER_H; ++r) {
            const int row = sourceRow(y * STRIDE_Y + r * DILATION_Y - PAD_TOP);
            for (int s = 0; s < FILTER_W; ++s) {
                const int column = sourceColumn(x * STRIDE_X + s * DILATION_X - PAD_LEFT);
                if (row < 0 || column < 0) continue; // zero padding
                sum += map[row * WIDTH + column] * taps[r * FILTER_W + s];
            }
        }
    }
    const int position = y * OUT_W + x;
    output[(image * FILTERS + filter) * OUT_H * OUT_W + position] =
        (sum + biasAt(bias, filter, position)) * SCALE;
}
