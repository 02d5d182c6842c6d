#include "ui/gui/state/launch_draft.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/exec/start/launch_memory.h"
#include "sim/launch/launch_checks.h"
#include "sim/launch/launch_text.h"
#include "sim/launch/toml_text.h"
#include "sim/load/catalog.h"
#include "sim/support/text.h"
#include "sim/tools/inspect/arguments.h"

namespace cdnasim::gui {
namespace {

constexpr int kUsualBlock = 256;
constexpr std::int64_t kLargestSize = std::numeric_limits<std::uint32_t>::max();

Launch stated_by(const Request& request) {
  const bool is_launch_file = lower_case(request.input.extension().string()) == ".toml";
  Launch launch = is_launch_file ? read_unchecked_launch(request.input) : Launch{.code = request.input};
  if (!request.code.empty()) launch.code = request.code;
  if (!request.gpu.empty()) launch.gpu = request.gpu;
  if (!request.kernel.empty()) launch.kernel = request.kernel;
  for (const auto& [name, value] : parse_defines(request.defines)) launch.defines[name] = value;
  return launch;
}

LoadOptions load_options(const Request& request, const Launch& launch) {
  LoadOptions options{.defines = launch.defines, .include_folders = request.include_folders};
  if (!launch.gpu.empty()) options.target = load_machine(launch.gpu).target;
  return options;
}

std::string dimensions_text(const Dimensions& sizes) { return fmt::format("{}", fmt::join(sizes, ", ")); }

Dimensions dimensions_in(std::string_view field, std::string text) {
  std::ranges::replace(text, 'x', ',');
  const auto parts = split(text, ',');
  if (parts.size() > 3) throw InputError(fmt::format("{}: expected at most three sizes", field));
  Dimensions sizes{1, 1, 1};
  std::ranges::transform(parts, sizes.begin(), [&](auto part) { return number_in(field, part, kLargestSize); });
  return sizes;
}

ArgumentDraft draft_of(const LaunchArgument& argument) {
  if (!argument.buffer) return {.given = argument, .amount = element_value(argument.type, argument.bits)};
  const BufferSpec& buffer = *argument.buffer;
  const bool is_file = buffer.fill == BufferSpec::Fill::File;
  return {.given = argument,
          .amount = std::to_string(buffer.count),
          .data = is_file ? buffer.file.string() : element_value(buffer.type, buffer.constant)};
}

LaunchArgument argument_of(const ArgumentDraft& draft, int position) try {
  LaunchArgument argument = draft.given;
  if (!argument.buffer) {
    if (!argument.is_address())
      argument.bits = parse_argument(fmt::format("{}={}", name_of(argument.type), draft.amount), position).bits;
    return argument;
  }
  BufferSpec& buffer = *argument.buffer;
  std::string entry = fmt::format("buffer={},count={}", name_of(buffer.type), draft.amount);
  if (buffer.fill == BufferSpec::Fill::Constant) entry += ",fill=" + draft.data;
  if (buffer.fill == BufferSpec::Fill::File)
    entry = fmt::format(R"({{ buffer = "{}", file = {} }})", name_of(buffer.type), toml_string(draft.data));
  const BufferSpec typed = *parse_argument(entry, position).buffer;
  buffer.count = typed.count;
  buffer.constant = typed.constant;
  buffer.file = typed.file;
  return argument;
} catch (const InputError& error) {
  const std::string_view message = error.what();
  const std::size_t cause = message.starts_with("--arg") ? message.find("': ") + 3 : 0;
  throw InputError(fmt::format("{}: {}", draft.name, message.substr(cause)));
}

std::vector<std::string> entries_of(const std::vector<LaunchArgument>& arguments) {
  std::vector<std::string> entries;
  entries.reserve(arguments.size());
  for (const LaunchArgument& argument : arguments) entries.push_back(argument_text(argument, "/"));
  return entries;
}

void add_arguments(const Request& request, const LoadedKernel& loaded, LaunchDraft& draft) {
  std::vector<ArgumentGuide> guides = describe_arguments(loaded.program, loaded.hints);
  std::erase_if(guides, [](const ArgumentGuide& guide) { return guide.padding(); });
  Launch launch = draft.stated;
  std::vector<std::string> entries = draft.other_kernel ? std::vector<std::string>() : request.arguments;
  draft.guessed = entries.empty() && (draft.other_kernel || launch.arguments.empty());
  for (std::size_t i = 0; i < guides.size() && draft.guessed; ++i) entries.push_back(guides[i].placeholder());
  if (!entries.empty() || draft.guessed) launch.arguments.clear();
  for (const std::string& entry : entries)
    launch.arguments.push_back(parse_argument(entry, static_cast<int>(launch.arguments.size())));

  std::vector<std::uint32_t> offsets;
  try {
    const Program& program = loaded.program;
    offsets =
        lay_out_arguments(launch, declared_arguments(program), program.has_metadata, program.descriptor.kernarg_bytes);
  } catch (const InputError&) {  // What was given does not suit the kernel, and the form is there to mend that.
    if (!draft.guessed) {
      draft.stated.arguments.clear();
      return add_arguments({}, loaded, draft);
    }
    for (const ArgumentGuide& guide : guides) offsets.push_back(guide.offset);
  }
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    ArgumentDraft& argument = draft.arguments.emplace_back(draft_of(launch.arguments[i]));
    const auto guide = std::ranges::find(guides, offsets[i], &ArgumentGuide::offset);
    if (guide != guides.end()) std::tie(argument.name, argument.use) = std::tie(guide->name, guide->use);
    if (argument.name.empty()) argument.name = fmt::format("argument {}", i + 1);
  }
}

std::string registers_text(const Request& request, const Launch& stated, const Program& snippet) {
  std::map<std::string, std::string> registers = stated.registers;
  for (const auto& [name, formula] : parse_defines(request.registers)) registers[name] = formula;
  std::string text;
  for (const auto& [name, formula] : registers) text += fmt::format("{}={}\n", name, formula);
  for (const RegisterGuide& guide : describe_registers(snippet)) {
    if (!registers.contains(guide.name)) text += fmt::format("# {}=  {}\n", guide.name, guide.use);
  }
  return text;
}

}  // namespace

std::int64_t number_in(std::string_view field, std::string_view text, std::int64_t most) {
  const auto number = parse_integer(trim(text));
  if (number && *number >= 0 && *number <= most) return *number;
  throw InputError(
      fmt::format("{}: expected a whole number from 0 to {}, not '{}'", field, with_commas(most), trim(text)));
}

KernelList list_kernels(const Request& request) {
  const Launch launch = stated_by(request);
  KernelList list;
  int best = 0;
  for_each_kernel(launch.code, load_options(request, launch), [&](const ListedKernel& kernel) {
    const std::string& wanted = launch.kernel;
    const bool is_it = wanted == kernel.selector || wanted == kernel.name || wanted == kernel.symbol;
    if (const int likeness = is_it ? 2 : contains(kernel.name, wanted) || contains(kernel.symbol, wanted);
        likeness > best) {
      best = likeness;
      list.named = list.kernels.size();
    }
    list.kernels.push_back({fmt::format("{}  {} {}", kernel.name, name_of(kernel.target), kernel.variant),
                            kernel.selector, kernel.target});
  });
  return list;
}

LaunchDraft draft_launch(const Request& request, const KernelList& list, std::size_t kernel) {
  LaunchDraft draft{.stated = stated_by(request), .kernel = list.kernels[kernel], .other_kernel = kernel != list.named};
  const Launch& stated = draft.stated;
  const LoadedKernel loaded =
      load_kernel(stated.code, {draft.kernel.target, draft.kernel.selector, stated.defines, request.include_folders});
  const KernelDescriptor& descriptor = loaded.program.descriptor;
  draft.snippet = !descriptor.present;

  Dimensions block{kLanes, 1, 1};
  if (!draft.snippet)
    block[0] = loaded.hints.block_threads > 0 ? loaded.hints.block_threads
                                              : std::min(descriptor.max_workgroup_size, kUsualBlock);
  if (descriptor.required_workgroup_size[0] > 0) std::ranges::copy(descriptor.required_workgroup_size, block.begin());
  std::uint32_t dynamic_lds = loaded.hints.dynamic_lds;
  if (!draft.other_kernel) {
    block = request.block.value_or(stated.key_lines.contains("block") ? stated.block : block);
    dynamic_lds =
        request.dynamic_lds.value_or(stated.key_lines.contains("dynamic_lds") ? stated.dynamic_lds : dynamic_lds);
  }
  draft.grid = dimensions_text(request.grid.value_or(stated.grid));
  draft.block = dimensions_text(block);
  draft.dynamic_lds = std::to_string(dynamic_lds);
  draft.trips = std::to_string(request.trips.value_or(stated.trips));
  if (draft.snippet) {
    draft.registers = registers_text(request, stated, loaded.program);
  } else {
    add_arguments(request, loaded, draft);
  }
  return draft;
}

Launch LaunchDraft::launch() const {
  Launch made = stated;
  made.placeholders.clear();
  made.key_lines.clear();
  if (other_kernel || stated.file.empty()) made.kernel = snippet ? "" : kernel.selector;
  if (made.gpu.empty()) made.gpu = default_product(kernel.target);
  made.grid = dimensions_in("grid", grid);
  made.block = dimensions_in("block", block);
  made.dynamic_lds = number_in("dynamic LDS", dynamic_lds, kLargestSize);
  made.trips = number_in("trips", trips, kLargestSize);
  if (!snippet) made.arguments.clear();
  for (const ArgumentDraft& argument : arguments)
    made.arguments.push_back(argument_of(argument, static_cast<int>(made.arguments.size())));
  for (const std::string_view line : split(registers, '\n')) {
    const std::string_view entry = trim(line.substr(0, line.find('#')));
    if (entry.empty()) continue;
    if (!contains(entry, "=")) throw InputError(fmt::format("registers: expected NAME=FORMULA, not '{}'", entry));
    made.registers[std::string(trim(entry.substr(0, entry.find('='))))] = trim(entry.substr(entry.find('=') + 1));
  }
  check_launch(made);
  return made;
}

Request LaunchDraft::applied_to(Request request) const {
  const Launch made = launch();
  const auto stands = [&](const char* key) {
    return stated.key_lines.contains(key) &&
           std::ranges::count(stated.placeholders, key, &Launch::Placeholder::key) == 0;
  };
  const auto if_other = [](const auto& value, bool is_stated) {
    return is_stated ? std::nullopt : std::optional(value);
  };
  const bool has_file = !stated.file.empty();
  if (made.kernel != stated.kernel) request.kernel = made.kernel;
  if (stated.gpu.empty()) request.gpu = made.gpu;
  request.grid = if_other(made.grid, stands("grid") && made.grid == stated.grid);
  request.block = if_other(made.block, stands("block") && made.block == stated.block);
  request.dynamic_lds = if_other(made.dynamic_lds, has_file && made.dynamic_lds == stated.dynamic_lds);
  request.trips = if_other(made.trips, made.trips == stated.trips);
  request.arguments = entries_of(made.arguments);
  if (stands("args") && request.arguments == entries_of(stated.arguments)) request.arguments.clear();
  request.registers.clear();
  if (made.registers == stated.registers) return request;
  for (const auto& [name, formula] : made.registers) request.registers.push_back(fmt::format("{}={}", name, formula));
  return request;
}

}  // namespace cdnasim::gui
