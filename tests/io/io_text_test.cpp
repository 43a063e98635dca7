#include <QStringEncoder>
#include <QTemporaryDir>
#include <clocale>

#include "engine/io/write.h"
#include "tests/io/helpers.h"

using namespace convscope;
using namespace convscope::testing;

namespace {

struct TextCase {
    const char* name;
    const char* text;
    /// The tensor, or words of the refusal.
    const char* expected;
};

constexpr const char* square = "2×2: 1.5 -2 3 4";

constexpr TextCase readable[] = {
    {"lone number", " 2.5\n", "scalar: 2.5"},
    {"one line", "1,2,3", "1×3: 1 2 3"},
    {"one column", "1\n2\n3\n", "3×1: 1 2 3"},
    {"csv", "1.5,-2\n3,4\n", square},
    {"windows lines", "1.5,-2\r\n3,4\r\n\r\n", square},
    {"old mac lines", "1.5,-2\r3,4", square},
    {"quoted", "\"1.5\",\"-2\"\n\"3\", \"4\"", square},
    {"trailing commas", "1.5,\t-2,\n3,\t4,\n", square},
    {"german", "sep=;\n1,5;-2\n3;4", square},
    {"german tabs", "1,5\t-2\n3\t4", square},
    {"german spaces", "1,5 -2\n3 4", square},
    {"german quoted", "\"1,5\",-2\n3,4", square},
    {"german thousands", "1.234,5;1.000\n0,125;2", "2×2: 1234.5 1000 0.125 2"},
    {"three decimals", "1,250;2,500", "1×2: 1.25 2.5"},
    {"french thousands", "1\u00A0234,5;2\u202F000", "1×2: 1234.5 2000"},
    {"english thousands", R"("1,234.5","2,000")", "1×2: 1234.5 2000"},
    {"empty rows and margin", ";;\n;1,5;-2\n;;\n;3;4;;\n", square},
    {"titles", "My 3 x 3 kernel\nExported,2024-01-05,by me\n\n1.5,-2\n3,4", square},
    {"title with a number", "Kernel 2\n1.5,-2\n3,4", square},
    {"title over a counting column", "My kernel\n1 2 3\n2 4 6", "2×3: 1 2 3 2 4 6"},
    {"header", "width [1/m],\"b,\nc\"\n1.5,-2\n3,4", square},
    {"header over one column", "value\n1\n2", "2×1: 1 2"},
    {"pandas", ",0,1\n0,1.5,-2\n1,3,4", square},
    {"pandas names", ",a,b\n7,1.5,-2\n9,3,4", square},
    {"pandas named index", "step,0,1\n0,1.5,-2\n1,3,4", square},
    {"pandas without index", "0,1\n1.5,-2.0\n3.0,4.0", square},
    {"pandas print", "     0  1\n0  1.5 -2\n1  3.0  4", square},
    {"pandas with units", ",a,b\nn,m,s\n0,1.5,-2\n1,3,4", square},
    {"pandas with an empty column", ",a,b,c\n0,1.5,-2,\n1,3,4,", square},
    {"title that starts like an index", "Row filter\n1.5 -2\n3 4", square},
    {"title in a middle cell", ",,Kernel\n1,2,3", "1×3: 1 2 3"},
    {"fenced", "```csv\n1.5,-2\n3,4\n```\n", square},
    {"full-width", "１．５，－２\n３，４", square},
    {"counting data", "0,1,2\n3,4,5", "2×3: 0 1 2 3 4 5"},
    {"r", "\"V1\" \"V2\"\n\"1\" 1.5 -2\n\"2\" 3 4", square},
    {"index by name", "#,a,b\n1,1.5,-2\n2,3,4", square},
    {"row labels", "top,1.5,-2\nbottom,3,4", square},
    {"dates", "day,a,b\n2024-01-01,1.5,-2\n2024-01-02,3,4", square},
    {"markdown", "| a | b |\n|---|---|\n| 1.5 | -2 |\n| 3 | 4 |", square},
    {"savetxt", "# a b\n1.500000000000000000e+00 -2.000000000000000000e+00\n3e0 4e0\n", square},
    {"fractions", "1/4 \u22121/2\n50% +1", "2×2: 0.25 -0.5 0.5 1"},
    {"specials", "nan,-inf,Infinity,TRUE", "1×4: nan -inf inf 1"},
    {"typed rows", "1.5 -2; 3 4", square},
    {"typed rows with commas", "1.5, -2; 3, 4", square},
    {"matlab display", "ans =\n\n   1.0e+01 *\n\n   0.15  -0.2\n   0.3   0.4\n", square},
    {"list", "[1,2,3]", "3: 1 2 3"},
    {"nested list", "[[1,2,3]]", "1×3: 1 2 3"},
    {"list over lines", "k = [\n 1, 2,  # top\n 3, 4,\n]", "4: 1 2 3 4"},
    {"tuples", "((1.5, -2), (3, (8/2)))", square},
    {"numpy print", "[[ 1.5 -2. ]\n [ 3.   4. ]]", square},
    {"numpy print in 3-D", "[[[1 2]]\n\n [[3 4]]]", "2×1×2: 1 2 3 4"},
    {"numpy wrapped", "[1000000000 1000000001 1000000002 1000000003 1000000004 1000000005\n 1000000006]",
     "7: 1000000000 1000000001 1000000002 1000000003 1000000004 1000000005 1000000006"},
    {"numpy repr", "Out[3]: array([[ 1.5, -2. ],\n       [ 3. ,  4. ]], dtype=float32)", square},
    {"numpy scalars", "[np.float32(0.5), np.int64(2), np.nan]", "3: 0.5 2 nan"},
    {"numpy code", "import numpy as np\nk = np.array([[3, -4], [6, 8]], np.float32) / 2", square},
    {"factor", "1/2 * [3 -4; 6 8];", square},
    {"factor in parentheses", "k = (1.0 / 2) * np.array(\n[[3, -4], [6, 8]])", square},
    {"negated", "k = -[-1.5 2; -3 -4]", square},
    {"pytorch",
     "Parameter containing:\ntensor([[ 1.5000, -2.0000],\n [ 3.0000, 4.0000]], device='cuda:0', "
     "grad_fn=<AddBackward0>)",
     square},
    {"booleans", "[ True False]", "2: 1 0"},
    {"json", "{\"weights\": [[1.5, -2], [3, 4]]}", square},
    {"matlab", "A = [1.5, -2; ...\n 3, 4]; % two rows", square},
    {"matlab lines", "[1.5 -2\n 3 4]", square},
    {"matlab stacked", "[[1.5 -2]; [3 4]]", square},
    {"matlab column", "[1; 2]", "2×1: 1 2"},
    {"c", "const float k[2][2] = { // rows\n {1.5f, -2.f}, /* next */ {3.0F, 8.f / 2.f},\n};", square},
    {"c flat", "float k[2][2] = {1.5, -2, 3, 4};", square},
    {"c four deep", "{{{{0.5f, 1}}}, {{{2, 3}}}}", "2×1×1×2: 0.5 1 2 3"},
};

constexpr TextCase refused[] = {
    {"nothing", " \n", "no matrix of numbers"},
    {"prose", "Dear reader,\nthis is a letter.", "no matrix of numbers"},
    {"short row", "1,2,3\n4,5\n6,7,8", "Line 2, column 4: the rows are ragged"},
    {"long row", "1 2\n3 4 5", "Line 2, column 5: the rows are ragged"},
    {"short last row", "1,2\n3", "Line 2, column 2: the rows are ragged"},
    {"word", "1,2\n3,four", "Line 2, column 3: \"four\" is not a number"},
    {"word in the first row", "1,two,3\n4,5,6", "Line 1, column 3: \"two\""},
    {"word in the corner", "one,2,3\n4,5,6", "Line 1, column 1: \"one\""},
    {"typo in one column", "1.2.3\n4\n5", "Line 1, column 1: \"1.2.3\""},
    {"empty cell", "1,,3\n4,5,6", "Line 1, column 3: a value is missing"},
    {"empty corner", ",2,3\n4,5,6", "Line 1, column 1: a value is missing"},
    {"failed formula", "1,2\n#DIV/0!,4\n5,6", "Line 2, column 1: \"#DIV/0!\""},
    {"missing first row", "#N/A,#N/A\n1,2", "Line 1, column 1"},
    {"totals", "1,2\n3,4\nsum,6", "Line 3, column 1: \"sum\""},
    {"ambiguous comma", "1,234\t5", "may be 1.234 or 1234"},
    {"decimal commas in one column", "0,5\n0,05", "Line 2, column 1: \"0,05\" may be one number or two"},
    {"division by zero", "1/0 2", "\"1/0\" is not a number"},
    {"complex", "[1+2j, 3]", "Line 1, column 2: \"1+2j\""},
    {"ragged list", "[[1, 2],\n [3]]", "Line 2, column 2: the rows are ragged"},
    {"ragged matlab", "[1 2; 3]", "Line 1, column 7: the rows are ragged"},
    {"mixed depth", "[[1, 2], 3]", "Line 1, column 10: the rows are ragged"},
    {"elided columns", "[[1 2 ... 8 9]]", "Line 1, column 7: \"...\" stands for values"},
    {"elided rows", "[[1 2]\n ...\n [8 9]]", "Line 2, column 2: \"...\" stands for values"},
    {"elided table", "1 2\n.. ..\n8 9", "Line 2, column 1: \"...\" stands for values"},
    {"missing item", "[1,,2]", "Line 1, column 4: a value is missing"},
    {"decimal commas in brackets", "[0,5 1,5]", "both commas and spaces"},
    {"unclosed", "[[1, 2],\n [3, 4]", "Line 1, column 1: this bracket is never closed"},
    {"wrong bracket", "[1, 2}", "Line 1, column 6"},
    {"empty list", "[]", "these brackets are empty"},
    {"too deep", "[[[[[[[[[1]]]]]]]]]", "Line 1, column 9: brackets nest more than 8 deep"},
    {"transposed", "[1 2; 3 4]'", "Line 1, column 11"},
    {"function", "np.ones([3, 3])", "\"np.ones\" stands beside the array"},
    {"two arrays", "[1, 2]\n[3, 4]", "Line 2, column 1"},
    {"partial initialiser", "float k[2][2] = {{1}, {2}};", "declared as 2×2, but holds 2×1"},
};

/// As Python prints nested lists, with the brackets and separator of any language.
QString nested(const Tensor& tensor, const QString& brackets, const QString& separator) {
    if (tensor.shape().empty()) return exactText(tensor.at(0));
    const Shape inner(tensor.shape().begin() + 1, tensor.shape().end());
    QStringList items;
    for (int64_t first = 0; first < tensor.count(); first += elementCount(inner)) {
        items << nested(tensor.slice(first, inner), brackets, separator);
    }
    return brackets[0] + items.join(separator) + brackets[1];
}

void addRows(std::span<const TextCase> cases) {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("expected");
    for (const TextCase& row : cases) QTest::newRow(row.name) << QString(row.text) << QString(row.expected);
}

} // namespace

class IoTextTest : public QObject {
    Q_OBJECT

private slots:
    void reads_data() { addRows(readable); }
    void reads() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        QString result;
        const auto failure = failureOf([&] { result = spelled(tensorOf(assetFromText(text, "text")), 12); });
        QCOMPARE(failure.value_or(result), expected);
    }

    void refuses_data() { addRows(refused); }
    void refuses() {
        QFETCH(QString, text);
        QFETCH(QString, expected);
        VERIFY_REFUSED(assetFromText(text, "text"), expected);
    }

    void decodesByByteOrderMark() {
        for (const auto encoding :
             {QStringConverter::Utf8, QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            QStringEncoder encoder(encoding, QStringConverter::Flag::WriteBom);
            QCOMPARE(spelled(tensorOf(QByteArray(encoder(u"1,5\t\u22122\r\n3\t4\r\n")))), square);
        }
        QCOMPARE(spelled(tensorOf("H\xF6he;Breite\n1,5;-2\n3;4")), square);
    }

    void saysWhatItLeftOut() {
        QVERIFY(assetFromText("a,b\n1,2", "text")->note.contains("line 2"));
        QVERIFY(assetFromText(",a,b\n0,1,2", "text")->note.contains("index"));
        QVERIFY(assetFromText("0,1,2\n3,4,5", "text")->note.contains("first row was read as values"));
        QVERIFY(assetFromText("0,5\r\n-1,25\r\n", "text")->note.contains("decimal commas"));
        QVERIFY(assetFromText("1,2", "text")->note.isEmpty());
    }

    void ignoresTheLocale() {
        QLocale::setDefault(QLocale::German);
        std::setlocale(LC_ALL, "de_DE.UTF-8"); // where it is installed
        const auto restore = qScopeGuard([] {
            std::setlocale(LC_ALL, "C");
            QLocale::setDefault(QLocale::c());
        });
        const QString path = folder_.filePath("german.csv");
        writeTensors(path, {{"", tensorOf("0.5,1.25")}});
        QCOMPARE(contentsOf(path), "0.5,1.25\n");
    }

    void csvReadsBackExactly() {
        std::mt19937 random(1);
        std::vector<Tensor> tensors{Tensor::of({2, 3}, {0, 1, 2, 0.5, 1.5, 2.5})};
        for (int round = 0; round < 300; ++round) {
            tensors.push_back(randomTensor(random, 2, round % 2 == 0 ? DType::F32 : DType::F64));
        }
        for (const Tensor& tensor : tensors) {
            const QString path = folder_.filePath(random() % 2 == 0 ? "out.csv" : "out.tsv");
            QCOMPARE(writeTensors(path, {{"", tensor}}), "");
            QCOMPARE(spelled(tensorOf(readAsset(path))),
                     spelled(tensor.count() == 1 ? tensor.reshaped({}) : tensor));
        }
    }

    void csvStacksMaps() {
        const QString path = folder_.filePath("maps.csv");
        QVERIFY(writeTensors(path, {{"", Tensor::of({2, 1, 2}, {1, 2, 3, 4})}}).contains("2 rows"));
        QCOMPARE(contentsOf(path), "1,2\n3,4\n");
    }

    void printedArraysReadBack() {
        std::mt19937 random(2);
        for (int round = 0; round < 200; ++round) {
            const Tensor tensor = randomTensor(random, 1 + round % 4, DType::F64);
            for (const QString& text :
                 {nested(tensor, "[]", " "), nested(tensor, "[]", ",\n"), nested(tensor, "{}", ", ")}) {
                QCOMPARE(spelled(tensorOf(assetFromText(text, "text"))), spelled(tensor));
            }
        }
    }

    void survivesDamage() {
        int refusals = 0;
        for (const TextCase& row : readable) refusals += refusalsAmongMutations(row.text, 100);
        QVERIFY(refusals > 1000);
    }

private:
    QTemporaryDir folder_;
};

QTEST_GUILESS_MAIN(IoTextTest)
#include "io_text_test.moc"
