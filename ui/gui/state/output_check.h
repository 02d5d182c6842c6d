// Whether an edited kernel still computes what the unedited one does.
#pragma once

#include <string>

#include "sim/run/run.h"

namespace cdnasim::gui {

/// The kind of the finding that says so.
inline constexpr std::string_view kOutputsChanged = "outputs_changed";

struct OutputCheck {
  enum class Verdict : std::uint8_t { Unedited, Pending, Same, Different, Unsafe, Unknown };

  Verdict verdict = Verdict::Unedited;
  std::string text;  ///< What was compared and found, in sentences.

  bool is_settled() const { return verdict != Verdict::Pending && verdict != Verdict::Unknown; }
};

/// Runs both with values, in as many of the first workgroups as take about a second. Inputs that hold one value
/// throughout get random ones, since they would hide most faults. `result` is that of either job.
OutputCheck check_outputs(Job original, const Job& edited, const Result& result, const EngineOptions& engine);

}  // namespace cdnasim::gui
