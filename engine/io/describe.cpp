#include "engine/io/describe.h"

#include <QFileInfo>

#include "engine/io/files.h"
#include "engine/io/loaders.h"
#include "engine/io/reference.h"

namespace convscope {
namespace {

FileDescription describeAsset(const QString& format, const Asset& asset) {
    FileDescription description{.format = format, .note = asset.note};
    if (const auto* tensor = std::get_if<Tensor>(&asset.content)) {
        description.tensors.push_back({{}, tensor->shape(), nameOf(tensor->type())});
        return description;
    }
    const std::vector<Frame>& frames = std::get<Picture>(asset.content).frames;
    for (const Frame& frame : frames) {
        description.tensors.push_back({frames.size() > 1 ? frame.name : QString(),
                                       {1, frame.colors(), frame.height, frame.width},
                                       nameOf(frame.type)});
    }
    return description;
}

} // namespace

FileDescription describeFile(const QString& reference) {
    if (QFileInfo(reference).isDir()) return describeAsset("folder", *readAsset(reference));
    FileDescription description;
    io::namingFailures(reference, [&] {
        const auto [path, member] = io::splitReference(reference);
        const auto file = io::openFile(path);
        const io::Loader& loader = io::loaderFor(*file, member);
        if (loader.list == nullptr) {
            description = describeAsset(loader.format, loader.read(*file));
            return;
        }
        description = {.format = loader.format, .tensors = loader.list(*file)};
        if (member.isEmpty()) return;
        description.tensors = {description.tensors[io::chooseMember(description.tensors, member)]};
    });
    return description;
}

} // namespace convscope
