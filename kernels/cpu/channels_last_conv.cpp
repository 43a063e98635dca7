// Convolution over many channels, as products of pixels × channels by channels × filters: one for each tap.
//
// Plain 3×3 filters use Winograd's F(2×2, 3×3) instead. A 4×4 tile of the input and a filter each become 16
// points. Multiplied point by point and summed over the channels, they turn back into 2×2 outputs, so 16
// products do the work of 36. Larger tiles would save more, but would carry a NaN into outputs whose window
// does not hold it.

#include <vector>

#include "kernels/cpu/channels_last.h"
#include "kernels/cpu/winograd.h"

namespace convscope::cpu {
namespace {

bool takesWinograd(const ConvProblem& conv) {
    const auto isPlain = [](const Axis& axis) {
        return axis.taps == 3 && axis.stride == 1 && axis.dilation == 1 && axis.output > 2;
    };
    // Points take more memory than taps, and with so few outputs, reading them is all that takes time.
    const bool waitsForWeights =
        conv.batch * conv.outputArea() < 100 && int64_t{conv.filters} * conv.channels > 100'000;
    return isPlain(conv.y) && isPlain(conv.x) && !waitsForWeights;
}

/// How a convolution is cut up. A tile is one output, or Winograd's 2×2.
struct Layout {
    ConvProblem conv;
    bool winograd = takesWinograd(conv);
    int side = winograd ? 2 : 1;
    int products = winograd ? 16 : conv.y.taps * conv.x.taps;
    /// Of a task's share.
    int rows = 0, width = 0, filters = 0;

    /// Each task rearranges its inputs for itself and reads all its weights, so shares are as large as keeps
    /// the threads equally busy and the inputs in the cache.
    Layout(const ConvProblem& problem, int lanes) : conv(problem) {
        const int mostTiles =
            std::max(65536 / (conv.channels * (winograd ? 16 : conv.y.stride * conv.x.stride)), 112);
        const int down = ceilDiv(conv.y.output, side);
        const int across = ceilDiv(conv.x.output, side);
        const int tilesAcross = across > mostTiles ? evenPiece(across, mostTiles, 8) : across;
        width = tilesAcross * side;
        double least = std::numeric_limits<double>::infinity();
        for (int tilesDown = 1; tilesDown <= std::clamp(mostTiles / tilesAcross, 1, down); ++tilesDown) {
            for (int parts = 1; parts <= threadCount(); ++parts) {
                const int part = roundUp(ceilDiv(conv.filters, parts), lanes);
                const int64_t tasks = int64_t{conv.batch} * ceilDiv(down, tilesDown) *
                                      ceilDiv(across, tilesAcross) * ceilDiv(conv.filters, part);
                // Fetching the weights costs as much as a few more tiles, and the inputs as a few more
                // filters.
                const double time = static_cast<double>(ceilDiv(tasks, threadCount())) *
                                    (tilesDown * tilesAcross + 4) * (part + 12);
                if (time >= least) continue;
                least = time;
                rows = tilesDown * side;
                filters = part;
            }
        }
    }

    /// Calls `visit(first filter, filters, place in the packed weights)` for the panels of the share that
    /// starts at filter `begin`. A panel is as wide as the inner loop, and is packed as
    /// [product][channel][filter].
    template <class T, class Visit>
    void forEachPanel(const Simd<T>& loops, int begin, Visit visit) const {
        const int end = std::min(begin + filters, conv.filters);
        for (int first = begin, count = 0; first < end; first += count) {
            count = loops.nextWidth(end - first);
            visit(first, count, int64_t{first} * products * conv.channels);
        }
    }
};

template <class T>
struct PackWeights {
    Layout layout;
    Simd<T> loops = simd<T>();
    int taps = layout.conv.y.taps * layout.conv.x.taps;
    static constexpr int channelsInTask = 32;

    int64_t tasks() const {
        return int64_t{ceilDiv(layout.conv.filters, layout.filters)} *
               ceilDiv(layout.conv.channels, channelsInTask);
    }
    int64_t scratchCount() const { return int64_t{channelsInTask} * taps * loops.productWidth; }
    void run(Task task, const Operands& operands, T* turned) const {
        const ConvProblem& conv = layout.conv;
        const int channel = takePiece(task.index, conv.channels, channelsInTask);
        const int channels = std::min(channelsInTask, conv.channels - channel);
        layout.forEachPanel(
            loops, static_cast<int>(task.index) * layout.filters, [&](int first, int filters, int64_t place) {
                const int depth = roundUp(filters, loops.lanes);
                const int64_t stride = int64_t{conv.channels} * depth;
                T* const target = operands.out<T>() + place + channel * depth;
                loops.transpose(operands.in<T>(1) + (int64_t{first} * conv.channels + channel) * taps,
                                conv.filterSize(), filters, channels * taps, turned, depth);
                if (layout.winograd) return loops.spreadFilters(turned, channels, depth, target, stride);
                for (int at = 0; at < channels * taps; ++at)
                    loops.gather(turned + at * depth, 1, target + at % taps * stride + at / taps * depth,
                                 depth);
            });
    }
};

template <class T>
class ChannelsLastConv {
public:
    explicit ChannelsLastConv(const Layout& layout) : layout_(layout) {
        for (int depth = loops_.lanes; depth <= loops_.productWidth; depth += loops_.lanes) {
            for (int64_t channel = 0; channel < conv_.channels; ++channel)
                offsets_.push_back(channel * depth);
        }
    }

    int64_t tasks() const {
        return int64_t{conv_.batch} * ceilDiv(conv_.y.output, layout_.rows) *
               ceilDiv(conv_.x.output, layout_.width) * ceilDiv(conv_.filters, layout_.filters);
    }
    int64_t scratchCount() const { return pixelsCount_ + pointsCount_ + sumsCount_ + writer_.scratchCount(); }

    void run(Task task, const Operands& operands, T* scratch) const {
        T* const pixels = scratch;
        T* const points = pixels + pixelsCount_;
        T* const sums = points + pointsCount_;
        const Share share = shareOf(task.index);
        const Patch& patch = share.patch;
        const int down = ceilDiv(patch.rows, layout_.side);
        const int across = ceilDiv(patch.width, layout_.side);

        copyPixels(loops_, conv_,
                   {patch.image, patch.top, patch.left, down * layout_.side, across * layout_.side},
                   mapsOf(patch, operands), conv_.channels, pixels, depth_, rowStride_);
        for (int y = 0; layout_.winograd && y < down; ++y) {
            loops_.spreadTiles(pixels + 2 * y * rowStride_, rowStride_, across, depth_,
                               points + y * across * depth_, pointStride_);
        }

        const Patch next = shareOf(task.next).patch;
        Prefetcher upcoming(
            inputRegion(conv_, mapsOf(next, operands), task.next == task.index ? 0 : conv_.channels, next),
            int64_t{layout_.products} * ceilDiv(down * across, loops_.productRows) *
                ceilDiv(layout_.filters, loops_.productWidth));
        layout_.forEachPanel(loops_, share.firstFilter, [&](int first, int filters, int64_t place) {
            const int width = roundUp(filters, loops_.lanes);
            multiply(layout_.winograd ? points : pixels, down, across, operands.in<T>(3) + place, width, sums,
                     upcoming);
            bool spoilt = false;
            for (int y = 0; layout_.winograd && y < down; ++y) {
                spoilt |= loops_.foldTiles(sums + y * across * width, sumStride_, across, width,
                                           pixels + 4 * y * across * width, 2 * across * width);
            }
            spoilt = spoilt && mayOverflow<T>(conv_, operands, patch, first, filters);
            writer_(patch, first, filters, layout_.winograd ? pixels : sums, width, across * layout_.side,
                    sums + sumsCount_, [&](const typename Finisher<T>::Block& block) {
                        if (spoilt) redoNonFinite<T>(conv_, operands, patch.image, block);
                        finish_(block, operands.out<T>() + patch.image * conv_.filters * conv_.outputArea(),
                                conv_.outputArea(), operands.in<T>(2));
                    });
        });
    }

private:
    struct Share {
        Patch patch;
        int firstFilter;
    };

    Share shareOf(int64_t index) const {
        const int filter = takePiece(index, conv_.filters, layout_.filters);
        const int left = takePiece(index, conv_.x.output, layout_.width);
        const int top = takePiece(index, conv_.y.output, layout_.rows);
        return {{index, top, left, std::min(layout_.rows, conv_.y.output - top),
                 std::min(layout_.width, conv_.x.output - left)},
                filter};
    }

    const T* mapsOf(const Patch& patch, const Operands& operands) const {
        return operands.in<T>(0) + patch.image * conv_.channels * conv_.inputArea();
    }

    /// Sums `down`×`across` tiles for a panel of `width` filters.
    void multiply(const T* inputs, int down, int across, const T* weights, int width, T* sums,
                  Prefetcher& upcoming) const {
        const bool winograd = layout_.winograd;
        // Winograd's tiles all lie evenly spaced. Pixels do so only along a row.
        const int lines = winograd ? 1 : down;
        const int length = down * across / lines;
        const int64_t spacing = int64_t{conv_.x.stride} * depth_;
        const int step = evenPiece(length, loops_.productRows, 1);
        // A network's weights come from memory, so each product fetches those of the next.
        const int64_t aheadStep = ceilDiv(width * int64_t{sizeof(T)}, lines * ceilDiv(length, step));
        const int64_t* offsets = &offsets_[(width / loops_.lanes - 1) * conv_.channels];
        for (int index = 0; index < layout_.products; ++index, weights += conv_.channels * width) {
            const T* tiles = inputs + (winograd ? index * pointStride_
                                                : index / conv_.x.taps * conv_.y.dilation * rowStride_ +
                                                      index % conv_.x.taps * conv_.x.dilation * depth_);
            T* const target = sums + (winograd ? index * sumStride_ : 0);
            const auto* ahead = reinterpret_cast<const char*>(weights + conv_.channels * width);
            for (int y = 0; y < lines; ++y) {
                for (int x = 0; x < length; x += step, ahead += aheadStep * conv_.channels) {
                    upcoming.step();
                    loops_.product({tiles + y * conv_.y.stride * rowStride_ + x * spacing,
                                    spacing,
                                    weights,
                                    offsets,
                                    conv_.channels,
                                    {target + (y * length + x) * width, width},
                                    {},
                                    !winograd && index > 0,
                                    ahead,
                                    aheadStep},
                                   std::min(step, length - x), width);
                }
            }
        }
    }

    Simd<T> loops_ = simd<T>();
    Layout layout_;
    ConvProblem conv_ = layout_.conv;
    Finisher<T> finish_{conv_.epilogue, conv_.outputs()};
    int area_ = layout_.rows * layout_.width;
    int64_t tiles_ = area_ / (layout_.side * layout_.side);
    PatchWriter<T> writer_{conv_, area_};
    /// Of a pixel. Long ones are padded.
    int depth_ = conv_.channels <= 128 ? roundUp(conv_.channels, loops_.lanes)
                                       : static_cast<int>(oddLines<T>(conv_.channels));
    int64_t rowStride_ = int64_t{spanOf(conv_.x, layout_.width)} * depth_;
    int64_t pointStride_ = oddLines<T>(tiles_ * depth_);
    int64_t sumStride_ = oddLines<T>(tiles_ * loops_.productWidth);
    /// Winograd's outputs take the place of its inputs.
    int64_t pixelsCount_ =
        std::max(spanOf(conv_.y, layout_.rows) * rowStride_, layout_.winograd ? 4 * sumStride_ : 0);
    int64_t pointsCount_ = layout_.winograd ? layout_.products * pointStride_ : 0;
    int64_t sumsCount_ = (layout_.winograd ? layout_.products : 1) * sumStride_;
    /// Of the channels in a panel, for each width of panel.
    std::vector<int64_t> offsets_;
};

} // namespace

bool coversChannelsLastConv(const ConvProblem& conv) {
    return conv.groups == 1 && hasCompactWindows(conv);
}

bool suitsChannelsLastConv(const ConvProblem& conv) {
    // Turning maps round must be repaid, by fewer multiplications or by fuller vectors.
    if (conv.filters < 16) return false;
    if (conv.outputArea() <= 16 * 16) return conv.channels >= 16;
    if (takesWinograd(conv))
        return conv.channels >= 16 && (conv.filters >= 48 || conv.channels >= 2 * simd<float>().lanes);
    // Plain 1×1 filters are a matrix product as they stand.
    return conv.channels >= 32 && conv.outputArea() <= 64 * 64 && spanOf(conv.x, 2) > 2;
}

PackedLaunch channelsLastConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        const int lanes = simd<T>().lanes;
        const Layout layout(conv, lanes);
        Launch launch = launchOf<T>(ChannelsLastConv<T>(layout),
                                    layout.winograd ? "Winograd F(2×2, 3×3)" : "channels last");
        launch.spreadsError = layout.winograd;
        return PackedLaunch{launchOf<T>(PackWeights<T>{layout}, {}),
                            sizeOf(type) * roundUp(conv.filters, lanes) * layout.products * conv.channels,
                            launch};
    });
}

} // namespace convscope::cpu
