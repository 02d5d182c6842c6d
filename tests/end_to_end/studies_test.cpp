// Each study's kernels against a host reference, and its conclusion, on launches small enough to be quick.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/minifloat.h"
#include "sim/tools/grid/grid.h"
#include "sim/tools/layout/advice.h"
#include "sim/tools/study/measures.h"
#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

std::string launch(const std::string& name) { return "kernels/studies/" + name + ".toml"; }
std::string random(const char* type, int count) { return fmt::format("buffer={},count={},fill=random", type, count); }
std::string zeros(const char* type, int count) { return fmt::format("buffer={},count={}", type, count); }
std::string u32(int value) { return fmt::format("u32={}", value); }
double figure(const Result& result, const char* name) { return measure(result, name).value; }

TEST_CASE_FIXTURE(ScratchFolder, "a study tabulates each combination, and draws it") {
  const std::string chart = path() / "chart.svg";
  const auto table = cdnasim_json({"study", "tests/end_to_end/study_format_1.toml", "--chart", chart})["tables"].at(0);
  CHECK(table["columns"] == nlohmann::json{"as built", "ideal"});
  CHECK(table["rows"][0]["values"] == nlohmann::json{1015808, 0});
  CHECK(table["rows"][1]["values"] == nlohmann::json{0, 0});
  CHECK_CONTAINS(read_file(chart, kMiB), "32 &lt;&amp;&gt;");
  for (const std::string& name : shipped_studies()) CHECK(!read_study(name).tables.empty());
}

TEST_CASE_FIXTURE(ScratchFolder, "a bad study file is refused at its line") {
  const auto error = [&](const std::string& text) { return error_message([&] { read_study(write("s.toml", text)); }); };
  const std::string axes = "format = 1\naxes.a = [{ label = 'x' }]\n[[tables]]\ntitle = 't'\nmeasures = ['cycles']\n";
  CHECK_CONTAINS(error("format = 2"), "s.toml:1: study format 2 is newer");
  CHECK_CONTAINS(error(axes + "rows = ['b']"), "s.toml:6: there is no axis 'b'");
  CHECK_CONTAINS(error(axes + "rows = ['a', 'a']"), "s.toml:6: the table uses 'a' twice");
  CHECK_CONTAINS(error(axes + "rows = ['a']"), "every variant has a 'launch'");
  CHECK_CONTAINS(error_message([] { read_study("absent"); }), "force_cache");
}

constexpr int kEnvironments = 32;
constexpr int kDofs = 16;

Job force_cache(const std::string& variant, int fewest, int most) {
  constexpr int kForces = 80 * kEnvironments;
  return prepare({.input = launch("force_cache/" + variant),
                  .grid = Dimensions{kEnvironments / 8, 1, 1},
                  .arguments = {random("f32", kForces), random("f32", kForces), random("f32", kForces * kDofs),
                                zeros("i32", kForces), zeros("f32", kForces), zeros("f32", kDofs * kEnvironments),
                                u32(kEnvironments), u32(kDofs)},
                  .defines = {fmt::format("FEWEST={}", fewest), fmt::format("MOST={}", most)}});
}

Result checked_force_cache(const std::string& variant, int fewest, int most) {
  auto [result, buffers] = run_with_values(force_cache(variant, fewest, most));
  std::vector<double> expected(kDofs * kEnvironments);
  for (int environment = 0; environment < kEnvironments; ++environment) {
    for (int c = 0; c < fewest + environment * 7 % (most - fewest + 1); ++c) {
      const int at = c * kEnvironments + environment;
      const double force = buffers[1][at] * std::max(-buffers[0][at], 0.0);
      for (int dof = 0; dof < kDofs; ++dof) {
        expected[dof * kEnvironments + environment] +=
            buffers[2][(c * kDofs + dof) * kEnvironments + environment] * force;
      }
    }
  }
  CHECK(largest_error(buffers[5], expected) < 1e-5);
  return result;
}

TEST_CASE("force_cache: a pitch of 72 removes every conflict, but the conflicts cost next to nothing") {
  const Result conflicted = checked_force_cache("lds_64", 48, 80);
  const Result clean = checked_force_cache("lds_72", 48, 80);
  CHECK(figure(conflicted, "lds_read_conflicts") > 0);
  CHECK(figure(conflicted, "lds_write_conflicts") > 0);
  CHECK(figure(clean, "SQ_LDS_BANK_CONFLICT") == 0);
  CHECK(std::abs(figure(conflicted, "cycles") / figure(clean, "cycles") - 1) < 0.02);
  CHECK(figure(checked_force_cache("registers", 48, 80), "vgprs") > 64);
  CHECK(advise_layout({force_cache("lds_64", 48, 80)}, {.predict_gain = false}).lost_cycles_left == 0);
}

TEST_CASE("force_cache: a pitch of 65 cures the reads only, and with few constraints the cache is a loss") {
  const Result cached = checked_force_cache("lds_65", 8, 16);
  CHECK(figure(cached, "lds_read_conflicts") == 0);
  CHECK(figure(cached, "lds_write_conflicts") > 0);
  CHECK(cached.cycles > checked_force_cache("global", 8, 16).cycles);
}

/// Checks the epilogue's output, which is `format` rounded from an exact sum.
void check_cshuffle_values(const Job& job, int rows, int columns, int depth, const Minifloat& format) {
  auto buffers = run_with_values(job).buffers;
  std::vector<double> expected = matrix_product(buffers[0], buffers[1], rows, columns, depth);
  std::vector<double> actual;
  const int bytes = format.bits() / 8;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = format.decode(format.encode(expected[i]));
    actual.push_back(format.decode(buffers[2][bytes * i] + (bytes == 2 ? 256 * buffers[2][2 * i + 1] : 0)));
  }
  CHECK(largest_error(actual, expected) < 0.004);  // One f16 step, where the f32 sum rounded first.
}

TEST_CASE("cshuffle: the row XOR never removes the stores' conflicts, and helps only if narrow writes do not merge") {
  for (const Dimensions& block : {Dimensions{64, 2, 2}, Dimensions{64, 4, 1}, Dimensions{64, 1, 4}}) {
    std::map<std::string, double> merged;
    std::map<std::string, double> apart;
    for (const std::string layout : {"plain", "row_xor", "padded"}) {
      const Job job = prepare({.input = launch("cshuffle/" + layout), .block = block});
      check_cshuffle_values(job, 16 * block[2], 64 * block[1], 16, kF16);
      const Result result = simulate(job);
      merged[layout] = figure(result, "lds_write_conflicts");
      apart[layout] = figure(simulate(with_settings(job, {"lds.merges_narrow_writes=false"})), "lds_write_conflicts");
      CHECK((figure(result, "lds_read_conflicts") > 0) == (layout == "padded"));
    }
    CHECK(merged["plain"] > 0);
    CHECK(merged["row_xor"] >= merged["plain"]);
    CHECK(merged["padded"] == 0);
    CHECK(apart["row_xor"] > 0);
    CHECK((apart["row_xor"] < apart["plain"]) == (block[1] < 4));
  }
  check_cshuffle_values(prepare({.input = launch("cshuffle/lines")}), 32, 128, 16, kF16);
  check_cshuffle_values(
      prepare({.input = launch("cshuffle/row_xor"), .gpu = "mi300x", .defines = {"BITS=8", "EDGE=32"}}), 64, 256, 8,
      kE4M3Fnuz);
}

Result checked_chains(const Request& request) {
  auto [result, buffers] = run_with_values(prepare(request));
  // Lane l holds four values of k for row l % 16 of an operand, and rows 4 * (l / 16) + 0..3 of column l % 16 of a sum.
  const auto element = [](int row, int k) { return 4 * (row + 16 * (k / 4)) + k % 4; };
  std::vector<double> expected(64 * 4 * 4);
  for (int index = 0; index < std::ssize(expected); ++index) {
    const int lane = index / 16;
    const int chain = index / 4 % 4;
    for (int step = 0; step < 16; ++step) {  // Four shifts, each in 25 of the 100 trips, of four links.
      for (int k = 0; k < 16; ++k) {
        expected[index] +=
            25 * buffers[0][256 * (step / 4 + 4 * chain + step % 4) + element(4 * (lane / 16) + index % 4, k)] *
            buffers[1][element(lane % 16, k)];
      }
    }
  }
  buffers[2].resize(expected.size());
  CHECK(largest_error(buffers[2], expected) < 0.02);
  return result;
}

TEST_CASE("mfma_chains: with reads by chain the serial order waits less, and the what-if predicts it") {
  const Result interleaved = checked_chains({.input = launch("mfma_chains/interleaved")});
  const Result serial = checked_chains({.input = launch("mfma_chains/serial")});
  const Result what_if =
      checked_chains({.input = launch("mfma_chains/interleaved"), .what_ifs = {"serialize-mfma-chains"}});
  CHECK(figure(serial, "wait_lds") < figure(interleaved, "wait_lds"));
  CHECK(figure(what_if, "cycles_per_iteration") ==
        doctest::Approx(figure(serial, "cycles_per_iteration")).epsilon(0.02));

  const Result by_step =
      simulate(prepare({.input = launch("mfma_chains/interleaved"), .defines = {"READ_ORDER=INTERLEAVED"}}));
  CHECK(figure(by_step, "wait_lds") < figure(interleaved, "wait_lds"));
}

Request stream_k(int remap, int m, int n, int k, std::uint32_t workgroups) {
  return {.input = launch("stream_k/square"),
          .grid = Dimensions{workgroups, 1, 1},
          .arguments = {random("f16", m * k), random("f16", n * k), zeros("f32", m * n), u32(m), u32(n), u32(k)},
          .defines = {fmt::format("REMAP={}", remap)}};
}

TEST_CASE("stream_k: partial tiles add up to the product") {
  // Five tiles on two workgroups: two whole ones, and three cut into shares. Then three tiles on eleven.
  for (const auto& [remap, tiles, k, workgroups] : {std::array{0, 5, 192, 2}, std::array{1, 3, 256, 11}}) {
    auto buffers = run_with_values(prepare(stream_k(remap, 128, 128 * tiles, k, workgroups))).buffers;
    CHECK(largest_error(buffers[2], matrix_product(buffers[0], buffers[1], 128, 128 * tiles, k)) < 1e-4);
  }
}

TEST_CASE("stream_k: the remap raises L2 hits on one shape and lowers them on another, as grid says") {
  const auto hit_rate = [](int remap, int m, int n, int k) {
    Request request = stream_k(remap, m, n, k, 64);
    request.settings = {"device.cus_per_xcd=8", "l2.sets=16"};  // The machine shrinks with the shapes.
    const Job job = prepare(request);
    const GridReport grid =
        run_grid(*job.machine, {.gemm = {m, n, k},
                                .tile = {128, 128, 64},
                                .dtype = "f16",
                                .order = {.remap = parse_remap(remap == 1 ? "contiguous" : "none"), .stream_k = true}});
    const double kernel = figure(simulate(job), "l2_read_hit_rate");
    CHECK(std::abs(kernel - grid.l2_reads.hit_rate()) < 0.05);
    return kernel;
  };
  CHECK(hit_rate(1, 1152, 1152, 512) > hit_rate(0, 1152, 1152, 512) + 0.1);
  CHECK(hit_rate(1, 1152, 4096, 256) < hit_rate(0, 1152, 4096, 256) - 0.05);
}

}  // namespace
}  // namespace cdnasim::testing
