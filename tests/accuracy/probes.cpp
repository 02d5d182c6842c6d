// Which uncertain machine values matter, and how well the probes find a machine that differs in all of them.
#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "model/machine/machine_keys.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/installation.h"
#include "sim/support/text.h"
#include "tests/accuracy/tables.h"
#include "tests/sim/tools/validate/round_trip.h"

namespace cdnasim::accuracy {
namespace {

const std::vector<std::string> kProbedGpus{"mi300x", "mi355x"};

std::vector<std::filesystem::path> probe_files() { return launch_files_in(data_folder() / "kernels/probes"); }

/// Launches that are limited by the matrix units and power, by HBM, by writes, by atomics and by their start.
std::vector<Job> ordinary_launches(const std::string& gpu) {
  const std::filesystem::path kernels = data_folder() / "kernels";
  std::vector<Job> jobs;
  for (const char* name : {"gemm.toml", "vec_copy.toml", "transpose.toml", "reduction.toml", "copy.toml"})
    jobs.push_back(prepare({.input = kernels / name, .gpu = gpu}));
  jobs.push_back(prepare({.input = kernels / "gemm_4096.toml", .gpu = gpu, .grid = Dimensions{32, 10, 1}}));
  jobs.push_back(prepare({.input = PROJECT_FOLDER "/tests/accuracy/noise_kernels.hip",
                          .gpu = gpu,
                          .kernel = "scatter_add",
                          .grid = Dimensions{1024, 1, 1},
                          .block = Dimensions{256, 1, 1},
                          .arguments = {"buffer=f32,count=262144", "buffer=f32,count=4096", "u32=4095"}}));
  return jobs;
}

/// The largest change of any time when the value is a quarter higher or lower.
double largest_effect(const std::vector<Job>& jobs, const std::vector<double>& times, const MachineValue& value) {
  Machine machine = *jobs.front().machine;
  const std::vector<MachineKey> keys = keys_of(machine);
  const bool whole = std::holds_alternative<int*>(std::ranges::find(keys, value.key, &MachineKey::name)->value);
  double largest = 0;
  for (const double factor : {0.75, 1.25}) {
    const double changed = *parse_real(value.value) * factor;
    const std::string setting = fmt::format("{}={}", value.key, whole ? std::round(changed) : changed);
    for (std::size_t job = 0; job < jobs.size(); ++job)
      largest = std::max(largest, std::fabs(simulate(with_settings(jobs[job], {setting})).time_us / times[job] - 1));
  }
  return largest;
}

}  // namespace

bool print_unprobed_values(const Inputs& /*inputs*/) {
  std::set<std::string> probed;
  for (const auto& file : probe_files()) {
    for (const std::string& key : read_probe(read_launch(file)).values) probed.insert(key);
  }
  fmt::print("| GPU | fitted or assumed, with no probe | a quarter more or less moves a time by |\n|---|---|--:|\n");
  for (const std::string& gpu : kProbedGpus) {
    const std::vector<Job> jobs = ordinary_launches(gpu);
    std::vector<double> times(jobs.size());
    std::ranges::transform(jobs, times.begin(), [](const Job& job) { return simulate(job).time_us; });
    for (const MachineValue& value : list_machine_values(gpu)) {
      const bool uncertain = value.grade == "fitted" || value.grade == "assumed";
      if (!uncertain || probed.contains(value.key) || parse_real(value.value).value_or(0) == 0) continue;
      fmt::print("| {} | `{}` | {:.1f}% |\n", gpu, value.key, 100 * largest_effect(jobs, times, value));
    }
  }
  fmt::print("\n");
  return true;
}

bool print_round_trip(const Inputs& inputs) {
  fmt::print("| GPU | value | configured | true | found | error |\n|---|---|--:|--:|--:|--:|\n");
  for (const std::string& gpu : kProbedGpus) {
    testing::RoundTrip trip{gpu, testing::other_machine(gpu), 4};
    for (const std::string& setting : inputs.settings)
      trip.truth[std::string(split(setting, '=').front())] = split(setting, '=').back();
    for (const Validation& launch : trip.run(probe_files(), {}).launches) {
      for (const auto& [key, configured, found, evidence, verdict] : launch.probed) {
        const std::string truth = trip.truth.contains(key) ? trip.truth.at(key) : configured;
        if (truth == configured && found == configured) continue;
        const auto expected = parse_real(truth), number = parse_real(found);
        const std::string error = expected && number ? fmt::format("{:+.1f}%", 100 * (*number / *expected - 1))
                                  : found == truth   ? "none"
                                                     : "wrong";
        fmt::print("| {} | `{}` | {} | {} | {} | {} |\n", gpu, key, configured, truth, found, error);
      }
    }
  }
  fmt::print("\n");
  return true;
}

}  // namespace cdnasim::accuracy
