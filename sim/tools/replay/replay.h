// Times the waves of a thread trace or a saved trace again, and sets the prediction beside the recording.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/engine/options.h"
#include "sim/result/result.h"

namespace cdnasim {

enum class MemoryTiming : std::uint8_t {
  Model,     ///< Only the instruction sequences and the start of each slot's first wave are taken.
  Recorded,  ///< Also the latencies of vector and scalar memory.
};

constexpr std::string_view name_of(MemoryTiming memory) { return memory == MemoryTiming::Model ? "model" : "recorded"; }

struct ReplayRequest {
  std::filesystem::path trace;  ///< A rocprofv3 thread-trace folder or a saved trace.
  std::string gpu;              ///< If empty: the saved trace's, the agent or launch file's, or the listing's.
  std::vector<std::string> settings;
  std::vector<std::string> what_ifs;
  std::optional<MemoryTiming> memory;  ///< If empty: Recorded, unless a setting or a what-if needs Model.
  std::filesystem::path launch;        ///< If set, executing this launch file supplies the addresses.
};

/// Cycles run from the wave's first attempt to the end of its last instruction.
struct ReplayedWave {
  std::string file;  ///< For a saved trace, a description such as "workgroup 3 wave 1".
  Cycle measured_cycles = 0;
  Cycle predicted_cycles = 0;
};

/// Cycles run from the instruction's first attempt to the next one's, summed over waves.
struct ReplayedInstruction {
  InstructionIndex instruction = 0;
  std::int64_t executions = 0;
  Cycle measured_cycles = 0;
  Cycle predicted_cycles = 0;
};

struct Replay {
  MemoryTiming memory = MemoryTiming::Recorded;
  std::vector<std::string> idle_settings;  ///< Those asked for that cannot act. The assumptions say why.

  /// Both share one program. `waves` and both recordings list the same waves, at the same places, in the same order.
  Result measured;
  Result predicted;  ///< Summarized, and with every assumption of the replay.
  std::vector<ReplayedWave> waves;
  std::vector<ReplayedInstruction> instructions;  ///< Those that ran, in the program's order.

  double mean_measured_cycles = 0;
  double mean_predicted_cycles = 0;
  double error = 0;    ///< Of the mean wave lifetime: positive if the prediction is slower.
  double overlap = 0;  ///< Over instructions: the sum of the smaller of the two figures, over the sum of the larger.
};

/// True for a thread-trace folder or a saved trace.
bool is_trace(const std::filesystem::path& path);

/// The mode that `replay` uses for this request. Throws InputError for an unknown what-if.
MemoryTiming memory_timing_of(const ReplayRequest& request);

/// Uses the threads and the progress callback of `options`. Throws InputError.
Replay replay(const ReplayRequest& request, const EngineOptions& options = {});

}  // namespace cdnasim
