#include <QCoreApplication>

#include "app/cli/commands.h"

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    QCoreApplication::setApplicationName("convscope-cli");
    QCoreApplication::setApplicationVersion(CONVSCOPE_VERSION);
    return convscope::cli::execute(QCoreApplication::arguments());
}
