#include "ui/lab/lab_area.h"

#include "engine/lab/recording_file.h"
#include "ui/lab/kernel_page.h"
#include "ui/lab/ladder_page.h"
#include "ui/lab/roofline_page.h"
#include "ui/lab/sweep_page.h"
#include "ui/view/theme.h"
#include "ui/window/file_dialogs.h"

namespace convscope {
namespace {

bool isKernelFile(const QString& path) {
    return path.endsWith(".cu", Qt::CaseInsensitive);
}

} // namespace

using namespace lab;

LabArea::LabArea(Lab& lab, Exporter& exporter) : lab_(lab), exporter_(exporter) {
    // It shares its place with the maps, whose window must not have to be wide enough for it.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    pages_->setAccessibleName(tr("Parts of the lab"));
    pages_->addTab(new LadderPage(lab), tr("Ladder"));
    pages_->addTab(new SweepPage(lab), tr("Sweep"));
    pages_->addTab(new RooflinePage(lab), tr("Roofline"));
    pages_->addTab(new KernelPage(lab, exporter), tr("Your kernel"));
    auto* corner = new QWidget;
    corner->setLayout(row({status_, progress_, stop_}, 8));
    pages_->setCornerWidget(corner);
    status_->setObjectName("lab status");
    progress_->setAccessibleName(tr("Progress of the lab"));
    progress_->setTextVisible(false);
    progress_->setStyleSheet("QProgressBar { background: palette(mid); }");
    banner_->setProperty("notice", true);
    bannerText_->setObjectName("banner");
    QHBoxLayout* banner = row({bannerText_, bannerButton_});
    banner->setContentsMargins(8, 2, 3, 2);
    banner->setStretch(0, 1);
    banner_->setLayout(banner);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(makeControls());
    layout->addWidget(banner_);
    layout->addWidget(pages_, 1);

    connect(&lab, &Lab::opened, this, [this] {
        // On to a page that has something of the file's to show.
        const bool shows = page().study() != nullptr && &page().recording() == &lab_.shown();
        if (!shows) pages_->setCurrentIndex(lab_.shownStudy(false) != nullptr ? 0 : 1);
    });
    connect(stop_, &QToolButton::clicked, &lab.runner(), &SoloRunner::stop);
    connect(bannerButton_, &QPushButton::clicked, this, [this] { chooseSource(lab_.showsThisPc() ? 1 : 0); });
    auto* refresher = new Refresher(this, [this] { refresh(); });
    refresher->follow(lab, &Lab::changed);
    refresher->follow(lab.runner(), &SoloRunner::changed);
    refresher->follow(lab.bench().backends, &Backends::changed);
    refresher->follow(*pages_, &QTabWidget::currentChanged);
}

QFrame* LabArea::makeControls() {
    for (const int tile : cuda::tileSizes) tile_->addItem(fill(tr("Tile %1×%1"), tile), tile);
    tile_->setCurrentIndex(tile_->findData(lab_.choices().tile));
    tile_->setToolTip(tr("The tile of cuda-tiled, and TILE in your own kernel"));
    memory_->setToolTip(
        tipText(tr("The host memory that transfers use. The GPU reaches pinned memory by itself; pageable "
                   "memory is first copied by the CPU. Both are always timed.")));
    transfers_->setToolTip(tr("Add upload and download to the charts and speed-ups"));
    auto* exports = new QPushButton(tr("Export") + "   ");
    exports->setAccessibleName(tr("Export from the lab"));
    exports->setMenu(freshMenu(exports, [this](QMenu& menu) { fillExportMenu(menu); }));

    connect(work_, &QComboBox::activated, this, [this](int index) {
        lab_.choose([&](Lab::Choices& choices) {
            choices.stock = index == 0 ? std::nullopt : std::optional<size_t>(index - 1);
            // Its ladder comes up with it, if there is one.
            const Study wanted{lab_.work().describe(), {}, lab_.bench().document.experiment().precision()};
            choices.ladder = wanted.title();
        });
    });
    const auto read = [this] {
        lab_.choose([this](Lab::Choices& choices) {
            choices.tile = tile_->currentData().toInt();
            choices.reading.memory = static_cast<HostMemory>(memory_->currentIndex());
            choices.reading.countsTransfers = transfers_->isChecked();
        });
    };
    for (QComboBox* box : {tile_, memory_}) connect(box, &QComboBox::activated, this, read);
    connect(transfers_, &QCheckBox::toggled, this, read);
    connect(source_, &QComboBox::activated, this, &LabArea::chooseSource);

    auto* card = new QFrame;
    QHBoxLayout* controls =
        row({headingLabel(tr("Timing lab")), work_, tile_, memory_, transfers_, source_, exports}, 8);
    controls->setStretch(1, 2);
    controls->setStretch(5, 1);
    cardLayout(card)->addLayout(controls);
    return card;
}

void LabArea::chooseSource(int index) {
    const bool isListed = index < std::ssize(lab_.sources());
    lab_.choose([&](Lab::Choices& choices) { choices.source = isListed ? index : choices.source; });
    if (isListed) return;
    chooseSources(window(), tr("Open saved timings"), tr("Timings") + " (*.json)",
                  [this](const QStringList& paths) { lab_.open(paths[0]); });
}

bool LabArea::opens(const QString& path) {
    return isKernelFile(path) || isRecordingFile(path);
}

void LabArea::open(const QString& path) {
    auto* kernels = findChild<KernelPage*>();
    if (isKernelFile(path)) {
        pages_->setCurrentWidget(kernels);
        return kernels->load(path);
    }
    lab_.open(path);
}

void LabArea::refresh() {
    const QString precision = lab_.bench().document.experiment().precision();
    const Document& document = lab_.bench().document;
    const std::optional<int> step = timeableStep(*document.plan(), document.selected());
    QStringList works{
        step ? fill(tr("Step %1: %2"), *step + 1, Workload::of(document.plan(), *step, {})->describe())
             : tr("No step is a conv, matmul or activation")};
    for (const StockWorkload& stock : stockWorkloads())
        works << stock.title + ": " + stock.make(precision).describe();
    refill(work_, works, lab_.step() ? 0 : 1 + static_cast<int>(lab_.choices().stock.value_or(0)));
    QStringList sources;
    for (const Lab::Source& source : lab_.sources()) sources << source.title;
    refill(source_, sources << tr("Open saved timings…"), static_cast<int>(lab_.choices().source));

    const std::optional<BackendStatus> gpu = lab_.bench().backends.status("cuda");
    const bool isElsewhere = &page().recording() != &lab_.sources()[0].recording;
    const bool offersRecording =
        gpu && !gpu->available() && lab_.sources().size() > 1 && !page().inherits("convscope::KernelPage");
    banner_->setVisible(isElsewhere || offersRecording);
    bannerText_->setText(isElsewhere
                             ? fill(tr("Recorded elsewhere, not on this PC: %1"), lab_.shown().machine.text())
                             : tr("This PC has no usable NVIDIA GPU, so only the CPU's rungs run here."));
    bannerText_->setToolTip(tipText(isElsewhere ? bannerText_->text() : gpu ? gpu->reason : QString()));
    bannerButton_->setText(isElsewhere ? tr("Back to this PC") : tr("Show timings recorded on a GPU"));
    showProgress();
}

void LabArea::showProgress() {
    const SoloRunner& runner = lab_.runner();
    status_->setText(runner.doing() + u'…');
    progress_->setFixedWidth(8 * em(this));
    progress_->setValue(qRound(100 * runner.fraction()));
    pages_->cornerWidget()->setVisible(runner.isBusy());
}

void LabArea::fillExportMenu(QMenu& menu) {
    addExport(menu, window(), tr("All the &timings…"), tr("timings"),
              {tr("JSON, which the lab opens again") + " (*.json)", tr("Spreadsheet") + " (*.csv)"},
              std::bind_front(&LabArea::writeTimings, this))
        ->setEnabled(!page().recording().studies.empty());
    addExport(menu, window(), tr("This &chart…"), tr("chart"), {tr("Picture") + " (*.png)", "PDF (*.pdf)"},
              std::bind_front(&LabArea::writeChart, this))
        ->setEnabled(!page().plot().chart().isEmpty());
}

void LabArea::writeTimings(const QString& path) {
    exporter_.inBackground(path, [path, recording = page().recording()] {
        saveRecording(path, recording);
        return QString();
    });
}

void LabArea::writeChart(const QString& path) {
    const Study* study = page().study();
    if (study == nullptr) return emit lab_.failed(tr("There is no chart yet. Run something first."));
    const Recording& recording = page().recording();
    const bool isElsewhere = &recording != &lab_.sources()[0].recording;
    const Reading& reading = lab_.choices().reading;
    QStringList notes{page().remarks(),
                      fill(isElsewhere ? tr("Recorded elsewhere on %1: %2.") : tr("Measured on %1: %2."),
                           study->began.date().toString(Qt::ISODate), recording.machine.text()),
                      fill(tr("%1 Transfers use %2 memory."), methodText(), nameOf(reading.memory))};
    if (study->axis != SweepAxis::TileSize) notes.back() += fill(tr(" Tiles are %1×%1."), study->tile);
    notes.removeAll({});

    const int line = em(this);
    const QFont small = scaledFont(font(), 0.85);
    const QRect title(line, line / 2, 58 * line, 2 * line);
    const QRect chart(line, title.bottom(), title.width(), 28 * line);
    const QRect room(line, chart.bottom() + line, title.width(), 100 * line);
    const int height =
        QFontMetrics(small).boundingRect(room, Qt::TextWordWrap, notes.join(u'\n')).bottom() + 2 * line;
    const QSize size(title.width() + 2 * line, height);
    exporter_.writePicture(path, size, [&](QPainter& painter) {
        painter.fillRect(QRect({}, size), theme().panel);
        painter.setPen(theme().text);
        painter.setFont(scaledFont(font(), 1.1, true));
        painter.drawText(title, Qt::AlignVCenter, study->title());
        painter.setFont(page().plot().chartFont());
        page().plot().chart().paint(painter, chart);
        painter.setPen(theme().muted);
        painter.setFont(small);
        painter.drawText(room, Qt::TextWordWrap, notes.join(u'\n'));
    });
}

} // namespace convscope
