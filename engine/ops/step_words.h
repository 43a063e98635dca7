#pragma once

#include <QStringList>

#include "engine/ops/experiment.h"

namespace convscope {

/// Reads the words of a command line, FILE [KEY=VALUE...] STEP [KEY=VALUE...] ..., and the files that they
/// name. Inputs in a row make a batch, unless `as=` tells them apart.
std::vector<Step> parseSteps(const QStringList& words);

/// Goes on from a saved experiment: the files that the words start with replace its inputs, in order, and any
/// steps after them follow its own.
std::vector<Step> continueSteps(std::vector<Step> saved, const QStringList& words);

/// The steps as a command line would give them, with files by name alone.
QStringList stepWords(const std::vector<Step>& steps);

/// For the words after a model: an input step for each leading file, and the steps that follow those.
std::pair<std::vector<Step>, std::vector<Step>> splitFeeds(const QStringList& words);

} // namespace convscope
