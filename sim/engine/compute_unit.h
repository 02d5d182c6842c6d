// One CU. compute_unit.cpp has the waves' coming and going, issue.cpp the arbiter, memory_issue.cpp what
// LDS and memory instructions set in motion, and lending.cpp how workgroups leave to run elsewhere and come back.
#pragma once

#include <array>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "model/lds/lds_pipe.h"
#include "model/memory/vector_memory.h"
#include "sim/engine/context.h"
#include "sim/engine/recorder.h"
#include "sim/engine/shared_caches.h"
#include "sim/engine/wave.h"

namespace cdnasim {

/// How the resident waves stand, for telling a deadlock from slow progress.
struct Liveness {
  int working = 0;
  const Wave* spinning = nullptr;  ///< One of those that spin, if any does.
  const Wave* longest = nullptr;   ///< The one that has run the most instructions.
};

class ComputeUnit {
 public:
  ComputeUnit(XcdContext& context, int index, SharedCaches& caches);

  int index() const { return index_; }

  /// Free slots for one more workgroup of the launch, spread over the SIMDs; nothing if it does not fit.
  std::optional<Placement> find_room() const;
  bool slots_are_free(const Placement& placement) const;

  /// Gives the workgroup the slots of its placement. It may be one that has already run for a while.
  void start(StartedWorkgroup started);

  /// How far a resident workgroup has come.
  struct Standing {
    std::uint64_t number = 0;
    Cycle begin = 0;
    int running_waves = 0;
    double effort = 0, time = 0;  ///< Summed over those waves; see wave_times.
  };
  std::vector<Standing> standings() const;

  /// For each resident wave, the cycle up to which its time has been given causes.
  std::vector<Cycle> wave_times() const;

  /// At a sync point: gives up the resident workgroups, so that the caller can run them on. Their waves keep their
  /// slots, their times and their accesses in flight. The CU's recording ends here.
  std::vector<StartedWorkgroup> lend();

  /// Gives the waves of lend()'s workgroup number `index` to `successor`, which may be another. Waves that stand where
  /// they stood notice nothing. One without a stream frees the slots, as does one that needs a wave that has already
  /// left: that is returned, to be started afresh.
  std::optional<StartedWorkgroup> take_back(std::size_t index, StartedWorkgroup successor);

  /// Passes an untimed access through the L1 or the scalar cache, and adds what it asks of L2 to `requests`.
  void touch(InstructionIndex instruction, std::span<const LineTouch> lines, LineRequests& requests);

  VectorMemory& vector_memory() { return memory_; }

  /// The SIMDs that hold a wave.
  int active_simds() const;

  /// Takes the answers of the last sync point, and goes on with the queue.
  void open_window() { memory_.open(context_->window); }

  /// A device's state is far larger than the host's cache. Each step reads what the one before brought in.
  void prefetch_self() const;
  void prefetch_waves() const;
  void prefetch_memory() const { memory_.prefetch(); }
  void prefetch_streams() const;

  bool has_attempts() const { return next_attempt_ < context_->window.end; }

  /// Issues instructions up to the end of the window. Stops early, and says when, if a wave leaves its slot.
  ///
  /// It then runs ahead for as long as nothing depends on the world outside or shows in it. Loads only join the
  /// queue meanwhile, so the timing is the same, but the CU's state stays in the host's cache for much longer.
  std::optional<Cycle> run();

  /// The first cycle at which anything can happen here.
  Cycle next_event() const { return memory_.idle() ? next_attempt_ : 0; }

  /// The instructions issued since the last call.
  std::int64_t take_stepped() { return std::exchange(stepped_, 0); }

  void add_liveness(Liveness& liveness) const;
  void append_recording(Recording& recording);

 private:
  struct Stall {
    Cycle until = 0;
    Cause cause = Cause::Issue;
    const WaitCounter::Entry* awaited = nullptr;
  };

  /// Whether the SIMDs are at the same cycle, or one has gone on alone with instructions that no other can notice.
  enum class Turn : std::uint8_t { InOrder, Alone };

  // Both return false, having changed nothing more, where they cannot run further ahead.
  template <Turn kTurn>
  [[gnu::always_inline]] inline bool visit(Simd& simd, Cycle now);
  template <Turn kTurn>
  [[gnu::always_inline]] inline bool attempt(Simd& simd, Wave& wave, Cycle now);
  void run_alone(Simd& simd, Cycle now);

  bool is_ahead(Cycle now) const { return now >= context_->window.end; }
  bool is_fetched(const Wave& wave, const TimedOp& op) const {
    return settled_code_.contains(op.code_line) || op.code_line == wave.fetched_line;
  }
  bool stays_fetched(const TimedOp& op) const {
    return context_->launch.code_stays_cached && caches_->instruction.has_fetched(op.code_line);
  }
  bool fetch(Wave& wave, const TimedOp& op, Cycle now);
  static Stall pipe_stall(const Simd& simd, const TimedOp& op, Cycle now);
  Stall queue_stall(Wave& wave, const TimedOp& op, Cycle now);
  Stall counter_stall(Wave& wave, int vmcnt, int lgkmcnt, Cycle now);
  void stall(Wave& wave, const Stall& stall);
  template <Turn kTurn>
  [[gnu::always_inline]] inline void issue(Simd& simd, Wave& wave, const TimedOp& op, Cycle now);
  void finish_issue(Wave& wave, const TimedOp& op, InstructionIndex next, Cycle now, Cycle held);
  void move_on(Wave& wave, InstructionIndex next, Cycle now, Cause fetching);
  void set_priority(Wave& wave, std::uint8_t priority);
  void leave_barrier(Wave& wave, InstructionIndex next, Cycle now);

  /// Gives the wave's cycles up to `until` a cause, and makes that its next attempt.
  void spend(Wave& wave, Cause cause, Cycle until) {
    stats_[wave.next].cycles.of(cause) += until - wave.ready;
    if (wave.recorder != nullptr) [[unlikely]]
      wave.recorder->add_cycles(cause, until - wave.ready);
    wave.ready = until;
  }

  void note_issue(Wave& wave, Cycle now, int busy) {
    stats_[wave.next].busy_cycles += busy;
    if (wave.recorder != nullptr) [[unlikely]]
      wave.recorder->issue(wave.next, now, busy);
  }

  void issue_lds(Wave& wave, const TimedOp& op, Cycle now);
  void issue_vector_memory(Wave& wave, const TimedOp& op, Cycle now);
  void issue_scalar_memory(Wave& wave, const TimedOp& op, Cycle now);
  CachePolicy policy_of(const MemoryShape& shape, std::span<const LineTouch> lines) const;
  void invent_lines(const MemoryShape& shape, VectorMemory::Access& access);
  static Cycle& count(WaitCounter& counter, Wave& wave, Cycle done);

  Wave& start_wave(Workgroup& workgroup, int index);
  std::vector<Wave*> waves_of(const Workgroup& workgroup) const;
  void move_waves(Workgroup& workgroup, std::span<const StartedWorkgroup::Wave> to);
  void delay_start(Wave& wave, Cycle until);
  void arrive_at_barrier(Wave& wave, InstructionIndex next, Cycle now);
  void count_barrier(Workgroup& workgroup);
  void release_barrier_if_full(Workgroup& workgroup, Cycle now);
  void retire(Wave& wave, Cycle now);
  void wake(const Wave& wave);
  void sort_by_priority();

  Cycle next_attempt_ = kNever;
  const TimedOp* ops_;
  InstructionStats* stats_;
  XcdContext* context_;
  const CoreValues* core_;
  std::int64_t max_instructions_;
  Cycle longest_alone_;
  std::int64_t stepped_ = 0;
  LineRun settled_code_;  ///< In the instruction cache for good, so fetching it changes nothing.
  bool priorities_changed_ = false;
  int first_simd_ = 0;  ///< The last to send to vector memory, which keeps that port for as long as it wants.
  std::vector<Wave*> finished_;
  SharedCaches* caches_;
  LdsPipe lds_;
  std::array<Simd, kSimdsPerCu> simds_;
  VectorMemory memory_;
  std::uint64_t invented_lines_ = 0;  ///< For accesses whose addresses are unknown.

  int index_;
  int next_simd_ = 0;
  std::list<Workgroup> workgroups_;
  std::vector<Workgroup*> lent_;
  std::unique_ptr<CuRecorder> recorder_;
};

}  // namespace cdnasim
