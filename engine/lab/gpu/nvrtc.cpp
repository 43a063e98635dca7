#include <nvrtc.h>

#include <QDir>

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/gpu/library_folders.h"
#include "engine/lab/gpu/calls.h"
#include "engine/lab/gpu/services.h"

namespace convscope::lab {
namespace {

Library findNvrtc() {
    for (const int version : {CUDA_VERSION / 1000, 13, 12}) {
        const std::optional<Library> library = Library::find(platform::nvidiaLibraryName("nvrtc", version));
        if (!library) continue;
        // It asks for its other half by name alone, which finds nothing in a folder that the system does not
        // search.
        if (const QString folder = library->folder(); !folder.isEmpty()) {
            for (const QFileInfo& part : QDir(folder).entryInfoList({"*nvrtc-builtins*"}))
                Library::open(part.filePath());
        }
        return *library;
    }
    fail(QObject::tr("NVRTC, which compiles your kernel, was not found. %1"), howToAdd("cuda-nvrtc"));
}

struct Nvrtc {
    static const Nvrtc& get() {
        static const Nvrtc nvrtc;
        return nvrtc;
    }

    void check(nvrtcResult result) const {
        if (result != NVRTC_SUCCESS)
            fail(QObject::tr("NVRTC failed: %1."), QString(nvrtcGetErrorString(result)));
    }

    QByteArray fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, size_t*),
                     nvrtcResult (*getBytes)(nvrtcProgram, char*)) const {
        size_t size = 0;
        check(getSize(program, &size));
        QByteArray bytes(static_cast<qsizetype>(size), '\0');
        check(getBytes(program, bytes.data()));
        return bytes;
    }

    /// The newest that it knows and that runs on `capability`, or else its oldest.
    int architectureFor(int capability) const {
        int count = 0;
        check(nvrtcGetNumSupportedArchs(&count));
        std::vector<int> known(count);
        check(nvrtcGetSupportedArchs(known.data()));
        return *std::prev(std::max(std::ranges::upper_bound(known, capability), known.begin() + 1));
    }

    Library library = findNvrtc();
    CONVSCOPE_IMPORT(nvrtcVersion);
    CONVSCOPE_IMPORT(nvrtcGetErrorString);
    CONVSCOPE_IMPORT(nvrtcGetNumSupportedArchs);
    CONVSCOPE_IMPORT(nvrtcGetSupportedArchs);
    CONVSCOPE_IMPORT(nvrtcCreateProgram);
    CONVSCOPE_IMPORT(nvrtcDestroyProgram);
    CONVSCOPE_IMPORT(nvrtcCompileProgram);
    CONVSCOPE_IMPORT(nvrtcGetProgramLogSize);
    CONVSCOPE_IMPORT(nvrtcGetProgramLog);
    CONVSCOPE_IMPORT(nvrtcGetCUBINSize);
    CONVSCOPE_IMPORT(nvrtcGetCUBIN);
    CONVSCOPE_IMPORT(nvrtcGetPTXSize);
    CONVSCOPE_IMPORT(nvrtcGetPTX);
};

} // namespace

QString nvrtcVersion() {
    int major = 0;
    int minor = 0;
    Nvrtc::get().check(Nvrtc::get().nvrtcVersion(&major, &minor));
    return fill("%1.%2", major, minor);
}

Compilation compileCuda(const QString& source, const std::map<QString, QString>& headers, Device* gpu) {
    const Nvrtc& nvrtc = Nvrtc::get();
    QByteArrayList held;
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& [name, text] : headers) {
        names.push_back(held.emplaceBack(name.toUtf8()).constData());
        texts.push_back(held.emplaceBack(text.toUtf8()).constData());
    }
    nvrtcProgram program = nullptr;
    nvrtc.check(nvrtc.nvrtcCreateProgram(&program, source.toUtf8().constData(), "launch.cu",
                                         static_cast<int>(names.size()), texts.data(), names.data()));
    const auto release = qScopeGuard([&] { nvrtc.nvrtcDestroyProgram(&program); });

    const int capability = gpu == nullptr
                               ? 0
                               : 10 * attributeOf(*gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                     attributeOf(*gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    // Machine code where it can, since a driver refuses PTX from an NVRTC that is newer than itself.
    const int architecture = nvrtc.architectureFor(capability);
    const bool native = architecture >= capability;
    const QByteArray target = fill(native ? "-arch=sm_%1" : "-arch=compute_%1", architecture).toUtf8();
    const char* const options[] = {target.constData(), "-std=c++17", "-default-device"};
    const nvrtcResult result =
        nvrtc.nvrtcCompileProgram(program, static_cast<int>(std::size(options)), options);
    Compilation compilation{QString::fromUtf8(
        nvrtc.fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog).constData())};
    if (result != NVRTC_SUCCESS && compilation.log.isEmpty()) nvrtc.check(result);
    if (result != NVRTC_SUCCESS) return compilation;
    compilation.image = native ? nvrtc.fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN)
                               : nvrtc.fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX);
    return compilation;
}

} // namespace convscope::lab
