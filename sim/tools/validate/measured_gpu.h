// Holds the GPU that was measured against the one that is simulated.
#pragma once

#include <filesystem>
#include <string>

#include "sim/launch/measurement.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim::validation {

/// The GPU to simulate: the one that was named, which must have the measured target, or else the one measured.
/// Throws InputError.
std::string gpu_for(const DeviceDescription& device, const std::string& named,
                    const std::filesystem::path& measurement);

/// Puts the device before `validation.source`, and warns if it is unknown or has other CUs than `machine`.
void describe_device(const DeviceDescription& device, const Machine& machine, Validation& validation);

}  // namespace cdnasim::validation
