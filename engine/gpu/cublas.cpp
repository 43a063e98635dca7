#include <cublas_v2.h>

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/gpu/library_folders.h"
#include "engine/gpu/vendors.h"

namespace convscope {
namespace {

Library findCublas() {
    for (const int version : {CUBLAS_VER_MAJOR, 13, 12}) {
        const std::optional<Library> core = Library::find(platform::nvidiaLibraryName("cublasLt", version));
        if (!core) continue;
        if (auto library = Library::find(platform::nvidiaLibraryName("cublas", version), core->folder()))
            return *library;
    }
    fail(QObject::tr("cuBLAS was not found. %1"), howToAdd("cublas"));
}

struct Cublas {
    /// The header overloads this one, so its type has to be spelt out.
    using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                    const void*, const void*, cudaDataType, int, long long, const void*,
                                    cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                    long long, int, cublasComputeType_t, cublasGemmAlgo_t);

    Library library = findCublas();
    CONVSCOPE_IMPORT(cublasCreate);
    CONVSCOPE_IMPORT(cublasGetProperty);
    CONVSCOPE_IMPORT(cublasGetStatusString);
    Gemm gemm = library.symbol<Gemm>("cublasGemmStridedBatchedEx");
    /// Its default maths is full precision: TF32 has to be asked for.
    cublasHandle_t handle = nullptr;

    Cublas() { check(cublasCreate(&handle)); }

    void check(cublasStatus_t status) const {
        if (status != CUBLAS_STATUS_SUCCESS)
            fail(QObject::tr("cuBLAS failed: %1."), QString(cublasGetStatusString(status)));
    }
};

/// Row-major matrices, `stride` values apart, whose rows are `pitch` values apart.
struct MatrixBatch {
    const void* base;
    int64_t offset;
    int64_t pitch;
    int64_t stride;
};

struct Multiplication {
    int64_t count, rows, columns, depth;
    /// result = scale × left × right + kept × result.
    double scale, kept;
    /// Split means that left and right are f16.
    Products products = Products::Full;

    void start(Gpu& gpu, DType type, const MatrixBatch& left, const MatrixBatch& right,
               const MatrixBatch& result) const {
        const Cublas& cublas = stateFor<Cublas>(gpu);
        const cudaDataType data = type == DType::F32 ? CUDA_R_32F : CUDA_R_64F;
        const cudaDataType factors = products == Products::Split ? CUDA_R_16F : data;
        const cublasComputeType_t sums = type == DType::F64           ? CUBLAS_COMPUTE_64F
                                         : products == Products::Tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                      : CUBLAS_COMPUTE_32F;
        const auto address = [](const MatrixBatch& batch, int64_t valueBytes) {
            return const_cast<std::byte*>(static_cast<const std::byte*>(batch.base)) +
                   batch.offset * valueBytes;
        };
        const int64_t factorBytes = products == Products::Split ? 2 : sizeOf(type);
        // cuBLAS is column-major, so it is asked for the transpose: right × left.
        cublas.check(cublas.gemm(cublas.handle, CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, depth,
                                 Factor(scale, type), address(right, factorBytes), factors, right.pitch,
                                 right.stride, address(left, factorBytes), factors, left.pitch, left.stride,
                                 Factor(kept, type), address(result, sizeOf(type)), data, result.pitch,
                                 result.stride, count, sums, CUBLAS_GEMM_DEFAULT));
    }
};

/// GEMM has no bias, but can add to what the output holds.
Launch withBias(Launch product, const Epilogue& epilogue, const Job& job, int64_t outputs, int64_t rows,
                int64_t columns) {
    if (job.operands.inputs[2] == nullptr) return product;
    const Broadcast shape{3,
                          {outputs / rows / columns, rows, columns},
                          {rows * columns, columns, 1},
                          {0, epilogue.biasRowStride, epilogue.biasColumnStride}};
    const Launch spread = cuda::copy(Gpu::of(job), {shape}, job.type);
    product.method += ", bias copied in first";
    product.run = [spread, multiply = product.run](const Operands& operands, Progress& progress) {
        spread.run({{operands.inputs[2]}, operands.output}, progress);
        multiply(operands, progress);
    };
    return product;
}

double keptOf(const Epilogue& epilogue, const Job& job) {
    return job.operands.inputs[2] == nullptr ? 0 : epilogue.scale;
}

/// GEMM can do TF32 by itself. Split precision takes `splitMatmul`.
Products nativeOf(Products allowed) {
    return allowed == Products::Tf32 ? allowed : Products::Full;
}

Launch splitMatmul(const MatmulProblem& matmul, const Job& job) {
    const cuda::SplitPlan plan{matmul};
    const auto multiply = [plan, &gpu = Gpu::of(job)](const Operands& operands, Progress& /*progress*/) {
        Multiplication{1, plan.matmul.rows, plan.columns, 3 * plan.depth, 1, 0, Products::Split}.start(
            gpu, DType::F32, {plan.at<void>(operands, plan.left), 0, 3 * plan.depth, 0},
            {plan.at<void>(operands, plan.right), 0, plan.columns, 0},
            {plan.at<void>(operands, plan.sums), 0, plan.columns, 0});
    };
    return cuda::splitMatmul(Gpu::of(job), plan, {"GEMM", multiply});
}

Launch cublasMatmul(const MatmulProblem& matmul, const Job& job) {
    const Broadcast& batch = matmul.batch;
    if (matmul.products == Products::Split && batch.count() == 1) return splitMatmul(matmul, job);
    const int last = batch.rank - 1;
    const Multiplication each{batch.sizes[last],        matmul.rows,
                              matmul.columns,           matmul.depth,
                              matmul.epilogue.scale,    keptOf(matmul.epilogue, job),
                              nativeOf(matmul.products)};
    const auto run = [=, &gpu = Gpu::of(job), type = job.type](const Operands& operands,
                                                               Progress& /*progress*/) {
        const int64_t leftSize = each.rows * each.depth;
        const int64_t rightSize = each.depth * each.columns;
        const int64_t resultSize = each.rows * each.columns;
        for (int64_t first = 0; first < batch.count(); first += each.count) {
            const Broadcast::Offsets at = batch.offsets(first);
            each.start(
                gpu, type,
                {operands.inputs[0], at.left * leftSize, each.depth, batch.leftStrides[last] * leftSize},
                {operands.inputs[1], at.right * rightSize, each.columns,
                 batch.rightStrides[last] * rightSize},
                {operands.output, first * resultSize, each.columns, resultSize});
        }
    };
    return withBias({"GEMM", run, 0, false, each.products}, matmul.epilogue, job, matmul.outputs(),
                    matmul.rows, matmul.columns);
}

Launch cublasConv(const ConvProblem& conv, const Job& job) {
    constexpr int64_t mostWorkspace = 256 << 20;
    const int64_t columnBytes = int64_t{conv.filterSize()} * conv.groups * sizeOf(job.type);
    const int64_t step = std::clamp<int64_t>(mostWorkspace / columnBytes, 1, conv.outputArea());
    std::vector<Launch> builders;
    for (int64_t first = 0; first < conv.outputArea(); first += step) {
        builders.push_back(
            cuda::im2col(Gpu::of(job), conv, first, std::min(step, conv.outputArea() - first), job.type));
    }
    const auto run = [=, &gpu = Gpu::of(job), type = job.type, kept = keptOf(conv.epilogue, job)](
                         const Operands& operands, Progress& progress) {
        const int64_t rows = conv.groupFilters();
        const int64_t depth = conv.filterSize();
        for (int64_t image = 0; image < conv.batch && !progress.cancelled; ++image) {
            const std::byte* maps =
                operands.in<std::byte>(0) + image * conv.channels * conv.inputArea() * sizeOf(type);
            for (int64_t first = 0; first < conv.outputArea(); first += step) {
                const int64_t columns = std::min(step, conv.outputArea() - first);
                builders[first / step].run({{maps}, operands.workspace}, progress);
                Multiplication{
                    conv.groups, rows, columns, depth, conv.epilogue.scale, kept, nativeOf(conv.products)}
                    .start(gpu, type, {operands.inputs[1], 0, depth, rows * depth},
                           {operands.workspace, 0, columns, depth * columns},
                           {operands.output, image * conv.filters * conv.outputArea() + first,
                            conv.outputArea(), rows * conv.outputArea()});
            }
        }
    };
    return withBias({"im2col and GEMM", run, step * columnBytes, false, nativeOf(conv.products)},
                    conv.epilogue, job, conv.outputs(), conv.filters, conv.outputArea());
}

template <class Kind>
bool cublasCovers(const Kind& problem) {
    // It counts in ints, and takes a scale of 0 to mean that the inputs, NaN or not, need not be read.
    return problem.epilogue.activation.function == Function::Identity && problem.epilogue.scale != 0 &&
           problem.outputs() <= std::numeric_limits<int>::max();
}

} // namespace

void loadCublas(Gpu& gpu) {
    stateFor<Cublas>(gpu);
}

QString cublasVersion(Gpu& gpu) {
    return versionFrom(stateFor<Cublas>(gpu).cublasGetProperty);
}

std::vector<Kernel> cublasKernels() {
    return {kernelFor<MatmulProblem>("cublas", "matmul", cublasMatmul, nullptr, cublasCovers),
            kernelFor<ConvProblem>("cublas", "conv", cublasConv, nullptr, cublasCovers)};
}

} // namespace convscope
