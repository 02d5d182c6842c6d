#include "kernels/runner/device.h"

#include <fmt/core.h>

#include "kernels/runner/hip_calls.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

Platform platform_of(const DeviceDescription& device) {
  if (contains(lower_case(device.name), "stand-in")) return Platform::StandIn;
  return device.target.starts_with("sm_") ? Platform::Nvidia : Platform::Amd;
}

}  // namespace

Measurement open_device(int number) {
  int count = 0;
  const hipError_t status = hipGetDeviceCount(&count);
  if (status != hipSuccess || count == 0) {
    throw InputError(
        fmt::format("no GPU device was found ({}); on a machine with one, check its driver and your access to /dev/kfd",
                    hipGetErrorName(status == hipSuccess ? hipErrorNoDevice : status)));
  }
  if (number >= count) throw InputError(fmt::format("there is no device {}; the last is {}", number, count - 1));
  check(hipSetDevice(number), "selecting the device");

  hipDeviceProp_t properties{};
  Measurement measurement;
  DeviceDescription& device = measurement.device;
  int clock_khz = 0;
  check(hipGetDeviceProperties(&properties, number), "reading the device's properties");
  check(hipDeviceGetAttribute(&device.cus, hipDeviceAttributeMultiprocessorCount, number), "reading the CU count");
  check(hipDeviceGetAttribute(&clock_khz, hipDeviceAttributeClockRate, number), "reading the clock");
  check(hipRuntimeGetVersion(&measurement.runtime_version), "reading the runtime's version");
  device.name = properties.name;
  device.target = split(properties.gcnArchName, ':').front();
  device.modes = std::string(properties.gcnArchName).substr(device.target.size());
  device.clock_mhz = clock_khz / 1000.0;
  measurement.platform = platform_of(device);
  return measurement;
}

}  // namespace cdnasim::runner
