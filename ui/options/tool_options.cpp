#include "ui/options/tool_options.h"

#include <cmath>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim::ui {
namespace {

constexpr int kShortestLatency = 100;
constexpr int kLargestMapping = 1024;
constexpr int kLongestLatency = 20'000;

void add_tolerance(const std::string& text, ValidationOptions& options) {
  const auto parts = split(text, '=');
  const auto fraction = parts.size() == 2 ? parse_real(trim(parts[1])) : std::nullopt;
  if (!fraction || !std::isfinite(*fraction) || *fraction < 0) {
    throw InputError(fmt::format("--tolerance: expected NAME=FRACTION, such as TCC_HIT=0.03, not '{}'", text));
  }
  options.tolerances[std::string(trim(parts[0]))] = *fraction;
}

}  // namespace

void add_validation_options(Command& command, ValidationOptions& options) {
  command.parsed(
      "--against", "PATH", [&](const std::string& text) { options.against = text; },
      "A file or folder of cdnasim-measure, rocprofv3 or rocprof-compute, or a thread-trace folder");
  command.parsed(
      "--dispatch", "ID",
      [&](const std::string& text) {
        options.dispatch = parse_integer(text);
        if (!options.dispatch) throw InputError(fmt::format("--dispatch: expected a number, not '{}'", text));
      },
      "The profiler's dispatch to compare with; by default all with the kernel's name and grid");
  command.parsed(
      "--tolerance", "NAME=FRACTION", [&](const std::string& text) { add_tolerance(text, options); },
      "The error allowed in one row, or in `outputs`; NAME may end in *");
  command.option("--ignore", "NAME", options.ignored, "Show a row without judging it; NAME may end in *");
}

void add_memory_option(Command& command, std::optional<MemoryTiming>& memory, const std::string& help) {
  const auto parse = [&memory](const std::string& name) {
    memory = lower_case(name) == "model" ? MemoryTiming::Model : MemoryTiming::Recorded;
    if (lower_case(name) != name_of(*memory))
      throw InputError("--memory: expected model or recorded, not '" + name + "'");
  };
  command.parsed("--memory", "model|recorded", parse, help);
  command.suggest("--memory", {"model", "recorded"});
}

void add_schedule_options(Command& command, LoopRequest& request, ScheduleOptions& options) {
  command.option("--tile", "MxNxK", request.tile, "The macro tile and DepthU");
  command.option("--layout", "LAYOUT", request.layout, "NT, NN, TN or TT");
  command.option("--dtype", "TYPE", request.dtype, "bf16 (default), f16, tf32, fp8 or bf8");
  command.option("--buffers", request.buffers, 2, 3, "LDS buffers: 2 (default), or 3 as with DtlPlusLdsBuf");
  command.option("--wave-group", "MxN", request.wave_group, "2x2, 1x4 or 4x1; by default what the tile allows");
  command.option("--vector-widths", "A,B", request.vector_widths,
                 "GlobalReadVectorWidth, of 16 or 4 bytes; by default what the tile allows");
  command.option("--mfma", "MxNxK", request.mfma, "The matrix instruction; TF32 may have 32x32x16");
  command.parsed(
      "--gemm", "MxNxK", [&](const std::string& text) { options.gemm = parse_gemm_shape(text, "--gemm"); },
      "The product; 16 by 16 tiles and a K of 8192 by default");
  command.option("--wgm", options.mapping.wgm, 1, kLargestMapping,
                 fmt::format("WorkGroupMapping; {} by default", TileMapping{}.wgm));
  command.option("--wgm-xcc", options.mapping.wgm_xcc, 1, kLargestMapping,
                 fmt::format("WorkGroupMappingXCC; {} by default", TileMapping{}.wgm_xcc));
  command.option("--stagger", options.mapping.stagger, 0, kLargestMapping, "StaggerU; 0 by default");
  command.flag("--whole-launch", options.whole_launch, "Also run all of it, for a time in microseconds");
  command.option("--latency", options.latency, kShortestLatency, kLongestLatency,
                 "What if one CU ran alone, and a load's round trip took this many cycles");
}

ScheduleOptions with_common_options(ScheduleOptions options, const CommonOptions& common) {
  if (!common.request.gpu.empty()) options.gpu = common.request.gpu;
  options.settings = common.request.settings;
  options.threads = common.run.engine.threads;
  options.progress = common.run.engine.progress;
  return options;
}

}  // namespace cdnasim::ui
