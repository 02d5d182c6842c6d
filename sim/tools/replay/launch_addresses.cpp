#include "sim/tools/replay/launch_addresses.h"

#include <fmt/core.h>

#include "sim/analysis/match_lines.h"
#include "sim/tools/replay/recorded_waves.h"

namespace cdnasim {
namespace {

/// Two listings of one kernel differ in little but padding.
constexpr int kInstructionsPerDifference = 20;

std::string file_of(const Job& job) { return job.launch.file.empty() ? job.program->file : job.launch.file.string(); }

/// For each LDS and memory instruction that ran in the trace, the launch's.
std::vector<InstructionIndex> counterparts(const Result& recorded, const Job& job) {
  const Program& traced = *recorded.program;
  std::vector<InstructionIndex> counterpart(traced.instructions.size(), kNoInstruction);
  std::vector<InstructionIndex> differing;
  std::size_t executed = 0;
  for (const LineMatch& match : match_lines(traced, *job.program)) {
    if (match.a == kNoInstruction || recorded.instructions[match.a].executions == 0) continue;
    ++executed;
    if (match.change == LineChange::Moved || match.change == LineChange::Removed) differing.push_back(match.a);
    const Unit unit = timing_class(traced.instructions[match.a], traced.target).unit;
    if (unit == Unit::Lds || unit == Unit::Vmem || unit == Unit::Smem) counterpart[match.a] = match.b;
  }
  if (differing.size() * kInstructionsPerDifference <= executed) return counterpart;
  const Instruction& first = traced.instructions[differing.front()];
  throw InputError(file_of(job), 0,
                   fmt::format("{} is not the traced kernel: {} of the {} instructions that ran are missing or "
                               "elsewhere, the first being `{}` at line {} of the trace",
                               job.program->name, differing.size(), executed, first.text, first.line));
}

/// The n-th execution of an instruction takes the addresses of the donor's n-th, going round if that has fewer.
void link_events(WaveTrace& wave, const WaveTrace& donor, const std::vector<InstructionIndex>& counterpart) {
  struct Executions {
    std::vector<std::uint32_t> links;
    std::size_t used = 0;
  };
  std::map<InstructionIndex, Executions> executions;
  for (const Event& event : donor.events) executions[event.instruction].links.push_back(event.link);
  for (Event& event : wave.events) {
    if (counterpart[event.instruction] == kNoInstruction) continue;
    auto& [links, used] = executions[counterpart[event.instruction]];
    event.link = links.empty() ? kNoLink : links[used++ % links.size()];
  }
}

}  // namespace

void take_addresses_from(const Job& job, Result& recorded, const EngineOptions& options) {
  const std::vector<InstructionIndex> counterpart = counterparts(recorded, job);
  Recording& recording = recorded.recording;
  const auto workgroups = workgroups_of(recording);

  // On a device of one CU, recording that CU records every workgroup.
  RunOptions run{.save = false, .engine = options};
  run.engine.allow_sampling = false;
  run.engine.first_workgroups = workgroups.size();
  run.engine.record = {.cus = {{0, 0}}};
  Recording executed =
      simulate(with_settings(job, {"device.xcds=1", "device.cus_per_xcd=1", "device.shader_engines=1"}), run).recording;

  const auto donors = workgroups_of(executed);
  for (std::size_t workgroup = 0; workgroup < workgroups.size(); ++workgroup) {
    const auto& donor = donors[workgroup % donors.size()];
    for (std::size_t wave = 0; const std::size_t position : workgroups[workgroup]) {
      link_events(recording.waves[position], executed.waves[donor[wave++ % donor.size()]], counterpart);
    }
  }
  recording.lds_accesses = std::move(executed.lds_accesses);
  recording.footprints = std::move(executed.footprints);
  recording.lines = std::move(executed.lines);
  recorded.assumptions.push_back(fmt::format(
      "A trace does not say which workgroups it holds; they take the addresses of the first {} that {} launches.",
      donors.size(), file_of(job)));
}

}  // namespace cdnasim
