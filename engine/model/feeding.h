#pragma once

#include "engine/model/builder.h"

namespace convscope::model {

/// Whether a picture can be made to fit it.
bool takesPictures(const io::OnnxInput& input);

/// Adds the steps that give `input` its values: `feed`, fitted to it, or else random ones. Tells `notes` what
/// it decided.
Datum addFeed(Builder& builder, const io::OnnxInput& input, std::optional<Step> feed, QStringList& notes);

} // namespace convscope::model
