#include "engine/io/zip.h"

#include <zip.h>

#include <QDateTime>
#include <cstring>

#include "engine/core/error.h"
#include "engine/io/file_limits.h"
#include "engine/io/files.h"

namespace convscope {
namespace {

/// Lets libzip use a QIODevice, which opens any path on any system and can replace a file atomically.
class ZipDeviceSource {
public:
    /// Null, with `error` set, if that fails.
    static zip_t* open(QIODevice& device, int flags, zip_error_t& error) {
        auto state = std::make_unique<ZipDeviceSource>(device);
        zip_source_t* source = zip_source_function_create(dispatch, state.get(), &error);
        if (source == nullptr) return nullptr;
        std::ignore = state.release(); // until ZIP_SOURCE_FREE
        zip_t* archive = zip_open_from_source(source, flags, &error);
        if (archive == nullptr) zip_source_free(source);
        return archive;
    }

    explicit ZipDeviceSource(QIODevice& device) : device_(device) { zip_error_init(&error_); }

private:
    static zip_int64_t dispatch(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
        auto* self = static_cast<ZipDeviceSource*>(state);
        if (command != ZIP_SOURCE_FREE) return self->obey(data, length, command);
        delete self;
        return 0;
    }

    zip_int64_t obey(void* data, zip_uint64_t length, zip_source_cmd_t command) {
        const auto bytes = static_cast<qint64>(length);
        switch (command) {
            case ZIP_SOURCE_SUPPORTS:
                return device_.isWritable() ? ZIP_SOURCE_SUPPORTS_WRITABLE : ZIP_SOURCE_SUPPORTS_SEEKABLE;
            case ZIP_SOURCE_OPEN: return device_.seek(0) ? 0 : failed(ZIP_ER_SEEK);
            case ZIP_SOURCE_READ: {
                const qint64 got = device_.read(static_cast<char*>(data), bytes);
                return got >= 0 ? got : failed(ZIP_ER_READ);
            }
            case ZIP_SOURCE_WRITE:
                return failureOf([&] {
                    writeAll(device_, {static_cast<const char*>(data), bytes});
                })
                           ? failed(ZIP_ER_WRITE)
                           : bytes;
            case ZIP_SOURCE_SEEK:
            case ZIP_SOURCE_SEEK_WRITE: {
                const zip_int64_t offset =
                    zip_source_seek_compute_offset(device_.pos(), device_.size(), data, length, &error_);
                return offset >= 0 && device_.seek(offset) ? 0 : failed(ZIP_ER_SEEK);
            }
            case ZIP_SOURCE_TELL:
            case ZIP_SOURCE_TELL_WRITE: return device_.pos();
            case ZIP_SOURCE_STAT: {
                auto* stat = static_cast<zip_stat_t*>(data);
                stat->size = device_.size();
                stat->valid |= ZIP_STAT_SIZE;
                return sizeof(zip_stat_t);
            }
            case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, length);
            default: return 0; // opening, committing and closing are up to the device's owner
        }
    }

    zip_int64_t failed(int code) {
        zip_error_set(&error_, code, 0);
        return -1;
    }

    QIODevice& device_;
    zip_error_t error_{};
};

class ZipMemberStream final : public QIODevice {
public:
    ZipMemberStream(zip_file_t* file, qint64 size) : file_(file, zip_fclose), left_(size) {
        QIODevice::open(ReadOnly | Unbuffered);
    }
    bool isSequential() const override { return true; }
    qint64 bytesAvailable() const override { return left_; }

protected:
    qint64 readData(char* target, qint64 most) override {
        const zip_int64_t got = zip_fread(file_.get(), target, std::min(most, left_));
        left_ -= std::max<zip_int64_t>(got, 0);
        // libzip compares the checksum only when it is asked to read past the end.
        if (char extra = 0; got >= 0 && (left_ > 0 || zip_fread(file_.get(), &extra, 1) == 0)) return got;
        setErrorString(QObject::tr("Its packed data is damaged"));
        return -1;
    }
    qint64 writeData(const char* /*source*/, qint64 /*bytes*/) override { return -1; }

private:
    std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
    qint64 left_;
};

using ZipHandle = std::unique_ptr<zip_t, void (*)(zip_t*)>;

ZipHandle openZip(QIODevice& device, int flags) {
    zip_error_t error;
    zip_error_init(&error);
    ZipHandle archive(ZipDeviceSource::open(device, flags, error), zip_discard);
    const QString reason = archive ? "" : zip_error_strerror(&error);
    zip_error_fini(&error);
    if (!archive) fail(QObject::tr("The ZIP archive is damaged, or still being written (%1)."), reason);

    if (const int64_t count = zip_get_num_entries(archive.get(), 0); count > io::limit::archiveMembers) {
        fail(QObject::tr("It has %1 members, which is over the limit of %2."), count,
             io::limit::archiveMembers);
    }
    return archive;
}

} // namespace

ZipReader::ZipReader(const QString& path)
    : ownFile_(io::openFile(path)), fileBytes_(ownFile_->size()), archive_(openZip(*ownFile_, ZIP_RDONLY)) {}

ZipReader::ZipReader(QIODevice& device) : fileBytes_(device.size()), archive_(openZip(device, ZIP_RDONLY)) {}

QStringList ZipReader::names() const {
    QStringList names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive_.get(), 0); ++index) {
        names << QString::fromUtf8(zip_get_name(archive_.get(), index, 0));
    }
    return names;
}

bool ZipReader::contains(const QString& name) const {
    return zip_name_locate(archive_.get(), name.toUtf8().constData(), 0) >= 0;
}

std::unique_ptr<QIODevice> ZipReader::open(const QString& name, int64_t mostBytes) const {
    zip_stat_t stat;
    if (zip_stat(archive_.get(), name.toUtf8().constData(), 0, &stat) != 0) {
        fail(QObject::tr("It has no member \"%1\"."), name);
    }
    const auto size = static_cast<int64_t>(std::min<zip_uint64_t>(stat.size, zip_uint64_t{1} << 60));
    io::checkByteLimit(fill(QObject::tr("Its member \"%1\""), name), size, mostBytes);
    constexpr int64_t bestDeflateRatio = 1032;
    if (stat.comp_method == ZIP_CM_STORE) io::checkPromise(size, fileBytes_);
    if (stat.comp_method == ZIP_CM_DEFLATE) io::checkPromise(size, fileBytes_ * bestDeflateRatio);

    zip_file_t* file = zip_fopen_index(archive_.get(), stat.index, 0);
    if (file == nullptr) {
        fail(QObject::tr("Its member \"%1\" cannot be unpacked (%2)."), name, zip_strerror(archive_.get()));
    }
    return std::make_unique<ZipMemberStream>(file, size);
}

QByteArray ZipReader::read(const QString& name, int64_t mostBytes) const {
    const auto member = open(name, mostBytes);
    return io::readExactly(*member, member->bytesAvailable());
}

void writeZip(QIODevice& device, const std::vector<ZipEntry>& entries) {
    ZipHandle archive = openZip(device, ZIP_CREATE | ZIP_TRUNCATE);
    const auto check = [&](bool succeeded) {
        if (succeeded) return;
        const bool deviceFailed = zip_error_code_zip(zip_get_error(archive.get())) == ZIP_ER_WRITE;
        fail("%1.", deviceFailed ? device.errorString() : zip_strerror(archive.get()));
    };
    // ZIP stores local time, so this is the same date in every zone.
    const auto fixedTime = static_cast<time_t>(QDate(2000, 1, 1).startOfDay().toSecsSinceEpoch());
    constexpr int usualLevel = 6; // libzip's own default is the slowest
    for (const ZipEntry& entry : entries) {
        zip_source_t* source =
            zip_source_buffer(archive.get(), entry.bytes.constData(), entry.bytes.size(), 0);
        check(source != nullptr);
        const zip_int64_t index =
            zip_file_add(archive.get(), entry.name.toUtf8().constData(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) zip_source_free(source);
        check(index >= 0);
        check(zip_set_file_compression(archive.get(), index, entry.compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                       usualLevel) == 0);
        check(zip_file_set_mtime(archive.get(), index, fixedTime, 0) == 0);
    }
    check(zip_close(archive.get()) == 0);
    std::ignore = archive.release(); // zip_close has freed it
}

void writeZip(const QString& path, const std::vector<ZipEntry>& entries) {
    writeAtomically(path, [&](QIODevice& file) { writeZip(file, entries); });
}

} // namespace convscope
