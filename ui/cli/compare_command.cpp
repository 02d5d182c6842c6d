#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine_file.h"
#include "sim/analysis/wording.h"
#include "sim/exec/wave/unset_reads.h"
#include "sim/support/text.h"
#include "sim/tools/compare/compare.h"
#include "sim/tools/compare/compared_result.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kLinesShown = 16;
constexpr double kVisibleChange = 0.05;

struct CompareArguments {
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
  return {{"input", input},
          {"kernel", result.program->name},
          {"gpu", result.gpu},
          {"cycles", result.cycles},
          {"clock_mhz", result.clock_mhz},
          {"time_us", result.time_us},
          {"noise", result.noise},
          {"cache_state", name_of(result.cache_state)},
          {"wave_cycles", wave_cycles},
          {"hottest_loop", loop},
          {"counters", result.counters},
          {"assumptions", result.assumptions},
          {"findings", findings_json(*result.program, result.findings)}};
}

Json line_json(const Result& result, InstructionIndex index, double cycles) {
  if (index == kNoInstruction) return nullptr;
  const Instruction& instruction = result.program->instructions[index];
  return {{"line", instruction.line},
          {"text", instruction.text},
          {"source", result.program->source_of(index)},
          {"cycles", cycles}};
}

Json comparison_json(const CompareArguments& options, const Result& a, const Result& b, const Comparison& comparison) {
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
  return {{"verdict", name_of(comparison.time.verdict)},
          {"time_change", comparison.time.change},
          {"noise", comparison.time.noise},
          {"basis", name_of(time_basis(a, b))},
          {"a", side_json(options.inputs[0], a, comparison.wave_cycles.a)},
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

void print_texts(std::string_view name, const std::string& a, const std::string& b) {
  print(fmt::format("  {:<28}{:>15}{:>15}\n", name, a, b));
}

/// For a figure that a thread trace may lack, which is then 0.
void print_known(std::string_view name, double a, double b, int decimals) {
  const auto text = [&](double value) { return value > 0 ? fmt::format("{:.{}f}", value, decimals) : "unknown"; };
  if (a <= 0 || b <= 0) return print_texts(name, text(a), text(b));
  print(fmt::format("  {:<28}{:>15}{:>15}{:>+15.{}f}{:>+9.1f}%\n", name, text(a), text(b), b - a, decimals,
                    100 * (b / a - 1)));
}

void print_verdict(const Result& a, const Result& b, const TimeChange& time) {
  print("\n" + heading(fmt::format("B is {}.", time.text())) + "\n");
  const TimeBasis basis = time_basis(a, b);
  if (basis == TimeBasis::WaveTime || basis == TimeBasis::WaveCycles)
    print(wrapped("", "That is by the mean wave, since a thread trace holds only a part of its launch."));
  if (basis == TimeBasis::Cycles || basis == TimeBasis::WaveCycles)
    print(wrapped("", "That is in cycles, since a thread trace lacks its clock. In time it may be otherwise."));
  if (is_from_hardware(a) || is_from_hardware(b))
    print(wrapped("", "A thread trace is one measurement, and its own noise is not known."));
  if (a.cache_state != b.cache_state && a.cache_state != CacheState::Unknown && b.cache_state != CacheState::Unknown)
    print(fmt::format("A began with {} caches, and B with {}.\n", name_of(a.cache_state), name_of(b.cache_state)));
  for (const Result* result : {&a, &b}) {
    for (const Finding& finding : result->findings) {
      if (is_about_unset(finding.kind)) print(wrapped(result == &a ? "In A, " : "In B, ", finding.message));
    }
  }
}

void print_loops(const Loop& a, const Loop& b) {
  print_row("hottest loop, per iteration", {a.cycles_per_iteration, b.cycles_per_iteration});
  if (a.mfma_efficiency == 0 && b.mfma_efficiency == 0) return;
  print_texts("its MFMA efficiency", percent(a.mfma_efficiency), percent(b.mfma_efficiency));
}

void print_totals(const Result& a, const Result& b, const Comparison& comparison) {
  const auto noise = [](const Result& result) {
    return is_from_hardware(result) ? "unknown" : fine_percent(result.noise);
  };
  print(heading(fmt::format("\n{:<30}{:>15}{:>15}{:>15}\n", "", "A", "B", "B - A")));
  print_known("time, us", a.time_us, b.time_us, 2);
  print_texts("its noise", noise(a), noise(b));
  print_texts("caches at the start", std::string(name_of(a.cache_state)), std::string(name_of(b.cache_state)));
  print_known("clock, MHz", a.clock_mhz, b.clock_mhz, 0);
  print_row("launch, cycles", {static_cast<double>(a.cycles), static_cast<double>(b.cycles)});
  print_row("mean wave, cycles", comparison.wave_cycles);
  if (!a.loops.empty() && !b.loops.empty()) print_loops(a.loops.front(), b.loops.front());
}

/// Counts of instructions and of LDS cycles do not depend on timing, so they have no noise.
void print_counters(const Result& a, const Result& b, bool only_exact) {
  for (bool first = true; const auto& [name, in_a] : a.counters) {
    const auto in_b = b.counters.find(name);
    if (in_b == b.counters.end() || in_b->second == in_a) continue;
    if (only_exact && !name.starts_with("SQ_INSTS") && !name.starts_with("SQ_LDS_") && name != "SQ_WAVES") continue;
    if (std::exchange(first, false))
      print(heading(only_exact ? "\nExact counts that differ\n" : "\nCounters that differ\n"));
    print_row(name, {static_cast<double>(in_a), static_cast<double>(in_b->second)});
  }
}

void print_lines(const Result& a, const Result& b, const Comparison& comparison, bool all) {
  const auto line_in = [](const Result& result, InstructionIndex index) {
    return index == kNoInstruction ? "-" : std::to_string(result.program->instructions[index].line);
  };
  print(heading("\nThe mean wave's cycles, by line\n"));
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

Result result_of(const CompareArguments& options, int side) {
  Request request = options.common.request;
  request.input = options.inputs[side];
  if (const auto& gpus = options.common.gpus; !gpus.empty()) request.gpu = side == 0 ? gpus.front() : gpus.back();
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

ExitStatus run_compare(const CompareArguments& options) {
  if (options.common.gpus.size() > (options.b_only.gpu.empty() ? 2 : 1))
    throw InputError("compare takes at most two GPUs: one for A and one for B");
  const Result a = result_of(options, 0);
  const Result b = result_of(options, 1);
  Comparison comparison = compare(a, b);
  const bool explained = options.all || comparison.time.verdict != TimeVerdict::Same;
  if (!explained) {
    comparison.causes.clear();
    comparison.lines.clear();
  }
  if (options.common.json) {
    print_json(comparison_json(options, a, b, comparison));
    return ExitStatus::Done;
  }
  for (int side = 0; const Result* result : {&a, &b}) {
    print(fmt::format("{}  {}: {:.50} on {}\n", heading(side == 0 ? "A" : "B"), options.inputs[side],
                      result->program->name, result->gpu.empty() ? "hardware" : result->gpu));
    ++side;
  }
  print_verdict(a, b, comparison.time);
  print_totals(a, b, comparison);
  if (explained) print(heading("\nThe mean wave's cycles, by cause\n"));
  for (const CauseDifference& cause : comparison.causes) print_row(describe(cause.cause), cause.cycles);
  print_counters(a, b, !explained);
  if (explained) {
    print_lines(a, b, comparison, options.all);
  } else {
    print("\nThere is no difference to explain. --all lists the causes and lines even so.\n");
  }
  return ExitStatus::Done;
}

}  // namespace

void add_compare_command(Command& root) {
  const auto options = std::make_shared<CompareArguments>();
  Command command =
      root.add_command("compare", "Say which of two runs is faster, and why, by cause and by line",
                       "  cdnasim compare before.s after.s\n"
                       "  cdnasim compare before.cdnatrace gemm.toml\n"
                       "  cdnasim compare kernels/transpose.toml kernels/transpose.toml --b-define PITCH=33");
  command.required("A", options->inputs[0], "Anything that run takes, a saved trace or a thread-trace folder");
  command.required("B", options->inputs[1], "The same");
  add_common_options(command, options->common, GpuCount::Several);
  add_launch_options(command, options->common);
  add_run_options(command, options->common);
  command.option("--b-gpu", "GPU", options->b_only.gpu, "As --gpu, for B alone");
  command.option("--b-set", "KEY=VALUE", options->b_only.settings, "As --set, for B alone");
  command.option("--b-what-if", "NAME", options->b_only.what_ifs, "As --what-if, for B alone");
  command.option("--b-define", "NAME=VALUE", options->b_only.defines, "As --define, for B alone");
  command.suggest("--b-gpu", product_names());
  command.suggest("--b-what-if", what_if_names());
  command.flag("--all", options->all, "Show every line that differs, even within the noise");
  command.action([options] { return run_compare(*options); });
}

}  // namespace cdnasim::ui
