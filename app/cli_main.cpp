#include <QCoreApplication>
#include <QLoggingCategory>

#include "app/cli/commands.h"
#include "engine/core/platform.h"
#include "kernels/cpu/simd.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    // The window's names, since both read the same settings.
    QCoreApplication::setOrganizationName("ConvScope");
    QCoreApplication::setApplicationName("ConvScope");
    QCoreApplication::setApplicationVersion(CONVSCOPE_VERSION);
    QLoggingCategory::setFilterRules("qt.*=false"); // a failure is one message, and it is ours
    convscope::platform::useUtf8Streams();
    if (qEnvironmentVariableIsSet("CONVSCOPE_SIMD"))
        convscope::cpu::useSimdTarget(qgetenv("CONVSCOPE_SIMD").toStdString());
    return convscope::cli::execute(QCoreApplication::arguments());
}
