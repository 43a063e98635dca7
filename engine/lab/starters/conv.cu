// Convolution, with one thread for each output. given.h has the sizes.
//   input    BATCH × CHANNELS × HEIGHT × WIDTH
//   weights  FILTERS × GROUP_CHANNELS × FILTER_H × FILTER_W
//   output   BATCH × FILTERS × OUT_H × OUT_W
// To try: keep the weights in __shared__ memory, then a tile of the input;
// then let each thread compute several outputs.

constexpr dim3 block(TILE, TILE);
constexpr dim3 grid(ceilDiv(OUT_W, TILE), ceilDiv(OUT_H, TILE), BATCH * FILTERS);
constexpr int TAPS = FILTER_H * FILTER_W;

extern "C" __global__ void conv(const real* input, const real* weights,
                                const real* bias, real* output) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= OUT_W || y >= OUT_H) return;
    const int filter = blockIdx.z % FILTERS;
    const size_t image = blockIdx.z / FILTERS;
    const int group = filter / (FILTERS / GROUPS);
    const size_t firstMap = image * CHANNELS + group * GROUP_CHANNELS;
    const int top = y * STRIDE_Y - PAD_TOP;
    const int left = x * STRIDE_X - PAD_LEFT;

    real sum = 0;
    for (int c = 0; c < GROUP_CHANNELS; ++c) {
        const real* map = input + (firstMap + c) * HEIGHT * WIDTH;
        const real* taps = weights + (filter * GROUP_CHANNELS + c) * TAPS;
        for (int r = 0; r < FILTER_H; ++r) {
            const int row = sourceRow(top + r * DILATION_Y);
            for (int s = 0; s < FILTER_W; ++s) {
                const int column = sourceColumn(left + s * DILATION_X);
                if (row < 0 || column < 0) continue; // zero padding
                sum += map[row * WIDTH + column] * taps[r * FILTER_W + s];
            }
        }
    }
    const int position = y * OUT_W + x;
    output[(image * FILTERS + filter) * OUT_H * OUT_W + position] =
        (sum + biasAt(bias, filter, position)) * SCALE;
}
