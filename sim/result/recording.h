// What happened on a few CUs, instruction by instruction.
#pragma once

#include <cstdint>
#include <vector>

#include "model/lds/lds_access.h"
#include "model/memory/footprint.h"
#include "sim/isa/instruction.h"
#include "sim/result/cause.h"

namespace cdnasim {

inline constexpr std::uint32_t kNoLink = ~std::uint32_t{0};

/// One executed instruction. A wave's events follow one another with no gap.
struct Event {
  Cycle attempt = 0;  ///< When the wave first tried to issue it.
  InstructionIndex instruction = 0;
  std::uint32_t stall = 0;    ///< Until it issued. A wait or a barrier issues when it is satisfied.
  std::uint32_t hold = 0;     ///< From then until the wave's next attempt.
  std::uint32_t latency = 0;  ///< LDS and memory: from issue until its counter drops.

  /// LDS: an index into Recording::lds_accesses. Memory: into Recording::footprints.
  /// A wait that stalled: the event of this wave that it waited for. Otherwise, or if unknown, kNoLink.
  std::uint32_t link = kNoLink;
  std::uint16_t busy = 0;      ///< Cycles that it occupies its pipe, the LDS banks or the address unit.
  Cause cause = Cause::Issue;  ///< Of most of the stall.

  Cycle issue() const { return attempt + stall; }
  Cycle end() const { return issue() + hold; }
};

struct WaveTrace {
  std::uint64_t workgroup = 0;
  int wave = 0;  ///< Within the workgroup.
  int xcd = 0, cu = 0, simd = 0, slot = 0;
  Cycle begin = 0, end = 0;
  CauseCycles causes{};    ///< Adds up to end - begin.
  bool truncated = false;  ///< The event limit was reached before the wave ended.
  std::vector<Event> events;
};

/// A run of Recording::lines.
struct LineRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

struct Recording {
  std::vector<WaveTrace> waves;         ///< By XCD and CU, then in the order in which they started.
  std::vector<LdsAccess> lds_accesses;  ///< Events with the same addresses share one.
  std::vector<LineRange> footprints;
  std::vector<LineTouch> lines;
  bool truncated = false;
};

struct CuId {
  int xcd = 0;
  int cu = 0;
  friend bool operator==(CuId, CuId) = default;
};

struct RecordOptions {
  std::vector<CuId> cus;                  ///< None: nothing is recorded.
  std::uint64_t max_events = 10'000'000;  ///< Shared equally among them.
};

}  // namespace cdnasim
