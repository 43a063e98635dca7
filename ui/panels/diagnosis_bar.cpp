#include "ui/panels/diagnosis_bar.h"

#include "ui/view/theme.h"

namespace convscope {

DiagnosisBar::DiagnosisBar(Workbench& bench) : bench_(bench) {
    verdict_->setObjectName("verdict");
    details_->setObjectName("diagnosis");
    details_->setWordWrap(true);
    details_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QHBoxLayout* layout = row({verdict_, details_, adopt_}, 8);
    layout->setStretch(1, 1);
    setLayout(layout);
    connect(adopt_, &QPushButton::clicked, this, [this] {
        Experiment experiment = bench_.document.experiment();
        std::ranges::copy(adjusted_, experiment.steps.begin());
        bench_.document.apply({tr("Use the file's settings"), experiment});
    });
    connect(&bench.document, &Document::changed, adopt_, &QWidget::hide);
    hide();
}

void DiagnosisBar::examine(int step, const AssetPtr& file) {
    setVisible(file != nullptr);
    adopt_->hide();
    if (!file) return bench_.results.engine().cancel(this, {});
    verdict_->clear();
    details_->setText(tr("Checking…"));
    Results::Snapshot job = bench_.results.leadingSnapshot();
    job.step = step;
    const auto work = [job, experiment = bench_.document.experiment(), file](Progress& progress) {
        return Examiner(experiment, job.step, job.evaluate(progress).tensor.onHost())
            .examine(*file, progress);
    };
    const auto done = [this, file, plan = job.plan](const Diagnosis& diagnosis) {
        if (plan != bench_.document.plan()) return;
        verdict_->setText(diagnosis.verdict.passed() ? "✓" : "✗");
        verdict_->setStyleSheet("font-size: 22px; color: " +
                                (diagnosis.verdict.passed() ? theme().good : theme().bad).name());
        details_->setText(diagnosis.text(file->name));
        adjusted_ = diagnosis.adjusted ? diagnosis.adjusted->steps : std::vector<Step>();
        adopt_->setVisible(!adjusted_.empty());
    };
    bench_.results.engine().request(this, {}, Worker::Urgency::Soon, work, done,
                                    [this](const QString& failure) { details_->setText(failure); });
}

} // namespace convscope
