#include <algorithm>

#include "sim/run/run.h"
#include "tests/sim/sampling/launches.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

constexpr const char* kKernels = R"(#include <hip/hip_runtime.h>
__device__ void pass_time(int turns) {
  _Pragma("nounroll") for (int i = 0; i < turns; ++i) asm volatile("s_nop 0");
}

extern "C" __global__ void reach(int* data, unsigned workgroup, unsigned index) {
  pass_time(40);
  data[threadIdx.x] = data[blockIdx.x == workgroup ? index : 64];
}

extern "C" __global__ void queue(unsigned* next, unsigned items, unsigned) {
  while (__builtin_amdgcn_readfirstlane(threadIdx.x == 0 ? atomicAdd(next, 1) : 0) < items) pass_time(200);
}

extern "C" __global__ void late_queue(unsigned* next, unsigned first, unsigned items) {
  pass_time(40);
  if (blockIdx.x < first) return;
  while (__builtin_amdgcn_readfirstlane(threadIdx.x == 0 ? atomicAdd(next, 1) : 0) < items) pass_time(10);
}

// Each turn's count comes back through memory.
extern "C" __global__ void own_stores(unsigned* data, unsigned turns, unsigned) {
  unsigned* mine = data + blockIdx.x % 1024 * 32;
  for (unsigned turn = 0; turn < turns; turn = *mine) {
    *mine = turn + 1;
    asm volatile("" ::: "memory");
    pass_time(20);
  }
})";

Job small_launch(std::string_view name) {
  const auto launches = large_launches(GpuSize::Small);
  return prepare(std::ranges::find(launches, name, &LargeLaunch::name)->request);
}

Job own_launch(const std::string& kernel, std::uint32_t workgroups, std::uint32_t first, std::uint32_t second) {
  static const ScratchFolder kFolder;
  Request request = large_launches(GpuSize::Small).front().request;
  request.input = kFolder.write("k.hip", kKernels);
  request.kernel = kernel;
  request.grid = {workgroups, 1, 1};
  request.block = {64, 1, 1};
  request.arguments = {"buffer=u32,count=32768", "u32=" + std::to_string(first), "u32=" + std::to_string(second)};
  return prepare(request);
}

Result sampled(const Job& job) { return simulate(job, sampling_options(GpuSize::Small)); }

TEST_CASE("a launch that takes a moment is timed in full") {
  CHECK(!simulate(prepare({.input = "kernels/gemm.toml"})).sampled);
}

TEST_CASE("naming one of the engine's options leaves sampling on") {
  CHECK(RunOptions{.engine = {.threads = 2}}.engine.allow_sampling);
}

TEST_CASE("a fault in any workgroup is reported") {
  REQUIRE(sampled(own_launch("reach", 40'000, 0, 0)).sampled);
  for (const std::uint32_t workgroup : {17'001, 23'456, 31'007}) {
    CHECK_CONTAINS(error_message<KernelFault>([&] { sampled(own_launch("reach", 40'000, workgroup, 1 << 28)); }),
                   "workgroup " + std::to_string(workgroup));
  }
}

TEST_CASE("so is a warning") {
  const Result result = sampled(own_launch("reach", 40'000, 23'456, 32768));
  CHECK(result.sampled);
  CHECK(std::ranges::count(result.findings, "read-past-buffer", &Finding::kind) == 1);
}

TEST_CASE("workgroups that take their work from a shared counter are all timed, even if they only start to late") {
  const Result result = sampled(own_launch("queue", 512, 8000, 0));
  CHECK(!result.sampled);
  CHECK(result.counters.at("SQ_INSTS_VMEM") == 8000 + 512);
  CHECK(!sampled(own_launch("late_queue", 40'000, 39'000, 3000)).sampled);
}

TEST_CASE("a wave that is not timed reads what it has stored") {
  const Result result = sampled(own_launch("own_stores", 1024, 100, 0));
  CHECK(result.sampled);
  CHECK(result.counters.at("SQ_INSTS_VMEM_WR") == 1024 * 100);
}

TEST_CASE("a sampled result does not depend on the threads") {
  const Job job = small_launch("a ragged row for each wave");
  RunOptions options = sampling_options(GpuSize::Small);
  options.engine.threads = 1;
  const Result one = simulate(job, options);
  options.engine.threads = 2;
  const Result two = simulate(job, options);
  CHECK(one.sampled);
  CHECK(one.cycles == two.cycles);
  CHECK(one.counters == two.counters);
}

TEST_CASE("a sampled result has every workgroup once, within the launch, and records the first timed part") {
  RunOptions options = sampling_options(GpuSize::Small);
  options.engine.record.cus = {CuId{}};
  const Result result = simulate(small_launch("GEMM with a short K"), options);
  REQUIRE(result.sampled);
  REQUIRE(result.workgroup_spans.size() == result.workgroups);
  for (std::uint64_t number = 0; const WorkgroupSpan& span : result.workgroup_spans)
    REQUIRE((span.workgroup == number++ && span.begin < span.end && span.end <= result.cycles));
  CHECK(result.recording.truncated);
  CHECK(!result.recording.waves.empty());
  for (const WaveTrace& wave : result.recording.waves) CHECK(wave.causes.total() == wave.end - wave.begin);
}

TEST_CASE("progress tells the share that is done while no workgroup has ended") {
  const auto worst_error = [](const Job& job) {
    std::vector<Progress> reports;
    const auto keep = [&](const Progress& progress) {
      if (progress.workgroups_done == 0 && progress.done > 0) reports.push_back(progress);
      return true;
    };
    RunOptions options = sampling_options(GpuSize::Small);
    options.engine.allow_sampling = false;
    options.engine.progress = keep;
    const Result result = simulate(job, options);
    REQUIRE(!reports.empty());
    double worst = 0;
    for (const Progress& report : reports)
      worst = std::max(worst, std::abs(report.done - static_cast<double>(report.wave_instructions) /
                                                         static_cast<double>(result.wave_instructions)));
    return worst;
  };
  CHECK(worst_error(small_launch("persistent GEMM")) < 0.05);
  CHECK(worst_error(own_launch("queue", 128, 8000, 0)) < 0.05);
}

TEST_CASE("warm caches hold what the same launch read before") {
  const auto run = [](const std::string& setting) {
    return simulate(prepare({.input = "kernels/transpose.toml", .settings = {setting}}));
  };
  const Result llc = run("llc.starts_warm=true");
  CHECK(llc.llc_reads.misses == 0);
  CHECK(llc.xcd_stats[0].l2_reads.hits == 0);
  CHECK(run("l2.starts_warm=true").xcd_stats[0].l2_reads.misses == 0);
}

}  // namespace
}  // namespace cdnasim::testing
