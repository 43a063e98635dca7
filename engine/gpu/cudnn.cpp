#include <cmath>

#include "engine/core/error.h"
#include "engine/core/tensor.h"
#include "engine/gpu/cudnn_engines.h"
#include "engine/gpu/vendors.h"

namespace convscope {
namespace {

/// cuDNN accepts larger tensors, and then overflows their strides.
constexpr int64_t mostValues = std::numeric_limits<int>::max();

/// In the order of cudnnConvolutionFwdAlgo_t.
constexpr const char* algorithmNames[] = {
    "IMPLICIT_GEMM", "IMPLICIT_PRECOMP_GEMM", "GEMM", "DIRECT", "FFT", "FFT_TILING",
    "WINOGRAD",      "WINOGRAD_NONFUSED"};

/// cuDNN pads with zeros, and by the same amount at both ends.
bool padsEvenly(const Axis& axis) {
    const int room = axis.input + 2 * axis.padBefore - (axis.taps - 1) * axis.dilation - 1;
    return room >= 0 && room / axis.stride + 1 == axis.output;
}

bool padsItself(const ConvProblem& conv) {
    const auto staysInside = [](const Axis& axis) {
        return axis.padBefore == 0 && axis.span() <= axis.input;
    };
    return padsEvenly(conv.y) && padsEvenly(conv.x) &&
           (conv.border == Border::Zero || (staysInside(conv.y) && staysInside(conv.x)));
}

Shape paddedShape(const ConvProblem& conv) {
    if (padsItself(conv)) return {conv.batch, conv.channels, conv.y.input, conv.x.input};
    return {conv.batch, conv.channels, conv.y.span(), conv.x.span()};
}

/// One convolution as cuDNN sees it, and the ways to run it.
class CudnnConv {
public:
    struct Method {
        cudnnConvolutionFwdAlgo_t algorithm;
        /// Convolution, bias and ReLU in one call, rather than three.
        bool fused;
        size_t workspaceBytes;
        /// From the graph API. It takes the place of the algorithm.
        std::optional<Launch> engine;

        bool spreadsError() const {
            return engine ? engine->spreadsError : algorithm >= CUDNN_CONVOLUTION_FWD_ALGO_FFT;
        }
    };

    CudnnConv(const ConvProblem& conv, const Job& job) : conv_(conv), gpu_(Gpu::of(job)), type_(job.type) {
        const bool pads = padsItself(conv);
        if (!pads) pad_ = cuda::pad(gpu_, conv, type_);
        const Epilogue& epilogue = conv.epilogue;
        const bool biasVaries = epilogue.biasColumnStride != 0;
        if (job.operands.inputs[2] != nullptr) {
            bias_ = api_.tensor({1, epilogue.biasRowStride == 0 ? 1 : conv.filters,
                                 biasVaries ? conv.y.output : 1, biasVaries ? conv.x.output : 1},
                                type_);
        }
        canFuse_ = bias_ && !biasVaries && epilogue.biasRowStride == 1 && epilogue.scale == 1;
        const auto aligned = [](const void* address) {
            return reinterpret_cast<intptr_t>(address) % BareConv::alignment == 0;
        };
        canUseEngines_ = epilogue.scale == 1 && aligned(job.operands.inputs[0]) &&
                         aligned(job.operands.inputs[1]) && aligned(job.operands.output);
        api_.check(api_.cudnnSetFilter4dDescriptor(filter_.get(), Cudnn::dataType(type_), CUDNN_TENSOR_NCHW,
                                                   conv.filters, conv.groupChannels(), conv.y.taps,
                                                   conv.x.taps));
        api_.check(api_.cudnnSetConvolution2dDescriptor(window_.get(), pads ? conv.y.padBefore : 0,
                                                        pads ? conv.x.padBefore : 0, conv.y.stride,
                                                        conv.x.stride, conv.y.dilation, conv.x.dilation,
                                                        CUDNN_CROSS_CORRELATION, Cudnn::dataType(type_)));
        api_.check(api_.cudnnSetConvolutionGroupCount(window_.get(), conv.groups));
        // cuDNN's default allows TF32, so full precision has to be asked for.
        api_.check(api_.cudnnSetConvolutionMathType(window_.get(),
                                                    allowsTf32() ? CUDNN_TENSOR_OP_MATH : CUDNN_FMA_MATH));
    }

    /// Tries every method on the real operands. The winner is remembered, so that editing weights stays
    /// quick.
    Method fastest(const Operands& operands) const {
        static std::mutex mutex;
        // Never destroyed: cuDNN may already be gone when static destructors run.
        static auto& winners = *new std::map<std::vector<int64_t>, Method>;
        const std::scoped_lock lock(mutex);
        const auto known = winners.find(signature());
        return known != winners.end() ? known->second : winners[signature()] = search(operands);
    }

    /// The fastest way to run one algorithm, or of all the methods.
    Method search(const Operands& operands, std::optional<int> algorithm = {}) const {
        std::vector<Method> methods = algorithms();
        if (algorithm) {
            std::erase_if(methods, [&](const Method& method) { return method.algorithm != *algorithm; });
            if (methods.empty()) fail(QObject::tr("cuDNN does not offer it for this convolution."));
        } else {
            for (const Launch& engine : engines())
                methods.push_back({{}, false, static_cast<size_t>(engine.workspaceBytes), engine});
        }
        const auto mostWorkspace = static_cast<size_t>(gpu_.freeBytes() / 2);
        if (algorithm && methods[0].workspaceBytes > mostWorkspace) {
            fail(QObject::tr("It needs a workspace of %1, over half of the free memory."),
                 bytesText(static_cast<double>(methods[0].workspaceBytes)));
        }
        std::erase_if(methods, [&](const Method& method) { return method.workspaceBytes > mostWorkspace; });
        return algorithm && methods.size() == 1 ? methods[0] : fastestOf(methods, operands);
    }

    bool allowsTf32() const { return conv_.products == Products::Tf32; }

    int64_t workspaceBytes(const Method& method) const {
        return paddedBytes() + static_cast<int64_t>(method.workspaceBytes);
    }

    std::string describe(const Method& method) const {
        return (method.engine ? method.engine->method : algorithmNames[method.algorithm]) +
               (method.fused ? ", fused" : "") + (pad_ ? ", padded by our kernel" : "");
    }

    void start(const Method& method, const Operands& operands, Progress& progress) const {
        gpu_.enter();
        if (pad_) pad_->run({{operands.inputs[0]}, operands.workspace}, progress);
        const void* input = pad_ ? operands.workspace : operands.inputs[0];
        void* const workspace = static_cast<std::byte*>(operands.workspace) + paddedBytes();
        const Factor scale(conv_.epilogue.scale, type_);
        const Factor zero(0, type_);
        const Factor one(1, type_);
        if (method.fused) {
            return api_.check(api_.cudnnConvolutionBiasActivationForward(
                api_.handle, one, input_.get(), input, filter_.get(), operands.inputs[1], window_.get(),
                method.algorithm, workspace, method.workspaceBytes, zero, output_.get(), operands.output,
                bias_.get(), operands.inputs[2], activation_.get(), output_.get(), operands.output));
        }
        if (method.engine) {
            method.engine->run({{input, operands.inputs[1]}, operands.output, workspace}, progress);
        } else {
            api_.check(api_.cudnnConvolutionForward(
                api_.handle, scale, input_.get(), input, filter_.get(), operands.inputs[1], window_.get(),
                method.algorithm, workspace, method.workspaceBytes, zero, output_.get(), operands.output));
        }
        if (bias_)
            api_.check(api_.cudnnAddTensor(api_.handle, scale, bias_.get(), operands.inputs[2], one,
                                           output_.get(), operands.output));
        if (hasRelu()) {
            api_.check(api_.cudnnActivationForward(api_.handle, activation_.get(), one, output_.get(),
                                                   operands.output, zero, output_.get(), operands.output));
        }
    }

private:
    bool hasRelu() const { return conv_.epilogue.activation.function == Function::Relu; }
    int64_t paddedBytes() const {
        return pad_ ? roundUp(elementCount(paddedShape(conv_)) * sizeOf(type_), 256) : 0;
    }

    std::vector<int64_t> signature() const {
        std::vector<int64_t> parts{reinterpret_cast<intptr_t>(&gpu_),
                                   sizeOf(type_),
                                   conv_.batch,
                                   conv_.channels,
                                   conv_.filters,
                                   conv_.groups,
                                   pad_.has_value(),
                                   canFuse_,
                                   canUseEngines_,
                                   allowsTf32(),
                                   hasRelu()};
        for (const Axis& axis : {conv_.y, conv_.x}) {
            parts.insert(parts.end(),
                         {axis.input, axis.output, axis.taps, axis.stride, axis.dilation, axis.padBefore});
        }
        return parts;
    }

    double timeOf(const Method& method, Operands operands, double toBeat) const {
        const Memory workspace = gpu_.allocate(workspaceBytes(method) + 1);
        operands.workspace = workspace.get();
        Progress progress;
        const auto run = [&] { start(method, operands, progress); };
        run(); // loads its kernels
        double best = gpu_.time(run);
        for (int repeat = 0; repeat < 3 && best < 2 * toBeat; ++repeat) best = std::min(best, gpu_.time(run));
        return best;
    }

    /// The fused call can ignore the request to keep NaN, and give 0. A bias of NaN shows whether it does.
    bool keepsNan(const Method& method, Operands operands) const {
        const Memory workspace = gpu_.allocate(workspaceBytes(method) + 1);
        const Tensor bias({conv_.filters}, type_, gpu_);
        gpu_.poison(bias.data(), bias.bytes());
        operands.workspace = workspace.get();
        operands.inputs[2] = bias.data();
        Progress progress;
        start(method, operands, progress);
        const Tensor first({1}, type_, hostDevice());
        gpu_.download(first.data(), operands.output, first.bytes());
        return std::isnan(first.at(0));
    }

    std::vector<Method> algorithms() const {
        std::vector<Method> methods;
        for (int index = 0; index < std::ssize(algorithmNames); ++index) {
            const auto algorithm = static_cast<cudnnConvolutionFwdAlgo_t>(index);
            size_t bytes = 0;
            if (api_.cudnnGetConvolutionForwardWorkspaceSize(api_.handle, input_.get(), filter_.get(),
                                                             window_.get(), output_.get(), algorithm,
                                                             &bytes) != CUDNN_STATUS_SUCCESS) {
                continue;
            }
            methods.push_back({algorithm, false, bytes});
            // Without a ReLU, the fused call is documented for one algorithm only.
            if (canFuse_ && (hasRelu() || algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM))
                methods.push_back({algorithm, true, bytes});
        }
        return methods;
    }

    std::vector<Launch> engines() const {
        if (!canUseEngines_) return {};
        return cudnnEngines(api_, {type_,
                                   paddedShape(conv_),
                                   {conv_.filters, conv_.groupChannels(), conv_.y.taps, conv_.x.taps},
                                   {conv_.batch, conv_.filters, conv_.y.output, conv_.x.output},
                                   {pad_ ? 0 : conv_.y.padBefore, pad_ ? 0 : conv_.x.padBefore},
                                   {conv_.y.stride, conv_.x.stride},
                                   {conv_.y.dilation, conv_.x.dilation}});
    }

    Method fastestOf(const std::vector<Method>& methods, const Operands& operands) const {
        std::optional<Method> best;
        double bestTime = std::numeric_limits<double>::infinity();
        QString lastFailure;
        for (const Method& method : methods) {
            double time = bestTime;
            lastFailure = failureOf([&] {
                              if (!method.fused || keepsNan(method, operands))
                                  time = timeOf(method, operands, bestTime);
                          }).value_or(lastFailure);
            if (time < bestTime) best = method;
            bestTime = std::min(time, bestTime);
        }
        if (!best) fail(QObject::tr("cuDNN has no algorithm for this convolution. %1"), lastFailure);
        return *best;
    }

    ConvProblem conv_;
    Gpu& gpu_;
    DType type_;
    const Cudnn& api_ = stateFor<Cudnn>(gpu_);
    std::optional<Launch> pad_;
    bool canFuse_ = false;
    bool canUseEngines_ = false;
    Cudnn::Owned<cudnnTensorDescriptor_t> input_ = api_.tensor(paddedShape(conv_), type_);
    Cudnn::Owned<cudnnTensorDescriptor_t> output_ =
        api_.tensor({conv_.batch, conv_.filters, conv_.y.output, conv_.x.output}, type_);
    Cudnn::Owned<cudnnTensorDescriptor_t> bias_;
    Cudnn::Owned<cudnnFilterDescriptor_t> filter_ =
        api_.create(api_.cudnnCreateFilterDescriptor, api_.cudnnDestroyFilterDescriptor);
    Cudnn::Owned<cudnnConvolutionDescriptor_t> window_ =
        api_.create(api_.cudnnCreateConvolutionDescriptor, api_.cudnnDestroyConvolutionDescriptor);
    Cudnn::Owned<cudnnActivationDescriptor_t> activation_ =
        api_.activation(hasRelu() ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_IDENTITY);
};

bool coversConv(const ConvProblem& conv) {
    return conv.epilogue.activation.function <= Function::Relu && conv.epilogue.scale != 0 &&
           std::max(conv.outputs(), elementCount(paddedShape(conv))) <= mostValues;
}

Launch launchOf(const CudnnConv& conv, const CudnnConv::Method& method) {
    return {conv.describe(method),
            [conv, method](const Operands& operands, Progress& progress) {
                conv.start(method, operands, progress);
            },
            conv.workspaceBytes(method), method.spreadsError(),
            conv.allowsTf32() && !method.engine ? Products::Tf32 : Products::Full};
}

Launch cudnnConv(const ConvProblem& problem, const Job& job) {
    const CudnnConv conv(problem, job);
    return launchOf(conv, conv.fastest(job.operands));
}

Kernel searchingKernel(const QString& name, std::optional<int> algorithm) {
    const auto prepare = [algorithm](const ConvProblem& problem, const Job& job) {
        const CudnnConv conv(problem, job);
        return launchOf(conv, conv.search(job.operands, algorithm));
    };
    return kernelFor<ConvProblem>("cudnn", name, prepare, nullptr, coversConv);
}

std::optional<cudnnActivationMode_t> modeOf(Function function) {
    if (function == Function::Relu) return CUDNN_ACTIVATION_RELU;
    if (function == Function::Sigmoid) return CUDNN_ACTIVATION_SIGMOID;
    if (function == Function::Tanh) return CUDNN_ACTIVATION_TANH;
    return std::nullopt;
}

bool coversUnary(const UnaryProblem& unary) {
    return modeOf(unary.activation.function) && unary.count <= mostValues;
}

Launch cudnnUnary(const UnaryProblem& unary, const Job& job) {
    const Cudnn& api = stateFor<Cudnn>(Gpu::of(job));
    return {"cudnnActivationForward",
            [&api, &gpu = Gpu::of(job), type = job.type, shape = api.tensor({1, 1, 1, unary.count}, job.type),
             mode = api.activation(*modeOf(unary.activation.function))](const Operands& operands, Progress&) {
                gpu.enter();
                api.check(api.cudnnActivationForward(api.handle, mode.get(), Factor(1, type), shape.get(),
                                                     operands.inputs[0], Factor(0, type), shape.get(),
                                                     operands.output));
            }};
}

bool coversPool(const PoolProblem& pool) {
    const auto isPlain = [](const Axis& axis, PoolProblem::Margins counted) {
        return padsEvenly(axis) && axis.dilation == 1 && counted.before + counted.after == 0;
    };
    return isPlain(pool.y, pool.countedY) && isPlain(pool.x, pool.countedX) &&
           std::max(pool.outputs(), pool.maps * pool.y.input * pool.x.input) <= mostValues;
}

Launch cudnnPool(const PoolProblem& pool, const Job& job) {
    const Cudnn& api = stateFor<Cudnn>(Gpu::of(job));
    const auto window = api.create(api.cudnnCreatePoolingDescriptor, api.cudnnDestroyPoolingDescriptor);
    api.check(api.cudnnSetPooling2dDescriptor(
        window.get(),
        pool.reduction == Reduction::Max ? CUDNN_POOLING_MAX : CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING,
        CUDNN_PROPAGATE_NAN, pool.y.taps, pool.x.taps, pool.y.padBefore, pool.x.padBefore, pool.y.stride,
        pool.x.stride));
    return {"cudnnPoolingForward", [&api, &gpu = Gpu::of(job), type = job.type, window,
                                    input = api.tensor({1, pool.maps, pool.y.input, pool.x.input}, job.type),
                                    output = api.tensor({1, pool.maps, pool.y.output, pool.x.output},
                                                        job.type)](const Operands& operands, Progress&) {
                gpu.enter();
                api.check(api.cudnnPoolingForward(api.handle, window.get(), Factor(1, type), input.get(),
                                                  operands.inputs[0], Factor(0, type), output.get(),
                                                  operands.output));
            }};
}

} // namespace

void loadCudnn(Gpu& gpu) {
    stateFor<Cudnn>(gpu);
}

QString cudnnVersion(Gpu& gpu) {
    return versionFrom(
        stateFor<Cudnn>(gpu).library.symbol<decltype(&::cudnnGetProperty)>("cudnnGetProperty"));
}

std::vector<Kernel> cudnnChoices() {
    std::vector<Kernel> rows;
    rows.reserve(std::size(algorithmNames) + 1);
    for (int index = 0; index < std::ssize(algorithmNames); ++index)
        rows.push_back(searchingKernel(algorithmNames[index], index));
    rows.push_back(searchingKernel({}, std::nullopt));
    return rows;
}

std::vector<Kernel> cudnnKernels() {
    return {kernelFor<ConvProblem>("cudnn", "conv", cudnnConv, nullptr, coversConv),
            kernelFor<UnaryProblem>("cudnn", "unary", cudnnUnary, nullptr, coversUnary),
            kernelFor<PoolProblem>("cudnn", "pool", cudnnPool, nullptr, coversPool)};
}

} // namespace convscope
