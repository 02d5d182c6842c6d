#include "sim/formats/counters/devices.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/csv_table.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

DeviceDescription read_agent(const std::filesystem::path& file, std::string_view agent) {
  const std::string_view number = split(agent, ' ').back();
  // "Agent 2" is a logical node, unless --agent-index made it a node. The plain number of ROCm 6.2 is a node.
  std::array columns{"LOGICAL_NODE_ID", "NODE_ID"};
  if (number == agent) std::swap(columns[0], columns[1]);
  DeviceDescription device;
  int gpus = 0, best = 0;
  const auto match_of = [&](const CsvRow& row) {
    if (agent.empty() || agent.starts_with("GPU")) return agent.empty() || number == std::to_string(gpus++) ? 1 : 0;
    if (row.optional_text(columns[0]) == number) return 2;
    return row.optional_text(columns[1]) == number ? 1 : 0;
  };
  read_csv(file, "AGENT_TYPE", [&](const CsvRow& row) {
    const int match = upper_case(row.text("AGENT_TYPE")) == "GPU" ? match_of(row) : 0;
    if (match <= best) return;
    best = match;
    device = {row.optional_text("PRODUCT_NAME"), lower_case(row.text("NAME")), static_cast<int>(row.count("CU_COUNT"))};
  });
  return device;
}

DeviceDescription read_sysinfo(const std::filesystem::path& file) {
  DeviceDescription device;
  read_csv(file, "GPU_ARCH", [&](const CsvRow& row) {
    device = {row.optional_text("GPU_MODEL"), lower_case(row.text("GPU_ARCH")),
              static_cast<int>(row.count("CU_PER_GPU"))};
  });
  return device;
}

void add_device(DeviceDescription& device, const DeviceDescription& other, const std::filesystem::path& path) {
  if (device.target.empty()) device = other;
  if (!other.target.empty() && (other.target != device.target || other.cus != device.cus))
    throw InputError(path, 0, "holds recordings from different GPUs; name one file or folder, or one --dispatch");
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
