// Lessons, checking one's own result, the manual, and jobs that are too large.

#include "engine/io/files.h"
#include "tests/ui/window_fixture.h"
#include "ui/lessons/lesson_gallery.h"
#include "ui/lessons/lesson_panel.h"
#include "ui/lessons/lesson_text.h"
#include "ui/window/manual.h"

using namespace convscope;
using namespace convscope::test;

class ClassroomTest : public WindowFixture {
    Q_OBJECT

    static QList<QTextCharFormat> formatsIn(const QTextDocument& document) {
        QList<QTextCharFormat> formats;
        for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
            for (const QTextLayout::FormatRange& range : block.textFormats()) formats << range.format;
        }
        return formats;
    }
    QStringList links() const {
        QStringList targets;
        for (const QTextCharFormat& format : formatsIn(*page().document())) targets << format.anchorHref();
        targets.removeAll(QString());
        return targets;
    }
    QTextBrowser& page() const { return ui->find<QTextBrowser>("Lesson page"); }
    void follow(const QString& link) const {
        emit page().anchorClicked(QUrl(link));
        ui->settle();
    }
    void setLesson(const QString& markdown) const {
        ui->choose({}, {"File", "Write a lesson"});
        ui->find<QPlainTextEdit>("Lesson text").setPlainText(markdown);
        ui->click("Edit the lesson's text");
    }
    void dropOnStep(const QString& path, int step) const {
        auto& list = ui->find<QListView>("Steps");
        QWidget spot(list.viewport());
        spot.setGeometry(list.visualRect(list.model()->index(step, 0)));
        spot.show();
        ui->drop({path}, &spot);
    }

private slots:
    void theGalleryOpensLessonsAsCopies() {
        ui->choose({}, {"File", "Lessons…"});
        const auto& list = *ui->window().findChild<LessonGallery*>()->findChild<QListWidget*>();
        QVERIFY(list.count() >= 12);
        QSet<QRgb> colours;
        for (int row = 0; row < list.count(); ++row) {
            QVERIFY2(list.item(row)->text()[0].isLetter(), qPrintable(list.item(row)->text()));
            const auto picture = list.item(row)->data(Qt::DecorationRole).value<QImage>();
            colours << picture.scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).pixel(0, 0);
        }
        QCOMPARE(colours.size(), list.count());
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.item(3)).center());
        ui->settle();
        VERIFY_CONTAINS(page().toPlainText(), "Finding edges");
        VERIFY_CONTAINS(ui->window().windowTitle(), "Untitled");
        QCOMPARE(ui->bench().backends.shown(), QStringList("cpu"));
        ui->choose({}, {"File", "New"});
        QCOMPARE(ui->bench().backends.shown(), (QStringList{"cpu-naive", "cpu"}));
        QVERIFY(ui->window().lesson().isHidden());
    }

    void everyThingToTryWorks_data() {
        QTest::addColumn<QString>("path");
        for (const QString& path : LessonGallery::lessonFiles())
            QTest::newRow(qPrintable(QFileInfo(path).baseName())) << path;
    }
    void everyThingToTryWorks() {
        QFETCH(QString, path);
        ui->window().file().openCopy(path);
        ui->settle();
        const QStringList parts{"timings", "explain",  "matmul",   "histogram", "spectrum",
                                "values",  "settings", "filters",  "overview",  "compare",
                                "ladder",  "sweep",    "roofline", "kernel"};
        connect(&ui->bench().view, &ViewState::partWanted, this,
                [parts](const QString& part) { QVERIFY2(parts.contains(part), qPrintable(part)); });
        connect(&ui->document(), &Document::refused, this,
                [](const QString& reason) { QFAIL(qPrintable(reason)); });
        const qsizetype pages = lessonPages(ui->document().experiment().lesson).size();
        qsizetype tried = 0;
        for (qsizetype number = 1; number <= pages; ++number) {
            QCOMPARE(text("lessonPlace"), fill("%1 of %2", number, pages));
            QVERIFY2(!page().toPlainText().contains("try:"), qPrintable(page().toPlainText()));
            for (const QString& link : links()) follow(link);
            tried += links().size();
            if (number < pages) ui->click("Next");
        }
        QVERIFY(pages >= 3 && tried >= 3);
    }

    void aTeacherWritesOneAndHandsItOut() {
        setLesson("# Mine\n\n```\n---\n```\n\n---\n\n[Go](try:step=2&stride=2,3&scale=1/9&show=histogram)");
        ui->showTab("Spectrum");
        ui->window().file().saveTo(ui->pathOf("mine.convscope"));
        ui->settle();
        ui->choose({}, {"File", "New"});
        ui->showTab("Timings");
        ui->drop({ui->pathOf("mine.convscope")});
        QCOMPARE(text("lessonPlace"), "1 of 2");
        QCOMPARE(ui->bench().view.tab, "spectrum");
        ui->find<QAbstractButton>("Next").setFocus();
        ui->click("Next");
        QCOMPARE(ui->window().focusWidget(), &page());
        follow(links().at(0));
        VERIFY_CONTAINS(ui->steps(), "stride=2,3 border=replicate scale=1/9");
        QCOMPARE(ui->bench().view.tab, "histogram");
        ui->press(QKeySequence::Undo);
        QVERIFY(!ui->steps().contains("stride"));
    }

    void lessonTextReadsAndRunsNothing() {
        QImage secret(40, 40, QImage::Format_RGB32);
        secret.fill(Qt::magenta);
        QVERIFY(secret.save(ui->pathOf("secret.png")));
        const QString weights = ui->write("w.npy", ones({3, 3}));
        setLesson(
            fill("![one](%1) ![two](%2) [![three](%1)](%2) <img src=\"%1\"> ![four][r]\n\n<table "
                 "background=\"%1\"><tr><td>x</table>\n\n"
                 "[six](try:step=1 \"<img src='%1'>\")\n\n| a |\n| - |\n| ![five](%1) |\n\n[r]: %1",
                 ui->pathOf("secret.png"), QUrl::fromLocalFile(ui->pathOf("secret.png")).toString()));
        QVERIFY(std::ranges::none_of(formatsIn(*page().document()), &QTextFormat::isImageFormat));
        for (const QTextFormat& format : formatsIn(*page().document()))
            QCOMPARE(format.toCharFormat().toolTip(), "");
        const QImage shown = page().grab().toImage().convertToFormat(QImage::Format_RGB32);
        QCOMPARE(std::count(reinterpret_cast<const QRgb*>(shown.bits()),
                            reinterpret_cast<const QRgb*>(shown.bits() + shown.sizeInBytes()), 0xffff00ff),
                 0);

        const QString before = ui->steps();
        for (const QString& link :
             {"try:step=2&weights=" + weights, "try:step=1&source=" + weights, QString("try:step=99"),
              QUrl::fromLocalFile(weights).toString(), QString("https://example.org")}) {
            ui->window().notices().hide();
            follow(link);
            QVERIFY2(!ui->notice().isEmpty() && ui->steps() == before, qPrintable(link));
        }
    }

    void aResultThatFitsNowhereElseIsChecked() {
        const QString steps = "uniform:shape=1x3x80x80 conv weights=normal:shape=2x3x3x3 maxpool";
        ui->load(steps);
        ui->drop({ui->write("mine.npy", resultOf(experimentOf(steps)))});
        QTRY_COMPARE(text("verdict"), "✓");
    }

    void aResultDroppedOnAStepIsDiagnosed() {
        ui->load("uniform:shape=1x1x9x9 conv weights=normal:shape=3x3 relu");
        dropOnStep(
            ui->write("mine.npy", resultOf(experimentOf(
                                      "uniform:shape=1x1x9x9 conv weights=normal:shape=3x3 flip=true"))),
            1);
        QCOMPARE(ui->document().selected(), 1);
        QTRY_COMPARE(text("verdict"), "✗");
        VERIFY_CONTAINS(text("diagnosis"), "It matches with flip=true.");
        QVERIFY(ui->canvas("A").look().maps != nullptr);
        ui->click("Use these settings");
        QTRY_COMPARE(text("verdict"), "✓");
        VERIFY_CONTAINS(ui->steps(), "flip=true relu");
        ui->click("Add it as an input instead");
        QVERIFY(ui->steps().endsWith("relu mine.npy"));

        dropOnStep(":/samples/brick.png", 1);
        QVERIFY(ui->steps().endsWith("brick.png"));
        ui->click("Check it as my result for step 2");
        QVERIFY(!ui->steps().contains("brick"));
        QTRY_VERIFY(text("diagnosis").contains("None of the usual causes"));
    }

    void aJobTooLargeIsRefusedWithAWayOn() {
        // 48 megapixels, with more filters than this PC has room for.
        const int64_t filters = hostDevice().freeBytes() / (int64_t{4} * 6000 * 8000) + 64;
        ui->load("uniform:shape=1x3x8x8 conv weights=random:size=1,filters=" + toText(filters));
        QImage photo(8000, 6000, QImage::Format_Grayscale8);
        photo.fill(Qt::gray);
        QVERIFY(photo.save(ui->pathOf("large.jpg")));
        const QString before = ui->steps();
        std::vector<Edit> offered;
        connect(&ui->document(), &Document::refused, this,
                [&](const QString&, const std::vector<Edit>& cures) { offered = cures; });
        ui->drop({ui->pathOf("large.jpg")});
        VERIFY_CONTAINS(ui->notice(), fill("1×%1×6000×8000 tensor takes", filters));
        QCOMPARE(ui->steps(), before);
        QCOMPARE(offered.size(), 1);
        QVERIFY(ui->find<QPushButton>(offered[0].label).text().startsWith("Resize the input to "));
        const Plan smaller = makePlan(offered[0].experiment);
        QVERIFY(4 * smaller.bytesOf(smaller.results.back()) < static_cast<double>(hostDevice().freeBytes()));
    }

    void theManualIsWholeOffline() {
        ui->choose({}, {"Help", "Manual"});
        auto& manual = *ui->window().findChild<Manual*>();
        auto& contents = *manual.findChild<QListWidget*>();
        const auto& shown = *manual.findChild<QTextBrowser*>();
        QCOMPARE(contents.count(), QDir(":/docs").entryList({"*.md"}).size());
        for (int row = 0; row < contents.count(); ++row) {
            contents.setCurrentRow(row);
            for (const QTextCharFormat& format : formatsIn(*shown.document())) {
                if (format.isImageFormat())
                    QVERIFY2(!QImage(":/docs/" + format.toImageFormat().name()).isNull(),
                             qPrintable(format.toImageFormat().name()));
                const QUrl link(format.anchorHref());
                if (link.isEmpty() || !link.scheme().isEmpty()) continue;
                const QString file =
                    link.path().isEmpty() ? contents.item(row)->data(Qt::UserRole).toString() : link.path();
                QString target;
                VERIFY_NO_ERROR(target = io::openFile(":/docs/" + file)->readAll());
                const QRegularExpression heading(
                    "^#+ " + link.fragment().replace(u'-', "\\W+"),
                    QRegularExpression::MultilineOption | QRegularExpression::CaseInsensitiveOption);
                QVERIFY2(target.contains(heading), qPrintable(format.anchorHref()));
            }
        }
        manual.follow(QUrl("files.md#limits"));
        QVERIFY(shown.toPlainText().startsWith("Files") && shown.verticalScrollBar()->value() > 0);
    }
};

QTEST_MAIN(ClassroomTest)
#include "classroom_test.moc"
