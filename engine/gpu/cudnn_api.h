#pragma once

#include <cudnn.h>

#include <memory>

#include "engine/core/shape.h"
#include "engine/gpu/library.h"
#include "kernels/dtype.h"

namespace convscope {

/// cuDNN 9, loaded at run time, with a handle for the calling thread's GPU.
struct Cudnn {
    template <class Pointer>
    using Owned = std::shared_ptr<std::remove_pointer_t<Pointer>>;

    /// Throws why it cannot be used, and what to install.
    Cudnn();

    void check(cudnnStatus_t status) const;
    static cudnnDataType_t dataType(DType type) {
        return type == DType::F32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
    }
    Owned<cudnnTensorDescriptor_t> tensor(const Shape& nchw, DType type) const;
    Owned<cudnnActivationDescriptor_t> activation(cudnnActivationMode_t mode) const;

    template <class Pointer>
    Owned<Pointer> create(cudnnStatus_t (*make)(Pointer*), cudnnStatus_t (*destroy)(Pointer)) const {
        Pointer descriptor = nullptr;
        check(make(&descriptor));
        return {descriptor, destroy};
    }

    Library library;
    CONVSCOPE_IMPORT(cudnnCreate);
    CONVSCOPE_IMPORT(cudnnGetErrorString);
    CONVSCOPE_IMPORT(cudnnCreateTensorDescriptor);
    CONVSCOPE_IMPORT(cudnnDestroyTensorDescriptor);
    CONVSCOPE_IMPORT(cudnnSetTensor4dDescriptor);
    CONVSCOPE_IMPORT(cudnnCreateFilterDescriptor);
    CONVSCOPE_IMPORT(cudnnDestroyFilterDescriptor);
    CONVSCOPE_IMPORT(cudnnSetFilter4dDescriptor);
    CONVSCOPE_IMPORT(cudnnCreateConvolutionDescriptor);
    CONVSCOPE_IMPORT(cudnnDestroyConvolutionDescriptor);
    CONVSCOPE_IMPORT(cudnnSetConvolution2dDescriptor);
    CONVSCOPE_IMPORT(cudnnSetConvolutionGroupCount);
    CONVSCOPE_IMPORT(cudnnSetConvolutionMathType);
    CONVSCOPE_IMPORT(cudnnGetConvolutionForwardWorkspaceSize);
    CONVSCOPE_IMPORT(cudnnConvolutionForward);
    CONVSCOPE_IMPORT(cudnnConvolutionBiasActivationForward);
    CONVSCOPE_IMPORT(cudnnAddTensor);
    CONVSCOPE_IMPORT(cudnnCreateActivationDescriptor);
    CONVSCOPE_IMPORT(cudnnDestroyActivationDescriptor);
    CONVSCOPE_IMPORT(cudnnSetActivationDescriptor);
    CONVSCOPE_IMPORT(cudnnActivationForward);
    CONVSCOPE_IMPORT(cudnnCreatePoolingDescriptor);
    CONVSCOPE_IMPORT(cudnnDestroyPoolingDescriptor);
    CONVSCOPE_IMPORT(cudnnSetPooling2dDescriptor);
    CONVSCOPE_IMPORT(cudnnPoolingForward);
    CONVSCOPE_IMPORT(cudnnBackendCreateDescriptor);
    CONVSCOPE_IMPORT(cudnnBackendDestroyDescriptor);
    CONVSCOPE_IMPORT(cudnnBackendSetAttribute);
    CONVSCOPE_IMPORT(cudnnBackendGetAttribute);
    CONVSCOPE_IMPORT(cudnnBackendFinalize);
    CONVSCOPE_IMPORT(cudnnBackendExecute);
    cudnnHandle_t handle = nullptr;
};

} // namespace convscope
