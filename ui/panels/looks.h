#pragma once

#include "ui/model/workbench.h"
#include "ui/view/map_layer.h"

namespace convscope {

/// How a step's maps are shown: as a picture if they still are one, and otherwise through the colour scale.
inline Look lookOf(const Workbench& bench, int step, const MapsPtr& maps,
                   const MapsPtr& scaleFrom = nullptr) {
    if (!maps) return {};
    const Experiment& experiment = bench.document.experiment();
    const Style& style = bench.view.style();
    const std::vector<Value>& sources = experiment.steps[step].sources;
    const bool isPicture = !sources.empty() && (sources[0].asset ? sources[0].asset->isPicture()
                                                                 : maps->all.low >= 0 && maps->all.high <= 1);
    const bool keepsChannels = keepsColours(experiment, *bench.document.plan(), step);
    const bool staysGrey =
        keepsChannels && maps->channels() == 1 && maps->all.looksLikePhoto() && style.rgb.value_or(true);
    return {maps, scaleFrom, style, maps->channels() == 3 && style.rgb.value_or(keepsChannels),
            isPicture || staysGrey};
}

} // namespace convscope
