// The one selection that links every view, and the ways to move it through a recording.
#pragma once

#include <span>
#include <vector>

#include "ui/gui/logic/timeline.h"

namespace cdnasim::gui {

struct Selection {
  InstructionIndex instruction = kNoInstruction;
  int wave = kNoWave;  ///< In Recording::waves.
  Cycle cursor = 0;

  friend bool operator==(const Selection&, const Selection&) = default;
};

/// The event that `wave` is at in that cycle, or null outside its recorded life.
const Event* event_at(const WaveTrace& wave, Cycle cycle);

/// The event of the selected instruction at the cursor, if the three parts of the selection agree.
const Event* selected_event(const Recording& recording, const Selection& selection);

/// Puts the cursor at `cycle` and selects what the wave does then. Without a wave, or past its end, takes one that
/// lives.
Selection at_moment(const Timeline& timeline, Selection selection, Cycle cycle);

/// Selects `instruction` and its execution nearest the cursor, by the selected wave if that has one.
Selection at_instruction(const Timeline& timeline, Selection selection, InstructionIndex instruction);

/// The access nearest to `cycle` that crowds the banks most, within `tolerance` cycles.
Selection at_lds_access(const Timeline& timeline, const LdsProfile& lds, std::span<const TimingClass> timing,
                        Cycle cycle, Cycle tolerance);

/// The same execution in another recording of the same waves, such as a measurement's.
Selection counterpart(const Recording& from, const Recording& to, const Selection& selection);

enum class Stride : std::uint8_t { OneCycle, Instruction, Iteration, Wave };

/// `direction` is 1 or -1. An iteration ends where the wave next reaches the same instruction; outside a loop, where it
/// next takes a branch backwards.
Selection stepped(const Timeline& timeline, const Selection& selection, Stride stride, int direction);

/// One wave at one cycle.
struct WaveStatus {
  const Event* event = nullptr;
  bool stalled = false;  ///< The instruction has not issued yet.
  Cause cause = Cause::Issue;
  const Event* waits_for = nullptr;
  int vmcnt = 0, lgkmcnt = 0;
  std::vector<const Event*> outstanding;  ///< Oldest first.
};

WaveStatus wave_status(const Timeline& timeline, std::span<const TimingClass> timing, int wave, Cycle cycle);

/// The event that `event` stalled for, or null.
const Event* producer_of(const WaveTrace& wave, const Event& event, std::span<const TimingClass> timing);

}  // namespace cdnasim::gui
