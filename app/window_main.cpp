#include <QApplication>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <QTranslator>

#include "engine/core/log.h"
#include "engine/core/site.h"
#include "ui/window/main_window.h"

namespace {

void logStart() {
    using namespace convscope;
    startLog();
    writeLog(fill("ConvScope %1 started, on %2 with Qt %3 (%4) and %5.", QApplication::applicationVersion(),
                  QSysInfo::prettyProductName(), QString(qVersion()), QApplication::platformName(),
                  hostDevice().name()));
    if (const QString course = site::courseFolder(); !course.isEmpty()) writeLog("Course folder: " + course);
    for (const QString& folder : site::namedLibraryFolders()) writeLog("Folder of GPU libraries: " + folder);
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("ConvScope");
    QApplication::setApplicationName("ConvScope");
    QApplication::setApplicationVersion(CONVSCOPE_VERSION);
    QApplication::setDesktopFileName("convscope");
    QApplication::setWindowIcon(QIcon(":/icon.png"));
    QLoggingCategory::setFilterRules("qt.gui.*=false"); // what matters of these reaches the user as errors
    QTranslator translator;
    if (translator.load(QLocale(), "convscope", "_", QApplication::applicationDirPath() + "/translations"))
        QApplication::installTranslator(&translator);

    QCommandLineParser parser;
    parser.setApplicationDescription(QObject::tr("See convolutions, their arithmetic and their speed."));
    parser.addPositionalArgument("FILE", QObject::tr("Images, filters, a bias or an experiment."),
                                 "[FILE...]");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.process(application);

    logStart();
    convscope::applySavedTheme();
    convscope::MainWindow window;
    window.show();
    if (parser.positionalArguments().isEmpty()) {
        window.file().recover();
    } else {
        window.importer().open(parser.positionalArguments());
    }
    const int status = QApplication::exec();
    convscope::writeLog("Closed.");
    return status;
}
