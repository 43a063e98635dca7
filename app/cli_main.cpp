#include <QCoreApplication>
#include <QLoggingCategory>

#include "app/cli/commands.h"
#include "kernels/cpu/simd.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    QCoreApplication::setApplicationName("convscope-cli");
    QCoreApplication::setApplicationVersion(CONVSCOPE_VERSION);
    QLoggingCategory::setFilterRules("qt.*=false"); // a failure is one message, and it is ours
    if (qEnvironmentVariableIsSet("CONVSCOPE_SIMD"))
        convscope::cpu::useSimdTarget(qgetenv("CONVSCOPE_SIMD").toStdString());
    return convscope::cli::execute(QCoreApplication::arguments());
}
