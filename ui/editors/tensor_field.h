#pragma once

#include <QPushButton>

#include "engine/ops/presets.h"
#include "ui/editors/settings_form.h"

namespace convscope {

/// Chooses a file, preset, number or earlier step, and shows a preset's own settings below.
class TensorField : public QWidget {
    Q_OBJECT

public:
    TensorField(Setting setting, FormContext context, Report report);

    void present(const Value& value);
    /// For a file that is dropped on this field.
    void take(const AssetPtr& asset) const { report_(asset, -1); }

private:
    void fillMenu(QMenu& menu);

    Setting setting_;
    FormContext context_;
    Report report_;
    QPushButton* button_ = new QPushButton;
    std::optional<PresetCall> call_;
    SettingsForm* form_ = nullptr;
    const void* formFor_ = nullptr;
};

} // namespace convscope
