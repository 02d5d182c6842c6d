#include "sim/isa/started_workgroup.h"

#include <utility>

#include <fmt/core.h>

#include "sim/isa/program.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

StartedWorkgroup StartedWorkgroup::start(WaveSource& source, std::uint64_t number, Placement placement) {
  StartedWorkgroup workgroup{.number = number, .stream = source.start(number, placement)};
  workgroup.waves.resize(placement.waves.size());
  workgroup.placement = std::move(placement);
  for (int index = 0; Wave& wave : workgroup.waves) wave.position.next = workgroup.stream->wave(index++).first();
  return workgroup;
}

void exceed_instruction_limit(const Program& program, InstructionIndex at, std::uint64_t workgroup, int wave,
                              std::int64_t limit) {
  throw KernelFault(
      fmt::format("{}: wave {} of workgroup {} has run {} instructions without ending; it may be in an endless loop. "
                  "--max-instructions raises the limit",
                  program.where(at), wave, workgroup, with_commas(limit)));
}

void report_deadlock(const Program& program, InstructionIndex at, std::uint64_t workgroup, int wave,
                     const std::string& detail) {
  throw KernelFault(fmt::format(
      "{}: deadlock: wave {} of workgroup {} is in an endless loop that changes nothing, and every other wave is in "
      "one too or waits at a barrier{}",
      program.where(at), wave, workgroup, detail));
}

}  // namespace cdnasim
