#include <algorithm>

#include "sim/support/error.h"
#include "tests/accuracy/tables.h"
#include "ui/cli/command.h"

namespace cdnasim::accuracy {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

namespace {

constexpr std::pair<std::string_view, bool (*)(const Inputs&)> kTables[] = {
    {"traces", print_thread_traces}, {"executed", print_executed_traces}, {"levels", print_memory_levels},
    {"noise", print_noise},          {"grid", print_grid_orders},         {"aiter", print_kernel_times}};

cli::ExitStatus print_tables(const Inputs& inputs) {
  if (!std::filesystem::is_directory(inputs.folder)) throw InputError(inputs.folder, 0, "no such folder");
  bool found = false;
  for (const auto& [name, print] : kTables) {
    if (inputs.table.empty() || inputs.table == name) found |= print(inputs);
  }
  if (!found) throw InputError(inputs.folder, 0, "holds none of the data that docs/accuracy.md lists");
  return cli::ExitStatus::Done;
}

}  // namespace
}  // namespace cdnasim::accuracy

int main(int argc, char** argv) {
  std::string folder;
  cdnasim::accuracy::Inputs inputs;
  const auto define = [&](cdnasim::cli::Command& root) {
    root.required("DIR", folder, "The data that docs/accuracy.md lists");
    root.option("--set", "KEY=VALUE", inputs.settings, "Change a machine value");
    root.option("--table", "NAME", inputs.table, "Only traces, executed, levels, noise, grid or aiter");
    root.flag("--full", inputs.full, "Execute the traced GEMMs without sampling");
    root.flag("--fitted-rows", inputs.fitted_rows_only, "Leave out the AITER code objects that no fit may see");
    root.action([&] {
      inputs.folder = folder;
      return cdnasim::accuracy::print_tables(inputs);
    });
  };
  return cdnasim::cli::run_command_line("cdnasim-accuracy", "Sets predictions beside public measurements.", argc, argv,
                                        define);
}
