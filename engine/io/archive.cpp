#include "engine/io/archive.h"

#include <QFileInfo>
#include <QRegularExpression>

#include "engine/core/error.h"
#include "engine/io/files.h"
#include "engine/io/loaders.h"

namespace convscope {

bool isArchive(const QString& path) {
    // Looking into a pipe would use it up.
    return QFileInfo(path).isFile() && !failureOf([&] { listArchive(path); });
}

std::vector<ArchiveMember> listArchive(const QString& path) {
    std::vector<ArchiveMember> members;
    io::namingFailures(path, [&] {
        const auto file = io::openFile(path);
        const io::Loader loader = io::loaderFor(*file);
        if (loader.readMember == nullptr) fail(QObject::tr("It is %1, not an archive."), loader.format);
        members = loader.list(*file);
    });
    return members;
}

std::optional<QString> biasOf(const std::vector<ArchiveMember>& members, const QString& weightName) {
    // The last word that means "weight": conv1.weight, conv/kernel:0, W1, layer_w.
    static const QRegularExpression weightWord("^(.*)(?<![a-z])(weights?|kernels?|filters?|w)(?![a-z])(.*)$",
                                               QRegularExpression::CaseInsensitiveOption);
    const auto parts = weightWord.match(weightName);
    const auto weight = std::find_if(members.begin(), members.end(),
                                     [&](const ArchiveMember& member) { return member.name == weightName; });
    if (!parts.hasMatch() || weight == members.end()) return std::nullopt;

    // Layouts differ in which axis counts the outputs, so any axis may match.
    const auto fits = [&](const Shape& bias) {
        const int64_t outputs = squeezed(bias).size() > 1 ? squeezed(bias).front() : elementCount(bias);
        return std::count(weight->shape.begin(), weight->shape.end(), outputs) > 0;
    };
    for (const char* word : {"bias", "biases", "b"}) {
        const QString name = parts.captured(1) + word + parts.captured(3);
        for (const ArchiveMember& member : members) {
            if (member.name.compare(name, Qt::CaseInsensitive) == 0 && fits(member.shape)) return member.name;
        }
    }
    return std::nullopt;
}

} // namespace convscope
