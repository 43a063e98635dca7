#include "engine/lab/ceilings.h"

#include <cstring>

#include "engine/core/error.h"
#include "engine/lab/gpu/services.h"
#include "kernels/lab/cpu_peaks.h"

namespace convscope::lab {
namespace {

Transfers transfersThrough(Device& gpu, const std::vector<Tensor>& inputs, int64_t resultBytes,
                           HostMemory memory, Progress& progress, double seconds) {
    int64_t inputBytes = 0;
    for (const Tensor& input : inputs) inputBytes += roundUp(input.bytes(), 256);
    const int64_t largest = std::max(resultBytes, inputBytes);
    gpu.finish();
    const Memory onGpu = gpu.allocate(largest);
    const Memory onHost =
        memory == HostMemory::Pinned ? allocatePinned(gpu, largest) : hostDevice().allocate(largest);
    std::memset(onHost.get(), 0, largest); // so that no copy pays for the first touch of a page

    const auto upload = [&] {
        int64_t at = 0;
        for (const Tensor& input : inputs) {
            copyToGpu(onGpu.get() + at, onHost.get() + at, input.bytes());
            at += roundUp(input.bytes(), 256);
        }
        gpu.finish(); // from pageable memory, a copy returns once its last piece is on its way
    };
    const auto download = [&] { copyFromGpu(onHost.get(), onGpu.get(), resultBytes); };
    const auto timeOf = [&](const std::function<void()>& copy) {
        copy();
        return Samples::take(seconds, progress, [&] { return wallTime(copy); });
    };
    return {timeOf(upload), timeOf(download)};
}

} // namespace

Ceiling measureCeiling(Device& device, DType type, Progress& progress, double seconds) {
    // A ceiling is the best that can be had, so it leans to the quick runs.
    const auto timeOf = [&](const std::function<void()>& work) {
        work();
        return Samples::take(seconds, progress, [&] { return device.time(work); }).lowerQuartile;
    };
    const int64_t bytes = std::clamp<int64_t>(device.freeBytes() / 8 >> 20, 1, 512) << 20;
    const Memory source = device.allocate(bytes);
    const Memory target = device.allocate(bytes);
    device.poison(source.get(), bytes);
    const auto moved = static_cast<double>(bytes);

    Ceiling ceiling{&device != &hostDevice(), type};
    if (ceiling.onGpu) {
        const PeakLaunch peak = multiplyAddsOn(device, type);
        const Tensor sums({peak.outputs}, type, device);
        const Launch copy = copyOn(device, bytes);
        ceiling.flopsPerSecond = peak.operations / timeOf([&] {
                                     peak.launch.run({{}, sums.data()}, progress);
                                 });
        ceiling.bytesPerSecond = 2 * moved / timeOf([&] {
                                     copy.run({{source.get()}, target.get()}, progress);
                                 });
    } else {
        const double operations = cpu::multiplyAdds(type);
        ceiling.flopsPerSecond = operations / timeOf([&] { cpu::multiplyAdds(type); });
        ceiling.bytesPerSecond =
            std::max(2 * moved / timeOf([&] { cpu::streamCopy(source.get(), target.get(), bytes); }),
                     moved / timeOf([&] { cpu::readAll(source.get(), bytes); }));
    }
    return ceiling;
}

std::array<Transfers, 2> measureTransfers(Device& gpu, const std::vector<Tensor>& inputs, int64_t resultBytes,
                                          Progress& progress, double seconds) {
    std::array<Transfers, 2> both;
    for (const HostMemory memory : {HostMemory::Pageable, HostMemory::Pinned}) {
        failureOf([&] {
            both[static_cast<size_t>(memory)] =
                transfersThrough(gpu, inputs, resultBytes, memory, progress, seconds);
        });
    }
    return both;
}

} // namespace convscope::lab
