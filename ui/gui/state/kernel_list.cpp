#include "ui/gui/state/kernel_list.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/load/catalog.h"
#include "sim/tools/inspect/arguments.h"

namespace cdnasim::gui {
namespace {

constexpr int kUsualBlock = 256;

LoadOptions load_options(const Request& request) {
  LoadOptions options{.include_folders = request.include_folders};
  if (!request.gpu.empty()) options.target = load_machine(request.gpu).target;
  for (const std::string& define : request.defines) {
    const std::size_t equals = define.find('=');
    options.defines[define.substr(0, equals)] = equals == std::string::npos ? "1" : define.substr(equals + 1);
  }
  return options;
}

}  // namespace

std::vector<KernelChoice> list_kernels(const Request& request) {
  std::vector<KernelChoice> kernels;
  for_each_kernel(request.input, load_options(request), [&](const ListedKernel& kernel) {
    kernels.push_back({fmt::format("{}  {} {}", kernel.name, name_of(kernel.target), kernel.variant), kernel.selector,
                       kernel.target});
  });
  return kernels;
}

LaunchGuess guess_launch(const Request& request, const KernelChoice& kernel) {
  const auto [program, hints] = load_kernel(
      request.input, {kernel.target, kernel.selector, load_options(request).defines, request.include_folders});
  const KernelDescriptor& descriptor = program.descriptor;
  LaunchGuess guess{.snippet = !descriptor.present, .block = {kLanes, 1, 1}, .dynamic_lds = hints.dynamic_lds};
  if (guess.snippet) {
    for (const RegisterGuide& guide : describe_registers(program))
      guess.registers.push_back(fmt::format("# {}=  {}", guide.name, guide.use));
    return guess;
  }
  guess.block[0] = hints.block_threads > 0 ? hints.block_threads : std::min(descriptor.max_workgroup_size, kUsualBlock);
  if (descriptor.required_workgroup_size[0] > 0)
    std::ranges::copy(descriptor.required_workgroup_size, guess.block.begin());
  for (const ArgumentGuide& guide : describe_arguments(program, hints)) {
    if (!guide.padding())
      guess.arguments.push_back(
          fmt::format("{}  # {}{}", guide.placeholder(), guide.name.empty() ? "" : guide.name + ": ", guide.use));
  }
  return guess;
}

}  // namespace cdnasim::gui
