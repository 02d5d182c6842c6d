#include "tests/sim/exec/rig.h"

#include <cstring>

#include "sim/exec/registers/lanes.h"
#include "sim/load/load.h"

namespace cdnasim::testing {
namespace {

constexpr std::size_t kMostSteps = 1'000'000;

Step step_of(InstructionIndex index, Effects& effects) {
  if (effects.shifted_lds.pattern != nullptr) effects.shifted_lds.expand(1, effects.lds);
  Step step{index, effects.addresses_unknown};
  for (const LineTouch touch : effects.footprint.touches()) {
    step.lines.push_back(touch.address());
    step.halves.push_back(touch.halves());
  }
  for_each_lane(effects.lds.active, [&](int lane) { step.lds.push_back(effects.lds.addresses[0][lane]); });
  return step;
}

void run_to_barrier(WaveStream& wave, InstructionIndex& next, Outcome& outcome) {
  const std::vector<bool> passed_over = outcome.executor->dispatch().passed_over;
  while (next != kNoInstruction) {
    if (outcome.steps.size() > kMostSteps) throw KernelFault("the test does not end");
    const InstructionIndex index = next;
    const std::string& mnemonic = outcome.program->instructions[index].mnemonic;
    if (mnemonic == "s_waitcnt" || mnemonic == "s_endpgm") outcome.executor->synchronize();
    Effects effects{};
    next = passed_over[index] ? index + 1 : wave.step(4 * static_cast<Cycle>(outcome.steps.size()), effects);
    outcome.steps.push_back(step_of(index, effects));
    if (mnemonic == "s_barrier") return;
  }
}

void run_workgroups(Outcome& outcome) {
  const Dispatch dispatch = outcome.executor->dispatch();
  for (std::uint64_t number = 0; number < dispatch.workgroups; ++number) {
    outcome.last_workgroup.reset();
    outcome.last_workgroup = outcome.executor->start(number, {});
    std::vector<InstructionIndex> next(dispatch.resources.waves, outcome.last_workgroup->wave(0).first());
    while (next != std::vector(next.size(), kNoInstruction)) {
      for (int wave = 0; wave < dispatch.resources.waves; ++wave) {
        run_to_barrier(outcome.last_workgroup->wave(wave), next[wave], outcome);
      }
    }
  }
}

}  // namespace

Program Kernel::program() const {
  const std::string prologue = "s_load_dwordx4 s[4:7], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt lgkmcnt(0)\n";
  Program program = load_assembly(prologue + code + "\ns_endpgm\n", "k.s", {.target = Target::Gfx950});
  for (Instruction& instruction : program.instructions) instruction.line -= 3;
  KernelDescriptor& descriptor = program.descriptor;
  descriptor.present = descriptor.kernarg_ptr = descriptor.workgroup_id[0] = true;
  descriptor.user_sgprs = 2;
  descriptor.lds_bytes = lds_bytes;
  descriptor.scratch_bytes = scratch_bytes;
  return program;
}

Launch Kernel::launch() const {
  Launch launch{.grid = {workgroups, 1, 1}, .block = {threads, 1, 1}};
  for (const std::string& argument : arguments) {
    launch.arguments.push_back(parse_argument(argument, static_cast<int>(launch.arguments.size())));
  }
  return launch;
}

Words Outcome::buffer(int argument) const {
  const std::string bytes = executor->buffer_bytes(argument);
  Words words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

std::vector<Step> Outcome::steps_of(const std::string& mnemonic) const {
  std::vector<Step> found;
  for (const Step& step : steps) {
    if (program->instructions[step.instruction].mnemonic == mnemonic) found.push_back(step);
  }
  return found;
}

std::string Outcome::assumptions() const {
  std::string all;
  for (const std::string& assumption : executor->assumptions()) all += assumption + "\n";
  return all;
}

Outcome run(Program program, const Launch& launch, ExecutorOptions options) {
  Outcome outcome{std::make_unique<Program>(std::move(program))};
  while (true) {
    outcome.last_workgroup.reset();
    outcome.steps.clear();
    options.needed_stores = outcome.needed_stores;
    outcome.executor = make_executor(*outcome.program, launch, options);
    try {
      run_workgroups(outcome);
      return outcome;
    } catch (const StoresNeeded& needed) {
      outcome.needed_stores.insert(outcome.needed_stores.end(), needed.stores.begin(), needed.stores.end());
    }
  }
}

Outcome run(const Kernel& kernel) {
  return run(kernel.program(), kernel.launch(),
             {.values = kernel.values, .landing = kernel.landing, .engine_only = kernel.engine_only});
}

Outcome run_every_way(Kernel kernel) {
  Outcome full = run(kernel);
  kernel.values = false;
  Outcome sliced = run(kernel);
  CHECK(sliced.steps == full.steps);

  kernel.engine_only = true;
  Outcome quick = run(kernel);
  // The engine does not ask where a load lands in LDS.
  for (Outcome* outcome : {&full, &quick}) {
    for (Step& step : outcome->steps) {
      if (!step.lines.empty()) step.lds.clear();
    }
  }
  CHECK(quick.steps == full.steps);
  CHECK(quick.executor->warnings().size() == full.executor->warnings().size());
  return sliced;
}

}  // namespace cdnasim::testing
