// Measurements are from ROCm/gfx950-gluon-tutorials, kernels/gemm/intra_wave/a16w16/v9_beyond_hotloop.
#include "sim/tools/grid/grid.h"

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "tests/support/error_message.h"

namespace cdnasim {
namespace {

using testing::error_message;

GridReport run(const GemmShape& gemm, const GemmShape& tile, const TileOrder& order = {}, const char* gpu = "mi355x") {
  return run_grid(load_machine(gpu), {.gemm = gemm, .tile = tile, .order = order});
}

TEST_CASE("a remap with row groups beats the plain order, as on MI355X") {
  const GridReport plain = run({4096, 4096, 8192}, {256, 256, 64});
  const GridReport grouped = run({4096, 4096, 8192}, {256, 256, 64}, {{Remap::Kind::Contiguous}, 4});
  CHECK(plain.l2_reads.requests() == 16'777'216);
  CHECK(grouped.l2_reads.requests() == 16'777'216);
  CHECK(std::abs(plain.l2_reads.hit_rate() - 0.685) < 0.1);
  CHECK(std::abs(grouped.l2_reads.hit_rate() - 0.756) < 0.1);
  CHECK(grouped.time_us < plain.time_us);
}

TEST_CASE("256 tiles leave 48 of MI300X's CUs idle, and Stream-K none") {
  CHECK(run({4096, 4096, 512}, {256, 256, 64}, {}, "mi300x").idle_cus == 48);
  CHECK(run({4096, 4096, 512}, {256, 256, 64}, {.stream_k = true}, "mi300x").idle_cus == 0);
}

TEST_CASE("edge tiles read only what is inside the matrices") {
  // Two tiles along M each read all of B, and one tile along N reads all of A; a row of 192 elements is 3 lines.
  CHECK(run({300, 100, 192}, {256, 256, 64}).l2_reads.requests() == (300 + 2 * 100) * 3);
}

TEST_CASE("a tile's stores fill their lines, so merging costs them nothing") {
  const GridRequest request{.gemm = {2048, 2048, 64}, .tile = {256, 256, 64}};
  CHECK(run_grid(load_machine("mi355x", {"l2.merge_cycles=20"}), request).time_us ==
        run_grid(load_machine("mi355x", {"l2.merge_cycles=0"}), request).time_us);
}

TEST_CASE("a search ranks by time") {
  const auto reports = search_grid(load_machine("mi355x"), {.gemm = {2048, 2048, 256}, .tile = {128, 128, 64}});
  REQUIRE(reports.size() >= 8);
  for (std::size_t i = 1; i < reports.size(); ++i) CHECK(reports[i - 1].time_us <= reports[i].time_us);
}

TEST_CASE("impossible shapes are refused by name") {
  CHECK_CONTAINS(error_message([] { run({4096, 4096, 64}, {1024, 1024, 16}); }),
                 "--tile 1024x1024x16: its 4096 accumulators");
  CHECK_CONTAINS(error_message([] { run({4096, 4096, 64}, {256, 256, 512}); }), "does not fit the 163840 bytes of LDS");
  CHECK_CONTAINS(error_message([] { run({1 << 20, 1 << 20, 64}, {16, 16, 64}); }), "the limits are");
  CHECK_CONTAINS(error_message([] { parse_gemm_shape("4096x0x64", "--gemm"); }), "--gemm 4096x0x64: expected MxNxK");
}

}  // namespace
}  // namespace cdnasim
