#include "ui/model/placement.h"

#include <QRegularExpression>

#include "engine/core/error.h"
#include "engine/io/read_options.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

/// In the order in which they are placed, so that each can be checked against those before it.
enum class Role { Input, ChannelsLastInput, Filters, ChannelsLastFilters, Matrix, Bias };

bool nameSuggests(const Asset& asset, const QString& pattern) {
    return QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption)
        .match(asset.name.section(u'#', -1))
        .hasMatch();
}

/// What the steps before `step` yield for it, if they are valid.
Shape shapeReadBy(Experiment experiment, int step) {
    const int source = sourceStep(experiment, step);
    experiment.steps.resize(source + 1);
    Shape shape;
    failureOf([&] { shape = makePlan(experiment).resultOf(source).shape; });
    return shape;
}

class Placer {
public:
    Placer(const Experiment& experiment, int selected) : edit_{{}, experiment, selected} {}

    Edit as(Role role, const Value& value) const {
        Edit edit = edit_;
        if (role == Role::Input) return withInputReplaced(edit.experiment, edit.selection, {value});
        if (role == Role::ChannelsLastInput) {
            edit = withInputReplaced(edit.experiment, edit.selection, {value});
            edit.experiment.steps[rootStep(edit.experiment, edit.selection)].settings["layout"] = "hwc";
            edit.label = QObject::tr("Use as an H×W×C input");
            return edit;
        }
        const QString operation =
            role == Role::Matrix || (role == Role::Bias && isAtMatmul()) ? "matmul" : "conv";
        std::optional<int> target = nearestStep(edit.experiment, edit.selection, operation);
        if (!target) {
            edit = withStepAdded(edit.experiment, edit.selection, operation);
            edit.replacesInput = edit_.replacesInput;
            target = edit.selection;
        }
        edit.selection = std::max(edit.selection, *target);
        auto& settings = edit.experiment.steps[*target].settings;
        if (role == Role::Filters || role == Role::ChannelsLastFilters) {
            // The example's border is for its own filters. A user who has set none expects the default.
            if (edit.experiment.steps[*target] == exampleConv()) settings.erase("border");
            // These described the filters that are being replaced.
            for (const char* key : {"layout", "groups"}) settings.erase(key);
            if (role == Role::ChannelsLastFilters) settings["layout"] = "hwio";
        }
        settings[role == Role::Bias ? "bias" : role == Role::Matrix ? "with" : "weights"] = value;
        if (role != Role::Bias && !isValid(edit.experiment)) settings.erase("bias");
        static const QStringList labels{{},
                                        {},
                                        QObject::tr("Use as the filters"),
                                        QObject::tr("Use as H×W×in×out filters"),
                                        QObject::tr("Multiply by it"),
                                        QObject::tr("Use as the bias")};
        edit.label = labels[static_cast<int>(role)];
        return edit;
    }

    /// Everything that the tensor could well be. `hasInput` and `hasFilters` say what else came with it.
    std::vector<Role> rolesOf(const AssetPtr& asset, bool hasInput, bool hasFilters) const {
        if (asset->isPicture()) return {Role::Input};
        const Shape shape = shapeAsRead(*asset, {});
        const Shape full = withRank(shape, 4);
        const int64_t side = std::max(full.end()[-2], full.back());
        const bool isList = squeezed(shape).size() <= 1;
        const auto fits = [&](Role role) { return isValid(as(role, asset).experiment); };
        const bool fitsAsBias = fits(Role::Bias);
        if (nameSuggests(*asset, R"(bias|^b\d*(\.|$))") ||
            (isList && (hasFilters || (shape.size() == 4 && side == 1 && full[0] == 1 && fitsAsBias)))) {
            return {Role::Bias};
        }
        const bool namedAsWeights = nameSuggests(*asset, R"(weight|filter|kernel|^w\d*(\.|$))");

        std::vector<Role> roles;
        if (isAtMatmul()) {
            if (!isList || fits(Role::Matrix)) roles.push_back(Role::Matrix);
            if (!isList && !namedAsWeights && !hasInput) roles.push_back(Role::Input);
        } else {
            const std::optional<int> conv = nearestStep(edit_.experiment, edit_.selection, "conv");
            const int64_t channels = channelCount(conv ? shapeReadBy(edit_.experiment, *conv) : Shape());
            const bool asHwio = shape.size() == 4 && shape[0] == shape[1] && shape[0] <= 15 &&
                                shape[2] == channels && shape[2] != shape[3];
            const bool bank = shape.size() == 4 && shape[0] > 1 && side <= 15;
            if ((side <= 32 || namedAsWeights) && !hasFilters && (!asHwio || shape[1] == channels))
                roles.push_back(Role::Filters);
            if (asHwio) roles.push_back(Role::ChannelsLastFilters);
            if ((side > 7 || hasFilters) && !bank && !asHwio && !namedAsWeights && !hasInput) {
                if (shape.size() > 2 && shape.back() <= 4 && shape.end()[-3] > 4)
                    roles.push_back(Role::ChannelsLastInput);
                roles.push_back(Role::Input);
            }
        }
        if (fitsAsBias && !namedAsWeights) roles.push_back(Role::Bias);
        if (roles.empty()) roles.push_back(isList ? Role::Bias : Role::Input);
        return roles;
    }

    void accept(const Edit& edit) {
        const bool replacedInput = edit_.replacesInput;
        edit_ = edit;
        edit_.replacesInput |= replacedInput;
    }
    const Edit& edit() const { return edit_; }

private:
    bool isAtMatmul() const {
        const Experiment& experiment = edit_.experiment;
        int step = edit_.selection;
        while (step >= 0 && experiment.steps[step].operation != "matmul" &&
               experiment.steps[step].operation != "conv") {
            step = sourceStep(experiment, step);
        }
        return step >= 0 && experiment.steps[step].operation == "matmul";
    }

    Edit edit_;
};

std::vector<Edit> otherUsesOfPicture(const Experiment& experiment, int selected, const AssetPtr& picture) {
    Edit batch{QObject::tr("Add to the batch"), experiment};
    batch.experiment.steps[rootStep(experiment, selected)].sources.emplace_back(picture);
    return {withInputAdded(experiment, {picture}), batch};
}

} // namespace

Placement place(const Experiment& experiment, int selected, std::vector<AssetPtr> assets) {
    Placer placer(experiment, selected);
    Placement placement;
    QStringList done;
    std::vector<AssetPtr> pictures;
    std::ranges::copy_if(assets, std::back_inserter(pictures), &Asset::isPicture);
    std::erase_if(assets, std::mem_fn(&Asset::isPicture));
    if (!pictures.empty()) {
        placer.accept(withInputReplaced(experiment, selected, {pictures.begin(), pictures.end()}));
        done << (pictures.size() == 1 ? fill(QObject::tr("%1 is the input."), pictures[0]->name)
                                      : fill(QObject::tr("%1 images are the input."), pictures.size()));
        const Step& input = placer.edit().experiment.steps[rootStep(experiment, selected)];
        if (const auto settings = withPresetSpeltOut(input.settings); settings.contains("resize")) {
            done << fill(settings.contains("crop") ? QObject::tr("It is scaled and cut to %1.")
                                                   : QObject::tr("It is stretched to %1."),
                         QString(settings.at("resize").text).replace(u',', u'×'));
        }
        if (pictures.size() == 1 && assets.empty())
            placement.choices = otherUsesOfPicture(experiment, selected, pictures[0]);
    }

    // The clear ones go first, since each leaves fewer roles for the rest. A list is clear only once filters
    // are.
    std::stable_partition(assets.begin(), assets.end(),
                          [](const AssetPtr& asset) { return squeezed(shapeAsRead(*asset, {})).size() > 1; });
    std::map<Role, AssetPtr> taken;
    const auto rolesOf = [&](const AssetPtr& asset) {
        const bool hasFilters = taken.contains(Role::Filters) || taken.contains(Role::ChannelsLastFilters) ||
                                taken.contains(Role::Matrix);
        return placer.rolesOf(asset, !pictures.empty() || taken.contains(Role::Input), hasFilters);
    };
    while (true) {
        const auto clear = std::ranges::find_if(assets, [&](const AssetPtr& asset) {
            return rolesOf(asset).size() == 1 && !taken.contains(rolesOf(asset)[0]);
        });
        if (clear == assets.end()) break;
        const Role role = rolesOf(*clear)[0];
        taken[role] = *clear;
        assets.erase(clear);
    }
    for (const auto& [role, asset] : taken) {
        placer.accept(placer.as(role, asset));
        done << fill(role == Role::Input  ? QObject::tr("%1 is the input.")
                     : role == Role::Bias ? QObject::tr("%1 is the bias.")
                                          : QObject::tr("%1 gives the weights."),
                     asset->name);
    }
    placement.edit = placer.edit();
    placement.edit.label = QObject::tr("Open files");
    placement.message = done.join(u' ');
    if (assets.empty()) return placement;

    const AssetPtr unclear = assets.front();
    placement.isQuestion = true;
    placement.message = fill(QObject::tr("What is %1 (%2)?"), unclear->name, shapeAsRead(*unclear, {}));
    for (const Role role : rolesOf(unclear)) placement.choices.push_back(placer.as(role, unclear));
    placement.choices.push_back(withInputAdded(placer.edit().experiment, {unclear}));
    placement.remaining.assign(assets.begin() + 1, assets.end());
    return placement;
}

} // namespace convscope
