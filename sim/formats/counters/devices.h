// Which GPU a profiler's files are from.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "model/machine/basics.h"
#include "sim/launch/measurement.h"

namespace cdnasim {

/// From rocprofv3's agent_info.csv: the GPU that `agent` names, as "Agent 2", "GPU 0" or "2" does, or the first if
/// `agent` is empty. Without a target if there is no such GPU. Throws InputError.
DeviceDescription read_agent(const std::filesystem::path& file, std::string_view agent);

/// From rocprof-compute's sysinfo.csv. Throws InputError.
DeviceDescription read_sysinfo(const std::filesystem::path& file);

/// Takes `other` as the GPU of the recordings in `path`, and throws InputError if `device` is already a different one.
void add_device(DeviceDescription& device, const DeviceDescription& other, const std::filesystem::path& path);

/// By name, as in "AMD Instinct MI325X" or "MI350"; failing that by CU count, as a virtual machine may give no name.
std::string product_like(const DeviceDescription& device, Target target);

}  // namespace cdnasim
