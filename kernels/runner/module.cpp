#include "kernels/runner/module.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/launch/kernel_name.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/text.h"

namespace cdnasim::runner {
namespace {

constexpr std::size_t kNamesShown = 10;

std::string list_of(const std::vector<ModuleKernel>& kernels) {
  std::string text;
  for (std::size_t i = 0; i < std::min(kernels.size(), kNamesShown); ++i) {
    text += "\n  " + plain_kernel_name(kernels[i].symbol);
  }
  return kernels.size() > kNamesShown ? fmt::format("{}\n  and {} more", text, kernels.size() - kNamesShown) : text;
}

}  // namespace

ModuleKernel choose_kernel(const Launch& launch, const std::vector<ModuleKernel>& kernels) {
  if (kernels.empty()) throw launch_error(launch, "code", "the code has no kernel with metadata for this GPU");
  const std::string wanted = plain_kernel_name(launch.kernel);
  std::vector<ModuleKernel> exact, partial;
  for (const ModuleKernel& kernel : kernels) {
    if (kernel.symbol == launch.kernel) return kernel;
    const std::string name = plain_kernel_name(kernel.symbol);
    if (name == wanted) exact.push_back(kernel);
    if (contains(name, wanted) || contains(kernel.symbol, launch.kernel)) partial.push_back(kernel);
  }
  const std::vector<ModuleKernel>& found = exact.empty() ? partial : exact;
  if (found.size() == 1) return found.front();
  throw launch_error(launch, "kernel",
                     found.empty()
                         ? fmt::format("no kernel is named '{}'; there are:{}", launch.kernel, list_of(kernels))
                         : "'kernel' must name one of:" + list_of(found));
}

}  // namespace cdnasim::runner
