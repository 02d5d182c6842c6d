// A result with the indexes that the views draw from. It is built off the window's thread.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/machine/machine.h"
#include "sim/run/run.h"
#include "sim/tools/compare/compare.h"
#include "ui/gui/logic/code_profile.h"
#include "ui/gui/logic/device_map.h"
#include "ui/gui/logic/live_registers.h"
#include "ui/gui/logic/timeline.h"
#include "ui/gui/state/output_check.h"

namespace cdnasim {
struct Schedule;
struct ScheduleReport;
}  // namespace cdnasim

namespace cdnasim::gui {

struct Variant;

struct Run {
  Run(Result simulated, std::shared_ptr<const Machine> simulated_on);
  Run(const Run&) = delete;  // The indexes point into it.
  Run& operator=(const Run&) = delete;

  const Program& program() const { return *result.program; }
  const Instruction& instruction(InstructionIndex index) const { return program().instructions[index]; }

  /// That of `cu` if it was recorded, or else the first. There always is one, though it may have no tracks.
  const Timeline& timeline(CuId cu) const;

  /// The recorded access of the selected event, or else the instruction's worst; null if its addresses are unknown.
  const LdsAccess* lds_access(InstructionIndex index, const Event* event) const;

  /// Cycles for each wave, on average.
  double per_wave(double cycles) const;

  /// Whether edits have changed its outputs or put them at risk, so that its time means nothing.
  bool is_wrong() const;

  std::uint64_t id;  ///< No two runs share one, so a view can tell when to prepare again.
  Result result;
  std::shared_ptr<const Machine> machine;
  std::vector<TimingClass> timing;
  CodeProfile code;
  LdsProfile lds;
  DeviceMap device;
  std::vector<Timeline> timelines;
  std::vector<RegisterSet> live;

  std::shared_ptr<const Variant> variant;  ///< What it was made from; null if it was made elsewhere.
  std::string title;
  std::vector<std::string> changes;  ///< The what-ifs, machine values and defines that it ran with.
  bool edited = false;
  bool replayed = false;        ///< Only a trace's waves ran.
  bool preview = false;         ///< Only the first workgroup ran.
  std::optional<Job> job;       ///< Absent for a trace.
  std::optional<Job> prepared;  ///< `job` before the user's settings and edits.
  std::optional<Job> original;  ///< Whose outputs it should have: that of before an edit, in the window or on disk.

  /// What the hardware recorded, and how that differs from `result`.
  struct Measurement {
    std::shared_ptr<const Run> run;
    Comparison difference;
    double error = 0, overlap = 0;
  };
  std::optional<Measurement> measured;

  std::shared_ptr<const Schedule> schedule;
  std::shared_ptr<const ScheduleReport> schedule_report;

  // These start as the result's own, and are replaced on the window's thread once priced and checked.
  std::vector<Finding> findings;
  std::string check_coverage;
  OutputCheck outputs;
  bool reviewed = false;
};

}  // namespace cdnasim::gui
