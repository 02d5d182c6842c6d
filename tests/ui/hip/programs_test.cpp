// A program that is built with HIP's real headers, under `cdnasim profile`.
#include <fstream>

#include <doctest/doctest.h>

#include "sim/launch/element_type.h"
#include "sim/load/hip/compile.h"
#include "sim/support/process.h"
#include "sim/tools/profile/profile.h"
#include "sim/tools/profile/program_process.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

const fs::path& calls_program() {
  static const TemporaryFolder folder;
  static const fs::path program = [] {
    load::build_hip_program("tests/ui/hip/calls.hip", {}, profiling::stand_in_folder() / "libamdhip64.so.6",
                            folder.path() / "calls");
    return folder.path() / "calls";
  }();
  return program;
}

ProcessOutput under(Words options, const Words& arguments) {
  options.insert(options.begin(), CDNASIM);
  options.insert(options.end(), {"--threads", "1", "--", calls_program()});
  options.insert(options.end(), arguments.begin(), arguments.end());
  return run_process(options);
}

std::ptrdiff_t files_in(const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); }

TEST_CASE("calls do what HIP documents, and the user hears of those that fail") {
  const testing::ScratchFolder folder;
  const std::string code = folder.path() / "axpy.hsaco";
  REQUIRE(
      run_process({"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "tests/kernels/runner/axpy.s", "-o", code})
          .status == 0);
  const ProcessOutput output = under({"profile"}, {"calls", code});
  INFO(output.out, output.err);
  CHECK(output.status == 0);
  CHECK(output.peak_kib < 1 << 20);
  CHECK_CONTAINS(output.err, "hipIpcGetMemHandle returns hipErrorNotSupported");
  CHECK_CONTAINS(output.err, "mi300x has ");
  CHECK_CONTAINS(output.err, "over its launch bound of 64 threads");
}

TEST_CASE("a program that is linked against the real HIP 5, with a fixed path to it, gets the stand-in") {
  const testing::ScratchFolder folder;
  const std::string program = folder.path() / "old", source = folder.write("old.c", R"(#include <hip/hip_runtime_api.h>
#include <stdio.h>
int main() {
  hipDeviceProp_t device;
  hipPointerAttribute_t attributes;
  void* data;
  if (hipGetDeviceProperties(&device, 0) || hipMalloc(&data, 4) || hipPointerGetAttributes(&attributes, data)) return 9;
  printf("%s %d %d\n", device.gcnArchName, device.multiProcessorCount, attributes.memoryType == hipMemoryTypeDevice);
})");
  REQUIRE(run_process({"clang-22", "-D__HIP_PLATFORM_AMD__", source, "-lamdhip64", "-o", program,
                       "-Wl,-z,now,--disable-new-dtags,-rpath,/usr/lib/x86_64-linux-gnu"})
              .status == 0);
  const ProcessOutput output = run_process({CDNASIM, "profile", "--gpu", "mi355x", "--", "sh", "-c", program});
  CHECK(output.err == "");
  CHECK(output.out.starts_with("gfx950:sramecc+:xnack- 256 1\n"));
}

TEST_CASE("a loop is timed until it repeats, other work is timed anew, and events add up the launches") {
  const testing::ScratchFolder folder;
  const ProcessOutput output = under({"profile", "--output", folder.path()}, {"loops"});
  REQUIRE(output.status == 0);
  const Profile profile = read_profile(folder.path());
  REQUIRE(profile.launches.size() == 1056);
  CHECK(profile.timed.size() < 12);
  const auto launch = [&](int at) { return profile.timed[profile.launches[at]]; };
  double time_us = 0;
  for (int at = 0; at < 1050; ++at) time_us += launch(at).time.time_us;
  CHECK(std::stod(output.out) == doctest::Approx(time_us).epsilon(1e-5));
  CHECK(launch(0).time.cache_state == CacheState::Cold);
  CHECK(launch(999).time.cache_state == CacheState::Warm);
  CHECK(launch(999).launch_file == launch(0).launch_file);
  CHECK(launch(1055).counters["SQ_INSTS"] > 10 * launch(1054).counters["SQ_INSTS"]);
  CHECK(launch(1055).launch_file != launch(1054).launch_file);

  const std::string only = under({"profile", "--kernel", "spin"}, {"loops"}).out;
  CHECK_CONTAINS(only, "5 launches of 1 kernel");
  CHECK_CONTAINS(only, "--kernel left 1,051 launches untimed");
  CHECK(under({"check", "--kernel", "misspelt"}, {"race"}).status == 2);
}

TEST_CASE("a launch that takes an earlier one's time still displaces what the caches hold") {
  const testing::ScratchFolder folder;
  REQUIRE(
      under({"profile", "--set", "l2.sets=1", "--set", "l2.ways=4", "--output", folder.path()}, {"flushes"}).status ==
      0);
  const Profile profile = read_profile(folder.path());
  REQUIRE(profile.launches.size() == 12);
  const auto misses = [&](int at) { return profile.timed[profile.launches[at]].counters.at("TCC_MISS"); };
  CHECK(misses(11) == misses(5));
}

TEST_CASE("kernels' clocks count in every repeat, and run on from one launch to the next") {
  const ProcessOutput output = under({"profile"}, {"clocks"});
  INFO(output.out, output.err);
  CHECK(output.status == 0);
}

TEST_CASE("a saved launch computes alone what it did in the program, and equal data is stored once") {
  const testing::ScratchFolder folder;
  REQUIRE(under({"profile", "--output", folder.path()}, {"pointers"}).status == 0);
  const Profile profile = read_profile(folder.path());
  REQUIRE(profile.timed.size() == 2);
  const fs::path file = folder.path() / profile.timed[1].launch_file;
  std::string out;
  const Result result = simulate(prepare({.input = file}), {.on_buffer = [&](int, const std::string& bytes) {
                                   if (bytes.size() == 512) out = bytes;
                                 }});
  REQUIRE(out.size() == 512);
  CHECK(element_at(ElementType::I32, out, 63) == 100);
  CHECK(element_at(ElementType::I32, out, 127) == 125);
  CHECK(result.counters.at("SQ_INSTS") == profile.timed[1].counters.at("SQ_INSTS"));
  CHECK(std::ranges::count(result.findings, Severity::Warning, &Finding::severity) == 0);

  const std::ptrdiff_t stored = files_in(folder.path() / "data");
  fs::remove(file);
  for (const BufferSpec& buffer : read_launch(folder.path() / profile.timed[0].launch_file).buffers)
    CHECK(fs::exists(buffer.file));
  // The table, its two allocations, the output, two variables that are set, and the zeros of a third.
  CHECK(stored <= 7);
}

TEST_CASE("a new profile replaces an earlier one, but never an edit") {
  const testing::ScratchFolder folder;
  const Words options{"profile", "--output", folder.path()};
  REQUIRE(under(options, {"pointers"}).status == 0);
  REQUIRE(under(options, {"race"}).status == 0);
  CHECK_CONTAINS(under(options, {"nothing"}).out, "keeps its earlier profile");
  CHECK(files_in(folder.path()) == 3);
  std::ofstream(folder.path() / "0001-racy.toml", std::ios::app) << "# mine\n";
  CHECK_CONTAINS(under(options, {"pointers"}).err, "0001-racy.toml: it has been edited");
  folder.write("profile.json", "{}");
  CHECK_CONTAINS(under(options, {"pointers"}).err, "cdnasim profile did not write this");
}

TEST_CASE("profile format 1 opens, and a damaged or newer file is refused") {
  const fs::path fixture = "tests/ui/hip/profile_format_1.json";
  const Profile profile = read_profile(fixture);
  CHECK(profile.launches == std::vector<std::size_t>{0, 1, 1});
  CHECK(profile.timed.at(1).time.time_us == 3.5);
  CHECK(profile.timed.at(1).launch_file == "0001-scale.toml");
  CHECK(profile.findings.at(0).finding.severity == Severity::Error);

  const auto refused = [&](const std::string& part, const std::string& replacement) {
    const testing::ScratchFolder folder;
    std::string text = read_text(fixture, kMiB);
    folder.write(kProfileFile, text.replace(text.rfind(part), part.size(), replacement));
    return testing::error_message([&] { read_profile(folder.path()); });
  };
  CHECK_CONTAINS(refused("\"format\": 1", "\"format\": 2"), "profile format 2 is not format 1");
  CHECK_CONTAINS(refused("0001-scale", "../scale"), "not the name of a launch file in this folder");
  CHECK_CONTAINS(refused("]", ""), "profile.json: it is damaged");
}

TEST_CASE("check runs the checker on a program's launches") {
  const ProcessOutput racy = under({"check"}, {"race"});
  CHECK(racy.status == 1);
  CHECK_CONTAINS(racy.out, "In racy, launch 1: ");
  CHECK(under({"check"}, {"pointers"}).status == 0);
}

TEST_CASE("however a program ends, its launches are reported and nothing is left half done") {
  const std::tuple<const char*, int, const char*> endings[] = {
      {"exit", 7, ""},
      {"crash", 139, "killed by signal 11"},
      {"interrupt", 130, "interrupted after 1 launch"},
      {"beyond", 3, "just past the end of allocation 2 (256 bytes"},
      {"beyond", 3, "launch 2, add<<<(2, 1, 1), (64, 1, 1)>>>: calls.hip:"},
      {"freed", 3, "which has been freed"}};
  for (const auto& [how, status, message] : endings) {
    const testing::ScratchFolder folder;
    const ProcessOutput output = under({"profile", "--output", folder.path()}, {"ends", how});
    CHECK(output.status == status);
    CHECK_CONTAINS(output.err, message);
    CHECK_CONTAINS(output.out, "1 launch of 1 kernel");
    CHECK(read_profile(folder.path()).launches.size() == 1);
    CHECK(files_in(folder.path()) == 3);
  }
}

TEST_CASE("a fork cannot use its parent's device, and is not left running") {
  const ProcessOutput output = under({"profile"}, {"forks"});
  CHECK(output.status == 0);
  CHECK_CONTAINS(output.err, "a process cannot use HIP after its parent has");
  CHECK_CONTAINS(output.out, "that the program left running: 1");
  std::string environment;
  std::ifstream("/proc/" + std::to_string(std::stoi(output.out)) + "/environ") >> environment;
  CHECK(environment == "");
}

TEST_CASE("what cannot run is refused with the cause") {
  CHECK_CONTAINS(under({"profile", "--gpu", "mi355x"}, {"race"}).err, "gfx942");
  CHECK(under({"profile", "--gpu", "mi355x"}, {"race"}).status == 2);
  CHECK_CONTAINS(run_process({CDNASIM, "profile", "--", "absent-program"}).err, "absent-program: cannot run");
  CHECK_CONTAINS(run_process({CDNASIM, "profile", "--", "true"}).out, "launched no kernel");
  CHECK_CONTAINS(run_process({CDNASIM, "profile"}).err, "give a program");
}

}  // namespace
}  // namespace cdnasim
