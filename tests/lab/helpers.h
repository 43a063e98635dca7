#pragma once

#include "engine/lab/kernel_source.h"
#include "engine/lab/study_run.h"
#include "tests/support/pipelines.h"

#define REQUIRE_BACKEND(name)                                                               \
    if (const QString reason = convscope::backendStatus(name, 0).reason; !reason.isEmpty()) \
    QSKIP(qPrintable(reason))

#define REQUIRE_NVRTC()                                                                                  \
    if (const auto missing = convscope::failureOf([] { convscope::lab::compileCuda({}, {}, nullptr); })) \
    QSKIP(qPrintable(*missing))

namespace convscope::test {

/// What the lab would time of these steps.
inline lab::Workload workOf(const QString& steps, DType type = DType::F32) {
    const auto plan = std::make_shared<const Plan>(makePlan(experimentOf(steps, {}, type)));
    const int step = lab::timeableStep(*plan, static_cast<int>(plan->results.size()) - 1).value();
    return lab::Workload::of(plan, step, std::make_shared<Cache>()).value();
}

inline lab::Study studyOf(const lab::Workload& work, lab::StudyOptions options) {
    options.seconds = options.seconds.value_or(0.002);
    lab::StudyRun run(work, options);
    Progress progress;
    while (!run.isDone()) run = run.next(progress);
    return run.study();
}

/// Throws unless `from` is there.
inline QString edited(QString code, const QString& from, const QString& to) {
    if (!code.contains(from)) fail("The code has no “%1”.", from);
    return code.replace(from, to);
}

/// The activation's starter, made to wait so many seconds by the GPU's clock. It always ends.
inline QString slowKernel(double seconds) {
    return edited(lab::starterCode(lab::Kind::Activation), "const real x",
                  QString("unsigned long long began, now;\n"
                          "asm volatile(\"mov.u64 %0, %globaltimer;\" : \"=l\"(began));\n"
                          "do { asm volatile(\"mov.u64 %0, %globaltimer;\" : \"=l\"(now)); }\n") +
                      "while (i == 0 && now - began < " + toText(qRound64(seconds * 1e9)) +
                      "ULL);\nconst real x");
}

} // namespace convscope::test
