#include "sim/support/error.h"
#include "tests/accuracy/tables.h"
#include "ui/options/command.h"

namespace cdnasim::accuracy {

namespace {

struct Table {
  std::string_view name;
  bool (*print)(const Inputs&);
  bool needs_data;
};

constexpr Table kTables[] = {{"traces", print_thread_traces, true}, {"levels", print_memory_levels, false},
                             {"grid", print_grid_orders, true},     {"times", print_kernel_times, true},
                             {"noise", print_noise, false},         {"sampling", print_sampling, false},
                             {"findings", print_findings, false},   {"unprobed", print_unprobed_values, false},
                             {"probes", print_round_trip, false},   {"schedules", print_schedules, true}};

ui::ExitStatus print_tables(const Inputs& inputs) {
  const bool has_folder = !inputs.folder.empty();
  if (has_folder && !std::filesystem::is_directory(inputs.folder)) throw InputError(inputs.folder, 0, "no such folder");
  bool found = false;
  for (const auto& [name, print, needs_data] : kTables) {
    if ((inputs.table.empty() || inputs.table == name) && (has_folder || !needs_data)) found |= print(inputs);
  }
  if (!found && has_folder)
    throw InputError(inputs.folder, 0, "holds no data for that table; docs/accuracy.md lists it");
  if (!found)
    throw InputError("without DIR there are only the tables levels, noise, sampling, findings, unprobed and probes");
  return ui::ExitStatus::Done;
}

}  // namespace
}  // namespace cdnasim::accuracy

int main(int argc, char** argv) {
  std::string folder;
  cdnasim::accuracy::Inputs inputs;
  const auto define = [&](cdnasim::ui::Command& root) {
    root.option("DIR", "", folder, "The data that docs/accuracy.md lists; without it, only the tables that need none");
    root.option("--set", "KEY=VALUE", inputs.settings, "Change a machine value");
    root.option("--table", "NAME", inputs.table,
                "Only times, traces, levels, grid, schedules, noise, sampling, findings, unprobed or probes");
    root.flag("--fitted-rows", inputs.fitted_rows_only, "Leave out the rows that are held out, which no fit may see");
    root.action([&] {
      inputs.folder = folder;
      return cdnasim::accuracy::print_tables(inputs);
    });
  };
  return cdnasim::ui::run_command_line("cdnasim-accuracy", "Sets predictions beside public measurements.", argc, argv,
                                       define);
}
