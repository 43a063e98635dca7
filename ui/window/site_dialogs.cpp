#include "ui/window/site_dialogs.h"

#include <QDesktopServices>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QPlainTextEdit>

#include "engine/core/error.h"
#include "engine/core/log.h"
#include "engine/core/site.h"
#include "engine/gpu/library_folders.h"
#include "engine/lab/gpu/services.h"
#include "ui/view/theme.h"
#include "ui/view/widgets.h"

namespace convscope {
namespace {

QLabel* paragraph(const QString& text = {}) {
    QLabel* label = plainLabel(text);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QDialogButtonBox* closeButtons(QDialog* dialog) {
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    return buttons;
}

class GpuLibraries : public QDialog {
public:
    GpuLibraries(Workbench& bench, QWidget* window) : QDialog(window), bench_(bench) {
        setWindowTitle(QObject::tr("GPU libraries"));
        auto* parts = new QGridLayout;
        parts->setHorizontalSpacing(em(this));
        parts->setColumnStretch(1, 1);
        const auto addPart = [&](const QString& name, const QString& title) {
            parts->addWidget(headingLabel(title), parts->rowCount(), 0, Qt::AlignTop);
            parts->addWidget(states_[name] = paragraph(), parts->rowCount() - 1, 1);
            states_[name]->setObjectName("state of " + name);
        };
        addPart("cuda", QObject::tr("Driver"));
        addPart("cudnn", "cuDNN");
        addPart("cublas", "cuBLAS");
        addPart("nvrtc", "NVRTC");

        QDialogButtonBox* buttons = closeButtons(this);
        connect(buttons->addButton(QObject::tr("Choose a folder…"), QDialogButtonBox::ActionRole),
                &QPushButton::clicked, this, &GpuLibraries::chooseFolder);
        connect(buttons->addButton(QObject::tr("Look again"), QDialogButtonBox::ActionRole),
                &QPushButton::clicked, this, &GpuLibraries::lookAgain);
        QLabel* command = paragraph(fill("pip install %1 %2 %3", pipPackage("cudnn"), pipPackage("cublas"),
                                         pipPackage("cuda-nvrtc")));
        command->setIndent(em(this));

        auto* layout = new QVBoxLayout(this);
        layout->setSpacing(em(this) * 2 / 3);
        layout->addWidget(paragraph(QObject::tr(
            "ConvScope's own GPU kernels need only NVIDIA's driver. cuDNN and cuBLAS add two back ends to "
            "compare with, and NVRTC compiles your own kernel.")));
        layout->addLayout(parts);
        layout->addWidget(paragraph(QObject::tr("To add all three, use NVIDIA's installers, conda, or:")));
        layout->addWidget(command);
        layout->addWidget(paragraph(QObject::tr(
            "For a PC with no network, run that elsewhere with “--target FOLDER”, copy the folder over, and "
            "choose it here.")));
        layout->addWidget(folders_);
        layout->addStretch();
        layout->addWidget(buttons);
        resize(42 * em(this), 28 * em(this));

        connect(&bench.backends, &Backends::changed, this, &GpuLibraries::refresh);
        refresh();
        findNvrtc();
    }

private:
    void refresh() {
        for (const char* name : {"cuda", "cudnn", "cublas"}) {
            const std::optional<BackendStatus> status = bench_.backends.status(name);
            const bool lacksDriver = name != QString("cuda") && !bench_.backends.isAvailable("cuda");
            states_[name]->setText(!status               ? QObject::tr("Looking…")
                                   : status->available() ? fill(QObject::tr("Ready, on %1."), status->device)
                                   : lacksDriver         ? QObject::tr("Needs a GPU and its driver.")
                                                         : status->reason);
        }
        const QString named = QDir::toNativeSeparators(site::namedLibraryFolders().join(", "));
        folders_->setText(named.isEmpty() ? QString() : fill(QObject::tr("Also looking in %1"), named));
    }

    void findNvrtc() {
        states_["nvrtc"]->setText(QObject::tr("Looking…"));
        bench_.files.request(
            this, {}, Worker::Urgency::Now,
            [](Progress&) { return failureOf([] { lab::compileCuda({}, {}, nullptr); }); },
            [this](const std::optional<QString>& missing) {
                states_["nvrtc"]->setText(missing.value_or(QObject::tr("Ready.")));
            });
    }

    void lookAgain() {
        bench_.backends.useGpu(bench_.backends.gpu());
        findNvrtc();
    }

    void chooseFolder() {
        auto* dialog = new QFileDialog(this, QObject::tr("The folder of NVIDIA's libraries"));
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::Directory);
        dialog->setOption(QFileDialog::ShowDirsOnly);
        connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& folder) {
            site::nameLibraryFolder(folder);
            lookAgain();
        });
        dialog->open();
    }

    Workbench& bench_;
    std::map<QString, QLabel*> states_;
    QLabel* folders_ = paragraph();
};

} // namespace

void showGpuLibraries(Workbench& bench, QWidget* window) {
    (new GpuLibraries(bench, window))->open();
}

void showLog(QWidget* window) {
    auto* dialog = new QDialog(window);
    dialog->setWindowTitle(QObject::tr("Log"));
    auto* text = new QPlainTextEdit(readLog());
    text->setAccessibleName(QObject::tr("Log"));
    text->setReadOnly(true);
    QDialogButtonBox* buttons = closeButtons(dialog);
    QObject::connect(buttons->addButton(QObject::tr("Open its folder"), QDialogButtonBox::ActionRole),
                     &QPushButton::clicked, dialog,
                     [] { QDesktopServices::openUrl(QUrl::fromLocalFile(QFileInfo(logPath()).path())); });
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(paragraph(QDir::toNativeSeparators(logPath())));
    layout->addWidget(text);
    layout->addWidget(buttons);
    dialog->resize(56 * em(dialog), 28 * em(dialog));
    dialog->open();
    text->moveCursor(QTextCursor::End);
}

} // namespace convscope
