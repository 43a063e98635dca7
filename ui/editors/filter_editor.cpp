#include "ui/editors/filter_editor.h"

#include <QFormLayout>

#include "engine/io/read_options.h"
#include "engine/ops/settings.h"

namespace convscope {
namespace {

/// Beyond this, copying the bank for each edit would hold up the window.

} // namespace

FilterEditor::FilterEditor(Workbench& bench) : bench_(bench) {
    const auto action = [this](const QString& text, const QString& label, void (FilterBank::*edit)(int)) {
        return toolButton(text, label, [this, label, edit] {
            change(label, [&](FilterBank& bank) { (bank.*edit)(filter()); });
        });
    };
    remove_ = action("−", tr("Remove the filter"), &FilterBank::remove);
    channel_->setPrefix(tr("channel "));
    channel_->setAccessibleName(tr("Channel of the filter"));
    allChannels_->setCheckable(true);
    rows_->setPrefix("↕ ");
    columns_->setPrefix("↔ ");
    rows_->setAccessibleName(tr("Filter height"));
    columns_->setAccessibleName(tr("Filter width"));
    bias_->setAccessibleName(tr("Bias of the filter"));
    bias_->setPlaceholderText(tr("differs by position"));
    for (QSpinBox* side : {rows_, columns_}) {
        side->setRange(1, 1001);
        side->setKeyboardTracking(false);
        side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        connect(side, &QSpinBox::valueChanged, this, [this, side] {
            const bool staysSquare = side == rows_ && bank_->rows() == bank_->columns();
            change(tr("Resize the filters"), [&](FilterBank& bank) {
                bank.resize(rows_->value(), (staysSquare ? rows_ : columns_)->value());
            });
        });
    }

    auto* layout = new QFormLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(3);
    layout->addRow(
        row({heading_, nullptr, action(tr("Zero"), tr("Zero the filter and its bias"), &FilterBank::zero),
             action("+", tr("Add a copy of the filter"), &FilterBank::duplicate), remove_},
            0));
    layout->addRow(gallery_);
    layout->addRow(row({channel_, allChannels_}));
    layout->addRow(table_);
    layout->addRow(row({nullptr, action(tr("Normalise"), tr("Normalise the filter"), &FilterBank::normalise),
                        action(tr("Rotate"), tr("Rotate the filter"), &FilterBank::rotate),
                        action(tr("Transpose"), tr("Transpose the filter"), &FilterBank::transpose), nullptr},
                       0));
    layout->addRow(formLabel(tr("Size"), rows_), row({rows_, columns_}, 4));
    layout->addRow(formLabel(tr("Its bias"), bias_), bias_);

    connect(gallery_, &FilterGallery::chosen, this, &FilterEditor::choose);
    connect(channel_, &QSpinBox::valueChanged, this, &FilterEditor::present);
    connect(table_, &WeightsTable::dragStarted, &bench.document, &Document::beginGesture);
    connect(table_, &WeightsTable::dragEnded, &bench.document, &Document::endGesture);
    connect(table_, &WeightsTable::pasted, this, &FilterEditor::paste);
    connect(&table_->weights(), &WeightsModel::edited, this, [this](int y, int x, double weight) {
        change(tr("Change a weight"), [&](FilterBank& bank) {
            for (int channel = 0; channel < bank.channels(); ++channel) {
                if (channel == channel_->value() || allChannels_->isChecked())
                    bank.at(filter(), channel, y, x) = weight;
            }
        });
    });
    connect(bias_, &QLineEdit::editingFinished, this, [this] {
        const std::optional<double> bias = parseNumber(bias_->text().replace(u',', u'.'));
        if (bias && bias_->isModified())
            change(tr("Change the bias"), [&](FilterBank& bank) { bank.setBias(filter(), *bias); });
        present();
    });
    connect(&bench.document, &Document::changed, this, &FilterEditor::load);
    connect(&bench.view, &ViewState::restyled, this, &FilterEditor::present);
    connect(&bench.view, &ViewState::cursorMoved, this, [this] {
        if (bank_ && filter() != shownFilter_) present();
    });
    load();
}

void FilterEditor::load() {
    const Plan& plan = *bench_.document.plan();
    const Node& core = plan.nodes[Derivation::coreOf(plan, plan.results[bench_.document.selected()])];
    const bool editable = plan.operations[core.step].startsWith("conv") &&
                          elementCount(plan.nodes[core.inputs[1]].shape) <= FilterBank::mostWeights;
    step_ = editable ? core.step : -1;
    if (!editable) {
        bank_.reset();
    } else if (const Step& step = bench_.document.experiment().steps[step_];
               !bank_ || bank_->step() != step || loadedKey_ != core.key) {
        bank_.emplace(step, plan.nodes[core.inputs[0]].shape);
        loadedKey_ = core.key;
    }
    present();
}

int FilterEditor::filter() const {
    return static_cast<int>(bench_.view.cursor().map % bank_->filters());
}

void FilterEditor::choose(int filter) {
    const Spot cursor = bench_.view.cursor();
    bench_.view.pin({cursor.map - this->filter() + filter, cursor.pixel});
}

void FilterEditor::present() {
    if (!bank_) return;
    const FilterBank& bank = *bank_;
    const QSignalBlocker quiet[] = {QSignalBlocker(channel_), QSignalBlocker(rows_),
                                    QSignalBlocker(columns_)};
    shownFilter_ = filter();
    heading_->setText(bank.filters() > 1     ? fill(tr("Filter %1 (of %2)"), shownFilter_, bank.filters())
                      : bank.appliesToEach() ? tr("Filter, on each channel")
                                             : tr("Filter"));
    channel_->setMaximum(bank.channels() - 1);
    channel_->setVisible(bank.channels() > 1);
    allChannels_->setVisible(bank.channels() > 1);
    rows_->setValue(bank.rows());
    columns_->setValue(bank.columns());
    remove_->setEnabled(bank.canRemove());
    bias_->setEnabled(bank.bias(shownFilter_).has_value());
    bias_->setText(bank.bias(shownFilter_) ? toText(*bank.bias(shownFilter_)) : QString());

    gallery_->setVisible(bank.filters() > 1);
    gallery_->present(bank, shownFilter_, channel_->value(), bench_.view.style());
    const std::span<const double> taps = bank.taps(shownFilter_, channel_->value());
    table_->present({bank.rows(), bank.columns(), {taps.begin(), taps.end()}},
                    ColorScale::spanning(taps, bench_.view.style()));
}

void FilterEditor::change(const QString& label, const std::function<void(FilterBank&)>& edit) {
    if (!bank_) return;
    FilterBank bank = *bank_;
    if (const std::optional<QString> failure = failureOf([&] { edit(bank); })) {
        present();
        return emit bench_.document.refused(*failure, {});
    }
    Experiment experiment = bench_.document.experiment();
    experiment.steps[step_] = bank.written();
    bench_.document.apply({label, experiment});
}

void FilterEditor::paste(const QString& text) {
    Tensor block;
    const std::optional<QString> failure = failureOf([&] {
        block = toTensor(*assetFromText(text, tr("The clipboard")), {}, DType::F64);
        if (MapShape(block.shape()).maps != 1)
            fail(tr("The clipboard holds %1 values, but this grid takes one matrix. Paste it on the maps "
                    "instead."),
                 block.shape());
    });
    if (failure) return emit bench_.document.refused(*failure, {});

    // A block goes where the current cell is if it fits there, and otherwise becomes the whole filter.
    const MapShape size(block.shape());
    QPoint corner(std::max(table_->currentIndex().column(), 0), std::max(table_->currentIndex().row(), 0));
    change(tr("Paste weights"), [&](FilterBank& bank) {
        if (!QRect(0, 0, bank.columns(), bank.rows()).contains(size.bounds().translated(corner))) {
            bank.resize(size.height, size.width);
            corner = {};
        }
        for (int channel = 0; channel < bank.channels(); ++channel) {
            for (int tap = 0;
                 tap < size.area() && (channel == channel_->value() || allChannels_->isChecked()); ++tap) {
                bank.at(filter(), channel, corner.y() + tap / size.width, corner.x() + tap % size.width) =
                    block.at(tap);
            }
        }
    });
}

} // namespace convscope
