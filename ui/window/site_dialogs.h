#pragma once

#include "ui/model/workbench.h"

// The Help menu's windows for whoever looks after the PC.

namespace convscope {

/// Shows which of NVIDIA's libraries were found, says how to add the others, and lets the user name a folder.
void showGpuLibraries(Workbench& bench, QWidget* window);

void showLog(QWidget* window);

} // namespace convscope
