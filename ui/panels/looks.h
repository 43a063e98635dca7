#pragma once

#include "ui/model/workbench.h"
#include "ui/view/map_layer.h"

namespace convscope {

/// How a step's maps are shown: as a picture if they still are one, and otherwise through the colour scale.
inline Look lookOf(const Experiment& experiment, const Plan& plan, const Style& style, int step,
                   const MapsPtr& maps) {
    if (!maps) return {};
    const std::vector<Value>& sources = experiment.steps[step].sources;
    const bool isPicture = !sources.empty() && (sources[0].asset ? sources[0].asset->isPicture()
                                                                 : maps->all.low >= 0 && maps->all.high <= 1);
    const bool keepsChannels = keepsColours(experiment, plan, step);
    const bool staysGrey =
        keepsChannels && maps->channels() == 1 && maps->all.looksLikePhoto() && style.rgb.value_or(true);
    return {maps, nullptr, style, maps->channels() == 3 && style.rgb.value_or(keepsChannels),
            isPicture || staysGrey};
}

inline Look lookOf(const Workbench& bench, int step, const MapsPtr& maps,
                   const MapsPtr& scaleFrom = nullptr) {
    Look look = lookOf(bench.document.experiment(), *bench.document.plan(), bench.view.style(), step, maps);
    if (maps) look.scaleFrom = scaleFrom;
    return look;
}

} // namespace convscope
