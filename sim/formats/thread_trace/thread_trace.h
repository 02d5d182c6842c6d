// Reads the folder that `rocprofv3 --att` decodes for one dispatch.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/formats/thread_trace/memory_durations.h"
#include "sim/result/result.h"

namespace cdnasim {

struct ThreadTrace {
  /// What the hardware did, in the form of a simulation's result.
  ///
  /// Set: program (Instruction::line is the line in code.json), recording, instructions, waits, wave_cycles,
  /// workgroups, workgroup_cycles, workgroup_spans, resources.waves, the wave and instruction counters and
  /// assumptions, all over the traced waves only; cycles, of the longest-running CU; clock_mhz if it was recorded.
  /// The k-th traced CU appears as CU 0 of XCD k mod 4, CU 2 for the next four and so on, and its first wave begins
  /// at cycle 0. A trace holds no causes: they are inferred from the opcodes.
  Result measured;
  std::string gpu;                 ///< The product that an agent_info.csv beside the folder names, or empty.
  std::vector<std::string> files;  ///< One for each wave of the recording.
  std::vector<thread_trace::ObservedDuration> durations;

  /// How large the whole launch is; at most one is not 0. A saved trace gives the first, and occupancy.json the second.
  double launch_waves = 0;
  double waves_per_shader_engine = 0;
};

/// True for a folder that holds any of a thread trace's files, however damaged.
bool is_thread_trace(const std::filesystem::path& path);

/// Without `target`, it is the agent file's or else is inferred from the listing, and the assumptions say so.
/// Throws InputError.
ThreadTrace read_thread_trace(const std::filesystem::path& folder, std::optional<Target> target = {});

}  // namespace cdnasim
