#pragma once

#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "sim/support/text.h"
#include "sim/tools/check/check.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim::testing {

/// The report on a piece of assembly whose lines of interest end in a mark such as "; first".
class Checked {
 public:
  Checked(const std::string& code, const Request& request, const CheckOptions& options = {.advice = false})
      : code_(code), job_(snippet(code, request)), report_(check_kernel(job_, options)) {}

  const CheckReport& report() const { return report_; }

  std::vector<Finding> of(Severity severity) const {
    std::vector<Finding> findings = report_.findings;
    std::erase_if(findings, [&](const Finding& finding) { return finding.severity != severity; });
    return findings;
  }

  int line(const std::string& mark) const {
    const std::size_t at = code_.find("; " + mark);
    REQUIRE(at != std::string::npos);
    return static_cast<int>(split(std::string_view(code_).substr(0, at), '\n').size());
  }

  /// The one finding there is, which must name the lines marked "first" and "second".
  Finding only(Severity severity, const std::string& kind) const {
    REQUIRE(report_.findings.size() == 1);
    const Finding& finding = report_.findings[0];
    CHECK(finding.severity == severity);
    CHECK(finding.kind == kind);
    CHECK(job_.program->instructions[finding.instructions.at(0)].line == line("first"));
    CHECK(job_.program->instructions[finding.instructions.at(1)].line == line("second"));
    return finding;
  }

  bool silent() const {
    for (const Finding& finding : report_.findings) MESSAGE(finding.message);
    return report_.findings.empty();
  }

 private:
  std::string code_;
  Job job_;
  CheckReport report_;
};

}  // namespace cdnasim::testing
