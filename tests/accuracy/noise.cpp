// Each result's stated noise, beside what changes that should not matter really do to its time.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/analysis/time_change.h"
#include "sim/load/load.h"
#include "sim/run/run.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

struct NoiseCase {
  const char* name;
  bool calibrated;
  Request request;  ///< Its input is relative to the project.
};

Request own_kernel(const char* kernel, Dimensions grid, int in, int out, int scalar) {
  return {.input = "tests/accuracy/noise_kernels.hip",
          .kernel = kernel,
          .grid = grid,
          .block = Dimensions{256, 1, 1},
          .arguments = {fmt::format("buffer=f32,count={}", in), fmt::format("buffer=f32,count={}", out),
                        fmt::format("u32={}", scalar)}};
}

std::vector<NoiseCase> noise_cases() {
  const std::string gemm = "kernels/gemm.toml";
  const std::string studies = "kernels/studies/";
  return {
      {"GEMM", true, {.input = gemm}},
      {"GEMM, with conflicts", true, {.input = gemm, .defines = {"SWIZZLE=0"}}},
      {"GEMM, 64 workgroups", true, {.input = gemm, .grid = Dimensions{8, 8, 1}}},
      {"GEMM, one workgroup", true, {.input = gemm, .grid = Dimensions{1, 1, 1}}},
      {"MFMA chains", true, {.input = studies + "mfma_chains/interleaved.toml"}},
      {"copy", true, {.input = "kernels/copy.toml"}},
      {"reduction, warm", true, {.input = "kernels/reduction.toml", .what_ifs = {"warm-caches"}}},
      {"padded transpose", true, {.input = "kernels/transpose_padded.toml"}},
      {"GEMM, 192 workgroups on MI325X", false, {.input = gemm, .gpu = "mi325x", .grid = Dimensions{16, 12, 1}}},
      {"Stream-K, remapped", false, {.input = studies + "stream_k/square_remapped.toml"}},
      {"forces, 128 workgroups", false, {.input = studies + "force_cache/lds_72.toml", .grid = Dimensions{128, 1, 1}}},
      {"stencil", false, own_kernel("stencil", {4, 1022, 1}, 1 << 21, 1 << 21, 1024)},
      {"gather", false, own_kernel("gather", {1024, 1, 1}, 1 << 20, 1 << 18, (1 << 20) - 1)},
      {"atomics", false, own_kernel("scatter_add", {1024, 1, 1}, 1 << 18, 4096, 4095)},
      {"snippet, one wave", false, {.input = "kernels/loop.s", .registers = {"v0=lane*16"}, .trips = 1000}},
  };
}

Job with_nops_at_entry(Job job, int nops) {
  const Program& program = *job.program;
  std::string text = program.listing;
  // A snippet's first instruction may follow its loop's label.
  std::size_t at = 0;
  for (int line = 1; program.descriptor.present && line < program.instructions[program.entry].line; ++line)
    at = text.find('\n', at) + 1;
  for (int nop = 0; nop < nops; ++nop) text.insert(at, "s_nop 0\n");
  job.program = std::make_shared<const Program>(load_assembly(text, program.file, {.target = program.target}));
  return job;
}

/// Buffers get their addresses in the order in which they are listed.
Job with_buffers_reversed(Job job) {
  std::vector<LaunchArgument>& arguments = job.launch.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i].offset = job.program->arguments.at(i).offset;
  std::ranges::reverse(arguments);
  return job;
}

struct Moves {
  double largest = 0;
  int called = 0;  ///< How many were taken for a real difference.

  void add(const Result& before, const Result& after) {
    const TimeChange change = time_change(before, after);
    largest = std::max(largest, std::abs(change.change));
    called += change.verdict != TimeVerdict::Same ? 1 : 0;
  }
};

void print_row(const NoiseCase& one, const Inputs& inputs) {
  Request request = one.request;
  request.input = PROJECT_FOLDER / request.input;
  request.settings = inputs.settings;
  const Job job = prepare(request);
  const auto run = [](const Job& variant) { return simulate(variant, {.engine = {.allow_sampling = false}}); };
  const Result plain = run(job);
  const auto at_clock = [&](double factor) {
    return run(with_settings(job, {fmt::format("clock.mhz={}", factor * plain.clock_mhz)}));
  };
  Moves code, clock, buffers;
  for (const int nops : {1, 2}) code.add(plain, run(with_nops_at_entry(job, nops)));
  clock.add(at_clock(0.9995), at_clock(1.0005));
  buffers.add(plain, run(with_buffers_reversed(job)));
  fmt::print("| {} | {} | {:.2f}% | {:.2f}% | {:.2f}% | {:.2f}% | {} |\n", one.name,
             one.calibrated ? "calibrated" : "held out", 100 * code.largest, 100 * clock.largest, 100 * buffers.largest,
             100 * plain.noise, code.called + clock.called + buffers.called);
}

}  // namespace

bool print_noise(const Inputs& inputs) {
  fmt::print(
      "| launch | use | `s_nop` | clock | buffers | stated noise | called different, of 4 |\n"
      "|---|---|--:|--:|--:|--:|--:|\n");
  for (const NoiseCase& one : noise_cases()) print_row(one, inputs);
  fmt::print("\n");
  return true;
}

}  // namespace cdnasim::accuracy
