#include <memory>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine_file.h"
#include "sim/support/text.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

struct MachineArguments : CommonOptions {
  std::string filter;
};

Json values_json(const std::vector<MachineValue>& values) {
  Json list = Json::array();
  for (const auto& [key, value, unit, grade, source] : values) {
    list.push_back({{"key", key}, {"value", value}, {"unit", unit}, {"grade", grade}, {"source", source}});
  }
  return list;
}

ExitStatus run(const MachineArguments& options) {
  const std::string gpu = chosen_gpu(options);
  std::vector<MachineValue> values = list_machine_values(gpu, options.request.settings);
  std::erase_if(values, [&](const MachineValue& value) { return !contains(value.key, lower_case(options.filter)); });
  if (values.empty()) throw InputError(fmt::format("no machine value has '{}' in its key", options.filter));
  if (options.json) {
    print_json({{"gpu", gpu}, {"values", values_json(values)}});
    return ExitStatus::Done;
  }
  for (const auto& [key, value, unit, grade, source] : values) {
    print(fmt::format("{} = {}{}{} ({})\n", heading(key), value, unit.empty() ? "" : " ", unit, grade));
    if (!source.empty()) print(wrapped("    ", source));
  }
  return ExitStatus::Done;
}

}  // namespace

void add_machine_command(Command& root) {
  Command command = root.add_command("machine", "List a GPU's values, each with its unit, grade and source",
                                     "  cdnasim machine --gpu mi355x\n"
                                     "  cdnasim machine lds --set lds.size=32768");
  const auto options = std::make_shared<MachineArguments>();
  command.option("PART", "", options->filter, "Only the keys that contain this");
  add_common_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
