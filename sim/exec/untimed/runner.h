// Executes workgroups without timing them, and counts what they do exactly as a timed run would.
//
// Each wave has a clock, which its instructions move on by their efforts. Running all waves up to the same reading
// interleaves them, and nothing else depends on it.
#pragma once

#include <span>
#include <vector>

#include "sim/exec/untimed/code.h"
#include "sim/isa/spin_detector.h"
#include "sim/isa/started_workgroup.h"
#include "sim/result/tally.h"

namespace cdnasim {

struct UntimedWorkgroup : StartedWorkgroup {
  struct Thread {
    WaveStream* stream = nullptr;
    double clock = 0;
    bool paused = false;  ///< Until the next sync point.
    SpinDetector spin;
  };

  UntimedWorkgroup() = default;
  UntimedWorkgroup(StartedWorkgroup started, double clock);

  bool ended() const;
  bool can_go_on() const;  ///< Before the next sync point.
  double latest_clock() const;
  std::int64_t executed() const;

  /// Call after each sync point.
  void resume();

  /// A wave that spins, if no other can do anything else; otherwise -1.
  int stuck_wave() const;

  std::vector<Thread> threads;  ///< One for each of `waves`.
};

/// Where untimed accesses go, so that the caches' tags stay true.
class CacheTags {
 public:
  virtual ~CacheTags() = default;
  virtual void touch(int cu, InstructionIndex instruction, std::span<const LineTouch> lines) = 0;
};

/// One for each XCD.
class UntimedRunner {
 public:
  /// `tags` may be null.
  UntimedRunner(const Machine& machine, const UntimedCode& code, std::int64_t max_instructions, Tally& tally,
                LdsCostCache& lds_costs, CacheTags* tags);

  /// Runs until each wave's clock would pass `until`, or it has ended or must wait. Throws KernelFault.
  void advance(UntimedWorkgroup& workgroup, double until);

  /// As advance, but stops if all waves stand at `targets` at once, and says whether they do.
  bool seek(UntimedWorkgroup& workgroup, std::span<const WavePosition> targets, double until);

  /// Brings the tally's executions up to date.
  void flush();

  /// Of all instructions so far.
  double effort() const { return effort_; }

  /// Whether a wave has spun, or has run an instruction that depends on timing.
  bool depended_on_timing() const { return depended_on_timing_; }

  bool met_infinite_effort() const { return met_infinite_effort_; }

 private:
  template <bool kSeeks>
  void run_wave(UntimedWorkgroup& workgroup, int index, double until, InstructionIndex target);
  void count_lds(Tally::Site site);
  void count_vector_memory(Tally::Site site, int cu);
  void count_scalar_memory(InstructionIndex instruction, int cu);

  const Machine* machine_;
  const UntimedCode* code_;
  std::int64_t max_instructions_;
  Tally* tally_;
  LdsCostCache* lds_costs_;
  CacheTags* tags_;
  std::vector<std::int64_t> entered_;  ///< How often a run began at each instruction, less how often one stopped there.
  std::vector<std::int64_t> idle_lanes_;  ///< Likewise, times the lanes that EXEC left out.
  double effort_ = 0;
  bool depended_on_timing_ = false;
  bool met_infinite_effort_ = false;
  Effects effects_;
};

}  // namespace cdnasim
