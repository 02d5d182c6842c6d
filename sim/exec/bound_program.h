// A program made ready to run: an operation for each instruction that has anything to do.
#pragma once

#include <optional>
#include <vector>

#include "sim/exec/executor.h"
#include "sim/exec/registers/lookahead.h"
#include "sim/exec/registers/register_map.h"
#include "sim/exec/slice/slice.h"
#include "sim/exec/wave/wave.h"

namespace cdnasim {

class BoundProgram {
 public:
  /// How much of LDS or scratch memory a run has to keep.
  enum class Keeping : std::uint8_t { Nothing, DataAndPoison, Data };

  BoundProgram(const Program& program, const Launch& launch, const ExecutorOptions& options);
  BoundProgram(const BoundProgram&) = delete;  // Operations point into it.
  BoundProgram& operator=(const BoundProgram&) = delete;

  const Operation* operations() const { return operations_.data(); }
  bool computes_everything() const { return everything_; }
  bool steers(InstructionIndex index) const { return slice_.needed[index] || gave_up_; }
  bool shares_patterns() const { return shares_patterns_; }
  Keeping lds() const { return keeping({"ds_", "flat_"}); }
  Keeping scratch() const { return keeping({"scratch_", "flat_"}); }

  /// The slots of the vector registers that a wave must start with zeroed, and those that can reach an address or a
  /// branch.
  std::vector<int> zeroed_vectors() const;
  std::vector<int> timing_relevant_vectors() const;
  std::vector<int> timing_relevant_scalars() const;

  /// The registers whose initial values can reach an address or a branch.
  const RegisterSet& timing_relevant_inputs() const { return slice_.needed_at_entry; }

  /// For each instruction, the first from it on that has to be stepped.
  std::vector<InstructionIndex> stops(bool passing_over) const;

  /// For each instruction.
  std::vector<Lookahead> lookahead() const;

  /// For each instruction; none unless it computes everything.
  std::vector<NextRegisters> next_registers() const;

  // See Dispatch.
  std::vector<bool> reads_memory() const;
  std::vector<bool> depends_on_timing() const;

  /// The comparisons that take their float to be finite.
  std::vector<InstructionIndex> assumed_finite() const;

  const RegisterMap& registers() const { return registers_; }

 private:
  Keeping keeping(std::initializer_list<std::string_view> families) const;
  RegisterSet used_registers() const;
  RegisterSet timing_relevant_writes() const;
  std::optional<Operation> bind(InstructionIndex index, const ExecutorOptions& options) const;
  void guard_ends();

  const Program* program_;
  FlowGraph graph_;
  Slice slice_;
  bool gave_up_;  ///< The slice is incomplete.
  bool everything_;
  bool shares_patterns_ = false;
  RegisterMap registers_;
  std::vector<Operation> operations_;
};

}  // namespace cdnasim
