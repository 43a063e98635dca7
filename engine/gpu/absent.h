#pragma once

#include "engine/core/error.h"

namespace convscope {

[[noreturn]] inline void failWithoutCuda() {
    fail(
        QObject::tr("This copy of ConvScope was built without CUDA. Install the CUDA toolkit (12 or 13) and "
                    "build it again."));
}

} // namespace convscope
