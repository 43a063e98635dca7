#include "ui/editors/filter_gallery.h"

#include <QKeyEvent>

#include "ui/view/numbers.h"
#include "ui/view/theme.h"

namespace convscope {
namespace {

constexpr int galleryPage = 256;

} // namespace

FilterGallery::FilterGallery() {
    setFocusPolicy(Qt::StrongFocus);
    setAccessibleName(tr("Filter gallery"));
    setToolTip(tr("Choose a filter to edit it and to mark its map"));
}

void FilterGallery::present(const FilterBank& bank, int filter, int channel, const Style& style) {
    current_ = filter;
    count_ = bank.filters();
    first_ = filter / galleryPage * galleryPage;
    const int end = std::min(first_ + galleryPage, count_);
    bool coloured = false;
    for (int each = first_; each < end && bank.channels() == 3; ++each) {
        coloured |= !std::ranges::equal(bank.taps(each, 0), bank.taps(each, 1)) ||
                    !std::ranges::equal(bank.taps(each, 0), bank.taps(each, 2));
    }
    const double* begin = bank.taps(first_, 0).data();
    const ColorScale scale = ColorScale::spanning(
        {begin, bank.taps(end - 1, bank.channels() - 1).data() + bank.taps(0, 0).size()}, style);

    tiles_.clear();
    for (int each = first_; each < end; ++each) {
        QImage& tile = tiles_.emplace_back(bank.columns(), bank.rows(), QImage::Format_RGB32);
        auto* const pixels = reinterpret_cast<QRgb*>(tile.bits());
        for (size_t tap = 0; tap < bank.taps(0, 0).size(); ++tap) {
            const auto level = [&](int colour) {
                return std::isfinite(bank.taps(each, colour)[tap]) ? scale.level(bank.taps(each, colour)[tap])
                                                                   : 0;
            };
            pixels[tap] =
                coloured ? qRgb(level(0), level(1), level(2)) : scale(bank.taps(each, channel)[tap]);
        }
    }
    setFixedHeight(em(this) * (tiles_.size() <= 8 ? 5 : tiles_.size() <= 24 ? 9 : 16) / 2);
    update();
}

void FilterGallery::paintEvent(QPaintEvent* /*event*/) {
    if (tiles_.empty()) return;
    QPainter painter(this);
    const TileGrid places = grid();
    for (int index = 0; index < std::ssize(tiles_); ++index)
        painter.drawImage(places.rectOf(index), tiles_[index]);
    paintMarker(painter, QRectF(rectOf(current_)).adjusted(1, 1, -1, -1),
                hasFocus() ? theme().accent : cursorColour);
}

void FilterGallery::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<int> index = tiles_.empty() ? std::nullopt : grid().indexAt(event->pos()))
        emit chosen(first_ + *index);
}

void FilterGallery::keyPressEvent(QKeyEvent* event) {
    const int step = event->key() == Qt::Key_Right ? 1 : event->key() == Qt::Key_Left ? -1 : 0;
    if (step == 0) return QWidget::keyPressEvent(event);
    emit chosen(std::clamp(current_ + step, 0, count_ - 1));
}

} // namespace convscope
