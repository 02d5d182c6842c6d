// Rates, traffic by buffer and the what-ifs that mend a kernel. The expected values follow from the launches' sizes.
#include <numeric>
#include <set>

#include "sim/analysis/short_names.h"
#include "sim/analysis/totals.h"
#include "tests/support/error_message.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

using namespace testing;

constexpr std::int64_t kSide = 2048, kMatrixBytes = kSide * kSide * 2, kTiles = kSide / 128;

Result gemm(std::vector<std::string> what_ifs = {}) {
  return simulate(prepare({.input = PROJECT_FOLDER "/kernels/gemm.toml", .what_ifs = std::move(what_ifs)}),
                  {.engine = {.record = {.cus = {CuId{}}, .max_events = 100}}});
}

double xcds_per_line(const BufferStats& buffer) {
  return static_cast<double>(buffer.xcd_lines) / static_cast<double>(buffer.distinct_lines);
}

TEST_CASE("a GEMM's arithmetic and traffic are counted exactly, by buffer") {
  const Result result = gemm();
  REQUIRE(result.flops.size() == 1);
  CHECK(result.flops[0].type == "f16");
  CHECK(result.flops[0].operations == 2.0 * kSide * kSide * kSide);
  CHECK(result.flops[0].peak == doctest::Approx(1307.4e12).epsilon(0.001));  // AMD's MI300X data sheet.
  CHECK(result.levels.front().peak == doctest::Approx(304 * 128 * 2.1e9));
  CHECK(result.levels.back().peak == doctest::Approx(5.3e12).epsilon(0.01));

  REQUIRE(result.buffers.size() == 3);
  for (const BufferStats& input : std::span(result.buffers).first(2)) {
    CHECK(input.traffic.read_bytes == kMatrixBytes * kTiles);
    CHECK(input.traffic.hbm_read_bytes == kMatrixBytes);
    CHECK(input.distinct_lines * kLineBytes == kMatrixBytes);
    const std::array<double, 4> served = served_shares(input.traffic);
    CHECK(std::accumulate(served.begin(), served.end(), 0.0) == doctest::Approx(1));
    CHECK(served[3] == doctest::Approx(1.0 / kTiles));
  }
  // Workgroups go round the eight XCDs, so each XCD has two columns of tiles, in every row.
  CHECK(xcds_per_line(result.buffers[0]) == 8);
  CHECK(xcds_per_line(result.buffers[1]) == 1);
  CHECK(std::ranges::count(result.buffers[1].map.cells[3], 255) == 2 * result.buffers[1].map.columns);
  CHECK(result.buffers[2].traffic.read_bytes == 0);

  double time_us = 0, idle = 0;
  for (const TimePart& part : result.account) time_us += part.time_us;
  CHECK(time_us == doctest::Approx(result.time_us));
  CHECK(result.account[0].time_us * result.clock_mhz ==
        doctest::Approx(2.0 * kSide * kSide * kSide / (304 * 2048)).epsilon(0.002));
  for (const MatrixIdle& part : result.loops[0].matrix_idle) idle += part.cycles;
  // An iteration has 64 MFMAs of 16 cycles.
  CHECK(idle == doctest::Approx(result.loops[0].cycles_per_iteration - 1024).epsilon(0.02));
  CHECK(result.occupancy.limits == std::vector<std::string>{"lds", "vgprs"});

  // Each XCD reads all of A and an eighth of B, 9 MiB, so its L2 fills.
  const L2State& midway = result.l2_history[result.l2_history.size() * 3 / 4].xcds[0];
  CHECK(static_cast<double>(midway.lines.at(0)) == doctest::Approx(result.l2_lines * 8.0 / 9).epsilon(0.05));
  CHECK(result.l2_history.back().xcds[0].channels[5].hits == result.xcd_stats[0].l2_channels[5].hits);
}

TEST_CASE("a remap and row groups give each XCD a block of tiles") {
  const Result remapped = gemm({"xcd-remap"});
  CHECK(xcds_per_line(remapped.buffers[0]) == 1);
  CHECK(xcds_per_line(remapped.buffers[1]) == 8);
  for (const WorkgroupSpan& span : remapped.workgroup_spans) REQUIRE(span.xcd == static_cast<int>(span.workgroup / 32));
  // 32 tiles in a band of 8 rows are 4 wide.
  const Result grouped = gemm({"xcd-remap", "row-groups"});
  CHECK(xcds_per_line(grouped.buffers[0]) == 4);
  CHECK(xcds_per_line(grouped.buffers[1]) == 2);
}

TEST_CASE("no what-if that mends a kernel changes what it computes") {
  const auto outputs = [](const std::vector<std::string>& what_ifs) {
    std::string all;
    simulate(prepare({.input = PROJECT_FOLDER "/kernels/reduction.toml", .what_ifs = what_ifs}),
             {.save = false, .engine = {.first_workgroups = 1}, .on_buffer = [&](int, const std::string& bytes) {
                all += bytes;
              }});
    return all;
  };
  CHECK(outputs({}) == outputs({"no-spills", "combined-atomics", "no-fences", "coalesced", "half-loads", "early-loads",
                                "more-occupancy", "longest-first"}));
}

TEST_CASE("idle lanes follow EXEC, and a barrier names the wave that comes last") {
  const Result result = simulate(snippet(R"(
    v_readfirstlane_b32 s0, v1
    s_cmp_eq_u32 s0, 2
    s_cbranch_scc0 skip
    s_and_saveexec_b64 s[2:3], 63
    v_add_f32 v2, v2, v2
    s_or_b64 exec, exec, s[2:3]
    s_nop 15
  skip:
    s_barrier
    ds_write_b32 v1, v2
  )",
                                         {.block = waves(4), .registers = {"v1=wave"}}));
  CHECK(result.instructions[4].idle_lanes == 58);
  CHECK(result.instructions[6].idle_lanes == 0);
  CHECK(flop_count(result) == 6);
  REQUIRE(result.barriers.size() == 1);
  CHECK(result.barriers[0].last == std::vector<std::int64_t>{0, 0, 1, 0});
}

TEST_CASE("long names are cut so that they still differ") {
  const std::string start =
      "ck::kernel_gemm_xdl<ck::GridwiseGemm<ck::tensor_layout::RowMajor, " + times(40, "ck::half_t, ");
  const std::vector<std::string> names{
      start + "256, 128, 32>>", start + "256, 256, 32>>", start + "128, 128, 32>>", start + "256, 128, 64>>", "copy",
      start + "256,128,64>>"};
  const std::vector<std::string> cut = short_names(names, 40);
  CHECK(std::set(cut.begin(), cut.end()).size() == names.size());
  for (const std::string& name : cut) CHECK(name.size() <= 40);
  CHECK(cut[0].starts_with("kernel_gemm_xdl<"));
  CHECK(cut[0].ends_with("...256 128 32"));
  CHECK(cut[4] == "copy");
  CHECK(short_names({names[0], names[0]}, 40)[0] == short_name(names[0], 40));
}

}  // namespace
}  // namespace cdnasim
