#include <QDir>
#include <QTemporaryDir>

#include "engine/io/describe.h"
#include "engine/io/write.h"
#include "tests/io/helpers.h"
#include "tests/io/picture_files.h"

using namespace convscope;
using namespace convscope::testing;

namespace {

using Alpha = ReadOptions::Alpha;
using Color = ReadOptions::Color;

constexpr ReadOptions::Range asBytes{0, 255};

QString levels(const QByteArray& file, ReadOptions options = {}, double white = 255) {
    options.range = {0, white};
    return spelled(tensorOf(file, options), 6);
}

QByteArray hex(const char* digits) {
    return QByteArray::fromHex(digits);
}

QByteArrayList oneOfEachFormat() {
    const QImage image = noise(9, 7);
    QByteArrayList files{gifFile("000000ff0000"), tiffFile({}, {hex("010203040506")})};
    for (const char* format : {"png", "jpeg", "bmp", "webp", "ppm"}) files << encoded(image, format);
    return files;
}

} // namespace

class IoPicturesTest : public QObject {
    Q_OBJECT

private slots:
    void levelsAreExact() {
        const QImage image = noise(300, 250); // enough for threads
        for (const char* format : {"png", "bmp", "ppm"}) {
            const AssetPtr asset = assetFromBytes(encoded(image, format), "x");
            const Tensor wide = tensorOf(asset);
            const Tensor narrow = toTensor(*asset, {}, DType::F32);
            QCOMPARE(wide.shape(), Shape({1, 3, 250, 300}));
            for (int index = 0; index < wide.count(); index += 7) {
                const QRgb level =
                    image.pixel(index % 300, index / 300 % 250) >> (16 - index / 75000 * 8) & 255;
                QVERIFY(wide.at(index) == level / 255.0 &&
                        narrow.at(index) == static_cast<float>(level) / 255);
            }
        }
    }

    void keepsSixteenBits() {
        QImage image(1, 1, QImage::Format_RGBA64);
        image.setPixelColor(0, 0, QColor::fromRgba64(1, 2304, 65534, 3));
        QCOMPARE(levels(encoded(image, "png"), {.alpha = Alpha::Keep}, 65535), "1×4×1×1: 1 2304 65534 3");
        QCOMPARE(levels("P5 2 1 65535\n" + hex("0901ffff"), {}, 65535), "1×1×1×2: 2305 65535");
        QCOMPARE(levels("P3\n# note\n1 1\n1023\n1 2 1023\n", {}, 1023), "1×3×1×1: 1 2 1023");
    }

    void readsPngTransparentColors() {
        const QByteArray deep =
            pngFile("0000000200000001 1002", "tRNS" + hex("000100020003"), "00 000100020003 000100020004");
        QCOMPARE(levels(deep, {.alpha = Alpha::Keep}, 65535), "1×4×1×2: 1 1 2 2 3 4 0 65535");
        const QByteArray grey = pngFile("0000000200000001 0800", "tRNS" + hex("0009"), "00 0907");
        QCOMPARE(levels(grey, {.alpha = Alpha::Keep}), "1×2×1×2: 9 7 0 255");
    }

    void greyHasOneChannel() {
        QImage paletted(2, 1, QImage::Format_Indexed8);
        paletted.setColorTable({qRgb(9, 9, 9), qRgb(7, 7, 7)});
        paletted.fill(1);
        for (const char* format : {"png", "bmp"}) QCOMPARE(levels(encoded(paletted, format)), "1×1×1×2: 7 7");
        QCOMPARE(levels(encoded(rowOf({0xFF808080}, QImage::Format_Grayscale8), "jpeg")), "1×1×1×1: 128");
        QCOMPARE(levels(gifFile("090909070707")), "1×1×1×2: 7 9");
        QCOMPARE(levels(gifFile("010203040506")), "1×3×1×2: 4 1 5 2 6 3");
        QCOMPARE(levels("P1 3 1 101"), "1×1×1×3: 0 255 0");
        QCOMPARE(levels("P4 3 1\n\xA0"), "1×1×1×3: 0 255 0");
    }

    void readsTiffLayouts() {
        QCOMPARE(levels(tiffFile({{TIFFTAG_BITSPERSAMPLE, 16}, {TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_INT}},
                                 {hex("ec78 0001 0002 0003 0004 7fff")}),
                        {}, 1),
                 "1×1×2×3: -5000 1 2 3 4 32767");
        QCOMPARE(levels(tiffFile({{TIFFTAG_BITSPERSAMPLE, 12}}, {hex("001002fff0 0040050060")}), {}, 4095),
                 "1×1×2×3: 1 2 4095 4 5 6");
        for (const int photometric : {PHOTOMETRIC_MINISWHITE, PHOTOMETRIC_PALETTE}) {
            QCOMPARE(levels(tiffFile({{TIFFTAG_BITSPERSAMPLE, 1}, {TIFFTAG_PHOTOMETRIC, photometric}},
                                     {hex("a040")}),
                            {}, 1),
                     "1×1×2×3: 0 1 0 1 0 1");
        }
        QCOMPARE(levels(tiffFile({{TIFFTAG_IMAGEWIDTH, 1},
                                  {TIFFTAG_SAMPLESPERPIXEL, 3},
                                  {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                  {TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE}},
                                 {hex("0102"), hex("0304"), hex("0506")})),
                 "1×3×2×1: 1 2 3 4 5 6");
        QCOMPARE(levels(tiffFile({{TIFFTAG_IMAGEWIDTH, 1},
                                  {TIFFTAG_SAMPLESPERPIXEL, 4},
                                  {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}},
                                 {hex("ff000000 000000ff")})),
                 "1×3×2×1: 0 0 255 0 255 0");
        QCOMPARE(levels(tiffFile({{TIFFTAG_IMAGEWIDTH, 1}, {TIFFTAG_SAMPLESPERPIXEL, 2}}, {hex("1133 0000")},
                                 EXTRASAMPLE_ASSOCALPHA),
                        {.alpha = Alpha::Keep}),
                 "1×2×2×1: 85 0 51 0");
        const Tensor tiled =
            tensorOf(tiffFile({{TIFFTAG_IMAGEWIDTH, 17}, {TIFFTAG_TILEWIDTH, 16}, {TIFFTAG_TILELENGTH, 16}},
                              {QByteArray(256, 0), QByteArray(256, '\xFF')}));
        QCOMPARE(spelled(tiled.slice(15, {3})), "3: 0 1 0");
    }

    void turnsUpright() {
        const char* const upright[] = {"2×3: 1 2 3 4 5 6", "2×3: 3 2 1 6 5 4", "2×3: 6 5 4 3 2 1",
                                       "2×3: 4 5 6 1 2 3", "3×2: 1 4 2 5 3 6", "3×2: 4 1 5 2 6 3",
                                       "3×2: 6 3 5 2 4 1", "3×2: 3 6 2 5 1 4"};
        for (int orientation = 1; orientation <= 8; ++orientation) {
            QCOMPARE(levels(tiffFile({{TIFFTAG_ORIENTATION, orientation}}, {hex("010203040506")})),
                     QString("1×1×") + upright[orientation - 1]);
            const QByteArray exif = "eXIfMM" + hex("002a 00000008 0001 0112 0003 00000001 00") +
                                    static_cast<char>(orientation) + hex("0000");
            QCOMPARE(levels(pngFile("0000000300000002 0800", exif, "00010203 00040506")),
                     QString("1×1×") + upright[orientation - 1]);
        }
    }

    void appliesAlphaAndColor() {
        const QByteArray file = encoded(rowOf({qRgba(255, 0, 100, 51)}), "png");
        QCOMPARE(levels(file), "1×3×1×1: 255 204 224");
        QCOMPARE(levels(file, {.alpha = Alpha::Black}), "1×3×1×1: 51 0 20");
        QCOMPARE(levels(file, {.alpha = Alpha::Drop, .color = Color::Bgr}), "1×3×1×1: 100 0 255");
        QCOMPARE(levels(file, {.alpha = Alpha::Keep, .color = Color::Gray}), "1×2×1×1: 87.645 51");
        QCOMPARE(levels("P2 1 1 255 7", {.alpha = Alpha::Keep, .color = Color::Rgb}), "1×3×1×1: 7 7 7");
    }

    void normalises() {
        const QByteArray file = "P3 1 1 4 0 2 4";
        QCOMPARE(spelled(tensorOf(file, {.range = {-1, 1}})), "1×3×1×1: -1 0 1");
        QCOMPARE(spelled(tensorOf(file, {.mean = {0.5}, .deviation = {1, 2, 4}})), "1×3×1×1: -0.5 0 0.125");
        VERIFY_REFUSED(tensorOf(file, {.mean = {1, 2}}), "one for each channel (3)");
        VERIFY_REFUSED(tensorOf(file, {.deviation = {0}}), "cannot be 0");
        VERIFY_REFUSED(tensorOf(file, {.resize = {{0, 4}}}), "cannot be resized");
        VERIFY_REFUSED(tensorOf(file, {.resize = {{1'000'000, 1'000'000}}}), "No room");
    }

    void resizesAsPyTorchDoes() {
        // From torch.nn.functional.interpolate(mode="bilinear", antialias=True).
        const QByteArray ramp = "[[0, 1, 4, 9, 16], [25, 36, 49, 64, 81], [0, 0, 100, 0, 0]]";
        QCOMPARE(spelled(tensorOf(ramp, {.resize = {{2, 2}}}), 8),
                 "2×2: 14.852273 30.352273 27.977273 38.477273");
        QCOMPARE(spelled(tensorOf("[[0, 4]]", {.resize = {{1, 4}}})), "1×4: 0 1 3 4");
    }

    void appliesOptionsToTensors() {
        const AssetPtr asset = assetFromText("[[[1, 2, 3], [4, 5, 6]]]", "x");
        QVERIFY(tensorOf(asset).data() == std::get<Tensor>(asset->content).data());
        QCOMPARE(spelled(tensorOf(asset, {.channelsLast = true})), "3×1×2: 1 4 2 5 3 6");
        QCOMPARE(spelled(tensorOf(asset, {.channelsLast = true, .color = Color::Bgr})), "3×1×2: 3 6 2 5 1 4");
        QCOMPARE(shapeAsRead(*asset, {.channelsLast = true, .color = Color::Gray}), Shape({1, 1, 2}));
        QCOMPARE(spelled(tensorOf("[[1, 2]]", {.color = Color::Rgb})), "3×1×2: 1 2 1 2 1 2");
        QCOMPARE(spelled(tensorOf("[[[[1]], [[2]]], [[[3]], [[4]]]]", {.alpha = Alpha::Drop})),
                 "2×1×1×1: 1 3");
        QCOMPARE(spelled(tensorOf("[1, 2]", {.range = asBytes})), "2: 255 510");
        VERIFY_REFUSED(tensorOf("[[[1]], [[2]]]", {.color = Color::Gray}), "needs 1 or 3 channels");
        VERIFY_REFUSED(tensorOf("[1, 2]", {.resize = {{2, 2}}}), "2 to 4 axes");
    }

    void folderMakesABatch() {
        const QTemporaryDir folder;
        VERIFY_REFUSED(readAsset(folder.path()), "holds no pictures");
        saved(folder.filePath("frame10.ppm"), "P3 1 1 255 1 2 3");
        saved(folder.filePath("frame2.pgm"), "P2 2 1 255 6 8");
        saved(folder.filePath("labels.txt"), "1 2");
        const AssetPtr batch = readAsset(folder.path());
        VERIFY_REFUSED(tensorOf(batch), "frame2.pgm is 1×2 and frame10.ppm is 1×1. Add resize=1,2");
        QCOMPARE(levels(assetToBytes(*batch), {.resize = {{1, 1}}}), "2×3×1×1: 7 7 7 1 2 3");
        QCOMPARE(describeFile(folder.path()).tensors.size(), 2U);
        QCOMPARE(shapeAsRead(*assetFromPictures({batch, batch}, "x"), {.resize = {{4, 5}}}),
                 Shape({4, 3, 4, 5}));
        VERIFY_REFUSED(assetFromPictures({batch, assetFromText("1", "typed")}, "x"),
                       "typed is not a picture");
    }

    void picturesAreEmbeddedAsTheyCame() {
        for (const QByteArray& file : oneOfEachFormat())
            QCOMPARE(assetToBytes(*assetFromBytes(file, "x")), file);
        const AssetPtr pasted =
            assetFromImage(rowOf({qRgba(255, 0, 0, 51)}, QImage::Format_ARGB32_Premultiplied), "x");
        QCOMPARE(levels(assetToBytes(*pasted), {.alpha = Alpha::Keep}), "1×4×1×1: 255 0 0 51");
        VERIFY_REFUSED(assetFromImage({}, "x"), "empty");
    }

    void opensWhatQtWouldRefuseAsLarge() {
        QImage image(8000, 6000, QImage::Format_RGB32);
        image.fill(Qt::red);
        QCOMPARE(shapeAsRead(*assetFromBytes(encoded(image, "jpeg"), "x"), {}), Shape({1, 3, 6000, 8000}));
    }

    void refusesHalfWrittenFiles() {
        for (const QByteArray& file : oneOfEachFormat()) {
            // A GIF's last byte and a TIFF's last four only say that no other picture follows.
            for (qsizetype length = 1; length < file.size() - 4; ++length) {
                VERIFY_REFUSED(tensorOf(file.first(length)), "Cannot read file.");
            }
        }
        const QByteArray jpeg = encoded(noise(64, 64), "jpeg");
        VERIFY_REFUSED(tensorOf(jpeg.first(jpeg.size() / 2).leftJustified(jpeg.size(), 0)), "cut short");
    }

    void refusesHeadersThatPromiseTooMuch() {
        QByteArray jpeg = encoded(noise(8, 8), "jpeg");
        VERIFY_REFUSED(tensorOf(jpeg.replace(jpeg.indexOf("\xFF\xC0") + 5, 4, hex("30003000"))),
                       "promises 12288×12288");
        VERIFY_REFUSED(tensorOf(pngFile("0000300000003000 0800", "teXt", "00")), "promises");
        VERIFY_REFUSED(tensorOf(encoded(noise(8, 8), "bmp").replace(18, 8, hex("0030000000300000"))),
                       "promises");
        VERIFY_REFUSED(tensorOf("P5 9999999999 9999999999 255\n"), "promises");
        VERIFY_REFUSED(tensorOf(tiffFile({{TIFFTAG_IMAGEWIDTH, 30000}, {TIFFTAG_IMAGELENGTH, 30000}}, {"x"})),
                       "limit of 500 megapixels");
    }

    void survivesDamage() {
        const auto printing =
            qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
        const auto restore = qScopeGuard([&] { qInstallMessageHandler(printing); });
        for (const QByteArray& file : oneOfEachFormat()) QVERIFY(refusalsAmongMutations(file, 300) > 10);
    }

    void writesPng() {
        const QString path = folder_.filePath("out.png");
        const auto written = [&](const Shape& shape, const std::vector<double>& values) {
            const QString note = writeTensors(path, {{"", Tensor::of(shape, values)}});
            return (levels(contentsOf(path), {.alpha = Alpha::Keep}) + ' ' + note).trimmed();
        };
        QCOMPARE(written({1, 3}, {0.2, 0.4, 1.0000001}), "1×1×1×3: 51 102 255");
        QCOMPARE(written({1, 3, 1, 1}, {0, 0.2, 1}), "1×3×1×1: 0 51 255");
        QCOMPARE(written({4, 1, 1}, {0, 0.2, 1, 0.4}), "1×4×1×1: 0 51 255 102");
        QCOMPARE(written({5, 1, 1}, {0.2, 0.4, 0.6, 0.8, 1}), "1×1×2×3: 51 102 153 204 255 0");
        QCOMPARE(written({3}, {-1, 0, 4}),
                 "1×1×1×3: 0 51 255 Values were rescaled: black is -1 and white is 4.");
        QVERIFY(written({2}, {7, 7}).startsWith("1×1×1×2: 255 255 Values were rescaled"));
        QVERIFY(written({3}, {NAN, 0.2, HUGE_VAL})
                    .startsWith("1×1×1×3: 0 51 255 Values that are not finite (2)"));
    }

    void tiffReadsBackExactly() {
        std::mt19937 random(1);
        const QString path = folder_.filePath("out.tif");
        for (int round = 0; round < 100; ++round) {
            const Tensor tensor = randomTensor(random, 3, round % 2 == 0 ? DType::F32 : DType::F64);
            QCOMPARE(writeTensors(path, {{"", tensor}}), "");
            QCOMPARE(spelled(tensorOf(readAsset(path))),
                     spelled(tensor.reshaped(withRank(tensor.shape(), 4))));
            QCOMPARE(describeFile(path).tensors.at(0).type, nameOf(tensor.type()));
        }
    }

private:
    QTemporaryDir folder_{QDir::temp().filePath("København 日本 XXXXXX")};
};

QTEST_GUILESS_MAIN(IoPicturesTest)
#include "io_pictures_test.moc"
