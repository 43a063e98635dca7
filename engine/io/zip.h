#pragma once

#include <QIODevice>
#include <QStringList>
#include <limits>
#include <memory>
#include <vector>

struct zip;

namespace convscope {

/// A ZIP archive, open for reading on one thread. Its errors do not name the file.
class ZipReader {
public:
    explicit ZipReader(const QString& path);
    /// `device` is open and seekable, and outlives the reader.
    explicit ZipReader(QIODevice& device);

    QStringList names() const;
    bool contains(const QString& name) const;
    /// Throws if the member is missing, damaged or larger than `mostBytes` when unpacked.
    QByteArray read(const QString& name, int64_t mostBytes) const;
    /// The same as a stream, which must not outlive the reader.
    std::unique_ptr<QIODevice> open(const QString& name,
                                    int64_t mostBytes = std::numeric_limits<int64_t>::max()) const;

private:
    std::unique_ptr<QIODevice> ownFile_;
    int64_t fileBytes_;
    std::shared_ptr<zip> archive_;
};

struct ZipEntry {
    QString name;
    QByteArray bytes;
    /// Not worth its time for floats and picture files.
    bool compress = true;
};

/// `device` is open, seekable and empty. The same entries always give the same bytes.
void writeZip(QIODevice& device, const std::vector<ZipEntry>& entries);
/// Replaces the file whole or not at all.
void writeZip(const QString& path, const std::vector<ZipEntry>& entries);

} // namespace convscope
