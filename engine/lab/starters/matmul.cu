// Matrix product, with one thread for each output. given.h has the sizes.
//   a  M × K,  b  K × N,  c  M × N,  all row by row, BATCH times over
// To try: swap x and y to see what coalescing is worth; load TILE × TILE tiles
// into __shared__ memory; then let each thread compute several outputs.

constexpr dim3 block(TILE, TILE);
constexpr dim3 grid(ceilDiv(N, TILE), ceilDiv(M, TILE), BATCH);

extern "C" __global__ void matmul(const real* a, const real* b,
                                  const real* bias, real* c) {
    const size_t column = blockIdx.x * blockDim.x + threadIdx.x;
    const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= M || column >= N) return;
    a += matrixOfA(blockIdx.z) * M * K;
    b += matrixOfB(blockIdx.z) * K * N;
    c += size_t(blockIdx.z) * M * N;

    real sum = 0;
    for (size_t k = 0; k < K; ++k) sum += a[row * K + k] * b[k * N + column];
    c[row * N + column] = (sum + biasAt(bias, row, column)) * SCALE;
}
