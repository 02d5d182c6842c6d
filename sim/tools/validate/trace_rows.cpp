#include "sim/tools/validate/trace_rows.h"

#include <fmt/core.h>

#include "sim/analysis/match_lines.h"
#include "sim/analysis/time_change.h"
#include "sim/analysis/totals.h"
#include "sim/tools/validate/rows.h"

namespace cdnasim::validation {
namespace {

constexpr double kTimeTolerance = 0.15;

/// The traced waves are a sample, whose paths need not be the mean wave's.
constexpr double kSampleTolerance = 0.05;

constexpr double kLeastSharedCode = 0.9;

}  // namespace

void check_same_code(const Result& traced, const Job& job, const std::filesystem::path& folder) {
  double executed = 0, shared = 0;
  for (const LineMatch& match : match_lines(*traced.program, *job.program)) {
    if (match.a == kNoInstruction || traced.instructions[match.a].executions == 0) continue;
    executed += 1;
    shared += match.b != kNoInstruction ? 1 : 0;
  }
  if (shared >= kLeastSharedCode * executed) return;
  throw InputError(folder, 0,
                   fmt::format("this is a trace of another kernel or another build of it: {} has {} of the {} "
                               "instructions that {} ran",
                               job.program->name, shared, executed, traced.program->name));
}

void add_trace_rows(const Result& traced, const Result& simulated, const ValidationOptions& options,
                    Validation& validation) {
  const auto add = [&](const std::string& name, const char* unit, double predicted, double measured, double tolerance) {
    validation.rows.push_back(judged({name, unit, predicted, measured, measured, measured, 1, tolerance}, options));
  };
  add("wave_cycles", "cycles", mean_wave_cycles(simulated), mean_wave_cycles(traced), kTimeTolerance);
  add("workgroup_cycles", "cycles", static_cast<double>(simulated.workgroup_cycles.median),
      static_cast<double>(traced.workgroup_cycles.median), kTimeTolerance);
  for (const auto& [name, count] : traced.counters) {
    if (name == "SQ_WAVES" || !simulated.counters.contains(name)) continue;
    add(name, "per wave", per_wave(simulated, simulated.counters.at(name)), per_wave(traced, count), kSampleTolerance);
  }
  if (traced.resources.waves != simulated.resources.waves) {
    validation.warnings.push_back(fmt::format("The trace seems to have {} waves in a workgroup, and the launch has {}.",
                                              traced.resources.waves, simulated.resources.waves));
  }
}

}  // namespace cdnasim::validation
