#pragma once

#include "ui/model/workbench.h"
#include "ui/view/color_bar.h"
#include "ui/view/map_canvas.h"
#include "ui/view/plot.h"
#include "ui/view/widgets.h"

namespace convscope {

/// The input's spectrum, the filter's frequency response and the result's spectrum, for the map at the
/// cursor.
class SpectrumPanel : public QWidget {
    Q_OBJECT

public:
    explicit SpectrumPanel(Workbench& bench);

private:
    struct Picture {
        QWidget* box = new QWidget;
        QLabel* caption = new ElidedLabel(true);
        MapCanvas* canvas = nullptr;
        ColorBar* bar = new ColorBar;
    };
    struct Analysis;

    void refresh();
    void present(const Analysis& analysis);

    Workbench& bench_;
    ViewState view_;
    std::array<Picture, 3> pictures_;
    QWidget* factorsBox_ = new QWidget;
    QLabel* factorsCaption_ = new ElidedLabel(true);
    Plot* factors_ = new Plot(tr("The filter's factors"));
    std::pair<std::weak_ptr<const Maps>, int64_t> analysed_;
};

} // namespace convscope
