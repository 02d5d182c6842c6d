#include "sim/tools/validate/measured_gpu.h"

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/devices.h"

namespace cdnasim::validation {

std::string gpu_for(const DeviceDescription& device, const std::string& named,
                    const std::filesystem::path& measurement) {
  const auto target = target_named(device.target);
  if (!target) {
    throw InputError(measurement, 0,
                     fmt::format("this is a measurement of another target: {}, which is not simulated", device.target));
  }
  if (named.empty()) return product_like(device, *target);
  if (const Machine machine = load_machine(named); machine.target != *target) {
    throw InputError(measurement, 0,
                     fmt::format("this is a measurement of another target: {}, while {} is {}; try --gpu {}",
                                 device.target, machine.name, name_of(machine.target), product_like(device, *target)));
  }
  return named;
}

void describe_device(const DeviceDescription& device, const Machine& machine, Validation& validation) {
  if (device.target.empty()) {
    validation.warnings.emplace_back(
        "No agent_info.csv or sysinfo.csv of the same run lies beside the file, so which GPU was measured is not "
        "checked.");
    return;
  }
  validation.source = fmt::format("{} ({}), {}", device.name, device.target, validation.source);
  if (!validation.hardware || !target_named(device.target) || device.cus == machine.cus() || device.cus == 0) return;
  validation.warnings.push_back(fmt::format(
      "The measured GPU has {} CUs and the simulated {} has {}, so times and cache counters may differ for that alone.",
      device.cus, machine.name, machine.cus()));
}

}  // namespace cdnasim::validation
