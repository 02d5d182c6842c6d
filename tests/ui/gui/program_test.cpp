// Whole programs in the window: running one, listing its launches, and opening and saving one of them.
#include <random>

#include <fmt/core.h>

#include "sim/launch/launch.h"
#include "tests/ui/gui/inputs.h"
#include "tests/ui/gui/screen.h"
#include "ui/gui/state/workspace_file.h"

namespace cdnasim::gui {
namespace {

constexpr std::string_view kTwoKernels = R"(#include <hip/hip_runtime.h>
#include <unistd.h>
#include <cstdio>
#include <cstring>
#include "trips.h"

__device__ int trips;
__constant__ int unused = 1;

// The loop's length comes from a variable, and its data through a pointer in a buffer.
__global__ void gather(float* const* rows, float* out) {
  for (int i = 0; i < trips; ++i) out[threadIdx.x] += rows[0][i * 64 + threadIdx.x];
}

__global__ void racy(float* out) {
  __shared__ float tile[128];
  tile[threadIdx.x] = out[threadIdx.x];
  out[threadIdx.x] = tile[127 - threadIdx.x];
}

int main(int argc, char** argv) {
  float *data, *out, **rows;
  const int count = kTrips;
  if (hipMalloc(&data, 4 * 64 * count + 64) || hipMalloc(&out, 512) || hipMalloc(&rows, 8)) return 1;
  const float* inside = data + 16;
  if (hipMemcpy(rows, &inside, 8, hipMemcpyHostToDevice) || hipMemcpyToSymbol(HIP_SYMBOL(trips), &count, 4)) return 1;
  if (hipMemcpyToSymbol(HIP_SYMBOL(unused), &count, 4)) return 1;
  racy<<<1, 128>>>(out);
  for (int i = 0; i < 20; ++i) gather<<<1, 64>>>(rows, out);
  if (hipDeviceSynchronize()) return 1;
  for (int i = 1; i < argc; ++i) std::printf("argument [%s]\n", argv[i]);
  if (argc == 3 && std::strcmp(argv[1], "hang") == 0) {
    if (const int child = fork()) {
      FILE* file = std::fopen(argv[2], "w");
      std::fprintf(file, "%d %d\n", getpid(), child);
      std::fclose(file);
    }
    sleep(600);
  }
  return argc > 1 ? 7 : 0;
}
)";

/// One for all cases, so that it is compiled once.
const testing::ScratchFolder& program_sources() {
  static const testing::ScratchFolder folder;
  if (!exists(folder.path() / "two.hip")) {
    create_directory(folder.path() / "headers");
    folder.write("headers/trips.h", "constexpr int kTrips = 24;\n");
    folder.write("two.hip", kTwoKernels);
  }
  return folder;
}

ProfileRequest two_kernels(Workspace& workspace, std::vector<std::string> arguments = {}) {
  workspace.machine_options.include_folders = {program_sources().path() / "headers"};
  arguments.insert(arguments.begin(), program_sources().path() / "two.hip");
  return workspace.program_request(std::move(arguments));
}

TEST_CASE("a recording that is opened beside a program validates all of it") {
  Headless window({1440, 900});
  window.workspace.run_program(two_kernels(window.workspace));
  settle(window.workspace);
  const testing::ScratchFolder folder;
  window.workspace.validation.against =
      folder.write("1_kernel_trace.csv",
                   "Kernel_Name,Dispatch_Id,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp\n"
                   "racy,1,128,128,0,3000\ngather,2,64,64,10000,19000\n");
  window.workspace.view = View::Validation;
  CHECK(shows(window, "Whole program"));
  settle(window.workspace);
  CHECK(shows(window, "2 calls together"));
}

TEST_CASE("folding keeps every launch once and in order, and a loop takes one row for each of its launches") {
  const std::vector<std::size_t> program{0, 1, 1, 1, 2, 3, 3, 2, 3, 3, 2, 3, 3, 4};
  const std::vector<LaunchRow> rows = fold_launches(program);
  REQUIRE(rows.size() == 6);
  CHECK(std::tuple(rows[1].first, rows[1].count, rows[1].last()) == std::tuple(1U, 3U, 3U));
  CHECK(std::tuple(rows[3].first, rows[3].period, rows[3].last()) == std::tuple(5U, 3U, 11U));

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    std::vector<std::size_t> launches(random() % 60), unfolded(launches.size(), 9);
    for (std::size_t& launch : launches) launch = random() % 3;
    std::size_t covered = 0;
    for (const LaunchRow& row : fold_launches(launches)) {
      for (std::size_t at = row.first; at <= row.last(); at += row.period) unfolded.at(at) = launches[row.first];
      covered += row.count;
    }
    CHECK(unfolded == launches);
    CHECK(covered == launches.size());
  }
}

TEST_CASE("only a main that is defined makes HIP source a program") {
  const testing::ScratchFolder folder;
  const auto runs = [&](std::string_view text) { return is_program_source(folder.write("k.hip", text)); };
  CHECK(runs("char quote = '\"';\nint\nmain /* here */ (int argc, char** argv) {}"));
  CHECK(runs("auto main() -> int {}"));
  CHECK_FALSE(runs("// int main() {}\n/* int main() {} */ const char* text = \"\\\" int main(\"; /* open"));
  CHECK_FALSE(runs("__device__ int domain(int main) { return main_loop(); }"));
  CHECK_FALSE(is_program_source(folder.write("k.s", "int main() {}")));
}

TEST_CASE("a program's kernels, launches, findings and output are shown, and a click opens a launch") {
  Headless window({2200, 1400});
  Workspace& workspace = window.workspace;
  const testing::ScratchFolder folder;
  ProfileRequest request = two_kernels(workspace, {"two words; $HOME"});
  request.options.check = true;
  request.output = folder.path() / "out";
  workspace.run_program(request);
  settle(workspace);
  REQUIRE(workspace.session.error() == "");
  for (const char* text : {"argument [two words; $HOME]", "Its exit status is 7", "racy, launch 1", "no barrier"})
    CHECK_MESSAGE(shows(window, text), text);

  // A repeat opens warm, and then takes what it took in the program.
  CHECK(workspace.run().program().name == "gather");
  CHECK(workspace.run().result.cache_state == CacheState::Warm);
  const double repeated_us = workspace.program()->kernels[0].typical->time.time_us;
  CHECK(workspace.run().result.time_us == doctest::Approx(repeated_us).epsilon(0.15));
  click(window, "other caches");
  settle(workspace);
  CHECK(workspace.run().result.cache_state == CacheState::Cold);
  CHECK(shows(window, "run alone; in two.hip it took " + time_text(repeated_us) + " with warm caches"));

  for (const auto& input : {request.output, request.output / "profile.json"}) {
    workspace.open(input);
    settle(workspace);
    CHECK(shows(window, "3 to 21 gather 19"));
    click(window, "launch 1");
    settle(workspace);
    CHECK(workspace.view == View::Summary);
    CHECK(workspace.run().program().name == "racy");
  }
  click(window, "launches");
  click(window, "launch 2");
  settle(workspace);
  CHECK(workspace.run().program().name == "gather");
  CHECK(workspace.run().result.cache_state == CacheState::Cold);

  const Snippet snippet(workspace);
  CHECK(workspace.program() == nullptr);
  workspace.session.undo();
  settle(workspace);
  REQUIRE(workspace.program() != nullptr);

  rewrite(request.output / "profile.json", "{");
  CHECK(workspace.follow_files());
  settle(workspace);
  CHECK_CONTAINS(workspace.session.error(), "profile.json: it is damaged");
}

TEST_CASE("an edited launch is saved with its pointers, variables and data, and outlives its temporary folder") {
  const testing::ScratchFolder folder;
  std::filesystem::path temporary;
  std::map<std::string, std::int64_t> counters;
  {
    Workspace workspace;
    workspace.open(std::filesystem::path(two_kernels(workspace).command[0]));
    settle(workspace);
    REQUIRE(workspace.has_run());
    temporary = workspace.program()->folder;
    workspace.select(0);
    workspace.duplicate_selected();
    settle(workspace);
    REQUIRE(workspace.session.error() == "");
    counters = workspace.run().result.counters;
    CHECK_FALSE(suggested_save_path(workspace.run(), workspace.session.variant()).has_parent_path());
    workspace.session.save(workspace.session.files_for(folder.path() / "mine.s"));
    workspace.session.save(workspace_files(workspace.snapshot(), folder.path() / "day.cdnawork"));
  }
  CHECK_FALSE(exists(temporary));
  Workspace reopened;
  reopened.open(folder.path() / "day.cdnawork");
  settle(reopened);
  REQUIRE(reopened.program() != nullptr);
  CHECK(reopened.program()->profile.launches.size() == 21);
  CHECK(reopened.run().result.counters == counters);

  const Launch launch = read_launch(folder.path() / "mine.s.toml");
  CHECK(launch.variables.size() == 2);
  CHECK(launch.arguments[0].buffer->pointers.at(0).plus == 64);

  Workspace later;
  later.open(folder.path() / "mine.s");
  settle(later);
  REQUIRE(later.session.error() == "");
  CHECK(later.run().result.counters.at("SQ_INSTS_VMEM_WR") == 24);
  CHECK(later.run().result.counters.at("SQ_INSTS") == counters.at("SQ_INSTS"));
}

TEST_CASE("HIP source with main is only code once its launch is given, and -I reaches its compile") {
  Workspace workspace;
  const std::filesystem::path file = two_kernels(workspace).command[0];
  Source source{workspace.machine_options};
  source.request.input = file;
  source.request.kernel = "racy";
  source.request.arguments = {"buffer=f32,count=128"};
  workspace.open(source);
  settle(workspace);
  CHECK(workspace.session.error() == "");
  CHECK(workspace.has_run());
  CHECK(workspace.program() == nullptr);
}

TEST_CASE("neither cancelling a program nor closing the window leaves a process of it") {
  const testing::ScratchFolder folder;
  const auto file = folder.path() / "processes";
  std::optional<Workspace> workspace(std::in_place);
  workspace->run_program(two_kernels(*workspace, {"hang", file}));
  while (workspace->status().busy && !(exists(file) && read_file(file, kMiB).ends_with('\n'))) {
    workspace->update();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const std::string processes = read_file(file, kMiB);
  const auto is_running = [](std::string_view process) {
    std::error_code gone;
    return !std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), gone).empty();
  };
  CHECK(std::ranges::count_if(split(trim(processes), ' '), is_running) == 2);
  SUBCASE("cancelling") {
    workspace->cancel();
    settle(*workspace);
    REQUIRE(workspace->program() != nullptr);
    CHECK(workspace->program()->profile.error == "the program was interrupted after 21 launches");
  }
  SUBCASE("closing") { workspace.reset(); }
  CHECK(std::ranges::none_of(split(trim(processes), ' '), is_running));
}

TEST_CASE("a long program draws only the rows in sight, and says what its file leaves out") {
  Profile profile{.command = {"long"}, .timed = std::vector<TimedLaunch>(1000)};
  for (std::size_t i = 0; i < profile.timed.size(); ++i) {
    profile.timed[i].kernel = profile.timed[i].symbol = fmt::format("kernel_{}", i);
    profile.timed[i].time.time_us = 1;
  }
  for (std::size_t i = 0; i < 100'005; ++i) profile.launches.push_back(i % profile.timed.size());
  const testing::ScratchFolder folder;
  Headless window({2200, 720});
  window.workspace.open(folder.write("profile.json", profile_json(profile)));
  settle(window.workspace);
  REQUIRE(window.workspace.program() != nullptr);
  CHECK(window.workspace.program()->rows.size() == 100'000);
  CHECK(shows(window, "The program made 5 more launches"));
  CHECK(landmarks().size() < 100);
  click(window, "launch 1");  // It was not saved.
  CHECK(window.workspace.view == View::Program);
}

}  // namespace
}  // namespace cdnasim::gui
