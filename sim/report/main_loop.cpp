#include <algorithm>

#include "sim/isa/timing_class.h"
#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

constexpr std::size_t kLoopStallsShown = 8;
constexpr std::size_t kWidestInstruction = 56;

Json loop_timing_json(const MainLoop& timed) {
  const Result& result = timed.result;
  return {{"cycles_per_iteration", timed.loop().cycles_per_iteration},
          {"mfma_efficiency", timed.loop().mfma_efficiency},
          {"cache_state", name_of(result.cache_state)},
          {"time_us", result.time_us},
          {"clock_mhz", result.clock_mhz},
          {"noise", result.noise}};
}

Json main_loop_json(const MainLoop& timed) {
  const Program& program = *timed.job.program;
  const auto step_json = [&](const LoopStep& step) {
    const Instruction& instruction = program.instructions[step.instruction];
    return Json{{"line", instruction.line},
                {"text", instruction.text},
                {"index", step.index},
                {"cycles", step.cycles},
                {"stall", step.stall},
                {"cause", name_of(step.cause)},
                {"lds_conflict_cycles", step.conflict_cycles}};
  };
  return merged(loop_timing_json(timed), {{"kernel", program.name},
                                          {"steps", json_list(steps_of(timed.result, timed.loop()), step_json)},
                                          {"assumptions", timed.result.assumptions}});
}

std::string loop_timing_text(const MainLoop& timed) {
  const Loop& loop = timed.loop();
  return fmt::format(
      "{} cycles per iteration{}; the launch takes {:.1f} us", rounded(loop.cycles_per_iteration),
      loop.mfma_efficiency > 0 ? fmt::format(", {:.1f}% MFMA efficiency", 100 * loop.mfma_efficiency) : "",
      timed.result.time_us);
}

void add_steps(Page& page, const Program& program, std::span<const LoopStep> steps) {
  constexpr auto kRow = "  {:>6}{:>7}{:>7}  {:<{}}  {}";
  page.line(kRow, "line", "index", "stall", "instruction", kWidestInstruction, "cause");
  for (const LoopStep& step : steps) {
    const Instruction& instruction = program.instructions[step.instruction];
    std::string cause(step.stall >= 1 ? describe(step.cause) : "");
    if (step.conflict_cycles >= 1)
      cause += fmt::format("{}{} cycles of bank conflicts", cause.empty() ? "" : "; ", rounded(step.conflict_cycles));
    const std::string row = fmt::format(kRow, instruction.line, step.index, step.stall >= 1 ? rounded(step.stall) : "",
                                        instruction.text.substr(0, kWidestInstruction), kWidestInstruction, cause);
    page.line("{}", row.substr(0, row.find_last_not_of(' ') + 1));
  }
}

Page main_loop_page(const MainLoop& timed, const ReportOptions& options) {
  const Program& program = *timed.job.program;
  std::vector<LoopStep> steps = steps_of(timed.result, timed.loop());
  Page page{options};
  page.heading("{}: the loop at lines {}-{}, with {} and {}", program.name,
               program.instructions[timed.loop().first].line, program.instructions[timed.loop().last].line,
               counted(std::ssize(steps), "instruction"), counted(steps.back().index + 1, "MFMA"));
  page.line("  {}", loop_timing_text(timed));
  page.line("  {}", conditions_text(timed.result.cache_state, timed.result.noise));
  if (!options.all) {
    // An MFMA that waits for the one before it loses nothing.
    std::erase_if(steps, [](const LoopStep& step) { return step.stall < 1 || step.cause == Cause::MfmaBusy; });
    rank_by(steps, [](const LoopStep& step) { return step.stall; });
  }
  if (steps.empty()) return page;
  page.section(options.all ? "The loop, in cycles per iteration" : "Longest stalls, in cycles per iteration",
               options.all ? "" : " (--all lists the loop)");
  add_steps(page, program, page.first(steps, kLoopStallsShown));
  return page;
}

}  // namespace

std::string report_of(const MainLoop& loop, const ReportOptions& options) {
  return options.json ? json_document(main_loop_json(loop)) : main_loop_page(loop, options).text;
}

std::string report_of(const MainLoop& given, const OptimizedLoop& optimized, const ReportOptions& options) {
  if (options.json) {
    const Json found = merged(loop_timing_json(optimized.loop), {{"improved", optimized.improved},
                                                                 {"verified_workgroups", optimized.verified_workgroups},
                                                                 {"rejected", optimized.rejected},
                                                                 {"text", optimized.loop.job.program->listing}});
    return json_document(merged(main_loop_json(given), {{"optimized", merged(found, change_json(optimized.change))}}));
  }
  Page page = main_loop_page(given, options);
  page.section(optimized.improved ? "Optimised, as predicted: " + loop_timing_text(optimized.loop)
                                  : "The search found nothing faster.");
  for (const std::string& cause : optimized.rejected) page.line("  A faster order was dropped, because {}.", cause);
  if (!optimized.improved) return page.text;
  page.line("  The launch is {}.", optimized.change.text());
  const std::string values =
      optimized.verified_workgroups > 0
          ? fmt::format("On {}, it gives the same values", counted(optimized.verified_workgroups, "workgroup"))
          : "It has no buffer whose values could be compared";
  page.paragraph("  ", "{}, and check finds no new error. --emit FILE.s writes the kernel.", values);
  return page.text;
}

}  // namespace cdnasim
