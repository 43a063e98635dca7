#include <QDir>
#include <QTemporaryDir>

#include "engine/io/describe.h"
#include "engine/io/write.h"
#include "engine/io/zip.h"
#include "tests/io/helpers.h"

#ifdef Q_OS_UNIX
#include <sys/resource.h>

#include <csignal>
#endif

using namespace convscope;
using namespace convscope::testing;

namespace {

QByteArray withLength(const QByteArray& header, int lengthBytes) {
    return writtenBytes([&](QIODevice& file) { io::writeLength(file, header.size(), lengthBytes); }) + header;
}

QByteArray npyFile(const char* descr, const char* shape, const char* hex, const char* fortran = "False",
                   char version = 1) {
    const QString header = fill("{'descr': %1, 'fortran_order': %2, 'shape': %3, }\n", descr, fortran, shape);
    return QByteArray("\x93NUMPY") + version + '\0' + withLength(header.toUtf8(), version == 1 ? 2 : 4) +
           QByteArray::fromHex(hex);
}

QByteArray safetensorsFile(const QByteArray& header, const char* hex) {
    return withLength(header, 8) + QByteArray::fromHex(hex);
}

QByteArray zipFile(const std::vector<ZipEntry>& entries) {
    return writtenBytes([&](QIODevice& file) { writeZip(file, entries); });
}

QByteArray pairNpy() {
    return npyFile("'|u1'", "(2,)", "0102");
}

QByteArray model() {
    return safetensorsFile(R"({"__metadata__":{"format":"pt"},)"
                           R"("c#1.weight":{"dtype":"BF16","shape":[2,1],"data_offsets":[0,4]},)"
                           R"("c#1.bias":{"dtype":"F8_E4M3","shape":[2],"data_offsets":[4,6]}})",
                           "c03f00c0 7e01");
}

QString listed(const std::vector<ArchiveMember>& members) {
    QStringList lines;
    for (const ArchiveMember& member : members)
        lines << fill("%1 %2 %3", member.name, member.shape, member.type);
    return lines.join(", ");
}

} // namespace

class IoTensorsTest : public QObject {
    Q_OBJECT

private slots:
    void readsEveryNpyType() {
        const char* const cases[][3] = {
            {"'|b1'", "0001", "2: 0 1"},
            {"'|i1'", "ff7f", "2: -1 127"},
            {"'|u1'", "ff00", "2: 255 0"},
            {"'>i2'", "ec780001", "2: -5000 1"},
            {"'<u2'", "ffff0001", "2: 65535 256"},
            {"'<i4'", "01000001ffffffff", "2: 16777217 -1"},
            {"'>u4'", "ffffffff00000001", "2: 4294967295 1"},
            {"'>i8'", "fffffffffffffffe0000000100000001", "2: -2 4294967297"},
            {"'<u8'", "01000000000000000100000001000000", "2: 1 4294967297"},
            {"'<f2'", "003e00fc", "2: 1.5 -inf"},
            {"'>f2'", "3e007bff", "2: 1.5 65504"},
            {"'>f4'", "3fc00000c0000000", "2: 1.5 -2"},
            {"'<f8'", "9a9999999999b93f000000000000f87f", "2: 0.1 nan"},
        };
        for (const auto& [descr, hex, expected] : cases) {
            for (const char version : {'\1', '\2', '\3'}) {
                const AssetPtr asset = assetFromBytes(npyFile(descr, "(2,)", hex, "False", version), "x");
                QCOMPARE(spelled(tensorOf(asset), 12), expected);
                QCOMPARE(asset->storedAsF64, QByteArray(descr).contains("f8"));
            }
        }
    }

    void readsEveryNpyShape() {
        QCOMPARE(spelled(tensorOf(npyFile("'|u1'", "(2, 3)", "000102030405", "True"))), "2×3: 0 2 4 1 3 5");
        QCOMPARE(spelled(tensorOf(npyFile("'|u1'", "(1L, 2L)", "0102"))), "1×2: 1 2");
        QCOMPARE(spelled(tensorOf(npyFile("'|u1'", "()", "07", "True"))), "scalar: 7");
    }

    void refusesWithTheCure() {
        VERIFY_REFUSED(tensorOf(npyFile("'<c8'", "(1,)", "0000000000000000")), "x.real");
        VERIFY_REFUSED(tensorOf(npyFile("[('a', '<i4')]", "(1,)", "00000000")), "Save one field");
        VERIFY_REFUSED(tensorOf(npyFile("'|O'", "(1,)", "8004")), "pickled");
        VERIFY_REFUSED(tensorOf(npyFile("'<U3'", "(1,)", "")), "astype");
        VERIFY_REFUSED(tensorOf(npyFile("'<f4'", "(0, 3)", "")), "holds no values");
        VERIFY_REFUSED(tensorOf(npyFile("'<f4'", "(-1,)", "")), "is not a size");
        VERIFY_REFUSED(tensorOf(npyFile("'<f4'", "(1,)", "", "False", 4)), "version 4");
        VERIFY_REFUSED(tensorOf(zipFile({{"model/data.pkl", "x"}})), "safetensors.torch.save_file");
        VERIFY_REFUSED(tensorOf(QByteArray::fromHex("80028a0a6cfc9c46")), "safetensors.torch.save_file");
        VERIFY_REFUSED(tensorOf(zipFile({{"xl/workbook.xml", "x"}})), "as CSV");
        VERIFY_REFUSED(tensorOf(QByteArray::fromHex("7f454c4602010100")), "Its format is not one");
        VERIFY_REFUSED(tensorOf(QByteArray()), "empty");
        VERIFY_REFUSED(readAsset(path("absent.npy")), "absent.npy");
    }

    void refusesHeadersThatPromiseTooMuch() {
        const QByteArray huge = npyFile("'<f8'", "(9999999999, 9999999999, 9999999999)", "00");
        VERIFY_REFUSED(tensorOf(huge), "promises");
        VERIFY_REFUSED(tensorOf(zipFile({{"x.npy", huge}})), "promises");
        VERIFY_REFUSED(tensorOf(npyFile("'|u1'", '(' + QByteArray("1,").repeated(33) + ')', "00")),
                       "33 axes");
        VERIFY_REFUSED(tensorOf(QByteArray(8, '\xFF') + R"({"a":1})"), "promises");
        VERIFY_REFUSED(
            tensorOf(safetensorsFile(R"({"a":{"dtype":"U8","shape":[9],"data_offsets":[0,1]}})", "00")),
            "does not take 1 bytes");
        VERIFY_REFUSED(tensorOf(safetensorsFile(R"({"a":)" + QByteArray(100'000, '['), "")),
                       "too deeply nested");
    }

    void refusesEveryHalfWrittenFile() {
        const QByteArray single =
            safetensorsFile(R"({"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}})", "0102");
        for (const QByteArray& file : {pairNpy(), zipFile({{"x.npy", pairNpy()}}), single}) {
            QCOMPARE(spelled(tensorOf(file)), "2: 1 2");
            for (qsizetype length = 2; length < file.size(); ++length) {
                VERIFY_REFUSED(tensorOf(file.first(length)), "Cannot read file.");
            }
        }
    }

    void readsMembersByName() {
        const QString file = saved(path("a#b=c.safetensors"), model());
        QVERIFY(isArchive(file));
        QCOMPARE(listed(listArchive(file)), "c#1.bias 2 f8_e4m3, c#1.weight 2×1 bf16");
        QCOMPARE(listed(describeFile(file + "#c#1.weight").tensors), "c#1.weight 2×1 bf16");
        QVERIFY(namesFile(file + "#c#1.weight"));
        QVERIFY(!namesFile(path("a#b")));

        const AssetPtr weight = readAsset(file + "#c#1.weight");
        QCOMPARE(weight->name, "a#b=c.safetensors#c#1.weight");
        QCOMPARE(spelled(tensorOf(readAsset(weight->reference))), "2×1: 1.5 -2");
        QCOMPARE(spelled(tensorOf(readAsset(file + "#c#1.bias"))), "2: 448 0.001953125");
        VERIFY_REFUSED(readAsset(file), "FILE#NAME: c#1.bias, c#1.weight");
        VERIFY_REFUSED(readAsset(file + "#other"), "It holds: c#1.bias, c#1.weight");

        const QString plain = saved(path("plain.safetensors"), pairNpy());
        QVERIFY(!isArchive(plain));
        QCOMPARE(describeFile(plain).format, "npy");
        VERIFY_REFUSED(readAsset(plain + "#x"), "not an archive");
    }

    void listsMembersThatCannotBeRead() {
        const QString file =
            saved(path("mixed.npz"), zipFile({{"x.npy", pairNpy()}, {"y.npy", npyFile("'|O'", "()", "")}}));
        QCOMPARE(listed(listArchive(file)), "x 2 u8, y scalar object");
        QCOMPARE(spelled(tensorOf(readAsset(file + "#x"))), "2: 1 2");
    }

    void findsTheBiasOfAWeight() {
        const std::vector<ArchiveMember> members{
            {"conv1.weight", {8, 3, 3, 3}}, {"conv1.bias", {8}}, {"conv/kernel:0", {3, 3, 1, 4}},
            {"conv/bias:0", {4}},           {"W1", {5, 2}},      {"b1", {1, 5}},
            {"odd.weight", {2, 2}},         {"odd.bias", {7}},   {"lone.weight", {8}}};
        QCOMPARE(biasOf(members, "conv1.weight").value_or(""), "conv1.bias");
        QCOMPARE(biasOf(members, "conv/kernel:0").value_or(""), "conv/bias:0");
        QCOMPARE(biasOf(members, "W1").value_or(""), "b1");
        for (const char* name : {"odd.weight", "lone.weight", "conv1.bias", "absent.weight"})
            QVERIFY(!biasOf(members, name));
    }

    void zipChecksSizesAndChecksums() {
        writeZip(path("a.zip"),
                 {{"日本", QByteArray(5000, 'x')}, {"empty", {}}, {"plain", "payload", false}});
        const ZipReader zip(path("a.zip"));
        QCOMPARE(zip.names(), QStringList({"日本", "empty", "plain"}));
        QCOMPARE(zip.read("日本", 5000), QByteArray(5000, 'x'));
        QCOMPARE(zip.read("empty", 0), "");
        QVERIFY(zip.contains("plain") && !zip.contains("other"));
        VERIFY_REFUSED(zip.read("日本", 4999), "over the limit");
        VERIFY_REFUSED(zip.read("other", 1), "no member");
        const ZipReader damaged(
            saved(path("b.zip"), contentsOf(path("a.zip")).replace("payload", "paylaod")));
        VERIFY_REFUSED(damaged.read("plain", 100), "damaged");
    }

    void tensorsReadBackExactly() {
        std::mt19937 random(1);
        for (int round = 0; round < 100; ++round) {
            const DType type = round % 2 == 0 ? DType::F32 : DType::F64;
            const Tensor tensor = randomTensor(random, round % 5, type);
            writeTensors(path("out.npy"), {{"", tensor}});
            writeTensors(path("out.NPZ"), {{"å/x", Tensor::of({}, {1})}, {"å/x", tensor}});
            for (const AssetPtr& asset : {readAsset(path("out.npy")), readAsset(path("out.NPZ#å/x_2")),
                                          assetFromTensor(tensor, "x")}) {
                const AssetPtr copy = assetFromBytes(assetToBytes(*asset), "copy");
                QCOMPARE(spelled(tensorOf(copy)), spelled(tensor));
                QCOMPARE(std::get<Tensor>(copy->content).type(), type);
                QCOMPARE(copy->storedAsF64, type == DType::F64 && !asset->reference.isEmpty());
            }
        }
    }

    void checksOutputsBeforeAnyWork() {
        VERIFY_REFUSED(checkWritable(path("out.xyz"), {1}), ".npy, .npz, .csv");
        VERIFY_REFUSED(checkWritable(path("absent/out.npy"), {1}), "There is no folder");
        VERIFY_REFUSED(checkWritable(path("out.png"), {100'000, 100'000}), "too large for a PNG");
        VERIFY_REFUSED(checkWritable(path("out.tif"), {70'000, 1, 1}), "too large for a TIFF");
        QVERIFY(holdsSeveral("a.npz") && !holdsSeveral("a.npy"));
    }

    void failedWriteKeepsTheOldFile() {
#ifdef Q_OS_UNIX
        // A cap on file sizes fails a write as a full disk does. The file is smaller than Qt's write buffer.
        const QTemporaryDir folder;
        std::mt19937 random(1);
        std::vector<double> noise(900);
        for (double& value : noise) value = std::uniform_real_distribution()(random);
        for (const QString& extension : writableExtensions()) {
            const QString file = saved(folder.filePath("old." + extension), "old");
            rlimit before{};
            getrlimit(RLIMIT_FSIZE, &before);
            const rlimit capped{500, before.rlim_max};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &capped);
            const auto failure = failureOf([&] {
                writeTensors(file, {{ "x", Tensor::of({30, 30}, noise) }});
            });
            setrlimit(RLIMIT_FSIZE, &before);
            QVERIFY2(failure.value_or("").contains("Cannot write " + file), qPrintable(extension));
            QCOMPARE(contentsOf(file), "old");
        }
        QCOMPARE(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden).size(),
                 writableExtensions().size());
#else
        QSKIP("Needs a cap on file sizes.");
#endif
    }

    void survivesDamage() {
        for (const QByteArray& file : {pairNpy(), model(), zipFile({{"x.npy", pairNpy()}}),
                                       assetToBytes(*assetFromText("1 2", "x"))}) {
            QVERIFY(refusalsAmongMutations(file, 1000) > 300);
        }
    }

private:
    QString path(const QString& name) const {
        return folder_.filePath(name);
    }

    QTemporaryDir folder_{QDir::temp().filePath("København 日本 XXXXXX")};
};

QTEST_GUILESS_MAIN(IoTensorsTest)
#include "io_tensors_test.moc"
