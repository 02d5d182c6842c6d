#include "sim/formats/counters/devices.h"

#include <algorithm>
#include <tuple>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/csv_table.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

DeviceDescription read_agent(const std::filesystem::path& file, std::string_view agent) {
  const std::string_view number = split(agent, ' ').back();
  DeviceDescription device;
  int gpus = 0, best = 0;
  read_csv(file, "AGENT_TYPE", [&](const CsvRow& row) {
    if (upper_case(row.text("AGENT_TYPE")) != "GPU") return;
    const bool counted = agent.empty() || (agent.starts_with("GPU") && number == std::to_string(gpus));
    ++gpus;
    // An agent is a logical node, unless --agent-index or ROCm 6.2 made it a node or the number among the GPUs.
    const int match = agent.empty() || agent.starts_with("GPU")        ? (counted ? 1 : 0)
                      : row.optional_text("LOGICAL_NODE_ID") == number ? 2
                      : row.optional_text("NODE_ID") == number         ? 1
                                                                       : 0;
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
