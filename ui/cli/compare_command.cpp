#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "model/machine_file.h"
#include "sim/analysis/compare/compare.h"
#include "sim/analysis/compare/compared_result.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"
#include "ui/cli/common_options.h"
#include "ui/cli/output.h"

namespace cdnasim::cli {
namespace {

constexpr std::size_t kLinesShown = 16;
constexpr double kVisibleChange = 0.05;

struct CompareOptions {
  CommonOptions common;
  std::array<std::string, 2> inputs;
  Request b_only;
  bool all = false;
};

Json side_json(const std::string& input, const Result& result, double wave_cycles) {
  Json loop;
  if (!result.loops.empty()) {
    loop = {{"cycles_per_iteration", result.loops.front().cycles_per_iteration},
            {"mfma_efficiency", result.loops.front().mfma_efficiency}};
  }
  return {{"input", input},          {"kernel", result.program->name}, {"gpu", result.gpu},
          {"cycles", result.cycles}, {"time_us", result.time_us},      {"wave_cycles", wave_cycles},
          {"hottest_loop", loop},    {"counters", result.counters},    {"assumptions", result.assumptions}};
}

Json line_json(const Result& result, InstructionIndex index, double cycles) {
  if (index == kNoInstruction) return nullptr;
  const Instruction& instruction = result.program->instructions[index];
  return {{"line", instruction.line},
          {"text", instruction.text},
          {"source", result.program->source_of(index)},
          {"cycles", cycles}};
}

Json comparison_json(const CompareOptions& options, const Result& a, const Result& b, const Comparison& comparison) {
  Json causes = Json::array();
  for (const auto& [cause, cycles] : comparison.causes) {
    causes.push_back({{"cause", name_of(cause)}, {"a", cycles.a}, {"b", cycles.b}, {"difference", cycles.change()}});
  }
  Json lines = Json::array();
  for (const LineDifference& line : comparison.lines) {
    lines.push_back({{"a", line_json(a, line.a, line.cycles.a)},
                     {"b", line_json(b, line.b, line.cycles.b)},
                     {"change", name_of(line.change)},
                     {"difference", line.cycles.change()},
                     {"cause", name_of(line.cause)}});
  }
  return {{"a", side_json(options.inputs[0], a, comparison.wave_cycles.a)},
          {"b", side_json(options.inputs[1], b, comparison.wave_cycles.b)},
          {"causes", causes},
          {"lines", lines}};
}

void print_row(std::string_view name, CyclePair values) {
  const std::string share = values.a > 0 ? fmt::format("{:+.1f}%", 100 * values.change() / values.a) : "";
  const std::int64_t change = std::llround(values.change());
  print(fmt::format("  {:<28}{:>15}{:>15}{:>15}{:>10}\n", name, with_commas(std::llround(values.a)),
                    with_commas(std::llround(values.b)), (change > 0 ? "+" : "") + with_commas(change), share));
}

void print_loops(const Loop& a, const Loop& b) {
  print_row("hottest loop, per iteration", {a.cycles_per_iteration, b.cycles_per_iteration});
  if (a.mfma_efficiency == 0 && b.mfma_efficiency == 0) return;
  print(fmt::format("  {:<28}{:>15}{:>15}\n", "its MFMA efficiency", percent(a.mfma_efficiency),
                    percent(b.mfma_efficiency)));
}

void print_totals(const Result& a, const Result& b, const Comparison& comparison) {
  print(heading(fmt::format("\n{:<30}{:>15}{:>15}{:>15}\n", "Cycles", "A", "B", "B - A")));
  print_row("launch", {static_cast<double>(a.cycles), static_cast<double>(b.cycles)});
  print_row("mean wave", comparison.wave_cycles);
  if (!a.loops.empty() && !b.loops.empty()) print_loops(a.loops.front(), b.loops.front());
  print(heading("\nThe mean wave, by cause\n"));
  for (const CauseDifference& cause : comparison.causes) print_row(describe(cause.cause), cause.cycles);
  for (bool first = true; const auto& [name, in_a] : a.counters) {
    const auto in_b = b.counters.find(name);
    if (in_b == b.counters.end() || in_b->second == in_a) continue;
    if (std::exchange(first, false)) print(heading("\nCounters that differ\n"));
    print_row(name, {static_cast<double>(in_a), static_cast<double>(in_b->second)});
  }
}

void print_lines(const Result& a, const Result& b, const Comparison& comparison, bool all) {
  const auto line_in = [](const Result& result, InstructionIndex index) {
    return index == kNoInstruction ? "-" : std::to_string(result.program->instructions[index].line);
  };
  print(heading("\nThe mean wave, by line\n"));
  std::size_t differing = 0;
  for (const LineDifference& line : comparison.lines) {
    if (std::abs(line.cycles.change()) < kVisibleChange && line.change == LineChange::Same) continue;
    if (differing == 0) {
      print(fmt::format("{:>7}{:>7}{:>11}  {:<13}{:<8}instruction\n", "in A", "in B", "B - A", "mostly", ""));
    }
    if (++differing > kLinesShown && !all) continue;
    const Instruction& instruction =
        line.b != kNoInstruction ? b.program->instructions[line.b] : a.program->instructions[line.a];
    print(fmt::format("{:>7}{:>7}{:>+11.1f}  {:<13}{:<8}{:.52}\n", line_in(a, line.a), line_in(b, line.b),
                      line.cycles.change(), name_of(line.cause),
                      line.change == LineChange::Same ? "" : name_of(line.change), instruction.text));
  }
  if (differing == 0) print("  No line differs.\n");
  if (differing > kLinesShown && !all) print(fmt::format("  and {} more (--all)\n", differing - kLinesShown));
}

Result result_of(const CompareOptions& options, int side) {
  Request request = options.common.request;
  request.input = options.inputs[side];
  if (side == 1) {
    if (!options.b_only.gpu.empty()) request.gpu = options.b_only.gpu;
    for (const auto list : {&Request::settings, &Request::what_ifs, &Request::defines}) {
      std::ranges::copy(options.b_only.*list, std::back_inserter(request.*list));
    }
  }
  ProgressLine progress;
  RunOptions run = options.common.run;
  run.engine.progress = progress.callback();
  return compared_result(request, run);
}

ExitStatus run_compare(const CompareOptions& options) {
  const Result a = result_of(options, 0);
  const Result b = result_of(options, 1);
  const Comparison comparison = compare(a, b);
  if (options.common.json) {
    print_json(comparison_json(options, a, b, comparison));
    return ExitStatus::Done;
  }
  for (int side = 0; const Result* result : {&a, &b}) {
    print(fmt::format("{}  {}: {:.50} on {}\n", heading(side == 0 ? "A" : "B"), options.inputs[side],
                      result->program->name, result->gpu.empty() ? "hardware" : result->gpu));
    ++side;
  }
  print_totals(a, b, comparison);
  print_lines(a, b, comparison, options.all);
  return ExitStatus::Done;
}

}  // namespace

void add_compare_command(Command& root) {
  const auto options = std::make_shared<CompareOptions>();
  Command command =
      root.add_command("compare", "Explain the difference between two runs, by cause and by line",
                       "  cdnasim compare before.s after.s\n"
                       "  cdnasim compare before.cdnatrace gemm.toml\n"
                       "  cdnasim compare kernels/transpose.toml kernels/transpose.toml --b-define PITCH=33");
  command.required("A", options->inputs[0], "Anything that run takes, a saved trace or a thread-trace folder");
  command.required("B", options->inputs[1], "The same");
  add_common_options(command, options->common);
  add_launch_options(command, options->common);
  add_run_options(command, options->common);
  command.option("--b-gpu", "GPU", options->b_only.gpu, "As --gpu, for B alone");
  command.option("--b-set", "KEY=VALUE", options->b_only.settings, "As --set, for B alone");
  command.option("--b-what-if", "NAME", options->b_only.what_ifs, "As --what-if, for B alone");
  command.option("--b-define", "NAME=VALUE", options->b_only.defines, "As --define, for B alone");
  command.suggest("--b-gpu", product_names());
  command.suggest("--b-what-if", what_if_names());
  command.flag("--all", options->all, "Show every line that differs");
  command.action([options] { return run_compare(*options); });
}

}  // namespace cdnasim::cli
