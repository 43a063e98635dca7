#include "engine/io/npy.h"
#include "tests/io/fuzz/fuzz.h"

using namespace convscope;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    return testing::fuzzReader(data, size, io::readNpy);
}
