// ONNX models: other people's, with their stored answers, and small ones that are written here.

#include <QDirIterator>
#include <QImage>
#include <QTemporaryDir>

#include "engine/backends/backend.h"
#include "engine/experiment/experiment_file.h"
#include "engine/inspect/costs.h"
#include "engine/inspect/prediction.h"
#include "engine/io/text/labels.h"
#include "engine/model/import.h"
#include "engine/ops/step_words.h"
#include "engine/run/verify.h"
#include "tests/io/onnx_writer.h"
#include "tests/support/pipelines.h"

using namespace convscope;
using namespace convscope::test;
using namespace convscope::testing;

class ModelsTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;

    static Step feed(const Tensor& tensor) { return {inputOperation, {}, {assetFromTensor(tensor, "fed")}}; }
    /// Red on the left, green in the middle and blue on the right.
    static Step picture(int height, int width) {
        QImage image(width, height, QImage::Format_RGB32);
        for (int at = 0; at < width * height; ++at)
            image.setPixel(at % width, at / width, 0xff0000 >> (at % width * 3 / width * 8));
        return {inputOperation, {}, {assetFromImage(image, "flag")}};
    }
    ImportedModel imported(const OnnxWriter& model, const std::vector<Step>& feeds = {}) const {
        return importModel(saved(folder_.filePath("model.onnx"), model.bytes()), feeds);
    }
    QString answer(const OnnxWriter& model, const Tensor& input) const {
        QString text;
        const auto failure = failureOf([&] {
            const ImportedModel opened = imported(model, {feed(input.as(DType::F32))});
            text = opened.obstacle + spelled(resultOf(opened.experiment), 4);
        });
        return failure.value_or(text);
    }
    /// A model of one input that has the shape of `input`.
    QString answer(int opset, const QString& nodes, const Tensor& input, const Tensors& weights = {}) const {
        OnnxWriter model(opset);
        model.input("x", input.shape()).nodes(nodes);
        for (const auto& [name, values] : weights) model.weights(qPrintable(name), values);
        return answer(model, input);
    }
    static OnnxWriter smallNetwork() {
        OnnxWriter model;
        model.input("x", {-1, 1, 4, 4}).weights("w", counting({2, 1, 3, 3})).weights("b", counting({2}));
        model.weights("dense", counting({3, 8}))
            .integers("flat", {1, -1})
            .integers("pads", {0, 0, 1, 1, 0, 0, 1, 1});
        model.nodes(
            "p = Pad x pads; c = Conv p w b; r = Relu c; m = MaxPool r kernel_shape:2,2 strides:2,2;"
            "f = Reshape m flat; y = Gemm f dense transB:1");
        return model;
    }
    static void addBackends() {
        QTest::addColumn<QString>("backend");
        for (const BackendInfo& info : backendInfos()) QTest::newRow(qPrintable(info.name)) << info.name;
    }
    /// Runs each test_data_set below `root`, and returns how many there were.
    static int checkStoredAnswers(const QString& root, const QString& backend, bool valueByValue) {
        int cases = 0;
        for (QDirIterator sets(root, {"test_data_set_*"}, QDir::Dirs, QDirIterator::Subdirectories);
             sets.hasNext(); ++cases) {
            const QDir set(sets.next());
            const auto failure = failureOf([&] {
                std::vector<Step> feeds;
                for (const QFileInfo& file : set.entryInfoList({"input_*.pb"}))
                    feeds.push_back({inputOperation, {}, {readAsset(file.filePath())}});
                const ImportedModel model =
                    importModel(QDir(set.filePath("..")).entryInfoList({"*.onnx"})[0].filePath(), feeds);
                const Tensor result = resultOf(model.experiment, backend);
                const Tensor expected = tensorOf(readAsset(set.filePath("output_0.pb")));
                if (result.shape() != expected.shape())
                    fail("%1 is not %2. %3", result.shape(), expected.shape(), model.obstacle);
                if (const Verdict verdict = compare(result, expected, 1e-5);
                    !valueByValue && !verdict.passed())
                    throw Error(verdict.failure);
                for (int64_t at = 0; valueByValue && at < expected.count(); ++at) {
                    if (!(std::abs(result.at(at) - expected.at(at)) <=
                          1e-7 + 1e-3 * std::abs(expected.at(at))))
                        fail("Value %1 is %2, not %3.", at, result.at(at), expected.at(at));
                }
            });
            if (failure) QTest::qFail(qPrintable(set.path() + ": " + *failure), __FILE__, __LINE__);
        }
        return cases;
    }

private slots:
    void givesTheStoredAnswers_data() { addBackends(); }
    void givesTheStoredAnswers() {
        QFETCH(QString, backend);
        const QDir data(qEnvironmentVariable("CONVSCOPE_TEST_DATA", CONVSCOPE_TEST_DATA));
        if (!data.exists("onnx-backend")) QSKIP("The outside test sets are not here.");
        if (!backendStatus(backend, 0).available()) QSKIP("This back end is unavailable.");
        QCOMPARE(checkStoredAnswers(data.filePath("onnx-backend"), backend, true), 141);
        QCOMPARE(checkStoredAnswers(data.filePath("models"), backend, false), 16);
        for (const int digit : {0, 3, 5, 7}) {
            const Step photo{
                inputOperation, {}, {readAsset(data.filePath(fill("models/mnist_digits/%1.jpg", digit)))}};
            const Experiment mnist =
                importModel(data.filePath("models/mnist_8/model.onnx"), {photo}).experiment;
            QCOMPARE(bestGuesses(resultOf(mnist, backend), 0, {})[0].index, digit);
        }
    }

    void becomesOrdinarySteps() {
        const Experiment experiment = imported(smallNetwork(), {feed(counting({4, 4}))}).experiment;
        QCOMPARE(stepWords(experiment.steps).join(u' '),
                 "fed as=x~0 reshape shape=1,1,4,4 as=x pad by=1,1,1,1 as=p conv weights=w bias=b pad=0 as=c "
                 "relu as=r "
                 "maxpool stride=2 as=m reshape shape=0,-1 as=f matmul with=dense as=y");
        const std::vector<StepCost> costs = stepCosts(experiment, makePlan(experiment));
        QCOMPARE(costs[3].parameters, 20);
        QCOMPARE(costs[3].flops, 2 * 9 * 32);
        QCOMPARE(costs[6].flops, 0);
        QCOMPARE(spelled(tensorOf(readAsset(folder_.filePath("model.onnx#b")))), "2: 1 2");

        Experiment labelled = experiment;
        labelled.labels = QStringList{"a", "b", "c"};
        saveExperiment(folder_.filePath("saved.convscope"), {labelled});
        const Experiment reopened = openExperiment(folder_.filePath("saved.convscope")).experiment;
        QCOMPARE(reopened.labels, labelled.labels);
        QCOMPARE(spelled(resultOf(reopened)), spelled(resultOf(experiment)));
    }

    void followsOlderOpsets() {
        const Tensor x = counting({1, 2, 1, 2}, -2);
        const Tensors w{{"w", Tensor::of({2}, {10, 20})}};
        QCOMPARE(answer(6, "y = Add x w broadcast:1 axis:1", x, w), "1×2×1×2: 8 9 20 21");
        QCOMPARE(answer(7, "y = Add x w", x, w), "1×2×1×2: 8 19 10 21");
        QCOMPARE(answer(6, "y = PRelu x w", x, w), "1×2×1×2: -20 -10 0 1");
        QCOMPARE(answer(9, "y = PRelu x w", x, w), "1×2×1×2: -20 -20 0 1");
        QCOMPARE(answer(6, "y = Clip x min:-1.0 max:0.5", x), "1×2×1×2: -1 -1 0 0.5");
        QCOMPARE(answer(11, "y = Softmax x", x), "1×2×1×2: 0.03206 0.08714 0.2369 0.6439");
        QCOMPARE(answer(13, "y = Softmax x", x), "1×2×1×2: 0.2689 0.7311 0.2689 0.7311");
        QCOMPARE(answer(9, "y = Pad x pads:0,1,0,0,0,-1,0,1 value:7.0", x), "1×2×1×3: 7 7 7 -2 -1 7");
        QCOMPARE(answer(9, "y = Slice x starts:1 ends:9 axes:1", x), "1×1×1×2: 0 1");
        QCOMPARE(answer(7, "y = Upsample x scales:1.0,1.0,1.0,2.0", x), "1×2×1×4: -2 -2 -1 -1 0 0 1 1");
        QCOMPARE(
            answer(11, "s = Squeeze x axes:0,2; u = Unsqueeze s axes:-1; y = ReduceMean u axes:0 keepdims:0",
                   x),
            "2×1: -1 0");
        VERIFY_CONTAINS(answer(5, "y = Relu x", x), "opset is 5");
    }

    void convertsTheOtherLayers() {
        const Tensor row = Tensor::of({1, 1, 3}, {1, 2, 4});
        const Tensors w{{"w", Tensor::of({1, 1, 2}, {1, 10})}, {"two", Tensor::of({}, {2})}};
        QCOMPARE(answer(20, "y = Conv x w pads:1,0", row, w), "1×1×3: 10 21 42");
        QCOMPARE(answer(20, "y = ConvTranspose x w strides:2", row, w), "1×1×6: 1 10 2 20 4 40");
        QCOMPARE(answer(20, "y = ConvTranspose x w strides:3 output_shape:7", row, w),
                 "1×1×7: 10 0 2 20 0 4 40");
        QCOMPARE(answer(20, "a = Div two x; b = Pow a two; y = Sub two b", row, w), "1×1×3: -2 1 1.75");
        QCOMPARE(answer(20, "a mask = Dropout x; b = Identity a; c = Erf b; y = Concat c x x axis:1", row),
                 "1×3×3: 0.8427 0.9953 1 1 2 4 1 2 4");
        QCOMPARE(answer(20, "a b c = Split x axis:2; y = Max c a b", row), "1×1×1: 4");
        QCOMPARE(answer(20, "y = Resize x - s mode:linear", row, {{"s", Tensor::of({3}, {1, 1, 2})}}),
                 "1×1×6: 1 1.25 1.75 2.5 3.5 4");
        // Some tools write the nodes backwards, and many number the tensors.
        QCOMPARE(answer(20, "y = Add 1 2; 1 = Mul 2 two; 2 = Neg x", row, w), "1×1×3: -3 -6 -12");
    }

    // The answers are ONNX Runtime's.
    void picksTheNearestValuesAsModelsExpect() {
        const auto scaled = [&](int opset, const QString& node, const Shape& shape,
                                const std::vector<double>& scales) {
            return answer(opset, node, counting(shape, 0), {{"s", Tensor::of({2}, scales)}});
        };
        const QString floored =
            "y = Resize x - s nearest_mode:floor coordinate_transformation_mode:asymmetric";
        QCOMPARE(scaled(20, floored, {1, 12}, {1, 1.0 / 3}), "1×4: 0 3 6 9");
        QVERIFY(scaled(20, floored, {1, 60}, {1, 5.0 / 3}).startsWith("1×100: 0 0 1 1 2 3 3"));
        QCOMPARE(scaled(10, "y = Resize x s", {2, 3}, {0.5, 2}), "1×6: 0 0 1 1 2 2");
        QCOMPARE(scaled(10, "y = Resize x s", {1, 5}, {1, 0.7}), "1×3: 0 2 3");
        VERIFY_CONTAINS(scaled(10, "y = Resize x - - s", {1, 5}, {1, 2}), "needs either scales or sizes");
    }

    void keepsToEachType() {
        const auto through = [&](const QString& nodes) {
            OnnxWriter model;
            model.input("x", {2}).integers("i", {1, 2}).integers("big", {123456789, 2});
            model.weights("half", Tensor::of({}, {0.5})).nodes(nodes + "; y = Add x c");
            Experiment experiment = imported(model, {feed(Tensor::of({2}, {0, 0}))}).experiment;
            experiment.setPrecision("f64");
            return spelled(resultOf(experiment), 9);
        };
        QCOMPARE(through("c = ReduceMean i"), "2: 1 1");
        QCOMPARE(through("c = Pow i half"), "2: 1 1");
        QCOMPARE(through("c = Cast big to:11"), "2: 123456789 2");
        QCOMPARE(through("t = Equal i big; c = CastLike big t"), "2: 1 1");
        QCOMPARE(through("c = ReduceProd i noop_with_empty_axes:1"), "2: 1 2");
        QCOMPARE(
            answer(20, "y = Gemm x x nan beta:0.0", counting({1, 1}, 3), {{"nan", Tensor::of({1}, {NAN})}}),
            "1×1: 9");
    }

    void neverBuildsTheInputIntoTheSteps() {
        VERIFY_CONTAINS(answer(20, "m = Greater x x; y = Mul x m", counting({2})),
                        "It needs “x” to be fixed");
        const ImportedModel model =
            imported(OnnxWriter().input("x", {2}).input("z", {2}).nodes("m = Not z; y = Mul x m"),
                     {feed(counting({2})), feed(counting({2}, 0))});
        QCOMPARE(spelled(resultOf(model.experiment)), "2: 1 0");
        VERIFY_CONTAINS(model.notes.join(u' '), "the values of “z” built in");
    }

    void keepsApartABatchForAModelOfOne() {
        for (const int64_t length : {-1, 2}) {
            OnnxWriter model;
            model.input("x", {1, 2, 1})
                .integers("flat", {1, length})
                .nodes("f = Reshape x flat; y = Softmax f");
            QCOMPARE(answer(model, Tensor::of({2, 2, 1}, {0, 0, 5, 5})), "2×2: 0.5 0.5 0.5 0.5");
        }
        QCOMPARE(
            answer(
                OnnxWriter().input("x", {1, 1, 1}).integers("size", {1, 1, 2}).nodes("y = Resize x - - size"),
                counting({2, 1, 1})),
            "2×1×2: 1 1 2 2");
        for (const char* nodes : {"y = Flatten x axis:0", "y = Transpose x perm:1,0,2"})
            VERIFY_CONTAINS(answer(OnnxWriter().input("x", {1, 2, 1}).nodes(nodes), counting({2, 2, 1})),
                            "would mix these 2");
    }

    void foldsShapeArithmetic() {
        OnnxWriter model;
        model.input("x", {-1, 3, -1, -1})
            .integers("last", {-1}, true)
            .integers("two", {2}, true)
            .integers("axes", {0});
        model.integers("rest", {-1})
            .nodes(
                "s = Shape x; w = Gather s last; h = Div w two; u = Unsqueeze h axes;"
                "e = Equal u rest; v = Where e axes u; t = Concat rest v axis:0; y = Reshape x t");
        Experiment experiment = imported(model, {picture(4, 9)}).experiment;
        QCOMPARE(stepWords(experiment.steps).join(u' '),
                 "flag color=rgb resize=4,9 crop=1 as=x reshape shape=-1,4 as=y");
        // The folded sizes hold for the first picture, so later ones are fitted to it.
        experiment.steps[0].sources = picture(30, 31).sources;
        QCOMPARE(resultOf(experiment).shape(), (Shape{27, 4}));
    }

    void fitsPicturesToTheInput() {
        const auto through = [&](const Shape& shape, int type, const Step& input) {
            const ImportedModel model =
                imported(OnnxWriter().input("x", shape, type).nodes("y = Identity x"), {input});
            return model.notes.join(u' ') + spelled(resultOf(model.experiment), 3);
        };
        constexpr int f32 = onnx::TensorProto::FLOAT;
        QCOMPARE(through({1, 3, 2, 2}, f32, picture(2, 6)),
                 "flag is 2×6, so it is scaled and cut to the model's 2×2.1×3×2×2: 0 0 0 0 1 1 1 1 0 0 0 0");
        QCOMPARE(through({-1, 1, -1, -1}, f32, picture(1, 3)), "1×1×1×3: 0.299 0.587 0.114");
        QCOMPARE(through({1, -1, -1, 3}, onnx::TensorProto::UINT8, picture(1, 2)),
                 "1×1×2×3: 255 0 0 0 255 0");
        VERIFY_CONTAINS(through({1, 64}, f32, picture(8, 8)), "1×64: 0.299 0.299 0.299 0.587");
        VERIFY_REFUSED(through({1, 10}, f32, picture(8, 8)), "a picture cannot be made to fit");
        VERIFY_REFUSED(through({-1, 3, 2, 2}, f32, feed(counting({1, 2, 2, 3}))),
                       "“x”: It is ?×3×2×2, but fed is 1×2×2×3");

        // As torchvision's Resize(256) and CenterCrop(224) of a ramp, whose values give away their places.
        const Tensor ramp = resultOf(
            experimentOf("x preset=imagenet mean=0 std=1", {{"x", counting({1, 512, 1024}, 0)}}, DType::F64));
        QCOMPARE(ramp.shape(), (Shape{3, 224, 224}));
        QCOMPARE(ramp.at(0), (2 * 16 + 0.5) * 1024 + 2 * 144 + 0.5);
        QCOMPARE(spelled(resultOf(experimentOf("x crop=0.5", {{"x", counting({4, 4})}}))), "2×2: 6 7 10 11");
    }

    void opensAsFarAsItCan() {
        OnnxWriter model;
        model.input("x", {1, 2})
            .nodes(
                "a = Neg x; b = LRN a size:3; c = Relu b; d = Abs a; e = Tile d; m = Mod d d; y = Add c e");
        const ImportedModel part = imported(model, {feed(counting({1, 2}))});
        QCOMPARE(part.obstacle, "The model stops at node 2 “b” (LRN). ConvScope lacks that operation.");
        QVERIFY(part.lacksResult);
        QCOMPARE(stepWords(part.experiment.steps).join(u' '), "fed as=x neg as=a abs as=d");
        VERIFY_CONTAINS(answer(20, "w = Neg x; y = Conv x w", counting({1, 1, 1, 1})),
                        "(Conv). It needs “w” to be fixed");
        VERIFY_CONTAINS(answer(20, "m at = MaxPool x kernel_shape:1,1; y = Neg at", counting({1, 1, 1, 1})),
                        "only the first output");
    }

    void namesTheNodeThatIsWrong() {
        const Tensor x = counting({1, 2, 3, 3});
        const Tensors w{{"w", counting({4, 2, 3, 3})},
                        {"b", counting({3})},
                        {"two", counting({2})},
                        {"thin", counting({4, 1, 3, 3})}};
        const std::pair<const char*, const char*> cases[] = {
            {"y = Conv x thin", "node 1 “y” (Conv): Its weights are 4×1×3×3"},
            {"y = Conv x w b", "node 1 “y” (Conv): Its bias is 3"},
            {"y = Conv x w kernel_shape:5,5", "(Conv): Its kernel_shape is 5×5"},
            {"y = Conv x w strides:0,0", "(Conv): stride=0"},
            {"y = Conv x", "(Conv): Its input number 2 is missing"},
            {"a = Relu x; y = Add a two", "node 2 “y” (Add): 1×2×3×3 and 2 do not broadcast"},
            {"y = Relu ghost", "(Relu): It reads “ghost”"},
            {"a = Relu y; y = Relu a", "which nothing before it makes"},
            {"y = Relu x; y = Neg x", "node 2 “y” (Neg): It makes “y”"},
            {"z = Relu x", "output is “y”, which no node makes"}};
        for (const auto& [nodes, message] : cases) VERIFY_CONTAINS(answer(20, nodes, x, w), message);

        OnnxWriter tooShort = smallNetwork();
        tooShort.proto.mutable_graph()->mutable_initializer(0)->mutable_raw_data()->resize(8);
        VERIFY_REFUSED(imported(tooShort),
                       "node 2 “c” (Conv): The values “w” cannot be read. A 2×1×3×3 tensor takes 72 bytes");
    }

    void saysWhereAFileBreaksOff() {
        const QByteArray whole = smallNetwork().bytes();
        const QString path = folder_.filePath("cut.onnx");
        for (qsizetype length = 0; length < whole.size(); ++length)
            VERIFY_REFUSED(importModel(saved(path, whole.first(length)), {}), "cut short");
        VERIFY_REFUSED(importModel(saved(path, whole.first(whole.lastIndexOf("dense") + 30)), {}),
                       "the weights “dense” of node 6 “y” (Gemm)");
        VERIFY_REFUSED(importModel(saved(path, whole.first(whole.indexOf("strides"))), {}),
                       "node 4 “m” (MaxPool)");
        VERIFY_REFUSED(importModel(saved(path, "version https://git-lfs.github.com/spec/v1\n"), {}),
                       "git lfs pull");
    }

    void survivesDamage() {
        std::mt19937 random(3);
        int opened = 0;
        for (int round = 0; round < 600; ++round) {
            QByteArray damaged = smallNetwork().bytes();
            damaged[static_cast<qsizetype>(random() % damaged.size())] =
                static_cast<char>(random() % 2 == 0 ? random() : random() % 5);
            try {
                const Experiment experiment =
                    importModel(saved(folder_.filePath("damaged.onnx"), damaged), {}).experiment;
                QCOMPARE(resultOf(experiment).shape(),
                         makePlan(experiment).nodes[makePlan(experiment).results.back()].shape);
                ++opened;
            } catch (const Error& error) {
                VERIFY_CONTAINS(error.message(), "Cannot open damaged.onnx");
            }
        }
        QVERIFY(opened > 100 && opened < 500);
    }

    void readsExternalDataOnlyFromItsFolder() {
        const QDir home(folder_.filePath("København 日本"));
        QVERIFY(home.mkpath("weights"));
        const Tensor values = counting({4}).as(DType::F32);
        const QByteArray bytes(reinterpret_cast<const char*>(values.data()), values.bytes());
        saved(home.filePath("weights/w.bin"), bytes);
        const QString secret = saved(folder_.filePath("secret"), bytes);
        const auto sumWith = [&](const QString& location, int offset) {
            const QByteArray model = OnnxWriter()
                                         .input("x", {2})
                                         .external("w", {2}, location, offset)
                                         .nodes("y = Add x w")
                                         .bytes();
            return spelled(resultOf(
                importModel(saved(home.filePath("m.onnx"), model), {feed(counting({2}))}).experiment));
        };
        QCOMPARE(sumWith("weights/w.bin", 8), "2: 4 6");
        VERIFY_REFUSED(sumWith("weights/w.bin", 12), "cut short");
        VERIFY_REFUSED(sumWith("gone.bin", 0),
                       "(Add): The values “w” cannot be read. They are in gone.bin, which is missing");
        QStringList outside{"../secret", "weights/../../secret", secret};
#ifndef Q_OS_WIN
        QVERIFY(QFile::link(secret, home.filePath("link")));
        outside << "link";
#endif
        for (const QString& location : outside)
            VERIFY_REFUSED(sumWith(location, 0), "only be in the model's own folder");
    }

    void readsLabelsAsPeopleKeepThem() {
        const QStringList expected{"tench, Tinca", "Café", "7 up"};
        for (const char* text :
             {"tench, Tinca\nCafé\n7 up", "\xEF\xBB\xBFtench, Tinca\r\nCafé \r\n7 up\r\n\r\n",
              "n01440764 tench, Tinca\nn01443537 Café\nn01484850 7 up\n", "0 tench, Tinca\n1 Café\n2 7 up",
              "id,name\n1,\"tench, Tinca\"\n3,7 up\n2,Café,,", "tench, Tinca; Café; 7 up",
              R"(["tench, Tinca", "Café", "7 up"])", "{0: 'tench, Tinca',\n 1: \"Café\",\n 2: '7 up'}",
              R"({"0": ["n1", "tench, Tinca"], "1": ["n2", "Café"], "2": ["n3", "7 up"]})",
              R"({"id2label": {"2": "7 up", "1": "Caf\u00e9", "0": "tench, Tinca"}, "layers": 3})",
              "\"id\",\"name\"\n\"0\",\"tench, Tinca\"\n\"1\",\"Café\"\n\"2\",\"7 up\"",
              "Classes\nname;Index;seen\ntench, Tinca;0.0;yes\nCafé;1.0;no\n7 up;2.0;no",
              "index,mid,display_name\n0,/m/1,\"tench, Tinca\"\n1,/m/2,Café\n2,/m/3,7 up",
              "id,name\n0,tench, Tinca\n1,Café\n2,7 up", "{'7 up': 2, 'tench, Tinca': 0, 'Café': 1}",
              "id;label;file_name;superclass\n0;tench, Tinca;a;x\n1;Café;b;x\n2;7 up;c;x",
              "classes = ('tench, Tinca', 'Café', '7 up')"}) {
            QCOMPARE(io::readLabels(saved(folder_.filePath("labels.txt"), text)), expected);
        }
        for (const QString names : {"0\n1\n2", "0.5 mm\n1.0 cm\n2.0 m", "1 euro\n2 euro\n5 euro"})
            QCOMPARE(io::parseLabels(names), names.split(u'\n'));
        VERIFY_REFUSED(io::parseLabels("0 a\n1 b\n3 c"), "no name for class 2");
        QCOMPARE(fittedLabels(QStringList("__background__") + expected, 3), expected);
        VERIFY_REFUSED(fittedLabels(expected, 2), "There are 3 labels");
    }

    void ranksTheClasses() {
        const auto ranking = [](const std::vector<double>& scores) {
            QStringList parts;
            for (const Guess& guess : bestGuesses(Tensor::of({2, 3}, scores), 1, {"a", "b", "c"}, 2))
                parts << guess.label + u' ' + percentText(guess.probability);
            return parts.join(", ");
        };
        QCOMPARE(ranking({0, 0, 0, 0.2, 0.1, 0.7}), "c 70.0%, a 20.0%");
        QCOMPARE(ranking({0, 0, 0, 1000, 1000 + std::log(3), -5}), "b 75.0%, a 25.0%");
        QCOMPARE(ranking({0, 0, 0, NAN, 1, 2}), "c NaN, b NaN");
    }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "io_models_test.moc"
