#include "kernels/runner/module.h"

#include <algorithm>
#include <set>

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
  std::set<std::string_view> symbols;
  for (const ModuleKernel& kernel : kernels) {
    if (kernel.symbol == launch.kernel || kernel.symbol + ".kd" == launch.kernel) return kernel;
    // A library may hold a template once for each source file. The simulator, too, takes the first.
    if (!symbols.insert(kernel.symbol).second) continue;
    const std::string name = plain_kernel_name(kernel.symbol);
    if (name == wanted || name.ends_with("::" + wanted)) exact.push_back(kernel);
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
