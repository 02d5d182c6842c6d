// The commands about bank conflicts: banks and layout.
#include <bit>

#include <fmt/core.h>

#include "ui/cli/terminal.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kMaxAccesses = 1024;

struct BanksArguments : CommonOptions {
  LdsFormulas formulas;
};

ExitStatus banks_action(BanksArguments& options, Terminal& terminal) {
  if (options.formulas.opcode.empty() || options.formulas.address.empty())
    throw InputError("banks needs --op and --address (see --help)");
  terminal.print(report_of(analyse_banks(chosen_machine(options), options.formulas), options.report));
  return ExitStatus::Done;
}

struct LayoutArguments : CommonOptions {
  std::string input;
  std::vector<std::string> accesses;
  std::int64_t element_bytes = 0;
};

LayoutAdvice advice_for(LayoutArguments& options) {
  const LayoutOptions layout{.element_bytes = static_cast<int>(options.element_bytes), .engine = options.run.engine};
  options.request.input = options.input;
  if (options.accesses.empty()) return advise_layout(prepare_for_each(options.request, options.gpus), layout);
  std::vector<LdsFormulas> accesses;
  std::ranges::transform(options.accesses, std::back_inserter(accesses), parse_lds_access);
  std::vector<Machine> machines;
  if (options.gpus.empty()) machines.push_back(chosen_machine(options));
  for (const std::string& gpu : options.gpus) machines.push_back(load_machine(gpu, options.request.settings));
  return advise_layout(machines, accesses, layout);
}

ExitStatus layout_action(LayoutArguments& options, Terminal& terminal) {
  if (options.input.empty() == options.accesses.empty())
    throw InputError("layout needs either INPUT or --access (see --help)");
  if (options.element_bytes != 0 && !std::has_single_bit<std::uint64_t>(options.element_bytes))
    throw InputError("--element-bytes: expected 1, 2, 4 or 8");
  if (options.accesses.size() > kMaxAccesses)
    throw InputError(fmt::format("at most {} --access may be given", kMaxAccesses));
  terminal.print(report_of(advice_for(options), options.report));
  return ExitStatus::Done;
}

}  // namespace

void add_banks_command(Command& root) {
  Command command =
      root.add_command("banks", "Show the bank conflicts of one LDS instruction",
                       "  cdnasim banks --op ds_read_b32 --address '128*lane'\n"
                       "  cdnasim banks --gpu mi355x --op ds_read_b128 --address '1040*(lane%16) + 32*(lane/16)'\n"
                       "  cdnasim banks --op 'ds_read2_b32 offset1:33' --address '8*lane' --active 'lane < 20'");
  BanksArguments& options = set_action(command, banks_action);
  command.option("--op", "OPCODE", options.formulas.opcode, "An LDS opcode, with its offsets if it has any");
  command.option("--address", "EXPR", options.formulas.address, "The byte address: a C integer expression in `lane`");
  command.option("--active", "EXPR", options.formulas.active, "Lanes for which this is zero take no part");
  add_common_options(command, options);
}

void add_layout_command(Command& root) {
  Command command = root.add_command(
      "layout", "Search for an LDS padding or swizzle without bank conflicts",
      "  cdnasim layout kernels/transpose.toml --gpu mi300x --gpu mi355x\n"
      "  cdnasim layout --access 'ds_write_b32:4*lane' --access 'ds_read_b32:128*(lane%32) + 4*(lane/32)'");
  LayoutArguments& options = set_action(command, layout_action);
  command.option("INPUT", "", options.input, "A launch file, a code file or a Triton cache folder");
  command.option("--access", "OPCODE:EXPR...", options.accesses,
                 "An access to the array: its byte address as a formula of `lane`");
  command.option("--element-bytes", options.element_bytes, 1, 8, "The element size, for Triton's parameters");
  add_common_options(command, options, GpuCount::Several);
  add_launch_options(command, options);
  add_run_options(command, options);
}

}  // namespace cdnasim::ui
