#pragma once

#include "engine/inspect/difference.h"
#include "engine/lab/ladder_table.h"
#include "engine/lab/own_kernel.h"
#include "engine/lab/study_run.h"
#include "ui/lab/solo_runner.h"
#include "ui/model/workbench.h"

namespace convscope {

/// The timing lab's state: what it times, what it has measured or opened, and the user's kernel. No widgets.
class Lab : public QObject {
    Q_OBJECT

public:
    struct Choices {
        /// Of `stockWorkloads`. If unset, the work is the selected step's.
        std::optional<size_t> stock;
        int tile = cuda::usualTile;
        lab::Reading reading;
        /// Of `sources`.
        size_t source = 0;
        /// The titles of the studies on show. The latest stands in for one that is not there.
        QString ladder, sweep;
    };

    /// The first is this PC. The rest were recorded elsewhere.
    struct Source {
        QString title;
        lab::Recording recording;
    };

    /// The latest run of the user's kernel.
    struct Own {
        QString code;
        lab::Workload work;
        /// The step that it ran on, or −1.
        int step = -1;
        /// Counts the runs.
        int number = 0;
        lab::KernelOutcome outcome;
        /// Null unless it ended.
        MapsPtr maps, reference, error;
        int64_t worstIndex = 0;
        std::array<lab::Transfers, 2> transfers;
    };

    explicit Lab(Workbench& bench);

    Workbench& bench() const { return bench_; }
    SoloRunner& runner() { return runner_; }
    const Choices& choices() const { return choices_; }
    void choose(const std::function<void(Choices&)>& change);

    /// The step that the work comes from, or nothing if it is a stock workload.
    std::optional<int> step() const;
    lab::Workload work() const;

    const std::vector<Source>& sources() const { return sources_; }
    const lab::Recording& shown() const { return sources_[choices_.source].recording; }
    bool showsThisPc() const { return choices_.source == 0; }
    /// Of the recording on show. Null if it has none.
    const lab::Study* shownStudy(bool sweep) const;
    /// This PC's ladder of exactly that work, with the present tile size. Null if there is none.
    const lab::Study* ladderOf(const lab::Workload& work) const;
    /// Where and when it was measured.
    QString originOf(const lab::Study& study) const;
    void open(const QString& path);

    /// Each stops whatever the lab was doing. The ceilings are measured after the ladder.
    void runLadder(bool withCeilings = false);
    void runSweep(lab::SweepAxis axis, double limit);

    /// The experiment's kernel for this kind of work, or else the starter.
    QString code(lab::Kind kind) const;
    void setCode(lab::Kind kind, const QString& code);
    /// The only way for code to run: ladders and sweeps take it only once it has been through here.
    void runOwn();
    /// Empty if none has been run.
    QString lastRunCode(lab::Kind kind) const {
        return approved_.contains(kind) ? approved_.at(kind) : QString();
    }
    /// What ran as `yours` in the ladder on show. Empty if that is not known.
    QString codeInLadder() const;
    const std::optional<Own>& own() const { return own_; }
    /// Whether that run was of the code as it now is, on the selected step as it now is or once was.
    bool hasOwnColumn() const;
    bool isOwnCurrent() const;
    void forgetOwn();
    /// For the window's own chart of the selected step.
    std::optional<std::pair<QString, Measurement>> ownRow() const;

    double kernelLimit = lab::usualLimit;

signals:
    void changed();
    void ownChanged();
    void opened();
    void failed(const QString& failure);

private:
    lab::Recording& here() { return sources_[0].recording; }
    lab::StudyOptions optionsFor(const lab::Workload& work) const;
    void begin(const lab::Workload& work, const lab::StudyOptions& options,
               const std::function<void()>& then);
    void advance(const lab::StudyRun& run, const std::function<void()>& then);
    void measureCeilings(DType type);
    void placeOwnOnLadder();

    Workbench& bench_;
    Choices choices_;
    std::vector<Source> sources_;
    /// The key of the work behind each of this PC's ladders, by title.
    std::map<QString, QByteArray> ladderKeys_;
    std::map<QString, QString> ladderCode_;
    std::map<lab::Kind, QString> approved_;
    std::optional<Own> own_;
    int ownRuns_ = 0;
    SoloRunner runner_{bench_.results.engine()};
};

} // namespace convscope
