#pragma once

#include <library_types.h>

#include "engine/gpu/gpu.h"

namespace convscope {

/// These throw why the library cannot be used, and what to install.
void loadCublas(Gpu& gpu);
void loadCudnn(Gpu& gpu);

std::vector<Kernel> cublasKernels();
std::vector<Kernel> cudnnKernels();
/// Convolution by each of cuDNN's algorithms, named as cuDNN names them, and then by a fresh search for the
/// fastest, which has no name. Preparing one throws if cuDNN refuses the problem.
std::vector<Kernel> cudnnChoices();

/// These throw as the loaders do.
QString cublasVersion(Gpu& gpu);
QString cudnnVersion(Gpu& gpu);

/// "13.0.2", from a library's function that gives each of the three numbers.
template <class GetProperty>
QString versionFrom(GetProperty get) {
    QStringList numbers;
    for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
        int number = 0;
        get(part, &number);
        numbers << QString::number(number);
    }
    return numbers.join(u'.');
}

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
