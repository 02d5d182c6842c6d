// The file that cdnasim-measure writes. Its bulky parts lie in a data folder beside it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "sim/launch/launch_record.h"

namespace cdnasim {

/// StandIn is cdnasim's own HIP runtime. What it reports is simulated, and no measurement.
enum class Platform : std::uint8_t { Amd, Nvidia, StandIn };

struct DeviceDescription {
  std::string name;
  std::string target;  ///< As the compiler names it, such as "sm_90"; empty if unknown.
  int cus = 0;
  double clock_mhz = 0;  ///< The highest that the device reports, not what it ran at.
  std::string modes;     ///< Such as ":sramecc+:xnack-". Not stored.
};

struct Measurement {
  Platform platform = Platform::Amd;
  DeviceDescription device;
  int runtime_version = 0;
  std::string compiler;  ///< Empty if the code came compiled.

  std::string code_hash;  ///< Of the file that the launch names.
  std::string kernel;     ///< The symbol.
  LaunchRecord launch;
  std::vector<std::uint32_t> argument_offsets;
  std::uint32_t argument_bytes = 0;

  int warmups = 0;
  bool cold_caches = true;
  std::vector<double> samples_us;

  std::filesystem::path data_folder;
  std::vector<int> outputs;  ///< Argument numbers, from 0.
  std::vector<std::string> counters;
  bool thread_trace = false;
  std::vector<std::string> warnings;  ///< What was asked for and could not be had.

  std::filesystem::path code_object() const {
    return data_folder / (platform == Platform::Nvidia ? "code.ptx" : "code.hsaco");
  }
  std::filesystem::path output(int argument) const { return data_folder / ("arg" + std::to_string(argument) + ".npy"); }
  std::filesystem::path counters_folder() const { return data_folder / "counters"; }
  std::filesystem::path trace_folder() const { return data_folder / "trace"; }
};

/// Throws InputError.
Measurement read_measurement(const std::filesystem::path& file);

/// Writes the file alone. The data folder must be beside it.
void write_measurement(const std::filesystem::path& file, const Measurement& measurement);

}  // namespace cdnasim
