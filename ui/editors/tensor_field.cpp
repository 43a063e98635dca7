#include "ui/editors/tensor_field.h"

#include <QFormLayout>
#include <QPointer>

#include "engine/core/text.h"
#include "ui/model/steps_model.h"
#include "ui/view/widgets.h"

namespace convscope {

TensorField::TensorField(Setting setting, FormContext context, Report report)
    : setting_(std::move(setting)), context_(std::move(context)), report_(std::move(report)) {
    button_->setMenu(freshMenu(button_, [this](QMenu& menu) { fillMenu(menu); }));
    button_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    button_->setProperty("field", true);
    button_->setAccessibleName(setting_.label);
    setFocusProxy(button_);
    auto* layout = new QFormLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(3);
    layout->addRow(formLabel(setting_.label, button_), button_);
}

void TensorField::fillMenu(QMenu& menu) {
    const auto offer = [this](QMenu& where, const QString& text, const Value& value, int step = -1) {
        where.addAction(text, this, [this, value, step] { report_(value, step); });
    };
    const bool isWeights = setting_.key == "weights";
    const Document& document = context_.document;
    if (setting_.key == "bias" || setting_.key == "mean" || setting_.key == "var")
        offer(menu, tr("None"), {});
    for (int step = 0; setting_.kind == Setting::Kind::Operand && step < document.selected(); ++step) {
        offer(menu, literal(stepTitle(document.experiment(), step)), {}, step);
    }
    menu.addSeparator();
    menu.addAction(tr("A file…"), this, [this] {
        context_.chooseFile([field = QPointer(this)](const AssetPtr& asset) {
            if (field) field->take(asset);
        });
    });
    if (!isWeights && setting_.key != "source" &&
        !(setting_.key == "with" && document.selectedStep().operation == "matmul")) {
        offer(menu, tr("A number"), setting_.key == "bias" ? "0" : "1");
    }
    menu.addSeparator();
    for (const Preset& preset : presets()) {
        if ((preset.kind == Preset::Kind::Filter) == isWeights)
            offer(menu, preset.name + u'\t' + preset.summary, preset.name);
    }
}

void TensorField::present(const Value& value) {
    static const SettingsTable numberTable{
        {"number", Setting::Kind::Number, "", tr("Value"), tr("A number, or a fraction such as 1/9.")}};
    const auto& steps = context_.document.experiment().steps;
    const bool namesStep =
        setting_.kind == Setting::Kind::Operand && std::ranges::count(steps, value.text, &Step::name) > 0;
    const bool isNumber = !value.asset && parseNumber(value.text);
    call_ = value.asset || namesStep ? std::nullopt : PresetCall::parse(value.text);
    // Qt 6.4 ignores the padding of a button whose arrow is styled, so an en space stands in for it.
    button_->setText(QChar(0x2002) + literal(call_                  ? call_->preset->name
                                             : isNumber             ? tr("a number")
                                             : value.text.isEmpty() ? tr("none")
                                                                    : value.text));
    button_->setToolTip(tipText(value.asset ? value.text : setting_.help));

    const SettingsTable* table = call_ ? &call_->preset->settings : isNumber ? &numberTable : nullptr;
    if (std::exchange(formFor_, table) != table) {
        if (form_ != nullptr) retire(std::exchange(form_, nullptr));
        if (table == nullptr || table->empty()) return;
        form_ = new SettingsForm(
            *table, context_, [this](const QString& key, const Value& changed, int /*step*/) {
                if (!call_) return report_(changed, -1);
                PresetCall call = *call_;
                call.values[key] = changed;
                std::erase_if(call.values, [](const auto& entry) { return entry.second.text.isEmpty(); });
                report_(call.text(), -1);
            });
        static_cast<QFormLayout*>(layout())->addRow(form_);
    }
    if (form_ != nullptr) form_->present(call_ ? call_->values : std::map<QString, Value>{{"number", value}});
}

} // namespace convscope
