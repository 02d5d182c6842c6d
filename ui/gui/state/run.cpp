#include "ui/gui/state/run.h"

#include <algorithm>
#include <atomic>

#include "sim/analysis/totals.h"
#include "sim/tools/schedule/schedule_report.h"
#include "ui/gui/logic/words.h"

namespace cdnasim::gui {
namespace {

std::atomic<std::uint64_t> last_id = 0;

std::vector<TimingClass> classify(const Program& program) {
  std::vector<TimingClass> timing;
  timing.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) {
    timing.push_back(timing_class(instruction, program.target));
  }
  return timing;
}

}  // namespace

Run::Run(Result simulated, std::shared_ptr<const Machine> simulated_on)
    : id(++last_id),
      result(std::move(simulated)),
      machine(std::move(simulated_on)),
      timing(classify(*result.program)),
      code(result, timing),
      lds(*machine, result, timing),
      device(result),
      live(live_registers(*result.program)),
      findings(result.findings) {
  for (const WaveTrace& wave : result.recording.waves) {
    const CuId cu{wave.xcd, wave.cu};
    if (std::ranges::find(timelines, cu, &Timeline::cu) == timelines.end()) {
      timelines.emplace_back(result.recording, cu, timing, lds);
    }
  }
  if (timelines.empty()) timelines.emplace_back(result.recording, CuId{}, timing, lds);
}

const Timeline& Run::timeline(CuId cu) const {
  const auto found = std::ranges::find(timelines, cu, &Timeline::cu);
  return found != timelines.end() ? *found : timelines.front();
}

const LdsAccess* Run::lds_access(InstructionIndex index, const Event* event) const {
  if (timing[index].unit != Unit::Lds) return nullptr;
  const std::vector<LdsAccess>& recorded = result.recording.lds_accesses;
  if (event != nullptr && event->link < recorded.size()) return &recorded[event->link];
  const auto worst = std::ranges::find(result.worst_lds, index, &WorstLdsAccess::instruction);
  return worst != result.worst_lds.end() ? &worst->access : nullptr;
}

bool Run::is_wrong() const {
  if (schedule_report) return edited && !schedule_report->clean();
  return outputs.verdict == OutputCheck::Verdict::Different || outputs.verdict == OutputCheck::Verdict::Unsafe;
}

double Run::per_wave(double cycles) const {
  return share(cycles, counter_of(result, "SQ_WAVES", std::ssize(result.recording.waves)));
}

}  // namespace cdnasim::gui
