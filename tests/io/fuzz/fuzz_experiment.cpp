// The input is a .convscope file's list of steps, so this also reaches every setting, preset and shape rule.

#include <QTemporaryFile>

#include "engine/core/error.h"
#include "engine/experiment/experiment_file.h"
#include "engine/io/zip.h"
#include "engine/ops/plan.h"

using namespace convscope;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    QTemporaryFile file;
    file.open();
    writeZip(file,
             {{"experiment.json", {reinterpret_cast<const char*>(data), static_cast<qsizetype>(size)}, false},
              {"data/0", "1 2 3\n4 5 6\n", false}});
    file.flush();
    try {
        for (const Node& node : makePlan(openExperiment(file.fileName()).experiment).nodes) {
            const int64_t count = elementCount(node.shape);
            if (count <= 0 || (node.isConstant() && count < 4096 && node.make().shape() != node.shape))
                std::abort();
        }
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
