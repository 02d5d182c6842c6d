// The launch file that `init` writes.
#include <algorithm>

#include <fmt/format.h>

#include "sim/exec/start/initial_registers.h"
#include "sim/launch/toml_text.h"
#include "sim/load/catalog.h"
#include "sim/support/files.h"
#include "sim/tools/inspect/inspect.h"
#include "sim/tools/inspect/tensile_launch.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;

std::string path_from(const fs::path& folder, const fs::path& file) {
  return toml_string(
      (folder.empty() ? fs::weakly_canonical(fs::absolute(file)) : fs::proximate(file, folder)).string());
}

struct Row {
  std::string entry;
  std::string comment;
};

std::string aligned(const std::vector<Row>& rows) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.entry.size());
  std::string text;
  for (const Row& row : rows) text += fmt::format("{:<{}}  # {}\n", row.entry, width, toml_escaped(row.comment));
  return text;
}

std::string arguments_of(const Program& program, const LaunchHints& hints) {
  std::vector<Row> rows;
  for (const ArgumentGuide& argument : describe_arguments(program, hints)) {
    if (argument.padding()) continue;
    rows.push_back({fmt::format("  {{ {} }},", argument.unfilled()),
                    argument.name.empty() ? argument.use : argument.name + ": " + argument.use});
  }
  return "args = [\n" + aligned(rows) + "]\n";
}

std::string arguments_of(const GemmLaunch& launch) {
  std::vector<Row> rows;
  for (const GemmArgument& argument : launch.arguments) {
    std::vector<std::string> fields;
    for (const std::string_view field : split(argument.value, ',')) {
      const auto parts = split(field, '=');
      fields.push_back(
          fmt::format("{} = {}", parts[0], parse_integer(parts[1]) ? std::string(parts[1]) : toml_string(parts[1])));
    }
    rows.push_back({fmt::format("  {{ {} }},", fmt::join(fields, ", ")), argument.comment});
  }
  return "args = [\n" + aligned(rows) + "]\n";
}

std::string registers_of(const Job& job) {
  std::vector<Row> rows;
  rows.reserve(job.launch.registers.size());
  for (const auto& [name, formula] : job.launch.registers) {
    rows.push_back({toml_string(name) + " = " + toml_string(formula), "given"});
  }
  for (const RegisterGuide& guide : describe_registers(*job.program)) {
    if (job.launch.registers.contains(guide.name)) continue;
    rows.push_back({fmt::format("# {} = {}", guide.name, guide.vector ? "\"lane * 4\"" : "0"), guide.use});
    if (guide.name == "v0" && !v0_is_address(FlowGraph(*job.program)))
      rows.back().comment += "; if left out, the thread's number and not unknown";
  }
  return "\n# Formulas of lane and wave. An address that depends on a register left out is reported as unknown.\n"
         "[registers]\n" +
         aligned(rows);
}

std::string size_text(const Dimensions& size, bool known) {
  return known ? fmt::format("[{}]", fmt::join(size, ", ")) : fmt::format("[\"{}\", 1, 1]", kPlaceholderMark);
}

std::string grid_comment(const KernelDescriptor& descriptor) {
  std::vector<char> axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (descriptor.workgroup_id[axis]) axes.push_back("xyz"[axis]);
  }
  return axes.empty() ? "workgroups"
                      : fmt::format("workgroups; the kernel is given its position along {}", fmt::join(axes, ", "));
}

std::string block_comment(const KernelDescriptor& descriptor, const LaunchHints& hints) {
  if (descriptor.required_workgroup_size[0] > 0 || hints.block_threads > 0)
    return "threads, as the kernel was compiled";
  return fmt::format("threads; at most {}", descriptor.max_workgroup_size);
}

}  // namespace

std::string launch_template(const Request& request, const fs::path& folder, const std::optional<GemmShape>& product) {
  const Job job = prepare(request);
  const Program& program = *job.program;
  const KernelDescriptor& descriptor = program.descriptor;
  const LaunchHints hints = launch_hints(program);
  Launch launch = job.launch;
  const std::optional<GemmLaunch> gemm = product ? std::optional(gemm_launch(program, *product)) : std::nullopt;
  if (gemm) {
    launch.grid = request.grid.value_or(gemm->grid);
    launch.block = request.block.value_or(gemm->block);
  }
  const bool grid_known = gemm || request.grid || launch.key_lines.contains("grid") || !descriptor.present;
  bool block_known = gemm || request.block || launch.key_lines.contains("block") || !descriptor.present ||
                     descriptor.required_workgroup_size[0] > 0 || hints.block_threads > 0;
  // A kernel that limits its block is nearly always written for that size.
  if (!block_known && descriptor.max_workgroup_size < KernelDescriptor().max_workgroup_size) {
    launch.block[0] = descriptor.max_workgroup_size;
    block_known = true;
  }

  std::string text =
      fmt::format("# {}{}\nformat = 1\n", toml_escaped(program.name),
                  descriptor.present && !gemm ? ": replace each \"?...\", quotes included, with a number." : "");
  text += fmt::format("code = {}\n", path_from(folder, program.file));
  if (!program.symbol.empty()) text += fmt::format("kernel = {}\n", toml_string(program.symbol));
  text += fmt::format("gpu = {}\n", job.gpu.ends_with(".toml") ? path_from(folder, job.gpu) : toml_string(job.gpu));
  std::vector<Row> shape{{"grid = " + size_text(launch.grid, grid_known), grid_comment(descriptor)},
                         {"block = " + size_text(launch.block, block_known), block_comment(descriptor, hints)},
                         {fmt::format("dynamic_lds = {}", launch.dynamic_lds),
                          fmt::format("bytes beyond the {} that the code declares", descriptor.lds_bytes)}};
  if (!descriptor.present)
    shape.back() = {fmt::format("trips = {}", launch.trips > 0 ? launch.trips : 100),
                    "of the loop, or of the whole text if it has none"};
  text += aligned(shape);

  std::vector<std::string> defines;
  for (const auto& [name, value] : launch.defines) defines.push_back(toml_string(name) + " = " + toml_string(value));
  if (!defines.empty()) text += fmt::format("defines = {{ {} }}\n", fmt::join(defines, ", "));
  if (gemm) return text + arguments_of(*gemm);
  return text + (descriptor.present ? arguments_of(program, hints) : registers_of(job));
}

std::string write_launch_template(const Request& request, const fs::path& file,
                                  const std::optional<GemmShape>& product) {
  if (std::error_code ignored; fs::is_regular_file(file, ignored))
    throw InputError(file, 0, "already exists, and init overwrites nothing");
  std::string text = launch_template(request, fs::absolute(file).parent_path(), product);
  write_file(file, text);
  return text;
}

}  // namespace cdnasim
