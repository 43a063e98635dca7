#pragma once

#include <QDateTime>

#include "engine/lab/workload.h"
#include "engine/run/measure.h"

// What the lab has measured. All of it is plain data, so it reads the same here and from another PC's file.

namespace convscope::lab {

/// The host's memory in a transfer: ordinary, or page-locked so that the GPU can reach it by itself.
enum class HostMemory { Pageable, Pinned };

struct Transfers {
    Samples upload;
    Samples download;

    double seconds() const { return upload.median + download.median; }
};

/// One rung on one workload.
struct Timing {
    /// A back end, "cudnn:ALGORITHM" or "yours".
    QString rung;
    bool onGpu = false;
    /// Why it was not run, or did not finish.
    QString note;
    Verdict verdict;
    Samples compute;
    double firstRunSeconds = 0;
    QString method;
    /// The row of the kernel table that ran.
    QString kernel;
    /// As `precisionLabel` gives it.
    QString precision;
    /// What its threads ask of memory, caches aside, where that is simple to count. Otherwise the least.
    double requestedBytes = 0;

    bool isTimed() const { return compute.count > 0; }
    QString title() const { return labelled(rung, precision); }
};

/// Several rungs on one workload.
struct Ladder {
    QString work;
    /// In a sweep, the size that is varied.
    int value = 0;
    double flops = 0;
    double leastBytes = 0;
    /// By HostMemory. Every GPU rung moves the same bytes, so these are timed once.
    std::array<Transfers, 2> transfers;
    std::vector<Timing> timings;

    /// Null unless that rung was timed.
    const Timing* timed(const QString& rung) const;
    Transfers transfersOf(const Timing& timing, HostMemory memory) const;
    /// With transfers if `memory` is given.
    double secondsOf(const Timing& timing, std::optional<HostMemory> memory) const;
    /// The CPU's or the GPU's, of ConvScope's own rungs and the vendor's. Null if there is none.
    const Timing* fastest(bool onGpu) const;
    /// cuDNN's best, or cuBLAS where that was not timed. Null if neither was.
    const Timing* vendor() const;
};

constexpr int mostSweepValues = 64;
constexpr int mostStudies = 200;

/// A ladder, or a sweep with a ladder for each size.
struct Study {
    QString work;
    Kind kind = Kind::Conv;
    QString precision;
    std::optional<SweepAxis> axis;
    QDateTime began;
    int tile = 0;
    /// How long each rung was repeated for, and the longest single run that was allowed.
    double seconds = 0;
    double limit = 0;
    /// Not if it is still running, or was stopped.
    bool complete = false;
    std::vector<Ladder> ladders;

    QString title() const;
    /// In order of first appearance.
    QStringList rungs() const;
};

/// Where the fastest GPU rung overtakes the fastest CPU rung for good.
struct BreakEven {
    enum class Outcome { Unknown, Always, Never, From };

    Outcome outcome = Outcome::Unknown;
    /// Interpolated between two sizes, on log axes.
    double value = 0;

    /// With transfers if `memory` is given.
    static BreakEven of(const Study& sweep, std::optional<HostMemory> memory);
    QString text() const;
};

/// The most that one device was seen to do.
struct Ceiling {
    bool onGpu = false;
    DType type = DType::F32;
    double flopsPerSecond = 0;
    double bytesPerSecond = 0;

    double at(double flopsPerByte) const { return std::min(flopsPerSecond, flopsPerByte * bytesPerSecond); }
};

/// The hardware and the versions of the software, by the keys of `machineKeys`. One that is absent is empty.
struct Machine {
    std::map<QString, QString> facts;

    /// Starts the GPU and loads its libraries, if there is one.
    static Machine here(int gpu);
    QString fact(const QString& key) const { return facts.contains(key) ? facts.at(key) : QString(); }
    /// "NVIDIA H100 and AMD EPYC".
    QString hardware() const;
    /// With the versions.
    QString text() const;
};
const QStringList& machineKeys();

/// All from one machine.
struct Recording {
    Machine machine;
    std::vector<Study> studies;
    std::vector<Ceiling> ceilings;

    /// In place of an earlier study of the same thing. The latest is last.
    void put(const Study& study);
    const Ceiling* ceiling(bool onGpu, DType type) const;
};

/// How times, operations and bytes are arrived at, for every export.
QString methodText();

} // namespace convscope::lab
