#include "ui/window/importer.h"

#include <QUrl>

#include "engine/experiment/experiment_file.h"
#include "engine/inspect/prediction.h"
#include "engine/io/read_options.h"
#include "engine/model/import.h"
#include "ui/lab/lab_area.h"
#include "ui/model/model_drop.h"
#include "ui/window/archive_dialog.h"
#include "ui/window/file_dialogs.h"

namespace convscope {
namespace {

QStringList localFiles(const QMimeData& data) {
    QStringList paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) paths << url.toLocalFile();
    }
    return paths;
}

/// A spreadsheet offers a picture of its cells along with their text, and a browser an address along with its
/// picture.
bool prefersText(const QMimeData& data) {
    if (!data.hasImage()) return true;
    return data.hasText() && data.text().size() < 1'000'000 &&
           !failureOf([&] { assetFromText(data.text(), {}); });
}

} // namespace

Importer::Importer(Workbench& bench, NoticeBar& notices, QWidget* window)
    : bench_(bench), notices_(notices), window_(window) {
    connect(&bench.document, &Document::refused, this,
            [this](const QString& reason, const std::vector<Edit>& cures) {
                notices_.post(NoticeBar::Kind::Trouble, reason, offer(cures));
            });
    connect(&bench.document, &Document::changed, this, [this] {
        if (offeredOn_ && offeredOn_ != bench_.document.plan()) notices_.hide();
        if (notices_.isHidden()) offeredOn_ = nullptr;
    });
}

bool Importer::accepts(const QMimeData& data) {
    return data.hasUrls() || data.hasImage() || data.hasText();
}

bool Importer::holdsModel(const QMimeData& data) {
    return std::ranges::any_of(localFiles(data), isModelFile);
}

void Importer::take(const QMimeData& data, const Receiver& receiver) {
    if (const QStringList paths = localFiles(data); !paths.isEmpty()) return open(paths, receiver);
    if (!prefersText(data)) {
        return read([image = qvariant_cast<QImage>(
                         data.imageData())] { return Batch{{assetFromImage(image, tr("pasted image"))}}; },
                    receiver);
    }
    if (data.hasUrls())
        return notices_.postProblem(
            tr("That is a link, and ConvScope downloads nothing. Copy the image itself, or save it first."));
    read([text = data.text()] { return Batch{{assetFromText(text, tr("pasted matrix"))}}; }, receiver);
}

void Importer::open(const QStringList& paths, const Receiver& receiver) {
    read(
        [paths, forField = static_cast<bool>(receiver), current = bench_.document.experiment(),
         classifies = classCount(*bench_.document.plan()) > 0] {
            Batch batch;
            // A field takes one of a model's tensors, as it would from any archive.
            const auto model = forField ? paths.end() : std::ranges::find_if(paths, isModelFile);
            const bool hasModel = model != paths.end();
            for (const QString& path : paths) {
                if (isExperimentFile(path)) return Batch{.experiment = path};
                if (LabArea::opens(path)) return Batch{.labFile = path};
                if (hasModel && (path == *model || (path.startsWith(*model) && path.endsWith("data"))))
                    continue;
                if (const auto labels =
                        (hasModel || classifies) && !forField ? labelsIn(path) : std::nullopt) {
                    batch.labels = labels;
                    continue;
                }
                std::vector<ArchiveMember> members =
                    isArchive(path) ? listArchive(path) : std::vector<ArchiveMember>();
                if (members.size() > 1 && !hasModel) {
                    batch.archives.emplace_back(path, std::move(members));
                } else {
                    batch.assets.push_back(readAsset(path));
                }
            }
            if (hasModel) batch.model = placeModel(current, *model, std::exchange(batch.assets, {}));
            return batch;
        },
        receiver);
}

void Importer::chooseFiles(const Receiver& receiver, const QString& folder) {
    chooseSources(
        window_, tr("Open"),
        tr("Images, tensors, models and experiments") +
            " (*.png *.jpg *.jpeg *.bmp *.gif *.webp *.pnm *.pbm *.pgm *.ppm *.tif *.tiff "
            "*.npy *.npz *.safetensors *.csv *.tsv *.txt *.json *.onnx *.pb *.cu *.convscope)",
        [this, receiver](const QStringList& paths) { open(paths, receiver); }, !receiver, folder);
}

void Importer::read(const std::function<Batch()>& work, const Receiver& receiver) {
    // Each has a topic of its own, since a second drop must not replace the first.
    bench_.files.request(
        this, toText(++reads_), Worker::Urgency::Now, [work](Progress&) { return work(); },
        [this, receiver](const Batch& batch) {
            if (!batch.experiment.isEmpty()) return emit experimentChosen(batch.experiment);
            if (!batch.labFile.isEmpty()) return emit labFileChosen(batch.labFile);
            if (batch.model || batch.labels) placeNetwork(batch);
            if (!batch.assets.empty() || !batch.archives.empty()) browse(batch, receiver);
        },
        [this](const QString& failure) { notices_.postProblem(failure); });
}

void Importer::placeNetwork(const Batch& batch) {
    Placement placement =
        batch.model.value_or(Placement{{tr("Name the classes"), bench_.document.experiment()}});
    const std::optional<QString> failure = failureOf([&] {
        if (!batch.labels) return;
        const QStringList labels =
            fittedLabels(*batch.labels, classCount(makePlan(placement.edit.experiment)));
        placement.edit.experiment.labels = labels;
        for (Edit& choice : placement.choices) choice.experiment.labels = labels;
        placement.message += fill(tr(" The %1 classes have their names."), labels.size());
    });
    if (failure) placement.message += u' ' + *failure;
    if (!bench_.document.apply(placement.edit)) return;
    notices_.post(failure || placement.isTrouble ? NoticeBar::Kind::Trouble : NoticeBar::Kind::News,
                  placement.message.trimmed(), offer(placement.choices));
}

void Importer::browse(Batch batch, const Receiver& receiver) {
    if (batch.archives.empty()) {
        if (!receiver || batch.assets.size() > 1)
            return placeAll(bench_.document.experiment(), bench_.document.selected(), batch.assets);
        const AssetPtr& asset = batch.assets[0];
        receiver(asset);
        if (notices_.isHidden() && !asset->note.isEmpty()) notices_.post(NoticeBar::Kind::News, asset->note);
        return;
    }
    auto* dialog =
        new ArchiveDialog(batch.archives.back().first, batch.archives.back().second, bench_.files, window_);
    batch.archives.pop_back();
    connect(dialog, &QDialog::accepted, this, [this, dialog, batch, receiver] {
        read(
            [batch, references = dialog->references()] {
                Batch more = batch;
                for (const QString& reference : references) more.assets.push_back(readAsset(reference));
                return more;
            },
            receiver);
    });
    dialog->open();
}

std::vector<NoticeBar::Choice> Importer::offer(const std::vector<Edit>& edits, const Assets& thenPlace) {
    offeredOn_ = bench_.document.plan();
    std::vector<NoticeBar::Choice> choices;
    choices.reserve(edits.size());
    for (const Edit& edit : edits) {
        choices.push_back({edit.label, [this, edit, thenPlace] {
                               if (!thenPlace.empty())
                                   return placeAll(edit.experiment, edit.selection, thenPlace);
                               bench_.document.apply(edit);
                           }});
    }
    return choices;
}

void Importer::placeAll(const Experiment& experiment, int selected, const Assets& assets) {
    Placement placement;
    if (const auto failure = failureOf([&] { placement = place(experiment, selected, assets); }))
        return notices_.postProblem(*failure);
    for (const AssetPtr& asset : assets) {
        if (!asset->note.isEmpty()) placement.message += u' ' + asset->name + ": " + asset->note;
    }
    // What fits nowhere, but has the shape of the selected step's result, is the user's own answer to it.
    if (assets.size() == 1 && !assets[0]->isPicture() && !placement.isQuestion &&
        !isValid(placement.edit.experiment) && experiment == bench_.document.experiment() &&
        !experiment.steps[selected].isInput() &&
        squeezed(shapeAsRead(*assets[0], {})) == squeezed(bench_.document.plan()->resultOf(selected).shape))
        return emit resultChosen(assets[0]);
    if (placement.isQuestion)
        return notices_.post(NoticeBar::Kind::Question, placement.message,
                             offer(placement.choices, placement.remaining));
    if (bench_.document.apply(placement.edit))
        notices_.post(NoticeBar::Kind::News, placement.message, offer(placement.choices));
}

} // namespace convscope
