#include "sim/run/gpu.h"

#include <cmath>
#include <future>
#include <numeric>

#include <doctest/doctest.h>

#include "sim/analysis/totals.h"
#include "sim/load/hip/compile.h"
#include "sim/support/files.h"

namespace cdnasim {
namespace {

constexpr int kCount = 1 << 16;
constexpr std::uint64_t kBytes = kCount * sizeof(float);

struct Rig {
  explicit Rig(const std::string& name = "mi300x") : gpu(name) {
    std::vector<float> numbers(kCount);
    std::iota(numbers.begin(), numbers.end(), 0.0F);
    gpu.write(data, numbers.data(), kBytes);
  }

  template <class Value>
  Value at(DeviceAddress address, int index = 0) const {
    Value value{};
    gpu.read(&value, address + index * sizeof value, sizeof value);
    return value;
  }

  KernelCall scale(float factor, int count = kCount) {
    gpu.write(gpu.variable(module, "factor").address, &factor, sizeof factor);
    return {module, "scale", {static_cast<std::uint32_t>(count / 256), 1, 1}, {256, 1, 1}, 0, {data, count}};
  }

  Gpu gpu;
  ModuleId module = gpu.load_module("tests/sim/run/module.hip");
  DeviceAddress data = gpu.allocate(kBytes);
};

TEST_CASE("LDS that nothing wrote does not pass for zeros") {
  Rig rig;
  rig.gpu.launch({rig.module, "copy_lds", {1, 1, 1}, {64, 1, 1}, 0, {rig.data, 32}});
  CHECK(std::isnan(rig.at<float>(rig.data, 0)));
  CHECK(rig.at<float>(rig.data, 63) == 1);
}

TEST_CASE("each launch sees the memory and the variables that the one before left") {
  Rig rig;
  rig.gpu.launch(rig.scale(2));
  rig.gpu.launch_untimed(rig.scale(3));
  CHECK(rig.at<float>(rig.data, kCount - 1) == 6.0F * (kCount - 1));
  CHECK(rig.at<int>(rig.gpu.variable(rig.module, "launches").address) == 42);
  CHECK(rig.gpu.variable(rig.module, "tables::squares").bytes == 16);

  const ModuleId second = rig.gpu.load_module("tests/sim/run/module.hip");
  CHECK(rig.at<int>(rig.gpu.variable(second, "launches").address) == 40);
}

TEST_CASE("a module outlives a change to its file") {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "module.hsaco";
  // The padding makes it large enough to be worth mapping.
  write_file(file, load::compile_hip("tests/sim/run/module.hip", {}).object + std::string(kMiB, 0));
  Rig rig;
  rig.module = rig.gpu.load_module(file);
  std::filesystem::resize_file(file, 0);
  rig.gpu.launch(rig.scale(2));
  CHECK(rig.at<float>(rig.data, 5) == 10);
}

TEST_CASE("a struct is passed by value") {
  struct {
    char enabled = 1;
    double offset = 0.5;
    short repeats = 6;
  } affine;
  Rig rig("mi355x");
  rig.gpu.launch({.module = rig.module, .kernel = "shift", .arguments = {char{100}, affine, rig.data}});
  CHECK(rig.at<float>(rig.data, 7) == 7 + 0.5 * 6 + 100 + 9);
}

TEST_CASE("caches carry over, except for what the host writes") {
  Rig rig;
  rig.gpu.fill(rig.data, 0, kBytes);
  const KernelCall sum{rig.module, "sum", {kCount / 256, 1, 1}, {256, 1, 1}, 0, {rig.data, rig.gpu.allocate(4)}};
  const Result cold = rig.gpu.launch(sum);
  CHECK(cold.cache_state == CacheState::Cold);
  CHECK(cold.hbm_read_bytes == kBytes);
  const Result warm = rig.gpu.launch(sum);
  CHECK(warm.cache_state == CacheState::Warm);
  CHECK(summed_over_xcds(warm).l2_reads.misses == 0);
  CHECK(warm.time_us < cold.time_us);

  for (const std::uint64_t written : {std::uint64_t{1024}, kBytes}) {
    rig.gpu.fill(rig.data, 0, written);
    CHECK(rig.gpu.launch(sum).hbm_read_bytes == written);
  }
}

TEST_CASE("a launch that faults, or only gives a time, leaves memory as it was") {
  Rig rig;
  CHECK_THROWS_WITH_AS(rig.gpu.launch(rig.scale(2, 2 * kCount)), doctest::Contains("past the end of allocation 1"),
                       KernelFault);
  CHECK(rig.gpu.simulate(rig.gpu.job(rig.scale(2))).time_us > 0);
  CHECK(rig.at<float>(rig.data, 5) == 5);
}

TEST_CASE("a kernel reaches a thousand allocations through a table, and none that was freed") {
  Rig rig;
  std::vector<DeviceAddress> rows(1000);
  for (DeviceAddress& row : rows) row = rig.gpu.allocate(256);
  rig.gpu.write(rig.data, rows.data(), rows.size() * sizeof rows[0]);
  const KernelCall follow{.module = rig.module, .kernel = "follow", .grid = {1000, 1, 1}, .arguments = {rig.data}};
  rig.gpu.launch(follow);
  for (int row = 0; row < 1000; row += 37) CHECK(rig.at<float>(rows[row], 63) == row);
  rig.gpu.copy(rows[0], rows[999] + 4, 8);
  CHECK(rig.at<float>(rows[0], 1) == 999);
  rig.gpu.free(rows[500]);
  CHECK_THROWS_AS(rig.gpu.launch(follow), KernelFault);
}

TEST_CASE("mistakes of the host are named") {
  Rig rig;
  const auto refused = [](const auto& action, const char* cause) {
    CHECK_THROWS_WITH_AS(action(), doctest::Contains(cause), InputError);
  };
  refused([&] { rig.gpu.fill(rig.data + 4, 0, kBytes); }, "across the end of allocation 1");
  refused([&] { rig.gpu.copy(rig.data, rig.data, ~std::uint64_t{0}); }, "no allocation holds");
  refused([&] { rig.gpu.free(rig.data + 4); }, "no allocation starts at");
  refused([&] { rig.gpu.allocate(std::uint64_t{1} << 60); }, "at most 384 GiB");
  refused([&] { rig.gpu.variable(rig.module, "fact"); }, "no __device__ or __constant__ variable 'fact'");
  refused([&] { rig.gpu.variable(ModuleId{7}, "factor"); }, "no such module");
  refused([&] { rig.gpu.launch({.kernel = "scale", .arguments = {rig.data}}); }, "scale takes 2 arguments, not 1");
  refused([&] { rig.gpu.launch({.kernel = "scale", .arguments = {rig.data, 1.0}}); }, "4 bytes as argument 2, not 8");
}

TEST_CASE("two threads use two Gpus at once") {
  const auto work = [](float factor) {
    Rig rig;
    Cycle cycles = 0;
    for (int launch = 0; launch < 3; ++launch) cycles += rig.gpu.launch(rig.scale(factor)).cycles;
    return std::pair(rig.at<float>(rig.data, 1), cycles);
  };
  const Cycle alone = work(1).second;
  auto first = std::async(std::launch::async, work, 2), second = std::async(std::launch::async, work, 3);
  CHECK(first.get() == std::pair(8.0F, alone));
  CHECK(second.get() == std::pair(27.0F, alone));
}

}  // namespace
}  // namespace cdnasim
