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

cli::ExitStatus print_tables(const Inputs& inputs) {
  if (!std::filesystem::is_directory(inputs.folder)) throw InputError(inputs.folder, 0, "no such folder");
  bool found = false;
  for (const auto print : {print_thread_traces}) found |= print(inputs);
  if (!found) throw InputError(inputs.folder, 0, "holds none of the data that docs/accuracy.md lists");
  return cli::ExitStatus::Done;
}

}  // namespace
}  // namespace cdnasim::accuracy

int main(int argc, char** argv) {
  std::string folder;
  std::vector<std::string> settings;
  return cdnasim::cli::run_command_line(
      "cdnasim-accuracy", "Sets predictions beside public measurements.", argc, argv, [&](cdnasim::cli::Command& root) {
        root.required("DIR", folder, "The data that docs/accuracy.md lists");
        root.option("--set", "KEY=VALUE", settings, "Change a machine value");
        root.action([&] { return cdnasim::accuracy::print_tables({folder, settings}); });
      });
}
