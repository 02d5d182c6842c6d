// What the recorded waves did in a stretch of time: in a range, in a pipe's gap, and on the way to a barrier.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ui/gui/logic/timeline.h"

namespace cdnasim::gui {

/// A stall counts wholly as the cause that most of it had.
struct TimeUse {
  struct Line {
    InstructionIndex instruction = 0;
    std::int64_t issued = 0;
    CauseCycles cycles{};
  };

  CauseCycles causes{};
  std::vector<Line> lines;  ///< Most cycles first.
};

struct RangeUse {
  TimeUse waves;                      ///< Summed over all of them.
  std::array<double, kUnits> busy{};  ///< The share of the range, for the mean pipe of each unit that has a track.
};

/// Reads every event of the range.
RangeUse range_use(const Timeline& timeline, const TimeRange& range);

struct PipeGap {
  Cycle begin = 0, end = 0;
  bool longer = false;  ///< The search gave up, so it may reach further.

  /// The instruction that ends it, or null, and what its wave did until then.
  const Event* next = nullptr;
  int wave = kNoWave;
  TimeUse use;
};

/// Nothing if the pipe is busy at that cycle.
std::optional<PipeGap> pipe_gap(const Timeline& timeline, const Track& pipe, Cycle cycle);

struct LastArrival {
  int wave = kNoWave;
  const Event* event = nullptr;
  Cycle after_first = 0;
  TimeUse use;  ///< Of that wave, from when the first one arrived.
};

/// The wave that came last to the barrier which `event` of `wave` stands at. Nothing if that is no barrier.
std::optional<LastArrival> last_arrival(const Timeline& timeline, int wave, const Event& event);

}  // namespace cdnasim::gui
