// A run of ALU and MFMA instructions takes the same course whenever its wave has the SIMD to itself and finds the pipes
// in the same state. Each such course is worked out once, and then replayed in one step.
#pragma once

#include <array>
#include <vector>

#include "sim/engine/wave.h"
#include "sim/result/result.h"

namespace cdnasim {

/// Sets each op's run_length and run_cycles.
void mark_alu_runs(std::vector<TimedOp>& ops);

struct AluRun {
  /// In cycles from the run's first attempt.
  struct Pipes {
    std::array<std::int32_t, kFollowers - 1> mfma_allows{};
    std::array<std::int32_t, kProducers - 1> last_issue{};
    std::int32_t next_block = 0;  ///< Its arrival in the instruction buffer.

    using Bits = std::array<std::uint64_t, 4>;
  };

  struct Spent {
    InstructionIndex instruction;
    Cause cause;
    Cycle cycles;
  };

  static constexpr int kVector = static_cast<int>(Port::Vector), kScalar = static_cast<int>(Port::Scalar);

  static bool can_start(const Simd& simd, Cycle now) {
    return std::max(simd.port_free[kVector], simd.port_free[kScalar]) <= now;
  }

  /// Times that are too long ago to matter all count as the same.
  static Pipes pipes_of(const Simd& simd, const Wave& wave, Cycle now, const Pipes& earliest);
  static void restore(const Pipes& pipes, std::uint32_t block, Cycle now, Simd& simd, Wave& wave);

  bool is_empty() const { return length == 0; }

  /// Of a wave that is about to attempt the first instruction.
  void replay(Simd& simd, Wave& wave);

  InstructionIndex first = kNoInstruction;
  Pipes before, after;
  int length = 0;
  int steps = 0;  ///< Those that are not passed over.
  std::int32_t last_attempt = 0, ready = 0, vector_free = 0, scalar_free = 0, vector_issue = 0;
  std::uint32_t block = 0;
  std::uint8_t pipes_left = 0;
  double effort = 0;

  // Since they were last counted.
  std::int64_t replays = 0, idle_lanes = 0;
  std::vector<Spent> stalls;  ///< Of one.
};

/// One for each XCD.
class AluRuns {
 public:
  /// Keeps references to `ops` and `stats`.
  AluRuns(const std::vector<TimedOp>& ops, const CoreValues::Fetch& fetch, std::vector<InstructionStats>& stats);

  /// The run that the wave is about to start. An empty one needs a Trial.
  AluRun& find(const Simd& simd, const Wave& wave);

  /// Adds the replays so far to the instructions' executions and stalls.
  void count();

  /// The same, and then forgets them all. Call it before any TimedOp::effort changes.
  void clear();

  /// A wave that computes nothing, on a SIMD of its own, at the start of a run.
  class Trial : WaveStream {
   public:
    Trial(AluRun& run, AluRuns& runs);

    /// Once the wave has issued the whole run, the last instruction of it at `last_attempt`.
    void finish(Cycle last_attempt);

    Simd simd;
    Wave wave;
    InstructionStats* stats;

   private:
    InstructionIndex first() const override { return run_->first; }
    InstructionIndex step(Cycle now, Effects& effects) override;

    AluRun* run_;
    AluRuns* runs_;
  };

 private:
  void count(AluRun& run);

  const std::vector<TimedOp>* ops_;
  std::vector<InstructionStats>* stats_;
  std::vector<InstructionStats> trial_stats_;
  AluRun::Pipes earliest_;
  int hash_bits_;
  std::vector<AluRun> runs_;  ///< By a hash. Empty until one is asked for.
};

}  // namespace cdnasim
