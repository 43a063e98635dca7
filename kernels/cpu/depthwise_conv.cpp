// One filter on each of many small maps, a vector of maps at a time.

#include <vector>

#include "kernels/cpu/channels_last.h"

namespace convscope::cpu {
namespace {

template <class T>
class DepthwiseConv {
public:
    explicit DepthwiseConv(const ConvProblem& conv) : conv_(conv) {
        for (int y = 0; y < conv.y.taps; ++y) {
            for (int x = 0; x < conv.x.taps; ++x)
                offsets_.push_back(y * conv.y.dilation * rowStride_ + x * conv.x.dilation * depth_);
        }
    }

    int64_t tasks() const {
        return conv_.batch * ceilDiv(int64_t{conv_.channels}, channelsInTask_) *
               ceilDiv(conv_.y.output, rows_);
    }
    int64_t scratchCount() const {
        return pixelsCount_ + sumsCount_ + taps_ * depth_ + writer_.scratchCount();
    }

    void run(Task task, const Operands& operands, T* scratch) const {
        T* const pixels = scratch;
        T* const sums = pixels + pixelsCount_;
        T* const weights = sums + sumsCount_;
        int64_t image = task.index;
        const int top = takePiece(image, conv_.y.output, rows_);
        const int begin = takePiece(image, conv_.channels, channelsInTask_);
        const Patch patch{image, top, 0, std::min(rows_, conv_.y.output - top), conv_.x.output};

        for (int first = begin; first < std::min(begin + channelsInTask_, conv_.channels); first += depth_) {
            const int channels = std::min(depth_, conv_.channels - first);
            loops_.transpose(operands.in<T>(1) + int64_t{first} * taps_, taps_, channels, taps_, weights,
                             depth_);
            copyPixels(loops_, conv_, {image, top, 0, patch.rows, wholeWidth_},
                       operands.in<T>(0) + (image * conv_.channels + first) * conv_.inputArea(), channels,
                       pixels, depth_, rowStride_);
            for (int y = 0; y < patch.rows; ++y) {
                loops_.depthwise({weights, pixels + y * conv_.y.stride * rowStride_, conv_.x.stride * depth_,
                                  offsets_.data(), taps_, patch.width, sums + y * patch.width * depth_});
            }
            writer_(patch, first, channels, sums, depth_, patch.width, weights + taps_ * depth_,
                    [&](const typename Finisher<T>::Block& block) {
                        finish_(block, operands.out<T>() + image * conv_.filters * conv_.outputArea(),
                                conv_.outputArea(), operands.in<T>(2));
                    });
        }
    }

private:
    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    Finisher<T> finish_{conv_.epilogue, conv_.outputs()};
    int depth_ = loops_.lanes;
    int taps_ = conv_.y.taps * conv_.x.taps;
    int wholeWidth_ = roundUp(conv_.x.output, depthwisePixels);
    int64_t rowStride_ = int64_t{spanOf(conv_.x, wholeWidth_)} * depth_;
    int rows_ = evenPiece(conv_.y.output, std::max(784 / conv_.x.output / conv_.y.stride, 7), 1);
    /// The smallest maps are too little work to be handed out singly.
    int channelsInTask_ = depth_ * ceilDiv(256, rows_* conv_.x.output);
    PatchWriter<T> writer_{conv_, rows_* conv_.x.output};
    int64_t pixelsCount_ = spanOf(conv_.y, rows_) * rowStride_;
    int64_t sumsCount_ = int64_t{rows_} * wholeWidth_ * depth_;
    std::vector<int64_t> offsets_;
};

} // namespace

bool coversDepthwiseConv(const ConvProblem& conv) {
    return conv.groups == conv.channels && conv.groups == conv.filters && hasCompactWindows(conv);
}

bool suitsDepthwiseConv(const ConvProblem& conv) {
    // With pixels side by side, a stride costs nothing.
    return conv.channels >= 12 && conv.x.output <= (conv.x.stride > 1 ? 256 : 64);
}

Launch depthwiseConv(const ConvProblem& conv, DType type) {
    return withType(
        type, [&]<class T>(T) { return launchOf<T>(DepthwiseConv<T>(conv), "depthwise, channels last"); });
}

} // namespace convscope::cpu
