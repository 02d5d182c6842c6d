// The [probe] table of a launch file, which marks the launch as a measurement of machine values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/launch/launch.h"

namespace cdnasim {

/// A probe's first argument is a buffer for its readings.
inline constexpr int kProbeReadings = 0;
inline constexpr int kProbeDuration = 1;

struct Probe {
  enum class Method : std::uint8_t {
    Cycles,      ///< Samples of a time that moves steadily with the one value.
    Time,        ///< The same, but the time is that of the launch.
    Clock,       ///< Samples of the shader clock in MHz, under a steady load.
    LaneGroups,  ///< Times of pairs of lanes, for a class's groups and banks.
    Placement,   ///< The hardware ids of each workgroup, for the XCDs, CUs of each and shader engines.
  };

  Method method = Method::Cycles;
  std::vector<std::string> values;  ///< Machine keys, in the order that the method gives them.

  /// If not 0, it replaces the kernel's second argument in the simulator. A GPU takes far longer to settle.
  std::uint32_t simulated_duration = 0;
};

inline bool is_probe(const Launch& launch) { return launch.key_lines.contains("probe"); }

/// For a launch that is_probe. Throws InputError.
Probe read_probe(const Launch& launch);

}  // namespace cdnasim
