#include "engine/io/safetensors.h"
#include "tests/io/fuzz/fuzz.h"

using namespace convscope;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    return testing::fuzzReader(data, size, [](QIODevice& file) {
        const std::vector<ArchiveMember> members = io::listSafetensors(file);
        file.seek(0);
        return io::readSafetensors(file, members.empty() ? QString() : members.back().name);
    });
}
