#include "engine/inspect/prediction.h"

#include <numeric>

#include "engine/core/error.h"

namespace convscope {

int64_t classCount(const Plan& plan) {
    const Shape& shape = plan.nodes[plan.results.back()].shape;
    const Shape& input = plan.resultOf(0).shape;
    const bool isRowEach = shape.size() >= 2 && elementCount(shape) == shape[0] * shape[1] &&
                           input.size() >= 3 && shape[0] == input[0];
    // The mean of each colour has that shape too, but comes of no weights.
    const bool hasWeights =
        std::ranges::count(plan.operations, "matmul") + std::ranges::count(plan.operations, "conv") > 0;
    return isRowEach && hasWeights && shape[1] > 1 ? shape[1] : 0;
}

QStringList fittedLabels(QStringList labels, int64_t classes) {
    static const QStringList extras{"background", "dummy", "???"};
    if (classes == 0)
        fail(QObject::tr("Labels need a classifier: a last step with one row of scores for each image."));
    if (labels.size() == classes + 1 && extras.contains(QString(labels[0]).remove(u'_'), Qt::CaseInsensitive))
        labels.removeFirst();
    if (labels.size() != classes) {
        fail(QObject::tr("There are %1 labels, from “%2” to “%3”, but the model has %4 classes."),
             labels.size(), labels.front().left(40), labels.back().left(40), classes);
    }
    return labels;
}

std::vector<Guess> bestGuesses(const Tensor& scores, int64_t image, const QStringList& labels, int most) {
    const int64_t classes = scores.count() / scores.shape()[0];
    const std::vector<double> row = scores.slice(image * classes, {classes}).toVector();
    std::vector<int64_t> order(classes);
    std::iota(order.begin(), order.end(), 0);
    const auto best = order.begin() + std::min<int64_t>(most, classes);
    std::ranges::partial_sort(order, best, {}, [&](int64_t at) {
        return std::pair(std::isnan(row[at]) ? INFINITY : -row[at], at);
    });

    const bool areProbabilities =
        std::ranges::min(row) >= 0 && std::abs(std::accumulate(row.begin(), row.end(), 0.0) - 1) < 1e-3;
    const auto odds = [&](double score) {
        return areProbabilities ? score : std::exp(score - row[order[0]]);
    };
    const double total = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(), odds);
    std::vector<Guess> guesses;
    for (const int64_t at : std::span(order.begin(), best)) {
        guesses.push_back({at, labels.size() == classes ? labels[at] : fill(QObject::tr("class %1"), at),
                           row[at], odds(row[at]) / total});
    }
    return guesses;
}

QString percentText(double probability) {
    return std::isnan(probability) ? "NaN" : QString::number(100 * probability, 'f', 1) + u'%';
}

QString imageName(const Step& input, int64_t image) {
    QStringList names;
    for (const Value& source : input.readsPictures() ? input.sources : std::vector<Value>()) {
        for (const Frame& frame : std::get<Picture>(source.asset->content).frames) names << frame.name;
    }
    return names.value(image, fill(QObject::tr("image %1"), image));
}

bool wantsImageNetPreset(const Experiment& experiment) {
    const Step& input = experiment.steps[0];
    const bool isPrepared =
        std::ranges::any_of(std::array{"preset", "mean", "std", "range"},
                            [&](const char* key) { return input.settings.contains(key); });
    if (isPrepared || !input.readsPictures()) return false;
    // A model that starts with arithmetic prepares the picture itself.
    const Plan plan = makePlan(experiment);
    return classCount(plan) == 1000 && channelCount(plan.resultOf(0).shape) == 3 &&
           plan.operations[1] == "conv";
}

} // namespace convscope
