// Sentences that the text reports and the visualizer both use.
#pragma once

#include <algorithm>

#include "sim/analysis/wording.h"
#include "sim/report/report.h"

namespace cdnasim {

inline constexpr std::string_view kAssumedLaneGroups = "These lane groups are assumed, not measured.";

/// Which lanes are misaligned, and what that costs.
std::string misalignment_text(const LdsExplanation& explanation);

/// "matrix units" of "Limited by the matrix units, used to 93%."
std::string_view limiter_in_brief(std::string_view sentence);

/// "12 launches of 3 kernels, 96.10 us in all", or the checker's verdict.
std::string headline_of(const Profile& profile);

/// How the caches of the prediction began. The validation must have rows.
std::string predicted_caches_text(const Validation& validation);

/// "2 errors, 1 warning", or "no race or hazard found".
template <class AnyFinding>
std::string verdict_text(const std::vector<AnyFinding>& findings) {
  const auto errors = std::ranges::count(findings, Severity::Error, &AnyFinding::severity);
  const auto warnings = std::ranges::count(findings, Severity::Warning, &AnyFinding::severity);
  if (errors + warnings == 0) return "no race or hazard found";
  return (errors > 0 ? counted(errors, "error") : "no error found") +
         (warnings > 0 ? ", " + counted(warnings, "warning") : "");
}

}  // namespace cdnasim
