#include "engine/lab/kernel_wire.h"

#include <QFile>

#include "engine/core/error.h"
#include "engine/io/files.h"

namespace convscope::lab::wire {
namespace {

/// Reads or writes, so that each list of fields is written once.
class Channel {
public:
    Channel(const QString& path, QIODevice::OpenModeFlag mode) : file_(path) {
        if (!file_.open(mode | QIODevice::Unbuffered))
            fail(QObject::tr("Cannot open %1: %2."), path, file_.errorString());
        QString build = QString(CONVSCOPE_VERSION) + toText(sizeof(Problem));
        const QString own = build;
        pass(build);
        if (build != own)
            fail(QObject::tr("convscope-cli is of another version of ConvScope. Install it again."));
    }

    void pass(KernelJob& job) {
        all(job.code, job.work.name, job.work.type, job.work.shape, job.inputs, job.tile, job.gpu,
            job.seconds, job.limit, job.inspects);
        Kind kind = job.work.kind();
        pass(kind);
        if (kind == Kind::Conv) passAs<ConvProblem>(job.work.problem);
        if (kind == Kind::Matmul) passAs<MatmulProblem>(job.work.problem);
        if (kind == Kind::Activation) passAs<UnaryProblem>(job.work.problem);
        pass(job.work.inputShapes);
    }

    void pass(KernelOutcome& outcome) {
        Timing& timing = outcome.timing;
        all(timing.note, timing.verdict.failure, timing.verdict.error, timing.verdict.checked,
            timing.verdict.total, timing.compute, timing.firstRunSeconds, timing.method, outcome.lacksGpu,
            outcome.output, outcome.reference);
    }

private:
    template <class... Fields>
    void all(Fields&... fields) {
        (pass(fields), ...);
    }

    void passBytes(void* data, int64_t bytes) {
        if (file_.isReadable()) return io::readExactly(file_, data, bytes);
        writeAll(file_, {static_cast<const char*>(data), bytes});
    }

    template <class Plain>
    void pass(Plain& value) {
        static_assert(std::is_trivially_copyable_v<Plain>);
        passBytes(&value, sizeof value);
    }

    template <class Alternative>
    void passAs(Problem& problem) {
        pass(file_.isReadable() ? problem.emplace<Alternative>() : std::get<Alternative>(problem));
    }

    template <class Item>
    void pass(std::vector<Item>& items) {
        size_t count = items.size();
        pass(count);
        items.resize(count);
        for (Item& item : items) pass(item);
    }

    void pass(QString& text) {
        qsizetype length = text.size();
        pass(length);
        text.resize(length);
        passBytes(text.data(), 2 * length);
    }

    void pass(Tensor& tensor) {
        bool isNull = tensor.isNull();
        Shape shape = tensor.shape();
        DType type = tensor.type();
        all(isNull, shape, type);
        if (isNull) return;
        if (file_.isReadable()) tensor = Tensor(shape, type);
        passBytes(tensor.data(), tensor.bytes());
    }

    QFile file_;
};

} // namespace

void write(const QString& path, const KernelJob& job) {
    KernelJob copy = job;
    Channel(path, QIODevice::WriteOnly).pass(copy);
}

KernelJob readJob(const QString& path) {
    KernelJob job;
    Channel(path, QIODevice::ReadOnly).pass(job);
    return job;
}

void write(const QString& path, const KernelOutcome& outcome) {
    KernelOutcome copy = outcome;
    Channel(path, QIODevice::WriteOnly).pass(copy);
}

void readOutcome(const QString& path, KernelOutcome& outcome) {
    Channel(path, QIODevice::ReadOnly).pass(outcome);
}

} // namespace convscope::lab::wire
