// The figures are from the vcopy workloads in ROCm/rocm-systems at 1b1610fc,
// projects/rocprofiler-compute/tests/workloads (MIT licence): three dispatches on each of three GPUs.
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/process.h"
#include "sim/tools/validate/validation.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

using testing::error_message;

struct Recorded {
  const char* machine;  ///< gpu_model, gpu_arch, cu_per_gpu
  std::array<int, 3> hits, misses, nanoseconds;
};

constexpr Recorded kMi300a{"MI300A_A1,gfx942,228", {65998, 65650, 65650}, {131156, 131173, 131170}, {7612, 6009, 6370}};
constexpr Recorded kMi300x{
    "MI300X_A1,gfx942,304", {66160, 65536, 65536}, {131328, 131336, 131333}, {16160, 14640, 13800}};
constexpr Recorded kMi350{"MI350,gfx950,128", {66864, 66864, 66864}, {131138, 131120, 131112}, {21762, 16920, 16864}};

/// A rocprof-compute folder.
class Workload {
 public:
  explicit Workload(const Recorded& recorded) {
    std::string rows =
        "Dispatch_ID,Grid_Size,Workgroup_Size,Kernel_Name,SQ_WAVES,SQ_INSTS_VALU,TCP_TCC_READ_REQ_sum,"
        "TCP_TCC_WRITE_REQ_sum,TCC_HIT_sum,TCC_MISS_sum,SQ_INSTS_SENDMSG,Start_Timestamp,End_Timestamp\n";
    for (int i = 0; i < 3; ++i) {
      rows += fmt::format("{},1048576,256,\"vecCopy(double*, double*, double*, int, int) (.kd)\",", i);
      rows += fmt::format("16384,98304,65536,131072,{},{},16384,0,{}\n", recorded.hits[i], recorded.misses[i],
                          recorded.nanoseconds[i]);
    }
    folder_.write("pmc_perf.csv", rows);
    folder_.write("sysinfo.csv", fmt::format("gpu_model,gpu_arch,cu_per_gpu\n{}\n", recorded.machine));
    options.against = folder_.path();
  }

  Validation run() const { return validate(request, options).launches.at(0); }

  Request request{.input = "kernels/vec_copy.toml"};
  // The recordings' times are unreliable, and another compiler built their kernel.
  ValidationOptions options{.tolerances = {{"TCC_HIT", 0.03}, {"TCC_MISS", 0.03}}, .ignored = {"time_us", "SQ_INSTS*"}};

 private:
  testing::ScratchFolder folder_;
};

TEST_CASE("vecCopy agrees with three GPUs: requests exactly, and L2 within 3%") {
  for (const auto& [recorded, gpu] : {std::pair{kMi300a, "mi300a"}, {kMi300x, "mi300x"}, {kMi350, "mi350x"}}) {
    const Validation validation = Workload(recorded).run();
    CHECK(validation.gpu == std::string(gpu));
    CHECK(validation.ok());
    for (const char* name : {"SQ_WAVES", "TCP_TCC_READ_REQ", "TCP_TCC_WRITE_REQ"}) {
      CHECK(validation.row(name)->tolerance == 0);
      CHECK(validation.row(name)->verdict == Verdict::Pass);
    }
    CHECK(validation.row("TCC_HIT")->measured == recorded.hits[1]);
    CHECK(validation.row("TCC_MISS")->verdict == Verdict::Pass);
    CHECK(validation.row("SQ_INSTS_VALU")->verdict == Verdict::Ignored);
    CHECK(validation.unmodelled == std::vector<std::string>{"SQ_INSTS_SENDMSG"});
    CHECK(validation.warnings.back().starts_with("The measured GPU has 128 CUs") == (recorded.hits == kMi350.hits));
  }
}

TEST_CASE("a launch that copies an eighth of the data is out of tolerance") {
  Workload workload(kMi300x);
  workload.request.arguments = {"buffer=f64,count=131072", "buffer=f64,count=131072", "u32=131072"};
  workload.options.dispatch = 0;
  const Validation validation = workload.run();
  CHECK_FALSE(validation.ok());
  CHECK(validation.row("SQ_WAVES")->verdict == Verdict::Pass);
  CHECK(validation.row("TCP_TCC_READ_REQ")->error() == -0.875);
  CHECK(validation.row("time_us")->measured == 16.16);
}

TEST_CASE("the command exits with 0 within tolerance, 1 outside it and 2 for a refusal") {
  const Workload workload(kMi300x);
  const auto run = [&](std::vector<std::string> command) {
    command.insert(command.begin(),
                   {CDNASIM, "validate", "kernels/vec_copy.toml", "--against", workload.options.against});
    return run_process(command);
  };
  const ProcessOutput within = run({"--ignore", "time_us", "--ignore", "SQ_INSTS_VALU"});
  CHECK(within.status == 0);
  CHECK_CONTAINS(within.out, "not modelled: SQ_INSTS_SENDMSG");

  const ProcessOutput outside = run({"--json", "--tolerance", "time_us=0.01"});
  CHECK(outside.status == 1);
  const auto time = nlohmann::json::parse(outside.out).at("rows").at(0);
  CHECK(time.at("name").get<std::string>() == "time_us");
  CHECK(time.at("measured").get<double>() == 14.64);
  CHECK(time.at("predicted").is_number());
  CHECK(time.at("tolerance").get<double>() == 0.01);
  CHECK_FALSE(time.at("ok").get<bool>());

  CHECK(run({"--grid", "512"}).status == 2);
  CHECK_CONTAINS(run({"--tolerance", "time_us=5%"}).err, "expected NAME=FRACTION");
}

TEST_CASE("another launch, kernel or target is refused with the reason") {
  const auto refusal = [](auto change) {
    Workload workload(kMi300x);
    change(workload);
    return error_message([&] { workload.run(); });
  };
  CHECK_CONTAINS(refusal([](Workload& it) { it.request.grid = Dimensions{512, 1, 1}; }),
                 "another launch. The input has 131072x1x1 threads in workgroups of 256x1x1; measured:\n"
                 "  dispatch 0: vecCopy, 1048576 threads");
  CHECK_CONTAINS(refusal([](Workload& it) { it.request.input = "kernels/copy.toml"; }), "none is of the kernel copy");
  CHECK_CONTAINS(refusal([](Workload& it) { it.options.dispatch = 3; }), "none has the id 3");
  CHECK_CONTAINS(refusal([](Workload& it) { it.request.gpu = "mi355x"; }),
                 "another target: gfx942, while mi355x is gfx950; try --gpu mi300x");
}

}  // namespace
}  // namespace cdnasim
