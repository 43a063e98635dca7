#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QToolBar>

#include "engine/core/site.h"
#include "ui/lessons/lesson_gallery.h"
#include "ui/lessons/lesson_panel.h"
#include "ui/panels/steps_panel.h"
#include "ui/view/color_scale.h"
#include "ui/window/backend_bar.h"
#include "ui/window/main_window.h"
#include "ui/window/manual.h"
#include "ui/window/site_dialogs.h"

namespace convscope {
namespace {

class Menus {
public:
    explicit Menus(MainWindow& window)
        : window_(window), bench_(window.bench()), toolbar_(window.addToolBar(QObject::tr("Tools"))) {
        toolbar_->setMovable(false);
        window.menuBar()->setNativeMenuBar(false);
        fileMenu(*window.menuBar()->addMenu(QObject::tr("&File")));
        editMenu(*window.menuBar()->addMenu(QObject::tr("&Edit")));
        runMenu(*window.menuBar()->addMenu(QObject::tr("&Run")));
        viewMenu(*window.menuBar()->addMenu(QObject::tr("&View")));
        helpMenu(*window.menuBar()->addMenu(QObject::tr("&Help")));
    }

private:
    template <class Act>
    QAction* add(QMenu& menu, const QString& text, const QKeySequence& keys, Act act) {
        return menu.addAction(text, keys, &window_, act);
    }

    void onToolbar(QMenu& menu, const QString& text, const QString& tip) {
        QToolButton* button = toolButton(text, tip);
        button->setPopupMode(QToolButton::InstantPopup);
        button->setMenu(&menu);
        toolbar_->addWidget(button);
    }

    void fileMenu(QMenu& menu) {
        MainWindow* const window = &window_;
        add(menu, QObject::tr("&New"), QKeySequence::New, [window] { window->file().startAfresh(); });
        QAction* open = add(menu, QObject::tr("&Open…"), QKeySequence::Open,
                            [window] { window->importer().chooseFiles(); });
        open->setToolTip(
            QObject::tr("Open images, filters, a bias or an experiment. You can also drop or paste them."));
        toolbar_->addAction(open);
        QAction* course = add(menu, QObject::tr("Open from the &course…"), {},
                              [window] { window->importer().chooseFiles({}, site::courseFolder()); });
        course->setVisible(!site::courseFolder().isEmpty());

        add(menu, QObject::tr("Chec&k my result for this step…"), {},
            [window] { window->importer().chooseFiles(std::bind_front(&MainWindow::checkResult, window)); });

        QAction* lessons = add(menu, QObject::tr("&Lessons…"), QKeySequence(Qt::Key_F2), [window] {
            auto* gallery = new LessonGallery(window->bench().analyst, window);
            QObject::connect(gallery, &LessonGallery::chosen, &window->file(), &DocumentFile::openCopy);
            gallery->open();
        });
        lessons->setToolTip(QObject::tr("Short lessons, each with an experiment to try things on"));
        toolbar_->addAction(lessons);
        add(menu, QObject::tr("&Write a lesson"), {}, [window] { window->lesson().write(); });

        QMenu& samples = *menu.addMenu(QObject::tr("Sa&mples"));
        const std::pair<QString, QString> photographs[] = {{QObject::tr("Cat"), "chelsea"},
                                                           {QObject::tr("Coffee"), "coffee"},
                                                           {QObject::tr("Camera (grey)"), "camera"},
                                                           {QObject::tr("Bricks (grey)"), "brick"}};
        for (const auto& [text, name] : photographs) {
            add(samples, text, {},
                [window, path = ":/samples/" + name + ".png"] { window->importer().open({path}); });
        }
        samples.addSeparator();
        const std::pair<QString, QString> charts[] = {
            {QObject::tr("Zone plate"), "zone-plate:shape=1x1x512x512"},
            {QObject::tr("Checkerboard"), "checkerboard:shape=1x1x128x128,size=16"},
            {QObject::tr("Impulse"), "impulse:shape=1x1x15x15"},
            {QObject::tr("Counting, 5×5"), "linspace:shape=1x1x5x5,start=1,stop=25"}};
        for (const auto& [text, generator] : charts) {
            add(samples, text, {}, [&document = bench_.document, source = generator] {
                document.apply(withInputReplaced(document.experiment(), document.selected(), {source}));
            });
        }
        samples.addSeparator();
        add(samples, QObject::tr("A trained network, for clothes"), {}, [window] {
            window->importer().open({":/network/fashion.onnx", ":/network/sneaker.png"});
        });
        QMenu& clothes = *samples.addMenu(QObject::tr("Clothes"));
        for (const QFileInfo& picture : QDir(":/network").entryInfoList({"*.png"})) {
            add(clothes, picture.baseName(), {},
                [window, path = picture.filePath()] { window->importer().open({path}); });
        }
        onToolbar(samples, QObject::tr("Samples"), QObject::tr("Use a sample as the input"));

        menu.addSeparator();
        toolbar_->addAction(
            add(menu, QObject::tr("&Save"), QKeySequence::Save, [window] { window->file().save(); }));
        add(menu, QObject::tr("Save &as…"), QKeySequence(QObject::tr("Ctrl+Shift+S")),
            [window] { window->file().saveAs(); });
        QMenu& exports = *menu.addMenu(QObject::tr("&Export"));
        window->exporter().fillMenu(exports);
        onToolbar(exports, QObject::tr("Export"), QObject::tr("Export the result, a figure or a script"));
        menu.addSeparator();
        add(menu, QObject::tr("&Quit"), QKeySequence(QObject::tr("Ctrl+Q")), [window] { window->close(); });
    }

    void editMenu(QMenu& menu) {
        MainWindow* const window = &window_;
        QAction* undo = bench_.document.history().createUndoAction(window, QObject::tr("&Undo"));
        QAction* redo = bench_.document.history().createRedoAction(window, QObject::tr("&Redo"));
        undo->setShortcut(QKeySequence::Undo);
        redo->setShortcuts({QKeySequence(QObject::tr("Ctrl+Y")), QKeySequence(QObject::tr("Ctrl+Shift+Z"))});
        undo->setIconText(QObject::tr("Undo"));
        redo->setIconText(QObject::tr("Redo"));
        menu.addActions({undo, redo});
        toolbar_->addSeparator();
        toolbar_->addActions({undo, redo});
        add(menu, QObject::tr("&Paste"), QKeySequence::Paste, [window] {
            if (const QMimeData* data = QApplication::clipboard()->mimeData()) window->importer().take(*data);
        });
        menu.addSeparator();
        menu.addMenu(freshMenu(&menu, [window](QMenu& steps) { window->steps().fillAddMenu(steps); }))
            ->setText(QObject::tr("&Add a step"));
        add(menu, QObject::tr("Move the step u&p"), QKeySequence(QObject::tr("Ctrl+Up")),
            [window] { window->steps().moveSelected(-1); });
        add(menu, QObject::tr("Move the step &down"), QKeySequence(QObject::tr("Ctrl+Down")),
            [window] { window->steps().moveSelected(1); });
        QAction* remove = add(menu, QObject::tr("Remo&ve the step"), QKeySequence::Delete,
                              [window] { window->steps().removeSelected(); });
        remove->setShortcutContext(Qt::WidgetWithChildrenShortcut);
        window->steps().addAction(remove);
    }

    void runMenu(QMenu& menu) {
        Results* const results = &bench_.results;
        SoloRunner* const runner = &window_.lab().runner();
        // The menu bar has the room that the toolbar lacks on a small screen.
        window_.menuBar()->setCornerWidget(new BackendBar(bench_, window_.notices()));
        toolbar_->addSeparator();
        QAction* again = add(menu, QObject::tr("&Run and time again"), QKeySequence(Qt::Key_F5),
                             [window = &window_] { window->runAgain(); });
        again->setIconText(QObject::tr("Time again"));
        QAction* stop =
            add(menu, QObject::tr("&Stop"), QKeySequence(QObject::tr("Ctrl+.")), [results, runner] {
                results->stop();
                runner->stop();
            });
        stop->setToolTip(QObject::tr("Stop computing and timing"));
        const auto enable = [results, runner, stop] {
            stop->setEnabled(results->isBusy() || runner->isBusy());
        };
        QObject::connect(results, &Results::columnChanged, stop, enable);
        QObject::connect(runner, &SoloRunner::changed, stop, enable);
        QAction* timing = &window_.timing();
        timing->setShortcut(QKeySequence(QObject::tr("Ctrl+L")));
        timing->setToolTip(
            QObject::tr("The ladder of kernels, sweeps, a roofline, and your own CUDA kernel"));
        menu.addSeparator();
        menu.addAction(timing);
        toolbar_->addActions({again, stop, timing});
    }

    QAction* styleToggle(QMenu& menu, const QString& text, bool Style::*member) {
        ViewState* const view = &bench_.view;
        QAction* action = add(menu, text, {}, [view, member](bool checked) {
            Style style = view->style();
            style.*member = checked;
            view->setStyle(style);
        });
        action->setCheckable(true);
        QObject::connect(&menu, &QMenu::aboutToShow, action,
                         [=] { action->setChecked(view->style().*member); });
        return action;
    }

    /// One of several values for a member of the style.
    template <class Member>
    void styleChoices(QMenu& menu, Member Style::*member,
                      const std::vector<std::pair<QString, Member>>& choices) {
        ViewState* const view = &bench_.view;
        auto* group = new QActionGroup(&menu);
        for (const auto& [text, choice] : choices) {
            QAction* action = group->addAction(add(menu, text, {}, [view, member, value = choice] {
                Style style = view->style();
                style.*member = value;
                view->setStyle(style);
            }));
            action->setCheckable(true);
            QObject::connect(&menu, &QMenu::aboutToShow, action,
                             [=, value = choice] { action->setChecked(view->style().*member == value); });
        }
        menu.addSeparator();
    }

    void themeToggle(QMenu& menu, const QString& text, const QString& key, bool usual) {
        QAction* action = add(menu, text, {}, [key, view = &bench_.view](bool checked) {
            QSettings().setValue(key, checked);
            applySavedTheme();
            emit view->restyled();
        });
        action->setCheckable(true);
        action->setChecked(QSettings().value(key, usual).toBool());
    }

    void viewMenu(QMenu& menu) {
        MainWindow* const window = &window_;
        ViewState* const view = &bench_.view;
        add(menu, QObject::tr("Zoom &in"), {}, [view] {
            view->zoomBy(2);
        })->setShortcuts({QKeySequence(QObject::tr("Ctrl++")), QKeySequence(QObject::tr("Ctrl+="))});
        add(menu, QObject::tr("Zoom &out"), QKeySequence::ZoomOut, [view] { view->zoomBy(0.5); });
        QAction* numbers = add(menu, QObject::tr("&Numbers"), QKeySequence(QObject::tr("Ctrl+9")),
                               [view] { view->reveal(view->cursor()); });
        QAction* fit = add(menu, QObject::tr("&Fit"), QKeySequence(QObject::tr("Ctrl+0")), [view] {
            view->setFocus(-1);
            view->look(1, {});
        });
        numbers->setToolTip(QObject::tr("Zoom in on the cursor until the numbers show"));
        fit->setToolTip(QObject::tr("Show all the maps, whole"));
        toolbar_->addSeparator();
        toolbar_->addActions({fit, numbers});
        menu.addSeparator();

        QMenu& colours = *menu.addMenu(QObject::tr("Co&lours"));
        std::vector<std::pair<QString, int>> schemes;
        for (const ColorScheme& scheme : colorSchemes()) schemes.emplace_back(scheme.name, schemes.size());
        styleChoices(colours, &Style::scheme, schemes);
        styleChoices<std::optional<bool>>(colours, &Style::rgb,
                                          {{QObject::tr("As a picture while it still is one"), std::nullopt},
                                           {QObject::tr("Any three channels as RGB"), true},
                                           {QObject::tr("Always as separate maps"), false}});
        styleToggle(colours, QObject::tr("One scale for all maps"), &Style::sharedScale);
        styleToggle(colours, QObject::tr("Leave outliers out of the scale"), &Style::clipOutliers);
        styleToggle(colours, QObject::tr("Maps over the input"), &Style::overInput);
        styleToggle(colours, QObject::tr("Strongest maps first"), &Style::sortByResponse);
        onToolbar(colours, QObject::tr("Colours"), QObject::tr("How the maps are coloured and ordered"));

        window->comparing().setShortcut(QKeySequence(QObject::tr("Ctrl+D")));
        window->comparing().setToolTip(
            QObject::tr("Compare two steps, back ends or precisions, or a result with a file"));
        menu.addAction(&window->comparing());
        toolbar_->addAction(&window->comparing());
        window->surveying().setShortcut(QKeySequence(QObject::tr("Ctrl+G")));
        window->surveying().setToolTip(QObject::tr("List every step with its maps, size and time"));
        menu.addAction(&window->surveying());
        toolbar_->addAction(&window->surveying());
        menu.addSeparator();
        for (int tab = 0; tab < window->tabs().count(); ++tab) {
            add(menu, window->tabs().tabText(tab), QKeySequence(fill("Ctrl+%1", tab + 1)), [window, tab] {
                window->surveying().setChecked(false);
                window->timing().setChecked(false);
                window->tabs().setCurrentIndex(tab);
            });
        }
        add(menu, QObject::tr("Ne&xt part of the window"), QKeySequence(Qt::Key_F6),
            [window] { window->focusNextPart(); });
        menu.addSeparator();
        themeToggle(menu, QObject::tr("&Dark"), "dark", true);
        themeToggle(menu, QObject::tr("Large &text"), "largeText", false);
        add(menu, QObject::tr("Full &screen"), QKeySequence(Qt::Key_F11),
            [window] { window->setWindowState(window->windowState() ^ Qt::WindowFullScreen); });
    }

    void helpMenu(QMenu& menu) {
        add(menu, QObject::tr("&Manual"), QKeySequence::HelpContents, [window = &window_] {
            auto* open = window->findChild<Manual*>();
            (open != nullptr ? open : new Manual(window))->show();
        });
        add(menu, QObject::tr("&GPU libraries…"), {},
            [window = &window_] { showGpuLibraries(window->bench(), window); });
        add(menu, QObject::tr("L&og"), {}, [window = &window_] { showLog(window); });
        add(menu, QObject::tr("&About and credits"), {}, [window = &window_] {
            QFile credits(":/CREDITS.md");
            credits.open(QIODevice::ReadOnly);
            auto* box =
                new QMessageBox(QMessageBox::NoIcon, "ConvScope " + QApplication::applicationVersion(),
                                QString::fromUtf8(credits.readAll()), QMessageBox::Close, window);
            box->setTextFormat(Qt::MarkdownText);
            box->setAttribute(Qt::WA_DeleteOnClose);
            box->open();
        });
    }

    MainWindow& window_;
    Workbench& bench_;
    QToolBar* toolbar_;
};

} // namespace

void addMenus(MainWindow& window) {
    const Menus menus(window);
}

} // namespace convscope
