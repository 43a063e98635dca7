// Makes a row's outputs two at a time by Winograd's F(2, r), with little more than half the multiplications.
// The inner loops are those of the direct kernel, run on a tile's transformed planes.

#include <numeric>
#include <vector>

#include "kernels/cpu/pair_points.h"
#include "kernels/cpu/tiled_conv.h"

namespace convscope::cpu {
namespace {

/// A row of a filter is cut into pieces that are short enough to transform. Pieces of one even length lie a
/// whole number of pairs apart, so they can all read the same transformed planes.
struct Pieces {
    /// Of the taps' runs across.
    int run;
    /// Counted within the run.
    int firstTap;
    int taps;
    int count;

    int points() const { return taps + 1; }
    /// Pairs that the planes need beyond one for each pair of outputs.
    int halo() const { return (count - 1) * taps / 2; }
};

std::vector<Pieces> piecesOf(const TapRuns& across) {
    constexpr int even = pairs::mostTaps / 2 * 2;
    std::vector<Pieces> all;
    for (int run = 0; run < across.count; ++run) {
        const int taps = across[run].taps;
        // A single tap left over would save nothing, so it joins the last piece.
        const int count = (taps % even == 1 ? taps - 2 : taps) / even;
        if (count > 0) all.push_back({run, 0, even, count});
        if (taps > count * even) all.push_back({run, count * even, taps - count * even, 1});
    }
    return all;
}

/// A transformed weight: the value at `point` of `taps` taps of a filter.
struct Term {
    int firstTap, taps, point;
};

template <class T>
struct TransformWeights {
    ConvProblem conv;
    std::vector<Term> terms;

    static constexpr auto factors = [] {
        std::array<std::array<pairs::Factors, pairs::mostTaps + 1>, pairs::mostTaps + 1> all{};
        for (int taps = 1; taps <= pairs::mostTaps; ++taps) {
            for (int point = 0; point <= taps; ++point) all[taps][point] = pairs::tapFactors(taps, point);
        }
        return all;
    }();

    int64_t tasks() const { return conv.filters; }
    int64_t scratchCount() const { return 0; }
    void run(Task task, const Operands& operands, T* /*scratch*/) const {
        const int tapStep = ConvTiles<T>::runsOf(conv.x).tapStep;
        const T* filter = operands.in<T>(1) + task.index * conv.filterSize();
        T* target = operands.out<T>() + task.index * std::ssize(terms);
        for (const Term& term : terms) {
            double value = 0;
            for (int tap = 0; tap < term.taps; ++tap)
                value += factors[term.taps][term.point][tap] * filter[term.firstTap + tap * tapStep];
            *target++ = static_cast<T>(value);
        }
    }
};

/// The first output is the sum over the finite points, so their terms are summed in one go. The second weighs
/// each point by its place. It is tallied from the running sum, with the difference between one place and the
/// next.
template <class T>
class SumsByPairs {
    Simd<T> loops_ = simd<T>();
    ConvProblem conv_;
    std::vector<Pieces> pieces_ = piecesOf(ConvTiles<T>::runsOf(conv_.x));
    /// For each channel and run down.
    int planes_ = std::accumulate(pieces_.begin(), pieces_.end(), 0,
                                  [](int sum, const Pieces& each) { return sum + each.points(); });

public:
    SumsByPairs(const ConvProblem& conv, Walk way)
        : conv_(conv),
          walk(way),
          tiles(conv, walk == Walk::Rows ? loops_.slideRows : 1,
                2 * (walk == Walk::Rows ? loops_.slideWidth : loops_.lanes), false,
                tileBytes * 2 * ConvTiles<T>::runsOf(conv.x).count / planes_,
                /*stripLines=*/walk == Walk::Rows ? 12 : 6) {
        int lastPoint = 0;
        for (const Pieces& each : pieces_) {
            pitch_ = std::max<int64_t>(pitch_, roundUp(tiles.width() / 2 + each.halo(), loops_.lanes));
            lastPoint = std::max(lastPoint, each.taps);
        }
        rowStride_ = oddLines<T>(pitch_ * planes_ * conv.groupChannels() * tiles.down.count);

        listTerms(pairs::atInfinity);
        infiniteTerms_ = listed();
        // The point 0 comes last, and so stays out of the tally.
        for (int point = 2; point <= lastPoint; ++point) {
            listTerms(point);
            const double next = point < lastPoint ? pairs::places[point + 1] : 0;
            pauses_.push_back({listed() - infiniteTerms_, static_cast<T>(pairs::places[point] - next)});
        }
        listTerms(0);
    }

    const std::vector<Term>& terms() const { return terms_; }
    /// The pairs' first and second sums, the transformed tile, and one row on its way into it.
    int64_t scratchCount() const {
        return 2 * blockCount + rowStride_ * (tiles.rows() + tiles.down.halo()) + 2 * pitch_ +
               pairs::mostTaps;
    }

    /// The jobs for the point at infinity and for the finite points.
    using Loaded = std::array<Product<T>, 2>;

    Loaded load(const typename ConvTiles<T>::Tile& tile, const T* input, T* planes) const {
        const int count = roundUp(tile.width, tiles.unitWidth()) / 2;
        const int rows = tiles.copiedRows(tile);
        T* const row = planes + 2 * blockCount + rowStride_ * rows;
        T* target = planes + 2 * blockCount;
        forEachPieces([&](int channel, TapRuns::Run down, const Pieces& each, int column) {
            const T* map = tiles.mapsOf(tile, input) + channel * conv_.inputArea();
            const int length = roundUp(count + each.halo(), loops_.lanes);
            const RowCopier<T> copyRow(loops_, conv_, conv_.x.position(tile.left, column),
                                       2 * length + roundUp(each.taps - 1, 2));
            for (int y = 0; y < rows; ++y) {
                loops_.spreadPairs(copyRow.view(map, conv_.y.position(tile.top + y, down.firstTap), row),
                                   each.taps, length, target + y * rowStride_, pitch_);
            }
            target += each.points() * pitch_;
        });
        const Sink<T> firsts{planes, loops_.productWidth};
        const Sink<T> seconds{planes + blockCount, loops_.productWidth};
        return {{{nullptr, std::ssize(terms_), nullptr, offsets_.data(), infiniteTerms_, seconds},
                 {nullptr,
                  std::ssize(terms_),
                  nullptr,
                  &offsets_[infiniteTerms_],
                  listed() - infiniteTerms_,
                  firsts,
                  {pauses_.data(), pauses_.data() + pauses_.size(), seconds.target}}}};
    }

    bool sum(const Band<T>& band, Loaded& jobs, int first, int count, const Sink<T>& sink, int place) const {
        const bool downRows = walk == Walk::Rows;
        const T* weights = band.operands.template in<T>(3) + band.firstFilter * std::ssize(terms_);
        const T* source = band.planes + 2 * blockCount + band.top * rowStride_ + first / 2;
        bool spoilt = false;
        for (int x = 0, width = 0; 2 * x < count; x += width) {
            width = downRows ? loops_.slideWidth : loops_.nextWidth(ceilDiv(count, 2) - x);
            int done = 0;
            for (Product<T>& job : jobs) {
                job.weights = weights + done;
                job.source = source + x;
                if (downRows) {
                    loops_.slide({weights, 1, job.source, rowStride_, &columns_[done], job.terms, job.sums,
                                  job.tally});
                } else {
                    loops_.product(job, band.filters, width);
                }
                done += job.terms;
            }
            spoilt |= loops_.joinPairs(band.planes, band.planes + blockCount,
                                       downRows ? band.rows : band.filters, width, sink, place + 2 * x);
        }
        return spoilt;
    }

    Walk walk;
    ConvTiles<T> tiles;

private:
    /// Of the transformed planes, which are half as wide as the input.
    static constexpr int64_t tileBytes = 512 << 10;
    /// The most sums that an inner loop makes.
    static constexpr int64_t blockCount = 24 * 64 / sizeof(T);

    /// Calls `visit(channel, run down, pieces, their first column in the filter)`, in the order of the
    /// planes.
    template <class Visit>
    void forEachPieces(Visit visit) const {
        for (int channel = 0; channel < conv_.groupChannels(); ++channel) {
            for (int run = 0; run < tiles.down.count; ++run) {
                for (const Pieces& each : pieces_) {
                    if (tiles.down[run].taps > 0)
                        visit(channel, tiles.down[run], each,
                              tiles.across[each.run].firstTap + each.firstTap * tiles.across.tapStep);
                }
            }
        }
    }

    /// In the units of the inner loop.
    int listed() const { return static_cast<int>(walk == Walk::Rows ? columns_.size() : offsets_.size()); }

    void listTerms(int point) {
        int64_t plane = point;
        forEachPieces([&](int channel, TapRuns::Run down, const Pieces& each, int column) {
            for (int piece = 0; point < each.points() && piece < each.count; ++piece) {
                const int64_t offset = plane * pitch_ + piece * each.taps / 2;
                columns_.push_back({offset, static_cast<int>(terms_.size()), down.taps});
                for (int y = 0; y < down.taps; ++y) {
                    const int row = channel * conv_.y.taps + down.firstTap + y * tiles.down.tapStep;
                    offsets_.push_back(offset + y * tiles.down.spacing * rowStride_);
                    terms_.push_back({row * conv_.x.taps + column + piece * each.taps * tiles.across.tapStep,
                                      each.taps, point});
                }
            }
            plane += each.points();
        });
    }

    /// A row of the transformed tile holds that row of every plane, `pitch_` apart.
    int64_t pitch_ = 0;
    int64_t rowStride_ = 0;
    std::vector<Term> terms_;
    /// Where the terms find their inputs, in the form that each inner loop takes.
    std::vector<int64_t> offsets_;
    std::vector<FilterColumn> columns_;
    int infiniteTerms_ = 0;
    std::vector<Pause<T>> pauses_;
};

} // namespace

bool coversPairedConv(const ConvProblem& conv) {
    return ConvTiles<float>::runsOf(conv.x).spacing == 1;
}

bool suitsPairedConv(const ConvProblem& conv) {
    const TapRuns down = ConvTiles<float>::runsOf(conv.y);
    double multiplications = 0;
    double planes = 0;
    for (const Pieces& each : piecesOf(ConvTiles<float>::runsOf(conv.x))) {
        multiplications += each.count * each.points();
        planes += each.points();
    }
    // For a pair of outputs, in the time of a multiplication. A plane is made once for all the filters.
    const int lanes = simd<float>().lanes;
    const double overhead =
        (0.75 * planes * down.count * conv.groupChannels() / conv.groupFilters() + 1.25) * std::max(lanes, 8);
    const double paired =
        (multiplications * conv.y.taps * conv.groupChannels() + overhead) * roundUp(conv.x.output, 2 * lanes);
    const double direct = 2.0 * conv.filterSize() * roundUp(conv.x.output, lanes);
    // With too many planes, tiles are mostly halo.
    const bool fits = conv.x.output >= 6 * lanes && planes * down.count * conv.groupChannels() <= 200 &&
                      suitsDirectConv(conv);
    // A small job gains nothing that could be noticed, and keeps the textbook's rounding.
    return paired < 0.93 * direct && fits && static_cast<double>(conv.outputs()) * conv.filterSize() > 1e8;
}

bool fadesToZero(const ConvProblem& conv, DType type, const void* weights) {
    return withType(type, [&]<class T>(T) {
        const T* filter = static_cast<const T*>(weights);
        for (int index = 0; index < conv.filters; ++index, filter += conv.filterSize()) {
            const auto [least, most] = std::minmax_element(filter, filter + conv.filterSize());
            if (*least >= 0 && *least < 1000 * std::numeric_limits<T>::epsilon() * *most) return true;
        }
        return false;
    });
}

PackedLaunch pairedConv(const ConvProblem& conv, DType type) {
    return withType(type, [&]<class T>(T) {
        const SumsByPairs<T> sums(conv, slidesDown<T>(conv) ? Walk::Rows : Walk::Filters);
        Launch launch = launchOf<T>(TiledConv<T, SumsByPairs<T>>(conv, sums), "Winograd F(2, r) along rows");
        launch.spreadsError = true;
        return PackedLaunch{launchOf<T>(TransformWeights<T>{conv, sums.terms()}, {}),
                            sizeOf(type) * conv.filters * std::ssize(sums.terms()), launch};
    });
}

} // namespace convscope::cpu
