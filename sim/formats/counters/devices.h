// Which GPU a profiler ran on.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/machine/basics.h"
#include "sim/launch/measurement.h"

namespace cdnasim {

/// Of rocprofv3's agent_info.csv: the GPU that `agent`, "Agent 2" or "2", names; failing that, the first.
/// Throws InputError.
DeviceDescription read_agent(const std::filesystem::path& file, std::string_view agent);

/// By name, as in "AMD Instinct MI325X" or "MI350"; failing that by CU count, as a virtual machine may give no name.
std::string product_like(const DeviceDescription& device, Target target);

}  // namespace cdnasim
