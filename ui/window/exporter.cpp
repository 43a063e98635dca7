#include "ui/window/exporter.h"

#include <QFileInfo>
#include <QPainter>
#include <QPdfWriter>

#include "engine/experiment/torch_script.h"
#include "engine/io/files.h"
#include "engine/io/write.h"
#include "engine/ops/step_words.h"
#include "ui/view/theme.h"
#include "ui/window/file_dialogs.h"

namespace convscope {
namespace {

constexpr int figureMargin = 8;

/// The steps as the command line would give them, with files by name alone.
QString captionOf(const Document& document) {
    std::vector<Step> steps = document.experiment().steps;
    steps.resize(document.selected() + 1);
    return stepWords(steps).join(u' ') + "  ·  " + document.experiment().precision();
}

QRect captionRect(const QWidget& first, const QString& caption) {
    const QRect room(figureMargin, figureMargin, first.width(), 100 * em(&first));
    return first.fontMetrics().boundingRect(room, Qt::TextWordWrap, caption);
}

} // namespace

Exporter::Exporter(Workbench& bench, NoticeBar& notices, QWidget* window,
                   std::function<QList<QWidget*>()> figure)
    : bench_(bench), notices_(notices), window_(window), figure_(std::move(figure)) {}

void Exporter::fillMenu(QMenu& menu) {
    addExport(menu, window_, tr("The &result…"), tr("result"),
              {tr("NumPy array") + " (*.npy)", tr("NumPy archive") + " (*.npz)",
               tr("Spreadsheet") + " (*.csv)", tr("Picture") + " (*.png)", tr("Float TIFF") + " (*.tif)"},
              std::bind_front(&Exporter::writeResult, this))
        ->setShortcut(QKeySequence(tr("Ctrl+E")));
    addExport(menu, window_, tr("A &figure of this view…"), tr("figure"),
              {tr("Picture") + " (*.png)", "PDF (*.pdf)"}, std::bind_front(&Exporter::writeFigure, this));
    addExport(menu, window_, tr("A PyTorch &script…"), tr("experiment"), {"Python (*.py)"},
              std::bind_front(&Exporter::writeScript, this));
}

void Exporter::inBackground(const QString& path, const std::function<QString()>& write) {
    bench_.files.request(
        this, path, Worker::Urgency::Now, [write](Progress&) { return write(); },
        [this, path](const QString& note) {
            notices_.post(NoticeBar::Kind::News,
                          fill(tr("Wrote %1. %2"), QFileInfo(path).fileName(), note).trimmed());
        },
        [this](const QString& failure) { notices_.postProblem(failure); });
}

void Exporter::writeResult(const QString& path) {
    const Document& document = bench_.document;
    const QString name = document.selectedStep().name().isEmpty() ? "output" : document.selectedStep().name();
    // Through the engine, since the maps on screen may still be those of an earlier edit.
    bench_.results.engine().request(
        this, path, Worker::Urgency::Now,
        [job = bench_.results.leadingSnapshot()](Progress& progress) {
            return job.evaluate(progress).tensor;
        },
        [this, path, name](const Tensor& tensor) {
            inBackground(path, [=] { return writeTensors(path, {{name, tensor.onHost()}}); });
        },
        [this](const QString& failure) { notices_.postProblem(failure); });
}

void Exporter::writeScript(const QString& path) {
    inBackground(path, [path, experiment = bench_.document.experiment(), step = bench_.document.selected()] {
        return fill(tr("Its data is in %1."),
                    QFileInfo(exportTorchScript(path, experiment, step)).fileName());
    });
}

void Exporter::paintFigure(QPainter& painter, const QList<QWidget*>& parts) const {
    const QString caption = captionOf(bench_.document);
    const QRect text = captionRect(*parts[0], caption);
    painter.setFont(parts[0]->font());
    painter.setPen(theme().text);
    painter.drawText(text.adjusted(0, 0, 2, 0), Qt::TextWordWrap, caption);
    QPoint corner(figureMargin, text.bottom() + figureMargin);
    for (QWidget* part : parts) {
        part->render(&painter, corner, {}, QWidget::DrawChildren);
        corner.ry() += part->height() + figureMargin;
    }
}

void Exporter::writeFigure(const QString& path) {
    // A pane keeps its old maps until the new ones come, and the caption would not be theirs.
    for (const QString& backend : bench_.backends.shown()) {
        if (bench_.results.column(backend).state == Results::Column::State::Computing)
            return notices_.postProblem(
                fill(tr("%1 is still computing. Wait for it, or press Stop."), backend));
    }
    const QList<QWidget*> parts = figure_();
    QSize size(parts[0]->width() + 2 * figureMargin,
               captionRect(*parts[0], captionOf(bench_.document)).bottom() + figureMargin);
    for (const QWidget* part : parts) size.rheight() += part->height() + figureMargin;
    writePicture(path, size, [&](QPainter& painter) { paintFigure(painter, parts); });
}

void Exporter::writePicture(const QString& path, QSize size, const std::function<void(QPainter&)>& paint) {
    const bool asPdf = path.endsWith(".pdf", Qt::CaseInsensitive);
    if (!asPdf && !path.endsWith(".png", Qt::CaseInsensitive))
        return notices_.postProblem(tr("A figure's name must end in .png or .pdf."));
    if (asPdf) {
        const QByteArray bytes = writtenBytes([&](QIODevice& device) {
            QPdfWriter pdf(&device);
            pdf.setCreator("ConvScope");
            pdf.setResolution(72);
            pdf.setPageLayout({QPageSize(size, {}, QPageSize::ExactMatch), QPageLayout::Portrait, {}});
            QPainter painter(&pdf);
            painter.setRenderHint(QPainter::LosslessImageRendering);
            painter.fillRect(QRect({}, size), theme().window);
            paint(painter);
        });
        return inBackground(path, [=] {
            writeAtomically(path, [&](QIODevice& file) { writeAll(file, bytes); });
            return QString();
        });
    }
    constexpr int sharpness = 2;
    QImage image(size * sharpness, QImage::Format_RGB32);
    image.setDevicePixelRatio(sharpness);
    image.fill(theme().window);
    QPainter painter(&image);
    paint(painter);
    painter.end();
    inBackground(path, [=] {
        writeAtomically(path, [&](QIODevice& file) {
            if (!image.save(&file, "PNG")) fail(file.errorString());
        });
        return QString();
    });
}

} // namespace convscope
