#include <QCoreApplication>
#include <QLoggingCategory>

#include "app/cli/commands.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    QCoreApplication::setApplicationName("convscope-cli");
    QCoreApplication::setApplicationVersion(CONVSCOPE_VERSION);
    QLoggingCategory::setFilterRules("qt.*=false"); // a failure is one message, and it is ours
    return convscope::cli::execute(QCoreApplication::arguments());
}
