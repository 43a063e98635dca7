#pragma once

#include <QUndoStack>

#include "engine/run/cache.h"
#include "ui/model/edits.h"

namespace convscope {

/// The experiment in the window, with its history. It is always valid: an edit that is not is refused.
class Document : public QObject {
    Q_OBJECT

public:
    Document(const Experiment& experiment, int selection);

    const Experiment& experiment() const { return state_.experiment; }
    const std::shared_ptr<const Plan>& plan() const { return state_.plan; }
    int selected() const { return state_.selected; }
    const Step& selectedStep() const { return experiment().steps[selected()]; }
    int stepCount() const { return static_cast<int>(experiment().steps.size()); }
    QUndoStack& history() { return history_; }
    /// Shared with the threads that compute.
    const std::shared_ptr<Cache>& cache() const { return cache_; }

    /// Returns whether it was valid. Edits between `beginGesture` and `endGesture` are undone as one.
    bool apply(const Edit& edit);
    void beginGesture() { gesture_ = ++gestures_; }
    void endGesture() { gesture_ = 0; }
    void select(int step);
    /// Starts afresh, with no history. Throws if the experiment is not valid.
    void reset(const Experiment& experiment, int selection);

signals:
    /// The experiment or the selection did. Also sent after a refusal, so that controls go back.
    void changed();
    /// Another experiment has been opened.
    void replaced();
    void refused(const QString& reason, const std::vector<convscope::Edit>& cures);

private:
    class Change;
    struct State {
        Experiment experiment;
        std::shared_ptr<const Plan> plan;
        int selected = 0;
    };

    static State stateOf(const Experiment& experiment, int selection);

    State state_;
    QUndoStack history_;
    std::shared_ptr<Cache> cache_ = std::make_shared<Cache>();
    int gesture_ = 0;
    int gestures_ = 0;
};

} // namespace convscope
