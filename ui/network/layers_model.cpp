#include "ui/network/layers_model.h"

#include "ui/model/steps_model.h"
#include "ui/network/thumbnail.h"
#include "ui/panels/looks.h"
#include "ui/view/widgets.h"

namespace convscope {
namespace {

/// "11.7 M".
QString countText(double count) {
    static const QStringList prefixes{"", " k", " M", " G", " T", " P"};
    qsizetype prefix = 0;
    for (; count >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) count /= 1000;
    return toText(count, 3) + prefixes[prefix];
}

} // namespace

LayersModel::LayersModel(Workbench& bench, QObject* parent) : QAbstractTableModel(parent), bench_(bench) {}

int LayersModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(costs_.size());
}

int LayersModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstTime + static_cast<int>(backends_.size());
}

void LayersModel::refresh() {
    const Document& document = bench_.document;
    const bool resized = document.stepCount() != rowCount() || bench_.backends.shown() != backends_;
    if (resized) beginResetModel();
    if (std::exchange(plan_, document.plan()) != plan_) {
        experiment_ = document.experiment();
        costs_ = stepCosts(experiment_, *plan_);
    }
    for (const QString& backend : std::exchange(backends_, bench_.backends.shown())) {
        if (backends_.contains(backend)) continue;
        bench_.results.engine().cancel(this, backend);
        timings_.erase(backend);
    }
    if (std::exchange(style_, bench_.view.style()) != style_ || resized) pictures_.clear();
    pictures_.resize(costs_.size());
    for (const QString& backend : naiveLast(backends_)) time(backend);
    if (resized) endResetModel();
    findLargest();
    fetchThumbnail();
}

void LayersModel::stopWork() {
    bench_.results.engine().cancel(this, {});
    fetching_ = false;
    lastShown_ = -1;
    for (auto& [backend, timing] : timings_) {
        bench_.results.engine().cancel(this, backend);
        if (!timing.measurement) timing.key.clear();
    }
}

void LayersModel::time(const QString& backend) {
    Results::Snapshot job = bench_.results.snapshot(backend);
    job.step = static_cast<int>(plan_->results.size()) - 1;
    const QByteArray key = plan_->resultOf(job.step).key + fill(" %1 %2", job.step, job.gpu).toUtf8();
    if (timings_[backend].key == key) return;
    timings_[backend] = {key};
    const auto finish = [this, backend](const Timing& timing) {
        if (!timings_.contains(backend) || timings_[backend].key != timing.key) return;
        timings_[backend] = timing;
        findLargest();
    };
    bench_.results.engine().request(
        this, backend, Worker::Urgency::Idle,
        [job](Progress& progress) {
            return measure(*job.plan, job.target(), job.open(progress), *job.cache, progress,
                           Results::timingSeconds, true);
        },
        [finish, key](const Measurement& measured) {
            finish({key, measured, measured.verdict.failure});
        },
        [finish, key](const QString& failure) {
            finish({key, std::nullopt, failure});
        });
}

void LayersModel::showRows(int first, int last, QSize size) {
    if (std::exchange(thumbnailSize_, size) != size) pictures_.assign(pictures_.size(), {});
    firstShown_ = first;
    lastShown_ = last;
    fetchThumbnail();
}

std::optional<int> LayersModel::staleRow() const {
    for (int step = std::max(firstShown_, 0); step <= std::min(lastShown_, rowCount() - 1); ++step) {
        if (pictures_[step].key != plan_->resultOf(step).key) return step;
    }
    return std::nullopt;
}

/// One at a time, so that only one large result is held, and the rows that are in view now come next.
void LayersModel::fetchThumbnail() {
    const std::optional<int> step = staleRow();
    if (!step || fetching_ || plan_ != bench_.document.plan()) return;
    fetching_ = true;
    Results::Snapshot job = bench_.results.leadingSnapshot();
    job.step = *step;
    const auto finish = [this, job](const MapsPtr& maps) {
        fetching_ = false;
        if (job.plan == plan_ && plan_ == bench_.document.plan()) {
            pictures_[job.step] = {
                plan_->resultOf(job.step).key,
                maps ? thumbnailOf(lookOf(bench_, job.step, maps), thumbnailSize_) : QImage()};
            emit dataChanged(index(job.step, Thumbnail), index(job.step, Thumbnail));
        }
        fetchThumbnail();
    };
    bench_.results.engine().request(
        this, {}, Worker::Urgency::Now,
        [job](Progress& progress) { return thumbnailMaps(job.evaluate(progress).tensor); }, finish,
        [finish](const QString& /*failure*/) { finish(nullptr); }); // the timings report it
}

std::optional<double> LayersModel::amountAt(int step, int column) const {
    const StepCost& cost = costs_[step];
    if (column < Parameters) return std::nullopt;
    if (column < FirstTime) {
        const double amount =
            std::array{static_cast<double>(cost.parameters), cost.flops, cost.bytes}[column - Parameters];
        return amount > 0 ? std::optional(amount) : std::nullopt;
    }
    const std::optional<Measurement>& measured = timings_.at(backends_[column - FirstTime]).measurement;
    if (!measured || !measured->stepSeconds.contains(step)) return std::nullopt;
    return measured->stepSeconds.at(step);
}

void LayersModel::findLargest() {
    largest_.assign(columnCount(), 0);
    for (int column = 0; column < columnCount(); ++column) {
        for (int step = 0; step < rowCount(); ++step)
            largest_[column] = std::max(largest_[column], amountAt(step, column).value_or(0));
    }
    emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

QString LayersModel::textAt(int step, int column) const {
    if (column == Name) return stepTitle(experiment_, step);
    if (column == Size) return toText(plan_->resultOf(step).shape);
    if (const std::optional<double> amount = amountAt(step, column))
        return column >= FirstTime ? durationText(*amount)
               : column == Memory  ? bytesText(*amount)
                                   : countText(*amount);
    if (column < FirstTime) return {};
    const std::optional<Measurement>& measured = timings_.at(backends_[column - FirstTime]).measurement;
    const auto fusesIt = [step](const StageReport& stage) {
        return std::ranges::count(stage.fusedSteps, step) > 0;
    };
    return measured && measured->verdict.passed() && std::ranges::any_of(measured->stages, fusesIt)
               ? tr("fused")
               : QString();
}

QVariant LayersModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const int step = index.row();
    const int column = index.column();
    if (role == Qt::DisplayRole) return textAt(step, column);
    if (role == Qt::DecorationRole && column == Thumbnail) return pictures_[step].image;
    if (role == Qt::ToolTipRole && column == Name) return tipText(experiment_.steps[step].name());
    const std::optional<double> amount = role == shareRole ? amountAt(step, column) : std::nullopt;
    return amount && column < std::ssize(largest_) && largest_[column] > 0 ? *amount / largest_[column]
                                                                           : QVariant();
}

QVariant LayersModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole) return int{section < Parameters ? Qt::AlignLeft : Qt::AlignRight};
    if (role == Qt::ToolTipRole && section >= FirstTime)
        return tr(
            "The median of each kernel. A fused step runs inside the kernel of the step that it reads.");
    if (role != Qt::DisplayRole) return {};
    if (section < FirstTime)
        return QStringList{tr("Step"), tr("Liveliest maps"), tr("Shape"), tr("Parameters"),
                           "FLOPs",    tr("Memory")}[section];
    const std::optional<Measurement>& measured = timings_.at(backends_[section - FirstTime]).measurement;
    return labelled(backends_[section - FirstTime], measured ? precisionLabel(measured->stages) : QString());
}

QString LayersModel::summary() const {
    StepCost total;
    for (const StepCost& cost : costs_)
        total = {total.parameters + cost.parameters, total.flops + cost.flops};
    QStringList parts{fill(tr("%1 steps"), costs_.size()),
                      fill(tr("%1 parameters"), countText(static_cast<double>(total.parameters))),
                      fill("%1 FLOPs", countText(total.flops))};
    for (const QString& backend : backends_) {
        const Timing& timing = timings_.at(backend);
        parts << backend + u' ' +
                     (!timing.failure.isEmpty() ? "✗ " + timing.failure
                      : timing.measurement      ? durationText(timing.measurement->compute.median)
                                                : tr("is being timed…"));
    }
    return parts.join("  ·  ");
}

bool LayersModel::isComplete() const {
    return plan_ == bench_.document.plan() && !staleRow() &&
           std::ranges::all_of(timings_, [](const auto& entry) {
               return entry.second.measurement || !entry.second.failure.isEmpty();
           });
}

} // namespace convscope
