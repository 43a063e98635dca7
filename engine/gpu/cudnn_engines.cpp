#include "engine/gpu/cudnn_engines.h"

#include "engine/core/error.h"

namespace convscope {
namespace {

/// As many as PyTorch tries.
constexpr size_t mostEngines = 10;

enum TensorId : int64_t { Input, Filters, Output };

/// Everything in the graph API is one of these: set its attributes, finish it, and then use it.
class Descriptor {
public:
    Descriptor(const Cudnn& api, cudnnBackendDescriptorType_t type) : api_(&api) {
        cudnnBackendDescriptor_t made = nullptr;
        api.check(api.cudnnBackendCreateDescriptor(type, &made));
        owned_ = {made, api.cudnnBackendDestroyDescriptor};
    }

    cudnnBackendDescriptor_t get() const { return owned_.get(); }

    template <class List>
    Descriptor& setList(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                        const List& values) {
        api_->check(api_->cudnnBackendSetAttribute(get(), name, type, std::ssize(values), values.data()));
        return *this;
    }
    template <class Value>
    Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, Value value) {
        return setList(name, type, std::array{value});
    }
    Descriptor& set(cudnnBackendAttributeName_t name, const Descriptor& part) {
        parts_.push_back(part);
        return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, part.get());
    }
    Descriptor& finish() {
        api_->check(api_->cudnnBackendFinalize(get()));
        return *this;
    }

    /// Overwrites up to `most` values.
    template <class Value>
    std::vector<Value> read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                            std::vector<Value> most) const {
        int64_t count = 0;
        api_->check(api_->cudnnBackendGetAttribute(get(), name, type, std::ssize(most), &count, most.data()));
        most.resize(std::min(count, std::ssize(most)));
        return most;
    }
    std::vector<Descriptor> readParts(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                                      size_t most) const {
        std::vector<Descriptor> parts;
        std::vector<cudnnBackendDescriptor_t> handles;
        while (parts.size() < most) {
            handles.push_back(parts.emplace_back(*api_, type).get());
            parts.back().parts_.push_back(*this);
        }
        parts.erase(parts.begin() + std::ssize(read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles)),
                    parts.end());
        return parts;
    }

private:
    const Cudnn* api_;
    /// What this one was made from, which must outlive it.
    std::vector<Descriptor> parts_;
    std::shared_ptr<void> owned_;
};

Descriptor tensorOf(const Cudnn& api, TensorId id, const Shape& shape, DType type) {
    const std::array<int64_t, 4> strides{shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
    return Descriptor(api, CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, id)
        .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, Cudnn::dataType(type))
        .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, BareConv::alignment)
        .setList(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, shape)
        .setList(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides)
        .finish();
}

Descriptor graphOf(const Cudnn& api, const BareConv& conv) {
    Descriptor window(api, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    window.set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, Cudnn::dataType(conv.type))
        .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
        .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, int64_t{2})
        .setList(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, conv.pad)
        .setList(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, conv.pad)
        .setList(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, conv.stride)
        .setList(CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, conv.dilation)
        .finish();

    Descriptor operation(api, CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
    operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, tensorOf(api, Input, conv.input, conv.type))
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, tensorOf(api, Filters, conv.filters, conv.type))
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, tensorOf(api, Output, conv.output, conv.type))
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, window);
    withType(conv.type, [&]<class T>(T) {
        const auto type = conv.type == DType::F32 ? CUDNN_TYPE_FLOAT : CUDNN_TYPE_DOUBLE;
        operation.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, type, T{1})
            .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, type, T{0});
    });
    return Descriptor(api, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
        .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation.finish())
        .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, api.handle)
        .finish();
}

/// Nothing if the engine rounds its inputs, or would first have to be compiled.
std::optional<Launch> launchOf(const Cudnn& api, const Descriptor& choice, DType type) {
    const Descriptor engine =
        choice.readParts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
    const auto notes = engine.read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                                   std::vector<cudnnBackendNumericalNote_t>(CUDNN_NUMERICAL_NOTE_TYPE_COUNT));
    const auto habits = engine.read(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE,
                                    std::vector<cudnnBackendBehaviorNote_t>(CUDNN_BEHAVIOR_NOTE_TYPE_COUNT));
    const auto has = [&](cudnnBackendNumericalNote_t note) { return std::ranges::count(notes, note) > 0; };
    if ((type == DType::F32 && has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE)) ||
        has(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) ||
        has(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) ||
        std::ranges::count(habits, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0) {
        return std::nullopt;
    }

    Descriptor plan(api, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, api.handle)
        .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, choice)
        .finish();
    const auto number = [](const Descriptor& owner, cudnnBackendAttributeName_t name) {
        return owner.read(name, CUDNN_TYPE_INT64, std::vector<int64_t>(1)).at(0);
    };
    const auto run = [&api, plan](const Operands& operands, Progress& /*progress*/) {
        Descriptor addresses(api, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
        addresses
            .setList(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, std::array{Input, Filters, Output})
            .setList(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
                     std::array<const void*, 3>{operands.inputs[0], operands.inputs[1], operands.output})
            .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, operands.workspace)
            .finish();
        api.check(api.cudnnBackendExecute(api.handle, plan.get(), addresses.get()));
    };
    const std::string family = has(CUDNN_NUMERICAL_NOTE_FFT)        ? " (FFT)"
                               : has(CUDNN_NUMERICAL_NOTE_WINOGRAD) ? " (Winograd)"
                                                                    : "";
    return Launch{"engine " + std::to_string(number(engine, CUDNN_ATTR_ENGINE_GLOBAL_INDEX)) + family, run,
                  number(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE), !family.empty()};
}

} // namespace

std::vector<Launch> cudnnEngines(const Cudnn& api, const BareConv& conv) {
    // cuDNN refuses what it does not support, which only leaves fewer engines to choose from.
    std::vector<Descriptor> choices;
    failureOf([&] {
        choices = Descriptor(api, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                      .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graphOf(api, conv))
                      .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A)
                      .finish()
                      .readParts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                                 10 * mostEngines);
    });
    std::vector<Launch> engines;
    for (const Descriptor& choice : choices) {
        if (engines.size() == mostEngines) break;
        failureOf([&] {
            if (std::optional<Launch> launch = launchOf(api, choice, conv.type)) engines.push_back(*launch);
        });
    }
    return engines;
}

} // namespace convscope
