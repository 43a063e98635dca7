#include "ui/editors/settings_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QWheelEvent>

#include "engine/core/text.h"
#include "ui/editors/tensor_field.h"
#include "ui/model/steps_model.h"
#include "ui/view/widgets.h"

namespace convscope {
namespace {

using Kind = Setting::Kind;

/// Scrolling the form must not change whichever control passes under the mouse.
template <class Control>
class Calm : public Control {
public:
    Calm() {
        this->setFocusPolicy(Qt::StrongFocus);
        this->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

protected:
    void wheelEvent(QWheelEvent* event) override {
        this->hasFocus() ? Control::wheelEvent(event) : event->ignore();
    }
};

QWidget* together(QWidget* first, QWidget* second, int firstShare, int secondShare) {
    auto* both = new QWidget;
    QHBoxLayout* layout = row({first, second}, 4);
    layout->setStretch(0, firstShare);
    layout->setStretch(1, secondShare);
    both->setLayout(layout);
    both->setFocusProxy(first);
    return both;
}

/// An optional setting has one more position below its least, which means "auto".
QSpinBox* spinBox(const Setting& setting) {
    auto* box = new Calm<QSpinBox>;
    const bool optional = setting.fallback.isEmpty();
    box->setRange(static_cast<int>(std::max(setting.least, -1e9)) - (optional ? 1 : 0),
                  static_cast<int>(std::min(setting.most, 1e9)));
    box->setSpecialValueText(optional ? QObject::tr("auto") : QString());
    box->setKeyboardTracking(false);
    return box;
}

void showIn(QSpinBox* box, const QString& text) {
    const QSignalBlocker quiet(box);
    box->setValue(text.isEmpty() ? box->minimum() : text.toInt());
}

QString textOf(const QSpinBox* box) {
    return box->value() == box->minimum() && !box->specialValueText().isEmpty() ? QString()
                                                                                : toText(box->value());
}

Editor integerEditor(const Setting& setting, const Report& report) {
    QSpinBox* box = spinBox(setting);
    QObject::connect(box, &QSpinBox::valueChanged, box, [=] { report(textOf(box), -1); });
    return {box, [box](const Value& value) { showIn(box, value.text); }};
}

Editor pairEditor(const Setting& setting, const Report& report) {
    QSpinBox* down = spinBox(setting);
    QSpinBox* across = spinBox(setting);
    down->setPrefix("↕ ");
    across->setPrefix("↔ ");
    down->setAccessibleName(fill(QObject::tr("%1, down"), setting.label));
    across->setAccessibleName(fill(QObject::tr("%1, across"), setting.label));
    // While the two are equal, the first changes both.
    const auto equal = std::make_shared<bool>(true);
    const auto changed = [=](QSpinBox* box) {
        const bool both = (box == down && *equal) || textOf(down).isEmpty() || textOf(across).isEmpty() ||
                          down->value() == across->value();
        report(both ? textOf(box) : textOf(down) + u',' + textOf(across), -1);
    };
    for (QSpinBox* box : {down, across})
        QObject::connect(box, &QSpinBox::valueChanged, box, [=] { changed(box); });
    return {together(down, across, 1, 1), [=](const Value& value) {
                const QStringList parts =
                    QString(value.text).replace(u'x', u',').replace(u'×', u',').split(u',');
                showIn(down, parts.front());
                showIn(across, parts.back());
                *equal = down->value() == across->value();
            }};
}

Editor textEditor(const Setting& setting, const Report& report) {
    auto* edit = new Calm<QLineEdit>;
    edit->setPlaceholderText(QStringList{"axis", "shape", "order"}.contains(setting.key)
                                 ? QObject::tr("auto")
                                 : QObject::tr("none"));
    QObject::connect(edit, &QLineEdit::editingFinished, edit, [=] {
        if (!edit->isModified()) return;
        edit->setModified(false);
        // Where only one number is wanted, a comma can only be a decimal comma.
        report(setting.kind == Kind::Number ? edit->text().trimmed().replace(u',', u'.')
                                            : edit->text().trimmed(),
               -1);
    });
    return {edit, [edit](const Value& value) {
                if (!edit->isModified()) edit->setText(value.text);
            }};
}

Editor withSlider(const Editor& editor, const Setting& setting, Document& document, const Report& report) {
    const double unit = setting.kind == Kind::Integer || *setting.sliderEnd > 100 ? 1 : 0.1;
    auto* slider = new Calm<QSlider>;
    slider->setOrientation(Qt::Horizontal);
    slider->setRange(qRound(setting.least / unit), qRound(*setting.sliderEnd / unit));
    slider->setAccessibleName(fill(QObject::tr("%1 slider"), setting.label));
    QObject::connect(slider, &QSlider::sliderPressed, &document, &Document::beginGesture);
    QObject::connect(slider, &QSlider::sliderReleased, &document, &Document::endGesture);
    QObject::connect(slider, &QSlider::valueChanged, slider,
                     [=](int position) { report(toText(position * unit), -1); });
    editor.widget->setAccessibleName(setting.label);
    return {together(editor.widget, slider, 2, 3), [=](const Value& value) {
                editor.show(value);
                const QSignalBlocker quiet(slider);
                slider->setValue(qRound(parseNumber(value.text).value_or(0) / unit));
            }};
}

Editor flagEditor(const Report& report) {
    auto* box = new QCheckBox;
    QObject::connect(box, &QCheckBox::clicked, box,
                     [=](bool checked) { report(checked ? "true" : "false", -1); });
    return {box, [box](const Value& value) {
                box->setChecked(value.text.toLower() == "true" || value.text == "1");
            }};
}

/// `listChoices` is asked again whenever the value is shown.
Editor choiceEditor(const std::function<QStringList()>& listChoices, bool editable, const Report& report) {
    auto* box = new Calm<QComboBox>;
    box->setEditable(editable);
    box->setInsertPolicy(QComboBox::NoInsert);
    if (editable) box->setCompleter(nullptr);
    const auto shown = std::make_shared<QString>();
    const auto changed = [=] {
        if (box->currentText() != *shown) report(box->currentText().trimmed(), -1);
    };
    QObject::connect(box, &QComboBox::activated, box, changed);
    if (editable) QObject::connect(box->lineEdit(), &QLineEdit::editingFinished, box, changed);
    return {box, [=](const Value& value) {
                box->clear();
                box->addItems(listChoices());
                if (box->findText(value.text) < 0) box->addItem(value.text);
                box->setCurrentIndex(box->findText(*shown = value.text));
            }};
}

/// Only the numbers of groups that divide the channels.
QStringList groupChoices(const Document& document) {
    const int source = document.plan()->sources[document.selected()];
    const int64_t channels = channelCount(document.plan()->nodes[source].shape);
    QStringList choices;
    for (int64_t groups = 1; groups <= std::min<int64_t>(channels, 4096); ++groups) {
        if (channels % groups == 0) choices << toText(groups);
    }
    return choices << "each";
}

Editor stepEditor(const Document& document, const Report& report) {
    auto* box = new Calm<QComboBox>;
    QObject::connect(box, &QComboBox::activated, box, [=](int index) { report({}, index - 1); });
    return {box, [box, &document](const Value& value) {
                box->clear();
                box->addItem(QObject::tr("previous"));
                for (int step = 0; step < document.selected(); ++step)
                    box->addItem(stepTitle(document.experiment(), step));
                box->setCurrentIndex(
                    value.text.isEmpty() ? 0 : sourceStep(document.experiment(), document.selected()) + 1);
            }};
}

Editor plainEditor(const Setting& setting, const FormContext& context, const Report& report) {
    Document& document = context.document;
    if (setting.key == "groups")
        return choiceEditor([&document] { return groupChoices(document); }, false, report);
    switch (setting.kind) {
        case Kind::Integer: return integerEditor(setting, report);
        case Kind::Pair: return pairEditor(setting, report);
        case Kind::Flag: return flagEditor(report);
        case Kind::Choice:
            return choiceEditor([choices = setting.choices] { return choices; }, false, report);
        case Kind::Padding:
            return choiceEditor(
                [choices = setting.choices] {
                    return choices + QStringList{"0", "1", "2", "3"};
                },
                true, report);
        case Kind::StepName: return stepEditor(document, report);
        case Kind::Tensor:
        case Kind::Operand: {
            auto* field = new TensorField(setting, context, report);
            return {field, [field](const Value& value) { field->present(value); }, true};
        }
        default: return textEditor(setting, report);
    }
}

} // namespace

Editor makeEditor(const Setting& setting, const FormContext& context, const Report& report) {
    Editor editor = plainEditor(setting, context, report);
    if (setting.sliderEnd && setting.kind != Kind::Pair)
        editor = withSlider(editor, setting, context.document, report);
    editor.widget->setObjectName(setting.key);
    editor.widget->setAccessibleName(setting.label);
    editor.widget->setToolTip(tipText(setting.help));
    return editor;
}

SettingsForm::SettingsForm(const SettingsTable& table, const FormContext& context, const Changed& changed) {
    auto* form = new QFormLayout(this);
    form->setContentsMargins({});
    form->setVerticalSpacing(3);
    for (const Setting& setting : table) {
        const Editor editor = makeEditor(setting, context, [changed, setting](const Value& value, int step) {
            changed(setting.key, !value.asset && value.text == setting.fallback ? Value() : value, step);
        });
        editors_.emplace_back(setting, editor);
        if (editor.wide) {
            form->addRow(editor.widget);
        } else {
            form->addRow(formLabel(setting.label, editor.widget), editor.widget);
        }
    }
}

void SettingsForm::present(const std::map<QString, Value>& values) {
    for (const auto& [setting, editor] : editors_)
        editor.show(values.contains(setting.key) ? values.at(setting.key) : Value(setting.fallback));
}

} // namespace convscope
