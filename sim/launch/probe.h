// The [probe] table of a launch file, which marks the launch as a measurement of machine values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/launch/launch.h"

namespace cdnasim {

/// A probe's first argument is a buffer for its readings.
inline constexpr int kProbeReadings = 0;

struct Probe {
  enum class Method : std::uint8_t {
    Cycles,      ///< Samples of a time that grows with the one value.
    LaneGroups,  ///< Times of pairs of lanes, for a class's groups and banks.
    Placement,   ///< The hardware ids of each workgroup, for the XCDs, CUs of each and shader engines.
  };

  Method method = Method::Cycles;
  std::vector<std::string> values;  ///< Machine keys, in the order that the method gives them.
};

inline bool is_probe(const Launch& launch) { return launch.key_lines.contains("probe"); }

/// For a launch that is_probe. Throws InputError.
Probe read_probe(const Launch& launch);

}  // namespace cdnasim
