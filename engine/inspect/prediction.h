#pragma once

#include "engine/ops/plan.h"

namespace convscope {

/// How many scores the last step gives for each image, or 0 if it does not look like a classifier's.
int64_t classCount(const Plan& plan);

/// `labels`, less a leading background class that the model lacks. Throws unless there is one for each class.
QStringList fittedLabels(QStringList labels, int64_t classes);

struct Guess {
    int64_t index;
    QString label;
    double score;
    /// The score itself if the model ends in a softmax, and otherwise the softmax of the scores.
    double probability;
};

/// The likeliest classes of one image, best first. `scores` is on the host, with a row for each image.
std::vector<Guess> bestGuesses(const Tensor& scores, int64_t image, const QStringList& labels, int most = 5);

/// "93.1%".
QString percentText(double probability);
/// The file that one image of an input step came from, or else its number.
QString imageName(const Step& input, int64_t image);

/// Whether it looks like an ImageNet classifier whose picture has had none of the usual preparation.
bool wantsImageNetPreset(const Experiment& experiment);

} // namespace convscope
