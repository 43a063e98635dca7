#pragma once

#include <QObject>
#include <QString>
#include <optional>
#include <stdexcept>

#include "engine/core/text.h"

namespace convscope {

/// The one exception type. Its message is for the user: it names the cause and, where it can, the cure.
class Error : public std::runtime_error {
public:
    explicit Error(const QString& message) : std::runtime_error(message.toStdString()) {}
    QString message() const { return QString::fromUtf8(what()); }
};

/// A GPU or one of its libraries is there but cannot be used, which unlike their absence is worth a notice.
class GpuFault : public Error {
public:
    using Error::Error;
};

template <class Kind = Error, class... Values>
[[noreturn]] void fail(const QString& pattern, const Values&... values) {
    throw Kind(fill(pattern, values...));
}

/// Runs `work` and returns the message of whatever it throws. For the edges of threads and programs.
template <class Work>
std::optional<QString> failureOf(Work&& work) {
    try {
        work();
        return std::nullopt;
    } catch (const std::bad_alloc&) {
        return QObject::tr("The computer ran out of memory.");
    } catch (const std::exception& error) {
        return QString::fromUtf8(error.what());
    }
}

} // namespace convscope
