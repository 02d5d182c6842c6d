// Whole launches beside hardware times on MI300X. Unless a case says otherwise, those are from sarchlab/mgpusim,
// gpu_perf_scripts/calibration/mi300x_ground_truth.csv.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/run/run.h"

namespace cdnasim {
namespace {

using Words = std::vector<std::string>;

constexpr std::uint32_t kMi = 1 << 20;
const Words kWarm{"instruction_cache.starts_warm=true", "l2.starts_warm=true", "llc.starts_warm=true"};

std::string bytes(std::uint64_t count) { return fmt::format("buffer=u8,count={},fill=zero", count); }
std::string word(std::uint32_t value) { return fmt::format("u32={}", value); }
doctest::Approx near(double value, double share) { return doctest::Approx(value).scale(0).epsilon(share); }

Result launch(const char* kernel, std::uint32_t grid, const Words& arguments, Request request = {}) {
  request.input = "tests/sim/run/memory_kernels.hip";
  request.kernel = kernel;
  request.grid = {grid, 1, 1};
  request.block = request.block.value_or(Dimensions{256, 1, 1});
  request.arguments = arguments;
  return simulate(prepare(request), {.engine = {.allow_sampling = false}});
}

double nanoseconds(const Result& result) { return static_cast<double>(result.cycles) / result.clock_mhz * 1e3; }

TEST_CASE("a workgroup is dispatched every 0.48 ns, whether it has one wave or four") {
  for (const std::uint32_t threads : {64, 256})
    CHECK(nanoseconds(launch("nothing", 32768, {}, {.block = {{threads, 1, 1}}})) / 32768 == near(0.48, 0.05));
}

TEST_CASE("atomics on one address take 9.5 ns each, and scattered ones reach 31 billion a second") {
  CHECK(nanoseconds(launch("count", 2048, {bytes(4)})) / (2048 * 4) == near(9.5, 0.03));
  const Result scattered = launch("scatter", 256, {bytes(kMi / 2), word(65535)});
  CHECK(256 * 256 * 8 / nanoseconds(scattered) == near(31, 0.12));
  CHECK(scattered.hbm_read_bytes == kMi / 2);
}

// Beside a tiled transpose, it takes 26.8 us at size 1536 and 11.9 us at size 64. The tiled one moves its 18 MiB at
// about the 8.5 TB/s that the Infinity Cache reaches at best, which leaves 12.7 us.
TEST_CASE("stores of 8 bytes to each line are slower than their number of requests explains") {
  const std::string matrix = bytes(4ULL * 1536 * 1536);
  const Result result = launch("transpose", 48 * 48, {matrix, matrix, word(1536)}, {.settings = kWarm});
  CHECK(nanoseconds(result) == near(12'700, 0.15));
}

TEST_CASE("lanes that add to the same bin take turns (PyTorch issue 146264: 1,389 us for 1,305,301 adds)") {
  const Result result = launch("add_to_bins", 512, {bytes(400), "buffer=u32,count=131072,fill=random"});
  CHECK(nanoseconds(result) / 131072 == near(1389e3 / 1305301, 0.4));
}

TEST_CASE("scalar loads go through every level, in halves of a line") {
  const auto hop_ns = [](std::uint32_t table, const Words& settings) {
    const std::uint32_t hops = std::clamp<std::uint32_t>(table / 64, 4096, 131072);
    return nanoseconds(launch("chase", 1, {bytes(table), word(table / 4 - 1), word(hops), bytes(4)},
                              {.settings = settings, .block = {{1, 1, 1}}})) /
           hops;
  };
  // This loop differs from the measured one, so the first level's time is taken off both.
  const double first = hop_ns(4096, kWarm) - 32.5;
  CHECK(hop_ns(32768, kWarm) - first == near(85.3, 0.06));
  CHECK(hop_ns(8 * kMi, kWarm) - first == near(196, 0.06));
  CHECK(hop_ns(1024 * kMi, {}) - first == near(340, 0.08));
}

TEST_CASE("bandwidth grows ever more slowly with the loads in flight (RRZE-HPC/gpu-benches, gpu-stream)") {
  for (const auto [block, gb_per_s] : {std::pair(64U, 554), std::pair(256U, 1959), std::pair(512U, 3098)}) {
    constexpr std::uint32_t kRead = 48 * kMi;
    const Result result = launch("read_one", kRead / 8 / block, {bytes(kRead), word(block), bytes(8)},
                                 {.block = {{block, 1, 1}}, .dynamic_lds = 32768});
    CHECK(kRead / nanoseconds(result) == near(gb_per_s, 0.12));
  }
}

TEST_CASE("a warm launch writes to HBM what it rewrites, unless that stays in the Infinity Cache") {
  Words small = kWarm;
  small.insert(small.end(), {"llc.sets=32", "l2.sets=4", "l2.dirty_bytes=16384"});
  const auto written = [&](std::uint32_t size) {
    const Result result = launch("scale_in_place", size / 4096, {bytes(size)}, {.settings = small});
    return static_cast<double>(result.hbm_write_bytes);
  };
  CHECK(written(32 * kMi) == near(32 * kMi, 0.03));
  CHECK(written(4 * kMi) < 0.05 * 4 * kMi);
}

TEST_CASE("rows whose pitch is a multiple of 512 bytes have only one set's misses in flight, on gfx942 alone") {
  const auto slowdown = [](const char* gpu) {
    const auto time = [&](std::uint32_t pitch) {
      return nanoseconds(launch("read_rows", 8, {bytes(64 * kMi), word(pitch / 16), bytes(kMi)}, {.gpu = gpu}));
    };
    return time(4096) / time(4096 + 128);
  };
  CHECK(slowdown("mi300x") > 1.5);
  CHECK(slowdown("mi355x") < 1.25);
}

TEST_CASE(
    "an XCD's fences take turns, and write its dirty lines back (PyTorch pull request 176812: 59 ns for each wave)") {
  const Result plain = launch("publish", 1216, {bytes(2 * kMi), word(0)});
  const Result fenced = launch("publish", 1216, {bytes(2 * kMi), word(1)});
  CHECK((nanoseconds(fenced) - nanoseconds(plain)) / (1216 * 4 / 8.0) == near(59, 0.1));
  CHECK(plain.hbm_write_bytes == 0);
  CHECK(fenced.hbm_write_bytes == 1216 * 1024);
}

TEST_CASE("warm caches hold the code, but never the dispatch packet") {
  const Result result = launch("read_packet", 1, {bytes(1024)}, {.what_ifs = {"warm-caches"}});
  CHECK(result.wave_cycles.of(Cause::Start) == 4 * 28);
  CHECK(nanoseconds(result) > 1000);
}

}  // namespace
}  // namespace cdnasim
