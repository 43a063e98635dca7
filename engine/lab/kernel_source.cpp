#include "engine/lab/kernel_source.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QTextStream>

#include "engine/core/error.h"
#include "engine/io/files.h"
#include "engine/lab/rungs.h"

namespace convscope::lab {
namespace {

constexpr const char* shapeSymbol = "convscopeGridAndBlock";

// NVRTC has no standard library. These stand in for the little of it that our headers and a course's code
// use.
constexpr const char* integerHeader = R"(#pragma once
using int8_t = signed char; using int16_t = short; using int32_t = int; using int64_t = long long;
using uint8_t = unsigned char; using uint16_t = unsigned short; using uint32_t = unsigned;
using uint64_t = unsigned long long;
)";
constexpr const char* mathHeader = R"(#pragma once
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
namespace std {
using ::ceil; using ::cos; using ::erf; using ::erfc; using ::exp; using ::expm1; using ::fabs; using ::floor;
using ::fmax; using ::fmin; using ::fmod; using ::hypot; using ::log; using ::log1p; using ::pow; using ::rint;
using ::sin; using ::sqrt; using ::tan; using ::tanh;
}
)";

/// A wrong signature or launch would otherwise be a crash, or a bare "invalid argument" from the driver.
constexpr const char* mainFile = R"cuda(#include "given.h"
#include "yours.cu"
template <class A, class B> constexpr bool convscopeSame = false;
template <class A> constexpr bool convscopeSame<A, A> = true;
static_assert(convscopeSame<decltype(&%1), void (*)(%2)>, "the kernel must be void %1(%2)");
constexpr dim3 convscopeGrid = grid;
constexpr dim3 convscopeBlock = block;
static_assert(1ULL * convscopeBlock.x * convscopeBlock.y * convscopeBlock.z - 1 < 1024 && convscopeBlock.z <= 64,
              "a block has 1 to 1024 threads, and at most 64 along z");
static_assert(convscopeGrid.x - 1 < 2147483647 && convscopeGrid.y - 1 < 65535 && convscopeGrid.z - 1 < 65535,
              "a grid has at least 1 block along each axis, and at most 65535 along y and z");
__device__ unsigned %3[] = {convscopeGrid.x, convscopeGrid.y, convscopeGrid.z,
                            convscopeBlock.x, convscopeBlock.y, convscopeBlock.z};
)cuda";

QString constants(std::initializer_list<std::pair<const char*, int64_t>> values) {
    QStringList parts;
    for (const auto& [name, value] : values) parts << fill("%1 = %2", QString(name), value);
    return "constexpr int " + parts.join(", ") + ";\n";
}

QString literal(double number) {
    if (std::isnan(number)) return "NAN";
    return std::isinf(number) ? (number < 0 ? "-INFINITY" : "INFINITY") : QString::number(number, 'e', 16);
}

QString epilogueText(const Workload& work, const Epilogue& epilogue, const QString& row,
                     const QString& column) {
    const QString value =
        work.inputShapes.size() > 2
            ? fill("bias[%1 * %2 + %3 * %4]", row, epilogue.biasRowStride, column, epilogue.biasColumnStride)
            : "0";
    return fill(
        "\n// What follows the sum. Without a bias, its pointer is null.\nconstexpr real SCALE = %1;\n"
        "__device__ real biasAt(const real* bias, size_t %2, size_t %3) { return %4; }\n",
        exactText(epilogue.scale), row, column, value);
}

QString convText(const ConvProblem& conv) {
    return constants({{"BATCH", conv.batch},
                      {"CHANNELS", conv.channels},
                      {"HEIGHT", conv.y.input},
                      {"WIDTH", conv.x.input}}) +
           constants({{"FILTERS", conv.filters}, {"FILTER_H", conv.y.taps}, {"FILTER_W", conv.x.taps}}) +
           constants({{"GROUPS", conv.groups}, {"GROUP_CHANNELS", conv.groupChannels()}}) +
           constants({{"OUT_H", conv.y.output}, {"OUT_W", conv.x.output}}) +
           constants({{"STRIDE_Y", conv.y.stride}, {"STRIDE_X", conv.x.stride}}) +
           constants({{"DILATION_Y", conv.y.dilation}, {"DILATION_X", conv.x.dilation}}) +
           constants({{"PAD_TOP", conv.y.padBefore}, {"PAD_LEFT", conv.x.padBefore}}) +
           fill(
               "\n// The row or column that a position in or beyond the image reads, or -1 for a zero.\n"
               "constexpr auto BORDER = convscope::Border(%1);\n"
               "__device__ int sourceRow(int y) { return convscope::borderIndex(y, HEIGHT, BORDER); }\n"
               "__device__ int sourceColumn(int x) { return convscope::borderIndex(x, WIDTH, BORDER); }\n",
               static_cast<int>(conv.border));
}

QString matmulText(const MatmulProblem& matmul) {
    const Broadcast& batch = matmul.batch;
    const auto matrixOf = [&](const QString& name, const int64_t* strides) {
        QStringList terms;
        int64_t inner = 1;
        for (int axis = batch.rank - 1; axis >= 0; inner *= batch.sizes[axis--])
            terms << fill("z / %1 % %2 * %3", inner, batch.sizes[axis], strides[axis]);
        return fill("__device__ size_t matrixOf%1(size_t z) { return %2; }\n", name, terms.join(" + "));
    };
    return constants(
               {{"BATCH", batch.count()}, {"M", matmul.rows}, {"K", matmul.depth}, {"N", matmul.columns}}) +
           "\n// Which matrices the product number z of the batch takes.\n" +
           matrixOf("A", batch.leftStrides) + matrixOf("B", batch.rightStrides);
}

QString unaryText(const UnaryProblem& unary, const QString& name) {
    return fill(
        "constexpr size_t COUNT = %1;\n\n// %2\n__device__ real formula(real x) {\n"
        "    return convscope::scalar::activate({convscope::Function(%3), %4, %5}, x);\n}\n",
        unary.count, name, static_cast<int>(unary.activation.function), literal(unary.activation.first),
        literal(unary.activation.second));
}

int inputCount(Kind kind) {
    return kind == Kind::Activation ? 1 : 3;
}

} // namespace

QString starterCode(Kind kind) {
    return SourceFile{"engine/lab/starters/" + nameOf(kind) + ".cu"}.text();
}

QString readKernelFile(const QString& path) {
    QString code;
    io::namingFailures(QFileInfo(path).fileName(), [&] {
        const std::unique_ptr<QIODevice> file = io::openFile(path);
        io::checkByteLimit(QObject::tr("The kernel"), file->size(), longestKernel);
        code = QTextStream(file.get()).readAll().replace(QRegularExpression("\r\n?"), "\n");
        if (code.contains(QChar::Null)) fail(QObject::tr("It is not CUDA source. Save it as UTF-8 text."));
    });
    return code;
}

QString givenHeader(const Workload& work, int tile) {
    QString text = fill(
        "// Written for %1, and included before your code.\n#include \"kernels/scalar_math.h\"\n\n"
        "using real = %2;\nconstexpr int TILE = %3; // the lab's tile size\n"
        "constexpr unsigned ceilDiv(size_t a, size_t b) { return (a + b - 1) / b; }\n\n",
        work.describe(), QString(work.type == DType::F32 ? "float" : "double"), tile);
    if (const auto* conv = std::get_if<ConvProblem>(&work.problem))
        return text + convText(*conv) + epilogueText(work, conv->epilogue, "filter", "position");
    if (const auto* matmul = std::get_if<MatmulProblem>(&work.problem))
        return text + matmulText(*matmul) + epilogueText(work, matmul->epilogue, "row", "column");
    return text + unaryText(std::get<UnaryProblem>(work.problem), work.name);
}

Compilation compileKernel(const QString& code, const Workload& work, int tile, Device* gpu) {
    std::map<QString, QString> headers{{"given.h", "#pragma once\n" + givenHeader(work, tile)},
                                       {"yours.cu", code + u'\n'},
                                       {"cstdint", integerHeader},
                                       {"cmath", mathHeader}};
    for (const char* path : {"kernels/problem.h", "kernels/scalar_math.h", "kernels/formulas.inc"})
        headers[path] = SourceFile{path}.text();
    // Code from a textbook starts with these, and NVRTC has what they declare built in.
    for (const char* name : {"cuda.h", "cuda_runtime.h", "device_launch_parameters.h", "stdio.h", "cstdio",
                             "math.h", "stdint.h", "assert.h", "cassert"})
        headers[name] = "";
    const QString parameters = QString("const real*, ").repeated(inputCount(work.kind())) + "real*";
    return compileCuda(fill(mainFile, nameOf(work.kind()), parameters, QString(shapeSymbol)), headers, gpu);
}

Launch loadKernel(Device& gpu, const Compilation& compilation, Kind kind) {
    return loadKernel(gpu, compilation.image, nameOf(kind), shapeSymbol, inputCount(kind));
}

std::vector<Diagnostic> diagnosticsOf(const QString& log) {
    static const QRegularExpression pattern(
        R"(^(?:(\S+)\((\d+)\): |ptxas )(?:catastrophic |fatal )?(error|warning|fatal)(?: #[-\w]+)? *: (.*))",
        QRegularExpression::MultilineOption);
    std::vector<Diagnostic> all;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(log)) {
        const bool isOwn = match.captured(1) == "yours.cu";
        QString text = match.captured(4);
        static const QRegularExpression assertion(R"re(^static assertion failed with "(.*)"$)re");
        if (!isOwn) text.replace(assertion, "\\1");
        const bool isError = match.captured(3) != "warning";
        if (isOwn || isError) all.push_back({isOwn ? match.captured(2).toInt() : 0, isError, text});
    }
    // What our own lines then say follows from the user's error, and would only confuse.
    if (std::ranges::any_of(all, [](const Diagnostic& each) { return each.line > 0 && each.isError; }))
        std::erase_if(all, [](const Diagnostic& each) { return each.line == 0; });
    return all;
}

} // namespace convscope::lab
