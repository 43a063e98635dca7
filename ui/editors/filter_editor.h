#pragma once

#include <QLineEdit>
#include <QSpinBox>

#include "ui/editors/filter_gallery.h"
#include "ui/editors/weights_table.h"
#include "ui/model/workbench.h"
#include "ui/view/widgets.h"

namespace convscope {

/// Edits the filters and bias of the convolution that the selected step comes from. The filter shown is that
/// of the map at the cursor.
class FilterEditor : public QWidget {
    Q_OBJECT

public:
    explicit FilterEditor(Workbench& bench);

    bool hasFilters() const { return bank_.has_value(); }

private:
    void load();
    void present();
    int filter() const;
    void choose(int filter);
    void change(const QString& label, const std::function<void(FilterBank&)>& edit);
    void paste(const QString& text);

    Workbench& bench_;
    int step_ = -1;
    std::optional<FilterBank> bank_;
    QByteArray loadedKey_;
    int shownFilter_ = -1;
    QLabel* heading_ = headingLabel();
    FilterGallery* gallery_ = new FilterGallery;
    WeightsTable* table_ = new WeightsTable;
    QSpinBox* channel_ = new QSpinBox;
    QToolButton* allChannels_ = toolButton(tr("All"), tr("Change the weight in all channels at once"));
    QSpinBox* rows_ = new QSpinBox;
    QSpinBox* columns_ = new QSpinBox;
    QLineEdit* bias_ = new QLineEdit;
    QToolButton* remove_;
};

} // namespace convscope
