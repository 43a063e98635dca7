#include <QApplication>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <QTranslator>

#include "ui/window/main_window.h"

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("ConvScope");
    QApplication::setApplicationName("ConvScope");
    QApplication::setApplicationVersion(CONVSCOPE_VERSION);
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

    convscope::applySavedTheme();
    convscope::MainWindow window;
    window.show();
    if (parser.positionalArguments().isEmpty()) {
        window.file().recover();
    } else {
        window.importer().open(parser.positionalArguments());
    }
    return QApplication::exec();
}
