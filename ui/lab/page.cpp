#include "ui/lab/page.h"

namespace convscope {

LabPage::LabPage(Lab& lab, const QString& action, const QString& chartName)
    : lab_(lab), button_(new QPushButton(action)), controls_(row({button_}, 8)), plot_(new Plot(chartName)) {
    button_->setProperty("primary", true);
    button_->setToolTip(action + " (F5)");
    body_->setContentsMargins(8, 8, 8, 6);
    body_->setSpacing(5);
    body_->addLayout(controls_);
    connect(button_, &QPushButton::clicked, this, &LabPage::run);
    refresher_->follow(lab, &Lab::changed);
    refresher_->follow(lab.bench().backends, &Backends::changed);
}

void LabPage::addStudyChoice(bool sweeps) {
    QComboBox* box = comboBox(sweeps ? tr("Sweep on show") : tr("Ladder on show"), 14);
    auto* origin = new ElidedLabel(true);
    origin->setObjectName("origin");
    origin->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    controls_->addWidget(box, 5);
    controls_->addWidget(origin, 3);
    connect(box, &QComboBox::activated, this, [this, box, sweeps] {
        lab_.choose(
            [&](Lab::Choices& choices) { (sweeps ? choices.sweep : choices.ladder) = box->currentText(); });
    });
    auto* refresher = new Refresher(this, [this, box, origin, sweeps] {
        QStringList titles;
        for (const lab::Study& each : lab_.shown().studies) {
            if (each.axis.has_value() == sweeps) titles << each.title();
        }
        const lab::Study* shown = study();
        refill(box, titles, shown != nullptr ? static_cast<int>(titles.indexOf(shown->title())) : -1);
        box->setVisible(shown != nullptr);
        origin->setText(shown != nullptr ? lab_.originOf(*shown) : QString());
        origin->setToolTip(
            tipText(shown != nullptr ? lab_.shown().machine.text() + u'\n' + lab::methodText() : QString()));
    });
    refresher->follow(lab_, &Lab::changed);
    refresher->follow(lab_.runner(), &SoloRunner::changed);
}

QComboBox* comboBox(const QString& name, int characters, const QStringList& items) {
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setSizeAdjustPolicy(characters > 0 ? QComboBox::AdjustToMinimumContentsLengthWithIcon
                                            : QComboBox::AdjustToContents);
    box->setMinimumContentsLength(characters);
    box->addItems(items);
    return box;
}

void refill(QComboBox* box, const QStringList& items, int current) {
    QStringList held;
    for (int index = 0; index < box->count(); ++index) held << box->itemText(index);
    if (held != items) {
        box->clear();
        box->addItems(items);
    }
    box->setCurrentIndex(current);
}

} // namespace convscope
