#include "engine/lab/rungs.h"

#include <QDir>

#include "engine/core/error.h"
#include "engine/lab/gpu/services.h"
#include "kernels/cuda/tiled.h"

namespace convscope::lab {
namespace {

const QString sourceRoot = ":/source/";

/// In the order of cuDNN's own list.
const std::vector<std::pair<QString, QString>>& algorithmIdeas() {
    static const std::vector<std::pair<QString, QString>> ideas{
        {"IMPLICIT_GEMM", QObject::tr("A matmul over an im2col matrix that is never built")},
        {"IMPLICIT_PRECOMP_GEMM", QObject::tr("The same, with that matrix's indices worked out beforehand")},
        {"GEMM", QObject::tr("Builds the whole im2col matrix in a workspace")},
        {"DIRECT", QObject::tr("The sliding window as it stands")},
        {"FFT", QObject::tr("Multiplies spectra, so the filter's size hardly matters")},
        {"FFT_TILING", QObject::tr("FFTs of small tiles, which need less workspace")},
        {"WINOGRAD", QObject::tr("Trades multiplications for additions, in one kernel")},
        {"WINOGRAD_NONFUSED", QObject::tr("Winograd's transforms and products as separate kernels")}};
    return ideas;
}

QString algorithmOf(const QString& rung) {
    return rung.section(u':', 1);
}

/// Files are named after their kernels, but for the few whose code is shared.
QStringList tunedFiles(const Timing& timing, Kind kind) {
    const QString folder = timing.onGpu ? "kernels/cuda/" : "kernels/cpu/";
    if (timing.kernel.startsWith("separable")) return {"engine/backends/separable_conv.cpp"};
    QString stem = QString(timing.kernel).replace(u'-', u'_');
    // Until it has run, its usual kernel stands for it.
    if (stem.isEmpty()) stem = kind == Kind::Conv ? "direct_conv" : kind == Kind::Matmul ? "matmul" : "unary";
    if (stem == "unary") stem = timing.onGpu ? "passes" : "elementwise";
    if (stem == "matmul" || stem == "implicit_conv" || stem == "packed_conv")
        stem = timing.onGpu ? "product" : "matmul";
    QStringList paths;
    const QDir files(sourceRoot + folder);
    for (const QString& pattern :
         {stem + ".cu", stem + ".cpp", stem + "_*", QString(timing.onGpu ? "*.cuh" : "*.inc")}) {
        for (const QString& name : files.entryList({pattern})) paths << folder + name;
    }
    paths.removeDuplicates();
    return paths;
}

} // namespace

QStringList rungsFor(Kind kind, bool eachAlgorithm) {
    if (kind == Kind::Activation) return {"cpu-naive", "cpu", "cuda-naive", ownRung, "cuda", "cudnn"};
    QStringList rungs{"cpu-naive", "cpu", "cuda-naive", "cuda-tiled", ownRung, "cuda", "cublas"};
    if (kind == Kind::Matmul) return rungs;
    rungs << "cudnn";
    for (const auto& algorithm : algorithmIdeas()) {
        if (eachAlgorithm) rungs << "cudnn:" + algorithm.first;
    }
    return rungs;
}

QString backendOf(const QString& rung) {
    return rung == ownRung ? "cuda" : rung.section(u':', 0, 0);
}

QString ideaOf(const QString& rung, Kind kind) {
    const auto byKind = [kind](const QString& conv, const QString& matmul, const QString& activation = {}) {
        return kind == Kind::Conv ? conv : kind == Kind::Matmul ? matmul : activation;
    };
    if (rung == "cpu-naive") return QObject::tr("The textbook loops, on one thread");
    if (rung == "cpu") {
        return kind == Kind::Activation
                   ? QObject::tr("Adds SIMD and all the cores")
                   : QObject::tr("Adds SIMD, all the cores, and blocks that stay in the cache");
    }
    if (rung == "cuda-naive") return QObject::tr("The textbook loops, with a GPU thread for each output");
    if (rung == "cuda-tiled") {
        return byKind(QObject::tr("A block loads its tile and halo into shared memory once"),
                      QObject::tr("A block loads tiles of both matrices into shared memory"));
    }
    if (rung == ownRung) return QObject::tr("Your own kernel, compiled for these sizes");
    if (rung == "cuda") {
        return kind == Kind::Activation
                   ? QObject::tr("Each thread moves 16 bytes at a time")
                   : QObject::tr("Each thread keeps many sums in registers, and so loads less");
    }
    if (rung == "cublas") {
        return byKind(QObject::tr("Unrolls the windows into a matrix (im2col) for NVIDIA's matmul"),
                      QObject::tr("NVIDIA's matmul, tuned for each GPU and shape"));
    }
    if (rung == "cudnn") {
        return byKind(
            QObject::tr("NVIDIA's library: tries its algorithms and engines, and keeps the fastest"), {},
            QObject::tr("NVIDIA's library"));
    }
    for (const auto& [algorithm, idea] : algorithmIdeas()) {
        if (algorithm == algorithmOf(rung)) return idea;
    }
    return {};
}

Kernel kernelOf(const QString& rung, const Problem& problem, int tile, int gpu) {
    const Backend backend = openBackend(backendOf(rung), gpu);
    std::optional<Kernel> kernel;
    if (backend.name == "cudnn" && std::holds_alternative<ConvProblem>(problem)) {
        kernel = cudnnKernel(algorithmOf(rung));
    } else if (backend.name == "cuda-tiled") {
        for (const Kernel* row : backend.kernels) {
            if (row->name.endsWith(fill("-%1", tile)) && row->backend == rung && row->covers(problem))
                return *row;
        }
        fail(QObject::tr("A tile of %1×%1 with its halo does not fit in shared memory."), tile);
    } else {
        kernel = backend.choose(problem);
    }
    if (!kernel || kernel->backend != backend.name || !kernel->covers(problem))
        fail(QObject::tr("%1 has no kernel for this work."), backend.name);
    return *kernel;
}

double requestedBytes(const QString& rung, const Workload& work, int tile) {
    const auto outputs = static_cast<double>(elementCount(work.shape));
    const auto terms = static_cast<double>(termCount(work.problem));
    const auto valueBytes = static_cast<double>(sizeOf(work.type));
    const auto* conv = std::get_if<ConvProblem>(&work.problem);
    if (work.kind() == Kind::Activation) return work.leastBytes();
    if (rung.endsWith("-naive")) return (2 * terms + 1) * outputs * valueBytes;
    if (rung == "cuda-tiled" && conv == nullptr) return (2 * terms / tile + 1) * outputs * valueBytes;
    if (rung == "cuda-tiled") {
        const auto patch =
            static_cast<double>(cuda::patchSize(conv->y, tile) * cuda::patchSize(conv->x, tile));
        return ((patch * conv->groupChannels() + terms) / (tile * tile) + 1) * outputs * valueBytes;
    }
    // The im2col matrix is written and read back.
    if (conv != nullptr && (rung == "cublas" || rung == "cudnn:GEMM"))
        return work.leastBytes() + 2 * terms * outputs / conv->groupFilters() * valueBytes;
    return work.leastBytes();
}

QString SourceFile::text() const {
    QFile file(sourceRoot + path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

std::vector<SourceFile> sourcesOf(const Timing& timing, Kind kind) {
    const QString problem = kind == Kind::Conv ? "Conv" : kind == Kind::Matmul ? "Matmul" : "Unary";
    const SourceFile loops{"kernels/reference/reference.h", "outputAt(const " + problem};
    const QString backend = backendOf(timing.rung);
    if (timing.rung == ownRung) return {};
    if (backend == "cpu-naive") return {loops, {"kernels/reference/naive.h", "Launch naive"}};
    if (backend == "cuda-naive") return {{"kernels/cuda/naive.cu", "void naive"}, loops};
    if (backend == "cuda-tiled")
        return {{"kernels/cuda/tiled.cu", kind == Kind::Conv ? "void convTile" : "void tiledMatmul"}};
    if (backend == "cublas") return {{"engine/gpu/cublas.cpp", "Launch cublas" + problem}};
    if (backend == "cudnn")
        return {{"engine/gpu/cudnn.cpp", kind == Kind::Conv ? "void start(" : "Launch cudnnUnary"}};
    std::vector<SourceFile> files;
    for (const QString& path : tunedFiles(timing, kind))
        files.push_back({path, kind == Kind::Activation ? " unary(" : ""});
    return files;
}

} // namespace convscope::lab
