#include "tests/sim/engine/script.h"

#include <deque>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/isa/timing_class.h"

namespace cdnasim::testing {
namespace {

struct Assembled {
  Program program;
  std::vector<TimingClass> timings;
  std::vector<InstructionIndex> entries;
};

Assembled assemble(const Script& script, Target target) {
  Assembled assembled{.program = {.name = "script", .file = "script.s", .target = target}};
  auto& instructions = assembled.program.instructions;
  std::uint64_t address = 0;
  for (const Lines& lines : script.code) {
    assembled.entries.push_back(instructions.size());
    address = round_up<std::uint64_t>(address, 256);
    for (const std::string& line : lines + Lines{"s_endpgm"}) {
      const bool wide = line.starts_with("wide ");
      Instruction& instruction = instructions.emplace_back(parse_instruction(line.substr(wide ? 5 : 0)));
      instruction.address = address;
      instruction.size = wide ? 8 : 4;
      instruction.line = static_cast<int>(instructions.size());
      address += instruction.size;
      assembled.timings.push_back(timing_class(instruction, target));
    }
  }
  return assembled;
}

class ScriptedWave : public WaveStream {
 public:
  ScriptedWave(const Script& script, const Assembled& assembled, Position position)
      : script_(script), assembled_(assembled), position_(position) {}

  InstructionIndex first() const override { return assembled_.entries[position_.wave % assembled_.entries.size()]; }

  InstructionIndex step(Cycle /*now*/, Effects& effects) override {
    const InstructionIndex index = first() + position_.step;
    const TimingClass& timing = assembled_.timings[index];
    effects.branch_taken = assembled_.program.instructions[index].mnemonic == "s_branch";
    if (timing.unit == Unit::Lds) {
      effects.lds = {.active = kAllLanes};
      for (int lane = 0; lane < kLanes; ++lane) {
        effects.lds.addresses[0][lane] = address(lane, timing.lds.bytes);
        effects.lds.addresses[1][lane] = effects.lds.addresses[0][lane] + timing.lds.bytes;
      }
    } else if (timing.unit == Unit::Vmem || timing.unit == Unit::Smem) {
      LaneAddresses addresses;
      for (int lane = 0; lane < kLanes; ++lane) addresses[lane] = address(lane, timing.memory.bytes);
      coalesce(addresses, timing.unit == Unit::Smem ? 1 : kAllLanes, timing.memory.bytes, effects.footprint);
    }
    ++position_.step;
    return timing.kind == TimingKind::End ? kNoInstruction : index + 1;
  }

 private:
  std::uint64_t address(int lane, int bytes) {
    position_.lane = lane;
    return script_.address ? script_.address(position_) : lane * bytes;
  }

  const Script& script_;
  const Assembled& assembled_;
  Position position_;
};

struct ScriptedWorkgroup : WorkgroupStream {
  WaveStream& wave(int index) override { return waves[index]; }
  std::deque<ScriptedWave> waves;
};

class ScriptedSource : public WaveSource {
 public:
  ScriptedSource(const Script& script, Target target) : script_(script), assembled_(assemble(script, target)) {}

  const Program& program() const override { return assembled_.program; }

  Dispatch dispatch() const override {
    Dispatch dispatch{.workgroups = script_.workgroups, .resources = script_.resources};
    dispatch.resources.waves = script_.waves;
    return dispatch;
  }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t number, const Placement& /*placement*/) override {
    auto workgroup = std::make_unique<ScriptedWorkgroup>();
    for (int wave = 0; wave < script_.waves; ++wave)
      workgroup->waves.emplace_back(script_, assembled_, Position{number, wave, 0, 0});
    return workgroup;
  }

 private:
  const Script& script_;
  Assembled assembled_;
};

}  // namespace

Lines operator+(Lines first, const Lines& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Lines repeat(const Lines& lines, int times) {
  Lines repeated;
  for (int i = 0; i < times; ++i) repeated = std::move(repeated) + lines;
  return repeated;
}

Result run(const Script& script) {
  Machine machine = load_machine(script.gpu, Lines{"instruction_cache.always_hits=true"} + script.settings);
  if (machine.memory.clock.mhz == 0) machine.memory.clock.mhz = machine.memory.clock.peak_mhz;
  ScriptedSource source(script, machine.target);
  return run_engine(machine, source, {.threads = script.threads, .record = {.cus = {{0, 0}}}});
}

std::vector<Cycle> issues(const Result& result, int wave) {
  const auto& waves = result.recording.waves;
  std::vector<Cycle> times;
  for (const Event& event : waves[wave].events) times.push_back(event.issue() - waves[0].events[0].issue());
  times.pop_back();
  return times;
}

std::vector<Cycle> issues(const std::string& gpu, const Lines& code) {
  return issues(run({.code = {code}, .gpu = gpu}));
}

Cycle gap(const Result& result, int step, int distance, int wave) {
  const auto& events = result.recording.waves[wave].events;
  return events[step + distance].issue() - events[step].issue();
}

}  // namespace cdnasim::testing
