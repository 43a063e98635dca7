#pragma once

#include "engine/lab/records.h"

// A rung is one way to do a workload, by name: a back end, "cudnn:ALGORITHM", or the user's own kernel.

namespace convscope::lab {

inline constexpr const char* ownRung = "yours";

/// From the plainest to the vendor's, whether this PC can run them or not.
QStringList rungsFor(Kind kind, bool eachAlgorithm);
QString backendOf(const QString& rung);

/// One line on what it does differently from the rung below.
QString ideaOf(const QString& rung, Kind kind);

/// The kernel that a rung runs. Throws why it has none for the problem, or why its back end is unavailable.
Kernel kernelOf(const QString& rung, const Problem& problem, int tile, int gpu);

/// See Timing::requestedBytes.
double requestedBytes(const QString& rung, const Workload& work, int tile);

/// A file of ConvScope's own source, as it was built in.
struct SourceFile {
    QString path;
    /// Text on the line to show first.
    QString landmark;

    QString text() const;
    bool operator==(const SourceFile&) const = default;
};
/// The code that ran, the heart of it first.
std::vector<SourceFile> sourcesOf(const Timing& timing, Kind kind);

} // namespace convscope::lab
