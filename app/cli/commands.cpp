#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <cstdio>

#include "engine/core/error.h"
#include "engine/lab/own_kernel.h"
#include "engine/ops/settings.h"

namespace convscope::cli {
namespace {

struct Command {
    QString name;
    ExitStatus (*run)(const Request&);
    QStringList options;
};

const char* const usage = QT_TRANSLATE_NOOP("QObject", R"(Usage:
  convscope-cli run   FILE... [STEP...] [--backend NAME] [--dtype f32|f64] [-o OUT] [--expect FILE]
  convscope-cli bench FILE... [STEP...] [--backend NAME]... [--dtype f32|f64] [--json]
  convscope-cli ladder [FILE... STEP...]  time one conv, matmul or activation, from naive loops to cuDNN
  convscope-cli sweep AXIS [FILE... STEP...]   the same over size, filter, channels, batch, matrix or tile
  convscope-cli timings [FILE.json]       print saved timings, or the set that comes with ConvScope
  convscope-cli info FILE [--json]        the shape and type of what a file holds
  convscope-cli backends [--json]         the back ends and GPUs, and why any is unavailable
  convscope-cli selftest [--json]         check every available back end, and each --backend NAME, against the reference
  convscope-cli steps [NAME]              the steps and presets, or the settings of one

A step is a name and its KEY=VALUE settings, and reads the result before it:
  convscope-cli run photo.jpg conv weights=gabor relu -o maps.npy
  convscope-cli bench photo.jpg conv weights=w.npy stride=2 --backend cpu --backend cuda

OUT can be .npy, .npz, .csv, .png or .tif; or .convscope to save the experiment; or .py for a PyTorch script.
If the first FILE is a .convscope or an .onnx, it gives the steps, and the files after it feed its inputs:
  convscope-cli run resnet18.onnx cat.png preset=imagenet --labels classes.txt
  convscope-cli run resnet18.onnx cat.png -o every-layer.npz

More options:
  --dtype tf32|split  f32, with products on tensor cores where a back end has such a kernel
  --gpu N           which GPU to use, counted from 0
  --expect FILE     says whether FILE matches and, if not, why; for a folder, in a CSV row for each file
  --tolerance T     for --expect: the largest difference, relative to the largest expected value
  --labels FILE     for run: the names of a classifier's classes
  --seconds S       for bench: how long to time each back end (0.5)

For ladder and sweep, with --backend, --dtype, --gpu, --seconds and --json:
  -o OUT            save the timings as .json or .csv
  --values N,N,...  the sizes of a sweep
  --tile N          for cuda-tiled: 2, 4, 8, 16 or 32
  --limit S         drop a rung whose single run takes longer (5 for a ladder, 0.5 for a sweep)
  --pinned          print the transfers from pinned memory, not pageable
  --roofline        also measure the ceilings of the CPU and the GPU
  --kernel FILE.cu  compile and run your own CUDA kernel too; --run-saved-kernel runs a .convscope's

Exit status: 0 on success, 1 for a mismatch, 2 for bad input or usage.)");

void write(FILE* stream, const QString& line) {
    const QByteArray bytes = line.toUtf8() + '\n';
    std::fwrite(bytes.constData(), 1, bytes.size(), stream);
    std::fflush(stream);
}

ExitStatus dispatch(const QStringList& arguments) {
    const QStringList forLab{"backend",         "dtype", "gpu",   "json",   "seconds",  "o",
                             "output",          "tile",  "limit", "pinned", "roofline", "kernel",
                             "run-saved-kernel"};
    const Command commands[] = {
        {"run", run, {"backend", "dtype", "gpu", "o", "output", "expect", "tolerance", "labels"}},
        {"bench", bench, {"backend", "dtype", "gpu", "json", "seconds"}},
        {"ladder", ladder, forLab},
        {"sweep", sweep, forLab + QStringList("values")},
        {"timings", timings, {"json", "o", "output", "pinned"}},
        {lab::kernelProcessCommand, kernelProcess, {}},
        {"selftest", selftest, {"backend", "gpu", "json"}},
        {"backends", backends, {"gpu", "json"}},
        {"info", info, {"json"}},
        {"steps", steps, {}}};
    QCommandLineParser parser;
    for (const char* name : {"backend", "dtype", "gpu", "expect", "tolerance", "seconds", "labels"})
        parser.addOption({name, {}, "value"});
    for (const char* name : {"values", "tile", "limit", "kernel"}) parser.addOption({name, {}, "value"});
    for (const char* name : {"pinned", "roofline", "run-saved-kernel"})
        parser.addOption(QCommandLineOption(name));
    parser.addOption({{"o", "output"}, {}, "value"});
    parser.addOptions({QCommandLineOption("json"), QCommandLineOption(QStringList{"h", "help"}),
                       QCommandLineOption("version")});
    if (!parser.parse(arguments)) fail(QObject::tr("%1 See “convscope-cli --help”."), parser.errorText());

    QStringList words = parser.positionalArguments();
    if (parser.isSet("version")) {
        print("ConvScope " + QCoreApplication::applicationVersion());
        return Success;
    }
    if (parser.isSet("help") || words == QStringList("help")) {
        print(QObject::tr(usage));
        return Success;
    }
    if (words.isEmpty()) fail(QObject::tr("A command is missing. See “convscope-cli --help”."));
    const QString name = words.takeFirst();
    for (const Command& command : commands) {
        if (command.name != name) continue;
        for (const QString& option : parser.optionNames()) {
            if (!command.options.contains(option))
                fail(QObject::tr("%1 takes no option “%2”."), name, option);
        }
        QStringList notes;
        const ExitStatus status = command.run({parser, words, notes});
        for (const QString& note : notes) printToErrors(note);
        if (std::ferror(stdout) != 0) fail(QObject::tr("The standard output cannot be written."));
        return status;
    }
    fail(QObject::tr("There is no command “%1”. See “convscope-cli --help”."), name);
}

} // namespace

int execute(const QStringList& arguments) {
    ExitStatus status = BadInput;
    if (const auto failure = failureOf([&] { status = dispatch(arguments); })) printToErrors(*failure);
    return status;
}

int Request::gpu() const {
    bool valid = true;
    const int index = options.isSet("gpu") ? options.value("gpu").toInt(&valid) : 0;
    if (!valid) fail(QObject::tr("--gpu takes a number. “convscope-cli backends” lists the GPUs."));
    return index;
}

std::optional<double> Request::positiveNumber(const QString& option) const {
    if (!options.isSet(option)) return std::nullopt;
    const std::optional<double> number = parseNumber(options.value(option));
    if (!number || !(*number > 0))
        fail(QObject::tr("--%1 takes a number above 0, not “%2”."), option, options.value(option));
    return number;
}

QJsonArray toJson(const Shape& shape) {
    QJsonArray sizes;
    for (const int64_t size : shape) sizes << qint64{size};
    return sizes;
}

void print(const QString& line) {
    write(stdout, line);
}

void print(const QJsonObject& object) {
    print(QString::fromUtf8(QJsonDocument(object).toJson().trimmed()));
}

void printToErrors(const QString& line) {
    write(stderr, "convscope-cli: " + line);
}

void printTable(const std::vector<QStringList>& rows) {
    std::map<qsizetype, qsizetype> widths;
    for (const QStringList& row : rows) {
        for (qsizetype column = 0; column + 1 < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    for (const QStringList& row : rows) {
        QString line;
        for (qsizetype column = 0; column < row.size(); ++column)
            line += row[column].leftJustified(widths[column] + 2);
        while (line.endsWith(u' ')) line.chop(1);
        print(line);
    }
}

} // namespace convscope::cli
