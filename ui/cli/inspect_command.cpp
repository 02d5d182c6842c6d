#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"
#include "sim/tools/inspect/inspect.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

/// More kernels than this get a row each.
constexpr std::size_t kMostInDetail = 3;

struct InspectArguments : CommonOptions {
  std::vector<std::string> files;
  LoadOptions load;
  std::int64_t waves = 0;
  std::int64_t dynamic_lds = -1;
  bool listing = false;
};

std::string dumped(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string code_json(const std::optional<InspectedKernel::Code>& code) {
  if (!code) return R"("instructions":null,"unsupported":null)";
  Json arguments = Json::array();
  for (const ArgumentGuide& argument : code->arguments) {
    arguments.push_back(
        {{"offset", argument.offset}, {"name", argument.name}, {"type", argument.type_name()}, {"use", argument.use}});
  }
  return fmt::format(R"("instructions":{},"unsupported":{},"arguments":{})", code->instructions,
                     dumped(code->unsupported), dumped(arguments));
}

/// A library can hold 200,000 kernels, for which a tree would take seconds and a gigabyte.
std::string kernel_json(const std::string& file, const InspectedKernel& kernel) {
  const KernelDescriptor& descriptor = kernel.descriptor;
  const ListedKernel& listed = kernel.listed;
  return fmt::format(
      R"({{"file":{},"name":{},"symbol":{},"variant":{},"target":"{}","vgprs":{},"agprs":{},"sgprs":{},"lds_bytes":{},)"
      R"("scratch_bytes":{},"block_threads":{},"occupancy":{{"waves_per_simd":{},"limit":"{}"}},{}}})",
      dumped(file), dumped(listed.name), dumped(listed.symbol), dumped(listed.variant), name_of(listed.target),
      descriptor.vgprs, descriptor.agprs, descriptor.sgprs, kernel.resources.lds_bytes, descriptor.scratch_bytes,
      kernel.resources.waves * kLanes, kernel.occupancy.waves_per_simd, kernel.occupancy.limit, code_json(kernel.code));
}

std::string name_of(const ListedKernel& kernel) {
  return kernel.variant.empty() ? kernel.name : kernel.name + "@" + kernel.variant;
}

std::string unsupported_note(const InspectedKernel& kernel) {
  if (!kernel.code || kernel.code->unsupported.empty()) return {};
  return fmt::format("; unsupported: {}", fmt::join(kernel.code->unsupported, ", "));
}

std::string kernel_row(const InspectedKernel& kernel) {
  const KernelDescriptor& descriptor = kernel.descriptor;
  return fmt::format("{:<7}{:>6}{:>6}{:>6}{:>9}{:>9}{:>11}{:>14}  {}{}\n", name_of(kernel.listed.target),
                     descriptor.vgprs, descriptor.agprs, descriptor.sgprs, with_commas(kernel.resources.lds_bytes),
                     with_commas(descriptor.scratch_bytes), kernel.occupancy.waves_per_simd,
                     kernel.code ? with_commas(kernel.code->instructions) : "-", name_of(kernel.listed),
                     unsupported_note(kernel));
}

std::string kernel_details(const InspectedKernel& kernel) {
  const KernelDescriptor& descriptor = kernel.descriptor;
  std::string text =
      "\n" + heading(fmt::format("{} ({})", name_of(kernel.listed), name_of(kernel.listed.target))) + "\n";
  const auto add = [&](std::string_view label, const std::string& value) {
    text += wrapped(fmt::format("  {:<11}", label), value);
  };
  if (!kernel.listed.symbol.empty() && kernel.listed.symbol != kernel.listed.name) add("symbol", kernel.listed.symbol);
  add("registers", fmt::format("{} VGPRs, {} AGPRs, {} SGPRs{}", descriptor.vgprs, descriptor.agprs, descriptor.sgprs,
                               descriptor.present ? "" : ", counted in the code, which has no descriptor"));
  add("memory", fmt::format("{} bytes of LDS, {} bytes of scratch for each lane",
                            with_commas(kernel.resources.lds_bytes), with_commas(descriptor.scratch_bytes)));
  add("occupancy",
      fmt::format("{} per SIMD on {} with {} in a workgroup{}{}", counted(kernel.occupancy.waves_per_simd, "wave"),
                  kernel.machine.name, counted(kernel.resources.waves, "wave"),
                  kernel.occupancy.next_step.empty() ? "" : "; ", kernel.occupancy.next_step));
  if (!kernel.code) return text;
  add("code", counted(kernel.code->instructions, "instruction") + unsupported_note(kernel));
  std::size_t width = 0;
  for (const ArgumentGuide& argument : kernel.code->arguments)
    width = std::max(width, argument.name.size() + (argument.name.empty() ? 0 : 2));
  for (std::string_view label = "arguments"; const ArgumentGuide& argument : kernel.code->arguments) {
    if (argument.padding()) continue;
    text += wrapped(fmt::format("  {:<11}{:#05x}  {:<7}{:<{}}", std::exchange(label, ""), argument.offset,
                                argument.type_name(), argument.name, width),
                    argument.use);
  }
  return text;
}

std::string file_text(Inspector& inspector, const std::string& file) {
  std::string rows, details;
  std::size_t count = 0;
  bool decoded = true;
  inspector.inspect(file, [&](const InspectedKernel& kernel) {
    rows += kernel_row(kernel);
    if (++count <= kMostInDetail) details += kernel_details(kernel);
    decoded &= kernel.code.has_value();
  });
  std::string text = fmt::format("{}: {}\n", file, counted(count, "kernel"));
  text += count <= kMostInDetail
              ? details
              : "target  VGPRs AGPRs SGPRs      LDS  scratch waves/SIMD  instructions  kernel\n" + rows;
  if (count > kMostInDetail || !decoded)
    text += "--kernel with part of a name shows that kernel's code and arguments.\n";
  return text;
}

std::string file_json(Inspector& inspector, const std::string& file) {
  std::string text;
  inspector.inspect(file, [&](const InspectedKernel& kernel) {
    text += text.empty() ? "    " : ",\n    ";
    text += kernel_json(file, kernel);
  });
  return text;
}

ExitStatus print_listing(const InspectArguments& options) {
  if (options.files.size() > 1) throw InputError("--listing takes one FILE");
  LoadOptions load = options.load;
  if (!options.request.gpu.empty()) load.target = chosen_machine(options).target;
  const std::string listing = load_kernel(options.files.front(), load).program.listing;
  options.json ? print_json({{"listing", listing}}) : print(listing);
  return ExitStatus::Done;
}

ExitStatus run(const InspectArguments& options) {
  if (options.files.empty()) throw InputError("inspect needs a FILE (see --help)");
  if (options.listing) return print_listing(options);
  Inspector inspector(
      {.load = options.load,
       .gpu = options.request.gpu,
       .settings = options.request.settings,
       .waves = static_cast<int>(options.waves),
       .dynamic_lds = options.dynamic_lds >= 0 ? std::optional<int>(options.dynamic_lds) : std::nullopt});
  const std::string_view opening = options.json ? "{\n  \"schema\": 1,\n  \"kernels\": [\n" : "";
  bool printed = false;
  std::vector<std::string> errors;
  // One bad file among many does not hide the others.
  for (const std::string& file : options.files) {
    try {
      const std::string text = options.json ? file_json(inspector, file) : file_text(inspector, file);
      print(!std::exchange(printed, true) ? opening : (options.json ? ",\n" : "\n"));
      print(text);
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  if (options.json && printed) print("\n  ]\n}\n");
  if (!errors.empty()) throw InputError(fmt::format("{}", fmt::join(errors, "\n")));
  return ExitStatus::Done;
}

}  // namespace

void add_inspect_command(Command& root) {
  Command command = root.add_command("inspect", "List kernels, arguments, resources and occupancy, without running",
                                     "  cdnasim inspect kernels/gemm.hip\n"
                                     "  cdnasim inspect kernels/gemm.hip --listing > gemm.s\n"
                                     "  cdnasim inspect ~/.triton/cache\n"
                                     "  cdnasim inspect librocblas.so --gpu mi355x --kernel gemv");
  const auto options = std::make_shared<InspectArguments>();
  command.option("FILE", "", options->files, "HIP, assembly, code objects, bundles, libraries or Triton cache folders");
  command.option("--kernel", "NAME", options->load.kernel, "Only kernels with this in their plain or mangled name");
  const auto define = [&load = options->load](const std::string& text) {
    const std::size_t equals = text.find('=');
    load.defines[text.substr(0, equals)] = equals != std::string::npos ? text.substr(equals + 1) : "1";
  };
  command.parsed("-D,--define", "NAME=VALUE", define, "A macro for compiling HIP");
  command.option("--waves", options->waves, 1, kMaxWavesPerWorkgroup, "Waves in a workgroup, for the occupancy");
  command.option("--lds", options->dynamic_lds, 0, 1 << 30, "Bytes of dynamic LDS, for the occupancy");
  command.flag("--listing", options->listing, "Print one kernel as assembly, whose lines are those that reports name");
  add_common_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
