// An activation, with one thread for each of the COUNT values. See given.h.
// To try: write the formula yourself in place of formula(x), such as
// x < 0 ? 0 : x for relu; then let each thread move a float4.

constexpr dim3 block(256);
constexpr dim3 grid(ceilDiv(COUNT, block.x));

extern "C" __global__ void activation(const real* input, real* output) {
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= COUNT) return;
    const real x = input[i];
    output[i] = formula(x);
}
