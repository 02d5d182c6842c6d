// Expected values follow from the kernels' text and from the definitions in rocprofiler-sdk's counter_defs.yaml.
#include <fmt/core.h>

#include "sim/tools/validate/validation.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

Validation with_metrics(const Request& request, const std::vector<std::pair<std::string, double>>& metrics,
                        ValidationOptions options = {}) {
  const Launch launch = prepare(request).launch;
  std::string rows = "Dispatch_Id,Agent_Id,Grid_Size,Workgroup_Size,Kernel_Name,Counter_Name,Counter_Value\n";
  for (const auto& [name, value] : metrics)
    rows += fmt::format("1,Agent 1,{},{},k,{},{}\n", launch.grid[0] * launch.block[0], launch.block[0], name, value);
  const testing::ScratchFolder folder;
  options.against = folder.write("1_counter_collection.csv", rows);
  options.dispatch = 1;
  return validate(request, options).launches.at(0);
}

TEST_CASE("a copy of 8 MiB fetches and writes that much, and a third of its lookups hit") {
  const Request copy{.input = "kernels/vec_copy.toml"};
  const Validation validation = with_metrics(copy, {{"FETCH_SIZE", 8192}, {"WRITE_SIZE", 8192}, {"L2CacheHit", 33.3}});
  CHECK(validation.unmodelled.empty());
  CHECK(validation.rows.size() == 3);
  for (const ValidationRow& row : validation.rows) CHECK(std::abs(row.error()) < 0.01);
  CHECK_CONTAINS(with_metrics(copy, {{"FETCH_SIZE", 4096}}).warnings.back(), "gives half the true FETCH_SIZE");
}

TEST_CASE("metrics of the CUs follow from what a loop does") {
  // One wave on each SIMD. In each trip an MFMA of 32 cycles, an add in 16 of 64 lanes, and a read in which each half
  // of the wave takes two passes.
  const testing::ScratchFolder folder;
  const Request loop{.input = folder.write("k.s",
                                           "top:\nv_mfma_f32_32x32x8_f16 a[0:15], v[4:5], v[6:7], a[0:15]\n"
                                           "s_mov_b64 exec, 0xFFFF\nv_add_u32 v3, v3, v3\ns_mov_b64 exec, -1\n"
                                           "ds_read_b32 v1, v2\ns_branch top\n"),
                     .gpu = "mi300x",
                     .settings = {"device.xcds=1", "device.cus_per_xcd=2"},
                     .grid = Dimensions{2, 1, 1},
                     .block = Dimensions{256, 1, 1},
                     .registers = {"v2=lane * 8"},
                     .trips = 5000};
  const Result result = simulate(prepare(loop));
  const double trip = result.time_us * result.clock_mhz / 5000;
  const Validation validation = with_metrics(loop, {{"OccupancyPercent", 100 * 4 / 32.0},
                                                    {"MfmaUtil", 100 * 32 / trip},
                                                    {"VALUBusy", 100 * 2 * 4 / trip},
                                                    {"VALUUtilization", 100 * (64 + 16) / 128.0},
                                                    {"LDSBankConflict", 100 * 4 * 2 / trip},
                                                    {"LdsBankConflict", 1}});
  REQUIRE(validation.rows.size() == 6);
  for (const ValidationRow& row : validation.rows) {
    CAPTURE(row.name);
    CHECK(std::abs(row.error()) < 0.02);
  }
}

TEST_CASE("MemUnitStalled rises when memory is slow, and is judged only on request") {
  Request stream{.input = "kernels/memory_levels.hip",
                 .kernel = "stream",
                 .grid = Dimensions{8, 1, 1},
                 .block = Dimensions{1024, 1, 1},
                 .arguments = {"buffer=u8,count=8388608", "u32=1048576", "u32=1"}};
  const Validation missing = with_metrics(stream, {{"MemUnitStalled", 50}});
  CHECK(missing.rows.at(0).verdict == Verdict::Ignored);
  CHECK(missing.rows.at(0).predicted < 100.0 / 32);
  stream.what_ifs = {"perfect-l2"};
  const Validation hitting = with_metrics(stream, {{"MemUnitStalled", 50}}, {.tolerances = {{"MemUnitStalled", 0.5}}});
  CHECK(hitting.rows.at(0).verdict == Verdict::Fail);
  CHECK(hitting.rows.at(0).predicted < missing.rows.at(0).predicted);
}

}  // namespace
}  // namespace cdnasim
