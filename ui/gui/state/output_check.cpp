#include "ui/gui/state/output_check.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/analysis/wording.h"
#include "sim/exec/start/launch_memory.h"
#include "sim/launch/buffer_contents.h"
#include "sim/load/catalog.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/inspect/arguments.h"
#include "sim/tools/validate/outputs.h"

namespace cdnasim::gui {
namespace {

constexpr double kComparedInstructions = 1e6;
constexpr std::int64_t kMostComparedBytes = 1024 * kMiB;

OutputCheck unchecked(std::string_view why) {
  return {OutputCheck::Verdict::Unknown,
          fmt::format("The outputs were not compared with the unedited kernel's: {}.", why)};
}

/// Returns a name for each argument.
std::vector<std::string> scramble_tidy_inputs(Job& job) {
  const Program& program = *job.program;
  const std::vector<ArgumentGuide> guides = describe_arguments(program, launch_hints(program));
  const auto offsets = lay_out_arguments(job.launch, declared_arguments(program), program.has_metadata,
                                         program.descriptor.kernarg_bytes);
  std::vector<std::string> names;
  for (LaunchArgument& argument : job.launch.arguments) {
    const auto guide = std::ranges::find(guides, offsets[names.size()], &ArgumentGuide::offset);
    const bool known = guide != guides.end();
    names.push_back(known && !guide->name.empty() ? guide->name : fmt::format("argument {}", names.size() + 1));
    if (!known || !guide->random_data || !argument.buffer) continue;
    BufferSpec::Fill& fill = argument.buffer->fill;
    if (fill == BufferSpec::Fill::Zero || fill == BufferSpec::Fill::Constant) fill = BufferSpec::Fill::Random;
  }
  return names;
}

bool is_untouched(BufferSpec buffer, const std::string& bytes) {
  if (!buffer.pointers.empty()) return true;  // It holds addresses, and no results.
  std::string first(bytes.size(), '\0');
  BufferContents(std::move(buffer)).read(0, std::as_writable_bytes(std::span(first)));
  return first == bytes;
}

std::uint64_t affordable_workgroups(const Result& result) {
  double executed = 0;
  for (const InstructionStats& stats : result.instructions) executed += static_cast<double>(stats.executions);
  const double workgroups =
      static_cast<double>(result.workgroups) * std::min(share(kComparedInstructions, executed), 1.0);
  return std::max<std::uint64_t>(static_cast<std::uint64_t>(workgroups), 1);
}

}  // namespace

OutputCheck check_outputs(Job original, const Job& edited, const Result& result, const EngineOptions& engine) {
  std::int64_t bytes = 0;
  for (const LaunchArgument& argument : original.launch.arguments)
    bytes += argument.buffer ? static_cast<std::int64_t>(argument.buffer->bytes()) : 0;
  if (bytes == 0) return unchecked("no argument is a buffer");
  if (bytes > kMostComparedBytes) return unchecked("the buffers hold more than " + byte_size(kMostComparedBytes));

  const std::vector<std::string> names = scramble_tidy_inputs(original);
  const Launch& launch = original.launch;
  const std::uint64_t workgroups = affordable_workgroups(result);
  const std::string where =
      workgroups >= result.workgroups
          ? "in the whole launch"
          : fmt::format("in the first {} of {}", with_commas(workgroups), counted(result.workgroups, "workgroup"));
  std::map<int, std::string> expected;
  RunOptions options{.save = false, .engine = engine};
  options.engine.first_workgroups = workgroups < result.workgroups ? workgroups : 0;
  options.on_buffer = [&](int argument, const std::string& contents) { expected[argument] = contents; };
  try {
    run_untimed(original, options);
  } catch (const KernelFault& fault) {
    return unchecked(fmt::format("that does not finish {}. {}", where, fault.what()));
  }

  std::string wrong;
  bool rounds = false;
  options.on_buffer = [&](int argument, const std::string& contents) {
    const OutputComparison output =
        validation::compare_output(launch.arguments[argument].buffer->type, contents, expected[argument], {});
    rounds |= output.unequal > 0;
    if (output.wrong == 0) return;
    wrong += fmt::format(" In {}, {} of {} wrong: element {} is {:g}, and was {:g}.", names[argument],
                         with_commas(output.wrong),
                         counted(output.elements, "element") + (output.wrong > 1 ? " are" : " is"),
                         with_commas(output.worst_index), output.worst_predicted, output.worst_measured);
  };
  try {
    run_untimed({.machine = original.machine, .launch = launch, .program = edited.program}, options);
  } catch (const KernelFault& fault) {
    wrong = fmt::format(" With values, it does not finish: {}", fault.what());
  }
  if (!wrong.empty())
    return {OutputCheck::Verdict::Different, fmt::format("The edits change the outputs {}.{}", where, wrong)};
  const auto untouched = [&](const auto& one) { return is_untouched(*launch.arguments[one.first].buffer, one.second); };
  if (std::ranges::all_of(expected, untouched)) return unchecked("that changes no argument's buffer " + where);
  return {OutputCheck::Verdict::Same,
          fmt::format("The arguments' buffers end as the unedited kernel leaves them, {}, {}.",
                      rounds ? "within rounding" : "bit for bit", where)};
}

}  // namespace cdnasim::gui
