// Steps a few lines of assembly through the executor, with no engine, and keeps all that they did.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/exec/executor.h"
#include "tests/support/error_message.h"

namespace cdnasim::testing {

using Words = std::vector<std::uint32_t>;

/// A kernel starts with its first two buffers in s[4:5] and s[6:7], its workgroup in s2 and four times v0 in v1.
/// Those take three lines, which messages do not count.
struct Kernel {
  std::string code;
  std::vector<std::string> arguments{"buffer=u32,count=1024,fill=index", "buffer=u32,count=1024"};
  std::uint32_t threads = 64;
  std::uint32_t workgroups = 1;
  int lds_bytes = 4096;
  int scratch_bytes = 0;
  bool values = true;
  bool engine_only = false;
  LoadLanding landing = LoadLanding::Earliest;

  Program program() const;
  Launch launch() const;
};

/// What one instruction told the engine.
struct Step {
  InstructionIndex instruction = 0;
  bool addresses_unknown = false;
  std::vector<std::uint64_t> lines;  ///< Their addresses.
  Words halves;                      ///< Of each line.
  Words lds;                         ///< The first address of each active lane.

  friend bool operator==(const Step&, const Step&) = default;
};

struct Outcome {
  std::unique_ptr<Program> program;
  std::unique_ptr<Executor> executor;
  std::unique_ptr<WorkgroupStream> last_workgroup;
  std::vector<Step> steps;
  std::vector<InstructionIndex> needed_stores;

  /// Of the last workgroup, at its end.
  const WaveState& state(int wave = 0) const { return executor->state(last_workgroup->wave(wave)); }
  std::uint32_t v(int index, int lane, int wave = 0) const { return state(wave).vector(index)[lane]; }
  std::uint32_t s(int index) const { return state().scalars[index]; }

  Words buffer(int argument) const;
  std::vector<Step> steps_of(const std::string& mnemonic) const;
  std::string assumptions() const;
};

/// Waves take turns from barrier to barrier. XCDs synchronize only at waits and at the end of a wave.
Outcome run(Program program, const Launch& launch, ExecutorOptions options);
Outcome run(const Kernel& kernel);
inline Outcome run(const std::string& code) { return run(Kernel{code}); }

/// Runs without values, with and without the engine's shortcuts, and checks both against a run with values.
Outcome run_every_way(Kernel kernel);

inline std::string fault_of(const Kernel& kernel) {
  return error_message<KernelFault>([&] { run(kernel); });
}

}  // namespace cdnasim::testing
