// The commands that run nothing: inspect, init and machine.
#include <fmt/core.h>

#include "sim/support/text.h"
#include "ui/cli/terminal.h"

namespace cdnasim::ui {
namespace {

struct InspectArguments : CommonOptions {
  std::vector<std::string> files;
  LoadOptions load;
  std::int64_t waves = 0;
  std::int64_t dynamic_lds = -1;
  bool listing = false;
};

ExitStatus inspect_action(InspectArguments& options, Terminal& terminal) {
  if (options.files.empty()) throw InputError("inspect needs a FILE (see --help)");
  if (options.listing) {
    if (options.files.size() > 1) throw InputError("--listing takes one FILE");
    if (!options.request.gpu.empty()) options.load.target = chosen_machine(options).target;
    terminal.print(listing_report(load_kernel(options.files.front(), options.load).program, options.report));
    return ExitStatus::Done;
  }
  Inspector inspector(
      {.load = options.load,
       .gpu = options.request.gpu,
       .settings = options.request.settings,
       .waves = static_cast<int>(options.waves),
       .dynamic_lds = options.dynamic_lds >= 0 ? std::optional<int>(options.dynamic_lds) : std::nullopt});
  std::vector<std::string> errors;
  terminal.print(report_of(inspector, options.files, errors, options.report));
  if (!errors.empty()) throw InputError(joined(errors, "\n"));
  return ExitStatus::Done;
}

struct InitArguments : CommonOptions {
  std::string output;
  std::optional<GemmShape> gemm;
};

ExitStatus init_action(InitArguments& options, Terminal& terminal) {
  if (!options.request.arguments.empty())
    throw InputError("init takes no --arg: fill the arguments in in the file that it writes");
  const std::string text = options.output.empty()
                               ? launch_template(options.request, "", options.gemm)
                               : write_launch_template(options.request, options.output, options.gemm);
  terminal.print(template_report(text, options.output, options.report));
  return ExitStatus::Done;
}

struct MachineArguments : CommonOptions {
  std::string filter;
};

ExitStatus machine_action(MachineArguments& options, Terminal& terminal) {
  std::vector<MachineValue> values = list_machine_values(chosen_gpu(options), options.request.settings);
  std::erase_if(values, [&](const MachineValue& value) { return !contains(value.key, lower_case(options.filter)); });
  if (values.empty()) throw InputError(fmt::format("no machine value has '{}' in its key", options.filter));
  terminal.print(report_of(chosen_gpu(options), values, options.report));
  return ExitStatus::Done;
}

}  // namespace

void add_inspect_command(Command& root) {
  Command command = root.add_command("inspect", "List kernels, arguments, resources and occupancy, without running",
                                     "  cdnasim inspect kernels/gemm.hip\n"
                                     "  cdnasim inspect kernels/gemm.hip --listing > gemm.s\n"
                                     "  cdnasim inspect ~/.triton/cache\n"
                                     "  cdnasim inspect librocblas.so --gpu mi355x --kernel gemv");
  InspectArguments& options = set_action(command, inspect_action);
  command.option("FILE", "", options.files, "HIP, assembly, code objects, bundles, libraries or Triton cache folders");
  command.option("--kernel", "NAME", options.load.kernel, "Only kernels with this in their plain or mangled name");
  const auto define = [&load = options.load](const std::string& text) {
    const std::size_t equals = text.find('=');
    load.defines[text.substr(0, equals)] = equals != std::string::npos ? text.substr(equals + 1) : "1";
  };
  command.parsed("-D,--define", "NAME=VALUE", define, "A macro for compiling HIP");
  command.option("-I,--include", "FOLDER", options.load.include_folders, "A folder of headers for compiling HIP");
  command.option("--waves", options.waves, 1, kMaxWavesPerWorkgroup, "Waves in a workgroup, for the occupancy");
  command.option("--lds", options.dynamic_lds, 0, 1 << 30, "Bytes of dynamic LDS, for the occupancy");
  command.flag("--listing", options.listing, "Print one kernel as assembly, whose lines are those that reports name");
  add_common_options(command, options);
}

void add_init_command(Command& root) {
  Command command =
      root.add_command("init", "Write a launch file to fill in",
                       "  cdnasim init gemm.hsaco > gemm.toml\n"
                       "  cdnasim init Cijk_Alik_Bljk_BBS_BH_MT256x224x64.s --gemm 4096x3584x8192\n"
                       "  cdnasim init ~/.triton/cache --kernel attn_fwd --grid 64,16 --output attention.toml");
  InitArguments& options = set_action(command, init_action);
  command.required("FILE", options.request.input, "A code file or a Triton cache folder");
  command.option("-o,--output", "FILE", options.output, "Where to write it; standard output by default");
  command.parsed(
      "--gemm", "MxNxK", [&](const std::string& text) { options.gemm = parse_gemm_shape(text, "--gemm"); },
      "Fill in a TensileLite kernel's grid and arguments for this product");
  add_launch_options(command, options);
  add_common_options(command, options);
}

void add_machine_command(Command& root) {
  Command command = root.add_command("machine", "List a GPU's values, each with its unit, grade and source",
                                     "  cdnasim machine --gpu mi355x\n"
                                     "  cdnasim machine lds --set lds.size=32768");
  MachineArguments& options = set_action(command, machine_action);
  command.option("PART", "", options.filter, "Only the keys that contain this");
  add_common_options(command, options);
}

}  // namespace cdnasim::ui
