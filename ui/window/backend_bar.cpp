#include "ui/window/backend_bar.h"

#include <QCoreApplication>
#include <QResizeEvent>

#include "ui/view/theme.h"

namespace convscope {

BackendBar::BackendBar(Workbench& bench, NoticeBar& notices) : bench_(bench), notices_(notices) {
    QHBoxLayout* layout = row({mutedLabel(tr("Back ends "))}, 2);
    layout->setContentsMargins(0, 3, 6, 0);
    for (const BackendInfo& info : backendInfos()) {
        QToolButton* button = buttons_[info.name] =
            toolButton(info.name, fill(tr("Show %1"), info.name), [this, name = info.name] { toggle(name); });
        button->setCheckable(true);
        layout->addWidget(button);
    }
    gpu_->setAccessibleName(tr("GPU"));
    gpu_->setToolTip(tr("The GPU that the GPU back ends use"));
    gpu_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    type_->addItems(Experiment::precisionNames());
    type_->setAccessibleName(tr("Precision"));
    type_->setToolTip(
        tipText(tr("The precision of the arithmetic. tf32 and split are f32 with faster, coarser products on "
                   "a GPU's tensor cores. A pane that uses them says so.")));
    layout->addSpacing(6);
    layout->addWidget(gpu_);
    layout->addWidget(type_);
    setLayout(layout);

    connect(gpu_, &QComboBox::activated, &bench.backends, &Backends::useGpu);
    connect(type_, &QComboBox::activated, this, [this](int index) {
        Experiment experiment = bench_.document.experiment();
        experiment.setPrecision(type_->itemText(index));
        bench_.document.apply({tr("Change the precision"), experiment});
    });
    connect(&bench.document, &Document::changed, this,
            [this] { type_->setCurrentText(bench_.document.experiment().precision()); });
    connect(&bench.backends, &Backends::changed, this, &BackendBar::refresh);
    refresh();
}

void BackendBar::toggle(const QString& name) {
    Backends& backends = bench_.backends;
    const std::optional<BackendStatus> status = backends.status(name);
    QStringList shown;
    for (const BackendInfo& info : backendInfos()) {
        if (backends.shown().contains(info.name) != (info.name == name)) shown << info.name;
    }
    if (!status) {
        notices_.post(NoticeBar::Kind::News, tr("The GPU is still starting."));
    } else if (!status->available()) {
        notices_.postProblem(fill(tr("%1 is unavailable. %2"), name, status->reason));
    } else if (!shown.isEmpty()) {
        backends.show(shown);
    }
    refresh();
}

void BackendBar::refresh() {
    const Backends& backends = bench_.backends;
    for (const auto& [name, button] : buttons_) {
        const std::optional<BackendStatus> status = backends.status(name);
        const QString detail = !status               ? tr("Starting…")
                               : status->available() ? status->device
                                                     : status->reason;
        button->setChecked(backends.shown().contains(name));
        button->setToolTip(tipText(backendInfo(name).summary + u'\n' + detail));
        // It stays enabled, so that a click can say what to install.
        button->setStyleSheet(backends.isAvailable(name) ? QString() : "color: " + theme().grey.name());
    }
    gpu_->clear();
    gpu_->addItems(backends.gpus());
    gpu_->setCurrentIndex(backends.gpu());
    gpu_->setVisible(!backends.gpus().isEmpty());
    // A menu bar places its corner widget again only when it is resized.
    if (parentWidget() != nullptr)
        QCoreApplication::postEvent(parentWidget(),
                                    new QResizeEvent(parentWidget()->size(), parentWidget()->size()));
}

} // namespace convscope
