#include "engine/core/text.h"
#include "engine/io/text/csv_writer.h"
#include "engine/lab/recording_file.h"

namespace convscope::lab {
namespace {

using Row = std::map<QString, QString>;

void addSamples(Row& row, const QString& name, const Samples& samples) {
    if (samples.count == 0) return;
    row[name + "_ms"] = toText(samples.median * 1e3);
    row[name + "_q1_ms"] = toText(samples.lowerQuartile * 1e3);
    row[name + "_q3_ms"] = toText(samples.upperQuartile * 1e3);
}

Row rowOf(const Study& study, const Ladder& ladder, const Timing& timing) {
    Row row{{"study", study.axis ? axisInfo(*study.axis).name : "ladder"},
            {"n", study.axis ? toText(ladder.value) : QString()},
            {"work", ladder.work},
            {"precision", study.precision},
            {"reduced_precision", timing.precision},
            {"rung", timing.rung},
            {"verdict", timing.isTimed()          ? "right"
                        : timing.verdict.passed() ? "not run"
                                                  : "wrong"},
            {"note", timing.verdict.passed() ? timing.note : timing.verdict.failure},
            {"kernel", timing.method},
            {"began", study.began.toString(Qt::ISODate)}};
    if (!timing.isTimed()) return row;
    const double seconds = timing.compute.median;
    row.insert({{"error", toText(timing.verdict.error, 3)},
                {"repeats", toText(timing.compute.count)},
                {"first_run_ms", toText(timing.firstRunSeconds * 1e3)},
                {"gflops", toText(ladder.flops / seconds / 1e9)},
                {"gbytes_per_s", toText(ladder.leastBytes / seconds / 1e9)},
                {"flops_per_byte", toText(ladder.flops / ladder.leastBytes)}});
    if (const Timing* vendor = ladder.vendor())
        row.insert(
            {{"vendor", vendor->rung}, {"share_of_vendor", toText(vendor->compute.median / seconds, 4)}});
    addSamples(row, "compute", timing.compute);
    for (const auto& [name, memory] :
         {std::pair("pageable", HostMemory::Pageable), std::pair("pinned", HostMemory::Pinned)}) {
        addSamples(row, QString(name) + "_upload", ladder.transfersOf(timing, memory).upload);
        addSamples(row, QString(name) + "_download", ladder.transfersOf(timing, memory).download);
    }
    return row;
}

} // namespace

QByteArray toCsv(const Recording& recording) {
    QStringList columns{"study", "n", "work", "precision", "rung", "verdict", "error"};
    for (const QString name :
         {"compute", "pageable_upload", "pageable_download", "pinned_upload", "pinned_download"})
        columns << name + "_ms" << name + "_q1_ms" << name + "_q3_ms";
    columns << QStringList{"repeats",
                           "first_run_ms",
                           "gflops",
                           "gbytes_per_s",
                           "flops_per_byte",
                           "vendor",
                           "share_of_vendor",
                           "reduced_precision",
                           "kernel",
                           "note",
                           "began"}
            << machineKeys() << "method";

    // Without the mark, Excel reads the × of a shape in the wrong encoding.
    QString text = QChar(QChar::ByteOrderMark) + columns.join(u',') + "\r\n";
    const auto add = [&](Row row) {
        row.insert(recording.machine.facts.begin(), recording.machine.facts.end());
        row["method"] = methodText();
        QStringList cells;
        for (const QString& column : columns) cells << io::csvCell(row[column]);
        text += cells.join(u',') + "\r\n";
    };
    for (const Study& study : recording.studies) {
        for (const Ladder& ladder : study.ladders) {
            for (const Timing& timing : ladder.timings) add(rowOf(study, ladder, timing));
        }
    }
    for (const Ceiling& ceiling : recording.ceilings) {
        add({{"study", "ceiling"},
             {"precision", nameOf(ceiling.type)},
             {"rung", ceiling.onGpu ? "gpu" : "cpu"},
             {"gflops", toText(ceiling.flopsPerSecond / 1e9)},
             {"gbytes_per_s", toText(ceiling.bytesPerSecond / 1e9)}});
    }
    return text.toUtf8();
}

} // namespace convscope::lab
