#pragma once

#include "ui/model/edits.h"

namespace convscope {

/// Where dropped, pasted or opened things belong.
struct Placement {
    /// What has been placed. If there is a question, it is not to be applied on its own.
    Edit edit;
    /// What was done, or the question.
    QString message;
    /// Other things that the user may have meant or, for a question, the answers.
    std::vector<Edit> choices;
    bool isQuestion = false;
    /// Only a part could be placed.
    bool isTrouble = false;
    /// To be placed once the question is answered.
    std::vector<AssetPtr> remaining;
};

/// `selected` is the step that the user is looking at.
Placement place(const Experiment& experiment, int selected, std::vector<AssetPtr> assets);

} // namespace convscope
