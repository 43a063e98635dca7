// Other people's test sets, which lie outside the project.

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonDocument>
#include <numeric>

#include "engine/io/describe.h"
#include "tests/io/helpers.h"

using namespace convscope;
using namespace convscope::testing;

namespace {

QString outside(const QString& name) {
    return QDir(CONVSCOPE_TEST_DATA).filePath(name);
}

Tensor readOutside(const QString& name, const ReadOptions& options = {}) {
    return tensorOf(readAsset(outside(name)), options);
}

double meanDifference(const Tensor& first, const Tensor& second) {
    if (first.shape() != second.shape()) return HUGE_VAL;
    constexpr int64_t mostSamples = 100'000;
    const int64_t step = 1 + first.count() / mostSamples;
    double sum = 0;
    for (int64_t index = 0; index < first.count(); index += step)
        sum += std::abs(first.at(index) - second.at(index));
    return sum * static_cast<double>(step) / static_cast<double>(first.count());
}

} // namespace

class IoOutsideFilesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!QFileInfo::exists(outside("pngsuite"))) QSKIP("The outside test sets are absent.");
    }

    void everyFileReadsOrIsRefusedWithItsReason() {
        QStringList refusals;
        int read = 0;
        for (const char* set : {"exif-orientation", "image-formats", "pngsuite/png", "tensors"}) {
            for (QDirIterator files(outside(set), QDir::Files, QDirIterator::Subdirectories);
                 files.hasNext();) {
                const QString path = files.next();
                if (path.endsWith(".txt")) continue;
                for (const ArchiveMember& member : describeFile(path).tensors) {
                    const QString reference = member.name.isEmpty() ? path : path + '#' + member.name;
                    Shape shape;
                    if (failureOf([&] { shape = tensorOf(readAsset(reference)).shape(); })) {
                        refusals << member.type;
                    } else {
                        QCOMPARE(shape, member.shape);
                        ++read;
                    }
                }
            }
        }
        refusals.sort();
        QCOMPARE(refusals, QStringList({"complex", "structured"}));
        QVERIFY(read > 300);
    }

    void photographsAreUpright() {
        const Tensor upright = readOutside("exif-orientation/Landscape_1.jpg");
        QCOMPARE(upright.shape(), Shape({1, 3, 1200, 1800}));
        // Each shows its own digit. A mirrored one would differ by 0.29.
        for (int number = 2; number <= 8; ++number) {
            QVERIFY(meanDifference(readOutside(fill("exif-orientation/Landscape_%1.jpg", number)), upright) <
                    0.02);
        }
    }

    void twinsAgree() {
        const std::tuple<const char*, const char*, double> twins[] = {
            {"blue-purple-pink.lossless.webp", "blue-purple-pink.png", 0},
            {"gopher-doc.with-alpha.lossless.webp", "gopher-doc.with-alpha.png", 0},
            {"16bit.cropped.tif", "16bit.MM.cropped.tif", 0},
            {"pal8topdown.bmp", "pal8rle.bmp", 0},
            {"jpg-progressive.jpg", "jpg-progressive.png", 0.01},
            {"jpg-cmyk-1.jpg", "jpg-cmyk-1.png", 0.01},
            {"hopper_orientation_6.webp", "hopper.webp", 0.03},
        };
        for (const auto& [first, second, tolerance] : twins) {
            const QString set = "image-formats/";
            QVERIFY2(meanDifference(readOutside(set + first), readOutside(set + second)) <= tolerance, first);
        }
    }

    void pngSuiteMatchesItsPixelLists() {
        const QFileInfoList lists = QDir(outside("pngsuite/json")).entryInfoList(QDir::Files);
        QVERIFY(!lists.isEmpty());
        for (const QFileInfo& list : lists) {
            const QJsonArray rgba = QJsonDocument::fromJson(contentsOf(list.filePath())).array();
            const Tensor tensor =
                readOutside(fill("pngsuite/png/%1.png", list.baseName()),
                            {.alpha = ReadOptions::Alpha::Keep, .color = ReadOptions::Color::Rgb});
            const double white = list.baseName().endsWith("16") ? 65535 : 255;
            const int64_t pixels = rgba.size() / 4;
            for (int64_t index = 0; index < rgba.size(); ++index) {
                const int64_t at = index % 4 * pixels + index / 4;
                const double value = at < tensor.count() ? tensor.at(at) : 1;
                QVERIFY2(value == rgba[index].toDouble() / white, qPrintable(list.baseName()));
            }
        }
        QVERIFY(readOutside("pngsuite/png/basn0g16.png").at(1) == 2304 / 65535.0);
        QCOMPARE(readOutside("pngsuite/png/basn4a08.png").shape(), Shape({1, 1, 32, 32}));
    }

    void tiffsKeepTheirValues() {
        const auto lowestAndHighest = [](const QString& name) {
            const std::vector<double> values = readOutside("image-formats/" + name).toVector();
            const auto [low, high] = std::minmax_element(values.begin(), values.end());
            return fill("%1 %2", *low, *high);
        };
        // From OpenCV's reader.
        QCOMPARE(lowestAndHighest("int16.tif"), "-5000 4998");
        QCOMPARE(lowestAndHighest("gradient-1c-32b-float.tiff"), "0.000893528 0.998265");
        QCOMPARE(lowestAndHighest("gradient-3c-32b-float.tiff"), "0.00286045 1");
        QCOMPARE(lowestAndHighest("predictor-3-gray-f32.tif"), "0 0.999264");
        QVERIFY(readAsset(outside("image-formats/multipage.tif"))->note.contains("first of its 2 pages"));
    }

    void tensorsKeepTheirOrder() {
        QCOMPARE(spelled(readOutside("tensors/npyio/data_float32_2x3_forder.npy")), "2×3: 0 2 4 1 3 5");
        std::vector<double> counting(24);
        std::iota(counting.begin(), counting.end(), 0);
        for (const char* endian : {"big", "little"}) {
            for (const char* order : {"fortran", "standard"}) {
                QCOMPARE(spelled(readOutside(
                             fill("tensors/ndarray-npy/example_f64_%1_endian_%2.npy", endian, order))),
                         spelled(Tensor::of({2, 3, 4}, counting)));
            }
        }
        QCOMPARE(biasOf(listArchive(outside("tensors/burn/mnist.safetensors")), "conv1.weight").value_or(""),
                 "conv1.bias");
    }
};

QTEST_GUILESS_MAIN(IoOutsideFilesTest)
#include "io_outside_files_test.moc"
