// The device library's own printf, assert, malloc and grid sync. The host's snprintf says what is to be printed.
#include <cstdio>
#include <cstdlib>
#include <set>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/run/gpu.h"
#include "sim/support/text.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

constexpr const char* kCalls = "tests/sim/run/device_calls.hip";

struct Caller {
  explicit Caller(const char* flags = "") {
    setenv("HIPCC_COMPILE_FLAGS_APPEND", flags, 1);
    module = gpu.load_module(kCalls);
    unsetenv("HIPCC_COMPILE_FLAGS_APPEND");
  }

  std::string launch(bool timed, const std::string& kernel, std::uint32_t workgroups, std::uint32_t threads,
                     const std::vector<ArgumentValue>& arguments) {
    const KernelCall call{module, kernel, {workgroups, 1, 1}, {threads, 1, 1}, 0, arguments};
    return timed ? gpu.launch(call).device_output : gpu.launch_untimed(call).device_output;
  }

  template <class Value>
  std::vector<Value> read(DeviceAddress address, std::size_t count) const {
    std::vector<Value> values(count);
    gpu.read(values.data(), address, count * sizeof(Value));
    return values;
  }

  Gpu gpu{"mi300x"};
  ModuleId module{};
  DeviceAddress data = gpu.allocate(1 << 20), more = gpu.allocate(1 << 20);
};

TEST_CASE("printf prints what C's does, through a hostcall or a buffer") {
  const std::string word = "a word that is too long for one packet of a hostcall, which has 56 bytes";
  std::string expected(256, '\0');
  expected.resize(std::snprintf(expected.data(), expected.size(), "%d %5u|%-4x|%d %lld %.3f %e %c %s %8.2s|%*d 100%%\n",
                                -12, -12U, 255, -1, 1LL << 40, 2.0 / 3, 2.0 / 3, 'k', word.c_str(), word.c_str(), 4,
                                7));
  for (const char* flags : {"", "-mprintf-kind=buffered", "-mcode-object-version=4"}) {
    INFO(flags);
    Caller caller(flags);
    caller.gpu.write(caller.more, word.c_str(), word.size() + 1);
    for (const bool timed : {false, true}) {
      CHECK(caller.launch(timed, "formats", 1, 1, {caller.data, -12, 2.0 / 3, caller.more}) == expected);
      if (!contains(flags, "buffered")) CHECK(caller.read<int>(caller.data, 1)[0] == std::ssize(expected));

      const std::string text = caller.launch(timed, "roll_call", 100, 128, {caller.more + 4096});
      std::multiset<std::string> lines, wanted{""};
      for (const std::string_view line : split(text, '\n')) lines.emplace(line);
      for (int i = 0; i < 100 * 128; i += 32) wanted.insert(fmt::format("{0} {0}", i));
      CHECK(lines == wanted);
    }
  }
}

TEST_CASE("a run that computes only what timing needs still prints true values, whatever the threads") {
  const Job job = prepare({.input = kCalls,
                           .kernel = "roll_call",
                           .grid = Dimensions{16, 1, 1},
                           .arguments = {"buffer=f32,count=1024,fill=index"}});
  const std::string text = simulate(job, {.engine = {.threads = 1}}).device_output;
  CHECK_CONTAINS(text, "992 2976\n");
  CHECK(simulate(job, {.values = true, .engine = {.threads = 3}}).device_output == text);
}

TEST_CASE("a failed assert names its line and thread, keeps what was printed, and changes no memory") {
  Caller caller;
  for (const bool timed : {false, true}) {
    KernelFault fault("none");
    try {
      caller.launch(timed, "bounded", 1, 128, {caller.data, 100});
    } catch (const KernelFault& thrown) {
      fault = thrown;
    }
    CHECK(fault.assertion_failed);
    CHECK_CONTAINS(fault.what(), "device_calls.hip:22: ");
    CHECK_CONTAINS(fault.what(), "assertion `threadIdx.x < limit' failed.\n  in workgroup 0, thread 100");
    CHECK(fault.device_output == "before\n");
    CHECK(caller.read<int>(caller.data, 1)[0] == 0);
  }
  CHECK(caller.launch(true, "bounded", 1, 128, {caller.data, 128}) == "before\n");
}

TEST_CASE("what one launch allocates, the next can use and free") {
  Caller caller;
  for (const bool timed : {false, true}) {
    for (const std::uint64_t count : {10, 5000}) {
      caller.launch(timed, "build", 3, 64, {caller.data, count});
      caller.launch(timed, "release", 3, 64, {caller.data, count, caller.more});
      for (int i = 0; const int sum : caller.read<int>(caller.more, 192)) CHECK(sum == 2 * i++);
    }
  }
  CHECK_CONTAINS(
      error_message<KernelFault>([&] { caller.launch(false, "release", 1, 1, {caller.data, 5000UL, caller.more}); }),
      "already free");

  // The heap has 4 GiB, so these fit only if freed memory is used again.
  for (int i = 0; i < 8; ++i) {
    caller.launch(false, "build", 1, 1, {caller.data, 1UL << 28});
    REQUIRE(caller.read<DeviceAddress>(caller.data, 1)[0] != 0);
    caller.launch(false, "release", 1, 1, {caller.data, 1UL << 28, caller.more});
  }
  caller.launch(false, "build", 1, 1, {caller.data, 1UL << 40});
  CHECK(caller.read<DeviceAddress>(caller.data, 1)[0] == 0);
}

TEST_CASE("a grid waits for all its workgroups, and atomicInc and atomicDec wrap") {
  Caller caller;
  for (const bool timed : {false, true}) {
    caller.launch(timed, "pass_on", 40, 128, {caller.data, 3});
    const std::vector<int> values = caller.read<int>(caller.data, 40 * 128);
    for (int i = 0; i < 40 * 128; i += 61) CHECK(values[i] == (i + 3 * 128) % (40 * 128));
  }
  caller.launch(true, "wrap", 1, 64, {caller.more});
  CHECK(caller.read<unsigned>(caller.more, 2) == std::vector<unsigned>{4, 6});
}

TEST_CASE("the global wave sync holds waves at a barrier or a semaphore") {
  const ScratchFolder folder;
  const auto source =
      folder.write("gws.hip", R"(#define SHARED(p) __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#include <hip/hip_runtime.h>
extern "C" __global__ void meet(int* count, int* seen, int waves) {
  for (int i = 0; i < blockIdx.x; ++i) __builtin_amdgcn_s_sleep(4);
  atomicAdd(count, 1);
  __threadfence();
  __builtin_amdgcn_ds_gws_barrier(waves - 1, 3);
  seen[blockIdx.x] = SHARED(count);
}
extern "C" __global__ void queue(int* count, int* seen) {
  if (blockIdx.x == 5) __builtin_amdgcn_ds_gws_sema_br(1, 7);
  __builtin_amdgcn_ds_gws_sema_p(7);
  __hip_atomic_store(count, SHARED(count) + 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  __threadfence();
  __builtin_amdgcn_ds_gws_sema_v(7);
})");
  for (const bool timed : {false, true}) {
    Caller caller;
    caller.module = caller.gpu.load_module(source);
    caller.launch(timed, "meet", 20, 1, {caller.data, caller.more, 20});
    CHECK(caller.read<int>(caller.more, 20) == std::vector<int>(20, 20));
    caller.launch(timed, "queue", 20, 1, {caller.data, caller.more});
    CHECK(caller.read<int>(caller.data, 1)[0] == 40);
    CHECK_CONTAINS(
        error_message<KernelFault>([&] { caller.launch(timed, "meet", 4, 1, {caller.data, caller.more, 5}); }),
        "deadlock");
  }
}

TEST_CASE("hip_bf16.h, hip_fp8.h and the _sync shuffles need no ROCm") {
  const ScratchFolder folder;
  const auto source = folder.write("narrow.hip", R"(#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>
extern "C" __global__ void narrow(int* out, float x) {
  out[0] = __bfloat16_as_ushort(__float2bfloat16(x));
#ifdef __gfx942__
  out[1] = __hip_fp8_e4m3_fnuz(x).__x;
#else
  out[1] = __hip_fp8_e4m3(x).__x;
#endif
  out[2 + threadIdx.x] = __shfl_xor_sync(~0ULL, int(threadIdx.x), 5);
})");
  // 1.5 has the exponent 0, whose bias is 8 in the FNUZ format and 7 in OCP's.
  for (const auto& [name, fp8] : {std::pair{"mi300x", 0x44}, {"mi355x", 0x3C}}) {
    Gpu gpu(name);
    const DeviceAddress out = gpu.allocate(1024);
    gpu.launch_untimed({.module = gpu.load_module(source), .arguments = {out, 1.5F}});
    std::array<int, 4> values{};
    gpu.read(values.data(), out, sizeof values);
    CHECK(values == std::array{0x3FC0, fp8, 5, 4});
  }
}

}  // namespace
}  // namespace cdnasim::testing
