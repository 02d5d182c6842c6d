#include "ui/options/schedule_options.h"

#include <fmt/core.h>

namespace cdnasim::ui {
namespace {

constexpr int kShortestLatency = 100;
constexpr int kLongestLatency = 20'000;

}  // namespace

void add_schedule_options(Command& command, LoopRequest& request, ScheduleOptions& options) {
  command.option("--tile", "MxNxK", request.tile, "The macro tile and DepthU");
  command.option("--layout", "LAYOUT", request.layout, "NT, NN, TN or TT");
  command.option("--dtype", "TYPE", request.dtype, "bf16 (default) or f16");
  command.option("--buffers", request.buffers, 2, 3, "LDS buffers: 2 (default), or 3 as with DtlPlusLdsBuf");
  command.option("--wave-group", "MxN", request.wave_group, "2x2, 1x4 or 4x1; by default what the tile allows");
  command.option("--vector-widths", "A,B", request.vector_widths,
                 "GlobalReadVectorWidth, 8 or 2; by default what the tile allows");
  command.parsed(
      "--gemm", "MxNxK", [&](const std::string& text) { options.gemm = parse_gemm_shape(text, "--gemm"); },
      "The product; 16 by 16 tiles and a K of 8192 by default");
  command.flag("--whole-launch", options.whole_launch, "Time all of it through the caches, instead of one CU");
  command.option("--latency", options.latency, kShortestLatency, kLongestLatency,
                 fmt::format("A load's round trip when one CU is timed; {} by default", kLoadedLatency));
}

ScheduleOptions with_common_options(ScheduleOptions options, const CommonOptions& common) {
  if (!common.request.gpu.empty()) options.gpu = common.request.gpu;
  options.settings = common.request.settings;
  options.threads = common.run.engine.threads;
  return options;
}

}  // namespace cdnasim::ui
