#include "engine/gpu/cudnn_api.h"

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/gpu/library_folders.h"

namespace convscope {
namespace {

/// cuDNN aborts the process when it first misses one of its parts, so each is loaded here beforehand.
Library findCudnn() {
    const QString cure = howToAdd("cudnn");
    const std::optional<Library> library = Library::find(platform::nvidiaLibraryName("cudnn", 9));
    if (!library) fail(QObject::tr("cuDNN 9 was not found. %1"), cure);
    const auto require = [&](const QString& stem, int version) {
        const QString file = platform::nvidiaLibraryName(stem, version);
        // A part from another installation would be of another version.
        const bool mustBeBeside = stem.startsWith("cudnn") && !library->folder().isEmpty();
        if (!(mustBeBeside ? Library::open(library->folder() + u'/' + file)
                           : Library::find(file, library->folder())))
            fail<GpuFault>(QObject::tr("cuDNN is incomplete: %1 is missing. %2"), file, cure);
    };
    for (const char* part :
         {"graph", "ops", "cnn", "heuristic", "engines_precompiled", "engines_runtime_compiled"}) {
        require(QString("cudnn_") + part, 9);
    }
    const auto cudaVersion = static_cast<int>(
        library->symbol<decltype(&::cudnnGetCudartVersion)>("cudnnGetCudartVersion")() / 1000);
    require("cublasLt", cudaVersion);
    Library::find(platform::nvidiaLibraryName("nvrtc", cudaVersion)); // gives it more engines, if it is there
    return *library;
}

} // namespace

Cudnn::Cudnn() : library(findCudnn()) {
    check(cudnnCreate(&handle));
}

void Cudnn::check(cudnnStatus_t status) const {
    if (status != CUDNN_STATUS_SUCCESS)
        fail(QObject::tr("cuDNN failed: %1."), QString(cudnnGetErrorString(status)));
}

Cudnn::Owned<cudnnTensorDescriptor_t> Cudnn::tensor(const Shape& nchw, DType type) const {
    auto descriptor = create(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    check(cudnnSetTensor4dDescriptor(descriptor.get(), CUDNN_TENSOR_NCHW, dataType(type), nchw[0], nchw[1],
                                     nchw[2], nchw[3]));
    return descriptor;
}

Cudnn::Owned<cudnnActivationDescriptor_t> Cudnn::activation(cudnnActivationMode_t mode) const {
    auto descriptor = create(cudnnCreateActivationDescriptor, cudnnDestroyActivationDescriptor);
    check(cudnnSetActivationDescriptor(descriptor.get(), mode, CUDNN_PROPAGATE_NAN, 0));
    return descriptor;
}

} // namespace convscope
