// One CU. compute_unit.cpp has the waves' coming and going, issue.cpp the arbiter, memory_issue.cpp what
// LDS and memory instructions set in motion, window.cpp what happens between two windows, and lending.cpp how
// workgroups leave to run elsewhere and come back.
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

  /// A window opens in these steps. A device's state is far larger than the host's cache, so each asks the host for
  /// what the next will read, and other CUs should take their steps in between.
  void prefetch_self() const;
  void prefetch_parts() const;
  void take_answers();
  void prefetch_counters() const;
  void wake_answered();
  void open_window();

  /// At a sync point: gives causes to the cycles for which waves have been parked. Call it before standings, wave_times
  /// or lend, and before reading the tally's stalls.
  void settle();

  bool has_attempts() const { return next_attempt_ < context_->window.end; }

  /// Issues instructions up to the end of the window. Stops early, and says when, if a wave leaves its slot.
  ///
  /// It then runs ahead for as long as nothing depends on the world outside or shows in it. Loads only join the
  /// queue meanwhile, so the timing is the same, but the CU's state stays in the host's cache for much longer.
  std::optional<Cycle> run();

  /// The first cycle at which anything can happen here.
  Cycle next_event() const { return !memory_.idle() ? 0 : (next_attempt_ < Attempt::kLatest ? next_attempt_ : kNever); }

  /// The instructions issued since the last call.
  std::int64_t take_stepped() { return std::exchange(stepped_, 0); }

  void add_liveness(Liveness& liveness) const;
  void append_recording(Recording& recording);

 private:
  /// On a SIMD. So few nearly all have their turn whenever the CU runs.
  static constexpr std::size_t kFewWaves = 2;

  /// Whether the SIMDs are at the same cycle, or one has gone on alone with instructions that no other can notice.
  enum class Turn : std::uint8_t { InOrder, Alone };

  // These return false, having changed nothing more, where they cannot run further ahead.
  template <Turn kTurn>
  CDNASIM_INLINE bool attempt_as(Form form, Simd& simd, Wave& wave);
  template <Turn kTurn, Form kForm>
  CDNASIM_INLINE bool attempt(Simd& simd, Wave& wave, const TimedOp& op);
  template <Turn kTurn>
  bool attempt_any(Simd& simd, Wave& wave, const TimedOp& op);
  CDNASIM_INLINE void run_alone(Simd& simd, Wave& wave, Cycle now);
  bool replay_run(Simd& simd, Wave& wave, Cycle limit);
  void time_run(AluRun& run);
  Cycle earliest_end() const;

  void limit_alone(Simd& simd) const {
    constexpr std::uint64_t kWavesOfFirstSimd = 0x1111'1111'1111'1111;
    const bool has_parked = (parked() >> (&simd - simds_.data()) & kWavesOfFirstSimd) != 0;
    const Cycle horizon = has_parked ? context_->window.end : context_->horizon;
    simd.alone_until = simd.at_barrier > 0 || simd.priorities_changed ? 0 : horizon;
  }

  bool is_ahead(Cycle now) const { return now >= context_->window.end; }
  bool is_fetched(const Wave& wave, const TimedOp& op) const {
    return settled_code_[op.line_number] != 0 || op.code_line == wave.fetched_line;
  }
  bool stays_fetched(const TimedOp& op) const {
    return context_->launch.code_stays_cached && caches_->instruction.has_fetched(op.code_line);
  }
  bool fetch(Wave& wave, const TimedOp& op, Cycle now);
  template <Form kForm>
  CDNASIM_INLINE static Stall pipe_stall(const Simd& simd, const TimedOp& op, Cycle now);
  template <Form kForm>
  CDNASIM_INLINE Stall queue_stall(Wave& wave, const TimedOp& op, Cycle now);
  CDNASIM_INLINE Stall counter_stall(Wave& wave, int vmcnt, int lgkmcnt, Cycle now);
  void stall(Wave& wave, const Stall& stall);
  template <Form kForm>
  CDNASIM_INLINE void issue(Simd& simd, Wave& wave, const TimedOp& op, Cycle now);
  template <Form kForm>
  CDNASIM_INLINE InstructionIndex step(Wave& wave, const TimedOp& op, Cycle now);
  bool follow_branch(Wave& wave, const TimedOp& op, InstructionIndex next, Cycle now);
  template <Form kForm>
  CDNASIM_INLINE void move_on(Simd& simd, Wave& wave, InstructionIndex next, Cycle now, Cause fetching);
  void leave_barrier(Wave& wave, InstructionIndex next, Cycle now);

  std::uint64_t parked() const { return parked_for_answer_ | parked_for_room_; }
  void await_answer(Wave& wave, const Stall& unknown);
  void unpark(std::uint64_t waves, Cycle now);
  void wait_again(std::uint64_t waves);

  /// Gives the wave's cycles up to `until` a cause, and makes that its next attempt.
  template <Form kForm = Form::Any>
  void spend(Wave& wave, Cause cause, Cycle until) {
    stats_[wave.next].cycles.of(cause) += until - wave.ready;
    if (kForm == Form::Any && wave.recorder != nullptr) wave.recorder->add_cycles(cause, until - wave.ready);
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

  Wave& start_wave(Workgroup& workgroup, int index, Cycle earlier_begin);
  std::vector<Wave*> waves_of(const Workgroup& workgroup) const;
  void move_waves(Workgroup& workgroup, std::span<const StartedWorkgroup::Wave> to);
  void delay_start(Wave& wave, Cycle until);
  void arrive_at_barrier(Wave& wave, InstructionIndex next, Cycle now);
  void count_barrier(Workgroup& workgroup);
  void release_barrier_if_full(Workgroup& workgroup, Cycle now);
  void retire(Wave& wave, Cycle now);
  void wake(const Wave& wave);
  void find_next_attempt();
  static void set_draining(Wave& wave, bool draining);

  Cycle next_attempt_ = kNever;
  Cycle horizon_ = 0;      ///< Where run() stops.
  Cycle first_start_ = 0;  ///< No wave that is yet to start can issue sooner.
  const TimedOp* ops_;
  InstructionStats* stats_;
  XcdContext* context_;
  const CoreValues* core_;
  std::int64_t max_instructions_;
  Cycle longest_alone_;
  std::int64_t stepped_ = 0;

  /// By TimedOp::line_number: it is in the instruction cache for good, so fetching it changes nothing.
  std::vector<std::uint8_t> settled_code_;
  int first_simd_ = 0;  ///< The last to send to vector memory, which keeps that port for as long as it wants.
  int waves_fitting_;   ///< On a SIMD.
  bool specializes_;    ///< Its waves take the paths of their forms.
  bool parks_;

  // A wave that waits for vector memory to give it a time is parked: it is not attempted again in every window. These
  // have one bit for each Wave::number.
  std::uint64_t parked_for_answer_ = 0, parked_for_room_ = 0, answered_ = 0;

  std::vector<Wave*> finished_;
  Cycle finished_at_ = 0;
  SharedCaches* caches_;
  std::list<Workgroup> workgroups_;
  int index_;
  int next_simd_ = 0;
  std::size_t due_count_ = 0;
  std::array<const Wave*, 16> due_{};  ///< Those that are likely to be attempted in this window.
  std::array<Wave*, 64> numbered_{};
  LdsPipe lds_;
  std::array<Simd, kSimdsPerCu> simds_;
  VectorMemory memory_;
  std::uint64_t invented_lines_ = 0;  ///< For accesses whose addresses are unknown.

  std::vector<Workgroup*> lent_;
  std::unique_ptr<CuRecorder> recorder_;
};

}  // namespace cdnasim
