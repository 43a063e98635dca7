#pragma once

#include <QStringList>

// Where cuDNN, cuBLAS and NVRTC are looked for, and how a user adds them.

namespace convscope {

/// The folders in or under `root` that may hold libraries. It can be a toolkit, an environment of pip's or
/// conda's, or the target of "pip install --target".
QStringList libraryFoldersIn(const QString& root);
/// Those of all the places that NVIDIA's installers, pip and conda use.
QStringList usualLibraryFolders();

/// Pip's name for the "cudnn", "cublas" or "cuda-nvrtc" that suits this build.
QString pipPackage(const QString& library);
/// A sentence for an error message.
QString howToAdd(const QString& library);

} // namespace convscope
