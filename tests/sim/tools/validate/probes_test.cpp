#include "sim/tools/validate/probes.h"

#include <set>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/launch/launch_checks.h"
#include "sim/launch/measurement.h"
#include "sim/launch/npy.h"
#include "sim/support/text.h"
#include "sim/tools/validate/calibration.h"
#include "sim/tools/validate/value_search.h"
#include "tests/sim/tools/validate/round_trip.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::validation {
namespace {

const ValidationOptions kOptions{.run = {.engine = {.threads = 1}}};

/// A quarter of a product's CUs, bandwidths and power, which takes a quarter of the time to simulate.
std::string quarter_of(const std::string& gpu, const testing::ScratchFolder& folder) {
  std::string text = fmt::format("format = 1\nbase = '{}'\nl2.sets = 512\ndevice.cus_per_xcd = 8\n", gpu);
  const std::set<std::string> divided{"l2.channels",  "fabric.read_gb_per_s", "fabric.write_gb_per_s", "llc.channels",
                                      "llc.gb_per_s", "hbm.peak_gb_per_s",    "power.budget_w"};
  for (const MachineValue& value : list_machine_values(gpu)) {
    if (divided.contains(value.key)) text += fmt::format("{} = {}\n", value.key, *parse_real(value.value) / 4);
  }
  return folder.write("quarter.toml", text);
}

void check_found(const std::string& key, const std::string& found, const std::string& truth) {
  CAPTURE(key);
  CAPTURE(found);
  CAPTURE(truth);
  const auto number = parse_real(truth);
  CHECK((number ? std::abs(parse_real(found).value_or(0) / *number - 1) <= 0.05 : found == truth));
}

std::vector<ProbedValue> values_of(const ValidationReport& report) {
  std::vector<ProbedValue> values;
  for (const Validation& launch : report.launches) std::ranges::copy(launch.probed, std::back_inserter(values));
  return values;
}

TEST_CASE("on the machine as configured, every probe finds its value unchanged") {
  const testing::ScratchFolder folder;
  const testing::RoundTrip trip{.gpu = quarter_of("mi355x", folder), .stretch = 1, .shrink = 4};
  const std::vector<ProbedValue> values = values_of(trip.run(launch_files_in("kernels/probes"), kOptions));
  CHECK(values.size() == 74);
  for (const ProbedValue& value : values) CHECK(value.key + value.measured == value.key + value.configured);
}

TEST_CASE("on a machine that differs in every value at once, each is found within 5%") {
  const testing::ScratchFolder folder;
  testing::RoundTrip trip{.gpu = quarter_of("mi300x", folder), .shrink = 4};
  trip.truth = testing::other_machine(trip.gpu);
  trip.truth.insert(
      {{"device.cus_per_xcd", "10"}, {"lds.read_b128.groups", "crossed_quarters"}, {"lds.read_b64.banks", "64"}});
  trip.truth.erase("power.product_pj_4_bit");  // gfx942 has no such MFMA.
  const ValidationReport report = trip.run(launch_files_in("kernels/probes"), kOptions);
  for (const ProbedValue& value : values_of(report)) {
    CAPTURE(value.key);
    CHECK((value.verdict == Verdict::Fail) == trip.truth.contains(value.key));
  }
  for (const MachineValue& value : list_machine_values(folder.write("mine.toml", corrected_machine(report)))) {
    CHECK((value.source == "a \"simulated\" GPU") == trip.truth.contains(value.key));
    if (trip.truth.contains(value.key)) check_found(value.key, value.value, trip.truth.at(value.key));
  }
}

TEST_CASE("the widths of the LDS's ports, the MFMAs' pace and the XCDs are found") {
  const testing::RoundTrip trip{
      "mi300x", {{"lds.return_bytes", "32"}, {"lds.send_dword", "8"}, {"mfma.pass", "8"}, {"device.xcds", "4"}}};
  std::vector<std::filesystem::path> probes;
  for (const char* name : {"lds_read_rate", "lds_write_rate", "mfma_rate", "mfma_latency", "placement"})
    probes.emplace_back(fmt::format("kernels/probes/{}.toml", name));
  const std::vector<ProbedValue> found = trip.run(probes, kOptions).contradicted();
  CHECK(found.size() == 5);
  for (const ProbedValue& value : found) CHECK(value.measured == trip.truth.at(value.key));
}

TEST_CASE("the clock from two short launches is that of a long one") {
  const testing::ScratchFolder folder;
  Job job = testing::probe_job("kernels/probes/power_from_lds.toml", quarter_of("mi300x", folder));
  job.launch.grid[0] /= 4;
  const double settled = simulate_probe(job, read_probe(job.launch), {}, {}).reading();
  job.launch.arguments[kProbeDuration].bits = 1'000'000;
  CHECK(settled == doctest::Approx(simulate(job, {.engine = {.allow_sampling = false}}).clock_mhz).epsilon(0.015));
  CHECK(settled < 0.8 * 2100);
}

TEST_CASE("a search crosses flat parts and steps, and keeps a value that does not show") {
  const auto found = [](double configured, bool whole, double measured, double (*reading)(double)) {
    ValueSearch search(configured, {0, 1e6, whole}, measured);
    search.run(reading);
    return search.value();
  };
  CHECK(found(5000, false, 0.5, [](double rate) { return 1000 / rate; }) == doctest::Approx(2000).epsilon(0.005));
  CHECK(found(2, true, 13, [](double cycles) { return std::max(9.0, cycles); }) == 13);
  CHECK(found(48, true, 72.3, [](double cycles) { return 8 + 4 * std::ceil(cycles / 4); }) == 64);
  CHECK(found(47, true, 56.3, [](double cycles) { return 8 + 4 * std::ceil(cycles / 4); }) == 47);
  CHECK(found(3, true, 900, [](double lines) { return 900 / (lines + 1); }) == 0);
  CHECK(found(7, false, 101, [](double) { return 100.0; }) == 7);
}

TEST_CASE("a folder of measured probes gives a machine file in one command") {
  const testing::ScratchFolder folder;
  for (const std::string name : {"launch_overhead", "launch_write_back"}) {
    const Job job = testing::probe_job("kernels/probes/" + name + ".toml", "mi300x");
    const MeasuredProbe taken =
        simulate_probe(job, read_probe(job.launch), {"clock.launch_us=3", "clock.write_back_us_per_mb=0.2"}, {});
    const Measurement measurement{.device = {"Made-up MI300X", "gfx942", 304},
                                  .code_hash = hash_of_code(job.launch.code),
                                  .kernel = job.program->symbol,
                                  .launch = record_of(job.launch),
                                  .samples_us = {taken.time_us},
                                  .data_folder = folder.write(name + "/empty", "").parent_path(),
                                  .outputs = {0}};
    write_npy(measurement.output(0), ElementType::F32, "1111");
    write_measurement(folder.path() / (name + ".json"), measurement);
  }
  write_corrected_machine(validate({.input = "kernels/probes"}, {.against = folder.path()}), folder.path() / "m.toml");
  const MemoryValues::Clock clock = load_machine(folder.path() / "m.toml").memory.clock;
  CHECK(clock.launch_us == doctest::Approx(3).epsilon(0.01));
  CHECK(clock.write_back_us_per_mb == doctest::Approx(0.2).epsilon(0.01));
}

TEST_CASE("readings that no value explains fail and correct nothing") {
  std::vector<MeasuredProbe> probes;
  for (const char* file : {"kernels/probes/lanes_read_b32.toml", "kernels/probes/mfma_rate.toml"}) {
    const Job job = testing::probe_job(file, "mi300x");
    const std::string nonsense(job.launch.arguments[0].buffer->bytes(), 'Z');
    probes.push_back({job, read_probe(job.launch), readings_in(job, nonsense)});
  }
  ValidationReport report;
  for (const auto& values : find_machine_values(probes, kOptions))
    report.launches.push_back({.gpu_argument = "mi300x", .probed = values});
  CHECK(report.contradicted().size() == 2);
  CHECK_FALSE(contains(corrected_machine(report), "value ="));
  CHECK_CONTAINS(testing::error_message([] { corrected_machine({}); }), "none of the launches is a probe");
}

}  // namespace
}  // namespace cdnasim::validation
