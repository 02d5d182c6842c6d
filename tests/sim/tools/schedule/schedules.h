#pragma once

#include <string>
#include <vector>

#include "sim/exec/executor.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/schedule_report.h"

namespace cdnasim::testing {

inline Schedule example(const std::string& name) { return read_schedule("kernels/schedules/" + name + ".py", {}); }

/// The entry of the wait, or the barrier, at `index`.
int sync_at(const Schedule& schedule, int index, bool barrier = false);

/// A safe schedule for any kernel: each stream in one block, with full waits.
Schedule plain_schedule(const LoopShape& shape, int code_paths = 1);

/// The errors of the rules alone.
std::vector<ScheduleFinding> errors_of(const Schedule& schedule);

/// How the waves of a workgroup are run, which a correct kernel does not notice.
struct Interleaving {
  LoadLanding landing = LoadLanding::Earliest;
  bool last_wave_first = false;
};

/// The bytes of C, the third argument, after the first workgroup has run, each wave from one barrier to the next in
/// turn.
std::string result_of(const Job& job, Interleaving interleaving);

}  // namespace cdnasim::testing
