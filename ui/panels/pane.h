#pragma once

#include "ui/model/workbench.h"
#include "ui/view/color_bar.h"
#include "ui/view/map_canvas.h"
#include "ui/view/widgets.h"

namespace convscope {

/// A canvas under a header, above its colour bar and the value at the cursor.
class Pane : public QFrame {
    Q_OBJECT

public:
    Pane(ViewState& view, Worker& viewer, const QString& name);

    void setLook(const Look& look);
    MapCanvas& canvas() const { return *canvas_; }
    ColorBar& colorBar() const { return *bar_; }
    QLabel& title() const { return *title_; }
    QLabel& subtitle() const { return *subtitle_; }
    QLabel& readout() const { return *readout_; }

protected:
    QHBoxLayout& header() const { return *header_; }
    /// Where to read this pane's value for the view's cursor.
    virtual Spot spotToRead() const { return view_.cursor(); }

    void readValue();

private:
    ViewState& view_;
    Worker& viewer_;
    QLabel* title_ = new ElidedLabel;
    QLabel* subtitle_ = new ElidedLabel(true);
    QHBoxLayout* header_ = row({title_}, 4);
    MapCanvas* canvas_;
    ColorBar* bar_ = new ColorBar;
    QLabel* readout_ = new ElidedLabel;
};

} // namespace convscope
