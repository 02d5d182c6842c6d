// The simulator plays the GPU: it runs each probe on a machine with other values, which validation must then find.
#include "sim/tools/validate/probes.h"

#include <map>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/text.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::validation {
namespace {

const ValidationOptions kOptions{.run = {.engine = {.threads = 1}}};

/// Probes that share a source share its compilation.
Job job_of(const std::filesystem::path& file, const std::string& gpu) {
  static std::map<std::pair<std::filesystem::path, std::string>, Job> compiled;
  const Launch launch = read_launch(file);
  const std::pair key(launch.code, gpu);
  if (!compiled.contains(key)) compiled[key] = prepare({.input = file, .gpu = gpu});
  Job job = compiled[key];
  job.launch = launch;
  return job;
}

ValidationReport probe_all(const std::string& gpu, const std::vector<std::string>& true_settings) {
  ValidationReport report;
  for (const auto& file : launch_files_in("kernels/probes")) {
    const Job job = job_of(file, gpu);
    const std::string readings = simulated_readings(job, true_settings, kOptions);
    report.launches.push_back({.gpu_argument = gpu,
                               .source = "a \"simulated\" GPU",
                               .probed = judge_probe(job, read_probe(job.launch), readings, kOptions)});
  }
  return report;
}

/// A wave issues every four cycles, so a latency shows only to that step. Some readings also move with other values.
void check_found(const std::string& key, const std::string& found, const std::string& truth) {
  CAPTURE(key);
  const std::map<std::string, double> coarse{{"dispatch.jitter", 24},
                                             {"host.latency_ns", 20},
                                             {"l2.merge_cycles", 0.2},
                                             {"llc.atomic_ns", 0.5},
                                             {"tlb.miss_ns", 2}};
  if (!contains(key, "latency") && !coarse.contains(key)) {
    CHECK(found == truth);
    return;
  }
  CHECK(std::abs(parse_real(found).value_or(-100) - *parse_real(truth)) < (coarse.contains(key) ? coarse.at(key) : 4));
}

/// How many values there are.
int check_all_found(const ValidationReport& report, const std::map<std::string, std::string>& changed) {
  int probed = 0;
  for (const Validation& launch : report.launches) {
    for (const ProbedValue& value : launch.probed) {
      check_found(value.key, value.measured, changed.contains(value.key) ? changed.at(value.key) : value.configured);
      CHECK((value.verdict == Verdict::Fail) == changed.contains(value.key));
      ++probed;
    }
  }
  return probed;
}

TEST_CASE("every probe recovers the value configured") { CHECK(check_all_found(probe_all("mi355x", {}), {}) == 46); }

TEST_CASE("each changed value is named, and the corrected machine has it") {
  const std::map<std::string, std::string> truth{
      {"device.cus_per_xcd", "20"},
      {"device.xcds", "4"},
      {"dispatch.workgroup_interval", "11.5"},
      {"dispatch.jitter", "600"},
      {"hbm.latency_ns", "320"},
      {"host.latency_ns", "800"},
      {"l1.latency", "132"},
      {"l2.invalidate_ns", "33"},
      {"l2.latency", "260"},
      {"l2.merge_cycles", "3"},
      {"l2.scalar_latency", "200"},
      {"l2.write_back_ns", "70"},
      {"lds.latency", "64"},
      {"lds.read_b128.groups", "crossed_quarters"},
      {"lds.read_b64.banks", "64"},
      {"lds.read_b96.groups", "eighths"},
      {"lds.write_b64.groups", "whole"},
      {"lds.write_b96.groups", "crossed_eighths"},
      {"lds.write_latency", "28"},
      {"llc.atomic_ns", "5.5"},
      {"llc.latency_ns", "80"},
      {"llc.same_line_atomic_ns", "12.3"},
      {"llc.spread_ns", "25"},
      {"mfma.pass", "8"},
      {"scalar_cache.latency", "40"},
      {"tlb.entries", "48"},
  };
  std::vector<std::string> settings;
  settings.reserve(truth.size());
  for (const auto& [key, value] : truth) settings.push_back(fmt::format("{}={}", key, value));
  const ValidationReport report = probe_all("mi300x", settings);
  CHECK(check_all_found(report, truth) == 44);  // gfx942 has no transposed read.

  const testing::ScratchFolder folder;
  for (const MachineValue& value : list_machine_values(folder.write("mine.toml", corrected_machine(report)))) {
    CHECK((value.source == "a \"simulated\" GPU") == truth.contains(value.key));
    if (truth.contains(value.key)) check_found(value.key, value.value, truth.at(value.key));
  }
}

TEST_CASE("the LDS's port widths are found from rates") {
  for (const auto& [file, setting] : {std::pair{"read", "lds.return_bytes=32"}, {"write", "lds.send_dword=8"}}) {
    const Job job = job_of(std::string("kernels/probes/lds_") + file + "_rate.toml", "mi300x");
    const auto found = judge_probe(job, read_probe(job.launch), simulated_readings(job, {setting}, kOptions), kOptions);
    CHECK(found.at(0).key + "=" + found.at(0).measured == setting);
  }
}

TEST_CASE("the time of a TLB miss is found whatever the number of entries") {
  const Job job = job_of("kernels/probes/tlb_miss.toml", "mi300x");
  const std::string readings = simulated_readings(job, {"tlb.miss_ns=80", "tlb.entries=100"}, kOptions);
  check_found("tlb.miss_ns", judge_probe(job, read_probe(job.launch), readings, kOptions).at(0).measured, "80");
}

TEST_CASE("readings that no value explains fail and correct nothing") {
  ValidationReport report;
  for (const char* file : {"kernels/probes/lanes_read_b32.toml", "kernels/probes/mfma_rate.toml"}) {
    const Job job = job_of(file, "mi300x");
    const std::string nonsense(job.launch.arguments[0].buffer->bytes(), 'Z');
    report.launches.push_back(
        {.gpu_argument = "mi300x", .probed = judge_probe(job, read_probe(job.launch), nonsense, kOptions)});
  }
  CHECK(report.contradicted().size() == 2);
  CHECK_FALSE(contains(corrected_machine(report), "value ="));
  CHECK_CONTAINS(testing::error_message([] { corrected_machine({}); }), "none of the launches is a probe");
}

}  // namespace
}  // namespace cdnasim::validation
