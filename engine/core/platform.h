#pragma once

#include <QStringList>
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

QString homeFolder();
/// Where NVIDIA's installers and Python's put things, with * for versions. No other user can write to these.
QStringList installationPatterns();
/// Where libraries lie inside one installation, those for `cudaVersion` first.
QStringList libraryPatterns(int cudaVersion);

/// Makes the standard streams carry UTF-8 with plain line feeds, and a console show it.
void useUtf8Streams();
/// Returns once the standard input has been closed.
void waitForEndOfInput();

} // namespace convscope::platform
