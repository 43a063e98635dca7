#pragma once

#include <QJsonArray>

#include "engine/core/error.h"
#include "engine/experiment/experiment_file.h"
#include "ui/model/results.h"
#include "ui/model/view_state.h"

namespace convscope {

/// Everything that the window's parts share. It has no widgets.
struct Workbench {
    explicit Workbench(const SavedExperiment& start) : document(start.experiment, stepIn(start)) {
        const auto follow = [this] {
            const Shape& shape = document.plan()->resultOf(document.selected()).shape;
            failureOf([&] {
                view.setShape(MapShape(shape));
            }); // a shape that cannot be shown is reported by the panes
        };
        QObject::connect(&document, &Document::changed, &view, follow);
        follow();
        view.hover({0, view.shape().bounds().center()});
    }

    static int stepIn(const SavedExperiment& saved) {
        return saved.view["step"].toInt(std::numeric_limits<int>::max());
    }

    SavedExperiment snapshot() const {
        QJsonObject shown = view.toJson();
        shown["step"] = document.selected();
        if (!document.experiment().lesson.isEmpty()) { // its text speaks of what the teacher had open
            shown["tab"] = view.tab;
            shown["backends"] = QJsonArray::fromStringList(backends.shown());
        }
        return {document.experiment(), shown};
    }

    /// Throws, and changes nothing, if the experiment is not valid.
    void restore(const SavedExperiment& saved) {
        document.reset(saved.experiment, stepIn(saved));
        view.restore(saved.view);
        backends.suggest(saved.view["backends"].toVariant().toStringList());
        if (saved.view.contains("tab")) emit view.partWanted(saved.view["tab"].toString());
    }

    /// Whether all the pictures are up to date. Timings may still be running.
    bool isDrawn() const {
        return viewer.isIdle() && analyst.isIdle() && files.isIdle() && results.derivation() &&
               results.inputMaps() && std::ranges::none_of(backends.shown(), [this](const QString& name) {
                   return results.column(name).state == Results::Column::State::Computing;
               });
    }

    Document document;
    ViewState view;
    Backends backends;
    Results results{document, backends};
    /// Fetches what the panes show, which must never queue behind anything slow.
    Worker viewer;
    /// Histograms and spectra.
    Worker analyst;
    Worker files;
};

} // namespace convscope
