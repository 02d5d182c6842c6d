#include "sim/tools/inspect/inspect.h"

#include <algorithm>

#include "model/machine/machine_file.h"
#include "sim/exec/executor.h"

namespace cdnasim {
namespace {

constexpr std::uintmax_t kLargestFileDecodedWhole = 10'000'000;
constexpr int kUsualThreads = 256;

}  // namespace

Inspector::Inspector(InspectOptions options) : options_(std::move(options)) {
  if (options_.gpu.empty()) return;
  Machine machine = load_machine(options_.gpu, options_.settings);
  options_.load.target = machine.target;
  machines_.emplace(*options_.load.target, std::move(machine));
}

const Machine& Inspector::machine_for(Target target) {
  if (!machines_.contains(target)) machines_.emplace(target, load_machine(default_product(target), options_.settings));
  return machines_.at(target);
}

int Inspector::threads_of(const ListedKernel& kernel) const {
  if (options_.waves > 0) return options_.waves * kLanes;
  const auto [x, y, z] = kernel.descriptor.required_workgroup_size;
  const int most = KernelDescriptor().max_workgroup_size;
  if (x > 0) return static_cast<int>(std::clamp(1.0 * x * y * z, 1.0, 1.0 * most));
  if (kernel.hints.block_threads > 0) return kernel.hints.block_threads;
  return kernel.descriptor.max_workgroup_size < most ? kernel.descriptor.max_workgroup_size : kUsualThreads;
}

void Inspector::inspect(const std::filesystem::path& path, const std::function<void(const InspectedKernel&)>& visit) {
  std::error_code no_size;
  const bool large = std::filesystem::file_size(path, no_size) > kLargestFileDecodedWhole && !no_size;
  for_each_kernel(path, options_.load, [&](const ListedKernel& listed) {
    InspectedKernel kernel{.listed = listed, .descriptor = listed.descriptor, .machine = machine_for(listed.target)};
    if (!large || !options_.load.kernel.empty() || !listed.descriptor.present) {
      const Program program = listed.decode();
      kernel.descriptor = program.descriptor;
      kernel.code = {program.instructions.size(), unsupported_mnemonics(program),
                     describe_arguments(program, listed.hints)};
    }
    const std::int64_t lds_bytes =
        std::int64_t{kernel.descriptor.lds_bytes} + options_.dynamic_lds.value_or(listed.hints.dynamic_lds);
    kernel.resources = {.waves = divide_up(threads_of(listed), kLanes),
                        .vgprs = kernel.descriptor.allocated_vgprs,
                        .sgprs = kernel.descriptor.sgprs,
                        .lds_bytes = static_cast<int>(std::min<std::int64_t>(lds_bytes, 1 << 30))};
    kernel.occupancy = occupancy(kernel.machine, kernel.resources);
    visit(kernel);
  });
}

}  // namespace cdnasim
