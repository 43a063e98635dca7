#include "engine/core/platform.h"

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <QSettings>
#include <algorithm>

#include "engine/core/text.h"

#ifdef _WIN32
#define NOMINMAX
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

#endif

} // namespace convscope::platform
