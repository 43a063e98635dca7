#pragma once

#include <QAbstractScrollArea>

#include "engine/inspect/explain.h"
#include "ui/view/color_scale.h"

namespace convscope {

/// Each channel's patch × weights = products, side by side. Only those in view are painted.
class PartsView : public QAbstractScrollArea {
    Q_OBJECT

public:
    PartsView();
    void setParts(std::vector<Explanation::Part> parts, const Style& style);
    const std::vector<Explanation::Part>& parts() const { return parts_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void arrange();
    /// Of a part's inputs (0), weights (1) or products (2).
    QPointF cornerOf(int part, int grid) const;

    std::vector<Explanation::Part> parts_;
    std::array<ColorScale, 3> scales_;
    double cell_ = 1;
    double gridPitch_ = 1;
    double partPitch_ = 1;
};

} // namespace convscope
