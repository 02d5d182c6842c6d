// Replays every thread trace below a folder, in both memory modes.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "sim/formats/thread_trace/thread_trace.h"
#include "sim/support/text.h"
#include "sim/tools/replay/replay.h"
#include "tests/accuracy/tables.h"

namespace cdnasim::accuracy {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 12;

/// A trace does not name its GPU. A folder may have the name that docs/accuracy.md gives it, or its published one.
struct PublicTrace {
  std::string_view name, published_name, gpu;
};

constexpr PublicTrace kPublicTraces[] = {
    {"gemm8192_256x256x64", "ui_output_agent_33564_dispatch_48", "mi325x"},
    {"gemm8192_128x128x64", "ui_output_agent_37305_dispatch_48", "mi325x"},
    {"gemm8192_256x256x64_alt", "ui_output_agent_54990_dispatch_48", "mi325x"},
    {"gemm8192_256x128x64_k16", "ui_output_agent_25890_dispatch_48", "mi325x"},
    {"gemm8192_rocblas", "ui_output_agent_14920_dispatch_41", "mi325x"},
    {"gemm1024", "ui_output_agent_6426_dispatch_608", "mi325x"},
    {"flash_attn_big", "ui_output_agent_38430_dispatch_44", "mi350x"},
    {"flash_attn_small", "ui_output_agent_32235_dispatch_44", "mi350x"},
    {"gemm_fp8_preshuffle", "ui_output_agent_58177_dispatch_135", "mi350x"},
    {"gemm_bf16_preshuffle", "ui_output_agent_63371_dispatch_15", "mi350x"},
    {"gemm_fp8_blockscale", "ui_output_agent_14065_dispatch_120", "mi350x"},
    {"moe_gemm_fp8", "ui_output_agent_56573_dispatch_87", "mi350x"},
    {"rmsnorm", "ui_output_agent_19276_dispatch_18", "mi350x"},
    {"topk_softmax", "ui_output_agent_23939_dispatch_37", "mi350x"},
    {"rope", "ui_output_agent_4253_dispatch_8781", "mi350x"},
    {"triton_fp4_m128", "ui_output_agent_1026_dispatch_20", "mi355x"},
    {"triton_fp4_m32", "ui_output_agent_34975_dispatch_20", "mi355x"},
    {"torch_randn", "ui_output_agent_26423_dispatch_1", "mi355x"},
};

/// By name. The GPU of any other trace is inferred.
std::multimap<std::string, ReplayRequest> find_traces(const Inputs& inputs) {
  std::multimap<std::string, ReplayRequest> traces;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& folder) {
    if (!seen.insert(fs::canonical(folder)).second) return;
    const std::string name = folder.filename();
    const auto* known = std::ranges::find_if(
        kPublicTraces, [&](const PublicTrace& trace) { return name == trace.name || name == trace.published_name; });
    const PublicTrace trace = known != std::end(kPublicTraces) ? *known : PublicTrace{.name = name};
    traces.emplace(trace.name, ReplayRequest{folder, std::string(trace.gpu), inputs.settings});
  };
  if (is_thread_trace(inputs.folder)) add(fs::canonical(inputs.folder));
  constexpr auto kOptions =
      fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(inputs.folder, kOptions), end; entry != end; ++entry) {
    if (entry.depth() == kMaxDepth || entry->path().filename() == ".git") entry.disable_recursion_pending();
    if (entry->is_directory() && is_thread_trace(entry->path())) add(entry->path());
  }
  return traces;
}

struct Scores {
  std::vector<double> errors;
  std::vector<double> overlaps;

  std::string add(const Replay& replay) {
    errors.push_back(std::abs(replay.error));
    overlaps.push_back(replay.overlap);
    return fmt::format("{:+6.1f}% | {:.2f}", 100 * replay.error, replay.overlap);
  }

  void print(std::string_view mode) const {
    fmt::print("| `--memory {}` | {:.1f}% | {:.1f}% | {:.2f} |\n", mode, 100 * median(errors),
               100 * std::ranges::max(errors), median(overlaps));
  }
};

}  // namespace

bool print_thread_traces(const Inputs& inputs) {
  const auto traces = find_traces(inputs);
  if (traces.empty()) return false;
  fmt::print("| trace | GPU | waves | mean wave, cycles | recorded: error | overlap | model: error | overlap |\n");
  fmt::print("|---|---|--:|--:|--:|--:|--:|--:|\n");
  Scores recorded;
  Scores model;
  for (auto [name, request] : traces) {
    const std::string predicted = model.add(replay(request));
    request.memory = MemoryTiming::Recorded;
    const Replay result = replay(request);
    fmt::print("| {:<24} | {} | {:>3} | {:>9} | {} | {} |\n", name, result.predicted.gpu, result.waves.size(),
               with_commas(std::llround(result.mean_measured_cycles)), recorded.add(result), predicted);
  }
  fmt::print("\n| over {} traces | median error | worst error | median overlap |\n|---|--:|--:|--:|\n", traces.size());
  recorded.print("recorded");
  model.print("model");
  return true;
}

}  // namespace cdnasim::accuracy
