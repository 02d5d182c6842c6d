// How `check` and `schedule` print their findings.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sim/result/finding.h"
#include "ui/cli/output.h"
#include "ui/options/command.h"

namespace cdnasim::ui {

/// "2 errors, 1 warning", or "no race or hazard found".
std::string verdict_text(std::size_t errors, std::size_t warnings);

/// `where` is a file and line, or empty.
std::string finding_text(const std::string& where, Severity severity, const std::string& message,
                         const std::string& fix);

template <class Item>
std::size_t count_of(const std::vector<Item>& findings, Severity severity) {
  return std::ranges::count(findings, severity, &Item::severity);
}

template <class Item>
std::string verdict_text(const std::vector<Item>& findings) {
  return verdict_text(count_of(findings, Severity::Error), count_of(findings, Severity::Warning));
}

template <class Item>
ExitStatus status_of(const std::vector<Item>& findings) {
  return count_of(findings, Severity::Error) > 0 ? ExitStatus::Findings : ExitStatus::Done;
}

}  // namespace cdnasim::ui
