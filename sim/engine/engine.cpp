#include "sim/engine/engine.h"

#include <fmt/core.h>

#include "sim/engine/results.h"
#include "sim/support/error.h"

namespace cdnasim {

Result run_engine(const Machine& machine, WaveSource& source, const EngineOptions& options) {
  const Program& program = source.program();
  LaunchContext launch{machine, source, options, source.dispatch()};
  Dispatch& dispatch = launch.dispatch;
  if (options.first_workgroups > 0 && options.first_workgroups < dispatch.workgroups) {
    dispatch.workgroups = options.first_workgroups;
    if (!dispatch.pinned.empty()) dispatch.pinned.resize(dispatch.workgroups);
  }
  if (dispatch.workgroups == 0) throw InputError(program.file, 0, "the launch has no workgroups");
  launch.occupancy = occupancy(machine, dispatch.resources);
  if (launch.occupancy.workgroups_per_cu == 0 && dispatch.pinned.empty()) {
    throw InputError(
        program.where(program.entry), 0,
        fmt::format("{} does not fit a CU of {}: {}", program.name, machine.name, launch.occupancy.next_step));
  }
  launch.ops = apply_issue_rules(machine, program);

  Device device(launch);
  device.run();
  return gather_results(launch, device);
}

}  // namespace cdnasim
