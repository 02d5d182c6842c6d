// HipKittens' 8192-cubed GEMMs on MI325X, executed from their assembly, beside their own thread traces.
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/run/run.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

constexpr int kSize = 8192;

struct Kernel {
  const char* trace;
  std::uint32_t tile_m, tile_n, lds_bytes;
};

constexpr Kernel kKernels[] = {{"gemm8192_256x256x64", 256, 256, 65536},
                               {"gemm8192_256x256x64_alt", 256, 256, 65536},
                               {"gemm8192_128x128x64", 128, 128, 32768},
                               {"gemm8192_256x128x64_k16", 256, 128, 65536}};

Request request_for(const Kernel& kernel, const std::filesystem::path& assembly) {
  Request request{.input = assembly,
                  .gpu = "mi325x",
                  .grid = Dimensions{kSize / kernel.tile_m * kSize / kernel.tile_n, 1, 1},
                  .block = Dimensions{512, 1, 1},
                  .dynamic_lds = kernel.lds_bytes};
  // One struct holds A, B and C, each as a pointer and four sizes. C is given room for f32.
  for (const int offset : {0x00, 0x30, 0x60}) {
    request.arguments.push_back(fmt::format("buffer=bf16,count={},fill=random,offset={}", 2 * kSize * kSize, offset));
    request.arguments.push_back(fmt::format("u64={},offset={}", kSize, offset + 0x20));
  }
  return request;
}

double mean_workgroup_cycles(const Result& result) {
  double sum = 0;
  for (const WorkgroupSpan& span : result.workgroup_spans) sum += static_cast<double>(span.end - span.begin);
  return sum / static_cast<double>(result.workgroup_spans.size());
}

/// From the first wave's start to the last one's end, over all CUs of the traced shader engine.
double shader_engine_cycles(const std::filesystem::path& trace) {
  const auto events = nlohmann::json::parse(std::ifstream(trace / "occupancy.json")).at("0");
  return events.back().at(0).get<double>() - events.front().at(0).get<double>();
}

}  // namespace

bool print_executed_traces(const Inputs& inputs) {
  bool found = false;
  for (const Kernel& kernel : kKernels) {
    const auto trace = inputs.folder / "traces" / kernel.trace;
    if (!std::filesystem::exists(trace / "kernel.s")) continue;
    if (!std::exchange(found, true)) {
      fmt::print(
          "| executed on MI325X | cycles per workgroup | measured | error | cycles in all | measured | error "
          "|\n|---|--:|--:|--:|--:|--:|--:|\n");
    }
    Request request = request_for(kernel, trace / "kernel.s");
    request.settings = inputs.settings;
    const Result result = simulate(prepare(request), {.engine = {.allow_sampling = !inputs.full}});
    const auto cells = [](double predicted, double measured) {
      return fmt::format("{:.0f} | {:.0f} | {:+.1f}%", predicted, measured, 100 * (predicted / measured - 1));
    };
    fmt::print("| {} | {} | {} |\n", kernel.trace,
               cells(mean_workgroup_cycles(result), mean_workgroup_cycles(read_thread_trace(trace).measured)),
               cells(static_cast<double>(result.cycles), shader_engine_cycles(trace)));
  }
  if (found) fmt::print("\n");
  return found;
}

}  // namespace cdnasim::accuracy
