#include <doctest/doctest.h>

#include "sim/analysis/cdnasim.h"
#include "sim/engine/sample.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

TEST_CASE("a sampled GEMM agrees with the full run at a fraction of the work") {
  const Job job = prepare({.input = "kernels/gemm_4096.toml"});
  const Result full = simulate(job, {.engine = {.allow_sampling = false}});
  const Result sampled = simulate(job);
  CHECK((sampled.sampled && !full.sampled));
  CHECK(sampled.wave_instructions * 8 < full.wave_instructions);
  CHECK(sampled.time_us == doctest::Approx(full.time_us).epsilon(0.03));
  for (const char* counter : {"SQ_WAVES", "SQ_INSTS_MFMA", "SQ_LDS_IDX_ACTIVE", "TCP_TCC_WRITE_REQ"}) {
    CHECK(sampled.counters.at(counter) == full.counters.at(counter));
  }
}

TEST_CASE("a launch under 20 million instructions is not sampled") {
  CHECK(!simulate(prepare({.input = "kernels/transpose.toml"})).sampled);
}

TEST_CASE("workgroups that take their work from a shared counter are all run") {
  const testing::ScratchFolder folder;
  const auto code = folder.write("queue.hip", R"(
    #include <hip/hip_runtime.h>
    extern "C" __global__ void queue(unsigned* next, unsigned items) {
      while (__builtin_amdgcn_readfirstlane(threadIdx.x == 0 ? atomicAdd(next, 1) : 0) < items) {
        for (int i = 0; i < 500; ++i) asm volatile("s_nop 0");
      }
    })");
  const Result result = simulate(prepare({.input = code,
                                          .grid = Dimensions{512, 1, 1},
                                          .block = Dimensions{64, 1, 1},
                                          .arguments = {"buffer=u32,count=1", "u32=600"}}));
  CHECK(!result.sampled);
  CHECK(result.counters.at("SQ_INSTS_VMEM") == 600 + 512);
}

TEST_CASE("long waves do not end the sampling") {
  const testing::ScratchFolder folder;
  const auto code = folder.write("long.hip", R"(
    #include <hip/hip_runtime.h>
    extern "C" __global__ void lasting() {
      _Pragma("nounroll") for (int i = 0; i < 8000; ++i) asm volatile("s_nop 0");
    })");
  CHECK(simulate(prepare({.input = code, .grid = Dimensions{1024, 1, 1}, .block = Dimensions{64, 1, 1}})).sampled);
}

TEST_CASE("uneven workgroups are all run") {
  const testing::ScratchFolder folder;
  const auto code = folder.write("uneven.hip", R"(
    #include <hip/hip_runtime.h>
    extern "C" __global__ void uneven() {
      for (int i = 0; i < (blockIdx.x % 8 == 0 ? 2000 : 1); ++i) asm volatile("s_nop 0");
    })");
  CHECK(!simulate(prepare({.input = code, .grid = Dimensions{4096, 1, 1}, .block = Dimensions{64, 1, 1}})).sampled);
}

TEST_CASE("the rounds that run reach from the first to the last, and the tail follows") {
  const Sample sample{.round = 10, .rounds = 100, .rounds_run = 8, .tail = 3};
  CHECK(sample.position_in_launch(19) == 19);
  CHECK(sample.position_in_launch(79) == 999);
  CHECK(sample.position_in_launch(82) == 1002);
  for (std::uint64_t position = 1; position < sample.workgroups_run(); ++position) {
    CHECK(sample.position_in_launch(position) > sample.position_in_launch(position - 1));
  }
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
}  // namespace cdnasim
