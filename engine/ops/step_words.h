#pragma once

#include <QStringList>

#include "engine/ops/experiment.h"

namespace convscope {

/// Reads the words of a command line, FILE [KEY=VALUE...] STEP [KEY=VALUE...] ..., and the files that they
/// name. Inputs in a row make a batch, unless `as=` tells them apart.
std::vector<Step> parseSteps(const QStringList& words);

/// The words that `parseSteps` reads back as these steps, provided that every tensor came from a file.
QStringList stepWords(const std::vector<Step>& steps);

} // namespace convscope
