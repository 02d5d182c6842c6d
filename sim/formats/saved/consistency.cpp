#include "sim/formats/saved/consistency.h"

#include <algorithm>

#include "sim/isa/timing_class.h"
#include "sim/support/error.h"

namespace cdnasim::saved {
namespace {

constexpr int kMaxPlaces = 1024;  ///< XCDs, CUs in one, or slots.

void require(bool holds, const char* what) {
  if (!holds) throw InputError(std::string(what) + " is out of range");
}

bool below(int value, int limit) { return value >= 0 && value < limit; }

void check_program(const Program& program) {
  require(program.target <= all_targets().back(), "the target");
  require(program.entry < program.instructions.size(), "the entry point");
  for (const Instruction& instruction : program.instructions) {
    require(instruction.branch_target < program.instructions.size() || instruction.branch_target == kNoInstruction,
            "a branch target");
    require(instruction.source.file < std::ssize(program.source_files), "a source file");
    require(instruction.source.calls < std::ssize(program.inline_stacks), "an inline stack");
    require(instruction.line >= 0 && below(instruction.size, 64), "an instruction's line or size");
  }
}

void check_recording(const Result& result) {
  const Recording& recording = result.recording;
  for (const LineRange range : recording.footprints) {
    require(range.count <= Footprint::kMaxLines && std::uint64_t{range.first} + range.count <= recording.lines.size(),
            "a footprint");
  }
  std::vector<Unit> units;
  for (const Instruction& instruction : result.program->instructions) {
    units.push_back(timing_class(instruction, result.program->target).unit);
  }
  for (const WaveTrace& wave : recording.waves) {
    require(below(wave.xcd, result.xcds) && below(wave.cu, result.cus_per_xcd) && below(wave.simd, kSimdsPerCu) &&
                below(wave.slot, kMaxPlaces) && below(wave.wave, kMaxWavesPerWorkgroup),
            "a wave's place");
    require(wave.begin >= 0 && wave.begin < kNever && wave.end < kNever, "a wave's time");
    for (const Event& event : wave.events) {
      require(event.instruction < units.size() && static_cast<int>(event.cause) < kCauses, "an event");
      const Unit unit = units[event.instruction];
      const bool memory = unit == Unit::Vmem || unit == Unit::Smem;
      const std::size_t targets = memory              ? recording.footprints.size()
                                  : unit == Unit::Lds ? recording.lds_accesses.size()
                                                      : wave.events.size();
      require(event.link == kNoLink || event.link < targets, "an event's link");
    }
  }
}

void check_traffic(const Result& result) {
  const auto is_buffer = [&](int buffer) { return buffer >= kNoBuffer && buffer < std::ssize(result.buffers); };
  for (const InstructionTraffic& pair : result.traffic)
    require(pair.instruction < result.instructions.size() && is_buffer(pair.buffer), "an instruction's traffic");
  for (const BufferStats& buffer : result.buffers) {
    const BufferMap& map = buffer.map;
    require(below(map.rows, kMaxPlaces) && below(map.columns, kMaxPlaces), "the size of a buffer's map");
    for (const auto& cells : map.cells) require(std::ssize(cells) == map.rows * map.columns, "a buffer's map");
  }
  for (const L2Sample& sample : result.l2_history) {
    const std::vector<L2State>& first = result.l2_history.front().xcds;
    require(sample.xcds.size() == first.size() && sample.cycle >= 0 && sample.cycle < kNever, "a sample of the L2s");
    for (const L2State& state : sample.xcds) {
      require(state.channels.size() == first.front().channels.size(), "the number of an L2's channels");
      for (const auto& [buffer, lines] : state.lines) require(is_buffer(buffer), "a buffer in an L2");
    }
  }
}

}  // namespace

void check_consistency(const Result& result) {
  check_program(*result.program);
  const auto exists = [&](InstructionIndex index) { return index < result.program->instructions.size(); };
  require(below(result.xcds, kMaxPlaces) && below(result.cus_per_xcd, kMaxPlaces), "the size of the device");
  require(result.cache_state <= CacheState::Warm, "the state of the caches");
  require(result.noise >= 0 && result.noise <= 1, "the noise");
  require(below(result.resources.waves - 1, kMaxWavesPerWorkgroup), "the size of a workgroup");
  require(result.instructions.size() == result.program->instructions.size(), "the number of instructions");
  for (const WaitEdge& edge : result.waits) require(exists(edge.wait) && exists(edge.producer), "a wait");
  for (const WorstLdsAccess& worst : result.worst_lds) require(exists(worst.instruction), "an LDS access");
  for (const BarrierStats& barrier : result.barriers)
    require(exists(barrier.instruction) && !barrier.last.empty(), "a barrier");
  for (const Loop& loop : result.loops) {
    require(loop.first <= loop.last && exists(loop.last), "a loop");
    for (const MatrixIdle& idle : loop.matrix_idle)
      require(exists(idle.instruction) && static_cast<int>(idle.cause) < kCauses, "a loop's idle time");
  }
  for (const WorkgroupSpan& span : result.workgroup_spans) {
    require(below(span.xcd, result.xcds) && below(span.cu, result.cus_per_xcd), "a workgroup's place");
  }
  for (const Finding& finding : result.findings) {
    require(finding.severity <= Severity::Advice && std::ranges::all_of(finding.instructions, exists), "a finding");
  }
  check_traffic(result);
  check_recording(result);
}

}  // namespace cdnasim::saved
