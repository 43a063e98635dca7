#pragma once

#include <QPainter>
#include <QWidget>
#include <functional>

namespace convscope {

/// Boxes, curves and points on two axes. Every chart in the program is one of these.
struct Chart {
    struct Box {
        QRectF area;
        QColor color;
    };
    struct Curve {
        QPolygonF points;
        QColor color;
        double width = 2;
        bool dashed = false;
    };
    /// A dot if it has a colour, and text to its right.
    struct Mark {
        QPointF at;
        QString text;
        QColor color;
        QString tip;
    };
    /// An upright line, with a label.
    struct Rule {
        double x;
        QString text;
    };

    std::vector<Box> boxes;
    std::vector<Curve> curves;
    std::vector<Mark> marks;
    std::vector<std::pair<QString, QColor>> legend;
    /// In place of numbers on the y axis: row i lies at y = −i.
    QStringList rows;
    /// The part of the plane to show. By default, all that is drawn.
    QRectF range;
    std::function<QString(double)> xText;
    std::function<QString(double)> yText;
    std::vector<Rule> rules;
    bool logX = false;
    bool logY = false;
    /// By default, round numbers.
    std::vector<double> xTicks;
    QString xTitle;
    QString yTitle;
    /// Whether the marks' texts move out of each other's way.
    bool spreadsLabels = false;
    /// Shown while there is nothing to draw.
    QString placeholder;

    bool isEmpty() const { return boxes.empty() && curves.empty() && marks.empty(); }
    void paint(QPainter& painter, QRectF area) const;
};

class Plot : public QWidget {
    Q_OBJECT

public:
    explicit Plot(const QString& name);

    const Chart& chart() const { return chart_; }
    void setChart(Chart chart);
    QFont chartFont() const;
    /// Of the nearest mark.
    QString tipAt(QPointF point) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Chart chart_;
};

} // namespace convscope
