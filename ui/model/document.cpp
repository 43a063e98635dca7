#include "ui/model/document.h"

#include "engine/core/error.h"
#include "engine/run/evaluate.h"

namespace convscope {

/// States share their tensors, so keeping both sides of every change costs little.
class Document::Change : public QUndoCommand {
public:
    Change(Document& document, const Edit& edit, State after)
        : QUndoCommand(edit.label),
          document_(document),
          before_(document.state_),
          after_(std::move(after)),
          gesture_(edit.merges ? std::numeric_limits<int>::max() : document.gesture_) {}

    void undo() override { show(before_); }
    void redo() override { show(after_); }
    int id() const override { return gesture_ == 0 ? -1 : gesture_; }
    bool mergeWith(const QUndoCommand* next) override {
        if (next->text() != text()) return false;
        after_ = static_cast<const Change*>(next)->after_;
        return true;
    }

private:
    void show(const State& state) {
        document_.state_ = state;
        emit document_.changed();
    }

    Document& document_;
    State before_;
    State after_;
    int gesture_;
};

Document::Document(const Experiment& experiment, int selection) : state_(stateOf(experiment, selection)) {
    history_.setUndoLimit(500); // each can hold a photograph or a bank of filters
}

Document::State Document::stateOf(const Experiment& experiment, int selection) {
    auto plan = std::make_shared<const Plan>(makePlan(experiment));
    for (int step = 0; step < std::ssize(plan->results); ++step) {
        const Shape& shape = plan->resultOf(step).shape;
        if (elementCount(shape) == 0)
            fail(tr("%1: its result is %2, so there is nothing to show."), plan->titles[step], shape);
    }
    return {experiment, std::move(plan),
            std::clamp(selection, 0, static_cast<int>(experiment.steps.size()) - 1)};
}

bool Document::apply(const Edit& edit) {
    if (edit.experiment == experiment()) {
        if (edit.selection >= 0) select(edit.selection);
        return true;
    }
    State next;
    const std::optional<QString> failure = failureOf([&] {
        next = stateOf(edit.experiment, edit.selection >= 0 ? edit.selection : selected());
        checkFitsHost(*next.plan, *cache_);
    });
    if (failure) {
        emit changed();
        emit refused(*failure, curesFor(edit));
        return false;
    }
    history_.push(new Change(*this, edit, std::move(next)));
    return true;
}

void Document::select(int step) {
    if (step == selected() || step < 0 || step >= stepCount()) return;
    state_.selected = step;
    emit changed();
}

void Document::reset(const Experiment& experiment, int selection) {
    state_ = stateOf(experiment, selection);
    history_.clear();
    emit changed();
    emit replaced();
    // It may have been saved on a larger PC.
    if (const auto failure = failureOf([this] { checkFitsHost(*plan(), *cache_); }))
        emit refused(*failure, curesFor({{}, experiment, selected()}));
}

} // namespace convscope
