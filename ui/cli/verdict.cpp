#include "ui/cli/verdict.h"

#include <fmt/core.h>

#include "sim/analysis/wording.h"

namespace cdnasim::ui {

std::string verdict_text(std::size_t errors, std::size_t warnings) {
  if (errors + warnings == 0) return "no race or hazard found";
  return (errors > 0 ? counted(errors, "error") : "no error found") +
         (warnings > 0 ? ", " + counted(warnings, "warning") : "");
}

std::string finding_text(const std::string& where, Severity severity, const std::string& message,
                         const std::string& fix) {
  return "\n" + heading(fmt::format("{}{}{}", where, where.empty() ? "" : ": ", name_of(severity))) + "\n" +
         wrapped("  ", message) + wrapped("  fix: ", fix);
}

}  // namespace cdnasim::ui
