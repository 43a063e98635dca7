#include "engine/diagnosis/causes.h"

#include <QFloat16>
#include <cmath>
#include <numeric>

#include "engine/core/error.h"
#include "engine/ops/filter_bank.h"
#include "engine/ops/operation.h"

namespace convscope {
namespace {

bool holdsFor(const Tensor& tensor, const std::function<bool(double)>& test) {
    for (int64_t at = 0, count = tensor.count(); at < count; ++at) {
        if (std::isfinite(tensor.at(at)) && !test(tensor.at(at))) return false;
    }
    return true;
}

class Lister {
public:
    Lister(const Experiment& experiment, const Tensor& theirs)
        : experiment_(experiment), plan_(makePlan(experiment)), theirs_(theirs) {}

    std::vector<Suspect> list() {
        // A habit shows in every convolution, and a slip in one.
        const std::vector<int> convs = stepsOf("conv");
        constexpr size_t fewConvs = 4;
        if (!convs.empty()) addForConvs(convs, {});
        for (size_t at = 0; convs.size() > 1 && convs.size() <= fewConvs && at < convs.size(); ++at)
            addForConvs({convs[at]}, fill(QObject::tr(" in step %1"), convs[at] + 1));
        addForInputs();
        addForOtherSteps();
        addForLayouts();
        addForRounding();
        return suspects_;
    }

private:
    std::vector<int> stepsOf(const QString& operation) const {
        std::vector<int> steps;
        for (int step = 0; step < std::ssize(plan_.operations); ++step) {
            if (plan_.operations[step] == operation) steps.push_back(step);
        }
        return steps;
    }

    void addChange(const QString& kind, const Cause& cause, const std::vector<int>& steps,
                   const std::function<void(Step&, int)>& change) {
        if (steps.empty()) return;
        suspects_.push_back({kind, cause, [steps, change](Attempt& attempt) {
                                 for (const int step : steps) change(attempt.experiment.steps[step], step);
                             }});
    }

    void addSetting(const std::vector<int>& steps, const QString& where, const QString& key,
                    const QString& value, const QString& meaning) {
        addChange(key + where, {key + u'=' + value + where, meaning}, steps,
                  [=](Step& step, int) { step.settings[key] = value; });
    }

    void addAfterwards(const QString& kind, const Cause& cause,
                       const std::function<Tensor(const Tensor&)>& change, double slack = 0) {
        suspects_.push_back({kind, cause, [=](Attempt& attempt) {
                                 attempt.afterwards.push_back(change);
                                 attempt.slack += slack;
                             }});
    }

    void addForConvs(const std::vector<int>& convs, const QString& where) {
        addSetting(convs, where, "flip", "true",
                   QObject::tr("The filter is turned by 180°, as in SciPy's convolve2d and ndimage.convolve. "
                               "PyTorch's conv2d and "
                               "OpenCV's filter2D do not turn it."));
        addSetting(convs, where, "flip", "false",
                   QObject::tr("The filter is not turned, as in SciPy's correlate2d, OpenCV's filter2D and "
                               "PyTorch's conv2d."));
        const std::array<const char*, 4> borders[] = {
            {"zero", "constant", "BORDER_CONSTANT", "zeros"},
            {"replicate", "nearest", "BORDER_REPLICATE", "replicate"},
            {"reflect", "mirror", "BORDER_REFLECT_101", "reflect"},
            {"symmetric", "reflect", "BORDER_REFLECT", nullptr},
            {"wrap", "wrap", "BORDER_WRAP", "circular"}};
        for (const auto& [ours, scipy, openCv, torch] : borders) {
            const QString inTorch =
                torch == nullptr ? QString()
                                 : fill(QObject::tr(", padding_mode=\"%1\" in PyTorch"), QString(torch));
            addSetting(
                convs, where, "border", ours,
                fill(QObject::tr(
                         "The padding holds other values: mode=\"%1\" in SciPy's ndimage, %2 in OpenCV%3."),
                     QString(scipy), QString(openCv), inTorch));
        }
        addPaddings(convs, where);
        addSetting(convs, where, "layout", "hwio",
                   QObject::tr(
                       "The weights are read as height, width, in, out, as Keras and TensorFlow keep them."));
        addSetting(convs, where, "layout", "oihw",
                   QObject::tr("The weights are read as out, in, height, width, as PyTorch keeps them."));
        addSetting(convs, where, "layout", "iohw",
                   QObject::tr("The weights' input and output channels have changed places."));
        addChange("transposed" + where,
                  {QObject::tr("a transposed filter") + where,
                   QObject::tr("The filter's rows and columns have changed places.")},
                  convs, [plan = plan_](Step& step, int index) {
                      FilterBank bank(step, plan.nodes[plan.sources[index]].shape);
                      // All the filters turn together unless they are square.
                      for (int filter = 0; filter < (bank.rows() == bank.columns() ? bank.filters() : 1);
                           ++filter)
                          bank.transpose(filter);
                      step = bank.written();
                  });
        addWithoutBias(convs, where);
    }

    void addPaddings(const std::vector<int>& convs, const QString& where) {
        addSetting(
            convs, where, "pad", "same-lower",
            QObject::tr("The odd pixel of padding is at the top and left, as in OpenCV's filter2D and "
                        "SciPy's convolve2d and "
                        "ndimage.correlate. PyTorch's padding=\"same\" puts it at the bottom and right."));
        addSetting(convs, where, "pad", "same",
                   QObject::tr("The size is kept, with any odd pixel of padding at the bottom and right: "
                               "padding=\"same\" in PyTorch and Keras."));
        addSetting(convs, where, "pad", "valid",
                   QObject::tr("There is no padding: PyTorch's default, and mode=\"valid\" in SciPy."));
        addSetting(convs, where, "pad", "full",
                   QObject::tr("Every overlap counts, which is the default of SciPy's convolve2d."));
        const auto& conv = std::get<ConvProblem>(plan_.resultOf(convs[0]).problem);
        const auto half = [](const Axis& axis) { return axis.taps / 2 * axis.dilation; };
        if (conv.y.stride > 1 || conv.x.stride > 1 || conv.y.taps % 2 == 0 || conv.x.taps % 2 == 0) {
            addSetting(
                convs, where, "pad",
                half(conv.y) == half(conv.x) ? toText(half(conv.y))
                                             : fill("%1,%2", half(conv.y), half(conv.x)),
                QObject::tr("Both sides get half the filter's size, as with padding=size//2 in PyTorch."));
        }
        if (const QStringList sides = experiment_.steps[convs[0]].value("pad").text.split(u',');
            sides.size() == 4) {
            addSetting(convs, where, "pad", (sides.sliced(2) + sides.first(2)).join(u','),
                       QObject::tr("The padding is on the other side."));
        }
    }

    void addWithoutBias(const std::vector<int>& steps, const QString& where) {
        addChange("bias" + where,
                  {"bias=0" + where, QObject::tr("The bias is missing, as with bias=False in PyTorch. SciPy "
                                                 "adds none, and OpenCV only its delta.")},
                  steps, [](Step& step, int) { step.settings.erase("bias"); });
    }

    void addForInputs() {
        std::vector<int> images = stepsOf(inputOperation);
        std::erase_if(images, [&](int step) { return step > 0 && !experiment_.steps[step].readsPictures(); });
        if (channelCount(plan_.resultOf(0).shape) == 3) {
            addSetting(images, {}, "color", "bgr",
                       QObject::tr("The channels are blue, green, red, as OpenCV's imread gives them. "
                                   "Pillow, SciPy and PyTorch have red first."));
            addSetting(images, {}, "color", "rgb",
                       QObject::tr("The channels are red, green, blue, as Pillow and PyTorch have them."));
        }
        addSetting(images, {}, "range", "0,255",
                   QObject::tr("The picture was not divided by 255. OpenCV and Pillow give 0..255, and "
                               "PyTorch's ToTensor 0..1."));
        addSetting(images, {}, "range", "0,1",
                   QObject::tr("The picture was divided by 255, as PyTorch's ToTensor does."));
        addAfterwards(
            "range", {QObject::tr("times 255"), QObject::tr("The result is scaled to 0..255.")},
            [](const Tensor& result) { return mapped(result, [](double value) { return 255 * value; }); });
    }

    void addForOtherSteps() {
        addWithoutBias(stepsOf("matmul"), stepsOf("conv").empty() ? QString() : QObject::tr(" in matmul"));
        addChange(
            "gelu",
            {"gelu-tanh",
             QObject::tr(
                 "GELU is approximated with tanh: approximate=\"tanh\" in PyTorch, and the default in JAX.")},
            stepsOf("gelu"), [](Step& step, int) { step.operation = "gelu-tanh"; });
        addChange(
            "gelu",
            {"gelu", QObject::tr("GELU is exact, with erf: PyTorch's default, and SciPy's special.erf.")},
            stepsOf("gelu-tanh"), [](Step& step, int) { step.operation = "gelu"; });
        for (const auto& [ours, theirs] : {std::pair("maxpool", "avgpool"), {"avgpool", "maxpool"}}) {
            addChange(
                "pooling",
                {theirs,
                 QObject::tr("It is the other kind of pooling: the mean and the largest value are swapped.")},
                stepsOf(ours), [other = theirs](Step& step, int) {
                    step.operation = other;
                    step.settings.erase("zeros");
                });
        }
        addWithoutActivations();
    }

    void addWithoutActivations() {
        constexpr size_t fewActivations = 4;
        std::vector<int> steps;
        for (auto step = static_cast<int>(plan_.results.size()) - 1;
             step > 1 && steps.size() < fewActivations; --step) {
            if (findOperation(plan_.operations[step])->group == findOperation("relu")->group)
                steps.push_back(step);
        }
        for (const int at : steps) {
            const QString where = steps.size() > 1 ? fill(QObject::tr(" in step %1"), at + 1) : QString();
            addChange("activation" + where,
                      {fill(QObject::tr("no %1"), plan_.operations[at]) + where,
                       QObject::tr("The activation is missing.")},
                      {at}, [](Step& step, int) {
                          step.operation = "pass";
                          std::erase_if(step.settings, [](const auto& setting) {
                              return setting.first != "from" && setting.first != "as";
                          });
                      });
        }
    }

    void addForLayouts() {
        const auto rotated = [](int count) {
            return [count](const Tensor& result) {
                const Tensor full = result.reshaped(withRank(result.shape(), count));
                std::vector<int> order(full.shape().size());
                std::iota(order.begin(), order.end(), 0);
                std::rotate(order.end() - count, order.end() - count + 1, order.end());
                return full.permuted(order);
            };
        };
        addAfterwards(
            "axes",
            {"layout=hwc",
             QObject::tr("The channels come last, as in OpenCV, Pillow and Keras. PyTorch has them first.")},
            rotated(3));
        addAfterwards(
            "axes",
            {QObject::tr("transposed"), QObject::tr("The result's rows and columns have changed places, as "
                                                    "between C and Fortran or MATLAB order.")},
            rotated(2));
        addAfterwards(
            "axes",
            {QObject::tr("layout=hwc, reshaped"),
             QObject::tr("The values are in channels-last order under a channels-first shape. Use transpose "
                         "or permute, not reshape.")},
            [rotated](const Tensor& result) { return rotated(3)(result).reshaped(result.shape()); });
    }

    void addAllowance(const Cause& cause, double tolerance, double slack) {
        suspects_.push_back({"rounding", cause,
                             [=](Attempt& attempt) {
                                 attempt.tolerance += tolerance;
                                 attempt.slack += slack;
                             },
                             true});
    }

    /// Each is suspected only if the values bear its mark, or it would excuse any small mistake.
    void addForRounding() {
        const auto roundings =
            static_cast<double>(1 + std::ranges::count_if(plan_.nodes, std::not_fn(&Node::isConstant)));
        const auto hasDecimals = [&](int decimals) {
            return holdsFor(theirs_, [unit = std::pow(10, decimals)](double value) {
                return std::abs(value * unit - std::round(value * unit)) <=
                       std::min(2e-7 * std::abs(value * unit), 0.01);
            });
        };
        if (hasDecimals(0)) {
            if (!holdsFor(theirs_, [](double value) { return value >= 0 && value <= 255; })) return;
            return addAfterwards(
                "rounding",
                {"uint8", QObject::tr("The result is rounded and kept within 0..255, as OpenCV does for "
                                      "8-bit pictures. Convert to float first.")},
                [](const Tensor& result) {
                    return mapped(result, [](double value) { return std::clamp(value, 0.0, 255.0); });
                },
                0.5);
        }
        if (holdsFor(theirs_, [](double value) { return shortened(value, 7, false) == value; }))
            addAllowance({QObject::tr("bf16 rounding"),
                          QObject::tr("The values have 8 significant bits: torch.bfloat16.")},
                         roundings * 0x1p-7, 0);
        else if (holdsFor(theirs_, [](double value) {
                     return static_cast<float>(qfloat16(static_cast<float>(value))) == value;
                 }))
            addAllowance(
                {QObject::tr("f16 rounding"),
                 QObject::tr("The values have 11 significant bits: half(), float16 or autocast in PyTorch.")},
                roundings * 0x1p-10, 0);
        for (int decimals = 1; decimals <= 6; ++decimals) {
            if (!hasDecimals(decimals)) continue;
            addAllowance({fill(QObject::tr("%1 decimals"), decimals),
                          QObject::tr("The file has too few digits. Save it with numpy.save.")},
                         0, 0.5 * std::pow(10, -decimals));
            break;
        }
        if (stepsOf("conv").empty() && stepsOf("matmul").empty()) return;
        for (const bool rounds : {true, false}) {
            suspects_.push_back(
                {"rounding",
                 {QObject::tr("TF32 rounding"), QObject::tr("The factors are cut to TF32's 11 bits, as "
                                                            "PyTorch's convolutions on a GPU do by default. "
                                                            "Set torch.backends.cudnn.allow_tf32 = False.")},
                 [rounds](Attempt& attempt) { attempt.roundsToTf32 = rounds; }});
        }
        if (plan_.type == DType::F64 && theirs_.type() == DType::F64 &&
            holdsFor(theirs_, [](double value) { return static_cast<float>(value) == value; }))
            addAllowance(
                {QObject::tr("f32 rounding"),
                 QObject::tr("The values were computed in f32, PyTorch's default, and only stored as f64.")},
                roundings * 0x1p-17, 0);
    }

    const Experiment& experiment_;
    Plan plan_;
    const Tensor& theirs_;
    std::vector<Suspect> suspects_;
};

} // namespace

std::vector<Suspect> suspectsFor(const Experiment& experiment, const Tensor& theirs) {
    return Lister(experiment, theirs).list();
}

} // namespace convscope
