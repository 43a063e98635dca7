#pragma once

#include <QWidget>

#include "engine/inspect/explain.h"
#include "ui/model/workbench.h"

namespace convscope {

/// A × B = C as heat maps, about the cursor. A convolution is shown as its weights times im2col.
class MatmulPanel : public QWidget {
    Q_OBJECT

public:
    explicit MatmulPanel(Workbench& bench);

    const std::optional<ProductWindow>& product() const { return product_; }
    /// Where a cell of A (0), B (1) or C (2) is drawn.
    QRectF cellRect(int matrix, int row, int column) const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    void refresh();
    std::optional<Spot> spotAt(QPointF point) const;
    QString captionOf(int matrix) const;

    Workbench& bench_;
    std::optional<ProductWindow> product_;
    bool isConv_ = false;
};

} // namespace convscope
