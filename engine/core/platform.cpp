#include "engine/core/platform.h"

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QSettings>
#include <QThread>
#include <algorithm>
#include <cstdio>

#include "engine/core/text.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace convscope::platform {

#ifdef _WIN32

QString processorName() {
    const QSettings processor(R"(HKEY_LOCAL_MACHINE\HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                              QSettings::NativeFormat);
    return processor.value("ProcessorNameString", "CPU").toString().simplified();
}

int64_t availableMemory() {
    MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&status);
    return static_cast<int64_t>(status.ullAvailPhys);
}

void preferLargePages(void* /*block*/, int64_t /*bytes*/) {} // needs a privilege that users lack

void* openLibrary(const QString& nameOrPath) {
    const DWORD beside = QDir::isAbsolutePath(nameOrPath) ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, nullptr); // a damaged library would otherwise open a dialog
    return LoadLibraryExW(QDir::toNativeSeparators(nameOrPath).toStdWString().c_str(), nullptr,
                          LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside);
}

void* findSymbol(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

QString nvidiaLibraryName(const QString& stem, int version) {
    if (stem == "nvidia-ml") return "nvml.dll";
    return stem + "64_" + toText(version) + (stem == "nvrtc" ? "0_0.dll" : ".dll");
}

QString nvidiaDriverName() {
    return "nvcuda.dll";
}

QString homeFolder() {
    return qEnvironmentVariable("USERPROFILE");
}

QStringList installationPatterns() {
    const std::pair<const char*, const char*> places[] = {
        {"ProgramFiles", "/NVIDIA/CUDNN/v9*"},
        {"ProgramFiles", "/NVIDIA GPU Computing Toolkit/CUDA/v*"},
        {"APPDATA", "/Python/Python3*"},
        {"LOCALAPPDATA", "/Programs/Python/Python3*"},
        {"LOCALAPPDATA", "/Packages/PythonSoftwareFoundation.*/LocalCache/local-packages/Python3*"},
        {"ProgramFiles", "/Python3*"}};
    QStringList patterns;
    for (const auto& [variable, below] : places) {
        if (!qEnvironmentVariableIsEmpty(variable)) patterns << qEnvironmentVariable(variable) + below;
    }
    // NVIDIA tells users to put cuDNN on the path, which `openLibrary` does not search.
    return patterns + qEnvironmentVariable("PATH").split(u';');
}

QStringList libraryPatterns(int cudaVersion) {
    const QString matching = fill("bin/%1.*", cudaVersion);
    QStringList patterns{".",     matching,    matching + "/x64", "bin",
                         "bin/*", "bin/*/x64", "Library/bin",     "Library/bin/x64"};
    for (const QString packages : {"", "Lib/site-packages/", "site-packages/"})
        patterns << packages + "nvidia/*/bin" << packages + "nvidia/*/bin/x86_64" << packages + "torch/lib";
    return patterns;
}

void useUtf8Streams() {
    for (FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
    // The console outlives us, so it gets its code page back.
    static const auto restore = qScopeGuard([before = GetConsoleOutputCP()] { SetConsoleOutputCP(before); });
    SetConsoleOutputCP(CP_UTF8);
}

void waitForEndOfInput() {
    // A pending read would block every DLL that looks at the standard input as it loads.
    while (PeekNamedPipe(GetStdHandle(STD_INPUT_HANDLE), nullptr, 0, nullptr, nullptr, nullptr) != 0)
        QThread::msleep(100);
}

#else

namespace {

/// The first capture of `pattern` in a file of the kernel's, or nothing.
QString field(const QString& path, const QString& pattern) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) return {};
    return QRegularExpression(pattern).match(QString::fromUtf8(file.readAll())).captured(1);
}

} // namespace

QString processorName() {
    const QString name = field("/proc/cpuinfo", R"(model name\s*: (.*))").simplified();
    return name.isEmpty() ? "CPU" : name;
}

int64_t availableMemory() {
    int64_t available = field("/proc/meminfo", R"(MemAvailable:\s*(\d+))").toLongLong() * 1024;

    const QString group = "/sys/fs/cgroup" + field("/proc/self/cgroup", "0::(.*)");
    if (const int64_t limit = field(group + "/memory.max", R"((\d+))").toLongLong(); limit > 0) {
        available =
            std::min<int64_t>(available, limit - field(group + "/memory.stat", R"(anon (\d+))").toLongLong());
    }
    if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
        const int64_t used = field("/proc/self/status", R"(VmSize:\s*(\d+))").toLongLong() * 1024;
        available = std::min(available, static_cast<int64_t>(space.rlim_cur) - used);
    }
    return std::max<int64_t>(available, 0);
}

void preferLargePages(void* block, int64_t bytes) {
    constexpr int64_t page = 4096;
    const int64_t skip = (page - static_cast<int64_t>(reinterpret_cast<uintptr_t>(block) % page)) % page;
    if (bytes >= int64_t{4} << 20)
        madvise(static_cast<std::byte*>(block) + skip, bytes - skip, MADV_HUGEPAGE);
}

void* openLibrary(const QString& nameOrPath) {
    return dlopen(QFile::encodeName(nameOrPath).constData(), RTLD_NOW | RTLD_LOCAL);
}

void* findSymbol(void* library, const char* name) {
    return dlsym(library, name);
}

QString nvidiaLibraryName(const QString& stem, int version) {
    return fill("lib%1.so.%2", stem, version);
}

QString nvidiaDriverName() {
    return "libcuda.so.1";
}

QString homeFolder() {
    return QDir::homePath();
}

QStringList installationPatterns() {
    return {"/usr/local/cuda",
            "/usr/local/cuda-*",
            "/opt/cuda",
            homeFolder() + "/.local",
            homeFolder() + "/.pyenv/versions/*",
            "/usr/local",
            "/opt/conda"};
}

QStringList libraryPatterns(int /*cudaVersion*/) {
    return {".", "lib64", "lib", "nvidia/*/lib", "lib*/python3*/*-packages/nvidia/*/lib"};
}

void useUtf8Streams() {}

void waitForEndOfInput() {
    while (std::getchar() != EOF) {
    }
}

#endif

} // namespace convscope::platform
