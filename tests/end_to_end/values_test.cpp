// Each shipped kernel against a reference on the host, on both targets.
#include <doctest/doctest.h>

#include "tests/end_to_end/harness.h"

namespace cdnasim::testing {
namespace {

constexpr std::array kGpus{"mi300x", "mi355x"};

ComputedRun checked_run(const Request& request) {
  const Job job = prepare(request);
  ComputedRun run = run_with_values(job);
  check_same_timing(job, run.result);
  return run;
}

TEST_CASE("copy copies, and stops at its count") {
  for (const char* gpu : kGpus) {
    auto [result, buffers] =
        checked_run({.input = "kernels/copy.toml",
                     .gpu = gpu,
                     .grid = Dimensions{20, 1, 1},
                     .arguments = {"buffer=f32,count=5120,fill=random", "buffer=f32,count=5120", "u32=5001"}});
    std::fill(buffers[0].begin() + 5001, buffers[0].end(), 0);
    CHECK(largest_error(buffers[1], buffers[0]) == 0);
  }
}

TEST_CASE("transpose transposes at either pitch") {
  constexpr int kSize = 128;
  std::vector<double> expected(kSize * kSize);
  for (int row = 0; row < kSize; ++row) {
    for (int column = 0; column < kSize; ++column) expected[row * kSize + column] = column * kSize + row;
  }
  for (const char* gpu : kGpus) {
    for (const char* launch : {"kernels/transpose.toml", "kernels/transpose_padded.toml"}) {
      auto run = checked_run({.input = launch,
                              .gpu = gpu,
                              .grid = Dimensions{4, 4, 1},
                              .arguments = {"buffer=f32,count=16384,fill=index", "buffer=f32,count=16384", "u32=128"}});
      CHECK(largest_error(run.buffers[1], expected) == 0);
    }
  }
}

TEST_CASE("reduction gives each workgroup the sum of its share") {
  for (const char* gpu : kGpus) {
    auto [result, buffers] =
        checked_run({.input = "kernels/reduction.toml",
                     .gpu = gpu,
                     .grid = Dimensions{12, 1, 1},
                     .arguments = {"buffer=f32,count=20000,fill=random", "buffer=f32,count=12", "u32=20000"}});
    std::vector<double> expected(12);
    for (std::size_t i = 0; i < buffers[0].size(); ++i) expected[i / 256 % 12] += buffers[0][i];
    CHECK(largest_error(buffers[1], expected) < 1e-4);
  }
}

TEST_CASE("gemm multiplies, and only its swizzle decides its conflicts") {
  struct Variant {
    const char* gpu;
    const char* swizzle;
    bool conflicts;
  };
  for (const auto& [gpu, swizzle, conflicts] : {Variant{"mi300x", "SWIZZLE=1", false},
                                                {"mi355x", "SWIZZLE=1", false},
                                                {"mi300x", "SWIZZLE=2", true},
                                                {"mi355x", "SWIZZLE=0", true}}) {
    auto [result, buffers] =
        checked_run({.input = "kernels/gemm.toml",
                     .gpu = gpu,
                     .grid = Dimensions{2, 1, 1},
                     .arguments = {"buffer=f16,count=24576,fill=random", "buffer=f16,count=49152,fill=random",
                                   "buffer=f16,count=32768", "u32=256", "u32=192"},
                     .defines = {swizzle}});
    // The sums stay below 32, where f16 rounds to within 1/128.
    CHECK(largest_error(buffers[2], matrix_product(buffers[0], buffers[1], 128, 256, 192)) < 0.008);
    CHECK((result.counters.at("SQ_LDS_BANK_CONFLICT") > 0) == conflicts);
  }
}

}  // namespace
}  // namespace cdnasim::testing
