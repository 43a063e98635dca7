#pragma once

#include "ui/panels/pane.h"

namespace convscope {

/// The first image or the step's own input, with the part that the cursor's value depends on.
class InputPane : public Pane {
    Q_OBJECT

public:
    explicit InputPane(Workbench& bench);

    const MapCanvas::Window& cursorWindow() const { return window_; }

protected:
    Spot spotToRead() const override;

private:
    void refresh();
    MapCanvas::Window findWindow() const;

    Workbench& bench_;
    QToolButton* stepInput_;
    MapCanvas::Window window_;
};

} // namespace convscope
