#include "sim/tools/compare/compare.h"

#include <cmath>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/analysis/totals.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/support/ranking.h"
#include "sim/tools/replay/replay.h"

namespace cdnasim {
namespace {

CauseCycles cycles_of(const Result& result, InstructionIndex index) {
  return index == kNoInstruction ? CauseCycles{} : result.instructions[index].cycles;
}

}  // namespace

Comparison compare(const Result& a, const Result& b) {
  const auto by_cause = [&](const CauseCycles& in_a, const CauseCycles& in_b) {
    std::vector<CauseDifference> causes;
    for (int i = 0; i < kCauses; ++i) {
      if (in_a[i] != 0 || in_b[i] != 0)
        causes.push_back({static_cast<Cause>(i), {per_wave(a, in_a[i]), per_wave(b, in_b[i])}});
    }
    rank_by(causes, [](const CauseDifference& cause) { return std::abs(cause.cycles.change()); });
    return causes;
  };
  Comparison comparison{.time = time_change(a, b),
                        .wave_cycles = {mean_wave_cycles(a), mean_wave_cycles(b)},
                        .causes = by_cause(a.wave_cycles, b.wave_cycles)};
  for (const LineMatch& match : match_lines(*a.program, *b.program)) {
    const CauseCycles in_a = cycles_of(a, match.a);
    const CauseCycles in_b = cycles_of(b, match.b);
    const std::vector<CauseDifference> causes = by_cause(in_a, in_b);
    if (!causes.empty())
      comparison.lines.push_back({match, {per_wave(a, in_a.total()), per_wave(b, in_b.total())}, causes.front().cause});
  }
  rank_by(comparison.lines, [](const LineDifference& line) { return std::abs(line.cycles.change()); });
  return comparison;
}

ComparedRun compared_run(const Request& request, RunOptions options) {
  if (!is_trace(request.input)) {
    options.save = false;
    return {request.input, simulate(prepare(request), options)};
  }
  if (!request.settings.empty() || !request.what_ifs.empty()) {
    throw InputError(request.input, 0,
                     "a trace is compared as it was recorded; to change its machine, compare the file that "
                     "`cdnasim replay --trace` saves");
  }
  if (is_saved_trace(request.input)) return {request.input, load_trace(request.input)};
  const auto target = request.gpu.empty() ? std::nullopt : std::optional(load_machine(request.gpu).target);
  return {request.input, read_thread_trace(request.input, target).measured};
}

}  // namespace cdnasim
