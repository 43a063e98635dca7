#include "ui/model/file_watcher.h"

#include <QFileInfo>

namespace convscope {
namespace {

/// Polling also works on network drives, and when an editor replaces a file rather than writing into it.
constexpr int pollMilliseconds = 300;

/// The file of FILE or FILE#NAME. Empty for what is built in or was pasted.
QString fileOf(const Asset& asset) {
    QString path = asset.reference;
    while (!QFileInfo::exists(path) && path.contains(u'#')) path = path.section(u'#', 0, -2);
    return path.startsWith(u':') ? QString() : path;
}

} // namespace

FileWatcher::Stamp FileWatcher::Stamp::of(const QString& path) {
    const QFileInfo file(path);
    return file.exists() ? Stamp{file.lastModified(), file.size()} : Stamp();
}

FileWatcher::FileWatcher(Workbench& bench) : bench_(bench) {
    connect(&bench.document, &Document::changed, this, &FileWatcher::follow);
    connect(&timer_, &QTimer::timeout, this, &FileWatcher::check);
    follow();
}

void FileWatcher::follow() {
    std::map<QString, Watched> files;
    for (const Step& step : bench_.document.experiment().steps) {
        for (const AssetPtr& asset : step.assets()) {
            const QString& reference = asset->reference;
            if (files_.contains(reference)) {
                files[reference] = files_[reference];
            } else if (const QString path = fileOf(*asset); !path.isEmpty()) {
                files[reference] = {path, Stamp::of(path), Stamp::of(path)};
            }
        }
    }
    files_ = std::move(files);
    if (files_.empty()) timer_.stop();
    if (!files_.empty() && !timer_.isActive()) timer_.start(pollMilliseconds);
}

void FileWatcher::check() {
    for (auto& [reference, file] : files_) {
        // A file that is still changing is being written, and can wait for the next look.
        const Stamp now = Stamp::of(file.path);
        if (std::exchange(file.seen, now) == now && now.size > 0 && std::exchange(file.read, now) != now)
            reload(reference);
    }
}

void FileWatcher::reload(const QString& reference) {
    bench_.files.request(
        this, reference, Worker::Urgency::Now, [reference](Progress&) { return readAsset(reference); },
        [this, reference](const AssetPtr& fresh) {
            bench_.document.apply(withFileReloaded(bench_.document.experiment(), reference, fresh));
        },
        [this](const QString& failure) {
            emit failed(fill(tr("%1 The content that was read before stays in use."), failure));
        });
}

} // namespace convscope
