#include "engine/io/read_plan.h"

#include <cmath>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"

namespace convscope::io {
namespace {

void planColorAndSize(ReadPlan& plan, const ReadOptions& options) {
    plan.colors = plan.storedColors;
    if (options.color != ReadOptions::Color::Auto) {
        if (plan.storedColors != 1 && plan.storedColors != 3) {
            fail(QObject::tr("The color option needs 1 or 3 channels, but there are %1. If the channels come "
                             "last, add layout=hwc; if one is alpha, add alpha=drop."),
                 plan.storedColors);
        }
        plan.colors = options.color == ReadOptions::Color::Gray ? 1 : 3;
    }
    if (options.crop && !options.resize) {
        for (int64_t* side : {&plan.height, &plan.width})
            *side = std::max<int64_t>(std::llround(static_cast<double>(*side) * *options.crop), 1);
    }
    if (!options.resize) return;
    plan.height = options.resize->height;
    plan.width = options.resize->width;
    if (std::min(plan.height, plan.width) < 1 || std::max(plan.height, plan.width) > limit::resizedSide) {
        fail(QObject::tr("It cannot be resized to %1. Each side must be from 1 to %2."),
             Shape{plan.height, plan.width}, limit::resizedSide);
    }
}

ReadPlan planPicture(const Picture& picture, const ReadOptions& options) {
    const Frame& first = picture.frames.front();
    ReadPlan plan{.batch = std::ssize(picture.frames), .height = first.height, .width = first.width};
    for (const Frame& frame : picture.frames) {
        plan.storedColors = std::max(plan.storedColors, frame.colors());
        plan.keepsAlpha |= frame.alphaOffset && options.alpha == ReadOptions::Alpha::Keep;
        if (!options.resize && (frame.height != first.height || frame.width != first.width)) {
            fail(QObject::tr("The pictures of a batch need one height and width, but %1 is %2 and %3 is %4. "
                             "Add resize=%5,%6."),
                 first.name, Shape{first.height, first.width}, frame.name, Shape{frame.height, frame.width},
                 first.height, first.width);
        }
    }
    for (const Frame& frame : picture.frames) {
        if (frame.colors() == plan.storedColors || (frame.colors() == 1 && plan.storedColors == 3)) continue;
        fail(QObject::tr("%1 has %2 channels, but another picture of the batch has %3."), frame.name,
             frame.colors(), plan.storedColors);
    }
    planColorAndSize(plan, options);
    plan.shape = {plan.batch, plan.channels(), plan.height, plan.width};
    return plan;
}

ReadPlan planTensor(Shape shape, const ReadOptions& options) {
    // Nothing marks a tensor's channel as alpha, so the default leaves all of them alone.
    const bool dropsAlpha = options.alpha == ReadOptions::Alpha::Drop;
    if (options.alpha == ReadOptions::Alpha::Black) {
        fail(QObject::tr("alpha=black is for pictures. A tensor takes alpha=drop."));
    }
    const bool needsImage =
        dropsAlpha || options.resize || options.crop || options.color != ReadOptions::Color::Auto;
    if ((needsImage || options.channelsLast) && (shape.size() < 2 || shape.size() > 4)) {
        fail(QObject::tr("The layout, alpha, color and resize options need 2 to 4 axes, but it is %1."),
             shape);
    }
    ReadPlan plan;
    plan.changesValues = needsImage || options.range.low != 0 || options.range.high != 1 ||
                         !options.mean.empty() || !options.deviation.empty();
    if (options.channelsLast && shape.size() > 2) {
        plan.axisOrder = shape.size() == 3 ? std::vector{2, 0, 1} : std::vector{0, 3, 1, 2};
        std::rotate(shape.end() - 3, shape.end() - 1, shape.end());
    }
    plan.shape = withRank(shape, 3);
    const auto channelAxis = plan.shape.end() - 3;
    plan.batch = elementCount({plan.shape.begin(), channelAxis});
    plan.storedColors = channelAxis[0] - (dropsAlpha && (channelAxis[0] == 2 || channelAxis[0] == 4) ? 1 : 0);
    plan.height = channelAxis[1];
    plan.width = channelAxis[2];
    planColorAndSize(plan, options);
    channelAxis[0] = plan.colors;
    channelAxis[1] = plan.height;
    channelAxis[2] = plan.width;
    // The axes that were added go again, unless grey has become colour.
    if (shape.size() < 3 && plan.colors == 1) {
        plan.shape.erase(plan.shape.begin(), plan.shape.end() - std::ssize(shape));
    }
    return plan;
}

void checkPerChannel(const QString& option, const std::vector<double>& values, int64_t channels) {
    if (values.size() > 1 && std::ssize(values) != channels) {
        fail(QObject::tr("%1 has %2 values, but needs one, or one for each channel (%3)."), option,
             values.size(), channels);
    }
    if (!std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); })) {
        fail(QObject::tr("%1 must be finite."), option);
    }
}

} // namespace

ReadOptions::Size ReadPlan::scaledSize(ReadOptions::Size stored, const ReadOptions& options) const {
    if (!options.crop) return {height, width};
    if (!options.resize) return stored;
    // As torchvision and timm round: the tighter side first, and the other in proportion to it.
    const auto widened = [&](int64_t side) {
        return static_cast<int64_t>(static_cast<double>(side) / *options.crop + 1e-9);
    };
    if (height * stored.width >= width * stored.height)
        return {widened(height), std::max(widened(height) * stored.width / stored.height, width)};
    return {std::max(widened(width) * stored.height / stored.width, height), widened(width)};
}

ReadPlan planReading(const Asset& asset, const ReadOptions& options) {
    const auto* picture = std::get_if<Picture>(&asset.content);
    ReadPlan plan = picture != nullptr ? planPicture(*picture, options)
                                       : planTensor(std::get<Tensor>(asset.content).shape(), options);
    if (!std::isfinite(options.range.high - options.range.low))
        fail(QObject::tr("%1 must be finite."), "range");
    checkPerChannel("mean", options.mean, plan.channels());
    checkPerChannel("std", options.deviation, plan.channels());
    if (std::count(options.deviation.begin(), options.deviation.end(), 0.0) > 0) {
        fail(QObject::tr("std divides the values, so it cannot be 0."));
    }
    return plan;
}

} // namespace convscope::io
