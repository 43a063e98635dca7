#include "engine/io/read_options.h"

#include "engine/io/files.h"
#include "engine/io/read_plan.h"
#include "engine/io/resample.h"
#include "kernels/threads.h"

namespace convscope {
namespace {

/// A tensor's channels-first image as a frame, so that pictures and tensors take one path.
Frame frameOfTensor(const Tensor& tensor, int64_t index, int64_t colors) {
    const Shape shape = withRank(tensor.shape(), 3);
    const auto sizes = shape.end() - 3;
    const int64_t size = sizeOf(tensor.type());
    const int64_t planeBytes = sizes[1] * sizes[2] * size;
    Frame frame{.height = sizes[1],
                .width = sizes[2],
                .type = tensor.type() == DType::F32 ? StoredType::F32 : StoredType::F64,
                .pixels = {Memory(), tensor.data() + index * sizes[0] * planeBytes},
                .rowStride = sizes[2] * size,
                .pixelStride = size};
    for (int64_t color = 0; color < colors; ++color) frame.colorOffsets.push_back(color * planeBytes);
    return frame;
}

/// Takes one frame through the options a row at a time, in double, so that nothing is rounded twice and no
/// whole intermediate picture is ever held.
class FrameConverter {
public:
    FrameConverter(const Frame& frame, const io::ReadPlan& plan, const ReadOptions& options)
        : frame_(frame),
          plan_(plan),
          options_(options),
          resizes_(frame.height != plan.height || frame.width != plan.width ||
                   (options.resize && options.crop.value_or(1) != 1)),
          rowValues_((std::max(frame.colors(), plan.colors) + 1) * frame.width) {
        if (!resizes_) return;
        const ReadOptions::Size scaled = plan.scaledSize({frame.height, frame.width}, options);
        rowTaps_ = io::resamplingTaps(frame.height, scaled.height, plan.height);
        columnTaps_ = io::resamplingTaps(frame.width, scaled.width, plan.width);
    }

    template <class T>
    void convert(T* target) const {
        constexpr int64_t worthThreads = 1 << 16;
        const int64_t work = std::max(frame_.height * frame_.width, plan_.height * plan_.width);
        const int threads = work > worthThreads && plan_.height > 1 ? ThreadTeam::get().size() : 1;
        // Allocated here, because the threads must not throw.
        const Tensor scratch({threads, resizes_ ? 2 * rowValues_ + plan_.width : rowValues_}, DType::F64);
        forPieces(plan_.height, threads > 1 ? 16 : plan_.height, [&](int64_t first, int64_t end, int thread) {
            for (int64_t row = first; row < end; ++row)
                convertRow(row, scratch.values<double>().data() + thread * scratch.shape()[1],
                           target + row * plan_.width);
        });
    }

private:
    template <class T>
    void convertRow(int64_t row, double* scratch, T* target) const {
        if (resizes_) {
            blendRows(rowTaps_[row], scratch + rowValues_, scratch);
        } else {
            readColors(row, scratch);
        }
        for (int64_t channel = 0; channel < plan_.channels(); ++channel) {
            const double* values = scratch + channel * frame_.width;
            if (resizes_) {
                double* resized = scratch + 2 * rowValues_;
                io::resampleRow(values, columnTaps_, resized);
                values = resized;
            }
            normalise(channel, values, target + channel * plan_.height * plan_.width);
        }
    }

    void blendRows(const io::Taps& taps, double* scratch, double* sum) const {
        const int64_t count = plan_.channels() * frame_.width;
        std::fill_n(sum, count, 0.0);
        int64_t row = taps.first;
        for (const double weight : taps.weights) {
            readColors(row++, scratch);
#pragma omp simd
            for (int64_t index = 0; index < count; ++index) sum[index] += weight * scratch[index];
        }
    }

    /// One stored row of each output channel, after the alpha and colour options.
    void readColors(int64_t row, double* values) const {
        const int64_t width = frame_.width;
        const auto channel = [&](int64_t index) { return values + index * width; };
        frame_.readRow(row, values);
        if (frame_.alphaOffset) layOverBackground(values, channel(frame_.colors()));

        if (frame_.colors() == 3 && plan_.colors == 1) {
            // ITU-R BT.601, as Pillow and OpenCV weigh them, arranged so that grey stays exactly as it is.
#pragma omp simd
            for (int64_t x = 0; x < width; ++x) {
                const double green = values[width + x];
                values[x] = green + 0.299 * (values[x] - green) + 0.114 * (values[2 * width + x] - green);
            }
        }
        if (plan_.keepsAlpha && !frame_.alphaOffset) {
            std::fill_n(channel(plan_.colors), width, 1.0);
        } else if (plan_.keepsAlpha && frame_.colors() != plan_.colors) {
            std::copy_n(channel(frame_.colors()), width, channel(plan_.colors));
        }
        for (int64_t color = frame_.colors(); color < plan_.colors; ++color) {
            std::copy_n(values, width, channel(color));
        }
        if (options_.color == ReadOptions::Color::Bgr) std::swap_ranges(values, channel(1), channel(2));
    }

    void layOverBackground(double* colors, const double* alpha) const {
        if (options_.alpha != ReadOptions::Alpha::White && options_.alpha != ReadOptions::Alpha::Black)
            return;
        const double background = options_.alpha == ReadOptions::Alpha::White ? 1 : 0;
        const int64_t width = frame_.width;
        for (; colors != alpha; colors += width) {
#pragma omp simd
            for (int64_t x = 0; x < width; ++x)
                colors[x] = colors[x] * alpha[x] + background * (1 - alpha[x]);
        }
    }

    template <class T>
    void normalise(int64_t channel, const double* values, T* target) const {
        const auto pick = [&](const std::vector<double>& list, double otherwise) {
            return list.empty() ? otherwise : list[list.size() == 1 ? 0 : channel];
        };
        const int64_t width = plan_.width;
        const double span = options_.range.high - options_.range.low;
        const double shift = options_.range.low - pick(options_.mean, 0);
        const double deviation = pick(options_.deviation, 1);
        if (span == 1 && shift == 0 && deviation == 1) {
#pragma omp simd
            for (int64_t x = 0; x < width; ++x) target[x] = static_cast<T>(values[x]);
            return;
        }
#pragma omp simd
        for (int64_t x = 0; x < width; ++x)
            target[x] = static_cast<T>((values[x] * span + shift) / deviation);
    }

    const Frame& frame_;
    const io::ReadPlan& plan_;
    const ReadOptions& options_;
    bool resizes_;
    /// Room for a stored row of every colour and alpha.
    int64_t rowValues_;
    std::vector<io::Taps> rowTaps_;
    std::vector<io::Taps> columnTaps_;
};

io::ReadPlan checkedPlan(const Asset& asset, const ReadOptions& options) {
    io::ReadPlan plan;
    io::namingFailures(asset.name, [&] { plan = io::planReading(asset, options); });
    return plan;
}

} // namespace

Shape shapeAsRead(const Asset& asset, const ReadOptions& options) {
    return checkedPlan(asset, options).shape;
}

Tensor toTensor(const Asset& asset, const ReadOptions& options, DType type) {
    const io::ReadPlan plan = checkedPlan(asset, options);
    const auto* picture = std::get_if<Picture>(&asset.content);
    const Tensor stored =
        picture != nullptr ? Tensor() : std::get<Tensor>(asset.content).permuted(plan.axisOrder);
    if (!plan.changesValues) return stored.as(type);

    Tensor result(plan.shape, type);
    for (int64_t index = 0; index < plan.batch; ++index) {
        const Frame frame =
            picture != nullptr ? picture->frames[index] : frameOfTensor(stored, index, plan.storedColors);
        withType(type, [&]<class T>(T) {
            FrameConverter(frame, plan, options)
                .convert(result.values<T>().data() + index * plan.channels() * plan.height * plan.width);
        });
    }
    return result;
}

} // namespace convscope
