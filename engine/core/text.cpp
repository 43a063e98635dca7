#include "engine/core/text.h"

#include <QLocale>
#include <QObject>
#include <QStringList>

namespace convscope {

QString toText(double number, int digits) {
    return QString::number(number, 'g', digits);
}

QString toText(const Shape& shape) {
    if (shape.empty()) return QObject::tr("scalar");
    QStringList sizes;
    for (const int64_t size : shape) sizes << QString::number(size);
    return sizes.join(u'×');
}

QString exactText(double number) {
    return toText(number, QLocale::FloatingPointShortest);
}

QString bytesText(double bytes) {
    return QLocale::c().formattedDataSize(static_cast<qint64>(std::min(bytes, 9e18)), 1,
                                          QLocale::DataSizeSIFormat);
}

QString durationText(double seconds) {
    const auto threeDigits = [](double value) {
        return QString::number(value, 'f', value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
    };
    if (seconds < 0.9995e-3) return threeDigits(seconds * 1e6) + " µs";
    if (seconds < 0.9995) return threeDigits(seconds * 1e3) + " ms";
    return threeDigits(seconds) + " s";
}

} // namespace convscope
