#pragma once

#include <QTabWidget>

#include "ui/editors/filter_editor.h"
#include "ui/editors/settings_form.h"

namespace convscope {

/// The selected step's settings and its output's size and, on a second tab, the filter editor.
class Inspector : public QTabWidget {
    Q_OBJECT

public:
    Inspector(Workbench& bench, FormContext context);
    /// Narrower, a pair of numbers could not be read.
    QSize minimumSizeHint() const override;

private:
    void refresh();
    void change(const QString& key, const Value& value, int namedStep);

    Document& document_;
    FormContext context_;
    QLabel* title_ = new ElidedLabel;
    QLabel* summary_ = mutedLabel();
    QLabel* formula_ = mutedLabel();
    QVBoxLayout* settings_ = nullptr;
    SettingsForm* form_ = nullptr;
    /// The step and operation that the form is for.
    std::pair<int, QString> formFor_;
};

} // namespace convscope
