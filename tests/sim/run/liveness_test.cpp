#include "sim/run/run.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

constexpr const char* kKernels = R"(#include <hip/hip_runtime.h>
__device__ int peek(int* flag) { return __hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }

extern "C" __global__ void handoff(int* data) {
  if (blockIdx.x == 0) {
    for (int i = 0; i < 30; ++i) __builtin_amdgcn_s_sleep(100);
    atomicAdd(data, 1);
    return;
  }
  while (peek(data) == 0) {}
  int offset = 0;
  _Pragma("nounroll") for (int i = 1; i < 500; ++i) offset = data[32 * i + offset];
  data[1] = offset;
}

extern "C" __global__ void backoff(int* data) {
  while (peek(data) == 0) {
    _Pragma("nounroll") for (int i = 0; i < 8; ++i) __builtin_amdgcn_s_sleep(1);
  }
}

extern "C" __global__ void scalar_polls(int* data) {
  for (int i = 0, value; i < 20 + blockIdx.x / 8; ++i)
    asm volatile("s_load_dword %0, %1, 0 glc\ns_waitcnt 0" : "=s"(value) : "s"(data));
}

extern "C" __global__ void odd_one_out(int*) {
  for (unsigned i = blockIdx.x == 77; i != 10; i += 2) asm volatile("s_nop 0");
}

extern "C" __global__ void all_but_first(int*) {
  for (unsigned i = blockIdx.x != 0; i != 10; i += 2) asm volatile("s_nop 0");
})";

Result run(const std::string& kernel, std::uint32_t workgroups, const EngineOptions& engine = {}) {
  static const testing::ScratchFolder kFolder;
  return simulate(prepare({.input = kFolder.write("k.hip", kKernels),
                           .kernel = kernel,
                           .grid = Dimensions{workgroups, 1, 1},
                           .block = Dimensions{64, 1, 1},
                           .arguments = {"buffer=i32,count=16384"}}),
                  {.engine = engine});
}

TEST_CASE("a wave that has left its polling loop is not taken for spinning") {
  CHECK(run("handoff", 2).counters.at("SQ_WAVES") == 2);
}

TEST_CASE("CUs that poll one line through the scalar cache that they share all get their answers") {
  const EngineOptions impatient{.progress = [](const Progress& progress) { return progress.cycle < 1'000'000; }};
  CHECK(run("scalar_polls", 64, impatient).counters.at("SQ_WAVES") == 64);
}

TEST_CASE("a barrier waits until the other wave has run off the end of its snippet") {
  const Result result = simulate(testing::snippet(
      R"(
    v_readfirstlane_b32 s0, v1
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 tail
    s_nop 3
    s_barrier
    s_endpgm
  tail:
    s_nop 15
    s_nop 15
    s_nop 15
    v_mov_b32 v2, 0)",
      {.settings = {"instruction_cache.always_hits=true", "dispatch.first_issue=1000"},
       .block = testing::waves(2),
       .registers = {"v1=wave"}}));
  CHECK(result.wave_cycles.of(Cause::Barrier) > 2 * 64);
}

TEST_CASE("polling with a delay loop is a deadlock") {
  const std::string message = testing::error_message<KernelFault>([] { run("backoff", 300); });
  CHECK_CONTAINS(message, "deadlock");
  CHECK_CONTAINS(message, "k.hip:");
}

TEST_CASE("an endless loop in one workgroup is named") {
  CHECK_CONTAINS(testing::error_message<KernelFault>([] { run("odd_one_out", 300, {.max_instructions = 100'000}); }),
                 "workgroup 77");
}

TEST_CASE("an endless loop in many workgroups is found long before each has reached the limit") {
  std::int64_t stepped = 0;
  const auto count = [&](const Progress& progress) {
    stepped = std::max(stepped, progress.wave_instructions);
    return true;
  };
  CHECK_THROWS_AS(run("all_but_first", 200, {.max_instructions = 1'000'000, .progress = count}), KernelFault);
  CHECK(stepped < 10'000'000);
}

}  // namespace
}  // namespace cdnasim
