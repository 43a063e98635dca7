#pragma once

#include "engine/lab/records.h"
#include "kernels/cuda/tiled.h"

namespace convscope::lab {

struct StudyOptions {
    std::optional<SweepAxis> axis;
    /// If empty, the axis's usual ones.
    std::vector<int> values;
    /// If empty, all that suit the work.
    QStringList rungs;
    int tile = cuda::usualTile;
    int gpu = 0;
    /// How long to repeat each rung for.
    std::optional<double> seconds;
    /// A rung is dropped once a single run takes longer than this, or would.
    std::optional<double> limit;
    /// The user's kernel, if the user has asked for it to run.
    QString code;
};

/// The usual limit on one run of a ladder's rung, and of the user's kernel.
constexpr double usualLimit = 5;

/// A ladder or a sweep, one measurement at a time, so that its caller can draw between them or stop. It is a
/// value: `next` leaves it as it was, so a measurement that was disturbed can be thrown away.
class StudyRun {
public:
    /// Throws if the options do not suit the work. Measures nothing.
    StudyRun(Workload work, StudyOptions options);

    const Study& study() const { return study_; }
    bool isDone() const { return study_.complete; }
    double fraction() const;
    /// What `next` will measure, for the user.
    QString upcoming() const;
    /// The run after one more measurement. Throws Cancelled if it is stopped.
    StudyRun next(Progress& progress) const;

private:
    int tile() const;
    void beginLadder(Progress& progress);
    Timing timeRung(const QString& rung, Progress& progress);
    void drop(const QString& rung, const QString& why);
    void dropIfNextIsTooSlow(const Timing& timing);

    Workload base_;
    StudyOptions options_;
    Study study_;
    size_t ladder_ = 0;
    /// −1 while the ladder's inputs and transfers are still to come.
    qsizetype rung_ = -1;
    Workload work_;
    std::vector<Tensor> inputs_;
    /// Why the present size cannot be run at all.
    QString refusal_;
    /// Why each of these rungs runs no further.
    std::map<QString, QString> dropped_;
};

} // namespace convscope::lab
