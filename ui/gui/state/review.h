#pragma once

#include "ui/gui/state/variant.h"

namespace cdnasim::gui {

/// Prices the findings of a run, checks it for races and compares the outputs of an edit, and posts each result to it.
void review(const std::shared_ptr<Run>& run, const RunOptions& options, const Worker::Context& context);

}  // namespace cdnasim::gui
