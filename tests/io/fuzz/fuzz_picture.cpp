// Through the loader list: PNM, the TIFF layouts, the structure checks of the other formats, and batches.

#include "engine/io/loaders.h"
#include "tests/io/fuzz/fuzz.h"

using namespace convscope;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    return testing::fuzzReader(data, size, [](QIODevice& file) {
        Asset asset = io::load(file);
        shapeAsRead(asset, {}); // refuses a batch of unequal pictures
        return asset;
    });
}
