#include <numeric>

#include "tests/sim/sampling/launches.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

constexpr const char* kUntimedKernels = R"(#include <hip/hip_runtime.h>
__device__ int peek(int* flag) { return __hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }

extern "C" __global__ void lengths(int*) {
  _Pragma("nounroll") for (unsigned i = 0; i <= blockIdx.x; ++i) asm volatile("s_nop 0");
}

// Each waits for the one after it, so the last has to start before the first can end.
extern "C" __global__ void chain(int* flags) {
  while (blockIdx.x + 1 < gridDim.x && peek(&flags[blockIdx.x + 1]) == 0) {}
  if (threadIdx.x == 0) atomicAdd(&flags[blockIdx.x], blockIdx.x + 1 < gridDim.x ? peek(&flags[blockIdx.x + 1]) + 1 : 1);
}

extern "C" __global__ void grid_barrier(int* count) {
  if (threadIdx.x > 0) return;
  atomicAdd(count, 1);
  while (atomicAdd(count + 1, 1) >= 0 && peek(count) < gridDim.x) {}
}

extern "C" __global__ void never(int* flags) {
  while (peek(flags) == 0) {}
}

extern "C" __global__ void endless(int*) {
  for (unsigned i = blockIdx.x != 0; i != 10; i += 2) asm volatile("s_nop 0");
})";

Job job_of(const std::string& kernel, std::uint32_t workgroups) {
  static const ScratchFolder kFolder;
  return prepare({.input = kFolder.write("k.hip", kUntimedKernels),
                  .kernel = kernel,
                  .grid = Dimensions{workgroups, 1, 1},
                  .block = Dimensions{64, 1, 1},
                  .arguments = {"buffer=i32,count=256"}});
}

TEST_CASE("the untimed pass counts what a timed run counts") {
  for (const LargeLaunch& launch : large_launches(GpuSize::Small, 1.0 / 16)) {
    INFO(launch.name);
    const Job job = prepare(launch.request);
    const UntimedResult untimed = run_untimed(job);
    const Result timed = simulate(job, {.engine = {.allow_sampling = false}});
    const auto counts = [](const InstructionStats& s) {
      return std::tuple(s.executions, s.taken, s.lines, s.lds_conflict_cycles);
    };
    CHECK(std::ranges::equal(untimed.instructions, timed.instructions, {}, counts, counts));
    CHECK(untimed.lds_bank_cycles == timed.counters.at("SQ_LDS_IDX_ACTIVE"));
    CHECK(std::accumulate(untimed.workgroup_lengths.begin(), untimed.workgroup_lengths.end(), std::int64_t{0}) ==
          timed.counters.at("SQ_INSTS"));
    CHECK(!untimed.depends_on_timing);
  }
}

TEST_CASE("each workgroup has its own length") {
  const std::vector<std::int64_t> lengths = run_untimed(job_of("lengths", 100)).workgroup_lengths;
  REQUIRE(lengths.size() == 100);
  const std::int64_t turn = lengths[1] - lengths[0];
  CHECK(turn > 0);
  for (std::int64_t number = 0; number < 100; ++number) CHECK(lengths[number] == lengths[0] + number * turn);
}

TEST_CASE("workgroups that wait for later ones get their values") {
  std::string flags;
  const UntimedResult result =
      run_untimed(job_of("chain", 200), {.on_buffer = [&](int, const std::string& bytes) { flags = bytes; }});
  CHECK(result.depends_on_timing);
  for (int number = 0; number < 200; ++number) CHECK(static_cast<unsigned char>(flags.at(4 * number)) == 200 - number);
}

TEST_CASE("as many workgroups as the GPU holds can wait for each other") {
  constexpr int kWaveSlots = 304 * 32;
  CHECK(run_untimed(job_of("grid_barrier", kWaveSlots), {.engine = {.max_instructions = 3000}}).depends_on_timing);
}

TEST_CASE("a deadlock and an endless loop are faults") {
  CHECK_CONTAINS(error_message<KernelFault>([] { run_untimed(job_of("never", 100)); }), "deadlock");
  CHECK_CONTAINS(error_message<KernelFault>(
                     [] { run_untimed(job_of("endless", 10'000), {.engine = {.max_instructions = 100'000}}); }),
                 "endless loop");
}

}  // namespace
}  // namespace cdnasim::testing
