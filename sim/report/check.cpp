#include "sim/analysis/short_names.h"
#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"

namespace cdnasim {
namespace {

constexpr std::size_t kFindingsShown = 20;

std::vector<int> guarded_lines(const Program& program, const WaitUse& wait) {
  std::vector<int> lines;
  std::ranges::transform(wait.guards, std::back_inserter(lines),
                         [&](auto at) { return program.instructions[at].line; });
  return lines;
}

Json wait_json(const Program& program, const WaitUse& wait) {
  return {{"line", program.instructions[wait.instruction].line},
          {"counter", wait.counter},
          {"count", wait.count},
          {"loosest", wait.loosest ? Json(*wait.loosest) : Json()},
          {"guards", guarded_lines(program, wait)}};
}

void add_waits(Page& page, const Program& program, const std::vector<WaitUse>& waits) {
  page.section("   line  wait         loosest  guards lines");
  for (const WaitUse& wait : waits) {
    const std::string head = fmt::format("{:>7}  {:<12} {:>7}  ", program.instructions[wait.instruction].line,
                                         fmt::format("{}({})", wait.counter, wait.count),
                                         wait.loosest ? std::to_string(*wait.loosest) : "none");
    page.paragraph(head, "{}", fmt::join(guarded_lines(program, wait), ", "));
  }
}

/// The verdict alone would read as a clean bill for what was never looked at.
std::string caveat_of(const CheckCoverage& coverage) {
  if (coverage.wave_instructions == 0) return "; only wait states were checked";
  const auto all = static_cast<std::int64_t>(coverage.launch_workgroups), left = all - std::ssize(coverage.workgroups);
  if (left > 0)
    return fmt::format("; {} of {} were not checked to the end", with_commas(left), counted(all, "workgroup"));
  return coverage.unknown_lds_addresses ? "; LDS accesses with unknown addresses were skipped" : "";
}

}  // namespace

std::string report_of(const Job& job, const CheckReport& check, const ReportOptions& options) {
  const Program& program = *job.program;
  const auto& [findings, waits, coverage] = check;
  if (options.json) {
    return json_document({{"kernel", program.name},
                          {"gpu", job.machine->name},
                          {"findings", json_list(findings, finding_json, program)},
                          {"waits", json_list(waits, wait_json, program)},
                          {"coverage",
                           {{"workgroups", coverage.workgroups},
                            {"launch_workgroups", coverage.launch_workgroups},
                            {"wave_instructions", coverage.wave_instructions},
                            {"lds_accesses", coverage.lds_accesses},
                            {"instructions_run", coverage.instructions_run},
                            {"instructions", coverage.instructions}}},
                          {"assumptions", coverage.gaps}});
  }
  Page page{options};
  page.heading("{} on {}: {}{}", short_name(program.name, 60), job.machine->name, verdict_text(findings),
               caveat_of(coverage));
  const std::span shown = page.first(findings, kFindingsShown);
  for (const Finding& finding : shown) {
    page.diagnostic(program.where(place_of(finding)), finding.severity, finding.message, finding.fix);
  }
  if (shown.size() < findings.size()) page.line("\n{} more with --all.", findings.size() - shown.size());
  if (options.waits) add_waits(page, program, waits);
  page.section("Covered");
  page.paragraph("  ", "{}", coverage.sentence());
  page.paragraphs("  ", coverage.gaps);
  page.line("  Finding no race does not prove the kernel correct.");
  return page.text;
}

}  // namespace cdnasim
