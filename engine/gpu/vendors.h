#pragma once

#include "engine/gpu/gpu.h"

namespace convscope {

/// These throw why the library cannot be used, and what to install.
void loadCublas(Gpu& gpu);
void loadCudnn(Gpu& gpu);

std::vector<Kernel> cublasKernels();
std::vector<Kernel> cudnnKernels();

/// One `State` for each GPU, made on first use and kept.
template <class State>
State& stateFor(Gpu& gpu) {
    static std::mutex mutex;
    static auto* const states = new std::map<Gpu*, State>;
    const std::scoped_lock lock(mutex);
    gpu.enter();
    return states->try_emplace(&gpu).first->second;
}

/// A number as the libraries take it: by address, in the data's type.
class Factor {
public:
    Factor(double value, DType type) : narrow_(static_cast<float>(value)), wide_(value), type_(type) {}
    operator const void*() const {
        return type_ == DType::F32 ? static_cast<const void*>(&narrow_) : &wide_;
    } // NOLINT(*-explicit-*)

private:
    float narrow_;
    double wide_;
    DType type_;
};

} // namespace convscope
