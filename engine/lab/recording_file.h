#pragma once

#include "engine/lab/records.h"

// Timings on disk. docs/lab.md describes both formats.

namespace convscope::lab {

QByteArray toJson(const Recording& recording);
/// One row for each rung at each size, and for each ceiling. Every row names the machine and the method.
QByteArray toCsv(const Recording& recording);

/// Throws unless the path ends in .json or .csv.
void checkRecordingPath(const QString& path);
/// In the format that the extension picks. The file is replaced whole or not at all.
void saveRecording(const QString& path, const Recording& recording);

/// By its content, so that other JSON files are left to other readers.
bool isRecordingFile(const QString& path);
/// Reads the JSON format.
Recording openRecording(const QString& path);

/// The set from a real GPU that comes with ConvScope.
inline constexpr const char* shippedRecording = ":/source/resources/timings/recorded.json";

} // namespace convscope::lab
