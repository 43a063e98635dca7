#include "ui/window/document_file.h"

#include <QFileInfo>
#include <QMessageBox>

#include "engine/core/error.h"
#include "engine/core/site.h"
#include "ui/window/file_dialogs.h"

namespace convscope {

DocumentFile::DocumentFile(Workbench& bench, NoticeBar& notices, QWidget* window)
    : bench_(bench), notices_(notices), window_(window), autosave_(bench) {
    connect(&bench.document.history(), &QUndoStack::cleanChanged, this,
            [window](bool clean) { window->setWindowModified(!clean); });
    connect(&bench.document, &Document::replaced, this, [this] { ++opened_; });
    connect(&autosave_, &Autosave::failed, &notices, &NoticeBar::postProblem);
    setPath({});
}

void DocumentFile::setPath(const QString& path) {
    path_ = path;
    const QString name = path.isEmpty() ? tr("Untitled") : QFileInfo(path).completeBaseName();
    window_->setWindowTitle(QString(name).replace("[*]", "[*][*]") + "[*] – ConvScope");
}

void DocumentFile::read(const QString& path, const std::function<void()>& opened,
                        const Worker::Failed& failed) {
    bench_.files.request(
        this, "open", Worker::Urgency::Now, [path](Progress&) { return openExperiment(path); },
        [this, opened, failed, before = bench_.document.plan()](const SavedExperiment& saved) {
            const auto show = [this, saved, opened, failed] {
                const std::optional<QString> failure = failureOf([&] { bench_.restore(saved); });
                failure ? failed(*failure) : opened();
            };
            bench_.document.plan() == before ? show()
                                             : confirmLeaving(show); // edits may have come while it was read
        },
        failed);
}

void DocumentFile::open(const QString& path) {
    site::isHandedOut(path) ? openCopy(path) : openAs(path, path);
}

void DocumentFile::openCopy(const QString& path) {
    openAs(path, {});
}

void DocumentFile::openAs(const QString& source, const QString& path) {
    confirmLeaving([this, source, path] {
        read(
            source,
            [this, path] {
                setPath(path);
                autosave_.discard();
            },
            [this](const QString& failure) { notices_.postProblem(failure); });
    });
}

void DocumentFile::startAfresh() {
    confirmLeaving([this] {
        bench_.restore(exampleExperiment());
        setPath({});
        autosave_.discard();
    });
}

void DocumentFile::recover() {
    const std::optional<QString> copy = autosave_.adoptOrphan();
    if (!copy) return;
    read(
        *copy,
        [this] {
            bench_.document.history().resetClean();
            notices_.post(
                NoticeBar::Kind::News,
                tr("ConvScope did not close properly last time. This is the work that was not saved."),
                {{tr("Save it…"), [this] { saveAs(); }}});
        },
        [this, copy](const QString& failure) {
            autosave_.releaseOrphan();
            notices_.postProblem(
                fill(tr("Unsaved work was found in %1, but could not be brought back. %2"), *copy, failure));
        });
}

void DocumentFile::save(const std::function<void()>& then) {
    path_.isEmpty() ? saveAs(then) : saveTo(path_, then);
}

void DocumentFile::saveAs(const std::function<void()>& then) {
    chooseTarget(window_, tr("Save the experiment"), path_.isEmpty() ? tr("experiment") : path_,
                 {tr("ConvScope experiment") + " (*.convscope)"},
                 [this, then](const QString& path) { saveTo(path, then); });
}

void DocumentFile::saveTo(const QString& path, const std::function<void()>& then) {
    bench_.files.request(
        this, "save " + path, Worker::Urgency::Now,
        [path, saved = bench_.snapshot()](Progress&) {
            if (site::isHandedOut(path))
                fail(tr("%1 is in a folder that is read-only, since the class shares it. Save it elsewhere."),
                     path);
            saveExperiment(path, saved);
            return saved.experiment;
        },
        [this, path, then, opened = opened_](const Experiment& written) {
            if (opened != opened_)
                return; // the path is not that of the experiment that has been opened since
            setPath(path);
            if (written == bench_.document.experiment()) {
                bench_.document.history().setClean();
                autosave_.discard();
            } else {
                bench_.document.history().resetClean(); // edits came while it was written
            }
            if (then) confirmLeaving(then);
        },
        [this](const QString& failure) { notices_.postProblem(failure); });
}

void DocumentFile::confirmLeaving(const std::function<void()>& then) {
    if (bench_.document.history().isClean()) return then();
    auto* box =
        new QMessageBox(QMessageBox::Question, "ConvScope", tr("Save the changes to this experiment?"),
                        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
    box->setAttribute(Qt::WA_DeleteOnClose);
    connect(box, &QDialog::finished, this, [this, then](int answer) {
        if (answer == QMessageBox::Save) save(then);
        if (answer == QMessageBox::Discard) then();
    });
    box->open();
}

} // namespace convscope
