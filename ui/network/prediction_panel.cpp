#include "ui/network/prediction_panel.h"

#include <QPainter>

#include "ui/view/theme.h"

namespace convscope {

PredictionPanel::PredictionPanel(Workbench& bench) : bench_(bench) {
    setAccessibleName(tr("Prediction"));
    QVBoxLayout* layout = cardLayout(this);
    layout->addLayout(row({headingLabel(tr("Prediction")), nullptr,
                           toolButton(tr("Labels…"), tr("Open a file with the names of the classes"),
                                      [this] { emit labelsWanted(); })},
                          0));
    layout->addWidget(caption_);
    layout->addWidget(bars_);
    connect(&bench.document, &Document::changed, this, &PredictionPanel::compute);
    connect(&bench.view, &ViewState::restyled, this, &PredictionPanel::present);
    connect(&bench.view, &ViewState::cursorMoved, this, [this] {
        if (!scores_.isNull() && scores_.shape()[0] > 1) present();
    });
    compute();
}

void PredictionPanel::compute() {
    const Plan& plan = *bench_.document.plan();
    const bool classifies = classCount(plan) > 0;
    setHidden(!classifies);
    const QByteArray key = classifies ? plan.nodes[plan.results.back()].key : QByteArray();
    if (std::exchange(key_, key) == key) return present();
    if (!classifies) {
        bench_.results.engine().cancel(this, {});
        scores_ = {};
        shownKey_ = key;
        return;
    }
    Results::Snapshot job = bench_.results.leadingSnapshot();
    job.step = bench_.document.stepCount() - 1;
    const auto finish = [this, key](const Tensor& scores) {
        scores_ = scores;
        shownKey_ = key;
        present();
    };
    bench_.results.engine().request(
        this, {}, Worker::Urgency::Now,
        [job](Progress& progress) { return job.evaluate(progress).tensor.onHost(); }, finish,
        [this, finish](const QString& failure) {
            finish({});
            caption_->setText(failure);
        });
    update();
}

void PredictionPanel::present() {
    guesses_.clear();
    if (!scores_.isNull()) {
        const Experiment& experiment = bench_.document.experiment();
        // A step that has a row for each image is one map.
        const bool hasRows =
            bench_.view.shape().maps == 1 && bench_.view.shape().height == scores_.shape()[0];
        const Spot& cursor = bench_.view.cursor();
        const int64_t image =
            hasRows ? cursor.pixel.y() : cursor.map * scores_.shape()[0] / bench_.view.shape().maps;
        guesses_ = bestGuesses(scores_, image, experiment.labels);
        caption_->setText(imageName(experiment.steps[0], image));
    }
    QStringList lines;
    for (const Guess& guess : guesses_)
        lines << fill(tr("%1  %2 (output %3 is %4)"), percentText(guess.probability), guess.label,
                      guess.index, toText(guess.score, 4));
    setAccessibleDescription(lines.join(u'\n'));
    bars_->setToolTip(tipText(lines.join(u'\n')));
    bars_->setFixedHeight(static_cast<int>(guesses_.size()) * (em(this) + 6));
    update();
}

void PredictionPanel::paintEvent(QPaintEvent* event) {
    QFrame::paintEvent(event);
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QRectF line(bars_->x(), bars_->y() + 1, bars_->width(), em(this) + 4);
    for (const Guess& guess : guesses_) {
        QColor bar = theme().accent;
        bar.setAlphaF(0.35F);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().field);
        painter.drawRoundedRect(line, 3, 3);
        painter.setBrush(bar);
        if (guess.probability > 0)
            painter.drawRoundedRect(
                QRectF(line.topLeft(), QSizeF(line.width() * guess.probability, line.height())), 3, 3);

        const QRectF inner = line.adjusted(4, 0, -4, 0);
        const QString percent = percentText(guess.probability);
        painter.setFont(scaledFont(font(), 0.95, &guess == guesses_.data()));
        painter.setPen(theme().text);
        painter.drawText(inner, Qt::AlignVCenter | Qt::AlignRight, percent);
        const int room =
            static_cast<int>(inner.width()) - painter.fontMetrics().horizontalAdvance(percent + u' ');
        painter.drawText(inner, Qt::AlignVCenter,
                         painter.fontMetrics().elidedText(guess.label.simplified(), Qt::ElideRight, room));
        line.translate(0, line.height() + 2);
    }
}

} // namespace convscope
