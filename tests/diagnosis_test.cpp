// Why is my answer different? Each case makes a student's result by making their mistake.

#include <QFloat16>
#include <QTemporaryDir>
#include <bit>

#include "engine/diagnosis/diagnosis.h"
#include "engine/io/files.h"
#include "engine/io/write.h"
#include "engine/ops/presets.h"
#include "tests/support/pipelines.h"

using namespace convscope;
using namespace convscope::test;

class DiagnosisTest : public QObject {
    Q_OBJECT

    static Tensor mapped(const Tensor& tensor, const std::function<double(double)>& function) {
        return generated(tensor.shape(), [&](int64_t at) { return function(tensor.at(at)); })
            .make(DType::F32);
    }
    static Tensors data() {
        Tensors all{{"x", resultOf(experimentOf("uniform:shape=1x3x20x27"))},
                    {"w", resultOf(experimentOf("normal:shape=4x3x5x5,std=0.2"))},
                    {"even", resultOf(experimentOf("normal:shape=4x3x4x4"))},
                    {"cube", resultOf(experimentOf("normal:shape=3x3x3x3"))},
                    {"b", resultOf(experimentOf("normal:shape=4,seed=5"))}};
        for (const QString name : {"x", "w"}) {
            all[name + "11"] = mapped(all[name], [](double value) {
                return std::bit_cast<float>((std::bit_cast<uint32_t>(static_cast<float>(value)) + 0x1000) &
                                            0xFFFFE000);
            });
        }
        return all;
    }
    static Tensor answerTo(const QString& steps) {
        return resultOf(experimentOf(steps, data()), "cpu-naive");
    }
    static Examiner examinerOf(const QString& steps) {
        const Experiment experiment = experimentOf(steps, data());
        return {experiment, static_cast<int>(experiment.steps.size()) - 1, resultOf(experiment)};
    }
    static Diagnosis examine(const QString& steps, const Tensor& theirs) {
        Progress progress;
        return examinerOf(steps).examine(*assetFromTensor(theirs, "mine.npy"), progress);
    }
    static constexpr const char* usual = "x conv weights=w bias=b gelu";

private slots:
    void namesTheCause_data() {
        QTest::addColumn<QString>("ours");
        QTest::addColumn<QString>("theirs");
        QTest::addColumn<QString>("causes");
        const auto row = [](const char* theirs, const char* causes, const char* ours = usual) {
            QTest::newRow(theirs) << ours << theirs << causes;
        };
        row("x conv weights=w bias=b flip=true gelu", "flip=true");
        row("x conv weights=w", "flip=false", "x conv weights=w flip=true");
        for (const char* border : {"replicate", "reflect", "symmetric", "wrap"})
            row(qPrintable(fill("x conv weights=w bias=b border=%1 gelu", QString(border))),
                qPrintable(QString("border=") + border));
        row("x conv weights=even pad=2,2,1,1", "pad=same-lower", "x conv weights=even");
        row("x conv weights=w pad=1,0,3,0", "pad=1,0,3,0", "x conv weights=w pad=3,0,1,0");
        row("x conv weights=w pad=2 stride=2", "pad=same-lower", "x conv weights=w stride=2");
        row("x conv weights=w bias=b pad=valid gelu", "pad=valid");
        row("x conv weights=cube layout=hwio", "layout=hwio", "x conv weights=cube");
        row("x conv weights=w bias=b gelu transpose order=0,2,3,1", "layout=hwc");
        row("x transpose conv weights=w bias=b gelu transpose", "a transposed filter");
        row("x color=bgr conv weights=w bias=b gelu", "color=bgr");
        row("x range=0,255 conv weights=w bias=b gelu", "range=0,255");
        row("x conv weights=w gelu", "bias=0");
        row("x conv weights=w bias=b gelu-tanh", "gelu-tanh");
        row("x conv weights=w bias=b", "no gelu");
        row("x conv weights=w maxpool", "no relu", "x conv weights=w relu maxpool");
        row("x conv weights=w relu avgpool", "avgpool", "x conv weights=w relu maxpool");
        row("x11 conv weights=w11 bias=b gelu", "TF32 rounding");
        row("x conv weights=w bias=b gelu mul with=1000 round div with=1000", "3 decimals");
        row("x conv weights=w flip=true pad=full transpose order=0,2,3,1",
            "flip=true + pad=full + layout=hwc", "x conv weights=w");
        row("x color=bgr range=0,255 conv weights=w bias=b border=reflect gelu transpose order=0,2,3,1",
            "border=reflect + color=bgr + range=0,255 + layout=hwc");
        row("x conv weights=w relu conv weights=sobel-x border=wrap", "border=wrap in step 4",
            "x conv weights=w relu conv weights=sobel-x");
        // None of these has a usual cause, however close it comes.
        row("x conv weights=w bias=b gelu mul with=1.0003", "");
        row("x conv weights=w bias=b flip=true gelu add with=0.01", "");
        row("x conv weights=w bias=b dilation=2 gelu", "");
        row("normal:shape=7x7", "");
    }
    void namesTheCause() {
        QFETCH(QString, ours);
        QFETCH(QString, theirs);
        QFETCH(QString, causes);
        const Diagnosis found = examine(ours, answerTo(theirs));
        QVERIFY(!found.verdict.passed());
        QCOMPARE(found.causeNames(), causes);
        QCOMPARE(found.text("f").contains("None of the usual causes fits"), causes.isEmpty());
    }

    void rightAnswersPassInAnyForm() {
        const Tensor right = answerTo(usual);
        for (const Tensor& form : {right, right.as(DType::F64), right.reshaped({4, 20, 27}),
                                   right.reshaped({80, 27}), right.reshaped({right.count()})})
            QVERIFY(examine(usual, form).verdict.passed());
        const auto toleranceOf = [](const char* steps) { return examine(steps, answerTo(steps)).tolerance; };
        QVERIFY(toleranceOf("x conv weights=w") > 2 * toleranceOf("x conv weights=2"));
    }

    void knowsNarrowTypesByTheirValues() {
        const Tensor half = mapped(answerTo(usual), [](double value) {
            return static_cast<float>(qfloat16(static_cast<float>(value)));
        });
        QCOMPARE(examine(usual, half).causeNames(), "f16 rounding");
        QCOMPARE(examine("x conv weights=sobel-x",
                         answerTo("x range=0,255 conv weights=sobel-x clamp min=0 max=255 round"))
                     .causeNames(),
                 "range=0,255 + uint8");
    }

    void saysWhereAndInOtherLibrariesWords() {
        const Diagnosis found =
            examine("x conv weights=sobel-x", answerTo("x conv weights=sobel-x border=replicate"));
        for (const char* part :
             {"270 of 1620 values are too far off, all on the edge", "and just as well with border=symmetric",
              "mode=\"nearest\"", "BORDER_REPLICATE", "padding_mode=\"replicate\""}) {
            VERIFY_CONTAINS(found.text("mine.npy"), part);
        }
        VERIFY_CONTAINS(examine(usual, counting({5})).text("mine.npy"),
                        "The file is 5, and ConvScope's result is");
        QCOMPARE(found.adjusted.value().steps[1].value("border").text, "replicate");
        std::vector<double> values = answerTo(usual).toVector();
        values[2 * 540 + 10 * 27 + 9] = NAN;
        VERIFY_CONTAINS(examine(usual, Tensor::of({4, 20, 27}, values)).whereabouts,
                        "1 of 2160 values are too far off, only in map 2. The worst is at [0, 2, 10, 9]");
    }

    void marksAFolder() {
        const QTemporaryDir folder;
        QVERIFY(QDir(folder.path()).mkpath("Åse, B/__MACOSX"));
        const auto hand = [&](const QString& name, const char* steps) {
            writeTensors(folder.filePath(name), {{"x", answerTo(steps)}});
        };
        hand("=1+1.npy", usual);
        hand("ada.csv", usual);
        hand("Åse, B/out.npz", "x conv weights=w gelu");
        hand("Åse, B/__MACOSX/out.npy", usual);
        writeAtomically(folder.filePath("report.csv"), [](QIODevice& file) {
            writeAll(file, "file,verdict,error,tolerance,cause,details");
        });
        hand("zed.npy", "normal:shape=4x20x27");
        writeAtomically(folder.filePath("essay.txt"),
                        [](QIODevice& file) { writeAll(file, "I ran out of time"); });
        Examiner examiner = examinerOf(usual);
        QString csv;
        QVERIFY(!examineSubmissions(examiner, folder.path(), folder.filePath("report.csv"), csv));
        const QStringList rows = csv.trimmed().split(u'\n');
        const QStringList starts{"file,verdict,",     "'=1+1.npy,match,",
                                 "ada.csv,match,",    "essay.txt,unreadable,",
                                 "zed.npy,mismatch,", "\"Åse, B/out.npz\",mismatch,"};
        QCOMPARE(rows.size(), starts.size());
        for (qsizetype row = 0; row < rows.size(); ++row)
            QVERIFY2(rows[row].startsWith(starts[row]), qPrintable(rows[row]));
        VERIFY_CONTAINS(rows[4], ",unknown,");
        VERIFY_CONTAINS(rows[5], ",bias=0,");
    }
};

QTEST_GUILESS_MAIN(DiagnosisTest)
#include "diagnosis_test.moc"
