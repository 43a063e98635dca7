#pragma once

#include "kernels/cuda/common.cuh"

// How the direct convolution brings its inputs and weights to shared memory.

namespace convscope::cuda {

/// Where a tile starts in the output. Its first filter is counted within its group.
struct Tile {
    int image, group, filter, top, left;
};

/// The planes that are in shared memory together.
template <class T>
class Stage {
public:
    __device__ Stage(const DirectConvPlan& plan, T* shared, int firstPlane)
        : plan_(plan),
          conv_(plan.conv),
          shared_(shared),
          firstPlane_(firstPlane),
          planes_(min(plan.stagePlanes, plan.planes - firstPlane)) {}

    /// The planes of one pair of runs, which differ only in their channel. They lie `plan.channelPitch`
    /// apart.
    struct Planes {
        T* first;
        int firstChannel, count;
        TapRuns::Run down, across;
    };

    template <class Visit>
    __device__ __forceinline__ void forEachRun(int first, int step, Visit visit) const {
#pragma unroll 1
        for (int slot = first; slot < min(plan_.runs.value, planes_); slot += step) {
            const Planes planes = planesFrom(slot);
            if (planes.down.taps > 0 && planes.across.taps > 0) visit(planes);
        }
    }

    /// `Width` divides the width of the tile.
    template <int Width>
    __device__ __forceinline__ void copyInputs(const T* input, const Tile& tile) const {
        const T* maps = input + (int64_t{tile.image} * conv_.channels + tile.group * plan_.groupChannels) *
                                    plan_.inputArea;
        int team = uniformWarp();
        const int firstRow = take(team, plan_.teamWarps) * stripRows + lane() / stripColumns;
        forEachRun(team, plan_.teams, [&](const Planes& planes) {
            const int left = conv_.x.position(tile.left, planes.across.firstTap);
            const bool inside = left >= 0 && left + (plan_.columns - 1) * conv_.x.stride < conv_.x.input;
            const int x = left + lane() % stripColumns * conv_.x.stride;
            const auto copyRows = [&](auto copyRow) {
#pragma unroll 1
                for (int row = firstRow; row < plan_.rows; row += plan_.teamWarps.value * stripRows) {
                    const int y = sourceIndex(
                        conv_.y.position(tile.top + row * plan_.down.spacing.value, planes.down.firstTap),
                        conv_.y.input, conv_.border);
                    const T* source =
                        maps + planes.firstChannel * plan_.inputArea + int64_t{y} * conv_.x.input;
                    T* target = planes.first + lane() % stripColumns * plan_.columnPitch + row;
                    int count = planes.count;
#pragma unroll 1
                    do {
                        copyRow(target, source, y >= 0);
                        source += plan_.inputArea;
                        target += plan_.channelPitch;
                    } while (--count > 0);
                }
            };
            // The simpler the case, the fewer instructions a copy takes: from two to twenty.
            if (inside && conv_.x.stride == 1) {
                copyRows([&](T* target, const T* source, bool present) {
                    copyColumns<Width>(target, stepped(source, x), 1, [&](int) { return present; });
                });
            } else if (inside || conv_.border == Border::Zero) {
                copyRows([&](T* target, const T* source, bool present) {
                    const int width = present ? conv_.x.input : 0;
                    copyColumns<Width>(target, stepped(source, x), conv_.x.stride,
                                       [&](int offset) { return isWithin(x + offset, width); });
                });
            } else {
                copyRows([&](T* target, const T* source, bool) {
#pragma unroll 1
                    for (int column = 0; column < plan_.columns; column += stripColumns) {
                        startCopy(
                            target + column * plan_.columnPitch,
                            source + sourceIndex(x + column * conv_.x.stride, conv_.x.input, conv_.border),
                            true);
                    }
                });
            }
        });
    }

    /// Each warp uses `Filters` filters. Those beyond the group are zero.
    template <int Filters>
    __device__ __forceinline__ void copyWeights(const T* weights, const Tile& tile) const {
        const int filterSize = plan_.groupChannels * conv_.y.taps * conv_.x.taps;
        const T* filters = weights + int64_t{tile.group * plan_.groupFilters + tile.filter} * filterSize;
        const int count = planes_ * plan_.across.longest.value * plan_.down.longest.value * Filters;
        for (int index = threadIdx.x; index < count; index += blockDim.x) {
            int slot = index;
            int filter = take(slot, Filters);
            const int across = take(slot, plan_.across.longest);
            const int down = take(slot, plan_.down.longest);
            const Planes plane = planesFrom(slot);
            if (down >= plane.down.taps || across >= plane.across.taps) continue;
            const int tapY = plane.down.firstTap + down * plan_.down.tapStep;
            const int tapX = plane.across.firstTap + across * plan_.across.tapStep;
            const T* source = stepped(filters + int64_t{filter} * filterSize,
                                      (plane.firstChannel * conv_.y.taps + tapY) * conv_.x.taps + tapX);
            T* target = plane.first + plan_.weightsOffset + across * plan_.weightColumnPitch +
                        down * Filters + filter;
#pragma unroll 1
            for (; filter < plan_.filterWarps * Filters; filter += Filters) {
                startCopy(target, source, filter < plan_.groupFilters - tile.filter);
                source = stepped(source, filterSize, Filters);
                target += plan_.weightWarpPitch;
            }
        }
    }

private:
    __device__ __forceinline__ Planes planesFrom(int slot) const {
        T* const first = shared_ + slot * plan_.planePitch;
        int channel = firstPlane_ + slot;
        if (plan_.runs.value == 1)
            return {first, channel, planes_ - slot, plan_.down.runs[0], plan_.across.runs[0]};
        const int across = take(channel, plan_.across.count);
        const int down = take(channel, plan_.down.count);
        return {first, channel, quotient(planes_ - slot - 1, plan_.runs) + 1, plan_.down.runs[down],
                plan_.across.runs[across]};
    }

    /// Copies this lane's share of a row: the tile's own columns in unrolled lots, and then the halo.
    template <int Width, class IsPresent>
    __device__ __forceinline__ void copyColumns(T* target, const T* source, int stride,
                                                IsPresent isPresent) const {
        int offset = 0;
        const auto copyNext = [&] {
            startCopy(target, source, isPresent(offset));
            target += stripColumns * plan_.columnPitch;
            source += stripColumns * stride;
            offset += stripColumns * stride;
        };
        int columns = plan_.columns;
#pragma unroll 1
        do {
#pragma unroll
            for (int i = 0; i < Width; i += stripColumns) copyNext();
            columns -= Width;
        } while (columns >= Width);
#pragma unroll 1
        for (; columns > 0; columns -= stripColumns) copyNext();
    }

    const DirectConvPlan& plan_;
    const ConvProblem& conv_;
    T* shared_;
    int firstPlane_, planes_;
};

} // namespace convscope::cuda
