#include "engine/model/import.h"

#include <QFileInfo>
#include <set>

#include "engine/io/files.h"
#include "engine/io/text/labels.h"
#include "engine/model/feeding.h"

namespace convscope {
namespace {

using namespace model;

const Converters& converters() {
    static const Converters all = [] {
        Converters merged;
        for (Converters some :
             {arithmeticConverters(), layerConverters(), shapeConverters(), constantConverters()})
            merged.merge(some);
        return merged;
    }();
    return all;
}

/// ONNX asks for nodes in the order of their use, but some tools write them in another.
std::vector<const io::OnnxNode*> inOrderOfUse(const std::vector<io::OnnxNode>& nodes) {
    std::map<QString, const io::OnnxNode*> makers;
    for (const io::OnnxNode& node : nodes) {
        for (const QString& name : node.outputs) makers.emplace(name, &node);
    }
    makers.erase(QString());
    std::vector<const io::OnnxNode*> ordered;
    std::set<const io::OnnxNode*> met;
    for (const io::OnnxNode& start : nodes) {
        std::vector<std::pair<const io::OnnxNode*, qsizetype>> path;
        if (met.insert(&start).second) path.emplace_back(&start, 0);
        while (!path.empty()) {
            auto& [node, nextInput] = path.back();
            if (nextInput == node->inputs.size()) {
                ordered.push_back(node);
                path.pop_back();
            } else if (const auto maker = makers.find(node->inputs[nextInput++]);
                       maker != makers.end() && met.insert(maker->second).second) {
                path.emplace_back(maker->second, 0);
            }
        }
    }
    return ordered;
}

class GraphWalk {
public:
    explicit GraphWalk(const io::OnnxModel& model) : model_(model) {}

    ImportedModel run(const std::vector<Step>& feeds) {
        for (size_t index = 0; index < model_.inputs.size(); ++index) {
            const io::OnnxInput& input = model_.inputs[index];
            data_[input.name] =
                addFeed(builder_, input, index < feeds.size() ? std::optional(feeds[index]) : std::nullopt,
                        result_.notes);
        }
        // The first input is the one that users replace, so nothing may be worked out from its values.
        Datum& first = data_[model_.inputs[0].name];
        first.values = nullptr;
        if (const Shape declared = model_.inputs[0].shape.value_or(Shape());
            !declared.empty() && declared[0] == 1 && first.rank() > 0)
            builder_.itemsForOne = first.shape[0];
        for (const io::OnnxNode* node : inOrderOfUse(model_.nodes)) visit(*node);
        noteFrozenInputs();

        const QString& output = model_.outputs[0];
        builder_.beginNode(output);
        std::optional<Datum> last;
        if (!blocked_.contains(output)) {
            last = find(output, QObject::tr("The model's output is “%1”, which no node makes."));
        } else if (result_.obstacle.isEmpty()) {
            result_.obstacle = blocked_.at(output);
        }
        result_.lacksResult = !last;
        result_.experiment.steps = builder_.finish(last);
        if (dependsOnSize_) fixPictureSizes();
        return result_;
    }

private:
    Datum find(const QString& name, const QString& otherwise) {
        if (!data_.contains(name)) {
            if (!model_.initializers.contains(name)) fail(otherwise, name);
            data_[name] = Datum::of(model_.initializers.at(name), name);
        }
        return data_.at(name);
    }

    std::vector<Datum> convert(const io::OnnxNode& node) {
        builder_.beginNode(node.outputs.value(0));
        Call call{builder_, node, model_.opset};
        for (const QString& name : node.inputs) {
            call.inputs.push_back(
                name.isEmpty() ? std::nullopt
                               : std::optional(find(
                                     name, QObject::tr("It reads “%1”, which nothing before it makes."))));
        }
        if (!converters().contains(node.operation))
            throw Unsupported(QObject::tr("ConvScope lacks that operation."));
        if (node.outputs.value(0).isEmpty()) fail(QObject::tr("It has no output."));
        std::vector<Datum> outputs = converters().at(node.operation)(call);

        checkItemsStayApart(call, outputs);

        // A constant that comes of an input's size holds for that size alone.
        const auto any = [&](bool (*test)(const Datum&)) {
            return std::ranges::any_of(call.inputs,
                                       [test](const auto& input) { return input && test(*input); });
        };
        const bool readsSize = any([](const Datum& input) { return input.followsSize; });
        for (Datum& output : outputs) {
            output.followsSize = output.isConstant() &&
                                 (readsSize || any([](const Datum& input) { return !input.isConstant(); }));
            dependsOnSize_ |= readsSize && !output.isConstant();
        }
        return outputs;
    }

    /// A model that was written for one item may use its first axis for anything.
    void checkItemsStayApart(const Call& call, const std::vector<Datum>& outputs) const {
        const int64_t items = builder_.itemsForOne;
        const bool turnsThem =
            call.node.operation == "Transpose" && !(listText(call.integers("perm")) + u',').startsWith("0,");
        for (const Datum& output : outputs) {
            if (items > 1 && !output.isConstant() &&
                (turnsThem || output.rank() == 0 || output.shape[0] != items))
                fail(QObject::tr("It was written for one item, and would mix these %1. Give one at a time."),
                     items);
        }
    }

    void visit(const io::OnnxNode& node) {
        std::vector<Datum> outputs;
        QString obstacle = fill(QObject::tr("Of %1, only the first output is computed."), node.title());
        const auto missing =
            std::ranges::find_if(node.inputs, [&](const QString& name) { return blocked_.contains(name); });
        try {
            if (missing == node.inputs.end()) outputs = convert(node);
            for (size_t index = 0; index < outputs.size(); ++index) {
                const QString& name = node.outputs[static_cast<qsizetype>(index)];
                if (data_.contains(name)) fail(QObject::tr("It makes “%1”, which exists already."), name);
                if (!name.isEmpty()) data_[name] = builder_.named(outputs[index], name);
            }
        } catch (const Unsupported& error) {
            builder_.dropNode();
            obstacle = fill(QObject::tr("The model stops at %1. %2"), node.title(), error.message());
        } catch (const Error& error) {
            fail(QObject::tr("In %1: %2"), node.title(), error.message());
        }
        if (missing != node.inputs.end()) obstacle = blocked_.at(*missing);
        if (outputs.empty() && result_.obstacle.isEmpty()) result_.obstacle = obstacle;
        for (const QString& name : node.outputs.sliced(std::ssize(outputs))) {
            if (!name.isEmpty()) blocked_[name] = obstacle;
        }
    }

    void noteFrozenInputs() {
        for (const io::OnnxInput& input : model_.inputs) {
            if (const auto& isFrozen = data_.at(input.name).isFrozen; isFrozen && *isFrozen) {
                result_.notes << fill(
                    QObject::tr(
                        "The steps have the values of “%1” built in. To change them, open the model again."),
                    input.name);
            }
        }
    }

    /// So that a picture that is dropped in later is fitted to the shapes that were worked out.
    void fixPictureSizes() {
        std::vector<Step>& steps = result_.experiment.steps;
        for (Step& step : steps) {
            if (!step.readsPictures() || step.settings.contains("resize") || step.settings.contains("preset"))
                continue;
            const Shape shape = makePlan({{step}}).resultOf(0).shape;
            step.settings["resize"] = listText(Shape{shape[2], shape[3]});
            step.settings.emplace("crop", "1");
        }
    }

    const io::OnnxModel& model_;
    Builder builder_;
    std::map<QString, Datum> data_;
    /// The tensors that cannot be had, each with the reason.
    std::map<QString, QString> blocked_;
    bool dependsOnSize_ = false;
    ImportedModel result_;
};

QStringList labelsIn(const io::OnnxModel& model) {
    QStringList labels;
    for (const char* key : {"names", "labels"}) {
        // They are a courtesy, so a model whose labels make no sense still opens.
        if (model.metadata.contains(key))
            failureOf([&] { labels = io::parseLabels(model.metadata.at(key)); });
    }
    return labels;
}

} // namespace

bool isModelFile(const QString& path) {
    QFile file(path);
    if (path.endsWith(".onnx", Qt::CaseInsensitive)) return true;
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && io::isOnnxModel(file.peek(32));
}

ImportedModel importModel(const QString& path, const std::vector<Step>& feeds, const Step& standIn) {
    ImportedModel result;
    const auto failure = failureOf([&] {
        const auto file = io::openFile(path);
        if (file->peek(24) == "version https://git-lfs.")
            fail(QObject::tr(
                "It is only Git LFS's pointer to a model. Run “git lfs pull” to get the model itself."));
        const io::OnnxModel model = io::readOnnxModel(*file);
        constexpr int64_t oldestOpset = 6;
        if (model.opset > 0 && model.opset < oldestOpset)
            fail(QObject::tr("Its opset is %1, and the oldest that can be read is %2."), model.opset,
                 oldestOpset);
        if (model.inputs.empty()) fail(QObject::tr("It has no input."));
        if (feeds.size() > model.inputs.size()) {
            fail(QObject::tr("It has %1 input(s), so %2 is one file too many. A folder gives a batch."),
                 model.inputs.size(), feeds[model.inputs.size()].sources[0].text);
        }
        const bool usesStandIn = feeds.empty() && standIn.readsPictures() && takesPictures(model.inputs[0]);
        result = GraphWalk(model).run(usesStandIn ? std::vector{standIn} : feeds);
        result.experiment.labels = labelsIn(model);
    });
    if (failure) fail(QObject::tr("Cannot open %1. %2"), QFileInfo(path).fileName(), *failure);
    return result;
}

} // namespace convscope
