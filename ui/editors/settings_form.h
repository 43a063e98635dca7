#pragma once

#include <QWidget>

#include "engine/ops/settings.h"
#include "ui/model/document.h"

namespace convscope {

/// What the editors of a form may ask of the window around them.
struct FormContext {
    Document& document;
    /// Lets the user pick a file, and hands over its content once it is read.
    std::function<void(std::function<void(const AssetPtr&)>)> chooseFile;
};

/// The control for one setting. `show` never reports back.
struct Editor {
    QWidget* widget = nullptr;
    std::function<void(const Value&)> show;
    /// If so, it takes a whole row, below its label.
    bool wide = false;
};

/// Reports the user's new value. If `step` is not -1, the value is that step's name, once it has one.
using Report = std::function<void(const Value& value, int step)>;

Editor makeEditor(const Setting& setting, const FormContext& context, const Report& report);

/// A labelled editor for each row of a settings table.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    using Changed = std::function<void(const QString& key, const Value& value, int step)>;

    SettingsForm(const SettingsTable& table, const FormContext& context, const Changed& changed);
    void present(const std::map<QString, Value>& values);

private:
    std::vector<std::pair<Setting, Editor>> editors_;
};

} // namespace convscope
