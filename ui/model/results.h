#pragma once

#include <QTimer>

#include "engine/inspect/derivation.h"
#include "engine/run/choose.h"
#include "engine/run/measure.h"
#include "ui/model/backends.h"
#include "ui/model/document.h"
#include "ui/model/maps.h"

namespace convscope {

/// Keeps the selected step computed on each back end that is shown, and timed once the user pauses.
class Results : public QObject {
    Q_OBJECT

public:
    struct Column {
        enum class State { Computing, Timing, Done, Stopped, Failed };

        State state = State::Computing;
        /// While it is computing, these are of an earlier edit.
        MapsPtr maps;
        std::optional<Measurement> measurement;
        QString failure;
        /// As `precisionLabel` gives it, for the maps.
        QString precision;
        /// Of the latest run that computed anything, and whether that was all the steps.
        double seconds = 0;
        bool ranInFull = false;
        /// What is being computed or shown.
        QByteArray key;

        bool isBusy() const { return state == State::Computing || state == State::Timing; }
    };

    /// How long each back end is timed for.
    static constexpr double timingSeconds = 0.25;

    Results(Document& document, Backends& backends);

    /// `cpu` has one even when it is not shown, since speed-ups are relative to it.
    const Column& column(const QString& backend) const;
    std::optional<float> fractionOf(const QString& backend);
    /// The most recent maps from the fastest back end. All panes take their colour scale from these.
    /// Null if there are none, and none are on their way.
    const MapsPtr& leading() const { return leading_; }

    /// The left-hand pane's: the first image, or else what the selected step reads.
    const MapsPtr& inputMaps() const { return inputMaps_; }
    int inputStep() const;
    void showStepInput(bool stepInput);
    /// Of the selected step. Null while it is being brought up to date.
    const std::shared_ptr<const Derivation>& derivation() const { return derivation_; }

    bool isBusy() const;
    void stop();
    /// Computes whatever was stopped, and times everything again.
    void restart();

    /// All that another thread needs to compute the selected step on a back end.
    struct Snapshot {
        std::shared_ptr<const Plan> plan;
        int step;
        std::shared_ptr<Cache> cache;
        QString backend;
        int gpu;
        /// Whether the CPU steps in if the GPU fails.
        bool fallsBack = false;

        int target() const { return plan->results[step]; }
        Backend open(Progress& progress) const {
            return chooseBackend(backend, gpu, *plan, target(), *cache, progress);
        }
        void run(Progress& progress, const std::function<void(const Backend&)>& work) const;
        Evaluation evaluate(Progress& progress) const;
    };
    Snapshot snapshot(const QString& backend) const {
        return {document_.plan(), document_.selected(), document_.cache(), backend, backends_.gpu()};
    }

    /// For work that only one back end needs to do: the fastest that is shown, or the CPU if that fails.
    Snapshot leadingSnapshot() const;

    /// For work that needs a back end: they take turns on one thread.
    Worker& engine() { return engine_; }

signals:
    void columnChanged(const QString& backend);
    void leadingChanged();
    void inputChanged();
    void derivationChanged();
    /// A GPU could not compute the step. Not sent again until it has computed one.
    void gpuFailed(const QString& reason);

private:
    QStringList active() const;
    void refresh();
    void compute(const QString& backend, bool leads);
    /// After a stop or a failure, the maps of an earlier edit must not pass for the present ones.
    void dropStaleLeader();
    void fetchInput();
    void fetchDerivation();
    void time(const QString& backend);
    Worker::Failed failing(const QString& backend);

    Document& document_;
    Backends& backends_;
    std::map<QString, Column> columns_;
    MapsPtr leading_;
    MapsPtr inputMaps_;
    QByteArray inputKey_;
    bool showsStepInput_ = false;
    bool toldOfGpu_ = false;
    std::shared_ptr<const Derivation> derivation_;
    QTimer pause_;
    Worker engine_;
};

} // namespace convscope
