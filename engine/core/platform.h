#pragma once

#include <QString>
#include <cstdint>

/// Everything that differs between Linux and Windows.
namespace convscope::platform {

QString processorName();

/// Memory that this process can still take without swapping or passing a limit set on it.
int64_t availableMemory();

/// Asks for large pages, which make a big block's first use several times faster.
void preferLargePages(void* block, int64_t bytes);

/// Loads a shared library for good, never from the working directory. Null if that fails.
void* openLibrary(const QString& nameOrPath);
void* findSymbol(void* library, const char* name);

/// The file name of an NVIDIA library: ("cublas", 13) is libcublas.so.13 or cublas64_13.dll.
QString nvidiaLibraryName(const QString& stem, int version);
QString nvidiaDriverName();

} // namespace convscope::platform
