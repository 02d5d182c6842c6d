// Builds the Recording of one CU.
#pragma once

#include <deque>
#include <unordered_map>

#include "sim/isa/wave_source.h"
#include "sim/result/recording.h"

namespace cdnasim {

class CuRecorder;

class WaveRecorder {
 public:
  WaveRecorder(CuRecorder& cu, WaveTrace trace) : cu_(&cu), trace_(std::move(trace)) {}

  void add_cycles(Cause cause, Cycle cycles) {
    trace_.causes.of(cause) += cycles;
    since_issue_.of(cause) += cycles;
  }

  /// The wave is stalled on the operation that it issued as its instruction number `event`.
  void note_wait(std::uint32_t event) { awaited_ = event; }

  /// Call once the cycles before `now` have been added, and before those after it are.
  void issue(InstructionIndex instruction, Cycle now, int busy);

  // About the instruction just issued. `done` may get its value later.
  void note_completion(const Cycle* done);
  void note_lds(const LdsAccess& access, int addresses);
  void note_footprint(const Footprint& footprint);

  /// The current instruction's cycles end here, and the wave first attempts the next.
  void next_attempt(Cycle attempt);
  void finish(Cycle end);

  /// Ends the trace although the wave goes on.
  void cut(Cycle end);

 private:
  friend class CuRecorder;

  struct Outstanding {
    std::size_t event;
    const Cycle* done;
  };

  void note_completed();

  CuRecorder* cu_;
  WaveTrace trace_;
  Cycle attempt_ = 0;
  CauseCycles since_issue_{};
  std::uint32_t awaited_ = kNoLink;
  std::vector<Outstanding> outstanding_;
  std::vector<std::uint32_t> lds_events_, memory_events_;  ///< Those whose links move when CUs are joined.
};

class CuRecorder {
 public:
  explicit CuRecorder(std::uint64_t max_events)
      : events_left_(max_events), bytes_left_(max_events * kDetailBytesPerEvent + kLeastDetailBytes) {}

  /// Null once the event limit has been reached.
  WaveRecorder* begin_wave(WaveTrace trace);

  /// Records no further wave.
  void stop() {
    events_left_ = 0;
    details_.truncated = true;
  }

  /// Moves what was recorded to the end of `recording`.
  void append_to(Recording& recording);

 private:
  friend class WaveRecorder;
  static constexpr std::uint64_t kDetailBytesPerEvent = 16;
  static constexpr std::uint64_t kLeastDetailBytes = 16 << 20;

  bool spend(std::size_t bytes);
  std::uint32_t intern(const LdsAccess& access);
  std::uint32_t store(const Footprint& footprint);

  std::uint64_t events_left_;
  std::uint64_t bytes_left_;
  std::deque<WaveRecorder> waves_;
  Recording details_;
  std::unordered_multimap<std::size_t, std::uint32_t> lds_by_hash_;
};

}  // namespace cdnasim
