#include "sim/formats/counters/devices.h"

#include <algorithm>
#include <tuple>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/csv_table.h"
#include "sim/support/text.h"

namespace cdnasim {

DeviceDescription read_agent(const std::filesystem::path& file, std::string_view agent) {
  DeviceDescription device;
  read_csv(file, "AGENT_TYPE", [&](const CsvRow& row) {
    if (upper_case(row.text("AGENT_TYPE")) != "GPU") return;
    if (!device.target.empty() && row.text("LOGICAL_NODE_ID") != split(agent, ' ').back()) return;
    device = {row.find_column("PRODUCT_NAME") ? row.text("PRODUCT_NAME") : "", lower_case(row.text("NAME")),
              static_cast<int>(row.count("CU_COUNT"))};
  });
  return device;
}

std::string product_like(const DeviceDescription& device, Target target) {
  const auto likeness = [&](const std::string& product) {
    const Machine machine = load_machine(product);
    const std::string name = lower_case(device.name);
    return std::tuple(machine.target == target, contains(name, product) || name + "x" == product,
                      machine.cus() == device.cus, product == default_product(target));
  };
  return std::ranges::max(product_names(), {}, likeness);
}

}  // namespace cdnasim
