#pragma once

#include <QMimeData>

#include "engine/io/archive.h"
#include "ui/model/placement.h"
#include "ui/model/workbench.h"
#include "ui/window/notice_bar.h"

namespace convscope {

/// Reads what is dropped, pasted or opened, in the background, and puts it where it belongs.
class Importer : public QObject {
    Q_OBJECT

public:
    /// Takes a single asset in place of the usual guesswork, as a field that it was dropped on does.
    using Receiver = std::function<void(const AssetPtr&)>;

    Importer(Workbench& bench, NoticeBar& notices, QWidget* window);

    static bool accepts(const QMimeData& data);
    static bool holdsModel(const QMimeData& data);
    void take(const QMimeData& data, const Receiver& receiver = {});
    void open(const QStringList& paths, const Receiver& receiver = {});
    /// Starts in `folder`, or where the user last was.
    void chooseFiles(const Receiver& receiver = {}, const QString& folder = {});
    /// Turns edits into buttons. They hold whole experiments, so they are withdrawn at the next change.
    std::vector<NoticeBar::Choice> offer(const std::vector<Edit>& edits,
                                         const std::vector<AssetPtr>& thenPlace = {});

signals:
    void experimentChosen(const QString& path);
    void resultChosen(const convscope::AssetPtr& result);
    /// Saved timings, or a kernel's source.
    void labFileChosen(const QString& path);

private:
    using Assets = std::vector<AssetPtr>;
    struct Batch {
        Assets assets;
        /// Of several tensors, from which the user has yet to choose.
        std::vector<std::pair<QString, std::vector<ArchiveMember>>> archives;
        QString experiment;
        QString labFile;
        std::optional<Placement> model;
        std::optional<QStringList> labels;
    };

    void read(const std::function<Batch()>& work, const Receiver& receiver);
    void placeNetwork(const Batch& batch);
    void browse(Batch batch, const Receiver& receiver);
    void placeAll(const Experiment& experiment, int selected, const Assets& assets);

    Workbench& bench_;
    NoticeBar& notices_;
    QWidget* window_;
    std::shared_ptr<const Plan> offeredOn_;
    int reads_ = 0;
};

} // namespace convscope
